"""A drawing as the tree of groups and masks that SVG and PDF both need."""

import copy
import itertools
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from inkplane.cutting.splicing import changed_items
from inkplane.formats.sheet import Sheet
from inkplane.formats.vector.approximate import simplified
from inkplane.formats.vector.figures import Figures, figures_of
from inkplane.formats.vector.placed import Images, Placed, is_pdf_page, placed
from inkplane.formats.vector.writing import Writing, Written, halos_of, written
from inkplane.inputs.arguments import Array, Bounds
from inkplane.inputs.color import Rgba
from inkplane.items.boxes import EVERYWHERE
from inkplane.items.columns import CLIP, IMAGE, TEXT
from inkplane.items.contents import Contents
from inkplane.items.style import ADD, ERASE, TINTS
from inkplane.lowering.keeping import for_export
from inkplane.lowering.layout import AS_TEXT
from inkplane.showing.effects import Composite

_BATCH = 2000  # strokes whose geometry is in memory at once
_NOT_TEXT = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Run(NamedTuple):
    """Strokes and fills in a row, of which all erase or none does. They are fetched only when they are written."""

    contents: Contents
    which: Array
    erases: bool


class Group(NamedTuple):
    """A layer, and the parts in it, bottom first."""

    name: str | None
    opacity: float
    parts: list["Part"]
    clip: Run | None = None


Part = Run | Images | Writing | Group


class Masked(NamedTuple):
    """Parts, and the erasers above them that hide some of their ink."""

    parts: list["Part"]
    erasers: list[Run]


class Page:
    """What shows on one sheet, at `scale` page units (1/96 inch) to one of the canvas's."""

    def __init__(
        self, contents: Contents, sheet: Sheet, scale: float, background: Rgba, report: Callable[[float], None]
    ) -> None:
        """`report` is called with the share of the items that has been written."""
        self.contents, self.region, self.margin = contents, sheet.region, sheet.margin
        self.scale, self.background = scale, background
        self.pictured: list[Any] = []  # PDF pages that are pictures here: each one's assets, `PdfPage` and box
        self._origin, self._report, self._done, self._total = sheet.region[:2], report, 0, 1
        self._text_form, self._share = AS_TEXT, 0.0
        _, _, self.width, self.height = self.box_of(sheet.region)

    def box_of(self, box: Bounds) -> Bounds:
        """Give where a box of the canvas lies on the page."""
        return tuple(((np.array(box) - self._origin * 2) * self.scale).tolist())

    def parts(self, text_form: int) -> list[Part]:
        """Give its items as a tree of parts, bottom first, with text in one of lowering's forms."""
        self._text_form = text_form
        if text_form != AS_TEXT and TEXT in self.contents.shapes:
            (table := self.contents.items.style_table.copy())["lowered"] = False  # all else stays as it is
            lowered = for_export(changed_items(self.contents, style_table=table), EVERYWHERE, text_form)
            self.contents = changed_items(lowered, style_table=self.contents.items.style_table)
        self._total = max(len(self.contents.items.shapes), 1)
        return _parts_of(self.contents)

    def parts_inside(self, contents: Contents) -> list[Part]:
        """Give those of a layer that is one image among the page's own."""
        inner = copy.copy(self)
        inner.contents = contents
        parts = inner.parts(self._text_form)
        self._total += inner._total
        return parts

    def batches(self, run: Run) -> Iterator[Figures]:
        """Give a run's strokes and fills in page units, simplified, a bounded number at a time."""
        for start in range(0, len(run.which), _BATCH):
            which = run.which[start : start + _BATCH]
            yield figures_of(*simplified(run.contents, which)).on_page(self._origin, self.scale)
            self._progress(0 if run.erases else len(which))

    def placed(self, images: Images) -> Iterator[Placed]:
        """Give where these images lie on the page."""
        return placed(images, self._origin, self.scale)

    def sprites(self, images: Images) -> Iterator[Placed]:
        """Give where these images lie on the page, as `placed` does, and count them as written."""
        yield from self.placed(images)
        self._progress(len(images.which))

    def lines(self, writing: Writing) -> Iterator[Written]:
        """Give where these texts' lines lie on the page, for writing them."""
        yield from written(writing, self._origin, self.scale)
        self._progress(len(writing.which))

    def _progress(self, count: int) -> None:
        self._done += count
        self._share = max(self._share, self._done / self._total)  # the total grows as layers are opened
        self._report(self._share)


def with_masks(parts: list[Part]) -> Iterator[Part | Masked]:
    """Give the same picture with no erasers but in masks.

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
    """Give an alpha that no viewer rounds to nothing.

    Viewers keep 8 bits of it, so that ink any fainter would vanish, however much of it there is.
    """
    return alpha and max(alpha, 0.004)


def as_text(text: str) -> str:
    """Give the text with U+FFFD in place of each character that XML forbids."""
    return _NOT_TEXT.sub("\ufffd", text)


def shortfalls(contents: Contents, suffix: str) -> set[str]:
    """Give what the format will not show as a renderer does: a warning for each."""
    items, name = contents.items, suffix[1:].upper()
    styles = [contents.styles[style] for style in np.unique(items.styles).tolist()]
    blends = (items.style_table["blend"] > ERASE)[items.styles]
    masks = items.style_table["blend"][items.styles] == ERASE
    isolates = items.opacities < 1
    isolates[items.layers[items.shapes == CLIP]] = True
    is_alone = np.bincount(items.layers[items.shapes != CLIP], minlength=len(isolates)) == 1  # it hands its blend on
    is_isolated = blends & isolates[items.layers] & ~(is_alone[items.layers] & (items.shapes == IMAGE))
    outer = items.parents[items.layers[blends]]
    while outer.any() and not isolates[outer].any():
        outer = items.parents[outer]
    found = {
        "soft or translucent erasers stay masks, so what shows faintly under them is still in the file": masks.any(),
        f"{name} has no soft strokes, so they are written as bands": any(style.softness for style in styles),
        f"{name} has no colors along a stroke, so it is cut into pieces": any(style.paint == TINTS for style in styles),
        f"{name} cannot add, so that is written as 'screen'": any(style.blend == ADD for style in styles),
        f"in {name}, what blends under a mask, or in a faded or clipped layer, may not see what lies behind that": (
            blends.any() and (masks.any() or ((is_isolated.any() or outer.any()) and suffix == ".svg"))
        ),
        "SVG holds a PDF's page as a picture": suffix == ".svg" and any(map(is_pdf_page, contents.sources)),
    }
    inside = [source.vectors for source in contents.sources if isinstance(source, Composite) and source.vectors]
    return {warning for warning, applies in found.items() if applies}.union(
        *[shortfalls(each.contents, suffix) for each in inside]
    )


def _parts_of(contents: Contents) -> list[Part]:
    items = contents.items
    erases, kinds = (
        items.style_table["blend"][items.styles] == ERASE,
        items.shapes * np.isin(items.shapes, (IMAGE, TEXT)),
    )
    clips = np.flatnonzero(items.shapes == CLIP)
    clip_of = {int(items.layers[clip]): Run(contents, np.array([clip]), True) for clip in clips}
    groups, halos = {0: Group(None, 1, [])}, halos_of(contents)

    def group(layer: int) -> Group:
        if layer not in groups:
            name = as_text(contents.names[layer]) if layer in contents.names else None
            groups[layer] = Group(name, float(items.opacities[layer]), [], clip_of.get(layer))
            group(int(items.parents[layer])).parts.append(groups[layer])
        return groups[layer]

    kept = np.flatnonzero(items.shapes != CLIP)
    kept = kept[~np.isin(kept, list(halos.values()))]
    for which in _split(kept, items.layers[kept], kinds[kept], erases[kept]):
        part: Part = Run(contents, which, bool(erases[which[0]]))
        if kinds[which[0]]:
            part = Images(contents, which) if kinds[which[0]] == IMAGE else Writing(contents, which, halos)
        group(int(items.layers[which[0]])).parts.append(part)
    return groups[0].parts


def _split(values: Array, *keys: Array) -> list[Array]:
    """Wherever any key changes."""
    changes = np.any([key[1:] != key[:-1] for key in keys], axis=0)
    return np.split(values, np.flatnonzero(changes) + 1) if len(values) else []


def _erases(part: Part) -> bool:
    return isinstance(part, Run) and part.erases
