"""From a fill's or a copy's points to device pixels, one at a time in float64, however far out they lie."""

import math

from inkplane.cpu.far import seen_from
from inkplane.cpu.layout import Frame
from inkplane.inputs.arguments import Bounds
from inkplane.items.columns import COPY, POSE_A, POSE_B, POSE_C, POSE_D, POSE_OUTLINE, Items
from inkplane.jit import helper, inlined, unsigned

Point = tuple[float, float]
Mapping = tuple[float, float, float, float, float, float, float, float]  # an origin, a matrix, and where it goes

_LARGEST = 1e300


@inlined
def corners_of(items: Items, item: int) -> tuple[int, int]:
    """Give the range of points that a fill, or a copy, has as its corners."""
    if items.shapes[unsigned(item)] == COPY:
        item = int(items.poses[unsigned(items.details[unsigned(item)]), POSE_OUTLINE])
    return items.offsets[unsigned(item)], items.offsets[unsigned(item + 1)]


@inlined
def mapping_of(items: Items, frame: Frame, item: int) -> Mapping:
    """Give the mapping from a fill's or a copy's corners to device pixels."""
    across, down = frame.zoom / frame.pixel_width, frame.zoom / frame.pixel_height
    a, b, c, d = frame.cos * across, frame.sin * down, -frame.sin * across, frame.cos * down
    x, y = frame.middle_x / frame.pixel_width, frame.middle_y / frame.pixel_height
    if items.shapes[unsigned(item)] != COPY:
        return frame.center_x, frame.center_y, a, b, c, d, x, y
    point, pose = unsigned(items.offsets[unsigned(item)]), items.poses[unsigned(items.details[unsigned(item)])]
    u, v, scale = items.points[point, 0] - frame.center_x, items.points[point, 1] - frame.center_y, items.radii[point]
    return (
        0.0,
        0.0,
        (a * pose[POSE_A] + c * pose[POSE_B]) * scale,
        (b * pose[POSE_A] + d * pose[POSE_B]) * scale,
        (a * pose[POSE_C] + c * pose[POSE_D]) * scale,
        (b * pose[POSE_C] + d * pose[POSE_D]) * scale,
        a * u + c * v + x,
        b * u + d * v + y,
    )


@inlined
def mapped(mapping: Mapping, x: float, y: float) -> Point:
    """Give a point under a mapping from `mapping_of`."""
    u, v = x - mapping[0], y - mapping[1]
    return mapping[2] * u + mapping[4] * v + mapping[6], mapping[3] * u + mapping[5] * v + mapping[7]


@inlined
def upright_box(items: Items, first: int, stop: int, mapping: Mapping) -> tuple[bool, Bounds]:
    """Are these corners a rectangle whose sides are level and upright on the screen? And if so, its box."""
    if stop - first != 5 or not ((mapping[3] == 0) & (mapping[4] == 0) | (mapping[2] == 0) & (mapping[5] == 0)):
        return False, (0.0, 0.0, 0.0, 0.0)
    if min(items.radii[unsigned(first + 1)], items.radii[unsigned(first + 2)], items.radii[unsigned(first + 3)]) < 0:
        return False, (0.0, 0.0, 0.0, 0.0)  # a curve
    points = items.points[unsigned(first) :]
    x0, y0, x2, y2 = points[0, 0], points[0, 1], points[2, 0], points[2, 1]
    x1, y1, x3, y3 = points[1, 0], points[1, 1], points[3, 0], points[3, 1]
    is_box = (y1 == y0) & (x1 == x2) & (y3 == y2) & (x3 == x0) | (x1 == x0) & (y1 == y2) & (x3 == x2) & (y3 == y0)
    a, b = mapped(mapping, x0, y0), mapped(mapping, x2, y2)
    box = min(a[0], b[0]), min(a[1], b[1]), max(a[0], b[0]), max(a[1], b[1])
    return is_box & (points[4, 0] == x0) & (abs(a[0] + a[1]) + abs(b[0] + b[1]) < _LARGEST), box


@inlined
def finitely_mapped(items: Items, frame: Frame, item: int, mapping: Mapping, x: float, y: float) -> Point:
    """Give a point as `mapped` does; but where that would overflow, a finite point in the same direction."""
    point = mapped(mapping, x, y)
    return point if abs(point[0]) + abs(point[1]) < _LARGEST else _overflowed(items, frame, item, x, y)


@helper
def _overflowed(items: Items, frame: Frame, item: int, x: float, y: float) -> Point:
    if items.shapes[item] == COPY:
        pose, own = items.poses[items.details[item]], items.offsets[item]
        x, y = pose[POSE_A] * x + pose[POSE_C] * y, pose[POSE_B] * x + pose[POSE_D] * y
        x, y = items.points[own, 0] + x * items.radii[own], items.points[own, 1] + y * items.radii[own]
    x, y, _ = seen_from(frame, (x, y, 0.0), 0.0, 0.0)
    if math.isnan(x + y):
        return -_LARGEST / 2, -_LARGEST / 2
    shrink = min(_LARGEST * min(frame.pixel_width, frame.pixel_height) / (abs(x) + abs(y)), 1.0)
    return x * shrink / frame.pixel_width, y * shrink / frame.pixel_height


@helper
def drawn_in(a: Point, b: Point, box: Bounds) -> tuple[Point, Point, Point, Point]:
    """Give the turns that an edge takes between its ends if all of it outside a box is pushed onto its sides."""
    left, top, right, bottom = box
    if max(a[1], b[1]) <= top or min(a[1], b[1]) >= bottom:
        end = clamped(b, box)
        return end, end, end, end
    (y0, x0), (y1, x1) = _cut((a[1], a[0]), (b[1], b[0]), top, bottom)
    start, end = clamped((x0, y0), box), clamped((x1, y1), box)
    if start[0] == end[0]:
        return start, start, end, end
    enters, leaves = _cut((x0, y0), (x1, y1), left, right)
    return start, clamped(enters, box), clamped(leaves, box), end


@inlined
def clamped(point: Point, box: Bounds) -> Point:
    """Give the nearest point of the box."""
    return min(max(point[0], box[0]), box[2]), min(max(point[1], box[1]), box[3])


@inlined
def _moved(end: Point, other: Point, low: float, high: float) -> Point:
    """`end`, slid along its edge until its first coordinate is in this range, which the edge reaches."""
    bound = min(max(end[0], low), high)
    if bound == end[0]:
        return end
    near, far = (end, other) if abs(end[0] - bound) < abs(other[0] - bound) else (other, end)  # finer digits
    return bound, near[1] + (far[1] - near[1]) * ((bound - near[0]) / (far[0] - near[0]))


@inlined
def _cut(a: Point, b: Point, low: float, high: float) -> tuple[Point, Point]:
    """The part of an edge whose first coordinate is in this range."""
    return _moved(a, b, low, high), _moved(b, a, low, high)
