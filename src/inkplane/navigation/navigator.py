"""What the mouse and the keys can do to any way of looking."""

import math
from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array

_PIXELS_TO_DOUBLE = 90
_NOTCHES_TO_DOUBLE = 3
TURN_STEP = 15  # degrees, for a notch or a key
PAN_STEPS = {"left": (120, 0), "right": (-120, 0), "up": (0, 120), "down": (0, -120)}


class Navigator(ABC):
    """Points and shifts are in the units of a surface of `size`, which has `ratio` device pixels to each."""

    size: tuple[int, int] = (1, 1)
    ratio: float = 1
    plain_drag_turns = False  # and Alt + drag pans

    @property
    def middle(self) -> Array:
        return np.divide(self.size, 2)

    @abstractmethod
    def pan(self, shift: ArrayLike) -> None:
        """Move what is seen by so much."""

    @abstractmethod
    def zoom_and_turn(self, about: ArrayLike, factor: float = 1, degrees: float = 0) -> None:
        """Come `factor` times as close to the point `about`, and turn what is seen clockwise."""

    @abstractmethod
    def show_everything(self) -> None:
        """Fit it all, or go back to where a camera began."""

    def wheel(self, about: ArrayLike, notches: float, turning: bool = False) -> None:
        """Zoom, or turn, about a point of the screen by so many notches."""
        if turning:
            self.zoom_and_turn(about, degrees=TURN_STEP * notches)
        else:
            self.zoom_and_turn(about, 2 ** (min(max(notches, -90), 90) / _NOTCHES_TO_DOUBLE))

    def drag_pan(self, before: Array, after: Array) -> Array:
        """Pan by whole device pixels. Gives how far it got, so that the rest can wait for the next move."""
        shift = np.round((after - before) * self.ratio) / self.ratio
        self.pan(shift)
        return before + shift

    def drag_zoom(self, about: Array, before: Array, after: Array) -> None:
        """Zoom about a point for a drag from `before` to `after`. Dragging right or up zooms in."""
        dx, dy = after - before
        self.zoom_and_turn(about, 2 ** ((dx - dy) / _PIXELS_TO_DOUBLE))

    def drag_turn(self, before: Array, after: Array) -> None:
        """Turn about the middle of the screen as the pointer has."""
        start, end = (math.atan2(y, x) for x, y in (before - self.middle, after - self.middle))
        self.zoom_and_turn(self.middle, degrees=math.degrees(end - start))
