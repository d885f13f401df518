"""Signals: Ctrl+C is put off to a moment that suits, and SIGTERM lets the program tidy up."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def stop_on_interrupt() -> Iterator[threading.Event]:
    """Let Ctrl+C end the block gently.

    The first Ctrl+C sets the event. A second raises KeyboardInterrupt, in case the frame never ends.
    """
    stop = threading.Event()

    def interrupted(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        stop.set()

    _swap(signal.SIGINT, signal.default_int_handler, interrupted)
    try:
        yield stop
    finally:
        _swap(signal.SIGINT, interrupted, signal.default_int_handler)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Guard a short change that must not be left half made: Ctrl+C and SIGTERM take effect at the block's end."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler, caught, depth = signal.getsignal(signal.SIGINT), list[Any](), _termination.held_off
    try:
        _termination.held_off = depth + 1
        if callable(handler):
            signal.signal(signal.SIGINT, lambda *arguments: caught.append(arguments))
        yield
    finally:
        _termination.held_off = depth
        if _termination.is_due:
            _terminated()
        if callable(handler):
            signal.signal(signal.SIGINT, handler)
            if caught:
                handler(*caught[0])


class _Termination:
    def __init__(self) -> None:
        self.tidies: dict[object, Callable[[], None]] = {}
        self.held_off = 0  # by so many blocks of the main thread
        self.is_due = False


_termination = _Termination()


def on_termination(tidy: Callable[[], None]) -> Callable[[], None]:
    """Until the function that this gives is called, have SIGTERM call `tidy`, and then end the process as usual.

    A handler of the program's own is left alone. Only the main thread can set ours, but any thread can add to it.
    """
    key = object()
    _termination.tidies[key] = tidy
    _swap(signal.SIGTERM, signal.SIG_DFL, _terminated)

    def withdraw() -> None:
        _termination.tidies.pop(key, None)
        if not _termination.tidies:
            _swap(signal.SIGTERM, _terminated, signal.SIG_DFL)

    return withdraw


@contextmanager
def before_termination(tidy: Callable[[], None]) -> Iterator[None]:
    """Do as `on_termination` does, for the length of a block."""
    withdraw = on_termination(tidy)
    try:
        yield
    finally:
        withdraw()


def _terminated(*_: object) -> None:
    _termination.is_due = bool(_termination.held_off)
    if _termination.is_due:
        return
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a second one must not cut the tidying short
    try:
        for tidy in dict.fromkeys(list(_termination.tidies.values())):
            tidy()
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)


def _swap(number: int, old: Any, new: Any) -> None:
    """A handler of the program's own is left alone, and only the main thread may set one."""
    if threading.current_thread() is threading.main_thread() and signal.getsignal(number) == old:
        signal.signal(number, new)


def _forget_termination() -> None:
    _termination.tidies.clear()
    _swap(signal.SIGTERM, _terminated, signal.SIG_DFL)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_termination)
