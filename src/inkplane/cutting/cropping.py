"""Strokes and fills cut down to a box, all at once. Curves stay curves, and inside the box nothing looks different.

run      the points between two gaps. A cubic's two control points have a negative radius.
segment  a line or a cubic of a run. The lines through the box's sides part it into *stretches*, each inside or outside.

A stroke loses the stretches outside. A fill's are pressed onto the box's sides, which changes no winding inside.
"""

import math

import numpy as np

from inkplane.cutting.splicing import replaced
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.columns import CLOSED, STROKE, Items
from inkplane.items.contents import Contents
from inkplane.items.style import TINTS
from inkplane.jit import Matrix, Vector, helper, inlined, kernel

_X, _Y, _RADIUS, _PLACE = range(4)  # of a row that is given. Its place counts in all the picture's points
_ALL, _NOT_THE_FIRST, _ONLY_THE_FIRST = range(3)  # of a segment's stretches
_MOST_CUTS = 14  # both ends, and three crossings of each side
_HALVINGS = 60

Cubic = tuple[complex, complex, complex, complex]


def cropped(contents: Contents, kept: Array, which: Array, boxes: Array) -> Contents:
    """Give the items flagged as `kept`, with the centre lines or outlines of some of them cut down to a box each."""
    items, kept, lengths = contents.items, kept.copy(), np.empty(len(which), np.int64)
    room = int((items.offsets[which + 1] - items.offsets[which]).sum()) + 8 * len(which)
    while (needed := _crop(items, which, boxes, np.empty(_MOST_CUTS), rows := np.empty((room, 4)), lengths)) > room:
        room = 2 * needed
    rows, kept[which] = rows[: lengths.sum()], False
    is_tinted = np.repeat(items.style_table["paint"][items.styles[which]] == TINTS, lengths)
    places = (rows[:, _PLACE] + np.repeat(items.paints[which] - items.offsets[which], lengths))[is_tinted]
    before, after = (items.tints[rounded(places).astype(np.int64)] for rounded in (np.floor, np.ceil))
    tints = before + (after - before) * (places % 1)[:, None]
    new = {"lengths": lengths, "points": rows[:, :2], "radii": rows[:, _RADIUS], "tints": tints}
    return replaced(contents, kept, which, new)


def lie_within(contents: Contents, which: Array, boxes: Array) -> Array:
    """Say for each of some strokes or fills whether its centre line or outline stays inside its box."""
    _lie_within(contents.items, which, boxes, np.empty(_MOST_CUTS), within := np.ones(len(which), bool))
    return within


@kernel
def _lie_within(
    items: Items, which: Vector[np.int64], boxes: Matrix[np.float64], cuts: Vector[np.float64], within: Vector[np.bool_]
) -> None:
    for at, item in enumerate(which):
        box, stop = (boxes[at, 0], boxes[at, 1], boxes[at, 2], boxes[at, 3]), items.offsets[item + 1]
        for point in range(items.offsets[item], stop):
            if (
                within[at]
                and items.radii[point] >= 0
                and not math.isnan(items.points[point, 0] + items.points[point, 1])
            ):
                is_curve = (
                    point + 3 < stop and items.radii[point + 1] < 0 and not math.isnan(items.points[point + 1, 0])
                )
                within[at] = _is_within(items, point, box, cuts) if is_curve else _is_inside(_point(items, point), box)


@kernel
def _crop(
    items: Items,
    which: Vector[np.int64],
    boxes: Matrix[np.float64],
    cuts: Vector[np.float64],
    out: Matrix[np.float64],
    lengths: Vector[np.int64],
) -> int:
    """Gives the most rows that it needed. The result is whole only if `out` has so many."""
    count = most = 0
    for at, item in enumerate(which):
        box, start, first = (boxes[at, 0], boxes[at, 1], boxes[at, 2], boxes[at, 3]), count, items.offsets[item]
        for stop in range(first, items.offsets[item + 1] + 1):
            is_end = stop == items.offsets[item + 1]
            if not (is_end or math.isnan(items.points[stop, 0] + items.points[stop, 1])):
                continue
            if stop > first and items.shapes[item] == STROKE:
                count = _crop_line(
                    items, first, stop, not is_end and items.radii[stop] == CLOSED, box, cuts, out, count
                )
            elif stop > first:
                count = _crop_ring(items, first, stop, box, cuts, out, count)
            first, most = stop + 1, max(most, count)
        lengths[at] = count - start
    return most


@helper
def _crop_line(
    items: Items, first: int, stop: int, is_closed: bool, box: Bounds, cuts: Array, out: Array, count: int
) -> int:
    leaves = first  # the start of the first segment that is not wholly inside
    while leaves < stop - 1 and _is_within(items, leaves, box, cuts):
        leaves = _next(items, leaves)
    if leaves == stop - 1:
        if not _is_inside(_point(items, first), box):
            return count
        for point in range(first, stop):
            count = _put(out, count, _point(items, point), items.radii[point], point)
        return _put_gap(out, count, CLOSED if is_closed else 0.0, first)
    # A closed run is begun where it leaves the box, so that its first point keeps its join.
    begin = leaves if is_closed else first
    point, is_open, part = begin, False, _NOT_THE_FIRST if is_closed else _ALL
    while True:
        count, is_open = _add_stretches(items, point, part, is_open, box, cuts, out, count)
        point = _next(items, point)
        if part == _ONLY_THE_FIRST or (point == stop - 1 and not is_closed):
            return _put_gap(out, count, 0.0, first) if is_open else count
        point = first if point == stop - 1 else point
        part = _ONLY_THE_FIRST if point == begin else _ALL


@helper
def _add_stretches(
    items: Items, point: int, part: int, is_open: bool, box: Bounds, cuts: Array, out: Array, count: int
) -> tuple[int, bool]:
    """Those of a stroke's segment that are inside. A run is *open* while its last row is where the next begins."""
    curve, is_turned, stretches = _part(items, point, box, cuts)
    end, has_left = _next(items, point), False
    for stretch in range(stretches):
        a, b = _stretch(cuts, stretch, stretches, is_turned)
        if not _is_inside(_at(curve, (a + b) / 2, end - point), box):
            count, is_open, has_left = _put_gap(out, count, 0.0, point) if is_open else count, False, True
        elif part == _ALL or has_left == (part == _NOT_THE_FIRST):
            for share in (a, b):
                along = 1 - share if is_turned else share
                radius = items.radii[point] + (items.radii[end] - items.radii[point]) * along
                if share == b:
                    count = _put_controls(out, count, curve, a, b, point) if end - point > 1 else count
                if share == b or not is_open:
                    count = _put(out, count, _at(curve, share, end - point), radius, point + along * (end - point))
            is_open = True
    return count, is_open


@helper
def _crop_ring(items: Items, first: int, stop: int, box: Bounds, cuts: Array, out: Array, count: int) -> int:
    start, point, enters = count, first, False
    count = _put(out, count, _pressed(_point(items, first), box), 0.0, first)
    while point < stop - 1:
        (curve, is_turned, stretches), end = _part(items, point, box, cuts), _next(items, point)
        for stretch in range(stretches):
            a, b = _stretch(cuts, stretch, stretches, is_turned)
            place = _pressed(_at(curve, b, end - point), box)
            if _is_inside(_at(curve, (a + b) / 2, end - point), box):
                count, enters = _put_controls(out, count, curve, a, b, point) if end - point > 1 else count, True
            elif start + 2 <= count <= len(out) and _runs_on(out[count - 2], out[count - 1], place, box):
                count -= 1
            count = _put(out, count, place, 0.0, point)
        point = end
    if not enters and count <= len(out):  # then it surrounds the box, or adds nothing
        area = 0.0
        for row in range(start, count - 1):
            area += (out[row + 1, _X] - out[row, _X]) * (out[row + 1, _Y] + out[row, _Y] - 2 * box[1]) / 2
        if abs(area) < (box[2] - box[0]) * (box[3] - box[1]) / 2:
            return start
    return _put_gap(out, count, CLOSED, first)


@inlined
def _runs_on(a: Array, b: Array, place: complex, box: Bounds) -> bool:
    """Do two rows and a place lie along one side of the box, so that the middle one can go?"""
    near, upright, level = 1e-9 * (box[2] - box[0] + box[3] - box[1]), False, False
    for side in (box[0], box[2]):
        upright |= max(abs(a[_X] - side), abs(b[_X] - side), abs(place.real - side)) <= near
    for side in (box[1], box[3]):
        level |= max(abs(a[_Y] - side), abs(b[_Y] - side), abs(place.imag - side)) <= near
    return a[_RADIUS] >= 0 and (upright or level)


@helper
def _is_within(items: Items, point: int, box: Bounds, cuts: Array) -> bool:
    (curve, _, stretches), steps = _part(items, point, box, cuts), _next(items, point) - point
    is_inside = True
    for stretch in range(stretches):
        is_inside &= _is_inside(_at(curve, (cuts[stretch] + cuts[stretch + 1]) / 2, steps), box)
    return is_inside


@helper
def _part(items: Items, point: int, box: Bounds, cuts: Array) -> tuple[Cubic, bool, int]:
    """A segment from its end that is nearer to the box, where floats are finer; whether that turns it; and how many
    stretches it has. `cuts` gets their ends, in order."""
    end, middle = _next(items, point), complex(box[0] / 2 + box[2] / 2, box[1] / 2 + box[3] / 2)
    curve = _point(items, point), _point(items, point + 1), _point(items, end - 1), _point(items, end)
    is_turned, count, cuts[0] = abs(curve[3] - middle) < abs(curve[0] - middle), 1, 0.0
    if is_turned:
        curve = curve[3], curve[2], curve[1], curve[0]
    for side in range(4):
        a, b = _offset(curve[0], side, box), _offset(curve[1], side, box)
        c, d = _offset(curve[2], side, box), _offset(curve[3], side, box)
        if end - point > 1 and min(a, b, c, d) < 0 < max(a, b, c, d):
            count = _add_roots((a, b, c, d), cuts, count)
        elif end - point == 1 and min(a, d) < 0 < max(a, d):
            count = _add_cut(cuts, count, a / 2 / (a / 2 - d / 2))
    cuts[count] = 1.0
    return curve, is_turned, count


@helper
def _add_roots(values: tuple[float, float, float, float], cuts: Array, count: int) -> int:
    """Of a cubic with these control values. Between the roots of its slope, it has one at most."""
    a, b, c, d = values
    square, linear, constant = d - 3 * c + 3 * b - a, 2 * (a - 2 * b + c), b - a
    half = -(linear + math.copysign(math.sqrt(max(linear * linear - 4 * square * constant, 0.0)), linear)) / 2
    one, other = half / square if square else 0.0, constant / half if half else 0.0
    one, other, curve = one if 0 < one < 1 else 0.0, other if 0 < other < 1 else 0.0, (a + 0j, b + 0j, c + 0j, d + 0j)
    for low, high in ((0.0, min(one, other)), (min(one, other), max(one, other)), (max(one, other), 1.0)):
        starts_below = _at(curve, low, 3).real < 0
        if starts_below != (_at(curve, high, 3).real < 0):
            for _ in range(_HALVINGS):
                middle = (low + high) / 2
                low, high = (middle, high) if (_at(curve, middle, 3).real < 0) == starts_below else (low, middle)
            count = _add_cut(cuts, count, high)
    return count


@inlined
def _add_cut(cuts: Array, count: int, share: float) -> int:
    if not 0 < share < 1 or count == len(cuts) - 1:
        return count
    for at in range(count):
        if cuts[at] == share:
            return count
    at = count
    while cuts[at - 1] > share:
        cuts[at], at = cuts[at - 1], at - 1
    cuts[at] = share
    return count + 1


@inlined
def _stretch(cuts: Array, stretch: int, stretches: int, is_turned: bool) -> tuple[float, float]:
    if is_turned:
        return cuts[stretches - stretch], cuts[stretches - stretch - 1]
    return cuts[stretch], cuts[stretch + 1]


@inlined
def _mixed(a: complex, b: complex, share: float) -> complex:
    return complex(a.real * (1 - share) + b.real * share, a.imag * (1 - share) + b.imag * share)


@helper
def _blossom(curve: Cubic, r: float, s: float, t: float) -> complex:
    a, b, c = _mixed(curve[0], curve[1], r), _mixed(curve[1], curve[2], r), _mixed(curve[2], curve[3], r)
    return _mixed(_mixed(a, b, s), _mixed(b, c, s), t)


@inlined
def _at(curve: Cubic, share: float, steps: int) -> complex:
    """`steps` is from its first point to its last: 1 for a line."""
    return _mixed(curve[0], curve[3], share) if steps == 1 else _blossom(curve, share, share, share)


@inlined
def _offset(place: complex, side: int, box: Bounds) -> float:
    return (place.imag if side & 1 else place.real) - box[side]


@inlined
def _is_inside(place: complex, box: Bounds) -> bool:
    return box[0] <= place.real <= box[2] and box[1] <= place.imag <= box[3]


@inlined
def _pressed(place: complex, box: Bounds) -> complex:
    return complex(min(max(place.real, box[0]), box[2]), min(max(place.imag, box[1]), box[3]))


@inlined
def _point(items: Items, point: int) -> complex:
    return complex(items.points[point, 0], items.points[point, 1])


@inlined
def _next(items: Items, point: int) -> int:
    return point + (3 if items.radii[point + 1] < 0 else 1)


@inlined
def _put(out: Array, count: int, place: complex, radius: float, source: float) -> int:
    if count < len(out):
        out[count, _X], out[count, _Y], out[count, _RADIUS], out[count, _PLACE] = place.real, place.imag, radius, source
    return count + 1


@inlined
def _put_gap(out: Array, count: int, mark: float, source: int) -> int:
    return _put(out, count, complex(math.nan, math.nan), mark, source)


@inlined
def _put_controls(out: Array, count: int, curve: Cubic, a: float, b: float, source: int) -> int:
    count = _put(out, count, _blossom(curve, a, a, b), -1.0, source)
    return _put(out, count, _blossom(curve, a, b, b), -1.0, source)
