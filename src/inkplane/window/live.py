"""The loop in a window."""

import contextlib
import time
from collections.abc import Generator

from inkplane.interrupt import stop_on_interrupt
from inkplane.surface.access import resize, scale_of
from inkplane.window.frame import Frame
from inkplane.window.frame_window import Window
from inkplane.window.pacing import Pacer
from inkplane.window.qt import application

_LONGEST_NAP = 0.02  # seconds: at a low frame rate the window must still answer


def show(
    frame: Frame, title: str, fps: float | None, render_scale: tuple[float, float], seconds: float
) -> Generator[Frame, None, None]:
    events, pacer = application(), Pacer(fps)
    window = Window(frame, pacer, title)
    try:
        with stop_on_interrupt() as stop:
            window.show()
            events.processEvents()
            frame.dt, frame.fps = pacer.intervals[0], pacer.fps
            while not (window.closed or stop.is_set() or frame.time >= seconds):
                _follow_window(frame, window, render_scale)
                yield frame
                frame.pressed.clear()
                frame.mouse.pressed.clear()
                frame.mouse.wheel = 0.0
                window.present()
                pacer.end_frame()
                events.processEvents()
                while (wait := pacer.wait_left()) > 0 and not (window.closed or stop.is_set()):
                    time.sleep(min(wait, _LONGEST_NAP))
                    events.processEvents()
                frame.dt = pacer.start_frame()
                frame.index, frame.time, frame.fps = frame.index + 1, frame.time + frame.dt, pacer.fps
    finally:
        with contextlib.suppress(RuntimeError):  # at exit, Qt may have gone first
            window.finish()
            events.processEvents()


def _follow_window(frame: Frame, window: Window, render_scale: tuple[float, float]) -> None:
    size, ratio = (max(window.width(), 1), max(window.height(), 1)), window.devicePixelRatioF()
    scale = render_scale[0] * ratio, render_scale[1] * ratio
    if (size, scale) != (frame.surface.size, scale_of(frame.surface)):
        with contextlib.suppress(ValueError):  # past the largest surface, the old one stays
            resize(frame.surface, size, scale)
