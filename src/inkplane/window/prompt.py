"""Keep a window alive while Python waits at its prompt or in `input()`."""

import contextlib
import ctypes
import select
import sys
from collections.abc import Callable

_HOOK = ctypes.CFUNCTYPE(ctypes.c_int)
_installed: list[object] = []  # C holds only its address


def while_prompting(idle: Callable[[], bool]) -> None:
    """Call `idle` until it gives False or a key is typed. Another library's hook is left alone."""
    slot = ctypes.c_void_p.in_dll(ctypes.pythonapi, "PyOS_InputHook")
    if (slot.value and not _installed) or not (sys.stdin and sys.stdin.isatty()):
        return

    def hook() -> int:
        with contextlib.suppress(KeyboardInterrupt):  # nothing may be raised through C
            while not _typed() and idle():
                pass
        return 0

    _installed.append(callback := _HOOK(hook))
    slot.value = ctypes.cast(callback, ctypes.c_void_p).value


def _typed() -> bool:
    if sys.platform == "win32":
        import msvcrt

        return bool(msvcrt.kbhit())
    return bool(select.select([sys.stdin], [], [], 0)[0])
