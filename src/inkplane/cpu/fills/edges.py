"""A fill's edges in device pixels, made once for all tiles, and how a tile skips those that pass it by.

group   16 edges: one vector.
chain   for group g of a fill with many: the groups from g on, as many as g's lowest set bit. So short
        chains lie inside long ones, as in a skip list. A chain's row holds its box.

Rings close, so all the edges up to any point wind about a tile on their right just as one edge would,
from the start of the last ring to that point. A chain left of a tile therefore counts as two edges, and
a tile costs about the edges that cross it, however many the fill has.
"""

import math

from inkplane.cpu.far import seen_from
from inkplane.cpu.layout import ANTICLOCKWISE, CLOCKWISE, RING_Y, TANGLED, TILE, Frame
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.columns import COPY, POSE_A, POSE_B, POSE_C, POSE_D, POSE_OUTLINE, Items
from inkplane.jit import helper, inlined, unsigned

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
    """A point under a mapping from `mapping_of`."""
    u, v = x - mapping[0], y - mapping[1]
    return mapping[2] * u + mapping[4] * v + mapping[6], mapping[3] * u + mapping[5] * v + mapping[7]


@inlined
def upright_box(items: Items, first: int, stop: int, mapping: Mapping) -> tuple[bool, Bounds]:
    """Are these corners a rectangle whose sides are level and upright on the screen? And if so, its box."""
    if stop - first != 5 or not ((mapping[3] == 0) & (mapping[4] == 0) | (mapping[2] == 0) & (mapping[5] == 0)):
        return False, (0.0, 0.0, 0.0, 0.0)
    points = items.points[unsigned(first) :]
    x0, y0, x2, y2 = points[0, 0], points[0, 1], points[2, 0], points[2, 1]
    x1, y1, x3, y3 = points[1, 0], points[1, 1], points[3, 0], points[3, 1]
    is_box = (y1 == y0) & (x1 == x2) & (y3 == y2) & (x3 == x0) | (x1 == x0) & (y1 == y2) & (x3 == x2) & (y3 == y0)
    a, b = mapped(mapping, x0, y0), mapped(mapping, x2, y2)
    box = min(a[0], b[0]), min(a[1], b[1]), max(a[0], b[0]), max(a[1], b[1])
    return is_box & (points[4, 0] == x0) & (abs(a[0] + a[1]) + abs(b[0] + b[1]) < _LARGEST), box


@inlined
def write_edges(items: Items, frame: Frame, item: int, mapping: Mapping, edges: Array, at: int) -> tuple[int, Bounds]:
    """Of an item with corners, from row `at`. Gives their number, and their box."""
    first, stop = corners_of(items, item)
    a = mapped(mapping, items.points[unsigned(first), 0], items.points[unsigned(first), 1])
    left, top, right, bottom, total = a[0], a[1], a[0], a[1], a[0] + a[1]
    for edge in range(stop - first - 1):
        b = mapped(mapping, items.points[unsigned(first + edge + 1), 0], items.points[unsigned(first + edge + 1), 1])
        _put(edges, at + edge, a, b)
        left, top = b[0] if b[0] < left else left, b[1] if b[1] < top else top
        right, bottom = b[0] if b[0] > right else right, b[1] if b[1] > bottom else bottom
        a, total = b, total + (b[0] + b[1])
    guard, box = (
        (-_GUARD, -_GUARD, frame.columns * TILE + _GUARD, frame.rows * TILE + _GUARD),
        (left, top, right, bottom),
    )
    if abs(total) < _LARGEST:
        if (left > guard[0]) & (top > guard[1]) & (right < guard[2]) & (bottom < guard[3]):
            return stop - first - 1, box
        if (right < guard[0]) | (bottom < guard[1]) | (left > guard[2]) | (top > guard[3]):
            return 0, box
    return _write_warily(items, frame, item, mapping, edges, at, guard)


@helper
def _write_warily(
    items: Items, frame: Frame, item: int, mapping: Mapping, edges: Array, start: int, guard: Bounds
) -> tuple[int, Bounds]:
    """The same, where there are gaps or far corners."""
    (first, stop), box = corners_of(items, item), (math.inf, math.inf, -math.inf, -math.inf)
    at, a, a_is_near = start, (math.nan, math.nan), False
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
        if not math.isnan(b[0]):
            box = min(box[0], b[0]), min(box[1], b[1]), max(box[2], b[0]), max(box[3], b[1])
        a, a_is_near = b, is_near
    return at - start, box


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
    """CLOCKWISE or ANTICLOCKWISE if it is one convex ring, and else TANGLED. There must be an edge."""
    last = edges[unsigned(first + count - 1)]
    x, y, dx, dy = last[2], last[3], last[2] - last[0], last[3] - last[1]
    lefts = rights = reversals = 0
    rising = dy < 0
    for at in range(first, first + count):
        edge = edges[unsigned(at)]
        next_dx, next_dy = edge[2] - edge[0], edge[3] - edge[1]
        turn = dx * next_dy - dy * next_dx
        lefts, rights = lefts + (turn < 0), rights + (turn > 0)
        reversals += (next_dy < 0) != rising
        goes_on = (edge[0] == x) & (edge[1] == y) & ((turn != 0) | (dx * next_dx + dy * next_dy > 0))
        if (not goes_on) | ((lefts > 0) & (rights > 0)) | (reversals > 2):
            return TANGLED
        x, y, dx, dy, rising = edge[2], edge[3], next_dx, next_dy, next_dy < 0
    return ANTICLOCKWISE if lefts else CLOCKWISE


@inlined
def groups_in_chain(group: int) -> int:
    """How many groups of edges the chain that starts at this group spans."""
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
