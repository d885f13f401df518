"""A fill's edges in device pixels, made once for all tiles, and how a tile skips those that pass it by.

header  the row before a fill's edges, which holds their number.
group   16 edges: one vector.
chain   for group g of a fill with many: the groups from g on, as many as g's lowest set bit. So short
        chains lie inside long ones, as in a skip list. A chain's row holds its box.

Rings close, so all the edges up to any point wind about a tile on their right just as one edge would,
from the start of the last ring to that point. A chain left of a tile therefore counts as two edges, and
a tile costs about the edges that cross it, however many the fill has.
"""

import math

from inkplane.cpu.far import seen_from
from inkplane.cpu.layout import BOX, CONVEX, RING_Y, TANGLED, TILE, Frame
from inkplane.jit import helper, inlined, unsigned
from inkplane.jit.lanes import as_field
from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.items import COPY, POSE_A, POSE_B, POSE_C, POSE_D, POSE_OUTLINE, Items

Point = tuple[float, float]
Mapping = tuple[float, float, float, float, float, float, float, float]  # an origin, a matrix, and where it goes

FEW_EDGES = 64  # up to so many, looking at all is quicker than chains
_GUARD = 1024.0  # pixels around the surface, to which edges are cut: float32 resolves 1/4000 of a pixel there
_LARGEST = 1e300


@inlined
def corners_of(items: Items, item: int) -> tuple[int, int]:
    """The range of points that a fill, or a copy, has as its corners."""
    if items.shapes[unsigned(item)] == COPY:
        item = int(items.poses[unsigned(items.details[unsigned(item)]), POSE_OUTLINE])
    return items.offsets[unsigned(item)], items.offsets[unsigned(item + 1)]


@inlined
def room_for(corners: int) -> int:
    """The most rows that a fill can take: a far edge is cut in three, and groups are whole at both ends."""
    return 3 * corners + 32


@inlined
def mapping_of(items: Items, frame: Frame, item: int) -> Mapping:
    """From a fill's or a copy's corners to device pixels."""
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
    u, v = x - mapping[0], y - mapping[1]
    return mapping[2] * u + mapping[4] * v + mapping[6], mapping[3] * u + mapping[5] * v + mapping[7]


@inlined
def write_edges(items: Items, frame: Frame, item: int, edges: Array, header: int) -> tuple[int, Bounds]:
    """Gives their number, and their box, which is inside out if there are none."""
    (first, stop), mapping = corners_of(items, item), mapping_of(items, frame, item)
    guard = -_GUARD, -_GUARD, frame.columns * TILE + _GUARD, frame.rows * TILE + _GUARD
    left, top, right, bottom = math.inf, math.inf, -math.inf, -math.inf
    at, a, a_is_near = header + 1, (math.nan, math.nan), False
    for point in range(first, stop):
        b = mapped(mapping, items.points[unsigned(point), 0], items.points[unsigned(point), 1])
        is_near = (b[0] > guard[0]) & (b[1] > guard[1]) & (b[0] < guard[2]) & (b[1] < guard[3])
        if is_near & a_is_near:
            at = _put(edges, at, a, b)
        else:
            if not abs(b[0]) + abs(b[1]) < _LARGEST:
                b = _overflowed(items, frame, item, point)
            if not math.isnan(a[0] + b[0]):
                at = _put_far(edges, at, a, b, guard)
        left, top = b[0] if b[0] < left else left, b[1] if b[1] < top else top
        right, bottom = b[0] if b[0] > right else right, b[1] if b[1] > bottom else bottom
        a, a_is_near = b, is_near
    edges[unsigned(header), 0] = as_field(at - header - 1)
    return at - header - 1, (left, top, right, bottom)


@inlined
def _put(edges: Array, at: int, a: Point, b: Point) -> int:
    row = edges[unsigned(at)]
    row[0], row[1], row[2], row[3] = a[0], a[1], b[0], b[1]
    return at + 1


@helper
def _overflowed(items: Items, frame: Frame, item: int, point: int) -> Point:
    """A corner in the same direction that is finite, however large the zoom; NaN at a gap."""
    x, y = items.points[point, 0], items.points[point, 1]
    if items.shapes[item] == COPY:
        pose, own = items.poses[items.details[item]], items.offsets[item]
        x, y = pose[POSE_A] * x + pose[POSE_C] * y, pose[POSE_B] * x + pose[POSE_D] * y
        x, y = items.points[own, 0] + x * items.radii[own], items.points[own, 1] + y * items.radii[own]
    x, y, _ = seen_from(frame, (x, y, 0.0), 0.0, 0.0)
    if math.isnan(x + y):
        return math.nan, math.nan
    shrink = min(_LARGEST * min(frame.pixel_width, frame.pixel_height) / (abs(x) + abs(y)), 1.0)
    return x * shrink / frame.pixel_width, y * shrink / frame.pixel_height


@helper
def _put_far(edges: Array, at: int, a: Point, b: Point, guard: Bounds) -> int:
    """Cut to the guard. What lies beside that is moved onto its side, so that the ring still closes."""
    left, top, right, bottom = guard
    if max(a[1], b[1]) <= top or min(a[1], b[1]) >= bottom:
        return at
    (y0, x0), (y1, x1) = _cut((a[1], a[0]), (b[1], b[0]), top, bottom)
    start, end = (min(max(x0, left), right), y0), (min(max(x1, left), right), y1)
    if start[0] == end[0]:
        return _put(edges, at, start, end)
    enters, leaves = _cut((x0, y0), (x1, y1), left, right)
    return _put(edges, _put(edges, _put(edges, at, start, enters), enters, leaves), leaves, end)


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


@inlined
def form_of(edges: Array, first: int, count: int) -> int:
    """BOX, CONVEX or TANGLED."""
    if count <= 3:
        return CONVEX
    last = edges[unsigned(first + count - 1)]
    x, y, dx, dy = last[2], last[3], last[2] - last[0], last[3] - last[1]
    lefts = rights = reversals = slanted = 0
    rising = dy < 0
    for at in range(first, first + count):
        edge = edges[unsigned(at)]
        next_dx, next_dy = edge[2] - edge[0], edge[3] - edge[1]
        turn = dx * next_dy - dy * next_dx
        lefts, rights = lefts + (turn < 0), rights + (turn > 0)
        reversals += (next_dy < 0) != rising
        slanted += (next_dx != 0) & (next_dy != 0)
        goes_on = (edge[0] == x) & (edge[1] == y) & ((turn != 0) | (dx * next_dx + dy * next_dy > 0))
        if (not goes_on) | ((lefts > 0) & (rights > 0)) | (reversals > 2):
            return TANGLED
        x, y, dx, dy, rising = edge[2], edge[3], next_dx, next_dy, next_dy < 0
    return CONVEX if slanted else BOX


@inlined
def groups_in_chain(group: int) -> int:
    return max(group & -group, 1)


@helper
def link_chains(edges: Array, chains: Array, first: int, count: int) -> None:
    """`first` starts a group. RING_Y is where the ring of a group's last edge began."""
    own, groups = chains[first >> 4 :], (count + 15) >> 4
    ring_y = y = edges[first, 1]
    for group in range(groups):
        left = right = edges[first + 16 * group, 0]
        top = bottom = edges[first + 16 * group, 1]
        for at in range(first + 16 * group, first + min(16 * group + 16, count)):
            edge = edges[unsigned(at)]
            ring_y, y = ring_y if edge[1] == y else edge[1], edge[3]
            left, right = min(left, min(edge[0], edge[2])), max(right, max(edge[0], edge[2]))
            top, bottom = min(top, min(edge[1], edge[3])), max(bottom, max(edge[1], edge[3]))
        own[group, 0], own[group, 1], own[group, 2], own[group, 3], own[group, RING_Y] = (
            left,
            top,
            right,
            bottom,
            ring_y,
        )
    for group in range(groups - 1, 0, -1):
        step = 1
        while step < groups_in_chain(group) and group + step < groups:
            for side in range(2):
                own[group, side] = min(own[group, side], own[group + step, side])
                own[group, 2 + side] = max(own[group, 2 + side], own[group + step, 2 + side])
            step *= 2
