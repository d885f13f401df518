"""What erasers leave of a document's items, as items that need no eraser."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inkplane.canvas.gather import add_rows
from inkplane.canvas.history import History
from inkplane.canvas.items import NO_EXTRAS, Items, joined, outlined
from inkplane.canvas.kinds.fill import Fill
from inkplane.canvas.kinds.image import store_texture
from inkplane.canvas.kinds.stroke import Pen
from inkplane.canvas.rasters import Sight
from inkplane.canvas.records import BOTTOM, ERASES, HAS_OPACITIES, HAS_TIMES, RECORD, SAMPLE, points_of
from inkplane.canvas.scene import by_layer
from inkplane.cutting.erasers import Erasers, are_hard
from inkplane.cutting.pieces import PLACE, RADIUS, TINT, Flattener, Piece, axes_of
from inkplane.cutting.spans import flag_meeting
from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.items import FILL, IMAGE, SOURCE
from inkplane.picture.lowering.layout import EVERYWHERE
from inkplane.picture.picture import Picture, builder_of
from inkplane.picture.strokes import box_around, union
from inkplane.picture.style import ADD, MULTIPLY, TINTS

_WHOLE = Sight(EVERYWHERE, 1.0, 1.0, None)
_FINENESS = 500  # arcs are then right to a 25,000th of a box
_BLENDS = {ADD: "add", MULTIPLY: "multiply"}


class Remains(NamedTuple):
    """Of one item that an eraser has touched."""

    pieces: list[Piece] | None  # what the hard erasers leave, or None for all of it
    masks: Array  # the rows of the erasers that must still lie over that: soft ones, and those that cut soft ink


def remains_of(history: History, rows: Array, pixel: float = 1) -> dict[int, Remains]:
    """For those of these present rows that erasers have changed, to within `pixel` canvas units."""
    table, found = history.table, dict[int, Remains]()
    erasers = np.flatnonzero(table.records["flags"] & ERASES)
    layers = list(history.layout.layers)
    for inks, above in zip(by_layer(history, rows, layers), by_layer(history, erasers, layers), strict=True):
        if len(inks) and len(above):
            touched = _meeting(history, rows[inks], erasers[above])
            found |= _remains_in_layer(history, touched, _meeting(history, erasers[above], touched), pixel)
    return found


def items_of(history: History, row: int, pieces: list[Piece] | None) -> Items:
    """A row's remains. Pictures that they need are added to the document's assets."""
    original = history.table.copies(np.array([row]))
    return original if pieces is None else joined([_item_of(history, original, piece) for piece in pieces])


def replaced(history: History, rows: Array, others: dict[int, Items]) -> Items:
    """Copies of these rows, in order, with other items in place of some."""
    parts, start = [], 0
    for at in np.flatnonzero(np.isin(rows, list(others))).tolist():
        parts += [history.table.copies(rows[start:at])] if at > start else []
        parts.append(others[int(rows[at])])
        start = at + 1
    return joined([*parts, history.table.copies(rows[start:])])


def inks_shown(history: History) -> Array:
    """The rows of the visible layers' items, but for erasers."""
    return np.flatnonzero(history.shown() & (history.table.records["flags"] & ERASES == 0))


def boxes_left(history: History, rows: Array, pixel: float = 1) -> Iterator[Bounds]:
    """Around what shows of each of these rows, if anything does."""
    remains = remains_of(history, rows, pixel)
    for row in rows.tolist():
        pieces = remains[row].pieces if row in remains else None
        if pieces is None or any(piece.shape == IMAGE for piece in pieces):
            box = history.table.box_around(np.array([row]))
        else:
            box = union(list(map(_box_of, pieces)))
        if box:
            yield box


def bounds_left(history: History, rows: Array) -> Bounds | None:
    """Around what shows of all these rows. Only those at the edge are cut."""
    table = history.table
    touched = _meeting(history, rows, np.flatnonzero(history.shown() & (table.records["flags"] & ERASES != 0)))
    if sure := table.box_around(rows[~np.isin(rows, touched)]):
        boxes = table.summaries[touched]
        touched = touched[(boxes[:, :2] < sure[:2]).any(axis=1) | (boxes[:, 2:4] > sure[2:]).any(axis=1)]
    left, top, right, bottom = table.box_around(touched) or (0, 0, 0, 0)
    return union([sure, *boxes_left(history, touched, max(right - left, bottom - top, 1e-100) / _FINENESS)])


def showing_bounds(history: History) -> Bounds | None:
    """As the document's `bounds`, without the ink that is wholly erased."""
    with history.lock:
        pages = [page.box for page in history.layout.pages if page.image or page.pdf]
        return union([bounds_left(history, inks_shown(history)), *pages])


def _meeting(history: History, rows: Array, others: Array) -> Array:
    """Those of the rows whose boxes meet one of the others'."""
    boxes = [np.ascontiguousarray(history.table.summaries[each, : BOTTOM + 1]) for each in (rows, others)]
    flag_meeting(boxes[0], boxes[1], meets := np.empty(len(rows), bool))
    return rows[meets]


def _remains_in_layer(history: History, inks: Array, erasers: Array, pixel: float) -> dict[int, Remains]:
    table, picture, found = history.table, Picture(), dict[int, Remains]()
    if not len(inks):
        return found
    rows = np.r_[inks, erasers][table.ids_of(np.r_[inks, erasers]).argsort()]
    add_rows(history, picture, rows, _WHOLE)
    ends = np.cumsum([1 + (getattr(look, "halo", None) is not None) for look in table.looks_of(rows)]).tolist()
    with builder_of(picture).reading() as contents:
        flattener, stack = Flattener(contents), Erasers(EVERYWHERE, pixel)
    above, soft = list[int](), list[int]()
    for row, start, end in reversed(list(zip(rows.tolist(), [0, *ends], ends, strict=False))):
        own = np.arange(start, end)
        if table.records["flags"][row] & ERASES:
            above.append(row)
            if are_hard(contents, own)[0]:
                stack.push(flattener, own)
            else:
                soft.append(row)
            continue
        results = [stack.left_of(flattener, item) for item in own.tolist()]
        pieces = None
        if any(result is not None for result in results):
            pieces = []
            for item, result in zip(own.tolist(), results, strict=True):  # a text and its halo go together
                pieces += flattener.pieces(item, EVERYWHERE, pixel) if result is None else result
        needed = [] if pieces == [] else above if any(piece.clip is not None for piece in pieces or ()) else soft
        masks = _meeting(history, np.array(needed, np.int64), np.array([row]))
        if pieces is not None or len(masks):
            found[row] = Remains(pieces, masks)
    return found


def _box_of(piece: Piece) -> Bounds | None:
    rows = piece.rows if piece.clip is None else piece.clip
    reach = rows[:, RADIUS] if rows.shape[1] > RADIUS else np.zeros(len(rows))
    return box_around(rows[:, :2], reach, reach)


def _item_of(history: History, original: Items, piece: Piece) -> Items:
    items, blend = piece.contents.items, _BLENDS.get(piece.style.blend, "normal")
    if piece.shape == IMAGE:
        sprite = items.sprites[items.details[piece.item]]
        texture = piece.texture or piece.contents.sources[int(sprite[SOURCE])].texture(4)
        corners = piece.rows[0] + (np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]]) - 0.5) @ axes_of(sprite)
        photo, mean = store_texture(history.assets, texture)
        return outlined(photo, corners, mean)
    if piece.shape == FILL:
        return outlined(
            Fill("evenodd" if piece.style.evenodd else "nonzero", blend), piece.rows, items.colors[piece.item]
        )
    rows, record = piece.rows, original.records[0]
    records, samples, extras = np.zeros(1, RECORD), np.zeros(len(rows), SAMPLE), [NO_EXTRAS]
    records["count"], records["color"] = len(rows), items.colors[piece.item]
    points_of(samples)[:], samples["width"] = rows[:, :2], 2 * rows[:, RADIUS]
    if piece.style.paint == TINTS:
        records["flags"], records["color"] = HAS_OPACITIES, record["color"]
        extras.append(np.nan_to_num(rows[:, TINT + 3] / max(record["color"][3], 1e-9)).clip(0, 1))
    if record["flags"] & HAS_TIMES and not np.isnan(rows[:, PLACE]).any():
        records["flags"] |= HAS_TIMES
        times = np.interp(rows[:, PLACE], np.arange(record["count"]), original.extras[-int(record["count"]) :])
        extras.append(times - times[0])
    pen = Pen(piece.style.softness, blend=blend)
    return Items(records, samples, np.concatenate(extras).astype(np.float32), np.zeros(1, np.int32), [pen])
