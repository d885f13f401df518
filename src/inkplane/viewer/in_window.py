"""The viewer in a Qt window."""

from PySide6.QtCore import QEvent, QEventLoop, QTimer
from PySide6.QtGui import QInputEvent, QKeyEvent, QWheelEvent

from inkplane.interrupt import stop_on_interrupt
from inkplane.viewer.viewer import Viewer
from inkplane.window.frame_window import Window, opened
from inkplane.window.pacing import Pacer
from inkplane.window.qt import application, key_name, set_title

_LONGEST_SLEEP_MS = 100  # Python sees Ctrl+C only when Qt comes back
_SHORTEST_TURN_MS = 5


class ViewerWindow(Window):
    """Each event is acted on as it comes, so none of a drag is lost while a slow thing is drawn."""

    opaque = True

    def __init__(self, viewer: Viewer) -> None:
        self._viewer = viewer
        super().__init__(viewer.frame, Pacer(None), _title(viewer))

    def event(self, event: QEvent) -> bool:
        frame = self._viewer.frame
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            name = key_name(event.key())
            self.closed |= name in ("escape", "q")
            if name == "f3":  # there are no frames to time
                return True
            if event.isAutoRepeat() and name != "s":
                frame.pressed.add(name)
        if isinstance(event, QWheelEvent):
            frame.mouse.position = event.position().x(), event.position().y()
            if frame.keys & {"alt", "shift"} and not event.angleDelta().y():  # they may turn the wheel sideways
                frame.mouse.wheel += event.angleDelta().x() / 120
        if event.type() == QEvent.Type.Leave:
            self._viewer.leave()
        handled = super().event(event)
        if isinstance(event, QInputEvent):
            self._viewer.react()
            set_title(self, _title(self._viewer))
        return handled


def _title(viewer: Viewer) -> str:
    return f"inkplane — {viewer.caption}"


def show_in_window(viewer: Viewer) -> None:
    """Show a viewer in a window, until it is closed. With nothing to draw, it sleeps."""
    with stop_on_interrupt() as stop, opened(lambda: ViewerWindow(viewer)) as window:
        alarm = QTimer(singleShot=True)
        while not (window.closed or stop.is_set()):
            viewer.resize(*window.measure())
            if viewer.stale:
                viewer.draw()
                window.present()
            alarm.start(_SHORTEST_TURN_MS if viewer.stale else _LONGEST_SLEEP_MS)
            application().processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
