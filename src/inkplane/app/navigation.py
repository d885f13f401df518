"""Drags that move the view, so that a pen needs no wheel."""

from inkplane.app.tools import Gesture
from inkplane.picture.arguments import Array


class Navigation(Gesture):
    only_looks = True


class Pan(Navigation):
    def move(self, point: Array, pressure: float) -> None:
        self.latest = self.board.drag_pan(self.latest, point)


class Zoom(Navigation):
    def move(self, point: Array, pressure: float) -> None:
        self.board.drag_zoom(self.start, self.latest, point)
        self.latest = point


class Turn(Navigation):
    def move(self, point: Array, pressure: float) -> None:
        self.board.drag_turn(self.latest, point)
        self.latest = point
