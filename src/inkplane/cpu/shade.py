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
write the finished pixels to the target, and give True.
"""

import numpy as np

from inkplane.cpu.binning import bin_row, bin_tile
from inkplane.cpu.blend import add_color, lit_blocks, paint, take_light
from inkplane.cpu.compositing import settle
from inkplane.cpu.coverage import (
    ANY,
    DOT,
    HOLLOW,
    PLAIN,
    STRAIGHT,
    Shape,
    blocks_in,
    cover,
    find_blocks,
    gather,
    lanes_of,
    prepare,
    shape_of,
)
from inkplane.cpu.far import VAST, bring_near
from inkplane.cpu.layers import change_layer, hand_back, hold, holds_light
from inkplane.cpu.layout import (
    ADDED,
    ALL_BLOCKS,
    AR,
    AX,
    AY,
    BATCH,
    BATCH_ROOM,
    BLOCK_FLOATS,
    BR,
    BRUSHES,
    BX,
    BY,
    COVERAGE,
    FOLDED,
    HALF,
    ITEM,
    NO_BLOCKS,
    ONE,
    PAINTED,
    SEGMENT_FIELDS,
    SOLID,
    STUB,
    SUMMED,
    TILE,
    TILE_PIXELS,
    TOUCHED,
    Draw,
    Frame,
    Mask,
    Scratch,
)
from inkplane.cpu.project import FIRST_POINT, LAST_POINT, VAST_MARK
from inkplane.cpu.target import finish_tile, flood_tile
from inkplane.jit import Vector, helper, inlined, kernel, signed, unsigned
from inkplane.jit.lanes import (
    below,
    call_back,
    count_bits,
    int_in,
    lend,
    load,
    load_columns,
    lowest_bit,
    prefetch,
    reserve,
    splat,
    store,
    vmax,
)
from inkplane.picture.arguments import Array
from inkplane.picture.color import Rgba
from inkplane.picture.items import FILL, Items
from inkplane.picture.style import ERASE

_BUSY = 8  # segments in a tile, from which most of its blocks are likely to change
_SPELL = 10_000_000  # blocks, segments and edges, some 50 ms of work, after which Python may see Ctrl+C


@kernel
def shade(draw: Draw, scratch: Scratch, tally: Vector[np.int64], tickets: Vector[np.int64]) -> bool:
    """Take jobs. Gives False if it paused with some left.

    Adds the blocks shaded to tally[0]: one for each distance worked out, and one for each blend.
    """
    work, row, count, lent = 0, -1, signed(0), (lend(draw), lend(scratch))
    while work < _SPELL:
        job = reserve(tickets, 1)
        if job >= len(draw.jobs):
            return True
        if draw.jobs[job, 0] != row:
            row = draw.jobs[job, 0]
            count = bin_row(draw.frame, draw.segments, scratch, row)
        shaded = 0
        for column in range(draw.jobs[job, 1], draw.jobs[job, 2] if count else 0):
            changed, blocks = _shade_tile(draw, scratch, lent, count, column, row)
            if changed:
                if draw.isolated:
                    hand_back(scratch, signed(0))
                if scratch.blending[ADDED] | scratch.blending[FOLDED]:
                    settle(draw, scratch, row * draw.frame.columns + column)
                finish_tile(draw.target, scratch, row * draw.frame.columns + column, changed)
            shaded += blocks
        tally[0] += shaded
        work += shaded + count + 16 * signed(scratch.report[2])
        scratch.report[2] = 0
    return False


@inlined
def _shade_tile(
    draw: Draw, scratch: Scratch, lent: tuple[int, int], count: int, column: int, row: int
) -> tuple[Mask, int]:
    """Gives the blocks changed, and the number shaded."""
    items, frame, segments, target, grid = draw.items, draw.frame, draw.segments, draw.target, draw.grid
    blocks, owners, colors = scratch.blocks, scratch.owners, items.colors
    live, changed, touched, solid = ALL_BLOCKS, NO_BLOCKS, NO_BLOCKS, NO_BLOCKS
    layer, shaded, scratch.seam[0] = signed(0), 0, -1
    count = bin_tile(segments, scratch, count, column)
    if count >= _BUSY:
        for block in range(64):  # they will be written in the end, and memory is slow
            prefetch(target.pixels, (row * frame.columns + column) * TILE_PIXELS + 16 * block)
    resume = signed(0)
    for first in range(0, count, BATCH):
        if first < resume:
            continue
        size = min(count - first, BATCH)
        more = first + size < count
        plains, straights, boxes = _load_batch(draw, scratch, first, size, column, row)
        # A stroke is blended at its last segment, so the batch needs to know what follows it.
        owners[size] = int_in(segments.table[unsigned(scratch.picked[first + size]), ITEM]) if more else -1

        blended, entry = NO_BLOCKS, -1
        while (entry := entry + 1) < size:
            item = unsigned(owners[entry])
            if items.layers[item] != layer:
                live, dimmed = change_layer(draw, scratch, lent, layer, signed(items.layers[item]), column, row, live)
                layer = signed(items.layers[item])
                changed |= dimmed
            if boxes >> Mask(entry) & ONE:
                near, bare = scratch.near[entry] & live, not (changed | blended)
                if scratch.batch[unsigned(STUB * BATCH_ROOM + entry)] != PAINTED:
                    start, entry = entry, _last_fill(items, scratch, entry, size, boxes)
                    fills = lent[0], lent[1], first, start, entry + 1, column, row, live, bare
                    finished = call_back(draw.painters[FILL], fills)
                    blended |= scratch.report[0]
                elif near:
                    finished = call_back(
                        draw.painters[items.shapes[item]], (lent[0], lent[1], item, column, row, near, bare)
                    )
                else:
                    continue
                if finished:
                    return NO_BLOCKS, shaded + 64
                painted, dark = scratch.report[0], scratch.report[1]
                live, changed, shaded = live & ~dark, changed | painted, shaded + count_bits(painted)
                continue
            style = items.style_table[items.styles[item]]
            if not style.simple:
                start, entry = entry, _last_alike(items, scratch, entry, size, boxes)
                call_back(
                    draw.painters[BRUSHES], (lent[0], lent[1], first, start, entry + 1, plains, column, row, live)
                )
                blended, shaded = blended | scratch.report[0], shaded + count_bits(scratch.report[0])
                continue
            color = colors[item, 0], colors[item, 1], colors[item, 2], colors[item, 3]
            solid |= scratch.inside[entry] & live
            near = scratch.near[entry] & live & ~solid
            shape = shape_of(scratch.batch, entry)
            plain, last = plains >> Mask(entry) & ONE, owners[entry + 1] != owners[entry]
            erases = style.blend == ERASE
            if solid == ALL_BLOCKS and color[3] == 1 and not erases and not (changed | blended | touched):
                flood_tile(target, row * frame.columns + column, color)
                return NO_BLOCKS, shaded
            shaded += count_bits(near)
            if plain and last and not touched and not erases:  # all of the stroke that is here: blend at once
                shaded += count_bits(near)
                blended |= near
                if straights >> Mask(entry) & ONE:
                    _paint_at_once(shape, frame, grid, blocks, near, signed(STRAIGHT), color)
                elif shape[STUB] < 0:
                    _paint_at_once(shape, frame, grid, blocks, near, signed(HOLLOW), color)
                elif shape[HALF] == 0:
                    _paint_at_once(shape, frame, grid, blocks, near, signed(DOT), color)
                else:
                    _paint_at_once(shape, frame, grid, blocks, near, signed(PLAIN), color)
            else:
                touched |= near
                if plain:
                    gather(shape, frame, grid, scratch, near, signed(PLAIN))
                else:
                    gather(shape, frame, grid, scratch, near, signed(ANY))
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
            live = live & ~blended | lit_blocks(blocks, blended)
            if touched and owners[0] == owners[size]:  # a scribble, which may have filled some blocks by now
                solid |= _full_blocks(blocks, touched & ~solid)
                if not live & ~solid:
                    resume = _last_batch_of(draw, scratch, first + BATCH, count)
            gathered = touched | solid | scratch.stroke[TOUCHED] | scratch.stroke[SOLID]
            if not (live | gathered) and not holds_light(scratch, signed(items.depths[layer])):
                break
    if layer:
        change_layer(draw, scratch, lent, layer, signed(0), column, row, live)
    return changed, shaded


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
    table, low, high = draw.segments.table, first // BATCH, (count - 1) // BATCH
    owner = int_in(table[scratch.picked[first], ITEM])
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (
            (middle, high) if int_in(table[scratch.picked[middle * BATCH], ITEM]) == owner else (low, middle - 1)
        )
    return low * BATCH


@inlined
def _last_fill(items: Items, scratch: Scratch, entry: int, size: int, boxes: Mask) -> int:
    """Of the batch's fills that follow this one in its layer with nothing between."""
    layer = items.layers[unsigned(scratch.owners[entry])]
    for after in range(entry + 1, size):
        is_fill = bool(boxes >> Mask(after) & ONE) & (scratch.batch[unsigned(STUB * BATCH_ROOM + after)] != PAINTED)
        if not is_fill or (len(items.parents) > 1 and items.layers[unsigned(scratch.owners[unsigned(after)])] != layer):
            return after - 1
    return size - 1


@inlined
def _last_alike(items: Items, scratch: Scratch, entry: int, size: int, boxes: Mask) -> int:
    """Of the batch's strokes that follow this one in its style and layer with nothing between."""
    item = unsigned(scratch.owners[entry])
    for after in range(entry + 1, size):
        other = unsigned(scratch.owners[unsigned(after)])
        if (
            bool(boxes >> Mask(after) & ONE)
            | (items.styles[other] != items.styles[item])
            | (items.layers[other] != items.layers[item])
        ):
            return after - 1
    return size - 1


@inlined
def _load_batch(draw: Draw, scratch: Scratch, first: int, size: int, column: int, row: int) -> tuple[Mask, Mask, Mask]:
    """Gives a bit for each entry that is plain, for each that is straight, and for each that is a box."""
    items, frame, table, batch, owners = draw.items, draw.frame, draw.segments.table, scratch.batch, scratch.owners
    left, top = column * TILE * frame.pixel_width, row * TILE * frame.pixel_height
    plains = straights = boxed = boxes = NO_BLOCKS
    for at in range(0, size, 16):
        ax, ay, ar, bx, by, br, stub, item = load_columns(table, scratch.picked, first + at)
        store(batch, AX * BATCH_ROOM + at, ax)
        store(batch, AY * BATCH_ROOM + at, ay)
        store(batch, AR * BATCH_ROOM + at, ar)
        store(batch, BX * BATCH_ROOM + at, bx)
        store(batch, BY * BATCH_ROOM + at, by)
        store(batch, BR * BATCH_ROOM + at, br)
        store(batch, STUB * BATCH_ROOM + at, stub)
        store(owners, at, item)
        boxes |= below(ar, 0.0) << Mask(at)
        vast = below(VAST_MARK - 1, ar)
        while vast:
            entry = at + lowest_bit(vast)
            vast &= vast - ONE
            if entry < size:
                _stand_in(items, frame, batch, entry, left, top)
        plain, straight, small = prepare(scratch, frame, at, left, top)
        plains, straights, boxed = (
            plains | plain << Mask(at),
            straights | straight << Mask(at),
            boxed | small << Mask(at),
        )

    ahead, later = NO_BLOCKS, -1
    for done in range(size):
        entry = unsigned(size - 1 - done)
        # Memory is slow: ask now for this batch's items, and for the next one's segments.
        owner = owners[entry]
        prefetch(table, scratch.picked[unsigned(first + BATCH + done)] * SEGMENT_FIELDS)
        prefetch(items.colors, 4 * owner)
        prefetch(items.layers, owner)
        prefetch(items.styles, owner)
        # Back to front, so that a segment knows what the rest of its stroke will cover anyway.
        ahead, later, shape = ahead if owner == later else NO_BLOCKS, owner, shape_of(batch, entry)
        if ahead == ALL_BLOCKS:
            near = inside = ALL_BLOCKS
        elif (boxed | boxes) >> entry & ONE:
            near, inside = blocks_in(scratch.boxes[entry]), NO_BLOCKS
        elif straights >> entry & ONE:
            near, inside = find_blocks(shape, draw.grid, signed(STRAIGHT))
        elif plains >> entry & ONE:
            near, inside = find_blocks(shape, draw.grid, signed(PLAIN))
        else:
            near, inside = find_blocks(shape, draw.grid, signed(ANY))
        ahead |= inside
        scratch.near[entry], scratch.inside[entry] = near, ahead
    return plains, straights, boxes


@helper
def _stand_in(items: Items, frame: Frame, batch: Array, entry: int, left: float, top: float) -> None:
    """Replace a vast segment with one that looks the same in this tile."""
    first = signed(int_in(batch[FIRST_POINT * BATCH_ROOM + entry]))
    last = signed(int_in(batch[LAST_POINT * BATCH_ROOM + entry]))
    x, y = left + TILE / 2 * frame.pixel_width, top + TILE / 2 * frame.pixel_height
    shows, a, b = bring_near(items, frame, first, last, x, y, 0.75 * TILE, VAST)
    if not shows:
        a = b = (2.0 * TILE, 0.0, 0.5)
    for field, (dx, dy, radius) in ((AX, a), (BX, b)):
        batch[field * BATCH_ROOM + entry] = x + dx
        batch[(field + 1) * BATCH_ROOM + entry] = y + dy
        batch[(field + 2) * BATCH_ROOM + entry] = radius
    batch[STUB * BATCH_ROOM + entry] = 0


@inlined
def _paint_at_once(
    shape: Shape, frame: Frame, grid: Array, blocks: Array, near: Mask, formula: int, color: Rgba
) -> None:
    lanes = lanes_of(shape, grid)
    while near:
        block = lowest_bit(near)
        near &= near - ONE
        share = vmax(cover(shape, frame, grid, lanes, block, formula, color[3]), 0.0)
        add_color(blocks, block, take_light(blocks, block, share), color[0], color[1], color[2])


@inlined
def _blend(blocks: Array, touched: Mask, solid: Mask, color: Rgba) -> None:
    """Paint the blocks that hold coverage, and those covered wholly, and leave them with none."""
    edge = touched & ~solid
    while edge:
        block = lowest_bit(edge)
        edge &= edge - ONE
        paint(blocks, block, load(blocks, block * BLOCK_FLOATS + COVERAGE), color)
        store(blocks, block * BLOCK_FLOATS + COVERAGE, splat(0.0))
    while solid:
        block = lowest_bit(solid)
        solid &= solid - ONE
        paint(blocks, block, splat(1.0), color)
        store(blocks, block * BLOCK_FLOATS + COVERAGE, splat(0.0))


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
