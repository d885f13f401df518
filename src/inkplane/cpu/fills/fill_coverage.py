"""How much of a tile one fill covers, by the quickest way for its form."""

import numpy as np

from inkplane.cpu.boxes import unpack
from inkplane.cpu.fills.edges import Point, form_of, mapping_of, write_edges
from inkplane.cpu.fills.winding import cover_tile
from inkplane.cpu.layout import (
    ALL_BLOCKS,
    AX,
    AY,
    BOX,
    BX,
    BY,
    CLOCKWISE,
    NO_BLOCKS,
    ONE,
    SMALL_COPY,
    TANGLED,
    TILE,
    Draw,
    Frame,
    Mask,
    Scratch,
)
from inkplane.inputs.arguments import Array, Bounds
from inkplane.jit import inlined, signed, single
from inkplane.jit.lanes import (
    Lanes,
    below,
    count_bits,
    load,
    load_across,
    load_down,
    load_fours,
    lowest_bit,
    store,
    vabs,
    vmax,
    vmin,
)

_STARTS = np.arange(TILE, dtype=np.float32)


@inlined
def cover_fill(
    draw: Draw, scratch: Scratch, fields: Array, item: int, corner: Point, evenodd: bool, among: Mask
) -> tuple[Mask, Mask]:
    """As `cover_tile`, for the fill with this row of the table."""
    (form, first, count), edges, chains = unpack(fields), draw.segments.edges, draw.segments.chains
    if form == BOX:
        return _cover_box(scratch, box_in(fields, draw.frame, corner), among)
    if form == SMALL_COPY:
        first, edges, chains, mapping = signed(0), scratch.edges, chains[:0], mapping_of(draw.items, draw.frame, item)
        count, _ = write_edges(draw.items, draw.frame, item, mapping, edges, first)
        if not count:
            return NO_BLOCKS, NO_BLOCKS
        form = form_of(edges, first, count)
    if form == TANGLED:
        return cover_tile(scratch, edges, chains, first, count, corner, evenodd, among, signed(2))
    if (
        count <= 16 and count_bits(among) > 32
    ):  # most tiles of a large one lie wholly outside an edge, or inside them all
        x0, y0, x1, y1 = load_fours(edges, 4 * first, count)
        dx, dy, counted = x1 - x0, y1 - y0, ~(ALL_BLOCKS << Mask(count))
        inward = (dx * (corner[1] + TILE / 2 - y0) - dy * (corner[0] + TILE / 2 - x0)) * (
            1 if form == CLOCKWISE else -1
        )
        reach = (vabs(dx) + vabs(dy)) * (TILE / 2)
        if below(inward + reach, 0.0) & counted:
            return NO_BLOCKS, NO_BLOCKS
        if not below(inward, reach) & counted:
            return NO_BLOCKS, among
    return cover_tile(scratch, edges, chains, first, count, corner, False, among, signed(1))


@inlined
def box_in(fields: Array, frame: Frame, corner: Point) -> Bounds:
    """The box in a row of the table, in pixels from the tile's corner."""
    across, down, (x, y) = single(1 / frame.pixel_width), single(1 / frame.pixel_height), corner
    return fields[AX] * across - x, fields[AY] * down - y, fields[BX] * across - x, fields[BY] * down - y


@inlined
def holds_tile(box: Bounds) -> bool:
    """Does this box, in pixels from the tile's corner, cover the whole tile?"""
    return (box[0] <= 0) & (box[1] <= 0) & (box[2] >= TILE) & (box[3] >= TILE)


@inlined
def spread_box(sides: Array, box: Bounds) -> None:
    """How much of each of the tile's columns it covers, and then of each row."""
    for half in range(4):
        starts = load(_STARTS, 16 * (half & 1))
        store(sides, 16 * half, vmax(vmin(box[2 + half // 2] - starts, 1.0) - vmax(box[half // 2] - starts, 0.0), 0.0))


@inlined
def box_coverage(sides: Array, block: int) -> Lanes:
    """An upright box's coverage of a block, from the factors that `spread_box` wrote."""
    return load_across(sides, 4 * (block & 7)) * load_down(sides, TILE + 4 * (block >> 3))


@inlined
def _cover_box(scratch: Scratch, box: Bounds, among: Mask) -> tuple[Mask, Mask]:
    if holds_tile(box):
        return NO_BLOCKS, among
    spread_box(scratch.group, box)
    rest = among
    while rest:
        store(scratch.coverage, 16 * lowest_bit(rest), box_coverage(scratch.group, lowest_bit(rest)))
        rest &= rest - ONE
    return among, NO_BLOCKS
