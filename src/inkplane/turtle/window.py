"""A turtle screen's window. Its events become calls that wait, so that no callback runs inside Qt."""

import sys
import time

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QScrollBar

from inkplane.surface.choice import choose_renderer
from inkplane.turtle.events import Bindings, Callback
from inkplane.turtle.keys import FROM_QT, KEYPAD
from inkplane.turtle.scene import Scene
from inkplane.window.qt import BUTTONS, SurfaceWindow, key_name

_TK_BUTTONS = {"left": 1, "middle": 2, "right": 3}
_RIGHT_HAND = 0xFFE2, 0xFFE4, 0xFFEA, 0xFFEC  # X11 keysyms: Qt has one name for both of a pair of modifiers
_BAR = 14


class TurtleWindow(SurfaceWindow):
    opaque = True

    def __init__(self, scene: Scene) -> None:
        super().__init__(choose_renderer(None))
        self._scene = scene
        self._grabbed: Bindings | None = None
        self._bars = QScrollBar(Qt.Orientation.Horizontal, self), QScrollBar(Qt.Orientation.Vertical, self)
        self._painted_with: object = None

    def is_stale(self) -> bool:
        return self._scene.has_changed() or self._painted_with != (self.devicePixelRatioF(), self._scroll())

    def present(self) -> None:
        (width, height), page = self._scene.window, self._scene.page
        self._bars[0].setGeometry(0, height - _BAR, width - _BAR, _BAR)
        self._bars[1].setGeometry(width - _BAR, 0, _BAR, height - _BAR)
        for bar, side, whole in zip(self._bars, (width, height), page, strict=True):
            reach = min((whole - side + 1) // 2, 2**30)
            bar.setRange(-reach, reach)
            bar.setPageStep(side)
            bar.setSingleStep(20)
            bar.setVisible(reach > 0)
        self._painted_with = self.devicePixelRatioF(), self._scroll()
        self.show_surface(self._scene.paint((width, height), *self._painted_with))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._scene.window = max(self.width(), 1), max(self.height(), 1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        pressed, bindings = event.type() == QEvent.Type.KeyPress, self._scene.bindings
        if not self._scene.listening or (event.isAutoRepeat() and not pressed and sys.platform == "win32"):
            return
        name, typed = key_name(event.key()), event.text()
        key = FROM_QT.get(name, typed if typed and typed.isprintable() else name)
        if key.endswith("_L") and event.nativeVirtualKey() in _RIGHT_HAND:
            key = key[:-1] + "R"
        keys = [KEYPAD.get(key, key), key] if event.modifiers() & Qt.KeyboardModifier.KeypadModifier else [key]
        bound = (bindings["press" if pressed else "release", each] for each in (*keys, None))
        self._call(next(filter(None, bound), []), replace=event.isAutoRepeat())

    keyReleaseEvent = keyPressEvent

    def mousePressEvent(self, event: QMouseEvent) -> None:
        placing, pixel = self._scene.placing(self._scene.window, self._scroll()), event.position().toPoint()
        x, y = placing.to_turtle(pixel.x(), pixel.y())
        button = _TK_BUTTONS.get(BUTTONS.get(event.button(), ""))
        if event.type() == QEvent.Type.MouseMove:
            for held, name in BUTTONS.items():
                if self._grabbed and event.buttons() & held:
                    self._call(self._grabbed["drag", _TK_BUTTONS[name]], x, y, replace=True)
        elif event.type() == QEvent.Type.MouseButtonRelease:
            self._call(self._grabbed["release", button] if self._grabbed else [], x, y)
        else:
            self._grabbed = self._scene.cursor_at(placing, pixel.x(), pixel.y())
            for bindings in filter(None, (self._grabbed, self._scene.bindings)):
                self._call(bindings["click", button], x, y)

    mouseMoveEvent = mouseReleaseEvent = mouseDoubleClickEvent = mousePressEvent

    def wheelEvent(self, event: QWheelEvent) -> None:
        for bar, turn in zip(self._bars, (event.angleDelta().x(), event.angleDelta().y()), strict=True):
            bar.setValue(bar.value() - turn // 2)

    def _scroll(self) -> tuple[int, int]:
        return self._bars[0].value(), self._bars[1].value()

    def _call(self, callbacks: list[Callback], *arguments: float, replace: bool = False) -> None:
        """`replace` keeps a slow callback from falling ever further behind a drag or a held key."""
        for callback in callbacks:
            if replace:
                self._scene.calls.drop(callback)
            self._scene.calls.add(time.monotonic(), callback, arguments, nests=not replace)
