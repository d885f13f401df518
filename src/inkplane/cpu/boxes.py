"""Items other than strokes in the table of segments. Each is binned as the visible part of its box.

Its row holds the box's corners as the two ends, and in place of the radii and the stub its *form*, an
index and a count. Radii hold a float32's 24 bits, and are negative, which marks it as a box.
"""

import math

import numpy as np

from inkplane.cpu.far import relative
from inkplane.cpu.fills.chains import FIRST_CHAIN, NEXT_CHAIN, RUNS
from inkplane.cpu.fills.layout import EDGES, FIRST, SPRAWLS, Tracer
from inkplane.cpu.fills.mapping import Mapping, corners_of, mapped, mapping_of, upright_box
from inkplane.cpu.fills.tracing import trace_rings
from inkplane.cpu.layout import (
    AR,
    AX,
    AY,
    BOX,
    BR,
    BX,
    BY,
    CHAINED,
    ITEM,
    ONE_CHAIN,
    PAINTED,
    SMALL_COPY,
    STUB,
    TILE,
    Frame,
    Segments,
    Sight,
)
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.boxes import NOWHERE
from inkplane.items.columns import Items
from inkplane.jit import helper, inlined, signed, unsigned
from inkplane.jit.lanes import as_field

Outline = tuple[int, Bounds]  # an outline's first point, and the box around it

_SCRIBBLED = 8  # a flag beside the form
_LONGEST_PLAIN = 3.0  # times its box's width plus height. A convex outline has 2, and ten random points about 4
_FEWEST_SCRIBBLED = 8  # points
MOST_SMALL_CORNERS = 256  # a copy with more keeps its edges, as does one over several tiles


@inlined
def unpack(fields: Array) -> tuple[int, int, int]:
    """Give the form; and a fill's first chain and their number, its one chain's first point and edges, or a copy's
    point.
    """
    high, low, rest = int(-fields[AR]) - 1, int(-fields[BR]) - 1, int(fields[STUB])
    return rest & 7, high >> 12 << 23 | low, (high & 0xFFF) << 20 | rest >> 4


@inlined
def form_of(fields: Array) -> int:
    """Give the form of the box in a row of the table."""
    return int(fields[STUB]) & 7


@inlined
def is_scribbled(fields: Array) -> bool:
    """Is this row a fill that is all but sure to be tangled (see fills/cells.py) wherever it shows?"""
    return int(fields[STUB]) & _SCRIBBLED != 0


@inlined
def _shows(frame: Frame, box: Bounds) -> bool:
    """Not if anything is NaN."""
    left, top, right, bottom = box
    return (
        (right > max(left, 0.0)) & (bottom > max(top, 0.0)) & (left < frame.columns * TILE) & (top < frame.rows * TILE)
    )


@inlined
def _add_box(
    frame: Frame, segments: Segments, slot: int, item: int, box: Bounds, form: int, index: int, count: int
) -> int:
    """`box` is in device pixels."""
    if not _shows(frame, box):
        return slot
    left, top = max(box[0], 0.0), max(box[1], 0.0)
    right, bottom = min(box[2], float(frame.columns * TILE)), min(box[3], float(frame.rows * TILE))
    slot -= 1
    segments.tops[unsigned(slot)], segments.bottoms[unsigned(slot)] = int(top / TILE), int(np.ceil(bottom / TILE)) - 1
    fields = segments.table[unsigned(slot)]
    fields[AX], fields[AY], fields[AR] = (
        left * frame.pixel_width,
        top * frame.pixel_height,
        -1 - (index >> 23 << 12 | count >> 20),
    )
    fields[BX], fields[BY], fields[BR] = right * frame.pixel_width, bottom * frame.pixel_height, -1 - (index & 0x7FFFFF)
    fields[STUB], fields[ITEM] = (count & 0xFFFFF) << 4 | form, as_field(item)
    return slot


@inlined
def add_painted(items: Items, frame: Frame, segments: Segments, slot: int, item: int) -> int:
    """Put an image's or a plane's box in the slot before `slot`, if it shows. Gives the last slot used."""
    x, y, radius = relative(items, frame, items.offsets[item], 0.0, 0.0)
    reach = radius * (1 + 1e-12) + 0.75  # a corner's soft edge
    across, down = frame.pixel_width, frame.pixel_height
    box = (x - reach) / across, (y - reach) / down, (x + reach) / across, (y + reach) / down
    return _add_box(frame, segments, slot, item, box, signed(PAINTED), signed(0), signed(0))


@inlined
def add_masks(items: Items, frame: Frame, segments: Segments, slot: int, item: int) -> int:
    """Put the box of a label's glyph masks in the slot before `slot`, if it shows. Gives the last slot used."""
    low, high = items.points[items.offsets[item]], items.points[items.offsets[item] + 1]
    return _add_box(
        frame, segments, slot, item, (low[0], low[1], high[0], high[1]), signed(PAINTED), signed(0), signed(0)
    )


@inlined
def add_fill(
    items: Items, sight: Sight, segments: Segments, tracer: Tracer, slot: int, item: int, first: int, stop: int
) -> int:
    """Put these corners of a fill, or a copy, in the slot before `slot`, if they show. Gives the last slot used."""
    frame, outlines, cursors, box = sight.frame, segments.outlines, tracer.cursors, tracer.box
    mapping, is_whole = mapping_of(items, frame, item), (first, stop) == corners_of(items, item)
    is_box, bounds = upright_box(items, first, stop, mapping)
    if is_box & is_whole:
        return _add_box(frame, segments, slot, item, bounds, signed(BOX), signed(0), signed(0))
    cursors[FIRST_CHAIN], (box[0], box[1], box[2], box[3]) = cursors[NEXT_CHAIN], NOWHERE
    trace_rings(items, sight, item, mapping, first, stop, outlines, tracer)
    form, index, count = signed(CHAINED), cursors[FIRST_CHAIN], cursors[NEXT_CHAIN] - cursors[FIRST_CHAIN]
    if not count:
        return slot
    bounds = np.float64(box[0]), np.float64(box[1]), np.float64(box[2]), np.float64(box[3])
    if not is_whole:  # it may be one level line, or lie left of the view, and still count
        bounds = 0.0, bounds[1], math.inf, bounds[3] + 0.01
    elif count == 1 and not outlines.chains[unsigned(index), SPRAWLS]:
        chain = outlines.chains[unsigned(index)]
        form, index, count = signed(ONE_CHAIN), signed(chain[FIRST]), signed(chain[EDGES])
        cursors[NEXT_CHAIN], cursors[RUNS] = cursors[FIRST_CHAIN], cursors[RUNS] - 1
    size = bounds[2] - bounds[0] + bounds[3] - bounds[1]
    if is_whole & (size < 3 * TILE) & (_FEWEST_SCRIBBLED <= stop - first <= 64):
        form += _SCRIBBLED * _wanders(items, first, stop, mapping, _LONGEST_PLAIN * size)
    return _add_box(frame, segments, slot, item, bounds, form, index, count)


@inlined
def _wanders(items: Items, first: int, stop: int, mapping: Mapping, limit: float) -> bool:
    """Is this one ring of straight edges, whose widths and heights come to more than the limit?"""
    if items.radii[unsigned(first + 1)] < 0 or items.radii[unsigned(first + 2)] < 0:
        return False
    length = 0.0
    for point in range(first, stop - 1):
        a, b = items.points[unsigned(point)], items.points[unsigned(point + 1)]
        length += abs(b[0] - a[0]) + abs(b[1] - a[1]) + (math.nan if items.radii[unsigned(point)] < 0 else 0.0)
    return length * math.sqrt(mapping[2] * mapping[2] + mapping[3] * mapping[3]) > limit


@inlined
def add_copy(
    items: Items, frame: Frame, segments: Segments, slot: int, item: int, outline: Outline
) -> tuple[int, Outline, bool]:
    """Put a small copy of an outline in the slot before `slot`, and say whether it was small.

    A small one keeps no edges: each tile makes them again. Any other is not added, and it gives False. `outline` is the
    last one measured, which is most often this one's too.
    """
    first, stop = corners_of(items, item)
    if stop - first < 4:
        return slot, outline, True
    if first != outline[0]:
        outline = _measure(items.points, first, stop)
    mapping, (_, (left, top, right, bottom)) = mapping_of(items, frame, item), outline
    x, y = mapped(mapping, (left + right) / 2, (top + bottom) / 2)
    across = (abs(mapping[2]) * (right - left) + abs(mapping[4]) * (bottom - top)) / 2
    down = (abs(mapping[3]) * (right - left) + abs(mapping[5]) * (bottom - top)) / 2
    box = x - across, y - down, x + across, y + down
    if not across + down < 2 * TILE or stop - first > MOST_SMALL_CORNERS:
        return slot, outline, (across + down < 1e9 and not _shows(frame, box))
    form = signed(BOX) if upright_box(items, first, stop, mapping)[0] else signed(SMALL_COPY)
    return _add_box(frame, segments, slot, item, box, form, items.offsets[unsigned(item)], signed(0)), outline, True


@helper
def _measure(points: Array, first: int, stop: int) -> Outline:
    left, top, right, bottom = math.inf, math.inf, -math.inf, -math.inf
    for point in range(first, stop):
        x, y = points[point, 0], points[point, 1]
        if not math.isnan(x + y):
            left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
    return first, (left, top, right, bottom)
