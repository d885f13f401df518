"""One image item in one tile.

An *axis* is one of the image's two directions as the tile sees it: the texel coordinate at the
tile's middle and its slope, all worked out in float64 so that any zoom stays exact.

A smooth sprite is filtered between two mip levels, clamped at its border, and has an anti-aliased
outline. A nearest one covers exactly the pixels whose centres lie in it.
"""

import math
from typing import NamedTuple

import numpy as np

from inkplane.cpu.blend import blend_premultiplied
from inkplane.cpu.compositing import composite
from inkplane.cpu.far import to_screen
from inkplane.cpu.images.effects import distort, distorts, recolor, recolors
from inkplane.cpu.images.sampling import Level, Rgba, bilinear, colors_of, level_of, mix, nearest
from inkplane.cpu.layout import (
    ALL_BLOCKS,
    BLOCK_X,
    BLOCK_Y,
    LANE_X,
    LANE_Y,
    NO_BLOCKS,
    ONE,
    TILE,
    TILE_PIXELS,
    Draw,
    Frame,
    Mask,
    Scratch,
    Target,
)
from inkplane.cpu.target import pack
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
from inkplane.items.style import NORMAL
from inkplane.jit import Callback, inlined, signed, unsigned
from inkplane.jit.lanes import (
    Lanes,
    below,
    load,
    load_rows,
    lowest_bit,
    splat,
    store,
    to_float,
    vfloor,
    vmax,
    vmin,
    where_below,
)

_EXACT = 1e-6  # texels: nearer than this to whole pixels, filtering changes nothing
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


@inlined
def _on_whole_pixels(axis: Axis, along: float, aside: float) -> bool:
    return abs(along - 1) < _EXACT and abs(aside) < _EXACT and abs(axis.offset - np.rint(axis.offset)) < 100 * _EXACT


@inlined
def _untinted(tint: tuple[float, float, float, float]) -> bool:
    return min(tint[0], tint[1], tint[2], tint[3]) == 1


@inlined
def _opaque_tile(level: Level, first: int) -> bool:
    """Asked of the texels and not of the texture, so that snapshots and images with a few holes gain too."""
    for y in range(TILE):
        both = load(level.texels, first + y * level.width) & load(level.texels, first + y * level.width + 16)
        if below(to_float(both >> 24), 255.0):
            return False
    return True


@inlined
def _copy_tile(level: Level, first: int, target: Target, tile: int) -> None:
    for block in range(64):
        words = load_rows(level.texels, first + (block >> 3) * 4 * level.width + (block & 7) * 4, level.width)
        store(target.pixels, tile * TILE_PIXELS + block * 16, words)
    target.stored[tile], target.fractional[tile] = ALL_BLOCKS, NO_BLOCKS


@Callback
def paint_sprite(draw: Draw, scratch: Scratch, item: int, column: int, row: int, among: Mask, bare: bool) -> bool:
    """Paint one tile, as the painter (see shade.py) of an image."""
    items, frame, textures, grid = draw.items, draw.frame, draw.textures, draw.grid
    tint = items.colors[item, 0], items.colors[item, 1], items.colors[item, 2], items.colors[item, 3]
    sprite = items.sprites[items.details[item]]
    source, middle_x, middle_y = int(sprite[SOURCE]), TILE / 2 * frame.pixel_width, TILE / 2 * frame.pixel_height
    full = level_of(textures, source, signed(0))
    x, y, _ = to_screen(items, frame, unsigned(items.offsets[item]))
    dx, dy = (2 * column + 1) * middle_x - x, (2 * row + 1) * middle_y - y
    cos, sin = sprite[COS] * frame.cos - sprite[SIN] * frame.sin, sprite[SIN] * frame.cos + sprite[COS] * frame.sin
    u = _axis(frame, dx, dy, cos, sin, sprite[WIDTH], full.width)
    v = _axis(frame, dx, dy, -sin - sprite[SHEAR] * cos, cos - sprite[SHEAR] * sin, sprite[HEIGHT], full.height)
    if not abs(u.offset) + abs(v.offset) < 1e15:
        scratch.report[0] = scratch.report[1] = NO_BLOCKS
        return False

    blend = signed(items.style_table[items.styles[item]].blend)
    bent, recolored = distorts(sprite), recolors(sprite)
    shrink = max(u.per_pixel, v.per_pixel) * max(sprite[MOSAIC], 1.0)
    aligned = (
        not bent
        and _on_whole_pixels(u, u.per_x * frame.pixel_width, u.per_y)
        and _on_whole_pixels(v, v.per_y * frame.pixel_height, v.per_x)
    )
    abuts = sprite[SAMPLING] == ABUTTING
    smooth = not aligned and sprite[SAMPLING] != NEAREST and (sprite[SAMPLING] != SMOOTH_IF_SHRUNK or shrink > 1)
    depth = min(math.log2(shrink), textures.levels.shape[1] - 1.001) if smooth and shrink > 1 + _EXACT else 0.0
    fine, coarse, coarse_share = (
        level_of(textures, source, int(depth)),
        level_of(textures, source, int(depth) + 1),
        depth % 1,
    )

    blur = 2.2 / min(coarse.width, coarse.height) if depth else 0.8 / min(full.width, full.height)
    block_reach = _CORNER * max(abs(u.per_x) + abs(u.per_y), abs(v.per_x) + abs(v.per_y)) / min(full.width, full.height)
    near, inside = _find_blocks(u, v, frame, grid, (1.0 if bent else textures.reaches[source]) + blur + block_reach)
    painted = rest = near & among
    opaque = NO_BLOCKS
    # Nearest samples are nudged, so that centres exactly between two texels all go the same way.
    # Abutting ones are nudged on the screen, since their neighbours may be mirrored.
    lane_x, lane_y = load(grid, LANE_X) - (middle_x - abuts / 256), load(grid, LANE_Y) - (middle_y - abuts / 397)
    lane_u = _offsets(u, lane_x, lane_y) + (0.0 if smooth else u.per_pixel / 1024)
    lane_v = _offsets(v, lane_x, lane_y) + (0.0 if smooth else v.per_pixel / 1024)
    first_texel = (int(v.whole + np.rint(v.offset)) - 16) * full.width + int(u.whole + np.rint(u.offset)) - 16
    tile, is_plain = row * frame.columns + column, blend == NORMAL and not (bent or recolored) and _untinted(tint)
    covers = bare and is_plain and rest & inside == ALL_BLOCKS
    if covers and aligned and _opaque_tile(full, first_texel):
        _copy_tile(full, first_texel, draw.target, tile)
        return True

    is_direct = covers and textures.opaque[source]  # nothing else shows here, so there is nothing to blend
    while rest:
        block = lowest_bit(rest)
        rest &= rest - ONE
        weight = splat(tint[3] / 255)
        if aligned and inside >> Mask(block) & ONE:
            texels = load_rows(full.texels, first_texel + (block >> 3) * 4 * full.width + (block & 7) * 4, full.width)
            if not below(0.0, to_float(texels >> 24)):  # large images, such as layers, are often mostly empty
                painted &= ~(ONE << Mask(block))
                continue
            color = colors_of(texels)
        else:
            block_x, block_y = splat(grid[unsigned(BLOCK_X + block)]), splat(grid[unsigned(BLOCK_Y + block)])
            us = lane_u + block_x * u.per_x + block_y * u.per_y
            vs = lane_v + block_x * v.per_x + block_y * v.per_y
            if not is_direct:
                weight *= _outline(u, us, smooth and not abuts) * _outline(v, vs, smooth and not abuts)
            if bent:
                us, vs = distort(sprite, (us + u.whole) * (1 / full.width), (vs + v.whole) * (1 / full.height))
                us, vs = us * full.width - u.whole, vs * full.height - v.whole
            if not smooth:
                color = nearest(full, vfloor(us) + u.whole, vfloor(vs) + v.whole)
            else:
                color = _filtered(fine, u, v, us, vs)
                if coarse_share:
                    color = mix(color, _filtered(coarse, u, v, us, vs), splat(coarse_share))
        if is_direct:
            words = pack(color[0] + 0.5, color[1] + 0.5, color[2] + 0.5, splat(255.0))
            store(draw.target.pixels, tile * TILE_PIXELS + 16 * block, words)
            continue
        if recolored:
            color = recolor(sprite, color)
        color = color[0] * tint[0], color[1] * tint[1], color[2] * tint[2], color[3]
        if blend == NORMAL:
            opaque |= blend_premultiplied(scratch.blocks, block, color, weight)
        else:
            composite(draw, scratch, blend, signed(items.depths[items.layers[item]]), block, color, weight)
    if is_direct:
        draw.target.stored[tile], draw.target.fractional[tile] = ALL_BLOCKS, NO_BLOCKS
    scratch.report[0], scratch.report[1] = painted, opaque
    return bool(is_direct)
