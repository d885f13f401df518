"""A drawing as the tree of groups and masks that SVG and PDF both need."""

import itertools
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from inkplane.canvas.records import ERASES
from inkplane.canvas.scene import by_layer
from inkplane.formats.outlines import Figures
from inkplane.formats.placed import Images, Placed, placed
from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.contents import Contents
from inkplane.picture.items import IMAGE, PLANE, STROKE
from inkplane.picture.lowering.keeping import for_export
from inkplane.picture.strokes import Strokes, select
from inkplane.picture.style import ERASE, Style

if TYPE_CHECKING:
    from inkplane.canvas.document import Document

_BATCH = 2000  # strokes whose geometry is in memory at once
_FARTHEST = 1e15
_NOT_TEXT = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Run(NamedTuple):
    """Strokes and fills in a row, of which all erase or none does. They are fetched only when they are written."""

    fetch: Callable[[Array], Figures]
    which: Array
    erases: bool


class Group(NamedTuple):
    name: str | None
    opacity: float
    parts: list["Part"]


Part = Run | Images | Group


class Masked(NamedTuple):
    parts: list["Part"]
    erasers: list[Run]


class Page:
    """A region of the canvas, at `scale` page units (1/96 inch) to one of its own."""

    def __init__(self, region: Bounds, scale: float, progress: Callable[[int], None]) -> None:
        self._origin, self.scale, self._progress = region[:2], scale, progress
        self.width, self.height = (region[2] - region[0]) * scale, (region[3] - region[1]) * scale

    def batches(self, run: Run) -> Iterator[Figures]:
        """In page units."""
        for start in range(0, len(run.which), _BATCH):
            figures = run.fetch(run.which[start : start + _BATCH])
            points, widths = figures.strokes.points, figures.strokes.widths.astype(np.float64)
            with np.errstate(over="ignore"):
                points = ((points - self._origin) * self.scale).clip(-_FARTHEST, _FARTHEST)
                widths = np.where(widths < 0, widths, np.minimum(widths * self.scale, _FARTHEST))
            yield figures._replace(strokes=figures.strokes._replace(points=points, widths=widths))
            self._progress(0 if run.erases else len(figures.shapes))

    def sprites(self, images: Images) -> Iterator[Placed]:
        yield from placed(images, self._origin, self.scale)
        self._progress(len(images.which))


def with_masks(parts: list[Part]) -> Iterator[Part | Masked]:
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


def as_text(text: str) -> str:
    """Without the characters that XML forbids."""
    return _NOT_TEXT.sub("\ufffd", text)


def ink_count(parts: list[Part]) -> int:
    return sum(
        ink_count(part.parts) if isinstance(part, Group) else len(part.which) * (not _erases(part)) for part in parts
    )


def document_parts(document: "Document", region: Bounds) -> list[Part]:
    from inkplane.canvas.document import history_of  # only now, since it loads SQLite

    history = history_of(document)
    with history.lock:
        table, layers = history.table, history.visible_layers()
        rows = table.search(region)
        groups: list[Part] = []
        for layer, places in zip(layers, by_layer(history, rows, layers), strict=True):
            runs = _runs(table.strokes, rows[places], table.records["flags"][rows[places]] & ERASES != 0)
            groups.append(Group(as_text(layer.name), layer.opacity, runs))
        return groups


def picture_parts(contents: Contents, region: Bounds) -> list[Part]:
    """Without its planes."""
    contents = for_export(contents, region)
    items = contents.items
    erases, images = items.style_table["blend"][items.styles] == ERASE, items.shapes == IMAGE
    strokes = Strokes(items.points, 2 * items.radii, items.offsets, items.colors, erases)
    groups = {0: Group(None, 1, [])}

    def group(layer: int) -> Group:
        if layer not in groups:
            groups[layer] = Group(None, float(items.opacities[layer]), [])
            group(int(items.parents[layer])).parts.append(groups[layer])
        return groups[layer]

    def fetch(some: Array) -> Figures:
        styles = [contents.styles[style] for style in items.styles[some].tolist()]
        return Figures(select(strokes, some), items.shapes[some], styles)

    kept = np.flatnonzero(items.shapes != PLANE)
    for which in _split(kept, items.layers[kept], images[kept], erases[kept]):
        part = Images(contents, which) if images[which[0]] else Run(fetch, which, bool(erases[which[0]]))
        group(int(items.layers[which[0]])).parts.append(part)
    return groups[0].parts


def _runs(strokes_at: Callable[[Array], Strokes], which: Array, erases: Array) -> list[Part]:
    def fetch(some: Array) -> Figures:
        return Figures(strokes_at(some), np.full(len(some), STROKE), [Style()] * len(some))

    return [Run(fetch, which[places], bool(erases[places[0]])) for places in _split(np.arange(len(which)), erases)]


def _split(values: Array, *keys: Array) -> list[Array]:
    """Wherever any key changes."""
    changes = np.any([key[1:] != key[:-1] for key in keys], axis=0)
    return np.split(values, np.flatnonzero(changes) + 1) if len(values) else []


def _erases(part: Part) -> bool:
    return isinstance(part, Run) and part.erases
