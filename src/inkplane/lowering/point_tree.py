"""For each long stroke, a binary tree over its points that says which lie furthest out, and how long it is.

Lengths are across plus down, which along an upright or level strip is the true one.

leaf  LEAF points in a row, counted from the stroke's first. A few at its end may be in no leaf.
node  2 ** level leaves, from a multiple of that many. A row of the table, which names points by their
      place in the picture. The nodes of a stroke lie in order, each between its two halves.
"""

import math

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.items.columns import STROKE, Items
from inkplane.items.contents import Contents
from inkplane.items.growable import with_room
from inkplane.jit import Matrix, Vector, inlined, kernel, single, unsigned
from inkplane.jit.lanes import as_field, int_in, reserve
from inkplane.jit.machine import core_count
from inkplane.jit.workers import share_out

LONG = 4096  # points, from which a stroke gets a tree
LEAF, TOP_LEVEL = 16, 12  # the largest node is also one job for a thread: some 150 microseconds
LEFT, RIGHT, TOP, BOTTOM, THINNEST, WIDEST, FLAWS, LENGTH, NODE_FIELDS = range(9)  # a length is a float32's bits
HAS_GAP, HAS_CONTROL = 1, 2  # flaws. A node with only gaps names one of them


class PointTrees:
    """The trees of boxes over one picture's long strokes."""

    def __init__(self) -> None:
        self.nodes = np.empty((0, NODE_FIELDS), np.int32)
        self._jobs = np.empty((0, 2), np.int64)
        self._lineage, self._items = -1, 0

    def update(self, contents: Contents) -> None:
        """Build the trees that these contents lack: only the new items', if items have only been added."""
        items = contents.items
        done, self._lineage = self._items if self._lineage == contents.lineage else 0, -1
        self.nodes = with_room(self.nodes, 2 * int(items.offsets[done]) // LEAF, 2 * len(items.radii) // LEAF)
        self._jobs = with_room(self._jobs, 0, len(items.radii) // LONG)
        jobs = self._jobs[: list_jobs(items, done, self._jobs)]
        share_out(lambda _, tickets: _grow(items, jobs, self.nodes, tickets), min(core_count(), 1 + len(jobs) // 2))
        self._lineage, self._items = contents.lineage, len(items.shapes)


@inlined
def node_at(first: int, leaf: int, level: int) -> int:
    """Give the row of the node that starts at this leaf, of the stroke that starts at point `first`."""
    return unsigned(2 * first // LEAF + 2 * leaf + (1 << level) - 1)


@kernel
def list_jobs(items: Items, first_item: int, jobs: Matrix[np.int64]) -> int:
    """Give an item and a leaf for each of the largest nodes, as far as there is room. Gives their number."""
    count = 0
    for item in range(max(first_item, 0), len(items.shapes)):
        points = items.offsets[item + 1] - items.offsets[item]
        if points >= LONG and items.shapes[item] == STROKE:
            for leaf in range(0, points // LEAF, 1 << TOP_LEVEL):
                if count < len(jobs):
                    jobs[count, 0], jobs[count, 1] = item, leaf
                count += 1
    return count


@kernel
def _grow(items: Items, jobs: Matrix[np.int64], nodes: Matrix[np.int32], tickets: Vector[np.int64]) -> bool:
    while True:
        job = reserve(tickets, 1)
        if job >= len(jobs):
            return True
        first, start = items.offsets[jobs[job, 0]], jobs[job, 1]
        for leaf in range(start, min(start + (1 << TOP_LEVEL), (items.offsets[jobs[job, 0] + 1] - first) // LEAF)):
            _measure_leaf(items, first + leaf * LEAF, nodes[node_at(first, leaf, 0)])
            level = 0
            while leaf >> level & 1 and level < TOP_LEVEL:  # it ends the node above, too
                middle, begins = leaf + 1 - (1 << level), leaf + 1 - (2 << level)
                early, late = nodes[node_at(first, begins, level)], nodes[node_at(first, middle, level)]
                level += 1
                _join(items, early, late, nodes[node_at(first, begins, level)])


@inlined
def _measure_leaf(items: Items, first: int, node: Array) -> None:
    left, right, top, bottom, thinnest, widest = math.inf, -math.inf, math.inf, -math.inf, math.inf, -math.inf
    at_left = at_right = at_top = at_bottom = at_thinnest = at_widest = first
    flaws, length, last_x, last_y = 0, 0.0, items.points[unsigned(first), 0], items.points[unsigned(first), 1]
    for point in range(first, first + LEAF):
        x, y, radius = items.points[unsigned(point), 0], items.points[unsigned(point), 1], items.radii[unsigned(point)]
        if math.isnan(x + y):
            flaws |= HAS_GAP
            continue
        length, last_x, last_y = length + abs(x - last_x) + abs(y - last_y), x, y
        at_left, left = (point, x) if x < left else (at_left, left)
        at_right, right = (point, x) if x > right else (at_right, right)
        at_top, top = (point, y) if y < top else (at_top, top)
        at_bottom, bottom = (point, y) if y > bottom else (at_bottom, bottom)
        at_thinnest, thinnest = (point, radius) if radius < thinnest else (at_thinnest, thinnest)
        at_widest, widest = (point, radius) if radius > widest else (at_widest, widest)
    node[LEFT], node[RIGHT], node[TOP], node[BOTTOM] = at_left, at_right, at_top, at_bottom
    node[THINNEST], node[WIDEST], node[FLAWS] = at_thinnest, at_widest, flaws | HAS_CONTROL * (thinnest < 0)
    node[LENGTH] = int_in(single(length * (LEAF / (LEAF - 1))))  # with about the step to the next leaf


@inlined
def _join(items: Items, early: Array, late: Array, node: Array) -> None:
    points, radii = items.points, items.radii
    node[FLAWS] = early[FLAWS] | late[FLAWS]
    node[LENGTH] = int_in(as_field(early[LENGTH]) + as_field(late[LENGTH]))
    if math.isnan(points[early[LEFT], 0] + points[early[LEFT], 1]):
        early = late
    elif math.isnan(points[late[LEFT], 0] + points[late[LEFT], 1]):
        late = early
    for low, high, axis in ((LEFT, RIGHT, 0), (TOP, BOTTOM, 1)):
        node[low] = late[low] if points[unsigned(late[low]), axis] < points[unsigned(early[low]), axis] else early[low]
        node[high] = (
            late[high] if points[unsigned(late[high]), axis] > points[unsigned(early[high]), axis] else early[high]
        )
    node[THINNEST] = late[THINNEST] if radii[late[THINNEST]] < radii[early[THINNEST]] else early[THINNEST]
    node[WIDEST] = late[WIDEST] if radii[late[WIDEST]] > radii[early[WIDEST]] else early[WIDEST]
