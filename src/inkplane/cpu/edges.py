"""A fill's edges on the screen, and how a tile skips those that pass it by.

chain   the edges that follow point CHAIN * k: CHAIN of them, times the lowest set bit of k, or up to
        the fill's end. So short chains lie inside long ones, as in a skip list.

A chain whose box misses a tile winds about that tile just as the one straight edge between its ends
does. A tile therefore costs about the edges that cross it, however many the fill has.
"""

import math

from inkplane.cpu.far import relative
from inkplane.cpu.layout import CHAIN, Frame
from inkplane.jit import helper, inlined, unsigned
from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.items import Items

Point = tuple[float, float]


@inlined
def corner(items: Items, frame: Frame, point: int) -> Point:
    """On the screen: finite however large the zoom, and NaN at a gap."""
    u = (items.points[unsigned(point), 0] - frame.center_x) * frame.zoom
    v = (items.points[unsigned(point), 1] - frame.center_y) * frame.zoom
    if abs(u) + abs(v) > 1e300:
        return relative(items, frame, point, 0.0, 0.0)[:2]
    return frame.cos * u - frame.sin * v + frame.middle_x, frame.sin * u + frame.cos * v + frame.middle_y


@inlined
def _joined(a: Bounds, b: Bounds) -> Bounds:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])


@inlined
def _box_of(chains: Array, chain: int) -> Bounds:
    return chains[chain, 0], chains[chain, 1], chains[chain, 2], chains[chain, 3]


@helper
def box_chains(items: Items, frame: Frame, chains: Array, first: int, stop: int) -> Bounds:
    """Give each chain of the fill with these points its box. Gives the fill's own, inside out if it is empty."""
    whole = box = nothing = (math.inf, math.inf, -math.inf, -math.inf)
    for point in range(stop - 1, first - 1, -1):
        x, y = corner(items, frame, point)
        if math.isnan(x + y):  # with a gap, a chain to the left is not like one edge: never skip it there
            own = (math.inf, math.inf, math.inf, -math.inf)
        else:
            own = (x, y, x, y)
            whole = _joined(whole, own)
        box = _joined(box, own)
        if point % CHAIN == 0:
            chain, step = point // CHAIN, 1
            while step < chain & -chain and (chain + step) * CHAIN < stop:
                box, step = _joined(box, _box_of(chains, chain + step)), 2 * step
            chains[chain, 0], chains[chain, 1], chains[chain, 2], chains[chain, 3] = box
            box = _joined(nothing, own)
    return whole


@inlined
def next_corner(chains: Array, point: int, last: int, tile: Bounds) -> int:
    if point % CHAIN == 0:
        chain = point // CHAIN
        left, top, right, bottom = _box_of(chains, chain)
        if (right <= tile[0]) | (bottom <= tile[1]) | (left >= tile[2]) | (top >= tile[3]):
            return min(point + CHAIN * max(chain & -chain, 1), last)
    return point + 1


@inlined
def _moved(end: Point, other: Point, low: float, high: float) -> Point:
    """`end`, slid along its edge until its first coordinate is in this range, which the edge reaches."""
    bound = min(max(end[0], low), high)
    if bound == end[0]:
        return end
    near, far = (end, other) if abs(end[0] - bound) < abs(other[0] - bound) else (other, end)  # finer digits
    return bound, near[1] + (far[1] - near[1]) * ((bound - near[0]) / (far[0] - near[0]))


@inlined
def cut(a: Point, b: Point, low: float, high: float) -> tuple[Point, Point]:
    """The part of an edge whose first coordinate is in this range."""
    return _moved(a, b, low, high), _moved(b, a, low, high)
