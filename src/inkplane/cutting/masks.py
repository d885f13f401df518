"""Masks: (height, width) arrays of flags, for cuts that are easier made in pixels than as geometry."""

import math

import numpy as np

from inkplane.cutting.areas import area_of
from inkplane.picture.arguments import Array
from inkplane.picture.picture import Picture
from inkplane.picture.view import View
from inkplane.surface.surface import Surface


def alphas_of(picture: Picture, size: tuple[int, int], view: View | None = None, ground: str = "transparent") -> Array:
    """The alphas, from 0 to 255, of a surface of this size once the picture is drawn over `ground`."""
    surface = Surface(*size, renderer="cpu")
    surface.clear(ground)
    surface.draw(picture, view)
    return np.ascontiguousarray(surface.pixels(format="bgra_premultiplied")[..., 3])


def eroded(mask: Array, across: float, down: float, beyond: bool = True) -> Array:
    """Only the flags with none but flags within so many pixels. `beyond` is what lies past the mask's edge."""
    for axis, distance in ((1, across), (0, down)):
        reach, span = min(math.ceil(distance), mask.shape[axis]), 1
        mask = np.pad(mask.swapaxes(0, axis), ((reach, reach), (0, 0)), constant_values=beyond)
        while span <= 2 * reach:  # each row stands for `span` of them
            step = min(span, 2 * reach + 1 - span)
            mask, span = mask[:-step] & mask[step:], span + step
        mask = mask.swapaxes(0, axis)
    return mask


def opened(mask: Array, reach: int) -> Array:
    """Without all that is too narrow for a square of 2 `reach` + 1 pixels."""
    cores = eroded(mask, reach, reach, beyond=False) if mask.any() else mask
    return ~eroded(~cores, reach, reach) if cores.any() else cores


def rectangles_of(mask: Array) -> Array:
    """The flagged pixels as an area, with a ring for each run of them in a row."""
    rows, columns = np.nonzero(np.diff(np.pad(mask, ((0, 0), (1, 1))), axis=1))
    left, right, top = columns[::2], columns[1::2], rows[::2]
    corners = np.stack([left, top, right, top, right, top + 1, left, top + 1, left, top], axis=1)
    return area_of(list(corners.reshape(-1, 5, 2).astype(float)))
