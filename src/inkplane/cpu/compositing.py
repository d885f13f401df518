"""Blends other than painting over, front to back.

Adding leaves the transmittance alone, and keeps the alpha that it adds apart.

Multiplying is simple on *whitened* color, which is color laid over white: that is multiplied, channel by
channel, and so is the transparency. So the block's sums so far are *folded* into an outer set, whose gains
then scale whatever comes later, and the block's own sums start afresh. No other blend needs to know.
"""

from inkplane.cpu.blend import add_color
from inkplane.cpu.layers import hold
from inkplane.cpu.layout import (
    ADDED,
    BLOCK_FLOATS,
    FOLDED,
    NO_BLOCKS,
    ONE,
    OUTER_FLOATS,
    TILE_PIXELS,
    TRANSMITTANCE,
    Draw,
    Mask,
    Scratch,
)
from inkplane.cpu.target import pixels_behind
from inkplane.items.style import ADD, ERASE, MULTIPLY
from inkplane.jit import helper, inlined, signed
from inkplane.jit.lanes import Lanes, load, lowest_bit, splat, store, vmax

_GAINS = 64  # an outer set is four sums, whitened red, green and blue and transparency; then their gains


@inlined
def composite(
    draw: Draw, scratch: Scratch, blend: int, depth: int, block: int, color: tuple[Lanes, ...], share: Lanes
) -> None:
    """Blend `color`, whose alpha is its last channel, times `share`. The other channels are premultiplied."""
    blocks, at, bit = scratch.blocks, block * BLOCK_FLOATS + TRANSMITTANCE, ONE << Mask(block)
    if blend == ERASE:
        scratch.holding[depth] |= bit
        hold(scratch, depth, block, share * color[3])
    elif blend == MULTIPLY:
        _multiply(scratch, depth, draw.isolated, block, color, share)
    else:
        transmittance = load(blocks, at)
        weight = transmittance * share
        add_color(blocks, block, weight, color[0], color[1], color[2])
        if blend == ADD:
            scratch.blending[ADDED] |= bit
            store(scratch.added, 16 * block, load(scratch.added, 16 * block) + weight * color[3])
        else:
            store(blocks, at, vmax(transmittance - weight * color[3], 0.0))


@helper
def _multiply(scratch: Scratch, depth: int, isolated: bool, block: int, color: tuple[Lanes, ...], share: Lanes) -> None:
    # Layers' opacity, clips and erasers scale its alpha by the share of the transmittance that they leave it.
    transmittance = behind = load(scratch.blocks, block * BLOCK_FLOATS + TRANSMITTANCE)
    for level in range(0 if isolated else 1, depth + 1):
        behind += load(scratch.held, level * TILE_PIXELS + 16 * block)
    share *= transmittance / vmax(behind, 1e-30)
    _fold(scratch, block, isolated)
    for channel in range(4):
        at = block * OUTER_FLOATS + _GAINS + 16 * channel
        darkening = color[3] - color[channel] if channel < 3 else color[3]
        store(scratch.outer, at, vmax(load(scratch.outer, at) * (1.0 - share * darkening), 1e-12))


@inlined
def _fold(scratch: Scratch, block: int, isolated: bool) -> None:
    blocks, outer, first = scratch.blocks, scratch.outer, block * OUTER_FLOATS
    if not scratch.blending[FOLDED] >> Mask(block) & ONE:
        scratch.blending[FOLDED] |= ONE << Mask(block)
        for channel in range(4):
            store(outer, first + 16 * channel, splat(0.0))
            store(outer, first + _GAINS + 16 * channel, splat(1.0))
    clear = 0.0 - load(scratch.added, 16 * block)
    store(scratch.added, 16 * block, splat(0.0))
    if not isolated:  # what was erased is transparent, not handed back
        clear += load(scratch.held, 16 * block)
        store(scratch.held, 16 * block, splat(0.0))
    for channel in range(4):
        at, own = first + 16 * channel, clear
        if channel < 3:
            own += load(blocks, block * BLOCK_FLOATS + 16 * channel)
            store(blocks, block * BLOCK_FLOATS + 16 * channel, splat(0.0))
        store(outer, at, load(outer, at) + load(outer, at + _GAINS) * own)


@helper
def settle(draw: Draw, scratch: Scratch, tile: int) -> None:
    """Before a tile is finished, turn what adding and multiplying left into plain color and transparency."""
    blocks, outer, folded = scratch.blocks, scratch.outer, scratch.blending[FOLDED]
    rest = scratch.blending[ADDED] | folded
    scratch.holding[0] |= rest
    while rest:
        block = lowest_bit(rest)
        rest &= rest - ONE
        if not folded >> Mask(block) & ONE:
            store(scratch.held, 16 * block, load(scratch.held, 16 * block) - load(scratch.added, 16 * block))
            store(scratch.added, 16 * block, splat(0.0))
            continue
        _fold(scratch, block, False)
        first, behind = block * OUTER_FLOATS, pixels_behind(draw.target, tile, signed(block))
        transmittance = load(blocks, block * BLOCK_FLOATS + TRANSMITTANCE) * (1 / 255)
        clear = load(outer, first + 48) + load(outer, first + _GAINS + 48) * transmittance * (255.0 - behind[3])
        for channel in range(3):
            at = first + 16 * channel
            whitened = load(outer, at) + load(outer, at + _GAINS) * transmittance * (
                behind[channel] + 255.0 - behind[3]
            )
            store(blocks, block * BLOCK_FLOATS + 16 * channel, vmax(whitened - clear, 0.0))
        store(blocks, block * BLOCK_FLOATS + TRANSMITTANCE, splat(0.0))
        store(scratch.held, 16 * block, clear)
    scratch.blending[ADDED] = scratch.blending[FOLDED] = NO_BLOCKS
