"""What the window offers for reading: the sidebar, the search bar, going to a page, and links."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QBoxLayout, QInputDialog

from inkplane.app import paging
from inkplane.app.board import Board
from inkplane.app.library.session import Session
from inkplane.app.panels.look import show_glyphs
from inkplane.app.reading import reader
from inkplane.app.view import BoardView
from inkplane.inputs.arguments import Array

if TYPE_CHECKING:
    from inkplane.app.reading.finder import Finder
    from inkplane.app.reading.sidebar import Sidebar

_OPENED = "http", "https", "mailto"  # a link to anything else could start a program


class Guide:
    """Its panels are made when they are first asked for, and go into the layouts that it is given."""

    def __init__(
        self,
        view: BoardView,
        session: Session,
        run: Callable[[Callable[[Board], object]], None],
        layouts: tuple[QBoxLayout, QBoxLayout],
    ) -> None:
        self._view, self._session, self._run, (self._side, self._top) = view, session, run, layouts
        self.sidebar: Sidebar | None = None
        self.finder: Finder | None = None

    def follow(self, board: Board) -> None:
        """Bring the sidebar up to date, if it shows."""
        if self.sidebar and not self.sidebar.isHidden():
            self.sidebar.follow(board)

    def toggle_sidebar(self, board: Board) -> None:
        """Show it, or hide it. Pages keep their share of the board's width."""
        if self.sidebar:
            self.sidebar.setVisible(self.sidebar.isHidden())
        else:
            from inkplane.app.reading.sidebar import Sidebar

            self.sidebar = Sidebar(self._run, lambda: self._view.gesture is not None)
            self._side.addWidget(self.sidebar)
            self.sidebar.show()
        before = self._view.width()
        self.share_out(self._view.window().size())
        if board.document.pages:
            board.zoom_and_turn(board.middle, self._view.width() / before)

    def share_out(self, window: QSize) -> None:
        """Give the board all of the window that the sidebar leaves."""
        taken = self.sidebar.width() if self.sidebar and not self.sidebar.isHidden() else 0
        self._view.resize(window - QSize(taken, 0))

    def find(self, board: Board) -> None:
        """Open the search bar."""
        if not self.finder:
            from inkplane.app.reading.finder import Finder

            self.finder = Finder()
            show_glyphs(self.finder)
            self._top.insertWidget(1, self.finder)
            self.finder.moved.connect(self._view.changed)
            self.finder.closed.connect(self._view.changed)
            self.finder.closed.connect(self._view.setFocus)
        self.finder.open(board)

    def stop_finding(self) -> None:
        """Close the search bar, if it is open."""
        if self.finder:
            self.finder.leave()

    def ask_for_a_page(self, board: Board) -> str:
        """Go to the page whose number the user types. Gives a note if there are none."""
        if (index := paging.page_in_view(board)) is None:
            return "This drawing has no pages."
        count = len(board.document.pages)
        number, is_given = QInputDialog.getInt(self._view, "Go to a page", f"Page, 1 to {count}", index + 1, 1, count)
        if is_given:
            paging.jump_to_page(board, number - 1)
        return ""

    def tap(self, point: Array, board: Board) -> str:
        """Follow the link at a point of the screen, or give the comment that is there."""
        if not (spot := reader.spot_at(board, point)):
            return ""
        if spot.page is not None:
            return reader.follow(board, point, spot)
        if spot.address:
            address = QUrl(spot.address)
            shown = address.toString(QUrl.ComponentFormattingOption.FullyEncoded)[:600]
            if address.scheme().lower() not in _OPENED:
                return f"This link leads to {shown}. Only web and mail addresses are opened."
            if self._session.confirm(f"This link leads out of the document, to\n\n{shown}", "Open it"):
                QDesktopServices.openUrl(address)
        return spot.comment[:2000]
