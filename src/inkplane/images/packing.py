"""8-bit pixels into texels, in one pass over the memory."""

import math

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.jit import Vector, inlined, kernel, unsigned
from inkplane.jit.lanes import Lanes, below, load, splat, store, to_float, truncate, vmax, vmin, where_below

_CENTERS = np.arange(16, dtype=np.float32) + 0.5
_CORNER_REACH = math.sqrt(0.5)


def pack_texels(pixels: Array, texels: Array, premultiplied: bool) -> tuple[float, bool]:
    """Fill `texels`, from `new_texels`, with uint8 `pixels` of shape (height, width, 1, 3 or 4), laid out in any way.

    Gives the texture's reach, and whether it is opaque.
    """
    height, width, channels = pixels.shape
    assert pixels.dtype == np.uint8 and channels in (1, 3, 4) and len(texels) >= width * height + 16
    flat = np.ascontiguousarray(pixels).reshape(-1)
    if channels < 4:
        _pack_opaque(flat, channels, texels)
        return _CORNER_REACH, True
    words, farthest = np.require(flat.view(np.uint32), requirements="A"), np.empty(16, np.float32)
    opaque = _pack_with_alpha(words, width, height, premultiplied, texels, _CENTERS, farthest)
    return math.sqrt(farthest.max()), opaque


@kernel
def _pack_opaque(levels: Vector[np.uint8], channels: int, texels: Vector[np.uint32]) -> None:
    if channels == 1:
        for at in range(len(levels)):
            texels[unsigned(at)] = levels[unsigned(at)] * 0x010101 | 0xFF000000
    else:
        for at in range(len(levels) // 3):
            red, green, blue = levels[unsigned(3 * at)], levels[unsigned(3 * at + 1)], levels[unsigned(3 * at + 2)]
            texels[unsigned(at)] = red | green << 8 | blue << 16 | 0xFF000000


@inlined
def unpack(words: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Give the four channels of RGBA8 words, as floats in 0..255."""
    return to_float(words & 255), to_float(words >> 8 & 255), to_float(words >> 16 & 255), to_float(words >> 24)


@inlined
def straightened(red: Lanes, green: Lanes, blue: Lanes, alpha: Lanes) -> Lanes:
    """Give texels from premultiplied channels in 0..255."""
    gain = where_below(alpha, 0.5, 0.0, 255.0 / vmax(alpha, 0.5))
    red, green, blue = vmin(red * gain + 0.5, 255.0), vmin(green * gain + 0.5, 255.0), vmin(blue * gain + 0.5, 255.0)
    return truncate(red) | truncate(green) << 8 | truncate(blue) << 16 | truncate(alpha + 0.5) << 24


@kernel
def _pack_with_alpha(
    words: Vector[np.uint32],
    width: int,
    height: int,
    premultiplied: bool,
    texels: Vector[np.uint32],
    centers: Vector[np.float32],
    farthest: Vector[np.float32],
) -> bool:
    """Gives whether all are opaque, and leaves each lane's squared reach in `farthest`."""
    reach, least_alpha = splat(0.0), splat(255.0)
    for y in range(height):
        down = (abs(y + 0.5 - height / 2) + 0.5) / height
        columns = load(centers, 0)
        for at in range(y * width, (y + 1) * width, 16):  # what runs past a row is overwritten by the next
            if at + 16 <= len(words):
                texel = load(words, at)
            else:  # only the texels have spares to read
                for last in range(at, len(words)):
                    texels[last] = words[last]
                texel = load(texels, at)
            alpha = texel >> 24
            if premultiplied and below(to_float(alpha), 255.0):
                texel = straightened(
                    to_float(texel & 255), to_float(texel >> 8 & 255), to_float(texel >> 16 & 255), to_float(alpha)
                )
            store(texels, at, texel & 0 - (alpha + 255 >> 8))
            across = (vmax(columns - width / 2, width / 2 - columns) + 0.5) * (1 / width)
            shown = where_below(columns, width, to_float(alpha), 0.0)
            reach = vmax(reach, where_below(0.0, shown, across * across + down * down, 0.0))
            least_alpha = vmin(least_alpha, where_below(columns, width, shown, 255.0))
            columns += 16.0
    store(farthest, 0, reach)
    return not below(least_alpha, 255.0)
