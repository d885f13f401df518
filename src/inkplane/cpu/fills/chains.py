"""Room for a fill's points, and cutting them into chains.

A thread writes a ring's points into a stretch that it has reserved. When there is no more room in `Outlines`, all
threads write over its start and go on counting, so that a second try can have enough.
"""

import numpy as np

from inkplane.cpu.fills.layout import (
    CHAIN,
    CHAIN_FIELDS,
    CHAINS_AT_A_TIME,
    CHAINS_WANTED,
    EDGES,
    END_ROW,
    FIRST,
    LANES,
    LEFT,
    OVERRUN,
    POINTS_AT_A_TIME,
    POINTS_WANTED,
    RIGHT,
    SPRAWLS,
    START_ROW,
    Outlines,
    Tracer,
)
from inkplane.inputs.arguments import Bounds
from inkplane.items.tiles import TILE
from inkplane.jit import helper, inlined, single, unsigned
from inkplane.jit.lanes import least, load, most, reserve, store, where_below

# A tracer's cursors: its next point, and the end of its stretch; the first chain of the fill at hand, its next, and
# the end of their stretch; and the most runs that one row can make of all its chains.
POINT, POINTS_END, FIRST_CHAIN, NEXT_CHAIN, CHAINS_END, RUNS = range(6)

STEP_ROOM = 448  # points: more than one step along a ring can add, with a vector to spare
_PER_TILE = single(1 / TILE)


@inlined
def with_room(outlines: Outlines, tracer: Tracer, view: Bounds, start: int, at: int) -> tuple[int, int]:
    """Add the latest points of a ring to its chains.

    The points from `start` to `at` are a ring's latest. Gives where they lie once there is room for a step.
    """
    if at + STEP_ROOM <= tracer.cursors[POINTS_END]:
        return start, at
    return _move_on(outlines, tracer, view, start, at)


@helper
def _move_on(outlines: Outlines, tracer: Tracer, view: Bounds, start: int, at: int) -> tuple[int, int]:
    """Only whole chains are left behind, so where a stretch ends makes no difference."""
    rest = at - (at - start) % CHAIN
    cut_chains(outlines, tracer, view, start, rest)
    new = reserve(outlines.wanted[POINTS_WANTED:], POINTS_AT_A_TIME)
    if new + POINTS_AT_A_TIME + OVERRUN > len(outlines.xs):
        new = 0
    store(outlines.xs, new, load(outlines.xs, rest))
    store(outlines.ys, new, load(outlines.ys, rest))
    tracer.cursors[POINTS_END] = new + POINTS_AT_A_TIME
    return new, new + at - rest


@inlined
def cut_chains(outlines: Outlines, tracer: Tracer, view: Bounds, start: int, last: int) -> int:
    """Chain the points from `start` to `last`, but none above, below or right of the view. Gives the next point."""
    cursors, box, free = tracer.cursors, tracer.box, start
    for first in range(start, last, CHAIN):
        edges = min(last - first, CHAIN)
        x = where_below(edges, load(LANES, 0), outlines.xs[unsigned(first)], load(outlines.xs, first))
        y = where_below(edges, load(LANES, 0), outlines.ys[unsigned(first)], load(outlines.ys, first))
        left, top, right, bottom = least(x), least(y), most(x), most(y)
        box[0], box[1], box[2], box[3] = min(box[0], left), min(box[1], top), max(box[2], right), max(box[3], bottom)
        if not (bottom > view[1]) & (top < view[3]) & (left < view[2]):
            continue
        if cursors[NEXT_CHAIN] == cursors[CHAINS_END]:
            _move_chains(outlines, tracer)
        chain, free = unsigned(cursors[NEXT_CHAIN]), first + edges + 1
        rows = int(np.floor(top * _PER_TILE)), int(np.ceil(bottom * _PER_TILE)) - 1
        columns = int(np.floor(left * _PER_TILE)), int(np.floor(right * _PER_TILE))
        # In a box of up to four tiles, too few are missed to repay finding them.
        sprawls = (rows[1] - rows[0]) * (columns[1] - columns[0]) > 1
        fields = outlines.chains[chain]
        fields[FIRST], fields[EDGES], fields[SPRAWLS] = first, edges, sprawls
        fields[LEFT], fields[RIGHT] = columns
        fields[START_ROW] = int(np.ceil(outlines.ys[unsigned(first)] * _PER_TILE))
        fields[END_ROW] = int(np.ceil(outlines.ys[unsigned(first + edges)] * _PER_TILE))
        outlines.tops[chain], outlines.bottoms[chain] = rows
        cursors[NEXT_CHAIN] += 1
        cursors[RUNS] += edges if sprawls else 1
    return free


@helper
def _move_chains(outlines: Outlines, tracer: Tracer) -> None:
    """Those of the fill at hand go to the start of a new stretch."""
    cursors = tracer.cursors
    old, count = cursors[FIRST_CHAIN], cursors[NEXT_CHAIN] - cursors[FIRST_CHAIN]
    room = max(4 * count, CHAINS_AT_A_TIME)
    new = reserve(outlines.wanted[CHAINS_WANTED:], room)
    if new + room > len(outlines.chains):
        new, count, room = 0, 0, CHAINS_AT_A_TIME
    for chain in range(count):
        for field in range(CHAIN_FIELDS):
            outlines.chains[new + chain, field] = outlines.chains[old + chain, field]
        outlines.tops[new + chain], outlines.bottoms[new + chain] = (
            outlines.tops[old + chain],
            outlines.bottoms[old + chain],
        )
    cursors[FIRST_CHAIN], cursors[NEXT_CHAIN], cursors[CHAINS_END] = new, new + count, new + room
