"""Strokes as plain arrays, and their bounds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array, Bounds


class Strokes(NamedTuple):
    """Stroke s is points[offsets[s]:offsets[s + 1]]."""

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
    """Give copies of the strokes with these indices."""
    starts = strokes.offsets[which]
    lengths = strokes.offsets[which + 1] - starts
    points = point_indices(starts, lengths)
    return Strokes(
        strokes.points[points], strokes.widths[points], offsets_of(lengths), strokes.colors[which], strokes.erase[which]
    )


def box_around(points: Array, reach_x: Array, reach_y: Array) -> Bounds | None:
    """Give the box that reaches this far from each point that is not a gap; None if there is no such point."""
    x, y = points.T
    real = ~(np.isnan(x) | np.isnan(y))
    if not real.any():
        return None
    largest = np.finfo(np.float64).max
    with np.errstate(over="ignore"):
        edges = [
            (x - reach_x)[real].min(),
            (y - reach_y)[real].min(),
            (x + reach_x)[real].max(),
            (y + reach_y)[real].max(),
        ]
    left, top, right, bottom = np.clip(edges, -largest, largest).tolist()
    return left, top, right, bottom


def union(boxes: list[Bounds | None]) -> Bounds | None:
    """Give the box around all those that are not None; None if there are none."""
    if not any(boxes):
        return None
    lefts, tops, rights, bottoms = zip(*filter(None, boxes), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def links_of(points: Array, offsets: Array) -> tuple[Array, Array]:
    """Give which points are no gaps, and which are joined to the one before; that has one more, False, at its end."""
    real = ~(np.isnan(points[:, 0]) | np.isnan(points[:, 1]))
    joined = np.zeros(len(points) + 1, bool)
    joined[1:-1] = real[1:] & real[:-1]
    joined[offsets] = False
    return real, joined


def offsets_of(lengths: ArrayLike) -> Array:
    """Give where each of some runs starts, if they lie end to end, and then where the last ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def point_indices(starts: Array, lengths: Array) -> Array:
    """Give the runs starts[s] .. starts[s] + lengths[s], end to end."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)
