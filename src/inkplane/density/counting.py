"""Counting points, or the lines between them, in a grid of pixels.

cell   one pixel's count for one category. One more, after the last, takes the points that are out of view.
slack  how far beyond the grid's outer edges a point still counts, as NumPy's last bin holds its right edge.
runs   for lines: at each cell, how many upright runs start there, less those that ended above it.
"""

import math
from typing import NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.jit import Vector, apart, inlined, kernel, signed, unsigned
from inkplane.jit.lanes import prefetch

_BLOCK = 64  # points whose cells are found in lanes, and then counted. The next are fetched meanwhile
_AHEAD = 8 * _BLOCK
_SHORTEST_RUN = 4  # pixels


class Grid(NamedTuple):
    """A point's pixel is middle + matrix * (point * scale - center), less the corner."""

    scale: tuple[float, float]
    center: tuple[float, float]
    matrix: tuple[float, float, float, float]  # (x, y) to (a x + c y, b x + d y)
    middle: tuple[float, float]
    corner: tuple[int, int]
    size: tuple[int, int]
    limits: tuple[float, float, float, float]  # of the pixels that count, with the slack
    categories: int


class Tally(NamedTuple):
    """Cell by cell. Those that the data has no use for are empty."""

    counts: Vector[np.uint32]
    sums: Vector[np.float64]
    runs: Vector[np.uint32]
    run_sums: Vector[np.float64]


class Extras(NamedTuple):
    """For each point, or empty."""

    codes: Vector[np.int16]  # of its category
    values: Vector[np.float64]


def count_chunk(x: Array, y: Array, extras: Extras, grid: Grid, lines: bool, tally: Tally) -> None:
    """Add some points to a tally. With `lines` they are joined, and the first only starts a line."""
    if lines:
        _count_lines(*_as(np.float64, x, y), extras, grid, tally)
    elif x.dtype == y.dtype == np.float32:
        _count_singles(*_as(np.float32, x, y), extras, grid, tally, np.empty(_BLOCK, np.int32))
    else:
        _count_doubles(*_as(np.float64, x, y), extras, grid, tally, np.empty(_BLOCK, np.int32))


def _as(kind: type, x: Array, y: Array) -> tuple[Array, Array]:
    return np.require(x, kind, ["C", "A"]), np.require(y, kind, ["C", "A"])


@inlined
def _pixel_of(grid: Grid, x: float, y: float) -> tuple[float, float]:
    across, down = np.float64(x) * grid.scale[0] - grid.center[0], np.float64(y) * grid.scale[1] - grid.center[1]
    a, b, c, d = grid.matrix
    return a * across + c * down + grid.middle[0], b * across + d * down + grid.middle[1]


@inlined
def _count_points(x: Array, y: Array, extras: Extras, grid: Grid, tally: Tally, cells: Vector[np.int32]) -> None:
    (left, top, right, bottom), (width, height) = grid.limits, grid.size
    counts, sums, spare = tally.counts, tally.sums, np.int32(len(tally.counts) - 1)
    first_column, first_row = float(grid.corner[0]), float(grid.corner[1])
    for first in range(0, len(x), _BLOCK):
        count = min(_BLOCK, len(x) - first)
        for index in range(count):
            across, down = _pixel_of(grid, x[unsigned(first + index)], y[unsigned(first + index)])
            shows = (across >= left) & (across < right) & (down >= top) & (down < bottom)
            column = min(max(np.floor(across if shows else left) - first_column, 0.0), width - 1.0)
            row = min(max(np.floor(down if shows else top) - first_row, 0.0), height - 1.0)
            cells[unsigned(index)] = np.int32((row * width + column) * grid.categories) if shows else spare
        for index in range(count if len(extras.codes) else 0):
            code, cell = extras.codes[unsigned(first + index)], cells[unsigned(index)]
            cells[unsigned(index)] = cell + code if (code >= 0) & (code < grid.categories) & (cell != spare) else spare
        for index in range(count if len(extras.values) else 0):
            value = extras.values[unsigned(first + index)]
            cells[unsigned(index)] = cells[unsigned(index)] if math.isfinite(value) else spare
            sums[unsigned(cells[unsigned(index)])] += value if math.isfinite(value) else 0.0
        for index in range(0, _BLOCK, 8):
            prefetch(x, first + _AHEAD + index)
            prefetch(y, first + _AHEAD + index)
        shown, hidden = 0, np.int32(0)
        for index in range(count):
            hidden = np.int32(hidden + np.int32(cells[unsigned(index)] == spare))
        if hidden * 8 < count:
            shown = count
        elif hidden < count:  # a chain of additions to the spare cell would take longer than leaving them out
            for index in range(count):
                cell = cells[unsigned(index)]
                cells[unsigned(shown)] = cell
                shown += cell != spare
        for index in range(shown):
            counts[unsigned(cells[unsigned(index)])] += 1


@kernel
def _count_doubles(
    x: Vector[np.float64], y: Vector[np.float64], extras: Extras, grid: Grid, tally: Tally, cells: Vector[np.int32]
) -> None:
    _count_points(x, y, extras, grid, tally, cells)


@kernel
def _count_singles(
    x: Vector[np.float32], y: Vector[np.float32], extras: Extras, grid: Grid, tally: Tally, cells: Vector[np.int32]
) -> None:
    _count_points(x, y, extras, grid, tally, cells)


@kernel
def _count_lines(x: Vector[np.float64], y: Vector[np.float64], extras: Extras, grid: Grid, tally: Tally) -> None:
    """A line counts in each pixel after its first; or in its only one; and in its first if it follows a gap.

    So that chunks agree with the whole, they overlap by two points: the first only tells whether there is a gap.
    """
    (left, top, right, bottom), (width, height) = grid.limits, grid.size
    is_plain = not (len(extras.codes) or len(extras.values))
    if len(x) < 3:
        return
    before, a = _pixel_of(grid, x[0], y[0]), _pixel_of(grid, x[1], y[1])
    follows_gap = not math.isfinite(before[0] + before[1])
    column0, row0 = np.floor(a[0]) - grid.corner[0], np.floor(a[1]) - grid.corner[1]
    for index in range(2, len(x)):
        b = _pixel_of(grid, x[unsigned(index)], y[unsigned(index)])
        column, row = np.floor(b[0]) - grid.corner[0], np.floor(b[1]) - grid.corner[1]
        is_inside = (column >= 0) & (column < width) & (row >= 0) & (row < height) & is_plain & (not follows_gap)
        if is_inside & (abs(column - column0) <= 1) & (abs(row - row0) <= 1):
            tally.counts[unsigned(signed(row * width + column))] += 1
        elif is_inside & (column == column0) & (row0 >= 0) & (row0 < height):
            least, most = min(row, row0 + 1), max(row, row0 - 1)
            tally.runs[unsigned(signed(least * width + column))] += 1
            tally.runs[unsigned(signed((most + 1) * width + column))] -= 1
        elif math.isfinite(a[0] + a[1] + b[0] + b[1]) and not (
            (max(a[0], b[0]) < left)
            | (min(a[0], b[0]) >= right)
            | (max(a[1], b[1]) < top)
            | (min(a[1], b[1]) >= bottom)
        ):
            code = signed(extras.codes[index - 1]) if len(extras.codes) else 0
            value = extras.values[index - 1] if len(extras.values) else 0.0
            if 0 <= code < grid.categories and math.isfinite(value):
                _walk(grid, _held(grid, a), _held(grid, b), follows_gap, code, value, tally)
        follows_gap, a, column0, row0 = not math.isfinite(a[0] + a[1]), b, column, row


@inlined
def _held(grid: Grid, point: tuple[float, float]) -> tuple[float, float]:
    """From the grid's corner. One in the slack is moved inside."""
    (left, top, right, bottom), x, y = grid.limits, point[0] - grid.corner[0], point[1] - grid.corner[1]
    x = min(max(x, 0.0), grid.size[0] - 1e-6) if left <= point[0] < right else x
    return x, min(max(y, 0.0), grid.size[1] - 1e-6) if top <= point[1] < bottom else y


@apart
def _walk(
    grid: Grid, a: tuple[float, float], b: tuple[float, float], whole: bool, code: int, value: float, tally: Tally
) -> None:
    """One pixel for each step along the longer axis, on the line between the middles of its ends' pixels."""
    column0, row0, column1, row1 = np.floor(a[0]), np.floor(a[1]), np.floor(b[0]), np.floor(b[1])
    (width, height), stride = grid.size, grid.categories
    is_steep = abs(row1 - row0) > abs(column1 - column0)
    along0, along1, beside0, beside1 = (row0, row1, column0, column1) if is_steep else (column0, column1, row0, row1)
    length, breadth = (height, width) if is_steep else (width, height)
    step, side_step = (width * stride, stride) if is_steep else (stride, width * stride)
    start = along0 if whole else along0 + np.sign(along1 - along0)
    first, last = max(min(start, along1), 0.0), min(max(start, along1), length - 1.0)
    if first > last:
        return
    slope = (beside1 - beside0) / (along1 - along0) if along1 != along0 else 0.0
    if is_steep and not slope and last - first >= _SHORTEST_RUN and 0 <= beside0 < breadth:
        for end, turn in ((first, 1), (last + 1, -1)):
            cell = unsigned(int(end) * step + int(beside0) * side_step + code)
            tally.runs[cell] += turn
            if len(tally.run_sums):
                tally.run_sums[cell] += turn * value
        return
    near, offset = (along0, beside0 + 0.5) if abs(along0) < abs(along1) else (along1, beside1 + 0.5)
    for along in range(int(first), int(last) + 1):
        beside = offset + slope * (along - near) + 1e-9  # so that ties fall the same way in every piece
        if 0 <= beside < breadth:
            cell = unsigned(along * step + int(beside) * side_step + code)
            tally.counts[cell] += 1
            if len(tally.sums):
                tally.sums[cell] += value
