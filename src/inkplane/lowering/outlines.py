"""Stage three: a stroke with caps or joins that are not round becomes its outline, to fill by the non-zero rule.

The outline runs down one side and back up the other. On the inside of a bend it cuts the corner where both
segments are long enough to hold it, and otherwise goes by way of the line itself, which winds the
overlap twice but never leaves a hole.
"""

from typing import Any

from inkplane.inputs.arguments import Array
from inkplane.items.columns import CLOSED
from inkplane.items.style import BUTT, MITER, ROUND, SQUARE
from inkplane.jit import helper, inlined, unsigned
from inkplane.lowering.curves import NO_PEN, SAG, conic, flatten
from inkplane.lowering.layout import (
    ARC,
    RADIUS,
    Scope,
    Work,
    place_of,
    put,
    put_gap,
    run_from,
    scaled,
    size_of,
)


@helper
def outline_strokes(trace: Array, count: int, style: Any, scope: Scope, work: Work) -> int:
    """Into `work.outlined`. Gives the number of rows. The trace is used up."""
    out, first, made = work.outlined, 0, 0
    while first < count:
        stop = run_from(trace, first, count)
        run = trace[first : without_repeats(trace, first, stop)]
        closed = stop < count and trace[stop, RADIUS] == CLOSED and len(run) > 2
        first, start = stop + 1, made
        if not len(run) or not run[0, RADIUS] or (len(run) == 1 and style.cap == BUTT):
            continue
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
def heading_of(a: complex, b: complex) -> tuple[complex, float]:
    """The direction from `a` to `b` as a complex number of size 1, and the distance."""
    length = size_of(b - a)
    return scaled(b - a, 1 / length), length


@inlined
def _add_side(run: Array, backward: bool, closed: bool, style: Any, scope: Scope, work: Work, made: int) -> int:
    """The side on the left of the way that it goes, and the cap at its end unless it is closed."""
    out, radius, last = work.outlined, run[0, RADIUS], len(run) - 1
    row, step = (last, -1) if backward else (0, 1)
    here, heading, length = place_of(run[row]), complex(step, 0.0), 0.0
    if closed:
        heading, length = heading_of(place_of(run[last - row - step]), here)
    for segment in range(last):
        ahead = place_of(run[unsigned(row + step)])
        onward, more = heading_of(here, ahead)
        if segment or closed:
            join = ROUND if run[unsigned(row), ARC] > 0 else style.join  # inside a curve, a bend is no corner
            made = _add_join(
                here, heading, onward, min(length, more), radius, join, style.miter_limit, scope, work, made
            )
        else:
            made = put(out, made, here + left_of(onward, radius), 0.0, 0.0)
        here, heading, length, row = ahead, onward, more, row + step
    if closed:
        return made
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
    """The step of length `radius` to the left of a heading."""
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
    outer = sin > 0 or (sin == 0 and cos < 0)
    if not outer:
        meets = -sin * radius <= room * min(1 + cos, 1.0)
    elif join == MITER:
        meets = (1 + cos) * limit * limit >= 2
    else:
        meets = radius * (1 - cos) * scope.detail < SAG / 2 * (1 + cos)  # so slight that a miter looks the same
    if meets & (cos > -1):
        return put(out, made, here + scaled(arrives + leaves, 1 / (1 + cos)), 0.0, 0.0)
    made = put(out, made, here + arrives, 0.0, 0.0)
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
    control = scaled(center, weight) + scaled(start + end, 0.5 / weight)
    piece = conic((a.real, a.imag, 1.0), (control.real, control.imag, weight), (b.real, b.imag, 1.0))
    return flatten(piece, 0.0, NO_PEN, scope, work.pieces, work.outlined, made)
