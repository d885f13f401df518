"""A text item becomes a fill of its glyphs in view; or where it is small, for the CPU, their masks.

Small glyphs sit on quarters of a pixel, for either renderer, so that a mask serves many of them. A label with an angle
all its own would share no masks, and keeps to outlines.
"""

import math
from typing import Any

import numpy as np

from inkplane.inputs.arguments import Bounds
from inkplane.items.boxes import NOWHERE, grown, misses
from inkplane.items.columns import (
    COS,
    FILL,
    HALO,
    HEIGHT,
    IMAGE,
    LABEL,
    MASK_HEIGHT,
    MASK_LEFT,
    MASK_TOP,
    MASK_WIDTH,
    MASKS,
    SAMPLING,
    SHEAR,
    SIN,
    SMOOTH,
    SOURCE,
    STROKE,
    WIDTH,
    Items,
)
from inkplane.items.style import FLAT, PLAIN
from inkplane.items.transform import Affine, composed, map_sprite, moved, sprite_matrix
from inkplane.jit import helper, inlined, signed, unsigned
from inkplane.lowering.curves import Pen, trace_item
from inkplane.lowering.emit import emit, emit_as_it_is
from inkplane.lowering.layout import (
    AS_OUTLINES,
    AS_TEXT,
    FOR_BOUNDS,
    FOR_CPU,
    ITEMS,
    RADIUS,
    SPRITES,
    Lettering,
    Lowered,
    Scope,
    Work,
    fits,
    place_of,
    put,
    upright,
)
from inkplane.lowering.masks import FINER, Look, mask_of

_LARGEST_MASKED = 64  # pixels to the em. Above it a mask would cost more than the outline
_OFF_TIES = 1 / 1024  # so that round positions fall the same way whatever the view's centre


@helper
def lower_text(items: Items, item: int, style: Any, scope: Scope, text: Lettering, work: Work, out: Lowered) -> Bounds:
    """Turn a text item's glyphs in view into primitives. When the purpose is to measure, give its box."""
    row, point = items.details[item], items.offsets[item]
    own, x, y = out.labels[row], items.points[point, 0], items.points[point, 1]
    if style.screen:
        map_sprite(own, upright(scope))
    a, b, c, d, _, _ = sprite_matrix(own)
    label, affine = text.firsts[int(own[SOURCE])] + int(own[LABEL]), (a, b, c, d, x, y)
    halo = own[HALO] * math.sqrt(abs(own[WIDTH])) * math.sqrt(abs(own[HEIGHT]))
    box = _box_under(affine, text.label_boxes[label], halo)
    if text.hidden[row] or not (box[0] < box[2] and box[1] < box[3]) or misses(box, scope.box, 0.0):
        return NOWHERE
    if scope.purpose == FOR_BOUNDS:
        return box
    first, stop = text.spans[label, 0], text.spans[label, 1]
    is_text = style.paint == FLAT and (text.form == AS_TEXT or (text.form != AS_OUTLINES and not halo))
    if is_text:
        emit_as_it_is(items, item, work, out)
    else:
        seen = composed(text.device, (a, b, c, d, x - text.center[0], y - text.center[1]))
        size, area = (
            max(math.hypot(seen[0], seen[1]), math.hypot(seen[2], seen[3])),
            seen[0] * seen[3] - seen[1] * seen[2],
        )
        small = text.size[0] > 0 and size <= _LARGEST_MASKED and abs(area) > 1e-6 and shares_its_angle(items, row)
        look, device = (seen[0], seen[1], seen[2], seen[3], halo * text.detail), text.device
        masked = small and scope.purpose == FOR_CPU and style.paint == FLAT and look[4] <= _LARGEST_MASKED
        masked &= not halo or abs(abs(device[0] * device[3] - device[1] * device[2]) / text.detail**2 - 1) < 1e-6
        if not (masked and _emit_masks(items, item, first, stop, seen, look, scope, text, work, out)):
            _emit_outlines(items, item, first, stop, affine, seen, small, halo, scope, text, work, out)
    if text.colored and not (is_text and text.form == AS_TEXT) and not halo:
        _emit_images(items, item, first, stop, affine, scope, text, work, out)
    return NOWHERE


@inlined
def shares_its_angle(items: Items, row: int) -> bool:
    """Say whether the label in this row is upright, or turned as one near it is. The very next may be its own halo."""
    sine = items.labels[row, SIN]
    before, after = items.labels[max(row - 2, 0), SIN], items.labels[min(row + 2, len(items.labels) - 1), SIN]
    return abs(sine * items.labels[row, COS]) < 1e-9 or sine in (before, after)


@inlined
def _box_under(affine: Affine, own: Any, reach: float) -> Bounds:
    box = NOWHERE
    for corner in range(4 if own[0] <= own[2] else 0):
        x, y = moved(affine, own[2 * (corner & 1)], own[1 + (corner & 2)])
        box = grown(box, x, y, reach)
    return box


@inlined
def _quarters(seen: Affine, text: Lettering, glyph: int) -> tuple[float, float]:
    """Its origin on the surface, in whole quarters of a pixel."""
    x, y = moved(seen, text.places[unsigned(glyph), 0], text.places[unsigned(glyph), 1])
    return np.rint(4 * x + _OFF_TIES), np.rint(4 * y + _OFF_TIES)


@helper
def _emit_masks(
    items: Items,
    item: int,
    first: int,
    stop: int,
    seen: Affine,
    look: Look,
    scope: Scope,
    text: Lettering,
    work: Work,
    out: Lowered,
) -> bool:
    """False if there is no room for a mask."""
    trace, count, box, masks = work.dashed, signed(2), NOWHERE, text.masks
    margin = 4.0 * _LARGEST_MASKED
    for glyph in range(first, stop):
        number, (across, down) = signed(text.numbers[unsigned(glyph)]), _quarters(seen, text, glyph)
        near = (-margin < across / 4 < text.size[0] + margin) & (-margin < down / 4 < text.size[1] + margin)
        if not near or text.outlines.offsets[unsigned(number)] == text.outlines.offsets[unsigned(number + 1)]:
            continue
        at = mask_of(number, int(across) & 3, int(down) & 3, look, text, work)
        if at < 0:
            return False
        x, y = (int(across) >> 2) + masks[unsigned(at + MASK_LEFT)], (int(down) >> 2) + masks[unsigned(at + MASK_TOP)]
        right, bottom = x + masks[unsigned(at + MASK_WIDTH)], y + masks[unsigned(at + MASK_HEIGHT)]
        box = min(box[0], x), min(box[1], y), max(box[2], right), max(box[3], bottom)
        count = put(trace, count, complex(x, y), float(at), 0.0)
    if count > 2 and fits(work, count):
        put(trace, put(trace, signed(0), complex(box[0], box[1]), 0.0, 0.0), complex(box[2], box[3]), 0.0, 0.0)
        emit(items, item, signed(MASKS), signed(items.layers[item]), 1.0, trace[:count], 0.0, scope, work, out)
    return True


@helper
def _emit_outlines(
    items: Items,
    item: int,
    first: int,
    stop: int,
    affine: Affine,
    seen: Affine,
    small: bool,
    halo: float,
    scope: Scope,
    text: Lettering,
    work: Work,
    out: Lowered,
) -> None:
    """As one fill; or for a halo, one stroke."""
    detail = text.detail * (FINER if small and not halo else 1.0 if halo else 2.0)
    own, count = Scope(scope.purpose, scope.box, detail, scope.unit), signed(0)
    pen = Pen(halo, 1.0, halo, halo, True, False, False, False, -1)
    for glyph in range(first, stop):
        number, x, y = signed(text.numbers[glyph]), text.places[glyph, 0], text.places[glyph, 1]
        if small:
            across, down = _quarters(seen, text, glyph)
            u, v, area = across / 4 - seen[4], down / 4 - seen[5], seen[0] * seen[3] - seen[1] * seen[2]
            x, y = (u * seen[3] - v * seen[2]) / area, (v * seen[0] - u * seen[1]) / area
        placed = composed(affine, (1.0, 0.0, 0.0, 1.0, x, y))
        if misses(_box_under(placed, text.glyph_boxes[number], halo), scope.box, 0.0):
            continue
        rows = trace_item(text.outlines, number, placed, pen, own, work)
        for row in range(rows if fits(work, rows) else 0):
            count = put(work.dashed, count, place_of(work.traced[row]), work.traced[row, RADIUS], 0.0)
    if count and fits(work, count):
        shape, layer = signed(STROKE if halo else FILL), signed(items.layers[item])
        emit(items, item, shape, layer, 1.0, work.dashed[: count - 1], 0.0, scope, work, out)


@helper
def _emit_images(
    items: Items,
    item: int,
    first: int,
    stop: int,
    affine: Affine,
    scope: Scope,
    text: Lettering,
    work: Work,
    out: Lowered,
) -> None:
    """Its color glyphs. The SOURCE of each is the glyph's number."""
    for glyph in range(first, stop):
        number, placed = text.numbers[glyph], composed(affine, (1.0, 0.0, 0.0, 1.0, *_place(text, glyph)))
        own = text.glyph_boxes[number]
        is_image = text.outlines.offsets[number] == text.outlines.offsets[number + 1] and own[0] < own[2]
        if not is_image or misses(_box_under(placed, own, 0.0), scope.box, 0.0):
            continue
        row, point = work.tally[SPRITES], emit_as_it_is(items, item, work, out)
        work.tally[SPRITES] += 1
        if point >= 0 and row < len(out.sprites):
            sprite, new = out.sprites[row], work.tally[ITEMS] - 1
            for field in range(len(sprite)):
                sprite[field] = out.labels[items.details[item], field] if field <= SHEAR else 0.0
            sprite[SOURCE], sprite[SAMPLING] = number, SMOOTH
            sprite[WIDTH], sprite[HEIGHT] = sprite[WIDTH] * (own[2] - own[0]), sprite[HEIGHT] * (own[3] - own[1])
            out.points[point, 0], out.points[point, 1] = moved(placed, (own[0] + own[2]) / 2, (own[1] + own[3]) / 2)
            out.radii[point] = map_sprite(sprite, (1.0, 0.0, 0.0, 1.0, 0.0, 0.0))
            out.shapes[new], out.details[new], out.colors[new, :3] = IMAGE, row, 1
            if items.style_table[items.styles[item]].paint != FLAT:
                out.styles[new] = PLAIN


@inlined
def _place(text: Lettering, glyph: int) -> tuple[float, float]:
    return text.places[glyph, 0], text.places[glyph, 1]
