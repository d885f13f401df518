"""Freehand strokes. One in the making is drawn in its layer by the engine, just as it will be when finished."""

import math
from typing import Any

import numpy as np

from inkplane.app.board import Board
from inkplane.app.tools.gestures import Gesture
from inkplane.document.kinds.stroke import Pen, add_stroke
from inkplane.document.layer import id_of
from inkplane.document.model.ruling import is_light
from inkplane.document.view.rasters import Sight
from inkplane.document.view.scene import Draft
from inkplane.inputs.arguments import Array, Bounds
from inkplane.inputs.color import one_color
from inkplane.items.view import box_under, rect_over
from inkplane.picture.picture import Picture
from inkplane.smoothing import Smoother

_GOING_ON = 12  # pixels from where it was held, past which a shape is a stroke again
_RUN = 128  # segments that share a box, once they have settled


class Freehand(Gesture):
    """The gesture of one stroke of a pen, from press to release."""

    needs_layer, brush_size = True, "size"
    erase = False

    def __init__(self, board: Board, start: Array, pressure: float) -> None:
        super().__init__(board, start, pressure)
        if not self.erase:
            board.start_writing_at(start)
        brush, self._layer, self._view = board.brush, board.ensure_layer(), board.view
        self._paper = board.paper_at(start)
        self._color = (0.0, 0.0, 0.0, 1.0) if self.erase else brush.rgba
        self._width, self._pen = getattr(brush, self.brush_size or "size") * board.pixel, self.pen()
        self._smoother = Smoother(strength=brush.smoothing, pressure_curve=brush.pressure_curve)
        self._samples: list[tuple[float, float, float]] = []  # x, y and seconds
        self._run_boxes = np.empty((0, 4))
        self._settled = 0
        self._last_box: Bounds | None = None
        self._shape: Array | None = None  # what it has become by being held, on the screen
        self.move(start, pressure)

    def pen(self) -> Pen:
        return Pen()

    def ink(self, pressures: Array) -> tuple[Array, Array | None]:
        """Give the shares of the full width, and the opacities if they vary."""
        return pressures, None

    def move(self, point: Array, pressure: float) -> None:
        self._smoother.add(point[0], point[1], min(max(pressure, 0.02), 1))
        self._samples.append((point[0], point[1], self.seconds))
        if self._shape is not None and math.dist(point, self._held_at) > _GOING_ON:
            self._shape = None
            self._show_all()

    def hold(self) -> None:
        from inkplane.app.tools.recognition import recognise

        if not self.erase and self._shape is None and (shape := recognise(self._smoother.points)):
            self._shape, self._held_at = shape.points, self._samples[-1][:2]
            self._show_all()

    def _show_all(self) -> None:
        self.board.viewport.show_draft(Draft({id_of(self._layer): self._add_to}), [self.board.box_in_view])

    def _follow_paper(self) -> None:
        """The ink must show on the paper that most of the stroke is on, wherever it began."""
        points, before = self._smoother.points, self.board.brush.color
        self.board.start_writing_at(np.median(points[:: 1 + len(points) // 64], axis=0))
        if (color := self.board.brush.color) != before:
            self._color = (*one_color(color)[:3], self._color[3])
            self._show_all()

    def show(self) -> None:
        if not self.erase and self.board.paper_at(self._samples[-1][:2]) != self._paper:
            self._follow_paper()
        points, changed = self._smoother.points, slice(max(self._settled - 1, 0), None)
        self._settled = self._smoother.settled
        while (first := len(self._run_boxes) * _RUN) + _RUN < self._settled:
            run = points[first : first + _RUN + 1]
            self._run_boxes = np.r_[self._run_boxes, [np.r_[run.min(axis=0), run.max(axis=0)]]]
        reach = self.ink(self._smoother.pressures[changed])[0].max() * self._width * self._view.zoom / 2
        rect = *points[changed].min(axis=0) - reach, *points[changed].max(axis=0) + reach
        box = box_under(self._view, rect, self.board.size)
        self.board.viewport.show_draft(Draft({id_of(self._layer): self._add_to}), [self._last_box, box])
        self._last_box = box

    def finish(self) -> None:
        self.show()
        self.board.viewport.show_draft(None, [])
        points, (shares, opacities) = self._smoother.points, self.ink(self._smoother.pressures)
        drawn = self._layer.stroke(
            self._on_canvas(points),
            width=shares * self._width,
            color=self._color,
            erase=self.erase,
            opacities=opacities,
            times=_times_along(points, np.array(self._samples)),
            **self._pen._asdict(),
        )
        if self._shape is not None:  # a step of its own, so that undo gives the stroke back
            with self.board.document.edit():
                self.board.document.delete([drawn])
                ink: dict[str, Any] = {"width": self._even_width(), "color": self._color}
                self._layer.stroke(self._on_canvas(self._shape), **ink, **self._pen._asdict())

    def _even_width(self) -> float:
        return float(np.median(self.ink(self._smoother.pressures)[0])) * self._width

    def _on_canvas(self, points: Array) -> Array:
        return self._view.to_canvas(points, self.board.size)

    def _add_to(self, picture: Picture, sight: Sight) -> None:
        """Only the segments in sight, so that the 10,000th point costs what the 10th does."""
        if self._shape is not None:
            widths = np.full(len(self._shape), self._even_width())
            add_stroke(picture, self._on_canvas(self._shape), widths, self._color, False, self._pen, None)
            return
        points, boxes, reach = self._smoother.points, self._run_boxes, self._width * self._view.zoom / 2 + 1
        left, top, right, bottom = rect_over(self._view, sight.box, self.board.size)
        low, high = np.array([(left - reach, top - reach), (right + reach, bottom + reach)])
        runs = np.flatnonzero(((boxes[:, :2] <= high) & (boxes[:, 2:] >= low)).all(axis=1))
        drawn = np.arange(len(boxes) * _RUN, max(len(points) - 1, 1))
        starts = np.concatenate([(runs[:, None] * _RUN + np.arange(_RUN)).ravel(), drawn])
        ends = np.minimum(starts + 1, len(points) - 1)
        a, b = points[starts], points[ends]
        in_sight = ((np.minimum(a, b) <= high) & (np.maximum(a, b) >= low)).all(axis=1)
        if not len(rows := np.union1d(starts[in_sight], ends[in_sight])):
            return
        gaps = np.flatnonzero(np.diff(rows) > 1) + 1
        rows = np.insert(rows, gaps, 0) if len(gaps) else rows
        placed, (shares, opacities) = self._on_canvas(points[rows]), self.ink(self._smoother.pressures[rows])
        placed[gaps + np.arange(len(gaps))] = np.nan
        add_stroke(picture, placed, shares * self._width, self._color, self.erase, self._pen, opacities)


class Eraser(Freehand):
    """A freehand stroke that erases."""

    brush_size, erase = "eraser_size", True


class Highlighter(Freehand):
    def pen(self) -> Pen:
        """Give the highlighter's pen. Multiplying keeps what it marks dark, but would not show on dark paper."""
        return Pen(blend="multiply" if is_light(self.board.paper_at(self.start)) else "normal")

    def ink(self, pressures: Array) -> tuple[Array, Array | None]:
        return np.ones(len(pressures)), None


class SoftBrush(Freehand):
    def pen(self) -> Pen:
        return Pen(softness=1.0 - self.board.brush.hardness)

    def ink(self, pressures: Array) -> tuple[Array, Array | None]:
        return np.ones(len(pressures)), pressures


def _times_along(points: Array, samples: Array) -> Array:
    """For each smoothed point, when the pen had come that share of its way."""
    smoothed, raw = (np.r_[0, np.hypot(*np.diff(each[:, :2], axis=0).T).cumsum()] for each in (points, samples))
    times = np.interp(smoothed * (raw[-1] / (smoothed[-1] or 1)), raw, samples[:, 2])
    return np.maximum.accumulate(times - times[0])
