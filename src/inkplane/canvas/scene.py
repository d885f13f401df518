"""From a document's rows to a picture: what is in a box, in drawing order."""

import math

import numpy as np

from inkplane.canvas.history import History
from inkplane.canvas.records import DELETED, ERASES, LayerState
from inkplane.jit import inlined, kernel
from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.item_list import Counts
from inkplane.picture.items import ERASER, INK
from inkplane.picture.picture import Picture

SPECK = 1 / 8  # pixels. A stroke that fits in this is drawn as one dot that holds as much ink.
_DOT_INK = math.pi / 3  # of a dot, over its width squared


def by_layer(history: History, rows: Array, layers: list[LayerState]) -> list[Array]:
    """For each layer, the places in `rows` of its present strokes, bottom first."""
    table = history.table
    records = table.records[rows]
    ids = records["id"].astype(np.int64)
    present = np.flatnonzero((table.current[ids] == rows + 1) & (records["flags"] & DELETED == 0))
    keys = records["layer"][present].astype(np.uint64) << 32 | records["id"][present]
    order = keys.argsort()
    edges = keys[order].searchsorted(np.array([(layer.id << 32, layer.id + 1 << 32) for layer in layers], np.uint64))
    return [present[order[start:end]] for start, end in edges]


def visible_layers(history: History) -> list[LayerState]:
    return [layer for layer in history.layout.layers if layer.visible]


def add_strokes(history: History, picture: Picture, box: Bounds, zoom: float, most_points: int | None = None) -> None:
    """With `most_points`, a rough likeness of about that many: fewer strokes, heavier, with fewer points."""
    with history.lock:
        table, layers = history.table, visible_layers(history)
        rows, weights = table.search(box, most_points and most_points // 3)
        each = max(most_points // max(len(rows), 1), 2) if most_points else 2**62
        for layer, places in zip(layers, by_layer(history, rows, layers), strict=True):
            if not len(places):
                continue
            own = rows[places]
            lengths = np.minimum(table.starts[own + 1] - table.starts[own], each)
            boxes = table.boxes[own]
            with np.errstate(over="ignore"):
                specks = np.maximum(boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1]) < SPECK / zoom
            lengths[specks] = 1
            with picture.layer(layer.opacity), picture._items.adding(Counts(int(lengths.sum()), len(own))) as out:
                source = table.records, table.samples, table.starts, table.boxes
                _gather(
                    source, own, lengths, weights[places], (out.points, out.radii, out.offsets, out.colors, out.kinds)
                )


@kernel
def _gather(source: tuple[Array, ...], rows: Array, lengths: Array, weights: Array, out: tuple[Array, ...]) -> None:
    records, samples, starts, boxes = source
    points, radii, offsets, colors, kinds = out
    at = 0
    for item in range(len(rows)):
        row, length = rows[item], lengths[item]
        record, start, count = records[row], starts[row], starts[row + 1] - starts[row]
        erases = record.flags & ERASES
        weight = 1.0 if erases else weights[item]
        if length == count:
            for k in range(length):
                sample = samples[start + k]
                points[at + k, 0], points[at + k, 1], radii[at + k] = sample.x, sample.y, sample.width / 2 * weight
        elif length == 1:
            points[at, 0], points[at, 1] = boxes[row, 0] / 2 + boxes[row, 2] / 2, boxes[row, 1] / 2 + boxes[row, 3] / 2
            radii[at] = math.sqrt(_ink(samples, start, start + count) * weight / _DOT_INK) / 2
        else:
            for k in range(length):
                sample = samples[start + k * (count - 1) // (length - 1)]
                points[at + k, 0], points[at + k, 1], radii[at + k] = sample.x, sample.y, sample.width / 2 * weight
        at += length
        offsets[item + 1] = offsets[0] + at
        kinds[item] = ERASER if erases else INK
        for channel in range(4):
            colors[item, channel] = record.color[channel]


@inlined
def _ink(samples: Array, start: int, end: int) -> float:
    """As the renderers count it for a thin stroke: width along its length, and a dot for each run."""
    ink = 0.0
    for at in range(start, end):
        sample, before = samples[at], samples[max(at - 1, start)]
        step = math.sqrt((sample.x - before.x) ** 2 + (sample.y - before.y) ** 2)
        if at > start and not math.isnan(step):
            ink += step * (np.float64(sample.width) + before.width) / 2
        elif not math.isnan(sample.x + sample.y):
            ink += _DOT_INK * np.float64(sample.width) ** 2
    return ink
