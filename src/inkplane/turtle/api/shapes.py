"""`Shape`, and the shapes that every screen knows."""

import math
import os
from typing import Any

import numpy as np

from inkplane.images.image import Image
from inkplane.images.textured import texture_of
from inkplane.inputs.arguments import Array, coordinates
from inkplane.items.columns import FILL, IMAGE, STROKE
from inkplane.turtle.drawing.marks import Look
from inkplane.turtle.errors import TurtleGraphicsError

_HALF_TURTLE = (-2, 14), (-1, 10), (-4, 7), (-7, 9), (-9, 8), (-6, 5), (-7, 1), (-5, -3), (-8, -6), (-6, -8), (-4, -5)
_POLYGONS = {
    "arrow": ((-10, 0), (10, 0), (0, 10)),
    "circle": [
        (round(10 * math.cos(k * math.pi / 10), 2), round(10 * math.sin(k * math.pi / 10), 2)) for k in range(20)
    ],
    "classic": ((0, 0), (-5, -9), (0, -7), (5, -9)),
    "square": ((10, -10), (10, 10), (-10, 10), (-10, -10)),
    "triangle": ((10, -5.77), (0, 11.55), (-10, -5.77)),
    "turtle": ((0, 16), *_HALF_TURTLE, (0, -7), *[(-x, y) for x, y in reversed(_HALF_TURTLE)]),
}
NOTHING = Look(np.empty((0, 2)), np.empty(0, int), np.empty(0, np.uint8))


class Shape:
    """A "polygon" from its corners, an "image" from a file, or a "compound" of polygons that are added later."""

    def __init__(self, type_: str, data: Any = None) -> None:
        self._type, self._data, self._look = type_, data, NOTHING
        if type_ == "polygon":
            self._data, self._look = tuple(data), _with_polygon(NOTHING, data)
        elif type_ == "image":
            self._look = NOTHING if data is None else image_look(data)
        elif type_ == "compound":
            self._data = []
        else:
            raise TurtleGraphicsError(f"There is no shape type {type_}")

    def addcomponent(self, poly: Any, fill: Any, outline: Any = None) -> None:
        """Add a polygon, with its own colors, to a compound shape."""
        if self._type != "compound":
            raise TurtleGraphicsError(f"Cannot add component to {self._type} Shape")
        self._look = _with_polygon(self._look, poly)
        self._data.append([poly, fill, fill if outline is None else outline])


def standard_shapes() -> dict[str, Shape]:
    """Give a new table of the shapes that every screen starts with, by name."""
    return {name: Shape("polygon", corners) for name, corners in _POLYGONS.items()} | {"blank": Shape("image")}


def image_look(source: str | os.PathLike[str] | Image) -> Look:
    """Give the look of a shape that is an `ip.Image` or an image file. It never turns."""
    texture = texture_of(source if isinstance(source, Image) else Image(source))
    width, height = texture.size
    middle = np.array([(width % 2 - 1, 1 - height % 2)]) / 2  # its edges must fall between pixels
    return Look(middle, np.ones(1, int), np.array([IMAGE], np.uint8), ((texture, 1),), upright=True)


def _with_polygon(look: Look, corners: Any) -> Look:
    ring: Array = coordinates(tuple(corners), "a shape's corners", "P")
    ring = np.r_[ring, ring[:1]]
    shapes = np.array([*look.shapes, FILL, STROKE], np.uint8)
    return Look(np.r_[look.points, ring, ring], np.r_[look.lengths, len(ring), len(ring)], shapes)
