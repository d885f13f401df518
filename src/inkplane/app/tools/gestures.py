"""What a drag does. Each gesture is made at the press, gets every later sample, and is finished at the release."""

import math
import time
from collections.abc import Callable

import numpy as np

from inkplane.app.board import Board
from inkplane.document.document import history_of
from inkplane.document.editing import rows_of
from inkplane.document.view.scene import Draft
from inkplane.inputs.arguments import Array

STILL = 4  # pixels that a resting hand may move
_MOST_STEPS = 200  # at which the eraser of whole strokes looks, between two samples


class Gesture:
    """Points are on the screen."""

    only_looks = False  # it changes nothing in the document
    needs_layer = False  # it works in the active one, which must show
    brush_size: str | None = None  # the brush's field that its size is in
    outline: list[Array] | None = None  # to show while it lasts
    shifted = False  # Shift is down
    remark = ""  # for the user, once it is finished

    def __init__(self, board: Board, start: Array, pressure: float) -> None:
        self.board, self.start, self.latest = board, start, start
        self._began = time.monotonic()

    @property
    def seconds(self) -> float:
        """Since the press."""
        return time.monotonic() - self._began

    @property
    def is_tap(self) -> bool:
        """Is the pointer still where it was pressed?"""
        return math.dist(self.start, self.latest) < STILL

    def move(self, point: Array, pressure: float) -> None:
        self.latest = point

    def hold(self) -> None:
        """Learn that the pointer has been still for a moment."""

    def show(self) -> None:
        """Bring the gesture's draft up to date. It is called once a frame, however many samples came."""

    def finish(self) -> None:
        pass


Tool = Callable[[Board, Array, float], Gesture]


class StrokeEraser(Gesture):
    """Deletes the strokes and shapes that it touches."""

    needs_layer, brush_size = True, "eraser_size"

    def __init__(self, board: Board, start: Array, pressure: float) -> None:
        super().__init__(board, start, pressure)
        self._touched: Array = np.empty(0, np.int64)
        self.move(start, pressure)

    def move(self, point: Array, pressure: float) -> None:
        board, radius = self.board, self.board.brush.eraser_size / 2
        steps = min(math.ceil(math.dist(self.latest, point) / radius) + 1, _MOST_STEPS)
        for place in board.on_canvas(np.linspace(point, self.latest, steps)):
            ids = board.pick(point=place, radius=radius * board.pixel, layer=board.layer, kinds=("stroke", "fill"))
            if len(ids := np.setdiff1d(ids, self._touched)):
                history, self._touched = history_of(board.document), np.r_[self._touched, ids]
                board.viewport.show_draft(Draft({}, self._touched), [history.table.box_around(rows_of(history, ids))])
        self.latest = point

    def finish(self) -> None:
        self.board.viewport.show_draft(None, [])
        if len(self._touched):
            self.board.document.delete(self._touched)


class Eyedropper(Gesture):
    """The gesture that takes the pen's color from the canvas."""

    only_looks = True

    def finish(self) -> None:
        pixels = self.board.viewport.surface.pixels()
        x, y = (self.latest * self.board.ratio).clip(0, np.subtract(pixels.shape[1::-1], 1)).astype(int)
        self.board.brush.color = "#" + pixels[y, x, :3].tobytes().hex()
        self.board.keep_color()


class Laser(Gesture):
    """The view keeps its trail, which no document ever holds."""

    only_looks = True


class Type(Gesture):
    """Says where to type, or what to select in a text."""

    needs_layer, brush_size = True, "text_size"
