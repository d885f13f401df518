"""The painter of clips, which a tile calls as it enters their layer."""

from inkplane.cpu.fills.fill_coverage import box_in, cover_fill
from inkplane.cpu.layers import hold
from inkplane.cpu.layout import ALL_BLOCKS, NO_BLOCKS, ONE, TILE, Draw, Mask, Scratch
from inkplane.jit import Callback, signed, single
from inkplane.jit.lanes import load, lowest_bit, splat


@Callback
def enter_clip(draw: Draw, scratch: Scratch, layer: int, column: int, row: int) -> bool:
    """Hold back the transmittance outside the layer's clip. The blocks changed go in `scratch.report[0]`."""
    fields, corner = draw.segments.clips[layer], (single(column * TILE), single(row * TILE))
    left, top, right, bottom = box_in(fields, draw.frame, corner)
    touched = solid = NO_BLOCKS
    if right > max(left, 0) and bottom > max(top, 0) and left < TILE and top < TILE:
        touched, solid = cover_fill(draw, scratch, fields, signed(0), corner, False, ALL_BLOCKS)
    scratch.report[0] = rest = ~solid
    depth = signed(draw.items.depths[layer])
    scratch.holding[depth] |= rest
    while rest:
        block = lowest_bit(rest)
        rest &= rest - ONE
        hold(
            scratch,
            depth,
            block,
            1.0 - load(scratch.coverage, 16 * block) if touched >> Mask(block) & ONE else splat(1.0),
        )
    return False
