"""Points as the camera sees them, in kernels: x right, y down, z ahead.

nearness  grows toward the camera, and is linear across a triangle on the screen: 1/z, or -z if orthographic.
"""

from inkplane.inputs.arguments import Array
from inkplane.jit import inlined, unsigned
from inkplane.wireframe.camera import Lens

Point = tuple[float, float, float]


@inlined
def point_of(seen: Array, vertex: int) -> Point:
    """Give one row of an array of vertices, as a tuple."""
    return seen[unsigned(vertex), 0], seen[unsigned(vertex), 1], seen[unsigned(vertex), 2]


@inlined
def between(a: Point, b: Point, share: float) -> Point:
    """Give the point that is `share` of the way from `a` to `b`."""
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, a[2] + (b[2] - a[2]) * share


@inlined
def at_near_plane(front: Point, behind: Point, lens: Lens) -> Point:
    """Give where the edge between two points, one on each side of the near plane, crosses it."""
    x, y, _ = between(front, behind, (lens.near - front[2]) / (behind[2] - front[2]))
    return x, y, lens.near


@inlined
def on_screen(point: Point, lens: Lens) -> Point:
    """Give a point in the camera's space as pixels x and y, and a nearness that is linear on the screen."""
    nearness = 1 / point[2] if lens.perspective else -point[2]
    scale = lens.focal_length * nearness if lens.perspective else lens.focal_length
    return lens.middle_x + point[0] * scale, lens.middle_y + point[1] * scale, nearness


@inlined
def faces_camera(a: Point, b: Point, c: Point, lens: Lens, handedness: float) -> bool:
    """Is the front of this triangle seen? `handedness` is -1 for a mesh that is mirrored, else 1."""
    ux, uy, uz, vx, vy, vz = b[0] - a[0], b[1] - a[1], b[2] - a[2], c[0] - a[0], c[1] - a[1], c[2] - a[2]
    away = ux * vy - uy * vx
    if lens.perspective:
        away = (uy * vz - uz * vy) * a[0] + (uz * vx - ux * vz) * a[1] + away * a[2]
    return away * handedness < 0


@inlined
def less(a: Point, b: Point) -> Point:
    """Give the vector from `b` to `a`."""
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def crossed(a: Point, b: Point) -> Point:
    """Give the cross product."""
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def dot(a: Point, b: Point) -> float:
    """Give the dot product."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def sight_to(point: Point, lens: Lens) -> Point:
    """Give the direction in which the camera sees a point."""
    return point if lens.perspective else (0.0, 0.0, 1.0)
