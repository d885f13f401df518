"""Boxes in kernels: (left, top, right, bottom)."""

import math

from inkplane.inputs.arguments import Bounds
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
    """The box, enlarged to hold a disc. A gap leaves it as it is."""
    if math.isnan(x + y):
        return box
    return min(box[0], x - reach), min(box[1], y - reach), max(box[2], x + reach), max(box[3], y + reach)
