"""How much of each pixel a segment covers.

shape     a segment as one tile sees it. Its own axes start at its middle: u runs along it, to HALF
          each way, and v across. U and V are the tile's corner in them.
plain     with one radius, of at least half a pixel. It takes a shorter formula.
straight  plain, and with both ends outside the tile: the distance is |v|, with no root.
hollow    a dot with a hole, whose radius is minus its stub.

The disc of a tapered segment that reaches furthest toward a pixel is not the one abreast of it,
but lies `slant` times the pixel's distance from the centre line toward the thick end.

A stroke under a pixel wide is drawn one pixel wide and fainter. Its ink goes as width along its
length and as width squared in its round ends; `stub` is the ends' share, 1 for a dot.
Such a stroke may pass through one pixel many times, and the maximum would count only one *pass*. So
each segment also adds its width times the length of it that lies abreast of the pixel. Along one pass
those add up to no more than the maximum, so joints get no beads; the pixel takes the larger.
"""

import math
from typing import Any

import numpy as np

from inkplane.cpu.layout import (
    BATCH_ROOM,
    BLOCK_FLOATS,
    BLOCK_X,
    BLOCK_Y,
    COS,
    COVERAGE,
    FLARE,
    HALF,
    LANE_X,
    LANE_Y,
    NO_BLOCKS,
    ONE,
    RADIUS,
    SIN,
    SLANT,
    STUB,
    SUMMED,
    TILE,
    Frame,
    Mask,
    Scratch,
    U,
    V,
)
from inkplane.inputs.arguments import Array
from inkplane.jit import inlined, signed, unsigned
from inkplane.jit.lanes import (
    Lanes,
    below,
    load,
    lowest_bit,
    splat,
    store,
    vabs,
    vmax,
    vmin,
    vsqrt,
    where_below,
)

Shape = tuple[float, float, float, float, float, float, float, float, float]
Discs = tuple[Lanes, Lanes, Lanes]  # x, y and radius
ANY, PLAIN, STRAIGHT, DOT, HOLLOW = range(5)  # formulas

DOT_INK = math.pi / 3  # what a dot one pixel wide holds: the volume of its cone of coverage
BLOCK_REACH = np.float32(2.64)  # centre to corner pixel, 2.12; the edge's ramp, 0.5; rounding
_HALF: Any = np.float32(0.5)  # a plain 0.5 would turn the arithmetic to float64
_ZERO: Any = np.float32(0)
_WHOLE: Any = np.float32(1)


@inlined
def prepare(batch: Array, at: int, a: Discs, b: Discs) -> tuple[Mask, Mask]:
    """Write 16 segments, which are measured from the tile's corner, as shapes of the batch from entry `at`.

    Gives a bit for each that is plain if pixels are square, and for each that has no end in the tile.
    """
    (ax, ay, ar), (bx, by, br) = a, b
    dx, dy, dr, widest = bx - ax, by - ay, br - ar, vmax(ar, br)
    length2 = dx * dx + dy * dy
    growth = where_below(widest, 0.5, 0.0, dr)  # a thin segment is drawn at one width throughout
    flank2 = length2 - growth * growth
    # With no flank, one end's disc holds the other's, and the larger is the whole shape.
    swept = where_below(1e-12, flank2, 1.0, 0.0)
    middle = where_below(1e-12, flank2, 0.5, where_below(0.0, dr, 1.0, 0.0))
    inverse = swept / vsqrt(vmax(length2, 1e-12))
    cos, sin, half = dx * inverse + (1.0 - swept), dy * inverse, length2 * inverse * 0.5
    x, y, radius = 0.0 - ax - middle * dx, 0.0 - ay - middle * dy, ar + middle * dr
    u = x * cos + y * sin
    store(batch, U * BATCH_ROOM + at, u)
    store(batch, V * BATCH_ROOM + at, y * cos - x * sin)
    store(batch, RADIUS * BATCH_ROOM + at, radius)
    store(batch, COS * BATCH_ROOM + at, cos)
    store(batch, SIN * BATCH_ROOM + at, sin)
    store(batch, HALF * BATCH_ROOM + at, half)
    tapers = below(0.0, vabs(dr * swept))
    store(batch, FLARE * BATCH_ROOM + at, dr * inverse)
    store(batch, SLANT * BATCH_ROOM + at, growth * swept / vsqrt(vmax(flank2, 1e-12)) if tapers else splat(0.0))
    farthest = vabs(u + (cos + sin) * (TILE / 2)) + (vabs(cos) + vabs(sin)) * (TILE / 2)
    return ~(tapers | below(radius, 0.5)) & Mask(0xFFFF), below(farthest, half)


@inlined
def shape_of(batch: Array, entry: int) -> Shape:
    """Give one entry of the batch, once `prepare` has written it."""
    at = unsigned(entry)
    return (
        batch[at + unsigned(U * BATCH_ROOM)],
        batch[at + unsigned(V * BATCH_ROOM)],
        batch[at + unsigned(RADIUS * BATCH_ROOM)],
        batch[at + unsigned(COS * BATCH_ROOM)],
        batch[at + unsigned(SIN * BATCH_ROOM)],
        batch[at + unsigned(HALF * BATCH_ROOM)],
        batch[at + unsigned(STUB * BATCH_ROOM)],
        batch[at + unsigned(FLARE * BATCH_ROOM)],
        batch[at + unsigned(SLANT * BATCH_ROOM)],
    )


@inlined
def _in_axes(shape: Shape, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    return x * shape[COS] + shape[U] + y * shape[SIN], shape[V] - x * shape[SIN] + y * shape[COS]


@inlined
def _nearest(shape: Shape, u: Lanes, v: Lanes, formula: int) -> tuple[Lanes, Lanes]:
    """The disc that reaches furthest toward (u, v): how far along from it that lies, and its radius."""
    if formula != ANY:
        return vmax(vabs(u) - shape[HALF], 0.0), splat(shape[RADIUS])
    center = vmin(vmax(u + vabs(v) * shape[SLANT], -shape[HALF]), shape[HALF])
    return u - center, center * shape[FLARE] + shape[RADIUS]


@inlined
def find_blocks(shape: Shape, grid: Array) -> tuple[Mask, Mask]:
    """Give the blocks that any segment may touch, and those that it covers wholly. reach.py is quicker for most."""
    near = inside = NO_BLOCKS
    reach = BLOCK_REACH + max(_HALF - shape[RADIUS] + abs(shape[FLARE]) * shape[HALF], _ZERO)
    u, v = _in_axes(shape, load(grid, BLOCK_X), load(grid, BLOCK_Y))
    down = grid[BLOCK_Y + 16] - grid[BLOCK_Y]
    for first in range(0, 64, 16):
        along, radius = _nearest(shape, u, v, signed(ANY))
        distance2, outer, inner = along * along + v * v, radius + reach, vmax(radius - BLOCK_REACH, 0.0)
        near |= below(distance2, outer * outer) << Mask(first)
        inside |= below(distance2, inner * inner) << Mask(first)
        u, v = u + down * shape[SIN], v + down * shape[COS]
    return near, inside if shape[STUB] >= 0 else NO_BLOCKS


@inlined
def lanes_of(shape: Shape, grid: Array) -> tuple[Lanes, Lanes]:
    """Give u and v for a block whose centre is the tile's corner. Call it outside the loop over blocks."""
    return _in_axes(shape, load(grid, LANE_X), load(grid, LANE_Y))


@inlined
def plain_distance(shape: Shape, grid: Array, lanes: tuple[Lanes, Lanes], block: int, formula: int) -> Lanes:
    """Give the distances from a block's pixels to a plain segment's centre line."""
    x, y = splat(grid[unsigned(BLOCK_X + block)]), splat(grid[unsigned(BLOCK_Y + block)])
    if formula in (DOT, HOLLOW):  # its axes are the screen's
        along, v = lanes[0] + x, lanes[1] + y
    else:
        along = vmax(vabs(lanes[0] + (x * shape[COS] + y * shape[SIN])) - shape[HALF], 0.0)
        v = lanes[1] + (y * shape[COS] - x * shape[SIN])
    return vabs(v) if formula == STRAIGHT else vsqrt(along * along + v * v)


@inlined
def locate(
    shape: Shape, frame: Frame, grid: Array, lanes: tuple[Lanes, Lanes], block: int, formula: int
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Give, for a block's pixels, the distance to the nearest disc's centre and its radius, and u and |v|.

    All but u count in device pixels across the edge.
    """
    x, y = splat(grid[unsigned(BLOCK_X + block)]), splat(grid[unsigned(BLOCK_Y + block)])
    u, v = lanes[0] + (x * shape[COS] + y * shape[SIN]), lanes[1] + (y * shape[COS] - x * shape[SIN])
    along, radius = _nearest(shape, u, v, formula)
    distance, aside = vsqrt(along * along + v * v), vabs(v)
    if formula == ANY and frame.pixel_width != frame.pixel_height:
        # Beside a flank, take the flank's normal: the way to the pixel vanishes on the centre line.
        reach = vabs(u + vabs(v) * shape[SLANT])
        along = where_below(reach, shape[HALF], -shape[SLANT], along)
        v = where_below(reach, shape[HALF], where_below(v, 0.0, -1.0, 1.0), v)
        ex = (along * shape[COS] - v * shape[SIN]) * frame.pixel_width
        ey = (along * shape[SIN] + v * shape[COS]) * frame.pixel_height
        pixels = vsqrt((along * along + v * v + 1e-12) / (ex * ex + ey * ey + 1e-12))
        distance, radius, aside = distance * pixels, radius * pixels, aside * pixels
    return distance, radius, u, aside


@inlined
def cover_with_passes(
    shape: Shape, scratch: Scratch, block: int, distance: Lanes, radius: Lanes, u: Lanes, aside: Lanes
) -> Lanes:
    """Give the coverage for any segment, from what `locate` gave. A thin one is added to the stroke's passes."""
    width = vmin(radius + radius, 1.0)
    coverage = vmin(vmax(radius, 0.5) + 0.5 - distance, 1.0) * (width * (width * shape[STUB] + (_WHOLE - shape[STUB])))
    if shape[RADIUS] - abs(shape[FLARE]) * shape[HALF] >= _HALF or not shape[HALF]:
        return coverage
    abreast = vmax(vmin(u + 0.5, shape[HALF]) - vmax(u - 0.5, -shape[HALF]), 0.0)
    passes = where_below(width, 1.0, width, 0.0) * vmax(1.0 - aside, 0.0) * abreast
    passes += load(scratch.passes, 16 * block) * np.float32(scratch.stroke[SUMMED] >> Mask(block) & ONE)
    store(scratch.passes, 16 * block, passes)
    scratch.stroke[SUMMED] |= ONE << Mask(block)
    return vmax(coverage, vmin(passes, 1.0))


@inlined
def gather(shape: Shape, frame: Frame, grid: Array, scratch: Scratch, near: Mask, formula: int) -> None:
    """Raise the coverage of these blocks to the segment's."""
    lanes, blocks = lanes_of(shape, grid), scratch.blocks
    while near:
        block = lowest_bit(near)
        near &= near - ONE
        if formula == ANY:
            distance, radius, u, aside = locate(shape, frame, grid, lanes, block, formula)
            coverage = cover_with_passes(shape, scratch, block, distance, radius, u, aside)
        else:
            coverage = vmin(shape[RADIUS] + _HALF - plain_distance(shape, grid, lanes, block, formula), 1.0)
        at = block * BLOCK_FLOATS + COVERAGE
        store(blocks, at, vmax(coverage, load(blocks, at)))
