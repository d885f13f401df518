"""Sprites as a vector format places them."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol, TypeGuard

import PIL.Image

from inkplane.formats.vector.figures import Shading
from inkplane.images.jpeg import Jpeg, jpeg_bytes
from inkplane.images.texture import TextureSource, rows_of
from inkplane.inputs.arguments import Array
from inkplane.items.columns import COS, NEAREST, SAMPLING, SHEAR, SOURCE, Items
from inkplane.items.contents import Contents
from inkplane.items.style import NORMAL
from inkplane.items.traits import table_of
from inkplane.items.transform import IDENTITY
from inkplane.showing.effects import Composite, Vectors

# For each of EXIF's orientations but the first: from a stored JPEG's unit square to the one that is shown.
_ORIENTATIONS = {
    2: (-1, 0, 0, 1, 1, 0),
    3: (-1, 0, 0, -1, 1, 1),
    4: (1, 0, 0, -1, 0, 1),
    5: (0, 1, 1, 0, 0, 0),
    6: (0, 1, -1, 0, 1, 0),
    7: (0, -1, -1, 0, 1, 1),
    8: (0, -1, 1, 0, 0, 1),
}
_DETAIL = 4  # pixels to a page unit, 384 to the inch, for what can be drawn at any size


class PdfPageSource(TextureSource, Protocol):
    """An image's source that is a page of a stored PDF, so that a writer may take the page in place of its pixels."""

    assets: Any  # the document's
    asset: Any  # which of them
    index: int  # of the page


class Images(NamedTuple):
    """A run of image items, by their indices in a picture."""

    contents: Contents
    which: Array


class Placed(NamedTuple):
    """One image, with the matrix that puts it on the page."""

    source: TextureSource
    matrix: tuple[float, ...]  # a b c d e f: from the unit square, with the image's top at y = 0, to the page
    color: tuple[float, ...]
    smooth: bool
    blend: int
    item: int  # in its picture


def matrix_of(items: Items, item: int, origin: tuple[float, ...], scale: float) -> tuple[float, ...]:
    """Give the matrix of an image or a text, from the unit square to the page, with (0, 0) at its position."""
    cos, sin, width, height, shear = table_of(items, items.shapes[item])[items.details[item], COS : SHEAR + 1].tolist()
    (x, y), width, height = items.points[items.offsets[item]].tolist(), width * scale, height * scale
    axes = (cos - shear * sin) * width, (sin + shear * cos) * width, -sin * height, cos * height
    return *axes, (x - origin[0]) * scale, (y - origin[1]) * scale


def can_be_written(matrix: tuple[float, ...]) -> bool:
    """Are its numbers small enough for a viewer, and does it leave any area?"""
    return all(abs(number) < 1e15 for number in matrix) and abs(matrix[0] * matrix[3] - matrix[1] * matrix[2]) > 1e-6


def placed(images: Images, origin: tuple[float, ...], scale: float) -> Iterator[Placed]:
    """Give each of these images on the page, bottom first, leaving out those whose matrix cannot be written."""
    contents, items = images.contents, images.contents.items
    for item in images.which.tolist():
        row, (a, b, c, d, x, y) = items.sprites[items.details[item]], matrix_of(items, item, origin, scale)
        if can_be_written(matrix := (a, b, c, d, x - (a + c) / 2, y - (b + d) / 2)):
            color, blend = tuple(items.colors[item].tolist()), contents.styles[items.styles[item]].blend
            yield Placed(contents.sources[int(row[SOURCE])], matrix, color, bool(row[SAMPLING] != NEAREST), blend, item)


def image_of(sprite: Placed, scale: float) -> PIL.Image.Image:
    """Give its pixels as straight RGBA, fine enough for `scale`. They have its tint, but not its opacity."""
    texture = sprite.source.texture(_DETAIL * scale)
    pixels = rows_of(texture.texels(), *texture.size)
    if sprite.color[:3] != (1, 1, 1):
        pixels = (pixels * (*sprite.color[:3], 1) + 0.5).astype("u1")
    return PIL.Image.frombytes("RGBA", texture.size, pixels.tobytes())


def is_pdf_page(source: TextureSource) -> TypeGuard[PdfPageSource]:
    """Is this image's source a page of a document's PDF? Asking imports no PDF library."""
    return hasattr(source, "assets")


def jpeg_of(sprite: Placed, scale: float) -> Jpeg | None:
    """Give an image that is a document's JPEG, or a part of one, as a JPEG in grey or RGB without its metadata; else
    None.
    """
    source: Any = sprite.source
    if hasattr(source, "jpeg"):
        return jpeg if (jpeg := source.jpeg()) and jpeg.mode in ("RGB", "L") else None
    if getattr(source, "is_photograph", False):
        return Jpeg(jpeg_bytes(image_of(sprite, scale)), source.size, "RGB")
    return None


def orienting(jpeg: Jpeg | None) -> str:
    """Give the six numbers of the matrix that turns a JPEG's unit square upright; empty if it needs none."""
    return " ".join(map(str, _ORIENTATIONS.get(jpeg.orientation if jpeg else 1, ())))


def tile_of(shading: Shading) -> Placed:
    """Give a pattern's image, in its unit square."""
    assert shading.image
    return Placed(shading.image, IDENTITY, shading.stops[0][1:], True, NORMAL, -1)


def vectors_of(sprite: Placed) -> Vectors | None:
    """Give what an image stands for, if that is a layer with an effect which the format can say."""
    return sprite.source.vectors if isinstance(sprite.source, Composite) else None
