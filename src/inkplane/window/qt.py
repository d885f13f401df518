"""A window that shows a surface's pixels."""

import numpy as np
from PySide6.QtCore import QCoreApplication, QPointF, QRectF, Qt
from PySide6.QtGui import QCloseEvent, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QWidget

from inkplane.items.tiles import TILE, Tiles
from inkplane.surface.access import copy_rows, shape_of
from inkplane.surface.surface import Surface
from inkplane.window.direct import DirectView

BUTTONS = {
    Qt.MouseButton.LeftButton: "left",
    Qt.MouseButton.RightButton: "right",
    Qt.MouseButton.MiddleButton: "middle",
}
_RENAMED = {"return": "enter", "control": "ctrl", "backtab": "tab"}


def application() -> QCoreApplication:
    """Give the process's Qt application, which is made if there is none."""
    return QApplication.instance() or QApplication(["inkplane"])


def set_title(window: QWidget, title: str) -> None:
    """Show a title exactly as it is. Qt by itself would drop a "[*]"."""
    window.setWindowTitle(title.replace("[*]", "[*][*]"))


def key_name(key: int) -> str:
    """Give the lower-case name, as in `Frame.keys`, of one of Qt's key codes."""
    if 0x20 < key < Qt.Key.Key_Escape.value and key <= 0x10FFFF:
        return chr(key).lower()
    if not key:
        return "unknown"
    name = str(Qt.Key(key).name).removeprefix("Key_").lower()
    return _RENAMED.get(name, name)


class SurfaceWindow(QWidget):
    """A widget that shows a surface: directly from the GPU where it can, else from a copy."""

    opaque = False  # its surfaces are, and so are copied to the screen without blending

    def __init__(self, renderer: str) -> None:
        super().__init__()
        self.closed = False
        self._pixels = np.zeros((1, 1, 4), np.uint8)
        self._image, self._shown = QImage(), (0, 0)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._direct = DirectView(self) if renderer == "gpu" else None

    def show_surface(self, surface: Surface, changed: Tiles | None = None) -> None:
        """Paint the window with a surface now. If it is the one shown last, `changed` may say where it differs."""
        shown, own = np.multiply(surface.size, self.devicePixelRatioF()).round(), shape_of(surface)[1::-1]
        self._shown = own if np.abs(shown - own).max() <= 1 else (int(shown[0]), int(shown[1]))  # pixel for pixel
        if self._direct and self._direct.present(surface, self._shown):
            return
        if changed and self._pixels.shape == shape_of(surface) and self._shown == own:
            copy_rows(surface, self._pixels, changed.top * TILE, changed.bottom * TILE)
            corner, opposite = (
                QPointF(*each) * (TILE / self.devicePixelRatioF()) for each in (changed[:2], changed[2:])
            )
            self.repaint(QRectF(corner, opposite).toAlignedRect())
        else:
            self._read_back(surface)
            self.repaint()

    def finish(self) -> None:
        if self._direct:
            self._direct.release()
        self.hide()

    def _read_back(self, surface: Surface) -> None:
        if self._pixels.shape != shape_of(surface) or self._image.isNull():
            self._image = QImage()  # it must not outlive the memory that it shows
            self._pixels = np.empty(shape_of(surface), np.uint8)
            height, width, _ = shape_of(surface)
            format = QImage.Format.Format_RGB32 if self.opaque else QImage.Format.Format_ARGB32_Premultiplied
            self._image = QImage(self._pixels.data, width, height, format)
        surface.pixels(self._pixels, format="bgra_premultiplied")

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not self._is_covered():
                painter.fillRect(self.rect(), Qt.GlobalColor.white)
            if not self._image.isNull():
                self._paint_pixels(painter)

    def _is_covered(self) -> bool:
        ratio = self.devicePixelRatioF()
        return self.opaque and self._shown[0] >= self.width() * ratio and self._shown[1] >= self.height() * ratio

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
