"""From facets to pixels: a map of how near the surface is, which hides lines; and a picture of lit faces.

block  4 by 4 pixels, one vector. Memory holds a row of blocks after another.
plane  a number that is linear on the screen: its value at (0, 0), and its change across and down.
       A facet is three, which are its distances inside its sides, and its nearness.

In the map each triangle is pushed back by what its nearness changes over a pixel, so that it never hides its own edges.
The picture takes four samples of each pixel, on a turned grid.
"""

import math

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, Vector, inlined, kernel, single, unsigned
from inkplane.jit.lanes import (
    Lanes,
    bits_of,
    floats_of,
    load,
    reserve,
    splat,
    splat_int,
    store,
    to_float,
    transpose_quarters,
    truncate,
    vmax,
    vmin,
    where_below,
)
from inkplane.wireframe.facets import BAND, WORD, Sorted

Plane = tuple[float, float, float]
SAMPLES = 4
LANES = np.array([*[0.5, 1.5, 2.5, 3.5] * 4, *np.repeat([0.5, 1.5, 2.5, 3.5], 4)], np.float32)  # each one's x, then y
_OFFSETS = (-0.125, -0.375), (0.375, -0.125), (-0.375, 0.125), (0.125, 0.375)  # of the samples, from a pixel's middle
_ROUNDING = 1e-6  # of nearness, for float32
_OVERLAP = 0.001  # pixels by which facets are grown, so that rounding leaves no crack between them
_WIDE = 4  # blocks, past which it pays to find the part of each row that a facet reaches


def blocks_across(width: float) -> int:
    """In a row of the depth map or of the samples, for a screen so wide. They are written out by fours."""
    return -(-int(width) // 16) * 4


@inlined
def place_in(blocks: int, x: int, y: int) -> int:
    """The flat index of a pixel in a map with so many blocks in a row."""
    return unsigned(((y >> 2) * blocks + (x >> 2)) * 16 + (y & 3) * 4 + (x & 3))


@inlined
def _held(value: float, low: float, high: float) -> float:
    return min(value, high) if value > low else low


@inlined
def _side(x0: float, y0: float, x1: float, y1: float, turn: float) -> Plane:
    scale = turn / max(abs(x1 - x0), abs(y1 - y0), 1e-300)
    return (x0 * y1 - x1 * y0) * scale + _OVERLAP, (y0 - y1) * scale, (x1 - x0) * scale


@inlined
def _planes_of(facet: Array) -> tuple[Plane, Plane, Plane, Plane]:
    ax, ay, an, bx, by, bn, cx, cy, cn, _ = facet
    per_area = 1 / ((bx - ax) * (cy - ay) - (by - ay) * (cx - ax))
    across, down = (
        ((bn - an) * (cy - ay) - (cn - an) * (by - ay)) * per_area,
        ((cn - an) * (bx - ax) - (bn - an) * (cx - ax)) * per_area,
    )
    turn = math.copysign(1.0, per_area)
    nearness = an - ax * across - ay * down, across, down
    return _side(ax, ay, bx, by, turn), _side(bx, by, cx, cy, turn), _side(cx, cy, ax, ay, turn), nearness


@inlined
def _in_block(plane: Plane, column: int, row: int, xs: Lanes, ys: Lanes) -> Lanes:
    return xs * single(plane[1]) + ys * single(plane[2]) + single(plane[0] + 4 * (column * plane[1] + row * plane[2]))


@inlined
def _rows_of(facet: Array, band: int, rows: int) -> tuple[int, int]:
    first, stop = band * (BAND // 4), min((band + 1) * (BAND // 4), rows)
    return int(_held(facet[1] / 4, first, stop)), math.ceil(_held(facet[7] / 4, first, stop))


@inlined
def _columns_of(facet: Array, sides: tuple[Plane, Plane, Plane], row: int, blocks: int) -> tuple[int, int]:
    low, high = min(facet[0], facet[3], facet[6]), max(facet[0], facet[3], facet[6])
    if high - low > 4 * _WIDE:
        for origin, across, down in sides:
            edge = -(origin + 4 * row * down + max(4 * down, 0.0)) / across
            low, high = max(low, edge) if across > 0 else low, min(high, edge) if across < 0 else high
    return int(_held(low / 4, 0.0, blocks)), math.ceil(_held(high / 4, 0.0, blocks))


@kernel
def map_depths(
    facets: Sorted, nearest: Matrix[np.float32], lanes: Vector[np.float32], tickets: Vector[np.int64]
) -> bool:
    """Take some bands and fill their rows of blocks in `nearest`. True when none is left."""
    xs, ys, blocks = load(lanes, 0), load(lanes, 16), nearest.shape[1] // 16
    for _ in range(16):  # then Python may see Ctrl+C
        band = reserve(tickets, 1)
        if band >= len(facets.starts) - 1:
            return True
        for block in range(band * (BAND // 4) * blocks, min((band + 1) * (BAND // 4), len(nearest)) * blocks):
            store(nearest, 16 * block, splat(-np.inf))
        for member in facets.members[facets.starts[band] : facets.starts[band + 1]]:
            facet = facets.facets[unsigned(member)]
            a, b, c, (origin, across, down) = _planes_of(facet)
            back = abs(across) + abs(down) + _ROUNDING * min(abs(facet[2]), abs(facet[5]), abs(facet[8]))
            first, stop = _rows_of(facet, band, len(nearest))
            for row in range(first, stop):
                left, right = _columns_of(facet, (a, b, c), row, blocks)
                for column in range(left, right):
                    inside = vmin(_in_block(a, column, row, xs, ys), _in_block(b, column, row, xs, ys))
                    inside, at = vmin(inside, _in_block(c, column, row, xs, ys)), 16 * (row * blocks + column)
                    old, own = load(nearest, at), _in_block((origin - back, across, down), column, row, xs, ys)
                    store(nearest, at, where_below(splat(0.0), inside, vmax(old, own), old))
    return False


@kernel
def paint_faces(
    facets: Sorted,
    size: tuple[int, int],
    texels: Vector[np.uint32],
    depths: Vector[np.float32],
    words: Vector[np.uint32],
    lanes: Vector[np.float32],
    tickets: Vector[np.int64],
) -> bool:
    """Take some bands and write their texels, as `map_depths` does. `depths` and `words` have room for one band."""
    xs, ys, blocks = load(lanes, 0), load(lanes, 16), len(depths) // (4 * BAND * SAMPLES)
    for _ in range(8):
        band = reserve(tickets, 1)
        if band >= len(facets.starts) - 1:
            return True
        for at in range(0, len(depths), 16):
            store(depths, at, splat(-np.inf))
            store(words, at, splat_int(0))
        for member in facets.members[facets.starts[band] : facets.starts[band + 1]]:
            facet = facets.facets[unsigned(member)]
            (a, b, c, near), color = _planes_of(facet), floats_of(splat_int(np.int32(np.int64(facet[WORD]))))
            first, stop = _rows_of(facet, band, (size[1] + 3) // 4)
            for row in range(first, stop):
                left, right = _columns_of(facet, (a, b, c), row, blocks)
                for column in range(left, right):
                    at = 16 * SAMPLES * ((row - band * (BAND // 4)) * blocks + column)
                    in_a, in_b = _in_block(a, column, row, xs, ys), _in_block(b, column, row, xs, ys)
                    in_c, middles = _in_block(c, column, row, xs, ys), _in_block(near, column, row, xs, ys)
                    for x, y in _OFFSETS:
                        inside = vmin(in_a + single(x * a[1] + y * a[2]), in_b + single(x * b[1] + y * b[2]))
                        inside, old = vmin(inside, in_c + single(x * c[1] + y * c[2])), load(depths, at)
                        own = where_below(splat(0.0), inside, middles + single(x * near[1] + y * near[2]), old)
                        store(depths, at, vmax(old, own))
                        store(words, at, bits_of(where_below(old, own, color, floats_of(load(words, at)))))
                        at += 16
        for row in range(BAND // 4):
            for column in range(0, blocks, 4):
                at, top = 16 * SAMPLES * (row * blocks + column), band * BAND + 4 * row
                lines = transpose_quarters(
                    _mean(words, at), _mean(words, at + 64), _mean(words, at + 128), _mean(words, at + 192)
                )
                for y, line in enumerate(lines):
                    if top + y < size[1] and 4 * column + 16 <= size[0]:
                        store(texels, (top + y) * size[0] + 4 * column, line)
                    elif top + y < size[1]:
                        store(words, at, line)
                        for x in range(size[0] - 4 * column):
                            texels[(top + y) * size[0] + 4 * column + x] = words[at + x]
    return False


@inlined
def _mean(words: Array, at: int) -> Lanes:
    """Of a block's samples, with straight alpha."""
    alpha = red = green = blue = splat(0.0)
    for sample in range(SAMPLES):
        word = load(words, at + 16 * sample)
        share = to_float(word >> 24 & 255)
        alpha, red = alpha + share, red + share * to_float(word & 255)
        green, blue = green + share * to_float(word >> 8 & 255), blue + share * to_float(word >> 16 & 255)
    scale = where_below(alpha, splat(SAMPLES / 2), splat(0.0), 1 / vmax(alpha, splat(1.0)))
    color = truncate(red * scale + 0.5) | truncate(green * scale + 0.5) << 8 | truncate(blue * scale + 0.5) << 16
    return color | truncate(alpha * (1 / SAMPLES) + 0.5) << 24
