"""A rough likeness of a document, at a cost that hardly depends on how much is in view.

Whatever is small on the screen, be it an item, a cluster or a bucket, becomes a *wash*: one
translucent dab over its whole box, with its mean color and as much ink. So no ink leaves a hole.
Larger strokes are drawn with fewer points. Washes know nothing of erasers or of layers' opacity and effects.
"""

import math

import numpy as np

from inkplane.document.model.history import History
from inkplane.document.model.index import BUCKET, CLUSTER, meets
from inkplane.document.model.records import BLUE, BOTTOM, GREEN, INK, LEFT, RED, RIGHT, TOP
from inkplane.document.view.gather import add_rows
from inkplane.document.view.paper import add_paper
from inkplane.document.view.rasters import Sight
from inkplane.document.view.scene import by_layer, opened
from inkplane.inputs.arguments import Array, Bounds
from inkplane.jit import Matrix, Vector, inlined, kernel
from inkplane.picture.picture import Picture, builder_of

# Chosen by eye and by the board's flight (benchmarks/canvas.py): about 4 ms on two cores.
_WASH_PIXELS = 56  # the longest side of a cluster or bucket that is drawn as one
_SMALL_STROKE_PIXELS = 16
_MOST_POINTS = 30_000


def add_rough(history: History, picture: Picture, sight: Sight) -> None:
    """Add a quick likeness of what is in sight: washes for small items and groups, and large items with few points."""
    table, index, summaries, (box, zoom, *_) = history.table, history.table.index, history.table.summaries, sight
    add_paper(history, picture, sight)
    buckets = index.buckets_in(summaries, box)
    room = len(buckets) * BUCKET + table.rows - index.packed
    washes, large = np.empty((room, 8)), np.empty(room, np.int64)  # only what is filled takes memory
    levels = index.buckets, index.clusters, summaries
    count, large_count = _choose(levels, index.order, history.shown(), buckets, index.packed, box, zoom, washes, large)
    with builder_of(picture).mixed(2 * count, count) as out:
        _dab(washes[:count], zoom, out.points, out.radii, out.colors)
        out.ends[:] = 2 * np.arange(1, count + 1)
    rows, layers = large[:large_count], history.visible_layers()
    for layer, places in zip(layers, by_layer(history, rows, layers), strict=True):
        with opened(layer, picture):
            add_rows(history, picture, rows[places], sight, max(_MOST_POINTS // max(large_count, 1), 2))


@inlined
def _side(summary: Array) -> float:
    return max(summary[RIGHT] - summary[LEFT], summary[BOTTOM] - summary[TOP])


@inlined
def _wash(summary: Array, rows: Array, shown: Array, washes: Array, count: int) -> int:
    for row in rows:
        if shown[row]:
            for field in range(8):
                washes[count, field] = summary[field]
            return count + (summary[INK] > 0)
    return count


@inlined
def _one_row(
    summary: Array, row: int, zoom: float, washes: Array, large: Array, counts: tuple[int, int]
) -> tuple[int, int]:
    if _side(summary) * zoom > _SMALL_STROKE_PIXELS:
        large[counts[1]] = row
        return counts[0], counts[1] + 1
    for field in range(8):
        washes[counts[0], field] = summary[field]
    return counts[0] + (summary[INK] > 0), counts[1]


@kernel
def _choose(
    levels: tuple[Matrix[np.float64], Matrix[np.float64], Matrix[np.float64]],
    order: Vector[np.int32],
    shown: Vector[np.bool_],
    found: Vector[np.int64],
    tail: int,
    box: Bounds,
    zoom: float,
    washes: Matrix[np.float64],
    large: Vector[np.int64],
) -> tuple[int, int]:
    """Fills in the summaries to wash and the rows to draw, and gives the number of each."""
    buckets, clusters, summaries = levels
    count = large_count = 0
    for bucket in found:
        if _side(buckets[bucket]) * zoom <= _WASH_PIXELS:
            count = _wash(buckets[bucket], order[bucket * BUCKET : (bucket + 1) * BUCKET], shown, washes, count)
            continue
        for cluster in range(bucket * CLUSTER, (bucket + 1) * CLUSTER):
            if not meets(clusters, cluster, box):
                continue
            rows = order[cluster * CLUSTER : (cluster + 1) * CLUSTER]
            if _side(clusters[cluster]) * zoom <= _WASH_PIXELS:
                count = _wash(clusters[cluster], rows, shown, washes, count)
                continue
            for row in rows:
                if shown[row] and meets(summaries, row, box):
                    count, large_count = _one_row(summaries[row], row, zoom, washes, large, (count, large_count))
    for row in range(tail, len(summaries)):
        if shown[row] and meets(summaries, row, box):
            count, large_count = _one_row(summaries[row], row, zoom, washes, large, (count, large_count))
    return count, large_count


@kernel
def _dab(
    washes: Matrix[np.float64],
    zoom: float,
    points: Matrix[np.float64],
    radii: Vector[np.float64],
    colors: Matrix[np.float32],
) -> None:
    """A short thick line along each box, about as large as the box."""
    for at in range(len(washes)):
        own = washes[at]
        half_x, half_y = (own[RIGHT] - own[LEFT]) / 2, (own[BOTTOM] - own[TOP]) / 2
        radius = max(1.1 * min(half_x, half_y), 0.5 / zoom)
        reach = max(max(half_x, half_y) - 0.8 * radius, 0.0)
        dx, dy = (reach, 0.0) if half_x > half_y else (0.0, reach)
        x, y = own[LEFT] + half_x, own[TOP] + half_y
        points[2 * at, 0], points[2 * at, 1], points[2 * at + 1, 0], points[2 * at + 1, 1] = (
            x - dx,
            y - dy,
            x + dx,
            y + dy,
        )
        radii[2 * at] = radii[2 * at + 1] = radius
        opacity = own[INK] / (radius * (4 * reach + math.pi * radius))
        for channel, share in enumerate((own[RED] / own[INK], own[GREEN] / own[INK], own[BLUE] / own[INK], opacity)):
            colors[at, channel] = share if 0 <= share < 1 else 1
