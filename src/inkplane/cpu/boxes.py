"""Items other than strokes in the table of segments. Each is binned as the visible part of its box.

Its row holds the box's corners as the two ends, and in place of the radii and the stub its *form*, an
index and a count. Radii hold a float32's 24 bits, and are negative, which marks it as a box.
"""

import math

from inkplane.cpu.far import relative
from inkplane.cpu.fills.edges import (
    FEW_EDGES,
    corners_of,
    form_of,
    link_chains,
    mapped,
    mapping_of,
    room_for,
    upright_box,
    write_edges,
)
from inkplane.cpu.layout import AR, AX, AY, BOX, BR, BX, BY, ITEM, PAINTED, SMALL_COPY, STUB, TILE, Frame, Segments
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.columns import Items
from inkplane.jit import helper, inlined, signed, unsigned
from inkplane.jit.lanes import as_field, reserve

Room = tuple[int, int]  # the rows of `edges` that a thread has reserved and not used
Outline = tuple[int, Bounds]  # an outline's first point, and the box around it

MOST_SMALL_CORNERS = 256  # a copy with more keeps its edges, as does one over several tiles
_RESERVED = 4096  # rows at a time: 64 KB


@inlined
def unpack(fields: Array) -> tuple[int, int, int]:
    """The form; a fill's first edge, or a small copy's point; and the number of its edges."""
    high, low, rest = int(-fields[AR]) - 1, int(-fields[BR]) - 1, int(fields[STUB])
    return rest & 7, high >> 12 << 23 | low, (high & 0xFFF) << 21 | rest >> 3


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
    segments.tops[unsigned(slot)], segments.bottoms[unsigned(slot)] = int(top / TILE), math.ceil(bottom / TILE) - 1
    fields = segments.table[unsigned(slot)]
    fields[AX], fields[AY], fields[AR] = (
        left * frame.pixel_width,
        top * frame.pixel_height,
        -1 - (index >> 23 << 12 | count >> 21),
    )
    fields[BX], fields[BY], fields[BR] = right * frame.pixel_width, bottom * frame.pixel_height, -1 - (index & 0x7FFFFF)
    fields[STUB], fields[ITEM] = (count & 0x1FFFFF) << 3 | form, as_field(item)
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
def add_fill(items: Items, frame: Frame, segments: Segments, slot: int, item: int, room: Room) -> tuple[int, Room]:
    """A fill, or a copy that keeps its edges. With no room for those it is left out, and `edges_wanted` says so."""
    (first, stop), (start, end), mapping = corners_of(items, item), room, mapping_of(items, frame, item)
    is_box, box = upright_box(items, first, stop, mapping)
    if stop - first < 4:
        return slot, room
    if is_box:
        return _add_box(frame, segments, slot, item, box, signed(BOX), signed(0), signed(0)), room
    if end - start < room_for(stop - first):
        count = max(room_for(stop - first), _RESERVED)
        start = reserve(segments.edges_wanted, count)
        end = start + count
    if end > len(segments.edges):
        return slot, (start + stop - first + 16, end)
    # Chains need whole groups; and a quadrilateral's edges should share one cache line.
    start = (start + 15) & ~15 if 3 * (stop - first) > FEW_EDGES else (start + 3) & ~3
    count, box = write_edges(items, frame, item, mapping, segments.edges, start)
    if not (count and _shows(frame, box)):
        return slot, (start, end)
    if count > FEW_EDGES:
        link_chains(segments.edges, segments.chains, start, count)
    form = form_of(segments.edges, start, count)
    return _add_box(frame, segments, slot, item, box, form, start, count), (start + count, end)


@inlined
def add_copy(
    items: Items, frame: Frame, segments: Segments, slot: int, item: int, outline: Outline
) -> tuple[int, Outline, bool]:
    """A small one keeps no edges: each tile makes them again. Any other is not added, and it gives False.

    `outline` is the last one measured, which is most often this one's too.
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
