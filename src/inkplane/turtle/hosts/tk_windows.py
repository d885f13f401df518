"""Keeping a program's own tkinter windows alive beside the turtle's, whichever loop it waits in."""

import contextlib
import sys
from collections.abc import Callable
from typing import Any

_DONT_WAIT = 2
_MOST_EVENTS = 100  # at a time, since a timer of no length would never let go
TURN_MS = 10


class TkWindows:
    """`keep_ours_alive` is called over and over while the program waits in Tk's `mainloop`."""

    def __init__(self, keep_ours_alive: Callable[[], bool]) -> None:
        self._keep_ours_alive, self._is_busy = keep_ours_alive, False
        self._root: Any = None

    def take_events(self) -> bool:
        """Let Tk handle its events, and give False if the program has made no window of Tk's.

        One root's loop serves them all.
        """
        root = getattr(sys.modules.get("tkinter"), "_default_root", None)
        if root is not None and root is not self._root:
            self._root = root
            root.tk.createcommand("inkplane_turn", self._turn)
            root.tk.call("after", TURN_MS, "inkplane_turn")
        if self._root is not None and not self._is_busy:
            self._is_busy = True
            try:
                for _ in range(_MOST_EVENTS):
                    if not self._root.tk.dooneevent(_DONT_WAIT):
                        break
                self._root.tk.mainloop(2**30)  # it returns at once, but raises the SystemExit of a button
            finally:
                self._is_busy = False
        return self._root is not None

    def _turn(self) -> None:
        was_busy, self._is_busy = self._is_busy, True
        try:
            goes_on = was_busy or self._keep_ours_alive()
        finally:
            self._is_busy = was_busy
        with contextlib.suppress(sys.modules["tkinter"].TclError):
            if goes_on:
                self._root.tk.call("after", TURN_MS, "inkplane_turn")
