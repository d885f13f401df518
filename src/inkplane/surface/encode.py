"""Pixels to image files."""

import io
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from inkplane.files import PathLike, replacing
from inkplane.picture.arguments import Array

IMAGE_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}


def image_format(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in IMAGE_FORMATS:
        raise ValueError(f"{path}: the name must end in .png, .jpg or .jpeg")
    return IMAGE_FORMATS[suffix]


def on_white(image: Image.Image) -> Image.Image:
    """For formats with no transparency."""
    paper = Image.new("RGB", image.size, "white")
    paper.paste(image, mask=image)
    return paper


def save_pixels(pixels: Array, path: PathLike) -> None:
    with replacing(path) as file:
        write_pixels(pixels, file, image_format(path))


def write_pixels(pixels: Array, file: BinaryIO, format: str) -> None:
    image = Image.fromarray(pixels)
    if format == "JPEG":
        on_white(image).save(file, "JPEG", quality=92, subsampling=0)  # subsampling smears thin colored ink
    else:
        image.save(file, "PNG")


def png_bytes(pixels: Array) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=1)
    return file.getvalue()
