"""Which part of a wide stroke each of its segments need measure. Most of a short one's disc lies nearer to another.

slab   the pixels abreast of a segment.
wedge  the pixels outside a bend that are in neither slab, and so nearest to the joint itself.

Every pixel is in the slab of its nearest segment, in a wedge, or past an end of the stroke. So at a joint the earlier
segment stops at its slab, and the later one reaches back just far enough to hold the wedge.

The nearest segment need not be the one that shows if its alpha changes, or if it is soft and tapers. Projecting gives
such a one the stub UNJOINED, which means nothing else to a wide segment.
"""

from inkplane.cpu.fills.layout import LANES
from inkplane.cpu.layout import BATCH_ROOM, COS, HALF, SIN, SLANT, STUB, U
from inkplane.cpu.strokes.coverage import Discs
from inkplane.cpu.strokes.reach import Words, near_line
from inkplane.jit import inlined
from inkplane.jit.lanes import (
    Array,
    Lanes,
    bits_of,
    floats_of,
    load,
    next_lanes,
    pick_lanes,
    to_float,
    truncate,
    vabs,
    vmin,
    where_below,
)

WIDE = 8  # below this radius, too few blocks lie wholly inside a segment, or nearer to another, to repay finding them
UNJOINED = 1.0


@inlined
def find_joints(batch: Array, at: int, count: int, owners: Lanes, a: Discs, b: Discs) -> tuple[Lanes, Lanes]:
    """Give 1 for each of `count` entries from `at` that starts at a joint, and for each that ends at one; else 0.

    Segments come front first, so the one before a segment is in the next lane.
    """
    lanes, half = load(LANES, 0), load(batch, HALF * BATCH_ROOM + at)
    may_join = where_below(vmin(a[2], b[2]), WIDE, 0.0, where_below(0.0, half, 1.0, 0.0))
    may_join = where_below(0.0, load(batch, STUB * BATCH_ROOM + at), 0.0, may_join)
    gap = vabs(a[0] - next_lanes(b[0])) + vabs(a[1] - next_lanes(b[1])) + vabs(a[2] - next_lanes(b[2]))
    gap += vabs(to_float(owners - bits_of(next_lanes(floats_of(owners)))))
    starts = where_below(lanes, count - 1, where_below(0.0, gap, 0.0, may_join * next_lanes(may_join)), 0.0)
    return starts, pick_lanes(starts, truncate(lanes + 15.0) & 15)


@inlined
def near_slab(batch: Array, at: int, joints: tuple[Lanes, Lanes], reach: Lanes, rounding: float) -> Words:
    """Give the blocks that lie, along each segment, in its slab and wedge; or where it has no joint, within `reach`."""
    cos, sin = load(batch, COS * BATCH_ROOM + at), load(batch, SIN * BATCH_ROOM + at)
    slant, last_cos, last_sin = vabs(load(batch, SLANT * BATCH_ROOM + at)), next_lanes(cos), next_lanes(sin)
    bend = where_below(0.0, cos * last_cos + sin * last_sin, vabs(sin * last_cos - cos * last_sin), 1.0)
    before = reach * where_below(0.0, joints[0], vmin(bend + slant + next_lanes(slant), 1.0), 1.0)
    after = reach * where_below(0.0, joints[1], vmin(slant, 1.0), 1.0)
    middle = load(batch, U * BATCH_ROOM + at) + (before - after) * 0.5
    return near_line(middle, sin, 0.0 - cos, load(batch, HALF * BATCH_ROOM + at) + (before + after) * 0.5 + rounding)
