"""A tile's edges become fragments, with a lane for each, and no branch that depends on where they go.

fine      the cells to a pixel's side: 1, or 2 for quarters.
walk      an edge, cut to the tile, as it goes from cell to cell. Its axes u and v are mirrored so that both
          grow, and count from its first cell.
diagonal  the line from a cell's lower left corner to its upper right. A walk meets that of each cell that it
          crosses, and its fragment i lies on u + v = i + 1. There u is `start + slope * i`, which is exact,
          since both are multiples of 2^-17. So each fragment begins just where the one before ended.

A fragment is its cell's place in `Raster.cells`, and what it adds there: its height, downward, and the part of that
which only the cells further right get.
"""

from typing import NamedTuple

from inkplane.cpu.fills.layout import EDGE_ROOM, LANES, MOST_EDGES, PLANE, WHOLE, Raster
from inkplane.cpu.layout import NO_BLOCKS, TILE, Mask
from inkplane.inputs.arguments import Array, Bounds
from inkplane.jit import apart, inlined, signed, unsigned
from inkplane.jit.lanes import (
    Lanes,
    below,
    bits_of,
    floats_of,
    last_lane,
    load,
    pick_lanes,
    running_sums,
    splat,
    splat_int,
    store,
    store_wide,
    to_float,
    truncate,
    vabs,
    vfloor,
    vmax,
    vmin,
    where_below,
)

Walks = tuple[Lanes, ...]

_ROUNDER = 1.5 * 2**23  # with this added, a float's low bits are the nearest whole number
_ALL_LANES = Mask(0xFFFF)
_GRAIN = 2.0**-17
_LEAST = 1e-20
_LEFTWARD, _UPWARD = 12, 18  # the lowest bits of the two mirrors, above a walk's first cell

# In `Raster.walks`: where an edge meets the line of the tile's left side; where its fragments begin and end, among
# those of its 16; and the fields of `_walks`.
CROSSING, _BEGIN, _END, _WALK = range(0, 4 * MOST_EDGES, MOST_EDGES)


class LeftParts(NamedTuple):
    """What edges have left of the tile: a bit for each edge. See runs.py for what is left out."""

    from_above: Mask  # that part starts above the tile's top, or on it
    to_above: Mask
    inward: Mask  # it ends on the tile's left side
    outward: Mask


@apart
def walk_edges(raster: Raster, edges: int, corner: tuple[float, float], window: Bounds, fine: int) -> LeftParts:
    """Make the fragments that so many of `raster.edges` have within a window of the tile's pixels.

    Each step here waits for the one before, some 300 cycles in all. So it pays to give it the edges of several fills.
    """
    from_above = to_above = inward = outward = NO_BLOCKS
    for first in range(0, edges, 16):
        own = _begin_walks(raster, first, edges - first, corner, window, fine)
        from_above, to_above = from_above | own[0] << Mask(first), to_above | own[1] << Mask(first)
        inward, outward = inward | own[2] << Mask(first), outward | own[3] << Mask(first)
    count = signed(0)
    for first in range(0, edges, 16):
        count = _add_fragments(raster, first, count, fine)
    raster.firsts[unsigned(edges)] = count
    return LeftParts(from_above, to_above, inward, outward)


@inlined
def _begin_walks(
    raster: Raster, first: int, edges: int, corner: tuple[float, float], window: Bounds, fine: int
) -> LeftParts:
    lanes, given, side = load(LANES, 0), raster.edges, TILE * fine
    x0 = where_below(lanes, edges, (load(given, first) - corner[0]) * fine, 2 * side)
    y0 = where_below(lanes, edges, (load(given, EDGE_ROOM + first) - corner[1]) * fine, 0.0)
    x1 = where_below(lanes, edges, (load(given, 2 * EDGE_ROOM + first) - corner[0]) * fine, 2 * side)
    y1 = where_below(lanes, edges, (load(given, 3 * EDGE_ROOM + first) - corner[1]) * fine, 0.0)
    dx, dy = x1 - x0, y1 - y0
    per_x, per_y = 1.0 / where_below(vabs(dx), _LEAST, _LEAST, dx), 1.0 / where_below(vabs(dy), _LEAST, _LEAST, dy)
    left, right = (0.0 - x0) * per_x, (splat(window[2]) * fine - x0) * per_x
    top, bottom = (splat(window[1]) * fine - y0) * per_y, (splat(window[3]) * fine - y0) * per_y
    enters = vmax(vmax(vmin(left, right), 0.0), vmin(top, bottom))
    leaves = vmin(vmin(vmax(left, right), 1.0), vmax(top, bottom))
    across, down = _mirrored(x0, dx, enters, leaves, side), _mirrored(y0, dy, enters, leaves, side)
    lengths, crossing = where_below(enters, leaves, across[1] + down[1] + 1.0, 0.0), y0 + vmin(left, 1.0) * dy
    ends = running_sums(lengths)
    for field, values in enumerate((crossing, ends - lengths, ends)):
        store(raster.walks, field * MOST_EDGES + first, values)
    for field, values in enumerate(_walks(across, down, dx, dy, vabs(dx * per_y), side)):
        store(raster.walks, _WALK + field * MOST_EDGES + first, values)
    starts_left, ends_left, beside = below(x0, 0.0), below(x1, 0.0), below(0.0, crossing) & below(crossing, side)
    return LeftParts(
        below(0.0, where_below(x0, 0.0, y0, crossing)) ^ _ALL_LANES,
        below(0.0, where_below(x1, 0.0, y1, crossing)) ^ _ALL_LANES,
        starts_left & ~ends_left & beside,
        ends_left & ~starts_left & beside,
    )


@inlined
def _add_fragments(raster: Raster, first: int, count: int, fine: int) -> int:
    """Those of the 16 walks from `first` on, after `count` others. Gives the new count."""
    begins, ends, places = load(raster.walks, _BEGIN + first), load(raster.walks, _END + first), load(LANES, 0)
    at, stop = count, count + int(last_lane(ends))
    store(raster.firsts, first, truncate(begins) + count)
    while at < stop:
        walk = splat_int(0)
        for half in (8, 4, 2, 1):  # a binary search for each fragment's walk
            walk = bits_of(
                where_below(places, pick_lanes(ends, walk + (half - 1)), floats_of(walk), floats_of(walk + half))
            )
        cell, height, beyond = _fragments(raster.walks, first, walk, places - pick_lanes(begins, walk))
        store(raster.places, at, _place_of(cell, fine))
        store_wide(raster.amounts, at, height, beyond - (height >> 31))
        at, places = at + 16, places + 16.0
    return stop


@inlined
def _mirrored(start: Lanes, change: Lanes, enters: Lanes, leaves: Lanes, side: int) -> tuple[Lanes, ...]:
    """On one axis of a walk: its first cell, how many more it enters, and where it begins and ends."""
    start, change = where_below(change, 0.0, side - start, start), vabs(change)
    begin = vmin(vmax(start + enters * change, 0.0), side)
    end = vmin(vmax(start + leaves * change, begin), side)
    cell = vmin(vfloor(begin), side - 1)
    return cell, vmin(vfloor(end), side - 1) - cell, begin - cell, end - cell


@inlined
def _grained(values: Lanes) -> Lanes:
    return vfloor(values * (1 / _GRAIN)) * _GRAIN


@inlined
def _walks(across: tuple[Lanes, ...], down: tuple[Lanes, ...], dx: Lanes, dy: Lanes, lean: Lanes, side: int) -> Walks:
    """Rounding only ever moves a walk down and to the left, so it cannot end before it has all its height."""
    (column, columns, u0, u1), (row, rows, v0, v1) = across, down
    share = (u1 - u0) / vmax((u1 - u0) + (v1 - v0), _LEAST)
    slope = vmax(_grained(share), _GRAIN)
    latest = columns - slope * (columns + rows) + (1.0 - vmax(slope * (v1 - rows), _GRAIN))
    start = vmax(_grained(vmin(vmin(u0 + (1.0 - u0 - v0) * share, latest), 1 - _GRAIN)), 0.0)
    mirrors = where_below(dx, 0.0, side - 1 << _LEFTWARD, 0.0) + where_below(dy, 0.0, side - 1 << _UPWARD, 0.0)
    return start, slope, 1.0 / slope, lean, v0, v1, floats_of(truncate(row * 64.0 + column + mirrors))


@inlined
def _field(walks: Array, first: int, walk: Lanes, field: int) -> Lanes:
    return pick_lanes(load(walks, _WALK + field * MOST_EDGES + first), walk)


@inlined
def _fragments(walks: Array, first: int, walk: Lanes, step: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Each one's cell, as 64 y + x, and its two amounts."""
    start, slope, per_slope = (
        _field(walks, first, walk, signed(0)),
        _field(walks, first, walk, signed(1)),
        _field(walks, first, walk, signed(2)),
    )
    lean, v0, v1 = (
        _field(walks, first, walk, signed(3)),
        _field(walks, first, walk, signed(4)),
        _field(walks, first, walk, signed(5)),
    )
    u, cell = start + slope * step, bits_of(_field(walks, first, walk, signed(6)))
    column = vfloor(u)
    row, before = step - column, u - column
    after, lowest = 1.0 - before, vmin(v1 - row, 1.0)
    enters = vmin(where_below(step, 0.5, v0, vmax(1.0 - before * per_slope, 0.0)), lowest)
    leaves = vmin(after * per_slope, lowest)
    middle = vmin(vmax((0.5 - after) + ((enters + leaves) * 0.5 - after) * lean, -0.5), 0.5)
    gain = floats_of(bits_of(splat(WHOLE)) | cell >> _UPWARD << 31)
    height = bits_of(leaves * gain + _ROUNDER) - bits_of(enters * gain + _ROUNDER)
    beyond = to_float(height) * (floats_of(bits_of(middle) ^ cell >> _LEFTWARD << 31) + 0.5) + _ROUNDER
    return cell + truncate(row * 64.0 + column) ^ cell >> _LEFTWARD, height, bits_of(beyond) - bits_of(splat(_ROUNDER))


@inlined
def _place_of(cell: Lanes, fine: int) -> Lanes:
    """A walk that rounding takes below the tile has no height left, so any place will do for that."""
    x, y = cell >> fine - 1, cell >> fine + 5
    return (y & 28) << 5 | (x & 28) << 2 | (y & 3) << 2 | x & 3 | (cell >> 5 & 2 | cell & 1) * (PLANE * (fine - 1))
