"""Stage three, the quick way: a polyline with round joins stays a round stroke, with corners added for its flat caps.

spike  a segment that tapers from a point of the stroke to nothing. Its sides are the tangents from its
       tip to the round stroke there, so it is exactly one corner of a square cap.

A butt cap is a square one on a run that stops a radius short. matplotlib's jagged lines take two to four
times as long as outlines, which need an arc at nearly every point.
"""

import math
from typing import Any

from inkplane.inputs.arguments import Array
from inkplane.items.columns import CLOSED
from inkplane.items.style import BUTT, ROUND
from inkplane.jit import helper, inlined, unsigned
from inkplane.lowering.curves import SAG
from inkplane.lowering.layout import (
    ARC,
    RADIUS,
    Scope,
    is_gap,
    place_of,
    put,
    put_gap,
    run_from,
    scaled,
    size_of,
)
from inkplane.lowering.outlines import heading_of, left_of, without_repeats

NEEDS_OUTLINE = -1
_LEAST_CORNERED = 0.7  # pixels of radius. A narrower cap stays round, and only moves until its ink is the same
_SAME_INK = math.pi / 4  # a half disc's area over its width, in radii
_FEWEST_POINTS = 8  # in the average run. With fewer, an outline is as quick, and its corners are truer
_THINNEST = 0.25  # pixels of radius. At 0.2 a round stroke holds 3% more ink than its outline
_LONG_RUN = 4096  # points. An outline of so many is slow, so a butt end may bend with the line instead


@helper
def add_caps(trace: Array, count: int, style: Any, scope: Scope, out: Array) -> int:
    """Write the capped stroke to `out`, and give its rows, or NEEDS_OUTLINE. The trace keeps its meaning."""
    first, made, runs = 0, 0, 1
    for row in range(count - 1):
        runs += is_gap(trace, row)
        if trace[row, ARC] > 0 and not is_gap(trace, row):  # a curve's bends are slight, so its outline is quick
            return NEEDS_OUTLINE
    if count < _FEWEST_POINTS * runs or trace[0, RADIUS] * scope.detail < _THINNEST:
        return NEEDS_OUTLINE
    while first < count and made >= 0:
        stop = run_from(trace, first, count)
        kept = without_repeats(trace, first, stop)
        for row in range(kept, stop):
            put(trace, row, place_of(trace[kept - 1]), trace[kept - 1, RADIUS], trace[kept - 1, ARC])
        run = trace[first:kept]
        closed, first = stop < count and trace[stop, RADIUS] == CLOSED and len(run) > 2, stop + 1
        if len(run) == 1:
            made = made if style.cap == BUTT else NEEDS_OUTLINE
        elif len(run) and run[0, RADIUS]:
            made = _add_run(run, ROUND if closed else style.cap, scope, out, made)
    return made


@inlined
def _add_spike(out: Array, made: int, base: complex, radius: float, tip: complex) -> int:
    return put_gap(out, put(out, put(out, made, base, radius, 0.0), tip, 0.0, 0.0), 0.0)


@inlined
def _add_run(run: Array, cap: int, scope: Scope, out: Array, made: int) -> int:
    radius, last = run[0, RADIUS], len(run) - 1
    cornered = cap != ROUND and radius * scope.detail > _LEAST_CORNERED
    cut = 0.0 if cap == ROUND else radius * ((1.0 if cornered else _SAME_INK) - (cap != BUTT))
    low, start, backward, straight = _end_of(run, 0, 1, cut, scope)
    high, end, forward, also_straight = _end_of(run, last, -1, cut, scope)
    crossed = low > high + 1 or (
        low == high + 1 and size_of(start - place_of(run[high])) > size_of(end - place_of(run[high]))
    )
    if crossed or not ((straight and also_straight) or last >= _LONG_RUN):
        return NEEDS_OUTLINE
    if cap == BUTT and last < _LONG_RUN and radius * scope.detail > 1 and _curls_back(run, low, high):
        return NEEDS_OUTLINE
    made = put(out, made, start, radius, 0.0)
    for row in range(low, high + 1):
        made = put(out, made, place_of(run[unsigned(row)]), radius, 0.0)
    made = put_gap(out, put(out, made, end, radius, 0.0), 0.0)
    if cornered:
        for base, heading in ((start, backward), (end, forward)):
            beyond, side = base + scaled(heading, radius), left_of(heading, radius)
            made = _add_spike(out, put(out, made, beyond + side, 0.0, 0.0), base, radius, beyond - side)
    return made


@inlined
def _end_of(run: Array, row: int, step: int, cut: float, scope: Scope) -> tuple[int, complex, complex, bool]:
    """Cut so much from the end at `row`, or add if that is negative.

    Gives the nearest row that stays, the new end, the heading out of it, and whether the cap is still where it was.
    """
    here = tip = place_of(run[row])
    heading, length = heading_of(run[row], run[row + step])
    first, left = heading, cut
    while length <= left and 0 < row + step < len(run) - 1:
        row, left = row + step, left - length
        here = place_of(run[row])
        heading, length = heading_of(run[row], run[row + step])
    end = here + scaled(heading, left)
    astray = size_of(end - tip - scaled(first, cut)) * scope.detail
    return row + step, end, -first, astray < SAG or run[0, RADIUS] * scope.detail <= _LEAST_CORNERED


@inlined
def _curls_back(run: Array, low: int, high: int) -> bool:
    """Does the round stroke bulge past a butt end, about a point that is near it along the line?"""
    radius, last = run[0, RADIUS], len(run) - 1
    for end, step, first in ((0, 1, low), (last, -1, high)):
        tip, row, along = place_of(run[end]), first, 0.0
        heading, _ = heading_of(run[end], run[end + step])
        while 0 < row < last:
            here = place_of(run[row]) - tip
            if here.real * heading.real + here.imag * heading.imag < 0.999 * radius:
                return True
            along += size_of(place_of(run[row + step]) - place_of(run[row]))
            row = row + step if along < radius else 0
    return False
