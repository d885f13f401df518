"""The painter of fills. It takes all that follow one another in a batch, since most are too small to repay a call."""

from inkplane.cpu.blend import add_color, blend_blocks, lit_blocks
from inkplane.cpu.boxes import index_in
from inkplane.cpu.edges import form_of, write_edges
from inkplane.cpu.layout import (
    ALL_BLOCKS,
    AX,
    AY,
    BATCH_ROOM,
    BLOCK_FLOATS,
    BLOCK_X,
    BLOCK_Y,
    BOX,
    BX,
    BY,
    COVERAGE,
    GRID,
    LANE_X,
    LANE_Y,
    LIGHT,
    NO_BLOCKS,
    ONE,
    SMALL_COPY,
    STUB,
    TANGLED,
    TILE,
    Draw,
    Mask,
    Scratch,
)
from inkplane.cpu.target import flood_tile
from inkplane.cpu.winding import cover_tile
from inkplane.jit import Callback, inlined, signed, single, unsigned
from inkplane.jit.lanes import Lanes, count_bits, load, lowest_bit, prefetch, splat, store, vmax, vmin
from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.color import Rgba

_REFRESH = 128  # blocks blended, after which it pays to find out which are still live


@Callback
def paint_fills(
    draw: Draw, scratch: Scratch, first: int, entry: int, end: int, column: int, row: int, live: Mask, bare: bool
) -> bool:
    """Blend the batch's entries from `entry` up to `end`, which are fills in one layer. The batch starts at `first`.

    It reports as any painter does, but names only some of the blocks that it made opaque.
    """
    items, table, edges = draw.items, draw.segments.table, draw.segments.edges
    for coming in range(entry, end):
        index = index_in(table[unsigned(scratch.picked[unsigned(first + coming)])])
        if scratch.batch[unsigned(STUB * BATCH_ROOM + coming)] == SMALL_COPY:
            _ask_for_copy(draw, scratch.owners[unsigned(coming)], index)
        else:
            prefetch(edges, 4 * index)
            prefetch(edges, 4 * index + 15)

    corner = single(column * TILE), single(row * TILE)
    painted, unchecked, blended, was_live = NO_BLOCKS, NO_BLOCKS, 0, live
    for at in range(entry, end):
        among, item = scratch.near[unsigned(at)] & live, unsigned(scratch.owners[unsigned(at)])
        if not among:
            continue
        style, fields = items.style_table[items.styles[item]], table[unsigned(scratch.picked[unsigned(first + at)])]
        color = items.colors[item, 0], items.colors[item, 1], items.colors[item, 2], items.colors[item, 3]
        touched, solid = _cover(draw, scratch, fields, signed(item), corner, style.evenodd, among)
        if style.seamless:
            _blend_seamless(scratch, signed(items.styles[item]), touched, solid, color)
        elif solid == ALL_BLOCKS and color[3] == 1 and bare and not painted:
            flood_tile(draw.target, row * draw.frame.columns + column, color)
            return True
        else:
            blend_blocks(scratch.blocks, touched, solid, color)
        painted, unchecked, blended = (
            painted | touched | solid,
            unchecked | touched | solid,
            blended + count_bits(touched | solid),
        )
        if blended >= _REFRESH:
            live, unchecked, blended = live & ~unchecked | lit_blocks(scratch.blocks, unchecked), NO_BLOCKS, 0
    scratch.report[0], scratch.report[1] = painted, was_live & ~live
    return False


@inlined
def _ask_for_copy(draw: Draw, item: int, point: int) -> None:
    prefetch(draw.items.offsets, item)
    prefetch(draw.items.shapes, item)
    prefetch(draw.items.details, item)
    prefetch(draw.items.points, 2 * point)
    prefetch(draw.items.radii, point)


@inlined
def _cover(
    draw: Draw, scratch: Scratch, fields: Array, item: int, corner: tuple[float, float], evenodd: bool, among: Mask
) -> tuple[Mask, Mask]:
    """As `cover_tile`, for the fill with this row of the table."""
    form, header, edges, chains = int(fields[STUB]), index_in(fields), draw.segments.edges, draw.segments.chains
    if form == BOX:
        across, down = single(1 / draw.frame.pixel_width), single(1 / draw.frame.pixel_height)
        left, right = fields[AX] * across - corner[0], fields[BX] * across - corner[0]
        return _cover_box(
            scratch.blocks, (left, fields[AY] * down - corner[1], right, fields[BY] * down - corner[1]), among
        )
    if form == SMALL_COPY:
        header, edges, chains = signed(0), scratch.edges, chains[:0]
        form = form_of(edges, signed(1), write_edges(draw.items, draw.frame, item, edges, header)[0])
    if form == TANGLED:
        return cover_tile(scratch, edges, chains, header, corner, evenodd, among, signed(2))
    return cover_tile(scratch, edges, chains, header, corner, False, among, signed(1))


@inlined
def _overlap(starts: Lanes, low: float, high: float) -> Lanes:
    return vmax(vmin(starts + 1.0, high) - vmax(starts, low), 0.0)


@inlined
def _cover_box(blocks: Array, box: Bounds, among: Mask) -> tuple[Mask, Mask]:
    left, top, right, bottom = box
    if (left <= 0) & (top <= 0) & (right >= TILE) & (bottom >= TILE):
        return NO_BLOCKS, among
    x, y, rest = load(GRID, LANE_X) - 0.5, load(GRID, LANE_Y) - 0.5, among
    while rest:
        block = lowest_bit(rest)
        rest &= rest - ONE
        across = _overlap(x + GRID[unsigned(BLOCK_X + block)], left, right)
        store(
            blocks, block * BLOCK_FLOATS + COVERAGE, across * _overlap(y + GRID[unsigned(BLOCK_Y + block)], top, bottom)
        )
    return among, NO_BLOCKS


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
        coverage, light = vmax(load(blocks, at + COVERAGE), solid >> Mask(block) & ONE), load(blocks, at + LIGHT)
        taken = vmin(coverage * color[3] * load(scratch.seam_light, 16 * block), light)
        store(blocks, at + LIGHT, light - taken)
        store(blocks, at + COVERAGE, splat(0.0))
        add_color(blocks, block, taken, color[0], color[1], color[2])
