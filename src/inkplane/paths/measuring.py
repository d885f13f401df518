"""Measuring a path's centre line. Each of its segments is taken as a rational cubic, which all of them are."""

import functools
from typing import NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array

_MOST_POINTS = 2**25
_FINE = 1e-7  # of a path's size: the tolerance for its bounds and its length
_NUDGE = 1e-6  # of a segment, to either side of a place, for its direction


class Chords(NamedTuple):
    """Places along a path, as complex numbers, with a NaN between subpaths."""

    places: Array
    segments: Array  # for each, the one that it ends or lies on
    shares: Array  # and how far along that it lies


class _Curves(NamedTuple):
    controls: Array  # (N, 4), complex. A subpath's first point and a gap are each a curve of one point
    weights: Array  # of the two inner ones

    def at(self, which: Array, share: Array) -> Array:
        rest, weights, controls = 1 - share, 3 * self.weights[which], self.controls[which]
        terms = rest**3, weights * rest**2 * share, weights * rest * share**2, share**3
        inside = sum(term * (controls[:, own] - controls[:, 0]) for own, term in enumerate(terms)) / sum(terms)
        return np.where(share == 1, controls[:, 3], controls[:, 0] + inside)


def _curves_of(packed: bytes) -> _Curves:
    rows = np.frombuffer(packed).reshape(-1, 3)
    places, marks = rows[:, 0] + 1j * rows[:, 1], np.where(np.isnan(rows[:, 0]), 0, rows[:, 2])
    ends = np.flatnonzero(marks == 0)
    ends = ends[: len(ends) - bool(len(ends) and np.isnan(places[-1]))]
    starts = np.r_[ends[:1], ends[:-1]]
    starts = np.where(np.isnan(places[starts] + places[ends]), ends, starts)
    degrees, first, last = ends - starts, places[starts], places[ends]
    pulls = np.where(degrees == 2, -marks[ends - 1], 1)
    one, other = (places[np.where(degrees > 1, at, ends)] for at in (starts + 1, ends - 1))
    share = np.select([degrees == 3, degrees == 2], [1, 2 * pulls / (1 + 2 * pulls)], 1 / 3)
    other = np.where(degrees > 1, other, first)
    return _Curves(
        np.c_[first, first + (one - first) * share, last + (other - last) * share, last], (1 + 2 * pulls) / 3
    )


def chords_of(packed: bytes, tolerance: float) -> Chords:
    """Give the chords of a path's packed rows, never further from it than `tolerance`.

    Raises ValueError if they are far too many.
    """
    curves = _curves_of(packed)
    with np.errstate(all="ignore"):
        bends = np.abs(np.diff(curves.controls, 2)).max(axis=1, initial=0) / curves.weights**2
        straight = bends <= 1e-15 * np.abs(curves.controls).max(axis=1, initial=0)
        counts = np.where(straight, 1, np.fmax(np.ceil(np.sqrt(0.75 * bends / tolerance)), 1))
    if counts.sum() > _MOST_POINTS:
        raise ValueError(f"at this tolerance the path comes to over {_MOST_POINTS:,} points")
    counts = counts.astype(np.intp)
    which = np.arange(len(counts)).repeat(counts)
    shares = (np.arange(len(which)) + 1 - (counts.cumsum() - counts)[which]) / counts[which]
    return Chords(curves.at(which, shares), which, shares)


def size_of(packed: bytes) -> float:
    """Give the longer side of the box around its points, control points included; never 0."""
    rows = np.frombuffer(packed).reshape(-1, 3)[:, :2]
    return max(float((np.fmax.reduce(rows) - np.fmin.reduce(rows)).max()), 1e-300) if len(rows) else 1.0


@functools.lru_cache(maxsize=8)
def measured(packed: bytes) -> tuple[Chords, Array]:
    """Give fine chords, and the distance along the path to each. Gaps count for nothing."""
    chords = chords_of(packed, _FINE * size_of(packed))
    return chords, np.nan_to_num(np.abs(np.diff(chords.places, prepend=chords.places[:1]))).cumsum()


def places_at(packed: bytes, distances: Array) -> tuple[Array, Array]:
    """Give the places so far along a path, as complex numbers, with the directions there in degrees.

    The path must not be empty.
    """
    (chords, along), curves = measured(packed), _curves_of(packed)
    if not along[-1]:
        return np.full(len(distances), chords.places[0]), np.zeros(len(distances))
    distances = distances.clip(0, along[-1])
    ends = np.minimum(along.searchsorted(distances, "right"), along.searchsorted(along[-1]))
    which, stop = chords.segments[ends], chords.shares[ends]
    start = np.where(chords.segments[ends - 1] == which, chords.shares[ends - 1], 0)
    shares = start + (stop - start) * (distances - along[ends - 1]) / (along[ends] - along[ends - 1])
    local = curves._replace(controls=curves.controls - curves.controls[:, :1])
    ahead = local.at(which, np.minimum(shares + _NUDGE, 1)) - local.at(which, np.maximum(shares - _NUDGE, 0))
    return curves.at(which, shares), np.angle(ahead, deg=True)
