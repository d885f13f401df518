"""Choosing any color: its hue and saturation on a disc, and its value on a slider."""

import cmath
import math
from collections.abc import Callable

from PySide6.QtCore import QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QConicalGradient, QMouseEvent, QPainter, QPaintEvent, QPen, QRadialGradient
from PySide6.QtWidgets import QLineEdit, QMenu, QVBoxLayout, QWidget, QWidgetAction

from inkplane.app.panels.look import slider

_RADIUS, _RIM = 86, 8


class ColorWheel(QWidget):
    """`chosen` comes at the end of each drag, so that recoloring a selection is one undo step."""

    chosen = Signal(str)

    def __init__(self, color: str) -> None:
        super().__init__()
        self.disc, self._name = _Disc(), QLineEdit()
        self._name.setToolTip("A hex code or a color's name")
        self._value = slider("From black to bright", 0, 100, self._darken)
        column = QVBoxLayout(self)
        for part in (self.disc, self._value, self._name):
            column.addWidget(part)
        self.disc.moved.connect(self._follow)
        self.disc.released.connect(self._choose)
        self._value.sliderReleased.connect(self._choose)
        self._name.returnPressed.connect(self._take_name)
        self._set(QColor(color))

    def _set(self, color: QColor) -> None:
        self.disc.hsv = max(color.hsvHueF(), 0), color.hsvSaturationF(), color.valueF()
        self._follow()

    def _follow(self) -> None:
        self._value.setValue(round(100 * self.disc.hsv[2]))
        self._name.setText(self.disc.color.name())
        self.disc.update()

    def _darken(self, percent: int) -> None:
        self.disc.hsv = *self.disc.hsv[:2], percent / 100
        self._follow()
        if not self._value.isSliderDown():
            self._choose()

    def _take_name(self) -> None:
        if (color := QColor(self._name.text().strip())).isValid():
            self._set(color)
            self._choose()
        self._follow()

    def _choose(self) -> None:
        self.chosen.emit(self.disc.color.name())


class _Disc(QWidget):
    moved, released = Signal(), Signal()

    def __init__(self) -> None:
        super().__init__()
        self.hsv = 0.0, 0.0, 1.0
        self.setFixedSize(2 * (_RADIUS + _RIM), 2 * (_RADIUS + _RIM))

    @property
    def color(self) -> QColor:
        return QColor.fromHsvF(*self.hsv)

    def paintEvent(self, event: QPaintEvent) -> None:
        hue, saturation, value = self.hsv
        middle = QPointF(_RADIUS + _RIM, _RADIUS + _RIM)
        hues, paling = QConicalGradient(middle, 0), QRadialGradient(middle, _RADIUS)
        for sixth in range(7):
            hues.setColorAt(sixth / 6, QColor.fromHsvF(sixth % 6 / 6, 1, 1))
        paling.setColorAt(0, QColor(255, 255, 255))
        paling.setColorAt(1, QColor(255, 255, 255, 0))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for paint in (hues, paling, QColor.fromRgbF(0, 0, 0, 1 - value)):
                painter.setBrush(paint)
                painter.drawEllipse(middle, _RADIUS, _RADIUS)
            arm = cmath.rect(saturation * _RADIUS, -hue * math.tau)
            painter.setBrush(self.color)
            painter.setPen(QPen(QColor("black" if value > 0.6 else "white"), 1.5))
            painter.drawEllipse(middle + QPointF(arm.real, arm.imag), _RIM - 1, _RIM - 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.hsv[2] < 0.2:  # from black, every hue would be black again
            self.hsv = *self.hsv[:2], 1.0
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        distance, angle = cmath.polar(complex(*event.position().toTuple()) - (_RADIUS + _RIM) * (1 + 1j))
        self.hsv = -angle / math.tau % 1, min(distance / _RADIUS, 1), self.hsv[2]
        self.moved.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.released.emit()


def pop_up_wheel(parent: QWidget, place: QPoint, color: str, chosen: Callable[[str], object]) -> None:
    """Show the color wheel at a place on the screen, until a click elsewhere."""
    menu, wheel = QMenu(parent), ColorWheel(color)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    holder = QWidgetAction(menu)
    holder.setDefaultWidget(wheel)
    wheel.chosen.connect(chosen)
    menu.addAction(holder)
    menu.popup(place)
