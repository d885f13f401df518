"""A document's rows as a picture's items, of all kinds in one pass."""

import math
from typing import Any

import numpy as np

from inkplane.document.kinds import image, text
from inkplane.document.model import records
from inkplane.document.model.history import History
from inkplane.document.model.records import (
    BOTTOM,
    ERASES,
    HAS_OPACITIES,
    INK,
    KIND_SHIFT,
    LEFT,
    MAX_SAMPLES,
    QUAD,
    RIGHT,
    TOP,
    Columns,
    channel_of,
    placed,
    pose_of,
)
from inkplane.document.model.table import Table
from inkplane.document.view.rasters import Sight
from inkplane.images.texture import Texture
from inkplane.inputs.arguments import Array
from inkplane.items.columns import FILL, HALO, HEIGHT, IMAGE, LABEL_FIELDS, SOURCE, SPRITE_FIELDS, STROKE, TEXT, WIDTH
from inkplane.items.strokes import offsets_of
from inkplane.items.style import ERASE, ERASER, FLAT, PLAIN, TINTS
from inkplane.jit import Vector, inlined, kernel, unsigned
from inkplane.jit.lanes import prefetch, reserve
from inkplane.jit.machine import core_count
from inkplane.jit.workers import share_out
from inkplane.picture.builder import Builder
from inkplane.picture.picture import Picture, builder_of
from inkplane.picture.rows.mixed import Mixed

SPECK = 1 / 8  # pixels. An item that fits in this is drawn as one dot that holds as much ink.
_DOT, _PLAIN_STROKE = 254, 255  # forms that need no look. Any other form is the item's kind
_SHAPES = STROKE, FILL, TEXT, IMAGE  # by kind
_CHUNK = 1024  # rows that a thread takes at a time: some 100 microseconds of handwriting


def add_rows(history: History, picture: Picture, rows: Array, sight: Sight, most_points: int = MAX_SAMPLES) -> None:
    """Add a document's rows to a picture, in this order, each stroke with up to `most_points`."""
    if not len(rows):
        return
    table, builder = history.table, builder_of(picture)
    lengths, forms = np.empty(len(rows), np.int64), np.empty(len(rows), np.uint8)
    speck = SPECK / sight.zoom if sight.rasters else 0.0
    workers = min(core_count(), 1 + len(rows) // _CHUNK)
    share_out(lambda _, tickets: _plan(table.columns, rows, speck, most_points, lengths, forms, tickets), workers)
    if forms.min() >= _DOT:
        with builder.mixed(int(lengths.sum()), len(rows)) as room:
            _fill(table.columns, rows, lengths, forms, room)
        return

    # A halo is an item of its own, just before its text.
    copies, looks = np.ones(len(rows), np.intp), list[Any](table.looks_of(rows[forms == records.TEXT]))
    copies[forms == records.TEXT] += np.array([look.halo is not None for look in looks], bool)
    rows, lengths, forms = rows.repeat(copies), lengths.repeat(copies), forms.repeat(copies)
    styled, upright = np.flatnonzero(forms < _DOT), np.flatnonzero((forms == records.TEXT) | (forms == records.IMAGE))
    styles = _style_numbers(table, builder, rows[styled])
    places, sprites, labels, colors, sources = _upright_rows(history, rows[upright], forms[upright], sight)
    shapes = [_SHAPES[kind] for kind in np.unique(forms[styled]).tolist()]
    tinted = styled[(forms[styled] == records.STROKE) & (table.records["flags"][rows[styled]] & HAS_OPACITIES != 0)]
    tint_starts = offsets_of(lengths[tinted])
    with builder.mixed(
        int(lengths.sum()),
        len(rows),
        shapes=shapes,
        images=len(sprites),
        labels=len(labels),
        sources=sources,
        tints=int(tint_starts[-1]),
    ) as room:
        room.paints[tinted] = tint_starts[:-1]
        _fill(table.columns, rows, lengths, forms, room)
        room.styles[styled], room.sprites[:], room.labels[:] = styles, sprites, labels
        room.points[room.ends[upright] - 1] = np.c_[places.real, places.imag]
        room.colors[upright] = np.where(np.isnan(colors), room.colors[upright], colors)


def _fill(columns: Columns, rows: Array, lengths: Array, forms: Array, room: Mixed) -> None:
    lengths.cumsum(out=room.ends)
    workers = min(core_count(), 1 + len(rows) // _CHUNK)
    share_out(lambda _, tickets: _gather(columns, rows, lengths, forms, room, tickets), workers)


def _style_numbers(table: Table, builder: Builder, rows: Array) -> Array:
    """Each different style is made once. Only dashes depend on the pose."""
    flags, numbers = table.records["flags"][rows], table.columns.look_numbers[rows].astype(np.int64)
    keys = 4 * numbers + 2 * (flags & ERASES != 0) + (flags & HAS_OPACITIES != 0)
    scales = np.where(flags >> KIND_SHIFT == records.STROKE, abs(table.poses_of(rows)[0]), 1)
    distinct, which = np.unique(keys + 1j * scales, return_inverse=True)
    made: dict[Any, int] = {}
    found = []
    for key, scale in zip(distinct.real.astype(np.int64).tolist(), distinct.imag.tolist(), strict=True):
        look = table.looks[key >> 2]
        style = (look if scale == 1 else look.posed(scale, 0)).style()
        if key & 3:
            style = style._replace(blend=ERASE if key & 2 else style.blend, paint=TINTS if key & 1 else FLAT)
        found.append(made[style] if style in made else made.setdefault(style, builder.style_number(style)))
    return np.array(found, np.int32)[which]


def _upright_rows(
    history: History, rows: Array, forms: Array, sight: Sight
) -> tuple[Array, Array, Array, Array, list[Any]]:
    """Give the places of texts and pictures, their rows of each table, colors (NaN for the record's) and sources."""
    table, sources = history.table, list[Any]()
    places, colors = np.empty(len(rows), complex), np.full((len(rows), 4), np.nan)
    sprites, labels = np.empty((0, SPRITE_FIELDS)), np.empty((0, LABEL_FIELDS))
    if len(texts := np.flatnonzero(forms == records.TEXT)):
        looks: list[Any] = table.looks_of(rows[texts])
        places[texts], labels, shaped = text.labels_of(looks, *table.poses_of(rows[texts]))
        sources += [(each, math.inf) for each in shaped]
        for halo in np.flatnonzero(np.diff(rows[texts]) == 0).tolist():
            labels[halo, HALO], colors[texts[halo]] = looks[halo].rim, looks[halo].halo
    if len(photos := np.flatnonzero(forms == records.IMAGE)):
        corners = table.strokes(rows[photos]).points.view(complex).reshape(-1, QUAD)
        places[photos], sprites = image.sprites_of(corners)
        pictures, whole = list[Any](table.looks_of(rows[photos])), dict[Any, Any]()
        for at, sprite, look, box in zip(
            photos.tolist(), sprites, pictures, table.summaries[rows[photos], : BOTTOM + 1].tolist(), strict=True
        ):
            size = float(sprite[WIDTH]), float(sprite[HEIGHT])
            if source := image.source_of(history.assets, look, size, tuple(box), sight):
                source, colors[at] = source if sight.rasters else whole.setdefault(look, source), 1
            else:  # until it is ready, its mean color
                source = _white()
            sprite[SOURCE] = len(sources)
            sources.append((source, min(size[0] / source.size[0], size[1] / source.size[1])))
    return places, sprites, labels, colors, sources


def _white() -> Texture:
    return Texture.from_pixels(np.full((1, 1, 1), 255, np.uint8))


@kernel
def _plan(
    columns: Columns,
    rows: Vector[np.int64],
    speck: float,
    most: int,
    lengths: Vector[np.int64],
    forms: Vector[np.uint8],
    tickets: Vector[np.int64],
) -> bool:
    """Take chunks of the rows until none is left, and write each one's form and number of points."""
    while True:
        first = reserve(tickets, _CHUNK)
        if first >= len(rows):
            return True
        for item in range(first, min(first + _CHUNK, len(rows))):
            own, record = columns.summaries[rows[item]], columns.records[rows[item]]
            kind = record.flags >> KIND_SHIFT
            if own[INK] > 0 and max(own[RIGHT] - own[LEFT], own[BOTTOM] - own[TOP]) < speck and record.count > 1:
                forms[item], lengths[item] = _DOT, 1
            elif kind == records.STROKE:
                is_plain = not (record.flags & HAS_OPACITIES or columns.look_numbers[rows[item]])
                forms[item], lengths[item] = _PLAIN_STROKE if is_plain else kind, min(record.count, most)
            else:
                forms[item], lengths[item] = kind, record.count if kind == records.FILL else 1


@kernel
def _gather(
    columns: Columns,
    rows: Vector[np.int64],
    lengths: Vector[np.int64],
    forms: Vector[np.uint8],
    out: Mixed,
    tickets: Vector[np.int64],
) -> bool:
    """Take chunks of the rows until none is left. `out` has its ends and paints already.

    It writes all but the styles that looks give, and what texts and pictures need.
    """
    while True:
        first = reserve(tickets, _CHUNK)
        if first >= len(rows):
            return True
        for item in range(first, min(first + _CHUNK, len(rows))):
            _gather_item(columns, rows, lengths, forms, out, item)


@inlined
def _gather_item(columns: Columns, rows: Array, lengths: Array, forms: Array, out: Mixed, item: int) -> None:
    points, radii, starts, row = out.points, out.radii, columns.starts, rows[item]
    # Items that are neighbours on the canvas may lie anywhere in memory.
    prefetch(starts, rows[min(item + 12, len(rows) - 1)])
    coming = rows[min(item + 4, len(rows) - 1)]
    for ahead in range(starts[coming], starts[coming] + min(columns.records[coming].count, 48) + 2, 3):
        prefetch(columns.samples, ahead)
    record, length, form, pose = columns.records[row], lengths[item], forms[item], pose_of(columns, row)
    at = out.ends[item] - length
    for channel in range(4):
        out.colors[item, channel] = channel_of(columns, row, channel)
    if form == _DOT:
        own = columns.summaries[row]
        points[at, 0], points[at, 1] = own[LEFT] / 2 + own[RIGHT] / 2, own[TOP] / 2 + own[BOTTOM] / 2
        radii[at] = math.sqrt(own[INK] / out.colors[item, 3] / math.pi)
    else:
        is_tinted = form == records.STROKE and record.flags & HAS_OPACITIES != 0
        for k in range(length):
            sample = k if length == record.count else k * (record.count - 1) // max(length - 1, 1)
            x, y, width = placed(columns.samples, starts[row] + sample, pose)
            to = unsigned(at + k)
            points[to, 0], points[to, 1], radii[to] = x, y, 0.0 if form == records.FILL else width / 2
            if is_tinted:
                for channel in range(4):
                    out.tints[out.paints[item] + k, channel] = out.colors[item, channel]
                out.tints[out.paints[item] + k, 3] *= columns.extras[columns.extra_starts[row] + sample]
        if is_tinted:
            out.colors[item, 0] = out.colors[item, 1] = out.colors[item, 2] = out.colors[item, 3] = 1
    out.styles[item] = ERASER if record.flags & ERASES else PLAIN
    if form < _DOT:
        out.shapes[item] = _SHAPES[form]
