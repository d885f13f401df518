"""A layer of a document."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from inkplane.picture.arguments import Array, fraction
from inkplane.picture.batch import Batch, many_strokes, one_stroke
from inkplane.picture.color import Colors
from inkplane.picture.growable import with_room
from inkplane.picture.strokes import Strokes, no_strokes


class Layer:
    """Strokes, oldest first. An eraser among them hides only the earlier strokes of this layer."""

    def __init__(self, name: str, take_ids: Callable[[int], Array]) -> None:
        self.name, self.visible, self.opacity = name, True, 1.0
        self._take_ids = take_ids
        self._room = self._strokes = no_strokes()
        self._id_room = np.empty(0, np.int64)

    @property
    def opacity(self) -> float:
        return self._opacity

    @opacity.setter
    def opacity(self, value: float) -> None:
        self._opacity = fraction(value, "opacity")

    @property
    def ids(self) -> Array:
        """The ids of the strokes, bottom first."""
        return self._id_room[: len(self)].copy()

    def __len__(self) -> int:
        return len(self._strokes.erase)

    def __repr__(self) -> str:
        return f"<Layer {self.name!r} of {len(self)} strokes>"

    def stroke(self, points: ArrayLike, *, width: ArrayLike = 2, color: Colors = "black", erase: bool = False) -> int:
        """Add a stroke, as `Picture.stroke` does, and give its id."""
        return int(self._add(one_stroke(points, width, color, erase))[0])

    def strokes(
        self,
        points: ArrayLike,
        offsets: ArrayLike | None = None,
        *,
        width: ArrayLike = 2,
        color: Colors = "black",
        erase: ArrayLike = False,
    ) -> Array:
        """Add strokes, as `Picture.strokes` does, and give their ids."""
        return self._add(many_strokes(points, offsets, width, color, erase))

    def _add(self, batch: Batch) -> Array:
        points, count = len(self._strokes.points), len(self)
        all_points, all_count = points + batch.point_count, count + batch.stroke_count
        rows = all_points, all_points, all_count + 1, all_count, all_count
        room = self._room = Strokes(*map(with_room, self._room, map(len, self._strokes), rows))
        self._id_room = with_room(self._id_room, count, all_count)
        starts = points, points, count, count, count
        batch.copy_to(*[array[start:end] for array, start, end in zip(room, starts, rows, strict=True)])
        ids = self._id_room[count:all_count] = self._take_ids(all_count - count)
        self._strokes = Strokes(*[array[:length] for array, length in zip(room, rows, strict=True)])
        return ids
