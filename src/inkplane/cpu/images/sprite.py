"""One image item in one tile.

An *axis* is one of the image's two directions as the tile sees it: the texel coordinate at the
tile's middle and its slope, all worked out in float64 so that any zoom stays exact.

A smooth sprite is filtered between two mip levels, clamped at its border, and has an anti-aliased
outline. A nearest one covers exactly the pixels whose centres lie in it.
"""

import math
from typing import NamedTuple

import numpy as np

from inkplane.cpu.far import to_screen
from inkplane.cpu.images.blit import LEAST_SIDE, blit
from inkplane.cpu.images.effects import distort, distorts
from inkplane.cpu.images.laying import Look, end_tile, lay_block, look_of, write_block
from inkplane.cpu.images.sampling import Level, Rgba, bilinear, level_of, mix, nearest
from inkplane.cpu.layout import (
    ALL_BLOCKS,
    BLOCK_X,
    BLOCK_Y,
    LANE_X,
    LANE_Y,
    NO_BLOCKS,
    ONE,
    TILE,
    Draw,
    Frame,
    Mask,
    Scratch,
)
from inkplane.inputs.arguments import Array
from inkplane.items.columns import (
    ABUTTING,
    COS,
    HEIGHT,
    MOSAIC,
    NEAREST,
    SAMPLING,
    SHEAR,
    SIN,
    SMOOTH_IF_SHRUNK,
    SOURCE,
    WIDTH,
)
from inkplane.jit import Callback, apart, inlined, signed, unsigned
from inkplane.jit.lanes import (
    Lanes,
    below,
    load,
    lowest_bit,
    splat,
    vfloor,
    vmax,
    vmin,
    where_below,
)

_EXACT = 1e-6  # texels: nearer than this to whole pixels, filtering changes nothing
_NUDGE = 1 / 1024  # pixels, for nearest samples, so that centres exactly between two texels all go the same way
_CORNER = 2.13  # pixels from a block's centre to its corner pixel's


class Axis(NamedTuple):
    whole: float  # the texel at the tile's middle, and how far into it
    offset: float
    per_x: float  # texels per screen unit
    per_y: float
    per_pixel: float  # texels per device pixel, straight across
    start: float  # the image's two sides, as offsets
    end: float


@inlined
def _axis(frame: Frame, dx: float, dy: float, cos: float, sin: float, side: float, texels: int) -> Axis:
    """From the sprite's middle to the tile's is (dx, dy); the axis counts along (cos, sin), which a shear lengthens."""
    density = texels / (side * frame.zoom)
    density = math.copysign(min(max(abs(density), 1e-25), 1e12), density)
    place = (dx * cos + dy * sin) * density + texels / 2
    whole = np.floor(min(max(place, 0.0), texels))
    across = math.sqrt((cos * frame.pixel_width) ** 2 + (sin * frame.pixel_height) ** 2)
    return Axis(whole, place - whole, cos * density, sin * density, abs(density) * across, -whole, texels - whole)


@inlined
def _offsets(axis: Axis, x: Lanes, y: Lanes) -> Lanes:
    return x * axis.per_x + (y * axis.per_y + axis.offset)


@inlined
def _inset(axis: Axis, offsets: Lanes) -> Lanes:
    """Pixels inside the nearer side."""
    return vmin(offsets - axis.start, axis.end - offsets) * (1 / axis.per_pixel)


@inlined
def _outline(axis: Axis, offsets: Lanes, smooth: bool) -> Lanes:
    if smooth:
        return vmax(vmin(_inset(axis, offsets) + 0.5, min((axis.end - axis.start) / axis.per_pixel, 1.0)), 0.0)
    return where_below(offsets, axis.start, 0.0, where_below(offsets, axis.end, 1.0, 0.0))


@inlined
def _find_blocks(u: Axis, v: Axis, frame: Frame, grid: Array, reach: float) -> tuple[Mask, Mask]:
    """The blocks that may show anything within `reach` of the image's middle, and those clear of its sides."""
    near = inside = NO_BLOCKS
    x = load(grid, BLOCK_X) - TILE / 2 * frame.pixel_width
    for first in range(0, 64, 16):
        y = load(grid, BLOCK_Y + first) - TILE / 2 * frame.pixel_height
        us, vs = _offsets(u, x, y), _offsets(v, x, y)
        inset = vmin(_inset(u, us), _inset(v, vs))
        across, down = (us - u.start) * (1 / (u.end - u.start)) - 0.5, (vs - v.start) * (1 / (v.end - v.start)) - 0.5
        near |= (below(-_CORNER - 0.5, inset) & below(across * across + down * down, reach * reach)) << Mask(first)
        inside |= below(1.49, inset) << Mask(first)
    return near, inside


@inlined
def _filtered(level: Level, u: Axis, v: Axis, us: Lanes, vs: Lanes) -> Rgba:
    """Offsets count in the first level's texels; this level may have fewer."""
    across, down = level.width / (u.end - u.start), level.height / (v.end - v.start)
    whole_u, whole_v = np.floor(u.whole * across), np.floor(v.whole * down)
    us, vs = us * across + (u.whole * across - whole_u), vs * down + (v.whole * down - whole_v)
    return bilinear(
        level, whole_u, us, whole_v, vs, max(abs(u.per_x) + abs(u.per_y), abs(v.per_x) + abs(v.per_y)) * across < 1.01
    )


@Callback
def paint_sprite(draw: Draw, scratch: Scratch, item: int, column: int, row: int, among: Mask, bare: bool) -> bool:
    """Paint one tile, as the painter (see shade.py) of an image."""
    items, frame = draw.items, draw.frame
    sprite = items.sprites[unsigned(items.details[unsigned(item)])]
    full, look = level_of(draw.textures, int(sprite[SOURCE]), signed(0)), look_of(draw, item, sprite, column, row)
    x, y, _ = to_screen(items, frame, unsigned(items.offsets[unsigned(item)]))
    dx, dy = (column + 0.5) * TILE * frame.pixel_width - x, (row + 0.5) * TILE * frame.pixel_height - y
    cos, sin = sprite[COS] * frame.cos - sprite[SIN] * frame.sin, sprite[SIN] * frame.cos + sprite[COS] * frame.sin
    across, down = full.width / (sprite[WIDTH] * frame.zoom), full.height / (sprite[HEIGHT] * frame.zoom)
    misfit = abs(across * cos * frame.pixel_width - 1) + abs(down * cos * frame.pixel_height - 1)
    if (
        misfit + abs(sin) + abs(sprite[SHEAR]) < _EXACT
        and min(full.width, full.height) >= LEAST_SIDE
        and not distorts(sprite)
    ):
        u, v = dx * across * cos + (full.width - TILE) / 2, dy * down * cos + (full.height - TILE) / 2
        if sprite[SAMPLING] in (NEAREST, SMOOTH_IF_SHRUNK) or abs(u - np.rint(u)) + abs(v - np.rint(v)) < 100 * _EXACT:
            u, v = np.floor(u + (0.5 + _NUDGE)), np.floor(v + (0.5 + _NUDGE))
        if sprite[SAMPLING] != ABUTTING or (u == np.floor(u) and v == np.floor(v)):
            return blit(draw, scratch, look, sprite, full, u, v, among, bare, draw.textures.opaque[int(sprite[SOURCE])])
    u_axis = _axis(frame, dx, dy, cos, sin, sprite[WIDTH], full.width)
    v_axis = _axis(frame, dx, dy, -sin - sprite[SHEAR] * cos, cos - sprite[SHEAR] * sin, sprite[HEIGHT], full.height)
    if not abs(u_axis.offset) + abs(v_axis.offset) < 1e15:
        return end_tile(draw, scratch, look, NO_BLOCKS, NO_BLOCKS, False)
    return _paint_mapped(draw, scratch, look, sprite, full, u_axis, v_axis, among, bare)


@apart
def _paint_mapped(
    draw: Draw, scratch: Scratch, look: Look, sprite: Array, full: Level, u: Axis, v: Axis, among: Mask, bare: bool
) -> bool:
    frame, textures, grid, source = draw.frame, draw.textures, draw.grid, int(sprite[SOURCE])
    bent, abuts = distorts(sprite), sprite[SAMPLING] == ABUTTING
    shrink = max(u.per_pixel, v.per_pixel) * max(sprite[MOSAIC], 1.0)
    smooth = sprite[SAMPLING] != NEAREST and (sprite[SAMPLING] != SMOOTH_IF_SHRUNK or shrink > 1)
    depth = min(math.log2(shrink), textures.levels.shape[1] - 1.001) if smooth and shrink > 1 + _EXACT else 0.0
    fine, coarse = level_of(textures, source, int(depth)), level_of(textures, source, int(depth) + 1)
    coarse_share = depth - int(depth)

    blur = 2.2 / min(coarse.width, coarse.height) if depth else 0.8 / min(full.width, full.height)
    block_reach = _CORNER * max(abs(u.per_x) + abs(u.per_y), abs(v.per_x) + abs(v.per_y)) / min(full.width, full.height)
    near, inside = _find_blocks(u, v, frame, grid, (1.0 if bent else textures.reaches[source]) + blur + block_reach)
    painted = rest = near & among
    opaque = NO_BLOCKS
    is_written = bare and look.is_plain and not bent and rest & inside == ALL_BLOCKS and textures.opaque[source]

    # Abutting samples are nudged on the screen, since their neighbours may be mirrored.
    lane_x = load(grid, LANE_X) - (TILE / 2 * frame.pixel_width - abuts / 256)
    lane_y = load(grid, LANE_Y) - (TILE / 2 * frame.pixel_height - abuts / 397)
    lane_u = _offsets(u, lane_x, lane_y) + (0.0 if smooth else u.per_pixel * _NUDGE)
    lane_v = _offsets(v, lane_x, lane_y) + (0.0 if smooth else v.per_pixel * _NUDGE)
    while rest:
        block = lowest_bit(rest)
        rest &= rest - ONE
        block_x, block_y = splat(grid[unsigned(BLOCK_X + block)]), splat(grid[unsigned(BLOCK_Y + block)])
        us, vs = lane_u + block_x * u.per_x + block_y * u.per_y, lane_v + block_x * v.per_x + block_y * v.per_y
        share = splat(1.0)
        if not is_written:
            share = _outline(u, us, smooth and not abuts) * _outline(v, vs, smooth and not abuts)
        if bent:
            us, vs = distort(sprite, (us + u.whole) * (1 / full.width), (vs + v.whole) * (1 / full.height))
            us, vs = us * full.width - u.whole, vs * full.height - v.whole
        if not smooth:
            color = nearest(full, vfloor(us) + u.whole, vfloor(vs) + v.whole)
        else:
            color = _filtered(fine, u, v, us, vs)
            if coarse_share:
                color = mix(color, _filtered(coarse, u, v, us, vs), splat(coarse_share))
        if is_written:
            write_block(draw, look, block, color)
        else:
            opaque |= lay_block(draw, scratch, look, sprite, block, color, share)
    return end_tile(draw, scratch, look, painted, opaque, is_written)
