"""Lines that meet, joined into as few strokes as is easy, so that a plotter seldom lifts its pen."""

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.jit import Vector, kernel

_SAME_PLACE = 1e-6  # units


def trails_of(pieces: Array) -> tuple[Array, Array]:
    """Give the points and the offsets of strokes that run just once along each of (N, 2, 2) lines."""
    ends = pieces.reshape(-1, 2)
    _, nodes, degrees = np.unique(
        np.round(ends / _SAME_PLACE).view(complex)[:, 0], return_inverse=True, return_counts=True
    )
    order, stops = nodes.argsort(kind="stable"), degrees.cumsum()
    path, offsets = np.empty(len(ends), np.int64), np.zeros(len(pieces) + 1, np.int64)
    count = _walk(nodes, order, stops - degrees, degrees, np.zeros(len(pieces), bool), path, offsets)
    return ends[path[: offsets[count]]], offsets[: count + 1]


@kernel
def _walk(
    nodes: Vector[np.int64],
    order: Vector[np.int64],
    nexts: Vector[np.int64],
    degrees: Vector[np.int64],
    is_used: Vector[np.bool_],
    path: Vector[np.int64],
    offsets: Vector[np.int64],
) -> int:
    """Line i has the ends 2i and 2i + 1. Trails start first where an odd number meet, since one must end there."""
    count = at = 0
    for wanted in (1, 0):
        for start in range(len(degrees)):
            while degrees[start] and (degrees[start] & 1 or not wanted):
                node = start
                while degrees[node]:
                    while is_used[order[nexts[node]] >> 1]:
                        nexts[node] += 1
                    end = order[nexts[node]]
                    if at == offsets[count]:
                        path[at], at = end, at + 1
                    is_used[end >> 1], path[at], at = True, end ^ 1, at + 1
                    degrees[node] -= 1
                    node = nodes[end ^ 1]
                    degrees[node] -= 1
                count += 1
                offsets[count] = at
    return count
