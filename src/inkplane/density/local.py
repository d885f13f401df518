"""Points that are in this process. A view that shows few of them is counted from an index.

part   2^22 points in a row, which are sorted apart from the rest.
bin    one of 256 by 256 boxes over most of the points. Those along the rim reach out for ever.
"""

import threading
from functools import cached_property
from itertools import pairwise

import numpy as np

from inkplane.density.columns import CHUNK, Columns, Counted, boxes_of, chunks_of, count
from inkplane.density.counting import Grid
from inkplane.inputs.arguments import Array, Bounds
from inkplane.jit import Vector, inlined, kernel, unsigned
from inkplane.jit.lanes import copy_rows, prefetch
from inkplane.jit.machine import core_count
from inkplane.jit.workers import for_each

_PART, _SIDE, _SAMPLE = 2**22, 256, 2**14
_FEWEST_INDEXED, _MOST_INDEXED = 2**20, 2**30  # points. The index takes four bytes for each
_LARGEST_SHARE = 0.1  # in view, past which reading them all in their order is quicker
_AHEAD = 48


class LocalPoints:
    """Threads may share it."""

    def __init__(self, columns: Columns, lines: bool) -> None:
        self._columns, self._lines = columns, lines
        self._narrow_views, self._lock = 0, threading.Lock()
        self._index: _Index | None = None

    @cached_property
    def boxes(self) -> Array:
        """Around each chunk's points."""
        return boxes_of(self._columns, core_count())

    def count(self, grid: Grid, seen: Bounds) -> Counted:
        """Give the counts in a grid, outside which lies all that is outside `seen`."""
        columns, numbers = self._columns, None
        if index := self._index_for(seen):
            return count(index.chunks_in(seen), _Gathering(*columns), grid, False, core_count())
        if "boxes" in vars(self) or (self._lines and self._narrow_views > 1):
            shows = (self.boxes[:, :2] <= seen[2:]) & (self.boxes[:, 2:] >= seen[:2])
            numbers = np.flatnonzero(shows.all(axis=1)).tolist()
        return count(list(chunks_of(columns, self._lines, numbers)), columns, grid, self._lines, core_count())

    @cached_property
    def _sample(self) -> Array:
        picked = np.sort(np.random.default_rng(0).integers(len(self._columns.x), size=_SAMPLE))
        sample = np.array(self._columns.part(picked)[:2], float)
        return sample[:, np.isfinite(sample).all(axis=0)]

    def _index_for(self, seen: Bounds) -> "_Index | None":
        """It is made for the second view that would gain by it, since one picture alone never repays that."""
        x, y = self._columns[:2]
        if len(x) < _FEWEST_INDEXED or not self._sample.size:
            return None
        if ((seen[:2] <= self._sample.T) & (seen[2:] >= self._sample.T)).all(axis=1).mean() > _LARGEST_SHARE:
            return None
        with self._lock:
            self._narrow_views += 1
            may_index = len(x) <= _MOST_INDEXED and x.itemsize + y.itemsize > 4 and not self._lines
            if may_index and self._narrow_views > 1 and not self._index:
                self._index = _Index(x, y, self._sample)
            return self._index


class _Index:
    """The points' numbers, each part sorted by bin."""

    def __init__(self, x: Array, y: Array, sample: Array) -> None:
        least, most = np.quantile(sample / 2, (0.002, 0.998), axis=1)
        with np.errstate(all="ignore"):
            self._mapping = tuple(np.r_[least * 2, np.nan_to_num(_SIDE / 2 / (most - least))].tolist())
        self._order, threads = np.empty(len(x), np.uint32), core_count()
        self._starts = np.zeros((-(-len(x) // _PART), _SIDE**2 + 1), np.int64)

        def sort(thread: int) -> None:
            bins = np.empty(_PART, np.uint16)
            for part in range(thread, len(self._starts), threads):
                first, stop = part * _PART, min((part + 1) * _PART, len(x))
                for at in range(first, stop, CHUNK):
                    some = [np.require(column[at : at + CHUNK], np.float64, ["C", "A"]) for column in (x, y)]
                    _find_bins(some[0], some[1], self._mapping, bins[at - first :])
                _sort(bins[: stop - first], first, self._starts[part], self._order)

        for_each(sort, min(threads, len(self._starts)))

    def chunks_in(self, box: Bounds) -> list["_Ranges"]:
        """The points of the bins that a box touches."""
        _find_bins(np.array(box[::2]), np.array(box[1::2]), self._mapping, corners := np.empty(2, np.uint16))
        (top, left), (bottom, right) = (divmod(corner, _SIDE) for corner in corners.tolist())
        rows = np.arange(top, bottom + 1) * _SIDE
        firsts, stops = self._starts[:, rows + left].ravel(), self._starts[:, rows + right + 1].ravel()
        ends = np.cumsum(stops - firsts)
        cuts = np.unique(np.r_[0, ends.searchsorted(np.arange(CHUNK, ends[-1], CHUNK)), len(ends)]).tolist()
        return [(self._order, firsts[a:b], stops[a:b]) for a, b in pairwise(cuts)]


_Ranges = tuple[Array, Array, Array]  # an index's order, and the starts and the ends of some ranges of it


class _Gathering(Columns):
    """Columns whose parts are named by ranges of an index."""

    def part(self, which: _Ranges) -> Columns:
        order, firsts, stops = which
        _join(order, firsts, stops, numbers := np.empty((stops - firsts).sum(), np.uint32))
        return Columns(*[None if column is None else _gathered(column, numbers) for column in self])


def _gathered(column: Array, numbers: Array) -> Array:
    if column.itemsize not in (4, 8) or not (column.flags.c_contiguous and column.flags.aligned):
        return column[numbers]
    out, gather = np.empty(len(numbers), column.dtype), _gather_four if column.itemsize == 4 else _gather_eight
    gather(np.asarray(column).view(f"u{column.itemsize}"), numbers, out.view(f"u{column.itemsize}"))
    return out


@inlined
def _gather(column: Array, numbers: Array, out: Array) -> None:
    for index in range(len(numbers)):
        prefetch(column, numbers[unsigned(min(index + _AHEAD, len(numbers) - 1))])
        out[index] = column[numbers[index]]


@kernel
def _gather_four(column: Vector[np.uint32], numbers: Vector[np.uint32], out: Vector[np.uint32]) -> None:
    _gather(column, numbers, out)


@kernel
def _gather_eight(column: Vector[np.uint64], numbers: Vector[np.uint32], out: Vector[np.uint64]) -> None:
    _gather(column, numbers, out)


@kernel
def _join(order: Vector[np.uint32], firsts: Vector[np.int64], stops: Vector[np.int64], out: Vector[np.uint32]) -> None:
    at = 0
    for index, first in enumerate(firsts):
        copy_rows(out, at, order, first, stops[index] - first)
        at += stops[index] - first


@inlined
def _bin_along(place: float) -> int:
    return np.int32(min(place, _SIDE - 1.0) if place > 0 else 0.0)  # type: ignore[return-value]


@kernel
def _find_bins(
    x: Vector[np.float64], y: Vector[np.float64], mapping: tuple[float, float, float, float], bins: Vector[np.uint16]
) -> None:
    left, top, across, down = mapping
    for index in range(len(x)):
        bins[index] = _bin_along((y[index] - top) * down) * _SIDE + _bin_along((x[index] - left) * across)


@kernel
def _sort(bins: Vector[np.uint16], first: int, starts: Vector[np.int64], order: Vector[np.uint32]) -> None:
    """`starts` comes as zeros, and gets where each bin starts in `order`."""
    for own in bins:
        starts[own] += 1
    end = first
    for own in range(len(starts)):
        end += starts[own]
        starts[own] = end
    for index in range(len(bins) - 1, -1, -1):
        starts[bins[index]] -= 1
        order[unsigned(starts[bins[index]])] = first + index
