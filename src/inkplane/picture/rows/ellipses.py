"""Ellipses as fills of four conics, which are exact at any zoom."""

import math

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array, check_no_infinity, coordinates, numbers, one_or_each
from inkplane.inputs.color import copy_colors
from inkplane.items.columns import FILL, Counts
from inkplane.items.growable import count_into
from inkplane.items.style import Style
from inkplane.jit import Matrix, Vector, inlined, kernel
from inkplane.picture.rows.item_list import ItemList
from inkplane.picture.rows.paint import Ink, paint_of
from inkplane.picture.rows.rects import QUARTER_CIRCLE
from inkplane.records import changed

ELLIPSE_POINTS = 9
_AROUND = (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0)
_LARGEST = 1e290  # so that no corner overflows, wherever the centre is


def add_ellipses(
    items: ItemList, centers: ArrayLike, radii: ArrayLike, angle: ArrayLike, color: Ink, style: Style
) -> None:
    """Append ellipses as fills. As in batch.py, values are checked once they are in the picture's spare rows."""
    middles, sizes = coordinates(centers, "centers", "N"), numbers(radii, "radii")
    count = len(middles)
    if sizes.shape not in ((), (2,), (1, 2), (count, 2)) and (count or sizes.size):
        raise ValueError(f"radii must be one number, one (x, y) or have shape ({count}, 2), not {sizes.shape}")
    angles, (colors, paint) = one_or_each(angle, "angle", count), paint_of(color, count)
    if not count:
        return
    style = changed(style, curved=True, paint=paint.kind)
    with items.adding(paint.counts(Counts(ELLIPSE_POINTS * count, count)), FILL, style=style) as rows:
        given = rows.points.reshape(count, -1)
        given[:, :2], given[:, 2:4], given[:, 4] = middles, sizes, angles
        check_no_infinity(given[:, :2], "centers")
        if not (given[:, 2:4].min() >= 0 and given[:, 2:4].max() < _LARGEST):
            raise ValueError("radii must be finite, and not negative")
        if not (math.isfinite(given[:, 4].min()) and math.isfinite(given[:, 4].max())):
            raise ValueError("angle must be finite")
        copy_colors(colors, rows.colors, "color")
        paint.write(rows, items, rows.paints)
        count_into(rows.offsets, items.counts.points, ELLIPSE_POINTS)
        _write_ellipses(rows.points, rows.radii)


@inlined
def put_ellipse(points: Array, radii: Array, at: int, ellipse: tuple[float, float, float, float, float]) -> int:
    """Write one, given as its centre, radii and angle, from point `at` on. Gives the next free point."""
    x, y, across, down, angle = ellipse
    radians, is_gap = math.radians(np.fmod(angle, 360)), math.isnan(x + y)
    cos, sin = math.cos(radians), math.sin(radians)
    for own, (u, v) in enumerate(_AROUND):
        points[at + own, 0] = math.nan if is_gap else x + (u * across * cos - v * down * sin)
        points[at + own, 1] = math.nan if is_gap else y + (u * across * sin + v * down * cos)
        radii[at + own] = -QUARTER_CIRCLE if own % 2 and not is_gap else 0.0
    return at + ELLIPSE_POINTS


@kernel
def _write_ellipses(points: Matrix[np.float64], radii: Vector[np.float64]) -> None:
    """Each one's first five numbers hold it as it was given."""
    for at in range(0, len(radii), ELLIPSE_POINTS):
        ellipse = points[at, 0], points[at, 1], points[at + 1, 0], points[at + 1, 1], points[at + 2, 0]
        put_ellipse(points, radii, at, ellipse)
