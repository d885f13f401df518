"""Others' pages in a PDF of ours. The writer leaves room for each, and they are put in once it has finished."""

from collections.abc import Callable
from functools import partial
from typing import Any, BinaryIO

import numpy as np
from pikepdf import Matrix, Rectangle

from inkplane.cutting.masks import alphas_of
from inkplane.cutting.splicing import picture_of, selected
from inkplane.document.model.assets import Assets
from inkplane.formats.vector.page import Page
from inkplane.formats.vector.placed import Images, Placed, is_pdf_page
from inkplane.items.columns import IMAGE
from inkplane.items.view import View
from inkplane.pdf.annotations import draws_annotations
from inkplane.pdf.binder import Binder, IsInked
from inkplane.pdf.drawing import source_of
from inkplane.pdf.source import Source

_SAME = 0.05  # 96ths of an inch
_LONGEST_SIDE = 2048  # of the mask of a sheet's ink
_FLIP = Matrix(1, 0, 0, -1, 0, 1)  # of the unit square


class Binding:
    """Sheets are numbered from 0. `to_sheet` is the matrix from a `Page`'s units to those of its sheet."""

    def __init__(self) -> None:
        self._sources: dict[str, Source] = {}
        self._steps: list[Callable[[Binder], None]] = []

    def lay_over_page(self, page: Page, number: int) -> None:
        """If a PDF's page fills the sheet, at its own size, let it be the sheet, and leave only what lies over it."""
        images = Images(page.contents, np.flatnonzero(page.contents.items.shapes == IMAGE))
        filling = page.width, 0, 0, page.height, 0, 0
        for sprite in page.placed(images) if page.margin == (0, 0) else ():
            if is_pdf_page(own := sprite.source) and np.allclose(sprite.matrix, filling, 0, _SAME):
                source = self._source(own.assets, own.asset)
                if np.allclose(np.multiply(source.size_of(own.index), 96 / 72), (page.width, page.height), 0, _SAME):
                    facts = source, own.index, _ink_over(page, sprite, source)
                    self._steps.append(lambda binder, facts=facts: binder.lay_under(number, *facts))  # type: ignore[misc]
                    page.contents = selected(page.contents, np.arange(sprite.item + 1, len(page.contents.items.shapes)))
                    page.background = 0, 0, 0, 0
                    return

    def place(self, page: Page, number: int, to_sheet: tuple[float, ...], sprite: Placed, form: int) -> None:
        """Have the form with this object number draw the PDF's page that a sprite shows."""
        own = sprite.source
        assert is_pdf_page(own)
        source, square = self._source(own.assets, own.asset), _FLIP @ Matrix(*sprite.matrix) @ Matrix(*to_sheet)
        is_inked = _ink_over(page, sprite, source)
        self._steps.append(lambda binder: binder.fill(form, number, square, source, own.index, is_inked))

    def point_to_pictures(self, page: Page, number: int, to_sheet: tuple[float, ...]) -> None:
        """Let links and bookmarks lead to the pages that are on this sheet as pictures."""
        for assets, (asset, index), box in page.pictured:
            left, top, right, bottom = page.box_of(box)
            if min(right, page.width) > max(left, 0) and min(bottom, page.height) > max(top, 0):
                square = _FLIP @ Matrix(right - left, 0, 0, bottom - top, left, top) @ Matrix(*to_sheet)
                facts = {"number": number, "square": square, "source": self._source(assets, asset), "index": index}
                self._steps.append(partial(Binder.point_to, **facts))

    def write(self, ours: BinaryIO, file: BinaryIO) -> None:
        """Write our finished PDF, with the pages in it, to a file."""
        binder = Binder(ours)
        for step in self._steps:
            step(binder)
        binder.save(file)

    def _source(self, assets: Assets, name: str) -> Source:
        if name not in self._sources:
            self._sources[name] = source_of(assets.read(name))
        return self._sources[name]


def _ink_over(page: Page, sprite: Placed, source: Source) -> IsInked:
    """Which parts of a PDF's page the later items lie on. They are drawn for that only if its annotations draw."""
    later, index = np.arange(sprite.item + 1, len(page.contents.items.shapes)), getattr(sprite.source, "index", 0)
    if not len(later) or not draws_annotations(source, index):
        return lambda _: False
    zoom = min(1, _LONGEST_SIDE / max(page.width, page.height))
    size = max(round(page.width * zoom), 1), max(round(page.height * zoom), 1)
    view = View(View.fit(page.region, size).center, zoom * page.scale)
    bits = np.packbits(alphas_of(picture_of(selected(page.contents, later)), size, view) > 0, axis=1)
    to_pixels = _FLIP @ Matrix(*sprite.matrix) @ Matrix(zoom, 0, 0, zoom, 0, 0)

    def is_inked(box: Rectangle) -> bool:
        own: Any = to_pixels.transform(box)
        left, top, right, bottom = (max(round(edge), 0) for edge in (own.llx, own.lly, own.urx, own.ury))
        return bool(np.unpackbits(bits[top:bottom], axis=1)[:, left:right].any())

    return is_inked
