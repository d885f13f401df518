"""A checked batch of strokes, as pictures and documents both accept it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from inkplane.picture.arguments import Array, Bounds, coordinates, numbers, one_or_each
from inkplane.picture.color import Colors, colors


class Strokes(NamedTuple):
    """Stroke s is points[offsets[s]:offsets[s + 1]]. Inside the package a style may be one value."""

    points: Array  # (P, 2); a NaN point is a gap
    widths: Array  # (P,)
    offsets: Array  # (S + 1,) int64
    colors: Array  # (S, 4) float32, straight alpha
    erase: Array  # (S,) bool


def no_strokes() -> Strokes:
    return Strokes(
        np.empty((0, 2)),
        np.empty(0, np.float32),
        np.zeros(1, np.int64),
        np.empty((0, 4), np.float32),
        np.empty(0, bool),
    )


def select(strokes: Strokes, which: Array) -> Strokes:
    """Copies of the strokes with these indices."""
    starts = strokes.offsets[which]
    lengths = strokes.offsets[which + 1] - starts
    points = point_indices(starts, lengths)
    return Strokes(
        strokes.points[points], strokes.widths[points], offsets_of(lengths), strokes.colors[which], strokes.erase[which]
    )


def join(batches: list[Strokes]) -> Strokes:
    points, widths, offsets, colors, erase = zip(no_strokes(), *batches, strict=True)
    lengths = np.concatenate([np.diff(each) for each in offsets])
    return Strokes(
        np.concatenate(points),
        np.concatenate(widths),
        offsets_of(lengths),
        np.concatenate(colors),
        np.concatenate(erase),
    )


def check_stroke(points: ArrayLike, width: ArrayLike, color: Colors, erase: ArrayLike) -> Strokes:
    path = coordinates(points, "points", "P")
    return check_strokes(path, (0, len(path)), width, color, erase)


def check_strokes(
    points: ArrayLike,
    offsets: ArrayLike | None,
    width: ArrayLike,
    color: Colors,
    erase: ArrayLike,
    width_name: str = "width",
) -> Strokes:
    """Raise ValueError, or give arrays that may still be the caller's own."""
    if offsets is None:
        array = coordinates(points, "points (without offsets)", "S", "K")
        starts = np.arange(len(array) + 1, dtype=np.int64) * array.shape[1]
    else:
        array = coordinates(points, "points (with offsets)", "P")
        starts = _offsets(offsets, len(array))
    count = len(starts) - 1
    return Strokes(
        array.reshape(-1, 2),
        _widths(numbers(width, width_name), width_name, array, starts),
        starts,
        colors(color, count),
        one_or_each(numbers(erase, "erase"), "erase", count).astype(bool),
    )


def ink_bounds(points: Array, radii: Array, offsets: Array, counted: Array) -> Bounds | None:
    """The box around the discs of the `counted` strokes, or None if they have none."""
    keep = np.repeat(counted, np.diff(offsets)) & ~np.isnan(points[:, 0]) & ~np.isnan(points[:, 1])
    if not keep.any():
        return None
    x, y, radii = points[:, 0][keep], points[:, 1][keep], radii[keep]
    largest = np.finfo(np.float64).max
    with np.errstate(over="ignore"):
        edges = [(x - radii).min(), (y - radii).min(), (x + radii).max(), (y + radii).max()]
    left, top, right, bottom = np.clip(edges, -largest, largest).tolist()
    return left, top, right, bottom


def union(boxes: list[Bounds]) -> Bounds | None:
    if not boxes:
        return None
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def offsets_of(lengths: ArrayLike) -> Array:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def point_indices(starts: Array, lengths: Array) -> Array:
    """The runs starts[s] .. starts[s] + lengths[s], end to end."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


def _offsets(offsets: ArrayLike, point_count: int) -> Array:
    array = numbers(offsets, "offsets").copy()  # kernels trust these, so check a private copy
    if array.shape == (0,) and point_count == 0:
        return np.zeros(1, np.int64)
    if array.ndim != 1 or array.size == 0:
        raise ValueError(f"offsets must have shape (S + 1,), not {array.shape}")
    if array[0] != 0 or array[-1].item() != point_count:
        raise ValueError(
            f"offsets must run from 0 to the number of points, {point_count}, not from {array[0]} to {array[-1]}"
        )
    if not (array[1:] >= array[:-1]).all() or (array.dtype.kind == "f" and (array % 1).any()):
        raise ValueError("offsets must be whole numbers that never decrease")
    return array.astype(np.int64, copy=False)


def _widths(widths: Array, name: str, points: Array, offsets: Array) -> Array:
    """One width, or one per point."""
    count, shape = len(offsets) - 1, points.shape[:-1]
    if widths.shape == shape:
        widths = widths.reshape(-1)
    elif widths.shape in ((), (1,)):
        widths = widths.reshape(())
    elif widths.shape == (count,):
        widths = np.repeat(widths, np.diff(offsets))
    elif widths.ndim == len(shape) == 2 and widths.shape in ((1, shape[1]), (count, 1)):
        widths = np.broadcast_to(widths, shape).reshape(-1)
    else:
        raise ValueError(
            f"{name} must be one value, one per item ({count},) or one per point {shape}, not shape {widths.shape}"
        )
    if widths.ndim and np.isnan(widths).any():  # a gap needs no width
        widths = np.where(np.isnan(points).any(axis=-1).reshape(-1), 0, widths)
    if widths.size and not (widths.min() >= 0 and widths.max() < np.inf):
        raise ValueError(f"{name} must be finite and not negative")
    return widths
