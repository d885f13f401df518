"""A make-believe pen: real QTabletEvents, sent to a widget."""

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QInputDevice, QPointingDevice, QTabletEvent
from PySide6.QtWidgets import QApplication


class Pen:
    def __init__(self, widget, eraser_end=False):
        end = QPointingDevice.PointerType.Eraser if eraser_end else QPointingDevice.PointerType.Pen
        abilities = QInputDevice.Capability.Position | QInputDevice.Capability.Pressure
        self._widget, self._device = (
            widget,
            QPointingDevice("pen", 1, QInputDevice.DeviceType.Stylus, end, abilities, 1, 3),
        )

    def press(self, point, pressure=0.9):
        self._send(QEvent.Type.TabletPress, point, pressure, Qt.LeftButton, Qt.LeftButton)

    def move(self, point, pressure=0.9):
        self._send(QEvent.Type.TabletMove, point, pressure, Qt.NoButton, Qt.LeftButton)

    def release(self, point):
        self._send(QEvent.Type.TabletRelease, point, 0, Qt.LeftButton, Qt.NoButton)

    def draw(self, points, pressure=0.9):
        self.press(points[0], pressure)
        for point in points[1:]:
            self.move(point, pressure)
        self.release(points[-1])

    def _send(self, kind, point, pressure, button, buttons):
        place = QPointF(*point)
        event = QTabletEvent(kind, self._device, place, place, pressure, 0, 0, 0, 0, 0, Qt.NoModifier, button, buttons)
        QApplication.sendEvent(self._widget, event)
