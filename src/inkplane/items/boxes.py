"""Boxes, in kernels and in Python: (left, top, right, bottom)."""

import math

from inkplane.inputs.arguments import Array, Bounds
from inkplane.jit import inlined

NOWHERE = math.inf, math.inf, -math.inf, -math.inf
EVERYWHERE = -math.inf, -math.inf, math.inf, math.inf


@inlined
def misses(box: Bounds, view: Bounds, reach: float) -> bool:
    """Does `box`, grown by `reach`, lie wholly outside `view`?"""
    return (
        (box[2] + reach < view[0])
        | (box[3] + reach < view[1])
        | (box[0] - reach > view[2])
        | (box[1] - reach > view[3])
    )


@inlined
def grown(box: Bounds, x: float, y: float, reach: float) -> Bounds:
    """Give the box, enlarged to hold a disc. A gap leaves it as it is."""
    if math.isnan(x + y):
        return box
    return min(box[0], x - reach), min(box[1], y - reach), max(box[2], x + reach), max(box[3], y + reach)


def around_both(one: Bounds, other: Bounds) -> Bounds:
    """Give the box around two boxes. Kernels call it as `enclosing`."""
    return min(one[0], other[0]), min(one[1], other[1]), max(one[2], other[2]), max(one[3], other[3])


enclosing = inlined(around_both)


def _intersection(one: Bounds, other: Bounds) -> Bounds:
    """Give what lies in both boxes. It is inside out if nothing does."""
    return max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3])


intersection = inlined(_intersection)


def common(one: Bounds, other: Bounds) -> Bounds | None:
    """Give what lies in both boxes, or None if that has no area."""
    box = _intersection(one, other)
    return box if box[0] < box[2] and box[1] < box[3] else None


@inlined
def box_in(row: Array) -> Bounds:
    """Give the first four numbers of a row as a box."""
    return row[0], row[1], row[2], row[3]


@inlined
def store_box(row: Array, box: Bounds) -> None:
    """Write a box into the first four numbers of a row."""
    row[0], row[1], row[2], row[3] = box


def widened(box: Bounds, across: float, down: float) -> Bounds:
    """Give the box with a margin on each side."""
    return box[0] - across, box[1] - down, box[2] + across, box[3] + down


def shifted(box: Bounds, across: float, down: float) -> Bounds:
    """Give the box moved right and down."""
    return box[0] + across, box[1] + down, box[2] + across, box[3] + down


def holds(outer: Bounds, inner: Bounds) -> bool:
    """Is the one wholly inside the other?"""
    return outer[0] <= inner[0] and outer[1] <= inner[1] and outer[2] >= inner[2] and outer[3] >= inner[3]
