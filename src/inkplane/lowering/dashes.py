"""Stage two: a trace is cut into its dashes, as in SVG, but only where it is in view."""

import math
from typing import Any, NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.items.columns import CLOSED
from inkplane.items.style import BUTT, SQUARE
from inkplane.jit import helper, inlined, unsigned
from inkplane.lowering.layout import (
    ARC,
    RADIUS,
    Scope,
    is_gap,
    place_of,
    put_between,
    put_gap,
    run_from,
    size_of,
)

_FINEST = 0.7  # pixels to a dash and its gap, below which a pattern becomes its average tone
_MOST_IN_A_RADIUS = 2048  # dashes, past which it does too: each of them could reach every pixel
_MOST_IN_VIEW = 2**17  # more than any surface has pixels, however unequal its two scales
_DOT = 1e-4  # pixels: the length given to a dash that has none, so that its caps know their direction


class Pattern(NamedTuple):
    """A dash pattern: the lengths of its dashes and gaps, each to be multiplied by `scale`."""

    lengths: Array  # on and off in turn. With none, the stroke is only cut to the view
    scale: float
    offset: float
    period: float


class Phase(NamedTuple):
    at: int  # the index of the length at hand
    left: float  # how much of it is still to come


@inlined
def period_of(lengths: Array, scale: float) -> float:
    """Give the length of one repeat of a pattern."""
    total = 0.0
    for length in lengths:
        total += length * scale
    return total


@inlined
def is_too_fine(pattern: Pattern, radius: float, scope: Scope) -> bool:
    """Would these dashes be too small to see in this view, so that their mean tone should stand for them?"""
    across = max(scope.box[2] - scope.box[0], scope.box[3] - scope.box[1])
    finest = max(_FINEST / scope.detail, radius / _MOST_IN_A_RADIUS, across / _MOST_IN_VIEW)
    return pattern.period < finest * (len(pattern.lengths) // 2)


@helper
def average_tone(pattern: Pattern, style: Any, radius: float) -> float:
    """Give the share of a solid stroke that the dashes cover, with their caps."""
    bare = 0.0
    for index in range(1, len(pattern.lengths), 2):
        gap = pattern.lengths[index] * pattern.scale
        if style.cap == SQUARE:
            gap = max(gap - 2 * radius, 0.0)
        elif style.cap != BUTT and radius > 0:
            sine = min(gap / 2 / radius, 1.0)
            gap -= radius * (sine * math.sqrt(1 - sine * sine) + math.asin(sine))
        bare += gap
    return min(max(1 - bare / pattern.period, 0.0), 1.0) if pattern.period > 0 else 1.0


@inlined
def _phase_at(pattern: Pattern, distance: float) -> Phase:
    """So far along a run."""
    if not len(pattern.lengths):
        return Phase(0, math.inf)
    index, into = 0, np.fmod(pattern.offset + distance, pattern.period)
    while index < len(pattern.lengths) - 1 and into > 0 and into >= pattern.lengths[index] * pattern.scale:
        index, into = index + 1, into - pattern.lengths[index] * pattern.scale
    return Phase(index, max(pattern.lengths[index] * pattern.scale - into, 0.0))


@inlined
def _seen_part(a: complex, b: complex, length: float, scope: Scope, reach: float) -> tuple[float, float]:
    """The shares of the way between which a segment is within reach of the view; in the wrong order if it never is."""
    if length > 2 * size_of(b - a) + 2 / scope.detail:  # a chord for a loop that does not show
        return 1.0, 0.0
    low, high, box = 0.0, 1.0, scope.box
    for start, end, least, most in ((a.real, b.real, box[0], box[2]), (a.imag, b.imag, box[1], box[3])):
        least, most = least - reach, most + reach
        if max(start, end) < least or min(start, end) > most:
            return 1.0, 0.0
        if min(start, end) < least or max(start, end) > most:
            one, other = (least - start) / (end - start), (most - start) / (end - start)
            low, high = max(low, min(one, other)), min(high, max(one, other))
    return low, high


@helper
def least_rows(trace: Array, count: int, pattern: Pattern, reach: float, scope: Scope) -> int:
    """Give about as many rows as `cut_dashes` will need, or fewer, with no step for each dash."""
    periods = 0.0
    for row in range(1, count):
        length = 0.0 if is_gap(trace, row - 1) or is_gap(trace, row) else _length_to(trace, row)
        if 0 < length < math.inf:
            low, high = _seen_part(
                place_of(trace[unsigned(row - 1)]), place_of(trace[unsigned(row)]), length, scope, reach
            )
            periods += (high - low) * length / pattern.period if low < high else 0.0
    return int(min(periods, 2.0**40)) * 3 * (len(pattern.lengths) // 2)


@helper
def cut_dashes(trace: Array, count: int, pattern: Pattern, reach: float, scope: Scope, out: Array) -> int:
    """Write the dashes of the trace's first `count` rows into `out`. Gives the number of rows that they need."""
    first, made = 0, 0
    while first < count:
        stop = run_from(trace, first, count)
        closed = stop < count and trace[stop, RADIUS] == CLOSED and len(pattern.lengths) > 0
        if stop - first == 1 and _phase_at(pattern, 0.0).at % 2 == 0:
            made = put_gap(out, put_between(out, made, trace[first], trace[first], 1.0), 0.0)
        elif stop > first:
            made = _cut_run(trace[first:stop], closed, pattern, reach, scope, out, made)
        first = stop + 1
    return made


@inlined
def _length_to(run: Array, row: int) -> float:
    return abs(run[unsigned(row), ARC]) or size_of(place_of(run[unsigned(row)]) - place_of(run[unsigned(row - 1)]))


@inlined
def _cut_run(run: Array, closed: bool, pattern: Pattern, reach: float, scope: Scope, out: Array, made: int) -> int:
    total, opening = 0.0, _phase_at(pattern, 0.0)
    for row in range(1, len(run) if closed else 0):
        total += _length_to(run, row)
    if closed and opening.at % 2 == 0 and opening.left >= total:  # one dash all the way round
        for row in range(len(run)):
            made = put_between(out, made, run[row], run[row], 1.0)
        return put_gap(out, made, CLOSED)
    # A closed run's first dash goes on from its last, so it is left for a second lap.
    lapped = opening.left if closed and opening.at % 2 == 0 else 0.0
    drawing = False
    for begin, end in ((lapped, math.inf), (0.0, lapped)):
        if begin < end:
            made, drawing = _cut_span(run, (begin, end), pattern, reach, scope, out, made, drawing)
    return put_gap(out, made, 0.0) if drawing else made


@helper
def _cut_span(
    run: Array,
    span: tuple[float, float],
    pattern: Pattern,
    reach: float,
    scope: Scope,
    out: Array,
    made: int,
    drawing: bool,
) -> tuple[int, bool]:
    """Between two distances along the run. `drawing` says that a dash is still open."""
    travelled, in_step, (index, left) = 0.0, False, Phase(0, 0.0)
    for row in range(1, len(run)):
        a, b, length = run[unsigned(row - 1)], run[unsigned(row)], _length_to(run, row)
        start, travelled = travelled, travelled + length
        if not 0 < length < math.inf:
            continue
        low, high = _seen_part(place_of(a), place_of(b), length, scope, reach)
        at, stop = max(low * length, span[0] - start), min(high * length, span[1] - start)
        if drawing and (at > 0 or at >= stop) and start < span[1]:
            made, drawing = put_gap(out, made, 0.0), False
        if at >= stop:
            in_step = False
            continue
        if at > 0 or not in_step:
            index, left = _phase_at(pattern, start + at)
        while True:
            ends = at + left <= stop
            if index % 2 == 0 and (at < stop or not left):
                until = (
                    max(at + left, at + _DOT / scope.detail) if ends and not drawing else at + left if ends else stop
                )
                if not drawing:
                    made = put_between(out, made, a, b, at / length)
                made, drawing = put_between(out, made, a, b, until / length), True
            if not ends:
                left -= stop - at
                break
            if drawing:
                made, drawing = put_gap(out, made, 0.0), False
            if (
                at + pattern.period / max(len(pattern.lengths), 1) == at
            ):  # float64 cannot tell the dashes apart out here
                break
            at, index = at + left, (index + 1) % len(pattern.lengths)
            left = pattern.lengths[index] * pattern.scale
        in_step = stop == length
        if drawing and not in_step:
            made, drawing = put_gap(out, made, 0.0), False
    return made, drawing
