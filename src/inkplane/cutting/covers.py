"""Whether opaque ink and fills, together, cover the whole of something beneath them.

cover  an opaque fill, or up to _RUN segments of an opaque stroke. It hides the items from its *floor* up to its *rank*.
depth  of a point: how far inside it lies in the cover that it is deepest in. It is negative outside all of them.
quad   a parallelogram (see pieces.py). It is covered if its middle is deeper than its corners are far, or else halved.

Covers are the leaves of a tree of boxes, whose levels lie end to end. A node has its highest rank and widest radius.
"""

import math
from typing import NamedTuple

import numpy as np

from inkplane.cutting.spans import meeting
from inkplane.inputs.arguments import Array
from inkplane.items.boxes import NOWHERE, grown
from inkplane.items.strokes import Strokes, offsets_of, point_indices
from inkplane.jit import Matrix, Vector, helper, inlined, kernel

INK, NONZERO, EVENODD = range(3)  # the kinds of cover
WIDER = 1.2  # ink hides only a stroke that it is so many times as wide as: the same pen's is handwriting

_FIRST, _STOP, _KIND, _FLOOR = range(4)  # of a leaf
_RANK, _WIDEST = 4, 5  # of a node, after its box
_RUN, _FAN = 16, 8
_DEEPEST = 80  # halvings of a quad
_LEAST_WORK, _ALL_WORK = 3000, 300_000_000  # tests for each thing, and shared among all: about a second

Quad = tuple[complex, complex, complex]


class Covers(NamedTuple):
    """The tree, and the memory for searching it."""

    points: Matrix[np.float64]
    radii: Vector[np.float64]
    leaves: Matrix[np.int64]
    nodes: Matrix[np.float64]
    levels: Vector[np.int64]  # where each starts in `nodes`, the leaves first; and where the last ends
    waiting: Matrix[np.int64]  # nodes: a level, and a place in it
    quads: Matrix[np.float64]
    work: Vector[np.int64]  # what is left for the thing at hand, and the cover that last served


def covers_of(shapes: Strokes, kinds: Array, floors: Array, ranks: Array) -> Covers:
    """Give the covers of some strokes and fills, at least one, each with its kind, floor and rank.

    Widths are radii here.
    """
    firsts, lengths = shapes.offsets[:-1], np.diff(shapes.offsets)
    counts = np.where(kinds == INK, np.maximum(-(-(lengths - 1) // _RUN), 1), 1)
    owners = np.repeat(np.arange(len(counts)), counts)
    starts, stops = firsts[owners] + _RUN * point_indices(np.zeros_like(counts), counts), shapes.offsets[1:][owners]
    stops = np.where(kinds[owners] == INK, np.minimum(starts + _RUN + 1, stops), stops)
    leaves, nodes = np.c_[starts, stops, kinds[owners], floors[owners]].astype(np.int64), np.empty((len(owners), 6))
    _measure(shapes.points, shapes.widths, leaves, nodes)
    nodes[:, _RANK], order = ranks[owners], _in_strips(nodes)
    levels = [nodes[order]]
    while len(last := levels[-1]) > 1:
        groups = np.arange(0, len(last), _FAN)
        levels.append(np.c_[np.minimum.reduceat(last[:, :2], groups), np.maximum.reduceat(last[:, 2:], groups)])
    memory = np.empty((_FAN * len(levels) + 2, 2), np.int64), np.empty((_DEEPEST + 2, 6)), np.zeros(2, np.int64)
    starts = offsets_of([len(level) for level in levels])
    return Covers(shapes.points, shapes.widths, leaves[order], np.concatenate(levels), starts, *memory)


def quads_covered(covers: Covers, quads: Array, ranks: Array, pixel: float) -> Array:
    """Say for each quad, of an item of that rank, whether all of it is covered."""
    _cover_quads(covers, quads, ranks, pixel, _work_for(len(quads)), covered := np.empty(len(quads), bool))
    return covered


def strokes_covered(covers: Covers, strokes: Strokes, which: Array, ranks: Array, swell: Array, pixel: float) -> Array:
    """Give the same for some strokes, whose widths are radii. `swell` is how many times those their corners reach."""
    geometry, covered = (strokes.points, strokes.widths, strokes.offsets), np.empty(len(which), bool)
    _cover_strokes(covers, *geometry, which, ranks, swell, pixel, _work_for(len(which)), covered)
    return covered


def may_cover(covers: Covers, boxes: Array, ranks: Array) -> Array:
    """Say for each box, of an item of that rank, whether it meets the box of a cover above that."""
    leaves = covers.nodes[: len(covers.leaves)]
    leaves = leaves[leaves[:, _RANK].argsort()] if len(boxes) else leaves[:0]
    return meeting(boxes, leaves[:, :4], leaves[:, _RANK].searchsorted(ranks, "right"))


def _work_for(count: int) -> int:
    return _LEAST_WORK + _ALL_WORK // max(count, 100)


def _in_strips(boxes: Array) -> Array:
    order = boxes[:, 0].argsort()
    strips = np.arange(len(order)) // (_FAN * _FAN * max(math.isqrt(len(order)) // _FAN, 1))
    return order[np.lexsort((boxes[order, 1], strips))]


@kernel
def _measure(
    points: Matrix[np.float64], radii: Vector[np.float64], leaves: Matrix[np.int64], nodes: Matrix[np.float64]
) -> None:
    for at, leaf in enumerate(leaves):
        box, widest = NOWHERE, 0.0
        for point in range(leaf[_FIRST], leaf[_STOP]):
            x, y, radius = points[point, 0], points[point, 1], radii[point]
            if not math.isnan(x + y):
                box, widest = grown(box, x, y, radius), max(widest, radius)
        nodes[at, 0], nodes[at, 1], nodes[at, 2], nodes[at, 3] = box
        nodes[at, _WIDEST] = widest if leaf[_KIND] == INK else math.inf


@kernel
def _cover_quads(
    covers: Covers, quads: Matrix[np.float64], ranks: Vector[np.int64], pixel: float, work: int, out: Vector[np.bool_]
) -> None:
    for at, row in enumerate(quads):
        quad, covers.work[0] = _quad_in(row), work
        fine = min(_length(quad[1]) / 8, _length(quad[2]) / 8, pixel / 2)
        out[at] = _is_covered(covers, quad, 0.0, ranks[at], 0.0, fine)


@kernel
def _cover_strokes(
    covers: Covers,
    points: Matrix[np.float64],
    radii: Vector[np.float64],
    offsets: Vector[np.int64],
    which: Vector[np.int64],
    ranks: Vector[np.int64],
    swell: Vector[np.float64],
    pixel: float,
    work: int,
    out: Vector[np.bool_],
) -> None:
    for at, stroke in enumerate(which):
        first, stop, widest = offsets[stroke], offsets[stroke + 1], 0.0
        for point in range(first, stop):
            widest = max(widest, radii[point])
        out[at], covers.work[0] = True, work
        for point in range(first, stop):
            after = min(point + 1, stop - 1)
            a, b = complex(points[point, 0], points[point, 1]), complex(points[after, 0], points[after, 1])
            b = a if math.isnan(b.real + b.imag) else b
            radius, half = max(radii[point], radii[after]) * swell[at], _length(b - a) / 2
            if math.isnan(a.real + a.imag) or not radius:
                continue
            along = (b - a) * (0.5 / half) if half else 1 + 0j
            quad = (a + b) * 0.5, along * (half + radius), along * (1j * radius)
            if not _is_covered(covers, quad, radius, ranks[at], WIDER * widest, min(widest / 4, pixel / 2)):
                out[at] = False
                break


@helper
def _is_covered(covers: Covers, whole: Quad, rounding: float, rank: int, least_radius: float, fine: float) -> bool:
    """`rounding` makes the quad a segment's ink, of that radius. Parts smaller than `fine` go by their middles."""
    half = whole[1] * (1 - rounding / _length(whole[1])) if rounding else 0j
    fine, count = max(fine, (_length(whole[1]) + _length(whole[2])) / 2000), _push(covers.quads, 0, whole)
    while count:
        count -= 1
        middle, across, down = _quad_in(covers.quads[count])
        far = max(_length(across + down), _length(across - down))
        outside = _length(_nearest(middle, whole[0] - half, whole[0] + half)[0]) - rounding if rounding else 0.0
        if outside > far or (outside > 0 and far < fine):
            continue
        depth = _depth(covers, middle, rank, least_radius, far)
        if (not depth >= 0 and not outside > 0) or covers.work[0] < 0 or count >= _DEEPEST:
            return False
        if depth < far and far >= fine:
            if _length(across) < _length(down):
                across, down = down, across
            count = _push(covers.quads, count, (middle - across * 0.5, across * 0.5, down))
            count = _push(covers.quads, count, (middle + across * 0.5, across * 0.5, down))
    return True


@helper
def _depth(covers: Covers, place: complex, rank: int, least_radius: float, enough: float) -> float:
    """It stops at the first cover in which the place is deep enough."""
    best, waiting, levels, count = -1.0, covers.waiting, covers.levels, 2
    waiting[0, 0], waiting[0, 1], waiting[1, 0], waiting[1, 1] = len(levels) - 2, 0, 0, covers.work[1]
    while count and best < enough:
        count, covers.work[0] = count - 1, covers.work[0] - 1
        level, at = waiting[count, 0], waiting[count, 1]
        node = covers.nodes[levels[level] + at]
        is_over = node[0] <= place.real <= node[2] and node[1] <= place.imag <= node[3]
        if not (is_over and node[_RANK] > rank and node[_WIDEST] >= least_radius) or covers.work[0] < 0:
            continue
        if level:
            for child in range(at * _FAN, min(at * _FAN + _FAN, levels[level] - levels[level - 1])):
                waiting[count, 0], waiting[count, 1], count = level - 1, child, count + 1
        elif covers.leaves[at, _FLOOR] <= rank:
            depth = _depth_in(covers, covers.leaves[at], place)
            if depth > best:
                best, covers.work[1] = depth, at
    return best


@helper
def _depth_in(covers: Covers, leaf: Array, place: complex) -> float:
    points, radii, deepest, nearest, turns = covers.points, covers.radii, -1.0, math.inf, 0
    covers.work[0] -= leaf[_STOP] - leaf[_FIRST]
    for point in range(leaf[_FIRST], leaf[_STOP]):
        after = min(point + 1, leaf[_STOP] - 1)
        a, b = complex(points[point, 0], points[point, 1]) - place, complex(points[after, 0], points[after, 1]) - place
        if math.isnan(a.real + a.imag):
            continue
        b = a if math.isnan(b.real + b.imag) else b
        way, share = _nearest(0j, a, b)
        deepest = max(deepest, radii[point] + (radii[after] - radii[point]) * share - _length(way))
        nearest, side = min(nearest, _length(way)), a.real * b.imag - a.imag * b.real
        turns += (a.imag <= 0 < b.imag and side > 0) - (b.imag <= 0 < a.imag and side < 0)
    if leaf[_KIND] == INK:
        return deepest
    return nearest if (turns & 1 if leaf[_KIND] == EVENODD else turns) else -nearest


@inlined
def _nearest(place: complex, a: complex, b: complex) -> tuple[complex, float]:
    """The way from a place to the nearest point of a segment, and that one's share of the segment."""
    step, start = b - a, a - place
    square = step.real * step.real + step.imag * step.imag
    share = min(max(-(start.real * step.real + start.imag * step.imag) / square, 0.0), 1.0) if square else 0.0
    return start + step * share, share


@inlined
def _length(vector: complex) -> float:
    return math.sqrt(vector.real * vector.real + vector.imag * vector.imag)


@inlined
def _quad_in(row: Array) -> Quad:
    return complex(row[0], row[1]), complex(row[2], row[3]), complex(row[4], row[5])


@inlined
def _push(quads: Array, count: int, quad: Quad) -> int:
    for part in range(3):
        quads[count, 2 * part], quads[count, 2 * part + 1] = quad[part].real, quad[part].imag
    return count + 1
