"""Cutting an image: texels that cannot be seen are blanked, and those around the rest are cut off."""

import math

import numpy as np
import PIL.Image

from inkplane.cutting.masks import alphas_of, eroded
from inkplane.cutting.pieces import Piece
from inkplane.images.texture import Texture, rows_of
from inkplane.inputs.arguments import Array
from inkplane.items.columns import HEIGHT, NEAREST, SAMPLING, WIDTH
from inkplane.picture.picture import Picture

_DETAIL = 4  # times the size at which it is seen, for a source that can be drawn at any
_MOST_TEXELS = 2048  # a side, to which a coarse image is enlarged so that the cut is sharp


class Photograph(Texture):
    """What is left of a JPEG, and so may be stored as one again."""

    is_photograph = True


def erased_image(piece: Piece, erased: Array, pixel: float) -> list[Piece] | None:
    """Give an image less an area, exactly; None if that takes nothing."""
    if not _has_area(piece) or not (taken := _coverage(piece, erased, pixel)).any():
        return None
    pixels = _pixels_of(piece, pixel)
    # Premultiplied, so that what is all but erased loses its colors too.
    image = PIL.Image.frombytes("RGBA", (pixels.shape[1], pixels.shape[0]), pixels.tobytes()).convert("RGBa")
    method = PIL.Image.Resampling.NEAREST if piece.sprite[SAMPLING] == NEAREST else PIL.Image.Resampling.BILINEAR
    left = 255 - taken[..., None].astype(np.uint16)
    pixels = ((np.asarray(image.resize(taken.shape[::-1], method)) * left + 127) // 255).astype(np.uint8)
    return [piece._replace(source=Texture.from_pixels(pixels, premultiplied=True))] if pixels.any() else []


def image_without(piece: Piece, hidden: Array, pixel: float) -> list[Piece] | None:
    """Give an image less its texels in an area that something else hides; None if there are none."""
    if not _has_area(piece):
        return []
    mask = _coverage(piece, hidden, pixel) == 255
    corners = _on_square(piece, hidden) * mask.shape[::-1]  # deep in a zoom, what shows may be too small for the mask
    columns, rows = corners[((corners >= 0) & (corners < mask.shape[::-1])).all(axis=1)].astype(int).T
    mask[rows, columns] = False
    return blanked(piece, mask, pixel)


def blanked(piece: Piece, hidden: Array, pixel: float) -> list[Piece] | None:
    """Give the same for a mask of any size that lies over the whole image. A rim is left, for filters to read."""
    if not hidden.any() or hidden.all():
        return [] if hidden.any() else None
    pixels = _pixels_of(piece, pixel)
    size = np.array(pixels.shape[1::-1])
    shown = PIL.Image.fromarray(~hidden).convert("F").resize(size.tolist(), PIL.Image.Resampling.BOX)
    hidden = eroded(np.asarray(shown) == 0, *np.maximum(pixel * size / np.hypot(*piece.axes.T), 1).tolist())
    if not hidden.any():
        return None
    columns, rows = (np.flatnonzero(~hidden.all(axis=axis)) for axis in (0, 1))
    first, stop = np.array([columns[0], rows[0]]), np.array([columns[-1], rows[-1]]) + 1
    part = np.s_[first[1] : stop[1], first[0] : stop[0]]
    pixels, is_photograph = pixels[part].copy(), getattr(piece.source, "is_photograph", False)
    pixels[hidden[part]] = 255 if is_photograph else 0  # which has no alpha
    sprite, middle = piece.sprite.copy(), piece.rows + ((first + stop) / 2 / size - 0.5) @ piece.axes
    sprite[[WIDTH, HEIGHT]] *= (stop - first) / size
    source = (Photograph if is_photograph else Texture).from_pixels(pixels)
    return [piece._replace(rows=middle, sprite=sprite, source=source)]


def _has_area(piece: Piece) -> bool:
    with np.errstate(all="ignore"):
        return bool(0 < abs(np.linalg.det(piece.axes)) < math.inf)


def _pixels_of(piece: Piece, pixel: float) -> Array:
    texture = piece.source.texture(_DETAIL / pixel)
    return rows_of(texture.texels(), *texture.size)


def _on_square(piece: Piece, points: Array) -> Array:
    return (points - piece.rows[0]) @ np.linalg.inv(piece.axes) + 0.5


def _coverage(piece: Piece, area: Array, pixel: float) -> Array:
    """Of the image by an area, from 0 to 255: for each texel, or for equal parts of each if they are coarse."""
    size = piece.source.texture(_DETAIL / pixel).size
    wanted = np.minimum(np.hypot(*piece.axes.T) / pixel, _MOST_TEXELS)
    width, height = (np.maximum(wanted // size, 1) * size).astype(int).tolist()
    hole = Picture()
    hole.polygon(_on_square(piece, area) * (width, height))
    return alphas_of(hole, (width, height))
