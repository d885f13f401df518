"""Find out whether Qt can start, since it aborts the process if it cannot."""

import os
import subprocess
import sys

from inkplane.errors import InkplaneError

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


def no_window(cause: str) -> InkplaneError:
    return InkplaneError(
        f"cannot open a window: {cause}. "
        "To write a file instead, pass to='clip.gif' and seconds= (on the command line, -o)"
    )


def check_display() -> None:
    gui = sys.modules.get("PySide6.QtGui")
    if sys.platform in ("win32", "darwin") or (gui and gui.QGuiApplication.instance()):
        return
    if not any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")):
        raise no_window("there is no display (DISPLAY and WAYLAND_DISPLAY are not set)")
    if getattr(sys, "frozen", False):  # its executable is the program itself, not Python
        return
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    probe = subprocess.run([sys.executable, "-c", _PROBE], capture_output=True, errors="replace", env=environment)
    if probe.returncode:
        said = "; ".join(line.strip(" .") for line in probe.stderr.splitlines()[:3] if line.strip())
        raise no_window(f"Qt cannot reach the display or lacks system libraries ({said})")
