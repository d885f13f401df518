"""Selecting, and dragging what is selected."""

import math
from functools import partial
from typing import Any

import numpy as np

from inkplane.app.board import Board
from inkplane.app.tools import editing
from inkplane.app.tools.gestures import Gesture
from inkplane.app.tools.lifting import lift
from inkplane.document.document import history_of
from inkplane.document.editing import rows_of
from inkplane.document.view.paper import pages_in
from inkplane.document.view.scene import Draft, add_one_layer
from inkplane.inputs.arguments import Array
from inkplane.items.view import View
from inkplane.navigation.navigator import TURN_STEP

HANDLE = 14  # pixels from a handle at which a drag takes it
_ROOM, _STALK = 8, 26  # pixels around the selection, and from there to the handle that turns it
_MOST_DRAGGED = 500_000  # points. Of a larger selection only the box follows the pointer


class Lasso(Gesture):
    """A loop selects what it encloses, and a tap what it touches. With Shift they add to the selection."""

    def __init__(self, board: Board, start: Array, pressure: float) -> None:
        super().__init__(board, start, pressure)
        self.outline = self._loop = [start]

    def move(self, point: Array, pressure: float) -> None:
        self._loop.append(point)

    def finish(self) -> None:
        board = self.board
        if np.ptp(self._loop, axis=0).max() < 4:
            found = board.pick(point=board.on_canvas(self.start), radius=5 * board.pixel)[-1:]
        else:
            found = board.pick(lasso=board.on_canvas(self._loop))
        board.select(np.union1d(board.selection, found) if self.shifted else found)


class Move(Gesture):
    def __init__(self, board: Board, start: Array, pressure: float) -> None:
        super().__init__(board, start, pressure)
        history, self._box, self._from = history_of(board.document), board.selection_box, board.on_canvas(start)
        is_small = history.table.records["count"][rows_of(history, board.selection)].sum() <= _MOST_DRAGGED
        self._copy = lift(board.document, board.selection, board.pixel).document if is_small else None

    def motion(self, to: Array) -> dict[str, Any]:
        """Give the keywords of `Document.transform`, for the pointer at a place on the canvas."""
        return {"offset": to - self._from}

    def show(self) -> None:
        board, before = self.board, self.board.selection_box
        if not self._box:
            return
        motion = self.motion(board.on_canvas(self.latest))
        if self._copy:
            self._copy.undo()
            self._copy.transform(self._copy.find(kinds="all"), **motion)
            history, board.selection_box = history_of(self._copy), self._copy.bounds
            on_layers: Any = {each.id: partial(add_one_layer, history, each) for each in history.layout.layers}
            board.viewport.show_draft(Draft(on_layers, board.selection), [before, board.selection_box])
        else:
            about = motion.get("about", (0, 0))
            view = View(about, motion.get("scale", 1), motion.get("angle", 0))
            corners = view.to_screen(_corners(self._box), (2, 2)) - 1 + about + motion.get("offset", 0)
            board.selection_box = (*corners.min(axis=0), *corners.max(axis=0))

    def finish(self) -> None:
        board, shown_at = self.board, self.board.selection_box
        board.viewport.show_draft(None, [shown_at, self._box])
        board.selection_box = self._box
        if (self.latest != self.start).any():
            editing.transform(board, **self.motion(board.on_canvas(self.latest)))


class Scale(Move):
    """From the corner opposite to the one that is dragged."""

    def __init__(self, board: Board, start: Array, pressure: float) -> None:
        super().__init__(board, start, pressure)
        corners = selection_corners(board)
        self._about = corners[np.hypot(*(corners - self._from).T).argmax()]

    def motion(self, to: Array) -> dict[str, Any]:
        arm = self._from - self._about
        return {"about": self._about, "scale": max(float((to - self._about) @ arm / (arm @ arm)), 0.02)}


class Rotate(Move):
    """With Shift, in even steps."""

    def motion(self, to: Array) -> dict[str, Any]:
        about = _corners(self._box).mean(axis=0)
        degrees = math.degrees(np.angle(complex(*to - about) / complex(*self._from - about)))
        return {"about": about, "angle": round(degrees / TURN_STEP) * TURN_STEP if self.shifted else degrees}


class InsertSpace(Move):
    """Moves all that lies mostly below the press up or down. On a page, only what is on it, as far as its edge."""

    def __init__(self, board: Board, start: Array, pressure: float) -> None:
        history, (x, y) = history_of(board.document), board.on_canvas(start)
        pages, far = pages_in(history, (x, y, x, y)), np.finfo(float).max
        left, _, right, bottom = pages[-1].box if pages else (-far, 0, far, far)
        ids = board.pick(region=(left, y, right, bottom))
        boxes = history.table.summaries[rows_of(history, ids)]
        board.select(ids[boxes[:, 1] / 2 + boxes[:, 3] / 2 >= y])
        super().__init__(board, start, pressure)
        box, self._limits = board.selection_box, (-math.inf, math.inf)
        if pages and box:
            self._limits = min(pages[-1].box[1] - box[1], 0), max(bottom - box[3], 0)

    def motion(self, to: Array) -> dict[str, Any]:
        wanted = to[1] - self._from[1]
        self.remark = "The page is full. Insert a page to make more room." if wanted > self._limits[1] else ""
        return {"offset": (0, min(max(wanted, self._limits[0]), self._limits[1]))}

    def show(self) -> None:
        super().show()
        left, _, right, _ = self.board.box_in_view
        self.outline = list(
            self.board.on_screen(_corners((left, self._from[1], right, self.board.on_canvas(self.latest)[1])))
        )

    def finish(self) -> None:
        super().finish()
        self.board.select([])


def selection_corners(board: Board) -> Array:
    """Give the selection's corners on the canvas, clockwise from the top left, with some room; none if nothing is
    selected.
    """
    if not board.selection_box:
        return np.empty((0, 2))
    return _corners(np.add(board.selection_box, np.array([-1, -1, 1, 1]) * _ROOM * board.pixel))


def turning_handle(board: Board) -> Array:
    """Give where on the screen the handle that turns the selection is. Something must be selected."""
    return board.on_screen(selection_corners(board)[:2].mean(axis=0) - (0, _STALK * board.pixel))


def lasso_or_move(board: Board, start: Array, pressure: float) -> Gesture:
    """Give the gesture for a press at screen point `start`: one that changes the selection, or else a new lasso."""
    corners, at = selection_corners(board), board.on_canvas(start)
    if not len(corners):
        return Lasso(board, start, pressure)
    distances = np.hypot(*(board.on_screen(corners) - start).T)
    if math.dist(turning_handle(board), start) <= HANDLE:
        return Rotate(board, start, pressure)
    if distances.min() <= HANDLE < distances.max():
        return Scale(board, start, pressure)
    return (Move if (corners[0] <= at).all() and (at <= corners[2]).all() else Lasso)(board, start, pressure)


def _corners(box: Any) -> Array:
    return np.array(box)[[[0, 1], [2, 1], [2, 3], [0, 3]]]
