"""The pages as small pictures. Only those in view are drawn, a few milliseconds at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QDropEvent, QIcon, QImage, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from inkplane.app.board import Board
from inkplane.document.document import history_of
from inkplane.document.model.layout import Page
from inkplane.document.view.viewport import Viewport
from inkplane.items.boxes import common
from inkplane.items.view import View

_SIZE = 112, 132
_BUDGET_MS = 4
_MOST_KEPT = 200  # pictures
_INDEX = Qt.ItemDataRole.UserRole


class PageList(QListWidget):
    """Some of a document's pages, which can be dragged into another order."""

    chosen = Signal(int)
    dropped = Signal(int, int)  # a page's index, and the one that it is to have

    def __init__(self, is_busy: Callable[[], bool]) -> None:
        super().__init__()
        self._is_busy = is_busy
        self._board: Board | None = None
        self._viewport: Viewport | None = None
        self._listed: list[tuple[int, Page]] = []
        self._drawn: dict[int, bool] = {}  # by row, the latest last: is its picture up to date?
        self._revision, self._blank = -1, QPixmap(*_SIZE)
        self._blank.fill(QColor(139, 147, 161, 40))
        self._timer = QTimer(self, interval=8)
        self._timer.timeout.connect(self._draw_some)
        self.setIconSize(QSize(*_SIZE))
        self.setUniformItemSizes(True)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.itemClicked.connect(lambda item: self.chosen.emit(item.data(_INDEX)))
        self.verticalScrollBar().valueChanged.connect(lambda: self._timer.start())

    def follow(self, board: Board, indices: list[int], current: int | None) -> None:
        """List these pages, and mark the one in view."""
        history = history_of(board.document)
        listed = [(index, history.layout.pages[index]) for index in indices]
        if board is not self._board:
            self._viewport = Viewport(board.document, *_SIZE, scale=self.devicePixelRatioF(), renderer="cpu")
        if board is not self._board or listed != self._listed:
            scrolled, blank = self.verticalScrollBar().value(), QIcon(self._blank)
            self._board, self._listed, self._drawn = board, listed, {}
            self.clear()
            for index in indices:
                QListWidgetItem(blank, f"  {index + 1}", self).setData(_INDEX, index)
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)
        touched, self._revision = history.touched_since(self._revision), history.revision
        for row in self._drawn:
            self._drawn[row] &= touched is not None and not any(common(box, listed[row][1].box) for box in touched)
        if current in indices and (row := indices.index(current)) != self.currentRow():
            self.setCurrentRow(row)
        self._timer.start()

    def dropEvent(self, event: QDropEvent) -> None:
        """Ask the document to move the dropped page, which this list then follows."""
        place, old = event.position().toPoint(), self.currentItem().data(_INDEX)
        item = self.itemAt(place) or self.item(self.count() - 1)
        before = item.data(_INDEX) + (place.y() > self.visualItemRect(item).center().y())
        event.setDropAction(Qt.DropAction.IgnoreAction)
        event.accept()
        QTimer.singleShot(0, lambda: self.dropped.emit(old, before - (before > old)))

    def showEvent(self, event: Any) -> None:
        super().showEvent(event)
        self._timer.start()

    def _draw_some(self) -> None:
        height = max(self.sizeHintForRow(0), 1)
        first = self.verticalScrollBar().value() // height
        rows = range(first, min(first + self.height() // height + 2, self.count()))
        row = next((row for row in rows if not self._drawn.get(row)), None)
        if row is None or not (self._viewport and self.isVisible()):
            self._timer.stop()
        elif not self._is_busy():
            box = self._listed[row][1].box
            if self._viewport.update(view := View.fit(box, _SIZE), _BUDGET_MS):
                self._keep(row, view.to_screen(np.reshape(box, (2, 2)), _SIZE))

    def _keep(self, row: int, corners: Any) -> None:
        assert self._viewport
        pixels, ratio = self._viewport.surface.pixels(), self.devicePixelRatioF()
        (left, top), (right, bottom) = (corners * ratio).round().clip(0).astype(int)
        own = np.zeros_like(pixels)  # without its neighbours
        own[top:bottom, left:right] = pixels[top:bottom, left:right]
        pixmap = QPixmap.fromImage(QImage(own.data, own.shape[1], own.shape[0], QImage.Format.Format_RGBA8888).copy())
        pixmap.setDevicePixelRatio(ratio)
        (icon := QIcon(pixmap)).addPixmap(pixmap, QIcon.Mode.Selected)  # which Qt would tint
        self.item(row).setIcon(icon)
        self._drawn[row] = True
        if len(self._drawn) > _MOST_KEPT:
            del self._drawn[oldest := next(iter(self._drawn))]
            self.item(oldest).setIcon(QIcon(self._blank))
