"""What lies behind a document's layers: its ruling and its pages."""

import numpy as np

from inkplane.document.kinds.image import source_of
from inkplane.document.model.history import History
from inkplane.document.model.layout import Page
from inkplane.document.model.ruling import add_ruling, nearest_rules_of
from inkplane.document.view.pdf_pages import StoredPage, add_pdf_page
from inkplane.document.view.rasters import Sight, add_stretched
from inkplane.inputs.arguments import Array, Bounds
from inkplane.inputs.color import Rgba
from inkplane.picture.picture import Picture

_SMALLEST = 12  # pixels, under which a page is only its color
_WHITE = 1.0, 1.0, 1.0, 1.0


def pages_in(history: History, box: Bounds) -> list[Page]:
    """Give the document's pages that meet a box on the canvas, in order."""
    boxes, pages = history.page_boxes(), history.layout.pages
    meeting = (boxes[:, :2] <= box[2:]).all(axis=1) & (boxes[:, 2:] >= box[:2]).all(axis=1)
    return [pages[index] for index in np.flatnonzero(meeting).tolist()]


def color_at(history: History, point: Array) -> Rgba:
    """Give the color of the paper at a point on the canvas. A PDF or a picture is taken for white."""
    colors = [_WHITE if page.pdf or page.image else page.color for page in pages_in(history, (*point, *point))]
    return next(filter(None, reversed(colors)), history.layout.paper.background)


def nearest_rules(history: History, point: Array) -> Array:
    """Give the x of the upright rule nearest to a point, and the y of the level one; NaN where the paper has none."""
    for page in reversed(pages_in(history, (*point, *point))):
        if page.ruling or page.color or page.pdf or page.image:
            return nearest_rules_of(page.ruling, page.rules, page.box, point)
    return nearest_rules_of(history.layout.paper.ruling, None, (0, 0, 0, 0), point)


def add_paper(history: History, picture: Picture, sight: Sight) -> None:
    """Add the ruling and the pages that are in sight. The background color is left to the caller."""
    background, ruling = history.layout.paper[:2]
    if ruling:
        add_ruling(picture, ruling, None, None, background, sight.box, sight.zoom)
    for page in pages_in(history, sight.box) if history.layout.pages else ():
        box, size = page.box, (page.box[2] - page.box[0], page.box[3] - page.box[1])
        if color := page.color or (_WHITE if page.pdf else None):
            picture.rect(box, color=color)
        if max(size) * sight.detail < _SMALLEST and sight.rasters:
            continue
        if page.pdf and sight.rasters:
            add_pdf_page(picture, history.assets, page.pdf, box, sight)
        elif page.pdf:
            add_stretched(
                picture, StoredPage(history.assets, page.pdf, (size[0] * sight.detail, size[1] * sight.detail)), box
            )
        if page.image and (source := source_of(history.assets, page.image, size, box, sight)):
            add_stretched(picture, source, box)
        if page.ruling:
            add_ruling(picture, page.ruling, page.rules, box, color or background, sight.box, sight.zoom)
