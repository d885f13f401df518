"""The painter of fills. It takes all that follow one another in a batch, since most are too small to repay a call.

veil  the fills so far that covered the whole tile, as one premultiplied color and the light that it lets
      through. They touch no block until the veil is lifted. Meanwhile any other fill is painted in the
      color that it would show through the veil, which comes to the same.
"""

import numpy as np

from inkplane.cpu.blend import OPAQUE, add_color, lit_blocks, paint
from inkplane.cpu.boxes import unpack
from inkplane.cpu.edges import FEW_EDGES, Point, form_of, mapping_of, write_edges
from inkplane.cpu.layout import (
    ALL_BLOCKS,
    AR,
    AX,
    AY,
    BLOCK_FLOATS,
    BOX,
    BX,
    BY,
    CLOCKWISE,
    ITEM,
    LIGHT,
    NO_BLOCKS,
    ONE,
    SMALL_COPY,
    STUB,
    TANGLED,
    TILE,
    Draw,
    Frame,
    Mask,
    Scratch,
)
from inkplane.cpu.target import flood_tile
from inkplane.cpu.winding import cover_tile
from inkplane.jit import Callback, inlined, signed, single, unsigned
from inkplane.jit.lanes import (
    Lanes,
    below,
    count_bits,
    int_in,
    load,
    load_across,
    load_down,
    load_fours,
    lowest_bit,
    prefetch,
    splat,
    store,
    vabs,
    vmax,
    vmin,
)
from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.color import Rgba

_AHEAD = 6  # fills whose edges are on their way from memory
_REFRESH = 200  # blocks blended, times their alpha, after which it pays to find out which are still live
_NO_VEIL = (single(0), single(0), single(0), single(1))
_STARTS = np.arange(TILE, dtype=np.float32)


@Callback
def paint_fills(
    draw: Draw, scratch: Scratch, first: int, entry: int, end: int, column: int, row: int, live: Mask, bare: bool
) -> bool:
    """Blend the batch's entries from `entry` up to `end`, which are fills in one layer. The batch starts at `first`.

    It reports as any painter does, but names only some of the blocks that it made opaque.
    """
    items, table, corner = draw.items, draw.segments.table, (single(column * TILE), single(row * TILE))
    painted, unchecked, blended, was_live, veil = NO_BLOCKS, NO_BLOCKS, 0.0, live, _NO_VEIL
    for coming in range(first + entry, first + min(entry + _AHEAD, end)):
        _ask_for(draw, scratch, coming)
    for at in range(entry, end):
        _ask_for(draw, scratch, first + at + _AHEAD)
        among, item = scratch.near[unsigned(at)] & live, unsigned(scratch.owners[unsigned(at)])
        if not among:
            continue
        style, fields = items.style_table[items.styles[item]], table[unsigned(scratch.picked[unsigned(first + at)])]
        color = items.colors[item, 0], items.colors[item, 1], items.colors[item, 2], items.colors[item, 3]
        touched, solid, is_box = among, NO_BLOCKS, (fields[STUB] == BOX) & (not style.seamless)
        if not is_box:
            touched, solid = _cover(draw, scratch, fields, signed(item), corner, style.evenodd, among)
        elif _holds_tile(_box_in(fields, draw.frame, corner)):
            touched, solid = NO_BLOCKS, among
        if style.seamless:
            veil = _lift(scratch.blocks, veil, live)
            _blend_seamless(scratch, signed(items.styles[item]), touched, solid, color)
        elif solid == ALL_BLOCKS and color[3] == 1 and bare and not painted:
            flood_tile(draw.target, row * draw.frame.columns + column, color)
            return True
        elif solid == live:
            veil = _thickened(veil, color)
        elif is_box:
            _paint_box(scratch, _box_in(fields, draw.frame, corner), among, _seen_through(veil, color))
        else:
            _blend(scratch, touched, solid, _seen_through(veil, color))
        changed = touched | solid
        painted, unchecked, blended = painted | changed, unchecked | changed, blended + count_bits(changed) * color[3]
        if blended >= _REFRESH or veil[3] < OPAQUE:
            veil = _lift(scratch.blocks, veil, live)
            live, unchecked, blended = live & ~unchecked | lit_blocks(scratch.blocks, unchecked), NO_BLOCKS, 0.0
    _lift(scratch.blocks, veil, live)
    scratch.report[0], scratch.report[1] = painted, was_live & ~live
    return False


@inlined
def _thickened(veil: Rgba, color: Rgba) -> Rgba:
    taken = veil[3] * color[3]
    return veil[0] + taken * color[0], veil[1] + taken * color[1], veil[2] + taken * color[2], veil[3] - taken


@inlined
def _seen_through(veil: Rgba, color: Rgba) -> Rgba:
    return veil[0] + veil[3] * color[0], veil[1] + veil[3] * color[1], veil[2] + veil[3] * color[2], color[3]


@inlined
def _lift(blocks: Array, veil: Rgba, live: Mask) -> Rgba:
    """Paint it at last. Gives no veil."""
    while live and veil[3] < 1:
        block = lowest_bit(live)
        live &= live - ONE
        light = load(blocks, block * BLOCK_FLOATS + LIGHT)
        store(blocks, block * BLOCK_FLOATS + LIGHT, light * veil[3])
        add_color(blocks, block, light, veil[0], veil[1], veil[2])
    return _NO_VEIL


@inlined
def _ask_for(draw: Draw, scratch: Scratch, picked: int) -> None:
    """Prefetch what a fill will read. For any other row of the table, that does no harm."""
    fields = draw.segments.table[unsigned(scratch.picked[unsigned(picked)])]
    if fields[AR] >= 0 or fields[STUB] <= BOX:
        return
    form, index, count = unpack(fields)
    if form == SMALL_COPY:
        prefetch(draw.items.offsets, int_in(fields[ITEM]))
        prefetch(draw.items.shapes, int_in(fields[ITEM]))
        prefetch(draw.items.details, int_in(fields[ITEM]))
        prefetch(draw.items.points, 2 * index)
        prefetch(draw.items.radii, index)
    for edge in range(index, index + min(count, FEW_EDGES), 4):
        prefetch(draw.segments.edges, 4 * edge)


@inlined
def _cover(
    draw: Draw, scratch: Scratch, fields: Array, item: int, corner: Point, evenodd: bool, among: Mask
) -> tuple[Mask, Mask]:
    """As `cover_tile`, for the fill with this row of the table."""
    (form, first, count), edges, chains = unpack(fields), draw.segments.edges, draw.segments.chains
    if form == BOX:
        return _cover_box(scratch, _box_in(fields, draw.frame, corner), among)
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
def _box_in(fields: Array, frame: Frame, corner: Point) -> Bounds:
    """In pixels from the tile's corner."""
    across, down, (x, y) = single(1 / frame.pixel_width), single(1 / frame.pixel_height), corner
    return fields[AX] * across - x, fields[AY] * down - y, fields[BX] * across - x, fields[BY] * down - y


@inlined
def _holds_tile(box: Bounds) -> bool:
    return (box[0] <= 0) & (box[1] <= 0) & (box[2] >= TILE) & (box[3] >= TILE)


@inlined
def _spread_box(sides: Array, box: Bounds) -> None:
    """How much of each of the tile's columns it covers, and then of each row."""
    for half in range(4):
        starts = load(_STARTS, 16 * (half & 1))
        store(sides, 16 * half, vmax(vmin(box[2 + half // 2] - starts, 1.0) - vmax(box[half // 2] - starts, 0.0), 0.0))


@inlined
def _box_coverage(sides: Array, block: int) -> Lanes:
    return load_across(sides, 4 * (block & 7)) * load_down(sides, TILE + 4 * (block >> 3))


@inlined
def _cover_box(scratch: Scratch, box: Bounds, among: Mask) -> tuple[Mask, Mask]:
    if _holds_tile(box):
        return NO_BLOCKS, among
    _spread_box(scratch.group, box)
    rest = among
    while rest:
        store(scratch.coverage, 16 * lowest_bit(rest), _box_coverage(scratch.group, lowest_bit(rest)))
        rest &= rest - ONE
    return among, NO_BLOCKS


@inlined
def _paint_box(scratch: Scratch, box: Bounds, among: Mask, color: Rgba) -> None:
    _spread_box(scratch.group, box)
    rest = among
    while rest:
        paint(scratch.blocks, lowest_bit(rest), _box_coverage(scratch.group, lowest_bit(rest)), color)
        rest &= rest - ONE


@inlined
def _paint_solid(blocks: Array, solid: Mask, color: Rgba) -> None:
    while solid:
        paint(blocks, lowest_bit(solid), splat(1.0), color)
        solid &= solid - ONE


@inlined
def _blend(scratch: Scratch, touched: Mask, solid: Mask, color: Rgba) -> None:
    while touched:
        paint(scratch.blocks, lowest_bit(touched), load(scratch.coverage, 16 * lowest_bit(touched)), color)
        touched &= touched - ONE
    _paint_solid(scratch.blocks, solid, color)


@inlined
def _blend_seamless(scratch: Scratch, style: int, touched: Mask, solid: Mask, color: Rgba) -> None:
    """The fills of one call do not overlap, so each takes its share of the light that reached the first."""
    blocks, rest = scratch.blocks, touched | solid
    if scratch.seam[0] != style:
        scratch.seam[0] = style
        for block in range(64):
            store(scratch.seam_light, 16 * block, load(blocks, block * BLOCK_FLOATS + LIGHT))
    while rest:
        block = lowest_bit(rest)
        rest &= rest - ONE
        at = block * BLOCK_FLOATS
        coverage, light = (
            splat(1.0) if solid >> Mask(block) & ONE else load(scratch.coverage, 16 * block),
            load(blocks, at + LIGHT),
        )
        taken = vmin(coverage * color[3] * load(scratch.seam_light, 16 * block), light)
        store(blocks, at + LIGHT, light - taken)
        add_color(blocks, block, taken, color[0], color[1], color[2])
