"""Answers to `textinput` and `numinput`."""

import contextlib
import math
import select
import sys

Limits = tuple[float, float] | None  # of a number; None for any text
_PATIENCE = 0.5  # seconds for the first line of a pipe, which may be one that nobody ever writes to


def complaint(answer: str, limits: Limits) -> str:
    """Give what to tell the user about an answer; empty if it will do."""
    with contextlib.suppress(ValueError):
        if not limits or limits[0] <= float(answer) <= limits[1]:
            return ""
    words = zip(("from", "up to"), limits or (), strict=True)
    return f"Please give a number{''.join(f' {word} {limit:g}' for word, limit in words if math.isfinite(limit))}."


class StandardInput:
    """Answers from a file or a pipe on standard input."""

    def __init__(self) -> None:
        self._has_spoken = False

    def line(self) -> str | None:
        """Give a line as `input()` does; or None if there is none, or if somebody would have to type it."""
        with contextlib.suppress(OSError, ValueError, AttributeError):  # it is closed, or there is none
            if not sys.stdin.isatty() and (self._has_spoken or _is_ready()) and (line := sys.stdin.readline()):
                self._has_spoken = True
                return line.removeprefix("\ufeff").rstrip("\r\n")
        return None


def _is_ready() -> bool:
    try:
        return bool(select.select([sys.stdin], [], [], _PATIENCE)[0])
    except (OSError, ValueError):  # on Windows, or for a stand-in, it cannot be known
        return True
