"""A row's pass over its fills: each one's chains become runs, and its place in the row's list becomes spans.

turn  what a run adds to the backdrop of the tiles on its right: 1 if it starts above the row's top and ends
      below that, -1 the other way round, and else 0. A point on the top itself counts as above.

The winding number along a tile's left side also changes where a run on its left ends within the row. But there another
begins, which takes that change back. So no run counts it: neither here, nor in the tile (fragments.py).
"""

from inkplane.cpu.boxes import unpack
from inkplane.cpu.fills.layout import (
    BACKDROP,
    EDGES,
    END_ROW,
    FIRST,
    FIRST_RUN,
    LANES,
    LEFT,
    OPAQUE_SPAN,
    RIGHT,
    RUN_COUNT,
    SOLID_SPAN,
    SPRAWLS,
    START_ROW,
    Outlines,
    Runs,
)
from inkplane.cpu.layout import ALL_BLOCKS, AR, CHAINED, ITEM, ONE, TILE, Draw, Mask, Scratch
from inkplane.inputs.arguments import Array
from inkplane.items.style import FLAT, NORMAL
from inkplane.jit import Callback, inlined, signed, single, unsigned
from inkplane.jit.lanes import (
    below,
    int_in,
    least,
    load,
    lowest_bit,
    most,
    prefetch,
    spanning,
    vabs,
    vfloor,
    vmax,
    vmin,
    where_below,
)

_ROUNDING = 0.02  # pixels; float32 is ten times finer at the guard


@inlined
def edges_of(runs: Runs, run: int) -> tuple[int, int, int]:
    """Give its first point, the number of its edges, and its turn."""
    edges = runs.edges[unsigned(run)]
    return edges >> 6, edges >> 2 & 15, (edges & 3) - 1


@inlined
def _add_run(first: int, edges: int, turn: int, left: int, right: int, runs: Runs, at: int) -> int:
    runs.edges[unsigned(at)] = first << 6 | edges << 2 | turn + 1
    runs.lefts[unsigned(at)], runs.rights[unsigned(at)] = left, right
    return at + 1


@inlined
def add_runs(outlines: Outlines, first_chain: int, chains: int, row: int, runs: Runs, at: int) -> int:
    """Write the runs that these chains have in a row, from `at` on. Gives the next."""
    top = single(row * TILE)
    for start in range(first_chain, first_chain + chains, 64):
        found = spanning(outlines.tops, outlines.bottoms, start, row)
        found &= ALL_BLOCKS >> Mask(max(start + 64 - first_chain - chains, 0))
        while found:
            chain = outlines.chains[unsigned(start + lowest_bit(found))]
            found &= found - ONE
            first, edges = signed(chain[FIRST]), signed(chain[EDGES])
            for point in (first, first + 15):
                prefetch(outlines.xs, point)
                prefetch(outlines.ys, point)
            if chain[SPRAWLS]:
                at = _add_parts(outlines, top, first, edges, runs, at)
            else:
                turn = signed(chain[START_ROW] <= row) - signed(chain[END_ROW] <= row)
                at = _add_run(first, edges, turn, signed(chain[LEFT]), signed(chain[RIGHT]), runs, at)
    return at


@inlined
def _add_parts(outlines: Outlines, top: float, first: int, edges: int, runs: Runs, at: int) -> int:
    """A run for each time that a chain enters the row. Being in one piece, it crosses every column that it spans."""
    x0, y0, x1, y1 = (
        load(outlines.xs, first),
        load(outlines.ys, first),
        load(outlines.xs, first + 1),
        load(outlines.ys, first + 1),
    )
    bottom, rise, lanes = top + single(TILE), vabs(y1 - y0), load(LANES, 0)
    present = ~(ALL_BLOCKS << Mask(edges)) & below(top, vmax(y0, y1)) & below(vmin(y0, y1), bottom)
    per_rise = 1.0 / where_below(rise, 1e-6, 1.0, y1 - y0)
    one = x0 + (x1 - x0) * where_below(rise, 1e-6, 0.0, vmin(vmax((top - y0) * per_rise, 0.0), 1.0))
    other = x0 + (x1 - x0) * where_below(rise, 1e-6, 1.0, vmin(vmax((bottom - y0) * per_rise, 0.0), 1.0))
    lefts, rights = (
        vfloor((vmin(one, other) - _ROUNDING) * (1 / TILE)),
        vfloor((vmax(one, other) + _ROUNDING) * (1 / TILE)),
    )
    follows = present & present << ONE & below(top, y0) & below(y0, bottom)
    starts = present & ~follows
    while starts:
        start = lowest_bit(starts)
        starts &= starts - ONE
        count = 1 + lowest_bit(~follows >> Mask(start + 1))
        off_middle, half = vabs(lanes - single(2 * start + count - 1) * single(0.5)), single(count) * single(0.5)
        left, right = (
            least(where_below(off_middle, half, lefts, 1e4)),
            most(where_below(off_middle, half, rights, -1e4)),
        )
        turn = signed(~below(top, y0) >> Mask(start) & ONE) - signed(~below(top, y1) >> Mask(start + count - 1) & ONE)
        at = _add_run(first + start, count, turn, int(left), int(right), runs, at)
    return at


@Callback
def span_fills(draw: Draw, scratch: Scratch, listed: int, row: int) -> bool:
    """In one of the lists, put spans in place of the chained fills' boxes. The pieces of a fill become one."""
    lists, table = draw.lists, draw.segments.table
    slots, lefts, rights, count = lists.slots[listed], lists.lefts[listed], lists.rights[listed], lists.counts[listed]
    old, made, runs = len(slots) - count, signed(0), listed * (len(lists.runs.edges) // len(lists.counts))
    for entry in range(count - 1, -1, -1):  # to the list's end, which the spans never reach
        there, here = unsigned(old + entry), unsigned(entry)
        slots[there], lefts[there], rights[there] = slots[here], lefts[here], rights[here]
    first_run = runs
    for entry in range(old, old + count):
        slot = slots[unsigned(entry)]
        fields = table[unsigned(slot)]
        form, first_chain, chains = unpack(fields)
        if (fields[AR] >= 0) | (form != CHAINED):
            there, here = unsigned(entry), unsigned(made)
            slots[here], lefts[here], rights[here], made = slot, lefts[there], rights[there], made + 1
            lists.spans[listed, here, RUN_COUNT] = SOLID_SPAN
            continue
        ahead = table[unsigned(slots[unsigned(min(entry + 4, old + count - 1))])]
        _ask_for(draw.segments.outlines, unpack(ahead)[1])
        runs, item = add_runs(draw.segments.outlines, first_chain, chains, row, lists.runs, runs), int_in(fields[ITEM])
        if entry + 1 == old + count or int_in(table[unsigned(slots[unsigned(entry + 1)]), ITEM]) != item:
            made = _add_spans(
                draw, scratch.filling.changes, listed, made, signed(slot), unsigned(item), first_run, runs
            )
            first_run = runs
    lists.counts[listed] = made
    return True


@inlined
def _ask_for(outlines: Outlines, chain: int) -> None:
    prefetch(outlines.tops, chain)
    prefetch(outlines.bottoms, chain)
    prefetch(outlines.chains, chain * outlines.chains.shape[1])


@inlined
def _add_spans(draw: Draw, changes: Array, listed: int, made: int, slot: int, item: int, first: int, stop: int) -> int:
    """For the fill that has these runs. Gives the list's new length."""
    lists, items, columns = draw.lists, draw.items, draw.frame.columns
    low, high = columns, signed(0)
    for run in range(first, stop):
        left = min(max(lists.runs.lefts[unsigned(run)], 0), columns)
        beyond = min(max(lists.runs.rights[unsigned(run)] + 1, 0), columns)
        changes[unsigned(2 * left)] += 1
        changes[unsigned(2 * beyond)] -= 1
        changes[unsigned(2 * beyond + 1)] += edges_of(lists.runs, run)[2]
        low, high = min(low, left), max(high, beyond)
    style = items.style_table[unsigned(items.styles[item])]
    is_plain = (style.blend == NORMAL) & (style.paint == FLAT) & (not style.seamless)
    solid = OPAQUE_SPAN if is_plain & (items.colors[item, 3] == 1) & (items.layers[item] == 0) else SOLID_SPAN
    counted, begin, crossings, backdrop, column = 1 if style.evenodd else -1, low, 0, 0, low
    while column <= columns:
        more, turns = changes[unsigned(2 * column)], changes[unsigned(2 * column + 1)]
        changes[unsigned(2 * column)] = changes[unsigned(2 * column + 1)] = 0
        if (turns != 0) | ((crossings > 0) != (crossings + more > 0)) | (column == columns):
            at, span = unsigned(made), lists.spans[listed, unsigned(made)]
            lists.slots[listed, at], lists.lefts[listed, at], lists.rights[listed, at] = slot, begin, column - 1
            span[FIRST_RUN], span[RUN_COUNT], span[BACKDROP] = first, stop - first if crossings else solid, backdrop
            made, begin = made + ((column > begin) & ((crossings | backdrop & counted) != 0)), column
        crossings, backdrop = crossings + more, backdrop + turns
        column = column + 1 if column < high or column == columns else columns
    return made
