"""Glyphs' masks, each made when it is first wanted, and found again through a hash table.

Coverage is that of a fill: signed areas are summed in cells of a quarter of a pixel, and capped in each. A halo's is
that of a stroke along the outline.

look  how a label's glyphs are seen: the matrix from ems to pixels, and a halo's radius in pixels or 0.
"""

import math

from inkplane.inputs.arguments import Array
from inkplane.items.boxes import EVERYWHERE, NOWHERE, grown
from inkplane.items.columns import MASK_BORDER, MASK_HEAD, MASK_HEIGHT, MASK_LEFT, MASK_TOP, MASK_WIDTH
from inkplane.jit import apart, inlined, signed, unsigned
from inkplane.lowering.curves import NO_PEN, trace_item
from inkplane.lowering.layout import FOR_CPU, Lettering, Scope, Work, X, Y, fits

FINER = 3.0  # than other curves, since small letters are all curve
SLOTS, MASK_FLOATS = 2**15, 2**22
_KEY, _AT, _LOOK, SLOT_FIELDS = 0, 1, 2, 7
_LARGEST_SIDE = 256
Look = tuple[float, float, float, float, float]


@inlined
def mask_of(number: int, right: int, lower: int, look: Look, text: Lettering, work: Work) -> int:
    """Give where it starts in `text.masks`, or -1. Its origin is moved by so many quarters."""
    key = 16 * number + 4 * lower + right + 1
    slot = (key + int((look[0] + 3 * look[1] + 7 * look[4]) * 4096) * 8191) * 0x9E3779B1 >> 16 & SLOTS - 1
    while True:
        row = text.slots[unsigned(slot)]
        is_same = row[_KEY] == key
        for field in range(5):
            is_same &= row[_LOOK + field] == look[field]
        if is_same:
            return int(row[_AT])
        if not row[_KEY]:
            at = _make(number, right / 4, lower / 4, look, text, work)
            if at >= 0:
                row[_KEY], row[_AT] = key, at
                for field in range(5):
                    row[_LOOK + field] = look[field]
            return at
        slot = slot + 1 & SLOTS - 1


@apart
def _make(number: int, x: float, y: float, look: Look, text: Lettering, work: Work) -> int:
    (a, b, c, d, halo), masks, at = look, text.masks, text.used[0]
    if text.used[1] > SLOTS * 3 // 4 or at > len(masks) - 6 * _LARGEST_SIDE**2:
        return signed(-1)
    affine, scope = (2 * a, 2 * b, 2 * c, 2 * d, 2 * x, 2 * y), Scope(FOR_CPU, EVERYWHERE, FINER / 2, (1.0, 0.0))
    count, box = trace_item(text.outlines, number, affine, NO_PEN, scope, work), NOWHERE
    if not fits(work, count):
        return signed(-1)
    trace = work.traced[:count]
    for row in trace:
        if not math.isnan(row[X]):
            box = grown(box, row[X] / 2, row[Y] / 2, max(halo, 0.5) if halo else 0.0)
    if not 0 <= max(box[2] - box[0], box[3] - box[1]) < _LARGEST_SIDE - 2:
        return signed(-1)
    left, top = math.floor(box[0]), math.floor(box[1])
    width, height = math.floor(box[2]) + 1 - left, math.floor(box[3]) + 1 - top
    stride = width + MASK_BORDER
    first, end = at + MASK_HEAD + MASK_BORDER * (stride + 1), at + MASK_HEAD + stride * (height + 2 * MASK_BORDER)
    masks[at : end + MASK_BORDER + (2 * width + 2) * 2 * height] = 0
    for row in trace:
        row[X], row[Y] = row[X] - 2 * left, row[Y] - 2 * top
    if halo:
        _stroke(trace, halo, masks[first:end], width, height)
    else:
        _fill(trace, masks[end + MASK_BORDER :], masks[first:end], width, height)
    masks[at + MASK_LEFT], masks[at + MASK_TOP] = left, top
    masks[at + MASK_WIDTH], masks[at + MASK_HEIGHT] = width, height
    text.used[0], text.used[1] = end + MASK_BORDER, text.used[1] + 1
    return at


@inlined
def _fill(trace: Array, cells: Array, mask: Array, width: int, height: int) -> None:
    for row in range(1, len(trace)):
        if not math.isnan(trace[row - 1, X] + trace[row, X]):
            _add_edge(cells, 2 * width, 2 * height, trace[row - 1, X], trace[row - 1, Y], trace[row, X], trace[row, Y])
    for row in range(2 * height):
        winding = 0.0
        for column in range(2 * width):
            winding += cells[unsigned(row * (2 * width + 2) + column)]
            mask[unsigned(row // 2 * (width + MASK_BORDER) + (column >> 1))] += min(abs(winding), 1.0) / 4


@inlined
def _stroke(trace: Array, radius: float, mask: Array, width: int, height: int) -> None:
    reach, tone = max(radius, 0.5) + 0.5, min(2 * radius, 1.0)
    for row in range(1, len(trace)):
        x0, y0, x1, y1 = trace[row - 1, X] / 2, trace[row - 1, Y] / 2, trace[row, X] / 2, trace[row, Y] / 2
        if math.isnan(x0 + x1):
            continue
        dx, dy, inverse = x1 - x0, y1 - y0, 1 / max((x1 - x0) ** 2 + (y1 - y0) ** 2, 1e-12)
        for down in range(max(int(min(y0, y1) + 0.5 - reach), 0), min(int(max(y0, y1) + reach + 0.5), height)):
            for across in range(max(int(min(x0, x1) + 0.5 - reach), 0), min(int(max(x0, x1) + reach + 0.5), width)):
                u, v, at = across + 0.5 - x0, down + 0.5 - y0, unsigned(down * (width + MASK_BORDER) + across)
                share = min(max((u * dx + v * dy) * inverse, 0.0), 1.0)
                distance = math.sqrt((u - share * dx) ** 2 + (v - share * dy) ** 2)
                mask[at] = max(mask[at], min(reach - distance, 1.0) * tone)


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
