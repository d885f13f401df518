"""The F3 overlay: frames per second, and a bar for each recent frame's time."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from inkplane.picture.picture import Picture
from inkplane.surface.surface import Surface
from inkplane.window.pacing import HISTORY, Pacer

_LEFT, _BOTTOM, _BAR_WIDTH, _CHART_HEIGHT = 8, 80, 2, 48


class Overlay(QWidget):
    """A widget of its own, since nothing can be painted over a window that the GPU presents to."""

    def __init__(self, parent: QWidget, pacer: Pacer) -> None:
        super().__init__(parent)
        self._pacer = pacer
        self.setGeometry(8, 8, HISTORY * _BAR_WIDTH + 2 * _LEFT, _BOTTOM + 8)
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor("#20232b"))
            _paint_chart(painter, self._pacer)
            painter.drawImage(0, 0, self._figures())

    def _figures(self) -> QImage:
        pacer, picture, scale = self._pacer, Picture(), self.devicePixelRatioF()
        mean, worst = 1000 * sum(pacer.busy) / len(pacer.busy), 1000 * max(pacer.busy)
        picture.text(f"{pacer.fps:.0f} fps   {mean:.1f} ms, worst {worst:.1f}", (_LEFT, 20), size=13, color="white")
        surface = Surface(self.width(), _BOTTOM - _CHART_HEIGHT, scale=scale, renderer="cpu", threads=1)
        surface.draw(picture)
        pixels = surface.pixels()
        image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGBA8888).copy()
        image.setDevicePixelRatio(scale)
        return image


def _paint_chart(painter: QPainter, pacer: Pacer) -> None:
    """Gray is the whole interval, and color the time spent working. The line is the time that a frame may take."""
    width, allowed = HISTORY * _BAR_WIDTH, pacer.period or 1 / 60
    for index, (interval, busy) in enumerate(zip(pacer.intervals, pacer.busy, strict=False)):
        for seconds, color in ((interval, "#555b66"), (busy, "#5fd38d" if busy <= allowed else "#ff6b5e")):
            height = min(seconds / allowed / 2, 1) * _CHART_HEIGHT
            painter.fillRect(QRectF(_LEFT + index * _BAR_WIDTH, _BOTTOM - height, _BAR_WIDTH, height), QColor(color))
    painter.fillRect(QRectF(_LEFT, _BOTTOM - _CHART_HEIGHT / 2, width, 1), QColor(255, 255, 255, 130))
