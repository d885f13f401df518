"""Finding the rows in a rectangle: buckets of nearby rows, each with a box.

A bucket keeps its rows when edits move them, and only its box follows, until so many have strayed that all
are sorted again. New rows wait in a tail that is searched row by
row. A long enough tail is sorted into strips, and the strips cut into buckets; so strokes that were
added in random places still end up with their neighbours. A bucket is halved three times more, into
*clusters*. Rows, clusters and buckets all have a summary (see records.py).
"""

import math

import numpy as np

from inkplane.document.model.records import BOTTOM, LEFT, RIGHT, SAMPLES, SUMMARY_FIELDS, TOP
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.growable import with_room
from inkplane.jit import Matrix, Vector, inlined, kernel

BUCKET, CLUSTER = 64, 8
_TAIL = 4096  # searching this many takes some 10 microseconds, and packing them a millisecond


class Index:
    """Finds the rows of a table whose boxes meet a given one. It tests every bucket, and opens only those that meet."""

    def __init__(self) -> None:
        self.packed = 0  # rows before this are in buckets
        self._sorted_together = self._strayed = 0
        self._places = np.empty(0, np.int32)  # of each row in `order`
        self.order = np.empty(0, np.int32)  # bucket b holds order[b * BUCKET : (b + 1) * BUCKET]; clusters likewise
        self.buckets, self.clusters = np.empty((0, SUMMARY_FIELDS)), np.empty((0, SUMMARY_FIELDS))

    def drop_from(self, row: int) -> None:
        """Take note that the table has lost its rows from this one on."""
        if row < self.packed:
            self.packed = 0

    def follow(self, summaries: Array, rows: Array) -> None:
        """Bring the buckets up to date after these rows' summaries have changed."""
        rows = rows[rows < self.packed]
        self._strayed += len(rows)
        if self._strayed > max(_TAIL, self.packed // 8):
            self.packed = 0
        elif len(rows):
            clusters = np.unique(self._places[rows] // CLUSTER)
            self.clusters[clusters] = _sums(summaries, self.order[: self.packed].reshape(-1, CLUSTER)[clusters])
            buckets = np.unique(clusters // CLUSTER)
            self.buckets[buckets] = _sums(self.clusters, buckets[:, None] * CLUSTER + np.arange(CLUSTER))

    def buckets_in(self, summaries: Array, box: Bounds) -> Array:
        """Give the numbers of the buckets that meet `box`. `summaries` must have one for every row of the table.

        Rows from `packed` on are in no bucket, and are left to the caller.
        """
        self._catch_up(summaries)
        found = np.empty(self.packed // BUCKET, np.int64)
        return found[: _meeting(self.buckets, box, found)]

    def search(self, summaries: Array, box: Bounds) -> Array:
        """Give the rows whose boxes meet `box`."""
        buckets = self.buckets_in(summaries, box)
        rows = np.empty(len(buckets) * BUCKET + len(summaries) - self.packed, np.int64)
        return rows[: _search(summaries, self.order, self.clusters, buckets, self.packed, box, rows)]

    def samples_in(self, summaries: Array, box: Bounds) -> float:
        """Give how many samples the rows that meet `box` have. It also counts some rows that are only near it."""
        found = self.buckets_in(summaries, box)
        return _count_samples(summaries, self.buckets, self.clusters, found, self.packed, box)

    def _catch_up(self, summaries: Array) -> None:
        if len(summaries) - self.packed < _TAIL:
            return
        start, end = self.packed, len(summaries) // BUCKET * BUCKET
        if not start or end > self._sorted_together * 5 // 4:  # tails sorted apart make wide buckets that overlap
            start, self._sorted_together, self._strayed = 0, end, 0
        x, y = (np.nan_to_num(summaries[start:end, side], posinf=0) for side in (LEFT, TOP))
        order = x.argsort()
        strip = BUCKET * math.isqrt(len(order) // BUCKET)
        for first in range(0, len(order), strip):
            rows = order[first : first + strip]
            rows[:] = rows[y[rows].argsort()]
        _into_clusters(order, x[order], y[order])
        self.order = with_room(self.order, start, end)
        self.order[start:end] = order + start
        self._places = with_room(self._places, start, end)
        self._places[order + start] = np.arange(start, end)
        self.clusters = with_room(self.clusters, start // CLUSTER, end // CLUSTER)
        self.buckets = with_room(self.buckets, start // BUCKET, end // BUCKET)
        _sum_up(summaries, self.order[start:end], self.clusters[start // CLUSTER : end // CLUSTER])
        clusters = np.arange(start // CLUSTER, end // CLUSTER, dtype=np.int32)
        _sum_up(self.clusters, clusters, self.buckets[start // BUCKET : end // BUCKET])
        self.packed = end


def _sums(parts: Array, members: Array) -> Array:
    """A summary for each row of CLUSTER members."""
    _sum_up(parts, members.astype(np.int32).ravel(), wholes := np.empty((len(members), SUMMARY_FIELDS)))
    return wholes


@inlined
def meets(summaries: Array, at: int, box: Bounds) -> bool:
    """Does the box of summary `at` touch or overlap this one?"""
    own = summaries[at]
    return (own[LEFT] <= box[2]) & (own[TOP] <= box[3]) & (own[RIGHT] >= box[0]) & (own[BOTTOM] >= box[1])


@kernel
def _meeting(summaries: Matrix[np.float64], box: Bounds, found: Vector[np.int64]) -> int:
    count = 0
    for at in range(len(found)):
        found[count] = at
        count += meets(summaries, at, box)
    return count


@kernel
def _search(
    summaries: Matrix[np.float64],
    order: Vector[np.int32],
    clusters: Matrix[np.float64],
    buckets: Vector[np.int64],
    tail: int,
    box: Bounds,
    rows: Vector[np.int64],
) -> int:
    count = 0
    for bucket in buckets:
        for cluster in range(bucket * CLUSTER, (bucket + 1) * CLUSTER):
            if meets(clusters, cluster, box):
                for row in order[cluster * CLUSTER : (cluster + 1) * CLUSTER]:
                    rows[count] = row
                    count += meets(summaries, row, box)
    for row in range(tail, len(summaries)):
        rows[count] = row
        count += meets(summaries, row, box)
    return count


@kernel
def _count_samples(
    summaries: Matrix[np.float64],
    buckets: Matrix[np.float64],
    clusters: Matrix[np.float64],
    found: Vector[np.int64],
    tail: int,
    box: Bounds,
) -> float:
    total = 0.0
    for bucket in found:
        own = buckets[bucket]
        if box[0] <= own[LEFT] and box[1] <= own[TOP] and own[RIGHT] <= box[2] and own[BOTTOM] <= box[3]:
            total += own[SAMPLES]
            continue
        for cluster in range(bucket * CLUSTER, (bucket + 1) * CLUSTER):
            total += clusters[cluster, SAMPLES] * meets(clusters, cluster, box)
    for row in range(tail, len(summaries)):
        total += summaries[row, SAMPLES] * meets(summaries, row, box)
    return total


@kernel
def _into_clusters(order: Vector[np.int64], x: Vector[np.float64], y: Vector[np.float64]) -> None:
    """Sort each bucket along its longer side, then each half along its own, and each quarter."""
    for size in (BUCKET, BUCKET // 2, BUCKET // 4):
        for first in range(0, len(order), size):
            left, top, right, bottom = math.inf, math.inf, -math.inf, -math.inf
            for at in range(first, first + size):
                left, top, right, bottom = min(left, x[at]), min(top, y[at]), max(right, x[at]), max(bottom, y[at])
            key, other = (x, y) if right - left > bottom - top else (y, x)
            for at in range(first + 1, first + size):
                moving, place = (key[at], other[at], order[at]), at
                while place > first and key[place - 1] > moving[0]:
                    key[place], other[place], order[place] = key[place - 1], other[place - 1], order[place - 1]
                    place -= 1
                key[place], other[place], order[place] = moving


@kernel
def _sum_up(parts: Matrix[np.float64], order: Vector[np.int32], wholes: Matrix[np.float64]) -> None:
    """Each whole is the next CLUSTER parts in `order`; a bucket has as many clusters as a cluster has rows."""
    for at in range(len(order)):
        whole, part = wholes[at // CLUSTER], parts[order[at]]
        for field in range(SUMMARY_FIELDS):
            if at % CLUSTER == 0:
                whole[field] = part[field]
            elif field <= BOTTOM:
                whole[field] = min(whole[field], part[field]) if field < RIGHT else max(whole[field], part[field])
            else:
                whole[field] += part[field]
