"""A caller's changes to items that are already in a document. Each is one step, and checks its arguments."""

import numpy as np
from numpy.typing import ArrayLike

from inkplane.document.kinds.text import Text, corners_of
from inkplane.document.model.edits import COLOR, DELETE, MOVE, WIDTH
from inkplane.document.model.history import History
from inkplane.document.model.records import IMAGE, STROKE, TEXT, kinds_of, points_of
from inkplane.inputs.arguments import Array, finite, number, numbers, one_or_each, positive
from inkplane.inputs.color import Colors, color_table, copy_colors
from inkplane.items.view import turn


def rows_of(history: History, ids: ArrayLike) -> Array:
    """Give the present row of each id. Raises ValueError if the document has no such item."""
    table, wanted = history.table, numbers(sorted(ids) if isinstance(ids, set) else ids, "ids").reshape(-1)
    if wanted.dtype == bool:
        raise ValueError("ids must be numbers, not a mask")
    rows = np.full(len(wanted), -1, np.int64)
    possible = (wanted >= 0) & (wanted < len(table.current)) & (np.floor(wanted) == wanted)
    rows[possible] = table.current[wanted[possible].astype(np.int64)] - 1
    present = rows >= 0
    keys = table.order_keys(rows[present])
    present[rows >= 0] = (keys >= 0) & np.isin(keys >> 32, [layer.id for layer in history.layout.layers])
    if not present.all():
        raise ValueError(f"ids: the document has no stroke {wanted[~present][0]}, nor another item with that id")
    return rows


def transform(
    history: History, ids: ArrayLike, offset: ArrayLike, scale: float, about: ArrayLike, angle: float
) -> None:
    """Move items as one step, as `Document.transform` does."""
    shift, center = complex(*finite(offset, "offset", 2)), complex(*finite(about, "about", 2))
    by = positive(scale, "scale") * complex(*turn(number(angle, "angle")))
    shift += center - center * by
    with history.editing():
        history.edit(MOVE, _distinct(history, ids), (by.real, by.imag, shift.real, shift.imag))


def recolor(history: History, ids: ArrayLike, color: Colors) -> None:
    """Color items as one step, as `Document.recolor` does."""
    with history.editing():
        rows = rows_of(history, ids)
        copy_colors(color_table(color, len(rows)), colors := np.empty((len(rows), 4), np.float32), "color")
        _set_each(history, COLOR, rows, colors, kinds_of(history.table.records[rows]) != IMAGE)


def update(history: History, ids: ArrayLike, text: str | None, width: ArrayLike | None) -> None:
    """Change texts and widths as one step, as `Document.update` does."""
    with history.editing():
        table, rows = history.table, rows_of(history, ids)
        kinds = kinds_of(table.records[rows])
        if width is not None:
            widths = np.broadcast_to(one_or_each(width, "width", len(rows)), len(rows))
            if not ((widths >= 0) & (widths <= float(np.finfo(np.float32).max))).all():
                raise ValueError(f"width must be from 0 to {np.finfo(np.float32).max:.1e}")
            _set_each(history, WIDTH, rows, widths, kinds == STROKE)
        if text is not None:
            Text.parse(text=text, position=(0, 0))
            items = table.copies(np.unique(rows[kinds == TEXT]))
            looks = [look._replace(text=str(text)).checked() for look in items.looks if isinstance(look, Text)]
            points_of(items.samples)[:] = corners_of(looks)[items.look_numbers].reshape(-1, 2)
            history.add(items._replace(looks=looks), None)


def delete(history: History, ids: ArrayLike) -> None:
    """Take out the items with these ids, as one step."""
    with history.editing():
        history.edit(DELETE, _distinct(history, ids), ())


def _distinct(history: History, ids: ArrayLike) -> Array:
    own = np.sort(history.table.ids_of(rows_of(history, ids)))
    return own[np.diff(own, prepend=-1) > 0]


def _set_each(history: History, action: int, rows: Array, values: Array, applies: Array) -> None:
    """Of an id that is given twice, the last value counts."""
    ids, firsts = np.unique(history.table.ids_of(rows[applies])[::-1], return_index=True)
    history.edit(action, ids, values[applies][::-1][firsts])
