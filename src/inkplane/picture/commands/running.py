"""The kernels that turn commands into rows."""

import math
from typing import NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.items import columns
from inkplane.items.columns import CLIP, EFFECT, FILL, GRADIENT_FIELDS, IMAGE, STROKE, TEXT, Counts, Items
from inkplane.items.traits import DETAIL_TABLE, detail_tables
from inkplane.items.transform import IDENTITY, Affine, map_rows
from inkplane.jit import Vector, inlined, kernel, signed, unsigned
from inkplane.picture.commands.layout import (
    BOX,
    CLOSE,
    COLOR,
    EDGE,
    ELLIPSE,
    FILL_PATH,
    FILL_POINTS,
    GRADIENT,
    HEAD,
    ITEM_HEAD,
    ITEM_KINDS,
    KIND,
    LABEL,
    LENGTH,
    MARKER,
    ON_SCREEN,
    OPEN,
    PICTURE,
    RADIUS,
    SPRITE,
    STROKE_PATH,
    STROKE_POINTS,
    STYLE,
    TINTS,
    TRANSFORM,
    WIDTHS,
)
from inkplane.picture.rows.edges import make_copy, put_edge
from inkplane.picture.rows.ellipses import ELLIPSE_POINTS, put_ellipse
from inkplane.picture.rows.parts import Part, put_part
from inkplane.picture.rows.rects import ROUNDED_POINTS, put_box, put_rounded_box
from inkplane.picture.rows.rings import most_ring_points, put_rings

# A tally starts as `Counts` does. Then come the open layer, a bit for each shape added, and whether rows overflowed.
POINTS, ITEMS, SPRITES, LABELS, PLANES, POSES, TINT_ROWS, GRADIENTS, NUMBERS, STYLES, LAYERS = range(11)
LAYER, SHAPE_BITS, FAULT = range(LAYERS + 1, LAYERS + 4)


class Run(NamedTuple):
    """Commands on their way into a picture's tables."""

    numbers: Vector[np.float64]
    room: Items  # the whole tables, with at least the spare rows that `measure` asks for
    tally: Vector[np.int64]
    affine: Vector[np.float64]  # in force
    labels: Vector[np.int32]  # for each `Words`, its number among the picture's sources


@kernel
def measure(numbers: Vector[np.float64], most: Vector[np.int64]) -> None:
    """Add to `most`, which is laid out as `Counts`, the most rows that these commands can make."""
    at = points = 0
    while at < len(numbers):
        kind, length = int(numbers[at + KIND]), int(numbers[at + LENGTH])
        at += ITEM_HEAD if kind < ITEM_KINDS else HEAD
        if kind == ON_SCREEN:
            most[ITEMS], most[POINTS], most[POSES] = most[ITEMS] + 2, most[POINTS] + 2, most[POSES] + 1
        elif kind < ITEM_KINDS:
            most[ITEMS] += 1
            most[SPRITES] += kind == SPRITE
            most[LABELS] += kind == LABEL
            given = length // (3 if kind in (STROKE_PATH, FILL_PATH) else 2)
            own = most_ring_points(given) if kind in (FILL_POINTS, FILL_PATH) else given
            if kind != EDGE:
                points = ROUNDED_POINTS if kind == BOX else ELLIPSE_POINTS if kind == ELLIPSE else own
            most[POINTS] += points
        elif kind == TINTS:
            most[TINT_ROWS] += length // 4
        elif kind == GRADIENT:
            most[GRADIENTS] += 1
            most[NUMBERS] += length - 1 - GRADIENT_FIELDS
        elif kind == OPEN:
            most[LAYERS] += 1
        elif kind == PICTURE:
            for table in range(length - 1):
                most[table] += int(numbers[at + 1 + table])
        at += length


@kernel
def execute(run: Run, at: int, part: Part) -> int:
    """Carry out the commands from number `at` on. Gives where it stopped: at the end, or at a picture of another part.

    Rows that a transform takes past the largest numbers are given back, and the tally says so.
    """
    numbers, room, tally = run.numbers, run.room, run.tally
    unmapped, paint, widths, is_clip = _counts_in(tally), 0, -1, False
    while True:
        kind = int(numbers[at + KIND]) if at < len(numbers) else -1
        stops = kind < 0 or (kind == PICTURE and numbers[at + HEAD] != part.number)
        if stops or kind == TRANSFORM:
            _map_since(run, unmapped)
            unmapped = _counts_in(tally)
            if stops:
                return at
        first = at + (ITEM_HEAD if kind < ITEM_KINDS else HEAD)
        given = numbers[first : first + int(numbers[at + LENGTH])]
        if kind == ON_SCREEN:
            style, color = int(numbers[at + STYLE]), numbers[at + COLOR : at + COLOR + 4]
            tally[ITEMS] = make_copy(room, tally[ITEMS] - 1, tally[POSES], style, numbers[at + RADIUS], color)
            tally[POINTS], tally[POSES] = room.offsets[tally[ITEMS]], tally[POSES] + 1
            tally[SHAPE_BITS] |= 1 << columns.OUTLINE | 1 << columns.COPY | (style > 0) << columns.EDGE
        elif kind < ITEM_KINDS:
            _put_item(run, at, given, paint, widths, is_clip)
            paint, widths, is_clip = 0, -1, False
        elif kind == WIDTHS:
            widths = first
        elif kind == TINTS:
            paint = _put_tints(room, tally, given)
        elif kind == GRADIENT:
            paint = _put_gradient(room, tally, given[0], given[1:])
        elif kind == OPEN:
            layer, parent, is_clip = tally[LAYERS], tally[LAYER], given[1] != 0
            room.parents[layer], room.opacities[layer], room.depths[layer] = (
                parent,
                given[0],
                room.depths[parent] + given[2],
            )
            tally[LAYER], tally[LAYERS] = layer, layer + 1
        elif kind == CLOSE:
            tally[LAYER] = room.parents[tally[LAYER]]
        elif kind == TRANSFORM:
            for field in range(6):
                run.affine[field] = given[field]
        else:
            put_part(part, room, _counts_in(tally), tally[LAYER])
            tally[SHAPE_BITS] |= part.shape_bits
            for table in range(len(given) - 1):
                tally[table] += int(given[1 + table])
        at = first + len(given)


@inlined
def _counts_in(tally: Array) -> Counts:
    return Counts(
        tally[0], tally[1], tally[2], tally[3], tally[4], tally[5], tally[6], tally[7], tally[8], tally[9], tally[10]
    )


@inlined
def _map_since(run: Run, old: Counts) -> None:
    own, tally = run.affine, run.tally
    affine: Affine = own[0], own[1], own[2], own[3], own[4], own[5]
    if affine == IDENTITY or tally[ITEMS] == old.items:
        return
    shows, fits = map_rows(run.room, old, _counts_in(tally), affine)
    tally[FAULT] |= not fits
    if not (shows and fits):
        for table in range(STYLES):
            tally[table] = old[table]


@inlined
def _put_item(run: Run, at: int, given: Array, paint: int, widths: int, is_clip: bool) -> None:
    """`widths` is where those of its points start among the numbers, if it has any."""
    numbers, room, tally = run.numbers, run.room, run.tally
    kind, radius, item, point = int(numbers[at + KIND]), numbers[at + RADIUS], unsigned(tally[ITEMS]), tally[POINTS]
    shape, detail, stride = CLIP if is_clip else FILL, 0, signed(3 if kind in (STROKE_PATH, FILL_PATH) else 2)
    if kind in (STROKE_POINTS, STROKE_PATH, MARKER):
        shape, detail = (EFFECT, int(given[4])) if kind == MARKER else (STROKE, 0)
        for own in range(len(given) // stride):
            row, source = unsigned(point + own), unsigned(own * stride)
            room.points[row, 0], room.points[row, 1] = given[source], given[source + unsigned(1)]
            mark = given[source + unsigned(2)] if stride == 3 else 0.0
            room.radii[row] = mark if mark < 0 else radius if widths < 0 else numbers[unsigned(widths + own)] / 2
        point += len(given) // stride
    elif kind in (FILL_POINTS, FILL_PATH):
        point = put_rings(given, stride, room.points, room.radii, point)
    elif kind == EDGE:
        shape, point = STROKE, put_edge(room, tally[ITEMS] - 1, radius, room, point)
    elif kind == BOX and radius:
        point = put_rounded_box(room.points, room.radii, point, (given[0], given[1], given[2], given[3]), radius)
    elif kind == BOX:
        point = put_box(room.points, room.radii, point, (given[0], given[1], given[2], given[3]))
    elif kind == ELLIPSE:
        point = put_ellipse(room.points, room.radii, point, (given[0], given[1], given[2], given[3], given[4]))
    else:
        shape, table = (IMAGE, SPRITES) if kind == SPRITE else (TEXT, LABELS)
        detail, room.points[point, 0], room.points[point, 1] = tally[table], given[0], given[1]
        room.radii[point] = _put_row(detail_tables(room)[DETAIL_TABLE[shape]][detail], kind, given, radius, run.labels)
        point, tally[table] = point + 1, detail + 1
    room.offsets[item + unsigned(1)], room.shapes[item], room.styles[item] = point, shape, numbers[at + STYLE]
    room.paints[item], room.layers[item], room.details[item] = paint, tally[LAYER], detail
    for channel in range(4):
        room.colors[item, channel] = numbers[at + COLOR + channel]
    tally[POINTS], tally[ITEMS], tally[SHAPE_BITS] = point, tally[ITEMS] + 1, tally[SHAPE_BITS] | 1 << shape


@inlined
def _put_row(row: Array, kind: int, given: Array, halo: float, labels: Array) -> float:
    """Fill a sprite's or a label's row, and give the radius of its point."""
    radians = math.radians(np.fmod(given[4], 360))
    row[:] = 0
    row[columns.COS], row[columns.SIN] = math.cos(radians), math.sin(radians)
    row[columns.WIDTH], row[columns.HEIGHT] = given[5], given[-1]
    if kind == LABEL:
        row[columns.SOURCE], row[columns.LABEL], row[columns.HALO] = labels[int(given[2])], given[3], halo
        return 0.0
    row[columns.SOURCE], row[columns.SAMPLING] = given[2], given[3]
    return math.hypot(given[5], given[6]) / 2


@inlined
def _put_tints(room: Items, tally: Array, given: Array) -> int:
    first = tally[TINT_ROWS]
    for at in range(len(given)):
        room.tints[first + at // 4, at % 4] = given[at]
    tally[TINT_ROWS] += len(given) // 4
    return first


@inlined
def _put_gradient(room: Items, tally: Array, source: float, given: Array) -> int:
    row, first_stop = tally[GRADIENTS], tally[NUMBERS]
    for field in range(GRADIENT_FIELDS):
        room.gradients[row, field] = given[field]
    room.gradients[row, columns.FIRST_STOP] = source if given[columns.RAMP] == columns.PATTERN else first_stop
    for at in range(len(given) - GRADIENT_FIELDS):
        room.numbers[first_stop + at] = given[GRADIENT_FIELDS + at]
    tally[GRADIENTS], tally[NUMBERS] = row + 1, first_stop + len(given) - GRADIENT_FIELDS
    return row
