"""Adding and removing a document's pages."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from inkplane.document.kinds.image import store_picture
from inkplane.document.model.assets import MAX_ASSET
from inkplane.document.model.history import History
from inkplane.document.model.layout import MAX_PAGES, Page, PdfPage, check_page_box
from inkplane.document.model.ruling import check_page_ruling
from inkplane.document.view.pdf_pages import page_sizes
from inkplane.errors import Unreadable
from inkplane.files import PathLike, faults_named, read_whole
from inkplane.inputs.color import Color, one_color
from inkplane.items.strokes import union

UNITS_PER_POINT = 96 / 72
PAGE_GAP = 24.0  # canvas units


def add_page(history: History, box: ArrayLike, color: Color | None, ruling: str | None, image: Any) -> Page:
    """Check a page's arguments and add it, as `Document.add_page` does."""
    page = Page(0, check_page_box(box), None if color is None else one_color(color), check_page_ruling(ruling))
    photo = None if image is None else store_picture(history.assets, image)[0]
    return add_pages(history, [page._replace(image=photo)])[0]


def add_pdf(history: History, path: PathLike) -> list[Page]:
    """Add the pages of a PDF's file, as `Document.add_pdf` does."""
    with faults_named(path):
        sizes = page_sizes(data := read_whole(path, MAX_ASSET))
        if not sizes or not all(0 < side < 1e9 for size in sizes for side in size):
            raise Unreadable("is a damaged PDF: it has no pages, or one with no size")
    with history.editing():
        name, pages, (left, top) = history.assets.add(data), [], place_below(history)
        for index, (width, height) in enumerate(sizes):
            box = left, top, left + width * UNITS_PER_POINT, top + height * UNITS_PER_POINT
            pages.append(Page(0, check_page_box(box), pdf=PdfPage(name, index)))
            top = box[3] + PAGE_GAP
        return add_pages(history, pages)


def place_below(history: History) -> tuple[float, float]:
    """Give the top left for a new page: under all pages and items, and in line with the last page."""
    pages = history.layout.pages
    taken = union([history.table.box_around(history.present()), *[page.box for page in pages]])
    return (pages[-1].box[0] if pages else taken[0], taken[3] + PAGE_GAP) if taken else (0.0, 0.0)


def add_pages(history: History, pages: Sequence[Page]) -> list[Page]:
    """Add pages as one step. They must be sound, and the document must have their assets. Gives them with their ids."""
    with history.editing():
        if len(history.layout.pages) + len(pages) > MAX_PAGES:
            raise ValueError(f"a document has at most {MAX_PAGES:,} pages")
        numbered = [page._replace(id=history.take_number()) for page in pages]
        history.set_layout(history.layout._replace(pages=(*history.layout.pages, *numbered)))
        return numbered


def index_of(history: History, page: Page, name: str = "page") -> int:
    """Give where a page is now, though it may have moved since the caller got it.

    Raises ValueError if it is not there.
    """
    for index, own in enumerate(history.layout.pages if isinstance(page, Page) else ()):
        if own.id == page.id and own[2:] == page[2:] and np.allclose(_sides_of(own), _sides_of(page)):
            return index
    raise ValueError(f"{name} must be one of this document's pages, not {page!r:.60}")


def _sides_of(page: Page) -> tuple[float, float]:
    return page.box[2] - page.box[0], page.box[3] - page.box[1]


def remove_page(history: History, page: Page) -> None:
    """Take a page out as one step, leaving its ink."""
    with history.editing():
        pages, index = history.layout.pages, index_of(history, page)
        history.set_layout(history.layout._replace(pages=pages[:index] + pages[index + 1 :]))
