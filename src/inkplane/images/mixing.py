"""Texels from a layer's pixels: as they are, under a mask, or with their colors blended with a backdrop's."""

from typing import NamedTuple

import numpy as np

from inkplane.images.packing import straightened, unpack
from inkplane.images.texture import Texture
from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, Vector, inlined, kernel, unsigned
from inkplane.jit.lanes import (
    Lanes,
    below,
    load,
    reserve,
    splat,
    store,
    to_float,
    truncate,
    vabs,
    vmax,
    vmin,
    vsqrt,
    where_below,
    words_at,
)
from inkplane.jit.workers import share_out

# The ways to mix. The blends have their places in `BLENDS`, of items/effects.py.
AS_IT_IS, MASKED, _, _SCREEN, _OVERLAY, _DARKEN, _LIGHTEN, _DODGE, _BURN, _HARD_LIGHT = range(10)
_SOFT_LIGHT, _DIFFERENCE, _EXCLUSION, _HUE, _SATURATION, _COLOR, _LUMINOSITY = range(10, 17)
_ROWS_A_JOB = 32
_PIXELS_A_WORKER = 100_000  # some 50 microseconds
_TINY = 1e-9
Rgb = tuple[Lanes, Lanes, Lanes]


class Pixels(NamedTuple):
    """A box of RGBA8 words in memory that someone else keeps alive, with a vector's worth to spare at its end."""

    address: int
    stride: int
    width: int
    height: int


class Mix(NamedTuple):
    """All three have one size, and `other` is premultiplied. So is `source`, but for a blend, where it is texels."""

    source: Pixels
    other: Pixels
    way: int
    out: Texture


def mix_all(mixes: list[Mix], threads: int) -> None:
    """Fill each one's texture."""
    jobs = [
        (*source, *other[:2], way, out.texels().ctypes.data, top)
        for source, other, way, out in mixes
        for top in range(0, source.height, _ROWS_A_JOB)
    ]
    if jobs:
        table, pixels = np.array(jobs, np.int64), sum(each.source.width * each.source.height for each in mixes)
        workers = min(threads, 1 + pixels // _PIXELS_A_WORKER)
        share_out(lambda _, tickets: _mix(table, np.empty(16, np.uint32), tickets), workers)


@inlined
def store_some(out: Array, at: int, count: int, words: Lanes, spare: Array) -> None:
    """Write a vector of words, but only the first `count` if that is fewer."""
    if count >= 16:
        store(out, at, words)
    else:
        store(spare, 0, words)
        for lane in range(count):
            out[unsigned(at + lane)] = spare[lane]


@kernel
def _mix(jobs: Matrix[np.int64], spare: Vector[np.uint32], tickets: Vector[np.int64]) -> bool:
    while True:
        number = reserve(tickets, 1)
        if number >= len(jobs):
            return True
        job = jobs[number]
        stride, width, height, other_stride, way, top = job[1], job[2], job[3], job[5], job[6], job[8]
        source, other = words_at(job[0], stride * height + 16), words_at(job[4], other_stride * height + 16)
        out = words_at(job[7], width * height)
        for y in range(top, min(top + _ROWS_A_JOB, height)):
            for x in range(0, width, 16):
                words = load(source, y * stride + x)
                if way > MASKED:
                    words = _blended(words, load(other, y * other_stride + x), way)
                else:
                    words = _masked(words, to_float(load(other, y * other_stride + x) >> 24) if way else splat(255.0))
                store_some(out, y * width + x, width - x, words, spare)


@inlined
def _masked(words: Lanes, mask: Lanes) -> Lanes:
    red, green, blue, alpha = unpack(words)
    share = mask * (1 / 255)
    return straightened(red * share, green * share, blue * share, alpha * share)


@inlined
def _blended(texels: Lanes, behind: Lanes, way: int) -> Lanes:
    red, green, blue, alpha = unpack(texels)
    if not below(0.0, alpha):
        return texels
    source, under = (red * (1 / 255), green * (1 / 255), blue * (1 / 255)), unpack(behind)
    gain, share = 1.0 / vmax(under[3], 1.0), under[3] * (1 / 255)
    backdrop = vmin(under[0] * gain, 1.0), vmin(under[1] * gain, 1.0), vmin(under[2] * gain, 1.0)
    if way >= _HUE:
        mixed = _as_a_whole(backdrop, source, way)
    else:
        mixed = (
            _each(backdrop[0], source[0], way),
            _each(backdrop[1], source[1], way),
            _each(backdrop[2], source[2], way),
        )
    words = _level(source[0], mixed[0], share) | _level(source[1], mixed[1], share) << 8
    return (words | _level(source[2], mixed[2], share) << 16 | texels & 0xFF000000) & 0 - ((texels >> 24) + 255 >> 8)


@inlined
def _level(source: Lanes, mixed: Lanes, share: Lanes) -> Lanes:
    return truncate(vmin(vmax(source + (mixed - source) * share, 0.0), 1.0) * 255.0 + 0.5)


@inlined
def _hard_light(under: Lanes, over: Lanes) -> Lanes:
    return where_below(0.5, over, 1.0 - (1.0 - under) * (2.0 - over * 2.0), under * over * 2.0)


@inlined
def _each(under: Lanes, over: Lanes, way: int) -> Lanes:
    if way == _SCREEN:
        return under + over - under * over
    if way == _OVERLAY:
        return _hard_light(over, under)
    if way == _DARKEN:
        return vmin(under, over)
    if way == _LIGHTEN:
        return vmax(under, over)
    if way == _DODGE:
        return vmin(under / vmax(1.0 - over, _TINY), 1.0)
    if way == _BURN:
        return 1.0 - vmin(where_below(under, 1 - 1e-6, 1.0 - under, 0.0) / vmax(over, _TINY), 1.0)
    if way == _HARD_LIGHT:
        return _hard_light(under, over)
    if way == _SOFT_LIGHT:
        lighter = where_below(0.25, under, vsqrt(under), ((under * 16.0 - 12.0) * under + 4.0) * under)
        return under + (over * 2.0 - 1.0) * where_below(0.5, over, lighter - under, under * (1.0 - under))
    return vabs(under - over) if way == _DIFFERENCE else under + over - under * over * 2.0


@inlined
def _luminosity(color: Rgb) -> Lanes:
    return color[0] * 0.3 + color[1] * 0.59 + color[2] * 0.11


@inlined
def _extremes(color: Rgb) -> tuple[Lanes, Lanes]:
    return vmin(vmin(color[0], color[1]), color[2]), vmax(vmax(color[0], color[1]), color[2])


@inlined
def _as_a_whole(under: Rgb, over: Rgb, way: int) -> Rgb:
    """The hue of one color, with the saturation of one and the luminosity of one, brought back into range."""
    hue, rich = over if way in (_HUE, _COLOR) else under, over if way in (_SATURATION, _COLOR) else under
    (low, high), (least, most) = _extremes(hue), _extremes(rich)
    light, middle = _luminosity(over if way == _LUMINOSITY else under), _luminosity(hue)
    gain = where_below(high - low, 1e-5, 0.0, (most - least) / vmax(high - low, _TINY))
    gain = vmin(gain, vmin(light / vmax(middle - low, _TINY), (1.0 - light) / vmax(high - middle, _TINY)))
    return light + (hue[0] - middle) * gain, light + (hue[1] - middle) * gain, light + (hue[2] - middle) * gain
