"""What erasers leave of a document's items, as items that need no eraser."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inkplane.cutting.erasers import subtract_erasers
from inkplane.cutting.pieces import PLACE, RADIUS, TINT, Piece
from inkplane.cutting.remains import Remains
from inkplane.cutting.spans import meeting
from inkplane.document.kinds import text
from inkplane.document.kinds.fill import Fill
from inkplane.document.kinds.image import corners_of, store_texture
from inkplane.document.kinds.stroke import Pen
from inkplane.document.model.assets import Assets
from inkplane.document.model.history import History
from inkplane.document.model.items import NO_EXTRAS, Items, joined, outlined
from inkplane.document.model.layout import LayerState
from inkplane.document.model.records import (
    BOTTOM,
    ERASES,
    HAS_OPACITIES,
    HAS_TIMES,
    KIND_NAMES,
    RECORD,
    SAMPLE,
    kinds_of,
    points_of,
)
from inkplane.document.view.gather import add_rows
from inkplane.document.view.rasters import Sight
from inkplane.document.view.scene import by_layer
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.boxes import EVERYWHERE
from inkplane.items.columns import FILL, HALO, IMAGE, TEXT
from inkplane.items.strokes import box_around, union
from inkplane.items.style import ADD, CAPS, MULTIPLY, TINTS
from inkplane.picture.picture import Picture, builder_of

_WHOLE = Sight(EVERYWHERE, 1.0, 1.0, None)
_FINENESS = 500  # arcs are then right to a 25,000th of a box
_BLENDS = {ADD: "add", MULTIPLY: "multiply"}


class Gathered(NamedTuple):
    """A document's rows as a picture's items, to be cut."""

    remains: Remains
    rows: Array  # for each item, or -1. A text with a halo has two items

    def pieces(self) -> dict[int, list[Piece]]:
        """Give what is left of each row of which only a part is."""
        remains, found = self.remains, dict[int, list[Piece]]()
        for item in np.flatnonzero(remains.kept & np.isin(self.rows, self.rows[list(remains.changed)])).tolist():
            own = [piece for piece in remains.pieces(item) if piece.shape != TEXT or not piece.sprite[HALO]]
            found.setdefault(int(self.rows[item]), []).extend(own)
        return {row: pieces for row, pieces in found.items() if row >= 0}


class Erased(NamedTuple):
    """One item that an eraser has touched."""

    pieces: list[Piece] | None  # what is left, or None for all of it
    masks: Array  # the rows of the erasers that must still lie over that: soft ones, and those that cut soft ink


def gathered(history: History, rows: Array, layers: list[LayerState], paper: Picture, pixel: float = 1) -> Gathered:
    """Give the present ones of these rows that lie in these layers, over a picture of the paper, which they are added
    to.
    """
    with builder_of(paper).reading() as contents:
        owners = [np.full(len(contents.items.shapes), -1)]
    for layer, places in zip(layers, by_layer(history, rows, layers), strict=True):
        if len(own := rows[places]):
            with paper.layer(layer.covering):
                add_rows(history, paper, own, _WHOLE)
            counts, is_text = np.ones(len(own), int), kinds_of(history.table.records[own]) == KIND_NAMES.index("text")
            counts[is_text] = [
                1 + (getattr(look, "halo", None) is not None) for look in history.table.looks_of(own[is_text])
            ]
            owners.append(own.repeat(counts))
    with builder_of(paper).reading() as contents:
        return Gathered(Remains(contents, EVERYWHERE, pixel), np.concatenate(owners))


def remains_of(history: History, rows: Array, pixel: float = 1) -> dict[int, Erased]:
    """Give what is left of those of these present rows that erasers have changed, to within `pixel` canvas units."""
    erasers = np.flatnonzero(history.table.records["flags"] & ERASES)
    inks = _meeting(history, rows, erasers)
    if not len(inks):
        return {}
    both = np.union1d(inks, _meeting(history, erasers, inks))
    scene = gathered(history, both, list(history.layout.layers), Picture(), pixel)
    subtract_erasers(remains := scene.remains)
    pieces, found = scene.pieces(), dict[int, Erased]()
    for row in np.setdiff1d(scene.rows[remains.is_ink], scene.rows[remains.kept]).tolist():
        found[row] = Erased([], np.empty(0, np.int64))
    for item in np.flatnonzero(remains.is_ink & remains.kept).tolist():
        row = int(scene.rows[item])
        if len(masks := scene.rows[masks_over(remains, item)]) or row in pieces:
            found[row] = Erased(pieces.get(row), masks)
    return found


def masks_over(remains: Remains, item: int) -> Array:
    """Give the erasers that must stay over what is left of an item: soft ones, or all if a cut has needed a clip."""
    has_clip, layers = (
        any(piece.clip is not None for piece in remains.changed.get(item, ())),
        remains.contents.items.layers,
    )
    above = np.flatnonzero((remains.erases & (remains.kept | has_clip))[item:]) + item
    above = above[layers[above] == layers[item]]
    return above[meeting(remains.boxes[above], remains.boxes[item : item + 1])]


def items_of(history: History, row: int, pieces: list[Piece] | None, assets: Assets) -> Items:
    """Give a row's remains. Pictures that they need are added to `assets`."""
    original = history.table.copies(np.array([row]))
    return original if pieces is None else joined([_item_of(assets, original, piece) for piece in pieces])


def replaced(history: History, rows: Array, others: dict[int, Items]) -> Items:
    """Give copies of these rows, in order, with other items in place of some."""
    parts, start = [], 0
    for at in np.flatnonzero(np.isin(rows, list(others))).tolist():
        parts += [history.table.copies(rows[start:at])] if at > start else []
        parts.append(others[int(rows[at])])
        start = at + 1
    return joined([*parts, history.table.copies(rows[start:])])


def inks_shown(history: History) -> Array:
    """Give the rows of the visible layers' items, but for erasers."""
    return np.flatnonzero(history.shown() & (history.table.records["flags"] & ERASES == 0))


def boxes_left(history: History, rows: Array, pixel: float = 1) -> Iterator[Bounds]:
    """Give a box around what shows of each of these rows, if anything does."""
    remains = remains_of(history, rows, pixel)
    for row in rows.tolist():
        pieces = remains[row].pieces if row in remains else None
        if pieces is None or any(piece.shape in (IMAGE, TEXT) for piece in pieces):
            box = history.table.box_around(np.array([row]))
        else:
            box = union(list(map(_box_of, pieces)))
        if box:
            yield box


def bounds_left(history: History, rows: Array) -> Bounds | None:
    """Give the box around what shows of all these rows. Only those at the edge are cut."""
    table = history.table
    touched = _meeting(history, rows, np.flatnonzero(history.shown() & (table.records["flags"] & ERASES != 0)))
    if sure := table.box_around(rows[~np.isin(rows, touched)]):
        boxes = table.summaries[touched]
        touched = touched[(boxes[:, :2] < sure[:2]).any(axis=1) | (boxes[:, 2:4] > sure[2:]).any(axis=1)]
    left, top, right, bottom = table.box_around(touched) or (0, 0, 0, 0)
    return union([sure, *boxes_left(history, touched, max(right - left, bottom - top, 1e-100) / _FINENESS)])


def showing_bounds(history: History) -> Bounds | None:
    """Give the document's `bounds`, without the ink that is wholly erased."""
    with history.lock:
        pages = [page.box for page in history.layout.pages if page.image or page.pdf]
        inks = inks_shown(history)
        blurred = np.isin(
            history.table.records["layer"][inks], [each.id for each in history.layout.layers if each.blur]
        )
        return union([bounds_left(history, inks), history.box_with_blurs(inks[blurred]), *pages])


def _meeting(history: History, rows: Array, others: Array) -> Array:
    """Those of the rows whose boxes meet one of the others'."""
    return rows[meeting(*[history.table.summaries[each, : BOTTOM + 1] for each in (rows, others)])]


def _box_of(piece: Piece) -> Bounds | None:
    rows = piece.rows if piece.clip is None else piece.clip
    reach = rows[:, RADIUS] if rows.shape[1] > RADIUS else np.zeros(len(rows))
    return box_around(rows[:, :2], reach, reach)


def _item_of(assets: Assets, original: Items, piece: Piece) -> Items:
    blend, look = _BLENDS.get(piece.style.blend, "normal"), original.looks[0]
    if piece.shape == TEXT:
        assert isinstance(look, text.Text)
        look = look._replace(text=piece.source.strings[0], position=tuple(piece.rows[0].tolist()))
        look = look._replace(align="left", valign="baseline", wrap=None)
        return outlined(look, text.corners_of([look])[0], piece.color)
    if piece.shape == IMAGE:
        photo, mean = store_texture(assets, piece.source.texture(4))
        return outlined(photo, piece.rows[0] + corners_of((-0.5, -0.5, 0.5, 0.5)) @ piece.axes, mean)
    if piece.shape == FILL:
        return outlined(Fill("evenodd" if piece.style.evenodd else "nonzero", blend), piece.rows, piece.color)
    rows, record = piece.rows, original.records[0]
    records, samples, extras = np.zeros(1, RECORD), np.zeros(len(rows), SAMPLE), [NO_EXTRAS]
    records["count"], records["color"] = len(rows), piece.color
    points_of(samples)[:], samples["width"] = rows[:, :2], 2 * rows[:, RADIUS]
    if piece.style.paint == TINTS:
        records["flags"], records["color"] = HAS_OPACITIES, record["color"]
        extras.append(np.nan_to_num(rows[:, TINT + 3] / max(record["color"][3], 1e-9)).clip(0, 1))
    if record["flags"] & HAS_TIMES and not np.isnan(rows[:, PLACE]).any():
        records["flags"] |= HAS_TIMES
        times = np.interp(rows[:, PLACE], np.arange(record["count"]), original.extras[-int(record["count"]) :])
        extras.append(times - times[0])
    pen = Pen(piece.style.softness, cap=CAPS[piece.style.cap], blend=blend)
    return Items(records, samples, np.concatenate(extras).astype(np.float32), np.zeros(1, np.int32), [pen])
