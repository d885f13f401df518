"""What a document is made of. Memory and file hold the same bytes; docs/format.md describes them."""

import math
from typing import Annotated, NamedTuple

import numpy as np

from inkplane.jit import Matrix, kernel
from inkplane.picture.arguments import Array
from inkplane.picture.color import Rgba

# A record is one version of one stroke. Its samples follow those of the record before.
RECORD = np.dtype([("id", "<u8"), ("layer", "<u4"), ("count", "<u4"), ("color", "<f4", 4), ("flags", "<u4")])
SAMPLE = np.dtype([("x", "<f8"), ("y", "<f8"), ("width", "<f4")])
Records = Annotated[Array, 1, RECORD]
Samples = Annotated[Array, 1, SAMPLE]
ERASES, DELETED = 1, 2

# A summary, of one record or of many: the box around the ink, inside out if there is none; the area
# that the ink covers, times its opacity; that, times each channel; and the number of samples.
LEFT, TOP, RIGHT, BOTTOM, INK, RED, GREEN, BLUE, SAMPLES, SUMMARY_FIELDS = range(10)
DOT_INK = math.pi / 3  # over the width squared, as the renderers draw a dot under a pixel

MAX_ID = 2**31 - 1
MAX_SAMPLES = 2**25  # in one stroke, which must fit one SQLite blob
MAX_LAYERS = 10_000
MAX_NAME = 1000


class LayerState(NamedTuple):
    id: int
    name: str
    visible: bool = True
    opacity: float = 1.0


class Layout(NamedTuple):
    """Everything but the strokes."""

    background: Rgba = (1.0, 1.0, 1.0, 1.0)
    layers: tuple[LayerState, ...] = (LayerState(0, "Layer 1"),)


class Step(NamedTuple):
    """One undo step: the rows of records that it added, and the layout after it."""

    start: int
    end: int
    layout: Layout


def points_of(samples: Array) -> Array:
    """The x and y of samples as a (P, 2) view."""
    return samples.view(np.dtype([("xy", "<f8", 2), ("width", "<f4")]))["xy"]


@kernel
def measure(records: Records, samples: Samples, summaries: Matrix[np.float64]) -> bool:
    """Fill in each record's summary. False if anything is out of range."""
    start = 0
    for row in range(len(records)):
        record = records[row]
        end = start + record.count
        if end > len(samples) or record.id > MAX_ID or record.flags > ERASES | DELETED:
            return False
        for channel in record.color:
            if not 0 <= channel <= 1:
                return False
        left, top, right, bottom = math.inf, math.inf, -math.inf, -math.inf
        area, last_x, last_y, last_radius = 0.0, math.nan, math.nan, 0.0
        for at in range(start, end):
            x, y, radius = samples[at].x, samples[at].y, samples[at].width / 2
            if math.isinf(x) or math.isinf(y) or not 0 <= radius < math.inf:
                return False
            if not math.isnan(x + y):
                left, top = min(left, x - radius), min(top, y - radius)
                right, bottom = max(right, x + radius), max(bottom, y + radius)
                step = math.sqrt((x - last_x) ** 2 + (y - last_y) ** 2)
                area += DOT_INK * 4 * radius**2 if math.isnan(step) else step * (radius + last_radius)
            last_x, last_y, last_radius = x, y, radius
        own, ink = summaries[row], 0.0 if record.flags else area * record.color[3]
        own[LEFT], own[TOP], own[RIGHT], own[BOTTOM], own[INK], own[SAMPLES] = (
            left,
            top,
            right,
            bottom,
            ink,
            record.count,
        )
        own[RED], own[GREEN], own[BLUE] = ink * record.color[0], ink * record.color[1], ink * record.color[2]
        start = end
    return start == len(samples)
