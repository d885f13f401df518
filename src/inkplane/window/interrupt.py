"""Ctrl+C as a request to stop after this frame."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def stop_on_interrupt() -> Iterator[threading.Event]:
    """The first Ctrl+C sets the event. A second raises KeyboardInterrupt, in case the frame never ends."""
    stop = threading.Event()

    def interrupted(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        stop.set()

    def swap(old: object, new: object) -> None:
        # A handler of the program's own is left alone, and only the main thread may set one.
        if threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGINT) is old:
            signal.signal(signal.SIGINT, new)  # type: ignore[arg-type]

    swap(signal.default_int_handler, interrupted)
    try:
        yield stop
    finally:
        swap(interrupted, signal.default_int_handler)
