"""A program's callbacks, and the calls that wait their turn."""

import heapq
import itertools
import math
from collections.abc import Callable, Hashable
from typing import Any

Callback = Callable[..., Any]
_DEEPEST = 64


class Bindings:
    """The functions that a program has bound to events."""

    def __init__(self) -> None:
        self._callbacks: dict[Hashable, list[Callback]] = {}

    def bind(self, event: Hashable, callback: Callback | None, add: bool | None = None) -> None:
        """Set an event's callback, or with `add` append it. None removes them all."""
        self._callbacks[event] = [] if callback is None else [*(self[event] if add else ()), callback]

    def __getitem__(self, event: Hashable) -> list[Callback]:
        return self._callbacks.get(event, [])


class Calls:
    """Timers and events, by the time at which they are due.

    As in Tk they run inside any update, also inside each other. But a timer, a drag or a held key never runs
    inside itself, which in Tk overflows the stack.
    """

    def __init__(self) -> None:
        self._queue: list[tuple[float, int, Callback, tuple[Any, ...], bool]] = []
        self._order = itertools.count()
        self._running: list[Callback] = []

    def add(self, due: float, callback: Callback, arguments: tuple[Any, ...], nests: bool) -> None:
        """Queue a call for the time at which it is due."""
        heapq.heappush(self._queue, (due, next(self._order), callback, arguments, nests))

    def drop(self, callback: Callback) -> None:
        self._queue = sorted(call for call in self._queue if call[2] != callback)

    @property
    def next_due(self) -> float:
        return self._queue[0][0] if self._queue else math.inf

    def run(self, now: float) -> None:
        """Run the calls that are due by `now`, but none that is added meanwhile."""
        if self.next_due > now or len(self._running) >= _DEEPEST:
            return
        newest, waiting = next(self._order), []
        try:
            while self.next_due <= now:
                _, order, callback, arguments, nests = call = heapq.heappop(self._queue)
                if order > newest or (not nests and callback in self._running):
                    waiting.append(call)
                    continue
                self._running.append(callback)
                try:
                    callback(*arguments)
                finally:
                    self._running.pop()
        finally:
            for call in waiting:
                heapq.heappush(self._queue, call)
