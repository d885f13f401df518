"""When each frame starts, and how long the last ones took."""

import time
from collections import deque

HISTORY = 120


class Pacer:
    """Frames are due on a fixed beat, so small delays do not add up. After a long one the beat starts anew."""

    def __init__(self, fps: float | None) -> None:
        self.period = 1 / fps if fps else 0.0
        self.intervals = deque([self.period or 1 / 60], HISTORY)  # from one frame's start to the next's
        self.busy = deque([0.0], HISTORY)  # the part of that not spent waiting
        self._first = True
        self._started = self._due = time.perf_counter()

    @property
    def fps(self) -> float:
        count = seconds = 0.0
        for interval in reversed(self.intervals):
            count, seconds = count + 1, seconds + interval
            if seconds >= 1:
                break
        return count / seconds

    def end_frame(self) -> None:
        """Note that a frame has been drawn, and work out when the next is due."""
        now = time.perf_counter()
        if self._first:  # it may have compiled kernels, which is no time for a game to catch up on
            self._first, self._started = False, now
            self._due = now
        self.busy.append(now - self._started)
        self._due = max(self._due + self.period, now - self.period / 2)

    def wait_left(self) -> float:
        """Give the seconds until the next frame is due."""
        return self._due - time.perf_counter()

    def start_frame(self) -> float:
        """Note that a frame starts now, and give the seconds since the last one started."""
        now = time.perf_counter()
        self.intervals.append(now - self._started)
        self._started = now
        return self.intervals[-1]
