"""A single call's points, widths and colors as packed numbers.

These take what programs ordinarily pass. For anything else they raise one of `UNUSUAL`, and the caller goes by the
bulk call, which converts it or names the fault.

extent  no less than the size of any of some numbers. A transform cannot overflow them while it is small.
"""

import math
import struct
from itertools import starmap
from typing import Any

import numpy as np

from inkplane.inputs.color import rgba_of
from inkplane.jit import Vector, kernel, unsigned
from inkplane.picture.commands.layout import TINTS, WIDTHS, pack_2, pack_4

UNUSUAL = TypeError, ValueError, ArithmeticError, struct.error
ROWS = tuple, list
_ARRAY = np.ndarray  # looking it up in NumPy takes a tenth of a call
_POINTS = frozenset({*ROWS, _ARRAY})
_FEW = 12  # points, up to which Python measures them sooner than a kernel is entered
_MOST_POINTS = 2**14  # past which the bulk call is as quick, and needs no copy of their size


def listed(values: Any) -> Any:
    """Give a short list or tuple as it is, and a short array as a list."""
    if type(values) in ROWS:
        return values
    if type(values) is _ARRAY and values.size <= 4:
        return values.tolist()
    raise TypeError


def packed_color(color: Any) -> bytes:
    """Give one color as four numbers."""
    return pack_4(*rgba_of(color))


def packed_points(points: Any, any_number: bool = False) -> tuple[bytes, float]:
    """Give (P, 2) points and their extent. Unless `any_number`, a great many are left to the bulk call."""
    if type(points) is _ARRAY and points.ndim == 2 and points.shape[1] == 2 and points.dtype.kind in "fiu":
        if len(points) > _MOST_POINTS and not any_number:
            raise ValueError
        numbers = _as_floats(points)
        return numbers.tobytes(), _extent_of(numbers.ravel())
    if type(points) not in ROWS or not _POINTS.issuperset(map(type, points)):
        raise TypeError
    if len(points) <= _FEW and (extent := math.hypot(*starmap(math.hypot, points))) < math.inf:
        return b"".join(starmap(pack_2, points)), extent
    data = b"".join(starmap(pack_2, points))
    return data, _extent_of(np.frombuffer(data))


def widths_prefix(widths: Any, count: int) -> tuple[bytes, float]:
    """Give the command that gives each of so many points its own width, and their extent."""
    if type(widths) in ROWS:
        widths = np.frombuffer(struct.pack(f"{count}d", *widths))
    if widths.shape != (count,) or widths.dtype.kind not in "fiu":
        raise ValueError
    numbers = _as_floats(widths)
    return pack_2(WIDTHS, count) + numbers.tobytes(), _largest_size(numbers)


def tints_prefix(colors: Any, count: int) -> bytes:
    """Give the command that gives each of so many points its own color; empty if `colors` is no such list."""
    is_table = colors.ndim == 2 if type(colors) is _ARRAY else colors and type(colors[0]) in (str, *_POINTS)
    if not is_table or count < 2:
        return b""
    if len(colors) != count or count > 64:  # NumPy is quicker for more
        raise ValueError
    return pack_2(TINTS, 4 * count) + b"".join(map(packed_color, colors))


def _as_floats(array: Any) -> Any:
    if array.itemsize > 8:
        raise ValueError
    return array if array.flags.carray and array.dtype == float else array.astype(float, order="C")


@kernel
def _extent_of(numbers: Vector[np.float64]) -> float:
    """NaN, which makes a gap, does not count."""
    is_huge = False
    for at in range(len(numbers)):
        is_huge |= abs(numbers[unsigned(at)]) > 1e50
    return math.inf if is_huge else 1e50


@kernel
def _largest_size(sizes: Vector[np.float64]) -> float:
    """Infinite if any is negative or NaN."""
    largest = 0.0
    for size in sizes:
        largest = max(largest, size) if size >= 0 else math.inf
    return largest
