"""Pictures. Their samples are their corners, and their record's color is their mean."""

import io
import math
import os
import warnings
from typing import Any, NamedTuple

import numpy as np
import PIL.Image

from inkplane.canvas.assets import MAX_ASSET, Assets, check_name
from inkplane.canvas.rasters import Sight, cached, now, serial_of
from inkplane.files import faults_named, read_whole
from inkplane.picture.arguments import Array, Bounds, counting_number
from inkplane.picture.color import Rgba
from inkplane.picture.image import Image, decode_image
from inkplane.picture.items import COS, HEIGHT, SAMPLING, SIN, SMOOTH, SPRITE_FIELDS, WIDTH
from inkplane.picture.style import Style
from inkplane.picture.texture import MAX_SIDE, Texture, TextureSource, rows_of
from inkplane.picture.textured import texture_of

MAX_PIXELS = 2**27
_THUMBNAIL_SIDE = 128


class Photo(NamedTuple):
    """A picture of any sort. The thumbnail spares reading it while it is small on the screen."""

    asset: str
    width: int  # pixels, once it is upright
    height: int
    thumbnail: str

    @classmethod
    def parse(cls, asset: Any, width: Any, height: Any, thumbnail: Any) -> "Photo":
        size = counting_number(width, "width"), counting_number(height, "height")
        if max(size) > MAX_SIDE:
            raise ValueError("a picture is too large")
        return cls(check_name(asset), *size, check_name(thumbnail))

    def posed(self, turn: complex, shift: complex) -> "Photo":
        return self

    def assets(self) -> tuple[str, ...]:
        return self.asset, self.thumbnail

    def style(self) -> Style:
        return Style()


class StoredPicture:
    """A picture's source for SVG and PDF: all its pixels, which are read only when they are asked for."""

    def __init__(self, assets: Assets, photo: Photo) -> None:
        self._assets, self._photo = assets, photo
        self.size, self.serial = (photo.width, photo.height), serial_of(photo.asset)

    def file(self) -> bytes:
        """The bytes of the file that it came from. Raises InkplaneError if they are lost."""
        return self._assets.read(self._photo.asset)

    def texture(self, detail: float) -> Texture:
        return now((self._photo.asset, 0), lambda: _decoded(self._assets, self._photo, 0))


def store_picture(assets: Assets, source: Any) -> tuple[Photo, Rgba]:
    """From a path, a file's bytes or an `Image`: its look and its mean color. A bad file is an InkplaneError."""
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "source"
    if isinstance(source, str | os.PathLike):
        with faults_named(source):
            data = read_whole(source, MAX_ASSET)
    elif isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    elif isinstance(source, Image):
        return store_texture(assets, texture_of(source))
    else:
        raise TypeError(f"source must be a path, a file's bytes or an ip.Image, not {type(source).__name__}")
    with warnings.catch_warnings(action="ignore"):  # Pillow's, of metadata that is not used
        small = decode_image(io.BytesIO(data), name, MAX_PIXELS).convert("RGBa")
    size = small.size
    small.thumbnail((_THUMBNAIL_SIDE, _THUMBNAIL_SIDE), PIL.Image.Resampling.BOX)
    mean = np.asarray(small.resize((1, 1), PIL.Image.Resampling.BOX).convert("RGBA"))[0, 0] / 255
    return Photo(assets.add(data), *size, assets.add(_png(small))), tuple(mean.tolist())


def store_texture(assets: Assets, texture: Texture) -> tuple[Photo, Rgba]:
    """Keep a texture's pixels as an asset. It gives what `store_picture` does."""
    pixels = rows_of(texture.texels(), *texture.size)
    return store_picture(assets, _png(PIL.Image.frombytes("RGBa", texture.size, pixels.tobytes())))


def corners_of(box: Bounds) -> Array:
    """The points of a picture's samples: the corners of its box, with the first again at the end."""
    return np.array(box)[[[0, 1], [2, 1], [2, 3], [0, 3], [0, 1]]]


def sprites_of(corners: Array) -> tuple[Array, Array]:
    """For a picture, from (N, QUAD) complex corners: the middles, and rows of sprites that lack only a source."""
    across, sprites = corners[:, 1] - corners[:, 0], np.zeros((len(corners), SPRITE_FIELDS))
    sprites[:, COS], sprites[:, SIN], sprites[:, SAMPLING] = np.cos(np.angle(across)), np.sin(np.angle(across)), SMOOTH
    sprites[:, WIDTH], sprites[:, HEIGHT] = abs(across), abs(corners[:, 3] - corners[:, 0])
    return (corners[:, 0] + corners[:, 2]) / 2, sprites


def source_of(
    assets: Assets, photo: Photo, size: tuple[float, float], box: Bounds, sight: Sight
) -> TextureSource | None:
    """Pixels enough for it at `size` canvas units; fewer, or None, while the sight waits for those."""
    if not sight.rasters:
        return StoredPicture(assets, photo)
    spare = min(photo.width / max(size[0] * sight.detail, 1), photo.height / max(size[1] * sight.detail, 1))
    coarsest = max(math.ceil(math.log2(max(photo.width, photo.height) / _THUMBNAIL_SIDE)), 0)
    level = min(math.floor(math.log2(max(spare, 1))), coarsest)
    texture = sight.rasters.get((photo.asset, level), lambda: _decoded(assets, photo, level), box)
    return texture or next(filter(None, (cached((photo.asset, other)) for other in range(coarsest + 1))), None)


def _decoded(assets: Assets, photo: Photo, level: int) -> Texture:
    """Halved so many times."""
    size = -(-photo.width >> level), -(-photo.height >> level)
    data = assets.read(photo.thumbnail if level and max(size) <= _THUMBNAIL_SIDE else photo.asset)
    image = decode_image(io.BytesIO(data), "a picture in the document", MAX_PIXELS, least_side=min(size))
    return Texture.from_image(
        image if image.size == size else image.convert("RGBa").resize(size, PIL.Image.Resampling.BOX)
    )


def _png(image: PIL.Image.Image) -> bytes:
    image.convert("RGBA").save(file := io.BytesIO(), "PNG", compress_level=3)
    return file.getvalue()
