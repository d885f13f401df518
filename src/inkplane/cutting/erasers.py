"""The erasers that lie above some ink, and what they leave of it."""

import numpy as np

from inkplane.cutting.areas import NO_AREA, Grid, area_of, near, rings_of
from inkplane.cutting.cut import TOLERANCE, cut
from inkplane.cutting.outline import outline_of
from inkplane.cutting.pieces import RADIUS, Flattener, Piece
from inkplane.cutting.spans import flag_meeting
from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.contents import Contents
from inkplane.picture.growable import with_room
from inkplane.picture.items import STROKE
from inkplane.picture.style import FLAT

_FINEST = 1e-5  # of an item's size: the smallest that a pixel is taken to be, when the whole item matters


def are_hard(contents: Contents, erasers: Array) -> Array:
    """For each: does it take all of the ink that it covers? Only those can be subtracted."""
    styles = contents.items.style_table[contents.items.styles[erasers]]
    return (contents.items.colors[erasers, 3] == 1) & (styles["softness"] == 0) & (styles["paint"] == FLAT)


class Erasers:
    """A stack of hard erasers. Go down through a drawing, and push each as it is met.

    Results are right inside `region`, to within `pixel` canvas units.
    """

    def __init__(self, region: Bounds, pixel: float) -> None:
        self._region, self._pixel = region, pixel
        self._erasers: list[tuple[Flattener, int]] = []
        self._areas: list[Array | None] = []  # each is made when it is first needed
        self._boxes = np.empty((0, 4))

    def __len__(self) -> int:
        return len(self._erasers)

    def push(self, flattener: Flattener, items: Array) -> None:
        count = len(self)
        self._boxes = with_room(self._boxes, count, count + len(items))
        self._boxes[count : count + len(items)] = flattener.boxes[items]
        self._erasers += [(flattener, item) for item in items.tolist()]
        self._areas += [None] * len(items)

    def pop_to(self, count: int) -> None:
        del self._erasers[count:], self._areas[count:]

    def may_touch(self, boxes: Array) -> Array:
        """For each of these boxes: does it meet an eraser's?"""
        flag_meeting(boxes, self._boxes[: len(self)], meets := np.empty(len(boxes), bool))
        return meets

    def left_of(self, flattener: Flattener, item: int) -> list[Piece] | None:
        """What they leave of an item, bottom first; or None if they take nothing."""
        box = self._in_region(flattener.boxes[item])
        if not box:
            return None
        flag_meeting(self._boxes[: len(self)], np.array([box]), meets := np.empty(len(self), bool))
        erased = np.concatenate([NO_AREA, *[near(self._area(each), box) for each in np.flatnonzero(meets).tolist()]])
        pixel, grid = self._pixel_for(box), Grid(box)
        pieces = flattener.pieces(item, box, pixel)
        results = [cut(piece, erased, grid, pixel) for piece in pieces]
        if all(result is None for result in results):
            return None
        return [
            each for piece, left in zip(pieces, results, strict=True) for each in ([piece] if left is None else left)
        ]

    def _area(self, index: int) -> Array:
        if (area := self._areas[index]) is None:
            flattener, item = self._erasers[index]
            box = self._in_region(flattener.boxes[item])
            area = self._areas[index] = _area_under(flattener, item, box, self._pixel_for(box)) if box else NO_AREA
        return area

    def _in_region(self, box: Array) -> Bounds | None:
        """With a margin, in which a cut that is wrong cannot be seen."""
        margin = 4 * self._pixel
        left, top = np.maximum(box[:2], self._region[:2]) - margin
        right, bottom = np.minimum(box[2:], self._region[2:]) + margin
        return (left, top, right, bottom) if 0 < right - left < 1e150 and 0 < bottom - top < 1e150 else None

    def _pixel_for(self, box: Bounds) -> float:
        """Finer for what is tiny, so that it is still right to one who zooms in."""
        size = max(box[2] - box[0], box[3] - box[1])
        return max(min(self._pixel, (size - 8 * self._pixel) / 4), size * _FINEST)


def _area_under(flattener: Flattener, item: int, box: Bounds, pixel: float) -> Array:
    """A hair larger than it is, so that an eraser which retraces a stroke leaves no ghost of it."""
    grid, areas = Grid(box), []
    for piece in flattener.pieces(item, box, pixel):
        area = piece.rows
        if piece.shape == STROKE:
            swollen = piece.rows.copy()
            swollen[:, RADIUS] += 1.5 * TOLERANCE * pixel * (swollen[:, RADIUS] > 0)
            area = outline_of(swollen, TOLERANCE * pixel)
        areas += rings_of(grid.difference(area, evenodd=piece.style.evenodd))
    return area_of(areas)
