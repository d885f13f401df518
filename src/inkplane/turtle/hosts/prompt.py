"""Keep a window alive while Python waits at its prompt or in `input()`."""

import contextlib
import ctypes
import select
import sys
from collections.abc import Callable

_HOOK = ctypes.CFUNCTYPE(ctypes.c_int)
_installed: list[object] = []  # C holds only its address


def while_prompting(idle: Callable[[], bool]) -> None:
    """Call `idle` until a key is typed. Once it gives False, the hook that was there before takes over."""
    if not (sys.stdin and sys.stdin.isatty()):
        return
    slot = ctypes.c_void_p.in_dll(ctypes.pythonapi, "PyOS_InputHook")
    before = slot.value and _HOOK(slot.value)

    def hook() -> int:
        with contextlib.suppress(KeyboardInterrupt):  # nothing may be raised through C
            while not _typed():
                if not idle():
                    return before() if before else 0
        return 0

    _installed.append(callback := _HOOK(hook))
    slot.value = ctypes.cast(callback, ctypes.c_void_p).value


def _typed() -> bool:
    if sys.platform == "win32":
        import msvcrt

        return bool(msvcrt.kbhit())
    return bool(select.select([sys.stdin], [], [], 0)[0])
