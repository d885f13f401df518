"""Stage one: an item's points become a trace, and its curves straight pieces, finely only where that shows.

A point with a negative radius is a *control point*, and the radius is minus its weight. Two in a row
make a cubic. One alone makes a conic: a quadratic if its weight is 1, and else an arc of an ellipse,
which is exact at any zoom. Both are handled as cubics in homogeneous coordinates (w x, w y, w).

piece  part of a curve: its four control points, and how often it has been halved.
"""

import math
from typing import NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.items.boxes import NOWHERE, grown, misses
from inkplane.items.columns import CLOSED, Items
from inkplane.items.transform import Affine, moved
from inkplane.jit import helper, inlined, unsigned
from inkplane.lowering.layout import (
    ARC,
    DEEPEST_SPLIT,
    FOR_BOUNDS,
    FOR_EXPORT,
    TINT,
    Scope,
    Work,
    place_of,
    put,
    put_between,
    put_gap,
    scaled,
    size_of,
)

Weighted = tuple[float, float, float]
Piece = tuple[Weighted, Weighted, Weighted, Weighted]
Powers = tuple[float, float, float, float]

# Pixels from a chord to its arc. Corners are then moved out by two thirds of that, so that the chords
# lie as much outside as inside, and the error is at most 0.08.
SAG = 0.11
_OUTLINE_SAG = 0.05  # where the corners must stay on the curve
_FINEST_SAG = 1e-11  # of a stroke's reach: a hundredth of a pixel at a billion pixels wide
THIN = 0.5  # pixels from the line to the furthest ink, miters included
_FEW_CHORDS = 6  # quicker to make than to find out whether they show
MOST_CHORDS = 48  # for one piece. One that needs more is halved, so that parts out of view are found
CONIC_BEND = 1.15  # how much more a conic may bend than its control points show
_MOST_SPLITS = 2**14  # for one curve. Only numbers that have lost all their digits ask for more
_BOUNDS_SAG = 1e-6  # of a curve's size
_MEASURED_DEPTH = 3  # a dashed curve is halved so often even out of view, so that its length is right to 1e-7
_GAUSS = (0.5 - math.sqrt(0.15), 5 / 18), (0.5, 8 / 18), (0.5 + math.sqrt(0.15), 5 / 18)  # Legendre's three points


class Pen(NamedTuple):
    """What a trace is for."""

    radius: float  # for all its points; negative to take their own, times `scale`
    scale: float
    reach: float  # how far from the line its ink may extend
    sure: float  # and how far it surely does
    swept: bool  # a curve inks only what lies along its normals, but at its ends
    outlined: bool  # so curves need true directions at their ends
    measured: bool  # and true lengths
    closed: bool
    first_tint: int  # or -1


NO_PEN = Pen(0.0, 1.0, 0.0, 0.0, False, False, False, False, -1)  # for what is filled


@inlined
def trace_item(items: Items, item: int, affine: Affine, pen: Pen, scope: Scope, work: Work) -> int:
    """Give the item's points through `affine`, into `work.traced`. Gives the number of rows."""
    trace, first, stop = work.traced, items.offsets[unsigned(item)], items.offsets[unsigned(item + 1)]
    count, point, run = 0, first, 0
    while point < stop:
        own, (x, y, weight) = items.radii[unsigned(point)], _weighted(items, point, affine)
        if math.isnan(x + y):
            count = _end_run(trace, run, count, pen.closed or own == CLOSED)
            run = count
        elif own >= 0:
            if pen.first_tint >= 0 and count < len(trace):
                for channel in range(4):
                    trace[count, TINT + channel] = items.tints[pen.first_tint + point - first, channel]
            count = put(trace, count, complex(x, y), own * pen.scale if pen.radius < 0 else pen.radius, 0.0)
        else:
            piece, point = curve_from(items, point - 1, affine)
            radius = items.radii[unsigned(point)] * pen.scale if pen.radius < 0 else pen.radius
            total = _plain(piece[0]) + _plain(piece[1]) + _plain(piece[2]) + _plain(piece[3])
            if math.isnan(abs(total.real) + abs(total.imag)):
                count = run = put_gap(trace, count, 0.0)
            elif scope.purpose != FOR_EXPORT:
                count = flatten(piece, radius, pen, scope, work.pieces, trace, count)
            elif weight == 1:
                count = _add_cubic(trace, count, _plain(piece[1]), _plain(piece[2]), _plain(piece[3]), radius)
            else:
                count = _add_arc(
                    trace, count, _plain(piece[0]), _plain((x, y, weight)), _plain(piece[3]), weight, radius
                )
        point += 1
    return _end_run(trace, run, count, True) if pen.closed and count > run else count


@inlined
def curve_from(items: Items, point: int, affine: Affine) -> tuple[Piece, int]:
    """Give the curve that starts at this point, through `affine`, and the point at which it ends."""
    start, control = _weighted(items, point, affine), _weighted(items, point + 1, affine)
    after = _weighted(items, point + 2, affine)
    if items.radii[unsigned(point + 2)] < 0:
        return (start, control, after, _weighted(items, point + 3, affine)), point + 3
    return conic(start, control, after), point + 2


@inlined
def _end_run(trace: Array, first: int, count: int, closed: bool) -> int:
    if not closed or count - first < 2:
        return put_gap(trace, count, 0.0)
    if count > len(trace):
        return count + 2
    if place_of(trace[first]) != place_of(trace[count - 1]):
        count = put_between(trace, count, trace[first], trace[first], 1.0)
    return put_gap(trace, count, CLOSED)


@inlined
def _add_cubic(trace: Array, count: int, first: complex, second: complex, end: complex, radius: float) -> int:
    return put(trace, put(trace, put(trace, count, first, -1.0, 0.0), second, -1.0, 0.0), end, radius, 0.0)


@helper
def _add_arc(
    trace: Array, count: int, start: complex, control: complex, end: complex, weight: float, radius: float
) -> int:
    """As two cubics, for formats that have no conics. A quarter circle is off by 4e-6 of its radius."""
    early, late = start + (control - start) * (weight / (1 + weight)), end + (control - end) * (weight / (1 + weight))
    middle, half_weight = (early + late) * 0.5, math.sqrt((1 + weight) / 2)
    pull = 4 * half_weight / (3 + 3 * half_weight)
    count = _add_cubic(trace, count, start + (early - start) * pull, middle + (early - middle) * pull, middle, radius)
    return _add_cubic(trace, count, middle + (late - middle) * pull, end + (late - end) * pull, end, radius)


@inlined
def _weighted(items: Items, point: int, affine: Affine) -> Weighted:
    x, y = moved(affine, items.points[unsigned(point), 0], items.points[unsigned(point), 1])
    weight = -items.radii[unsigned(point)] if items.radii[unsigned(point)] < 0 else 1.0
    return x * weight, y * weight, weight


@inlined
def conic(start: Weighted, control: Weighted, end: Weighted) -> Piece:
    """Give the four weighted control points of the cubic that equals a quadratic curve, which may be rational."""
    return start, _mix(start, control, 2 / 3), _mix(end, control, 2 / 3), end


@inlined
def _mix(a: Weighted, b: Weighted, share: float) -> Weighted:
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, a[2] + (b[2] - a[2]) * share


@inlined
def _plain(point: Weighted) -> complex:
    return complex(point[0], point[1]) if point[2] == 1 else complex(point[0] / point[2], point[1] / point[2])


@inlined
def _push(pieces: Array, at: int, piece: Piece, depth: float) -> None:
    row = pieces[at]
    for index, point in enumerate(piece):
        row[3 * index], row[3 * index + 1], row[3 * index + 2] = point
    row[12] = depth


@inlined
def _pop(pieces: Array, at: int) -> tuple[Piece, float]:
    row = pieces[at]
    return (
        (row[0], row[1], row[2]),
        (row[3], row[4], row[5]),
        (row[6], row[7], row[8]),
        (row[9], row[10], row[11]),
    ), row[12]


@helper
def flatten(piece: Piece, radius: float, pen: Pen, scope: Scope, pieces: Array, trace: Array, count: int) -> int:
    """Append a cubic to the trace as chords, without its first point. Gives the new count of rows."""
    # A flat end is square to its chord, which in a stroke so thin makes no difference.
    squared = pen.outlined and not pen.reach * scope.detail < THIN
    waiting, depth, sag, begins, splits = 0, 0.0, (_OUTLINE_SAG if squared else SAG) / scope.detail, True, 0
    while True:
        a, b, c, d = _plain(piece[0]), _plain(piece[1]), _plain(piece[2]), _plain(piece[3])
        if scope.purpose == FOR_BOUNDS and not depth:
            sag = _BOUNDS_SAG * (size_of(b - a) + size_of(c - b) + size_of(d - c))
        bend = _longer_size((a - b) + (c - b), (b - c) + (d - c)) * (1.0 if piece[1][2] == 1 else CONIC_BEND)
        finest = max(
            4e-15 * (abs(a.real) + abs(a.imag)), _FINEST_SAG * pen.reach, 1e-300
        )  # the first is what float64 can tell
        chords = math.sqrt(0.75 * bend / max(sag, finest))  # Wang's bound
        may_split = 1 < chords < math.inf and depth < DEEPEST_SPLIT and splits < _MOST_SPLITS
        shows = may_split and (chords < _FEW_CHORDS or _matters(a, b, c, d, begins or not waiting, pen, scope))
        if (chords > MOST_CHORDS and shows) or (pen.measured and may_split and depth < _MEASURED_DEPTH):
            ab, bc, cd = _mix(piece[0], piece[1], 0.5), _mix(piece[1], piece[2], 0.5), _mix(piece[2], piece[3], 0.5)
            abc, bcd = _mix(ab, bc, 0.5), _mix(bc, cd, 0.5)
            middle, depth, splits = _mix(abc, bcd, 0.5), depth + 1, splits + 1
            _push(pieces, waiting, (middle, bcd, cd, piece[3]), depth)
            piece, waiting = (piece[0], ab, abc, middle), waiting + 1
            continue
        first, steps = count, int(np.ceil(chords)) if shows else 1
        step = 1 / steps
        outward = (
            step * step * (1 / 12) if not squared and scope.purpose != FOR_BOUNDS else 0.0
        )  # times the second derivative
        curve, halvings = (_powers(piece, 0, outward), _powers(piece, 1, outward), _powers(piece, 2, outward)), 0
        if squared:  # chords halve toward the curve's ends, until a flat end is true enough
            tilt = pen.reach * bend * step / (max(size_of(b - a) + size_of(c - b) + size_of(d - c), 1e-300) * sag)
            while halvings < 12 and 0.25 * (1 << halvings) < tilt < math.inf:
                halvings += 1
        for halving in range(halvings if begins else 0, 0, -1):
            count = put(trace, count, _point_at(curve, step / (1 << halving)), radius, 1.0)
        for done in range(1, steps):
            count = put(trace, count, _point_at(curve, done * step), radius, 1.0)
        for halving in range(1 + (begins and steps == 1), 0 if waiting else halvings + 1):
            count = put(trace, count, _point_at(curve, 1 - step / (1 << halving)), radius, 1.0)
        count, begins = put(trace, count, d, radius, 1.0), False
        if pen.measured and count <= len(trace):
            _measure(piece, trace, first, count)
        if not waiting:
            if count <= len(trace):
                trace[count - 1, ARC] *= -1
            return count
        waiting -= 1
        piece, depth = _pop(pieces, waiting)


@inlined
def _longer_size(a: complex, b: complex) -> float:
    square = max(a.real * a.real + a.imag * a.imag, b.real * b.real + b.imag * b.imag)
    return math.sqrt(square) if 1e-300 < square < 1e300 else max(size_of(a), size_of(b))


@inlined
def _matters(a: complex, b: complex, c: complex, d: complex, at_an_end: bool, pen: Pen, scope: Scope) -> bool:
    """Could the edge of the ink along a piece with this hull come into view?"""
    hull, (left, top, right, bottom) = NOWHERE, scope.box
    for point in (a, b, c, d):
        hull = grown(hull, point.real, point.imag, 0.0)
    if misses(hull, scope.box, pen.reach):
        return False
    if not pen.reach > right - left:
        return True
    # A stroke wider than the view: go by the circles around both.
    middle, view_radius = complex(left + right, top + bottom) / 2, size_of(complex(right - left, bottom - top)) / 2
    apart = size_of(complex(hull[0] + hull[2], hull[1] + hull[3]) / 2 - middle)
    slack = size_of(complex(hull[2] - hull[0], hull[3] - hull[1])) / 2 + view_radius
    if not pen.sure - slack < apart < pen.reach + slack:
        return False
    ahead = behind = pen.swept and not at_an_end  # of every normal of the piece, the view is
    for leg in (b - a, c - b, d - c):
        heading = scaled(leg, 1 / max(size_of(leg), 1e-300))
        for point in (a, b, c, d):
            along = (middle.real - point.real) * heading.real + (middle.imag - point.imag) * heading.imag
            ahead, behind = ahead & (along > view_radius), behind & (along < -view_radius)
    return not (ahead or behind)


@helper
def _measure(piece: Piece, trace: Array, first: int, stop: int) -> None:
    """Share the piece's true length among its rows, so that dashes lie where they do whatever is in view."""
    x, y, w = _powers(piece, 0, 0.0), _powers(piece, 1, 0.0), _powers(piece, 2, 0.0)
    length = chords = 0.0
    for half in range(2):
        for place, weight in _GAUSS:
            t = (half + place) / 2
            here, heading = complex(_value(x, t), _value(y, t)), complex(_slope(x, t), _slope(y, t))
            length += size_of(heading - scaled(here, _slope(w, t) / _value(w, t))) / _value(w, t) * weight / 2
    for row in range(first, stop):
        trace[row, ARC] = size_of(place_of(trace[row]) - place_of(trace[row - 1]))
        chords += trace[row, ARC]
    for row in range(first, stop):
        trace[row, ARC] = max(trace[row, ARC] * (length / chords) if chords else 0.0, 1e-300)


@inlined
def _powers(piece: Piece, axis: int, outward: float) -> Powers:
    """One coordinate as a polynomial, less `outward` times its second derivative."""
    a, b, c, d = piece[0][axis], piece[1][axis], piece[2][axis], piece[3][axis]
    square, cube = 3 * ((a - b) + (c - b)), (d - a) + 3 * (b - c)
    return a - 2 * square * outward, 3 * (b - a) - 6 * cube * outward, square, cube


@inlined
def _value(powers: Powers, t: float) -> float:
    return powers[0] + t * (powers[1] + t * (powers[2] + t * powers[3]))


@inlined
def _slope(powers: Powers, t: float) -> float:
    return powers[1] + t * (2 * powers[2] + 3 * t * powers[3])


@inlined
def _point_at(curve: tuple[Powers, Powers, Powers], t: float) -> complex:
    return _plain((_value(curve[0], t), _value(curve[1], t), _value(curve[2], t)))
