"""The painter of clips, which a tile calls as it enters their layer."""

from inkplane.cpu.boxes import unpack
from inkplane.cpu.fills.edges import NO_SPAN, Span, cover_finely
from inkplane.cpu.fills.runs import add_runs, edges_of
from inkplane.cpu.fills.upright import box_in, cover_box
from inkplane.cpu.layers import hold
from inkplane.cpu.layout import ALL_BLOCKS, BOX, CHAINED, NO_BLOCKS, ONE, TILE, Draw, Mask, Scratch
from inkplane.jit import Callback, inlined, signed, single
from inkplane.jit.lanes import load, lowest_bit, splat


@Callback
def enter_clip(draw: Draw, scratch: Scratch, layer: int, column: int, row: int) -> bool:
    """Hold back the transmittance outside the layer's clip. The blocks changed go in `scratch.report[0]`."""
    fields, runs = draw.segments.clips[layer], scratch.filling.clip_runs
    form, box = unpack(fields)[0], box_in(fields, draw.frame, (single(column * TILE), single(row * TILE)))
    touched = solid = NO_BLOCKS
    if box[2] > max(box[0], 0) and box[3] > max(box[1], 0) and box[0] < TILE and box[1] < TILE:
        if form == BOX:
            touched, solid = cover_box(scratch, box, ALL_BLOCKS)
        else:
            span = _span_of(draw, scratch, layer, column, row) if form == CHAINED else NO_SPAN
            touched, solid = cover_finely(draw, scratch, fields, signed(0), runs, span, column, row, False, ALL_BLOCKS)
    scratch.report[0] = rest = ~(solid | scratch.closed[0])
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


@inlined
def _span_of(draw: Draw, scratch: Scratch, layer: int, column: int, row: int) -> Span:
    """A clip is in no row's list. Its runs are kept until another clip or row needs their room."""
    runs, kept = scratch.filling.clip_runs, scratch.filling.clip
    if kept[0] != layer or kept[1] != row:
        _, first, chains = unpack(draw.segments.clips[layer])
        kept[0], kept[1], kept[2] = layer, row, add_runs(draw.segments.outlines, first, chains, row, runs, signed(0))
    crossed, backdrop = False, signed(0)
    for run in range(kept[2]):
        crossed |= (runs.lefts[run] <= column) & (column <= runs.rights[run])
        backdrop += edges_of(runs, run)[2] * (runs.rights[run] < column)
    return signed(0), kept[2] * crossed, backdrop
