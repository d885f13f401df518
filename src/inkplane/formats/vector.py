"""A drawing as the tree of groups and masks that SVG and PDF both need."""

import itertools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from inkplane.canvas.document import Document
from inkplane.canvas.records import ERASES
from inkplane.canvas.scene import by_layer
from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.items import ERASER, IMAGE, Items
from inkplane.picture.strokes import Strokes, select

_BATCH = 2000  # strokes whose geometry is in memory at once
_FARTHEST = 1e15
_NOT_TEXT = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Run(NamedTuple):
    """Strokes in a row that all ink or all erase. They are fetched only when they are written."""

    fetch: Callable[[Array], Strokes]
    which: Array
    erases: bool


class Group(NamedTuple):
    name: str | None
    opacity: float
    parts: list["Run | Group"]


class Masked(NamedTuple):
    parts: list["Run | Group"]
    erasers: list[Run]


class Page:
    """A region of the canvas, at `scale` page units (1/96 inch) to one of its own."""

    def __init__(self, region: Bounds, scale: float, progress: Callable[[int], None]) -> None:
        self._origin, self._scale, self._progress = region[:2], scale, progress
        self.width, self.height = (region[2] - region[0]) * scale, (region[3] - region[1]) * scale

    def batches(self, run: Run) -> Iterator[Strokes]:
        for start in range(0, len(run.which), _BATCH):
            strokes = run.fetch(run.which[start : start + _BATCH])
            with np.errstate(over="ignore"):
                points = ((strokes.points - self._origin) * self._scale).clip(-_FARTHEST, _FARTHEST)
                widths = np.minimum(strokes.widths.astype(np.float64) * self._scale, _FARTHEST)
            yield strokes._replace(points=points, widths=widths)
            self._progress(0 if run.erases else len(strokes.erase))


def with_masks(parts: list[Run | Group]) -> Iterator[Run | Group | Masked]:
    """The same picture with no erasers but in masks.

    An eraser masks all that lies before it. Halving the list at an eraser, rather than wrapping it
    once for each, keeps the nesting to the logarithm of their number.
    """
    parts = list(itertools.dropwhile(_erases, parts))
    erasers = [index for index, part in enumerate(parts) if _erases(part)]
    if not erasers:
        yield from parts
        return
    middle = erasers[len(erasers) // 2]
    yield Masked(parts[:middle], [part for part in parts[middle:] if isinstance(part, Run) and part.erases])
    yield from with_masks(parts[middle:])


def ink_count(parts: list[Run | Group]) -> int:
    return sum(
        ink_count(part.parts) if isinstance(part, Group) else len(part.which) * (not part.erases) for part in parts
    )


def document_parts(document: Document, region: Bounds) -> list[Run | Group]:
    history = document._history
    with history.lock:
        table, layers = history.table, history.visible_layers()
        rows = table.search(region)
        groups: list[Run | Group] = []
        for layer, places in zip(layers, by_layer(history, rows, layers), strict=True):
            runs = _runs(table.strokes, rows[places], table.records["flags"][rows[places]] & ERASES)
            groups.append(Group(_NOT_TEXT.sub("\ufffd", layer.name), layer.opacity, runs))
        return groups


def picture_parts(items: Items) -> list[Run | Group]:
    """Without its images."""
    strokes = Strokes(items.points, 2 * items.radii, items.offsets, items.colors, items.kinds == ERASER)
    groups = {0: Group(None, 1, [])}

    def group(layer: int) -> Group:
        if layer not in groups:
            groups[layer] = Group(None, float(items.opacities[layer]), [])
            group(int(items.parents[layer])).parts.append(groups[layer])
        return groups[layer]

    for which in _split(np.flatnonzero(items.kinds < IMAGE), items.layers[items.kinds < IMAGE]):
        runs = _runs(lambda some: select(strokes, some), which, items.kinds[which])
        group(int(items.layers[which[0]])).parts.extend(runs)
    return groups[0].parts


def _runs(fetch: Callable[[Array], Strokes], which: Array, erases: Array) -> list[Run | Group]:
    return [Run(fetch, which[places], bool(erases[places[0]])) for places in _split(np.arange(len(which)), erases)]


def _split(values: Array, keys: Array) -> list[Array]:
    """Wherever the key changes."""
    return np.split(values, np.flatnonzero(keys[1:] != keys[:-1]) + 1) if len(values) else []


def _erases(part: Run | Group) -> bool:
    return isinstance(part, Run) and part.erases
