"""Fill items, from a caller's arguments into a picture. There, every ring ends on its first point."""

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array, check_no_infinity, coordinates
from inkplane.items.columns import FILL, Counts
from inkplane.items.style import Style
from inkplane.paths.path import Path, rows_of_paths
from inkplane.picture.rows.batch import Batch
from inkplane.picture.rows.item_list import ItemList
from inkplane.picture.rows.paint import Paint
from inkplane.picture.rows.rings import closed_rings
from inkplane.records import changed


def add_fills(items: ItemList, batch: Batch, paint: Paint, style: Style, marks: Array | None) -> None:
    """Append a batch as fills. `marks` are those of paths, whose rings are closed already."""
    points, count = batch.sources["points"], batch.stroke_count
    if batch.offsets is None and points.size and not np.isnan(points.min()):  # one ring each: needs no temporary
        shaped = points.reshape(*batch.shape, 2)
        batch = changed(batch, sources={"points": shaped}, shape=(count, batch.shape[1] + 1), closes=True)
    elif marks is None:
        rings, offsets = np.empty((batch.point_count, 2)), np.zeros(count + 1, np.int64)
        batch.copy_outlines(rings, offsets)
        rings, _, offsets = closed_rings(rings, offsets)
        batch = changed(batch, sources={"points": rings}, shape=(len(rings),), offsets=offsets)
    style = changed(style, paint=paint.kind, curved=marks is not None and bool(marks.any()))
    with items.adding(paint.counts(Counts(batch.point_count, count)), FILL, style=style) as rows:
        batch.copy_to(rows.points, rows.radii, rows.offsets, rows.colors, None)
        if marks is not None:
            rows.radii[:] = marks
        paint.write(rows, items, rows.paints)


def outline_of(outline: ArrayLike | Path, name: str) -> tuple[Array, Array]:
    """Give the points of a path or of (P, 2) points, in rings that end on their first; and their radii."""
    if isinstance(outline, Path):
        return closed_rings(*rows_of_paths([outline]))[:2]
    points = coordinates(outline, name, "P").astype(np.float64)
    check_no_infinity(points, name)
    return closed_rings(points, np.array([0, len(points)], np.int64))[:2]
