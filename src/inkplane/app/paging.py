"""Choosing the paper; adding pages, and going from one to the next."""

from typing import NamedTuple

import numpy as np

from inkplane.app.board import Board
from inkplane.document import page_order
from inkplane.document.document import history_of
from inkplane.document.model.layout import Page, PdfPage
from inkplane.document.pages import place_below
from inkplane.files import PathLike
from inkplane.formats.sheet import PAPER_SIZES
from inkplane.inputs.color import one_color

BLACKBOARD, WHITEBOARD = "#171b22", "#ffffff"
RULINGS = {"Plain": None, "Ruled": "lines", "Squared": "grid", "Dotted": "dots"}
_SIDE_MARGIN, _TOP_MARGIN = 68, 68  # pixels, which the panels take
_LAST = "This is the last page. Ctrl+Enter adds one."
_WHOLE = 0.7  # a page is shown whole if it is then at least so large, against the window's width


class Paper(NamedTuple):
    """That of a new drawing."""

    color: str = BLACKBOARD
    ruling: str | None = None


def set_color(board: Board, color: str) -> None:
    """Set the color of the endless paper, and of the pages that are only paper."""
    with board.document.edit():
        board.document.background = one_color(color)
        _change_plain_pages(board, color=None)
    board.choose_visible_color()


def set_ruling(board: Board, ruling: str | None) -> None:
    """Set the ruling of the endless paper, and of the pages that are only paper."""
    with board.document.edit():
        board.document.ruling = ruling
        _change_plain_pages(board, ruling=None, rules=None)


def add_page(board: Board, paper: str | None = None) -> None:
    """Add a page below all else: "a4", "letter", or like the page in view. A board's first is what is on the screen."""
    history, like = history_of(board.document), page_in_view(board)
    if like is None and not paper:
        board.document.add_page(board.box_in_view)
        return
    model = Page(0, (0, 0, *PAPER_SIZES[paper])) if paper else history.layout.pages[like or 0]
    corner, size = np.array(place_below(history)), np.subtract(model.box[2:], model.box[:2])
    color = WHITEBOARD if model.pdf or model.image else model.color
    board.document.add_page(np.r_[corner, corner + size], color=color, ruling=model.ruling)
    show_page(board, len(history.layout.pages) - 1)


def add_pdf(board: Board, path: PathLike) -> None:
    """Add a PDF's pages below all else, and go to the first. Raises InkplaneError if it cannot be read."""
    first = len(board.document.pages)
    board.document.add_pdf(path)
    show_page(board, first)


def insert_page(board: Board) -> None:
    """Insert a blank page after the one in view."""
    if (index := page_in_view(board)) is None:
        add_page(board)
    else:
        board.select([])
        board.document.insert_page(index + 1)
        show_page(board, index + 1)


def duplicate_page(board: Board) -> None:
    """Duplicate the page in view, with its ink."""
    if (index := page_in_view(board)) is not None:
        board.select([])
        page_order.duplicate_page(history_of(board.document), board.document.pages[index])
        show_page(board, index + 1)


def move_page(board: Board, old: int, new: int) -> None:
    """Move a page from one index to another, with its ink."""
    if old != new:
        board.select([])
        board.document.move_page(board.document.pages[old], new)
    show_page(board, new)


def remove_page(board: Board) -> None:
    """Remove the page in view, with its ink."""
    if (index := page_in_view(board)) is not None:
        board.select([])
        board.document.remove_page(board.document.pages[index], items=True)
        if count := len(board.document.pages):
            show_page(board, min(index, count - 1))


def jump_to_page(board: Board, index: int) -> None:
    """Show a page, in a way that `go_back` returns from."""
    board.leave_a_mark()
    show_page(board, index)


def jump_to_pdf_page(board: Board, wanted: PdfPage, down: float) -> str:
    """Jump to a share of the way down a PDF's page. Gives a note if that has been removed."""
    index = next((index for index, page in enumerate(board.document.pages) if page.pdf == wanted), None)
    if index is None:
        return "That page has been removed."
    jump_to_page(board, index)
    _, top, _, bottom = board.document.pages[index].box
    if bottom > board.box_in_view[3] + board.pixel:
        board.pan((0, -down * (bottom - top) * board.view.zoom))
    return ""


def read_on(board: Board, by: int) -> str:
    """Show what comes next, or before, and is not yet seen: the rest of this page, or else the next. Gives a note."""
    index, pages = page_in_view(board), board.document.pages
    if index is None or board.view.angle:
        return turn_page(board, by)
    (_, top), (_, bottom) = board.on_screen(np.reshape(pages[index].box, (2, 2)))
    room, unseen = board.size[1] - 2 * _TOP_MARGIN, bottom - board.size[1] if by > 0 else -top
    if unseen > 1:
        board.pan((0, -by * min(max(room, 1), unseen + _TOP_MARGIN)))
    elif bottom - top > board.size[1] + 1 and 0 <= index + by < len(pages):  # the zoom stays as it was chosen
        (_, top), (_, bottom) = board.on_screen(np.reshape(pages[index + by].box, (2, 2)))
        board.pan((0, _TOP_MARGIN - top if by > 0 else board.size[1] - _TOP_MARGIN - bottom))
    else:
        return turn_page(board, by) if 0 <= index + by < len(pages) else _LAST * (by > 0)
    return ""


def page_in_view(board: Board) -> int | None:
    """Give the index of the one nearest to the middle of the screen."""
    boxes, middle = history_of(board.document).page_boxes(), board.view.center
    gaps = np.maximum(boxes[:, :2] - middle, middle - boxes[:, 2:]).clip(0)
    return int(np.hypot(*gaps.T).argmin()) if len(boxes) else None


def turn_page(board: Board, by: int) -> str:
    """Go on or back by so many pages, and give a note for the user. With no pages, it moves by a screen."""
    index, count = page_in_view(board), len(board.document.pages)
    if index is None:
        board.pan((0, -by * board.size[1] * board.filled))
        return ""
    show_page(board, min(max(index + by, 0), count - 1))
    return _LAST if index + by >= count else ""


def show_page(board: Board, index: int, by_width: bool = False) -> None:
    """Bring a page into view. A slide is shown whole, and a tall page from its top, as wide as the window."""
    left, top, right, bottom = board.document.pages[index].box
    zoom = max(board.size[0] - 2 * _SIDE_MARGIN, 1) / (right - left)
    whole = min(board.size[0] / (right - left), board.size[1] / (bottom - top))
    if whole >= _WHOLE * zoom and not by_width:
        board.look(((left + right) / 2, (top + bottom) / 2), whole, 0)
    else:
        below_top = min((board.size[1] / 2 - _TOP_MARGIN) / zoom, (bottom - top) / 2)
        board.look(((left + right) / 2, top + below_top), zoom, 0)
    board.choose_visible_color()


def _change_plain_pages(board: Board, **changes: None) -> None:
    history = history_of(board.document)
    pages = tuple(page if page.pdf or page.image else page._replace(**changes) for page in history.layout.pages)  # type: ignore[arg-type]
    if pages != history.layout.pages:
        history.set_layout(history.layout._replace(pages=pages))
