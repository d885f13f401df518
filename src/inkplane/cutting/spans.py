"""Where along a stroke its discs are clear of an area, cross its edge, or lie wholly inside it.

A *place* along a stroke is a point's index, plus the share of the way to the next point.
"""

import math
from typing import NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, Vector, helper, kernel

CLEAR, CROSSED, INSIDE = range(3)  # how something lies to an area
_HALVINGS = 24


class Spans(NamedTuple):
    """Each is (N, 2): first and last places, in order."""

    clear: Array
    showing: Array  # clear, or on the edge


def spans_of(rows: Array, area: Array) -> Spans:
    """Give the spans of a stroke whose whole width is clear of an area.

    `rows` begin with x, y and radius. The area is filled by the non-zero rule.
    """
    rows, room = np.ascontiguousarray(rows[:, :3], np.float64), 64
    while (count := _on_edges(rows, area, touching := np.empty((room, 2)))) > room:
        room = count
    touching = _merged(touching[:count])
    edges = np.flatnonzero(np.diff(np.r_[False, ~np.isnan(rows[:, 0] + rows[:, 1]), False]))
    runs = edges.reshape(-1, 2) - np.array([0.0, 1.0])

    # The ends of both kinds of span, in order. A stretch is off the edge if it is in a run and in no other span.
    places = np.r_[runs[:, 0], touching[:, 0], touching[:, 1], runs[:, 1]]
    order = places.argsort(kind="stable")
    depth = np.repeat([1, 1, -1, -1], [len(runs), len(touching), len(touching), len(runs)])[order].cumsum()
    stretches = np.c_[places[order][:-1], places[order][1:]]
    is_whole_run = (order[:-1] < len(runs)) & (order[1:] >= len(places) - len(runs))
    stretches = stretches[(depth[:-1] == 1) & ((stretches[:, 1] > stretches[:, 0]) | is_whole_run)]
    _are_inside(area, rows_at(rows, stretches.mean(axis=1)), inside := np.empty(len(stretches), bool))
    return Spans(stretches[~inside], _merged(np.r_[stretches[~inside], touching]))


def states_of(quads: Array, area: Array) -> Array:
    """Give CLEAR, CROSSED or INSIDE for each quad (see pieces.py), of an area whose rings do not cross.

    NaN is CLEAR.
    """
    _are_inside(area, np.ascontiguousarray(quads[:, :2]), inside := np.empty(len(quads), bool))
    _are_crossed(area, quads, crossed := np.empty(len(quads), bool))
    return np.where(crossed, CROSSED, inside * INSIDE)


def meeting(boxes: Array, others: Array, firsts: Array | None = None) -> Array:
    """Say for each of `boxes` whether it touches or overlaps any of `others`.

    `firsts` says for each from which of those on.
    """
    firsts, meets = np.zeros(len(boxes), np.int64) if firsts is None else firsts, np.empty(len(boxes), bool)
    _flag_meeting(np.ascontiguousarray(boxes), np.ascontiguousarray(others), firsts, meets)
    return meets


def rows_at(rows: Array, places: Array) -> Array:
    before = places.astype(np.int64)
    shares = (places - before)[:, None]
    return rows[before] + (rows[before + (places > before)] - rows[before]) * shares


def rows_in(rows: Array, spans: Array) -> Array:
    """Give those spans of a stroke, with a gap between each two. A gap's other columns are those of the row before."""
    places = [np.unique(np.r_[first, np.arange(math.ceil(first), last), last]) for first, last in spans.tolist()]
    found = rows_at(rows, np.concatenate([np.empty(0), *[np.r_[each, each[-1]] for each in places]]))
    found[np.cumsum([len(each) + 1 for each in places], dtype=np.int64) - 1, :2] = np.nan
    return found[:-1]


def _merged(spans: Array) -> Array:
    if not len(spans):
        return spans
    spans = spans[spans[:, 0].argsort()]
    reached = np.maximum.accumulate(spans[:, 1])
    apart = spans[1:, 0] > reached[:-1]
    return np.c_[spans[np.r_[True, apart], 0], reached[np.r_[apart, True]]]


@helper
def _gap(a: Array, b: Array, share: float, start: Array, end: Array) -> float:
    """From the disc at a share of the way from `a` to `b`, to an edge. It is convex in the share."""
    x, y = a[0] + (b[0] - a[0]) * share - start[0], a[1] + (b[1] - a[1]) * share - start[1]
    across, down = end[0] - start[0], end[1] - start[1]
    along = min(max((x * across + y * down) / max(across * across + down * down, 1e-300), 0.0), 1.0)
    return math.sqrt((x - along * across) ** 2 + (y - along * down) ** 2) - (a[2] + (b[2] - a[2]) * share)


@helper
def _share_that_touches(a: Array, b: Array, start: Array, end: Array) -> float:
    """-1 if there is none."""
    low, high, steepest = 0.0, 1.0, abs(b[0] - a[0]) + abs(b[1] - a[1]) + abs(b[2] - a[2])
    for _ in range(3 * _HALVINGS):
        early, late = low + (high - low) / 3, high - (high - low) / 3
        early_gap, late_gap = _gap(a, b, early, start, end), _gap(a, b, late, start, end)
        if min(early_gap, late_gap) <= 0:
            return early if early_gap <= 0 else late
        if not min(early_gap, late_gap) <= steepest * (high - low):
            break
        low, high = (low, late) if early_gap < late_gap else (early, high)
    return -1.0


@helper
def _last_touch(a: Array, b: Array, start: Array, end: Array, touches: float, limit: float) -> float:
    if _gap(a, b, limit, start, end) <= 0:
        return limit
    inside, outside = touches, limit
    for _ in range(_HALVINGS):
        middle = (inside + outside) / 2
        if _gap(a, b, middle, start, end) <= 0:
            inside = middle
        else:
            outside = middle
    return outside


@kernel
def _on_edges(rows: Matrix[np.float64], area: Matrix[np.float64], out: Matrix[np.float64]) -> int:
    """Spans that may overlap. Gives their number, which may be more than `out` holds."""
    count, first, last = 0, -2.0, -2.0  # the latest span, which may still grow
    for at in range(len(rows)):
        is_joined = at + 1 < len(rows) and not math.isnan(rows[at + 1, 0] + rows[at + 1, 1])
        a, b = rows[at], rows[at + 1 if is_joined else at]
        reach = max(a[2], b[2])
        left, right = min(a[0], b[0]) - reach, max(a[0], b[0]) + reach
        top, bottom = min(a[1], b[1]) - reach, max(a[1], b[1]) + reach
        for edge in range(0 if math.isnan(a[0] + a[1]) else len(area) - 1):
            start, end = area[edge], area[edge + 1]
            if not ((start[0] >= left or end[0] >= left) and (start[0] <= right or end[0] <= right)):
                continue
            if max(start[1], end[1]) < top or min(start[1], end[1]) > bottom or math.isnan(start[0] + end[0]):
                continue
            share = _share_that_touches(a, b, start, end)
            if share < 0:
                continue
            low = at + _last_touch(a, b, start, end, share, 0.0)
            high = at + _last_touch(a, b, start, end, share, 1.0 if is_joined else 0.0)
            if low > last or high < first:
                count, first, last = count + 1, low, high
            first, last = min(first, low), max(last, high)
            if count <= len(out):
                out[count - 1, 0], out[count - 1, 1] = first, last
            if first <= at and last >= at + is_joined:
                break
    return count


@kernel
def _are_inside(area: Matrix[np.float64], points: Matrix[np.float64], inside: Vector[np.bool_]) -> None:
    for at in range(len(points)):
        turns = 0
        for edge in range(len(area) - 1):
            ax, ay = area[edge, 0] - points[at, 0], area[edge, 1] - points[at, 1]
            bx, by = area[edge + 1, 0] - points[at, 0], area[edge + 1, 1] - points[at, 1]
            turns += (ay <= 0 < by and ax * by > ay * bx) - (by <= 0 < ay and ax * by < ay * bx)
        inside[at] = turns != 0


@kernel
def _are_crossed(area: Matrix[np.float64], quads: Matrix[np.float64], crossed: Vector[np.bool_]) -> None:
    """An edge misses a quad if they lie apart across either of its sides, or across the edge."""
    for at, quad in enumerate(quads):
        ux, uy, vx, vy, crossed[at] = quad[2], quad[3], quad[4], quad[5], False
        size = abs(ux * vy - uy * vx)
        for edge in range(len(area) - 1):
            ax, ay = area[edge, 0] - quad[0], area[edge, 1] - quad[1]
            bx, by = area[edge + 1, 0] - quad[0], area[edge + 1, 1] - quad[1]
            dx, dy, meets = bx - ax, by - ay, True
            for x, y in ((ux, uy), (vx, vy)):
                start, end = ax * y - ay * x, bx * y - by * x
                meets &= (min(start, end) <= size) & (max(start, end) >= -size)
            if meets and abs(ax * dy - ay * dx) <= abs(ux * dy - uy * dx) + abs(vx * dy - vy * dx):
                crossed[at] = True
                break


@kernel
def _flag_meeting(
    boxes: Matrix[np.float64], others: Matrix[np.float64], firsts: Vector[np.int64], meets: Vector[np.bool_]
) -> None:
    for at in range(len(boxes)):
        left, top, right, bottom, meets[at] = boxes[at, 0], boxes[at, 1], boxes[at, 2], boxes[at, 3], False
        for other in others[firsts[at] :]:
            if (other[0] <= right) & (other[2] >= left) & (other[1] <= bottom) & (other[3] >= top):
                meets[at] = True
                break
