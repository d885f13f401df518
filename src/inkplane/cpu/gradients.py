"""A gradient's or a pattern's colors in one tile.

ramp  a gradient as the tile sees it: (u, v) at its corner and their slopes, and only the stops that it needs.
      For a pattern, (u, v) is brought back near the origin by whole periods, while it is still in float64.
"""

import math
from typing import NamedTuple

import numpy as np

from inkplane.cpu.images.sampling import Level, level_of, mix, repeated, texels_at
from inkplane.cpu.layout import BLOCK_X, BLOCK_Y, GRID, LANE_X, LANE_Y, TILE, Draw, Textures
from inkplane.images.packing import unpack
from inkplane.images.texture import MAX_LEVELS
from inkplane.inputs.arguments import Array
from inkplane.items.columns import (
    FIRST_STOP,
    GRADIENT_A,
    GRADIENT_X,
    GRADIENT_Y,
    LINEAR,
    PATTERN,
    RAMP,
    STOP_COUNT,
    STOP_FIELDS,
)
from inkplane.items.transform import Affine, composed, matrix_at, moved
from inkplane.jit import helper, inlined, signed, single, unsigned
from inkplane.jit.lanes import Lanes, load, splat, vfloor, vmax, vmin, vsqrt

_SHARPEST = 1e-7  # of the gradient's length: the narrowest step between two stops

Rgba = tuple[float, float, float, float]
Step = tuple[float, float, float, float, float, float]  # its start, one over its length, and its change of color
_NO_COLOR, _NO_STEP = (single(0),) * 4, (single(0),) * 6


class Ramp(NamedTuple):
    kind: int
    u: tuple[float, float, float]  # at the corner, and for each pixel across and down
    v: tuple[float, float, float]
    first: int  # stops, in the items' `numbers`; or a pattern's source
    last: int
    depth: float  # a pattern's, among its mip levels; -1 if its texels lie on the pixels
    color: Rgba  # of the first of those stops
    step: Step  # from that one to the next, which is all that most tiles need


@inlined
def _tamed(value: float) -> float:
    return single(min(max(value, -1e15), 1e15) if value == value else 0.0)


@inlined
def _depth_of(full: Level, affine: Affine) -> float:
    a, c, u = affine[0] * full.width, affine[2] * full.width, affine[4] * full.width
    b, d, v = affine[1] * full.height, affine[3] * full.height, affine[5] * full.height
    if abs(a - 1) + abs(b) + abs(c) + abs(d - 1) < 1e-6 and abs(u - np.rint(u)) + abs(v - np.rint(v)) < 1e-4:
        return -1.0
    shrink = math.sqrt(max(a * a + c * c, b * b + d * d))
    return min(math.log2(shrink), MAX_LEVELS - 0.001) if shrink > 1 + 1e-6 else 0.0


@helper
def ramp_in(draw: Draw, gradient: int, column: int, row: int) -> Ramp:
    """Give a gradient as one tile sees it, for `colors_in`."""
    frame, own, numbers = draw.frame, draw.items.gradients[gradient], draw.items.numbers
    cos, sin = frame.cos / frame.zoom, frame.sin / frame.zoom
    x, y = column * TILE * frame.pixel_width - frame.middle_x, row * TILE * frame.pixel_height - frame.middle_y
    x, y = moved((cos, -sin, sin, cos, frame.center_x - own[GRADIENT_X], frame.center_y - own[GRADIENT_Y]), x, y)
    across, down = frame.pixel_width, frame.pixel_height
    a, b, c, d, u, v = composed(matrix_at(own, GRADIENT_A), (cos * across, -sin * across, sin * down, cos * down, x, y))
    if own[RAMP] == PATTERN:
        source, u, v = int(own[FIRST_STOP]), u - np.floor(u), v - np.floor(v)
        depth = _depth_of(level_of(draw.textures, source, signed(0)), (a, b, c, d, u, v))
        return Ramp(
            PATTERN,
            (_tamed(u), _tamed(a), _tamed(c)),
            (_tamed(v), _tamed(b), _tamed(d)),
            source,
            0,
            depth,
            _NO_COLOR,
            _NO_STEP,
        )
    middle, spread = u + (a + c) * (TILE / 2), (abs(a) + abs(c)) * (TILE / 2)
    if own[RAMP]:
        middle, spread = math.sqrt(middle**2 + (v + (b + d) * (TILE / 2)) ** 2), spread + (abs(b) + abs(d)) * (TILE / 2)
    first = int(own[FIRST_STOP])
    last = first + STOP_FIELDS * (int(own[STOP_COUNT]) - 1)
    while first + STOP_FIELDS < last and numbers[first + STOP_FIELDS] < middle - spread - _SHARPEST:
        first += STOP_FIELDS
    while last - STOP_FIELDS > first and numbers[last - STOP_FIELDS] > middle + spread:
        last -= STOP_FIELDS
    stop, slopes = numbers[unsigned(first) :], ((_tamed(u), _tamed(a), _tamed(c)), (_tamed(v), _tamed(b), _tamed(d)))
    color = single(stop[1]), single(stop[2]), single(stop[3]), single(stop[4])
    return Ramp(int(own[RAMP]), slopes[0], slopes[1], first, last, 0.0, color, _step_from(stop))


@inlined
def _step_from(stop: Array) -> Step:
    start, per_length = single(stop[0]), single(1 / max(stop[5] - stop[0], _SHARPEST))
    return (
        start,
        per_length,
        single(stop[6] - stop[1]),
        single(stop[7] - stop[2]),
        single(stop[8] - stop[3]),
        single(stop[9] - stop[4]),
    )


@inlined
def _after_step(color: tuple[Lanes, ...], step: Step, place: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    share = vmin(vmax((place - step[0]) * step[1], 0.0), 1.0)
    return (
        share * step[2] + color[0],
        share * step[3] + color[1],
        share * step[4] + color[2],
        share * step[5] + color[3],
    )


@inlined
def colors_in(draw: Draw, ramp: Ramp, block: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Give a gradient's straight RGBA at a block's pixels."""
    x, y = load(GRID, LANE_X) + GRID[unsigned(BLOCK_X + block)], load(GRID, LANE_Y) + GRID[unsigned(BLOCK_Y + block)]
    place = x * ramp.u[1] + (y * ramp.u[2] + ramp.u[0])
    numbers = draw.items.numbers
    if ramp.kind != LINEAR:
        v = x * ramp.v[1] + (y * ramp.v[2] + ramp.v[0])
        if ramp.kind == PATTERN:
            return _pattern_at(draw.textures, ramp, place - vfloor(place), v - vfloor(v))
        place = vsqrt(place * place + v * v)
    color = _after_step(ramp.color, ramp.step, place)
    for at in range(ramp.first + STOP_FIELDS, ramp.last, STOP_FIELDS):
        color = _after_step(color, _step_from(numbers[unsigned(at) :]), place)
    return color


@inlined
def _pattern_at(textures: Textures, ramp: Ramp, u: Lanes, v: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    level = level_of(textures, ramp.first, int(max(ramp.depth, 0.0)))
    if ramp.depth < 0:
        red, green, blue, alpha = unpack(texels_at(level, vfloor(u * level.width), vfloor(v * level.height)))
        return red * (1 / 255), green * (1 / 255), blue * (1 / 255), alpha * (1 / 255)
    color = repeated(level, u, v)
    if ramp.depth % 1:
        color = mix(color, repeated(level_of(textures, ramp.first, int(ramp.depth) + 1), u, v), splat(ramp.depth % 1))
    gain = 1.0 / vmax(color[3], 1e-6)
    return color[0] * gain, color[1] * gain, color[2] * gain, color[3] * (1 / 255)
