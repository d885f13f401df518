"""Items other than strokes in the table of segments. Each is binned as the visible part of its box.

Its row holds the box's corners as the two ends, its *form* as the stub, and an index in the two
radii. Those are negative, which marks it as a box.
"""

import math

from inkplane.cpu.edges import FEW_EDGES, corners_of, form_of, link_chains, mapped, mapping_of, room_for, write_edges
from inkplane.cpu.far import relative
from inkplane.cpu.layout import AR, AX, AY, BOX, BR, BX, BY, ITEM, PAINTED, SMALL_COPY, STUB, TILE, Frame, Segments
from inkplane.jit import helper, inlined, signed, unsigned
from inkplane.jit.lanes import as_field, reserve
from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.items import Items

Room = tuple[int, int]  # the rows of `edges` that a thread has reserved and not used
Outline = tuple[int, bool, Bounds]  # an outline's first point; whether it is a box; and the box around it

MOST_SMALL_CORNERS = 256  # a copy with more keeps its edges, as does one over several tiles
_RESERVED = 4096  # rows at a time: 64 KB


@inlined
def index_in(fields: Array) -> int:
    """A fill's header in `edges`; a small copy's point."""
    return int(-fields[AR]) - 1 << 16 | int(-fields[BR]) - 1


@inlined
def _shows(frame: Frame, box: Bounds) -> bool:
    """Not if anything is NaN."""
    left, top, right, bottom = box
    return (
        (right > max(left, 0.0)) & (bottom > max(top, 0.0)) & (left < frame.columns * TILE) & (top < frame.rows * TILE)
    )


@inlined
def _add_box(frame: Frame, segments: Segments, slot: int, item: int, box: Bounds, form: int, index: int) -> int:
    """`box` is in device pixels."""
    if not _shows(frame, box):
        return slot
    left, top = max(box[0], 0.0), max(box[1], 0.0)
    right, bottom = min(box[2], float(frame.columns * TILE)), min(box[3], float(frame.rows * TILE))
    slot -= 1
    segments.tops[unsigned(slot)], segments.bottoms[unsigned(slot)] = int(top / TILE), math.ceil(bottom / TILE) - 1
    fields = segments.table[unsigned(slot)]
    fields[AX], fields[AY], fields[AR] = left * frame.pixel_width, top * frame.pixel_height, -1 - (index >> 16)
    fields[BX], fields[BY], fields[BR] = right * frame.pixel_width, bottom * frame.pixel_height, -1 - (index & 0xFFFF)
    fields[STUB], fields[ITEM] = form, as_field(item)
    return slot


@inlined
def add_painted(items: Items, frame: Frame, segments: Segments, slot: int, item: int) -> int:
    """An image or a plane. Gives the last slot used."""
    x, y, radius = relative(items, frame, items.offsets[item], 0.0, 0.0)
    reach = radius * (1 + 1e-12) + 0.75  # a corner's soft edge
    across, down = frame.pixel_width, frame.pixel_height
    box = (x - reach) / across, (y - reach) / down, (x + reach) / across, (y + reach) / down
    return _add_box(frame, segments, slot, item, box, signed(PAINTED), signed(0))


@inlined
def add_fill(items: Items, frame: Frame, segments: Segments, slot: int, item: int, room: Room) -> tuple[int, Room]:
    """A fill, or a copy that keeps its edges. With no room for those it is left out, and `edges_wanted` says so."""
    (first, stop), (header, end) = corners_of(items, item), room
    if end - header < room_for(stop - first):
        count = max(room_for(stop - first), _RESERVED)
        header = reserve(segments.edges_wanted, count)
        end = header + count
    if end > len(segments.edges):
        return slot, (header + stop - first, end)
    if 3 * (stop - first) > FEW_EDGES:
        header |= 15
    count, box = write_edges(items, frame, item, segments.edges, header)
    if not (count and _shows(frame, box)):
        return slot, (header, end)
    form = form_of(segments.edges, header + 1, count)
    if count > FEW_EDGES:
        link_chains(segments.edges, segments.chains, header + 1, count)
    slot = _add_box(frame, segments, slot, item, box, form, header)
    return slot, (header if form == BOX else header + 1 + count, end)


@inlined
def add_copy(
    items: Items, frame: Frame, segments: Segments, slot: int, item: int, outline: Outline
) -> tuple[int, Outline, bool]:
    """A small one keeps no edges: each tile makes them again. Any other is not added, and it gives False.

    `outline` is the last one measured, which is most often this one's too.
    """
    first, stop = corners_of(items, item)
    if first == stop:
        return slot, outline, True
    if first != outline[0]:
        outline = _measure(items.points, first, stop)
    mapping, (_, is_box, (left, top, right, bottom)) = mapping_of(items, frame, item), outline
    x, y = mapped(mapping, (left + right) / 2, (top + bottom) / 2)
    across = (abs(mapping[2]) * (right - left) + abs(mapping[4]) * (bottom - top)) / 2
    down = (abs(mapping[3]) * (right - left) + abs(mapping[5]) * (bottom - top)) / 2
    box = x - across, y - down, x + across, y + down
    if not across + down < 2 * TILE or stop - first > MOST_SMALL_CORNERS:
        return slot, outline, (across + down < 1e9 and not _shows(frame, box))
    upright = (mapping[3] == 0) & (mapping[4] == 0) | (mapping[2] == 0) & (mapping[5] == 0)
    form = signed(BOX) if is_box & upright else signed(SMALL_COPY)
    return _add_box(frame, segments, slot, item, box, form, items.offsets[unsigned(item)]), outline, True


@helper
def _measure(points: Array, first: int, stop: int) -> Outline:
    left, top, right, bottom = math.inf, math.inf, -math.inf, -math.inf
    area, is_box = 0.0, stop - first == 5
    for point in range(first, stop):
        x, y = points[point, 0], points[point, 1]
        if not math.isnan(x + y):
            left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
        if point > first:
            is_box &= (x == points[point - 1, 0]) != (y == points[point - 1, 1])
            area += (x - points[first, 0]) * (y - points[point - 1, 1])
    return first, is_box and abs(area) == (right - left) * (bottom - top), (left, top, right, bottom)
