"""Which segments reach a row, and which of those a tile.

Nothing is sorted or scattered. Each segment carries the range of rows that it reaches, and a row
finds its own by testing 64 ranges at a time; a tile does the same among its row's. So order is
kept for free, threads share no lists, and memory does not depend on how many tiles a segment crosses.
"""

import numpy as np

from inkplane.cpu.layout import (
    ALL_BLOCKS,
    NO_BLOCKS,
    ONE,
    SEGMENT_FIELDS,
    SPANS,
    TILE,
    Draw,
    Mask,
    RowLists,
    Scratch,
)
from inkplane.inputs.arguments import Array
from inkplane.jit import Vector, helper, inlined, kernel, signed, unsigned
from inkplane.jit.lanes import (
    call_back,
    count_bits,
    load_columns,
    lowest_bit,
    prefetch,
    reserve,
    spanning,
    splat_int,
    store,
    truncate,
    vabs,
    vmax,
    vmin,
    where_below,
)


@inlined
def _pick(lows: Array, highs: Array, first: int, end: int, value: int, found: Array, out: Array, count: int) -> int:
    """Append to out[:count] the indices from `first` to `end` whose range holds `value`. Gives the new count.

    `found` is room for 64 masks.
    """
    for start in range(first, end, 64 * 64):
        # Most groups of 64 hold none, but which is unpredictable: so first find those that do.
        groups = NO_BLOCKS
        for group in range(min((end - start + 63) >> 6, 64)):
            found[group] = bits = spanning(lows, highs, start + 64 * group, value)
            groups |= Mask(bits != NO_BLOCKS) << Mask(group)
        while groups:
            at, bits = start + 64 * lowest_bit(groups), found[unsigned(lowest_bit(groups))]
            groups &= groups - ONE
            if end - at < 64:
                bits &= ~(ALL_BLOCKS << np.uint64(end - at))
            written = count
            count += count_bits(bits)
            while True:
                # Four at a time, wanted or not: cheaper than a mispredicted branch for each.
                for k in range(4):
                    out[unsigned(written + k)] = at + lowest_bit(bits)
                    bits &= bits - ONE
                written += 4
                if not bits:
                    break
    return count


@kernel
def bin_rows(draw: Draw, scratch: Scratch, rows: Vector[np.int64], tickets: Vector[np.int64]) -> bool:
    """Take rows until none is left, and make list k that of rows[k]."""
    while True:
        index = reserve(tickets, 1)
        if index >= len(rows):
            return True
        bin_row(draw, scratch, index, rows[index])


@helper
def bin_row(draw: Draw, scratch: Scratch, index: int, row: int) -> None:
    """Fill one of the lists with the row's segments and spans, and the columns that each reaches."""
    frame, segments, lists, found = draw.frame, draw.segments, draw.lists, scratch.near
    slots, count = lists.slots[index], signed(0)
    for chunk in range(len(segments.firsts) - 1, -1, -1):
        first, end = segments.firsts[chunk], segments.ends[chunk]
        count = _pick(segments.tops, segments.bottoms, first, end, row, found, slots, count)

    store(slots, count, splat_int(0))  # so that whole vectors read only real rows
    top, bottom = (row * TILE + 0.5) * frame.pixel_height, (row * TILE + TILE - 0.5) * frame.pixel_height
    per_column = 1 / (TILE * frame.pixel_width)
    for at in range(0, count, 16):
        for ahead in range(at + 64, at + 80):
            prefetch(segments.table, slots[unsigned(ahead)] * SEGMENT_FIELDS)
        x, y, ar, bx, by, br, _, _ = load_columns(segments.table, slots, at)
        dx, dy, reach = bx - x, where_below(ar, 0.0, 0.0, by - y), vmax(vmax(ar, br), 0.5) + 0.5
        # Only the part of the centre line within reach of the row counts; all of it if it is level, or a box's.
        slope = 1.0 / where_below(vabs(dy), 1.0, 1.0, dy)
        enters = where_below(vabs(dy), 1.0, 0.0, vmin(vmax((top - reach - y) * slope, 0.0), 1.0))
        leaves = where_below(vabs(dy), 1.0, 1.0, vmin(vmax((bottom + reach - y) * slope, 0.0), 1.0))
        xa, xb = x + dx * enters, x + dx * leaves
        reach = where_below(ar, 0.0, 0.0, reach - 0.5 * frame.pixel_width)
        # One column is added and taken off again, so that truncating rounds down left of the surface.
        left = vmin(vmax((vmin(xa, xb) - reach) * per_column, 0.0), frame.columns)
        right = vmin(vmax((vmax(xa, xb) + reach) * per_column + 1.0, 0.0), frame.columns)
        store(lists.lefts[index], at, truncate(left))
        store(lists.rights[index], at, truncate(right) - 1)
    lists.counts[index] = count
    if draw.painters[SPANS]:
        call_back(draw.painters[SPANS], (draw, scratch, index, row))


@inlined
def bin_tile(lists: RowLists, index: int, scratch: Scratch, column: int) -> int:
    """Put the tile's segments, front first, from one of the lists into `scratch.picked`. Gives their number."""
    picked, entries, slots, count = scratch.picked, scratch.entries, lists.slots[index], lists.counts[index]
    size = _pick(lists.lefts[index], lists.rights[index], signed(0), count, column, scratch.near, entries, signed(0))
    for entry in range(size):
        picked[entry] = slots[unsigned(entries[entry])]
    store(picked, size, splat_int(0))
    return size
