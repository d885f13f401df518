"""Front-to-back blending: each thing takes its share of a block's transmittance, and passes on the rest."""

import numpy as np

from inkplane.cpu.layout import BLOCK_FLOATS, BLUE, GREEN, NO_BLOCKS, ONE, RED, TRANSMITTANCE, Mask
from inkplane.inputs.arguments import Array
from inkplane.jit import inlined
from inkplane.jit.lanes import Lanes, below, load, lowest_bit, store, vmax

OPAQUE = 1 / 512  # less transmittance than this cannot change an 8-bit pixel
_LEAST = (
    2.0**-24
)  # a floor, well above denormals, which are slow. A test for 0 would become a masked store, slow on Zen


@inlined
def take_transmittance(blocks: Array, block: int, share: Lanes) -> Lanes:
    """Lower a block's transmittance by this share of it. Gives the amount taken, which weighs the new color."""
    transmittance = load(blocks, block * BLOCK_FLOATS + TRANSMITTANCE)
    taken = transmittance * share
    store(blocks, block * BLOCK_FLOATS + TRANSMITTANCE, transmittance - taken)
    return taken


@inlined
def add_color(blocks: Array, block: int, weight: Lanes, red: Lanes, green: Lanes, blue: Lanes) -> None:
    """Add a color, times `weight`, to what a block has gathered."""
    at = block * BLOCK_FLOATS
    store(blocks, at + RED, load(blocks, at + RED) + weight * red)
    store(blocks, at + GREEN, load(blocks, at + GREEN) + weight * green)
    store(blocks, at + BLUE, load(blocks, at + BLUE) + weight * blue)


@inlined
def paint(blocks: Array, block: int, coverage: Lanes, color: tuple[float, float, float, float]) -> None:
    """Blend a straight RGBA color, at this coverage, behind what a block has gathered."""
    add_color(blocks, block, take_transmittance(blocks, block, coverage * color[3]), color[0], color[1], color[2])


@inlined
def blend_premultiplied(blocks: Array, block: int, color: tuple[Lanes, Lanes, Lanes, Lanes], weight: Lanes) -> Mask:
    """Blend a premultiplied color, times `weight`, into a block. Gives its bit if it is now opaque."""
    transmittance = load(blocks, block * BLOCK_FLOATS + TRANSMITTANCE)
    weight *= transmittance
    add_color(blocks, block, weight, color[0], color[1], color[2])
    transmittance = vmax(transmittance - weight * color[3], 0.0)
    store(blocks, block * BLOCK_FLOATS + TRANSMITTANCE, transmittance)
    return Mask(below(OPAQUE, transmittance) == NO_BLOCKS) << Mask(block)


@inlined
def translucent_blocks(blocks: Array, among: Mask) -> Mask:
    """Give those of the blocks in which something further back could still show."""
    translucent = NO_BLOCKS
    while among:
        block = lowest_bit(among)
        among &= among - ONE
        transmittance = load(blocks, block * BLOCK_FLOATS + TRANSMITTANCE)
        store(blocks, block * BLOCK_FLOATS + TRANSMITTANCE, vmax(transmittance, _LEAST))
        translucent |= Mask(below(OPAQUE, transmittance) != NO_BLOCKS) << np.uint64(block)
    return translucent
