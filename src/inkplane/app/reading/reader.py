"""Selecting a PDF's words, highlighting them, and asking what is at a place on its page."""

from typing import TYPE_CHECKING

import numpy as np

from inkplane.app import paging
from inkplane.app.board import Board
from inkplane.app.tools.brush import Ink
from inkplane.app.tools.gestures import Gesture
from inkplane.document.document import history_of
from inkplane.document.model.layout import Page, PdfPage
from inkplane.document.search import on_canvas
from inkplane.document.view.paper import pages_in
from inkplane.inputs.arguments import Array
from inkplane.inputs.color import one_color

if TYPE_CHECKING:
    from inkplane.pdf.reading import Spot

_ROOM = 0.2  # of a line's height, above and below it in a highlight


class Read(Gesture):
    """A drag selects words on one page of a PDF. The window answers a tap."""

    only_looks = True

    def __init__(self, board: Board, start: Array, pressure: float) -> None:
        super().__init__(board, start, pressure)
        self._page, self._shown = _page_at(board, start), start
        board.select([])

    def show(self) -> None:
        if (page := self._page) and page.pdf and not self.is_tap and self._shown is not self.latest:
            from inkplane.pdf import drawing, reading  # only documents with PDFs need PDFium

            board, self._shown = self.board, self.latest
            with drawing.loaded_page(page.pdf.asset, history_of(board.document).assets.read, page.pdf.page) as loaded:
                words, boxes = reading.words_between(loaded, *_shares_of(board, page, [self.start, self.latest]))
            if words:
                board.words, board.word_boxes = words, on_canvas(page, boxes)

    def finish(self) -> None:
        self.show()


def spot_at(board: Board, point: Array) -> "Spot | None":
    """Give the link or the comment at a point of the screen, if that is on a PDF's page."""
    if not ((page := _page_at(board, point)) and page.pdf):
        return None
    from inkplane.pdf import drawing, reading

    with drawing.loaded_page(page.pdf.asset, history_of(board.document).assets.read, page.pdf.page, True) as loaded:
        return reading.spot_at(loaded, _shares_of(board, page, [point])[0])


def follow(board: Board, point: Array, spot: "Spot") -> str:
    """Go where the inner link at this point leads. Gives a note if that page is not in the document."""
    page = _page_at(board, point)
    assert page and page.pdf and spot.page is not None
    return paging.jump_to_pdf_page(board, PdfPage(page.pdf.asset, spot.page), spot.down)


def highlight(board: Board) -> None:
    """Lay the highlighter's ink over the selected words, as a stroke for each line."""
    brush, boxes = board.brush, board.word_boxes
    ink = Ink(brush.color, 0, brush.opacity) if brush.pen == "highlighter" else brush.inks["highlighter"]
    if len(boxes):
        sides, middles = boxes[:, 2:] - boxes[:, :2], (boxes[:, 2:] + boxes[:, :2]) / 2
        halves = sides / 2 * np.eye(2)[sides.argmax(axis=1)]
        board.ensure_layer().strokes(
            np.stack([middles - halves, middles + halves], axis=1),
            width=sides.min(axis=1) * (1 + 2 * _ROOM),
            color=(*one_color(ink.color)[:3], ink.opacity),
            cap="butt",
            blend="multiply",
        )
        board.select([])


def _page_at(board: Board, point: Array) -> Page | None:
    x, y = board.on_canvas(point)
    return next(reversed(pages_in(history_of(board.document), (x, y, x, y))), None)


def _shares_of(board: Board, page: Page, points: list[Array]) -> Array:
    return (board.on_canvas(points) - page.box[:2]) / np.subtract(page.box[2:], page.box[:2])
