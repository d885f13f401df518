"""Whole steps, handed from the thread that makes them to any that draw, with neither waiting for the other."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from inkplane.circles.layout import State, new_state


class _Copy:
    def __init__(self) -> None:
        self.room = self.state = new_state(0)
        self.edition, self.readers = -1, 0


class Snapshots:
    """Copies take turns. The lock covers only the choice among them."""

    def __init__(self) -> None:
        self._latest = _Copy()
        self._copies = [self._latest]
        self._lock = threading.Lock()

    def publish(self, state: State, edition: int) -> None:
        """Make a copy of the state the one that readers get.

        One caller at a time. Within an edition only positions, velocities, angles and spins change.
        """
        with self._lock:
            copy = next((each for each in self._copies if each is not self._latest and not each.readers), None)
            if not copy:
                self._copies.append(copy := _Copy())
        count = len(state.ids)
        if len(copy.room.ids) < count:
            copy.room = new_state(count * 5 // 4)
        copy.state = copy.room.first(count)
        for column in range(4 if copy.edition == edition else len(state)):
            copy.state[column][:] = state[column]
        with self._lock:
            copy.edition, self._latest = edition, copy

    @contextmanager
    def reading(self) -> Iterator[State]:
        """Give the latest state, which stays as it is until the block ends."""
        with self._lock:
            copy = self._latest
            copy.readers += 1
        try:
            yield copy.state
        finally:
            with self._lock:
                copy.readers -= 1
