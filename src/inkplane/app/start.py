"""Starting the app: the window first, while another thread opens the drawing."""

import signal
import socket
import threading
from pathlib import Path

from PySide6.QtCore import QObject, QSocketNotifier, Qt, QTimer, Signal
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QApplication

from inkplane.app.commands import commands_of
from inkplane.app.emblem import emblem_png
from inkplane.app.library.library import Library, OpenElsewhere
from inkplane.app.library.welcome import HINT, blank, welcome
from inkplane.app.window import MainWindow
from inkplane.document.document import Document
from inkplane.errors import InkplaneError
from inkplane.files import remove_drafts
from inkplane.interrupt import before_termination


def application() -> QApplication:
    """Give the process's Qt application, set up for the paint app."""
    if not QApplication.instance():
        QApplication(["inkplane"]).setStyle("Fusion")
        QApplication.setDesktopFileName("inkplane")
    # Qt would merge samples that come between two frames. X11's plugin turns that on as it loads, so this comes after.
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents, False)
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_CompressTabletEvents, False)
    return QApplication.instance()  # type: ignore[return-value]


def first_drawing(library: Library, path: Path | None) -> tuple[Document, str]:
    recent = library.recent
    if not (path or recent):
        return welcome(), HINT
    try:
        return library.open(path or recent[0])
    except InkplaneError as error:
        is_second_launch = isinstance(error, OpenElsewhere) and not path
        return blank(library.paper), "" if is_second_launch else str(error)


class _Opener(QObject):
    ready = Signal(object, str)
    failed = Signal(object)

    def open(self, library: Library, path: Path | None) -> None:
        try:
            document, note = first_drawing(library, path)
            self.ready.emit(document, f"{library.news_of_rescues()} {note}".strip())
        except Exception as error:
            self.failed.emit(error)


def _set_icon() -> None:
    (pixmap := QPixmap()).loadFromData(emblem_png(128))
    QApplication.setWindowIcon(QIcon(pixmap))


def run(path: Path | None) -> None:
    """Open the paint app, on `path` if one is given, and return when it is closed."""
    events, library, opener, errors = application(), Library(), _Opener(), list[Exception]()
    window = MainWindow(library, commands_of)
    window.show()
    path = path and window.session.offer_earlier_copy(path)
    opener.ready.connect(window.session.show, Qt.ConnectionType.QueuedConnection)
    window.session.opened.connect(lambda: QTimer.singleShot(0, _set_icon), Qt.ConnectionType.SingleShotConnection)
    opener.failed.connect(errors.append, Qt.ConnectionType.DirectConnection)
    opener.failed.connect(events.quit, Qt.ConnectionType.QueuedConnection)
    threading.Thread(target=opener.open, args=(library, path), daemon=True).start()
    # Ctrl+C closes the window, which asks about unsaved work. The socket wakes an idle Qt so that Python sees it.
    bell, rope = socket.socketpair()
    rope.setblocking(False)
    signal.set_wakeup_fd(rope.fileno())
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
    QSocketNotifier(bell.fileno(), QSocketNotifier.Type.Read, window).activated.connect(lambda: bell.recv(64))
    with bell, rope, before_termination(remove_drafts):  # exports run on another thread
        events.exec()
        signal.set_wakeup_fd(-1)
    if errors:
        raise errors[0]
