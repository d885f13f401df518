"""Plain segments (see coverage.py), which are most of most pictures.

lone  a narrow one that is all of its stroke in this tile. It is blended at once.
run   some of one stroke, with one radius. The nearest decides, so they keep the least squared distance, and the
      root is taken once.
pair  an entry of a run and a block near it. One segment has so few that the end of a loop over them
      would be mispredicted, so a run's are listed first.
"""

from inkplane.cpu.blend import add_color, paint, take_transmittance
from inkplane.cpu.layout import (
    BATCH_ROOM,
    BLOCK_FLOATS,
    COS,
    COVERAGE,
    HALF,
    ONE,
    PIXEL_X,
    PIXEL_Y,
    RADIUS,
    SIN,
    STUB,
    UNREACHED,
    Draw,
    Mask,
    Scratch,
    U,
    V,
)
from inkplane.cpu.strokes.coverage import DOT, HOLLOW, PLAIN, STRAIGHT, Shape, lanes_of, plain_distance, shape_of
from inkplane.inputs.arguments import Array
from inkplane.inputs.color import Rgba
from inkplane.jit import inlined, signed, single, unsigned
from inkplane.jit.lanes import (
    Lanes,
    count_bits,
    load,
    load_across,
    lowest_bit,
    splat,
    splat_int,
    store,
    vabs,
    vmax,
    vmin,
    vsqrt,
)

_HALF, _WHOLE = single(0.5), single(1)
_AT_ONCE = 6  # pairs; nearly every segment of handwriting has no more


@inlined
def paint_lone(draw: Draw, scratch: Scratch, start: int, end: int, straights: Mask, live: Mask) -> tuple[Mask, int]:
    """Blend the batch's entries from `start` up to `end`, all lone. Gives the blocks changed, and how many blends."""
    grid, blocks, colors, changed, count = draw.grid, scratch.blocks, draw.items.colors, Mask(0), 0
    for entry in range(start, end):
        near, item = scratch.near[unsigned(entry)] & live, unsigned(scratch.owners[unsigned(entry)])
        shape, color = (
            shape_of(scratch.batch, entry),
            (colors[item, 0], colors[item, 1], colors[item, 2], colors[item, 3]),
        )
        changed, count = changed | near, count + count_bits(near)
        if straights >> Mask(entry) & ONE:
            _paint_segment(shape, grid, blocks, near, signed(STRAIGHT), color)
        elif shape[HALF] > 0:
            _paint_segment(shape, grid, blocks, near, signed(PLAIN), color)
        elif shape[STUB] < 0:
            _paint_segment(shape, grid, blocks, near, signed(HOLLOW), color)
        else:
            _paint_segment(shape, grid, blocks, near, signed(DOT), color)
    return changed, count


@inlined
def _paint_segment(shape: Shape, grid: Array, blocks: Array, near: Mask, formula: int, color: Rgba) -> None:
    if not near:
        return
    lanes, alpha = lanes_of(shape, grid), color[3]
    # Each turn starts the next block's root, which would otherwise hold up the blend for some 20 cycles.
    distance = plain_distance(shape, grid, lanes, lowest_bit(near), formula)
    while True:
        block = lowest_bit(near)
        near &= near - ONE
        share = vmin((shape[RADIUS] + _HALF) * alpha - distance * alpha, alpha)
        if formula == HOLLOW:
            width = min(-shape[STUB] - shape[STUB], _WHOLE)  # a small hole is faint, as a small dot is
            share -= vmin(vmax(max(-shape[STUB], _HALF) + _HALF - distance, 0.0), 1.0) * (width * width * alpha)
        if near:
            distance = plain_distance(shape, grid, lanes, lowest_bit(near), formula)
        add_color(blocks, block, take_transmittance(blocks, block, vmax(share, 0.0)), color[0], color[1], color[2])
        if not near:
            return


@inlined
def measure_run(draw: Draw, scratch: Scratch, start: int, end: int, among: Mask) -> tuple[Mask, int]:
    """Lower `scratch.distances`, in these blocks, to the squared ones of the run from `start` up to `end`.

    Gives the blocks measured, which `paint_measured` or `gather_measured` must then take, and the number of pairs.
    """
    batch, entries, places, distances = scratch.batch, scratch.pair_entries, scratch.pair_blocks, scratch.distances
    measured, count = Mask(0), signed(0)
    for entry in range(start, end):
        near, written = scratch.near[unsigned(entry)] & among, count
        measured, count = measured | near, count + count_bits(near)
        while True:
            store(entries, written, splat_int(entry))
            for k in range(_AT_ONCE):  # wanted or not, which is cheaper than a mispredicted branch
                places[unsigned(written + k)] = lowest_bit(near)
                near &= near - ONE
            written += _AT_ONCE
            if not near:
                break
    for pair in range(count):
        entry, at = unsigned(entries[unsigned(pair)]), 16 * signed(places[unsigned(pair)])
        x, y = load_across(draw.grid, PIXEL_X + at), load(draw.grid, PIXEL_Y + at)
        cos, sin = batch[entry + unsigned(COS * BATCH_ROOM)], batch[entry + unsigned(SIN * BATCH_ROOM)]
        u = y * sin + (x * cos + batch[entry + unsigned(U * BATCH_ROOM)])
        v = y * cos + (batch[entry + unsigned(V * BATCH_ROOM)] - x * sin)
        along = vmax(vabs(u) - batch[entry + unsigned(HALF * BATCH_ROOM)], 0.0)
        store(distances, at, vmin(along * along + v * v, load(distances, at)))
    return measured, count


@inlined
def take_distances(scratch: Scratch, block: int) -> Lanes:
    """Give the distances that `measure_run` left in a block, which is then ready for the next run."""
    squared = load(scratch.distances, 16 * block)
    store(scratch.distances, 16 * block, splat(UNREACHED))
    return vsqrt(squared)


@inlined
def paint_measured(scratch: Scratch, measured: Mask, radius: float, color: Rgba) -> None:
    """Blend a stroke that has gathered no coverage besides."""
    distance = take_distances(scratch, lowest_bit(measured))  # with no block, a spare one
    while measured:
        block = lowest_bit(measured)
        measured &= measured - ONE
        coverage = vmax(vmin(radius + _HALF - distance, 1.0), 0.0)
        distance = take_distances(scratch, lowest_bit(measured))
        paint(scratch.blocks, block, coverage, color)


@inlined
def gather_measured(scratch: Scratch, measured: Mask, radius: float) -> None:
    """Raise the coverage of these blocks, as `gather` in coverage.py does."""
    while measured:
        block = lowest_bit(measured)
        measured &= measured - ONE
        at = block * BLOCK_FLOATS + COVERAGE
        coverage = vmin(radius + _HALF - take_distances(scratch, block), 1.0)
        store(scratch.blocks, at, vmax(coverage, load(scratch.blocks, at)))
