"""Boxes around a picture's points, so that what is out of view need not be read.

group  64 points in a row, whatever items they belong to.
sides  a bit for each side of the view that something lies wholly beyond.
"""

import math
from typing import NamedTuple

import numpy as np

from inkplane.inputs.arguments import Bounds
from inkplane.items.boxes import NOWHERE
from inkplane.items.columns import Items
from inkplane.jit import Matrix, Vector, inlined, kernel, unsigned
from inkplane.jit.lanes import highest_bit, lowest_bit, reserve
from inkplane.jit.workers import share_out

GROUP_BITS = 6
_GROUP = 1 << GROUP_BITS
_WIDEST, _FIELDS = 4, 5
_GROUPS_A_TICKET = 256


class Extents(NamedTuple):
    """A row for each group, or none at all."""

    boxes: Matrix[np.float64]  # around its points; and then its largest radius
    gaps: Vector[np.uint64]  # a bit for each point


NO_EXTENTS = Extents(np.empty((0, _FIELDS)), np.empty(0, np.uint64))


def extents_of(items: Items, threads: int) -> Extents:
    """Measure all of a picture's points, on up to so many threads."""
    groups = -(-len(items.radii) // _GROUP)
    extents = Extents(np.empty((groups, _FIELDS)), np.empty(groups, np.uint64))
    share_out(lambda _, tickets: _measure(items, extents, tickets), min(threads, 1 + groups // _GROUPS_A_TICKET))
    return extents


@kernel
def _measure(items: Items, extents: Extents, tickets: Vector[np.int64]) -> bool:
    while True:
        first = reserve(tickets, _GROUPS_A_TICKET)
        if first >= len(extents.gaps):
            return True
        for group in range(first, min(first + _GROUPS_A_TICKET, len(extents.gaps))):
            (left, top, right, bottom), widest, gaps = NOWHERE, 0.0, np.uint64(0)
            for point in range(group * _GROUP, min((group + 1) * _GROUP, len(items.radii))):
                x, y, radius = (
                    items.points[unsigned(point), 0],
                    items.points[unsigned(point), 1],
                    items.radii[unsigned(point)],
                )
                left, top = x if x < left else left, y if y < top else top
                right, bottom = x if x > right else right, y if y > bottom else bottom
                widest, gaps = (
                    radius if radius > widest else widest,
                    gaps | np.uint64(math.isnan(x + y)) << np.uint64(point & _GROUP - 1),
                )
            box, extents.gaps[group] = extents.boxes[group], gaps
            box[0], box[1], box[2], box[3], box[_WIDEST] = left, top, right, bottom, widest


@inlined
def _sides(extents: Extents, group: int, view: Bounds, radii: float) -> int:
    box = extents.boxes[unsigned(group)]
    reach = box[_WIDEST] * radii
    across = (box[2] + reach < view[0]) | (box[0] - reach > view[2]) << 1
    return across | (box[3] + reach < view[1]) << 2 | (box[1] - reach > view[3]) << 3


@inlined
def is_unseen(extents: Extents, view: Bounds, first: int, stop: int, radii: float) -> bool:
    """Are these points known to lie beyond one side of the view, with so many radii to spare?"""
    sides, group = 15 * (len(extents.gaps) > 0), first >> GROUP_BITS
    while sides and group << GROUP_BITS < stop:
        sides, group = sides & _sides(extents, group, view, radii), group + 1
    return sides != 0


@inlined
def last_unseen(extents: Extents, view: Bounds, point: int, stop: int) -> int:
    """Give how far an outline stays beyond one side of the view, from `point` on, and before `stop` or a gap."""
    sides, end = 15, point
    while end < stop:
        group = end >> GROUP_BITS
        sides &= _sides(extents, group, view, 0.0)
        if not sides:
            break
        gaps = extents.gaps[unsigned(group)] >> np.uint64(end & _GROUP - 1)
        if gaps:
            end += lowest_bit(gaps)
            break
        end = group + 1 << GROUP_BITS
    return max(min(end, stop) - 1, point)


@inlined
def past_unseen_rings(extents: Extents, view: Bounds, point: int, stop: int) -> int:
    """Give the point, from the start of a ring, past the last gap before `stop` up to which no ring can show."""
    sides, end = 15, point
    while end < stop:
        group = end >> GROUP_BITS
        own = _sides(extents, group, view, 0.0)
        if not sides & own:
            break
        gaps = extents.gaps[unsigned(group)] >> np.uint64(end & _GROUP - 1)
        gaps &= ~np.uint64(0) >> np.uint64(max(end + _GROUP - stop, 0))
        sides, point = (own, end + highest_bit(gaps) + 1) if gaps else (sides & own, point)
        end = group + 1 << GROUP_BITS
    return point
