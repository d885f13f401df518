"""Signals: Ctrl+C is put off to a moment that suits, and SIGTERM lets the program tidy up."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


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


@contextmanager
def uninterrupted() -> Iterator[None]:
    """For a short change that must not be left half made: Ctrl+C takes effect at the block's end."""
    handler, caught = signal.getsignal(signal.SIGINT), list[Any]()
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    try:
        signal.signal(signal.SIGINT, lambda *arguments: caught.append(arguments))
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if caught:
            handler(*caught[0])


@contextmanager
def before_termination(tidy: Callable[[], None]) -> Iterator[None]:
    """If SIGTERM comes during the block, call `tidy`, and then die of it as usual.

    It does nothing off the main thread, or if the signal already has a handler.
    """

    def terminated(*_: object) -> None:
        tidy()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)

    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, terminated)
    try:
        yield
    finally:
        if signal.getsignal(signal.SIGTERM) is terminated:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
