"""Plain threads that help whichever thread is drawing.

Numba's own `parallel=True` aborts the process when two threads use it at once, and the standard
executor refuses work once the main thread has ended.
"""

import math
import os
import threading
from collections.abc import Callable
from queue import SimpleQueue

import numpy as np

from inkplane.jit import Vector, kernel
from inkplane.jit.lanes import Array, reserve

Work = Callable[[int, Array], bool]
_NO_MORE_TICKETS = 2**40  # past any job, and far from overflowing when a kernel turns it into pixels
_UNWATCHED = np.zeros(1, np.int64)
_SPINS = 2000  # about 0.15 ms, the longest gap between two stages of a frame


@kernel
def _raise_and_watch(raised: Vector[np.int64], watched: Vector[np.int64]) -> float:
    """Set one flag, and spin for a moment or until the other is set. To sleep and be woken takes some 30 microseconds.

    Both happen here, without the GIL, so that the thread which sees a flag need not sleep on that either.
    """
    reserve(raised, 1)
    delay = 2.0
    for _ in range(_SPINS):
        if reserve(watched, 0):
            break
        for _ in range(12):  # roots take about as long on every processor
            delay = math.sqrt(delay + 1)
    return delay


class _Share:
    """One helper's part in some work. Whoever takes `turn` first decides whether it happens."""

    def __init__(self, work: Work, worker: int, tickets: Array) -> None:
        self.call: tuple[Work, int, Array] | None = work, worker, tickets
        self.turn, self.done = threading.Lock(), np.zeros(1, np.int64)
        self.error: BaseException | None = None

    def run(self) -> None:
        with self.turn:
            try:
                if self.call:
                    _finish(*self.call)
            except BaseException as error:
                self.error = error

    def end(self) -> None:
        """Wait for the helper if it has begun; otherwise it never will."""
        if self.turn.locked():
            _raise_and_watch(_UNWATCHED, self.done)
        with self.turn:
            self.call = None


class _Pool:
    def __init__(self) -> None:
        self.forget_threads()

    def forget_threads(self) -> None:
        self.shares: SimpleQueue[_Share] = SimpleQueue()
        self.size, self.upcoming = 0, [np.zeros(1, np.int64)]  # the next work's tickets

    def grow(self, size: int) -> None:
        while self.size < size:
            _raise_and_watch(_UNWATCHED, _UNWATCHED)  # so that no helper has to load it
            self.size += 1
            try:
                threading.Thread(target=self._serve, name="inkplane", daemon=True).start()
            except RuntimeError:  # out of threads, or exiting: the caller does the work itself
                self.size -= 1
                return

    def _serve(self) -> None:
        while True:
            share = self.shares.get()
            share.run()
            _raise_and_watch(share.done, self.upcoming[-1])


_pool = _Pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.forget_threads)


def share_out(work: Work, workers: int) -> None:
    """Run `work(worker, tickets)` on up to `workers` threads, this one first, until it gives True.

    `tickets` is a counter from which the work takes its jobs. No helper is still at it on return,
    even after Ctrl+C.
    """
    _pool.upcoming.append(np.zeros(1, np.int64))
    tickets = _pool.upcoming.pop(0)
    _pool.grow(workers - 1)
    shares = [_Share(work, worker, tickets) for worker in range(1, min(workers, _pool.size + 1))]
    try:
        for share in shares:
            _pool.shares.put(share)
        _finish(work, 0, tickets)
    finally:
        tickets[0] = _NO_MORE_TICKETS
        _end(shares)
    for share in shares:
        if share.error:
            raise share.error


def for_each(job: Callable[[int], object], count: int) -> None:
    """Call `job` with each index below `count`, on up to as many threads. It must mostly run without the GIL."""
    waiting = iter(range(count))

    def work(_: int, tickets: Array) -> bool:
        tickets[0] = 1  # which spinning helpers watch
        for index in waiting:
            job(index)
        return True

    share_out(work, count)


def _finish(work: Work, worker: int, tickets: Array) -> None:
    while not work(worker, tickets):
        pass


def _end(shares: list[_Share]) -> None:
    try:
        for share in shares:
            share.end()
    except BaseException:  # interrupted, but the helpers still use memory that the next draw would
        _end(shares)
        raise
