"""From a document to a picture: what is in sight, in drawing order."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

import numpy as np

from inkplane.document.model.history import History
from inkplane.document.model.layout import LayerState
from inkplane.document.model.records import MAX_ID
from inkplane.document.view.gather import add_rows
from inkplane.document.view.paper import add_paper
from inkplane.document.view.rasters import Sight
from inkplane.inputs.arguments import Array
from inkplane.items.boxes import widened
from inkplane.picture.picture import Picture


class Draft(NamedTuple):
    """Work in progress."""

    on_layers: dict[int, Callable[[Picture, Sight], None]]  # by a layer's id: adds what is in sight on top of that
    hides: Array | None = None  # the ids of items that it stands in for


def by_layer(history: History, rows: Array, layers: list[LayerState]) -> list[Array]:
    """Give, for each layer, the places in `rows` of its present items, bottom first."""
    keys = history.table.order_keys(rows)
    order = keys.argsort()
    edges = keys[order].searchsorted([(layer.id << 32, layer.id << 32 | MAX_ID + 1) for layer in layers])
    return [order[start:end] for start, end in edges]


def add_scene(history: History, picture: Picture, sight: Sight, draft: Draft | None = None) -> None:
    """Add the paper, without its background color, and then the layers."""
    with history.lock:
        add_paper(history, picture, sight)
        add_layers(history, picture, sight, draft)


def add_layers(
    history: History, picture: Picture, sight: Sight, draft: Draft | None = None, as_covers: bool = False
) -> None:
    """Add the visible layers, each as a layer of the picture, with its name.

    `as_covers` is for finding what they hide. A layer with an effect is then only faded.
    """
    with history.lock:
        layers, found = history.visible_layers(), dict[float, dict[int, Array]]()
        for layer in layers:
            own = sight._replace(box=widened(sight.box, layer.reach, layer.reach))
            if layer.reach not in found:
                rows = history.table.search(own.box)
                if draft and draft.hides is not None:
                    rows = rows[~np.isin(history.table.ids_of(rows), draft.hides)]
                places = zip(layers, by_layer(history, rows, layers), strict=True)
                found[layer.reach] = {each.id: rows[which] for each, which in places}
            add_draft = draft.on_layers.get(layer.id) if draft else None
            if len(rows := found[layer.reach][layer.id]) or add_draft:
                with picture.layer(layer.covering) if as_covers else opened(layer, picture):
                    add_rows(history, picture, rows, own)
                    if add_draft:
                        add_draft(picture, own)


def opened(layer: LayerState, picture: Picture) -> AbstractContextManager[None]:
    """Give a layer of the picture that looks as this one of a document does."""
    return picture.layer(layer.opacity, name=layer.name, blur=layer.blur or 0, blend=layer.blend)


def add_one_layer(history: History, layer: LayerState, picture: Picture, sight: Sight) -> None:
    """Add only a layer's items, whatever its opacity, as the draft for another document."""
    rows = history.table.search(sight.box)
    add_rows(history, picture, rows[by_layer(history, rows, [layer])[0]], sight)
