"""Images, prepared once for drawing as sprites."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
import PIL.Image
from numpy.typing import ArrayLike

from inkplane.errors import InkplaneError
from inkplane.files import PathLike, faults_named
from inkplane.images.still import png_of
from inkplane.images.texture import MAX_SIDE, Texture, TextureSource
from inkplane.images.textured import HasTexture, source_of, texture_of, unit_of
from inkplane.images.tones import Greys, eight_bit_array, eight_bit_image
from inkplane.inputs.arguments import numbers

if TYPE_CHECKING:
    from inkplane.images.svg import Svg

_FORMATS = "PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF"


class Image(HasTexture):
    """Pixels to draw. `pixels_or_path` is a file, a Pillow image, or an array.

    An array has the shape (height, width) or (height, width, 1, 3 or 4).

    Arrays have straight alpha, and are `uint8` in 0..255, `uint16` in 0..65535, or any other numbers in 0..1.
    An SVG file is drawn at whatever size it is shown.
    """

    def __init__(self, pixels_or_path: ArrayLike | PathLike | PIL.Image.Image) -> None:
        self._texture: Texture | Svg
        if isinstance(pixels_or_path, str | os.PathLike) and os.fsdecode(pixels_or_path).lower().endswith(".svg"):
            from inkplane.images.svg import read_svg  # only programs with SVG need a parser for it

            self._texture = read_svg(pixels_or_path)
        elif isinstance(pixels_or_path, str | os.PathLike):
            self._texture = Texture.from_image(read_image(pixels_or_path))
        elif isinstance(pixels_or_path, PIL.Image.Image):
            self._texture = _from_pillow(pixels_or_path)
        else:
            self._texture = _from_array(pixels_or_path)

    @property
    def size(self) -> tuple[int, int]:
        """(width, height) in pixels, and so in canvas units at scale 1."""
        return self._texture.size

    def _repr_png_(self) -> bytes:
        return png_of(self)


@texture_of.register
def _image_texture(image: Image) -> Texture:
    return image._texture.texture(1)


@unit_of.register
def _texel_of(image: Image) -> tuple[float, float]:
    (width, height), (across, down) = image.size, texture_of(image).size
    return width / across, height / down


@source_of.register
def _source(image: Image) -> tuple[TextureSource, tuple[float, float]]:
    return image._texture, (1.0, 1.0)


def _check_size(width: int, height: int) -> None:
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        raise ValueError(f"an image must be 1 to {MAX_SIDE} pixels a side, not {width} by {height}")


def _from_array(pixels: ArrayLike) -> Texture:
    array = numbers(pixels, "pixels")
    if array.ndim not in (2, 3) or array.shape[2:] not in ((), (1,), (3,), (4,)):
        raise ValueError(f"pixels must have shape (height, width) or (height, width, 1, 3 or 4), not {array.shape}")
    _check_size(array.shape[1], array.shape[0])
    return Texture.from_pixels(np.atleast_3d(eight_bit_array(array)))


def _from_pillow(image: PIL.Image.Image) -> Texture:
    _check_size(*image.size)
    try:
        image = eight_bit_image(image)
    except Exception as error:  # Pillow reads the image's file only now
        raise ValueError(f"pixels_or_path: the image cannot be read ({error})") from None
    return Texture.from_image(image)


def read_image(path: PathLike) -> PIL.Image.Image:
    """Give the file as upright 8-bit RGBA. Any fault is an InkplaneError that starts with the path."""
    with faults_named(path), open(path, "rb") as file:
        return decode_image(file, os.fspath(path))


@contextmanager
def opened_image(file: BinaryIO) -> Iterator[PIL.Image.Image]:
    """Give a file as Pillow opens it, but without its warnings of sizes and of metadata."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"PIL\.")  # only those, since the filters hold for every thread
        with PIL.Image.open(file, formats=_FORMATS) as image:
            yield image


def decode_image(
    file: BinaryIO,
    name: str,
    most_pixels: int = MAX_SIDE**2,
    least_side: int | None = None,
    deep_greys: Greys | None = None,
) -> PIL.Image.Image:
    """Decode an open file, as `read_image` does.

    With `least_side`, a JPEG may come out smaller, down to that, which is quicker.
    """
    try:
        with opened_image(file) as image:
            _check_size(*image.size)
            if image.width * image.height > most_pixels:
                raise ValueError(f"it has over {most_pixels:,} pixels")
            if least_side:
                image.draft(None, (least_side, least_side))
            return eight_bit_image(image, deep_greys).convert("RGBA")
    except PIL.UnidentifiedImageError:
        raise InkplaneError(f"{name}: the file is not an image ({', '.join(_FORMATS)})") from None
    except Exception as error:  # Pillow's decoders raise nearly anything on a damaged file
        raise InkplaneError(f"{name}: the image cannot be read ({error})") from None
