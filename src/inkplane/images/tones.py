"""Arrays and Pillow images of any depth, brought to 8 bits a channel with their tones and transparency."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np
import PIL.Image
import PIL.ImageOps

from inkplane.inputs.arguments import Array

_BITS, _PHOTOMETRIC, _SAMPLE_FORMAT = 258, 262, 339  # TIFF tags
_WHITE_IS_ZERO, _SIGNED = 0, 2

Greys = Callable[[Array], Array | None]  # 8-bit ones for 32-bit ones, or None to go by their type


def eight_bit_array(array: Array) -> Array:
    """Give uint8 pixels from uint8, from uint16 in 0..65535, or from other numbers in 0..1.

    Anything else is a ValueError.
    """
    if array.dtype == np.uint8:
        return array
    if array.dtype.kind == "u" and array.itemsize == 2:
        return (array >> 8).astype(np.uint8)
    least, most = array.min(), array.max()
    if np.isnan(least):
        raise ValueError("pixels must not be NaN or masked; use an alpha of 0 for what should not show")
    if least < 0 or most > 1:
        raise ValueError(
            f"pixels must be from 0 to 1, not from {least:g} to {most:g}; "
            "for 0 to 255 use a uint8 array, and for 0 to 65535 a uint16 one"
        )
    levels = np.multiply(array, 255, dtype=np.float32)
    levels += 0.5
    return levels.astype(np.uint8)


def eight_bit_image(image: PIL.Image.Image, deep_greys: Greys | None = None) -> PIL.Image.Image:
    """Give a copy, turned as its EXIF says, that Pillow converts to RGBA faithfully.

    Tones out of range are a ValueError. White is the most that the file's depth holds, or else the image's type; for
    floats it is 1. Left to itself, Pillow clips deep greys instead of scaling them, and misreads a 16-bit transparent
    color.
    """
    tags, exact_alpha = dict(getattr(image, "tag_v2", {})), _deep_png_alpha(image)
    if image.format == "PPM":  # Pillow spreads any depth over 16 bits, and holds them in 32
        tags[_BITS] = (16,)
    if exact_alpha is not None:
        image = image.copy()
        del image.info["transparency"]
        image.putalpha(PIL.Image.fromarray(exact_alpha))
    if image.format == "TIFF":
        _load_unmapped(image)
    image = PIL.ImageOps.exif_transpose(image)
    key = image.info.get("transparency")
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        values = np.asarray(image)
        bits = tags.get(_BITS, (8 * values.itemsize,))[0]
        greys = deep_greys(values) if deep_greys and bits >= 32 else None
        if greys is None:
            greys = _float_greys(values) if image.mode == "F" else _whole_greys(values, bits, tags)
        image = PIL.Image.fromarray(255 - greys if tags.get(_PHOTOMETRIC) == _WHITE_IS_ZERO else greys)
        if isinstance(key, int | float):
            image.putalpha(PIL.Image.fromarray((values != key) * np.uint8(255)))
    elif image.mode == "RGB" and isinstance(key, tuple) and max(key) > 255:  # loaded, so only high bytes are left
        image.info["transparency"] = tuple(channel >> 8 for channel in key)
    return image.convert("LA") if image.mode == "La" else image


def _load_unmapped(image: Any) -> None:
    """Given its name, Pillow maps an uncompressed TIFF into memory, and scrambles one that EXIF turns on its side."""
    name, image.filename = image.filename, ""
    try:
        image.load()
    finally:
        image.filename = name


def _float_greys(values: Array) -> Array:
    least, most = values.min(), values.max()
    if not (least >= 0 and most <= 1):
        raise ValueError(f"floating-point pixels must be from 0 to 1, not from {least:g} to {most:g}; scale them first")
    return eight_bit_array(values)


def _whole_greys(values: Array, bits: int, tags: dict[int, Any]) -> Array:
    is_signed = tags.get(_SAMPLE_FORMAT, (1,))[0] == _SIGNED if tags else values.dtype.kind == "i"
    if bits == 32 and not is_signed:
        values = values.view(np.uint32)  # Pillow has only signed ones
    least, most, white = int(values.min()), int(values.max()), 2 ** (bits - is_signed) - 1
    if least < 0 or most > white:
        raise ValueError(f"pixels must be from 0 to {white}, not from {least} to {most}; scale them first")
    return (values >> (white.bit_length() - 8)).astype(np.uint8)


def _deep_png_alpha(image: Any) -> Array | None:
    """For a 16-bit RGB file with a transparent color, until Pillow loads it and drops the low bytes."""
    unread = image.format == "PNG" and image.tile and image.fp and not image.tell()
    if not (unread and image.tile[0][3] == "RGB;16B" and "transparency" in image.info):
        return None
    image.fp.seek(0)
    data, halves = image.fp.read(), []
    for order in ("RGB;16B", "RGB;16L"):  # read as the other byte order, each sample gives its low byte
        with PIL.Image.open(io.BytesIO(data)) as twin:
            twin.tile = [twin.tile[0]._replace(args=order)]
            halves.append(np.asarray(twin).astype(np.uint16))
    return np.asarray(((halves[0] << 8 | halves[1]) != image.info["transparency"]).any(axis=2) * np.uint8(255))
