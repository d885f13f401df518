"""Fixed segments, and a grid over them that says which are near a circle.

A wall is a *capsule*: all within its radius of its segment. A circle's centre keeps out of that, grown by its own
radius.
"""

import math
from typing import NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, Vector, inlined, kernel, unsigned

X, Y, ACROSS, DOWN, RADIUS, FIELDS = range(6)
_MOST_CELLS = 256  # a side
_GRAZING = 1e-9  # of a capsule's radius: a move into it that is let be


class Walls(NamedTuple):
    """Rows of `segments` are a start, the step to the end, and a radius."""

    segments: Matrix[np.float64]
    ids: Vector[np.int64]
    corner: tuple[float, float]  # of the grid
    per_unit: float
    margin: float  # a cell lists all that are within this of it, so that most circles look in just one
    columns: int
    rows: int
    starts: Vector[np.int64]  # of each cell's run in `members`, and one more
    members: Vector[np.int32]  # with a vector to spare, as `near` has
    marks: Vector[np.int64]  # for each wall, the last search that met it; and then the count of searches
    near: Vector[np.int32]  # what that search found


def walls_of(segments: Array, ids: Array, margin: float) -> Walls:
    """Give these walls with their grid."""
    ends = np.concatenate([segments[:, :2], segments[:, :2] + segments[:, 2:4]]) if len(ids) else np.zeros((1, 2))
    reach = segments[:, RADIUS].max(initial=0) + margin
    corner, sides = ends.min(axis=0) - reach, np.ptp(ends, axis=0) + 2 * reach
    side = max(sides.max() / min(_MOST_CELLS, 4 * math.sqrt(len(ids)) + 1), margin / 2, 1e-15)
    columns, rows = (sides / side + 1).astype(int).tolist()
    room = np.zeros(columns * rows + 1, np.int64), np.empty(0, np.int32), np.zeros(len(ids) + 1, np.int64)
    walls = Walls(
        segments,
        ids,
        (corner.item(0), corner.item(1)),
        1 / side,
        margin,
        columns,
        rows,
        *room,
        np.empty(len(ids) + 16, np.int32),
    )
    _file(walls, False)
    walls = walls._replace(members=np.empty(np.cumsum(walls.starts, out=walls.starts)[-1] + 16, np.int32))
    _file(walls, True)
    return walls


@inlined
def _cells(walls: Walls, axis: int, low: float, high: float) -> tuple[int, int]:
    """The first along an axis, and the one after the last. NaN gives none."""
    count = walls.columns if axis == 0 else walls.rows
    low, high = (low - walls.corner[axis]) * walls.per_unit, (high - walls.corner[axis]) * walls.per_unit
    return (int(max(low, 0.0)), int(min(high, count - 1.0)) + 1) if high >= 0 and low < count else (0, 0)


@kernel
def _file(walls: Walls, writes: bool) -> None:
    """Count each cell's walls; or, from the ends of the runs, write them."""
    for wall, (x, y, across, down, own) in enumerate(walls.segments):
        radius = own + walls.margin
        first, stop = _cells(walls, 1, min(y, y + down) - radius, max(y, y + down) + radius)
        for row in range(first, stop):
            top, slack = walls.corner[1] + row / walls.per_unit - y, radius + 0.001 / walls.per_unit
            one, other = ((top - slack) / down, (top + 1 / walls.per_unit + slack) / down) if down else (0.0, 1.0)
            one, other = x + across * min(max(one, 0.0), 1.0), x + across * min(max(other, 0.0), 1.0)
            left, right = _cells(walls, 0, min(one, other) - slack, max(one, other) + slack)
            for cell in range(row * walls.columns + left, row * walls.columns + right):
                walls.starts[cell] += -1 if writes else 1
                if writes:
                    walls.members[walls.starts[cell]] = wall


@inlined
def members_at(walls: Walls, x: float, y: float) -> tuple[int, int]:
    """Give where in `walls.members` those start and end that may be within `walls.margin` of a point."""
    column, row = (x - walls.corner[0]) * walls.per_unit, (y - walls.corner[1]) * walls.per_unit
    if not ((column >= 0) & (column < walls.columns) & (row >= 0) & (row < walls.rows)):
        return 0, 0
    cell = unsigned(int(row) * walls.columns + int(column))
    return walls.starts[cell], walls.starts[cell + unsigned(1)]


@inlined
def find_near(walls: Walls, left: float, top: float, right: float, bottom: float) -> int:
    """List in `walls.near` those that may reach a box, each once. Gives their number."""
    across, down = min((right - left) / 2, walls.margin), min((bottom - top) / 2, walls.margin)
    first, stop = _cells(walls, 1, top + down, max(bottom - down, top + down))
    (low, high), count = _cells(walls, 0, left + across, max(right - across, left + across)), 0
    walls.marks[-1] += 1
    for row in range(first, stop):
        for at in range(
            walls.starts[unsigned(row * walls.columns + low)], walls.starts[unsigned(row * walls.columns + high)]
        ):
            wall = unsigned(walls.members[unsigned(at)])
            if walls.marks[wall] != walls.marks[-1]:
                walls.marks[wall], walls.near[unsigned(count)], count = walls.marks[-1], wall, count + 1
    return count


@inlined
def toward(segment: Array, x: float, y: float) -> tuple[float, float]:
    """Give the step from a point to the nearest one of a wall's segment."""
    x, y, length = x - segment[X], y - segment[Y], segment[ACROSS] ** 2 + segment[DOWN] ** 2
    share = min(max((x * segment[ACROSS] + y * segment[DOWN]) / length, 0.0), 1.0) if length else 0.0
    return share * segment[ACROSS] - x, share * segment[DOWN] - y


@inlined
def time_of_impact(segment: Array, reach: float, x: float, y: float, across: float, down: float) -> float:
    """Give the share of a move at which a point comes within `reach` of a wall, or nearer than it is; else 2."""
    to_x, to_y = toward(segment, x, y)
    square, soonest = to_x * to_x + to_y * to_y, 2.0
    if (square > (reach + abs(across) + abs(down)) ** 2) | (to_x * across + to_y * down <= 0):
        return soonest
    distance = math.sqrt(square)
    if to_x * across + to_y * down <= _GRAZING * reach * distance:  # a capsule is convex, so this never meets it
        return soonest
    if distance <= reach * (1 + _GRAZING):
        return 0.0
    x, y, length = x - segment[X], y - segment[Y], math.sqrt(segment[ACROSS] ** 2 + segment[DOWN] ** 2)
    if length:
        ux, uy = segment[ACROSS] / length, segment[DOWN] / length
        beside, closing = x * uy - y * ux, down * ux - across * uy
        share = (beside - math.copysign(reach, beside)) / closing if closing else -1.0
        if 0 <= share <= 1 and 0 <= (x + share * across) * ux + (y + share * down) * uy <= length:
            soonest = share
    speed = math.sqrt(across * across + down * down)
    for end in range(2):
        off_x, off_y = x - end * segment[ACROSS], y - end * segment[DOWN]
        ahead, room = (
            -(off_x * across + off_y * down) / speed,
            reach**2 - ((off_x * down - off_y * across) / speed) ** 2,
        )
        if ahead > 0 and room > 0:
            soonest = min(soonest, max(ahead - math.sqrt(room), 0.0) / speed)
    return soonest if soonest <= 1 else 2.0
