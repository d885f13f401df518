"""Layers and erasers, front to back, with no buffer of colors for a layer.

A layer of opacity 0.3 lets its contents use 0.3 of the transmittance that reaches it. The rest is *held*,
and is handed back for what lies behind the layer. An eraser moves transmittance from its layer's strokes
to the same store, and so does a clip, for what lies outside it. So all only
lower the transmittance, and the early exit works as it does for ink.
What is held at depth 0, outside any layer, is never handed back: it becomes transparency.
"""

from inkplane.cpu.blend import take_transmittance, translucent_blocks
from inkplane.cpu.layout import (
    BLOCK_FLOATS,
    NO_BLOCKS,
    ONE,
    STUB,
    TILE_PIXELS,
    TRANSMITTANCE,
    Draw,
    Mask,
    Scratch,
)
from inkplane.items.columns import CLIP
from inkplane.jit import helper, inlined, signed
from inkplane.jit.lanes import Lanes, call_back, load, lowest_bit, splat, store


@inlined
def hold(scratch: Scratch, depth: int, block: int, share: Lanes) -> None:
    """Hold back a share of a block's transmittance from the layer at this depth.

    The caller marks the block in `scratch.holding`.
    """
    at = depth * TILE_PIXELS + block * 16
    store(scratch.held, at, load(scratch.held, at) + take_transmittance(scratch.blocks, block, share))


@helper
def hand_back(scratch: Scratch, depth: int) -> Mask:
    """Return the transmittance held at a depth. Gives the blocks that changed."""
    changed = rest = scratch.holding[depth]
    scratch.holding[depth] = NO_BLOCKS
    while rest:
        block = lowest_bit(rest)
        rest &= rest - ONE
        at, held_at = block * BLOCK_FLOATS + TRANSMITTANCE, depth * TILE_PIXELS + block * 16
        store(scratch.blocks, at, load(scratch.blocks, at) + load(scratch.held, held_at))
        store(scratch.held, held_at, splat(0.0))
    return changed


@helper
def change_layer(
    draw: Draw, scratch: Scratch, old: int, new: int, column: int, row: int, live: Mask
) -> tuple[Mask, Mask]:
    """Leave layers up to the common parent, then enter down to `new`. Gives the live and the changed blocks."""
    items, changed, steps = draw.items, NO_BLOCKS, 0
    while old != new:
        if old > new:  # a parent has the lower number
            changed |= hand_back(scratch, signed(items.depths[old]))
            old = items.parents[old]
        else:
            scratch.path[steps] = new
            steps += 1
            new = items.parents[new]
    for step in range(steps - 1, -1, -1):
        layer = scratch.path[step]
        depth, opacity = items.depths[layer], items.opacities[layer]
        if opacity < 1:
            changed = scratch.holding[depth] = rest = ~scratch.closed[0]
            while rest:
                hold(scratch, depth, lowest_bit(rest), splat(1 - opacity))
                rest &= rest - ONE
        if draw.segments.clips[layer, STUB]:
            call_back(draw.painters[CLIP], (draw, scratch, layer, column, row))
            changed |= scratch.report[0]
    return live & ~changed | translucent_blocks(scratch.blocks, changed), changed


@inlined
def holds_transmittance(scratch: Scratch, depth: int) -> bool:
    """Will leaving the open layers hand any transmittance back?"""
    any_blocks = NO_BLOCKS
    for each in range(1, depth + 1):
        any_blocks |= scratch.holding[each]
    return bool(any_blocks)
