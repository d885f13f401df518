"""From counts to colors.

tone   from 0, for the least that any pixel holds, to 255 for the most.
level  a count's class: the count itself below 4,096, and above that the first 12 bits of its logarithm.
"""

import colorsys
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from inkplane.density.columns import Counted
from inkplane.inputs.arguments import Array
from inkplane.inputs.color import any_colors
from inkplane.jit import Matrix, Vector, inlined, kernel, single, unsigned
from inkplane.jit.lanes import highest_bit

HOWS = "equalize", "log", "linear"
_RAMP = "#8ec5e8", "#3b7fc4", "#24368f", "#1a0b3d"  # its first color still shows on white
_CATEGORIES = "#e6342a", "#2672d9", "#2aa846", "#9a45c9", "#f58a07", "#14b1b8", "#e354a8", "#8a5a2b", "#b5b80f", "#666"
_FAINTEST = 0.25  # the alpha of tone 0, where hue tells the category
_BITS = 11
_LEVELS = 53 << _BITS
_MOST_MEANS = 2**16  # in a piece, that are sorted to equalize them


def colors_of(given: Any, categories: int | None) -> Array:
    """Give straight RGBA from 0 to 1: one for each category, or without those one for each tone."""
    if callable(given):  # a colormap
        is_listed = categories and categories <= getattr(given, "N", 256) < 256
        given = np.asarray(
            given(np.arange(categories or 0) if is_listed else np.linspace(0, 1, categories or 256)), float
        )
    elif given is None and (categories or 0) > len(_CATEGORIES):
        given = [
            colorsys.hsv_to_rgb(number * 0.618, 0.85, 0.9 - number % 3 * 0.15) for number in range(categories or 0)
        ]
    colors = any_colors((_CATEGORIES if categories else _RAMP) if given is None else given, "colors")
    if len(colors) < (categories or 1):
        raise ValueError(f"colors must have {categories or 1} or more, not {len(colors)}")
    if categories:
        return colors[:categories]
    places = np.linspace(0, 1, 256), np.linspace(0, 1, len(colors))
    ramp = np.stack([np.interp(*places, channel) for channel in colors.T], axis=1)
    ramp[:, 3] *= np.linspace(_FAINTEST, 1, 256) if len(colors) == 1 else 1
    return ramp


def spread_out(counted: Counted, radius: int) -> Counted:
    """Give counts in which each pixel has all that lies within a radius of it.

    The result is that much smaller on each side.
    """

    def summed(grid: Array) -> Array:
        height, width = grid.shape[0] - 2 * radius, grid.shape[1] - 2 * radius
        row, total, reach = grid[:, radius:-radius].copy(), np.zeros((height, width, grid.shape[2]), grid.dtype), 0
        for down in range(radius, -1, -1):  # rows of the disc grow toward its middle
            while reach < math.isqrt(radius * (radius + 1) - down * down):
                reach += 1
                row += grid[:, radius - reach :][:, :width]
                row += grid[:, radius + reach :][:, :width]
            for top in {radius - down, radius + down}:
                total += row[top : top + height]
        return total

    return (
        Counted(summed(counted.counts), None if counted.sums is None else summed(counted.sums)) if radius else counted
    )


class Tones:
    """One scale for all the pieces of a picture."""

    def __init__(self, pieces: Iterable[Counted], how: str) -> None:
        pixels, means, weights = np.zeros(_LEVELS, np.int64), [], []
        for piece in pieces:
            if piece.sums is None:
                _count_levels(_cells_of(piece), pixels)
            elif len(own := _means_of(piece)[1]):
                step = -(-len(own) // _MOST_MEANS)
                means.append(np.r_[own.min(), own.max(), own[::step]])
                weights.append(np.r_[0, 0, np.full(len(means[-1]) - 2, step)])
        self._how, self._of_level = how, np.zeros(_LEVELS, np.uint8)
        if means:
            self._values, which = np.unique(np.concatenate(means), return_inverse=True)
            self._below = np.bincount(which, np.concatenate(weights)).cumsum()
        else:
            levels = np.flatnonzero(pixels[1:]) + 1
            shifts = np.maximum((levels >> _BITS) - 1, 0)
            self._values, self._below = (levels - (shifts << _BITS)) * 2.0**shifts, pixels[levels].cumsum()
            self._of_level[levels] = self._tones_of(self._values)

    def _tones_of(self, values: Array) -> Array:
        if len(self._values) < 2:
            return np.full(len(values), 255, np.uint8)
        least, ends = self._values[0], self._values[[0, -1]]
        if self._how == "equalize":
            values, ends = np.interp(values, self._values, self._below), self._below[[0, -1]]
        elif self._how == "log":
            values, ends = (
                np.log(each) if least > 0 else np.log1p(each - least) for each in (values.clip(least), ends)
            )
        with np.errstate(all="ignore"):
            return (
                np.nan_to_num((values - ends[0]) / (ends[1] - ends[0]) * 255 + 0.5, nan=255)
                .clip(0, 255)
                .astype(np.uint8)
            )

    def shade(self, piece: Counted, colors: Array, by_category: bool, texels: Array) -> None:
        """Write a piece's pixels, as RGBA words with straight alpha."""
        if by_category:
            _mix(_cells_of(piece), self._of_level, np.ascontiguousarray(colors, np.float32), texels)
            return
        levels = (colors * 255 + 0.5).astype(np.uint8)
        words = np.ascontiguousarray(levels * (levels[:, 3:] > 0)).view(np.uint32)[:, 0].copy()
        if piece.sums is None:
            _look_up(_cells_of(piece)[:, 0], self._of_level, words, texels)
        else:
            filled, means = _means_of(piece)
            texels[:] = 0
            texels[filled] = words[self._tones_of(means)]


def _cells_of(piece: Counted) -> Array:
    counts = piece.counts if piece.counts.dtype == np.uint32 else piece.counts.clip(0, 2**32 - 1).astype(np.uint32)
    return np.ascontiguousarray(counts).reshape(-1, counts.shape[2])


def _means_of(piece: Counted) -> tuple[Array, Array]:
    assert piece.sums is not None
    filled = np.flatnonzero(piece.counts)
    return filled, np.nan_to_num(piece.sums.reshape(-1)[filled] / piece.counts.reshape(-1)[filled])


@inlined
def _level_of(count: int) -> int:
    shift = max(highest_bit(np.uint64(count)) - _BITS, 0)
    return unsigned((shift << _BITS) + (count >> shift))


@inlined
def _total_of(cells: Matrix[np.uint32], pixel: int) -> int:
    total = np.int64(cells[pixel, 0])
    for category in range(1, cells.shape[1]):
        total += cells[pixel, unsigned(category)]
    return total  # type: ignore[return-value]


@kernel
def _count_levels(cells: Matrix[np.uint32], pixels: Vector[np.int64]) -> None:
    for pixel in range(len(cells)):
        total = _total_of(cells, pixel)
        # Empty pixels are counted among the last levels, which no count reaches, so that they form no chain.
        pixels[_level_of(total) if total else unsigned(_LEVELS - 1 - (pixel & 7))] += 1
    for level in range(_LEVELS - 8, _LEVELS):
        pixels[level] = 0


@kernel
def _look_up(
    counts: Vector[np.uint32], tones: Vector[np.uint8], words: Vector[np.uint32], out: Vector[np.uint32]
) -> None:
    for pixel in range(len(counts)):
        out[pixel] = words[tones[_level_of(np.int64(counts[pixel]))]] * (counts[pixel] > 0)  # type: ignore[arg-type]


@kernel
def _mix(cells: Matrix[np.uint32], tones: Vector[np.uint8], colors: Matrix[np.float32], out: Vector[np.uint32]) -> None:
    for pixel in range(len(cells)):
        total, word = _total_of(cells, pixel), 0
        red = green = blue = alpha = single(0)
        for category in range(cells.shape[1] if total else 0):
            color = colors[unsigned(category)]
            share = single(cells[pixel, unsigned(category)]) * color[3]
            red, green, blue, alpha = (
                red + color[0] * share,
                green + color[1] * share,
                blue + color[2] * share,
                alpha + share,
            )
        if alpha > 0:
            level = int(alpha / single(total) * (255 * _FAINTEST + (1 - _FAINTEST) * tones[_level_of(total)]) + 0.5)
            scale = single(255) / alpha
            word = int(red * scale + 0.5) | int(green * scale + 0.5) << 8 | int(blue * scale + 0.5) << 16
            word = word | level << 24 if level else 0
        out[pixel] = word
