"""A document for paper: what is light on dark becomes dark on white."""

import numpy as np

from inkplane.document.kinds import Look
from inkplane.document.kinds.image import Photo
from inkplane.document.kinds.text import Text
from inkplane.document.model.history import History
from inkplane.document.model.layout import Page
from inkplane.document.model.records import ERASES, IMAGE, kinds_of
from inkplane.document.model.ruling import is_light
from inkplane.document.snapshot import copy_of
from inkplane.inputs.arguments import Array

_WHITE = 1.0, 1.0, 1.0, 1.0
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_LIGHTEST = 0.45  # the luma at which a thin line on white is still easy to read


def for_print(history: History) -> History:
    """Give a copy of what it shows, with dark paper made white, and the lightness of the ink on that turned over.

    Ink on a picture, a PDF or a light page keeps its color.
    """
    with history.lock:
        copy = copy_of(history, np.flatnonzero(history.shown()), {})
    table, layout, rows = copy.table, copy.layout, copy.present()
    middles = (table.summaries[rows, :2].clip(-1e300, 1e300) + table.summaries[rows, 2:4].clip(-1e300, 1e300)) / 2
    is_dark = not is_light(layout.paper.background)
    on_dark, is_image = np.full(len(rows), is_dark), kinds_of(table.records[rows]) == IMAGE
    grounds = [(page.box, _is_dark(page, is_dark)) for page in layout.pages]
    for image in rows[is_image & (table.records["color"][rows, 3] > 0.5)].tolist():
        grounds.append((tuple(table.summaries[image, :4]), False))
    for box, is_dark_there in grounds:
        on_dark[((middles >= box[:2]) & (middles <= box[2:])).all(axis=1)] = is_dark_there
    rows = rows[on_dark & ~is_image & (table.records["flags"][rows] & ERASES == 0)]

    items = table.copies(rows)
    adds = np.array([getattr(look, "blend", "") == "add" for look in items.looks], bool)[items.look_numbers]
    colors = items.records["color"]
    colors[:] = np.where((adds | (colors[:, 3] < 0.6))[:, None], _as_highlight(colors), _turned_over(colors))
    pages = [page._replace(color=_WHITE) if _is_dark(page, False) else page for page in layout.pages]
    with copy.editing():
        copy.add(items._replace(looks=list(map(_look_on_white, items.looks))), None)
        paper = layout.paper._replace(background=_WHITE) if is_dark else layout.paper
        copy.set_layout(layout._replace(paper=paper, pages=tuple(pages)))
    return copy


def _is_dark(page: Page, is_behind_dark: bool) -> bool:
    return not (page.pdf or page.image) and (not is_light(page.color) if page.color else is_behind_dark)


def _look_on_white(look: Look) -> Look:
    if isinstance(look, Text) and look.halo:
        look = look._replace(halo=tuple(_turned_over(np.array([look.halo]))[0].tolist()))
    return look._replace(blend="multiply") if not isinstance(look, Photo) and look.blend == "add" else look


def _turned_over(colors: Array) -> Array:
    """With the same hue. What stood out on dark paper, as yellow does, is darkened until it does on white."""
    rgb = colors[:, :3]
    turned = rgb + (1 - rgb.max(axis=1) - rgb.min(axis=1))[:, None]
    darkening = np.where(rgb @ _LUMA > _LIGHTEST, np.minimum(_LIGHTEST / np.maximum(turned @ _LUMA, 1e-6), 1), 1)
    return np.c_[turned * darkening[:, None], colors[:, 3]].clip(0, 1)


def _as_highlight(colors: Array) -> Array:
    """Faint ink keeps its color, unless that is a grey, which would vanish."""
    return np.where(np.ptp(colors[:, :3], axis=1, keepdims=True) < 0.2, _turned_over(colors), colors)
