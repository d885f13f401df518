"""Find out whether Qt can start, since it aborts the process if it cannot."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from inkplane.errors import InkplaneError
from inkplane.isolation import start_python

_PROBE = """
import os, sys
try:
    from PySide6 import QtCore, QtWidgets
except ImportError as error:
    sys.exit(str(error))

def report(kind, context, message):
    if kind == QtCore.QtMsgType.QtFatalMsg:
        os._exit(1)
    print(message, file=sys.stderr, flush=True)

QtCore.qInstallMessageHandler(report)
application = QtWidgets.QApplication([])
os._exit(0)
"""
TO_A_FILE = "To write a file instead, pass to='clip.gif' and seconds= (on the command line, -o)"


@contextmanager
def checking_display(advice: str) -> Iterator[None]:
    """Raise InkplaneError, by the block's end, unless a window can open.

    Another process tries Qt out meanwhile, so the block is the place to import the window's code.
    """
    cause = _obstacle()
    if not cause:
        try:
            with _probing():
                yield
        except ImportError as error:
            cause = f"Qt does not load ({error})"
        except _ProbeFailed as said:
            cause = f"Qt cannot reach the display or lacks system libraries ({said})"
    if cause:
        raise InkplaneError(f"cannot open a window: {cause}. {advice}")


def has_display() -> bool:
    named = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    return named or sys.platform in ("win32", "darwin")


def has_desktop() -> bool:
    """Give a display on which somebody could see a window, and close it."""
    return has_display() and os.environ.get("QT_QPA_PLATFORM") != "offscreen"


def _obstacle() -> str | None:
    if threading.current_thread() is not threading.main_thread():
        return "Qt runs only on the main thread"
    application = _running_application()
    if application and not application.inherits("QApplication"):
        return f"the program has a {type(application).__name__}, and a window needs a QApplication"
    if not (application or has_display()):
        return "there is no display (DISPLAY and WAYLAND_DISPLAY are not set)"
    return None


def _running_application() -> Any:
    core = sys.modules.get("PySide6.QtCore")
    return core and core.QCoreApplication.instance()


class _ProbeFailed(Exception):
    """The message is what Qt said."""


@contextmanager
def _probing() -> Iterator[None]:
    # A frozen program's executable is the program itself, not Python.
    if _running_application() or sys.platform in ("win32", "darwin") or getattr(sys, "frozen", False):
        yield
        return
    with start_python(_PROBE) as probe:
        yield
        said = probe.communicate()[1].decode(errors="replace").splitlines()
    if probe.returncode:
        raise _ProbeFailed("; ".join(line.strip(" .") for line in said[:3] if line.strip()))
