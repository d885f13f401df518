"""Which items touch a rectangle, and which lie in a lasso."""

import math

import numpy as np

from inkplane.document.model.records import KIND_SHIFT, STROKE, Columns, placed, pose_of
from inkplane.inputs.arguments import Array, Bounds
from inkplane.jit import Matrix, Vector, inlined, kernel

Sample = tuple[float, float, float]  # x, y and width


@kernel
def touching(
    columns: Columns,
    rows: Vector[np.int64],
    evenodd: Vector[np.bool_],
    box: Bounds,
    reach: float,
    hit: Vector[np.bool_],
) -> None:
    """Does each row's ink come within `reach` of the box? A point is a box too. `evenodd` is each one's fill rule."""
    for each, row in enumerate(rows):
        hit[each], pose, end, turns = False, pose_of(columns, row), columns.starts[row + 1], 0
        for at in range(columns.starts[row], end):
            first, last = placed(columns.samples, at, pose), placed(columns.samples, min(at + 1, end - 1), pose)
            if math.isnan(first[0] + first[1]):
                continue
            last = first if math.isnan(last[0] + last[1]) else last
            if _touches(first, last, box, reach):
                hit[each] = True
                break
            turns += _crossing(first[0] - box[0], first[1] - box[1], last[0] - box[0], last[1] - box[1])
        if columns.records[row].flags >> KIND_SHIFT != STROKE:
            hit[each] |= (turns & 1 if evenodd[each] else turns) != 0


@inlined
def _gap(first: Sample, last: Sample, t: float, box: Bounds) -> float:
    """From the box to the edge of the disc at `t` along a segment."""
    x, y = first[0] + t * (last[0] - first[0]), first[1] + t * (last[1] - first[1])
    radius = (first[2] + t * (last[2] - first[2])) / 2
    return math.hypot(max(box[0] - x, 0.0, x - box[2]), max(box[1] - y, 0.0, y - box[3])) - radius


@inlined
def _touches(first: Sample, last: Sample, box: Bounds, reach: float) -> bool:
    steepest = abs(last[0] - first[0]) + abs(last[1] - first[1]) + abs(last[2] - first[2])
    low, high = 0.0, 1.0
    for _ in range(90):  # the gap is convex in t, so thirds close in on its least
        third = (high - low) / 3
        early, late = _gap(first, last, low + third, box), _gap(first, last, high - third, box)
        if min(early, late) <= reach:
            return True
        if min(early, late) - steepest * (high - low) > reach:
            return False
        low, high = (low, high - third) if early < late else (low + third, high)
    return min(_gap(first, last, 0.0, box), _gap(first, last, 1.0, box)) <= reach


@kernel
def enclosed(columns: Columns, rows: Vector[np.int64], lasso: Matrix[np.float64], hit: Vector[np.bool_]) -> None:
    """Does the lasso wind around all of each row's points?"""
    for each, row in enumerate(rows):
        hit[each], pose = True, pose_of(columns, row)
        for at in range(columns.starts[row], columns.starts[row + 1]):
            x, y, _ = placed(columns.samples, at, pose)
            if not math.isnan(x + y) and not _winding(lasso, x, y):
                hit[each] = False
                break


@inlined
def _winding(lasso: Array, x: float, y: float) -> int:
    turns = 0
    for corner in range(len(lasso)):
        turns += _crossing(
            lasso[corner - 1, 0] - x, lasso[corner - 1, 1] - y, lasso[corner, 0] - x, lasso[corner, 1] - y
        )
    return turns


@inlined
def _crossing(ax: float, ay: float, bx: float, by: float) -> int:
    """What an edge adds to the winding about the origin."""
    if (ay <= 0) != (by <= 0) and (ax * by > ay * bx) == (ay <= 0):
        return 1 if ay <= 0 else -1
    return 0
