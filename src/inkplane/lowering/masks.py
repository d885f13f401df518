"""Glyphs' masks, each made when it is first wanted, and found again through a hash table.

Coverage is that of a fill: signed areas are summed in cells of a quarter of a pixel, and capped in each.
"""

import math

from inkplane.inputs.arguments import Array
from inkplane.items.boxes import EVERYWHERE
from inkplane.items.columns import MASK_BORDER, MASK_HEAD, MASK_HEIGHT, MASK_LEFT, MASK_TOP, MASK_WIDTH
from inkplane.jit import helper, inlined, signed, unsigned
from inkplane.lowering.curves import NO_PEN, trace_item
from inkplane.lowering.layout import FOR_CPU, Lettering, Scope, Work, X, Y, fits

FINER = 3.0  # than other curves, since small letters are all curve
SLOTS, MASK_FLOATS = 2**15, 2**22
_KEY, _ACROSS, _DOWN, _AT, SLOT_FIELDS = range(5)
_LARGEST_SIDE = 256


@inlined
def mask_of(number: int, right: int, lower: int, across: float, down: float, text: Lettering, work: Work) -> int:
    """Where it starts in `text.masks`, or -1. Its origin is moved by so many quarters, and its em is so many pixels."""
    key = 16 * number + 4 * lower + right + 1
    slot = (key + int(across * 4096) * 8191) * 0x9E3779B1 >> 16 & SLOTS - 1
    while True:
        row = text.slots[unsigned(slot)]
        if (row[_KEY] == key) & (row[_ACROSS] == across) & (row[_DOWN] == down):
            return int(row[_AT])
        if not row[_KEY]:
            at = _make(number, right / 4, lower / 4, across, down, text, work)
            if at >= 0:
                row[_KEY], row[_ACROSS], row[_DOWN], row[_AT] = key, across, down, at
            return at
        slot = slot + 1 & SLOTS - 1


@helper
def _make(number: int, x: float, y: float, across: float, down: float, text: Lettering, work: Work) -> int:
    box, masks, at = text.glyph_boxes[number], text.masks, text.used[0]
    xs, ys = (x + box[0] * across, x + box[2] * across), (y + box[1] * down, y + box[3] * down)
    left, top = math.floor(min(xs) - 0.05), math.floor(min(ys) - 0.05)  # chords lie a little outside their curve
    width, height = math.ceil(max(xs) + 0.05) - left, math.ceil(max(ys) + 0.05) - top
    stride, line = width + MASK_BORDER, 2 * width + 2
    end = at + MASK_HEAD + stride * (height + 2 * MASK_BORDER) + MASK_BORDER
    if max(width, height) > _LARGEST_SIDE or end + line * 2 * height > len(masks) or text.used[1] > SLOTS * 3 // 4:
        return signed(-1)
    affine = 2 * across, 0.0, 0.0, 2 * down, 2 * (x - left), 2 * (y - top)
    count = trace_item(text.outlines, number, affine, NO_PEN, Scope(FOR_CPU, EVERYWHERE, FINER / 2, (1.0, 0.0)), work)
    if not fits(work, count):
        return signed(-1)
    masks[at : end + line * 2 * height] = 0
    cells, trace = masks[end : end + line * 2 * height], work.traced
    for row in range(1, count):
        if not math.isnan(trace[row - 1, X] + trace[row, X]):
            _add_edge(cells, 2 * width, 2 * height, trace[row - 1, X], trace[row - 1, Y], trace[row, X], trace[row, Y])
    for row in range(2 * height):
        winding, first = 0.0, at + MASK_HEAD + (row // 2 + MASK_BORDER) * stride + MASK_BORDER
        for column in range(2 * width):
            winding += cells[unsigned(row * line + column)]
            masks[unsigned(first + (column >> 1))] += min(abs(winding), 1.0) / 4
    masks[at + MASK_LEFT], masks[at + MASK_TOP], masks[at + MASK_WIDTH], masks[at + MASK_HEIGHT] = (
        left,
        top,
        width,
        height,
    )
    text.used[0], text.used[1] = end, text.used[1] + 1
    return at


@inlined
def _add_edge(cells: Array, width: int, height: int, x0: float, y0: float, x1: float, y1: float) -> None:
    """Each cell gets the change of winding from the one on its left."""
    top, bottom = max(min(y0, y1), 0.0), min(max(y0, y1), float(height))
    if not top < bottom:
        return
    slope, sign = (x1 - x0) / (y1 - y0), math.copysign(1.0, y1 - y0)
    for row in range(int(top), math.ceil(bottom)):
        start, stop = max(top, float(row)), min(bottom, row + 1.0)
        one, other = x0 + (start - y0) * slope, x0 + (stop - y0) * slope
        left = min(max(min(one, other), 0.0), float(width))
        right = min(max(one, other, left), float(width)) + 1e-9
        rise = sign * (stop - start) / (right - left)  # for each unit across
        for column in range(int(left), int(right) + 1):
            low, high = max(left, float(column)), min(right, column + 1.0)
            beyond, at = (low + high) / 2 - column, unsigned(row * (width + 2) + column)
            cells[at] += rise * (high - low) * (1 - beyond)
            cells[at + unsigned(1)] += rise * (high - low) * beyond
