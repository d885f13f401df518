"""A copy of what a document shows now, with no trace of its past."""

from inkplane.canvas.assets import Assets
from inkplane.canvas.history import History, new_history
from inkplane.canvas.scene import by_layer


def snapshot(history: History) -> History:
    """Its visible layers and their items, with new ids. Erasers, and what they hide, are still among those."""
    with history.lock:
        layers, rows = history.visible_layers(), history.present()
        assets = Assets()
        assets.fetch = history.assets.unchecked
        copy = new_history(history.layout._replace(layers=tuple(layers)), assets)
        with copy.editing():
            for layer, places in zip(layers, by_layer(history, rows, layers), strict=True):
                copy.add(history.table.copies(rows[places]), layer.id)
        copy.forget()
        return copy
