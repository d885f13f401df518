"""The loop in real time, in a window or a notebook."""

import contextlib
import time
from collections.abc import Callable, Generator
from typing import Protocol

from inkplane.interrupt import stop_on_interrupt
from inkplane.surface.access import resize, scale_of
from inkplane.window.frame import Frame, forget_events
from inkplane.window.pacing import Pacer

_LONGEST_NAP = 0.02  # seconds: at a low frame rate the window must still answer


class Screen(Protocol):
    """Where a frame is shown, and where its input comes from."""

    closed: bool

    def poll(self) -> None:
        """Put the input that has come into the frame."""

    def present(self) -> None: ...

    def measure(self) -> tuple[tuple[int, int], float]:
        """Give its size in units, and device pixels to each."""


def play(
    frame: Frame,
    open_screen: Callable[[Pacer], contextlib.AbstractContextManager[Screen]],
    fps: float | None,
    render_scale: tuple[float, float],
    seconds: float,
) -> Generator[Frame, None, None]:
    """Yield the frame at its pace, and show each, until the screen is closed, Ctrl+C comes or `seconds` pass."""
    pacer = Pacer(fps)
    with stop_on_interrupt() as stop, open_screen(pacer) as screen:
        frame.dt, frame.fps = pacer.intervals[0], pacer.fps
        while not (screen.closed or stop.is_set() or frame.time >= seconds):
            _follow_screen(frame, screen, render_scale)
            yield frame
            forget_events(frame)
            screen.present()
            pacer.end_frame()
            screen.poll()
            while (wait := pacer.wait_left()) > 0 and not (screen.closed or stop.is_set()):
                time.sleep(min(wait, _LONGEST_NAP))
                screen.poll()
            frame.dt = pacer.start_frame()
            frame.index, frame.time, frame.fps = frame.index + 1, frame.time + frame.dt, pacer.fps


def _follow_screen(frame: Frame, screen: Screen, render_scale: tuple[float, float]) -> None:
    size, ratio = screen.measure()
    scale = render_scale[0] * ratio, render_scale[1] * ratio
    if (size, scale) != (frame.surface.size, scale_of(frame.surface)):
        with contextlib.suppress(ValueError):  # past the largest surface, the old one stays
            resize(frame.surface, size, scale)
