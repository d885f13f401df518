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
    below,
    bits_of,
    floats_of,
    gather_squares,
    gather_words,
    least,
    load_rows,
    pick_lanes,
    splat,
    to_float,
    truncate,
    vfloor,
    vmax,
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
    """Give one mip level of one of the draw's sources."""
    width, height = textures.levels[source, level, 1], textures.levels[source, level, 2]
    return Level(words_at(textures.levels[source, level, 0], (height + 1) * width + 16), width, height)


@inlined
def within(place: Lanes, count: float) -> Lanes:
    """Give places clamped to a texel's index. Unlike vmin and vmax, this also makes NaN safe to read at."""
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
    """Give a total that `weighed` began, with more texels added."""
    red, green, blue, alpha = weighed(texels, weight)
    return total[0] + red, total[1] + green, total[2] + blue, total[3] + alpha


@inlined
def summed(total: Rgba) -> Rgba:
    """Give the color that `weighed` texels come to."""
    return total[0] * (1 / 255), total[1] * (2.0**-8 / 255), total[2] * (2.0**-16 / 255), total[3]


@inlined
def colors_of(texels: Lanes) -> Rgba:
    """Give those of single texels."""
    return summed(weighed(texels, splat(1.0)))


@inlined
def nearest(level: Level, u: Lanes, v: Lanes) -> Rgba:
    """Give the colors at these whole texel indices, which are clamped to the level."""
    column, row = truncate(within(u, level.width)), truncate(within(v, level.height))
    return colors_of(gather_words(level.texels, row * level.width + column))


@inlined
def mix(a: Rgba, b: Rgba, share: Lanes) -> Rgba:
    """Give the color that is `share` of the way from `a` to `b`."""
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
    return index, share


@inlined
def filtered(squares: Rgba, across: Lanes, down: Lanes) -> Rgba:
    """Give the colors that lie so far across and down squares of four texels, whose words come in reading order."""
    top_left, top_right, bottom_left, bottom_right = squares
    lower_right = across * down
    upper_right, lower_left = across - lower_right, down - lower_right
    total = plus(weighed(top_left, 1.0 - down - upper_right), top_right, upper_right)
    return summed(plus(plus(total, bottom_left, lower_left), bottom_right, lower_right))


@inlined
def _window_of(level: Level, column: Lanes, row: Lanes) -> tuple[int, Lanes]:
    """Where a square of four by four texels starts that holds all of these, or -1; and their places in it."""
    left, top = least(column), least(row)
    column, row = column - left, row - top
    fits = not below(3.0, vmax(column, row)) and top + 4 <= level.height
    return int(top) * level.width + int(left) if fits else -1, truncate(row * 4.0 + column)


@inlined
def _picked(level: Level, first: int, places: Lanes) -> Lanes:
    return bits_of(pick_lanes(floats_of(load_rows(level.texels, first, level.width)), places))


@inlined
def _squares(level: Level, column: Lanes, row: Lanes, is_block: bool) -> Rgba:
    """A block that is not shrunk mostly lies in one window, and picking from that is far quicker than gathering."""
    if is_block:
        first, places = _window_of(level, column, row)
        if first >= 0:
            above = _picked(level, first, places), _picked(level, first + 1, places)
            return (
                above[0],
                above[1],
                _picked(level, first + level.width, places),
                _picked(level, first + level.width + 1, places),
            )
    return gather_squares(level.texels, truncate(row) * level.width + truncate(column), level.width)


@inlined
def bilinear(level: Level, whole_u: float, u: Lanes, whole_v: float, v: Lanes, is_block: bool) -> Rgba:
    """Give the filtered colors at (whole_u + u, whole_v + v), in texels. The parts are apart to keep their digits.

    `is_block` says that the places are likely to lie within four texels of each other.
    """
    column, across = _between(whole_u, u, level.width)
    row, down = _between(whole_v, v, level.height)
    return filtered(_squares(level, column, row, is_block), across, down)


@inlined
def texels_at(level: Level, column: Lanes, row: Lanes) -> Lanes:
    """Give those at a block's whole indices, which are clamped to the level."""
    column, row = within(column, level.width), within(row, level.height)
    first, places = _window_of(level, column, row)
    if first >= 0:
        return _picked(level, first, places)
    return gather_words(level.texels, truncate(row) * level.width + truncate(column))


@inlined
def repeated(level: Level, u: Lanes, v: Lanes) -> Rgba:
    """Give the filtered colors of a level that repeats, at a block's places in its unit square."""
    u, v = u * level.width - 0.5, v * level.height - 0.5
    column, row = vfloor(u), vfloor(v)
    across, down = u - column, v - row
    column = within(where_below(column, 0.0, level.width, column), level.width)
    row = within(where_below(row, 0.0, level.height, row), level.height)
    if below(column, level.width - 1) & below(row, level.height - 1) == 0xFFFF:
        return filtered(_squares(level, column, row, True), across, down)
    left, right = truncate(column), truncate(where_below(column, level.width - 1, column + 1.0, 0.0))
    top, bottom = (
        truncate(row) * level.width,
        truncate(where_below(row, level.height - 1, row + 1.0, 0.0)) * level.width,
    )
    above = gather_words(level.texels, top + left), gather_words(level.texels, top + right)
    under = gather_words(level.texels, bottom + left), gather_words(level.texels, bottom + right)
    return filtered((above[0], above[1], under[0], under[1]), across, down)
