"""Which calls are heavy enough to take from Agg. It depends on the call alone, so a figure always looks the same.

The times are nanoseconds, fitted to the figures of benchmarks/figures.py. Only their ratios matter.
"""

import numpy as np

from inkplane.images.texture import MAX_SIDE
from inkplane.inputs.arguments import Array
from inkplane.mpl.overlay import Window

FEWEST_VERTICES = 10_000  # in a call. Below this, a figure stays byte for byte Agg's
FEWEST_MEMBERS = 2_000  # if a collection has one short path, such as a marker

# What Agg takes, less what we do.
MEMBER, CELL = 1500, 150  # of a collection, and of a mesh
COLLECTED_VERTEX = 60  # only a path of its own is simplified
PIXEL_OF_LINE = 15
PIXEL_OF_MARKER, MARKER = 2, -40

CALL, PIXEL_OF_WINDOW = 1_000_000, 3  # what we take for any call: clearing, reading and blending
_SAMPLES = 256


def repays(saved: float, window: Window) -> bool:
    width, height = window.size
    return 0 < min(width, height) <= max(width, height) <= MAX_SIDE and saved > CALL + PIXEL_OF_WINDOW * width * height


def length_in_view(vertices: Array, matrix: Array, size: tuple[int, int] | None) -> float:
    """About how many pixels of a line lie on a canvas of this size, from some of its segments; or on any canvas."""
    if len(vertices) < 2:
        return 0
    picked = np.linspace(0, len(vertices) - 2, _SAMPLES).astype(np.intp)
    with np.errstate(all="ignore"):
        ends = vertices[[picked, picked + 1]] @ matrix[:2, :2].T + matrix[:2, 2]
        ends = ends.clip(0, size) if size else ends
        steps = np.abs(ends[1] - ends[0])
        return float(np.nan_to_num(steps, posinf=0).sum()) * (len(vertices) / _SAMPLES)
