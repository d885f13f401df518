"""A gradient's colors in one tile.

ramp  a gradient as the tile sees it: (u, v) at its corner and their slopes, and only the stops that it needs.
"""

import math
from typing import NamedTuple

from inkplane.cpu.layout import BLOCK_X, BLOCK_Y, GRID, LANE_X, LANE_Y, TILE, Draw
from inkplane.inputs.arguments import Array
from inkplane.items.columns import FIRST_STOP, GRADIENT_A, GRADIENT_X, GRADIENT_Y, RADIAL, STOP_COUNT, STOP_FIELDS
from inkplane.items.transform import composed, matrix_at, moved
from inkplane.jit import helper, inlined, single, unsigned
from inkplane.jit.lanes import Lanes, load, splat, vmax, vmin, vsqrt

_SHARPEST = 1e-7  # of the gradient's length: the narrowest step between two stops


class Ramp(NamedTuple):
    radial: bool
    u: tuple[float, float, float]  # at the corner, and for each pixel across and down
    v: tuple[float, float, float]
    first: int  # stops, in the items' `numbers`
    last: int


@inlined
def _tamed(value: float) -> float:
    return single(min(max(value, -1e15), 1e15) if value == value else 0.0)


@helper
def ramp_in(draw: Draw, gradient: int, column: int, row: int) -> Ramp:
    """A gradient as one tile sees it, for `colors_in`."""
    frame, own, numbers = draw.frame, draw.items.gradients[gradient], draw.items.numbers
    cos, sin = frame.cos / frame.zoom, frame.sin / frame.zoom
    x, y = column * TILE * frame.pixel_width - frame.middle_x, row * TILE * frame.pixel_height - frame.middle_y
    x, y = moved((cos, -sin, sin, cos, frame.center_x - own[GRADIENT_X], frame.center_y - own[GRADIENT_Y]), x, y)
    across, down = frame.pixel_width, frame.pixel_height
    a, b, c, d, u, v = composed(matrix_at(own, GRADIENT_A), (cos * across, -sin * across, sin * down, cos * down, x, y))
    middle, spread = u + (a + c) * (TILE / 2), (abs(a) + abs(c)) * (TILE / 2)
    if own[RADIAL]:
        middle, spread = math.sqrt(middle**2 + (v + (b + d) * (TILE / 2)) ** 2), spread + (abs(b) + abs(d)) * (TILE / 2)
    first = int(own[FIRST_STOP])
    last = first + STOP_FIELDS * (int(own[STOP_COUNT]) - 1)
    while first + STOP_FIELDS < last and numbers[first + STOP_FIELDS] < middle - spread - _SHARPEST:
        first += STOP_FIELDS
    while last - STOP_FIELDS > first and numbers[last - STOP_FIELDS] > middle + spread:
        last -= STOP_FIELDS
    return Ramp(own[RADIAL] != 0, (_tamed(u), _tamed(a), _tamed(c)), (_tamed(v), _tamed(b), _tamed(d)), first, last)


@inlined
def colors_in(ramp: Ramp, numbers: Array, block: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """A gradient's straight RGBA at a block's pixels."""
    x, y = load(GRID, LANE_X) + GRID[unsigned(BLOCK_X + block)], load(GRID, LANE_Y) + GRID[unsigned(BLOCK_Y + block)]
    place = x * ramp.u[1] + (y * ramp.u[2] + ramp.u[0])
    if ramp.radial:
        v = x * ramp.v[1] + (y * ramp.v[2] + ramp.v[0])
        place = vsqrt(place * place + v * v)
    stop = numbers[unsigned(ramp.first) :]
    red, green, blue, alpha = splat(stop[1]), splat(stop[2]), splat(stop[3]), splat(stop[4])
    for at in range(ramp.first, ramp.last, STOP_FIELDS):
        stop = numbers[unsigned(at) :]
        share = vmin(vmax((place - stop[0]) * (1 / max(stop[5] - stop[0], _SHARPEST)), 0.0), 1.0)
        red, green = red + share * (stop[6] - stop[1]), green + share * (stop[7] - stop[2])
        blue, alpha = blue + share * (stop[8] - stop[3]), alpha + share * (stop[9] - stop[4])
    return red, green, blue, alpha
