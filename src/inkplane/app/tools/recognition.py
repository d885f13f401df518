"""The line, arrow, circle, ellipse or polygon that a stroke resembles. Points are on the screen, as complex numbers.

The limits were chosen on the shapes and the handwriting of tests/test_recognition.py.
"""

import math
from typing import NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array

_SMALLEST = 60  # pixels across. Letters are smaller
_SAMPLES = 120
_STRAIGHT, _WOBBLE = 0.05, 0.028  # of its size: the most that a line strays, and what a ring does on average
_UPRIGHT = math.radians(6)  # what is this near to level or upright becomes so


class Shape(NamedTuple):
    """`points` are (N, 2); a NaN is a gap."""

    name: str
    points: Array


def recognise(points: Array) -> Shape | None:
    """Give the shape that a stroke resembles; None if there is none, or it is as small as writing."""
    if np.ptp(points, axis=0).max() < _SMALLEST:
        return None
    path = _evenly(points[:, 0] + 1j * points[:, 1], _SAMPLES)
    found = _line(path) or _ring(path) or _arrow(path)
    return found and Shape(found[0], np.c_[found[1].real, found[1].imag])


def _evenly(path: Array, count: int) -> Array:
    along = np.r_[0, abs(np.diff(path)).cumsum()]
    return np.interp(np.linspace(0, along[-1], count), along, path)


def _distances(points: Array, start: Array, end: Array) -> Array:
    """From segments."""
    step = end - start
    share = (((points - start) * np.conj(step)).real / (abs(step) ** 2 + 1e-12)).clip(0, 1)
    return abs(points - start - share * step)


def _levelled(turn: complex) -> complex:
    """A direction, made level or upright if it nearly is."""
    nearest = 1j ** round(np.angle(turn) / (math.pi / 2))
    return nearest if abs(np.angle(turn / nearest)) < _UPRIGHT else turn / abs(turn)


def _is_straight(path: Array) -> bool:
    length, coarse = abs(path[-1] - path[0]), abs(np.diff(_evenly(path, 16))).sum()
    return bool(_distances(path, path[0], path[-1]).max() < _STRAIGHT * length and coarse < 1.08 * length)


def _line(path: Array) -> tuple[str, Array] | None:
    step = path[-1] - path[0]
    return ("line", path[0] + np.array([0, abs(step) * _levelled(step)])) if _is_straight(path) else None


def _arrow(path: Array) -> tuple[str, Array] | None:
    """A shaft, and then barbs that go back from its tip on both sides."""
    reach = abs(path - path[0])
    tip = int(np.argmax(reach > 0.93 * reach.max()))
    while tip + 1 < len(path) and reach[tip + 1] > reach[tip]:
        tip += 1
    step = path[tip] - path[0]
    head = (path[tip:] - path[tip]) / step
    has_barbs = head.imag.max() > 0.025 and head.imag.min() < -0.025 and head.real.min() < -0.04
    if not (has_barbs and abs(head).max() < 0.45 and head.real.max() < 0.07 and _is_straight(path[: tip + 1])):
        return None
    step, barb = abs(step) * _levelled(step), -abs(head).max() * np.exp(0.5j)
    return "arrow", path[0] + step * np.array([0, 1, complex(math.nan, math.nan), 1 + barb, 1, 1 + np.conj(barb)])


def _ring(path: Array) -> tuple[str, Array] | None:
    size, late = math.hypot(np.ptp(path.real), np.ptp(path.imag)), len(path) * 3 // 4
    end = late + int(abs(path[late:] - path[0]).argmin())  # what comes after that goes over the start again
    if abs(path[end] - path[0]) > 0.2 * size:
        return None
    ring = _evenly(np.r_[path[: end + 1], path[0]], _SAMPLES + 1)[:-1]
    name, points, error = _ellipse(ring)
    for corners in _polygons(ring):
        own = math.sqrt((_distances(ring[:, None], corners, np.roll(corners, -1)).min(axis=1) ** 2).mean())
        if own < error * (0.8 if name in ("circle", "ellipse") and len(corners) < 5 else 0.55):
            name, points, error = "polygon", corners, own
    if (
        not error < _WOBBLE * size
        or _distances(path[:, None], points, np.roll(points, -1)).min(axis=1).max() > 0.12 * size
    ):
        return None
    points = _squared(points) if len(points) == 4 else points
    return name, np.r_[points, points[0]]


def _ellipse(ring: Array) -> tuple[str, Array, float]:
    """The best fit, and the ring's mean distance from it."""
    middle, scale = ring.mean(), abs(ring - ring.mean()).mean()
    x, y = ((ring - middle) / scale).real, ((ring - middle) / scale).imag
    a, b, c, d, e = np.linalg.lstsq(np.c_[x * x, x * y, y * y, x, y], np.ones(len(x)))[0]
    values, axes = np.linalg.eigh(form := np.array([[a, b / 2], [b / 2, c]]))
    if values[0] <= 1e-6:
        return "ellipse", ring, math.inf
    center = np.linalg.solve(form, [-d / 2, -e / 2])
    long, short = np.sqrt((1 + center @ form @ center) / values) * scale
    middle, turn, around = (
        middle + complex(*center) * scale,
        complex(*axes[:, 0]),
        np.linspace(0, 2 * math.pi, 361)[:-1],
    )
    fitted = middle + turn * (long * np.cos(around) + 1j * short * np.sin(around))
    error = math.sqrt((abs(ring[:, None] - fitted).min(axis=1) ** 2).mean())
    if short > 0.84 * long:
        return "circle", middle + (long + short) / 2 * np.exp(1j * around), error
    return "ellipse", middle + _levelled(turn) * (long * np.cos(around) + 1j * short * np.sin(around)), error


def _polygons(ring: Array) -> list[Array]:
    """With three to six corners: those that matter least are dropped, and each side is fitted to its stretch."""
    kept, found = np.arange(len(ring)), []
    while len(kept) > 3:
        before, after = np.roll(ring[kept], 1), np.roll(ring[kept], -1)
        kept = np.delete(kept, abs(((ring[kept] - before) * np.conj(after - before)).imag).argmin())
        if len(kept) <= 6:
            sides = [
                ring.take(range(a, b + len(ring) * (b < a) + 1), mode="wrap")
                for a, b in zip(kept, np.roll(kept, -1), strict=True)
            ]
            sides = [side[len(side) // 8 : len(side) - len(side) // 8] for side in sides]
            middles = np.array([side.mean() for side in sides])
            turns = np.exp(0.5j * np.angle([((side - side.mean()) ** 2).sum() for side in sides]))
            sines = (turns * np.conj(np.roll(turns, 1))).imag
            if abs(sines).min() > 0.25:
                found.append(
                    middles - turns * ((middles - np.roll(middles, 1)) * np.conj(np.roll(turns, 1))).imag / sines
                )
    return found[::-1]


def _squared(corners: Array) -> Array:
    """A rectangle, if its angles are nearly right."""
    sides = np.roll(corners, -1) - corners
    turn = np.exp(0.25j * np.angle((sides**4 / abs(sides) ** 3).sum()))
    if abs(np.angle((sides / turn) ** 4)).max() > 4 * math.radians(12):
        return corners
    own = (corners - corners.mean()) / turn
    return corners.mean() + _levelled(turn) * (
        np.sign(own.real) * abs(own.real).mean() + 1j * np.sign(own.imag) * abs(own.imag).mean()
    )
