"""The widget that shows the board, and turns pen, mouse, wheel and fingers into gestures."""

import math
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QCursor,
    QImage,
    QInputDevice,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QPointingDevice,
    QPolygonF,
    QResizeEvent,
    QSinglePointEvent,
    QTabletEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QGestureEvent, QPinchGesture, QWidget

from inkplane.app.board import LARGEST_BRUSH, Board
from inkplane.app.navigation import Pan, Turn, Zoom
from inkplane.app.tools import Eraser, Figure, Freehand, Gesture, Stroke, Tool, lasso_or_move, selection_corners
from inkplane.app.welcome import BLACKBOARD
from inkplane.picture.arguments import Array
from inkplane.surface.access import copy_rows, shape_of

ACCENT = QColor("#4c97ff")
_BUDGET_MS, _BUDGET_WHILE_DRAWING_MS = 11, 4
_AFTER_TABLET = 0.15  # seconds in which a mouse press is taken for the system's echo of the pen
_LEFT, _MODIFIER = Qt.MouseButton.LeftButton, Qt.KeyboardModifier


def _place(event: QSinglePointEvent) -> Array:
    return np.array(event.position().toTuple())


class BoardView(QWidget):
    edited = Signal()  # a gesture has ended
    changed = Signal()  # the view or the brush has
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.board: Board | None = None
        self.tool: Tool = Freehand
        self.space_held = False
        self.gesture: Gesture | None = None
        self.pointer = np.zeros(2)
        self._by_pen, self._button, self._last_tablet = False, _LEFT, -math.inf
        self._early: list[Callable[[], None]] = []  # what the brush did before there was a board
        self._pixels: Array = np.empty(0)
        self._image, self._had_outline = QImage(), False
        self._frame = QTimer(self, singleShot=True, interval=0, timerType=Qt.TimerType.PreciseTimer)
        self._frame.timeout.connect(self.draw_frame)
        self.setMouseTracking(True)
        self.setTabletTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.grabGesture(Qt.GestureType.PinchGesture)

    def refresh(self) -> None:
        """Samples that come before the frame is drawn all go into it. With nothing to do, no timer runs."""
        if not self._frame.isActive():
            self._frame.start()

    def end_gesture(self) -> None:
        gesture, self.gesture = self.gesture, None
        if gesture:
            gesture.finish()
            self.edited.emit()
            self.refresh()

    def show_cursor(self) -> None:
        tool = Pan if self.space_held else self.tool
        if not (self.board and isinstance(tool, type) and issubclass(tool, Stroke)):
            self.setCursor(Qt.CursorShape.OpenHandCursor if tool is Pan else Qt.CursorShape.CrossCursor)
            return
        size, ratio = (
            self.board.brush.eraser_size if tool is Eraser else self.board.brush.size,
            self.devicePixelRatioF(),
        )
        side, radius = math.ceil(max(size, 4) / 2) * 2 + 6, max(size, 4) / 2
        pixmap = QPixmap(round(side * ratio), round(side * ratio))
        pixmap.setDevicePixelRatio(ratio)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for color, ring in (("black", radius + 1), ("white", radius)):  # one shows on any background
                painter.setPen(QColor(color))
                painter.drawEllipse(QPointF(side / 2, side / 2), ring, ring)
        self.setCursor(QCursor(pixmap))

    # Drawing.

    def draw_frame(self) -> None:
        self._frame.stop()
        board, size, ratio = self.board, (max(self.width(), 1), max(self.height(), 1)), self.devicePixelRatioF()
        if not board:
            return
        if (board.size, board.ratio) != (size, ratio):
            self.end_gesture()
            board.resize(size, ratio)
        while self._early:
            self._early.pop(0)()
        if self.gesture:
            self.gesture.show()
        viewport = board.viewport
        if not viewport.update(
            board.view, _BUDGET_WHILE_DRAWING_MS if isinstance(self.gesture, Stroke) else _BUDGET_MS
        ):
            self.refresh()
        left, top, right, bottom = viewport.take_changes()
        if self._pixels.shape != shape_of(viewport.surface):
            self._image = QImage()  # it must not outlive the memory that it shows
            self._pixels = np.empty(shape_of(viewport.surface), np.uint8)
            height, width, _ = self._pixels.shape
            self._image = QImage(self._pixels.data, width, height, QImage.Format.Format_ARGB32_Premultiplied)
        self._image.setDevicePixelRatio(ratio)
        if left < right:
            copy_rows(viewport.surface, self._pixels, top, bottom)
        has_outline = bool(board.selection_box or (self.gesture and self.gesture.outline))
        if has_outline or self._had_outline:
            self.repaint()
        elif left < right:
            self.repaint(QRectF(QPointF(left, top) / ratio, QPointF(right, bottom) / ratio).toAlignedRect())
        self._had_outline = has_outline

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(BLACKBOARD if self._image.isNull() else "white"))
            if not self.board or self._image.isNull():
                painter.setPen(QColor("#8b93a1"))
                painter.drawText(
                    self.rect(),
                    Qt.AlignmentFlag.AlignCenter,
                    "Opening…\nWhat you draw meanwhile is kept.",
                )
                return
            painter.drawImage(0, 0, self._image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(ACCENT, 1.5, Qt.PenStyle.DashLine))
            corners = self.board.on_screen(selection_corners(self.board)).clip(-1e5, 1e5)
            for outline in (corners, (self.gesture and self.gesture.outline) or []):
                painter.drawPolygon(QPolygonF([QPointF(*point) for point in outline]))
            for x, y in corners:
                painter.fillRect(QRect(round(x) - 4, round(y) - 4, 8, 8), ACCENT)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    # Input.

    def tabletEvent(self, event: QTabletEvent) -> None:
        event.accept()
        self._last_tablet = time.monotonic()
        if event.type() == QEvent.Type.TabletPress:
            if self.gesture and not self._by_pen:  # the system's echo of this press came first
                self._cancel_gesture()
            self._press(event, event.pressure(), True)
        elif event.type() == QEvent.Type.TabletRelease:  # its pressure and place are not to be trusted
            self._release(event, True)
        else:
            self._move(event, event.pressure(), True)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if time.monotonic() - self._last_tablet > _AFTER_TABLET:
            self._press(event, 1, False)

    mouseDoubleClickEvent = mousePressEvent

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if time.monotonic() - self._last_tablet > _AFTER_TABLET:
            self._move(event, 1, False)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._release(event, False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self.board or self.gesture:
            return
        delta, keys = event.angleDelta(), event.modifiers()
        notches = (delta.y() or delta.x()) / 120  # Alt turns the wheel sideways
        if keys & _MODIFIER.AltModifier:
            self.board.wheel(_place(event), notches, turning=True)
        elif event.device().type() == QInputDevice.DeviceType.TouchPad and not keys & _MODIFIER.ControlModifier:
            self.board.pan((delta / 2 if event.pixelDelta().isNull() else event.pixelDelta()).toTuple())
        else:
            self.board.wheel(_place(event), notches)
        self._view_moved()

    def event(self, event: QEvent) -> bool:
        if self.board and isinstance(event, QNativeGestureEvent) and not self.gesture:
            zooms = event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
            turns = event.gestureType() == Qt.NativeGestureType.RotateNativeGesture
            self.board.zoom_and_turn(_place(event), max(1 + event.value() * zooms, 0.1), event.value() * turns)
        elif self.board and isinstance(event, QGestureEvent) and not (self.gesture and self._by_pen):
            pinch = event.gesture(Qt.GestureType.PinchGesture)
            if isinstance(pinch, QPinchGesture):
                self._pinch(self.board, pinch)
        else:
            if event.type() == QEvent.Type.DevicePixelRatioChange:
                self.refresh()
            return super().event(event)
        self._view_moved()
        return True

    def _pinch(self, board: Board, pinch: QPinchGesture) -> None:
        self._cancel_gesture()  # the first finger looked like a mouse
        if pinch.state() == Qt.GestureState.GestureUpdated:
            center, shift = self.mapFromGlobal(pinch.centerPoint()), pinch.centerPoint() - pinch.lastCenterPoint()
            board.pan((shift.x(), shift.y()))
            degrees = pinch.rotationAngle() - pinch.lastRotationAngle()
            board.zoom_and_turn((center.x(), center.y()), pinch.scaleFactor(), degrees)

    def _press(self, event: QSinglePointEvent, pressure: float, by_pen: bool) -> None:
        self.setFocus()
        if not self.board and self.tool is Freehand:
            self._early.append(partial(self._press, event.clone(), pressure, by_pen))
        if not self.board or self.gesture:
            return
        tool, keys = self.tool, event.modifiers()
        if event.button() != _LEFT or self.space_held:
            tool = Pan
        elif keys & (_MODIFIER.ControlModifier | _MODIFIER.AltModifier):
            tool = Zoom if keys & _MODIFIER.ControlModifier else Turn
        elif event.pointerType() == QPointingDevice.PointerType.Eraser:
            tool = Eraser
        if (
            tool is lasso_or_move or (isinstance(tool, type) and issubclass(tool, Stroke))
        ) and not self.board.layer.visible:
            self.refused.emit("This layer is hidden. Show it, or choose another.")
            return
        self.pointer, self._by_pen, self._button = _place(event), by_pen, event.button()
        self.gesture = tool(self.board, self.pointer, pressure)
        self.refresh()

    def _move(self, event: QSinglePointEvent, pressure: float, by_pen: bool) -> None:
        if not self.board and self._early and event.buttons():
            self._early.append(partial(self._move, event.clone(), pressure, by_pen))
        before, self.pointer = self.pointer, _place(event)
        shift = bool(event.modifiers() & _MODIFIER.ShiftModifier)
        if self.gesture and by_pen == self._by_pen:
            point = _squared(self.gesture, self.pointer) if shift and isinstance(self.gesture, Figure) else self.pointer
            self.gesture.move(point, pressure)
            self.refresh()
            if isinstance(self.gesture, Zoom | Turn):
                self.changed.emit()
        elif (
            event.modifiers() == _MODIFIER.ShiftModifier
            and self.board
            and not self.gesture
            and self.tool in (Freehand, Eraser)
        ):
            name = "eraser_size" if self.tool is Eraser else "size"
            size = getattr(self.board.brush, name) * 2 ** (np.clip(self.pointer[0] - before[0], -30, 30) / 60)
            setattr(self.board.brush, name, float(np.clip(size, 1, LARGEST_BRUSH)))
            self.changed.emit()

    def _release(self, event: QSinglePointEvent, by_pen: bool) -> None:
        if not self.board and self._early:
            self._early.append(partial(self._release, event.clone(), by_pen))
        if by_pen == self._by_pen and (event.button() == self._button or not event.buttons()):
            self.end_gesture()

    def _cancel_gesture(self) -> None:
        if self.gesture and self.board:
            self.gesture = None
            self.board.select(self.board.selection)
            self.board.viewport.show_draft(None, [(-math.inf, -math.inf, math.inf, math.inf)])

    def _view_moved(self) -> None:
        self.changed.emit()
        self.refresh()


def _squared(figure: Figure, point: Array) -> Array:
    """A line at a multiple of 15 degrees; any other figure as high as it is wide."""
    dx, dy = point - figure.start
    if type(figure) is not Figure:
        return figure.start + np.copysign(max(abs(dx), abs(dy)), (dx, dy))
    angle = round(math.atan2(dy, dx) / (math.pi / 12)) * math.pi / 12
    return figure.start + math.hypot(dx, dy) * np.array([math.cos(angle), math.sin(angle)])
