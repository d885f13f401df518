"""Keeping SVG within what libxml2 reads, since librsvg and Inkscape stand on that: 10 MB to an attribute."""

import base64
import math
import re
from collections.abc import Iterator

import numpy as np
import PIL.Image

from inkplane.surface.encode import png_bytes

LONGEST = 2_000_000  # characters of a path, or bytes of a picture
_SUBPATH, _STEP = re.compile("M"), re.compile("[MLC]")
_LAST_POINT = re.compile(r"([-\d.]+ [-\d.]+)z?$")

# libxml2 also gives up after 10 MB in which it has had no chance to drop what it has read. Text gives it one.
BREATHER = " " * 8192


def split_path(text: str, is_line: bool) -> Iterator[str]:
    """Give paths whose union is this one: a line, or a fill with no holes."""
    start, lead = 0, ""
    while cut := (_STEP if is_line else _SUBPATH).search(text, start + LONGEST):
        yield lead + text[start : cut.start()]
        last = _LAST_POINT.search(text, cut.start() - 80, cut.start())
        start, lead = cut.start(), f"M{last[1]}" if last and cut[0] != "M" else ""
    yield lead + text[start:]


def strips_of(image: PIL.Image.Image) -> Iterator[tuple[float, float, str]]:
    """Give an image in strips: each one's top and height, as shares of the image's, and its address.

    Opaque ones overlap, to leave no seam.
    """
    pixels = np.asarray(image)
    if len(whole := png_bytes(pixels)) <= LONGEST:
        yield 0, 1, data_address("png", whole)
        return
    step, overlap = math.ceil(LONGEST / 4 / image.width), 2 if pixels[..., 3].min() == 255 else 0
    for top in range(0, image.height, step):
        strip = pixels[top : top + step + overlap]
        yield top / image.height, len(strip) / image.height, data_address("png", png_bytes(strip))


def data_address(kind: str, data: bytes) -> str:
    """Give a `data:` address for the bytes of an image, such as a "png"."""
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
