"""Step one of a draw: the picture's points become the table of visible segments, front first."""

import math

import numpy as np

from inkplane.cpu.boxes import add_copy, add_fill, add_masks, add_painted
from inkplane.cpu.far import FAR, Disc, bring_near, fits, relative, to_screen
from inkplane.cpu.fills.chains import RUNS
from inkplane.cpu.fills.layout import RUNS_WANTED, Tracer
from inkplane.cpu.fills.mapping import corners_of
from inkplane.cpu.layout import AR, AX, AY, BOX, BR, BX, BY, ITEM, SEGMENT_FIELDS, STUB, TILE, Frame, Segments, Sight
from inkplane.cpu.strokes.coverage import DOT_INK
from inkplane.cpu.strokes.dots import LARGEST_DOT, shrunk_by
from inkplane.cpu.strokes.joints import UNJOINED, WIDE
from inkplane.inputs.arguments import Array
from inkplane.items.columns import CLIP, COPY, FILL, MASKS, OUTLINE, RING, STROKE, Items
from inkplane.items.style import TINTS
from inkplane.jit import Vector, helper, inlined, kernel, unsigned
from inkplane.jit.lanes import as_field, prefetch, reserve
from inkplane.jit.search import count_below
from inkplane.lowering.extents import is_unseen

# The radius that marks a vast segment. It reaches every tile, and two of its fields name its points.
VAST_MARK = 8 * FAR
FIRST_POINT, LAST_POINT = BR, STUB

# A long stroke or fill is projected in pieces of so many points, which threads can share. They are the same
# for any number of threads, and so are the pixels.
_PIECE = 16_384


@helper
def _chunk_start(offsets: Array, chunk: int, count: int) -> int:
    """The first point of one of `count` about equal chunks. It starts an item, or a piece of one."""
    if chunk == count:
        return offsets[-1] + 1  # so that the last has any empty items at the end
    even = chunk * offsets[-1] // count
    start = offsets[count_below(offsets, even + 1) - 1]
    return start + (even - start) // _PIECE * _PIECE


@kernel
def project(items: Items, sight: Sight, segments: Segments, tracer: Tracer, tickets: Vector[np.int64]) -> bool:
    """Take chunks, of which there are as many as `segments.firsts`, until none is left."""
    frame, view = sight.frame, sight.region
    top, bottom = (view[1] - 2) * frame.pixel_height - 1, (view[3] + 2) * frame.pixel_height + 1
    culls, outline = view[3] - view[1] < frame.rows * TILE, (-1, (0.0, 0.0, 0.0, 0.0))
    count, offsets, tracer.cursors[:] = len(segments.firsts), items.offsets, 0
    while True:
        chunk = reserve(tickets, 1)
        if chunk >= count:
            reserve(segments.outlines.wanted[RUNS_WANTED:], tracer.cursors[RUNS])
            return True
        # A point yields at most one segment, so chunks that count down from their points cannot meet.
        low, high = _chunk_start(offsets, chunk, count), _chunk_start(offsets, chunk + 1, count)
        slot = end = len(items.radii) - low
        differences = 0
        for item in range(max(count_below(offsets[1:], low), 0), count_below(offsets[:-1], high)):
            differences |= (
                items.styles[unsigned(item)] ^ items.styles[0] | items.layers[unsigned(item)] ^ items.layers[0]
            )
            point, stop = items.offsets[item], items.offsets[item + 1]
            shape = items.shapes[unsigned(item)]
            if shape == STROKE:
                for piece in range(max(point, low), min(stop, high), _PIECE):
                    if not (culls and _misses(items, frame, piece, min(piece + _PIECE + 1, stop), top, bottom)):
                        slot = _project_piece(items, frame, segments, slot, item, piece, stop)
            elif shape in (FILL, COPY, CLIP):
                done, before = shape != FILL and point < low, slot
                if shape == COPY and not done:
                    slot, outline, done = add_copy(items, frame, segments, slot, item, outline)
                elif shape == FILL:
                    done = stop - point < 4 or is_unseen(sight.extents, sight.scope.box, point, stop, 0.0)
                if not done:
                    slot = _add_pieces(items, sight, segments, tracer, slot, item, low, high)
                if shape == CLIP and not done:
                    _set_clip(segments, items.layers[item], slot, slot < before)
                    slot = before
            elif point < low or (culls and shape != MASKS and _misses(items, frame, point, stop, top, bottom)):
                continue
            elif shape == RING:
                slot = _add_ring(items, frame, segments, slot, item) if point < stop else slot
            elif shape == MASKS:
                slot = add_masks(items, frame, segments, slot, item)
            elif shape != OUTLINE:
                slot = add_painted(items, frame, segments, slot, item)
        segments.firsts[chunk], segments.ends[chunk] = slot, end
        if differences:
            segments.mixed[0] = 1


@inlined
def _add_pieces(
    items: Items, sight: Sight, segments: Segments, tracer: Tracer, slot: int, item: int, low: int, high: int
) -> int:
    """Those of a fill's pieces that start from `low` up to `high`. A copy or a clip is always one piece."""
    (first, stop), is_fill = corners_of(items, item), items.shapes[unsigned(item)] == FILL
    start, high, length = (max(first, low), min(stop, high), _PIECE) if is_fill else (first, stop, stop)
    while start < high:
        piece = _past_controls(items, start, stop), min(_past_controls(items, start + length, stop) + 1, stop)
        slot, start = add_fill(items, sight, segments, tracer, slot, item, piece[0], piece[1]), start + length
    return slot


@inlined
def _past_controls(items: Items, point: int, stop: int) -> int:
    while point < stop and items.radii[unsigned(point)] < 0:
        point += 1
    return point


@inlined
def _misses(items: Items, frame: Frame, first: int, stop: int, top: float, bottom: float) -> bool:
    sides, point = 0, first
    while point < stop:  # not a `for`, which LLVM would vectorise at a loss for short items
        _, y, radius = to_screen(items, frame, unsigned(point))
        sides |= (not y + radius < top) | (not y - radius > bottom) << 1
        if sides == 3:
            return False
        point += 1
    return True


@inlined
def _is_gap(items: Items, point: int) -> bool:
    return math.isnan(items.points[unsigned(point), 0] + items.points[unsigned(point), 1])


@inlined
def _project_piece(items: Items, frame: Frame, segments: Segments, slot: int, item: int, first: int, stop: int) -> int:
    """Add the segments that start in the piece from `first`, of a stroke ending at `stop`. Gives the last slot."""
    point, end = first, min(first + _PIECE, stop)
    ends_a_run = first > items.offsets[item] and not _is_gap(items, first - 1)
    if ends_a_run and (first + 1 == stop or _is_gap(items, first + 1)):
        point += 1  # it is no dot
    while point < end:
        if _is_gap(items, point):
            point += 1
        else:
            slot, point = _project_run(items, frame, segments, slot, item, point, min(end + 1, stop))
    return slot


@inlined
def _add_ring(items: Items, frame: Frame, segments: Segments, slot: int, item: int) -> int:
    """A dot whose stub is minus the radius of its hole."""
    point, before = unsigned(items.offsets[item]), slot
    outer, hole = to_screen(items, frame, point), items.radii[point + unsigned(1)] * frame.zoom
    slot = _add(frame, segments, slot, item, outer, outer)
    if slot < before:
        segments.table[unsigned(slot), STUB] = -hole if outer[2] >= 0.5 else 1.0
    return slot


@inlined
def _project_run(
    items: Items, frame: Frame, segments: Segments, slot: int, item: int, first: int, stop: int
) -> tuple[int, int]:
    """Add the segments from `first` up to a gap or `stop`. Gives the last slot used and the next point."""
    start, end_slot, style = first, slot, items.style_table[unsigned(items.styles[unsigned(item)])]
    end = first + 1 if first + 1 < stop and not _is_gap(items, first + 1) else first  # a lone point is a dot
    a = head = to_screen(items, frame, unsigned(first))
    thinnest, tinted = a[2], style.paint == TINTS
    is_brush = tinted or style.softness != 0
    while end < stop:
        prefetch(items.points, 2 * end + 128)
        b, before = to_screen(items, frame, unsigned(end)), slot
        is_near = fits(a, b)
        if is_near:
            slot = _add(frame, segments, slot, item, a, b)
        elif _is_gap(items, end):
            break
        else:
            slot = _add_far(items, frame, segments, slot, item, start, end)
        if is_brush and slot < before:
            if tinted:
                _set_tints(items, frame, segments, slot, item, start, end, is_near)
            is_uneven = (tinted and segments.tints[unsigned(slot), 7] != 0) or (style.softness != 0 and a[2] != b[2])
            if is_uneven and max(a[2], b[2]) >= WIDE and segments.table[unsigned(slot), AR] != VAST_MARK:
                segments.table[unsigned(slot), STUB] = UNJOINED
        a, start, end, thinnest = b, end, end + 1, min(thinnest, b[2])
    if thinnest < LARGEST_DOT and slot < end_slot:
        may_be_dot = max(abs(a[0] - head[0]), abs(a[1] - head[1])) < 1
        if may_be_dot or thinnest < (1.0 if style.softness else 0.5):
            _set_stubs(items, frame, segments, slot, end_slot, first, end, style.as_in_scratch)
    return slot, end


@inlined
def _add(frame: Frame, segments: Segments, slot: int, item: int, a: Disc, b: Disc) -> int:
    reach = max(a[2], b[2], 0.5) + 0.5
    # Only pixel centres matter, and they lie half a pixel inside their tile.
    reach_x, reach_y = reach - 0.5 * frame.pixel_width, reach - 0.5 * frame.pixel_height
    per_row = 1 / (TILE * frame.pixel_height)
    top, bottom = (min(a[1], b[1]) - reach_y) * per_row, (max(a[1], b[1]) + reach_y) * per_row
    left, right = min(a[0], b[0]) - reach_x, max(a[0], b[0]) + reach_x
    if (bottom < 0) | (top >= frame.rows) | (right < 0) | (left >= frame.columns * TILE * frame.pixel_width):
        return slot
    slot -= 1
    segments.tops[unsigned(slot)] = int(max(top, 0.0))
    segments.bottoms[unsigned(slot)] = int(min(bottom, float(frame.rows)))
    fields = segments.table[unsigned(slot)]
    fields[AX], fields[AY], fields[AR] = a
    fields[BX], fields[BY], fields[BR] = b
    fields[STUB], fields[ITEM] = 0, as_field(item)
    return slot


@helper
def _add_far(items: Items, frame: Frame, segments: Segments, slot: int, item: int, start: int, end: int) -> int:
    x, y = frame.columns * TILE / 2 * frame.pixel_width, frame.rows * TILE / 2 * frame.pixel_height
    shows, a, b = bring_near(items, frame, start, end, x, y, math.hypot(x, y), math.inf)
    if not shows:
        return slot
    a, b = (a[0] + x, a[1] + y, a[2]), (b[0] + x, b[1] + y, b[2])
    if fits(a, b):
        return _add(frame, segments, slot, item, a, b)
    slot = _add(frame, segments, slot, item, (x, y, VAST_MARK), (x, y, VAST_MARK))
    segments.table[slot, FIRST_POINT] = as_field(start)
    segments.table[slot, LAST_POINT] = as_field(end)
    return slot


@inlined
def _set_stubs(
    items: Items, frame: Frame, segments: Segments, slot: int, end_slot: int, first: int, end: int, keeps_radii: bool
) -> None:
    """Tell a thin run's segments how much of its ink is in its round ends, and shrink them if it is a dot."""
    length = 0.0
    for point in range(max(first, 0) + 1, end):
        dx = (items.points[point, 0] - items.points[point - 1, 0]) * frame.zoom
        dy = (items.points[point, 1] - items.points[point - 1, 1]) * frame.zoom
        length += math.sqrt(dx * dx + dy * dy)
    for each in range(max(slot, 0), end_slot):
        fields = segments.table[each]
        if fields[AR] != VAST_MARK:
            fields[STUB] = DOT_INK / (length + DOT_INK)
            if length < 1 and not keeps_radii:
                middle = (
                    (fields[AX] + fields[BX]) / 2,
                    (fields[AY] + fields[BY]) / 2,
                    np.float64(max(fields[AR], fields[BR])),
                )
                factor = shrunk_by(middle, length)
                fields[AR], fields[BR] = fields[AR] * factor, fields[BR] * factor


@inlined
def _set_clip(segments: Segments, layer: int, slot: int, shows: bool) -> None:
    """From the row that it was given as a fill. One out of view is an empty box."""
    for field in range(SEGMENT_FIELDS):
        segments.clips[layer, field] = segments.table[slot, field] if shows else BOX * (field == STUB)


@inlined
def _set_tints(
    items: Items, frame: Frame, segments: Segments, slot: int, item: int, start: int, end: int, whole: bool
) -> None:
    """The color at the middle of the segment in this slot, and its change from there to the far end."""
    first, (low, high) = items.paints[unsigned(item)] - items.offsets[unsigned(item)], (0.0, 1.0)
    if not whole:
        low, high = _shares_of(items, frame, segments.table[slot], start, end)
    for channel in range(4):
        a, b = items.tints[unsigned(first + start), channel], items.tints[unsigned(first + end), channel]
        segments.tints[unsigned(slot), channel] = a + (b - a) * ((low + high) / 2)
        segments.tints[unsigned(slot), 4 + channel] = (b - a) * ((high - low) / 2)


@helper
def _shares_of(items: Items, frame: Frame, fields: Array, start: int, end: int) -> tuple[float, float]:
    """How far along a far segment the two ends of its stand-in lie."""
    (x, y, _), (to_x, to_y, _) = relative(items, frame, start, 0.0, 0.0), relative(items, frame, end, 0.0, 0.0)
    length = math.hypot(to_x - x, to_y - y)
    if not 0 < length < math.inf:
        return 0.5, 0.5
    cos, sin = (to_x - x) / length, (to_y - y) / length
    low = ((fields[AX] - x) * cos + (fields[AY] - y) * sin) / length
    high = ((fields[BX] - x) * cos + (fields[BY] - y) * sin) / length
    return min(max(low, 0.0), 1.0), min(max(high, 0.0), 1.0)
