"""Finding the rows in a rectangle: buckets of nearby rows, each with a box.

Rows never move or go, so a bucket is never updated. New rows wait in a tail that is searched row by
row. A long enough tail is sorted into strips, and the strips cut into buckets; so strokes that were
added in random places still end up with their neighbours.
"""

import math

import numpy as np

from inkplane.jit import inlined, kernel
from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.growable import with_room

BUCKET = 64
_TAIL = 4096  # searching this many takes some 10 microseconds, and packing them a millisecond


class Index:
    def __init__(self) -> None:
        self.packed = 0  # rows before this are in buckets
        self._order = np.empty(0, np.int32)  # bucket b holds _order[b * BUCKET : (b + 1) * BUCKET]
        self._boxes = np.empty((0, 4))
        self._found = np.empty(0, np.int32)

    def drop_from(self, row: int) -> None:
        if row < self.packed:
            self.packed = 0

    def catch_up(self, boxes: Array) -> None:
        """`boxes` has one for every row."""
        if len(boxes) - self.packed < _TAIL:
            return
        start, end = self.packed, len(boxes) // BUCKET * BUCKET
        self._order = with_room(self._order, start, end)
        self._boxes = with_room(self._boxes, start // BUCKET, end // BUCKET)
        order = boxes[start:end, 0].argsort() + start
        strip = BUCKET * math.isqrt(len(order) // BUCKET)
        for first in range(0, len(order), strip):
            rows = order[first : first + strip]
            rows[:] = rows[boxes[rows, 1].argsort()]
        self._order[start:end] = order
        _enclose(boxes, self._order, self._boxes, start // BUCKET, end // BUCKET)
        self.packed = end

    def search(self, boxes: Array, box: Bounds, most: int | None = None) -> tuple[Array, Array]:
        """The rows whose boxes meet `box`, and how many each stands for: 1, unless there are over `most`.

        Then they are a sample: the fewer from a bucket the smaller its box, so what lies alone is kept.
        """
        self.catch_up(boxes)
        buckets = self._buckets(box)
        takes = np.full(len(buckets), BUCKET)
        if most is not None and len(buckets) * BUCKET > most:
            clipped = self._boxes[buckets].clip(box[:2] * 2, box[2:] * 2)
            with np.errstate(all="ignore"):
                reach = np.nan_to_num(np.square((clipped[:, 2:] - clipped[:, :2]).sum(axis=1) / (box[2] - box[0])))
                takes = np.nan_to_num(reach * most / reach.sum()).clip(1, BUCKET).astype(np.int64)
        room = int(takes.sum()) + len(boxes) - self.packed
        rows, weights = np.empty(room, np.int64), np.empty(room)
        count = _search(boxes, self._order, buckets, takes, self.packed, box, rows, weights)
        return rows[:count], weights[:count]

    def _buckets(self, box: Bounds) -> Array:
        count = self.packed // BUCKET
        self._found = with_room(self._found, 0, count)
        return self._found[: _meeting(self._boxes[:count], box, self._found)]


@inlined
def _meets(boxes: Array, at: int, box: Bounds) -> bool:
    return (boxes[at, 0] <= box[2]) & (boxes[at, 1] <= box[3]) & (boxes[at, 2] >= box[0]) & (boxes[at, 3] >= box[1])


@kernel
def _meeting(boxes: Array, box: Bounds, found: Array) -> int:
    count = 0
    for at in range(len(boxes)):
        if _meets(boxes, at, box):
            found[count] = at
            count += 1
    return count


@kernel
def _search(
    boxes: Array, order: Array, buckets: Array, takes: Array, tail: int, box: Bounds, rows: Array, weights: Array
) -> int:
    count = 0
    for each in range(len(buckets)):
        take = takes[each]
        for k in range(take):
            row = order[buckets[each] * BUCKET + (2 * k + 1) * (BUCKET // 2) // take]
            rows[count], weights[count] = row, BUCKET / take
            count += _meets(boxes, row, box)
    for row in range(tail, len(boxes)):
        rows[count], weights[count] = row, 1
        count += _meets(boxes, row, box)
    return count


@kernel
def _enclose(boxes: Array, order: Array, bucket_boxes: Array, first: int, end: int) -> None:
    for bucket in range(first, end):
        left, top, right, bottom = math.inf, math.inf, -math.inf, -math.inf
        for row in order[bucket * BUCKET : (bucket + 1) * BUCKET]:
            left, top = min(left, boxes[row, 0]), min(top, boxes[row, 1])
            right, bottom = max(right, boxes[row, 2]), max(bottom, boxes[row, 3])
        bucket_boxes[bucket, 0], bucket_boxes[bucket, 1] = left, top
        bucket_boxes[bucket, 2], bucket_boxes[bucket, 3] = right, bottom
