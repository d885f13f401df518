"""What a drag does. Each gesture is made at the press, gets every later sample, and is finished at the release."""

import math
from collections.abc import Callable

import numpy as np

from inkplane.app.board import Board
from inkplane.canvas.layer import id_of
from inkplane.canvas.rasters import Sight
from inkplane.canvas.scene import Draft
from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.picture import Picture
from inkplane.picture.strokes import Strokes, box_around
from inkplane.smoothing import Smoother

HANDLE = 14  # pixels from a corner of the selection at which a drag scales it


class Gesture:
    """Points are on the screen."""

    outline: list[Array] | None = None  # to show while it lasts

    def __init__(self, board: Board, start: Array, pressure: float) -> None:
        self.board, self.start, self.latest = board, start, start

    def move(self, point: Array, pressure: float) -> None:
        self.latest = point

    def show(self) -> None:
        """Once a frame, however many samples came."""

    def finish(self) -> None:
        pass


class Stroke(Gesture):
    """A stroke in the making. It is drawn in its layer by the engine, just as it will be when finished."""

    erase = False

    def __init__(self, board: Board, start: Array, pressure: float) -> None:
        super().__init__(board, start, pressure)
        brush, self._layer, self._view = board.brush, board.layer, board.view
        self._color = (0.0, 0.0, 0.0, 1.0) if self.erase else brush.rgba
        self._width = (brush.eraser_size if self.erase else brush.size) / board.view.zoom
        self._points, self._pressures = np.empty((0, 2)), np.empty(0)
        self._settled = 0
        self._last_box: Bounds | None = None

    def shape(self) -> tuple[Array, Array, int]:
        """Its points, their pressures, and how many will not change."""
        raise NotImplementedError

    def show(self) -> None:
        changed = slice(max(self._settled - 1, 0), None)
        self._points, self._pressures, self._settled = self.shape()
        reach = self._pressures[changed] * self._width / 2
        box = box_around(self._on_canvas(self._points[changed]), reach, reach)
        self.board.viewport.show_draft(Draft(id_of(self._layer), self._add_to), [self._last_box, box])
        self._last_box = box

    def finish(self) -> None:
        self.show()
        self.board.viewport.show_draft(None, [])
        widths = self._pressures * self._width
        self._layer.stroke(self._on_canvas(self._points), width=widths, color=self._color, erase=self.erase)

    def _on_canvas(self, points: Array) -> Array:
        return self._view.to_canvas(points, self.board.size)

    def _add_to(self, picture: Picture, sight: Sight) -> None:
        """Only the segments in sight, so that the 10,000th point costs what the 10th does."""
        left, top, right, bottom = sight.box
        corners = self._view.to_screen([(left, top), (right, top), (left, bottom), (right, bottom)], self.board.size)
        reach = self._width * self._view.zoom / 2 + 1
        (left, top), (right, bottom), (x, y) = corners.min(axis=0) - reach, corners.max(axis=0) + reach, self._points.T
        missing = np.zeros(len(x) - 1, bool)
        for beyond in (x < left, x > right, y < top, y > bottom):
            missing |= beyond[1:] & beyond[:-1]
        starts = np.flatnonzero(~missing)
        rows = np.union1d(starts, starts + 1) if len(x) > 1 else np.zeros(1, int)
        breaks = np.flatnonzero(missing[rows[:-1]]) + 1
        points = np.insert(self._on_canvas(self._points[rows]), breaks, np.nan, axis=0)
        widths = np.insert(self._pressures[rows] * self._width, breaks, 0).astype(np.float32)
        picture.stroke(points, width=widths, color=self._color, erase=self.erase)


class Freehand(Stroke):
    def __init__(self, board: Board, start: Array, pressure: float) -> None:
        super().__init__(board, start, pressure)
        self._smoother = Smoother(strength=board.brush.smoothing, pressure_curve=board.brush.pressure_curve)
        self.move(start, pressure)

    def move(self, point: Array, pressure: float) -> None:
        self._smoother.add(point[0], point[1], min(max(pressure, 0.02), 1))

    def shape(self) -> tuple[Array, Array, int]:
        return self._smoother.points, self._smoother.pressures, self._smoother.settled


class Eraser(Freehand):
    erase = True


class Figure(Stroke):
    def corners(self) -> Array:
        """In the box that is dragged out, from (0, 0) to (1, 1)."""
        return np.array([(0, 0), (1, 1)])

    def shape(self) -> tuple[Array, Array, int]:
        points = self.start + self.corners() * (self.latest - self.start)
        return points, np.ones(len(points)), 0


class Rectangle(Figure):
    def corners(self) -> Array:
        return np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])


class Ellipse(Figure):
    def corners(self) -> Array:
        angles = np.linspace(0, 2 * math.pi, 361)
        return np.c_[np.cos(angles), np.sin(angles)] / 2 + 0.5


class Grid(Figure):
    def corners(self) -> Array:
        brush, gap = self.board.brush, (math.nan, math.nan)
        uprights = [((x, 0), (x, 1), gap) for x in np.linspace(0, 1, brush.grid_columns + 1)]
        return np.reshape(uprights + [((0, y), (1, y), gap) for y in np.linspace(0, 1, brush.grid_rows + 1)], (-1, 2))


class Eyedropper(Gesture):
    def finish(self) -> None:
        pixels = self.board.viewport.surface.pixels()
        x, y = (self.latest * self.board.ratio).clip(0, np.subtract(pixels.shape[1::-1], 1)).astype(int)
        self.board.brush.color = "#" + pixels[y, x, :3].tobytes().hex()


class Lasso(Gesture):
    """A loop selects what it encloses, and a tap what it touches."""

    def __init__(self, board: Board, start: Array, pressure: float) -> None:
        super().__init__(board, start, pressure)
        self.outline = self._loop = [start]
        board.select([])

    def move(self, point: Array, pressure: float) -> None:
        self._loop.append(point)

    def finish(self) -> None:
        board = self.board
        if np.ptp(self._loop, axis=0).max() < 4:
            found = board.document.find(board.on_canvas(self.start), radius=5 / board.view.zoom, layer=board.layer)
            board.select(found)
            board.select(board.selection[-1:])
        else:
            board.select(board.document.find(lasso=board.on_canvas(self._loop), layer=board.layer))


class MoveSelection(Gesture):
    """With `about`, the opposite corner on the canvas, it scales instead."""

    def __init__(self, board: Board, start: Array, about: Array | None) -> None:
        super().__init__(board, start, 1)
        assert board.selection_box
        self._strokes, self._about = board.lifted, about
        self._box, self._from = np.reshape(board.selection_box, (2, 2)), board.on_canvas(start)
        self._scale, self._offset = 1.0, np.zeros(2)

    def show(self) -> None:
        board, to = self.board, self.board.on_canvas(self.latest)
        if self._about is None:
            self._offset = to - self._from
        else:
            arm = self._from - self._about
            self._scale = max(float((to - self._about) @ arm / (arm @ arm)), 0.02)
        before, ((left, top), (right, bottom)) = board.selection_box, self._moved(self._box).tolist()
        board.selection_box = left, top, right, bottom
        board.viewport.show_draft(
            Draft(id_of(board.layer), self._add_to, board.selection), [before, board.selection_box]
        )

    def finish(self) -> None:
        self.show()
        board = self.board
        board.viewport.show_draft(None, [board.selection_box])
        if (self.latest == self.start).all():
            return
        with board.document.edit():
            board.document.delete(board.selection)
            board.put_down(self._moved_strokes())

    def _moved(self, points: Array) -> Array:
        return points + self._offset if self._about is None else (points - self._about) * self._scale + self._about

    def _moved_strokes(self) -> Strokes:
        return self._strokes._replace(
            points=self._moved(self._strokes.points), widths=self._strokes.widths * self._scale
        )

    def _add_to(self, picture: Picture, sight: Sight) -> None:
        points, widths, offsets, colors, _ = self._moved_strokes()
        picture.strokes(points, offsets, width=widths, color=colors)


def selection_corners(board: Board) -> Array:
    """On the canvas, in order around the box, with some room; none if nothing is selected."""
    if not board.selection_box:
        return np.empty((0, 2))
    left, top, right, bottom = np.add(board.selection_box, np.array([-8, -8, 8, 8]) / board.view.zoom)
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])


def lasso_or_move(board: Board, start: Array, pressure: float) -> Gesture:
    corners, at = selection_corners(board), board.on_canvas(start)
    for index, corner in enumerate(corners):
        if (
            math.dist(board.on_screen(corner), start) <= HANDLE
            and math.dist(corners[index - 2], at) * board.view.zoom > HANDLE
        ):
            return MoveSelection(board, start, corners[index - 2])
    if len(corners) and (corners[0] <= at).all() and (at <= corners[2]).all():
        return MoveSelection(board, start, None)
    return Lasso(board, start, pressure)


Tool = Callable[[Board, Array, float], Gesture]
