"""Strokes as a caller gives them, on their way into a picture or a document.

Shapes are checked first. Values are checked after they are copied into the spare rows that will
hold them: that needs no temporary as large as the batch, and no other thread can change them afterwards.
"""

from collections.abc import Iterator
from operator import length_hint
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array, check_no_infinity, coordinates, numbers, one_or_each
from inkplane.inputs.color import Colors, color_table, copy_colors
from inkplane.inputs.containers import entries_of
from inkplane.items.growable import STEP, count_into, steps
from inkplane.items.strokes import offsets_of
from inkplane.records import changed


class Batch(NamedTuple):
    """Strokes as the user gave them, with their shapes checked. Their values are checked as they are copied."""

    sources: dict[str, Array]  # by argument: all the points, or the starts and the ends of lines
    shape: tuple[int, ...]  # (S, K) if every stroke has K points, else (P,)
    offsets: Array | None  # with (P,)
    widths: Array
    width_name: str
    colors: Array
    erase: Array
    closes: bool = False  # the source has K - 1 points a stroke, and the last repeats the first
    whole: bool = False  # a stroke with any NaN is left out, as a line always is

    @property
    def stroke_count(self) -> int:
        return self.shape[0] if self.offsets is None else len(self.offsets) - 1

    @property
    def point_count(self) -> int:
        return self.shape[0] * self.shape[1] if self.offsets is None else self.shape[0]

    def copy_to(self, points: Array, widths: Array, offsets: Array, colors: Array, erase: Array | None) -> None:
        """Copy the strokes into rows of just the right size, or raise ValueError if a value is bad.

        `offsets[0]` must be set already; the other offsets go on from it.
        """
        self.copy_outlines(points, offsets)
        with np.errstate(over="ignore", invalid="ignore"):  # what does not fit is refused
            self._copy_widths(widths, points, offsets)
            copy_colors(self.colors, colors, "color")
            if erase is not None:
                np.not_equal(self.erase, False, out=erase)

    def copy_outlines(self, points: Array, offsets: Array) -> None:
        """Copy only the points and the offsets, as `copy_to` does."""
        with np.errstate(over="ignore", invalid="ignore"):
            self._copy_offsets(offsets)
            self._copy_points(points)

    def _copy_offsets(self, out: Array) -> None:
        first = out[0]
        if self.offsets is None:
            count_into(out, first, self.shape[1])
            return
        out[1:] = self.offsets[1:]
        out[1:] += first
        if self.offsets[0] != 0 or out[-1] != first + self.point_count:
            raise ValueError(
                f"offsets must run from 0 to the number of points, {self.point_count}, "
                f"not from {self.offsets[0]} to {self.offsets[-1]}"
            )
        for part in steps(self.stroke_count):
            if (out[1:][part] < out[:-1][part]).any() or (out[1:][part] - first != self.offsets[1:][part]).any():
                raise ValueError("offsets must be whole numbers that never decrease")

    def _copy_points(self, out: Array) -> None:
        shaped = out.reshape(*self.shape, 2)
        targets = [shaped] if len(self.sources) == 1 else [shaped[:, 0], shaped[:, 1]]
        for target, source in zip(targets, self.sources.values(), strict=True):
            if self.closes:
                target[:, :-1], target[:, -1] = source, source[:, 0]
            else:
                target[...] = source
        check_no_infinity(out, " and ".join(self.sources))
        if (self.whole or len(targets) == 2) and np.isnan(
            out.min(initial=0)
        ):  # a line with one end is no line, not a dot
            for part in steps(len(shaped)):
                shaped[part][np.isnan(shaped[part]).any(axis=(1, 2))] = np.nan

    def _copy_widths(self, out: Array, points: Array, offsets: Array) -> None:
        if self.widths.shape in (self.shape, (), (1,)) or self.widths.ndim == 2:
            out.reshape(self.shape)[...] = self.widths
        elif self.offsets is None:
            out.reshape(self.shape)[...] = self.widths[:, None]
        else:
            for at, strokes, lengths in _runs(offsets):
                out[at : at + STEP] = np.repeat(self.widths[strokes], lengths)
        if np.isnan(out.min(initial=0)):  # a gap needs no width
            for part in steps(len(out)):
                out[part][np.isnan(points[part]).any(axis=1)] = 0
        if out.size and not (out.min() >= 0 and out.max() < np.inf):
            raise ValueError(f"{self.width_name} must be from 0 to {np.finfo(out.dtype).max:.1e}")


def _runs(offsets: Array) -> Iterator[tuple[int, slice, Array]]:
    """For each step of points: where it starts, the strokes in it, and how many of its points each has."""
    for start in range(offsets[0], offsets[-1], STEP):
        first, end = offsets.searchsorted([start + 1, min(start + STEP, int(offsets[-1]))]) - (1, 0)
        yield start - offsets[0], slice(first, end), np.diff(offsets[first : end + 1].clip(start, start + STEP))


def one_stroke(points: ArrayLike, width: ArrayLike, color: Colors, erase: ArrayLike) -> Batch:
    """Give the arguments of `Picture.stroke` as a batch."""
    path = coordinates(points, "points", "P")
    widths = numbers(width, "width")
    return _batch({"points": path}, (1, len(path)), None, widths[None] if widths.ndim == 1 else widths, color, erase)


def many_strokes(
    points: ArrayLike, offsets: ArrayLike | None, width: ArrayLike, color: Colors, erase: ArrayLike
) -> Batch:
    """Give a batch from (S, K, 2) points, from a list or column of paths, or from (P, 2) points with offsets.

    Beside paths of different lengths, `width` may be a list or column that has each path's widths.
    """
    if erase is not False and np.isnan(numbers(erase, "erase")).any():
        raise ValueError("erase must be True or False, not NaN, masked or missing")
    entries = entries_of(points) if offsets is None else None
    if entries and len(set(map(length_hint, entries))) > 1:
        paths = [coordinates(each, "each stroke of points", "P") for each in entries]
        lengths, widths = list(map(len, paths)), entries_of(width)
        points, offsets = np.concatenate(paths), offsets_of(lengths)
        if widths and list(map(length_hint, widths)) == lengths:
            each_path = [numbers(each, "width") for each in widths]
            if all(each.ndim == 1 for each in each_path):
                width = np.concatenate(each_path)
    if offsets is None:
        array = coordinates(points, "points (without offsets)", "S", "K")
        return _batch({"points": array}, array.shape[:2], None, width, color, erase)
    array, starts = coordinates(points, "points (with offsets)", "P"), numbers(offsets, "offsets")
    if starts.shape == (0,) and not len(array):
        starts = np.zeros(1, np.int64)
    if starts.ndim != 1 or not starts.size:
        raise ValueError(f"offsets must have shape (S + 1,), not {starts.shape}")
    return _batch({"points": array}, array.shape[:1], starts, width, color, erase)


def line_strokes(starts: ArrayLike, ends: ArrayLike, width: ArrayLike, color: Colors) -> Batch:
    """Give the arguments of `Picture.lines` as a batch."""
    first, last = coordinates(starts, "starts", "N"), coordinates(ends, "ends", "N")
    if first.shape != last.shape:
        raise ValueError(f"starts and ends must have the same shape, not {first.shape} and {last.shape}")
    return _batch({"starts": first, "ends": last}, (len(first), 2), None, width, color, False)


def curve_strokes(controls: ArrayLike, width: ArrayLike, color: Colors) -> Batch:
    """Give the arguments of `Picture.curves` as a batch of control points."""
    points = coordinates(controls, "controls", "N", "3 or 4")
    points = points if len(points) else np.empty((0, 4, 2))
    if points.shape[1] not in (3, 4):
        raise ValueError(f"controls must have shape (N, 3, 2) or (N, 4, 2), not {points.shape}")
    return changed(_batch({"controls": points}, points.shape[:2], None, width, color, False), whole=True)


def disc_strokes(centers: ArrayLike, radius: ArrayLike, color: Colors) -> Batch:
    """Give the arguments of `Picture.discs` as a batch of one-point strokes, whose widths are radii."""
    points = coordinates(centers, "centers", "N")
    return _batch({"centers": points[:, None]}, (len(points), 1), None, radius, color, False, "radius")


def _batch(
    sources: dict[str, Array],
    shape: tuple[int, ...],
    offsets: Array | None,
    width: ArrayLike,
    color: Colors,
    erase: ArrayLike,
    width_name: str = "width",
) -> Batch:
    count = shape[0] if offsets is None else len(offsets) - 1
    widths = numbers(width, width_name)
    allowed = [(), (1,), (count,), shape] + ([(1, shape[1]), (count, 1)] if offsets is None else [])
    if widths.shape not in allowed:
        raise ValueError(
            f"{width_name} must be one value, one per item ({count},) or one per point {shape}, "
            f"not shape {widths.shape}"
        )
    return Batch(
        sources, shape, offsets, widths, width_name, color_table(color, count), one_or_each(erase, "erase", count)
    )
