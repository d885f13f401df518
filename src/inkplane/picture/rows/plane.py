"""Plane items: an image, or a map of cells, in perspective. Only Mode 7 makes them."""

import math
from typing import NamedTuple

import numpy as np

from inkplane.images.texture import Texture
from inkplane.inputs.arguments import Bounds
from inkplane.inputs.color import Rgba
from inkplane.items.columns import NOTHING, PLANE, REPEAT, Counts
from inkplane.picture.rows.item_list import ItemList

_EVERYWHERE = 1e300


class Cells(NamedTuple):
    """What a plane shows. An image is its own `means`, with cells of one texel.

    A row of `slots` holds one cell's texels, then its mip levels down to the last of more than one texel.
    """

    means: Texture  # a texel for each cell
    table: Texture  # each cell's row of `slots`
    slots: Texture
    cell_size: tuple[int, int] = (1, 1)

    @property
    def size(self) -> tuple[int, int]:
        return self.means.size[0] * self.cell_size[0], self.means.size[1] * self.cell_size[1]


class Fog(NamedTuple):
    """A color that a plane fades into between two distances."""

    color: Rgba
    start: float  # depths
    end: float


class Plane(NamedTuple):
    """`cells` cover `bounds` on a map. `rays` takes (x, y, 1), from `point`, to (offset from `position`, 1) / depth."""

    cells: Cells
    bounds: Bounds
    point: tuple[float, float]
    position: tuple[float, ...]
    rays: list[list[float]]
    smooth: bool
    edge: int
    fog: Fog | None


def add_plane(items: ItemList, plane: Plane) -> None:
    """Append a plane as one item, with the row of `planes` that describes it."""
    cells, bounds, point, position, rays, smooth, edge, fog = plane
    matrix, origin = list[float](), list[float]()  # the same for texels, from a whole one
    for axis, side in enumerate(cells.size):
        texels = side / (bounds[2 + axis] - bounds[axis])
        at = min(max(position[axis] - bounds[axis], -1e15), 1e15) * texels
        at = at % side if edge == REPEAT else at
        origin.append(min(max(math.floor(at), 0), side))
        matrix += [ray * texels + (at - origin[axis]) * w for ray, w in zip(rays[axis], rays[2], strict=True)]
    (red, green, blue, alpha), start, end = fog or ((0, 0, 0, 1), 0, 0)
    solid = cells.means.opaque and cells.slots.opaque and edge != NOTHING and alpha == 1
    fields = (
        *matrix,
        *rays[2],
        *origin,
        edge,
        *cells.cell_size,
        red * alpha,
        green * alpha,
        blue * alpha,
        alpha,
        start,
        end,
        solid,
    )
    with items.adding(Counts(1, 1, planes=1), PLANE) as rows:
        rows.points[0], rows.radii[0], rows.offsets[1] = point, _EVERYWHERE, rows.offsets[0] + 1
        rows.colors[0], rows.details[0] = 1, items.counts.planes
        means = items.source_index(cells.means, 0 if smooth else np.inf)
        others = [items.source_index(texture, np.inf) for texture in (cells.table, cells.slots)]
        rows.planes[0] = means, *others, smooth, *fields
