"""The painter of fills. It takes all that follow one another in a tile, since most are too small to repay a call.

round  some of those fills, whose edges are walked together (see fragments.py). A fill with many edges takes several.
veil   the fills so far that covered the whole tile, as one premultiplied color and the transmittance that it lets
       through. They touch no block until the veil is lifted. Meanwhile any other fill is painted in the
       color that it would show through the veil, which comes to the same.
"""

from typing import NamedTuple

from inkplane.cpu.blend import OPAQUE, add_color, paint, take_transmittance, translucent_blocks
from inkplane.cpu.boxes import form_of, is_scribbled, unpack
from inkplane.cpu.compositing import composite
from inkplane.cpu.fills.cells import add_edges, begin_fill, sweep, window_around
from inkplane.cpu.fills.edges import FULL, NO_SPAN, Span, cover_finely, take_edges
from inkplane.cpu.fills.fragments import walk_edges
from inkplane.cpu.fills.layout import BACKDROP, FIRST_RUN, OPAQUE_SPAN, RUN_COUNT
from inkplane.cpu.fills.mapping import Point
from inkplane.cpu.fills.upright import blocks_under, box_coverage, box_in, cover_box, holds_tile, spread_box
from inkplane.cpu.gradients import Ramp, colors_in, ramp_in
from inkplane.cpu.layers import holds_transmittance
from inkplane.cpu.layout import (
    ADDED,
    ALL_BLOCKS,
    AR,
    BLOCK_FLOATS,
    BOX,
    CHAINED,
    FOLDED,
    ITEM,
    NO_BLOCKS,
    ONE,
    ONE_CHAIN,
    PAINTED,
    SEGMENT_FIELDS,
    SMALL_COPY,
    TILE,
    TILE_PIXELS,
    TRANSMITTANCE,
    Draw,
    Mask,
    Scratch,
)
from inkplane.cpu.target import close_blocks, finish_tile, opaque_word, reflood_tile, veil_tile
from inkplane.inputs.arguments import Array
from inkplane.inputs.color import Rgba
from inkplane.items.columns import PATTERN
from inkplane.items.style import FLAT, GRADIENT, NORMAL
from inkplane.jit import Callback, apart, inlined, signed, single, unsigned
from inkplane.jit.lanes import count_bits, int_in, load, lowest_bit, prefetch, splat, store, vmin

_AHEAD = 8  # fills whose edges and colors are on their way from memory; and twice as many, whose rows are
_MOST_IN_A_ROUND = 12
_REFRESH = 200  # blocks blended, times their alpha, after which it pays to find out which are still live
_NO_VEIL = (single(0), single(0), single(0), single(1))


class Progress(NamedTuple):
    """How far a tile has come."""

    live: Mask
    untouched: Mask  # by anything but the veil
    painted: Mask
    unchecked: Mask  # painted since it was last found out which blocks are live
    blended: float  # see _REFRESH
    veil: Rgba
    closing: Mask  # the most blocks that one fill has closed. They may yet become the tile's flat color
    closing_word: int


@Callback
def paint_fills(
    draw: Draw,
    scratch: Scratch,
    listed: int,
    first: int,
    stop: int,
    is_last: bool,
    layer: int,
    column: int,
    row: int,
    live: Mask,
    untouched: Mask,
) -> bool:
    """Blend the picked entries from `first` on while they are fills in this layer, at most up to `stop`.

    `is_last` says that the tile has nothing after that. It reports as any painter does, but names only some of the
    blocks that it made opaque; and in `scratch.report[3]` it says where it stopped.
    """
    raster, corner, tile = (
        scratch.filling.pixels,
        (single(column * TILE), single(row * TILE)),
        row * draw.frame.columns + column,
    )
    progress = Progress(live, untouched, NO_BLOCKS, NO_BLOCKS, 0.0, _NO_VEIL, NO_BLOCKS, signed(0))
    entry, taken, touched, pixel = first, signed(0), NO_BLOCKS, signed(1)
    for coming in range(first, min(first + _AHEAD, stop)):
        _ask_for(draw, scratch, coming, stop)
    while entry < stop and progress.live:
        resumes = taken > 0
        fills, taken = _gather(draw, scratch, listed, entry, stop, layer, column, corner, progress.live, taken)
        if not fills:
            break
        lefts = walk_edges(raster, scratch.filling.shares[unsigned(fills)], corner, window_around(progress.live), pixel)
        for fill in range(fills):
            fields, span = (
                draw.segments.table[unsigned(scratch.picked[unsigned(entry)])],
                _span_of(draw, scratch, listed, entry),
            )
            form, item = form_of(fields), unsigned(int_in(fields[ITEM]))
            edges = scratch.filling.shares[unsigned(fill)], scratch.filling.shares[unsigned(fill + 1)]
            among, solid = _among(draw, fields, corner, progress.live), NO_BLOCKS
            style = draw.items.style_table[unsigned(draw.items.styles[unsigned(0) if draw.uniform else item])]
            is_plain = (style.blend == NORMAL) & (style.paint == FLAT) & (not style.seamless)
            is_tangled, is_box = is_scribbled(fields) & (among != NO_BLOCKS), False
            if form == BOX:
                is_box = is_plain and not holds_tile(box_in(fields, draw.frame, corner))
                touched, solid = (
                    (among, solid) if is_box else cover_box(scratch, box_in(fields, draw.frame, corner), among)
                )
            elif form == CHAINED and span[1] <= 0:
                touched, solid = NO_BLOCKS, among
            elif not is_tangled and (among or resumes):
                if not resumes:
                    touched = NO_BLOCKS
                    begin_fill(raster, span[2], pixel)
                touched |= add_edges(raster, edges[0], edges[1], lefts, pixel)
                if taken and fill + 1 == fills:
                    break
                solid, is_tangled = sweep(raster, touched, style.evenodd, scratch.coverage, pixel)
            elif taken and fill + 1 == fills:  # hidden by now
                taken = signed(0)
            if is_tangled and among:
                touched, solid = cover_finely(
                    draw, scratch, fields, signed(item), draw.lists.runs, span, column, row, style.evenodd, among
                )
            entry, resumes = entry + 1, False
            if not (touched | solid) & among:
                continue
            if is_plain:
                if is_box:
                    spread_box(scratch.sides, box_in(fields, draw.frame, corner))
                progress = _paint_plain(draw, scratch, item, tile, touched & among, solid & among, is_box, progress)
            else:
                progress = _lifted(scratch.blocks, progress)
                _composite(draw, scratch, signed(item), column, row, touched & among, solid & among)
                progress = _noted(progress, progress.live, (touched | solid) & among, draw.items.colors[item, 3])
            if (progress.blended >= _REFRESH and progress.untouched != ALL_BLOCKS) or progress.veil[3] < OPAQUE:
                progress = _refreshed(scratch.blocks, _lifted(scratch.blocks, progress))
    is_held = holds_transmittance(scratch, signed(draw.items.depths[layer]))
    is_over = not is_held and (not progress.live or (is_last and entry == stop))
    scratch.report[3] = stop if is_over else entry
    return _end(draw, scratch, tile, live, progress, is_over and untouched == ALL_BLOCKS)


@inlined
def _span_of(draw: Draw, scratch: Scratch, listed: int, entry: int) -> Span:
    if form_of(draw.segments.table[unsigned(scratch.picked[unsigned(entry)])]) != CHAINED:
        return NO_SPAN
    span = draw.lists.spans[unsigned(listed), unsigned(scratch.entries[unsigned(entry)])]
    return signed(span[FIRST_RUN]), signed(span[RUN_COUNT]), signed(span[BACKDROP])


@inlined
def _among(draw: Draw, fields: Array, corner: Point, live: Mask) -> Mask:
    """The live blocks that a fill may reach. A chained one's box may be that of just one piece."""
    if form_of(fields) == BOX or (live != ALL_BLOCKS and form_of(fields) != CHAINED):
        return live & blocks_under(box_in(fields, draw.frame, corner))
    return live


@inlined
def _gather(
    draw: Draw,
    scratch: Scratch,
    listed: int,
    first: int,
    stop: int,
    layer: int,
    column: int,
    corner: Point,
    live: Mask,
    taken: int,
) -> tuple[int, int]:
    """The edges for a round. Gives the number of its fills, and `taken` if the last has more."""
    items, shares, count, entry = draw.items, scratch.filling.shares, signed(0), first
    while entry < min(stop, first + _MOST_IN_A_ROUND) and count <= FULL:
        fields = draw.segments.table[unsigned(scratch.picked[unsigned(entry)])]
        item = signed(int_in(fields[ITEM]))
        if (
            fields[AR] >= 0
            or form_of(fields) == PAINTED
            or (len(items.parents) > 1 and items.layers[unsigned(item)] != layer)
        ):
            break
        if entry + _AHEAD < stop:
            _ask_for(draw, scratch, entry + _AHEAD, stop)
        span = _span_of(draw, scratch, listed, entry)
        if (
            form_of(fields) != BOX
            and span[1] >= 0
            and not is_scribbled(fields)
            and (taken or _among(draw, fields, corner, live))
        ):
            count, taken = take_edges(
                draw, fields, item, draw.lists.runs, span, column, taken, scratch.filling.pixels.edges, count
            )
        entry += 1
        shares[unsigned(entry - first)] = count
        if taken or span[1] == OPAQUE_SPAN:
            break
    scratch.report[2] += Mask(count)
    return entry - first, taken


@inlined
def _paint_plain(
    draw: Draw, scratch: Scratch, item: int, tile: int, touched: Mask, solid: Mask, is_box: bool, progress: Progress
) -> Progress:
    """A fill of one color, painted over. A box's coverage is in `scratch.sides`."""
    live, untouched, painted, unchecked, blended, veil, closing, closing_word = progress
    color = (
        draw.items.colors[item, 0],
        draw.items.colors[item, 1],
        draw.items.colors[item, 2],
        draw.items.colors[item, 3],
    )
    seen = _seen_through(veil, color)
    if solid == live and color[3] < 1:
        blended += count_bits(live) * color[3]
        return Progress(
            live, untouched, painted | live, unchecked | live, blended, _thickened(veil, color), closing, closing_word
        )
    if color[3] == 1:
        closed, word = solid & untouched, opaque_word(seen)
        live, untouched, solid = live & ~solid, untouched & ~solid, solid & ~untouched
        scratch.closed[0] |= closed
        if count_bits(closed) > count_bits(closing):
            closing, closing_word, closed, word = closed, word, closing, closing_word
        close_blocks(draw.target, tile, closed, word)
    pixels = draw.target.pixels[unsigned(tile * TILE_PIXELS) :]
    if is_box:
        _paint_box(scratch.blocks, scratch.sides, pixels, touched, seen)
    else:
        _blend(scratch.blocks, scratch.coverage, pixels, touched, solid, seen)
    return _noted(
        Progress(live, untouched, painted, unchecked, blended, veil, closing, closing_word),
        live,
        touched | solid,
        color[3],
    )


@inlined
def _noted(progress: Progress, live: Mask, changed: Mask, alpha: float) -> Progress:
    _, untouched, painted, unchecked, blended, veil, closing, word = progress
    blended += count_bits(changed) * alpha
    return Progress(live, untouched & ~changed, painted | changed, unchecked | changed, blended, veil, closing, word)


@inlined
def _refreshed(blocks: Array, progress: Progress) -> Progress:
    live, untouched, painted, unchecked, _, veil, closing, word = progress
    live = live & ~unchecked | translucent_blocks(blocks, unchecked & live)
    return Progress(live, untouched, painted, NO_BLOCKS, 0.0, veil, closing, word)


@inlined
def _end(draw: Draw, scratch: Scratch, tile: int, was_live: Mask, progress: Progress, is_all: bool) -> bool:
    """With `is_all` the tile has nothing but these fills, and is finished here, storing as few blocks as it can."""
    target = draw.target
    is_all &= not (scratch.holding[0] | scratch.blending[ADDED] | scratch.blending[FOLDED])
    if is_all and progress.untouched == ALL_BLOCKS and not target.stored[unsigned(tile)]:
        veil_tile(target, tile, progress.veil, draw.keeps_fractions, scratch.spare)
        return True
    progress = _lifted(scratch.blocks, progress)
    painted = progress.painted & ~scratch.closed[0]
    if is_all:
        finish_tile(target, scratch, tile, painted, draw.keeps_fractions)
        reflood_tile(target, tile, progress.closing, progress.closing_word)
    else:
        close_blocks(target, tile, progress.closing, progress.closing_word)
    scratch.report[0], scratch.report[1] = painted, was_live & ~progress.live
    return is_all


@inlined
def _thickened(veil: Rgba, color: Rgba) -> Rgba:
    taken = veil[3] * color[3]
    return veil[0] + taken * color[0], veil[1] + taken * color[1], veil[2] + taken * color[2], veil[3] - taken


@inlined
def _seen_through(veil: Rgba, color: Rgba) -> Rgba:
    return veil[0] + veil[3] * color[0], veil[1] + veil[3] * color[1], veil[2] + veil[3] * color[2], color[3]


@inlined
def _lifted(blocks: Array, progress: Progress) -> Progress:
    """With the veil painted at last."""
    live, untouched, painted, unchecked, blended, veil, closing, word = progress
    rest = live if veil[3] < 1 else NO_BLOCKS
    untouched &= ~rest
    while rest:
        block = lowest_bit(rest)
        rest &= rest - ONE
        transmittance = load(blocks, block * BLOCK_FLOATS + TRANSMITTANCE)
        store(blocks, block * BLOCK_FLOATS + TRANSMITTANCE, transmittance * veil[3])
        add_color(blocks, block, transmittance, veil[0], veil[1], veil[2])
    return Progress(live, untouched, painted, unchecked, blended, _NO_VEIL, closing, word)


@inlined
def _ask_for(draw: Draw, scratch: Scratch, entry: int, stop: int) -> None:
    """Prefetch what a fill will read. For any other row of the table, that does no harm."""
    fields, items = draw.segments.table[unsigned(scratch.picked[unsigned(entry)])], draw.items
    (form, index, _), item = unpack(fields), int_in(fields[ITEM])
    prefetch(draw.segments.table, scratch.picked[unsigned(min(entry + _AHEAD, stop))] * SEGMENT_FIELDS)
    prefetch(items.colors, 4 * item)
    if not draw.uniform:
        prefetch(items.styles, item)
        prefetch(items.layers, item)
    if form == SMALL_COPY:
        prefetch(items.offsets, item)
        prefetch(items.shapes, item)
        prefetch(items.details, item)
        prefetch(items.points, 2 * index)
        prefetch(items.radii, index)
    elif form == ONE_CHAIN:
        for point in (index, index + 15):
            prefetch(draw.segments.outlines.xs, point)
            prefetch(draw.segments.outlines.ys, point)


@apart
def _paint_box(blocks: Array, sides: Array, pixels: Array, among: Mask, color: Rgba) -> None:
    while among:
        prefetch(pixels, 16 * lowest_bit(among))
        paint(blocks, lowest_bit(among), box_coverage(sides, lowest_bit(among)), color)
        among &= among - ONE


@apart
def _blend(blocks: Array, coverage: Array, pixels: Array, touched: Mask, solid: Mask, color: Rgba) -> None:
    """`pixels` are the tile's, which will be written in the end, and memory is slow."""
    while touched:
        prefetch(pixels, 16 * lowest_bit(touched))
        paint(blocks, lowest_bit(touched), load(coverage, 16 * lowest_bit(touched)), color)
        touched &= touched - ONE
    while solid:
        prefetch(pixels, 16 * lowest_bit(solid))
        paint(blocks, lowest_bit(solid), splat(1.0), color)
        solid &= solid - ONE


@apart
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
        if style.blend == NORMAL and not seamless and ramp.kind != PATTERN:
            _paint_ramp(draw, scratch, ramp, own[3], touched & ~solid, solid)
            return
    while rest:
        block = lowest_bit(rest)
        rest &= rest - ONE
        share = (splat(1.0) if solid >> Mask(block) & ONE else load(scratch.coverage, 16 * block)) * own[3]
        if style.paint == GRADIENT:
            red, green, blue, alpha = colors_in(draw, ramp, block)
            color, share = (red, green, blue, splat(1.0)), share * alpha
        if seamless:
            # The fills of one call do not overlap, so each takes its share of the transmittance that the first met.
            transmittance = load(scratch.blocks, block * BLOCK_FLOATS + TRANSMITTANCE)
            taken = vmin(share * load(scratch.seam_transmittance, 16 * block), transmittance)
            store(scratch.blocks, block * BLOCK_FLOATS + TRANSMITTANCE, transmittance - taken)
            add_color(scratch.blocks, block, taken, color[0], color[1], color[2])
        else:
            composite(draw, scratch, signed(style.blend), depth, block, color, share)


@apart
def _paint_ramp(draw: Draw, scratch: Scratch, ramp: Ramp, opacity: float, touched: Mask, solid: Mask) -> None:
    """Paint a gradient over, which is the usual case of `_composite`, in a loop that keeps it in registers."""
    rest = touched | solid
    while rest and ramp.kind != PATTERN:
        block = lowest_bit(rest)
        rest &= rest - ONE
        red, green, blue, alpha = colors_in(draw, ramp, block)
        coverage = splat(1.0) if solid >> Mask(block) & ONE else load(scratch.coverage, 16 * block)
        share = vmin(coverage * alpha * opacity, 1.0)
        add_color(scratch.blocks, block, take_transmittance(scratch.blocks, block, share), red, green, blue)
