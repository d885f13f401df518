"""A fill's curves become chords, in lanes and in device pixels: the very chords that lowering/curves.py would make.

Each of 16 points is taken as the start of a segment, whose chords are counted and whose polynomials are found all at
once. Then each true segment takes a vector for 16 of its chords.
"""

import numpy as np

from inkplane.cpu.fills.layout import LANES, Outlines
from inkplane.cpu.layout import NO_BLOCKS, ONE, Frame, Mask
from inkplane.inputs.arguments import Array
from inkplane.jit import inlined, unsigned
from inkplane.jit.lanes import (
    Lanes,
    below,
    load,
    lowest_bit,
    next_lanes,
    splat,
    store,
    vabs,
    vfloor,
    vmax,
    vsqrt,
    where_below,
)
from inkplane.lowering.curves import CONIC_BEND, MOST_CHORDS, SAG

# In `tracer.curves`, a vector each: the points; the chords, and their step; and four powers each of w x, w y and w.
_X, _Y, _CHORDS, _STEP = range(0, 64, 16)
_POWERS_X, _POWERS_Y, _POWERS_W = range(64, 256, 64)


@inlined
def _controls(at: Lanes, marks: Lanes, next_marks: Lanes, weight: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """One coordinate of the last three weighted control points, measured from the first."""
    second = next_lanes(at)
    third = next_lanes(second)
    b, c, d = second - at, third - at, next_lanes(third) - at
    pulled = b * weight * (2 / 3)
    b, c, d = (
        where_below(next_marks, 0.0, b, pulled),
        where_below(next_marks, 0.0, c, c * (1 / 3) + pulled),
        where_below(next_marks, 0.0, d, c),
    )
    return where_below(marks, 0.0, b, 0.0), where_below(marks, 0.0, c, 0.0), where_below(marks, 0.0, d, 0.0)


@inlined
def _keep_powers(curves: Array, at: int, controls: tuple[Lanes, Lanes, Lanes], outward: Lanes) -> None:
    b, c, d = controls
    square, cube = (c - b - b) * 3.0, d + (b - c) * 3.0
    store(curves, at, square * outward * -2.0)
    store(curves, at + 16, b * 3.0 - cube * outward * 6.0)
    store(curves, at + 32, square)
    store(curves, at + 48, cube)


@inlined
def measure_curves(curves: Array, frame: Frame, detail: float, x: Lanes, y: Lanes, radii: Lanes) -> tuple[Mask, Mask]:
    """Prepare for `put_chords`. Gives a mask of the segments that need too many chords, and one of the rational."""
    marks = next_lanes(radii)
    next_marks = next_lanes(marks)
    weight = where_below(next_marks, 0.0, 1.0, where_below(marks, 0.0, 0.0 - marks, 1.0))
    xs, ys = _controls(x, marks, next_marks, weight), _controls(y, marks, next_marks, weight)
    extra, rational = (weight - 1.0) * (2 / 3), below(0.0, vabs(weight - 1.0))
    plain, slack = splat(1.0), splat(1.0)
    if rational:
        plain, slack = 1.0 / (1.0 + extra), where_below(0.0, vabs(extra), CONIC_BEND, 1.0)
    (bx, cx), (by, cy) = (xs[0] * plain, xs[1] * plain), (ys[0] * plain, ys[1] * plain)
    early_x, early_y = (cx - bx - bx) * frame.pixel_width, (cy - by - by) * frame.pixel_height
    late_x, late_y = (bx - cx - cx + xs[2]) * frame.pixel_width, (by - cy - cy + ys[2]) * frame.pixel_height
    bend = vsqrt(vmax(early_x * early_x + early_y * early_y, late_x * late_x + late_y * late_y)) * slack
    wanted = vsqrt(bend * np.float32(0.75 / SAG * (detail / frame.zoom)))
    chords = vmax(0.0 - vfloor(0.0 - wanted), 1.0)
    step = 1.0 / chords
    outward = step * step * (1 / 12)
    store(curves, _X, x)
    store(curves, _Y, y)
    store(curves, _CHORDS, chords)
    store(curves, _STEP, step)
    _keep_powers(curves, _POWERS_X, xs, outward)
    _keep_powers(curves, _POWERS_Y, ys, outward)
    if rational:
        _keep_powers(curves, _POWERS_W, (extra, extra, splat(0.0)), outward)
    return ~below(wanted, MOST_CHORDS), rational


@inlined
def _value(curves: Array, at: int, t: Lanes) -> Lanes:
    value = (t * curves[unsigned(at + 48)] + curves[unsigned(at + 32)]) * t + curves[unsigned(at + 16)]
    return value * t + curves[unsigned(at)]


@inlined
def put_chords(curves: Array, starts: Mask, last: int, rational: Mask, outlines: Outlines, at: int) -> int:
    """Write the segments that start at these lanes from point `at` on, and then lane `last`. Gives where that went."""
    rational &= starts
    while starts:
        lane, steps, done = lowest_bit(starts), load(LANES, 0), 0
        starts &= starts - ONE
        chords, x, y = int(curves[unsigned(_CHORDS + lane)]), curves[unsigned(_X + lane)], curves[unsigned(_Y + lane)]
        while True:
            t = steps * curves[unsigned(_STEP + lane)]
            across, down = _value(curves, _POWERS_X + lane, t), _value(curves, _POWERS_Y + lane, t)
            if rational != NO_BLOCKS:
                plain = 1.0 / (_value(curves, _POWERS_W + lane, t) + 1.0)
                across, down = across * plain, down * plain
            store(outlines.xs, at + done, where_below(0.0, steps, across + x, x))
            store(outlines.ys, at + done, where_below(0.0, steps, down + y, y))
            steps, done = steps + 16.0, done + 16
            if done >= chords:
                break
        at += chords
    outlines.xs[unsigned(at)], outlines.ys[unsigned(at)] = curves[unsigned(_X + last)], curves[unsigned(_Y + last)]
    return at
