"""The frame loop's window, which turns Qt's events into a frame's input."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFocusEvent, QInputMethodEvent, QKeyEvent, QMouseEvent, QWheelEvent

from inkplane.window.frame import Frame, hold_keys, move_mouse
from inkplane.window.overlay import Overlay
from inkplane.window.pacing import Pacer
from inkplane.window.qt import BUTTONS, SurfaceWindow, application, key_name, set_title


class Window(SurfaceWindow):
    """The Qt window of the frame loop. It shows the frame's surface, and records input in the frame."""

    def __init__(self, frame: Frame, pacer: Pacer, title: str, fullscreen: bool = False) -> None:
        super().__init__(frame.surface.renderer)
        self._frame = frame
        self._held: dict[int, str] = {}  # by physical key, since Shift can change a key's name while it is down
        set_title(self, title)
        self.resize(*frame.surface.size)
        if fullscreen:
            self.setWindowState(Qt.WindowState.WindowFullScreen)
        self._overlay = Overlay(self, pacer)

    def present(self) -> None:
        self.show_surface(self._frame.surface)
        self._overlay.repaint()

    def poll(self) -> None:
        application().processEvents()

    def measure(self) -> tuple[tuple[int, int], float]:
        """Give its size in units, and device pixels to each."""
        return (max(self.width(), 1), max(self.height(), 1)), self.devicePixelRatioF()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._held.clear()  # their releases will go elsewhere
        hold_keys(self._frame, set())

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        self._frame.typed += event.commitString()  # what dead keys and Compose come to

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.type() == QEvent.Type.KeyPress and event.text().isprintable():
            self._frame.typed += event.text()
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
        hold_keys(self._frame, set(self._held.values()))

    keyReleaseEvent = keyPressEvent

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        held = {name for button, name in BUTTONS.items() if event.buttons() & button}
        move_mouse(self._frame.mouse, (event.position().x(), event.position().y()), held)

    mousePressEvent = mouseReleaseEvent = mouseDoubleClickEvent = mouseMoveEvent

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._frame.mouse.wheel += event.angleDelta().y() / 120


@contextmanager
def opened(kind: Callable[[], Window]) -> Iterator[Window]:
    """Make the window once Qt has started, and show it for the length of the block."""
    application()
    window = kind()
    try:
        window.show()
        window.poll()
        yield window
    finally:
        with suppress(RuntimeError):  # at exit, Qt may have gone first
            window.finish()
            window.poll()
