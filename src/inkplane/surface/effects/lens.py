"""Between the canvas and boxes of device pixels."""

import math
from typing import Any

import numpy as np

from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.view import Placement, View, turn

Box = tuple[int, int, int, int]
FAR = 1e15  # pixels: as good as infinite, and still a whole number


class Lens:
    """One placement's map."""

    def __init__(self, placement: Placement) -> None:
        self.placement, (view, (width, height), (across, down), _) = placement, placement
        self._cos, self._sin = turn(view.angle)
        self._middle = width / 2 * across, height / 2 * down
        self.zooms = tuple(min(max(view.zoom * each, 1e-280), 1e280) for each in (across, down))

    def device_vector(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Give a step on the canvas in device pixels."""
        return (x * self._cos - y * self._sin) * self.zooms[0], (x * self._sin + y * self._cos) * self.zooms[1]

    def canvas_vector(self, x: float, y: float) -> tuple[float, float]:
        """Give a step in device pixels on the canvas."""
        x, y = x / self.zooms[0], y / self.zooms[1]
        return x * self._cos + y * self._sin, y * self._cos - x * self._sin

    def middle_of(self, box: Bounds) -> tuple[float, float]:
        """Give the middle of a box of pixels, on the canvas."""
        x, y = self.canvas_vector((box[0] + box[2]) / 2 - self._middle[0], (box[1] + box[3]) / 2 - self._middle[1])
        center = self.placement.view.center
        return min(max(center[0] + x, -1e308), 1e308), min(max(center[1] + y, -1e308), 1e308)

    def pose_of(self, box: Bounds) -> tuple[float, float, float, float]:
        """Give the pose of a sprite that fills a box of pixels."""
        return self._cos, -self._sin, (box[2] - box[0]) / self.zooms[0], (box[3] - box[1]) / self.zooms[1]

    def placement_of(self, box: Box, step: float) -> Placement:
        """Give the placement for a surface that is this box, of pixels that are `step` device pixels a side."""
        view, _, (across, down), magnified = self.placement
        size = (box[2] - box[0]) * step / across, (box[3] - box[1]) * step / down
        view = View(self.middle_of(scaled(box, step)), view.zoom, view.angle)
        return Placement(view, size, (across / step, down / step), magnified)  # type: ignore[arg-type]

    def over(self, boxes: Array) -> Array:
        """Give the boxes of pixels around (N, 4) of the canvas. One that is inside out stays so."""
        with np.errstate(all="ignore"):
            x, y = (
                (boxes[:, columns] - at).T for columns, at in zip(_CORNERS, self.placement.view.center, strict=True)
            )
            corners = np.array(self.device_vector(x.clip(-1e307, 1e307), y.clip(-1e307, 1e307))).transpose(1, 2, 0)
            lows, highs = np.nan_to_num(corners.min(axis=0), nan=-FAR), np.nan_to_num(corners.max(axis=0), nan=FAR)
        found = (np.c_[lows, highs] + np.tile(self._middle, 2)).clip(-FAR, FAR)
        return np.where((boxes[:, :2] <= boxes[:, 2:]).all(axis=1, keepdims=True), found, (FAR, FAR, -FAR, -FAR))


_CORNERS = [0, 2, 0, 2], [1, 1, 3, 3]


def area_of(box: Box) -> int:
    """Give the area of a box, which must not be inside out."""
    return (box[2] - box[0]) * (box[3] - box[1])


def scaled(box: Bounds, factor: float) -> Bounds:
    """Give a box scaled about the origin."""
    return box[0] * factor, box[1] * factor, box[2] * factor, box[3] * factor


def whole(box: Bounds) -> Box:
    """Give the whole pixels around it."""
    return math.floor(box[0]), math.floor(box[1]), math.ceil(box[2]), math.ceil(box[3])
