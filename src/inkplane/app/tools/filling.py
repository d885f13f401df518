"""Filling a loop that is drawn, or an area that ink encloses."""

import numpy as np
import pyclipper

from inkplane.app.board import Board
from inkplane.app.tools.gestures import Gesture
from inkplane.document.document import history_of
from inkplane.document.view.rasters import Rasters, sight_of
from inkplane.document.view.scene import add_layers
from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, kernel
from inkplane.picture.picture import Picture
from inkplane.surface.access import show_only
from inkplane.surface.surface import Surface

_ALIKE = 72  # levels, in any premultiplied channel, within which a pixel belongs to the area
_FINE = 8  # Clipper's units to a pixel
_UNDER_THE_INK = 1.0  # pixels, so that no pale seam is left


class LassoFill(Gesture):
    """Fills the loop that is drawn."""

    needs_layer = True

    def __init__(self, board: Board, start: Array, pressure: float) -> None:
        super().__init__(board, start, pressure)
        board.start_writing_at(start)
        self.outline = self._loop = [start]

    def move(self, point: Array, pressure: float) -> None:
        self._loop.append(point)

    def finish(self) -> None:
        if len(self._loop) > 2:
            self.board.ensure_layer().polygon(self.board.on_canvas(self._loop), color=self.board.brush.rgba)


class Bucket(Gesture):
    """Fills the area around the press, as far as it looks alike in the visible layers. The paper plays no part."""

    needs_layer = True

    def finish(self) -> None:
        board, picture = self.board, Picture()
        sight = sight_of(board.view, board.size, board.box_in_view, board.ratio, Rasters())
        add_layers(history_of(board.document), picture, sight)
        surface = show_only(Surface(*board.size, scale=board.ratio), picture, board.view, "transparent")
        pixels = surface.pixels(format="bgra_premultiplied")
        x, y = (self.start * board.ratio).clip(0, np.subtract(pixels.shape[1::-1], 1)).astype(int).tolist()
        if (rings := rings_around(pixels, x, y)) is None:
            self.remark = "That area is not closed. Close its gaps, or zoom out until all of it shows."
        else:
            board.ensure_layer().polygon(board.on_canvas(rings / board.ratio), color=board.brush.rgba)


def rings_around(pixels: Array, x: int, y: int) -> Array | None:
    """The outline of the area of like pixels around one, with NaN between its rings. None if it reaches the edge."""
    open_ = np.ones(pixels.shape[:2], bool)
    for channel, level in enumerate(pixels[y, x].tolist()):
        open_ &= (abs(np.arange(256) - level) <= _ALIKE)[pixels[..., channel]]
    runs = np.empty((np.count_nonzero(open_[:, 1:] > open_[:, :-1]) + len(open_), 3), np.int64)
    if (count := _flood(open_.view(np.uint8), x, y, runs)) < 0:
        return None
    rows, lefts, rights = runs[:count].T * _FINE
    corners = np.stack([lefts, rows, rights, rows, rights, rows + _FINE, lefts, rows + _FINE], axis=1)
    area = pyclipper.SimplifyPolygons(corners.reshape(-1, 4, 2).tolist(), pyclipper.PFT_NONZERO)
    (grower := pyclipper.PyclipperOffset()).AddPaths(area, pyclipper.JT_SQUARE, pyclipper.ET_CLOSEDPOLYGON)
    rings = pyclipper.CleanPolygons(grower.Execute(_UNDER_THE_INK * _FINE), _FINE * 0.4)
    return np.concatenate([part for ring in rings if ring for part in (ring, [(np.nan, np.nan)])])[:-1] / _FINE


@kernel
def _flood(open_: Matrix[np.uint8], x: int, y: int, runs: Matrix[np.int64]) -> int:
    """Each run is a row, its first pixel and its end. Gives how many there are, or -1 if one lies at the edge."""
    (height, width), count, done = open_.shape, 0, -1
    row, first, stop, rows = y, x, x + 1, 1
    while True:
        for near in range(row, row + rows, 2):
            for column in range(first, stop):
                if open_[near, column]:
                    left, right = column, column
                    while left > 0 and open_[near, left - 1]:
                        left -= 1
                    while right < width and open_[near, right]:
                        right += 1
                    if left == 0 or right == width or near == 0 or near == height - 1:
                        return -1
                    open_[near, left:right] = 0
                    runs[count, 0], runs[count, 1], runs[count, 2] = near, left, right
                    count += 1
        done += 1
        if done == count:
            return count
        row, first, stop, rows = runs[done, 0] - 1, runs[done, 1], runs[done, 2], 3
