"""The widget that shows the board, and turns pen, mouse, wheel and fingers into gestures."""

import math
import time
from collections.abc import Callable
from functools import partial
from operator import is_

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QImage,
    QInputDevice,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPointingDevice,
    QResizeEvent,
    QSinglePointEvent,
    QTabletEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QGestureEvent, QPinchGesture, QWidget

from inkplane.app import overlay
from inkplane.app.board import Board
from inkplane.app.paging import BLACKBOARD
from inkplane.app.reading.reader import Read
from inkplane.app.text_editor import TextEditor
from inkplane.app.tools.brush import LARGEST_BRUSH
from inkplane.app.tools.gestures import STILL, Gesture, Laser, Tool, Type
from inkplane.app.tools.navigation import Navigation, Pan, Turn, Zoom
from inkplane.app.tools.pens import Eraser, Freehand
from inkplane.errors import InkplaneError
from inkplane.inputs.arguments import Array
from inkplane.surface.access import copy_rows, shape_of

_BUDGET_MS, _BUDGET_WHILE_DRAWING_MS = 11, 4
_AFTER_TABLET = 0.15  # seconds in which a mouse press is taken for the system's echo of the pen
_FADING_MS = 16  # between the frames of a laser's trail
_HOLD_MS = 550  # for which the pen must rest, for a stroke to become a shape
_SCROLL = 0.75  # pixels to an eighth of a degree, so 90 to a notch
_LEFT, _MODIFIER = Qt.MouseButton.LeftButton, Qt.KeyboardModifier
_CURSORS: dict[Tool, Qt.CursorShape] = {
    Pan: Qt.CursorShape.OpenHandCursor,
    Type: Qt.CursorShape.IBeamCursor,
    Read: Qt.CursorShape.IBeamCursor,
}


class BoardView(QWidget):
    """The board never knows that it is mirrored: its pixels and the pointer are both flipped here."""

    will_edit = Signal()  # a gesture that needs the present document is about to start
    gesture_ended = Signal(object)
    changed = Signal()  # the view or the brush has
    resized = Signal(int)  # to this width
    refused = Signal(str)
    tapped = Signal(object)  # where, with the hand or the tool for reading
    asked_for_menu = Signal()  # by a right click

    def __init__(self) -> None:
        super().__init__()
        self.board: Board | None = None
        self.tool: Tool = Freehand
        self.space_held = self.mirrored = self.wheel_scrolls = False
        self.gesture: Gesture | None = None
        self.editor, self.laser, self._page_edges = TextEditor(self), overlay.LaserTrail(), overlay.PageEdges()
        self._pointer: Array | None = None
        self._by_pen, self._button, self._last_tablet = False, _LEFT, -math.inf
        self._early: list[Callable[[], None]] = []  # what the brush did before there was a board
        self._pixels: Array = np.empty(0)
        self._image, self._had_overlay, self._was_mirrored = QImage(), False, False
        self._cursor: object = None  # what it was last made from
        self._frame = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._frame.timeout.connect(self.draw_frame)
        self._still, self._still_at = QTimer(self, singleShot=True, interval=_HOLD_MS), np.zeros(2)
        self._has_moved = False  # since the press
        self._still.timeout.connect(self._hold)
        self._marked: tuple[object, ...] = ()  # the words that were last painted
        self.editor.changed.connect(self.refresh)
        self.setMouseTracking(True)
        self.setTabletTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.grabGesture(Qt.GestureType.PinchGesture)

    @property
    def pointer(self) -> Array:
        """On the board's screen; its middle, until the pointer has been seen."""
        return np.array([self.width(), self.height()]) / 2 if self._pointer is None else self._pointer

    def on_board(self, place: QPointF) -> Array:
        """Give a place in this widget, on the board's screen."""
        return np.array([self.width() - place.x() if self.mirrored else place.x(), place.y()])

    def unmirrored(self, shift: ArrayLike) -> Array:
        return np.multiply(shift, (-1 if self.mirrored else 1, 1))

    def refresh(self) -> None:
        """Ask for a frame.

        Samples that come before the frame is drawn all go into it. With nothing to do, no timer runs.
        """
        if not self._frame.isActive() or self._frame.interval():
            self._frame.start(0)

    def end_gesture(self) -> None:
        """Finish the gesture that is under way, if there is one."""
        gesture, self.gesture = self.gesture, None
        self._still.stop()
        if gesture:
            try:
                gesture.finish()
            except InkplaneError as error:
                gesture.remark = str(error)
            if gesture.remark:
                self.refused.emit(gesture.remark)
            if isinstance(gesture, Type):
                self.editor.click(gesture.board, gesture.start, gesture.latest)
            self.gesture_ended.emit(gesture)
            self.refresh()

    def _hold(self) -> None:
        if self.gesture:
            self.gesture.hold()
            self.refresh()

    def show_cursor(self) -> None:
        """Set the cursor that suits the tool and the brush."""
        tool = Pan if self.space_held else self.tool
        name = None if tool is Type else getattr(tool, "brush_size", None)
        ring = (getattr(self.board.brush, name), self.devicePixelRatioF()) if self.board and name else None
        if (tool, ring) != self._cursor:
            self._cursor = tool, ring
            self.setCursor(overlay.ring_cursor(*ring) if ring else _CURSORS.get(tool, Qt.CursorShape.CrossCursor))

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
            board.view, _BUDGET_WHILE_DRAWING_MS if isinstance(self.gesture, Freehand) else _BUDGET_MS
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
        if isinstance(self.gesture, Laser):  # its tip stays lit while it is held still
            self.laser.add(self.pointer, True)
        has_overlay = bool(board.selection_box or self._outline or self.editor.writing or self.laser)
        marked, self._marked = self._marked, (board.found, board.found_here, board.word_boxes)
        has_new_words = not (marked and all(map(is_, marked, self._marked)))
        if has_overlay or has_new_words or self._had_overlay or self.mirrored != self._was_mirrored:
            self.editor.follow_caret(self._flip)
            self.repaint()
        elif left < right:
            changed = QRectF(QPointF(left, top) / ratio, QPointF(right, bottom) / ratio)
            self.repaint(self._flip.mapRect(changed).toAlignedRect())
        self._had_overlay, self._was_mirrored = has_overlay, self.mirrored
        if self.laser and not self._frame.isActive():
            self._frame.start(_FADING_MS)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(BLACKBOARD if self._image.isNull() else "white"))
            if not self.board or self._image.isNull():
                painter.setPen(QColor("#8b93a1"))
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter, "Opening…\nWhat you draw meanwhile is kept."
                )
                return
            painter.setTransform(self._flip)
            painter.drawImage(0, 0, self._image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._page_edges.paint(painter, self.board)
            if len(self.board.found) or self.board.words:
                overlay.paint_words(painter, self.board)
            if self.board.selection_box or self._outline:
                overlay.paint_selection(painter, self.board, self._outline)
            if self.editor.writing:
                overlay.paint_text_marks(painter, self.editor.marks())
            self.laser.paint(painter)

    @property
    def _outline(self) -> list[Array]:
        return (self.gesture and self.gesture.outline) or []

    @property
    def _flip(self) -> QTransform:
        return QTransform(-1, 0, 0, 1, self.width(), 0) if self.mirrored else QTransform()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit(self.width())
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
        delta, keys, place = event.angleDelta(), event.modifiers(), self.on_board(event.position())
        notches = (delta.y() or delta.x()) / 120  # Alt turns the wheel sideways
        if keys & _MODIFIER.AltModifier:
            self.board.wheel(place, -notches if self.mirrored else notches, turning=True)
        elif keys & _MODIFIER.ControlModifier or not (self.wheel_scrolls or _is_from_fingers(event)):
            self.board.wheel(place, notches / (2 if self.board.document.pages else 1))
        elif _is_from_fingers(event) and not event.pixelDelta().isNull():
            self.board.pan(self.unmirrored(event.pixelDelta().toTuple()))
        else:
            shift = (delta.y(), 0) if keys & _MODIFIER.ShiftModifier and not delta.x() else delta.toTuple()
            self.board.pan(self.unmirrored(shift) * _SCROLL)
        self._view_moved()

    def event(self, event: QEvent) -> bool:
        if self.board and isinstance(event, QNativeGestureEvent) and not self.gesture:
            zooms = event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
            turns = event.gestureType() == Qt.NativeGestureType.RotateNativeGesture
            self._zoom_and_turn(event.position(), 1 + event.value() if zooms else 1, event.value() if turns else 0)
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
            center = pinch.centerPoint()
            if not pinch.lastCenterPoint().isNull():  # macOS gives no last centre, and this one within the widget
                board.pan(self.unmirrored((center - pinch.lastCenterPoint()).toTuple()))
                center = self.mapFromGlobal(center)
            self._zoom_and_turn(center, pinch.scaleFactor(), pinch.rotationAngle() - pinch.lastRotationAngle())

    def _zoom_and_turn(self, about: QPointF, factor: float, degrees: float) -> None:
        assert self.board
        self.board.zoom_and_turn(self.on_board(about), max(factor, 0.1), -degrees if self.mirrored else degrees)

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
        if getattr(tool, "needs_layer", False) and self.board.obstacle:
            self.refused.emit(self.board.obstacle)
            return
        if not getattr(tool, "only_looks", False):
            self.will_edit.emit()
            if tool is not Type:
                self.editor.end()
        self._pointer, self._by_pen, self._button = self.on_board(event.position()), by_pen, event.button()
        self.gesture = tool(self.board, self._pointer, pressure)
        self._still_at, self._has_moved = self._pointer, False
        self.gesture.shifted = bool(keys & _MODIFIER.ShiftModifier)
        if tool is Laser:
            self.laser.add(self._pointer, False)
        self.refresh()

    def _move(self, event: QSinglePointEvent, pressure: float, by_pen: bool) -> None:
        if not self.board and self._early and event.buttons():
            self._early.append(partial(self._move, event.clone(), pressure, by_pen))
        before, self._pointer = self.pointer, self.on_board(event.position())
        is_freehand = isinstance(self.tool, type) and issubclass(self.tool, Freehand)
        if self.gesture and by_pen == self._by_pen:
            self.gesture.shifted = bool(event.modifiers() & _MODIFIER.ShiftModifier)
            self.gesture.move(self._pointer, pressure)
            if math.dist(self._pointer, self._still_at) > STILL:
                self._still_at, self._has_moved = self._pointer, True
                self._still.start()
            self.refresh()
            if isinstance(self.gesture, Laser):
                self.laser.add(self._pointer, True)
            elif isinstance(self.gesture, Navigation):
                self.changed.emit()
        elif event.modifiers() == _MODIFIER.ShiftModifier and self.board and not self.gesture and is_freehand:
            name, travel = getattr(self.tool, "brush_size", ""), self.unmirrored(self._pointer - before)[0]
            size = getattr(self.board.brush, name) * 2 ** (np.clip(travel, -30, 30) / 60)
            setattr(self.board.brush, name, float(np.clip(size, 1, LARGEST_BRUSH)))
            self.changed.emit()

    def _release(self, event: QSinglePointEvent, by_pen: bool) -> None:
        if not self.board and self._early:
            self._early.append(partial(self._release, event.clone(), by_pen))
        if by_pen == self._by_pen and (event.button() == self._button or not event.buttons()):
            is_right_click = self.gesture and self._button == Qt.MouseButton.RightButton and not self._has_moved
            is_hand_tap = isinstance(self.gesture, Pan | Read) and self._button == _LEFT and not self._has_moved
            self.end_gesture()
            if is_right_click:
                self.asked_for_menu.emit()
            elif is_hand_tap:
                self.tapped.emit(self.pointer)

    def _cancel_gesture(self) -> None:
        if self.gesture and self.board:
            self.gesture = None
            self.board.select(self.board.selection)
            self.board.viewport.show_draft(None, [(-math.inf, -math.inf, math.inf, math.inf)])

    def _view_moved(self) -> None:
        self.changed.emit()
        self.refresh()


def _is_from_fingers(event: QWheelEvent) -> bool:
    """Wayland calls every wheel a touchpad, and X11 and macOS give pixels for some wheels."""
    if event.phase() != Qt.ScrollPhase.NoScrollPhase:
        return True
    is_smooth = event.angleDelta().manhattanLength() % 120 and not QGuiApplication.platformName().startswith("wayland")
    return event.device().type() == QInputDevice.DeviceType.TouchPad and (
        bool(is_smooth) or not event.pixelDelta().isNull()
    )
