"""Stage three: a stroke with caps or joins that are not round becomes its outline, to fill by the non-zero rule.

The outline runs down one side and back up the other. On the inside of a bend it cuts the corner where both
segments are long enough to hold it, and otherwise goes by way of the line itself, which winds the
overlap twice but never leaves a hole.

miter  the step from a point of the line to where its left sides meet, in radii. At most points both sides just
       go by the miter, so those are found first, in lanes. It is NaN at the others, which are joined one by one.
"""

import math
from typing import Any

from inkplane.inputs.arguments import Array
from inkplane.items.columns import CLOSED
from inkplane.items.style import BUTT, MITER, ROUND, SQUARE
from inkplane.jit import helper, inlined, unsigned
from inkplane.jit.lanes import load, store, vabs, vmax, vsqrt, where_below
from inkplane.lowering.curves import NO_PEN, SAG, conic, flatten
from inkplane.lowering.layout import (
    ARC,
    RADIUS,
    Scope,
    Work,
    X,
    Y,
    place_of,
    put,
    put_gap,
    run_from,
    scaled,
    size_of,
)

# Within these, float32 places a miter to a hundredth of a pixel.
_WIDEST_IN_LANES, _LONGEST_STEP, _SHARPEST = 1000.0, 1e12, -0.9  # pixels of radius; pixels; a cosine


@helper
def outline_strokes(trace: Array, count: int, style: Any, scope: Scope, work: Work) -> int:
    """Write the outlines of a trace's strokes into `work.outlined`. Gives the number of rows. The trace is used up."""
    out, first, made = work.outlined, 0, 0
    while first < count:
        stop = run_from(trace, first, count)
        run = trace[first : without_repeats(trace, first, stop)]
        closed = stop < count and trace[stop, RADIUS] == CLOSED and len(run) > 2
        first, start = stop + 1, made
        if not len(run) or not run[0, RADIUS] or (len(run) == 1 and style.cap == BUTT):
            continue
        if len(run) > 2:
            _find_miters(run, style, scope.detail, work.bends)
        for backward in (False, True):
            made = _add_side(run, backward, closed, style, scope, work, made)
            if closed or backward:
                back_to = place_of(out[start]) if start < len(out) else 0j
                start = made = put_gap(out, put(out, made, back_to, 0.0, 0.0), 0.0)
    return max(made - 1, 0)


@inlined
def without_repeats(trace: Array, first: int, stop: int) -> int:
    """Leave out points that repeat the one before. Gives the new stop."""
    kept = min(first + 1, stop)
    for row in range(first + 1, stop):
        own, last = trace[unsigned(row)], trace[unsigned(kept - 1)]
        if place_of(own) != place_of(last):
            for field in range(ARC + 1 if kept < row else 0):
                trace[unsigned(kept), field] = own[field]
            kept += 1
        elif own[ARC] <= 0:
            last[ARC] = own[ARC]
    return kept


@inlined
def _find_miters(run: Array, style: Any, detail: float, bends: Array) -> None:
    """Leave them in the first two lines of `bends`, row for row."""
    last, radius, line = len(run) - 1, run[0, RADIUS] * detail, bends.shape[1]
    for row in range(last):  # each row gets the step that leads to it, in pixels
        own, ahead = run[unsigned(row)], run[unsigned(row + 1)]
        bends[0, unsigned(row + 1)], bends[1, unsigned(row + 1)] = (
            (ahead[X] - own[X]) * detail,
            (ahead[Y] - own[Y]) * detail,
        )
        bends[2, unsigned(row)] = own[ARC] > 0
    bends[0, 0], bends[1, 0] = bends[0, last], bends[1, last]
    bends[0, last + 1], bends[1, last + 1], bends[2, last] = bends[0, 1], bends[1, 1], run[last, ARC] > 0
    slight = (radius - SAG / 2) / (radius + SAG / 2)  # as a cosine: so slight that a miter looks the same as any join
    within_limit = 2 / (style.miter_limit * style.miter_limit) - 1 if style.join == MITER else slight
    longest = _LONGEST_STEP if radius < _WIDEST_IN_LANES else 0.0
    for row in range(0, last + 1, 16):
        x0, y0, x1, y1 = load(bends, row), load(bends, line + row), load(bends, row + 1), load(bends, line + row + 1)
        before, after = vsqrt(x0 * x0 + y0 * y0), vsqrt(x1 * x1 + y1 * y1)
        both, dot, room = before * after, x0 * x1 + y0 * y1, where_below(before, after, before, after)
        per_sum = 1.0 / (both + dot)
        outside = where_below(
            0.5, load(bends, 2 * line + row), slight, within_limit
        )  # inside a curve, a bend is no corner
        spare = where_below(
            slight * both, dot, 1.0, room * where_below(dot, 0.0, both + dot, both) - vabs(x0 * y1 - y0 * x1) * radius
        )
        per_sum = where_below(
            vmax(outside, _SHARPEST) * both, dot, where_below(0.0, spare, per_sum, math.nan), math.nan
        )
        per_sum = where_below(
            1 / _LONGEST_STEP, room, where_below(before + after, longest, per_sum, math.nan), math.nan
        )
        store(bends, row, (y0 * after + y1 * before) * per_sum)
        store(bends, line + row, (x0 * after + x1 * before) * (0.0 - per_sum))


@inlined
def heading_of(a: Array, b: Array) -> tuple[complex, float]:
    """Give the direction from one row to another as a complex number of size 1, and the distance."""
    length = size_of(place_of(b) - place_of(a))
    return scaled(place_of(b) - place_of(a), 1 / length), length


@inlined
def _add_side(run: Array, backward: bool, closed: bool, style: Any, scope: Scope, work: Work, made: int) -> int:
    """The side on the left of the way that it goes, and the cap at its end unless it is closed."""
    out, radius, last = work.outlined, run[0, RADIUS], len(run) - 1
    row, step, end = (last, -1, 0) if backward else (0, 1, last)
    if last and not closed:
        made, row = (
            put(out, made, place_of(run[row]) + left_of(heading_of(run[row], run[row + step])[0], radius), 0.0, 0.0),
            row + step,
        )
    while row != end:
        own, miter = run[unsigned(row)], complex(work.bends[0, unsigned(row)], work.bends[1, unsigned(row)])
        if math.isnan(miter.real):
            (before, one), (after, other) = (
                heading_of(run[row - step if 0 < row < last else end - step], own),
                heading_of(own, run[row + step]),
            )
            join = ROUND if own[ARC] > 0 else style.join
            made = _add_join(
                place_of(own), before, after, min(one, other), radius, join, style.miter_limit, scope, work, made
            )
        else:
            made = put(out, made, place_of(own) + scaled(miter, radius * step), 0.0, 0.0)
        row += step
    if closed:
        return made
    here, heading = place_of(run[end]), heading_of(run[end - step], run[end])[0] if last else complex(step, 0.0)
    side, beyond = left_of(heading, radius), scaled(heading, radius)
    if style.cap == SQUARE:
        return put(out, put(out, made, here + side + beyond, 0.0, 0.0), here - side + beyond, 0.0, 0.0)
    made = put(out, made, here + side, 0.0, 0.0)
    if style.cap == ROUND:
        made = _add_arc(here, side, beyond, scope, work, made)
        made = _add_arc(here, beyond, -side, scope, work, made)
    return made


@inlined
def left_of(heading: complex, radius: float) -> complex:
    """Give the step of length `radius` to the left of a heading."""
    return complex(heading.imag * radius, -heading.real * radius)


@inlined
def _add_join(
    here: complex,
    before: complex,
    after: complex,
    room: float,
    radius: float,
    join: int,
    limit: float,
    scope: Scope,
    work: Work,
    made: int,
) -> int:
    """`room` is the length of the shorter segment."""
    out, arrives, leaves = work.outlined, left_of(before, radius), left_of(after, radius)
    cos, sin = before.real * after.real + before.imag * after.imag, before.real * after.imag - before.imag * after.real
    outer = (sin > 0) | ((sin == 0) & (cos < 0))
    is_slight = radius * (1 - cos) * scope.detail < SAG / 2 * (1 + cos)  # so that a miter looks the same
    is_mitered = (1 + cos) * limit * limit >= 2 if join == MITER else is_slight
    meets = (outer & is_mitered) | ((not outer) & (is_slight | (-sin * radius <= room * min(1 + cos, 1.0))))
    if meets & (cos > -1):
        return put(out, made, here + scaled(arrives + leaves, 1 / (1 + cos)), 0.0, 0.0)
    made = put(out, made, here + arrives, 0.0, 0.0)
    if radius * scope.detail < SAG / 2:  # no join can be told from a bevel
        return put(out, made, here + leaves, 0.0, 0.0)
    if outer and join == ROUND:
        middle = before - after if cos < 0 else arrives + leaves
        middle = scaled(middle, radius / size_of(middle))
        return _add_arc(here, middle, leaves, scope, work, _add_arc(here, arrives, middle, scope, work, made))
    if not outer:
        made = put(out, made, here, 0.0, 0.0)
    return put(out, made, here + leaves, 0.0, 0.0)


@helper
def _add_arc(center: complex, start: complex, end: complex, scope: Scope, work: Work, made: int) -> int:
    """Between two radii that are at most a quarter turn apart."""
    weight = min(size_of(start + end) / 2 / size_of(start), 1.0)
    a, b = center + start, center + end
    if size_of(start) * (1 - weight) * scope.detail < SAG / 2:
        return put(work.outlined, made, b, 0.0, 0.0)
    control = scaled(center, weight) + scaled(start + end, 0.5 / weight)
    piece = conic((a.real, a.imag, 1.0), (control.real, control.imag, weight), (b.real, b.imag, 1.0))
    return flatten(piece, 0.0, NO_PEN, scope, work.pieces, work.outlined, made)
