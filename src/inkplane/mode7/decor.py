"""What a map shows besides its cells: image layers, and tiles that are placed freely as objects."""

import cmath
import math
from typing import NamedTuple

import cachetools
import numpy as np

from inkplane.images.image import Image
from inkplane.inputs.arguments import Bounds
from inkplane.inputs.color import Rgba
from inkplane.mode7.tiles import ID_BITS, MapObject, Tile, tinted
from inkplane.picture.picture import Picture

_MOST_COPIES = 2**20


class ImageLayer(NamedTuple):
    """One picture among a map's layers, which may repeat."""

    above: int  # so many of the tile layers lie under it
    image: Image  # tinted and faded
    corner: tuple[float, float]
    repeats: tuple[bool, bool]  # across and down

    @property
    def box(self) -> Bounds:
        (left, top), (width, height) = self.corner, self.image.size
        return left, top, left + width, top + height

    def add_to(self, picture: Picture, seen: Bounds) -> None:
        """Add the image, with those of its repeats that meet the box `seen`. Raises ValueError if they are too many."""
        places = []
        for axis, (start, side) in enumerate(zip(self.corner, self.image.size, strict=True)):
            first, end = math.floor((seen[axis] - start) / side), math.ceil((seen[axis + 2] - start) / side)
            steps = np.arange(first, min(end, first + _MOST_COPIES)) if self.repeats[axis] else np.zeros(1)
            places.append(start + side * (steps + 0.5))
        if len(places[0]) * len(places[1]) >= _MOST_COPIES:
            raise ValueError(f"an image layer would repeat over {_MOST_COPIES:,} times in this view")
        picture.sprites(self.image, np.stack(np.meshgrid(*places), -1).reshape(-1, 2))


class ObjectLayer:
    """Its tile objects, bottom first."""

    def __init__(self, above: int, objects: list[MapObject], tiles: dict[int, Tile], tint: Rgba) -> None:
        self.above, self._objects, self._tiles, self._tint = above, objects, tiles, tint
        self._moving = sorted({id for each in objects if tiles[id := each.tile & ID_BITS].frames})
        self._images: dict[tuple[int, int], Image] = {}
        self._pictures: cachetools.LRUCache[tuple[int, ...], Picture] = cachetools.LRUCache(16)

    def picture(self, seconds: float) -> Picture:
        """Give the layer's tile objects as they look at a time."""
        frames = {id: self._tiles[id].frame_at(seconds) for id in self._moving}
        if (key := tuple(frames.values())) not in self._pictures:
            picture = self._pictures[key] = Picture()
            for each in self._objects:
                self._add(picture, each, frames.get(each.tile & ID_BITS, each.tile & ID_BITS))
        return self._pictures[key]

    def _add(self, picture: Picture, thing: MapObject, id: int) -> None:
        tile, size = self._tiles[id], np.array(thing.size)
        if (id, thing.tile) not in self._images:
            self._images[id, thing.tile] = Image(tinted(tile.image(thing.tile), self._tint))
        image = self._images[id, thing.tile]
        scale = np.full(2, (size / image.size).min()) if tile.keeps_shape else size / image.size
        arm = complex(*(0.5 - np.array(tile.anchor)) * size + np.multiply(tile.offset, scale))
        middle = complex(*thing.position) + arm * cmath.rect(1, math.radians(thing.angle))
        picture.sprites(image, [(middle.real, middle.imag)], angle=thing.angle, scale=[scale], opacity=thing.opacity)
