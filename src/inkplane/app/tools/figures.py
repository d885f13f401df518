"""Lines, arrows and shapes, which are upright on the screen."""

import math
from typing import Any

import numpy as np

from inkplane.app.board import Board
from inkplane.app.tools.gestures import Gesture
from inkplane.document.layer import Layer, id_of
from inkplane.document.view.scene import Draft
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.strokes import box_around
from inkplane.picture.picture import Picture

_GAP = math.nan, math.nan


class Figure(Gesture):
    """It fills the box that is dragged out. With Shift, that is a square."""

    needs_layer, brush_size = True, "size"
    is_closed = False

    def __init__(self, board: Board, start: Array, pressure: float) -> None:
        super().__init__(board, board.snapped(start), pressure)
        board.start_writing_at(start)
        self._layer = board.ensure_layer()
        self._last_box: Bounds | None = None

    def corners(self) -> Array:
        """Give the figure's corners in the box, from (0, 0) to (1, 1)."""
        raise NotImplementedError

    def evened(self, step: Array) -> Array:
        return np.copysign(np.abs(step).max(), step)

    def ornament(self) -> Array | None:
        """Points on the screen for a further stroke, which is never dashed."""
        return None

    def move(self, point: Array, pressure: float) -> None:
        point = self.board.snapped(point)
        self.latest = self.start + self.evened(point - self.start) if self.shifted else point

    def show(self) -> None:
        self.board.start_writing_at((self.start + self.latest) / 2)
        points = np.concatenate(self._lines())
        reach = np.full(len(points), self.board.brush.size * self.board.pixel)
        box, draft = box_around(points, reach, reach), {id_of(self._layer): lambda picture, _: self._add_to(picture)}
        self.board.viewport.show_draft(Draft(draft), [self._last_box, box])
        self._last_box = box

    def finish(self) -> None:
        self.board.viewport.show_draft(None, [self._last_box])
        with self.board.document.edit():
            self._add_to(self._layer)

    def _lines(self) -> list[Array]:
        lines = self.start + self.corners() * (self.latest - self.start), self.ornament()
        return [self.board.on_canvas(line) for line in lines if line is not None]

    def _add_to(self, target: Picture | Layer) -> None:
        brush, (outline, *others) = self.board.brush, self._lines()
        ink: dict[str, Any] = {"width": brush.size * self.board.pixel, "color": brush.rgba}
        if brush.filled and self.is_closed:
            target.polygon(outline, color=brush.rgba)
        dash = (2 * brush.size + 4) * self.board.pixel
        timing: dict[str, Any] = {"times": np.linspace(0, self.seconds, len(outline))} if target is self._layer else {}
        target.stroke(outline, dash=(dash, dash) if brush.dashed else None, **ink, **timing)
        for line in others:
            target.stroke(line, **ink)


class Line(Figure):
    def corners(self) -> Array:
        return np.array([(0, 0), (1, 1)])

    def evened(self, step: Array) -> Array:
        """At a multiple of 15 degrees."""
        angle = round(math.atan2(step[1], step[0]) / (math.pi / 12)) * math.pi / 12
        return math.hypot(*step) * np.array([math.cos(angle), math.sin(angle)])


class Arrow(Line):
    def ornament(self) -> Array | None:
        back = complex(*self.start - self.latest)
        if not back:
            return None
        barb = back / abs(back) * min(3 * self.board.brush.size + 8, abs(back) / 2)
        head = barb * np.array([np.exp(0.45j), 0, np.exp(-0.45j)])
        return self.latest + np.c_[head.real, head.imag]


class Rectangle(Figure):
    is_closed = True

    def corners(self) -> Array:
        return np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])


class Ellipse(Figure):
    is_closed = True

    def corners(self) -> Array:
        angles = np.linspace(0, 2 * math.pi, 361)
        return np.c_[np.cos(angles), np.sin(angles)] / 2 + 0.5


class Grid(Figure):
    def corners(self) -> Array:
        brush = self.board.brush
        uprights = [((x, 0), (x, 1), _GAP) for x in np.linspace(0, 1, brush.grid_columns + 1)]
        return np.reshape(uprights + [((0, y), (1, y), _GAP) for y in np.linspace(0, 1, brush.grid_rows + 1)], (-1, 2))
