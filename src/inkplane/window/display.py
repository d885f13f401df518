"""Find out whether Qt can start, since it aborts the process if it cannot."""

import os
import sys
import threading

from inkplane.errors import InkplaneError
from inkplane.isolation import run_python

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


def check_display(advice: str) -> None:
    if cause := _obstacle():
        raise InkplaneError(f"cannot open a window: {cause}. {advice}")


def has_display() -> bool:
    named = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    return named or sys.platform in ("win32", "darwin")


def _obstacle() -> str | None:
    if threading.current_thread() is not threading.main_thread():
        return "Qt runs only on the main thread"
    core = sys.modules.get("PySide6.QtCore")
    application = core and core.QCoreApplication.instance()
    if application and not application.inherits("QApplication"):
        return f"the program has a {type(application).__name__}, and a window needs a QApplication"
    if application or sys.platform in ("win32", "darwin"):
        return None
    if not has_display():
        return "there is no display (DISPLAY and WAYLAND_DISPLAY are not set)"
    if getattr(sys, "frozen", False):  # its executable is the program itself, not Python
        return None
    probe = run_python(_PROBE)
    if probe.returncode:
        said = "; ".join(
            line.strip(" .") for line in probe.stderr.decode(errors="replace").splitlines()[:3] if line.strip()
        )
        return f"Qt cannot reach the display or lacks system libraries ({said})"
    return None
