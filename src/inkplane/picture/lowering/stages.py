"""The kernel that takes each item through its stages."""

import math

import numpy as np

from inkplane.jit import helper, inlined, kernel, signed, unsigned
from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.items import (
    COPY,
    EDGE,
    FILL,
    IMAGE,
    OUTLINE,
    PLANE,
    POSE_A,
    POSE_B,
    POSE_C,
    POSE_D,
    POSE_FIELDS,
    POSE_OUTLINE,
    STROKE,
    Items,
)
from inkplane.picture.lowering.curves import trace_item
from inkplane.picture.lowering.layout import (
    FOR_BOUNDS,
    FOR_CPU,
    IDENTITY,
    NOWHERE,
    RADIUS,
    Affine,
    Lowered,
    Scope,
    Work,
    X,
    Y,
    grown,
    misses,
)
from inkplane.picture.style import ERASE

Used = tuple[int, int]  # points and items
_LARGEST_SCALE, _NEW_NUMBER, _REACH = range(3)  # of `work.outlines`
OUTLINE_FIELDS = 3
_LARGEST = float(np.finfo(np.float64).max)
_LARGEST_KEPT = 256  # pixels from a curved copy's origin, past which it is flattened for itself


@kernel
def lower(items: Items, scope: Scope, work: Work, out: Lowered) -> tuple[int, int, int, Bounds]:
    """Gives how many points, items and rows of a trace it needs, and for FOR_BOUNDS the ink's box.

    The result is whole only if there was room for those.
    """
    used, longest, ink = (signed(0), signed(0)), 0, NOWHERE
    if len(items.poses):
        _survey_outlines(items, scope, work)
    for item in range(len(items.shapes)):
        shape, source, affine, radius, own_scope = signed(items.shapes[item]), item, IDENTITY, -1.0, scope
        first, style = items.offsets[item], items.style_table[items.styles[item]]
        if scope.purpose == FOR_BOUNDS and (style.blend == ERASE or shape in (IMAGE, PLANE)):
            continue
        if shape == OUTLINE:
            if not work.outlines[item, _LARGEST_SCALE]:
                continue
            work.outlines[item, _NEW_NUMBER] = used[1]
            everywhere = -math.inf, -math.inf, math.inf, math.inf
            own_scope = Scope(scope.purpose, everywhere, scope.detail * work.outlines[item, _LARGEST_SCALE])
        elif shape in (COPY, EDGE):
            radius = items.radii[first] if shape == EDGE else 0.0
            affine, reach = _pose_of(items, work, item - (shape == EDGE))
            if misses((affine[4], affine[5], affine[4], affine[5]), scope.box, reach + radius):
                continue
            if shape == COPY and _is_kept(scope, reach):
                affine, radius = IDENTITY, -1.0
            else:
                shape, source = STROKE if shape == EDGE else FILL, int(items.poses[items.details[item], POSE_OUTLINE])
        elif misses(_box_of(items, item), scope.box, 0.0):
            continue

        reach = radius if radius >= 0 else items.radii[first] if first < len(items.radii) else 0.0
        count = trace_item(items, source, affine, radius, (reach, reach), own_scope, work)
        longest = max(longest, count)
        if count > len(work.trace):
            continue
        if scope.purpose == FOR_BOUNDS:
            for row in range(count):
                ink = grown(ink, work.trace[row, X], work.trace[row, Y], work.trace[row, RADIUS])
        else:
            used = _emit(items, item, shape, work.trace, count, out, used)
    for pose in range(min(len(items.poses), len(out.poses))):
        for field in range(POSE_FIELDS):
            out.poses[pose, field] = items.poses[pose, field]
        out.poses[pose, POSE_OUTLINE] = work.outlines[int(items.poses[pose, POSE_OUTLINE]), _NEW_NUMBER]
    return used[0], used[1], longest, ink


@inlined
def _box_of(items: Items, item: int) -> Bounds:
    box = NOWHERE
    for point in range(items.offsets[unsigned(item)], items.offsets[unsigned(item + 1)]):
        at = unsigned(point)
        box = grown(box, items.points[at, 0], items.points[at, 1], max(items.radii[at], 0.0))
    return box


@inlined
def _pose_of(items: Items, work: Work, copy: int) -> tuple[Affine, float]:
    """From a copy's outline to the canvas, and how far it then reaches from its origin."""
    point, pose = unsigned(items.offsets[unsigned(copy)]), items.poses[unsigned(items.details[unsigned(copy)])]
    scale = items.radii[point]
    a, b, c, d = pose[POSE_A] * scale, pose[POSE_B] * scale, pose[POSE_C] * scale, pose[POSE_D] * scale
    reach = work.outlines[int(pose[POSE_OUTLINE]), _REACH] * _stretch(a, b, c, d)
    return (a, b, c, d, items.points[point, 0], items.points[point, 1]), reach


@inlined
def _stretch(a: float, b: float, c: float, d: float) -> float:
    """The most by which a matrix lengthens anything."""
    return (math.sqrt((a + d) ** 2 + (b - c) ** 2) + math.sqrt((a - d) ** 2 + (b + c) ** 2)) / 2


@inlined
def _is_kept(scope: Scope, reach: float) -> bool:
    return scope.purpose == FOR_CPU and reach * scope.detail < _LARGEST_KEPT


@helper
def _survey_outlines(items: Items, scope: Scope, work: Work) -> None:
    """An outline comes before its copies."""
    for item, shape in enumerate(items.shapes):
        if shape == OUTLINE:
            left, top, right, bottom = _box_of(items, item)
            reach = math.hypot(max(-left, right), max(-top, bottom)) if left <= right else 0.0
            work.outlines[item, _LARGEST_SCALE], work.outlines[item, _NEW_NUMBER], work.outlines[item, _REACH] = (
                0,
                0,
                reach,
            )
        elif shape == COPY:
            (a, b, c, d, _, _), reach = _pose_of(items, work, item)
            if _is_kept(scope, reach):
                own = work.outlines[int(items.poses[items.details[item], POSE_OUTLINE])]
                own[_LARGEST_SCALE] = max(own[_LARGEST_SCALE], _stretch(a, b, c, d), 1e-300)


@inlined
def _emit(items: Items, item: int, shape: int, trace: Array, count: int, out: Lowered, used: Used) -> Used:
    """A primitive with the item's paint, style and layer."""
    first, new = used
    if first + count <= len(out.radii) and new < len(out.shapes):
        for row in range(count):
            at, own = unsigned(first + row), trace[unsigned(row)]
            out.points[at, 0], out.points[at, 1], out.radii[at] = _finite(own[X]), _finite(own[Y]), own[RADIUS]
        out.offsets[new + 1], out.shapes[new], out.styles[new] = first + count, shape, items.styles[item]
        out.layers[new], out.details[new] = items.layers[item], items.details[item]
        for channel in range(4):
            out.colors[new, channel] = items.colors[item, channel]
    return first + count, new + 1


@inlined
def _finite(value: float) -> float:
    """What has overflowed on the way stays far out, in the same direction. A gap stays a gap."""
    return math.copysign(_LARGEST, value) if abs(value) > _LARGEST else value
