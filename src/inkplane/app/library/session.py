"""The drawing that is open: new, open, name and close, with no save button."""

import contextlib
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from inkplane.app.board import Board
from inkplane.app.library.library import SUFFIX, Library
from inkplane.app.library.welcome import blank
from inkplane.app.paging import show_page
from inkplane.document.document import Document, abandon, history_of, watch_saving
from inkplane.document.layer import id_of
from inkplane.errors import InkplaneError
from inkplane.window.qt import set_title

PICTURES = ".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".svg"
_DRAWINGS = f"Drawings and PDFs (*{SUFFIX} *.pdf *.mlt *.xopp *.xoj);;All files (*)"


class Session(QObject):
    """Which drawing a window shows."""

    opened = Signal()
    closing = Signal()  # work in progress must now be finished
    said = Signal(str)
    trouble = Signal(str)  # why the drawing is not being saved; empty once it is again
    _saving_changed = Signal()

    def __init__(self, window: QWidget, library: Library) -> None:
        super().__init__(window)
        self._window, self.library = window, library
        self.board: Board | None = None
        self._no_file: InkplaneError | None = None
        self._soon = QTimer(self, singleShot=True, interval=400)
        self._soon.timeout.connect(self._settle)
        self._saving_changed.connect(self.touch, Qt.ConnectionType.QueuedConnection)

    def show(self, document: Document, note: str = "") -> None:
        """Show a document in the view in which it was left; or else its first page, or all of it."""
        size, seen = (self._window.width(), self._window.height()), self.library.seen(document.path)
        board = self.board = Board(document, self.library.brush, size, self._window.devicePixelRatioF())
        board.layer = next((layer for layer in document.layers if id_of(layer) == seen.layer), None)
        if seen.view:
            board.look(seen.view.center, seen.view.zoom, seen.view.angle)
        elif document.pages:
            show_page(board, 0, by_width=True)
        else:
            board.show_everything()
        board.choose_visible_color()
        self._no_file = None
        self.opened.emit()
        self._settle()
        self.said.emit(note)

    def touch(self) -> None:
        """Call it after any change. The first gives a new drawing its file."""
        if self.board and not self.board.document.path and history_of(self.board.document).head:
            try:
                self.library.give_a_file(self.board.document)
                self._no_file = None
            except InkplaneError as error:
                self._no_file = error
            self._settle()
        self._show_trouble()
        self._soon.start()

    def new(self) -> None:
        if self.let_go():
            self.show(blank(self.library.paper))

    def open(self, path: Path | None = None) -> None:
        """Open the drawing at a path, or else one that the user chooses."""
        path = path or _chosen(QFileDialog.getOpenFileName(self._window, "Open", str(Path.home()), _DRAWINGS))
        path = path and self.offer_earlier_copy(path)
        if not path or self._is_open(path):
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

    def offer_earlier_copy(self, path: Path) -> Path | None:
        """For a file that was imported before, give that copy, the file again, or None, as the user chooses."""
        earlier, has_changed = self.library.earlier_copy(path)
        if not earlier:
            return path
        question = f"You have opened {path.name} before. Your work on it is in the drawing {earlier.stem}."
        question += " The file has changed since; that drawing has it as it was." * has_changed
        answer = self._ask(question, "Go on with that", "Make a fresh copy")
        return None if answer is None else (earlier, path)[answer]

    def confirm(self, question: str, action: str) -> bool:
        """Ask a question, and say whether the user chose the action."""
        return self._ask(question, action) is not None

    def rename(self, path: Path, stem: str) -> Path:
        """Rename any drawing, even the open one. Gives its new path, or raises InkplaneError."""
        if not self._is_open(path):
            return self.library.rename(path, stem)
        if self.let_go():
            try:
                path = self.library.rename(path, stem)
            finally:
                self._reopen(path)
        return path

    def delete(self, path: Path) -> Path | None:
        """Delete a drawing, after asking. Gives where it can be restored from, unless the user thinks again."""
        if self._is_open(path):
            self.new()
        return None if self._is_open(path) else self.library.delete(path)

    def name(self, always: bool = False) -> None:
        """Answer Ctrl+S. There is nothing to save, so it only offers a name."""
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
            self.library.follow(old, document.path or path)
            with contextlib.suppress(OSError):
                old.unlink()
        self._no_file = None
        self._settle()

    def let_go(self) -> bool:
        """Close the drawing, unless that would lose work and the user does not want to."""
        self.closing.emit()
        while self.board:
            self._settle()
            with contextlib.suppress(InkplaneError):
                if not self._no_file:
                    self.board.document.close()
                    break
            answer = self._ask(self._trouble(), "Save it somewhere else", "Discard the changes")
            if answer == 1:
                abandon(self.board.document)
            if answer != 0:
                return answer == 1
            self.name(always=True)
        return True

    def end(self) -> None:
        self._soon.stop()

    def _is_open(self, path: Path) -> bool:
        return bool(self.board and self.board.document.path == path.resolve())

    def _reopen(self, path: Path) -> None:
        try:
            self.show(*self.library.open(path))
        except InkplaneError as error:
            self.show(blank(self.library.paper), str(error))

    def _ask(self, question: str, *answers: str) -> int | None:
        """The index of the answer, or None for Cancel."""
        box = QMessageBox(QMessageBox.Icon.Question, "inkplane", question, parent=self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        buttons = [box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers]
        box.addButton(QMessageBox.StandardButton.Cancel)
        box.setDefaultButton(buttons[0])
        box.exec()
        return next((index for index, button in enumerate(buttons) if button is box.clickedButton()), None)

    def _trouble(self) -> str:
        error = self._no_file or (self.board and self.board.document.save_error)
        return f"Not saved: {error}." if error else ""

    def _show_trouble(self) -> None:
        self.trouble.emit(self._trouble() and f"{self._trouble()} Ctrl+S saves it somewhere else.")

    def _settle(self) -> None:
        if self.board:
            document, layer = self.board.document, self.board.layer
            watch_saving(document, self._saving_changed.emit)
            self.library.geometry = bytes(self._window.saveGeometry().data())
            self.library.remember(document.path, self.board.view, None if layer is None else id_of(layer))
            set_title(self._window, f"{document.path.stem if document.path else 'New drawing'} - inkplane")
            self._show_trouble()


def _chosen(answer: tuple[str, str]) -> Path | None:
    return Path(answer[0]) if answer[0] else None
