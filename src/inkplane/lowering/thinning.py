"""Before lowering: long strokes lose the points that cannot show, by their trees (see point_tree.py).

A node out of view keeps only its first and last point, whose chord is out of view too. A *sliver*, a node
that lies in an upright or level strip far narrower than a pixel, also keeps the two that reach furthest
along the strip. So a time series costs what its pixels do, and no peak is lost.

The passes of a stroke under a pixel wide add up. A tall sliver keeps enough of them to be as dark, and a short
one makes *trips* between its two ends until it has its length again.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from inkplane.images.texture import new_serial
from inkplane.inputs.arguments import Array
from inkplane.items.boxes import misses
from inkplane.items.columns import STROKE, Items
from inkplane.items.contents import Contents
from inkplane.items.growable import with_room
from inkplane.items.style import MITER, ROUND, TINTS
from inkplane.jit import Matrix, Vector, inlined, kernel, signed, unsigned
from inkplane.jit.lanes import as_field, lowest_bit
from inkplane.lowering.layout import Scope, size_of
from inkplane.lowering.point_tree import (
    BOTTOM,
    FLAWS,
    HAS_CONTROL,
    LEAF,
    LEFT,
    LENGTH,
    LONG,
    RIGHT,
    THINNEST,
    TOP,
    TOP_LEVEL,
    WIDEST,
    PointTrees,
    list_jobs,
    node_at,
)
from inkplane.records import changed

_STRIP = 1 / 16  # pixels; or of the stroke's width if that is less, so that enough passes stay to darken it
_SHORT, _MOST_TRIPS = 2.0, 6  # pixels; and so many that a sliver never has more points than a leaf
_NEEDED, _HIDDEN, _UPRIGHT, _LEVEL = range(4)  # what a node is
_NO_JOBS = np.empty((0, 2), np.int64)


class _Kept(NamedTuple):
    """The columns of `Items` that thinning changes."""

    points: Matrix[np.float64]
    radii: Vector[np.float64]
    offsets: Vector[np.int64]
    tints: Matrix[np.float32]  # each item's start where they did


def has_long_strokes(items: Items) -> bool:
    """Has any stroke so many points that it should be thinned?"""
    return len(items.radii) - len(items.shapes) >= LONG - 1 and list_jobs(items, 0, _NO_JOBS) > 0


class Thinned:
    """One picture's points with its long strokes thinned, for one scope. Each `make` uses the memory of the last."""

    def __init__(self) -> None:
        self._trees = PointTrees()
        self._room = _Kept(np.empty((0, 2)), np.empty(0), np.empty(0, np.int64), np.empty((0, 4), np.float32))
        self._kept: _Kept | None = None  # None if too few points could go to repay the copy
        self._serial = 0
        self.source: tuple[int, Scope] | None = None  # the revision that they were made from, and for what

    def make(self, contents: Contents, scope: Scope) -> None:
        """Thin the contents' long strokes for a scope, and keep the result for `of`."""
        items, self.source = contents.items, None
        self._trees.update(contents)
        lengths = len(items.radii) // 2, len(items.radii) // 2, len(items.offsets), len(items.tints)
        self._room = _Kept(*[with_room(array, 0, length) for array, length in zip(self._room, lengths, strict=True)])
        room = _Kept(*[array[:length] for array, length in zip(self._room, lengths, strict=True)])
        count = _thin(items, self._trees.nodes, scope, room)
        self._kept = changed(room, points=room.points[:count], radii=room.radii[:count]) if count >= 0 else None
        self.source, self._serial = (contents.revision, scope), new_serial()

    def of(self, contents: Contents) -> Contents:
        """Give `contents` with the thinned points in place of their own. They must equal those last given to `make`."""
        if not self._kept:
            return contents
        items = changed(contents.items, **self._kept._asdict())
        return changed(contents, items=items, revision=self._serial, lineage=self._serial, owner=self)


@kernel
def _thin(items: Items, nodes: Matrix[np.int32], scope: Scope, out: _Kept) -> int:
    """Gives the number of points kept, or -1 if there is no room for them."""
    count = out.offsets[0] = 0
    for item, shape in enumerate(items.shapes):
        first, stop, style = items.offsets[item], items.offsets[item + 1], items.style_table[items.styles[item]]
        tint = np.intp(items.paints[item]) if style.paint == TINTS else -1
        shifts = bool(tint >= 0), signed(tint - first), signed(tint - count)
        # Dashes are measured along every point.
        leaves = (stop - first) // LEAF if stop - first >= LONG and shape == STROKE and not style.dashes else 0
        leaf = 0
        while leaf < leaves:
            level, verdict, trips = min(lowest_bit(np.uint64(leaf)), TOP_LEVEL) + 1, _NEEDED, 0
            while level and verdict == _NEEDED:
                level -= 1
                if leaf + (1 << level) <= leaves:
                    verdict, trips = _judge(items, nodes[node_at(first, leaf, level)], style, scope)
            start, node = first + leaf * LEAF, nodes[node_at(first, leaf, level)]
            leaf, last = leaf + (1 << level), start + (LEAF << level) - 1
            if count + LEAF > len(out.radii):
                return -1
            if verdict == _NEEDED:
                count = _keep(items, start, last + 1, shifts, out, count)
                continue
            count = _keep(items, start, start + 1, shifts, out, count)
            if verdict != _HIDDEN:
                one, other = (node[TOP], node[BOTTOM]) if verdict == _UPRIGHT else (node[LEFT], node[RIGHT])
                for _ in range(1 + trips):
                    for point in (min(one, other), max(one, other)):
                        count = _keep(items, point, point + (start < point < last or trips > 0), shifts, out, count)
            elif node[FLAWS]:  # a gap stays, or a closed subpath would close on the one before
                out.points[count, 0], out.points[count, 1], out.radii[count] = math.nan, math.nan, 0.0
                count = count + 1
            count = _keep(items, last, last + 1, shifts, out, count)
        if count + stop - first - leaves * LEAF > len(out.radii):
            return -1
        count = out.offsets[item + 1] = _keep(items, first + leaves * LEAF, stop, shifts, out, count)
    return count


@inlined
def _judge(items: Items, node: Array, style: Any, scope: Scope) -> tuple[int, int]:
    """What it is, and how many trips it needs."""
    if node[FLAWS] & HAS_CONTROL or (node[FLAWS] and style.closed):
        return _NEEDED, 0
    points, scale = items.points, size_of(complex(scope.unit[0], scope.unit[1])) if style.screen else 1.0
    box = points[node[LEFT], 0], points[node[TOP], 1], points[node[RIGHT], 0], points[node[BOTTOM], 1]
    thinnest, widest = items.radii[node[THINNEST]] * scale, items.radii[node[WIDEST]] * scale
    if misses(box, scope.box, widest * max(style.miter_limit if style.join == MITER else 1.0, 1.415)):
        return _HIDDEN, 0
    if node[FLAWS] or style.join != ROUND or style.paint == TINTS:
        return _NEEDED, 0
    strip = _STRIP * min(1 / scope.detail, 2 * thinnest) - (widest - thinnest)
    across, down = box[2] - box[0], box[3] - box[1]
    extent, trips = max(across, down), 0.0
    # The view may be up to an octave coarser than the scope.
    if thinnest * scope.detail < 1 and 0 < extent * scope.detail < _SHORT:
        trips = (as_field(node[LENGTH]) - across - down) / (2 * extent)
    if not (min(across, down) <= strip and trips < _MOST_TRIPS + 1):
        return _NEEDED, 0
    return _UPRIGHT if across <= down else _LEVEL, int(max(trips + 0.25, 0.0)) if trips < _MOST_TRIPS else _MOST_TRIPS


@inlined
def _keep(items: Items, first: int, stop: int, shifts: tuple[bool, int, int], out: _Kept, count: int) -> int:
    """`shifts` says if the points have tints, and how far those lie from them: before, and after."""
    for point in range(first, stop):
        old, new = unsigned(point), unsigned(count + point - first)
        out.points[new, 0], out.points[new, 1], out.radii[new] = (
            items.points[old, 0],
            items.points[old, 1],
            items.radii[old],
        )
        for channel in range(4 * shifts[0]):
            out.tints[count + point - first + shifts[2], channel] = items.tints[point + shifts[1], channel]
    return count + stop - first
