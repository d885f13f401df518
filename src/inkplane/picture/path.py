"""Paths: lines, curves and arcs, in subpaths."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array, finite, number
from inkplane.items.columns import CLOSED
from inkplane.items.strokes import offsets_of

_CONTROL, _LARGEST = -1.0, 1e300


class Traced(NamedTuple):
    """Paths as points. Where `marks` is negative, it is a point's radius: a control point's, or a gap's."""

    points: Array
    marks: Array
    offsets: Array


class Path:
    """From SVG's path data, or empty. Each method changes the path and returns it."""

    def __init__(self, data: str | None = None) -> None:
        self._numbers: list[float] = []  # x, y and a mark for each point. A gap ends each subpath but the last
        self._start: complex | None = None  # of the subpath at hand
        self._pen: complex | None = None
        self._begun = False  # the subpath has more than its start
        self._arrays: dict[bool, Array] = {}
        if data is not None:
            from inkplane.picture.path_data import read_path_data  # its library is slow to import

            read_path_data(data, self)

    def move_to(self, point: ArrayLike) -> Self:
        """Start another subpath."""
        return self._move(_place(point, "point"))

    def line_to(self, point: ArrayLike) -> Self:
        """A straight line. On an empty path it only moves."""
        end = _place(point, "point")
        return self._move(end) if self._pen is None else self._add((end, 0))

    def quad_to(self, control: ArrayLike, point: ArrayLike) -> Self:
        """A quadratic Bézier curve."""
        return self._add((_place(control, "control"), _CONTROL), (_place(point, "point"), 0))

    def curve_to(self, control1: ArrayLike, control2: ArrayLike, point: ArrayLike) -> Self:
        """A cubic Bézier curve."""
        first, second = _place(control1, "control1"), _place(control2, "control2")
        return self._add((first, _CONTROL), (second, _CONTROL), (_place(point, "point"), 0))

    def arc(self, center: ArrayLike, radius: float, start: float, end: float) -> Self:
        """Part of a circle, in degrees, clockwise if `end` > `start`, and one turn at most. A line joins it on."""
        middle, first, sweep = _place(center, "center"), number(start, "start"), number(end, "end") - start
        if not 0 <= number(radius, "radius") < _LARGEST:
            raise ValueError(f"radius must be from 0 to 1e300, not {radius!r}")
        begins = middle + cmath.rect(radius, math.radians(first % 360))
        if self._pen is None:
            self._move(begins)
        elif abs(self._pen - begins) > 1e-12 * radius:
            self._add((begins, 0))
        ends = begins if abs(sweep) >= 360 else middle + cmath.rect(radius, math.radians((first + sweep) % 360))
        add_arc(self, middle, (radius, radius * 1j), first % 360, min(max(sweep, -360), 360), ends)
        return self

    def close(self) -> Self:
        """Join the subpath's end to its start. The next one starts there too."""
        if self._start is not None:
            if self._pen != self._start or not self._begun:
                self._add((self._start, 0))
            self._end_subpath(CLOSED)
        return self

    def _move(self, point: complex) -> Self:
        self._end_subpath(0)
        self._start = self._pen = point
        return self

    def _end_subpath(self, mark: float) -> None:
        if self._begun:
            self._numbers += math.nan, math.nan, mark
            self._begun, self._arrays = False, {}

    def _add(self, *points: tuple[complex, float]) -> Self:
        if self._pen is None:
            self._move(points[0][0])
        assert self._start is not None
        for point, mark in points if self._begun else ((self._start, 0), *points):
            self._numbers += point.real, point.imag, mark
        self._pen, self._begun, self._arrays = points[-1][0], True, {}
        return self

    def _rows(self, filled: bool) -> Array:
        """For a fill, every subpath ends on its start."""
        if filled not in self._arrays:
            rows = np.array(self._numbers).reshape(-1, 3)
            if filled and len(rows):
                gaps = np.flatnonzero(np.isnan(rows[:, 0]))
                starts, ends = np.r_[0, gaps + 1], np.r_[gaps, len(rows)]
                real = starts < ends
                starts, ends = starts[real], ends[real]
                unclosed = (rows[starts] != rows[ends - 1]).any(axis=1)
                rows[gaps, 2] = 0
                rows = np.insert(rows, ends[unclosed], rows[starts[unclosed]], axis=0)
                rows = rows[:-1] if np.isnan(rows[-1, 0]) else rows
            self._arrays[filled] = rows
        return self._arrays[filled]


def add_arc(
    path: Path, center: complex, axes: tuple[complex, complex], start: float, sweep: float, end: complex
) -> None:
    """Part of an ellipse, from the path's pen, which lies on it, to `end`. Angles are degrees from its first axis."""
    count = math.ceil(abs(sweep) / 90 - 1e-9)
    half = math.radians(sweep) / 2 / max(count, 1)

    def at(angle: float, distance: float) -> complex:
        return center + (axes[0] * math.cos(angle) + axes[1] * math.sin(angle)) * distance

    for part in range(count):
        middle = math.radians(start) + (2 * part + 1) * half
        path._add(
            (at(middle, 1 / math.cos(half)), -math.cos(half)), (end if part == count - 1 else at(middle + half, 1), 0)
        )


def paths_in(value: object) -> list[Path]:
    """Those of a list or tuple of paths; none if it is anything else."""
    if not isinstance(value, list | tuple) or not value or not isinstance(value[0], Path):
        return []
    if not all(isinstance(each, Path) for each in value):
        raise ValueError("points must be an ip.Path for every item, or for none")
    return list(value)


def trace(paths: Sequence[Path], filled: bool) -> Traced:
    """The points, marks and offsets of these paths, one item each, to be `filled` or stroked."""
    parts = [path._rows(filled) for path in paths]
    rows = np.concatenate(parts)
    return Traced(rows[:, :2], rows[:, 2], offsets_of(list(map(len, parts))))


def _place(value: ArrayLike, name: str) -> complex:
    return complex(*finite(value, name, 2))
