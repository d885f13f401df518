"""Front-to-back blending: each thing takes its share of a block's light, and passes on the rest."""

import numpy as np

from inkplane.cpu.layout import BLOCK_FLOATS, BLUE, GREEN, LIGHT, NO_BLOCKS, ONE, RED, Mask
from inkplane.jit import inlined
from inkplane.jit.lanes import Lanes, below, load, lowest_bit, store, vmax
from inkplane.picture.arguments import Array

OPAQUE = 1 / 512  # less light than this cannot change an 8-bit pixel
_DARK = 2.0**-24  # a floor, well above denormals, which are slow. A test for 0 would become a masked store, slow on Zen


@inlined
def take_light(blocks: Array, block: int, share: Lanes) -> Lanes:
    light = load(blocks, block * BLOCK_FLOATS + LIGHT)
    taken = light * share
    store(blocks, block * BLOCK_FLOATS + LIGHT, light - taken)
    return taken


@inlined
def add_color(blocks: Array, block: int, weight: Lanes, red: Lanes, green: Lanes, blue: Lanes) -> None:
    at = block * BLOCK_FLOATS
    store(blocks, at + RED, load(blocks, at + RED) + weight * red)
    store(blocks, at + GREEN, load(blocks, at + GREEN) + weight * green)
    store(blocks, at + BLUE, load(blocks, at + BLUE) + weight * blue)


@inlined
def paint(blocks: Array, block: int, coverage: Lanes, color: tuple[float, float, float, float]) -> None:
    add_color(blocks, block, take_light(blocks, block, coverage * color[3]), color[0], color[1], color[2])


@inlined
def blend_premultiplied(blocks: Array, block: int, color: tuple[Lanes, Lanes, Lanes, Lanes], weight: Lanes) -> Mask:
    """Gives the block's bit if that made it opaque."""
    light = load(blocks, block * BLOCK_FLOATS + LIGHT)
    weight *= light
    add_color(blocks, block, weight, color[0], color[1], color[2])
    light = vmax(light - weight * color[3], 0.0)
    store(blocks, block * BLOCK_FLOATS + LIGHT, light)
    return Mask(below(OPAQUE, light) == NO_BLOCKS) << Mask(block)


@inlined
def lit_blocks(blocks: Array, among: Mask) -> Mask:
    """Those of the blocks in which something further back could still show."""
    lit = NO_BLOCKS
    while among:
        block = lowest_bit(among)
        among &= among - ONE
        light = load(blocks, block * BLOCK_FLOATS + LIGHT)
        store(blocks, block * BLOCK_FLOATS + LIGHT, vmax(light, _DARK))
        lit |= Mask(below(OPAQUE, light) != NO_BLOCKS) << np.uint64(block)
    return lit
