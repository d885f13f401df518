"""Reading a texture at sixteen places. Colors come out premultiplied, in 0..255.

A place is a whole texel plus a small offset from it, so that float32 still resolves a pixel when
one texel fills the screen.
"""

from typing import NamedTuple

import numpy as np

from inkplane.cpu.layout import Textures
from inkplane.jit import Vector, inlined
from inkplane.jit.lanes import (
    Lanes,
    gather_squares,
    gather_words,
    splat,
    to_float,
    truncate,
    vfloor,
    where_below,
    words_at,
)

Rgba = tuple[Lanes, Lanes, Lanes, Lanes]


class Level(NamedTuple):
    """One mip level: straight RGBA8 words, line by line."""

    texels: Vector[np.uint32]
    width: int
    height: int


@inlined
def level_of(textures: Textures, source: int, level: int) -> Level:
    """One mip level of one of the draw's sources."""
    width, height = textures.levels[source, level, 1], textures.levels[source, level, 2]
    return Level(words_at(textures.levels[source, level, 0], (height + 1) * width + 1), width, height)


@inlined
def within(place: Lanes, count: float) -> Lanes:
    """Clamped to a texel's index. Unlike vmin and vmax, this also makes NaN safe to read at."""
    place = where_below(0.0, place, place, 0.0)
    return where_below(place, count - 1, place, count - 1)


@inlined
def weighed(texels: Lanes, weight: Lanes) -> Rgba:
    """Their colors, times `weight`, in a form that only adds up: `summed` takes it from there."""
    alpha = to_float(texels >> 24) * weight  # green and blue stay where they lie in the word, which saves shifts
    return (
        to_float(texels & 0xFF) * alpha,
        to_float(texels & 0xFF00) * alpha,
        to_float(texels & 0xFF0000) * alpha,
        alpha,
    )


@inlined
def plus(total: Rgba, texels: Lanes, weight: Lanes) -> Rgba:
    """More texels added to what `weighed` gave."""
    red, green, blue, alpha = weighed(texels, weight)
    return total[0] + red, total[1] + green, total[2] + blue, total[3] + alpha


@inlined
def summed(total: Rgba) -> Rgba:
    """The color that `weighed` texels come to."""
    return total[0] * (1 / 255), total[1] * (2.0**-8 / 255), total[2] * (2.0**-16 / 255), total[3]


@inlined
def colors_of(texels: Lanes) -> Rgba:
    """Those of single texels."""
    return summed(weighed(texels, splat(1.0)))


@inlined
def nearest(level: Level, u: Lanes, v: Lanes) -> Rgba:
    """The colors at these whole texel indices, which are clamped to the level."""
    column, row = truncate(within(u, level.width)), truncate(within(v, level.height))
    return colors_of(gather_words(level.texels, row * level.width + column))


@inlined
def mix(a: Rgba, b: Rgba, share: Lanes) -> Rgba:
    """The color that is `share` of the way from `a` to `b`."""
    return (
        a[0] + (b[0] - a[0]) * share,
        a[1] + (b[1] - a[1]) * share,
        a[2] + (b[2] - a[2]) * share,
        a[3] + (b[3] - a[3]) * share,
    )


@inlined
def _between(whole: float, offset: Lanes, count: int) -> tuple[Lanes, Lanes]:
    """The texel before a place, and the share of the one after it. Past the edge, the edge texel alone."""
    offset -= 0.5
    before = vfloor(offset)
    index = within(before + whole, count)
    share = where_below(index, count - 1, where_below(before + whole, 0.0, 0.0, offset - before), 0.0)
    return truncate(index), share


@inlined
def bilinear(level: Level, whole_u: float, u: Lanes, whole_v: float, v: Lanes) -> Rgba:
    """The filtered colors at (whole_u + u, whole_v + v), in texels. The parts are apart to keep their digits."""
    column, across = _between(whole_u, u, level.width)
    row, down = _between(whole_v, v, level.height)
    top_left, top_right, bottom_left, bottom_right = gather_squares(
        level.texels, row * level.width + column, level.width
    )
    lower_right = across * down
    upper_right, lower_left = across - lower_right, down - lower_right
    total = plus(weighed(top_left, 1.0 - down - upper_right), top_right, upper_right)
    return summed(plus(plus(total, bottom_left, lower_left), bottom_right, lower_right))
