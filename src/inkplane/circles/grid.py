"""Which circles touch, through grids of several sizes.

A grid takes the circles that fit its cells, which are at least half of those left, and finds the pairs
among them. Each larger circle then looks through the cells under it, and waits for a coarser grid. So
one giant costs only the cells that it covers.

A program may write to the arrays meanwhile, so every index that comes from a position is clamped.
"""

import math
from typing import NamedTuple

import numpy as np

from inkplane.circles.layout import Scratch, State
from inkplane.inputs.arguments import Array
from inkplane.jit import helper, inlined, signed, single, unsigned
from inkplane.jit.lanes import below, load, lowest_bit

Disc = tuple[float, float, float]  # x, y and radius


class Grid(NamedTuple):
    left: float
    top: float
    per_unit: float
    columns: int  # with an empty one at each side, and an empty row below
    rows: int


@helper
def find_pairs(state: State, memory: Array, scratch: Scratch, reach: float) -> int:
    """Make the bodies, and list in `scratch.contacts` the pairs within `reach` times the sum of their radii.

    Gives their number.
    """
    total, count, first, early = len(state.radii), signed(0), signed(0), 0
    for row in range(total):
        scratch.waiting[unsigned(row)] = row
    while first < total:
        grid, largest = _lay_grid(state, scratch, total - first, reach)
        stop = _sort_into(grid, state, memory, scratch, first, largest)
        slack = 1e-6 * (grid.columns + grid.rows)  # cells, for float32
        for at in range(first, stop):
            body, discs = scratch.bodies[unsigned(at)], scratch.discs
            discs[0, unsigned(at)], discs[1, unsigned(at)], discs[2, unsigned(at)] = _in_cells(
                grid, body.x, body.y, body.radius * reach, slack
            )
        for at in range(first, stop):
            body, ends = scratch.bodies[unsigned(at)], scratch.ends
            own = scratch.discs[0, unsigned(at)], scratch.discs[1, unsigned(at)], scratch.discs[2, unsigned(at)]
            cell, disc = _cell(grid, body.x, body.y), (body.x, body.y, body.radius)
            under = unsigned(cell + grid.columns - 2)
            count = _meet(scratch, count, at, own, disc, reach, at + 1, signed(ends[unsigned(cell + 1)]))
            count = _meet(scratch, count, at, own, disc, reach, signed(ends[under]), signed(ends[under + unsigned(3)]))
        for row in scratch.waiting[: total - stop]:
            x, y, radius = disc = state.positions[row, 0], state.positions[row, 1], state.radii[row]
            own, far = _in_cells(grid, x, y, radius * reach, slack), (radius + largest) * reach
            own = own[0], own[1], single(own[2] + 1e-6 * (abs(own[0]) + abs(own[1]) + own[2]))
            low, high = _cell(grid, x - far, y - far), _cell(grid, x + far, y + far)
            for start in range(low, high + 1, grid.columns):
                end = scratch.ends[start - start % grid.columns + high % grid.columns]
                count = _meet(
                    scratch, count, total + row, own, disc, reach, signed(scratch.ends[start - 1]), signed(end)
                )
        first, early = stop, count if stop < total else early
    for contact in scratch.contacts[:early]:  # a circle that had no body yet went by its row, past the last body
        if contact.a >= total:
            contact.a = scratch.body_of[contact.a - total]
    return count


@inlined
def _in_cells(grid: Grid, x: float, y: float, radius: float, slack: float) -> tuple[float, float, float]:
    across, down = (x - grid.left) * grid.per_unit, (y - grid.top) * grid.per_unit
    return single(across), single(down), single(radius * grid.per_unit + slack)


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
def _sort_into(grid: Grid, state: State, memory: Array, scratch: Scratch, first: int, largest: float) -> int:
    """Make those that fit into bodies from `first` on, by a counting sort, and give the next free one.

    The others move up in `waiting`.
    """
    ends, waiting, left_over = scratch.ends[: grid.columns * grid.rows], len(state.radii) - first, 0
    ends[:] = 0
    for at in range(waiting):
        row, cell = unsigned(scratch.waiting[unsigned(at)]), -1
        if (
            not state.radii[row] > largest or left_over == waiting - 1
        ):  # one at least, whatever a program writes meanwhile
            cell = _cell(grid, state.positions[row, 0], state.positions[row, 1])
            ends[unsigned(cell)] += 1
        scratch.cells[unsigned(at)], left_over = cell, left_over + (cell < 0)
    stop, left_over = first, 0
    for cell in range(len(ends)):
        ends[unsigned(cell)], stop = stop, stop + ends[unsigned(cell)]
    for at in range(waiting):
        row, cell = unsigned(scratch.waiting[unsigned(at)]), scratch.cells[unsigned(at)]
        if cell < 0:
            scratch.waiting[left_over], left_over = row, left_over + 1
            continue
        place = unsigned(ends[unsigned(cell)])
        ends[unsigned(cell)], scratch.body_of[row], scratch.spans[place] = place + unsigned(1), place, memory[row]
        body = scratch.bodies[place]
        body.x, body.y, body.radius = state.positions[row, 0], state.positions[row, 1], state.radii[row]
        body.vx, body.vy, body.give = state.velocities[row, 0], state.velocities[row, 1], 1 / state.masses[row]
        body.rim, body.id = math.radians(state.spins[row]) * body.radius, state.ids[row]
    return stop


@inlined
def _meet(scratch: Scratch, count: int, a: int, rough: Disc, exact: Disc, reach: float, first: int, stop: int) -> int:
    """List the contacts of a circle with these bodies.

    Sixteen at a time are tried roughly, and the few hits exactly.
    """
    line = scratch.discs.shape[1]
    while count < len(scratch.contacts):
        across, down = load(scratch.discs, first) - rough[0], load(scratch.discs, line + first) - rough[1]
        apart = load(scratch.discs, 2 * line + first) + rough[2]
        hits = signed(below(across * across + down * down, apart * apart)) & (1 << min(max(stop - first, 0), 16)) - 1
        while hits and count < len(scratch.contacts):
            b, hits = first + lowest_bit(np.uint64(hits)), hits & hits - 1
            other, contact = scratch.bodies[unsigned(b)], scratch.contacts[unsigned(count)]
            contact.a, contact.b = a, b
            count += (other.x - exact[0]) ** 2 + (other.y - exact[1]) ** 2 < ((other.radius + exact[2]) * reach) ** 2
        first += 16
        if first >= stop:
            break
    return count
