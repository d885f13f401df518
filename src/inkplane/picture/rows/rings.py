"""Closing an outline's rings: in a picture, each ends on its first point."""

import math

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, Vector, inlined, kernel, signed, unsigned


def _most_ring_points(given: int) -> int:
    return given + (given + 1) // 2  # each ring but the last has a point and a gap


most_ring_points = inlined(_most_ring_points)


def closed_rings(rows: Array, offsets: Array) -> tuple[Array, Array, Array]:
    """Give the points, radii and offsets of fills, from float64 rows of x and y, or of a path's x, y and mark."""
    most = _most_ring_points(len(rows)) + len(offsets)
    points, radii, ends = np.empty((most, 2)), np.empty(most), np.zeros(len(offsets), np.int64)
    _close_all(np.ascontiguousarray(rows).ravel(), rows.shape[1], offsets, points, radii, ends)
    return points[: ends[-1]], radii[: ends[-1]], ends


@kernel
def _close_all(
    given: Vector[np.float64],
    stride: int,
    offsets: Vector[np.int64],
    points: Matrix[np.float64],
    radii: Vector[np.float64],
    ends: Vector[np.int64],
) -> None:
    for item in range(len(offsets) - 1):
        own = given[offsets[item] * stride : offsets[item + 1] * stride]
        ends[item + 1] = put_rings(own, stride, points, radii, ends[item])


@inlined
def put_rings(given: Array, stride: int, points: Array, radii: Array, at: int) -> int:
    """Write an outline from point `at` on, and give the next free point. `stride` is 3 for a path's rows, and else 2.

    A path's ring that is back at its start gains no point, and its last gap is left out.
    """
    count, start = len(given) // stride, signed(at)
    for own in range(count + 1):
        source = unsigned(own * stride)
        x, y = (given[source], given[source + unsigned(1)]) if own < count else (math.nan, math.nan)
        is_gap = math.isnan(x) | math.isnan(y)
        if is_gap:
            if at > start:
                first_x, first_y = points[start, 0], points[start, 1]
                if stride == 2 or first_x != points[at - 1, 0] or first_y != points[at - 1, 1]:
                    points[at, 0], points[at, 1], radii[at] = first_x, first_y, 0
                    at += 1
            if own + (stride == 3) >= count:
                break
            start = at + 1
        row = unsigned(at)
        points[row, 0], points[row, 1] = x, y
        radii[row] = given[source + unsigned(2)] if stride == 3 and not is_gap else 0.0
        at += 1
    return at
