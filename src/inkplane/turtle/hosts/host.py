"""What a screen runs on: a window, or else a simulated clock."""

import math
import warnings
from typing import Any, Protocol

from inkplane.errors import InkplaneWarning
from inkplane.turtle.drawing.scene import Scene
from inkplane.turtle.errors import Terminator
from inkplane.turtle.hosts.answers import StandardInput, complaint

DEFAULT_SECONDS = 600
_FRAME = 1 / 60
_SKIPPED_STEP = 1e-4  # seconds: next to nothing for a drawing, but a loop that never ends runs out of time
_SHORTEST_TIMER = 1e-3


class Host(Protocol):
    """What gives a screen its time, its events and its answers."""

    animates: bool
    monitor: tuple[int, int]

    @property
    def corner(self) -> tuple[int, int]:
        """The window's top left on the monitor."""

    @property
    def pointer(self) -> tuple[int, int]:
        """Where the pointer is on the monitor."""

    @property
    def closed(self) -> bool: ...

    def place(self, width: int, height: int, x: int, y: int) -> None: ...

    def adjust(self, name: str, value: Any) -> None:
        """Change one of the window's settings, as root.py names them."""

    def due(self, seconds: float) -> float:
        """Give the time so long from now."""

    def update(self) -> None:
        """Show a frame that the program asked for, and run the calls that are due."""

    def step(self, seconds: float) -> None:
        """Show a step of animation, which takes so long."""

    def sleep(self, seconds: float) -> None: ...

    def mainloop(self) -> None: ...

    def ask(self, title: str, prompt: str, default: str | None, limits: tuple[float, float] | None) -> str | None:
        """Ask for text, or with `limits` the text of a number within them. None if the user cancels."""

    def close(self) -> None: ...


class Headless:
    """Nothing waits. Once `seconds` have passed on its clock, every update raises Terminator."""

    animates = False
    monitor, corner, pointer = (1920, 1080), (0, 0), (0, 0)

    def __init__(self, scene: Scene, seconds: float | None = None) -> None:
        self.scene, self.closed = scene, False
        self._seconds, self.now, self._last_update, self._out_of_time = seconds, 0.0, 0.0, False
        self._end, self._input = seconds or DEFAULT_SECONDS, StandardInput()

    def place(self, width: int, height: int, x: int, y: int) -> None:
        self.scene.window = width, height

    def adjust(self, name: str, value: Any) -> None:
        pass

    def due(self, seconds: float) -> float:
        return self.now + max(seconds, _SHORTEST_TIMER)

    def update(self) -> None:
        """Wait for the next sixtieth of a second, as on a monitor, unless that has passed anyway."""
        self._last_update = max(self._last_update + _FRAME, self.now)
        self._advance(self._last_update)
        self.scene.calls.run(self.now + 1e-9)

    def step(self, seconds: float) -> None:
        self._advance(self.now + _SKIPPED_STEP)
        self.scene.calls.run(self.now)

    def sleep(self, seconds: float) -> None:
        self._advance(self.now + seconds)

    def mainloop(self) -> None:
        try:
            while not self.closed and (due := self.scene.calls.next_due) < math.inf:
                self._advance(max(due, self.now + _SKIPPED_STEP))
                self.scene.calls.run(self.now)
        except Terminator:
            pass

    def ask(self, title: str, prompt: str, default: str | None, limits: tuple[float, float] | None) -> str | None:
        while (answer := self._input.line()) is not None:
            if not (advice := complaint(answer, limits)):
                return answer
            warnings.warn(f"{answer!r:.60} is no answer to {prompt!r}. {advice}", InkplaneWarning, stacklevel=3)
        warnings.warn(f"with no window, the answer to {prompt!r} is {default}", InkplaneWarning, stacklevel=3)
        return default

    def close(self) -> None:
        self.closed = True

    def _advance(self, time: float) -> None:
        if self.closed:
            raise Terminator
        if time <= self._end + 1e-6 and not self._out_of_time:
            self.now = time
            return
        if not self._seconds and not self._out_of_time:
            advice = "`inkplane turtle --seconds` sets the limit"
            warnings.warn(f"stopped after {DEFAULT_SECONDS} simulated seconds; {advice}", InkplaneWarning, stacklevel=2)
        self.now, self._out_of_time = self._end, True
        raise Terminator("the simulated time is up")
