"""Painters: the code for items other than strokes, which the shading loop calls by address.

Each is compiled only when a picture first needs it, and none is compiled into the loop. So the loop
is compiled once, and a new kind of item costs strokes nothing, in speed or in waiting.

A painter blends one item into some blocks of one tile, and leaves in `scratch.report` the blocks that
it changed and those that it made opaque. If the tile is *bare*, with nothing in front, it may instead
write the finished pixels to the target, and give True.
"""

import functools
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from inkplane.cpu.layout import GRID, Draw, Frame, Mask, Segments, new_scratch, new_target, no_textures
from inkplane.jit import callback
from inkplane.picture.items import no_items

# What `lend` gave, the item, the tile's column and row, the blocks to paint, and whether the tile is bare.
Painter = Callable[[int, int, int, int, Mask, bool], bool]
_SIGNATURE = types.boolean(types.intp, types.intp, types.intp, types.intp, types.uint64, types.boolean)


def _lent_type() -> Any:
    rows, counts = np.zeros(0, np.int16), np.zeros(0, np.int64)
    segments = Segments(np.zeros((0, 0), np.float32), rows, rows, counts, counts, np.zeros((0, 4)))
    frame = Frame._make([0.0] * 9 + [0, 0])
    draw = Draw(no_items(), frame, segments, new_target(0), GRID, False, counts[None], no_textures(), counts)
    return numba.typeof((draw, new_scratch(0)))


_LENT = _lent_type()


@functools.cache
def compiled(painter: Painter) -> Any:
    """It has an `address`."""
    return callback(painter, _SIGNATURE)


@intrinsic
def lend(_: Any, draw_and_scratch: Any) -> Any:
    """The address of a copy on the stack, which is cheaper to pass than their hundred fields."""

    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.ptrtoint(cgutils.alloca_once_value(builder, values[0]), cgutils.intp_t)

    return types.intp(_LENT), lower


@intrinsic
def borrow(_: Any, lent: Any) -> Any:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(builder.inttoptr(values[0], context.get_value_type(_LENT).as_pointer()))

    return _LENT(types.intp), lower


@intrinsic
def call_painter(_: Any, address: Any, lent: Any, item: Any, column: Any, row: Any, among: Any, bare: Any) -> Any:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        kind = ir.FunctionType(context.get_value_type(types.boolean), [value.type for value in values[1:]])
        return builder.call(builder.inttoptr(values[0], kind.as_pointer()), values[1:])

    return types.boolean(types.intp, *_SIGNATURE.args), lower
