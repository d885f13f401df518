"""The painter of small text: a label's masks are summed in the tile, and blended once. Halos take the most."""

from inkplane.cpu.blend import paint
from inkplane.cpu.compositing import composite
from inkplane.cpu.layout import NO_BLOCKS, ONE, TILE, Draw, Mask, Scratch
from inkplane.items.columns import HALO, MASK_BORDER, MASK_HEAD, MASK_HEIGHT, MASK_WIDTH
from inkplane.items.style import NORMAL
from inkplane.jit import Callback, signed, single, unsigned
from inkplane.jit.lanes import floats_of, load, load_rows, lowest_bit, splat, store, vmax, vmin


@Callback
def paint_masks(draw: Draw, scratch: Scratch, item: int, column: int, row: int, among: Mask, bare: bool) -> bool:
    """Paint one tile, as the painter (see shade.py) of a label whose glyphs are cached masks."""
    items, masks, touched = draw.items, draw.items.masks, NO_BLOCKS
    is_halo = items.labels[unsigned(items.details[unsigned(item)]), HALO] != 0
    for point in range(items.offsets[unsigned(item)] + 2, items.offsets[unsigned(item + 1)]):
        left = int(items.points[unsigned(point), 0]) - column * TILE
        if left >= TILE:
            continue
        top, at = int(items.points[unsigned(point), 1]) - row * TILE, int(items.radii[unsigned(point)])
        width, height = int(masks[unsigned(at + MASK_WIDTH)]), int(masks[unsigned(at + MASK_HEIGHT)])
        if left + width <= 0:
            continue
        stride = width + MASK_BORDER
        corner = at + MASK_HEAD + (MASK_BORDER - top) * stride + MASK_BORDER - left  # where the tile's would be
        for down in range(max(top, 0) >> 2, min(top + height + 3, TILE) >> 2):
            for across in range(max(left, 0) >> 2, min(left + width + 3, TILE) >> 2):
                block = 8 * down + across
                before = load(scratch.coverage, 16 * block) if touched >> Mask(block) & ONE else splat(0.0)
                own = floats_of(load_rows(masks, corner + 4 * (down * stride + across), stride))
                store(scratch.coverage, 16 * block, vmax(before, own) if is_halo else before + own)
                touched |= ONE << Mask(block)
    own_color, blend = items.colors[unsigned(item)], signed(items.style_table[items.styles[unsigned(item)]].blend)
    color, rest = (own_color[0], own_color[1], own_color[2], own_color[3]), touched & among
    scratch.report[0], scratch.report[1] = rest, NO_BLOCKS
    while rest:
        block = lowest_bit(rest)
        rest &= rest - ONE
        coverage = vmin(load(scratch.coverage, 16 * block), single(1))
        if blend == NORMAL:
            paint(scratch.blocks, block, coverage, color)
        else:
            lanes = splat(color[0]), splat(color[1]), splat(color[2]), splat(1.0)
            composite(draw, scratch, blend, signed(items.depths[items.layers[item]]), block, lanes, coverage * color[3])
    return False
