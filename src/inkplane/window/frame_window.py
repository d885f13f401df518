"""The frame loop's window, which turns Qt's events into a frame's input."""

from PySide6.QtCore import QEvent
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QWheelEvent

from inkplane.window.frame import Frame
from inkplane.window.overlay import Overlay
from inkplane.window.pacing import Pacer
from inkplane.window.qt import BUTTONS, SurfaceWindow, key_name


class Window(SurfaceWindow):
    def __init__(self, frame: Frame, pacer: Pacer, title: str) -> None:
        super().__init__(frame.surface.renderer)
        self._frame = frame
        self._held: dict[int, str] = {}  # by physical key, since Shift can change a key's name while it is down
        self.setWindowTitle(title)
        self.resize(*frame.surface.size)
        self._overlay = Overlay(self, pacer)

    def present(self) -> None:
        self.show_surface(self._frame.surface)
        self._overlay.repaint()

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
        held = {name for button, name in BUTTONS.items() if event.buttons() & button}
        mouse.position = event.position().x(), event.position().y()
        mouse.pressed |= held - mouse.buttons
        mouse.buttons.clear()
        mouse.buttons |= held

    mousePressEvent = mouseReleaseEvent = mouseDoubleClickEvent = mouseMoveEvent

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._frame.mouse.wheel += event.angleDelta().y() / 120
