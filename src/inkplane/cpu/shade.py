"""Step two of a draw: each tile blends its segments, front to back, until it is opaque.

live     the blocks through which anything further back can still show.
touched  the blocks in which the current stroke has gathered coverage, to be blended once at its end.
solid    the blocks that the current stroke covers wholly, and that need no distances.

Segments go through in batches, one short loop for each stage, and `live` is worked out again only
between batches. That way no branch waits for floating-point results: a loop that did it all for
one segment at a time spent most of its time recovering from mispredicted branches.

Items other than strokes have *painters*: callbacks, so that a new kind of item costs strokes nothing.
A painter blends one item into some blocks of one tile, and leaves in `scratch.report` the blocks that
it changed and those that it made opaque. If the tile is *bare*, with nothing in front, it may instead
write the finished pixels to the target, and give True. The painter of fills also *closes* single blocks
in that way, and nothing may touch those afterwards.
"""

import numpy as np

from inkplane.cpu.binning import bin_row, bin_tile
from inkplane.cpu.blend import paint, translucent_blocks
from inkplane.cpu.compositing import settle
from inkplane.cpu.fills.layout import OPAQUE_SPAN, RUN_COUNT
from inkplane.cpu.layers import change_layer, hand_back, hold, holds_transmittance
from inkplane.cpu.layout import (
    ADDED,
    ALL_BLOCKS,
    AR,
    BATCH,
    BATCH_ROOM,
    BLOCK_FLOATS,
    BRUSHES,
    COVERAGE,
    FOLDED,
    ITEM,
    NO_BLOCKS,
    ONE,
    PAINTED,
    RADIUS,
    SOLID,
    SPANS,
    STUB,
    SUMMED,
    TILE_PIXELS,
    TOUCHED,
    Draw,
    Mask,
    Scratch,
)
from inkplane.cpu.strokes.batch import load_batch
from inkplane.cpu.strokes.coverage import (
    ANY,
    gather,
    shape_of,
)
from inkplane.cpu.strokes.plain import gather_measured, measure_run, paint_lone, paint_measured
from inkplane.cpu.target import finish_tile, flood_tile
from inkplane.inputs.arguments import Array
from inkplane.inputs.color import Rgba
from inkplane.items.columns import FILL, IMAGE, SPRITE_FIELDS, Items
from inkplane.items.style import ERASE
from inkplane.jit import Vector, helper, inlined, kernel, signed, unsigned
from inkplane.jit.lanes import (
    below,
    call_back,
    count_bits,
    int_in,
    load,
    lowest_bit,
    prefetch,
    reserve,
    splat,
    store,
)

_BUSY = 8  # segments in a tile, from which most of its blocks are likely to change
_SPELL = 10_000_000  # blocks, segments and edges, some 50 ms of work, after which Python may see Ctrl+C


@kernel
def shade(draw: Draw, scratch: Scratch, worker: int, tally: Vector[np.int64], tickets: Vector[np.int64]) -> bool:
    """Take jobs, binning rows that need it into list `worker`. Gives False if it paused with some left.

    Adds the blocks shaded to tally[0]: one for each distance worked out, and one for each blend.
    """
    work, binned = 0, -1
    scratch.filling.clip[0] = -1
    while work < _SPELL:
        job = reserve(tickets, 1)
        if job >= len(draw.jobs):
            return True
        row, listed = draw.jobs[job, 0], draw.jobs[job, 3] if draw.jobs[job, 3] >= 0 else worker
        if draw.jobs[job, 3] < 0 and row != binned:
            bin_row(draw, scratch, listed, row)
        binned, count, shaded = row, draw.lists.counts[listed], 0
        for column in range(draw.jobs[job, 1], draw.jobs[job, 2] if count else 0):
            changed, blocks = _shade_tile(draw, scratch, listed, column, row)
            if changed:
                if draw.isolated:
                    hand_back(scratch, signed(0))
                if scratch.blending[ADDED] | scratch.blending[FOLDED]:
                    settle(draw, scratch, row * draw.frame.columns + column)
                finish_tile(draw.target, scratch, row * draw.frame.columns + column, changed, draw.keeps_fractions)
            shaded += blocks
        tally[0] += shaded
        work += shaded + count + 4 * signed(scratch.report[2])
        scratch.report[2] = 0
    return False


@inlined
def _shade_tile(draw: Draw, scratch: Scratch, listed: int, column: int, row: int) -> tuple[Mask, int]:
    """Gives the blocks changed, and the number shaded."""
    items, frame, target, grid = draw.items, draw.frame, draw.target, draw.grid
    blocks, owners, colors = scratch.blocks, scratch.owners, items.colors
    live, changed, touched, solid = ALL_BLOCKS, NO_BLOCKS, NO_BLOCKS, NO_BLOCKS
    layer, shaded, scratch.seam[0], scratch.closed[0] = signed(0), 0, -1, NO_BLOCKS
    count = bin_tile(draw.lists, listed, scratch, column)
    if (
        count
        and draw.painters[SPANS]
        and draw.lists.spans[listed, unsigned(scratch.entries[0]), RUN_COUNT] == OPAQUE_SPAN
    ):
        front = colors[unsigned(int_in(draw.segments.table[unsigned(scratch.picked[0]), ITEM]))]
        flood_tile(target, row * frame.columns + column, (front[0], front[1], front[2], front[3]))
        return NO_BLOCKS, shaded
    start = signed(0)
    if count and _is_fill(draw, scratch.picked[0]):  # they need no batch
        fills = draw, scratch, listed, start, count, True, layer, column, row, live, live
        if call_back(draw.painters[FILL], fills):
            return NO_BLOCKS, signed(64)
        changed, live, start = scratch.report[0], ~scratch.report[1], signed(scratch.report[3])
        shaded = count_bits(changed)
    if count - start >= _BUSY:
        for block in range(64):  # they will be written in the end, and memory is slow
            prefetch(target.pixels, (row * frame.columns + column) * TILE_PIXELS + 16 * block)
    resume = signed(0)
    for first in range(start, count, BATCH):
        if first < resume:
            continue
        size = min(count - first, BATCH)
        more = first + size < count
        boxes, plains, narrows, straights, lasts, run_ends = load_batch(draw, scratch, first, size, more, column, row)

        if draw.painters[IMAGE]:
            _ask_for_images(items, owners, boxes & ~(ALL_BLOCKS << Mask(size)))
        blended, entry = NO_BLOCKS, -1
        while (entry := entry + 1) < size:
            item = unsigned(owners[unsigned(entry)])
            like = unsigned(0) if draw.uniform else item  # spares two misses of the cache
            if items.layers[like] != layer:
                live, dimmed = change_layer(draw, scratch, layer, signed(items.layers[item]), column, row, live)
                layer = signed(items.layers[item])
                changed |= dimmed
            if boxes >> Mask(entry) & ONE:
                near, untouched = scratch.near[entry] & live, ~(changed | blended | scratch.closed[0])
                if scratch.batch[unsigned(STUB * BATCH_ROOM + entry)] != PAINTED:
                    fills = (
                        draw,
                        scratch,
                        listed,
                        first + entry,
                        first + size,
                        not more,
                        layer,
                        column,
                        row,
                        live,
                        untouched,
                    )
                    finished = call_back(draw.painters[FILL], fills)
                    entry = max(signed(scratch.report[3]) - first - 1, entry)
                    blended |= scratch.report[0]
                elif near:
                    finished = call_back(
                        draw.painters[items.shapes[item]],
                        (draw, scratch, item, column, row, near, untouched == ALL_BLOCKS),
                    )
                else:
                    continue
                if finished:
                    return NO_BLOCKS, shaded + 64
                painted, opaque = scratch.report[0], scratch.report[1]
                live, changed, shaded = live & ~opaque, changed | painted, shaded + count_bits(painted)
                if not (live or more) and not holds_transmittance(scratch, signed(items.depths[layer])):
                    break
                continue
            style = items.style_table[unsigned(items.styles[like])]
            if not style.simple:
                start = entry
                entry = _end_of_kind(draw, scratch, start, min(start + lowest_bit(boxes >> Mask(start)), size)) - 1
                call_back(
                    draw.painters[BRUSHES],
                    (draw, scratch, first, start, entry + 1, plains, run_ends, column, row, live),
                )
                blended, shaded = blended | scratch.report[0], shaded + count_bits(scratch.report[0])
                continue
            erases, lone = style.blend == ERASE, narrows & lasts
            if lone >> Mask(entry) & ONE and not (touched | solid) and not erases:
                end = _end_of_kind(draw, scratch, entry, entry + lowest_bit(~lone >> Mask(entry)))
                painted, pairs = paint_lone(draw, scratch, entry, end, straights, live)
                entry, blended, shaded = end - 1, blended | painted, shaded + 2 * pairs
                continue
            color = colors[item, 0], colors[item, 1], colors[item, 2], colors[item, 3]
            solid |= scratch.inside[unsigned(entry)] & live
            if (
                solid == ALL_BLOCKS
                and color[3] == 1
                and not erases
                and not (changed | blended | touched | scratch.closed[0])
            ):
                flood_tile(target, row * frame.columns + column, color)
                return NO_BLOCKS, shaded
            start, entry = entry, entry + lowest_bit(run_ends >> Mask(entry))
            last = lasts >> Mask(entry) & ONE
            if plains >> Mask(entry) & ONE:
                near, pairs = measure_run(draw, scratch, start, entry + 1, live & ~solid)
                radius, shaded = scratch.batch[unsigned(RADIUS * BATCH_ROOM + entry)], shaded + pairs
                if last and not touched and not erases:  # all of the stroke that is here
                    paint_measured(scratch, near, radius, color)
                    blended, shaded = blended | near, shaded + count_bits(near)
                else:
                    gather_measured(scratch, near, radius)
                    touched |= near
            else:
                near = scratch.near[unsigned(entry)] & live & ~solid
                gather(shape_of(scratch.batch, entry), frame, grid, scratch, near, signed(ANY))
                touched, shaded = touched | near, shaded + count_bits(near)
            if last and touched | solid:
                shaded += count_bits(touched | solid)
                blended |= touched | solid
                if erases:
                    _erase(scratch, signed(items.depths[layer]), touched, solid, color[3])
                else:
                    _blend(blocks, touched, solid, color)
                if color[3] == 1:
                    live &= ~solid
                touched = solid = scratch.stroke[SUMMED] = NO_BLOCKS
        changed |= blended
        if more:
            live = live & ~blended | translucent_blocks(blocks, blended)
            if touched and owners[0] == owners[size]:  # a scribble, which may have filled some blocks by now
                solid |= _full_blocks(blocks, touched & ~solid)
                if not live & ~solid:
                    resume = _last_batch_of(draw, scratch, first + BATCH, count)
            gathered = touched | solid | scratch.stroke[TOUCHED] | scratch.stroke[SOLID]
            if not (live | gathered) and not holds_transmittance(scratch, signed(items.depths[layer])):
                break
    if layer:
        change_layer(draw, scratch, layer, signed(0), column, row, live)
    return changed, shaded


@inlined
def _ask_for_images(items: Items, owners: Array, entries: Mask) -> None:
    """Prefetch what these entries would read as images. In one loop, their waits for memory overlap."""
    while entries:
        item = unsigned(owners[unsigned(lowest_bit(entries))])
        entries &= entries - ONE
        prefetch(items.points, 2 * items.offsets[item])
        for field in (0, SPRITE_FIELDS // 2, SPRITE_FIELDS - 1):
            prefetch(items.sprites, SPRITE_FIELDS * items.details[item] + field)


@inlined
def _full_blocks(blocks: Array, among: Mask) -> Mask:
    full = NO_BLOCKS
    while among:
        block = lowest_bit(among)
        among &= among - ONE
        full |= Mask(not below(load(blocks, block * BLOCK_FLOATS + COVERAGE), 1.0)) << Mask(block)
    return full


@helper
def _last_batch_of(draw: Draw, scratch: Scratch, first: int, count: int) -> int:
    """Where the last batch starts that holds a segment of the stroke with which the batch at `first` starts."""
    table, low, high = draw.segments.table, 0, (count - 1 - first) // BATCH
    owner = int_in(table[scratch.picked[first], ITEM])
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (
            (middle, high)
            if int_in(table[scratch.picked[first + middle * BATCH], ITEM]) == owner
            else (low, middle - 1)
        )
    return first + low * BATCH


@inlined
def _is_fill(draw: Draw, slot: int) -> bool:
    fields = draw.segments.table[unsigned(slot)]
    return fields[AR] < 0 and fields[STUB] != PAINTED


@inlined
def _end_of_kind(draw: Draw, scratch: Scratch, start: int, end: int) -> int:
    """The first of these entries whose layer or style is not that of the one at `start`, or else `end`."""
    if draw.uniform:
        return end
    items, item = draw.items, unsigned(scratch.owners[unsigned(start)])
    for entry in range(start + 1, end):
        other = unsigned(scratch.owners[unsigned(entry)])
        if (items.styles[other] != items.styles[item]) | (items.layers[other] != items.layers[item]):
            return entry
    return end


@inlined
def _blend(blocks: Array, touched: Mask, solid: Mask, color: Rgba) -> None:
    """Paint the blocks that hold coverage, and those covered wholly, and leave them with none."""
    edge, covered = touched & ~solid, touched & solid
    while edge:
        block = lowest_bit(edge)
        edge &= edge - ONE
        paint(blocks, block, load(blocks, block * BLOCK_FLOATS + COVERAGE), color)
        store(blocks, block * BLOCK_FLOATS + COVERAGE, splat(0.0))
    while solid:
        block = lowest_bit(solid)
        solid &= solid - ONE
        paint(blocks, block, splat(1.0), color)
    while covered:
        store(blocks, lowest_bit(covered) * BLOCK_FLOATS + COVERAGE, splat(0.0))
        covered &= covered - ONE


@helper
def _erase(scratch: Scratch, depth: int, touched: Mask, solid: Mask, strength: float) -> None:
    rest = touched | solid
    scratch.holding[depth] |= rest
    while rest:
        block = lowest_bit(rest)
        rest &= rest - ONE
        at = block * BLOCK_FLOATS + COVERAGE
        coverage = splat(1.0) if solid >> Mask(block) & ONE else load(scratch.blocks, at)
        hold(scratch, depth, block, coverage * strength)
        store(scratch.blocks, at, splat(0.0))
