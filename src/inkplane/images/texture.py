"""Pixels as renderers sample them."""

import itertools
import math
from typing import Any, Protocol

import numpy as np
import PIL.Image

from inkplane.inputs.arguments import Array

MAX_SIDE = 16384
MAX_LEVELS = 15  # halving the longest side down to one texel

_serials = itertools.count(1)


def new_serial() -> int:
    """Give a number that, unlike `id`, is never used again."""
    return next(_serials)


def new_texels(width: int, height: int, blank: bool = True) -> Array:
    """Give room for RGBA8 words, row by row. Spares at the end let kernels read neighbours and write vectors.

    Alpha is straight, since 8 premultiplied bits would lose a faint texel's hue. Where it is 0, so is the color.
    Unless `blank`, only the spares are set, and the caller writes the rest.
    """
    texels = (np.zeros if blank else np.empty)((height + 1) * width + 16, np.uint32)
    texels[width * height :] = 0
    return texels


def rows_of(texels: Array, width: int, height: int) -> Array:
    """Give texels as a (height, width, 4) uint8 view of the same memory."""
    return texels[: width * height].view(np.uint8).reshape(height, width, 4)


def level_sizes(size: tuple[int, int]) -> list[tuple[int, int]]:
    """Give the sizes of a texture's mip levels: each half the last, rounded up, down to one texel."""
    return [(-(-size[0] >> level), -(-size[1] >> level)) for level in range((max(size) - 1).bit_length() + 1)]


class Texture:
    """Texels that never change. Renderers make the mip levels that they need.

    `reach` is how far from the middle anything visible lies, where the sides are 0.5 away.
    """

    def __init__(self, texels: Array, size: tuple[int, int], reach: float = 1.0, opaque: bool = False) -> None:
        self.size, self.reach, self.opaque, self.serial = size, reach, opaque, new_serial()
        self._texels = texels

    @classmethod
    def from_pixels(cls, pixels: Array, premultiplied: bool = False) -> "Texture":
        """Give a copy of uint8 pixels of shape (height, width, 1, 3 or 4), with no side of 0."""
        from inkplane.images.packing import pack_texels  # programs with no images need no kernel for them

        height, width, _ = pixels.shape
        texels = new_texels(width, height, blank=False)
        return cls(texels, (width, height), *pack_texels(pixels, texels, premultiplied))

    @classmethod
    def from_image(cls, image: PIL.Image.Image) -> "Texture":
        """Give a copy of an image with 8 bits a channel."""
        if image.mode not in ("L", "RGB", "RGBA", "RGBa") or ("transparency" in image.info and image.mode != "RGBa"):
            image = image.convert("RGBA")
        return cls.from_pixels(np.atleast_3d(np.asarray(image)), image.mode == "RGBa")

    def __reduce__(self) -> tuple[Any, ...]:
        return Texture, (self.texels(), self.size, self.reach, self.opaque)

    def texture(self, detail: float) -> "Texture":
        """Give this texture, which serves at any detail."""
        return self

    def texels(self) -> Array:
        """Give its words, as `new_texels` lays them out."""
        return self._texels


class TextureSource(Protocol):
    """What an image item shows: a texture, or something that can be drawn into one at any size."""

    size: tuple[int, int]

    @property
    def serial(self) -> int: ...

    def texture(self, detail: float) -> Texture:
        """Give a texture fit for a view of `detail` device pixels to a canvas unit."""


class Enlarged:
    """A source that counts detail in its own units, shown at `factor` canvas units to each."""

    def __init__(self, source: TextureSource, factor: float) -> None:
        self.source, self._factor, self.size, self.serial = source, factor, source.size, source.serial

    def texture(self, detail: float) -> Texture:
        return self.source.texture(detail * self._factor)


def power_of_two_above(detail: float, size: tuple[float, float], most_texels: int = 2**24) -> float:
    """Give the magnification at which to draw a scalable thing of `size`, so that few textures serve every view."""
    largest = min(MAX_SIDE / max(size), math.sqrt(most_texels / size[0] / size[1]))
    wanted = math.ceil(math.log2(min(max(detail, 1), largest)) - 1e-9)
    return 2.0 ** min(wanted, math.floor(math.log2(largest)))
