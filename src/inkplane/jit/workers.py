"""Plain threads that help whichever thread is drawing.

Numba's own `parallel=True` aborts the process when two threads use it at once, and the standard
executor refuses work once the main thread has ended.
"""

import os
import threading
from collections.abc import Callable
from queue import SimpleQueue

import numpy as np

from inkplane.jit.lanes import Array

Work = Callable[[int, Array], bool]
_NO_MORE_TICKETS = 2**40  # past any job, and far from overflowing when a kernel turns it into pixels


class _Share:
    """One helper's part in some work. Whoever takes `turn` first decides whether it happens."""

    def __init__(self, work: Work, worker: int, tickets: Array) -> None:
        self.call: tuple[Work, int, Array] | None = work, worker, tickets
        self.turn = threading.Lock()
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
        with self.turn:
            self.call = None


class _Pool:
    def __init__(self) -> None:
        self.forget_threads()

    def forget_threads(self) -> None:
        self.shares: SimpleQueue[_Share] = SimpleQueue()
        self.size = 0

    def grow(self, size: int) -> None:
        while self.size < size:
            self.size += 1
            try:
                threading.Thread(target=self._serve, name="inkplane", daemon=True).start()
            except RuntimeError:  # out of threads, or exiting: the caller does the work itself
                self.size -= 1
                return

    def _serve(self) -> None:
        while True:
            self.shares.get().run()


_pool = _Pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.forget_threads)


def share_out(work: Work, workers: int) -> None:
    """Run `work(worker, tickets)` on up to `workers` threads, this one first, until it gives True.

    `tickets` is a counter from which the work takes its jobs. No helper is still at it on return,
    even after Ctrl+C.
    """
    tickets = np.zeros(1, np.int64)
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

    def work(_: int, __: Array) -> bool:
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
