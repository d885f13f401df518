"""How much of each pixel a segment covers.

A segment is *plain* if it has one radius of at least half a pixel; it takes a shorter formula.
The disc of a tapered segment that reaches furthest toward a pixel is not the one abreast of it,
but lies `slant` times the pixel's distance from the centre line toward the thick end.

A stroke under a pixel wide is drawn one pixel wide and fainter. Its ink goes as width along its
length and as width squared in its round ends; `stub` is the ends' share, 1 for a dot.
"""

import math
from typing import Any

import numpy as np

from inkplane.cpu.lanes import Lanes, below, load, splat, store, vabs, vmax, vmin, vsqrt, where_below
from inkplane.cpu.layout import (
    ALONG_X,
    ALONG_Y,
    AR,
    AX,
    AY,
    BATCH_ROOM,
    BLOCK_X,
    BLOCK_Y,
    BR,
    BX,
    BY,
    DR,
    DX,
    DY,
    LANE_X,
    LANE_Y,
    NO_BLOCKS,
    SLANT,
    STUB,
    Frame,
    Mask,
)
from inkplane.jit import inlined, unsigned
from inkplane.picture.arguments import Array

Shape = tuple[float, float, float, float, float, float, float, float, float, float]

DOT_INK = math.pi / 3  # what a dot one pixel wide holds: the volume of its cone of coverage
BLOCK_REACH = np.float32(2.64)  # centre to corner pixel, 2.12; the edge's ramp, 0.5; rounding
WIDE = 8  # below this radius, too few blocks lie wholly inside to repay finding them
_HALF: Any = np.float32(0.5)  # a plain 0.5 would turn the arithmetic to float64
_ZERO: Any = np.float32(0)


@inlined
def prepare(batch: Array, at: int, left: float, top: float) -> None:
    """Turn 16 gathered segments into shapes, relative to their tile."""
    ax, ay, ar = (
        load(batch, AX * BATCH_ROOM + at),
        load(batch, AY * BATCH_ROOM + at),
        load(batch, AR * BATCH_ROOM + at),
    )
    dx, dy = load(batch, BX * BATCH_ROOM + at) - ax, load(batch, BY * BATCH_ROOM + at) - ay
    br = load(batch, BR * BATCH_ROOM + at)
    dr, length2 = br - ar, dx * dx + dy * dy
    flare = where_below(vmax(ar, br), 0.5, 0.0, dr)  # a thin segment is drawn at one width throughout
    flank2 = length2 - flare * flare
    # With no flank, one end's disc holds the other's, and the larger is the whole shape.
    swept = where_below(1e-12, flank2, 1.0, 0.0)
    jump = where_below(0.0, dr, 1.0 - swept, 0.0)
    inverse = swept / vmax(length2, 1e-12)
    store(batch, AX * BATCH_ROOM + at, ax - left + jump * dx)
    store(batch, AY * BATCH_ROOM + at, ay - top + jump * dy)
    store(batch, AR * BATCH_ROOM + at, ar + jump * dr)
    store(batch, DX * BATCH_ROOM + at, dx * swept)
    store(batch, DY * BATCH_ROOM + at, dy * swept)
    store(batch, DR * BATCH_ROOM + at, dr * swept)
    store(batch, ALONG_X * BATCH_ROOM + at, dx * inverse)
    store(batch, ALONG_Y * BATCH_ROOM + at, dy * inverse)
    store(batch, SLANT * BATCH_ROOM + at, flare * swept / vsqrt(vmax(flank2, 1e-12)))


@inlined
def shape_of(batch: Array, entry: int) -> Shape:
    at = unsigned(entry)
    return (
        batch[at + unsigned(AX * BATCH_ROOM)],
        batch[at + unsigned(AY * BATCH_ROOM)],
        batch[at + unsigned(AR * BATCH_ROOM)],
        batch[at + unsigned(DX * BATCH_ROOM)],
        batch[at + unsigned(DY * BATCH_ROOM)],
        batch[at + unsigned(DR * BATCH_ROOM)],
        batch[at + unsigned(STUB * BATCH_ROOM)],
        batch[at + unsigned(ALONG_X * BATCH_ROOM)],
        batch[at + unsigned(ALONG_Y * BATCH_ROOM)],
        batch[at + unsigned(SLANT * BATCH_ROOM)],
    )


@inlined
def is_plain(shape: Shape, frame: Frame) -> bool:
    return (shape[DR] == 0) & (shape[AR] >= _HALF) & (frame.pixel_width == frame.pixel_height)


@inlined
def _nearest(shape: Shape, x: Lanes, y: Lanes, plain: bool) -> tuple[Lanes, Lanes, Lanes]:
    """From the disc that reaches furthest toward (x, y): the step to there, and that disc's radius."""
    along = x * shape[ALONG_X] + y * shape[ALONG_Y]
    if not plain:
        along += vabs(x * shape[ALONG_Y] - y * shape[ALONG_X]) * shape[SLANT]
    t = vmin(vmax(along, 0.0), 1.0)
    radius = splat(shape[AR]) if plain else t * shape[DR] + shape[AR]
    return x - t * shape[DX], y - t * shape[DY], radius


@inlined
def find_blocks(shape: Shape, grid: Array, plain: bool) -> tuple[Mask, Mask]:
    """The blocks that the segment may touch, and those that it covers wholly."""
    near = inside = NO_BLOCKS
    wide = shape[AR] >= WIDE
    reach = BLOCK_REACH if plain else BLOCK_REACH + max(_HALF - shape[AR] - min(shape[DR], _ZERO), _ZERO)
    x = load(grid, BLOCK_X) - shape[AX]
    for first in range(0, 64, 16):
        ex, ey, radius = _nearest(shape, x, load(grid, BLOCK_Y + first) - shape[AY], plain)
        distance2, outer = ex * ex + ey * ey, radius + reach
        near |= below(distance2, outer * outer) << Mask(first)
        if wide:
            inner = vmax(radius - BLOCK_REACH, 0.0)
            inside |= below(distance2, inner * inner) << Mask(first)
    return near, inside


@inlined
def cover(shape: Shape, frame: Frame, grid: Array, block: int, plain: bool) -> Lanes:
    """The coverage of a block's pixels: at most 1, and negative outside."""
    x = load(grid, LANE_X) - shape[AX] + grid[unsigned(BLOCK_X + block)]
    y = load(grid, LANE_Y) - shape[AY] + grid[unsigned(BLOCK_Y + block)]
    ex, ey, radius = _nearest(shape, x, y, plain)
    distance2 = ex * ex + ey * ey
    distance = vsqrt(distance2)
    if plain:
        return vmin(radius + 0.5 - distance, 1.0)
    if frame.pixel_width != frame.pixel_height:  # count in device pixels across the edge
        ex, ey = ex * frame.pixel_width, ey * frame.pixel_height
        pixels = vsqrt((distance2 + 1e-12) / (ex * ex + ey * ey + 1e-12))
        distance, radius = distance * pixels, radius * pixels
    width = vmin(radius + radius, 1.0)
    fade = width * (width * shape[STUB] + (np.float32(1) - shape[STUB]))
    return vmin(vmax(radius, 0.5) + 0.5 - distance, 1.0) * fade
