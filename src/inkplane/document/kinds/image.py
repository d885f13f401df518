"""Pictures. Their samples are their corners, and their record's color is their mean."""

import functools
import io
import math
import os
import re
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
import PIL.Image

from inkplane.document.kinds.version_2_tones import version_2_greys
from inkplane.document.model.assets import MAX_ASSET, Assets, check_name
from inkplane.document.view.rasters import Sight, cached, now, serial_of
from inkplane.errors import InkplaneError
from inkplane.files import faults_named, read_whole
from inkplane.images import textured
from inkplane.images.image import Image, decode_image, opened_image
from inkplane.images.jpeg import Jpeg, bare_jpeg, jpeg_bytes, orientation_of
from inkplane.images.texture import MAX_SIDE, Enlarged, Texture, TextureSource, rows_of
from inkplane.inputs.arguments import Array, Bounds, counting_number, flag
from inkplane.inputs.color import Rgba
from inkplane.items.columns import COS, HEIGHT, SAMPLING, SIN, SMOOTH, SPRITE_FIELDS, WIDTH
from inkplane.items.style import Style

if TYPE_CHECKING:
    from inkplane.images.svg import Svg

MAX_PIXELS = 2**27
_THUMBNAIL_SIDE, _SVG_SIDE = 128, 4096
_MARKUP = re.compile(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*<")


class Photo(NamedTuple):
    """A picture of any sort. The thumbnail spares reading it while it is small on the screen."""

    asset: str
    width: int  # pixels, once it is upright
    height: int
    thumbnail: str
    typed: bool = True  # its white goes by its file's type. Version 2 had no such key
    svg: bool | None = None  # its file is an SVG, and its width and height are the most that it is drawn at

    @classmethod
    def parse(cls, asset: Any, width: Any, height: Any, thumbnail: Any, typed: Any = False, svg: Any = None) -> "Photo":
        size = counting_number(width, "width"), counting_number(height, "height")
        if max(size) > MAX_SIDE:
            raise ValueError("a picture is too large")
        return cls(
            check_name(asset), *size, check_name(thumbnail), flag(typed, "typed"), flag(svg or False, "svg") or None
        )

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
        self.size, self.serial = (photo.width, photo.height), serial_of(photo.asset, photo.typed)

    @property
    def is_photograph(self) -> bool:
        """Is its file a JPEG?"""
        return self._assets.read(self._photo.asset).startswith(b"\xff\xd8")

    def jpeg(self, keeps_orientation: bool = False) -> Jpeg | None:
        """Give its file without metadata, if that is a JPEG. Raises InkplaneError if the file is lost."""
        if self._photo.svg:
            return None
        with opened_image(io.BytesIO(data := self._assets.read(self._photo.asset))) as image:
            if image.format not in ("JPEG", "MPO"):
                return None
            turn = orientation_of(image)
            return Jpeg(bare_jpeg(data, turn if keeps_orientation else 1), image.size, image.mode, turn)

    def texture(self, detail: float) -> Texture:
        """Give all its pixels. Raises InkplaneError if they are lost."""
        return now(_key(self._photo, 0), lambda: _decoded(self._assets, self._photo, 0), strict=True)


def store_picture(assets: Assets, source: Any) -> tuple[Photo, Rgba]:
    """Store a picture from a path, a file's bytes or an `Image`, and give its look and its mean color.

    A bad file is an InkplaneError.
    """
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "source"
    if isinstance(source, str | os.PathLike):
        with faults_named(source):
            data = read_whole(source, MAX_ASSET)
    elif isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    elif isinstance(source, Image):
        if isinstance(shown := textured.source_of(source)[0], Texture):
            return store_texture(assets, shown)
        data = cast("Svg", shown).text.encode()
    else:
        raise TypeError(f"source must be a path, a file's bytes or an ip.Image, not {type(source).__name__}")
    if _MARKUP.match(data):
        return _stored_svg(assets, data, name)
    small = decode_image(io.BytesIO(data), name, MAX_PIXELS).convert("RGBa")
    return _stored(assets, data, small)


def store_pixels(assets: Assets, image: PIL.Image.Image, is_photograph: bool = False) -> tuple[Photo, Rgba]:
    """Keep an RGB or RGBA image as a PNG, or a photograph as a JPEG. It gives what `store_picture` does."""
    return _stored(assets, jpeg_bytes(image) if is_photograph else _png(image), image.copy())


def store_texture(assets: Assets, texture: Texture, frame: tuple[int, ...] | None = None) -> tuple[Photo, Rgba]:
    """Give the same for a texture. With `frame`, it lies at that left and top on a blank of that width and height."""
    image, is_photograph = _image_of(texture), getattr(texture, "is_photograph", False)
    if frame:
        part, image = image, PIL.Image.new("RGBA", (frame[2], frame[3]), (255 * is_photograph,) * 4)
        image.paste(part, (frame[0], frame[1]))
    return store_pixels(assets, image, is_photograph)


def _stored_svg(assets: Assets, data: bytes, name: str) -> tuple[Photo, Rgba]:
    from inkplane.images.svg import svg_of  # only documents with SVG need a parser for it

    svg = svg_of(data, name)
    if not min(svg.size):
        raise InkplaneError(f"{name}: the SVG has no size")
    width, height = (max(round(side * _SVG_SIDE / max(svg.size)), 1) for side in svg.size)
    photo, mean = _stored(assets, data, _image_of(svg.drawn(-(-width // 16), -(-height // 16))))
    return photo._replace(width=width, height=height, svg=True), mean


def svg_in(assets: Assets, photo: Photo) -> "Svg":
    """Give a picture that is an SVG. Raises InkplaneError if it cannot be read."""
    return _parsed(assets.read(photo.asset))


@functools.lru_cache(maxsize=8)
def _parsed(data: bytes) -> "Svg":
    from inkplane.images.svg import Svg

    return Svg(data, "a picture in the document")


def _image_of(texture: Texture) -> PIL.Image.Image:
    return PIL.Image.frombytes("RGBA", texture.size, rows_of(texture.texels(), *texture.size).tobytes())


def _stored(assets: Assets, data: bytes, small: PIL.Image.Image) -> tuple[Photo, Rgba]:
    size = small.size
    small.thumbnail((_THUMBNAIL_SIDE, _THUMBNAIL_SIDE), PIL.Image.Resampling.BOX)
    mean = np.asarray(small.resize((1, 1), PIL.Image.Resampling.BOX).convert("RGBA"))[0, 0] / 255
    return Photo(assets.add(data), *size, assets.add(_png(small))), tuple(mean.tolist())


def corners_of(box: Bounds) -> Array:
    """Give the points of a picture's samples: the corners of its box, with the first again at the end."""
    return np.array(box)[[[0, 1], [2, 1], [2, 3], [0, 3], [0, 1]]]


def sprites_of(corners: Array) -> tuple[Array, Array]:
    """Give the middles of pictures, and rows of sprites that lack only a source, from (N, QUAD) complex corners."""
    across, sprites = corners[:, 1] - corners[:, 0], np.zeros((len(corners), SPRITE_FIELDS))
    sprites[:, COS], sprites[:, SIN], sprites[:, SAMPLING] = np.cos(np.angle(across)), np.sin(np.angle(across)), SMOOTH
    sprites[:, WIDTH], sprites[:, HEIGHT] = abs(across), abs(corners[:, 3] - corners[:, 0])
    return (corners[:, 0] + corners[:, 2]) / 2, sprites


def source_of(
    assets: Assets, photo: Photo, size: tuple[float, float], box: Bounds, sight: Sight
) -> TextureSource | None:
    """Give pixels enough for it at `size` canvas units; fewer, or None, while the sight waits for those."""
    if not sight.rasters and photo.svg:
        svg = svg_in(assets, photo)
        return Enlarged(svg, max(size[0] / max(svg.size[0], 1e-9), size[1] / max(svg.size[1], 1e-9)))
    if not sight.rasters:
        return StoredPicture(assets, photo)
    spare = min(photo.width / max(size[0] * sight.detail, 1), photo.height / max(size[1] * sight.detail, 1))
    coarsest = max(math.ceil(math.log2(max(photo.width, photo.height) / _THUMBNAIL_SIDE)), 0)
    level = min(math.floor(math.log2(max(spare, 1))), coarsest)
    texture = sight.rasters.get(_key(photo, level), lambda: _decoded(assets, photo, level), box)
    return texture or next(filter(None, (cached(_key(photo, other)) for other in range(coarsest + 1))), None)


def pixels_of(assets: Assets, photo: Photo, least_side: int | None = None) -> PIL.Image.Image:
    """Give a document's picture as upright RGBA; a JPEG perhaps only down to `least_side`. Raises InkplaneError."""
    if photo.svg:
        factor = min((least_side or photo.width) / min(photo.width, photo.height), 1)
        return _image_of(svg_in(assets, photo).drawn(*[max(round(side * factor), 1) for side in photo[1:3]]))
    file, greys = io.BytesIO(assets.read(photo.asset)), None if photo.typed else version_2_greys
    return decode_image(file, "a picture in the document", MAX_PIXELS, least_side, greys)


def _key(photo: Photo, level: int) -> tuple[str, str, int]:
    return photo.asset, "typed" if photo.typed else "version 2", level


def _decoded(assets: Assets, photo: Photo, level: int) -> Texture:
    """Halved so many times."""
    size = -(-photo.width >> level), -(-photo.height >> level)
    is_small = level and max(size) <= _THUMBNAIL_SIDE
    image = pixels_of(assets, photo._replace(asset=photo.thumbnail, svg=None) if is_small else photo, min(size))
    return Texture.from_image(
        image if image.size == size else image.convert("RGBa").resize(size, PIL.Image.Resampling.BOX)
    )


def _png(image: PIL.Image.Image) -> bytes:
    (image if image.mode == "RGB" else image.convert("RGBA")).save(file := io.BytesIO(), "PNG", compress_level=3)
    return file.getvalue()
