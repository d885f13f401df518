"""Fill items, from a caller's arguments into a picture. There, every ring ends on its first point."""

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array, check_no_infinity, coordinates, finite, numbers
from inkplane.items.columns import FILL, Counts
from inkplane.items.strokes import links_of, offsets_of
from inkplane.items.style import Style
from inkplane.picture.path import Path, trace
from inkplane.picture.rows.batch import Batch
from inkplane.picture.rows.item_list import Clip, ItemList
from inkplane.picture.rows.paint import Paint
from inkplane.records import changed


def add_fills(items: ItemList, batch: Batch, paint: Paint, style: Style, marks: Array | None) -> None:
    """`marks` are those of paths, whose rings are closed already."""
    points, count = batch.sources["points"], batch.stroke_count
    if batch.offsets is None and points.size and not np.isnan(points.min()):  # one ring each: needs no temporary
        shaped = points.reshape(*batch.shape, 2)
        batch = changed(batch, sources={"points": shaped}, shape=(count, batch.shape[1] + 1), closes=True)
    elif marks is None:
        rings, offsets = np.empty((batch.point_count, 2)), np.zeros(count + 1, np.int64)
        batch.copy_outlines(rings, offsets)
        rings, offsets = _closed(rings, offsets)
        batch = changed(batch, sources={"points": rings}, shape=(len(rings),), offsets=offsets)
    style = changed(style, paint=paint.kind, curved=marks is not None and bool(marks.any()))
    with items.adding(paint.counts(Counts(batch.point_count, count)), FILL, style=style) as rows:
        batch.copy_to(rows.points, rows.radii, rows.offsets, rows.colors, None)
        if marks is not None:
            rows.radii[:] = marks
        paint.write(rows, items.counts, rows.paints)


def outline_of(outline: ArrayLike | Path, name: str) -> tuple[Array, Array]:
    """The points of a path or of (P, 2) points, in rings that end on their first; and their radii."""
    if isinstance(outline, Path):
        return trace([outline], filled=True)[:2]
    points = coordinates(outline, name, "P").astype(np.float64)
    check_no_infinity(points, name)
    rings = _closed(points, np.array([0, len(points)]))[0]
    return rings, np.zeros(len(rings))


def clip_of(clip: ArrayLike | Path) -> Clip:
    """A layer's clip from what the user gave: a box, the corners of a polygon, or a `Path`."""
    if not isinstance(clip, Path) and (given := numbers(clip, "clip")).shape == (4,):
        left, top, right, bottom = finite(given, "clip", 4)
        clip = [(left, top), (right, top), (right, bottom), (left, bottom)]
    return Clip(*outline_of(clip, "clip"))


def _closed(points: Array, offsets: Array) -> tuple[Array, Array]:
    real, joined = links_of(points, offsets)
    last = real & ~joined[1:]
    closed = np.insert(points, np.flatnonzero(last) + 1, points[real & ~joined[:-1]], axis=0)
    return closed, offsets + offsets_of(last)[offsets]
