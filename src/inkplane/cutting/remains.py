"""What is left of a picture's items, as one thing after another is taken from them."""

import copy
from collections.abc import Callable
from functools import partial

import numpy as np

from inkplane.cutting.areas import Grid
from inkplane.cutting.hiding import without
from inkplane.cutting.pieces import Piece, boxes_of, pieces_of
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.columns import CLIP
from inkplane.items.contents import Contents
from inkplane.items.style import ERASE
from inkplane.lowering.primitives import Primitives

_PIXELS_IF_TINY = 300  # across the box, with its margins, of an item of under four pixels
_FINEST = 1e-5  # of an item's size: the smallest that a pixel is taken to be, when the whole item matters


class Remains:
    """For contents with no copies. Results are right inside `region`, to within `pixel` canvas units.

    `kept` flags the items of which anything is left, and `changed` has the pieces of those that are no longer whole.
    """

    def __init__(self, contents: Contents, region: Bounds, pixel: float) -> None:
        items = contents.items
        self.contents, self.boxes, self.region, self.pixel = contents, boxes_of(contents), region, pixel
        self.erases = items.style_table["blend"][items.styles] == ERASE
        self.is_ink = ~self.erases & (items.shapes != CLIP)
        self.kept, self.changed = np.ones(len(items.shapes), bool), dict[int, list[Piece]]()
        self._primitives = Primitives()

    def copy(self) -> "Remains":
        """Give what is left so far, to be cut apart from this."""
        other = copy.copy(self)
        other.kept, other.changed = self.kept.copy(), dict(self.changed)
        return other

    def box_of(self, item: int) -> Bounds | None:
        """Give the part of an item's box that is in the region, with a margin in which a wrong cut cannot be seen."""
        (left, top, right, bottom), region = self.boxes[item].tolist(), self.region
        margin = min(4 * self.pixel, max(right - left, bottom - top))
        left, top = max(left, region[0]) - margin, max(top, region[1]) - margin
        right, bottom = min(right, region[2]) + margin, min(bottom, region[3]) + margin
        return (left, top, right, bottom) if 0 < right - left < 1e150 and 0 < bottom - top < 1e150 else None

    def pixel_for(self, box: Bounds) -> float:
        """Give the length under which a fault in such a box does not matter: less for a tiny one, for those who zoom
        in.
        """
        size = max(box[2] - box[0], box[3] - box[1])
        return max(self.pixel, size * _FINEST) if size > 12 * self.pixel else size / _PIXELS_IF_TINY

    def pieces(self, item: int, keeps_ends: bool = False) -> list[Piece]:
        """Give what is left of an item so far, bottom first. `keeps_ends` is as in `pieces_of`."""
        if item in self.changed:
            return self.changed[item]
        box = self.box_of(item)
        return pieces_of(self.contents, item, box, self.pixel_for(box), self._primitives, keeps_ends) if box else []

    def cut(self, item: int, left_of: Callable[[Piece], list[Piece] | None], keeps_ends: bool = False) -> None:
        """Put in place of each of an item's pieces what a function leaves of it, unless that gives None."""
        results = [(piece, left_of(piece)) for piece in self.pieces(item, keeps_ends)]
        if any(left is not None for _, left in results):
            self.changed[item] = [each for piece, left in results for each in ([piece] if left is None else left)]
            if not self.changed[item]:
                self.drop(np.array([item]))

    def hide(self, item: int, area: Array) -> None:
        """Take from an item what lies in an area that stays hidden. Only further such cuts may follow."""
        if box := self.box_of(item):
            self.cut(item, partial(without, hidden=area, grid=Grid(box), pixel=self.pixel_for(box)), keeps_ends=True)

    def drop(self, items: Array) -> None:
        """Leave nothing of these items."""
        self.kept[items] = False
        for item in items.tolist() if self.changed else ():
            self.changed.pop(item, None)
