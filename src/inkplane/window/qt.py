"""The window: it shows a surface's pixels, and turns Qt's events into a frame's input."""

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent, QRectF, Qt
from PySide6.QtGui import QCloseEvent, QFocusEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from inkplane.surface.surface import Surface
from inkplane.window.direct import DirectView
from inkplane.window.frame import Frame
from inkplane.window.overlay import Overlay
from inkplane.window.pacing import Pacer

_BUTTONS = {
    Qt.MouseButton.LeftButton: "left",
    Qt.MouseButton.RightButton: "right",
    Qt.MouseButton.MiddleButton: "middle",
}
_RENAMED = {"return": "enter", "control": "ctrl", "backtab": "tab"}


def application() -> QCoreApplication:
    return QApplication.instance() or QApplication(["inkplane"])


def key_name(key: int) -> str:
    if 0x20 < key < Qt.Key.Key_Escape.value and key <= 0x10FFFF:
        return chr(key).lower()
    if not key:
        return "unknown"
    name = str(Qt.Key(key).name).removeprefix("Key_").lower()
    return _RENAMED.get(name, name)


class Window(QWidget):
    def __init__(self, frame: Frame, pacer: Pacer, title: str) -> None:
        super().__init__()
        self.closed = False
        self._frame = frame
        self._held: dict[int, str] = {}  # by physical key, since Shift can change a key's name while it is down
        self._pixels = np.zeros((1, 1, 4), np.uint8)
        self._image, self._shown = QImage(), (0, 0)
        self.setWindowTitle(title)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.resize(*frame.surface.size)
        self._direct = DirectView(self) if frame.surface.renderer == "gpu" else None
        self._overlay = Overlay(self, pacer)

    def present(self) -> None:
        surface, ratio = self._frame.surface, self.devicePixelRatioF()
        shown, own = np.multiply(surface.size, ratio).round(), surface._shape[1::-1]
        self._shown = own if np.abs(shown - own).max() <= 1 else (int(shown[0]), int(shown[1]))  # pixel for pixel
        if not (self._direct and self._direct.present(surface, self._shown)):
            self._read_back(surface)
            self.repaint()
        self._overlay.repaint()

    def finish(self) -> None:
        if self._direct:
            self._direct.release()
        self.hide()

    def _read_back(self, surface: Surface) -> None:
        if self._pixels.shape != surface._shape or self._image.isNull():
            self._image = QImage()  # it must not outlive the memory that it shows
            self._pixels = np.empty(surface._shape, np.uint8)
            height, width, _ = surface._shape
            self._image = QImage(self._pixels.data, width, height, QImage.Format.Format_ARGB32_Premultiplied)
        surface.pixels(self._pixels, format="bgra_premultiplied")

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.white)
            if not self._image.isNull():
                self._paint_pixels(painter)

    def _paint_pixels(self, painter: QPainter) -> None:
        ratio, image = self.devicePixelRatioF(), self._image
        width, height = self._shown
        if image.width() > width or image.height() > height:  # the painter would skip pixels; this averages them
            image = image.scaled(width, height, mode=Qt.TransformationMode.SmoothTransformation)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, image.size().toTuple() != self._shown)
        painter.drawImage(QRectF(0, 0, width / ratio, height / ratio), image)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed = True
        event.ignore()  # the loop ends first, and then the window

    def focusNextPrevChild(self, forward: bool) -> bool:
        return False  # Tab is a key like any other

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._held.clear()  # their releases will go elsewhere
        self._frame.keys.clear()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.isAutoRepeat():
            return
        name, physical = key_name(event.key()), event.nativeScanCode() or event.key()
        if event.type() == QEvent.Type.KeyPress:
            self._held[physical] = name
            self._frame.pressed.add(name)
            if name == "f3":
                self._overlay.setVisible(self._overlay.isHidden())
        else:
            self._held.pop(physical, None)
        self._frame.keys.clear()
        self._frame.keys.update(self._held.values())

    keyReleaseEvent = keyPressEvent

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        mouse = self._frame.mouse
        held = {name for button, name in _BUTTONS.items() if event.buttons() & button}
        mouse.position = event.position().x(), event.position().y()
        mouse.pressed |= held - mouse.buttons
        mouse.buttons.clear()
        mouse.buttons |= held

    mousePressEvent = mouseReleaseEvent = mouseDoubleClickEvent = mouseMoveEvent

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._frame.mouse.wheel += event.angleDelta().y() / 120
