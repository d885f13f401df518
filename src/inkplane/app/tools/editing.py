"""What can be done with the selection, and putting things on the board. Each change is one undo step."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from inkplane.app.board import Board
from inkplane.app.tools.lifting import carry, lift
from inkplane.document.document import Document, history_of
from inkplane.document.editing import rows_of
from inkplane.document.kinds import text
from inkplane.document.kinds.image import corners_of, store_picture
from inkplane.document.layer import add_items
from inkplane.document.model.items import outlined
from inkplane.document.model.layout import Paper
from inkplane.document.model.records import STROKE, TEXT, kinds_of, points_of
from inkplane.files import PathLike
from inkplane.inputs.arguments import Array

_DUPLICATE_STEP = 16  # pixels


def transform(board: Board, **motion: Any) -> None:
    """Transform the selection, with the keywords of `Document.transform`."""
    if len(board.selection):
        board.select(carry(board.document, board.selection, board.pixel, **motion))


def nudge(board: Board, shift: ArrayLike) -> None:
    """Move the selection by so many pixels of the screen."""
    transform(board, offset=board.on_canvas(shift) - board.on_canvas((0, 0)))


def rotate(board: Board, degrees: float) -> None:
    """Turn the selection about the selection's middle."""
    if board.selection_box:
        transform(board, angle=degrees, about=np.reshape(board.selection_box, (2, 2)).mean(axis=0))


def delete(board: Board) -> None:
    """Delete the selected items."""
    if len(board.selection):
        board.document.delete(board.selection)
        board.select([])


def recolor(board: Board) -> None:
    """Change the selected items to the pen's color. Each item keeps its opacity."""
    history = history_of(board.document)
    colors = history.table.copies(rows_of(history, board.selection)).records["color"]
    colors[:, :3] = board.brush.rgba[:3]
    board.document.recolor(board.selection, colors)


def set_font(board: Board, name: str) -> None:
    """Set the font for the selected texts, and for new ones. An empty name is the default font's."""
    history, board.brush.font = history_of(board.document), name
    rows = rows_of(history, board.selection)
    if len(rows := np.sort(rows[kinds_of(history.table.records[rows]) == TEXT])):
        items = history.table.copies(rows)
        looks = [look._replace(font=name or None) for look in items.looks if isinstance(look, text.Text)]
        points_of(items.samples)[:] = text.corners_of(looks)[items.look_numbers].reshape(-1, 2)
        with history.editing():
            history.add(items._replace(looks=looks), None)
        board.select(board.selection)


def change_width(board: Board, factor: float | None = None) -> None:
    """Change the width of the selected strokes: by a factor, or else to the pen's."""
    history = history_of(board.document)
    ids = board.selection[kinds_of(history.table.records[rows_of(history, board.selection)]) == STROKE]
    if not len(ids):
        return
    with board.document.edit():
        ids, others = carry(board.document, ids, board.pixel), np.setdiff1d(board.selection, ids)
        strokes = ids[kinds_of(history.table.records[rows_of(history, ids)]) == STROKE]
        if len(strokes):
            own = board.document.get(strokes)
            widest = np.maximum.reduceat(own.widths, own.offsets[:-1])
            board.document.update(strokes, width=board.brush.size * board.pixel if factor is None else widest * factor)
    board.select(np.r_[others, ids])


def duplicate(board: Board) -> None:
    if board.selection_box:
        middle = board.on_screen(np.reshape(board.selection_box, (2, 2)).mean(axis=0))
        paste(board, copy(board), middle + _DUPLICATE_STEP)


def copy(board: Board) -> Document:
    """Give what shows of the selection, on plain paper, as large and as turned as it is on the screen."""
    clipping = lift(board.document, board.selection, board.pixel).document
    history, ids = history_of(clipping), clipping.find(kinds="all")
    paper = board.paper_at(board.on_screen(np.reshape(board.selection_box or (0,) * 4, (2, 2)).mean(axis=0)))
    history.set_layout(history.layout._replace(paper=Paper(paper), pages=()))
    center = np.array(board.view.center)
    clipping.transform(ids, about=center, scale=board.view.zoom, angle=board.view.angle, offset=-center)
    history.forget()
    return clipping


def paste(board: Board, clipping: Document, about: ArrayLike) -> None:
    """Paste all that shows of a document whose units are pixels of the screen, centred on a point, and selected."""
    theirs, ours, ids = history_of(clipping), history_of(board.document), clipping.find(kinds="all")
    if not (box := theirs.table.box_around(rows := rows_of(theirs, ids))):
        return
    items, middle = theirs.table.copies(rows), np.reshape(box, (2, 2)).mean(axis=0)
    for name in items.assets():
        ours.assets.add(theirs.assets.read(name))
    with board.document.edit():
        ids = add_items(board.ensure_layer(), items)
        motion: dict[str, Any] = {"scale": board.pixel, "angle": -board.view.angle}
        board.document.transform(ids, about=middle, offset=board.on_canvas(about) - middle, **motion)
    board.select(ids)


def paste_picture(board: Board, source: PathLike | bytes, about: Array) -> None:
    """Paste a picture pixel for pixel, or smaller if it would not fit. Raises InkplaneError if it is no picture."""
    clipping = Document()
    photo, mean = store_picture(history_of(clipping).assets, source)
    size = np.array([photo.width, photo.height]) / board.ratio
    width, height = size * min(1, *np.multiply(board.size, board.filled / (2 if photo.svg else 1)) / size)
    add_items(clipping.layers[0], outlined(photo, corners_of((0, 0, width, height)), mean))
    paste(board, clipping, about)


def paste_text(board: Board, words: str, about: Array) -> None:
    """Paste words as a text, centred on a point. Raises ValueError if it is too long."""
    clipping, brush = Document(), board.brush
    board.start_writing_at(about)
    clipping.layers[0].text(words, (0, 0), size=brush.text_size, color=brush.color, wrap=board.size[0] * board.filled)
    paste(board, clipping, about)
