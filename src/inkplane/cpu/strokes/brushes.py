"""The painter of strokes that are not simple: soft ones, those with a gradient or a color for each point,
and those that add or multiply.

As in shade.py, a stroke gathers in its blocks' coverage and is blended at its end. Beside that:

- a soft one keeps the most of 1 - distance / radius, and takes the power only once;
- one with a color for each point keeps the color of the segment with the most coverage times alpha. That
  product loses a trifle for distance, so that among equals the nearest wins.
"""

import math

from inkplane.cpu.blend import add_color, paint, take_transmittance
from inkplane.cpu.compositing import composite
from inkplane.cpu.gradients import colors_in, ramp_in
from inkplane.cpu.layout import (
    BLOCK_FLOATS,
    COVERAGE,
    FLARE,
    HALF,
    NO_BLOCKS,
    ONE,
    RADIUS,
    SOLID,
    STUB,
    SUMMED,
    TOUCHED,
    Draw,
    Mask,
    Scratch,
)
from inkplane.cpu.strokes.coverage import (
    ANY,
    DOT,
    PLAIN,
    Shape,
    cover_with_passes,
    gather,
    lanes_of,
    locate,
    plain_distance,
    shape_of,
)
from inkplane.cpu.strokes.plain import measure_run, take_distances
from inkplane.inputs.arguments import Array
from inkplane.items.style import FLAT, GRADIENT, NORMAL, TINTS
from inkplane.jit import Callback, inlined, signed, single, unsigned
from inkplane.jit.lanes import (
    Lanes,
    bits_of,
    floats_of,
    load,
    lowest_bit,
    prefetch,
    splat,
    store,
    to_float,
    truncate,
    vfloor,
    vmax,
    vmin,
    where_below,
)

_TRIFLE = 2.0**-11  # an eighth of a level, across the whole radius
_WHOLE = single(1)
_LOG2_E = 1 / math.log(2)


@Callback
def paint_strokes(
    draw: Draw,
    scratch: Scratch,
    first: int,
    entry: int,
    end: int,
    plains: Mask,
    run_ends: Mask,
    column: int,
    row: int,
    live: Mask,
) -> bool:
    """Gather the batch's entries from `entry` up to `end`, of one style and layer. The batch starts at `first`.

    It blends each stroke that ends there, and reports the blocks changed. The last one's masks wait in
    `scratch.stroke`.
    """
    items, owners, painted = draw.items, scratch.owners, NO_BLOCKS
    style = items.style_table[items.styles[unsigned(owners[entry])]]
    depth = signed(items.depths[items.layers[unsigned(owners[entry])]])
    touched, solid, softness = scratch.stroke[TOUCHED], scratch.stroke[SOLID], style.softness
    for coming in range(entry, end if style.paint == TINTS else entry):
        prefetch(draw.segments.tints, 8 * scratch.picked[unsigned(first + coming)])
    at, is_over = entry - 1, style.blend == NORMAL
    while (at := at + 1) < end:
        near, shape, plain = (
            scratch.near[unsigned(at)] & live,
            shape_of(scratch.batch, at),
            bool(plains >> Mask(at) & ONE),
        )
        item, is_fresh = unsigned(owners[unsigned(at)]), is_over and not (touched | solid)
        if style.paint == TINTS:
            ends = draw.segments.tints[unsigned(scratch.picked[unsigned(first + at)])]
            if plain and not softness and is_fresh and owners[unsigned(at + 1)] != item:  # all of it that is here
                _paint_tints(draw, scratch, shape, ends, near, items.colors[item, 3])
                painted |= near
                continue
            if plain and not softness:
                _gather_tints(draw, scratch, shape, ends, near, single(0), signed(PLAIN))
            else:
                _gather_tints(draw, scratch, shape, ends, near, softness, signed(ANY))
        elif softness:
            is_flat = is_fresh and style.paint == FLAT
            if plain and shape[RADIUS] >= 1 and is_flat and owners[unsigned(at + 1)] != item:  # all of it that is here
                _paint_soft_segment(draw, scratch, shape, near, softness, items.colors[item])
                painted |= near
                continue
            if plain and shape[RADIUS] >= 1:  # a run, as in plain.py
                start, at = at, min(at + lowest_bit(run_ends >> Mask(at)), end - 1)
                near, _ = measure_run(draw, scratch, start, at + 1, live)
                if is_flat and owners[unsigned(at + 1)] != item:
                    _paint_soft(scratch, shape, near, softness, items.colors[item])
                    painted |= near
                    continue
                _gather_measured(scratch, shape, near)
            else:
                _gather_soft(draw, scratch, shape, near)
        else:
            solid |= scratch.inside[unsigned(at)] & live
            near &= ~solid
            if plain and shape[HALF] == 0:
                gather(shape, draw.frame, draw.grid, scratch, near, signed(DOT))
            elif plain:
                gather(shape, draw.frame, draw.grid, scratch, near, signed(PLAIN))
            else:
                gather(shape, draw.frame, draw.grid, scratch, near, signed(ANY))
        touched |= near
        if owners[unsigned(at + 1)] != owners[unsigned(at)]:
            _blend(draw, scratch, signed(owners[unsigned(at)]), depth, column, row, touched, solid)
            painted, touched, solid, scratch.stroke[SUMMED] = painted | touched | solid, NO_BLOCKS, NO_BLOCKS, NO_BLOCKS
    scratch.stroke[TOUCHED], scratch.stroke[SOLID], scratch.report[0] = touched, solid, painted
    return False


@inlined
def _power(base: Lanes, exponent: float) -> Lanes:
    """For a base from 0 to 1, to 1e-4: a logarithm and an exponential, each from its series."""
    if exponent == 1:
        return base
    bits = bits_of(vmax(base, 1e-7))
    mantissa = floats_of(bits & 0x7FFFFF | 0x3F800000)
    t = (mantissa - 1.0) / (mantissa + 1.0)
    series = t * (1.0 + t * t * (1 / 3 + t * t * (1 / 5 + t * t * (1 / 7))))
    log2 = (to_float(bits >> 23) - 127.0 + series * (2 * _LOG2_E)) * exponent
    whole = vfloor(log2 + 0.5)
    x = (log2 - whole) * (1 / _LOG2_E)
    power = (1.0 + x * (1.0 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24))))) * floats_of(truncate(whole) + 127 << 23)
    return where_below(0.0, base, vmin(power, 1.0), 0.0)


@inlined
def _soft_parts(shape: Shape, distance: Lanes, radius: Lanes, formula: int) -> tuple[Lanes, Lanes]:
    """The coverage, and 1 - distance / radius. Under two pixels wide, the radius is kept at 1 and the ink fades."""
    if formula == PLAIN:
        return vmin(shape[RADIUS] + single(0.5) - distance, 1.0), 1.0 - distance * (_WHOLE / shape[RADIUS])
    drawn, width = vmax(radius, 1.0), vmin(radius, 1.0)
    fade = width * (width * shape[STUB] + (_WHOLE - shape[STUB]))
    return vmin(drawn + 0.5 - distance, 1.0) * fade, 1.0 - distance / drawn


@inlined
def _gather_soft(draw: Draw, scratch: Scratch, shape: Shape, near: Mask) -> None:
    lanes = lanes_of(shape, draw.grid)
    while near:
        block = lowest_bit(near)
        near &= near - ONE
        distance, radius, _, _ = locate(shape, draw.frame, draw.grid, lanes, block, signed(ANY))
        _raise_soft(scratch, block, _soft_parts(shape, distance, radius, signed(ANY)))


@inlined
def _gather_measured(scratch: Scratch, shape: Shape, near: Mask) -> None:
    while near:
        block = lowest_bit(near)
        near &= near - ONE
        _raise_soft(scratch, block, _soft_parts(shape, take_distances(scratch, block), splat(0.0), signed(PLAIN)))


@inlined
def _raise_soft(scratch: Scratch, block: int, parts: tuple[Lanes, Lanes]) -> None:
    at = block * BLOCK_FLOATS + COVERAGE
    store(scratch.blocks, at, vmax(parts[0], load(scratch.blocks, at)))
    store(scratch.closeness, 16 * block, vmax(parts[1], load(scratch.closeness, 16 * block)))


@inlined
def _paint_soft(scratch: Scratch, shape: Shape, near: Mask, softness: float, color: Array) -> None:
    """Blend a measured run that is all of its stroke in this tile."""
    own = color[0], color[1], color[2], color[3]
    while near:
        block = lowest_bit(near)
        near &= near - ONE
        paint(scratch.blocks, block, _soft_coverage(shape, take_distances(scratch, block), softness), own)


@inlined
def _paint_soft_segment(draw: Draw, scratch: Scratch, shape: Shape, near: Mask, softness: float, color: Array) -> None:
    own, lanes = (color[0], color[1], color[2], color[3]), lanes_of(shape, draw.grid)
    while near:
        block = lowest_bit(near)
        near &= near - ONE
        distance = plain_distance(shape, draw.grid, lanes, block, signed(PLAIN))
        paint(scratch.blocks, block, _soft_coverage(shape, distance, softness), own)


@inlined
def _soft_coverage(shape: Shape, distance: Lanes, softness: float) -> Lanes:
    coverage, closeness = _soft_parts(shape, distance, splat(0.0), signed(PLAIN))
    return vmax(coverage, 0.0) * _power(vmax(closeness, 0.0), softness)


@inlined
def _paint_tints(draw: Draw, scratch: Scratch, shape: Shape, ends: Array, near: Mask, opacity: float) -> None:
    """Blend a plain segment that is all of its stroke in this tile. `ends` is as below."""
    lanes, per_half = lanes_of(shape, draw.grid), _WHOLE / max(shape[HALF], single(1e-20))
    red, green, blue, alpha = ends[0], ends[1], ends[2], ends[3] * opacity
    reds, greens, blues, alphas = ends[4], ends[5], ends[6], ends[7] * opacity
    while near:
        block = lowest_bit(near)
        near &= near - ONE
        distance, _, u, _ = locate(shape, draw.frame, draw.grid, lanes, block, signed(PLAIN))
        along = vmin(vmax(u, -shape[HALF]), shape[HALF]) * per_half
        share = vmax(vmin(shape[RADIUS] + single(0.5) - distance, 1.0), 0.0) * vmin(along * alphas + alpha, 1.0)
        weight = take_transmittance(scratch.blocks, block, share)
        add_color(scratch.blocks, block, weight, along * reds + red, along * greens + green, along * blues + blue)


@inlined
def _gather_tints(
    draw: Draw, scratch: Scratch, shape: Shape, ends: Array, near: Mask, softness: float, formula: int
) -> None:
    """`ends` is the segment's middle color, and then its change from there to its far end."""
    lanes, brush = lanes_of(shape, draw.grid), scratch.brush
    per_half = _WHOLE / max(shape[HALF], single(1e-20))
    red, green, blue, alpha = ends[0], ends[1], ends[2], ends[3]
    reds, greens, blues, alphas = ends[4] * per_half, ends[5] * per_half, ends[6] * per_half, ends[7] * per_half
    loss = single(_TRIFLE) / (shape[RADIUS] + abs(shape[FLARE]) * shape[HALF] + _WHOLE)
    while near:
        block = lowest_bit(near)
        near &= near - ONE
        distance, radius, u, v = locate(shape, draw.frame, draw.grid, lanes, block, formula)
        along = vmin(vmax(u, -shape[HALF]), shape[HALF])
        if formula == PLAIN:
            coverage = vmin(shape[RADIUS] + single(0.5) - distance, 1.0)
        elif softness:
            coverage, closeness = _soft_parts(shape, distance, radius, formula)
            coverage *= _power(closeness, softness) if softness != 1 else vmax(closeness, 0.0)
        else:
            coverage = cover_with_passes(shape, scratch, block, distance, radius, u, v)
        share = vmax(coverage, 0.0) * (along * alphas + alpha) * (1.0 - distance * loss)
        at = block * BLOCK_FLOATS + COVERAGE
        best = load(scratch.blocks, at)
        store(scratch.blocks, at, vmax(share, best))
        wins = where_below(best, share, 1.0, 0.0)
        _replace(brush, 48 * block, along * reds + red, wins)
        _replace(brush, 48 * block + 16, along * greens + green, wins)
        _replace(brush, 48 * block + 32, along * blues + blue, wins)


@inlined
def _replace(array: Array, at: int, new: Lanes, wins: Lanes) -> None:
    """In the lanes where `wins` is 1, not 0. A choice would become a masked store, five times as slow on Zen."""
    old = load(array, at)
    store(array, at, old + (new - old) * wins)


@inlined
def _blend(
    draw: Draw, scratch: Scratch, item: int, depth: int, column: int, row: int, touched: Mask, solid: Mask
) -> None:
    items, blocks, rest = draw.items, scratch.blocks, touched | solid
    style, own = items.style_table[items.styles[unsigned(item)]], items.colors[unsigned(item)]
    blend, kind, softness, alpha = signed(style.blend), style.paint, style.softness, own[3]
    color = splat(own[0]), splat(own[1]), splat(own[2]), splat(1.0)
    if kind == GRADIENT and rest:
        ramp = ramp_in(draw, signed(items.paints[item]), column, row)
    while rest:
        block = lowest_bit(rest)
        rest &= rest - ONE
        at = block * BLOCK_FLOATS + COVERAGE
        share = vmax(load(blocks, at), single(solid >> Mask(block) & ONE)) * alpha
        store(blocks, at, splat(0.0))
        if kind == TINTS:
            brush = scratch.brush
            color = load(brush, 48 * block), load(brush, 48 * block + 16), load(brush, 48 * block + 32), splat(1.0)
        elif softness:
            share *= _power(load(scratch.closeness, 16 * block), softness)
            store(scratch.closeness, 16 * block, splat(0.0))
        if kind == GRADIENT:
            red, green, blue, opacity = colors_in(draw, ramp, block)
            color, share = (red, green, blue, splat(1.0)), share * opacity
        composite(draw, scratch, blend, depth, block, color, share)
