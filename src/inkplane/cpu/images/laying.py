"""Laying an image's colors on the blocks of a tile, however they were sampled."""

from typing import NamedTuple

from inkplane.cpu.blend import blend_premultiplied
from inkplane.cpu.compositing import composite
from inkplane.cpu.images.effects import recolor, recolors
from inkplane.cpu.images.sampling import Rgba
from inkplane.cpu.layout import ALL_BLOCKS, NO_BLOCKS, TILE_PIXELS, Draw, Mask, Scratch
from inkplane.cpu.target import pack
from inkplane.items.style import NORMAL
from inkplane.jit import apart, inlined, signed, unsigned
from inkplane.jit.lanes import Array, Lanes, splat, store


class Look(NamedTuple):
    """What happens to an image item's colors in one tile."""

    tint: tuple[float, float, float, float]
    blend: int
    depth: int  # of its layer
    is_recolored: bool
    is_plain: bool  # its colors are painted over, as they are
    tile: int


@inlined
def look_of(draw: Draw, item: int, sprite: Array, column: int, row: int) -> Look:
    """Give the look of an image item, whose row of the sprites this is."""
    items, like = draw.items, unsigned(0 if draw.uniform else item)
    color, blend = items.colors[unsigned(item)], signed(items.style_table[unsigned(items.styles[like])].blend)
    tint, is_recolored = (color[0], color[1], color[2], color[3]), bool(recolors(sprite))
    is_plain = (blend == NORMAL) & (not is_recolored) & (min(tint[0], tint[1], tint[2], tint[3]) == 1)
    depth = signed(items.depths[unsigned(items.layers[like])])
    return Look(tint, blend, depth, is_recolored, is_plain, row * draw.frame.columns + column)


@inlined
def lay_block(draw: Draw, scratch: Scratch, look: Look, sprite: Array, block: int, color: Rgba, share: Lanes) -> Mask:
    """Blend sampled colors into a block, at a coverage of `share`. Gives the block's bit if it is now opaque."""
    if look.is_recolored or look.blend != NORMAL:
        return _lay_with_effects(draw, scratch, look, sprite, block, color, share)
    return blend_premultiplied(scratch.blocks, block, _tinted(color, look), share * (look.tint[3] / 255))


@apart
def _lay_with_effects(
    draw: Draw, scratch: Scratch, look: Look, sprite: Array, block: int, color: Rgba, share: Lanes
) -> Mask:
    color, weight = _tinted(recolor(sprite, color) if look.is_recolored else color, look), share * (look.tint[3] / 255)
    if look.blend == NORMAL:
        return blend_premultiplied(scratch.blocks, block, color, weight)
    composite(draw, scratch, look.blend, look.depth, block, color, weight)
    return NO_BLOCKS


@inlined
def _tinted(color: Rgba, look: Look) -> Rgba:
    return color[0] * look.tint[0], color[1] * look.tint[1], color[2] * look.tint[2], color[3]


@inlined
def write_block(draw: Draw, look: Look, block: int, color: Rgba) -> None:
    """Make opaque colors a block's finished pixels, where nothing else shows in the tile."""
    words = pack(color[0] + 0.5, color[1] + 0.5, color[2] + 0.5, splat(255.0))
    store(draw.target.pixels, look.tile * TILE_PIXELS + 16 * block, words)


@inlined
def end_tile(draw: Draw, scratch: Scratch, look: Look, painted: Mask, opaque: Mask, is_written: bool) -> bool:
    """Report as a painter does (see shade.py), and give what it must. `is_written` says that every block was."""
    if is_written:
        draw.target.stored[look.tile], draw.target.fractional[look.tile] = ALL_BLOCKS, NO_BLOCKS
    scratch.report[0], scratch.report[1] = painted, opaque
    return bool(is_written)
