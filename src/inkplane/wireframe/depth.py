"""From facets to pixels: a map of how near the surface is, which hides lines; and a picture of lit faces.

block  for the map, 4 by 4 pixels: one vector. Memory holds a band's row of blocks after another.
quad   for the picture, four pixels in a row: one vector, a quarter for each of their samples. Memory holds a band's
       column of quads after another.

In the map each triangle is pushed back by what its nearness changes over a pixel, so that it never hides its own edges.
The picture takes four samples of each pixel, on a turned grid.
"""

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, Vector, inlined, kernel, signed, unsigned
from inkplane.jit.lanes import (
    Lanes,
    bits_of,
    floats_of,
    int_in,
    load,
    prefetch,
    reserve,
    splat,
    splat_int,
    store,
    to_float,
    transpose_quarters,
    truncate,
    vabs,
    vmax,
    vmin,
    where_below,
)
from inkplane.wireframe.facets import BAND, BOTTOM, FIELDS, LEFT, NEARNESS, RIGHT, TOP, WORD, Sorted

SAMPLES = 4
_ROUNDING = 1e-6  # of nearness, for float32
_WIDE = 16  # pixels, past which it pays to find the part of each four rows that a facet reaches
_AHEAD = 6  # facets that are on their way from memory
_MIDDLES, _QUAD_COLUMN = np.arange(4) + 0.5, 16 * BAND
# For each lane, its x and its y in a block, and then in a quad.
_BLOCK_X, _BLOCK_Y, _QUAD_X, _QUAD_Y = range(0, 64, 16)
_LANES = np.array(
    [
        *np.tile(_MIDDLES, 4),
        *np.repeat(_MIDDLES, 4),
        *np.add.outer([-0.125, 0.375, -0.375, 0.125], _MIDDLES).ravel(),
        *np.repeat([0.125, 0.375, 0.625, 0.875], 4),
    ],
    np.float32,
)


def blocks_across(width: float) -> int:
    """Give the blocks or quads in a row of a screen so wide. They are written out by fours."""
    return -(-int(width) // 16) * 4


@inlined
def _plane_at(facet: Array, plane: int, xs: Lanes, ys: Lanes) -> Lanes:
    return xs * facet[plane + 1] + (ys * facet[plane + 2] + facet[plane])


@inlined
def _member(facets: Sorted, at: int) -> tuple[Array, tuple[int, int, int, int]]:
    """Give the facet and the box at this place among the members."""
    coming, row = (
        facets.members[unsigned(min(at + _AHEAD, facets.starts[-1] - 1))],
        unsigned(facets.members[unsigned(at)]),
    )
    prefetch(facets.facets, coming * FIELDS)
    prefetch(facets.boxes, coming * 4)
    box = facets.boxes[row]
    return facets.facets[row], (signed(box[LEFT]), signed(box[TOP]), signed(box[RIGHT]), signed(box[BOTTOM]))


@inlined
def _columns_of(facet: Array, box: tuple[int, int, int, int], y: int) -> tuple[int, int]:
    """Give the first column of blocks or quads that a facet may reach in four rows from `y`, and the one after the
    last.
    """
    if box[2] - box[0] <= _WIDE:
        return box[0] >> 2, (box[2] >> 2) + 1
    low, high = 0.0, float(box[2] - box[0])
    for side in range(0, NEARNESS, 3):
        across, down = facet[side + 1], facet[side + 2]
        edge = -(facet[side] + (y - box[1]) * down + max(4 * down, 0.0)) / across
        low, high = edge if across > 0 and edge > low else low, edge if across < 0 and edge < high else high
    return ((box[0] + int(low)) >> 2, ((box[0] + int(high)) >> 2) + 1) if low < high + 1 else (0, 0)


@kernel
def map_depths(
    facets: Sorted, nearest: Matrix[np.float32], depths: Vector[np.float32], tickets: Vector[np.int64]
) -> bool:
    """Take some bands and fill their rows of `nearest`, which has whole bands. Gives True when none is left.

    `depths` has room for one band, and holds -inf before and after.
    """
    blocks = nearest.shape[1] // 4
    for _ in range(16):  # then Python may see Ctrl+C
        band = reserve(tickets, 1)
        if band >= len(facets.starts) - 1:
            return True
        for member in range(facets.starts[band], facets.starts[band + 1]):
            facet, box = _member(facets, member)
            back = abs(facet[NEARNESS + 1]) + abs(facet[NEARNESS + 2])
            for row in range(max(box[1], band * BAND) >> 2, (min(box[3], band * BAND + BAND - 1) >> 2) + 1):
                first, stop = _columns_of(facet, box, 4 * row)
                xs, ys = load(_LANES, _BLOCK_X) + (4 * first - box[0]), load(_LANES, _BLOCK_Y) + (4 * row - box[1])
                for column in range(first, stop):
                    at = 16 * (row % (BAND // 4) * blocks + column)
                    inside = vmin(
                        vmin(_plane_at(facet, 0, xs, ys), _plane_at(facet, 3, xs, ys)), _plane_at(facet, 6, xs, ys)
                    )
                    old, own = load(depths, at), _plane_at(facet, NEARNESS, xs, ys)
                    own -= vabs(own) * _ROUNDING + back
                    store(depths, at, where_below(splat(0.0), inside, vmax(old, own), old))
                    xs += 4.0
        for row in range(BAND // 4):
            for column in range(0, blocks, 4):
                lines = _take_four(depths, 16 * (row * blocks + column), signed(16), splat(-np.inf))
                for y, line in enumerate(lines):
                    store(nearest, (band * BAND + 4 * row + y) * 4 * blocks + 4 * column, floats_of(line))
    return False


@inlined
def _take_four(array: Array, at: int, step: int, blank: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Give the bits of four vectors of floats, `step` apart, with their quarters transposed, and leave them blank."""
    a, b, c, d = load(array, at), load(array, at + step), load(array, at + 2 * step), load(array, at + 3 * step)
    for each in range(4):
        store(array, at + each * step, blank)
    return transpose_quarters(bits_of(a), bits_of(b), bits_of(c), bits_of(d))


@kernel
def paint_faces(
    facets: Sorted,
    size: tuple[int, int],
    texels: Vector[np.uint32],
    depths: Vector[np.float32],
    words: Vector[np.float32],
    tickets: Vector[np.int64],
) -> bool:
    """Take some bands and write their texels, as `map_depths` does.

    `depths` and `words` have room for one band, and hold -inf and 0 before and after.
    """
    for _ in range(8):
        band = reserve(tickets, 1)
        if band >= len(facets.starts) - 1:
            return True
        top, left, right = band * BAND, size[0], -1
        for member in range(facets.starts[band], facets.starts[band + 1]):
            facet, box = _member(facets, member)
            left, right, y, stop = min(left, box[0]), max(right, box[2]), max(box[1], top), min(box[3] + 1, top + BAND)
            rows = 4 if box[2] - box[0] > _WIDE else BAND
            while y < stop:
                _sample(facet, box, y, min(rows, stop - y), top, depths, words)
                y += rows
        for x in range(0, size[0], 16):
            for y in range(min(BAND, size[1] - top)):
                at, line = x // 4 * _QUAD_COLUMN + 16 * y, splat_int(0)
                if left < x + 16 and x <= right:
                    line = _resolve(depths, words, at)
                if x + 16 <= size[0]:
                    store(texels, (top + y) * size[0] + x, line)
                else:
                    store(words, at, floats_of(line))
                    for own in range(size[0] - x):
                        texels[(top + y) * size[0] + x + own] = int_in(words[at + own])
                    store(words, at, splat(0.0))
    return False


@inlined
def _sample(
    facet: Array, box: tuple[int, int, int, int], y: int, rows: int, top: int, depths: Array, words: Array
) -> None:
    """Put a facet into the samples where it is the nearest, in so many rows from `y`, of the band at `top`."""
    (first, stop), color = _columns_of(facet, box, y), splat(facet[WORD])
    xs, ys = load(_LANES, _QUAD_X) + (4 * first - box[0]), load(_LANES, _QUAD_Y) + (y - box[1])
    steps = splat(facet[2]), splat(facet[5]), splat(facet[8]), splat(facet[NEARNESS + 2])
    for column in range(first, stop):
        a, b, c = _plane_at(facet, 0, xs, ys), _plane_at(facet, 3, xs, ys), _plane_at(facet, 6, xs, ys)
        near, at, left = _plane_at(facet, NEARNESS, xs, ys), column * _QUAD_COLUMN + 16 * (y - top), rows
        while left:
            old = load(depths, at)
            own = where_below(splat(0.0), vmin(vmin(a, b), c), near, old)
            store(depths, at, vmax(old, own))
            store(words, at, where_below(old, own, color, load(words, at)))
            a, b, c, near, at, left = a + steps[0], b + steps[1], c + steps[2], near + steps[3], at + 16, left - 1
        xs += 4.0


@inlined
def _resolve(depths: Array, words: Array, at: int) -> Lanes:
    """Give the mean of each of sixteen pixels' samples, with straight alpha, and leave those empty."""
    samples = _take_four(words, at, signed(_QUAD_COLUMN), splat(0.0))
    _take_four(depths, at, signed(_QUAD_COLUMN), splat(-np.inf))
    alpha = red = green = blue = splat(0.0)
    for word in samples:
        share = to_float(word >> 24 & 255)
        alpha, red = alpha + share, red + share * to_float(word & 255)
        green, blue = green + share * to_float(word >> 8 & 255), blue + share * to_float(word >> 16 & 255)
    scale = where_below(alpha, splat(SAMPLES / 2), splat(0.0), 1 / vmax(alpha, splat(1.0)))
    color = truncate(red * scale + 0.5) | truncate(green * scale + 0.5) << 8 | truncate(blue * scale + 0.5) << 16
    return color | truncate(alpha * (1 / SAMPLES) + 0.5) << 24
