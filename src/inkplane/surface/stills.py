"""A picture or an image as a PNG, for the end of a notebook's cell."""

import math

from inkplane.images.image import Image
from inkplane.images.still import png_of
from inkplane.images.textured import HasTexture, texture_of, unit_of
from inkplane.items.view import View
from inkplane.picture.picture import Picture
from inkplane.surface.access import show_only
from inkplane.surface.encode import png_bytes
from inkplane.surface.surface import Surface

_NATURAL = 32, 1000  # a picture whose longer side is between these is taken to be in pixels
_FITTED = 800, 600
_MARGIN = 8
_LONGEST_IMAGE = 2048  # the PNG is kept in the notebook's file


def as_picture(image: HasTexture) -> Picture:
    """Give an image as a picture, with its top left corner at (0, 0), at its size in units."""
    picture, (width, height), (across, down) = Picture(), texture_of(image).size, unit_of(image)
    picture.sprites(image, [(width * across / 2, height * down / 2)])
    return picture


@png_of.register
def _picture_png(picture: Picture) -> bytes:
    """All its ink on white: at zoom 1 if that gives a sensible size, and otherwise fitted."""
    from inkplane.picture.fitting import bounds_at, fitted, has_screen_sizes

    left, top, right, bottom = picture.bounds or (0, 0, 0, 0)
    natural = _NATURAL[0] <= max(right - left, bottom - top) <= _NATURAL[1] and not has_screen_sizes(picture)
    zoom = 1 if natural else (fitted([picture], _FITTED) or View()).zoom
    left, top, right, bottom = bounds_at([picture], zoom) or (0, 0, 0, 0)
    width, height = (math.ceil(min(side * zoom, _NATURAL[1])) + 2 * _MARGIN for side in (right - left, bottom - top))
    center = left / 2 + right / 2, top / 2 + bottom / 2
    if natural:  # its pixels stay on the grid
        center = round(center[0] - width / 2) + width / 2, round(center[1] - height / 2) + height / 2
    return png_bytes(show_only(Surface(width, height), picture, View(center, zoom), "white").pixels())


@png_of.register
def _image_png(image: Image) -> bytes:
    surface = Surface(*image.size, scale=min(_LONGEST_IMAGE / max(image.size), 1))
    surface.draw(as_picture(image))
    return png_bytes(surface.pixels())
