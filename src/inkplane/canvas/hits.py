"""Which strokes touch a rectangle, and which lie in a lasso."""

import math

import numpy as np

from inkplane.canvas.records import Samples
from inkplane.jit import Matrix, Vector, inlined, kernel
from inkplane.picture.arguments import Array, Bounds


@kernel
def touching(
    samples: Samples, starts: Vector[np.int64], rows: Vector[np.int64], box: Bounds, reach: float, hit: Vector[np.bool_]
) -> None:
    """Does each row's ink come within `reach` of the box? A point is a box too."""
    for each in range(len(rows)):
        hit[each] = False
        end = starts[rows[each] + 1]
        for at in range(starts[rows[each]], end):
            joined = at + 1 < end and not math.isnan(samples[at + 1].x + samples[at + 1].y)
            if not math.isnan(samples[at].x + samples[at].y) and _touches(samples, at, at + joined, box, reach):
                hit[each] = True
                break


@inlined
def _gap(samples: Array, a: int, b: int, t: float, box: Bounds) -> float:
    """From the box to the edge of the disc at `t` along a segment."""
    first, last = samples[a], samples[b]
    x, y = first.x + t * (last.x - first.x), first.y + t * (last.y - first.y)
    radius = (first.width + t * (last.width - first.width)) / 2
    return math.hypot(max(box[0] - x, 0.0, x - box[2]), max(box[1] - y, 0.0, y - box[3])) - radius


@inlined
def _touches(samples: Array, a: int, b: int, box: Bounds, reach: float) -> bool:
    first, last = samples[a], samples[b]
    steepest = abs(last.x - first.x) + abs(last.y - first.y) + abs(last.width - first.width)
    low, high = 0.0, 1.0
    for _ in range(90):  # the gap is convex in t, so thirds close in on its least
        third = (high - low) / 3
        early, late = _gap(samples, a, b, low + third, box), _gap(samples, a, b, high - third, box)
        if min(early, late) <= reach:
            return True
        if min(early, late) - steepest * (high - low) > reach:
            return False
        low, high = (low, high - third) if early < late else (low + third, high)
    return min(_gap(samples, a, b, 0.0, box), _gap(samples, a, b, 1.0, box)) <= reach


@kernel
def enclosed(
    samples: Samples, starts: Vector[np.int64], rows: Vector[np.int64], lasso: Matrix[np.float64], hit: Vector[np.bool_]
) -> None:
    """Does the lasso wind around all of each row's points?"""
    for each in range(len(rows)):
        hit[each] = True
        for at in range(starts[rows[each]], starts[rows[each] + 1]):
            x, y = samples[at].x, samples[at].y
            if not math.isnan(x + y) and not _winding(lasso, x, y):
                hit[each] = False
                break


@inlined
def _winding(lasso: Array, x: float, y: float) -> int:
    turns = 0
    for corner in range(len(lasso)):
        ax, ay, bx, by = lasso[corner - 1, 0] - x, lasso[corner - 1, 1] - y, lasso[corner, 0] - x, lasso[corner, 1] - y
        if (ay <= 0) != (by <= 0) and (ax * by > ay * bx) == (ay <= 0):
            turns += 1 if ay <= 0 else -1
    return turns
