"""Typing in place. An unseen editor of Qt's takes the keys and input methods, and the engine draws the words."""

from typing import Any

from PySide6.QtCore import QEvent, QPointF, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QInputMethodEvent, QKeyEvent, QRegion, QTextCursor, QTransform
from PySide6.QtWidgets import QApplication, QFrame, QPlainTextEdit, QWidget

from inkplane.app.board import Board
from inkplane.app.keyboard import latin_key
from inkplane.app.tools.writing import Writing
from inkplane.document.kinds.text import MAX_TEXT
from inkplane.inputs.arguments import Array
from inkplane.inputs.color import Rgba

_STYLES: dict[int, str] = {Qt.Key.Key_B: "bold", Qt.Key.Key_I: "italic"}
_PAUSE_MS = 700  # after which what has been typed is saved, as an undo step


class TextEditor(QPlainTextEdit):
    """Typing in place: it takes the keys and input methods, and shows the text as a draft."""

    changed = Signal()  # what it shows has
    saved = Signal()
    refused = Signal(str)

    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self._view = view
        self.writing: Writing | None = None
        self._composing = ""  # by an input method, and not yet part of the text
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._save)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setAcceptDrops(False)
        self.setFixedSize(1, 1)
        self.setMask(QRegion(1, 1, 1, 1))
        self.textChanged.connect(self._typed)
        self.cursorPositionChanged.connect(self.changed)
        self.selectionChanged.connect(self.changed)
        self.hide()

    def click(self, board: Board, start: Array, end: Array) -> None:
        """Go on in the text at `start`, or begin one there. A drag to `end` selects."""
        if not (self.writing and self.writing.is_at(start)):
            self.end()
            writing = Writing(board, start)
            self.setPlainText(writing.saved)
            self.writing = writing
            self._typed()
        cursor, words = self.textCursor(), self._words()
        for point, mode in ((start, QTextCursor.MoveMode.MoveAnchor), (end, QTextCursor.MoveMode.KeepAnchor)):
            cursor.setPosition(len(_utf16(words[: self.writing.index_at(point)])) // 2, mode)
        self.setTextCursor(cursor)
        self.show()
        self._view.setFocusProxy(self)
        self.setFocus()

    def end(self) -> None:
        """Store what has been typed, and stop typing."""
        if self.writing:
            QApplication.inputMethod().commit()
            self._save()
            self.writing.hide()
            if self.writing.fault:
                self.refused.emit(self.writing.fault)
            self.writing, self._composing = None, ""
            self._view.setFocusProxy(None)  # type: ignore[arg-type]
            self._view.setFocus()
            self.hide()
            self.changed.emit()

    def restyle(self, color: Rgba | None = None, size: float | None = None) -> None:
        """Change the color or the size, in canvas units, of the text that is being typed."""
        if self.writing:
            self.writing.restyle(color, size)
            self._typed()

    def marks(self) -> list[Array]:
        """Give the boxes on the screen around what is selected or being composed, or else the caret."""
        if not self.writing:
            return []
        cursor = self.textCursor()
        start, end = self._index(cursor.selectionStart()), self._index(cursor.selectionEnd())
        return self.writing.boxes(start, end + len(self._composing))

    def follow_caret(self, transform: QTransform) -> None:
        """Move the unseen editor to the caret, so that an input method opens its list there."""
        if marks := self.marks():
            place = transform.map(QPointF(*marks[-1][2].clip(-1e4, 1e4))).toPoint()
            if place != self.pos():
                self.move(place)
                QApplication.inputMethod().update(Qt.InputMethodQuery.ImCursorRectangle)

    def inputMethodQuery(self, query: Qt.InputMethodQuery, *rest: Any) -> Any:
        is_place = query == Qt.InputMethodQuery.ImCursorRectangle
        return QRect(0, 0, 1, 1) if is_place else super().inputMethodQuery(query, *rest)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._composing = event.preeditString()
        super().inputMethodEvent(event)
        self._typed()

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.modifiers() == Qt.KeyboardModifier.ControlModifier
            and (field := _STYLES.get(latin_key(event)))
        ):
            event.accept()
            if event.type() == QEvent.Type.KeyPress and self.writing:
                self.writing.flip(field)
                self._typed()
            return True
        if isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Tab):
            event.accept()
            if event.type() == QEvent.Type.KeyPress and event.key() == Qt.Key.Key_Tab:
                self.insertPlainText("    ")
            elif event.type() == QEvent.Type.KeyPress:
                self.end()
            return True
        return super().event(event)

    def _words(self) -> str:
        """Unlike `toPlainText`, it keeps spaces that do not break."""
        return self.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")

    def _index(self, position: int) -> int:
        """Qt counts an emoji as two."""
        return len(_utf16(self._words())[: 2 * position].decode("utf-16-le", "replace"))

    def _typed(self) -> None:
        if not self.writing:
            return
        words, at = self._words(), self._index(self.textCursor().position())
        if len(words) > MAX_TEXT:
            QTimer.singleShot(0, self.undo)
            self.refused.emit(f"A text holds at most {MAX_TEXT:,} characters.")
            return
        self.writing.show((words[:at] + self._composing + words[at:])[:MAX_TEXT])
        self._pause.start()
        self.changed.emit()

    def _save(self) -> None:
        self._pause.stop()
        if self.writing:
            self.writing.save(self._words()[:MAX_TEXT])
            self.saved.emit()


def _utf16(text: str) -> bytes:
    return text.encode("utf-16-le", "surrogatepass")
