"""How much of each pixel of a tile a fill's edges enclose.

cell    a pixel for a convex fill; for any other a quarter of one, since `fine` is then 2. Each gathers the
        signed area to the right of every edge, which sums to its mean winding number, and the rule turns
        that into coverage. That is exact where a cell holds two neighbouring winding numbers.
strip   16 rows of cells. One column of it is one vector, so an edge costs a few instructions for each
        column that it crosses, however steep it is. A column holds the change from the one before.
step    what the edges left of the tile add to a strip: it is the strip's column -1.

The rows are dealt to the lanes so that four columns turn into blocks by one transposition.
"""

import numpy as np

from inkplane.cpu.fills.edges import FEW_EDGES, groups_in_chain
from inkplane.cpu.layout import (
    ALL_BLOCKS,
    NO_BLOCKS,
    ONE,
    RING_Y,
    STRIP_FLOATS,
    TILE,
    Mask,
    Scratch,
)
from inkplane.inputs.arguments import Array
from inkplane.jit import inlined, signed, single, unsigned
from inkplane.jit.lanes import (
    Lanes,
    below,
    highest_bit,
    load,
    load_fours,
    lowest_bit,
    splat,
    store,
    transpose_fours,
    truncate,
    vabs,
    vfloor,
    vmax,
    vmin,
    where_below,
)

FAINT = 2.0**-12  # coverage that is only the rounding of edges that cancel
_STEEPEST = 2.0**-10  # an upright edge leans this much, so that one formula serves
_LEVEL = 2.0**-20  # an edge of less height adds nothing
_lane = np.arange(16)
_ROWS = np.r_[_lane % 4 * 4 + _lane // 4, _lane % 4 // 2 * 8 + _lane // 4 * 2 + _lane % 2].astype(np.float32)
_ROW_OF_BLOCKS = Mask(255)
_TOP, _BOTTOM, _X, _SLOPE, _LEAN, _GAIN, _FROM, _TO = range(0, 128, 16)  # a group's edges, in `scratch.group`


@inlined
def _rows_of(strip: int, fine: int) -> Lanes:
    return load(_ROWS, 16 * (fine - 1)) + 16 * strip


@inlined
def _start_of(strip: int, fine: int) -> int:
    """In `windings`. Each fineness has strips of its own, since what runs over their ends is never cleared."""
    return (strip + 2 * (fine - 1)) * STRIP_FLOATS


@inlined
def _strip_of(block: int, fine: int) -> int:
    return block >> (6 - fine)


@inlined
def _blocks_of(strip: int, fine: int) -> Mask:
    return ALL_BLOCKS >> Mask(64 - 32 // fine) << Mask(strip * (32 // fine))


@inlined
def _step(rows: Lanes, start: float, end: float) -> Lanes:
    return vmin(vmax(end - rows, 0.0), 1.0) - vmin(vmax(start - rows, 0.0), 1.0)


@inlined
def _add_to(windings: Array, at: int, amount: Lanes) -> None:
    store(windings, at, load(windings, at) + amount)


@inlined
def _add_edge(scratch: Scratch, edge: int, rows: Lanes, at: int, fine: int) -> Mask:
    """To the strip that starts at `at`. Gives a bit for each column of blocks that it changes."""
    group, windings, lane = scratch.group, scratch.windings, unsigned(edge)
    top, bottom, slope = group[lane + unsigned(_TOP)], group[lane + unsigned(_BOTTOM)], group[lane + unsigned(_SLOPE)]
    first, last = scratch.spans[lane], scratch.spans[lane + unsigned(16)]
    enters = vmin(vmax(rows, top), bottom)
    height = vmin(vmax(rows + 1.0, top), bottom) - enters
    # In each row the edge starts at `reach` left of the column, and spreads so far to the right.
    spread = height * group[lane + unsigned(_LEAN)]
    reach = (single(first) - group[lane + unsigned(_X)]) - (enters - top) * slope - height * vmin(splat(slope), 0.0)
    passed, area, gain = vmin(vmax(reach, 0.0), spread), splat(0.0), group[lane + unsigned(_GAIN)]
    at, end = at + 16 * first + 16, at + 16 * last + 16
    while True:
        for _ in range(4):  # past its end an edge adds 0, which is cheaper than a mispredicted branch
            reach += 1.0
            before, passed = passed, vmin(vmax(reach, 0.0), spread)
            earlier, area = area, (passed - before) * (reach - (passed + before) * 0.5) + before
            _add_to(windings, at, (area - earlier) * gain)
            at += 16
        if at > end:
            return ONE << Mask(first >> (1 + fine)) | ONE << Mask(last >> (1 + fine))


@inlined
def _add_group(
    scratch: Scratch, edges: Array, first: int, count: int, corner: tuple[float, float], among: Mask, fine: int
) -> Mask:
    """Up to 16 edges, to the strips with any of these blocks. Gives a byte for each strip: its columns changed."""
    group, side = scratch.group, TILE * fine
    x0, y0, x1, y1 = load_fours(edges, 4 * first, count)
    x0, y0, x1, y1 = (x0 - corner[0]) * fine, (y0 - corner[1]) * fine, (x1 - corner[0]) * fine, (y1 - corner[1]) * fine
    top, bottom = vmin(y0, y1), vmax(y0, y1)
    counted = ~(ALL_BLOCKS << Mask(min(count, 16))) & below(_LEVEL, bottom - top)
    counted &= below(top, side) & below(0.0, bottom) & below(vmin(x0, x1), side)
    if not counted:
        return NO_BLOCKS
    slope, x = (x1 - x0) / where_below(_LEVEL, bottom - top, y1 - y0, 1.0), where_below(y0, y1, x0, x1)
    lean = vmax(vabs(slope), _STEEPEST)
    store(group, _TOP, top)
    store(group, _BOTTOM, bottom)
    store(group, _X, x)
    store(group, _SLOPE, slope)
    store(group, _LEAN, lean)
    store(group, _GAIN, where_below(y0, y1, 1.0, -1.0) / lean)
    store(group, _FROM, y0)
    store(group, _TO, y1)
    changed = NO_BLOCKS
    for strip in range(_strip_of(lowest_bit(among), fine), _strip_of(highest_bit(among), fine) + 1):
        enters, leaves = vmax(top, 16 * strip), vmin(bottom, 16 * strip + 16)
        xa, xb = x + (enters - top) * slope, x + (leaves - top) * slope
        left, right = vmin(xa, xb), vmax(xa, xb) + 2 * _STEEPEST
        present = counted & below(enters, leaves) & below(left, side)
        crossing = present & below(0.0, right)
        store(scratch.spans, 0, truncate(vmin(vmax(left, 0.0), side - 1)))
        store(scratch.spans, 16, truncate(vmin(vmax(right + 1.0, 0.0), side - 1)))
        rows, at, beside, columns = _rows_of(strip, fine), _start_of(strip, fine), present & ~crossing, NO_BLOCKS
        if beside:
            step = load(scratch.windings, at)
            while beside:
                edge = lowest_bit(beside)
                beside &= beside - ONE
                step += _step(rows, group[unsigned(_FROM + edge)], group[unsigned(_TO + edge)])
            store(scratch.windings, at, step)
        while crossing:
            columns |= _add_edge(scratch, lowest_bit(crossing), rows, at, fine)
            crossing &= crossing - ONE
        changed |= columns << Mask(8 * strip)
    return changed


@inlined
def _add_steps(scratch: Scratch, start: float, end: float, top: float, among: Mask, fine: int) -> None:
    for strip in range(_strip_of(lowest_bit(among), fine), _strip_of(highest_bit(among), fine) + 1):
        step = _step(_rows_of(strip, fine), (start - top) * fine, (end - top) * fine)
        _add_to(scratch.windings, _start_of(strip, fine), step)


@inlined
def _add_edges(
    scratch: Scratch,
    edges: Array,
    chains: Array,
    first: int,
    count: int,
    corner: tuple[float, float],
    among: Mask,
    fine: int,
) -> Mask:
    changed, group, chained = NO_BLOCKS, 0, (count > FEW_EDGES) & (len(chains) > 0)
    while 16 * group < count:
        scratch.report[2] += ONE
        if chained:
            chain, after = (first >> 4) + group, group + groups_in_chain(group)
            box = chains[unsigned(chain)]
            if (box[3] <= corner[1]) | (box[1] >= corner[1] + TILE) | (box[0] >= corner[0] + TILE):
                group = after
                continue
            if box[2] <= corner[0]:
                if group:
                    _add_steps(
                        scratch, edges[first + 16 * group - 1, 3], chains[chain - 1, RING_Y], corner[1], among, fine
                    )
                if 16 * after < count:
                    ring_y = chains[(first >> 4) + after - 1, RING_Y]
                    _add_steps(scratch, ring_y, edges[first + 16 * after - 1, 3], corner[1], among, fine)
                group = after
                continue
        changed |= _add_group(scratch, edges, first + 16 * group, count - 16 * group, corner, among, fine)
        group += 1
    return changed


@inlined
def _inside(winding: Lanes, evenodd: bool) -> Lanes:
    return vabs(winding - vfloor(winding * 0.5 + 0.5) * 2.0) if evenodd else vmin(vabs(winding), 1.0)


@inlined
def _next_pixels(windings: Array, at: int, winding: Lanes, evenodd: bool, fine: int) -> tuple[Lanes, Lanes]:
    """Take a column of pixels. Gives the winding after it, and its cells' coverage, summed across."""
    winding += load(windings, at)
    store(windings, at, splat(0.0))
    covered = _inside(winding, evenodd)
    if fine == 2:
        winding += load(windings, at + 16)
        store(windings, at + 16, splat(0.0))
        covered += _inside(winding, evenodd)
    return winding, covered


@inlined
def _keep(kept: Array, block: int, coverage: Lanes) -> Mask:
    """Gives the block's bit if it has any."""
    store(kept, 16 * block, coverage)
    return Mask(below(FAINT, coverage) != NO_BLOCKS) << Mask(block)


@inlined
def _keep_column(kept: Array, block: int, parts: tuple[Lanes, ...], fine: int) -> Mask:
    if fine == 2:
        upper, lower = (parts[0] + parts[1]) * 0.25, (parts[2] + parts[3]) * 0.25
        return _keep(kept, block, upper) | _keep(kept, block + 8, lower)
    touched = _keep(kept, block, parts[0]) | _keep(kept, block + 8, parts[1])
    return touched | _keep(kept, block + 16, parts[2]) | _keep(kept, block + 24, parts[3])


@inlined
def _fill_between(
    kept: Array, strip: int, first: int, stop: int, winding: Lanes, evenodd: bool, fine: int
) -> tuple[Mask, Mask]:
    """Columns of blocks that no edge crosses."""
    covered = _inside(winding, evenodd)
    if first >= stop or not below(FAINT, covered):
        return NO_BLOCKS, NO_BLOCKS
    if not below(covered, 1 - FAINT):
        columns = Mask((1 << stop) - (1 << first)) * Mask(0x0101010101010101)
        return NO_BLOCKS, columns & _blocks_of(strip, fine)
    covered, touched = covered * fine, NO_BLOCKS
    parts = transpose_fours(covered, covered, covered, covered)
    for column in range(first, stop):
        touched |= _keep_column(kept, strip * (32 // fine) + column, parts, fine)
    return touched, NO_BLOCKS


@inlined
def cover_tile(
    scratch: Scratch,
    edges: Array,
    chains: Array,
    first: int,
    count: int,
    corner: tuple[float, float],
    evenodd: bool,
    among: Mask,
    fine: int,
) -> tuple[Mask, Mask]:
    """Of these blocks, those that have some in `scratch.coverage`, and those that are covered wholly.

    `corner` is the tile's, as float32. With no `chains`, all edges are looked at.
    """
    changed = _add_edges(scratch, edges, chains, first, count, corner, among, fine)
    windings, kept, touched, solid = scratch.windings, scratch.coverage, NO_BLOCKS, NO_BLOCKS
    for strip in range(_strip_of(lowest_bit(among), fine), _strip_of(highest_bit(among), fine) + 1):
        columns, at = changed >> Mask(8 * strip) & _ROW_OF_BLOCKS, _start_of(strip, fine)
        begin, stop = min(lowest_bit(columns), 8), highest_bit(columns) + 1
        winding = load(windings, at)
        store(windings, at, splat(0.0))
        more, whole = _fill_between(kept, strip, signed(0), begin, winding, evenodd, fine)
        touched, solid = touched | more, solid | whole
        if not columns:
            continue
        for column in range(begin, stop):
            start = at + 16 + 64 * fine * column
            winding, a = _next_pixels(windings, start, winding, evenodd, fine)
            winding, b = _next_pixels(windings, start + 16 * fine, winding, evenodd, fine)
            winding, c = _next_pixels(windings, start + 32 * fine, winding, evenodd, fine)
            winding, d = _next_pixels(windings, start + 48 * fine, winding, evenodd, fine)
            touched |= _keep_column(kept, strip * (32 // fine) + column, transpose_fours(a, b, c, d), fine)
        more, whole = _fill_between(kept, strip, stop, signed(8), winding, evenodd, fine)
        touched, solid = touched | more, solid | whole
    return touched & among, solid & among
