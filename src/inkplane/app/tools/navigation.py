"""Drags that move the view, so that a pen needs no wheel."""

from inkplane.app.tools.gestures import Gesture
from inkplane.inputs.arguments import Array


class Navigation(Gesture):
    """A gesture that moves only the view."""

    only_looks = True


class Pan(Navigation):
    """The canvas follows the pointer."""

    def move(self, point: Array, pressure: float) -> None:
        self.latest = self.board.drag_pan(self.latest, point)


class Zoom(Navigation):
    """Dragging zooms the view."""

    def move(self, point: Array, pressure: float) -> None:
        self.board.drag_zoom(self.start, self.latest, point)
        self.latest = point


class Turn(Navigation):
    """Dragging turns the view."""

    def move(self, point: Array, pressure: float) -> None:
        self.board.drag_turn(self.latest, point)
        self.latest = point
