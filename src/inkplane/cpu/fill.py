"""One fill in one tile.

cell      a quarter of a pixel. Each gathers the signed area to the right of every edge, which sums to
          its mean winding number, and the rule turns that into coverage. That is exact where a cell
          holds two neighbouring winding numbers. Whole pixels would do worse than Skia on dense crossings.
step      what an edge adds to all the cells to its right: it is kept once, in the next block, for the
          upper and the lower cells, and is summed along the row of blocks at the end.
"""

import numpy as np

from inkplane.cpu.blend import OPAQUE, paint
from inkplane.cpu.edges import Point, corner, cut, next_corner
from inkplane.cpu.layout import (
    ALL_BLOCKS,
    BLOCK_FLOATS,
    CELLS,
    GRID,
    LANE_X,
    LANE_Y,
    LIGHT,
    NO_BLOCKS,
    ONE,
    STEPS,
    TILE,
    WINDING_FLOATS,
    Draw,
    Mask,
    Scratch,
)
from inkplane.cpu.target import flood_tile
from inkplane.jit import Callback, inlined, signed
from inkplane.jit.lanes import Lanes, below, load, splat, store, vabs, vfloor, vmax, vmin
from inkplane.picture.arguments import Array, Bounds

_SIDE = 2.0 * TILE  # cells
_FAINT = 2.0**-12  # coverage that is only the rounding of edges that cancel
_CELL_X, _CELL_Y = (2 * GRID[lanes : lanes + 16] + 3 for lanes in (LANE_X, LANE_Y))  # a pixel's first, in its block


@inlined
def _saturated(value: Lanes) -> Lanes:
    return vmin(vmax(value, 0.0), 1.0)


@inlined
def _add_to(windings: Array, at: int, amount: Lanes) -> None:
    store(windings, at, load(windings, at) + amount)


@inlined
def _rows_of_blocks(top: float, bottom: float) -> tuple[int, int]:
    return int(top) >> 3, min(int(bottom) >> 3, 7) + 1


@inlined
def _add_step(windings: Array, y0: float, y1: float, sign: float) -> Mask:
    """An edge along the tile's left side. Gives the blocks that it reaches."""
    first, stop = _rows_of_blocks(min(y0, y1), max(y0, y1))
    reached = NO_BLOCKS
    for row in range(first, stop):
        reached |= ONE << Mask(8 * row)
        for lower in range(2):
            top = load(_CELL_Y, 0) + (8 * row + lower)
            at = 8 * row * WINDING_FLOATS + STEPS + 16 * lower
            _add_to(windings, at, (_saturated(y1 - top) - _saturated(y0 - top)) * sign)
    return reached


@inlined
def _add_edge(windings: Array, x0: float, y0: float, x1: float, y1: float, sign: float) -> Mask:
    """An edge inside the tile, in cells. Gives the blocks in whose cells it lies."""
    first, stop = _rows_of_blocks(min(y0, y1), max(y0, y1))
    slope, low, high, crossed = (x1 - x0) / (y1 - y0), min(y0, y1), max(y0, y1), NO_BLOCKS
    for row in range(first, stop):
        enters, leaves = (max(8.0 * row, low) - y0) * slope + x0, (min(8.0 * row + 8, high) - y0) * slope + x0
        left, right = min(max(int(min(enters, leaves)) >> 3, 0), 7), min(max(int(max(enters, leaves)) >> 3, 0), 7)
        crossed |= Mask((2 << right) - (1 << left)) << Mask(8 * row)
        for lower in range(2):
            top = load(_CELL_Y, 0) + (8 * row + lower)
            ya, yb = vmin(vmax(top, low), high), vmin(vmax(top + 1.0, low), high)
            height = (yb - ya) * (sign if y1 > y0 else -sign)
            xa, xb = (ya - y0) * slope + x0, (yb - y0) * slope + x0
            # From the edge to a cell's right side is `least` at one end, and `spread` more at the other.
            least, spread = load(_CELL_X, 0) + (8 * left + 1) - vmax(xa, xb), vabs(xb - xa)
            per_spread = 1.0 / vmax(spread, 1e-6)
            for block in range(8 * row + left, 8 * row + right + 1):
                for across in range(2):
                    gap = least + across
                    begins, fills = _saturated((0.0 - gap) * per_spread), _saturated((1.0 - gap) * per_spread)
                    mean = (fills - begins) * (_saturated(gap) + _saturated(gap + spread)) * 0.5 + (1.0 - fills)
                    _add_to(windings, block * WINDING_FLOATS + CELLS + 32 * lower + 16 * across, height * mean)
                least += 8.0
            if right < 7:
                _add_to(windings, (8 * row + right + 1) * WINDING_FLOATS + STEPS + 16 * lower, height)
    return crossed


@inlined
def _in_cells(value: float, start: float, end: float) -> float:
    """Rounded as the lanes will round it, and within the tile even if it is NaN."""
    cells = (value - start) / (end - start) * _SIDE
    return np.float64(np.float32(min(cells, _SIDE))) if cells > 2.0**-20 else 0.0


@inlined
def _add_clipped(windings: Array, a: Point, b: Point, tile: Bounds) -> tuple[Mask, Mask]:
    """Gives the blocks that it crosses, and those that get a step without one of those before them."""
    left, top, right, bottom = tile
    (y0, x0), (y1, x1) = cut((a[1], a[0]), (b[1], b[0]), top, bottom)
    a, b, sign = ((x0, y0), (x1, y1), 1.0) if x0 <= x1 else ((x1, y1), (x0, y0), -1.0)
    if b[0] <= left:
        return NO_BLOCKS, _add_step(windings, _in_cells(a[1], top, bottom), _in_cells(b[1], top, bottom), sign)
    crossed = stepped = NO_BLOCKS
    if a[0] < right:
        start, end = cut(a, b, left, right)
        y0, y1 = _in_cells(start[1], top, bottom), _in_cells(end[1], top, bottom)
        if a[0] < left:
            stepped = _add_step(windings, _in_cells(a[1], top, bottom), y0, sign)
        if y0 != y1:
            crossed = _add_edge(
                windings, _in_cells(start[0], left, right), y0, _in_cells(end[0], left, right), y1, sign
            )
    return crossed, stepped


@inlined
def _inside(winding: Lanes, evenodd: bool) -> Lanes:
    return vabs(winding - vfloor(winding * 0.5 + 0.5) * 2.0) if evenodd else vmin(vabs(winding), 1.0)


@inlined
def _take(windings: Array, at: int) -> Lanes:
    value = load(windings, at)
    store(windings, at, splat(0.0))
    return value


@inlined
def _is_full(windings: Array, evenodd: bool) -> bool:
    """For a tile that no edge crosses."""
    least = splat(1.0)
    for row in range(8):
        for lower in range(2):
            least = vmin(least, _inside(load(windings, 8 * row * WINDING_FLOATS + STEPS + 16 * lower), evenodd))
    return not below(least, 1 - _FAINT)


@Callback
def paint_fill(draw: Draw, scratch: Scratch, item: int, column: int, row: int, among: Mask, bare: bool) -> bool:
    items, frame, windings = draw.items, draw.frame, scratch.windings
    width, height = TILE * frame.pixel_width, TILE * frame.pixel_height
    tile = column * width, row * height, (column + 1) * width, (row + 1) * height
    crossed = stepped = painted = dark = NO_BLOCKS
    point, last = signed(items.offsets[item]), items.offsets[item + 1] - 1
    b = corner(items, frame, point)
    while point < last:
        point = next_corner(draw.segments.chains, point, last, tile)
        scratch.report[2] += ONE
        a, b = b, corner(items, frame, point)
        # All false at a gap.
        if (a[1] < b[1] and a[1] < tile[3] and b[1] > tile[1]) or (b[1] < a[1] and b[1] < tile[3] and a[1] > tile[1]):
            more_crossed, more_stepped = _add_clipped(windings, a, b, tile)
            crossed, stepped = crossed | more_crossed, stepped | more_stepped

    color = items.colors[item, 0], items.colors[item, 1], items.colors[item, 2], items.colors[item, 3]
    evenodd = items.style_table[items.styles[item]].evenodd
    floods = bare and color[3] == 1 and among == ALL_BLOCKS and not crossed and _is_full(windings, evenodd)
    if floods:
        flood_tile(draw.target, row * frame.columns + column, color)
        among = NO_BLOCKS
    changes = stepped | crossed | crossed << ONE
    for first in range(0, 64, 8):
        upper = lower = coverage = splat(0.0)
        for block in range(first, first + 8 if (stepped | crossed) >> Mask(first) & Mask(255) else 0):
            bit, at = ONE << Mask(block), block * WINDING_FLOATS
            if changes & bit:
                upper, lower = upper + _take(windings, at + STEPS), lower + _take(windings, at + STEPS + 16)
                coverage = (_inside(upper, evenodd) + _inside(lower, evenodd)) * 0.5
            if crossed & bit:
                coverage = splat(0.0)
                for cell in range(4):
                    winding = _take(windings, at + CELLS + 16 * cell) + (upper if cell < 2 else lower)
                    coverage += _inside(winding, evenodd) * 0.25
            if among & bit and below(_FAINT, coverage):
                paint(scratch.blocks, block, coverage, color)
                painted |= bit
                if not below(OPAQUE, load(scratch.blocks, block * BLOCK_FLOATS + LIGHT)):
                    dark |= bit
    scratch.report[0], scratch.report[1] = painted, dark
    return floods
