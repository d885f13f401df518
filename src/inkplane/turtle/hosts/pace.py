"""How fast `update()` lets a game run.

Games of the Pong kind move by a fixed step for each update, and are tuned to the thousands a second that Tk manages.
No monitor shows so many, so most go unpainted; and each then waits until about as long has passed as Tk would take.
"""

import math
from time import perf_counter, sleep  # the command replaces these in `time`

from inkplane.turtle.drawing.marks import Cursor, Drawing

# About half of Tk's time for an update, for each turtle and for each text that comes or goes, in runs of `_yardstick`.
# They are fitted to Tk 8.6 under Xvfb (benchmarks/turtles.py), and leave room for a yardstick that runs at half speed.
_AN_UPDATE, _A_TURTLE, _A_FIGURE = 1.1, 0.25, 2.3
_LONGEST = 0.004  # seconds; a busier screen is too slow in Tk for any game to count on its pace
_RUSH, _LULL = 8, 0.002  # so many updates in a row, with at most these seconds between, are a game's loop
_FRAME = 1 / 120


class Pace:
    """Call `begin` and `end` around each update of a window."""

    def __init__(self) -> None:
        self._rush = 0
        self._ended = self._due = self._painted = self._measured = -math.inf
        self._unit, self._cost = math.inf, 0.0

    def begin(self, drawing: Drawing) -> bool:
        """Call it as an update starts. True if a slight change can wait for the next one."""
        now = perf_counter()
        self._rush = self._rush + 1 if now - self._ended < _LULL else 0
        if self._rush < _RUSH:
            self._due, self._cost = now, 0
            return False
        if now > self._measured + 0.5:
            self._unit, self._measured = min(self._unit, _yardstick()), now
        turtles = sum([type(mark) is Cursor for mark in list(drawing.changed)])
        work = _AN_UPDATE + _A_TURTLE * turtles + _A_FIGURE * min(len(drawing.changed) - turtles, 4)
        self._cost = min(self._unit * work, _LONGEST)
        return now < self._painted + _FRAME

    def end(self, has_painted: bool) -> None:
        """Call it as an update ends. It sleeps to hold Tk's pace, less after a painted frame that ran late."""
        now = perf_counter()
        self._due, self._painted = max(self._due + self._cost, now - _FRAME), now if has_painted else self._painted
        if self._due > now + 0.0005:
            sleep(self._due - now)
        self._ended = perf_counter()


def _yardstick() -> float:
    """Seconds for some plain Python, as a measure of this machine: about 0.0001."""
    start, table = perf_counter(), {}
    for number in range(1000):
        table[number & 7] = str(number)
    return perf_counter() - start
