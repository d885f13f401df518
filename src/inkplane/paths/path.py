"""Paths: lines, curves and arcs, in subpaths."""

import cmath
import math
import struct
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array, Bounds, number, numbers, one_place, positive
from inkplane.items.columns import CLOSED, CONTROL
from inkplane.items.strokes import offsets_of
from inkplane.items.transform import NO_OFFSET, affine_of
from inkplane.paths import measuring
from inkplane.paths.path_data import read_path_data

_ORDINARY, _LARGEST = 1e50, 1e300
_ROW_BYTES = 24
_pack_1, _pack_2, _pack_3 = (struct.Struct(f"{3 * rows}d").pack for rows in (1, 2, 3))
_GAP, _CLOSING_GAP = _pack_1(math.nan, math.nan, 0), _pack_1(math.nan, math.nan, CLOSED)


class Path:
    """From SVG's path data, or empty. Each method that adds to the path changes it, and returns it.

    `a | b`, `a & b`, `a - b` and `a ^ b` are new paths: the union, intersection and differences of what they fill.
    """

    _start: complex | None = None  # of the subpath at hand
    _pen: complex | None = None
    _begun = False  # the subpath has more than its start
    _has_curves = _closes = False
    _extent = _ORDINARY  # no less than any of its coordinates

    def __init__(self, data: str | None = None) -> None:
        self._runs: list[bytes] = []  # of rows: x, y and a mark, as float64. A gap ends each subpath but the last
        if data is not None and (read := read_path_data(data)):
            rows, self._start, self._pen, self._begun, self._has_curves, self._closes, self._extent = read
            self._runs.append(rows)

    def move_to(self, point: ArrayLike) -> Self:
        """Start another subpath at `point`."""
        self._start = self._pen = self._place(point, "point")
        if self._begun:
            self._runs.append(_GAP)
            self._begun = False
        return self

    def line_to(self, point: ArrayLike) -> Self:
        """Add a straight line to `point`. On an empty path it only moves."""
        end = self._place(point, "point")
        if self._pen is None:
            self._start = self._pen = end
            return self
        return self._add(_pack_1(end.real, end.imag, 0), end, end)

    def quad_to(self, control: ArrayLike, point: ArrayLike) -> Self:
        """Add a quadratic Bézier curve to `point`, pulled toward `control`."""
        pull, end = self._place(control, "control"), self._place(point, "point")
        self._has_curves = True
        return self._add(_pack_2(pull.real, pull.imag, CONTROL, end.real, end.imag, 0), pull, end)

    def curve_to(self, control1: ArrayLike, control2: ArrayLike, point: ArrayLike) -> Self:
        """Add a cubic Bézier curve to `point`, which leaves toward `control1` and arrives from `control2`."""
        a, b, end = self._place(control1, "control1"), self._place(control2, "control2"), self._place(point, "point")
        self._has_curves = True
        return self._add(_pack_3(a.real, a.imag, CONTROL, b.real, b.imag, CONTROL, end.real, end.imag, 0), a, end)

    def arc(self, center: ArrayLike, radius: float, start: float, end: float) -> Self:
        """Add part of the circle of `radius` about `center`, from `start` to `end` degrees: clockwise if `end` >
        `start`, and one turn at most.

        A line joins it on.
        """
        middle, first, size = self._place(center, "center"), number(start, "start"), number(radius, "radius")
        sweep = number(end, "end") - first
        if not 0 <= size < _LARGEST:
            raise ValueError(f"radius must be from 0 to 1e300, not {radius!r}")
        if size > _ORDINARY:
            self._extent = math.inf
        ray, is_whole = cmath.rect(size, math.radians(first % 360)), not -360 < sweep < 360
        begins, sweep = middle + ray, math.copysign(360, sweep) if is_whole else sweep
        if self._pen is None:
            self._start = self._pen = begins
        elif abs(self._pen - begins) > 1e-12 * size:
            self._add(_pack_1(begins.real, begins.imag, 0), begins, begins)
        if not (count := math.ceil(abs(sweep) / 90 - 1e-9)):
            return self
        turn, rows, self._has_curves = cmath.rect(1, math.radians(sweep) / 2 / count), b"", True  # by half a piece
        for left in range(count - 1, -1, -1):
            ray *= turn
            pull = middle + ray / turn.real
            ray *= turn
            to = begins if is_whole and not left else middle + ray
            rows += _pack_2(pull.real, pull.imag, -turn.real, to.real, to.imag, 0)
        return self._add(rows, begins, to)

    def close(self) -> Self:
        """Join the subpath's end to its start. The next one starts there too."""
        if (start := self._start) is not None:
            if self._pen != start or not self._begun:
                self._add(_pack_1(start.real, start.imag, 0), start, start)
            self._closes, self._begun = True, False
            self._runs.append(_CLOSING_GAP)
        return self

    @property
    def bounds(self) -> Bounds | None:
        """(left, top, right, bottom) of its centre line; None if it is empty."""
        places = measuring.measured(packed_path(self)[0])[0].places
        if not len(places):
            return None
        left, top, right, bottom = (
            float(pick(axis)) for pick in (np.nanmin, np.nanmax) for axis in (places.real, places.imag)
        )
        return left, top, right, bottom

    @property
    def length(self) -> float:
        """That of all its subpaths together."""
        return float(measuring.measured(packed_path(self)[0])[1].max(initial=0))

    def points(self, tolerance: float = 0.1) -> Array:
        """Give (P, 2) points whose lines stay within `tolerance` of it, with a NaN between subpaths."""
        chords = measuring.chords_of(packed_path(self)[0], positive(tolerance, "tolerance"))
        return chords.places.view(float).reshape(-1, 2)

    def at(self, distances: ArrayLike) -> tuple[Array, Array]:
        """Give the places so far along it, and its directions there in degrees.

        Distances past its ends give the ends.
        """
        given, packed = numbers(distances, "distances").astype(float), packed_path(self)[0]
        if np.isnan(given).any() or not packed:
            raise ValueError("distances must be numbers" if packed else "an empty path has no places")
        places, angles = measuring.places_at(packed, given.reshape(-1))
        return places.view(float).reshape(*given.shape, 2), angles.reshape(given.shape)[()]

    def transformed(
        self, offset: ArrayLike = NO_OFFSET, angle: float = 0, scale: ArrayLike = 1, matrix: ArrayLike | None = None
    ) -> "Path":
        """Give a new path: this one grown by `scale`, turned by `angle` degrees and then moved by `offset`.

        Or else it is mapped by a 2 by 3 `matrix`.
        """
        *axes, x, y = affine_of(offset, angle, scale, matrix)
        rows = np.frombuffer(packed_path(self)[0]).reshape(-1, 3).copy()
        is_point = ~np.isnan(rows[:, 0])
        with np.errstate(all="ignore"):
            rows[:, :2] = rows[:, :2] @ np.reshape(axes, (2, 2)) + (x, y)
        if not (np.abs(rows[is_point, :2]) < _LARGEST).all():
            raise ValueError("the transform takes the path past 1e300")
        return path_of(rows)

    def __or__(self, other: "Path") -> "Path":
        return self._combined(other, "|")

    def __and__(self, other: "Path") -> "Path":
        return self._combined(other, "&")

    def __sub__(self, other: "Path") -> "Path":
        return self._combined(other, "-")

    def __xor__(self, other: "Path") -> "Path":
        return self._combined(other, "^")

    def _combined(self, other: object, operator: str) -> "Path":
        from inkplane.paths.combining import combined  # only programs that combine paths need Clipper

        if not isinstance(other, Path):
            return NotImplemented
        return path_of(combined(packed_path(self)[0], packed_path(other)[0], operator))

    def _place(self, point: Any, name: str) -> complex:
        if type(point) is tuple and len(point) == 2:  # the usual case, in half the time
            x, y = point
            if type(x) is type(y) is float and math.hypot(x, y) < _ORDINARY:
                return complex(x, y)
        x, y = one_place(point, name)
        if abs(x) > _ORDINARY or abs(y) > _ORDINARY:
            self._extent = math.inf
        return complex(x, y)

    def _add(self, rows: bytes, first: complex, end: complex) -> Self:
        """On an empty path, the subpath starts at `first`."""
        if not self._begun:
            start = self._start = first if self._start is None else self._start
            rows, self._begun = _pack_1(start.real, start.imag, 0) + rows, True
        self._runs.append(rows)
        self._pen = end
        return self


def packed_path(path: Path) -> tuple[bytes, float, bool, bool]:
    """Give its rows as float64; a size that no coordinate passes; and whether it has curves, and closed subpaths."""
    if len(path._runs) != 1:
        path._runs = [b"".join(path._runs)]  # they stay joined, so that using a path again copies nothing
    return path._runs[0], path._extent, path._has_curves, path._closes


def path_of(rows: Array) -> Path:
    """Give a path from rows of x, y and a mark, as `rows_of_paths` gives them.

    They start with a point, if there are any.
    """
    path = Path()
    if len(rows):
        gaps = np.flatnonzero(np.isnan(rows[:, 0]))
        path._runs, path._begun = [rows.astype(float).tobytes()], not np.isnan(rows[-1, 0])
        before = gaps[gaps < len(rows) - 1]
        path._start = complex(*rows[before[-1] + 1 if len(before) else 0, :2])
        path._pen = complex(*rows[-1 if path._begun else -2, :2])
        path._closes = bool((rows[gaps, 2] == CLOSED).any())
        path._has_curves = bool(((rows[:, 2] < 0) & (rows[:, 2] != CLOSED)).any())
        path._extent = _ORDINARY if np.nanmax(np.abs(rows[:, :2])) <= _ORDINARY else math.inf
    return path


def paths_in(value: object) -> list[Path]:
    """Give a path, or those of a list or tuple of paths; none if it is anything else."""
    if isinstance(value, Path):
        return [value]
    if not isinstance(value, list | tuple) or not value or not isinstance(value[0], Path):
        return []
    if not all(isinstance(each, Path) for each in value):
        raise ValueError("points must be an ip.Path for every item, or for none")
    return list(value)


def rows_of_paths(paths: Sequence[Path]) -> tuple[Array, Array]:
    """Give their rows of x, y and a mark end to end, and their offsets. A negative mark is that point's radius."""
    parts = [packed_path(path)[0] for path in paths]
    return np.frombuffer(b"".join(parts)).reshape(-1, 3), offsets_of(list(map(len, parts))) // _ROW_BYTES
