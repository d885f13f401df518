"""Boxes as fills, with round corners or without."""

import math

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array, Bounds, check_no_infinity, numbers, one_or_each
from inkplane.inputs.color import copy_colors
from inkplane.items.columns import FILL, Counts
from inkplane.items.growable import count_into
from inkplane.items.style import Style
from inkplane.jit import Matrix, Vector, inlined, kernel
from inkplane.picture.rows.item_list import ItemList
from inkplane.picture.rows.paint import Ink, paint_of
from inkplane.records import changed

CORNERS, ROUNDED_POINTS = 5, 13  # the first is there again at the end
QUARTER_CIRCLE = math.sqrt(0.5)  # the weight of its control point


def boxes_of(value: ArrayLike, name: str) -> Array:
    """Give a caller's boxes as (N, 4), or raise a ValueError that calls them `name`."""
    boxes = numbers(value, name)
    if boxes.shape == (0,):
        return np.empty((0, 4))
    if boxes.ndim != 2 or boxes.shape[1] != 4:
        raise ValueError(f"{name} must have shape (N, 4): left, top, right and bottom; not {boxes.shape}")
    return boxes


def add_rects(items: ItemList, boxes: ArrayLike, color: Ink, radius: ArrayLike, style: Style) -> None:
    """Append boxes as fills. As in batch.py, values are checked once they are in the picture's spare rows."""
    sides = boxes_of(boxes, "boxes")
    count = len(sides)
    radii, (colors, paint) = one_or_each(radius, "radius", count), paint_of(color, count)
    rounded = bool(radii.any())
    each = ROUNDED_POINTS if rounded else CORNERS
    style = changed(style, curved=rounded, paint=paint.kind)
    with items.adding(paint.counts(Counts(each * count, count)), FILL, style=style) as rows:
        given, given_radii = rows.points.reshape(count, 2 * each)[:, :4], rows.radii[::each]
        given[:], given_radii[:] = sides, radii
        check_no_infinity(given, "boxes")
        if count and not (given_radii.min() >= 0 and given_radii.max() < math.inf):
            raise ValueError("radius must be finite, and not negative")
        copy_colors(colors, rows.colors, "color")
        paint.write(rows, items, rows.paints)
        count_into(rows.offsets, items.counts.points, each)
        _write_corners(rows.points, rows.radii, each)


@inlined
def put_box(points: Array, radii: Array, at: int, box: Bounds) -> int:
    """Write a box's outline from point `at` on, and give the next free point. One with a NaN becomes only gaps."""
    left, top, right, bottom = (math.nan, math.nan, math.nan, math.nan) if math.isnan(sum(box)) else box
    for corner, (x, y) in enumerate(((left, top), (right, top), (right, bottom), (left, bottom), (left, top))):
        points[at + corner, 0], points[at + corner, 1], radii[at + corner] = x, y, 0
    return at + CORNERS


@inlined
def put_rounded_box(points: Array, radii: Array, at: int, box: Bounds, radius: float) -> int:
    """Write a box as `put_box` does, with corners of this radius, or of the largest that fits."""
    left, top, right, bottom = min(box[0], box[2]), min(box[1], box[3]), max(box[0], box[2]), max(box[1], box[3])
    radius = min(radius, right / 2 - left / 2, bottom / 2 - top / 2)
    corners = (right, top, 1, 0), (right, bottom, 0, 1), (left, bottom, -1, 0), (left, top, 0, -1)
    for side, (x, y, along_x, along_y) in enumerate(corners):
        first = at + 1 + 3 * side
        points[first, 0], points[first, 1], radii[first] = x - along_x * radius, y - along_y * radius, 0
        points[first + 1, 0], points[first + 1, 1], radii[first + 1] = x, y, -QUARTER_CIRCLE
        points[first + 2, 0], points[first + 2, 1], radii[first + 2] = x - along_y * radius, y + along_x * radius, 0
    points[at, 0], points[at, 1], radii[at] = left + radius, top, 0
    for point in range(at, at + ROUNDED_POINTS if math.isnan(sum(box)) else at):
        points[point, 0], points[point, 1], radii[point] = math.nan, math.nan, 0
    return at + ROUNDED_POINTS


@kernel
def _write_corners(points: Matrix[np.float64], radii: Vector[np.float64], each: int) -> None:
    """Each rect's first two points hold its box, and its first radius that of its corners."""
    for at in range(0, len(radii), each):
        box = points[at, 0], points[at, 1], points[at + 1, 0], points[at + 1, 1]
        if each == CORNERS:
            put_box(points, radii, at, box)
        else:
            put_rounded_box(points, radii, at, box, radii[at])
