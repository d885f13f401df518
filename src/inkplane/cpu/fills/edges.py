"""Gathering the edges that a fill has in one tile, whatever its form; and its coverage there in quarter cells."""

from inkplane.cpu.boxes import unpack
from inkplane.cpu.fills.cells import add_edges, begin_fill, sweep, window_around
from inkplane.cpu.fills.fragments import walk_edges
from inkplane.cpu.fills.layout import CHAIN, EDGE_ROOM, MOST_EDGES, Outlines, Runs
from inkplane.cpu.fills.mapping import corners_of, mapping_of
from inkplane.cpu.fills.runs import edges_of
from inkplane.cpu.layout import ALL_BLOCKS, NO_BLOCKS, ONE, ONE_CHAIN, SMALL_COPY, TILE, Draw, Mask, Scratch
from inkplane.inputs.arguments import Array
from inkplane.jit import apart, inlined, signed, single
from inkplane.jit.lanes import Lanes, below, load, lowest_bit, map_points, next_lanes, spanning, store, vabs

Span = tuple[int, int, int]  # the first run, the number of runs, and the backdrop. All 0 unless a fill is chained

NO_SPAN = signed(0), signed(0), signed(0)
FULL = MOST_EDGES - CHAIN  # with more edges, there may be no room for another run


@inlined
def take_edges(
    draw: Draw, fields: Array, item: int, runs: Runs, span: Span, column: int, taken: int, edges: Array, count: int
) -> tuple[int, int]:
    """Append to the `count` edges, which are not FULL, more of the fill with this row of the table.

    Gives the new count, and what to pass as `taken` for the rest. That is 0 at first, and when there are no more.
    """
    (form, first, length), outlines = unpack(fields), draw.segments.outlines
    if form == ONE_CHAIN:
        return _take_run(outlines, first, length, edges, count), signed(0)
    if form == SMALL_COPY:
        return _take_copy(draw, item, taken, edges, count)
    start, stop = span[0] + taken, span[0] + span[1]
    while start < stop:
        found = spanning(runs.lefts, runs.rights, start, column) & ALL_BLOCKS >> Mask(max(start + 64 - stop, 0))
        while found:
            if count > FULL:
                return count, start + lowest_bit(found) - span[0]
            first, length, _ = edges_of(runs, start + lowest_bit(found))
            count, found = _take_run(outlines, first, length, edges, count), found & found - ONE
        start += 64
    return count, signed(0)


@inlined
def _append(edges: Array, at: int, x0: Lanes, y0: Lanes, x1: Lanes, y1: Lanes) -> None:
    store(edges, at, x0)
    store(edges, EDGE_ROOM + at, y0)
    store(edges, 2 * EDGE_ROOM + at, x1)
    store(edges, 3 * EDGE_ROOM + at, y1)


@inlined
def _take_run(outlines: Outlines, first: int, length: int, edges: Array, count: int) -> int:
    x, y = load(outlines.xs, first), load(outlines.ys, first)
    _append(edges, count, x, y, next_lanes(x), next_lanes(y))
    return count + length


@inlined
def _take_copy(draw: Draw, item: int, taken: int, edges: Array, count: int) -> tuple[int, int]:
    (first, stop), mapping = corners_of(draw.items, item), mapping_of(draw.items, draw.frame, item)
    while first + taken + 1 < stop:
        if count > FULL:
            return count, taken
        x, y = map_points(draw.items.points, first + taken, mapping)
        corners = min(lowest_bit(~below(vabs(x) + vabs(y), 1e30)), stop - first - taken)  # up to a gap
        _append(edges, count, x, y, next_lanes(x), next_lanes(y))
        count, taken = count + max(corners - 1, 0), taken + (CHAIN if corners == 16 else corners + 1)
    return count, signed(0)


@apart
def cover_finely(
    draw: Draw,
    scratch: Scratch,
    fields: Array,
    item: int,
    runs: Runs,
    span: Span,
    column: int,
    row: int,
    evenodd: bool,
    among: Mask,
) -> tuple[Mask, Mask]:
    """Give, of these blocks, those that have some of a fill in `scratch.coverage`, and those that it covers wholly."""
    raster, corner, fine = scratch.filling.quarters, (single(column * TILE), single(row * TILE)), signed(2)
    window, touched, taken = window_around(among), NO_BLOCKS, signed(0)
    begin_fill(raster, span[2], fine)
    while True:
        count, taken = take_edges(draw, fields, item, runs, span, column, taken, raster.edges, signed(0))
        touched |= add_edges(raster, signed(0), count, walk_edges(raster, count, corner, window, fine), fine)
        scratch.report[2] += Mask(count)
        if not taken:
            return touched & among, sweep(raster, touched, evenodd, scratch.coverage, fine)[0] & among
