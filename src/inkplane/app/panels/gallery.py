"""All the user's drawings, to open, rename, delete and restore."""

import contextlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PySide6.QtCore import QDateTime, QLocale, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QKeySequence, QPixmap, QShortcut
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QInputDialog,
    QLabel,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from inkplane.app.library import thumbnails
from inkplane.app.library.session import Session
from inkplane.errors import InkplaneError


class Gallery(QDialog):
    """The dialog that shows the user's drawings, to open, rename or delete."""

    _drawn = Signal(object, object)  # a path, and its thumbnail
    _read = Signal(object, str)  # and its typed words

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self.setWindowTitle("Drawings")
        self._session, self._library = session, session.library
        self._items: dict[Path, QListWidgetItem] = {}
        self._just_deleted: list[Path] = []
        self._painter = ThreadPoolExecutor(1, "inkplane thumbnails")
        self.list, self.message = QListWidget(), QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.list.setViewMode(QListWidget.ViewMode.IconMode)
        self.list.setMovement(QListWidget.Movement.Static)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setIconSize(QSize(*thumbnails.SIZE))
        self.list.setGridSize(QSize(*thumbnails.SIZE) + QSize(24, 3 * self.fontMetrics().height() + 12))
        self.list.itemDoubleClicked.connect(lambda _: self._try(self.restore if self.bin.isChecked() else self._open))
        column, self._row = QVBoxLayout(self), QHBoxLayout()
        self.search = QLineEdit(placeholderText="Find by name or typed text (Ctrl+F)", clearButtonEnabled=True)
        self._words: dict[Path, str | None] = {}  # None while they are being read
        self.search.textChanged.connect(self._filter)
        self._read.connect(self._take_words)
        QShortcut(QKeySequence("Ctrl+F"), self, self.search.setFocus)
        column.addWidget(self.search)
        column.addWidget(self.list)
        column.addWidget(self.message)
        column.addLayout(self._row)
        self.bin: QPushButton = self._button("Deleted drawings", "", self._fill)
        self.bin.setCheckable(True)
        self._undo = self._button("Undo the delete", "Ctrl+Z", self.undo)
        self._row.addStretch()
        self._for_deleted = (
            self._button("Delete for good", "", self.destroy_chosen),
            self._button("Restore", "", self.restore),
        )
        self._for_others = (
            self._button("Delete", "Del", self.delete),
            self._button("Rename…", "F2", self._ask_for_a_name),
            self._button("Open", "Return", self._open),
        )
        self._drawn.connect(self._show_thumbnail)
        self.finished.connect(lambda: self._painter.shutdown(cancel_futures=True))
        self.resize(QSize(860, 600).boundedTo(window.size() - QSize(40, 60)))
        thumbnails.keep_only(self._library.recent + self._library.deleted, self._library.folder / "thumbnails")
        self._fill()
        self.list.setFocus()

    @property
    def chosen(self) -> Path | None:
        return next((path for path, item in self._items.items() if item is self.list.currentItem()), None)

    def rename(self, stem: str) -> None:
        if path := self.chosen:
            self._fill(self._session.rename(path, stem))

    def delete(self) -> None:
        if (path := self.chosen) and (kept := self._session.delete(path)):
            self._just_deleted.append(kept)
            self._fill()
            self.message.setText(f"{path.stem} is now among the deleted drawings.")

    def undo(self) -> None:
        if self._just_deleted:
            self._fill(self._library.restore(self._just_deleted.pop()))

    def restore(self) -> None:
        if kept := self.chosen:
            self.bin.setChecked(False)
            self._fill(self._library.restore(kept))

    def destroy_chosen(self) -> None:
        if (kept := self.chosen) and self._session.confirm(f"Delete {kept.stem} for good?", "Delete for good"):
            self._library.destroy(kept)
            self._fill()

    def _open(self) -> None:
        if path := self.chosen:
            self.accept()
            self._session.open(path)

    def _ask_for_a_name(self) -> None:
        if path := self.chosen:
            stem, is_given = QInputDialog.getText(self, "Rename", "New name", text=path.stem)
            if is_given:
                self.rename(stem)

    def _button(self, name: str, keys: str, action: Callable[[], object]) -> QPushButton:
        button = QPushButton(name, autoDefault=False)
        button.setShortcut(QKeySequence(keys))
        button.clicked.connect(lambda: self._try(action))
        self._row.addWidget(button)
        return button

    def _try(self, action: Callable[[], object]) -> None:
        self.message.clear()
        try:
            action()
        except InkplaneError as error:
            self.message.setText(str(error))

    def _fill(self, chosen: Path | None = None) -> None:
        shows_deleted, blank = self.bin.isChecked(), QPixmap(*thumbnails.SIZE)
        blank.fill(QColor(139, 147, 161, 60))
        self._items.clear()
        self.list.clear()
        for path in self._library.deleted if shows_deleted else self._library.recent:
            with contextlib.suppress(OSError):
                changed = QDateTime.fromSecsSinceEpoch(int(path.stat().st_mtime))
                date = QLocale().toString(changed, QLocale.FormatType.ShortFormat)
                self._items[path] = QListWidgetItem(QIcon(blank), f"{path.stem}\n{date}", self.list)
                self._painter.submit(self._draw, path)
        self.list.setCurrentRow(list(self._items).index(chosen) if chosen in self._items else 0)
        self._just_deleted = [kept for kept in self._just_deleted if kept.exists()]
        self._undo.setVisible(bool(self._just_deleted))
        for button in (*self._for_deleted, *self._for_others):
            button.setVisible((button in self._for_deleted) == shows_deleted)
        self._filter()

    def _filter(self) -> None:
        wanted = " ".join(self.search.text().casefold().split())
        for path, item in self._items.items():
            if wanted and path not in self._words:
                self._words[path] = None
                self._painter.submit(lambda own: self._read.emit(own, thumbnails.typed_words_of(own)), path)
            item.setHidden(wanted not in path.stem.casefold() and wanted not in (self._words.get(path) or ""))
        if not (current := self.list.currentItem()) or current.isHidden():
            self.list.setCurrentRow(
                next((row for row in range(self.list.count()) if not self.list.isRowHidden(row)), -1)
            )

    def _take_words(self, path: Path, words: str) -> None:
        self._words[path] = words
        self._filter()

    def _draw(self, path: Path) -> None:
        self._drawn.emit(path, thumbnails.thumbnail_of(path, self._library.folder / "thumbnails"))

    def _show_thumbnail(self, path: Path, data: bytes) -> None:
        if path in self._items and (pixmap := QPixmap()).loadFromData(data):
            icon = QIcon(pixmap)
            icon.addPixmap(pixmap, QIcon.Mode.Selected)  # which Qt would tint
            self._items[path].setIcon(icon)
