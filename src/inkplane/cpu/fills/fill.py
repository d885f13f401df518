"""The painter of fills. It takes all that follow one another in a batch, since most are too small to repay a call.

veil  the fills so far that covered the whole tile, as one premultiplied color and the transmittance that it lets
      through. They touch no block until the veil is lifted. Meanwhile any other fill is painted in the
      color that it would show through the veil, which comes to the same.
"""

from inkplane.cpu.blend import OPAQUE, add_color, paint, translucent_blocks
from inkplane.cpu.boxes import unpack
from inkplane.cpu.compositing import composite
from inkplane.cpu.fills.edges import FEW_EDGES
from inkplane.cpu.fills.fill_coverage import box_coverage, box_in, cover_fill, holds_tile, spread_box
from inkplane.cpu.gradients import colors_in, ramp_in
from inkplane.cpu.layout import (
    ALL_BLOCKS,
    AR,
    BLOCK_FLOATS,
    BOX,
    ITEM,
    NO_BLOCKS,
    ONE,
    SMALL_COPY,
    STUB,
    TILE,
    TRANSMITTANCE,
    Draw,
    Mask,
    Scratch,
)
from inkplane.cpu.target import flood_tile
from inkplane.inputs.arguments import Array, Bounds
from inkplane.inputs.color import Rgba
from inkplane.items.style import FLAT, GRADIENT, NORMAL
from inkplane.jit import Callback, inlined, signed, single, unsigned
from inkplane.jit.lanes import (
    count_bits,
    int_in,
    load,
    lowest_bit,
    prefetch,
    splat,
    store,
    vmin,
)

_AHEAD = 6  # fills whose edges are on their way from memory
_REFRESH = 200  # blocks blended, times their alpha, after which it pays to find out which are still live
_NO_VEIL = (single(0), single(0), single(0), single(1))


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
        is_plain = (style.blend == NORMAL) & (style.paint == FLAT) & (not style.seamless)
        touched, solid, is_box = among, NO_BLOCKS, (fields[STUB] == BOX) & is_plain
        if not is_box:
            touched, solid = cover_fill(draw, scratch, fields, signed(item), corner, style.evenodd, among)
        elif holds_tile(box_in(fields, draw.frame, corner)):
            touched, solid = NO_BLOCKS, among
        if not is_plain:
            veil = _lift(scratch.blocks, veil, live)
            _composite(draw, scratch, signed(item), column, row, touched, solid)
        elif solid == ALL_BLOCKS and color[3] == 1 and bare and not painted:
            flood_tile(draw.target, row * draw.frame.columns + column, color)
            return True
        elif solid == live:
            veil = _thickened(veil, color)
        elif is_box:
            _paint_box(scratch, box_in(fields, draw.frame, corner), among, _seen_through(veil, color))
        else:
            _blend(scratch, touched, solid, _seen_through(veil, color))
        changed = touched | solid
        painted, unchecked, blended = painted | changed, unchecked | changed, blended + count_bits(changed) * color[3]
        if blended >= _REFRESH or veil[3] < OPAQUE:
            veil = _lift(scratch.blocks, veil, live)
            live, unchecked, blended = live & ~unchecked | translucent_blocks(scratch.blocks, unchecked), NO_BLOCKS, 0.0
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
        transmittance = load(blocks, block * BLOCK_FLOATS + TRANSMITTANCE)
        store(blocks, block * BLOCK_FLOATS + TRANSMITTANCE, transmittance * veil[3])
        add_color(blocks, block, transmittance, veil[0], veil[1], veil[2])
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
def _paint_box(scratch: Scratch, box: Bounds, among: Mask, color: Rgba) -> None:
    spread_box(scratch.group, box)
    rest = among
    while rest:
        paint(scratch.blocks, lowest_bit(rest), box_coverage(scratch.group, lowest_bit(rest)), color)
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
def _composite(draw: Draw, scratch: Scratch, item: int, column: int, row: int, touched: Mask, solid: Mask) -> None:
    items, rest = draw.items, touched | solid
    style, own = items.style_table[items.styles[item]], items.colors[item]
    depth, color = signed(items.depths[items.layers[item]]), (splat(own[0]), splat(own[1]), splat(own[2]), splat(1.0))
    seamless = style.seamless and style.blend == NORMAL
    if seamless and scratch.seam[0] != items.styles[item]:
        scratch.seam[0] = items.styles[item]
        for block in range(64):
            store(scratch.seam_transmittance, 16 * block, load(scratch.blocks, block * BLOCK_FLOATS + TRANSMITTANCE))
    if style.paint == GRADIENT and rest:
        ramp = ramp_in(draw, signed(items.paints[item]), column, row)
    while rest:
        block = lowest_bit(rest)
        rest &= rest - ONE
        share = (splat(1.0) if solid >> Mask(block) & ONE else load(scratch.coverage, 16 * block)) * own[3]
        if style.paint == GRADIENT:
            red, green, blue, alpha = colors_in(ramp, items.numbers, block)
            color, share = (red, green, blue, splat(1.0)), share * alpha
        if seamless:
            # The fills of one call do not overlap, so each takes its share of the transmittance that the first met.
            transmittance = load(scratch.blocks, block * BLOCK_FLOATS + TRANSMITTANCE)
            taken = vmin(share * load(scratch.seam_transmittance, 16 * block), transmittance)
            store(scratch.blocks, block * BLOCK_FLOATS + TRANSMITTANCE, transmittance - taken)
            add_color(scratch.blocks, block, taken, color[0], color[1], color[2])
        else:
            composite(draw, scratch, signed(style.blend), depth, block, color, share)
