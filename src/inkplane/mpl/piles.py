"""Markers of one color, in any number. Their order does not matter, so they are counted, and the counts convolved.

depth  of ink: -log(1 - alpha), which adds up where alphas would multiply.
"""

import math
from typing import Any

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.items.transform import Affine, moved
from inkplane.jit import Matrix, kernel, unsigned
from inkplane.jit.lanes import load, splat, store, truncate, vmin
from inkplane.jit.machine import core_count
from inkplane.jit.workers import for_each
from inkplane.mpl.overlay import Window, blend

_OPAQUE = 8.0  # a depth that rounds to an alpha of 255
_STRIP = 64  # pixels, in four vectors that stay in registers


def draw_pile(
    renderer: Any, gc: Any, window: Window, alphas: Array, color: Array, places: Array, affine: Affine, corner: Array
) -> None:
    """Blend a stamp into Agg's pixels at each place, which `affine` takes to those.

    `alphas` are the stamp's, from the bottom up, and `corner` is how far its first lies from the marker's pixel.
    """
    (width, height), (tall, wide) = window.size, alphas.shape
    padded = -(-width // _STRIP) * _STRIP
    counts = np.zeros((height + tall - 1, padded + wide - 1), np.float32)
    _count(
        places, affine, (float(corner[0] + wide - 1 - window.left), float(corner[1] + tall - 1 + window.bottom)), counts
    )
    depths = (-np.log1p(-alphas[::-1, ::-1].clip(0, 1 - math.exp(-_OPAQUE)))).astype(np.float32)
    word = int((color * 255 + 0.5).astype(np.int64) @ (1, 1 << 8, 1 << 16))
    pixels, bands = np.empty((height, padded), np.uint32), core_count()
    for_each(lambda band: _convolve(counts, depths, word, band, bands, pixels), bands)
    blend(renderer, gc, window, np.ascontiguousarray(pixels[:, :width])[..., None].view(np.uint8))


@kernel
def _count(places: Matrix[np.float64], affine: Affine, origin: tuple[float, float], counts: Matrix[np.float32]) -> None:
    for place in places:
        x, y = moved(affine, place[0], place[1])
        column, row = origin[0] + np.floor(x), origin[1] - np.floor(y)
        if 0 <= column < counts.shape[1] and 0 <= row < counts.shape[0]:
            counts[unsigned(row), unsigned(column)] += 1


@kernel
def _convolve(
    counts: Matrix[np.float32], depths: Matrix[np.float32], word: int, first: int, step: int, pixels: Matrix[np.uint32]
) -> None:
    for row in range(first, len(pixels), step):
        for left in range(0, pixels.shape[1], _STRIP):
            a = b = c = d = splat(0.0)
            for down in range(depths.shape[0]):
                at = (row + down) * counts.shape[1] + left
                for across in range(depths.shape[1]):
                    depth, here = depths[down, across], at + across
                    a, b = a + load(counts, here) * depth, b + load(counts, here + 16) * depth
                    c, d = c + load(counts, here + 32) * depth, d + load(counts, here + 48) * depth
            for part, sums in enumerate((a, b, c, d)):
                through = 1 - vmin(sums, splat(_OPAQUE)) * (1 / 1024)
                for _ in range(10):  # to the power of 1,024, which is exp(-depth) within a tenth of a level
                    through = through * through
                store(pixels, row * pixels.shape[1] + left + 16 * part, truncate(255.5 - through * 255) << 24 | word)
