"""From a pen's or a mouse's samples to a stroke's points. It has no Qt in it.

Samples are first averaged over a few pixels of travel, so that jitter goes while a fast hand's
sparse samples stay put. Curves are then laid between them: near-circular arcs, which break at corners.
Places are complex numbers here, so that directions multiply.
"""

import cmath
import math

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array, coordinates, finite, fraction, number, one_or_each, positive
from inkplane.items.growable import with_room

__all__ = ["Smoother", "smooth"]

_CORNER = math.radians(80)  # a right angle is a corner, and a hexagon's turn is not
_STILL = 0.05  # pixels: a sample this near the last only brings its pressure
_FLATNESS = 0.05  # pixels between a curve and its chords
_STIFFNESS = 0.02  # keeps the fit solvable with fewer than three samples
_MOST_NEIGHBOURS = 64


class Smoother:
    """One stroke, sample by sample, in screen pixels.

    `strength` is the standard deviation of the averaging, in pixels of travel; 0 turns it off. The
    pressure given out is the pen's to the power `pressure_curve`. A sample costs the same however long the stroke.
    """

    def __init__(self, *, strength: float = 2, pressure_curve: float = 1) -> None:
        self._sigma, self._power = number(strength, "strength"), positive(pressure_curve, "pressure_curve")
        if self._sigma < 0:
            raise ValueError(f"strength must not be negative, not {strength!r}")
        self._places: list[complex] = []
        self._pressures: list[float] = []
        self._travel: list[float] = []
        self._knots: list[tuple[complex, float]] = []  # the averaged samples that can no longer change
        self._curves = 0  # between knots, that can no longer change
        self._rows = np.empty((0, 3))
        self._settled = 0
        self._count: int | None = 0  # of rows; None until they are worked out again

    def add(self, x: float, y: float, pressure: float = 1) -> None:
        """Take the next sample, at (`x`, `y`), with its `pressure` from 0 to 1."""
        place, pressure = complex(*finite((x, y), "x and y", 2)), fraction(pressure, "pressure")
        self._count = None
        # Some tablets report full pressure for a sample before the real one.
        if self._pressures == [1] and pressure < 0.5:
            self._pressures[0] = pressure
        step = abs(place - self._places[-1]) if self._places else math.inf
        if step < _STILL:
            if not (pressure == 1 and self._pressures[-1] < 0.5):
                self._pressures[-1] = max(self._pressures[-1], pressure)
            return
        self._travel.append(self._travel[-1] + step if self._travel else 0)
        self._places.append(place)
        self._pressures.append(pressure)

    @property
    def points(self) -> Array:
        """(P, 2), up to the latest sample. A view, which the next sample may change."""
        return self._result()[:, :2]

    @property
    def pressures(self) -> Array:
        """(P,), in 0..1. Multiply by the brush's size for widths."""
        return self._result()[:, 2]

    @property
    def settled(self) -> int:
        """How many of the points will never change."""
        self._result()
        return self._settled

    def _result(self) -> Array:
        if self._count is None:
            travel, count = self._travel, len(self._places)
            # The last two samples' pressures may still change, so a settled knot must not depend on them.
            while len(self._knots) < count - 3 and travel[-3] - travel[len(self._knots)] > 3 * self._sigma:
                self._knots.append(self._averaged(len(self._knots)))
            while self._curves + 2 < len(self._knots):
                self._settled = self._write(self._settled, _curve(self._knots, self._curves))
                self._curves += 1
            first = max(self._curves - 1, 0)
            tail = self._knots[first:] + [self._averaged(index) for index in range(len(self._knots), count)]
            rest = [row for index in range(self._curves - first, len(tail) - 1) for row in _curve(tail, index)]
            self._count = self._write(self._settled, [*rest, tail[-1]])
        return self._rows[: self._count]

    def _write(self, at: int, rows: list[tuple[complex, float]]) -> int:
        self._rows = with_room(self._rows, at, at + len(rows))
        self._rows[at : at + len(rows)] = [(place.real, place.imag, pressure**self._power) for place, pressure in rows]
        return at + len(rows)

    def _averaged(self, index: int) -> tuple[complex, float]:
        """The place on a parabola fitted to the samples nearby; their plain mean would shrink every loop.

        The window narrows toward the ends, so that they stay where the pen was.
        """
        travel, here = self._travel, self._travel[index]
        reach = min(3 * self._sigma, here, travel[-1] - here)
        sums, pulls, pressure = [1.0, 0.0, _STIFFNESS, 0.0, _STIFFNESS], [0j] * 3, self._steady_pressure(index)
        for direction in (-1, 1):
            for other in range(index + direction, index + direction * _MOST_NEIGHBOURS, direction):
                if not 0 <= other < len(travel) or abs(travel[other] - here) >= reach:
                    break
                u = (travel[other] - here) / reach * 3
                weight, step = math.exp(-u * u / 2), self._places[other] - self._places[index]
                sums = [total + weight * u**power for power, total in enumerate(sums)]
                pulls = [total + weight * u**power * step for power, total in enumerate(pulls)]
                pressure += weight * self._steady_pressure(other)
        s0, s1, s2, s3, s4 = sums
        s2_alone = s2 - _STIFFNESS
        shares = s2 * s4 - s3 * s3, s2_alone * s3 - s1 * s4, s1 * s3 - s2 * s2_alone  # Cramer's rule, for the constant
        shift = (shares[0] * pulls[0] + shares[1] * pulls[1] + shares[2] * pulls[2]) / (
            shares[0] * s0 + shares[1] * s1 + shares[2] * s2_alone
        )
        return self._places[index] + shift, min(pressure / s0, 1)

    def _steady_pressure(self, index: int) -> float:
        """The middle of three drops a lone spike or a false zero. An end is never heavier than its neighbour."""
        nearby = sorted(self._pressures[max(index - 1, 0) : index + 2])
        return nearby[(len(nearby) - 1) // 2]


def smooth(
    points: ArrayLike, pressures: ArrayLike = 1, *, strength: float = 2, pressure_curve: float = 1
) -> tuple[Array, Array]:
    """Give the points and pressures of a whole recorded stroke, smoothed.

    `strength` and `pressure_curve` are as for a `Smoother`.
    """
    path, smoother = coordinates(points, "points", "P"), Smoother(strength=strength, pressure_curve=pressure_curve)
    for (x, y), pressure in zip(
        path, np.broadcast_to(one_or_each(pressures, "pressures", len(path)), len(path)), strict=True
    ):
        smoother.add(x, y, pressure)
    return smoother.points.copy(), smoother.pressures.copy()


def _bend(before: complex, at: complex, after: complex) -> complex | None:
    """The direction at the middle one of the circle through three places; None at a corner."""
    arriving, leaving = at - before, after - at
    if not (arriving and leaving) or abs(cmath.phase(leaving / arriving)) > _CORNER:
        return None
    direction = arriving / abs(arriving) * abs(leaving) + leaving / abs(leaving) * abs(arriving)
    # A short step's direction is mostly rounding, and must not bend a step many times as long.
    short, long = sorted((arriving, leaving), key=abs)
    trust = min(4 * abs(short) / abs(long), 1) ** 2
    direction = direction / abs(direction) * trust + long / abs(long) * (1 - trust)
    return direction / abs(direction)


def _curve(knots: list[tuple[complex, float]], index: int) -> list[tuple[complex, float]]:
    """From a knot up to, but not including, the next."""
    (start, start_pressure), (end, end_pressure) = knots[index], knots[index + 1]
    chord = end - start
    leaves = _bend(knots[index - 1][0], start, end) if index else None
    arrives = _bend(start, end, knots[index + 2][0]) if index + 2 < len(knots) else None
    # As angles from the chord. At an end or a corner the curve goes on as the arc that it is at its other end.
    angles = [None if direction is None else cmath.phase(direction / chord) for direction in (leaves, arrives)]
    first = -(angles[1] or 0) if angles[0] is None else angles[0]
    last = -first if angles[1] is None else angles[1]
    handles = [chord * cmath.rect(2 / 3 / (1 + math.cos(angle)), angle) for angle in (first, last)]
    steps = min(max(math.ceil(math.sqrt(abs(chord) * max(abs(first), abs(last)) / 4 / _FLATNESS)), 1), 64)
    rows = []
    for step in range(steps):
        t, u = step / steps, 1 - step / steps
        place = start + 3 * u * u * t * handles[0] + 3 * u * t * t * (chord - handles[1]) + t**3 * chord
        rows.append((place, start_pressure * u + end_pressure * t))
    return rows
