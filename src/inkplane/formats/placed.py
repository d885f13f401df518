"""Sprites and text as a vector format places them."""

from collections.abc import Iterator
from typing import NamedTuple

import PIL.Image

from inkplane.picture.arguments import Array
from inkplane.picture.contents import Contents
from inkplane.picture.items import COS, NEAREST, SAMPLING, SHEAR, SOURCE
from inkplane.picture.texture import TextureSource, rows_of

_DETAIL = 4  # pixels to a page unit, 384 to the inch, for what can be drawn at any size


class Images(NamedTuple):
    contents: Contents
    which: Array


class Placed(NamedTuple):
    source: TextureSource
    matrix: tuple[float, ...]  # a b c d e f: from the unit square, with the image's top at y = 0, to the page
    color: tuple[float, ...]
    smooth: bool
    blend: int


def placed(images: Images, origin: tuple[float, ...], scale: float) -> Iterator[Placed]:
    items = images.contents.items
    for item in images.which.tolist():
        row = items.sprites[items.details[item]].tolist()
        (cos, sin, width, height, shear), (x, y) = row[COS : SHEAR + 1], items.points[items.offsets[item]].tolist()
        a, b, c, d = (
            (cos - shear * sin) * width * scale,
            (sin + shear * cos) * width * scale,
            -sin * height * scale,
            cos * height * scale,
        )
        matrix = a, b, c, d, (x - origin[0]) * scale - (a + c) / 2, (y - origin[1]) * scale - (b + d) / 2
        if all(abs(number) < 1e15 for number in matrix) and abs(a * d - b * c) > 1e-6:
            color = tuple(items.colors[item].tolist())
            yield Placed(
                images.contents.sources[int(row[SOURCE])],
                matrix,
                color,
                row[SAMPLING] != NEAREST,
                images.contents.styles[items.styles[item]].blend,
            )


def image_of(sprite: Placed, scale: float) -> PIL.Image.Image:
    """Straight RGBA, tinted but not faded."""
    texture = sprite.source.texture(_DETAIL * scale)
    pixels = rows_of(texture.texels(), *texture.size) * (*sprite.color[:3], 1) + 0.5
    return PIL.Image.frombytes("RGBa", texture.size, pixels.astype("u1").tobytes()).convert("RGBA")
