"""A native child window that the GPU presents to, so that a GPU surface is never read back."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QPaintEngine, QPaintEvent
from PySide6.QtWidgets import QWidget

from inkplane.images.textured import texture_of
from inkplane.surface.choice import open_screen
from inkplane.surface.surface import Surface


class DirectView(QWidget):
    """Input passes through to its parent."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        for attribute in (Qt.WidgetAttribute.WA_PaintOnScreen, Qt.WidgetAttribute.WA_NoSystemBackground):
            self.setAttribute(attribute)
        self.setMouseTracking(True)
        self._screen = open_screen(self._native_window()) if _platform() in ("xcb", "windows", "cocoa") else None

    def present(self, surface: Surface, shown: tuple[int, int]) -> bool:
        """Show a surface, or give False if this platform or adapter cannot, so that the parent must paint it."""
        parent, ratio = self.parentWidget(), self.devicePixelRatioF()
        assert parent
        self.resize(parent.size())
        self.setVisible(bool(self._screen))
        window = max(round(self.width() * ratio), 1), max(round(self.height() * ratio), 1)
        if self._screen and not self._screen.show(texture_of(surface), shown, window):
            self.release()
        return bool(self._screen)

    def release(self) -> None:
        """Let go of the native window, and hide. Call it before the window is destroyed."""
        screen, self._screen = self._screen, None
        if screen:
            screen.close()
        self.hide()

    def paintEngine(self) -> QPaintEngine:
        return None  # type: ignore[return-value]

    def paintEvent(self, event: QPaintEvent) -> None:
        pass

    def _native_window(self) -> dict[str, Any]:
        window = {"platform": _platform(), "window": int(self.winId())}
        if _platform() == "xcb":
            window |= {"platform": "x11", "display": QGuiApplication.instance().nativeInterface().display()}  # type: ignore[union-attr]
        return window


def _platform() -> str:
    return QGuiApplication.platformName()
