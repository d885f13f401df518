"""Fill items, from a caller's arguments into a picture. There, every ring ends on its first point."""

import numpy as np

from inkplane.picture.arguments import Array
from inkplane.picture.batch import Batch
from inkplane.picture.item_list import ItemList
from inkplane.picture.items import FILL, Counts
from inkplane.picture.strokes import links_of, offsets_of
from inkplane.picture.style import Style


def add_fills(items: ItemList, batch: Batch, style: Style) -> None:
    points, count = batch.sources["points"], batch.stroke_count
    if batch.offsets is None and points.size and not np.isnan(points.min()):  # one ring each: needs no temporary
        shaped = points.reshape(*batch.shape, 2)
        batch = batch._replace(sources={"points": shaped}, shape=(count, batch.shape[1] + 1), closes=True)
    else:
        rings, offsets = np.empty((batch.point_count, 2)), np.zeros(count + 1, np.int64)
        batch.copy_outlines(rings, offsets)
        rings, offsets = _closed(rings, offsets)
        batch = batch._replace(sources={"points": rings}, shape=(len(rings),), offsets=offsets)
    with items.adding(Counts(batch.point_count, count), FILL, style=style) as rows:
        batch.copy_to(rows.points, rows.radii, rows.offsets, rows.colors, None)


def closed_rings(points: Array) -> Array:
    """A copy of one outline's points, in which every ring ends on its first."""
    return _closed(points.astype(np.float64), np.array([0, len(points)]))[0]


def _closed(points: Array, offsets: Array) -> tuple[Array, Array]:
    real, joined = links_of(points, offsets)
    last = real & ~joined[1:]
    closed = np.insert(points, np.flatnonzero(last) + 1, points[real & ~joined[:-1]], axis=0)
    return closed, offsets + offsets_of(last)[offsets]
