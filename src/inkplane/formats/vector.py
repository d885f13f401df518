"""A drawing as the tree of groups and masks that SVG and PDF both need."""

import itertools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from inkplane.formats.approximate import simplified
from inkplane.formats.figures import Figures, figures_of
from inkplane.formats.placed import Images, Placed, is_pdf_page, placed
from inkplane.formats.writing import Writing, Written, written
from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.contents import Contents
from inkplane.picture.items import CLIP, IMAGE, MOSAIC, PLANE, TEXT
from inkplane.picture.lowering.keeping import for_export
from inkplane.picture.lowering.layout import AS_OUTLINES
from inkplane.picture.style import ADD, ERASE, FLAT, MULTIPLY, TINTS

_BATCH = 2000  # strokes whose geometry is in memory at once
_NOT_TEXT = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Run(NamedTuple):
    """Strokes and fills in a row, of which all erase or none does. They are fetched only when they are written."""

    contents: Contents
    which: Array
    erases: bool


class Drawn(NamedTuple):
    """Strokes and fills that are in no picture: what erasers have left."""

    figures: Figures
    erases: bool = False


class Group(NamedTuple):
    """A layer, and the parts in it, bottom first."""

    name: str | None
    opacity: float
    parts: list["Part"]
    clip: Run | Drawn | None = None


Part = Run | Drawn | Images | Writing | Group


class Masked(NamedTuple):
    """Parts, and the erasers above them that hide some of their ink."""

    parts: list["Part"]
    erasers: list[Run]


class Page:
    """A region of the canvas, at `scale` page units (1/96 inch) to one of its own."""

    def __init__(self, region: Bounds, scale: float, margin: float = 0) -> None:
        self._origin, self.scale, self.margin = region[:2], scale, margin
        self._report: Callable[[float], None] = lambda share: None
        self._done, self._total = 0, 1
        self.width, self.height = (region[2] - region[0]) * scale, (region[3] - region[1]) * scale

    def report_to(self, report: Callable[[float], None], total: int) -> None:
        """From now on, call `report` with the share of `total` items that has been written."""
        self._report, self._total = report, max(total, 1)

    def batches(self, run: Run | Drawn) -> Iterator[Figures]:
        """A run's strokes and fills in page units, simplified, a bounded number at a time unless they are `Drawn`."""
        if isinstance(run, Drawn):
            yield simplified(run.figures.on_page(self._origin, self.scale))
            return
        for start in range(0, len(run.which), _BATCH):
            figures = figures_of(run.contents, run.which[start : start + _BATCH])
            yield simplified(figures.on_page(self._origin, self.scale))
            self._progress(0 if run.erases else len(figures.shapes))

    def sprites(self, images: Images) -> Iterator[Placed]:
        yield from placed(images, self._origin, self.scale)
        self._progress(len(images.which))

    def lines(self, writing: Writing) -> Iterator[Written]:
        yield from written(writing, self._origin, self.scale)
        self._progress(len(writing.which))

    def _progress(self, count: int) -> None:
        self._done += count
        self._report(self._done / self._total)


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


def shown_alpha(alpha: float) -> float:
    """Viewers keep 8 bits of it, so that ink any fainter would vanish, however much of it there is."""
    return alpha and max(alpha, 0.004)


def as_text(text: str) -> str:
    """The text with U+FFFD in place of each character that XML forbids."""
    return _NOT_TEXT.sub("\ufffd", text)


def ink_count(parts: list[Part]) -> int:
    """How many of a picture's items there are, but for erasers."""
    inks = [part for part in parts if not (isinstance(part, Drawn) or _erases(part))]
    return sum(ink_count(part.parts) if isinstance(part, Group) else len(getattr(part, "which", ())) for part in inks)


def has_erasers(parts: list[Part]) -> bool:
    """Does any of these parts erase, at any depth?"""
    return any(has_erasers(part.parts) if isinstance(part, Group) else _erases(part) for part in parts)


def shortfalls(contents: Contents, suffix: str) -> set[str]:
    """What the format will not show as a renderer does: a warning for each."""
    items, name = contents.items, suffix[1:].upper()
    styles = [contents.styles[style] for style in np.unique(items.styles).tolist()]
    blends = np.isin(items.style_table["blend"], (ADD, MULTIPLY))[items.styles]
    is_soft = (items.style_table["softness"] > 0) | (items.style_table["paint"] != FLAT)
    masks = (items.style_table["blend"][items.styles] == ERASE) & (is_soft[items.styles] | (items.colors[:, 3] < 1))
    isolating = (items.opacities < 1).any() or CLIP in contents.shapes
    effects = items.sprites[items.details[np.isin(items.shapes, (IMAGE, PLANE))], MOSAIC:]
    found = {
        "SVG and PDF leave out Mode 7's ground, tile maps and Scratch's effects": effects.any(),
        f"{name} has no soft strokes, so they are written as bands": any(style.softness for style in styles),
        f"{name} has no colors along a stroke, so it is cut into pieces": any(style.paint == TINTS for style in styles),
        f"{name} cannot add, so that is written as 'screen'": any(style.blend == ADD for style in styles),
        f"in {name}, what blends under a mask, or in a faded or clipped layer, may not see what lies behind that": (
            blends.any() and (masks.any() or (isolating and items.layers[blends].any() and suffix == ".svg"))
        ),
        "SVG holds a PDF's page as a picture": suffix == ".svg" and any(map(is_pdf_page, contents.sources)),
    }
    return {warning for warning, applies in found.items() if applies}


def picture_parts(contents: Contents, region: Bounds, text_form: int = AS_OUTLINES) -> list[Part]:
    """A picture's items as a tree of parts for a vector file, bottom first. Planes are left out."""
    contents = for_export(contents, region, text_form)
    items = contents.items
    erases, kinds = (
        items.style_table["blend"][items.styles] == ERASE,
        items.shapes * np.isin(items.shapes, (IMAGE, TEXT)),
    )
    clips = np.flatnonzero(items.shapes == CLIP)
    clip_of = {int(items.layers[clip]): Run(contents, np.array([clip]), True) for clip in clips}
    groups = {0: Group(None, 1, [])}

    def group(layer: int) -> Group:
        if layer not in groups:
            name = as_text(contents.names[layer]) if layer in contents.names else None
            groups[layer] = Group(name, float(items.opacities[layer]), [], clip_of.get(layer))
            group(int(items.parents[layer])).parts.append(groups[layer])
        return groups[layer]

    kept = np.flatnonzero((items.shapes != PLANE) & (items.shapes != CLIP))
    for which in _split(kept, items.layers[kept], kinds[kept], erases[kept]):
        part: Part = Run(contents, which, bool(erases[which[0]]))
        if kinds[which[0]]:
            part = Images(contents, which) if kinds[which[0]] == IMAGE else Writing(contents, which)
        group(int(items.layers[which[0]])).parts.append(part)
    return groups[0].parts


def _split(values: Array, *keys: Array) -> list[Array]:
    """Wherever any key changes."""
    changes = np.any([key[1:] != key[:-1] for key in keys], axis=0)
    return np.split(values, np.flatnonzero(changes) + 1) if len(values) else []


def _erases(part: Part) -> bool:
    return isinstance(part, Run) and part.erases
