"""Strokes whose width changes, as outlines with few points.

Points that make no difference are passed over. The rest become a ring: forward along the left side, and back along the
right. At a slight bend a side has one corner. At a sharp one it follows the disc's arc on the outside, and goes through
the centre on the inside. Rings may cross themselves, but all wind one way, so the non-zero rule fills just the stroke.
"""

import cmath
import math

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, Vector, helper, inlined, kernel

MOVE, LINE, FIRST_CONTROL, SECOND_CONTROL, CURVE = range(5)  # what a point of an outline is
_MOST_ERROR, _ERROR_A_RADIUS = 0.04, 0.06  # 96ths of an inch: an eighth of a dot at 300 dpi. Less for a thin stroke
_MOST_PASSED = 32  # points in a row, since each is tried against every chord
_SHARP = 2.0  # radians
_LONGEST_RING = 128  # points of the stroke, so that a path of any length can be parted between rings


def taper_outlines(points: Array, radii: Array, joined: Array, spans: Array) -> tuple[Array, Array]:
    """Give the outlines of strokes, each a first point and a stop: rows of x, y and what the point is; and where each
    stroke's rows end.

    `joined` flags the points that are joined to the one before.
    """
    discs, room = np.ascontiguousarray(np.c_[points, radii]), 3 * int(np.ptp(spans, axis=1).sum()) + 16 * len(spans)
    kept, ends = np.empty(_LONGEST_RING, np.int64), np.empty(len(spans), np.int64)
    while (needed := _outline(discs, joined, spans, kept, out := np.empty((room, 3)), ends)) > room:
        room = needed
    return out[:needed], ends


@kernel
def _outline(
    discs: Matrix[np.float64],
    joined: Vector[np.bool_],
    spans: Matrix[np.int64],
    kept: Vector[np.int64],
    out: Matrix[np.float64],
    ends: Vector[np.int64],
) -> int:
    """Gives the number of rows that it needs, which may be more than `out` has."""
    count = 0
    for stroke, span in enumerate(spans):
        point, stop, widest = span[0], span[1], 0.0
        for at in range(point, stop):
            widest = max(widest, discs[at, 2])
        error = min(_MOST_ERROR, _ERROR_A_RADIUS * widest)
        while point < stop:
            length, point = _keep(discs, joined, point, stop, error, kept)
            if length > 1:
                start, count = count, _side(discs, kept, 0, length - 1, error, out, count)
                count = _side(discs, kept, length - 1, 0, error, out, count)
            elif discs[kept[0], 2] > 0:
                start, count = count, _arc(out, count, discs[kept[0]], 0.0, 2 * math.pi)
            else:
                continue
            if start < len(out):
                out[start, 2] = MOVE
        ends[stroke] = count
    return count


@helper
def _keep(discs: Array, joined: Array, first: int, stop: int, error: float, kept: Array) -> tuple[int, int]:
    """Note the points of the next ring. Gives their number, and the first point of the ring after it."""
    length, kept[0], point = 1, first, first + 1
    while point < stop and joined[point]:
        last = kept[length - 1]
        gap, growth = abs(_place(discs[point]) - _place(discs[last])), discs[point, 2] - discs[last, 2]
        if gap + abs(growth) > error / 2:
            if gap <= abs(growth):  # one disc lies in the other, so the sides end there
                return length, point
            before = kept[max(length - 2, 0)]
            if length > 1 and point - before <= _MOST_PASSED and _is_straight(discs, before, point, error):
                length -= 1
            elif length == len(kept):
                return length, last
            kept[length], length = point, length + 1
        point += 1
    return length, point


@inlined
def _is_straight(discs: Array, first: int, last: int, error: float) -> bool:
    start, step, growth = (
        _place(discs[first]),
        _place(discs[last]) - _place(discs[first]),
        discs[last, 2] - discs[first, 2],
    )
    if not abs(step) > abs(growth) + error / 4:
        return False
    for point in range(first + 1, last):
        way = _place(discs[point]) - start
        share = min(max((way * step.conjugate()).real / (step * step.conjugate()).real, 0.0), 1.0)
        if abs(way - step * share) + abs(discs[point, 2] - discs[first, 2] - growth * share) > error:
            return False
    return True


@helper
def _side(discs: Array, kept: Array, first: int, last: int, error: float, out: Array, count: int) -> int:
    """From one end to the other, and the cap there."""
    step, heading, flare, length = 1 if last > first else -1, 0.0, 0.0, 0.0
    for at in range(first, last, step):
        disc, way = discs[kept[at]], _place(discs[kept[at + step]]) - _place(discs[kept[at]])
        new_heading, new_flare = cmath.phase(way), math.asin((discs[kept[at + step], 2] - disc[2]) / abs(way))
        bend = new_heading - heading - 2 * math.pi * math.floor((new_heading - heading) / (2 * math.pi) + 0.5)
        start = heading - math.pi / 2 - flare
        sweep = (math.pi if abs(bend) > math.pi - 1e-9 else bend) - new_flare + flare
        miter = disc[2] / math.cos(min(abs(sweep), _SHARP) / 2)
        is_slight = (
            miter - disc[2] <= error if sweep >= 0 else miter * math.sin(-sweep / 2) <= min(length, abs(way)) / 2
        )
        if at == first:
            pass
        elif is_slight and abs(sweep) < _SHARP:
            count = _put(out, count, _place(disc) + cmath.rect(miter, start + sweep / 2), LINE)
        elif sweep > 0:
            count = _arc(out, count, disc, start, sweep)
        else:
            count = _put(out, _put(out, count, _place(disc) + cmath.rect(disc[2], start), LINE), _place(disc), LINE)
            count = _put(out, count, _place(disc) + cmath.rect(disc[2], start + sweep), LINE)
        heading, flare, length = new_heading, new_flare, abs(way) * math.cos(new_flare)
    return _arc(out, count, discs[kept[last]], heading - math.pi / 2 - flare, math.pi + 2 * flare)


@helper
def _arc(out: Array, count: int, disc: Array, start: float, sweep: float) -> int:
    """A cubic for half a circle is off by 2% of the radius, which does for a thin stroke."""
    parts = max(math.ceil(sweep / (1.05 * math.pi if 0.03 * disc[2] < _MOST_ERROR else 1.7)), 1)
    pull, spoke = 4j / 3 * math.tan(sweep / parts / 4), cmath.rect(disc[2], start)
    count = _put(out, count, _place(disc) + spoke, LINE)
    for part in range(parts):
        count = _put(out, count, _place(disc) + spoke * (1 + pull), FIRST_CONTROL)
        spoke = cmath.rect(disc[2], start + sweep * (part + 1) / parts)
        count = _put(
            out, _put(out, count, _place(disc) + spoke * (1 - pull), SECOND_CONTROL), _place(disc) + spoke, CURVE
        )
    return count


@inlined
def _place(disc: Array) -> complex:
    return complex(disc[0], disc[1])


@inlined
def _put(out: Array, count: int, place: complex, kind: int) -> int:
    if count < len(out):
        out[count, 0], out[count, 1], out[count, 2] = place.real, place.imag, kind
    return count + 1
