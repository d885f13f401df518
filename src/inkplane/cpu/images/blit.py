"""An image that is neither turned nor scaled, as most sprites and all layers are.

Its texels lie side by side as the pixels do, so a block is four rows of them, and every pixel filters alike.
"""

from typing import NamedTuple

import numpy as np

from inkplane.cpu.fills.upright import blocks_under, box_coverage, holds_tile, spread_box
from inkplane.cpu.images.laying import Look, end_tile, lay_block, write_block
from inkplane.cpu.images.sampling import Level, Rgba, colors_of, filtered
from inkplane.cpu.layout import ALL_BLOCKS, GRID, LANE_X, LANE_Y, NO_BLOCKS, ONE, TILE_PIXELS, Draw, Mask, Scratch
from inkplane.items.tiles import TILE
from inkplane.jit import inlined, single
from inkplane.jit.lanes import (
    Array,
    Lanes,
    below,
    bits_of,
    floats_of,
    load,
    load_rows,
    lowest_bit,
    pick_lanes,
    splat,
    store,
    to_float,
    truncate,
    vmax,
    vmin,
)

LEAST_SIDE = 4  # texels, so that a block's rows can always be read from within it
_HAIR = single(0.001)  # pixels


class Place(NamedTuple):
    """Where a tile's corner lies in the image: a texel, and how far into it."""

    left: int
    top: int
    across: float
    down: float
    is_whole: bool


@inlined
def blit(
    draw: Draw,
    scratch: Scratch,
    look: Look,
    sprite: Array,
    level: Level,
    u: float,
    v: float,
    among: Mask,
    is_bare: bool,
    is_opaque: bool,
) -> bool:
    """Paint a tile whose corner lies at (u, v), in texels, as a painter does (see shade.py).

    Unless both are whole numbers the image is filtered, and its outline is soft.
    """
    if not ((u > -TILE) & (u < level.width) & (v > -TILE) & (v < level.height)):
        return end_tile(draw, scratch, look, NO_BLOCKS, NO_BLOCKS, False)
    left, top = int(np.floor(u)), int(np.floor(v))
    place = Place(left, top, single(u - left), single(v - top), (u == left) & (v == top))
    box = single(-u), single(-v), single(level.width - u), single(level.height - v)
    covers = is_bare & look.is_plain & (among == ALL_BLOCKS) & holds_tile(box)
    if covers and place.is_whole and _copy_if_opaque(level, top * level.width + left, draw.target.pixels, look.tile):
        return end_tile(draw, scratch, look, ALL_BLOCKS, NO_BLOCKS, True)
    if covers and is_opaque:
        for block in range(64):
            write_block(draw, look, block, _colors_at(level, place, block, True))
        return end_tile(draw, scratch, look, ALL_BLOCKS, NO_BLOCKS, True)

    # Each kind of block has a loop of its own, since a branch between them would be mispredicted.
    painted, opaque = among & blocks_under((box[0], box[1], box[2] - _HAIR, box[3] - _HAIR)), NO_BLOCKS
    inner = painted & _blocks_within(level, place)
    if inner == among and place.is_whole:  # large images, such as layers, are often mostly empty
        painted = inner = _blocks_with_ink(level, place, inner)
    edge = painted & ~inner
    while inner:
        block = lowest_bit(inner)
        inner &= inner - ONE
        opaque |= lay_block(draw, scratch, look, sprite, block, _colors_at(level, place, block, False), splat(1.0))
    spread_box(scratch.sides, box)
    while edge:
        block = lowest_bit(edge)
        edge &= edge - ONE
        color = _colors_at(level, place, block, True)
        opaque |= lay_block(draw, scratch, look, sprite, block, color, box_coverage(scratch.sides, block))
    return end_tile(draw, scratch, look, painted, opaque, False)


@inlined
def _blocks_within(level: Level, place: Place) -> Mask:
    """Those that read no texel past the image's edge."""
    reads = 4 if place.is_whole else 5
    left, top = max(3 - place.left, 0) >> 2, max(3 - place.top, 0) >> 2
    right, bottom = (level.width - reads - place.left) >> 2, (level.height - reads - place.top) >> 2
    if (left > min(right, 7)) | (top > min(bottom, 7)):
        return NO_BLOCKS
    return blocks_under((single(4 * left), single(4 * top), single(4 * right), single(4 * bottom)))


@inlined
def _blocks_with_ink(level: Level, place: Place, among: Mask) -> Mask:
    inked = NO_BLOCKS
    while among:
        block = lowest_bit(among)
        among &= among - ONE
        texels = _texels_at(level, place.left + 4 * (block & 7), place.top + 4 * (block >> 3), False)
        inked |= Mask(below(0.0, to_float(texels >> 24)) != NO_BLOCKS) << Mask(block)
    return inked


@inlined
def _colors_at(level: Level, place: Place, block: int, at_edge: bool) -> Rgba:
    x, y = place.left + 4 * (block & 7), place.top + 4 * (block >> 3)
    first = _texels_at(level, x, y, at_edge)
    if place.is_whole:
        return colors_of(first)
    second, third = _texels_at(level, x + 1, y, at_edge), _texels_at(level, x, y + 1, at_edge)
    fourth = _texels_at(level, x + 1, y + 1, at_edge)
    return filtered((first, second, third, fourth), splat(place.across), splat(place.down))


@inlined
def _texels_at(level: Level, x: int, y: int, at_edge: bool) -> Lanes:
    """The four by four from (x, y). Past the edge, the edge's."""
    if not at_edge:
        return load_rows(level.texels, y * level.width + x, level.width)
    left, top = min(max(x, 0), level.width - 4), min(max(y, 0), level.height - 4)
    column = vmin(vmax(load(GRID, LANE_X) + (single(x - left) + single(1.5)), 0.0), 3.0)
    row = vmin(vmax(load(GRID, LANE_Y) + (single(y - top) + single(1.5)), 0.0), 3.0)
    texels = load_rows(level.texels, top * level.width + left, level.width)
    return bits_of(pick_lanes(floats_of(texels), truncate(row * 4.0 + column)))


@inlined
def _copy_if_opaque(level: Level, first: int, pixels: Array, tile: int) -> bool:
    """The texels are asked and not the texture, so that snapshots and images with a few holes gain too."""
    for y in range(TILE):
        both = load(level.texels, first + y * level.width) & load(level.texels, first + y * level.width + 16)
        if below(to_float(both >> 24), 255.0):
            return False
    for block in range(64):
        words = load_rows(level.texels, first + (block >> 3) * 4 * level.width + (block & 7) * 4, level.width)
        store(pixels, tile * TILE_PIXELS + block * 16, words)
    return True
