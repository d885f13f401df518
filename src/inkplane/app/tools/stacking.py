"""Adding, duplicating and merging layers. Each is one undo step."""

import re

from inkplane.app.board import Board
from inkplane.app.tools.lifting import without_erasers
from inkplane.document.document import history_of
from inkplane.document.layer import Layer, add_items, id_of
from inkplane.document.model.layout import MAX_NAME


def add_layer(board: Board, name: str | None = None) -> Layer:
    """Add a layer just above the one in use, and in use from now on. By default it has the number after the highest."""
    document = board.document
    numbers = [int(found[1]) for layer in document.layers if (found := re.fullmatch(r"Layer (\d{1,9})", layer.name))]
    above = 0 if board.layer is None else document.layers.index(board.layer) + 1
    with document.edit():
        board.layer = new = document.add_layer(name or f"Layer {max(numbers, default=len(document.layers)) + 1}")
        document.move_layer(new, above)
    return new


def duplicate_layer(board: Board) -> None:
    """Duplicate the layer in use, with the copy just above it."""
    old, table = board.ensure_layer(), history_of(board.document).table
    with board.document.edit():
        new = add_layer(board, f"{old.name[: MAX_NAME - 5]} copy")
        new.visible, new.opacity, new.blur, new.blend = old.visible, old.opacity, old.blur, old.blend
        add_items(new, table.copies(table.present([id_of(old)])))


def merge_down(board: Board) -> str:
    """Put the items of the layer in use on top of the one below. Gives the reason, if that would change the picture."""
    upper, layers = board.ensure_layer(), board.document.layers
    if upper == layers[0]:
        return "There is no layer below this one."
    lower = layers[layers.index(upper) - 1]
    if not all(layer.visible and not layer.locked for layer in (upper, lower)):
        return "To be merged, both layers must be shown and unlocked."
    if any(layer.opacity < 1 or layer.blur or layer.blend not in (None, "normal") for layer in (upper, lower)):
        return "To be merged, both layers must be fully opaque, with no blur and a normal blend."
    with board.document.edit():
        add_items(lower, without_erasers(board.document, upper.items, board.pixel))
        board.document.remove_layer(upper)
        board.layer = lower
    return ""
