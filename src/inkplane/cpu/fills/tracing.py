"""Following a fill's rings, 16 points to a step, and writing them in device pixels.

guard  a box far around the surface, in which float32 still resolves a thousandth of a pixel. What lies
       outside it is pushed onto its sides, which changes no winding number within.

Points that all lie on one side of the view count as just the chord between the first and the last.
"""

import math

from inkplane.cpu.fills.chains import POINT, cut_chains, with_room
from inkplane.cpu.fills.flattening import measure_curves, put_chords
from inkplane.cpu.fills.layout import CHAIN, Outlines, Tracer
from inkplane.cpu.fills.mapping import Mapping, Point, clamped, drawn_in, finitely_mapped
from inkplane.cpu.layout import ALL_BLOCKS, ONE, TILE, Mask, Sight
from inkplane.inputs.arguments import Bounds
from inkplane.items.columns import COPY, Items
from inkplane.items.transform import IDENTITY
from inkplane.jit import helper, inlined, signed, unsigned
from inkplane.jit.lanes import (
    Lanes,
    below,
    highest_bit,
    load_singles,
    map_points,
    prefetch,
    splat,
    store,
    vabs,
    vmax,
    vmin,
)
from inkplane.lowering.curves import NO_PEN, curve_from, flatten
from inkplane.lowering.extents import GROUP_BITS, last_unseen, past_unseen_rings
from inkplane.lowering.layout import X, Y

_GUARD = 4096.0
_ALL_LANES = Mask(0xFFFF)


@inlined
def trace_rings(
    items: Items, sight: Sight, item: int, mapping: Mapping, first: int, stop: int, outlines: Outlines, tracer: Tracer
) -> None:
    """Add the chains of these points of an item. If they are not all of it, they start and end on its outline."""
    frame, view, at, point = sight.frame, sight.region, tracer.cursors[POINT], first
    guard = -_GUARD, -_GUARD, frame.columns * TILE + _GUARD, frame.rows * TILE + _GUARD
    is_own = items.shapes[unsigned(item)] != COPY
    curved, surveyed = (
        is_own & items.style_table[unsigned(items.styles[unsigned(item)])].lowered,
        len(sight.extents.gaps),
    )
    while point + 1 < stop:
        if is_own and surveyed and (point > first or first == items.offsets[unsigned(item)]):
            point = past_unseen_rings(sight.extents, sight.scope.box, point, stop)
        start, group = at, -1
        while point + 1 < stop and not _has_gap(items, point):
            start, at = with_room(outlines, tracer, view, start, at)
            end = point
            if is_own and surveyed and point >> GROUP_BITS != group:
                end = last_unseen(sight.extents, sight.scope.box, point, stop)
                while curved and items.radii[unsigned(end)] < 0:
                    end -= 1
                group = end >> GROUP_BITS
            if end == point:
                lanes, at = _step(items, sight, mapping, guard, curved, point, stop, outlines, tracer, at)
                if lanes:
                    point += lanes
                    continue
            point, start, at = _far_step(items, sight, item, mapping, guard, point, end, outlines, tracer, start, at)
        at, point = cut_chains(outlines, tracer, view, start, at), point + 1
    tracer.cursors[POINT] = at


@inlined
def _has_gap(items: Items, point: int) -> bool:
    """Is this point one, or the next?"""
    a, b = items.points[unsigned(point)], items.points[unsigned(point + 1)]
    return math.isnan(a[0] + a[1]) | math.isnan(b[0] + b[1])


@inlined
def _leading(lanes: Mask) -> Mask:
    return lanes & ~(lanes + ONE)


@inlined
def _step(
    items: Items,
    sight: Sight,
    mapping: Mapping,
    guard: Bounds,
    curved: bool,
    point: int,
    stop: int,
    outlines: Outlines,
    tracer: Tracer,
    at: int,
) -> tuple[int, int]:
    """Write from `point` on, which goes to `at`. Gives how many points it advanced, perhaps none, and the new `at`."""
    for line in range(4):
        prefetch(items.points, 2 * point + 256 + 8 * line)
    (x, y), (left, top, right, bottom) = map_points(items.points, point, mapping), sight.region
    radii = load_singles(items.radii, point) if curved else splat(0.0)
    real = ~(ALL_BLOCKS << Mask(min(stop - point, 16))) & below(vabs(x) + vabs(y), 1e30)
    controls = below(radii, 0.0) & real
    unseen = _leading(real & below(x, left - 1)) | _leading(real & below(right + 1, x))
    unseen |= _leading(real & below(y, top - 1)) | _leading(real & below(bottom + 1, y))
    near = real & below(vabs(x - (guard[0] + guard[2]) / 2), (guard[2] - guard[0]) / 2 - 1)
    near &= below(vabs(y - (guard[1] + guard[3]) / 2), (guard[3] - guard[1]) / 2 - 1)
    if near == _ALL_LANES and not unseen | controls:  # the commonest case, so that the next step need not wait
        return signed(CHAIN), _put_all(outlines, at, x, y) + CHAIN
    if unseen & ~controls > ONE:
        last = highest_bit(unseen & ~controls)
        _put_all(outlines, at, vmin(vmax(x, guard[0]), guard[2]), vmin(vmax(y, guard[1]), guard[3]))
        _put(outlines, at + 1, (outlines.xs[unsigned(at + last)], outlines.ys[unsigned(at + last)]))
        return last, at + 1
    corners = _leading(near) & ~controls
    if corners <= ONE:
        return signed(0), at
    if not controls:
        return highest_bit(corners), _put_all(outlines, at, x, y) + highest_bit(corners)
    too_long, rational = measure_curves(tracer.curves, sight.frame, sight.scope.detail, x, y, radii)
    starts = corners & ~(ONE << Mask(highest_bit(corners)))
    while too_long & starts:  # a branch, so that the next step need not wait for the roots
        corners, starts = starts, starts & ~(ONE << Mask(highest_bit(starts)))
    return highest_bit(corners), put_chords(tracer.curves, starts, highest_bit(corners), rational, outlines, at)


@inlined
def _put_all(outlines: Outlines, at: int, x: Lanes, y: Lanes) -> int:
    store(outlines.xs, at, x)
    store(outlines.ys, at, y)
    return at


@inlined
def _put(outlines: Outlines, at: int, point: Point) -> int:
    outlines.xs[unsigned(at)], outlines.ys[unsigned(at)] = point
    return at


@helper
def _far_step(
    items: Items,
    sight: Sight,
    item: int,
    mapping: Mapping,
    guard: Bounds,
    point: int,
    end: int,
    outlines: Outlines,
    tracer: Tracer,
    start: int,
    at: int,
) -> tuple[int, int, int]:
    """In float64: the chord to `end`, or one segment if that is `point`. Gives its end, and `start` and `at`."""
    points, trace, turns = items.points, tracer.trace, signed(0)
    if end == point and items.radii[point + 1] < 0:
        piece, end = curve_from(items, point, IDENTITY)
        turns = min(flatten(piece, 0.0, NO_PEN, sight.scope, tracer.pieces, trace, turns), len(trace)) - 1
    end = max(end, point + 1)
    if not turns and points[end, 0] == points[point, 0] and points[end, 1] == points[point, 1]:
        return end, start, at
    a = finitely_mapped(items, sight.frame, item, mapping, points[point, 0], points[point, 1])
    _put(outlines, at, clamped(a, guard))
    for turn in range(turns + 1):
        x, y = (trace[turn, X], trace[turn, Y]) if turn < turns else (points[end, 0], points[end, 1])
        b = finitely_mapped(items, sight.frame, item, mapping, x, y)
        start, at = with_room(outlines, tracer, sight.region, start, at)
        if a != clamped(a, guard) or b != clamped(b, guard):
            for corner in drawn_in(a, b, guard):
                at = _put(outlines, at + 1, corner)
        a, at = b, _put(outlines, at + 1, clamped(b, guard))
    return end, start, at
