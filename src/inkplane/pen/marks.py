"""Lines and stamps waiting to be drawn, in order.

Each is packed into bytes as it comes, which is quick and leaves no object behind. A whole batch
becomes picture items at once, however its lines and stamps alternate.
"""

import math
import struct

import numpy as np

from inkplane.images.texture import Texture
from inkplane.inputs.color import Rgba
from inkplane.items.columns import IMAGE, SOURCE, SPRITE_FIELDS, STROKE
from inkplane.items.style import Style
from inkplane.pen.look import Look
from inkplane.picture.picture import Picture, builder_of

# A mark is its two ends, in canvas units, and then its style.
pack_ends = struct.Struct("4d").pack
_pack_style = struct.Struct("d4fii").pack
_MARK = np.dtype([("ends", "f8", (2, 2)), ("radius", "f8"), ("color", "f4", 4), ("shape", "i4"), ("source", "i4")])
BATCH_BYTES = 16_384 * _MARK.itemsize  # enough to keep the threads busy, and small enough to stay in cache
_BATCH_TEXELS = 2**24  # waiting stamps keep their textures alive
_FARTHEST = 1e300


def line_style(diameter: float, rgba: Rgba) -> bytes:
    """Give a pen's size and color, packed once for all the lines that it will draw."""
    return _pack_style(diameter / 2, *[0 if math.isnan(channel) else channel for channel in rgba], STROKE, 0)


class Marks:
    """Lines and stamps that wait, in order, to be drawn on the pen layer."""

    def __init__(self) -> None:
        self.packed = bytearray()
        self._sprite_rows, self._texels = bytearray(), 0
        self._textures: dict[Texture, list[float]] = {}  # its index here, and the smallest that it is drawn

    @property
    def full(self) -> bool:
        return len(self.packed) >= BATCH_BYTES or self._texels >= _BATCH_TEXELS

    def stamp(self, look: Look, x: float, y: float) -> None:
        """Queue a stamp of a look at a place."""
        if look.texture not in self._textures:
            self._texels += math.prod(look.texture.size)
        use = self._textures.setdefault(look.texture, [len(self._textures), math.inf])
        use[1] = min(use[1], look.smallest)
        x, y = x + look.middle_x, y + look.middle_y
        self._sprite_rows += look.row
        self.packed += pack_ends(x, y, x, y) + _pack_style(0, 1, 1, 1, look.opacity, IMAGE, use[0])

    def clear(self) -> None:
        """Drop all the marks that wait."""
        del self.packed[:], self._sprite_rows[:]
        self._textures.clear()
        self._texels = 0

    def add_to(self, picture: Picture) -> None:
        """Add the marks that wait to a picture, in order."""
        marks = np.frombuffer(bytes(self.packed), _MARK)
        stamps = np.flatnonzero(marks["shape"] == IMAGE)
        sources = [(texture, use[1]) for texture, use in self._textures.items()]
        style = builder_of(picture).style_number(Style(as_in_scratch=True))
        with builder_of(picture).mixed(
            2 * len(marks), len(marks), shapes=[IMAGE][: len(stamps)], images=len(stamps), sources=sources
        ) as room:
            np.clip(marks["ends"], -_FARTHEST, _FARTHEST, out=room.points.reshape(-1, 2, 2))
            room.points[2 * stamps + 1] = np.nan  # an image has one point
            room.radii[::2] = room.radii[1::2] = marks["radius"]
            room.ends[:] = 2 * np.arange(1, len(marks) + 1)
            room.colors[:], room.shapes[:], room.styles[:] = marks["color"], marks["shape"], style
            room.sprites[:] = np.frombuffer(bytes(self._sprite_rows)).reshape(-1, SPRITE_FIELDS)[: len(stamps)]
            room.sprites[:, SOURCE] = marks["source"][stamps]
