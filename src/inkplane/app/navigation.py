"""Drags that move the view, so that a pen needs no wheel."""

import math

import numpy as np

from inkplane.app.tools import Gesture
from inkplane.picture.arguments import Array

_PIXELS_TO_DOUBLE = 90


class Pan(Gesture):
    def move(self, point: Array, pressure: float) -> None:
        # What is left of a pixel waits for the next move.
        shift = np.round((point - self.latest) * self.board.ratio) / self.board.ratio
        self.board.pan(shift)
        self.latest = self.latest + shift


class Zoom(Gesture):
    """Right or up is in."""

    def move(self, point: Array, pressure: float) -> None:
        dx, dy = point - self.latest
        self.board.zoom_and_turn(self.start, 2 ** ((dx - dy) / _PIXELS_TO_DOUBLE))
        self.latest = point


class Turn(Gesture):
    def move(self, point: Array, pressure: float) -> None:
        middle = np.divide(self.board.size, 2)
        before, after = (math.atan2(y, x) for x, y in (self.latest - middle, point - middle))
        self.board.zoom_and_turn(middle, degrees=math.degrees(after - before))
        self.latest = point
