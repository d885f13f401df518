"""The area under a round stroke.

Each run becomes one ring: forward along its left side, and back along its right. At a point, the ring follows the
disc's arc on the outside of a bend, and goes through the centre on the inside. The ring crosses itself, but always
winds the same way, so the non-zero rule fills just the stroke. All its corners lie on or inside the true edge.
"""

import math

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, helper, inlined, kernel

_MOST_CORNERS = 1024  # of a circle


def outline_of(rows: Array, tolerance: float) -> Array:
    """Give a stroke's area, from rows of x, y and radius, with NaN gaps.

    It falls short of the true edge by at most `tolerance`.
    """
    rows, room = np.ascontiguousarray(rows[:, :3], np.float64), 8 * len(rows) + 64
    while (needed := _outline(rows, tolerance, out := np.empty((room, 2)))) > room:
        room = needed
    return out[:needed]


@inlined
def _put(out: Array, count: int, x: float, y: float) -> int:
    if count < len(out):
        out[count, 0], out[count, 1] = x, y
    return count + 1


@helper
def _arc(out: Array, count: int, disc: Array, start: float, sweep: float, tolerance: float) -> int:
    """A sweep below 0 is the inside of a bend."""
    x, y, radius = disc[0], disc[1], disc[2]
    step = max(math.sqrt(8 * tolerance / max(radius, 8 * tolerance)), 2 * math.pi / _MOST_CORNERS)
    steps = math.ceil(sweep / step) if sweep > 0 else 1
    for corner in range(steps + 1):
        angle = start + sweep * corner / steps
        count = _put(out, count, x + radius * math.cos(angle), y + radius * math.sin(angle))
        if sweep < 0 and not corner:
            count = _put(out, count, x, y)
    return count


@helper
def _side(rows: Array, first: int, last: int, tolerance: float, out: Array, count: int) -> int:
    """From one end of a run to the other, and the cap there."""
    step, heading, flare = 1 if last > first else -1, 0.0, 0.0
    for at in range(first, last, step):
        across, down = rows[at + step, 0] - rows[at, 0], rows[at + step, 1] - rows[at, 1]
        new_heading = math.atan2(down, across)
        new_flare = math.asin((rows[at + step, 2] - rows[at, 2]) / math.hypot(across, down))
        if at != first:
            bend = new_heading - heading
            bend -= 2 * math.pi * math.floor(bend / (2 * math.pi) + 0.5)
            if abs(bend) > math.pi - 1e-9:  # straight back: both sides go round the end
                bend = math.pi
            count = _arc(out, count, rows[at], heading - math.pi / 2 - flare, bend - new_flare + flare, tolerance)
        heading, flare = new_heading, new_flare
    return _arc(out, count, rows[last], heading - math.pi / 2 - flare, math.pi + 2 * flare, tolerance)


@inlined
def _has_sides(a: Array, b: Array) -> bool:
    """Not if either is a gap, or one disc lies in the other."""
    return abs(b[2] - a[2]) < math.hypot(b[0] - a[0], b[1] - a[1]) < math.inf


@kernel
def _outline(rows: Matrix[np.float64], tolerance: float, out: Matrix[np.float64]) -> int:
    """Gives the number of rows that it needs, which may be more than `out` has."""
    count = first = 0
    while first < len(rows):
        last, start = first, count
        while last + 1 < len(rows) and _has_sides(rows[last], rows[last + 1]):
            last += 1
        if last > first:
            count = _side(rows, last, first, tolerance, out, _side(rows, first, last, tolerance, out, count))
        elif rows[first, 2] > 0 and math.isfinite(rows[first, 0] + rows[first, 1]):
            count = _arc(out, count, rows[first], 0.0, 2 * math.pi, tolerance)
        if count > start:
            known = min(start, len(out) - 1)
            count = _put(out, _put(out, count, out[known, 0], out[known, 1]), math.nan, math.nan)
        first = last + 1
    return count
