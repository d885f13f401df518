"""Small dots get the radius at which they hold their true area.

By the coverage formula a dot one pixel wide holds a quarter to a half more than that, by where it lies in its pixel.
"""

import math

import numpy as np

from inkplane.cpu.far import Disc
from inkplane.jit import inlined, single
from inkplane.jit.lanes import last_lane, load, running_sums, vmax, vmin, vsqrt

LARGEST_DOT = 1.1  # pixels of radius, from which the formula is within a tenth wherever a dot lies
_TAPER = 0.25  # over so much less, the correction sets in
_AROUND = np.array([np.arange(16) % 4 - 1, np.arange(16) // 4 - 1], np.float32)


@inlined
def shrunk_by(disc: Disc, length: float) -> float:
    """Give the factor for this disc's radius, if it is part of a run of that length.

    From one pixel on, a run is no dot.
    """
    share = min(max((LARGEST_DOT - disc[2]) * (1 / _TAPER), 0.0), 1.0) * max(1 - length, 0.0)
    if not share * disc[2]:
        return 1.0
    share *= 2 * disc[2] / (2 * disc[2] + length)  # that of the round ends in its area: the formula has the rest right
    x, y, radius = disc[0] - 0.5, disc[1] - 0.5, single(max(disc[2], 0.5))  # a smaller one is only fainter
    xs, ys = load(_AROUND, 0) - (x - np.floor(x)), load(_AROUND, 16) - (y - np.floor(y))
    ink = last_lane(running_sums(vmin(vmax(radius + single(0.5) - vsqrt(xs * xs + ys * ys), 0.0), 1.0)))
    return 1 + (radius * math.sqrt(single(math.pi) / ink) - 1) * share
