"""Pixels to image files."""

import io
import os
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import Image

from inkplane.files import PathLike, faults_named, replacing
from inkplane.inputs.arguments import Array

IMAGE_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
Bundle = tuple[dict[str, Any], dict[str, Any]]  # a notebook's data and metadata, by MIME type


def image_format(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in IMAGE_FORMATS:
        raise ValueError(f"{path}: the name must end in .png, .jpg or .jpeg")
    return IMAGE_FORMATS[suffix]


def format_to_save(target: PathLike | BinaryIO, format: str | None) -> str:
    """Give Pillow's name for `format`, or else for the target's name; an open file defaults to PNG. Checks both."""
    is_path = isinstance(target, str | os.PathLike)
    if not is_path:
        _check_file(target)
    if format is None:
        name = _name_of(target)
        return image_format(name) if is_path else IMAGE_FORMATS.get(Path(name).suffix.lower(), "PNG")
    if not isinstance(format, str) or (suffix := "." + format.lower().removeprefix(".")) not in IMAGE_FORMATS:
        raise ValueError(f"format must be 'png', 'jpg' or 'jpeg', not {format!r:.60}")
    return IMAGE_FORMATS[suffix]


def _check_file(file: Any) -> None:
    if not hasattr(file, "write"):
        raise TypeError(f"path must be a file's name or an open binary file, not {type(file).__name__}")
    try:
        file.write(b"")  # wrappers, such as temporary files, tell their mode in no other common way
    except TypeError:
        raise TypeError("path is a file opened for text; open it with 'wb'") from None
    except (ValueError, OSError):
        raise ValueError("path is a file that is not open for writing; open it with 'wb'") from None


def _name_of(target: PathLike | BinaryIO) -> str:
    name = target if isinstance(target, str | os.PathLike) else getattr(target, "name", "")
    return os.fsdecode(name) if isinstance(name, str | bytes | os.PathLike) else ""


def on_white(image: Image.Image) -> Image.Image:
    """Give an RGBA image over white, as RGB, for formats with no transparency."""
    paper = Image.new("RGB", image.size, "white")
    paper.paste(image, mask=image)
    return paper


def save_pixels(pixels: Array, target: PathLike | BinaryIO, format: str) -> None:
    """Replace the file at a path, or write to an open file from where it stands, and leave it open."""
    if isinstance(target, str | os.PathLike):
        with replacing(target) as file:
            write_pixels(pixels, file, format)
        return
    encoded = io.BytesIO()  # Pillow may write to a file's descriptor, past a wrapper such as gzip
    write_pixels(pixels, encoded, format)
    with faults_named(_name_of(target) or "path"):
        target.write(encoded.getvalue())


def write_pixels(pixels: Array, file: BinaryIO, format: str, dpi: int = 0) -> None:
    """Write straight RGBA pixels to an open file, as "PNG", or as "JPEG" on white, which records any `dpi`."""
    image = Image.fromarray(pixels)
    if format == "JPEG":
        # Subsampling would smear thin colored ink.
        on_white(image).save(file, "JPEG", quality=92, subsampling=0, dpi=(dpi, dpi))
    else:
        image.save(file, "PNG")


def png_bytes(pixels: Array) -> bytes:
    """Give straight RGBA pixels as a PNG that is quick to make, not small."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=1)
    return file.getvalue()


def png_bundle(pixels: Array, size: tuple[int, int]) -> Bundle:
    """Give the data and metadata with which a notebook shows these pixels at `size`."""
    (height, width, _), scale = pixels.shape, max(pixels.shape[1] / size[0], pixels.shape[0] / size[1])
    even = max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)
    if even != (width, height):  # notebooks take only the width, and keep the pixels square
        pixels = np.asarray(Image.fromarray(pixels).resize(even, Image.Resampling.BILINEAR))
    return {"image/png": png_bytes(pixels)}, {"image/png": {"width": size[0], "height": size[1]}}
