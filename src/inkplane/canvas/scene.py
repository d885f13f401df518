"""From a document's rows to a picture: what is in a box, in drawing order."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from inkplane.canvas.history import History
from inkplane.canvas.records import (
    BOTTOM,
    DOT_INK,
    ERASES,
    INK,
    LEFT,
    MAX_ID,
    MAX_SAMPLES,
    RIGHT,
    TOP,
    LayerState,
    Records,
    Samples,
)
from inkplane.canvas.table import Table
from inkplane.jit import Matrix, Vector, kernel
from inkplane.jit.lanes import prefetch
from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.mixed import Mixed
from inkplane.picture.picture import Picture, builder_of
from inkplane.picture.style import ERASER, PLAIN

SPECK = 1 / 8  # pixels. A stroke that fits in this is drawn as one dot that holds as much ink.


class Draft(NamedTuple):
    """Work in progress, shown on top of its layer. `add_to` needs to add only what reaches the box it is given."""

    layer: int
    add_to: Callable[[Picture, Bounds], None]
    hides: Array | None = None  # the ids of strokes that it stands in for


def by_layer(history: History, rows: Array, layers: list[LayerState]) -> list[Array]:
    """For each layer, the places in `rows` of its present strokes, bottom first."""
    keys = history.table.order_keys(rows)
    order = keys.argsort()
    edges = keys[order].searchsorted([(layer.id << 32, layer.id << 32 | MAX_ID + 1) for layer in layers])
    return [order[start:end] for start, end in edges]


def add_strokes(history: History, picture: Picture, box: Bounds, zoom: float, draft: Draft | None = None) -> None:
    with history.lock:
        rows = history.table.search(box)
        if draft and draft.hides is not None:
            rows = rows[~np.isin(history.table.records["id"][rows].astype(np.int64), draft.hides)]
        layers = history.visible_layers()
        for layer, places in zip(layers, by_layer(history, rows, layers), strict=True):
            with picture.layer(layer.opacity):
                add_rows(history.table, picture, rows[places], zoom)
                if draft and draft.layer == layer.id:
                    draft.add_to(picture, box)


def add_rows(table: Table, picture: Picture, rows: Array, zoom: float, most_points: int = MAX_SAMPLES) -> None:
    """In this order, each with up to `most_points`."""
    if len(rows):
        lengths = np.empty(len(rows), np.int64)
        total = _count_points(table.records, table.summaries, rows, SPECK / zoom, most_points, lengths)
        with builder_of(picture).mixed(total, len(rows)) as out:
            source = table.records, table.samples, table.starts, table.summaries
            _gather(source, rows, lengths, out)


@kernel
def _count_points(
    records: Records,
    summaries: Matrix[np.float64],
    rows: Vector[np.int64],
    speck: float,
    most: int,
    lengths: Vector[np.int64],
) -> int:
    total = 0
    for item, row in enumerate(rows):
        own = summaries[row]
        is_speck = own[INK] > 0 and max(own[RIGHT] - own[LEFT], own[BOTTOM] - own[TOP]) < speck
        lengths[item] = 1 if is_speck else min(records[row].count, most)
        total += lengths[item]
    return total


@kernel
def _gather(
    source: tuple[Records, Samples, Vector[np.int64], Matrix[np.float64]],
    rows: Vector[np.int64],
    lengths: Vector[np.int64],
    out: Mixed,
) -> None:
    records, samples, starts, summaries = source
    points, radii, colors = out.points, out.radii, out.colors
    at = 0
    for item, row in enumerate(rows):
        # Strokes that are neighbours on the canvas may lie anywhere in memory.
        prefetch(starts, rows[min(item + 12, len(rows) - 1)])
        coming = rows[min(item + 4, len(rows) - 1)]
        for ahead in range(starts[coming], starts[coming] + min(records[coming].count, 48) + 2, 3):
            prefetch(samples, ahead)
        record, start, length = records[row], starts[row], lengths[item]
        if length == 1 < record.count:
            own = summaries[row]
            points[at, 0], points[at, 1] = own[LEFT] / 2 + own[RIGHT] / 2, own[TOP] / 2 + own[BOTTOM] / 2
            radii[at] = math.sqrt(own[INK] / record.color[3] / DOT_INK) / 2
        else:
            for k in range(length):
                sample = samples[start + (k if length == record.count else k * (record.count - 1) // (length - 1))]
                points[at + k, 0], points[at + k, 1], radii[at + k] = sample.x, sample.y, sample.width / 2
        at += length
        out.ends[item] = at
        out.styles[item] = ERASER if record.flags & ERASES else PLAIN
        for channel in range(4):
            colors[item, channel] = record.color[channel]
