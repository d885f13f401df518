"""The sidebar: pages, a PDF's outline, the pages that have notes, and named places."""

import contextlib
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QButtonGroup,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QStackedWidget,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from inkplane.app import paging
from inkplane.app.board import Board
from inkplane.app.panels.look import Panel, add_button, set_glyph
from inkplane.app.reading.page_list import PageList
from inkplane.document.document import history_of
from inkplane.document.model.layout import MAX_NAME, PdfPage, Place
from inkplane.document.model.records import ERASES
from inkplane.document.page_order import owners_of
from inkplane.errors import InkplaneError

_WIDTH = 200
_PAGES, _OUTLINE, _NOTES, _PLACES = range(4)
_TABS = (
    ("file-multiple-outline", "Pages", "There are no pages. The plus adds one."),
    ("format-list-bulleted", "Outline", "There is no PDF with an outline here."),
    ("note-edit-outline", "Pages with notes", "No page has notes yet."),
    ("map-marker-outline", "Places", "The plus remembers what is on the screen. Double-click a place to name it."),
)
_TARGET = Qt.ItemDataRole.UserRole


class Sidebar(Panel):
    """`run` carries out an action on the board, as the window does a command."""

    def __init__(self, run: Callable[[Callable[[Board], object]], None], is_busy: Callable[[], bool]) -> None:
        super().__init__(upright=True)
        self.setProperty("docked", True)
        self._board: Board | None = None
        self._outlined: list[str] = []  # the PDFs whose outlines are listed
        self._noted: tuple[object, list[int]] = None, []
        self.pages, self.outline, self.places = PageList(is_busy), QTreeWidget(), QListWidget()
        self._stack, self._hint, self.tabs = QStackedWidget(), QLabel(wordWrap=True, margin=6), QButtonGroup(self)
        top, bottom = QHBoxLayout(), QHBoxLayout()
        for number, (glyph, name, _) in enumerate(_TABS):
            self.tabs.addButton(tab := add_button(top, glyph, name), number)
            tab.setCheckable(True)
        self._buttons = (
            add_button(bottom, "plus", "Insert a page, or add a place", partial(run, self._add)),
            add_button(bottom, "content-copy", "Duplicate the page", partial(run, paging.duplicate_page)),
            add_button(bottom, "trash-can-outline", "Remove it", partial(run, self._remove)),
        )
        for button in (*self.tabs.buttons(), *self._buttons):
            set_glyph(button, button.property("glyph"))  # type: ignore[arg-type]
        for each in (self.pages, self.outline, self.places):
            self._stack.addWidget(each)
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.outline.setHeaderHidden(True)
        self.outline.setIndentation(12)
        self.box.addLayout(top)
        self.box.addWidget(self._hint)
        self.box.addWidget(self._stack)
        self.box.addLayout(bottom)
        self.setFixedWidth(_WIDTH)
        self.tabs.idClicked.connect(lambda: run(lambda _: None))
        self.pages.chosen.connect(lambda index: run(partial(paging.jump_to_page, index=index)))
        self.pages.dropped.connect(lambda old, new: run(partial(paging.move_page, old=old, new=new)))
        self.outline.itemClicked.connect(lambda item: run(partial(self._go_to_entry, item)))
        self.places.itemClicked.connect(lambda item: run(partial(self._go_to_place, self.places.row(item))))
        self.places.itemChanged.connect(lambda item: run(partial(self._rename, self.places.row(item), item.text())))

    def follow(self, board: Board) -> None:
        """Bring the tab that shows up to date."""
        if board is not self._board:
            self._board = board
            self.tabs.button(_PAGES if board.document.pages else _PLACES).setChecked(True)
        tab = self.tabs.checkedId()
        shown: QWidget = {_OUTLINE: self.outline, _PLACES: self.places}.get(tab, self.pages)
        self._stack.setCurrentWidget(shown)
        if shown is self.pages:
            indices = self._with_notes(board) if tab == _NOTES else list(range(len(board.document.pages)))
            self.pages.follow(board, indices, paging.page_in_view(board))
            count = len(indices)
        else:
            count = self._list_outline(board) if tab == _OUTLINE else self._list_places(board)
        self._hint.setText(_TABS[tab][2])
        self._hint.setVisible(not count)
        for button, tabs in zip(self._buttons, ((_PAGES, _PLACES), (_PAGES,), (_PAGES, _PLACES)), strict=True):
            button.setVisible(tab in tabs)

    def _with_notes(self, board: Board) -> list[int]:
        history = history_of(board.document)
        if self._noted[0] != (board, history.revision):
            owners = owners_of(history)[history.table.records["flags"] & ERASES == 0]
            self._noted = (board, history.revision), np.unique(owners[owners >= 0]).tolist()
        return self._noted[1]

    def _list_outline(self, board: Board) -> int:
        assets = list(dict.fromkeys(page.pdf.asset for page in board.document.pages if page.pdf))
        if assets != self._outlined:
            from inkplane.pdf.reading import outline_of  # only documents with PDFs need PDFium

            self._outlined = assets
            self.outline.clear()
            for asset in assets:
                parents = [self.outline.invisibleRootItem()]
                with contextlib.suppress(InkplaneError):
                    for depth, title, page in outline_of(history_of(board.document).assets.read(asset)):
                        item = QTreeWidgetItem(parents[: depth + 1][-1], [title])
                        item.setData(0, _TARGET, None if page is None else [asset, page])
                        parents[depth + 1 :] = [item]
            self.outline.expandToDepth(0)
        return self.outline.topLevelItemCount()

    def _list_places(self, board: Board) -> int:
        names = [place.name for place in history_of(board.document).layout.paper.places]
        self.places.blockSignals(True)
        while self.places.count() > len(names):
            self.places.takeItem(0)
        for row, name in enumerate(names):
            item = self.places.item(row) or QListWidgetItem(self.places)
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            item.setText(name)
        self.places.blockSignals(False)
        return len(names)

    def _go_to_entry(self, item: QTreeWidgetItem, board: Board) -> str:
        target = item.data(0, _TARGET)
        return paging.jump_to_pdf_page(board, PdfPage(*target), 0) if target else ""

    def _go_to_place(self, row: int, board: Board) -> None:
        _, x, y, zoom, angle = history_of(board.document).layout.paper.places[row]
        board.leave_a_mark()
        board.look((x, y), zoom, angle)

    def _add(self, board: Board) -> None:
        if self.tabs.checkedId() == _PAGES:
            paging.insert_page(board)
        else:
            count, view = self.places.count(), board.view
            _splice_places(board, count, Place(f"Place {count + 1}", *view.center, view.zoom, view.angle))

    def _remove(self, board: Board) -> None:
        if self.tabs.checkedId() == _PAGES:
            paging.remove_page(board)
        elif self.places.currentRow() >= 0:
            _splice_places(board, self.places.currentRow())

    def _rename(self, row: int, name: str, board: Board) -> None:
        _splice_places(board, row, history_of(board.document).layout.paper.places[row]._replace(name=name[:MAX_NAME]))


def _splice_places(board: Board, row: int, *new: Place) -> None:
    history = history_of(board.document)
    with history.editing():
        paper = history.layout.paper
        places = (*paper.places[:row], *new, *paper.places[row + 1 :])
        history.set_layout(history.layout._replace(paper=paper._replace(places=places)))
