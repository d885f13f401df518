"""The kernel that takes each item through its stages."""

import math
from typing import Any

import numpy as np

from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.boxes import EVERYWHERE, NOWHERE, box_in, enclosing, grown, intersection, misses, store_box
from inkplane.items.columns import (
    CLIP,
    COPY,
    EDGE,
    EFFECT,
    FILL,
    IMAGE,
    OUTLINE,
    PLANE,
    POSE_A,
    POSE_OUTLINE,
    RING,
    STROKE,
    TEXT,
    Items,
)
from inkplane.items.effects import REACH, STENCIL
from inkplane.items.style import BUTT, ERASE, MITER, ROUND, SQUARE, TINTS
from inkplane.items.transform import IDENTITY, Affine, composed, map_sprite, matrix_at, put_matrix, sprite_matrix
from inkplane.jit import Matrix, Vector, helper, inlined, kernel, signed, unsigned
from inkplane.jit.lanes import reserve
from inkplane.jit.search import count_below
from inkplane.lowering.caps import add_caps
from inkplane.lowering.curves import NO_PEN, Pen, trace_item
from inkplane.lowering.dashes import Pattern, average_tone, cut_dashes, is_too_fine, least_rows, period_of
from inkplane.lowering.emit import emit, emit_as_it_is, emit_clip, open_layer
from inkplane.lowering.extents import Extents, is_unseen
from inkplane.lowering.layout import (
    END_ITEM,
    END_POINT,
    FIRST_ITEM,
    FIRST_POINT,
    FOR_BOUNDS,
    FOR_CPU,
    FOR_EXPORT,
    FOR_GPU,
    ITEMS,
    POINTS,
    RADIUS,
    SHAPES_MADE,
    SOURCE_ITEM,
    WINDOW,
    WORKER,
    Lettering,
    Lowered,
    Scope,
    Work,
    X,
    Y,
    fits,
    size_of,
    upright,
)
from inkplane.lowering.lettering import lower_text, shares_its_angle
from inkplane.lowering.outlines import outline_strokes

_LARGEST_SCALE, NEW_NUMBER, _REACH, OUTLINE_FIELDS = range(4)  # of `work.outlines`
_LARGEST_KEPT = 256  # pixels from a copy's origin, past which it is flattened for itself


@kernel
def lower(
    items: Items,
    extents: Extents,
    scope: Scope,
    text: Lettering,
    work: Work,
    out: Lowered,
    chunks: Matrix[np.int64],
    worker: int,
    tickets: Vector[np.int64],
) -> None:
    """Take chunks of the items until none is left, and fill their rows of `chunks`.

    `out` starts with copies of the sprites, labels, poses and layers, and `work.tally` counts the first and the last.
    Only small text, color glyphs and colors for each point add to those tables, or to the masks; so worker 0 first
    takes all chunks that have any.

    The result is whole only if there was room for all that the tally then says. For FOR_BOUNDS
    nothing is written, but `work.boxes`.
    """
    own = 0 if worker == 0 else len(chunks)
    may_add = len(text.hidden) > 0 or len(items.tints) > 0
    while True:
        is_own = may_add and own < len(chunks)
        chunk, own = own if is_own else reserve(tickets, 1), own + 1
        if chunk >= len(chunks):
            break
        first, stop = _first_of(items, chunk, len(chunks)), _first_of(items, chunk + 1, len(chunks))
        if is_own == (may_add and _adds_to_tables(items, first, stop, scope, text)):
            row = chunks[chunk]
            row[WORKER], row[SOURCE_ITEM], row[FIRST_ITEM], row[FIRST_POINT] = (
                worker,
                first,
                work.tally[ITEMS],
                work.tally[POINTS],
            )
            _lower_chunk(items, extents, first, stop, scope, text, work, out)
            row[END_ITEM], row[END_POINT] = work.tally[ITEMS], work.tally[POINTS]
    for shape in out.shapes[: work.tally[ITEMS]]:
        work.tally[SHAPES_MADE] |= 1 << shape


@inlined
def _first_of(items: Items, chunk: int, count: int) -> int:
    """The first item of one of `count` chunks with about as many points each."""
    return len(items.shapes) if chunk == count else count_below(items.offsets, chunk * items.offsets[-1] // count)


@inlined
def _adds_to_tables(items: Items, first: int, stop: int, scope: Scope, text: Lettering) -> bool:
    adds = False
    for item in range(first, stop):
        adds |= items.style_table[unsigned(items.styles[unsigned(item)])].paint == TINTS
        if items.shapes[unsigned(item)] == TEXT:
            adds |= text.colored or (scope.purpose == FOR_CPU and shares_its_angle(items, items.details[item]))
    return adds


@inlined
def _lower_chunk(
    items: Items,
    extents: Extents,
    first: int,
    stop: int,
    scope: Scope,
    text: Lettering,
    work: Work,
    out: Lowered,
) -> None:
    window, clips = EVERYWHERE, 0
    for item in range(first if len(items.parents) > 1 and first < stop else 0):
        if items.shapes[unsigned(item)] == CLIP and _is_within(items, first, item):
            clips = _enter(items, item, scope, work, clips)
    for item in range(first, stop):
        if items.shapes[item] in (CLIP, EFFECT):  # only FOR_BOUNDS meets effects
            clips = _enter(items, item, scope, work, clips)
            window = _window_of(items, scope, work, clips)
        else:
            if items.shapes[item] == TEXT:
                box = lower_text(items, item, items.style_table[items.styles[item]], scope, text, work, out)
            else:
                box = _lower_item(items, extents, item, scope, work, out)
            if scope.purpose == FOR_BOUNDS:
                _take_in(work.boxes[items.layers[item]], intersection(box, window))
        # A clip comes after the rest of its layer, since that is where the GPU must meet it first.
        while clips and (item + 1 == len(items.shapes) or not _is_within(items, item + 1, work.clips[clips - 1])):
            clips -= 1
            _lower_clip(items, work.clips[clips], scope, work, out)
            window = _window_of(items, scope, work, clips)


@inlined
def _take_in(row: Array, box: Bounds) -> None:
    """Enlarge the box at the start of a row to hold another, unless that is inside out."""
    if box[0] <= box[2] and box[1] <= box[3]:
        store_box(row, enclosing(box_in(row), box))


@kernel
def gather_boxes(items: Items, boxes: Matrix[np.float64]) -> None:
    """After FOR_BOUNDS, add to each layer's box what shows of the layers inside it.

    Its own effect and clip stay out.
    """
    marker = len(items.shapes) - 1
    for layer in range(len(boxes) - 1, 0, -1):
        while marker >= 0 and (items.shapes[marker] != EFFECT or items.layers[marker] > layer):
            marker -= 1
        left, top, right, bottom = box_in(boxes[layer])
        if marker >= 0 and items.layers[marker] == layer:
            kind, point = items.details[marker], items.offsets[marker]
            x, y = (
                items.points[point + 1, 0] - items.points[point, 0],
                items.points[point + 1, 1] - items.points[point, 1],
            )
            reach = REACH * items.radii[point]
            left, top = left + min(x - reach, 0.0), top + min(y - reach, 0.0)
            right, bottom = right + max(x + reach, 0.0), bottom + max(y + reach, 0.0)
            if kind == STENCIL:  # it cuts its mask as a clip would
                window = boxes[items.parents[layer], WINDOW:]
                store_box(window, intersection(box_in(window), (left, top, right, bottom)))
                continue
        _take_in(boxes[items.parents[layer]], intersection((left, top, right, bottom), box_in(boxes[layer, WINDOW:])))


@inlined
def _lower_item(items: Items, extents: Extents, item: int, scope: Scope, work: Work, out: Lowered) -> Bounds:
    """Emit the primitives of one item that is no text or clip. For FOR_BOUNDS emit nothing, and give its box."""
    shape, first, style = signed(items.shapes[item]), items.offsets[item], items.style_table[items.styles[item]]
    scale = size_of(complex(scope.unit[0], scope.unit[1])) if style.screen else 1.0
    if first == items.offsets[item + 1] or (scope.purpose == FOR_BOUNDS and (style.blend == ERASE or shape == PLANE)):
        return NOWHERE
    source, affine, radius = item, IDENTITY, -1.0
    if shape in (RING, PLANE):
        emit_as_it_is(items, item, work, out)
        return NOWHERE
    if shape == IMAGE:
        return _lower_image(items, item, style, scope, work, out)
    if shape == OUTLINE:
        if not work.outlines[item, _LARGEST_SCALE]:
            return NOWHERE
        work.outlines[item, NEW_NUMBER] = work.tally[ITEMS]
        scope = Scope(scope.purpose, EVERYWHERE, scope.detail * work.outlines[item, _LARGEST_SCALE], scope.unit)
    elif shape in (COPY, EDGE):
        radius = items.radii[first] * scale if shape == EDGE else 0.0
        affine, reach = _pose_of(items, scope, work, item - (shape == EDGE))
        if not reach < math.inf or misses((affine[4], affine[5], affine[4], affine[5]), scope.box, reach + radius):
            return NOWHERE
        if shape == COPY and _is_kept(scope, reach):
            pose = items.details[item]
            if style.screen:
                put_matrix(out.poses[pose], POSE_A, composed(upright(scope), matrix_at(items.poses[pose], POSE_A)))
            emit_as_it_is(items, item, work, out)
            return NOWHERE
        shape, source = STROKE if shape == EDGE else FILL, int(items.poses[items.details[item], POSE_OUTLINE])

    tinted, outlined = style.paint == TINTS, shape == STROKE and (style.cap != ROUND or style.join != ROUND)
    widest, stop = max(radius, 0.0), items.offsets[item + 1]
    radii = max(style.miter_limit if style.join == MITER else 1.0, 1.415 if style.cap == SQUARE else 1.0)
    if source == item and is_unseen(extents, scope.box, first, stop, radii * scale):
        return NOWHERE
    if source == item and shape == STROKE:
        widest = _widest_of(items, first, stop) * scale
    reach = widest * radii
    if source == item and _lies_beside(items, first, stop, scope.box, reach):
        return NOWHERE
    cuts = tinted and scope.purpose == FOR_GPU  # which cannot tell the colors of a far segment
    is_known = not style.lowered or (shape == FILL and scope.purpose == FOR_CPU)
    if is_known and not (cuts or source != item or scope.purpose == FOR_BOUNDS):
        emit_as_it_is(items, item, work, out)
        return NOWHERE

    cuts_dashes = scope.purpose <= FOR_GPU  # SVG and PDF dash a line themselves
    lengths = items.numbers[style.first_dash : style.first_dash + (style.dashes if cuts_dashes else 0)]
    pattern, tone = Pattern(lengths, scale, style.dash_offset * scale, period_of(lengths, scale)), 1.0
    if len(lengths) and (is_too_fine(pattern, widest, scope) or not pattern.period < math.inf):
        pattern, tone = Pattern(lengths[:0], 1.0, 0.0, 1.0), average_tone(pattern, style, widest)
    dashed = len(pattern.lengths) > 0
    sure, swept = 0.0 if outlined or style.softness else widest, not dashed or style.cap == BUTT
    first_tint = signed(items.paints[item]) if tinted else -1
    pen = Pen(radius, scale, reach, sure, swept, outlined, dashed, bool(style.closed), first_tint)
    trace, count = work.traced, trace_item(items, source, affine, pen, scope, work)
    if not fits(work, count):
        return NOWHERE
    if dashed and not _has_room(work, out, least_rows(trace, count, pattern, reach, scope), outlined):
        return NOWHERE
    if dashed or (cuts and not outlined):
        trace, count = work.dashed, cut_dashes(trace, count, pattern, reach + 2 / scope.detail, scope, work.dashed)
        if not fits(work, count):
            return NOWHERE
    layer = signed(items.layers[item])
    if outlined and style.join == ROUND and scope.purpose <= FOR_GPU and not tinted:
        made = add_caps(trace, count, style, scope, work.outlined)
        if made >= 0:
            if made and fits(work, made):
                emit(items, item, shape, layer, tone, work.outlined[:made], 0.0, scope, work, out)
            return NOWHERE
    if outlined and scope.purpose != FOR_EXPORT:
        if tinted and scope.purpose != FOR_BOUNDS:  # a wider, round stroke in those colors, clipped to the outline
            layer = open_layer(layer, work, out)
            emit(items, item, shape, layer, tone, trace[:count], reach + 1 / scope.detail, scope, work, out)
        trace, count, shape = work.outlined, outline_strokes(trace, count, style, scope, work), signed(FILL)
        if not fits(work, count):
            return NOWHERE
    if scope.purpose == FOR_BOUNDS:
        return _box_around(trace[:count])
    if layer != items.layers[item]:
        emit_clip(layer, trace[:count], scope, work, out)
    elif count:
        emit(items, item, shape, layer, tone, trace[:count], 0.0, scope, work, out)
    return NOWHERE


@inlined
def _has_room(work: Work, out: Lowered, rows: int, outlined: bool) -> bool:
    """For so many rows of dashes. If not they are counted uncut, so that far too many are refused at once."""
    points = rows * (1 + outlined)
    if fits(work, rows) & (work.tally[POINTS] + points <= len(out.radii)):
        return True
    work.tally[POINTS] = min(work.tally[POINTS] + points, 2**60)
    return False


@inlined
def _widest_of(items: Items, first: int, stop: int) -> float:
    widest = 0.0
    for point in range(first, stop):
        widest = items.radii[unsigned(point)] if items.radii[unsigned(point)] > widest else widest
    return widest


@inlined
def _lies_beside(items: Items, first: int, stop: int, view: Bounds, reach: float) -> bool:
    """Are all these points beyond one side of the view? For most that are not, the first tells."""
    left, top, right, bottom = view[0] - reach, view[1] - reach, view[2] + reach, view[3] + reach
    cleared, point = 0, first
    while point < stop and cleared != 15:
        x, y = items.points[unsigned(point), 0], items.points[unsigned(point), 1]
        if not math.isnan(x + y):
            cleared |= (not x < left) | (not x > right) << 1 | (not y < top) << 2 | (not y > bottom) << 3
        point += 1
    return cleared != 15


@inlined
def _box_around(trace: Array) -> Bounds:
    box = NOWHERE
    for row in range(len(trace)):
        box = grown(box, trace[row, X], trace[row, Y], trace[row, RADIUS])
    return box


@helper
def _lower_image(items: Items, item: int, style: Any, scope: Scope, work: Work, out: Lowered) -> Bounds:
    point, sprite = items.offsets[item], out.sprites[items.details[item]]
    x, y = items.points[point, 0], items.points[point, 1]
    radius = map_sprite(sprite, upright(scope)) if style.screen else items.radii[point]
    if scope.purpose == FOR_BOUNDS:
        a, b, c, d, _, _ = sprite_matrix(sprite)
        across, down = (abs(a) + abs(c)) / 2, (abs(b) + abs(d)) / 2
        return grown(grown(NOWHERE, x - across, y - down, 0.0), x + across, y + down, 0.0)
    if radius <= 1e300 and not misses((x, y, x, y), scope.box, radius):
        at = emit_as_it_is(items, item, work, out)
        if at >= 0:
            out.radii[at] = radius
    return NOWHERE


@inlined
def _is_within(items: Items, item: int, clip: int) -> bool:
    layer = items.layers[item]
    while layer > items.layers[clip]:
        layer = items.parents[layer]
    return layer == items.layers[clip]


@helper
def _trace_clip(items: Items, clip: int, scope: Scope, work: Work) -> int:
    count = trace_item(items, clip, IDENTITY, NO_PEN, scope, work)
    return count if fits(work, count) else 0


@inlined
def _lower_clip(items: Items, clip: int, scope: Scope, work: Work, out: Lowered) -> None:
    if scope.purpose != FOR_BOUNDS:
        emit_clip(signed(items.layers[clip]), work.traced[: _trace_clip(items, clip, scope, work)], scope, work, out)


@inlined
def _enter(items: Items, clip: int, scope: Scope, work: Work, clips: int) -> int:
    """Put a clip or an effect in force, and give how many then are. For FOR_BOUNDS, note a clip's box."""
    work.clips[clips] = clip
    if scope.purpose == FOR_BOUNDS and items.shapes[clip] == CLIP:
        store_box(
            work.boxes[items.layers[clip], WINDOW:], _box_around(work.traced[: _trace_clip(items, clip, scope, work)])
        )
    return clips + 1


@inlined
def _window_of(items: Items, scope: Scope, work: Work, clips: int) -> Bounds:
    """For FOR_BOUNDS, give what the boxes of the clips inside the innermost effect have in common."""
    window = EVERYWHERE
    for clip in work.clips[: clips if scope.purpose == FOR_BOUNDS else 0]:
        own = box_in(work.boxes[items.layers[clip], WINDOW:])
        window = EVERYWHERE if items.shapes[clip] == EFFECT else intersection(window, own)
    return window


@inlined
def _pose_of(items: Items, scope: Scope, work: Work, copy: int) -> tuple[Affine, float]:
    """From a copy's outline to the canvas, and how far it then reaches from its origin."""
    point, pose = unsigned(items.offsets[unsigned(copy)]), items.poses[unsigned(items.details[unsigned(copy)])]
    matrix, scale = matrix_at(pose, POSE_A), items.radii[point]
    if items.style_table[items.styles[unsigned(copy)]].screen:
        matrix = composed(upright(scope), matrix)
    a, b, c, d = matrix[0] * scale, matrix[1] * scale, matrix[2] * scale, matrix[3] * scale
    reach = work.outlines[int(pose[POSE_OUTLINE]), _REACH] * _stretch(a, b, c, d)
    return (a, b, c, d, items.points[point, 0], items.points[point, 1]), reach


@inlined
def _stretch(a: float, b: float, c: float, d: float) -> float:
    """The most by which a matrix lengthens anything."""
    return (size_of(complex(a + d, b - c)) + size_of(complex(a - d, b + c))) / 2


@inlined
def _is_kept(scope: Scope, reach: float) -> bool:
    return scope.purpose == FOR_CPU and reach * scope.detail < _LARGEST_KEPT


@kernel
def survey_outlines(items: Items, scope: Scope, work: Work) -> None:
    """Fill `work.outlines`, which `lower` needs if there are copies. An outline comes before its copies."""
    for item, shape in enumerate(items.shapes):
        if shape == OUTLINE:
            box, own = NOWHERE, work.outlines[item]
            for point in range(items.offsets[item], items.offsets[item + 1]):
                box = grown(box, items.points[point, 0], items.points[point, 1], 0.0)
            left, top, right, bottom = box
            own[_LARGEST_SCALE] = own[NEW_NUMBER] = 0
            own[_REACH] = math.hypot(max(-left, right), max(-top, bottom)) if left <= right else math.nan
        elif shape == COPY:
            (a, b, c, d, _, _), reach = _pose_of(items, scope, work, item)
            if _is_kept(scope, reach):
                own = work.outlines[int(items.poses[items.details[item], POSE_OUTLINE])]
                own[_LARGEST_SCALE] = max(own[_LARGEST_SCALE], _stretch(a, b, c, d), 1e-300)
