"""The pieces of a mesh's edges that show, as lines on the screen."""

import math
from typing import Annotated

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, Vector, inlined, kernel, signed, unsigned
from inkplane.jit.lanes import below, floats_of, gather_squares, load, lowest_bit, truncate, vmax, vmin
from inkplane.wireframe.camera import Lens
from inkplane.wireframe.faces import Topology
from inkplane.wireframe.projection import (
    Point,
    at_near_plane,
    between,
    crossed,
    dot,
    faces_camera,
    less,
    on_screen,
    point_of,
    sight_to,
)

# Pixels. A hidden edge peeps out this far where it meets a visible one, so shorter pieces are dropped.
_STUB = 4
_LANES = np.arange(16, dtype=np.float32) + 0.5


@kernel
def mark_front_edges(
    seen: Matrix[np.float64], topology: Topology, lens: Lens, handedness: float, wanted: Vector[np.bool_]
) -> None:
    """Set `wanted` for each edge: whether it is loose, or on a triangle that faces the camera."""
    for edge in range(len(topology.loose)):
        wanted[edge] = topology.loose[edge]
    for row, corners in enumerate(topology.triangles):
        front = faces_camera(
            point_of(seen, corners[0]), point_of(seen, corners[1]), point_of(seen, corners[2]), lens, handedness
        )
        for side in range(3):
            wanted[unsigned(topology.sides[row, side])] |= front


@kernel
def keep_outlines(
    seen: Matrix[np.float64],
    edges: Matrix[np.int32],
    wings: Matrix[np.int32],
    lens: Lens,
    flattest: float,
    wanted: Vector[np.bool_],
) -> None:
    """Clear `wanted` where two faces meet that lie on either side as seen, and fold by a cosine of `flattest` or more.

    It does not matter which way their corners run.
    """
    for edge in range(len(edges)):
        if wings[edge, 0] >= 0:
            a = point_of(seen, edges[edge, 0])
            along, sight = less(point_of(seen, edges[edge, 1]), a), sight_to(a, lens)
            one = crossed(along, less(point_of(seen, wings[edge, 0]), a))
            other = crossed(less(point_of(seen, wings[edge, 1]), a), along)
            is_folded = dot(one, other) < (flattest - 1e-12) * math.sqrt(dot(one, one)) * math.sqrt(dot(other, other))
            wanted[edge] &= is_folded or dot(one, sight) * dot(other, sight) < 0


@kernel
def find_pieces(
    seen: Matrix[np.float64],
    edges: Matrix[np.int32],
    wanted: Vector[np.bool_],
    lens: Lens,
    margin: float,
    nearest: Matrix[np.float32],
    placing: tuple[float, float, float],
    out: Annotated[Array, 3, np.float64],
) -> int:
    """Write what shows of the wanted edges, and give the number of pieces, which may be more than `out` holds.

    With an empty `nearest`, nothing is hidden. `placing` is where the lens's first pixel lies on the surface, and the
    size of one.
    """
    count = 0
    for edge in range(len(edges)):
        a, b = point_of(seen, edges[edge, 0]), point_of(seen, edges[edge, 1])
        if a[2] < b[2]:
            a, b = b, a
        if not (wanted[edge] and a[2] >= lens.near):
            continue
        a, b = on_screen(a, lens), on_screen(b if b[2] >= lens.near else at_near_plane(a, b, lens), lens)
        if not abs(a[0]) + abs(a[1]) + abs(b[0]) + abs(b[1]) < 1e100:
            continue
        if not nearest.size:
            count = _emit(out, count, a, b)
            continue
        enters_x, leaves_x = _within(a[0], b[0], -margin, lens.width + margin)
        enters_y, leaves_y = _within(a[1], b[1], -margin, lens.height + margin)
        enters, leaves = max(enters_x, enters_y, 0.0), min(leaves_x, leaves_y, 1.0)
        a, b = between(a, b, enters), between(a, b, leaves)
        if enters <= leaves and abs(a[0]) + abs(a[1]) + abs(b[0]) + abs(b[1]) < 1e30:  # or its digits are lost
            count = _emit_unhidden(out, count, a, b, lens, nearest)
    for piece in range(min(count, len(out)) if placing != (0.0, 0.0, 1.0) else 0):
        for end in range(2):
            for axis in range(2):
                out[piece, end, axis] = placing[axis] + out[piece, end, axis] * placing[2]
    return count


@inlined
def _within(start: float, end: float, low: float, high: float) -> tuple[float, float]:
    if low <= min(start, end) and max(start, end) <= high:
        return 0.0, 1.0
    if start == end:
        return 1.0, 0.0
    one, other = (low - start) / (end - start), (high - start) / (end - start)
    return min(one, other), max(one, other)


@inlined
def _emit(out: Array, count: int, a: Point, b: Point) -> int:
    if count < len(out):
        out[count, 0, 0], out[count, 0, 1], out[count, 1, 0], out[count, 1, 1] = a[0], a[1], b[0], b[1]
    return count + 1


@inlined
def _emit_unhidden(out: Array, count: int, a: Point, b: Point, lens: Lens, nearest: Array) -> int:
    """Look once a pixel along the edge, at sixteen places at a time."""
    steps = math.ceil(min(max(abs(b[0] - a[0]), abs(b[1] - a[1]), 1.0), 1e5))
    share, first, shortest = 1 / steps, 0, min(_STUB, steps)
    for start in range(0, steps + 1, 16):
        hidden = _hidden(between(a, b, start * share), less(b, a), share, lens, nearest)
        hidden |= 0xFFFF << min(steps - start, 16) & 0xFFFF  # past its end
        while hidden:
            lane = lowest_bit(np.uint64(hidden))
            if start + lane - first >= shortest:
                count = _emit(out, count, between(a, b, first * share), between(a, b, (start + lane) * share))
            hidden += 1 << lane  # which clears that run of lanes, and sets the one after it
            first, hidden = start + lowest_bit(np.uint64(hidden)), hidden & hidden - 1
    return count


@inlined
def _hidden(start: Point, along: Point, share: float, lens: Lens, nearest: Array) -> int:
    """Give a bit for each step from `start`, set where the surface is nearer at all four pixels around it."""
    shares = load(_LANES, 0) * share
    x, y = shares * along[0] + (start[0] - 0.5), shares * along[1] + (start[1] - 0.5)
    x, y = vmin(vmax(x, 0.0), lens.width - 2), vmin(vmax(y, 0.0), lens.height - 2)
    a, b, c, d = gather_squares(nearest, truncate(y) * nearest.shape[1] + truncate(x), nearest.shape[1])
    least = vmin(vmin(floats_of(a), floats_of(b)), vmin(floats_of(c), floats_of(d)))
    return signed(below(shares * along[2] + start[2], least))
