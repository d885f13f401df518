"""Curves become straight pieces, finely only where that shows.

A point with a negative radius is a *control point*, and the radius is minus its weight. Two in a row
make a cubic. One alone makes a conic: a quadratic if its weight is 1, and else an arc of an ellipse,
which is exact at any zoom. Both are handled as cubics in homogeneous coordinates (w x, w y, w).

piece  part of a curve: its four control points, and how often it has been halved.
"""

import math

from inkplane.jit import helper, inlined, unsigned
from inkplane.picture.arguments import Array
from inkplane.picture.items import Items
from inkplane.picture.lowering.layout import (
    DEEPEST_SPLIT,
    FOR_BOUNDS,
    FOR_EXPORT,
    NOWHERE,
    Affine,
    Scope,
    Work,
    grown,
    misses,
    moved,
    put,
)

Weighted = tuple[float, float, float]
Piece = tuple[Weighted, Weighted, Weighted, Weighted]

# Pixels from a chord to its arc. Corners are then moved out by two thirds of that, so that the chords
# lie as much outside as inside, and the error is at most 0.08.
_SAG = 0.11
_MOST_CHORDS = 48  # for one piece. One that needs more is halved, so that parts out of view are found
_BOUNDS_SAG = 1e-6  # of a curve's size


@inlined
def trace_item(
    items: Items, item: int, affine: Affine, radius: float, reaches: tuple[float, float], scope: Scope, work: Work
) -> int:
    """The item's points through `affine`, into `work.trace`. Gives their number.

    They get `radius`, unless that is negative. `reaches` are how far from the line its ink may
    extend, and how far it surely does.
    """
    count, point, stop = 0, items.offsets[unsigned(item)], items.offsets[unsigned(item + 1)]
    while point < stop:
        x, y, weight = _weighted(items, point, affine)
        if items.radii[unsigned(point)] >= 0:
            count = put(work.trace, count, x, y, items.radii[unsigned(point)] if radius < 0 else radius)
            point += 1
            continue
        start, first, second = _weighted(items, point - 1, affine), (x, y, weight), _weighted(items, point + 1, affine)
        if items.radii[unsigned(point + 1)] < 0:
            piece, point = (start, first, second, _weighted(items, point + 2, affine)), point + 2
        else:
            piece, point = (start, _mix(start, first, 2 / 3), _mix(second, first, 2 / 3), second), point + 1
        own = items.radii[unsigned(point)] if radius < 0 else radius
        if scope.purpose != FOR_EXPORT:
            count = _flatten(piece, own, reaches, scope, work, count)
        elif weight == 1:
            count = _add_cubic(work.trace, count, _plain(piece[1]), _plain(piece[2]), _plain(piece[3]), own)
        else:
            count = _add_arc(work.trace, count, _plain(start), _plain(first), _plain(second), weight, own)
        point += 1
    return count


@inlined
def _add_cubic(trace: Array, count: int, first: complex, second: complex, end: complex, radius: float) -> int:
    count = put(trace, put(trace, count, first.real, first.imag, -1.0), second.real, second.imag, -1.0)
    return put(trace, count, end.real, end.imag, radius)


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
def _mix(a: Weighted, b: Weighted, share: float) -> Weighted:
    return a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, a[2] + (b[2] - a[2]) * share


@inlined
def _plain(point: Weighted) -> complex:
    return complex(point[0] / point[2], point[1] / point[2])


@inlined
def _size(vector: complex) -> float:
    size = math.sqrt(vector.real * vector.real + vector.imag * vector.imag)
    return size if 1e-150 < size < 1e150 else abs(vector.real) + abs(vector.imag)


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
def _flatten(piece: Piece, radius: float, reaches: tuple[float, float], scope: Scope, work: Work, count: int) -> int:
    """Add all of its points but the first."""
    waiting, depth, sag = 0, 0.0, _SAG / scope.detail
    while True:
        a, b, c, d = _plain(piece[0]), _plain(piece[1]), _plain(piece[2]), _plain(piece[3])
        if scope.purpose == FOR_BOUNDS and not depth:
            sag = _BOUNDS_SAG * (_size(b - a) + _size(c - b) + _size(d - c))
        bend = max(_size((a - b) + (c - b)), _size((b - c) + (d - c))) * (1.0 if piece[1][2] == 1 else 1.15)
        chords = math.sqrt(0.75 * bend / max(sag, 4e-15 * _size(a)))  # Wang's bound, and no finer than float64
        if not (chords > 1 and depth < DEEPEST_SPLIT and _matters(a, b, c, d, reaches, scope)):
            count = put(work.trace, count, d.real, d.imag, radius)
        elif chords <= _MOST_CHORDS:
            count = _add_chords(piece, math.ceil(chords), radius, scope.purpose != FOR_BOUNDS, work.trace, count)
        else:
            ab, bc, cd = _mix(piece[0], piece[1], 0.5), _mix(piece[1], piece[2], 0.5), _mix(piece[2], piece[3], 0.5)
            abc, bcd = _mix(ab, bc, 0.5), _mix(bc, cd, 0.5)
            middle, depth = _mix(abc, bcd, 0.5), depth + 1
            _push(work.pieces, waiting, (middle, bcd, cd, piece[3]), depth)
            piece, waiting = (piece[0], ab, abc, middle), waiting + 1
            continue
        if not waiting:
            return count
        waiting -= 1
        piece, depth = _pop(work.pieces, waiting)


@inlined
def _matters(a: complex, b: complex, c: complex, d: complex, reaches: tuple[float, float], scope: Scope) -> bool:
    """Could the edge of the ink along a piece with this hull come into view?"""
    hull, (left, top, right, bottom) = NOWHERE, scope.box
    for point in (a, b, c, d):
        hull = grown(hull, point.real, point.imag, 0.0)
    if misses(hull, scope.box, reaches[0]):
        return False
    if not reaches[0] > right - left:
        return True
    # A stroke wider than the view: go by the circles around both.
    apart = _size(complex(hull[0] + hull[2] - left - right, hull[1] + hull[3] - top - bottom)) / 2
    slack = (_size(complex(hull[2] - hull[0], hull[3] - hull[1])) + _size(complex(right - left, bottom - top))) / 2
    return reaches[1] - slack < apart < reaches[0] + slack


@inlined
def _add_chords(piece: Piece, chords: int, radius: float, centred: bool, trace: Array, count: int) -> int:
    step = 1 / chords
    outward = step * step / 12 if centred else 0.0  # times the second derivative
    x, y, w = _powers(piece, 0, outward), _powers(piece, 1, outward), _powers(piece, 2, outward)
    rational = piece[1][2] != 1 or piece[0][2] != 1
    for chord in range(1, chords):
        t = chord * step
        share = 1 / _value(w, t) if rational else 1.0
        count = put(trace, count, _value(x, t) * share, _value(y, t) * share, radius)
    end = _plain(piece[3])
    return put(trace, count, end.real, end.imag, radius)


@inlined
def _powers(piece: Piece, axis: int, outward: float) -> tuple[float, float, float, float]:
    """One coordinate as a polynomial, less `outward` times its second derivative."""
    a, b, c, d = piece[0][axis], piece[1][axis], piece[2][axis], piece[3][axis]
    square, cube = 3 * ((a - b) + (c - b)), (d - a) + 3 * (b - c)
    return a - 2 * square * outward, 3 * (b - a) - 6 * cube * outward, square, cube


@inlined
def _value(powers: tuple[float, float, float, float], t: float) -> float:
    return powers[0] + t * (powers[1] + t * (powers[2] + t * powers[3]))
