"""Which circles touch, through grids of several sizes.

A grid takes the circles that fit its cells, which are at least half of those left, and finds the pairs
among them. Each larger circle then looks through the cells under it, and waits for a coarser grid. So
one giant costs only the cells that it covers.

A program may write to the arrays meanwhile, so every index that comes from a position is clamped.
"""

import math
from typing import NamedTuple

from inkplane.circles.layout import Scratch, State
from inkplane.jit import helper, inlined


class Grid(NamedTuple):
    left: float
    top: float
    per_unit: float
    columns: int  # with an empty one at each side, and an empty row below
    rows: int


@helper
def find_pairs(state: State, scratch: Scratch, reach: float) -> int:
    """List in `scratch.contacts` the pairs within `reach` times the sum of their radii. Gives their number."""
    waiting, count = len(state.radii), 0
    for row in range(waiting):
        scratch.waiting[row] = row
    while waiting and count < len(scratch.contacts) - 1:
        grid, largest = _lay_grid(state, scratch, waiting, reach)
        members = _sort_into(grid, state, scratch, waiting, largest, reach)
        if not members:
            break
        waiting -= members
        for at in range(members):
            own = scratch.members[at]
            cell = _cell(grid, own.x, own.y)
            count = _meet(scratch, count, own.x, own.y, own.radius, own.row, at + 1, scratch.ends[cell + 1])
            below = cell + grid.columns
            count = _meet(
                scratch, count, own.x, own.y, own.radius, own.row, scratch.ends[below - 2], scratch.ends[below + 1]
            )
            if count == len(scratch.contacts) - 1:
                return count
        for row in scratch.waiting[:waiting]:
            x, y, radius = state.positions[row, 0], state.positions[row, 1], state.radii[row] * reach
            far = radius + largest * reach
            first, last = _cell(grid, x - far, y - far), _cell(grid, x + far, y + far)
            for start in range(first, last + 1, grid.columns):
                end = start - start % grid.columns + last % grid.columns
                count = _meet(scratch, count, x, y, radius, row, scratch.ends[start - 1], scratch.ends[end])
    return count


@inlined
def _lay_grid(state: State, scratch: Scratch, waiting: int, reach: float) -> tuple[Grid, float]:
    """Gives the largest radius that it takes too."""
    left = top = math.inf
    right = bottom = -math.inf
    total = largest = 0.0
    for row in scratch.waiting[:waiting]:
        x, y, radius = state.positions[row, 0], state.positions[row, 1], state.radii[row]
        left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
        total, largest = total + radius, max(largest, radius)
    width, height = right - left, bottom - top
    # The last two keep the cells to a few for each circle.
    side = max(
        2 * reach * min(largest, 2 * total / waiting),
        math.sqrt(width * height / waiting / 2),
        (width + height) / waiting,
    )
    columns = _clamped(width / side, waiting) + 3
    rows = _clamped(height / side, len(scratch.ends) // columns - 2) + 2
    return Grid(left, top, 1 / side, columns, rows), side / (2 * reach) * (1 + 1e-12)


@inlined
def _clamped(place: float, last: int) -> int:
    return int(place if place < last else last) if place > 0 else 0


@inlined
def _cell(grid: Grid, x: float, y: float) -> int:
    column = _clamped((x - grid.left) * grid.per_unit, grid.columns - 3) + 1
    return _clamped((y - grid.top) * grid.per_unit, grid.rows - 2) * grid.columns + column


@inlined
def _sort_into(grid: Grid, state: State, scratch: Scratch, waiting: int, largest: float, reach: float) -> int:
    """A counting sort of those that fit, by cell. The others move up in `waiting`. Gives the number that fit."""
    ends, members, left_over = scratch.ends[: grid.columns * grid.rows], 0, 0
    ends[:] = 0
    for at, row in enumerate(scratch.waiting[:waiting]):
        fits = state.radii[row] <= largest
        scratch.cells[at] = _cell(grid, state.positions[row, 0], state.positions[row, 1]) if fits else -1
        if fits:
            ends[scratch.cells[at]] += 1
    for cell in range(len(ends)):
        ends[cell], members = members, members + ends[cell]
    for at in range(waiting):
        row, cell = scratch.waiting[at], scratch.cells[at]
        if cell < 0:
            scratch.waiting[left_over] = row
            left_over += 1
            continue
        member = scratch.members[ends[cell]]
        member.x, member.y = state.positions[row, 0], state.positions[row, 1]
        member.radius, member.row = state.radii[row] * reach, row
        ends[cell] += 1
    return members


@inlined
def _meet(scratch: Scratch, count: int, x: float, y: float, radius: float, row: int, first: int, end: int) -> int:
    for other in scratch.members[first:end]:
        # Written whether or not it counts, which is cheaper than a mispredicted branch.
        scratch.contacts[count].a, scratch.contacts[count].b = row, other.row
        touches = (other.x - x) ** 2 + (other.y - y) ** 2 < (other.radius + radius) ** 2
        count = min(count + touches, len(scratch.contacts) - 1)
    return count
