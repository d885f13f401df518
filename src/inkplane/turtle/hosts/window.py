"""A turtle screen's window. Its events become calls that wait, so that no callback runs inside Qt."""

import sys
import time
from typing import Any

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCloseEvent, QCursor, QKeyEvent, QMouseEvent, QResizeEvent, QSinglePointEvent, QWheelEvent
from PySide6.QtWidgets import QScrollBar

from inkplane.images.texture import MAX_SIDE
from inkplane.surface.choice import choose_renderer
from inkplane.turtle.drawing.scene import Scene
from inkplane.turtle.events import Bindings, Callback
from inkplane.turtle.hosts.keys import FROM_QT, KEYPAD, keysym_of
from inkplane.window.qt import BUTTONS, SurfaceWindow, key_name, set_title

_TK_BUTTONS = {"left": 1, "middle": 2, "right": 3}
_RIGHT_HAND = 0xFFE2, 0xFFE4, 0xFFEA, 0xFFEC  # X11 keysyms: Qt has one name for both of a pair of modifiers
_BAR = 14
_FLAGS = {"-topmost": Qt.WindowType.WindowStaysOnTopHint, "frameless": Qt.WindowType.FramelessWindowHint}
_STATES = {"-fullscreen": Qt.WindowState.WindowFullScreen, "-zoomed": Qt.WindowState.WindowMaximized}
_CURSORS = {"none": Qt.CursorShape.BlankCursor, "watch": Qt.CursorShape.WaitCursor}
_CURSORS |= dict.fromkeys(("cross", "crosshair", "tcross", "plus"), Qt.CursorShape.CrossCursor)
_CURSORS |= dict.fromkeys(("hand1", "hand2"), Qt.CursorShape.PointingHandCursor)


class TurtleWindow(SurfaceWindow):
    """The Qt window that shows a scene, and passes its events to the program."""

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
        self.show_surface(self._scene.paint((width, height), *self._painted_with), self._scene.repainted)

    def set_size(self, width: int, height: int) -> None:
        """Resize the window within the program's limits, whether or not the user may resize it."""
        settings = self._scene.window_settings
        limits = settings.get("minsize", (1, 1)), settings.get("maxsize", (MAX_SIDE, MAX_SIDE))
        sides = list(zip(settings.get("resizable", (1, 1)), (width, height), strict=True))
        for limit, apply in zip(limits, (self.setMinimumSize, self.setMaximumSize), strict=True):
            apply(
                *[
                    min(max(most, 1), MAX_SIDE) if free else side
                    for (free, side), most in zip(sides, limit, strict=True)
                ]
            )
        self.resize(width, height)

    def adjust(self, name: str, value: Any) -> None:
        if name == "title":
            set_title(self, value)
        elif name in ("resizable", "minsize", "maxsize"):
            self.set_size(*self._scene.window)
        elif name in _FLAGS and (handle := self.windowHandle()):
            handle.setFlag(_FLAGS[name], bool(value))  # the widget's own would hide it, and make a new one
        elif name in _STATES:
            self.setWindowState(_STATES[name] if value else Qt.WindowState.WindowNoState)
        elif name == "state":
            {"zoomed": self.showMaximized, "iconic": self.showMinimized, "withdrawn": self.hide}.get(
                value, self.showNormal
            )()
        elif name == "-alpha":
            self.setWindowOpacity(value)
        elif name == "cursor":
            self.setCursor(_CURSORS.get(value, Qt.CursorShape.ArrowCursor))
        elif name == "raised":
            self.raise_()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._scene.tk_bindings["close", None]:
            event.ignore()
            self._tell("close", None)
        else:
            super().closeEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._scene.window = max(self.width(), 1), max(self.height(), 1)
        self._tell("resize", None, width=self._scene.window[0], height=self._scene.window[1])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        pressed, bindings = event.type() == QEvent.Type.KeyPress, self._scene.bindings
        if event.isAutoRepeat() and not pressed and sys.platform == "win32":
            return
        name, typed = key_name(event.key()), event.text()
        key = FROM_QT.get(name, typed if typed and typed.isprintable() else name)
        if key.endswith("_L") and event.nativeVirtualKey() in _RIGHT_HAND:
            key = key[:-1] + "R"
        keys = [KEYPAD.get(key, key), key] if event.modifiers() & Qt.KeyboardModifier.KeypadModifier else [key]
        kind = "press" if pressed else "release"
        if self._scene.listening:
            bound = (bindings[kind, each] for each in (*keys, None))
            self._call(next(filter(None, bound), []), replace=event.isAutoRepeat())
        self._tell(kind, key, keysym=keysym_of(key), char=typed, keycode=event.nativeScanCode())

    keyReleaseEvent = keyPressEvent

    def mousePressEvent(self, event: QMouseEvent) -> None:
        placing, pixel = self._scene.placing(self._scene.window, self._scroll()), event.position().toPoint()
        x, y = placing.to_turtle(pixel.x(), pixel.y())
        button = _TK_BUTTONS.get(BUTTONS.get(event.button(), ""))
        if event.type() == QEvent.Type.MouseMove:
            for held, name in BUTTONS.items():
                if self._grabbed and event.buttons() & held:
                    self._call(self._grabbed["drag", _TK_BUTTONS[name]], x, y, replace=True)
            self._tell(
                "motion",
                next((_TK_BUTTONS[name] for held, name in BUTTONS.items() if event.buttons() & held), None),
                event,
            )
        elif event.type() == QEvent.Type.MouseButtonRelease:
            self._call(self._grabbed["release", button] if self._grabbed else [], x, y)
            self._tell("unclick", button, event, num=button)
        else:
            self._grabbed = self._scene.cursor_at(placing, pixel.x(), pixel.y())
            targets = [self._grabbed, self._scene.bindings] if self._grabbed else [self._scene.bindings]
            for bindings in targets:
                self._call(bindings["click", button], x, y)
            self._tell("click", button, event, num=button)

    mouseMoveEvent = mouseReleaseEvent = mouseDoubleClickEvent = mousePressEvent

    def wheelEvent(self, event: QWheelEvent) -> None:
        for bar, turn in zip(self._bars, (event.angleDelta().x(), event.angleDelta().y()), strict=True):
            bar.setValue(bar.value() - turn // 2)
        self._tell("wheel", None, event, delta=event.angleDelta().y())

    def _scroll(self) -> tuple[int, int]:
        return self._bars[0].value(), self._bars[1].value()

    def _tell(self, kind: str, detail: Any, pointer: QSinglePointEvent | None = None, **facts: Any) -> None:
        """For what was bound as in Tk: to this very button or key, or else to any."""
        if callbacks := self._scene.tk_bindings[kind, detail] or self._scene.tk_bindings[kind, None]:
            on_monitor = pointer.globalPosition().toPoint() if pointer else QCursor.pos()
            place = self.mapFromGlobal(on_monitor)
            usual = {"x": place.x(), "y": place.y(), "x_root": on_monitor.x(), "y_root": on_monitor.y(), "delta": 0}
            usual |= dict.fromkeys(("num", "keysym", "char", "keycode", "width", "height"), "??")  # type: ignore[arg-type]
            self._call(callbacks, usual | facts, replace=kind in ("motion", "resize"))

    def _call(self, callbacks: list[Callback], *arguments: Any, replace: bool = False) -> None:
        """`replace` keeps a slow callback from falling ever further behind a drag or a held key."""
        for callback in callbacks:
            if replace:
                self._scene.calls.drop(callback)
            self._scene.calls.add(time.monotonic(), callback, arguments, nests=not replace)
