"""Sprites as a vector format places them."""

from collections.abc import Iterator
from typing import NamedTuple

import PIL.Image

from inkplane.picture.arguments import Array
from inkplane.picture.contents import Contents
from inkplane.picture.items import COS, NEAREST, SAMPLING, SHEAR, SOURCE, Items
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


def matrix_of(items: Items, item: int, origin: tuple[float, ...], scale: float) -> tuple[float, ...]:
    """For an image or text: from the unit square to the page, with (0, 0) at its position."""
    cos, sin, width, height, shear = items.sprites[items.details[item], COS : SHEAR + 1].tolist()
    (x, y), width, height = items.points[items.offsets[item]].tolist(), width * scale, height * scale
    axes = (cos - shear * sin) * width, (sin + shear * cos) * width, -sin * height, cos * height
    return *axes, (x - origin[0]) * scale, (y - origin[1]) * scale


def can_be_written(matrix: tuple[float, ...]) -> bool:
    return all(abs(number) < 1e15 for number in matrix) and abs(matrix[0] * matrix[3] - matrix[1] * matrix[2]) > 1e-6


def placed(images: Images, origin: tuple[float, ...], scale: float) -> Iterator[Placed]:
    contents, items = images.contents, images.contents.items
    for item in images.which.tolist():
        row, (a, b, c, d, x, y) = items.sprites[items.details[item]], matrix_of(items, item, origin, scale)
        if can_be_written(matrix := (a, b, c, d, x - (a + c) / 2, y - (b + d) / 2)):
            color, blend = tuple(items.colors[item].tolist()), contents.styles[items.styles[item]].blend
            yield Placed(contents.sources[int(row[SOURCE])], matrix, color, bool(row[SAMPLING] != NEAREST), blend)


def image_of(sprite: Placed, scale: float) -> PIL.Image.Image:
    """Straight RGBA, tinted but not faded."""
    texture = sprite.source.texture(_DETAIL * scale)
    pixels = rows_of(texture.texels(), *texture.size) * (*sprite.color[:3], 1) + 0.5
    return PIL.Image.frombytes("RGBa", texture.size, pixels.astype("u1").tobytes()).convert("RGBA")
