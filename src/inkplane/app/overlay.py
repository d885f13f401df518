"""What is shown over the board and is no part of the drawing. Points are on the screen."""

import math
import time
from collections import deque
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QCursor, QPainter, QPen, QPixmap, QPolygonF

from inkplane.app.board import Board
from inkplane.app.panels.look import ACCENT
from inkplane.app.tools.lasso import selection_corners, turning_handle
from inkplane.document.document import history_of
from inkplane.document.kinds.image import corners_of
from inkplane.document.view.paper import pages_in
from inkplane.inputs.arguments import Array

_PAGE_EDGE = QColor(139, 147, 161, 200)
_MOST_EDGES = 200  # pages in view, past which they are too small to need any
_WORD_COLORS = QColor(255, 213, 74, 90), QColor(255, 120, 0, 110), QColor(76, 151, 255, 80)
_MOST_WORDS = 300
_FARTHEST = 1e5  # Qt dashes all of a line, in view or not
_LASER_SECONDS = 1.2
_LASER = (QColor("#ff2a3c"), 7), (QColor("#ffe3e0"), 2)  # its beam and its core, with their widths


class LaserTrail:
    def __init__(self) -> None:
        self._points: deque[tuple[QPointF, float, bool]] = deque(maxlen=2000)  # with its time, and whether it is joined

    def __bool__(self) -> bool:
        """Does any of it still show?"""
        while self._points and self._points[0][1] < time.monotonic() - _LASER_SECONDS:
            self._points.popleft()
        return bool(self._points)

    def add(self, point: Array, is_joined: bool) -> None:
        self._points.append((QPointF(*point), time.monotonic(), is_joined))

    def paint(self, painter: QPainter) -> None:
        """Draw the trail, which thins as it ages."""
        now = time.monotonic()
        for color, width in _LASER if self else ():
            for (before, _, _), (point, made, is_joined) in pairwise([self._points[0], *self._points]):
                life = math.sqrt(max(1 - (now - made) / _LASER_SECONDS, 1e-3))
                painter.setPen(QPen(color, width * life, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
                painter.drawLine(before if is_joined else point, point + QPointF(0.01, 0))


class PageEdges:
    """They are worked out once for a view, since the pen repaints far more often."""

    def __init__(self) -> None:
        self._made_for: object = None
        self._edges: list[QPolygonF] = []

    def paint(self, painter: QPainter, board: Board) -> None:
        history = history_of(board.shown)
        if (wanted := (history.layout.pages, board.view, board.size)) != self._made_for:
            pages = pages_in(history, board.box_in_view)
            self._made_for, pages = wanted, pages if len(pages) <= _MOST_EDGES else []
            self._edges = [_polygon(board.on_screen(corners_of(page.box)).round() + 0.5) for page in pages]
        painter.setPen(QPen(_PAGE_EDGE, 1))
        for edge in self._edges:
            painter.drawPolygon(edge)


def paint_selection(painter: QPainter, board: Board, outline: list[Array]) -> None:
    """Paint the selection's box with its handles, and a gesture's outline."""
    painter.setPen(QPen(ACCENT, 1.5, Qt.PenStyle.DashLine))
    painter.drawPolygon(_polygon(outline))
    if board.selection_box and not outline:
        painter.drawPolygon(corners := _polygon(board.on_screen(selection_corners(board))))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ACCENT)
        painter.drawEllipse(_polygon([turning_handle(board)]).first(), 5, 5)
        for corner in corners.toList():
            painter.drawRect(QRectF(corner.x() - 4, corner.y() - 4, 8, 8))
        painter.setBrush(Qt.BrushStyle.NoBrush)


def paint_words(painter: QPainter, board: Board) -> None:
    """Highlight what a search has found, and the words that are selected in a PDF."""
    painter.setPen(Qt.PenStyle.NoPen)
    for boxes, color in zip((board.found, board.found_here, board.word_boxes), _WORD_COLORS, strict=True):
        seen = board.box_in_view
        painter.setBrush(color)
        for box in boxes[((boxes[:, :2] <= seen[2:]) & (boxes[:, 2:] >= seen[:2])).all(axis=1)][:_MOST_WORDS]:
            painter.drawPolygon(_polygon(board.on_screen(corners_of(box + np.array([-2, -2, 2, 2]) * board.pixel))))
    painter.setBrush(Qt.BrushStyle.NoBrush)


def paint_text_marks(painter: QPainter, boxes: list[Array]) -> None:
    """Paint the caret, or what is selected or being composed."""
    painter.setPen(QPen(ACCENT, 1.5))
    painter.setBrush(QColor(ACCENT.red(), ACCENT.green(), ACCENT.blue(), 70))
    for box in boxes:
        painter.drawPolygon(_polygon(box))
    painter.setBrush(Qt.BrushStyle.NoBrush)


def ring_cursor(size: float, ratio: float) -> QCursor:
    """Give a cursor that is a ring as wide as a brush of this size."""
    side, radius = math.ceil(max(size, 4) / 2) * 2 + 6, max(size, 4) / 2
    pixmap = QPixmap(round(side * ratio), round(side * ratio))
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for color, ring in (("black", radius + 1), ("white", radius)):  # one shows on any background
            painter.setPen(QColor(color))
            painter.drawEllipse(QPointF(side / 2, side / 2), ring, ring)
    return QCursor(pixmap)


def _polygon(points: Iterable[Array]) -> QPolygonF:
    return QPolygonF([QPointF(*point) for point in np.clip(list(points), -_FARTHEST, _FARTHEST).tolist()])
