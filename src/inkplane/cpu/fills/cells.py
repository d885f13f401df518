"""From a tile's edges to its coverage, with sums only in the blocks that they cross.

A cell's mean winding number is the sum of the heights in it and on its left, less what it passes on. Between crossed
blocks the winding number is whole, so there a block is empty or solid.

Whole pixels are exact unless a fill is *tangled*: it crosses or overlaps itself, so that three winding numbers meet.
That shows in the sums themselves, which then range over more than 1.
"""

from inkplane.cpu.fills.fragments import CROSSING, LeftParts
from inkplane.cpu.fills.layout import LANES, PLANE, WHOLE, Raster
from inkplane.cpu.layout import ALL_BLOCKS, NO_BLOCKS, ONE, TILE, Mask
from inkplane.inputs.arguments import Array, Bounds
from inkplane.jit import apart, inlined, signed, single, unsigned
from inkplane.jit.lanes import (
    Lanes,
    below,
    count_bits,
    highest_bit,
    load,
    load_down,
    lowest_bit,
    most,
    row_sums,
    splat,
    splat_int,
    store,
    store_row_ends,
    take_wide,
    to_float,
    truncate,
    vabs,
    vmax,
    vmin,
)

_FIRST_COLUMN = Mask(0x0101010101010101)
_TANGLED = (
    1.25 * WHOLE
)  # a range of less is from an overlap of under a quarter of a pixel, which is no worse in one cell


@inlined
def window_around(among: Mask) -> Bounds:
    """Give the box, in pixels from the tile's left side, of all that has a say in these blocks."""
    columns = among | among >> Mask(32)
    columns |= columns >> Mask(16)
    right = highest_bit((columns | columns >> Mask(8)) & Mask(255)) + 1
    return single(0), single(lowest_bit(among) >> 3 << 2), single(4 * right), single((highest_bit(among) >> 3 << 2) + 4)


@inlined
def begin_fill(raster: Raster, backdrop: int, fine: int) -> None:
    """Make the raster ready for a fill, before its edges are added."""
    for rows in range(0, TILE * fine, 16):
        store(raster.windings, rows, splat_int(backdrop * WHOLE))


@inlined
def add_edges(raster: Raster, first: int, stop: int, lefts: LeftParts, fine: int) -> Mask:
    """Add these of the edges that were walked to the cells and windings. Gives the blocks that they cross."""
    if first == stop:
        return NO_BLOCKS
    own, touched = ALL_BLOCKS >> Mask(64 - stop) & ALL_BLOCKS << Mask(first), NO_BLOCKS
    turns, rest = (
        count_bits(lefts.from_above & own) - count_bits(lefts.to_above & own),
        (lefts.inward | lefts.outward) & own,
    )
    for rows in range(0, TILE * fine, 16):
        store(raster.windings, rows, load(raster.windings, rows) + turns * WHOLE)
    while rest:
        edge = lowest_bit(rest)
        rest &= rest - ONE
        y, gain = raster.walks[unsigned(CROSSING + edge)], (signed(lefts.outward >> Mask(edge) & ONE) * 2 - 1) * WHOLE
        for rows in range(0, TILE * fine, 16):
            under = vmin(vmax((load(LANES, 0) + rows % TILE) * fine + (rows // TILE + 1) - y, 0.0), 1.0)
            store(raster.windings, rows, load(raster.windings, rows) + truncate(under * gain))
        touched |= ONE << Mask(int(y) >> 1 + fine << 3)
    fragments = unsigned(raster.firsts[unsigned(first)]), unsigned(raster.firsts[unsigned(stop)])
    return touched | _scatter(raster.places, raster.amounts, fragments[0], fragments[1], raster.cells)


@apart
def _scatter(places: Array, amounts: Array, at: int, stop: int, cells: Array) -> Mask:
    touched = NO_BLOCKS
    while at < stop:
        place = places[at]
        cells[place] += amounts[at]
        at, touched = at + unsigned(1), touched | ONE << Mask(place >> 4 & 63)
    return touched


@inlined
def _covered(winding: Lanes, evenodd: bool) -> Lanes:
    """Times WHOLE."""
    return (
        vabs(to_float((winding + WHOLE & 2 * WHOLE - 1) - WHOLE)) if evenodd else vmin(vabs(to_float(winding)), WHOLE)
    )


@inlined
def _outside_bits(evenodd: bool) -> int:
    """Those of a whole winding number, plus a half, that are all 0 outside the fill."""
    return WHOLE if evenodd else -WHOLE


@inlined
def _sweep_halves(raster: Raster, block: int, half: int, evenodd: bool) -> Lanes:
    """The coverage of a block's upper or lower quarter cells, summed."""
    at, rows = 2 * half * PLANE + 16 * block, half * TILE + (block >> 3 << 2)
    (left, past_left), (right, past_right) = take_wide(raster.cells, at), take_wide(raster.cells, at + PLANE)
    sums = load_down(raster.windings, rows) + row_sums(left + right)
    store_row_ends(raster.windings, rows, sums)
    return _covered(sums - right - past_left, evenodd) + _covered(sums - past_right, evenodd)


@apart
def sweep(raster: Raster, touched: Mask, evenodd: bool, coverage: Array, fine: int) -> tuple[Mask, bool]:
    """Write the touched blocks' coverage, and empty their cells.

    Gives the other blocks that are solid, and whether the fill is so tangled here that it needs finer cells.
    """
    windings, counted = raster.windings, _outside_bits(evenodd)
    if not touched:
        return ALL_BLOCKS * Mask(windings[0] & counted != 0), False
    upper, lower = (
        to_float(load(windings, 0) + WHOLE // 2 & counted),
        to_float(load(windings, 16) + WHOLE // 2 & counted),
    )
    seeds = _in_first_column(below(0.0, vabs(upper)) | below(0.0, vabs(lower)) << Mask(16))
    inside, rest, lowest, highest = NO_BLOCKS, touched, splat(2.0**31), splat(-(2.0**31))
    while rest:
        block = lowest_bit(rest)
        rest &= rest - ONE
        rows = block >> 3 << 2
        if fine == 1:
            heights, passed = take_wide(raster.cells, 16 * block)
            sums = load_down(windings, rows) + row_sums(heights)
            store_row_ends(windings, rows, sums)
            winding = sums - passed
            covered, lowest, highest = (
                _covered(winding, evenodd),
                vmin(lowest, to_float(winding)),
                vmax(highest, to_float(winding)),
            )
        else:
            covered = _sweep_halves(raster, block, signed(0), evenodd) + _sweep_halves(
                raster, block, signed(1), evenodd
            )
        store(coverage, 16 * block, covered * (1 / (WHOLE * fine * fine)))
        inside |= Mask(windings[unsigned(rows)] + WHOLE // 2 & counted != 0) << Mask(block)
    is_tangled = fine == 1 and below(lowest + _TANGLED, most(highest)) != NO_BLOCKS
    if is_tangled and not evenodd:  # where all is inside, no rule is needed
        is_tangled = (below(lowest, 0.99 * WHOLE) != NO_BLOCKS) & (below(-0.99 * WHOLE, highest) != NO_BLOCKS)
    return _spread_right(seeds | inside << ONE & ~_FIRST_COLUMN, touched), is_tangled


@inlined
def _in_first_column(rows: Mask) -> Mask:
    """From a bit for each row of pixels: the first block of each line whose first row has it."""
    rows = (rows | rows << Mask(16)) & Mask(0x0000111100001111)
    rows = (rows | rows << Mask(8)) & Mask(0x0011001100110011)
    return (rows | rows << Mask(4)) & _FIRST_COLUMN


@inlined
def _spread_right(seeds: Mask, touched: Mask) -> Mask:
    """In three doublings, each up to a touched block or the tile's side."""
    solid, free = seeds & ~touched, ~(touched | _FIRST_COLUMN)
    for step in (1, 2, 4):
        solid |= solid << Mask(step) & free
        free &= free << Mask(step)
    return solid
