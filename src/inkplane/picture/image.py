"""Images, prepared once for drawing as sprites."""

import os
import warnings

import numpy as np
import PIL.Image
import PIL.ImageOps
from numpy.typing import ArrayLike

from inkplane.errors import InkplaneError
from inkplane.files import PathLike, faults_named
from inkplane.picture.arguments import numbers
from inkplane.picture.color import copy_colors
from inkplane.picture.texture import MAX_SIDE, Texture
from inkplane.picture.textured import HasTexture, texture_of

_FORMATS = "PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF"


class Image(HasTexture):
    """From a file, a Pillow image, or an array of shape (height, width, 3 or 4).

    Arrays have straight alpha, and are `uint8` in 0..255 or any other numbers in 0..1.
    """

    def __init__(self, pixels_or_path: ArrayLike | PathLike | PIL.Image.Image) -> None:
        if isinstance(pixels_or_path, str | os.PathLike):
            image = read_image(pixels_or_path)
        elif isinstance(pixels_or_path, PIL.Image.Image):
            _check_size(*pixels_or_path.size)
            image = _eight_bit(pixels_or_path)
        else:
            image = _from_array(pixels_or_path)
        self._texture = Texture.from_image(image)

    @property
    def size(self) -> tuple[int, int]:
        """(width, height) in pixels, and so in canvas units at scale 1."""
        return self._texture.size


@texture_of.register
def _image_texture(image: Image) -> Texture:
    return image._texture


def _check_size(width: int, height: int) -> None:
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE):
        raise ValueError(f"an image must be 1 to {MAX_SIDE} pixels a side, not {width} by {height}")


def _from_array(pixels: ArrayLike) -> PIL.Image.Image:
    array = numbers(pixels, "pixels")
    if array.ndim != 3 or array.shape[2] not in (3, 4):
        raise ValueError(f"pixels must have shape (height, width, 3 or 4), not {array.shape}")
    _check_size(array.shape[1], array.shape[0])
    if array.dtype != np.uint8:
        rgba = np.empty((*array.shape[:2], 4), np.float32)
        copy_colors(array, rgba, "pixels")
        array = (rgba * 255 + 0.5).astype(np.uint8)
    return PIL.Image.fromarray(array)


def _eight_bit(image: PIL.Image.Image) -> PIL.Image.Image:
    """Pillow clips 16-bit gray to white instead of scaling it."""
    return PIL.Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)) if image.mode.startswith("I;16") else image


def read_image(path: PathLike) -> PIL.Image.Image:
    with faults_named(path), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about sizes that are checked here, and metadata that is not used
        try:
            with PIL.Image.open(path, formats=_FORMATS) as image:
                _check_size(*image.size)
                return _eight_bit(PIL.ImageOps.exif_transpose(image)).convert("RGBA")
        except PIL.UnidentifiedImageError:
            raise InkplaneError(f"{path}: the file is not an image ({', '.join(_FORMATS)})") from None
        except OSError:
            raise
        except Exception as error:  # Pillow's decoders raise nearly anything on a damaged file
            raise InkplaneError(f"{path}: the image cannot be read ({error})") from None
