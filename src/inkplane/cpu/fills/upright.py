"""The coverage of a box whose sides are level and upright: one factor for a pixel's column, and one for its row."""

import numpy as np

from inkplane.cpu.fills.mapping import Point
from inkplane.cpu.layout import AX, AY, BX, BY, NO_BLOCKS, ONE, TILE, Frame, Mask, Scratch
from inkplane.inputs.arguments import Array, Bounds
from inkplane.jit import inlined, single
from inkplane.jit.lanes import Lanes, load, load_across, load_down, lowest_bit, store, vmax, vmin

_STARTS = np.arange(TILE, dtype=np.float32)
_LAST = single(TILE - 1)


@inlined
def blocks_under(box: Bounds) -> Mask:
    """Give those that a box, in pixels from the tile's corner, may reach."""
    left, top = int(min(max(box[0], single(0)), _LAST)) >> 2, int(min(max(box[1], single(0)), _LAST)) >> 2
    right, bottom = int(min(max(box[2], single(0)), _LAST)) >> 2, int(min(max(box[3], single(0)), _LAST)) >> 2
    columns = Mask((2 << right) - (1 << left)) * Mask(0x0101010101010101)
    return columns << Mask(8 * (7 - bottom + top)) >> Mask(8 * (7 - bottom))


@inlined
def box_in(fields: Array, frame: Frame, corner: Point) -> Bounds:
    """Give the box in a row of the table, in pixels from the tile's corner."""
    across, down, (x, y) = single(1 / frame.pixel_width), single(1 / frame.pixel_height), corner
    return fields[AX] * across - x, fields[AY] * down - y, fields[BX] * across - x, fields[BY] * down - y


@inlined
def holds_tile(box: Bounds) -> bool:
    """Does this box, in pixels from the tile's corner, cover the whole tile?"""
    return (box[0] <= 0) & (box[1] <= 0) & (box[2] >= TILE) & (box[3] >= TILE)


@inlined
def spread_box(sides: Array, box: Bounds) -> None:
    """Write how much of each of the tile's columns a box covers, and then of each row."""
    for half in range(4):
        starts = load(_STARTS, 16 * (half & 1))
        store(sides, 16 * half, vmax(vmin(box[2 + half // 2] - starts, 1.0) - vmax(box[half // 2] - starts, 0.0), 0.0))


@inlined
def box_coverage(sides: Array, block: int) -> Lanes:
    """Give an upright box's coverage of a block, from the factors that `spread_box` wrote."""
    return load_across(sides, 4 * (block & 7)) * load_down(sides, TILE + 4 * (block >> 3))


@inlined
def cover_box(scratch: Scratch, box: Bounds, among: Mask) -> tuple[Mask, Mask]:
    """Give, of these blocks, those that have some of a box in `scratch.coverage`, and those that it covers wholly."""
    if holds_tile(box):
        return NO_BLOCKS, among
    spread_box(scratch.sides, box)
    rest = among
    while rest:
        store(scratch.coverage, 16 * lowest_bit(rest), box_coverage(scratch.sides, lowest_bit(rest)))
        rest &= rest - ONE
    return among, NO_BLOCKS
