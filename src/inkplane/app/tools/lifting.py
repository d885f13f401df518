"""Items as the lasso sees them: without the parts that erasers have taken.

An eraser is a stroke too. Carried along, it would cut holes in whatever lay where it landed; left
behind, it would let erased ink come back. `pixel` is the length on the canvas under which a fault does not matter.
"""

from typing import Any, NamedTuple

import numpy as np

from inkplane.document.document import Document, document_of, history_of
from inkplane.document.editing import rows_of
from inkplane.document.erasure import Erased, items_of, remains_of, replaced
from inkplane.document.flatten import flattened
from inkplane.document.kinds.image import corners_of, store_picture
from inkplane.document.model.history import History
from inkplane.document.model.items import Items, joined, outlined
from inkplane.document.model.records import ERASES
from inkplane.document.snapshot import copy_of, sources_of
from inkplane.document.view.scene import by_layer
from inkplane.images.image import Image
from inkplane.inputs.arguments import Array

_DETAIL = 3  # texels to a pixel, of soft ink that can be cut only as a picture


class Lifted(NamedTuple):
    document: Document  # in memory, with the same layers, and ids from 0
    sources: Array  # by those ids: the id of the item that each is a part of


def lift(document: Document, ids: Array, pixel: float) -> Lifted:
    """Give a copy of what shows of these items, which lie in visible layers."""
    history = history_of(document)
    rows = _rows_in_order(history, ids)
    return _lifted(history, rows, _cut_items(history, rows, pixel))


def pick(document: Document, pixel: float, **query: Any) -> Array:
    """Find items as `document.find` does, but give no erasers, and go only by what they have left."""
    history, lasso = history_of(document), query.get("lasso")
    found = candidates = _inks_among(history, document.find(**query))
    if lasso is not None:
        around: dict[str, Any] = {"lasso": None, "region": np.r_[lasso.min(axis=0), lasso.max(axis=0)]}
        candidates = _inks_among(history, document.find(**query | around))
    cut = _cut_items(history, rows_of(history, candidates), pixel)
    if not cut:
        return found
    cut_ids = history.table.ids_of(np.array(list(cut)))
    parts = _lifted(history, _rows_in_order(history, cut_ids), cut)
    query.update(layer=None, kinds="all")
    passing = parts.document.find(**query)
    chosen = parts.sources[passing]
    if lasso is not None:
        chosen = np.setdiff1d(chosen, np.delete(parts.sources, passing))
    return history.table.ids_of(_rows_in_order(history, np.union1d(np.setdiff1d(found, cut_ids), chosen)))


def carry(document: Document, ids: Array, pixel: float, **motion: Any) -> Array:
    """Move items as `document.transform` does, but so that they look the same where they land.

    Gives their ids, which may be new. One that an eraser reaches, before or after, goes on top of its layer; and so do
    those above it.
    """
    history = history_of(document)
    with document.edit():
        rows = _rows_in_order(history, ids)
        cut = _cut_items(history, rows, pixel)
        document.transform(ids, **motion)
        reached = np.isin(rows, [*cut, *remains_of(history, rows, pixel)])
        layers, kept = history.visible_layers(), [np.empty(0, np.int64)]
        for layer, places in zip(layers, by_layer(history, rows, layers), strict=True):
            rises = np.logical_or.accumulate(reached[places])
            kept.append(history.table.ids_of(rows[places[~rises]]))
            if len(rising := rows[places[rises]]):
                kept.append(history.add(replaced(history, rising, cut), layer.id))
                document.delete(history.table.ids_of(rising))
                document.transform(kept[-1][np.isin(sources_of(rising, cut), list(cut))], **motion)
    return np.concatenate(kept)


def without_erasers(document: Document, ids: Array, pixel: float) -> Items:
    """Give copies of what shows of these items, which lie in visible layers, bottom first."""
    history = history_of(document)
    rows = _rows_in_order(history, _inks_among(history, ids))
    return replaced(history, rows, _cut_items(history, rows, pixel))


def _inks_among(history: History, ids: Array) -> Array:
    return ids[history.table.records["flags"][rows_of(history, ids)] & ERASES == 0]


def _rows_in_order(history: History, ids: Array) -> Array:
    rows = rows_of(history, ids)
    return rows[np.concatenate([np.empty(0, int), *by_layer(history, rows, history.visible_layers())])]


def _lifted(history: History, rows: Array, cut: dict[int, Items]) -> Lifted:
    return Lifted(document_of(copy_of(history, rows, cut)), history.table.ids_of(sources_of(rows, cut)))


def _cut_items(history: History, rows: Array, pixel: float) -> dict[int, Items]:
    """What is left of each row that erasers have changed."""
    return {row: _items_left(history, row, each, pixel) for row, each in remains_of(history, rows, pixel).items()}


def _items_left(history: History, row: int, remains: Erased, pixel: float) -> Items:
    if not len(remains.masks):
        return items_of(history, row, remains.pieces, history.assets)
    box, rows = history.table.box_around(np.array([row])), np.r_[row, remains.masks]
    assert box
    if remains.pieces is not None:  # hard erasers have cut it too
        near = history.table.search(box)
        keys, own = history.table.order_keys(near), history.table.order_keys(rows[:1])[0]
        rows = np.r_[row, near[(keys > own) & (keys >> 32 == own >> 32)]]
        rows = rows[(rows == row) | (history.table.records["flags"][rows] & ERASES != 0)]
    pixels, covered = flattened(history, rows, box, _DETAIL / pixel)
    if not pixels[..., 3].any():
        return joined([])
    photo, mean = store_picture(history.assets, Image(pixels))
    return outlined(photo, corners_of(covered), mean)
