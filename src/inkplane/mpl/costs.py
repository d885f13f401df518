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
CALL_OF_RUN = 2000
# What markers take: one, and each of its pixels. A pile takes a time for each pixel of a stamp and of the window.
_AGG_MARKER, _STAMP, _PILED, _PILE = (40, 2.5), (60, 0.5), 4, 0.03

CALL, PIXEL_OF_WINDOW = 1_000_000, 3  # what we take for any call: clearing, reading and blending
_SAMPLES = 256
_FAINT = 0.02


def saved_on_markers(count: int, alphas: Array, has_one_color: bool, window: Window) -> float:
    """Give the time that we save on so many markers with this stamp.

    Agg would lose or bend faint ones, so those are ours.
    """
    ink = int(np.count_nonzero(alphas))
    ours = min(_stamping(count, ink), _piling(count, alphas.size, window) if has_one_color else np.inf)
    return np.inf if alphas.max() < _FAINT else count * (_AGG_MARKER[0] + _AGG_MARKER[1] * ink) - ours


def is_pile_quicker(count: int, pixels: int, window: Window) -> bool:
    """Is it quicker to count and convolve so many markers of so many pixels than to stamp them?"""
    return _piling(count, pixels, window) < _stamping(count, pixels)


def _stamping(count: int, pixels: int) -> float:
    return count * (_STAMP[0] + _STAMP[1] * pixels)


def _piling(count: int, pixels: int, window: Window) -> float:
    return count * _PILED + _PILE * pixels * window.size[0] * window.size[1]


def repays(saved: float, window: Window) -> bool:
    """Is a call that saves this time worth what any call in this window costs?"""
    width, height = window.size
    return 0 < min(width, height) <= max(width, height) <= MAX_SIDE and saved > CALL + PIXEL_OF_WINDOW * width * height


def length_in_view(vertices: Array, matrix: Array, size: tuple[int, int] | None) -> float:
    """Give about how many pixels of a line lie on a canvas of this size, or on any, from some of its segments."""
    if len(vertices) < 2:
        return 0
    picked = np.linspace(0, len(vertices) - 2, _SAMPLES).astype(np.intp)
    with np.errstate(all="ignore"):
        ends = vertices[[picked, picked + 1]] @ matrix[:2, :2].T + matrix[:2, 2]
        ends = ends.clip(0, size) if size else ends
        steps = np.abs(ends[1] - ends[0])
        return float(np.nan_to_num(steps, posinf=0).sum()) * (len(vertices) / _SAMPLES)
