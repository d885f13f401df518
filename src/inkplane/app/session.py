"""The drawing that is open: new, open, name and close, with no save button."""

import contextlib
import logging
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from inkplane.app.board import Board
from inkplane.app.library import SUFFIX, Library
from inkplane.app.welcome import blank
from inkplane.canvas.document import Document, history_of
from inkplane.errors import InkplaneError

_DRAWINGS = f"Drawings (*{SUFFIX} *.mlt *.xopp *.xoj);;All files (*)"


class Session(QObject):
    opened = Signal()
    said = Signal(str)
    trouble = Signal(str)  # why the drawing is not being saved; empty once it is again
    _save_failed = Signal()

    def __init__(self, window: QWidget, library: Library) -> None:
        super().__init__(window)
        self._window, self.library = window, library
        self.board: Board | None = None
        self._no_file: InkplaneError | None = None
        self._soon = QTimer(self, singleShot=True, interval=400)
        self._soon.timeout.connect(self._settle)
        self._save_failed.connect(self.touch)
        self._listener = logging.Handler()
        self._listener.emit = lambda record: self._save_failed.emit()  # type: ignore[method-assign]
        logging.getLogger("inkplane").addHandler(self._listener)

    def show(self, document: Document, note: str = "") -> None:
        board = self.board = Board(document, self.library.brush, (1, 1), 1)
        board.size = self._window.width(), self._window.height()
        if view := self.library.views.get(str(document.path)):
            board.look(view.center, view.zoom, view.angle)
        else:
            board.show_everything()
        board.choose_visible_color()
        board.size, self._no_file = (1, 1), None
        self.opened.emit()
        self._settle()
        self.said.emit(note)

    def touch(self) -> None:
        """After any change. The first gives a new drawing its file."""
        if self.board and not self.board.document.path and history_of(self.board.document).head:
            try:
                self.library.give_a_file(self.board.document)
                self._no_file = None
            except InkplaneError as error:
                self._no_file = error
            self._settle()
        self.trouble.emit(self._trouble())
        self._soon.start()

    def new(self) -> None:
        if self.let_go():
            self.show(blank())

    def open(self, path: Path | None = None) -> None:
        path = path or _chosen(QFileDialog.getOpenFileName(self._window, "Open", str(Path.home()), _DRAWINGS))
        if not path or (self.board and self.board.document.path == path.resolve()):
            return
        try:
            document, note = self.library.open(path)
        except InkplaneError as error:
            self.said.emit(str(error))
            return
        if self.let_go():
            self.show(document, note)
        else:
            document.close()

    def name(self, always: bool = False) -> None:
        """Ctrl+S. There is nothing to save, so it only offers a name."""
        if not self.board:
            return
        old = self.board.document.path
        unnamed = self.library.is_unnamed(old)
        with contextlib.suppress(InkplaneError):
            self.board.document.flush()
        if not (always or unnamed or self._trouble()):
            self.said.emit("Saved. Every stroke saves itself.")
            return
        start = (Path.home() if unnamed or not old else old.parent) / (old.name if old else f"Drawing{SUFFIX}")
        if path := _chosen(
            QFileDialog.getSaveFileName(self._window, "Name this drawing", str(start), f"Drawings (*{SUFFIX})")
        ):
            confirmed = path.suffix.lower() == SUFFIX  # the dialog asked about that name, and no other
            self.save_as(path if confirmed else path.with_name(path.name + SUFFIX), confirmed)

    def save_as(self, path: Path, overwrite: bool) -> None:
        assert self.board
        document = self.board.document
        old, was_sound = document.path, not document.save_error
        try:
            document.save_as(path, overwrite=overwrite)
        except InkplaneError as error:
            self.said.emit(str(error))
            return
        if old and was_sound and old != document.path and self.library.is_unnamed(old):
            with contextlib.suppress(OSError):
                old.unlink()
        self._no_file = None
        self._settle()

    def let_go(self) -> bool:
        """Close the drawing, unless that would lose work and the user does not want to."""
        while self.board:
            self._settle()
            with contextlib.suppress(InkplaneError):
                if not self._no_file:
                    self.board.document.close()
                    break
            button = QMessageBox.StandardButton
            question = f"{self._trouble()}\n\nSave the drawing somewhere else?"
            answer = QMessageBox.warning(
                self._window, "Not saved", question, button.Save | button.Discard | button.Cancel
            )
            if answer != button.Save:
                return answer == button.Discard
            self.name(always=True)
        return True

    def end(self) -> None:
        self._soon.stop()
        logging.getLogger("inkplane").removeHandler(self._listener)

    def _trouble(self) -> str:
        error = self._no_file or (self.board and self.board.document.save_error)
        return f"Not saved: {error}." if error else ""

    def _settle(self) -> None:
        if self.board:
            path = self.board.document.path
            self.library.remember(path, self.board.view)
            self._window.setWindowTitle(f"{path.stem if path else 'New drawing'} - inkplane")
            self.trouble.emit(self._trouble())


def _chosen(answer: tuple[str, str]) -> Path | None:
    return Path(answer[0]) if answer[0] else None
