"""A copy of what a document shows now, with no trace of its past."""

import numpy as np

from inkplane.canvas.assets import Assets
from inkplane.canvas.erasure import inks_shown, items_of, remains_of, replaced
from inkplane.canvas.history import History, new_history
from inkplane.canvas.items import Items
from inkplane.canvas.layout import Layout, Page, PdfPage
from inkplane.canvas.pdf_pages import page_sizes, with_only
from inkplane.canvas.scene import by_layer
from inkplane.picture.arguments import Array


def snapshot(history: History) -> History:
    """Its visible layers and their items, with new ids, and without what erasers hide.

    An eraser stays only where geometry cannot do its work: a soft one, or one that cuts soft ink.
    """
    with history.lock:
        inks = inks_shown(history)
        remains = remains_of(history, inks)
        rows = np.unique(np.concatenate([inks, *[each.masks for each in remains.values()]]))
        return copy_of(history, rows, {row: items_of(history, row, each.pieces) for row, each in remains.items()})


def copy_of(history: History, rows: Array, others: dict[int, Items]) -> History:
    """With no past, and only these rows of its visible layers, some of them replaced. Hold its lock."""
    layers, assets = history.visible_layers(), Assets()
    assets.fetch = history.assets.unchecked
    layout = history.layout._replace(layers=tuple(layers) or Layout().layers)
    copy = new_history(layout, assets)
    with copy.editing():
        for layer, places in zip(layers, by_layer(history, rows, layers), strict=True):
            copy.add(replaced(history, rows[places], others), layer.id)
    copy.forget()
    return copy


def drop_removed_pdf_pages(history: History) -> None:
    """For a snapshot: its PDFs then hold only the pages that it shows."""
    used: dict[str, set[int]] = {}
    for page in history.layout.pages:
        if page.pdf:
            used.setdefault(page.pdf.asset, set()).add(page.pdf.page)
    moved: dict[PdfPage | None, PdfPage] = {}
    for asset, indices in used.items():
        if len(indices) < len(page_sizes(data := history.assets.read(asset))):
            name = history.assets.add(with_only([(data, sorted(indices))]))
            moved |= {PdfPage(asset, old): PdfPage(name, new) for new, old in enumerate(sorted(indices))}
    pages: list[Page] = [page._replace(pdf=moved.get(page.pdf, page.pdf)) for page in history.layout.pages]
    history.set_layout(history.layout._replace(pages=tuple(pages)))
    history.forget()
