"""Masks: (height, width) arrays of flags, for cuts that are easier made in pixels than as geometry."""

import math

import numpy as np

from inkplane.cutting.areas import area_of
from inkplane.inputs.arguments import Array
from inkplane.items.view import View
from inkplane.picture.picture import Picture
from inkplane.surface.surface import Surface


def alphas_of(picture: Picture, size: tuple[int, int], view: View | None = None, ground: str = "transparent") -> Array:
    """Give the alphas, from 0 to 255, of a surface of this size once the picture is drawn over `ground`."""
    surface = Surface(*size, renderer="cpu")
    surface.clear(ground)
    surface.draw(picture, view)
    return np.ascontiguousarray(surface.pixels(format="bgra_premultiplied")[..., 3])


def eroded(mask: Array, across: float, down: float, beyond: bool = True) -> Array:
    """Give only the flags with none but flags within so many pixels. `beyond` is what lies past the mask's edge."""
    for axis, distance in ((1, across), (0, down)):
        reach, span = min(math.ceil(distance), mask.shape[axis]), 1
        mask = np.pad(mask.swapaxes(0, axis), ((reach, reach), (0, 0)), constant_values=beyond)
        while span <= 2 * reach:  # each row stands for `span` of them
            step = min(span, 2 * reach + 1 - span)
            mask, span = mask[:-step] & mask[step:], span + step
        mask = mask.swapaxes(0, axis)
    return mask


def opened(mask: Array, reach: int) -> Array:
    """Give the mask without all that is too narrow for a square of 2 `reach` + 1 pixels."""
    cores = eroded(mask, reach, reach, beyond=False) if mask.any() else mask
    return ~eroded(~cores, reach, reach) if cores.any() else cores


def shares_of(mask: Array, first: Array, stop: Array) -> Array:
    """Give the share that is flagged of each box from the pixels `first` up to `stop`, both (N, 2) as x and y."""
    sums = np.pad(mask.cumsum(0, np.int32).cumsum(1, np.int32), ((1, 0), (1, 0)))
    (left, top), (right, bottom) = first.T, stop.T
    return (sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]) / (stop - first).prod(axis=1)


def bars_in(mask: Array, reach: int) -> Array:
    """Give the mask as `opened` does, and without the knots in which such a square only just fits, as where thin lines
    cross.
    """
    if not mask.any() or not (cores := eroded(mask, reach, reach, beyond=False)).any():
        return np.zeros_like(mask)
    places = np.argwhere(cores)[:, ::-1]
    first, stop = (places - 2 * reach).clip(0), np.minimum(places + 2 * reach + 1, mask.shape[::-1])
    cores[cores] = shares_of(cores, first, stop) * (stop - first).prod(axis=1) > 2 * reach
    return ~eroded(~cores, reach, reach)


def rectangles_of(mask: Array) -> Array:
    """Give the flagged pixels as an area, with a ring for each run of them in a row."""
    rows, columns = np.nonzero(np.diff(np.pad(mask, ((0, 0), (1, 1))), axis=1))
    left, right, top = columns[::2], columns[1::2], rows[::2]
    corners = np.stack([left, top, right, top, right, top + 1, left, top + 1, left, top], axis=1)
    return area_of(list(corners.reshape(-1, 5, 2).astype(float)))
