"""From facets to pixels: a map of how near the surface is, which hides lines; and a picture of lit faces.

In the map each triangle is pushed back by what its nearness changes over a pixel, so that it never hides its own edges.
The picture takes four samples of each pixel, on a turned grid: each lies on a *line* of its own, a quarter of a pixel
high.
"""

import math

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, Vector, inlined, kernel, single, unsigned
from inkplane.jit.lanes import bits_of, floats_of, load, reserve, splat, splat_int, store, where_below
from inkplane.wireframe.facets import BAND, WORD, Sorted

LINES = 4
SPARE = 16  # elements after a line, since spans are written in whole vectors
_SHIFTS = 0.375, 0.875, 0.125, 0.625  # of each line's sample, across its pixel
_ROUNDING = 1e-6  # of nearness, for float32
LANES = np.arange(16, dtype=np.float32)


@inlined
def _held(value: float, low: float, high: float) -> float:
    return min(value, high) if value > low else low


@inlined
def _slopes(facet: Array) -> tuple[float, float, float, float, float]:
    """Of its nearness, across and down; and of x along its long, its upper and its lower side."""
    ax, ay, an, bx, by, bn, cx, cy, cn, _ = facet
    per_area = 1 / ((bx - ax) * (cy - ay) - (by - ay) * (cx - ax))
    per_x, per_y = (bn - an) * (cy - ay) - (cn - an) * (by - ay), (cn - an) * (bx - ax) - (bn - an) * (cx - ax)
    long, upper, lower = (cx - ax) / max(cy - ay, 1e-9), (bx - ax) / max(by - ay, 1e-9), (cx - bx) / max(cy - by, 1e-9)
    return per_x * per_area, per_y * per_area, long, upper, lower


@kernel
def map_depths(
    facets: Sorted, nearest: Matrix[np.float32], lanes: Vector[np.float32], tickets: Vector[np.int64]
) -> bool:
    """Take a band and fill its rows of `nearest`, which have SPARE more columns than the screen.

    True when none is left.
    """
    steps, width = load(lanes, 0), float(nearest.shape[1] - SPARE)
    for _ in range(8):  # then Python may see Ctrl+C
        band = reserve(tickets, 1)
        if band >= len(facets.starts) - 1:
            return True
        first, stop = band * BAND, min((band + 1) * BAND, len(nearest))
        for row in range(first, stop):
            for column in range(nearest.shape[1]):
                nearest[unsigned(row), column] = -np.inf
        for member in facets.members[facets.starts[band] : facets.starts[band + 1]]:
            facet = facets.facets[unsigned(member)]
            (ax, ay, an, bx, by, bn, _, cy, cn, _), (per_x, per_y, long, upper, lower) = facet, _slopes(facet)
            base = an - abs(per_x) - abs(per_y) - _ROUNDING * min(abs(an), abs(bn), abs(cn)) + (0.5 - ax) * per_x
            for row in range(math.ceil(_held(ay - 0.501, first, stop)), math.floor(_held(cy + 0.501, first, stop))):
                y = min(max(row + 0.5, ay), cy)
                one, other = ax + (y - ay) * long, bx + (y - by) * (upper if y < by else lower)
                left, right = (
                    math.ceil(_held(min(one, other) - 0.501, 0.0, width)),
                    math.floor(_held(max(one, other) + 0.501, 0.0, width)),
                )
                start = base + (row + 0.5 - ay) * per_y
                while left < right:
                    at = row * nearest.shape[1] + left
                    old, own = load(nearest, at), steps * single(per_x) + single(start + left * per_x)
                    store(
                        nearest,
                        at,
                        where_below(steps, splat(single(right - left)), where_below(old, own, own, old), old),
                    )
                    left += 16
    return False


@kernel
def paint_faces(
    facets: Sorted,
    texels: Matrix[np.uint32],
    depths: Matrix[np.float32],
    words: Matrix[np.uint32],
    lanes: Vector[np.float32],
    tickets: Vector[np.int64],
) -> bool:
    """Take a band and fill its rows of `texels`, as `map_depths` does. `depths` and `words` have a band's lines."""
    steps, width = load(lanes, 0), float(texels.shape[1])
    for _ in range(4):
        band = reserve(tickets, 1)
        if band >= len(facets.starts) - 1:
            return True
        members, low, high = facets.members[facets.starts[band] : facets.starts[band + 1]], width, 0.0
        for member in members:
            ax, _, _, bx, _, _, cx, _, _, _ = facets.facets[unsigned(member)]
            low, high = min(low, ax, bx, cx), max(high, ax, bx, cx)
        columns = int(_held(low, 0.0, width)), math.ceil(_held(high, 0.0, width))
        for line in range(len(depths)):
            for column in range(columns[0], columns[1], 16):
                store(depths, line * depths.shape[1] + column, splat(-np.inf))
                store(words, line * depths.shape[1] + column, splat_int(0))
        first, stop = band * BAND * LINES, min((band + 1) * BAND, len(texels)) * LINES
        for member in members:
            facet = facets.facets[unsigned(member)]
            (ax, ay, an, bx, by, _, _, cy, _, _), (per_x, per_y, long, upper, lower) = facet, _slopes(facet)
            color = floats_of(splat_int(np.int32(np.int64(facet[WORD]))))
            for line in range(
                math.ceil(_held(ay * LINES - 0.5, first, stop)), math.ceil(_held(cy * LINES - 0.5, first, stop))
            ):
                y, shift = (line + 0.5) / LINES, _SHIFTS[line & LINES - 1]
                one, other = ax + (y - ay) * long, ax + (y - ay) * upper if y < by else bx + (y - by) * lower
                left, right = (
                    math.ceil(_held(min(one, other) - shift, 0.0, width)),
                    math.ceil(_held(max(one, other) - shift, 0.0, width)),
                )
                start = an + (y - ay) * per_y + (shift - ax) * per_x
                while left < right:
                    at = (line - first) * depths.shape[1] + left
                    old, own = load(depths, at), steps * single(per_x) + single(start + left * per_x)
                    own = where_below(steps, splat(single(right - left)), own, old)
                    store(depths, at, where_below(old, own, own, old))
                    store(words, at, bits_of(where_below(old, own, color, floats_of(load(words, at)))))
                    left += 16
        for row in range(first // LINES, stop // LINES):
            _resolve(words[row * LINES - first :], columns, texels[row])
    return False


@inlined
def _resolve(lines: Array, columns: tuple[int, int], out: Array) -> None:
    """The mean of each pixel's samples, with straight alpha."""
    for column in range(len(out)):
        out[column] = 0
    for column in range(columns[0], columns[1]):
        alpha = red = green = blue = single(0)
        for line in range(LINES):
            word = lines[line, unsigned(column)]
            share = single(np.int32(word >> 24))
            alpha, red = alpha + share, red + share * single(np.int32(word & 255))
            green, blue = (
                green + share * single(np.int32(word >> 8 & 255)),
                blue + share * single(np.int32(word >> 16 & 255)),
            )
        scale, half = single(1) / max(alpha, single(1)), single(0.5)
        mean = np.int32(red * scale + half) | np.int32(green * scale + half) << 8 | np.int32(blue * scale + half) << 16
        level = np.int32(alpha * single(1 / LINES) + half)
        out[unsigned(column)] = mean | level << 24 if level else 0
