"""A scratch map of how near the surface is at each pixel.

nearness  grows toward the camera, and is linear across a triangle on the screen: 1/z, or -z if orthographic.

Each triangle is pushed back by what its nearness changes over a pixel, so that it never hides its own edges.
"""

import math

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, inlined, kernel, unsigned
from inkplane.wireframe.camera import Lens

Point = tuple[float, float, float]
_ROUNDING = 1e-6  # of nearness, for float32


@inlined
def point_of(seen: Array, vertex: int) -> Point:
    """One row of an array of vertices, as a tuple."""
    return seen[unsigned(vertex), 0], seen[unsigned(vertex), 1], seen[unsigned(vertex), 2]


@inlined
def between(a: Point, b: Point, share: float) -> Point:
    """The point that is `share` of the way from `a` to `b`."""
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, a[2] + (b[2] - a[2]) * share


@inlined
def at_near_plane(front: Point, behind: Point, lens: Lens) -> Point:
    """Where the edge between two points, one on each side of the near plane, crosses it."""
    x, y, _ = between(front, behind, (lens.near - front[2]) / (behind[2] - front[2]))
    return x, y, lens.near


@inlined
def on_screen(point: Point, lens: Lens) -> Point:
    """A point in the camera's space as pixels x and y, and a nearness that is linear on the screen."""
    nearness = 1 / point[2] if lens.perspective else -point[2]
    scale = lens.focal_length * nearness if lens.perspective else lens.focal_length
    return lens.width / 2 + point[0] * scale, lens.height / 2 + point[1] * scale, nearness


@inlined
def faces_camera(a: Point, b: Point, c: Point, lens: Lens, handedness: float) -> bool:
    """Is the front of this triangle seen? `handedness` is -1 for a mesh that is mirrored, else 1."""
    ux, uy, uz, vx, vy, vz = b[0] - a[0], b[1] - a[1], b[2] - a[2], c[0] - a[0], c[1] - a[1], c[2] - a[2]
    away = ux * vy - uy * vx
    if lens.perspective:
        away = (uy * vz - uz * vy) * a[0] + (uz * vx - ux * vz) * a[1] + away * a[2]
    return away * handedness < 0


@kernel
def add_surface(
    seen: Matrix[np.float64], triangles: Matrix[np.int32], lens: Lens, culling: float, nearest: Matrix[np.float32]
) -> None:
    """`culling` is 0, or the mesh's handedness to leave out its back faces."""
    for row in range(len(triangles)):
        a, b, c = (
            point_of(seen, triangles[row, 0]),
            point_of(seen, triangles[row, 1]),
            point_of(seen, triangles[row, 2]),
        )
        if max(a[2], b[2], c[2]) < lens.near or (culling and not faces_camera(a, b, c, lens, culling)):
            continue
        if min(a[2], b[2], c[2]) >= lens.near:
            _fill(on_screen(a, lens), on_screen(b, lens), on_screen(c, lens), nearest)
            continue
        for _ in range(2):
            if not (a[2] >= lens.near > c[2]):
                a, b, c = b, c, a
        last = on_screen(at_near_plane(a, c, lens), lens)
        if b[2] >= lens.near:
            _fill(on_screen(b, lens), on_screen(at_near_plane(b, c, lens), lens), last, nearest)
        else:
            b = at_near_plane(a, b, lens)
        _fill(on_screen(a, lens), on_screen(b, lens), last, nearest)


@inlined
def _pixels(low: float, high: float, count: int) -> tuple[int, int]:
    """Those whose centres lie between two places, which are not NaN."""
    return math.ceil(min(max(low - 0.501, 0.0), count)), math.floor(min(max(high + 0.501, 0.0), count))


@inlined
def _fill(a: Point, b: Point, c: Point, nearest: Array) -> None:
    a, b = (a, b) if a[1] <= b[1] else (b, a)
    b, c = (b, c) if b[1] <= c[1] else (c, b)
    a, b = (a, b) if a[1] <= b[1] else (b, a)
    area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    if not 1e-9 < abs(area) < 1e100:
        return
    per_x = ((b[2] - a[2]) * (c[1] - a[1]) - (c[2] - a[2]) * (b[1] - a[1])) / area
    per_y = ((c[2] - a[2]) * (b[0] - a[0]) - (b[2] - a[2]) * (c[0] - a[0])) / area
    base = a[2] - abs(per_x) - abs(per_y) - _ROUNDING * min(abs(a[2]), abs(b[2]), abs(c[2])) + (0.5 - a[0]) * per_x
    long = (c[0] - a[0]) / max(c[1] - a[1], 1e-9)
    upper, lower = (b[0] - a[0]) / max(b[1] - a[1], 1e-9), (c[0] - b[0]) / max(c[1] - b[1], 1e-9)
    top, bottom = _pixels(a[1], c[1], len(nearest))
    for row in range(top, bottom):
        y = min(max(row + 0.5, a[1]), c[1])
        one, other = a[0] + (y - a[1]) * long, b[0] + (y - b[1]) * (upper if y < b[1] else lower)
        left, right = _pixels(min(one, other), max(one, other), nearest.shape[1])
        start, line = base + (row + 0.5 - a[1]) * per_y, nearest[unsigned(row)]
        while left < right:  # a `for` would be vectorised, which costs more than it saves on a few pixels
            line[unsigned(left)] = max(line[unsigned(left)], start + left * per_x)
            left += 1
