"""A turtle screen's host on a display: real time, a window, and dialogs."""

import contextlib
import math
import sys
import threading
import traceback
from time import monotonic, sleep  # the command replaces these in `time`
from typing import Any

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtGui import QCursor, QGuiApplication
from PySide6.QtWidgets import QInputDialog, QLabel

from inkplane.turtle.drawing.scene import Scene
from inkplane.turtle.errors import Terminator, TurtleGraphicsError
from inkplane.turtle.hosts.answers import complaint
from inkplane.turtle.hosts.pace import Pace
from inkplane.turtle.hosts.prompt import while_prompting
from inkplane.turtle.hosts.tk_windows import TURN_MS, TkWindows
from inkplane.turtle.hosts.window import TurtleWindow
from inkplane.window.qt import application, set_title

_TITLE_BAR = 32
_LONGEST_NAP = 0.03  # seconds; Ctrl+C, and what other threads draw, are seen only between naps
_PAINTING_SHARE, _BURST = 0.3, 0.1  # steps with no delay are shown while that takes this share of the time, or seconds


class Windowed:
    """The `Host` on a display. With `seconds`, it closes itself after so long."""

    animates = True

    def __init__(self, scene: Scene, seconds: float | None) -> None:
        self._events, self._scene = application(), scene
        self._window, self._alarm = TurtleWindow(scene), QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        monitor = QGuiApplication.primaryScreen().size()
        self.monitor = monitor.width(), monitor.height()
        self._end, self._paid_until = monotonic() + (seconds or math.inf), 0.0
        self._pace, self._tk_windows = Pace(), TkWindows(self._stay_alive)
        while_prompting(self._idle)

    @property
    def closed(self) -> bool:
        return self._window.closed

    @property
    def corner(self) -> tuple[int, int]:
        return self._window.geometry().x(), self._window.geometry().y()

    @property
    def pointer(self) -> tuple[int, int]:
        return QCursor.pos().x(), QCursor.pos().y()

    def place(self, width: int, height: int, x: int, y: int) -> None:
        _check_thread("setup")
        self._window.set_size(width, height)
        framed = self._window.frameGeometry() != self._window.geometry()
        self._window.move(x, y if framed else max(y, _TITLE_BAR))  # Qt learns of the frame only later
        self._window.show()
        self._events.processEvents()
        self._scene.window = width, height

    def adjust(self, name: str, value: Any) -> None:
        _check_thread(name)
        self._window.adjust(name, value)

    def due(self, seconds: float) -> float:
        return monotonic() + seconds

    def update(self) -> None:
        """Show a frame, and run the calls that are due. On another thread it only raises Terminator if closed."""
        if not _on_main_thread():
            self._show()
            return
        skips = self._pace.begin(self._scene.drawing) and self._scene.has_changed_slightly()
        self._show(paints=not skips)
        self._pace.end(has_painted=not skips)

    def step(self, seconds: float) -> None:
        start = monotonic()
        if seconds or self._paid_until < start + _BURST / _PAINTING_SHARE:
            self._show()
            self._paid_until = max(self._paid_until, start) + (not seconds) * (monotonic() - start) / _PAINTING_SHARE
            sleep(max(start + seconds - monotonic(), 0))
        elif self.closed:
            raise Terminator

    def sleep(self, seconds: float) -> None:
        until = monotonic() + seconds
        while (left := until - monotonic()) > 0:
            self._paint()
            self._take_events(left)

    def mainloop(self) -> None:
        _check_thread("mainloop")
        while self._idle():
            pass

    def ask(self, title: str, prompt: str, default: str | None, limits: tuple[float, float] | None) -> str | None:
        _check_thread("a dialog")
        self._paint()
        dialog = QInputDialog(self._window)
        set_title(dialog, title)
        prompt = prompt.replace("&", "&&")  # or it would mark a shortcut
        dialog.setLabelText(prompt)
        dialog.setTextValue(default or "")
        for label in dialog.findChildren(QLabel):
            label.setTextFormat(Qt.TextFormat.PlainText)
        try:
            while dialog.exec():
                if not (advice := complaint(dialog.textValue(), limits)):
                    return dialog.textValue()
                dialog.setLabelText(f"{prompt}\n{advice}")
            return None
        finally:
            dialog.deleteLater()

    def close(self) -> None:
        self._window.closed = True
        if _on_main_thread():
            self._window.finish()
            self._events.processEvents()

    def _show(self, paints: bool = True) -> None:
        if not _on_main_thread():
            if self.closed:
                raise Terminator
            return
        if paints:
            self._paint()
        self._take_events(0)
        self._run_calls()

    def _stay_alive(self) -> bool:
        with contextlib.suppress(Terminator):
            self._show()
        return not self.closed

    def _idle(self) -> bool:
        with contextlib.suppress(Terminator):
            self._paint()
            self._take_events(self._scene.calls.next_due - monotonic())
            self._run_calls()
        return not self.closed

    def _paint(self) -> None:
        if not self.closed and self._window.is_stale():
            self._window.present()

    def _take_events(self, patience: float) -> None:
        if self._tk_windows.take_events():
            patience = min(patience, TURN_MS / 1000)
        if patience > 0 and not self.closed:
            self._alarm.start(math.ceil(1000 * min(patience, _LONGEST_NAP)))
            self._events.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        else:
            self._events.processEvents()
        if self.closed or monotonic() > self._end:
            self.close()
            raise Terminator

    def _run_calls(self) -> None:
        """As in Tk, an error in a callback is printed, and the program goes on."""
        try:
            self._scene.calls.run(monotonic())
        except Terminator:
            raise
        except Exception:
            print("Exception in a turtle callback", file=sys.stderr)
            traceback.print_exc()


def _on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def _check_thread(what: str) -> None:
    if not _on_main_thread():
        raise TurtleGraphicsError(f"{what} works only on the main thread")
