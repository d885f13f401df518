"""What shows of a whole document, as a new one with no trace of the rest."""

from operator import attrgetter

import numpy as np

from inkplane.cutting.erasers import subtract_erasers
from inkplane.cutting.remains import Remains
from inkplane.document.erasure import Gathered, gathered, items_of, masks_over
from inkplane.document.kinds.image import StoredPicture, store_texture
from inkplane.document.model.assets import Assets
from inkplane.document.model.history import History
from inkplane.document.model.items import Items
from inkplane.document.model.layout import Layout, Page
from inkplane.document.model.records import ERASES
from inkplane.document.snapshot import copy_of
from inkplane.document.view.rasters import add_stretched
from inkplane.inputs.arguments import Array
from inkplane.items.columns import IMAGE
from inkplane.picture.picture import Picture
from inkplane.showing.covering import subtract_covers
from inkplane.showing.items import drop_unseen
from inkplane.showing.pdf_pages import note_of, with_pictures_for_pages

ERASERS_STAY = "soft erasers, and erasers on soft ink, stay in the copy, with the ink that they only partly hide"
BLURS_STAY = "a blurred layer keeps its sharp items in the copy; a PNG or a PDF has only the blur"


def what_remains(original: History, keeps_pace: bool = False) -> tuple[History, list[str]]:
    """Give a copy of just what can be seen, with new ids, and notes for the user. Its files still have their metadata.

    It has no past; or with `keeps_pace`, a step for each that added any of it, at that one's time.
    An eraser stays only where geometry cannot do its work: a soft one, or one that cuts soft ink.
    """
    with original.lock:
        history, pictured = with_pictures_for_pages(original, None)
        assets, paper, pages = Assets(), Picture(), list(history.layout.pages)
        assets.fetch = history.assets.unchecked
        for page in pages:
            _add_page(paper, history, page)
        layers = [layer for layer in history.visible_layers() if layer.opacity]
        scene = gathered(history, np.flatnonzero(history.shown()), layers, paper)
        remains = scene.remains
        drop_unseen(remains)
        subtract_erasers(remains)
        reaches, owners = np.zeros(len(scene.rows)), np.flatnonzero(scene.rows >= 0)
        for layer in filter(attrgetter("blur"), layers):
            reaches[owners[history.table.records["layer"][scene.rows[owners]] == layer.id]] = layer.reach
        subtract_covers(remains, reaches > 0, reaches)

        photos = np.flatnonzero((remains.contents.items.shapes == IMAGE) & (scene.rows < 0)).tolist()
        for index, item in zip([at for at, page in enumerate(pages) if page.image], photos, strict=True):
            pages[index] = _page_left(pages[index], remains, item, assets)
        rows, cut = _rows_left(history, scene, assets)
        layout = history.layout._replace(layers=tuple(layers) or Layout().layers, pages=tuple(pages))
        copy = copy_of(history, rows, cut, layout, assets, keeps_pace)
    notes = note_of(original, pictured)
    if (copy.table.records["flags"] & ERASES).any():
        notes.append(ERASERS_STAY)
    if any(layer.blur for layer in layers):
        notes.append(BLURS_STAY)
    return copy, notes


def _add_page(paper: Picture, history: History, page: Page) -> None:
    if color := "white" if page.pdf else page.color:
        paper.rect(page.box, color=color)
    if page.image:
        add_stretched(paper, StoredPicture(history.assets, page.image), page.box)


def _page_left(page: Page, remains: Remains, item: int, assets: Assets) -> Page:
    """A page's picture must fill it, so what has been cut off is put back blank."""
    if not remains.kept[item]:
        return page._replace(image=None)
    if item not in remains.changed:
        return page
    assert page.image
    (piece,), size = remains.changed[item], np.array([page.image.width, page.image.height])
    corner = (
        (piece.rows[0] - piece.axes.sum(axis=0) / 2 - page.box[:2]) / np.subtract(page.box[2:], page.box[:2]) * size
    )
    return page._replace(image=store_texture(assets, piece.source, (*corner.round().astype(int), *size))[0])


def _rows_left(history: History, scene: Gathered, assets: Assets) -> tuple[Array, dict[int, Items]]:
    """The rows that go into the copy, and what stands for those that are cut."""
    remains, rows = scene
    clipped = [item for item, own in remains.changed.items() if any(piece.clip is not None for piece in own)]
    is_kept = remains.kept.copy()
    for item in clipped:  # a document has no clips, so the erasers that made one stay
        is_kept[masks_over(remains, item)] = True
    cut = {row: items_of(history, row, pieces, assets) for row, pieces in scene.pieces().items()}
    kept = rows[is_kept & (rows >= 0)]
    return kept[np.diff(kept, prepend=-1) != 0], cut
