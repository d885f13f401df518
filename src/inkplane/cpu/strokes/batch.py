"""Loading the next few of a tile's segments into the scratch, as shapes with their masks, 16 at a time."""

from typing import NamedTuple

from inkplane.cpu.far import VAST, bring_near
from inkplane.cpu.layout import (
    AR,
    AX,
    AY,
    BATCH,
    BATCH_ROOM,
    BR,
    BX,
    BY,
    COS,
    HALF,
    ITEM,
    NO_BLOCKS,
    ONE,
    RADIUS,
    SEGMENT_FIELDS,
    SIN,
    STUB,
    TILE,
    Draw,
    Frame,
    Mask,
    Scratch,
    V,
)
from inkplane.cpu.project import FIRST_POINT, LAST_POINT, VAST_MARK
from inkplane.cpu.strokes.coverage import Discs, find_blocks, prepare, shape_of
from inkplane.cpu.strokes.joints import WIDE, find_joints, near_slab
from inkplane.cpu.strokes.reach import Words, inside_disc, near_box, near_disc, near_line
from inkplane.inputs.arguments import Array
from inkplane.items.columns import Items
from inkplane.jit import helper, inlined, signed, unsigned
from inkplane.jit.lanes import (
    Lanes,
    below,
    count_bits,
    int_in,
    load,
    load_columns,
    lowest_bit,
    prefetch,
    splat_int,
    store,
    store_wide,
    to_float,
    vabs,
    vmax,
    vmin,
    vsqrt,
    where_below,
)

_SLANTING = 4  # pixels of a segment's lesser extent, below which its box has hardly a block too many
_EVERYWHERE = 1e5  # as a reach, for a box
_ROUNDING = 0.02  # pixels; float32 is five times finer at the largest coordinates


class Kinds(NamedTuple):
    """Each has a bit for each entry of the batch."""

    boxes: Mask  # it is no stroke
    plains: Mask
    narrows: Mask  # plain, and with no blocks wholly inside it
    straights: Mask
    lasts: Mask  # the last of its item in this tile
    run_ends: Mask  # the last of a run (see plain.py), or in none


@inlined
def load_batch(draw: Draw, scratch: Scratch, first: int, size: int, more: bool, column: int, row: int) -> Kinds:
    """Fill the scratch's entries from `scratch.picked[first:first + size]`, and give their kinds.

    `more` says if others follow those.
    """
    frame, table, batch, owners = draw.frame, draw.segments.table, scratch.batch, scratch.owners
    left, top = column * TILE * frame.pixel_width, row * TILE * frame.pixel_height
    boxes = plains = wides = straights = loose = NO_BLOCKS
    if more:
        for ahead in range(first + BATCH, first + 2 * BATCH):  # memory is slow
            prefetch(table, scratch.picked[unsigned(ahead)] * SEGMENT_FIELDS)
    for at in range(0, size, 16):
        ax, ay, ar, bx, by, br, stub, item = load_columns(table, scratch.picked, first + at)
        store(owners, at, item)
        store(batch, STUB * BATCH_ROOM + at, stub)
        for lane in range(16):
            prefetch(draw.items.colors, 4 * owners[unsigned(at + lane)])
        if not draw.uniform:
            for lane in range(16):
                prefetch(draw.items.layers, owners[unsigned(at + lane)])
                prefetch(draw.items.styles, owners[unsigned(at + lane)])
        real, shift = (ONE << Mask(min(size - at, 16))) - ONE, Mask(at)
        vast = below(VAST_MARK - 1, ar) & real
        if vast:
            (ax, ay, ar), (bx, by, br) = _stand_ins(
                draw.items, frame, batch, at, vast, (ax, ay, ar), (bx, by, br), left, top
            )
            stub = load(batch, STUB * BATCH_ROOM + at)
        a, b = (ax - left, ay - top, ar), (bx - left, by - top, br)
        plain, straight = prepare(batch, at, a, b)
        wide, tapered = _find_masks(frame, scratch, at, real, a, b, stub)
        boxes, plains, straights = (
            boxes | below(ar, 0.0) << shift,
            plains | (plain & real) << shift,
            straights | straight << shift,
        )
        wides, loose = wides | wide << shift, loose | tapered << shift
    owners[unsigned(size)] = int_in(table[unsigned(scratch.picked[unsigned(first + size)]), ITEM]) if more else -1
    if frame.pixel_width != 1 or frame.pixel_height != 1:
        plains = NO_BLOCKS

    wides |= loose
    while loose:
        entry = lowest_bit(loose)
        loose &= loose - ONE
        scratch.near[unsigned(entry)], scratch.inside[unsigned(entry)] = find_blocks(shape_of(batch, entry), draw.grid)
    lasts = changes = NO_BLOCKS
    for at in range(0, size, 16):
        radii = RADIUS * BATCH_ROOM + at
        lasts |= below(0.0, vabs(to_float(load(owners, at) - load(owners, at + 1)))) << Mask(at)
        changes |= below(0.0, vabs(load(batch, radii) - load(batch, radii + 1))) << Mask(at)
    if wides >> ONE & ~lasts:
        _share_insides(scratch, size, lasts)
    return Kinds(boxes, plains, plains & ~wides, straights, lasts, lasts | changes | ~(plains & plains >> ONE))


@inlined
def _find_masks(
    frame: Frame, scratch: Scratch, at: int, real: Mask, a: Discs, b: Discs, stub: Lanes
) -> tuple[Mask, Mask]:
    """Fill `near` and `inside`. Gives a bit for each segment that is wide, and for each left to `find_blocks`."""
    (ax, ay, ar), (bx, by, br), batch = a, b, scratch.batch
    widest, narrowest, strokes = vmax(ar, br), vmin(ar, br), real & ~below(ar, 0.0)
    # The passes of a thin segment reach an eighth of a pixel further than its coverage.
    reach = where_below(ar, 0.0, 0.5, where_below(narrowest, 0.5, vmax(widest, 0.625), widest) + (0.5 + _ROUNDING))
    across, down = 1 / frame.pixel_width, 1 / frame.pixel_height
    near, inside = near_box((ax * across, ay * down, bx * across, by * down), reach), (splat_int(0), splat_int(0))
    slanting = strokes & below(_SLANTING, vmin(vabs(bx - ax), vabs(by - ay)))
    wide = strokes & ~below(widest, WIDE) & ~below(stub, 0.0)
    loose = strokes
    if frame.pixel_width == 1 and frame.pixel_height == 1:
        half, reach = load(batch, HALF * BATCH_ROOM + at), where_below(ar, 0.0, _EVERYWHERE, reach)
        loose = wide & (below(widest, 3.0 * half) | below(2.0, widest - narrowest))
        short = wide & ~loose  # beside its width
        if slanting & ~wide or short & below(0.0, half):
            cos, sin = load(batch, COS * BATCH_ROOM + at), load(batch, SIN * BATCH_ROOM + at)
            near = _both(near, near_line(load(batch, V * BATCH_ROOM + at), cos, sin, reach))
        if short:
            joints = find_joints(batch, at, count_bits(real), load(scratch.owners, at), a, b)
            if below(0.0, joints[0]):
                near = _both(near, near_slab(batch, at, joints, reach, _ROUNDING))
            if short & ~below(0.0, joints[0] + joints[1]):
                apart = vsqrt((bx - ax) * (bx - ax) + (by - ay) * (by - ay))
                near = _both(near, near_disc((ax + bx) * 0.5, (ay + by) * 0.5, reach + apart * 0.5))
            inside = inside_disc(ax, ay, where_below(vmin(ar - WIDE, stub), 0.0, 0.0, ar - (0.5 + _ROUNDING)))
    store_wide(scratch.near, at, near[0], near[1])
    store_wide(scratch.inside, at, inside[0], inside[1])
    return wide, loose


@inlined
def _both(one: Words, other: Words) -> Words:
    return one[0] & other[0], one[1] & other[1]


@inlined
def _share_insides(scratch: Scratch, size: int, lasts: Mask) -> None:
    """Back to front, so that a segment knows what the rest of its stroke will cover anyway."""
    behind = NO_BLOCKS
    for done in range(size):
        entry = unsigned(size - 1 - done)
        behind = scratch.inside[entry] | (NO_BLOCKS if lasts >> Mask(entry) & ONE else behind)
        scratch.inside[entry] = behind


@inlined
def _stand_ins(
    items: Items, frame: Frame, batch: Array, at: int, vast: Mask, a: Discs, b: Discs, left: float, top: float
) -> tuple[Discs, Discs]:
    """These segments, with each vast one replaced. The batch's entries serve as room to do that in."""
    for field, lanes in ((AX, a[0]), (AY, a[1]), (AR, a[2]), (BX, b[0]), (BY, b[1]), (BR, b[2])):
        store(batch, field * BATCH_ROOM + at, lanes)
    while vast:
        _stand_in(items, frame, batch, at + lowest_bit(vast), left, top)
        vast &= vast - ONE
    return _discs(batch, AX * BATCH_ROOM + at), _discs(batch, BX * BATCH_ROOM + at)


@inlined
def _discs(batch: Array, at: int) -> Discs:
    return load(batch, at), load(batch, at + BATCH_ROOM), load(batch, at + 2 * BATCH_ROOM)


@helper
def _stand_in(items: Items, frame: Frame, batch: Array, entry: int, left: float, top: float) -> None:
    """Replace a vast segment with one that looks the same in this tile."""
    first = signed(int_in(batch[FIRST_POINT * BATCH_ROOM + entry]))
    last = signed(int_in(batch[LAST_POINT * BATCH_ROOM + entry]))
    x, y = left + TILE / 2 * frame.pixel_width, top + TILE / 2 * frame.pixel_height
    shows, a, b = bring_near(items, frame, first, last, x, y, 0.75 * TILE, VAST)
    if not shows:
        a = b = (2.0 * TILE, 0.0, 0.5)
    for field, (dx, dy, radius) in ((AX, a), (BX, b)):
        batch[field * BATCH_ROOM + entry] = x + dx
        batch[(field + 1) * BATCH_ROOM + entry] = y + dy
        batch[(field + 2) * BATCH_ROOM + entry] = radius
    batch[STUB * BATCH_ROOM + entry] = 0
