"""A turtle screen's host on a display: real time, a window, and dialogs."""

import contextlib
import math
import sys
import threading
import traceback
from time import monotonic, sleep  # the command replaces these in `time`

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QInputDialog

from inkplane.turtle.errors import Terminator, TurtleGraphicsError
from inkplane.turtle.prompt import while_prompting
from inkplane.turtle.scene import Scene
from inkplane.turtle.window import TurtleWindow
from inkplane.window.qt import application

_TITLE_BAR = 32
_LONGEST_NAP = 0.03  # seconds; Ctrl+C, and what other threads draw, are seen only between naps
_PAINTING_SHARE, _BURST = 0.3, 0.1  # steps with no delay are shown while that takes this share of the time, or seconds


class Windowed:
    animates = True

    def __init__(self, scene: Scene, seconds: float | None) -> None:
        self._events, self._scene = application(), scene
        self._window, self._alarm = TurtleWindow(scene), QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        monitor = QGuiApplication.primaryScreen().size()
        self.monitor = monitor.width(), monitor.height()
        self._end, self._paid_until = monotonic() + (seconds or math.inf), 0.0
        while_prompting(self._idle)

    @property
    def closed(self) -> bool:
        return self._window.closed

    def place(self, width: int, height: int, x: int, y: int) -> None:
        _check_thread("setup")
        self._window.resize(width, height)
        framed = self._window.frameGeometry() != self._window.geometry()
        self._window.move(x, y if framed else max(y, _TITLE_BAR))  # Qt learns of the frame only later
        self._window.show()
        self._events.processEvents()
        self._scene.window = width, height

    def set_title(self, title: str) -> None:
        _check_thread("title")
        self._window.setWindowTitle(title)

    def due(self, seconds: float) -> float:
        return monotonic() + seconds

    def update(self) -> None:
        """From another thread it does nothing: the main one shows what has changed."""
        if not _on_main_thread():
            if self.closed:
                raise Terminator
            return
        self._paint()
        self._take_events(0)
        self._run_calls()

    def step(self, seconds: float) -> None:
        start = monotonic()
        if seconds or self._paid_until < start + _BURST / _PAINTING_SHARE:
            self.update()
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
        label, text = prompt, default or ""
        while True:
            text, accepted = QInputDialog.getText(self._window, title, label, text=text)
            if not accepted:
                return None
            with contextlib.suppress(ValueError):
                if not limits or limits[0] <= float(text) <= limits[1]:
                    return text
            assert limits
            bounds = [
                f" {word} {limit:g}"
                for word, limit in zip(("from", "up to"), limits, strict=True)
                if math.isfinite(limit)
            ]
            label = f"{prompt}\nPlease give a number{''.join(bounds)}."

    def close(self) -> None:
        self._window.closed = True
        if _on_main_thread():
            self._window.finish()
            self._events.processEvents()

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
