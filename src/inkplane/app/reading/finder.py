"""Ctrl+F. PDFs are searched on a thread, page by page, from the one in view."""

import contextlib
import threading

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLabel, QLineEdit

from inkplane.app import paging
from inkplane.app.board import Board
from inkplane.app.panels.look import Panel, add_button
from inkplane.document.document import history_of
from inkplane.document.search import NO_BOXES, check_words, matches_on_page, typed_matches
from inkplane.errors import InkplaneError
from inkplane.inputs.arguments import Array

_PAUSE_MS = 120  # after a key, before the search begins


class Finder(Panel):
    """The bar, and the matches so far."""

    moved, closed = Signal(), Signal()
    _found = Signal(object, int, object)  # a search's flag, a page's index or -1 at the end, and its boxes

    def __init__(self) -> None:
        super().__init__()
        self._board: Board | None = None
        self.field, self.count = QLineEdit(placeholderText="Find"), QLabel()
        self._by_page: dict[int, Array] = {}
        self._current: tuple[int, int] | None = None  # a page, and which of its matches
        self._ended, self._pause = threading.Event(), QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self.box.addWidget(self.field)
        self.box.addWidget(self.count)
        self.field.setMinimumWidth(200)
        add_button(self.box, "chevron-up", "Previous match (Shift+Enter)", lambda: self.step(-1))
        add_button(self.box, "chevron-down", "Next match (Enter)", lambda: self.step(1))
        add_button(self.box, "close", "Close (Esc)", self.leave)
        self.field.installEventFilter(self)
        self.field.textChanged.connect(lambda: self._pause.start())
        self._pause.timeout.connect(self.search)
        self._found.connect(self._take, Qt.ConnectionType.QueuedConnection)

    def open(self, board: Board) -> None:
        """Show the bar, with the keyboard in it."""
        self._board = board
        self.show()
        self.field.setFocus()
        self.field.selectAll()
        self.search()

    def leave(self) -> None:
        """Stop, and take the marks off the board."""
        self._ended.set()
        self._pause.stop()
        if board := self._board:
            self._board, board.found, board.found_here = None, NO_BOXES, NO_BOXES
            self.hide()
            self.closed.emit()

    def search(self) -> None:
        """Begin again, with the words in the field."""
        self._ended.set()
        if not (board := self._board):
            return
        history, words = history_of(board.document), check_words(self.field.text())
        pages, typed = history.layout.pages, typed_matches(history, words)
        start, ended = paging.page_in_view(board) or 0, threading.Event()
        self._ended, self._by_page, self._current = ended, {}, None

        def look() -> None:
            for index in [*range(start, len(typed)), *range(start)] if words else ():
                boxes = typed[index]
                with contextlib.suppress(InkplaneError):  # a page that is damaged shows that itself
                    boxes = matches_on_page(history.assets, pages[index], words, boxes) if index < len(pages) else boxes
                if ended.is_set():
                    return
                if len(boxes):
                    self._found.emit(ended, index, boxes)
            self._found.emit(ended, -1, NO_BOXES)

        self._show()
        threading.Thread(target=look, name="inkplane search").start()

    def step(self, by: int) -> None:
        """Go to the next match, or the one before."""
        if self._board and self._current:
            places = self._places()
            self._go_to(places[(places.index(self._current) + by) % len(places)])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        keys = Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter
        if not (isinstance(event, QKeyEvent) and event.key() in keys):
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress and event.key() == keys[0]:
            self.leave()
        elif event.type() == QEvent.Type.KeyPress:
            self.step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        return True

    def _places(self) -> list[tuple[int, int]]:
        return [(page, at) for page in sorted(self._by_page) for at in range(len(self._by_page[page]))]

    def _take(self, search: threading.Event, page: int, boxes: Array) -> None:
        if search is not self._ended or search.is_set() or not self._board:
            return
        if page < 0:
            search.set()
        else:
            self._by_page[page] = boxes
        if page >= 0 and not self._current:
            self._board.leave_a_mark()
            self._go_to((page, 0))
        else:
            self._show()

    def _go_to(self, place: tuple[int, int]) -> None:
        assert self._board
        self._current = place
        self._board.centre_unless_seen(self._by_page[place[0]][place[1]])
        self._show()

    def _show(self) -> None:
        assert self._board
        board, more = self._board, "" if self._ended.is_set() else "…"
        board.found, board.found_here = np.concatenate([NO_BOXES, *self._by_page.values()]), NO_BOXES
        if self._current:
            page, at = self._current
            before = sum(len(boxes) for own, boxes in self._by_page.items() if own < page)
            board.found_here = self._by_page[page][at : at + 1]
            self.count.setText(f" {before + at + 1:,} of {len(board.found):,}{more} ")
        else:
            self.count.setText(more or " Not found " * bool(self.field.text().strip()))
        self.moved.emit()
