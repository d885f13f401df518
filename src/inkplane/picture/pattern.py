"""Patterns: an image that repeats, as a paint."""

import struct

from numpy.typing import ArrayLike

from inkplane.images.textured import HasTexture, source_of
from inkplane.items.columns import GRADIENT_FIELDS, PATTERN
from inkplane.items.transform import affine_of, least_stretch

_pack_row = struct.Struct(f"{GRADIENT_FIELDS}d").pack


class Pattern:
    """An image that repeats across the canvas, to give as a `color`. It never changes.

    One copy has its top left at `offset`, and is scaled and then turned by `angle` about that. `scale` may be (x, y).
    """

    __slots__ = "_extent", "_packed", "_smallest", "_source"

    def __init__(self, image: HasTexture, offset: ArrayLike = (0, 0), angle: float = 0, scale: ArrayLike = 1) -> None:
        self._source, unit = source_of(image)
        a, b, c, d, x, y = affine = affine_of(offset, angle, scale, None)
        width, height = self._source.size[0] * unit[0], self._source.size[1] * unit[1]
        if not (least_stretch(affine) > 1e-50 and max(map(abs, affine[:4])) < 1e50 and width and height):
            raise ValueError("scale must be from 1e-50 to 1e50, and the image must have a size")
        across, down = (a * d - b * c) * width, (a * d - b * c) * height
        self._packed = _pack_row(
            PATTERN, 0, 0, x, y, d / across, -b / down, -c / across, a / down
        )  # with no source yet
        self._smallest, self._extent = least_stretch(affine) * min(unit), abs(x) + abs(y)
