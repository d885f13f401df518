"""Image items, from a caller's arguments into a picture."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from inkplane.images.texture import TextureSource
from inkplane.inputs.arguments import Array, check_no_infinity, coordinates, numbers, one_or_each
from inkplane.inputs.color import Colors, color_table, copy_colors
from inkplane.items.columns import COS, HEIGHT, IMAGE, SAMPLING, SHEAR, SIN, SOURCE, WIDTH, Counts
from inkplane.items.growable import count_into, look_up
from inkplane.items.style import Style
from inkplane.picture.rows.item_list import ItemList
from inkplane.picture.rows.sheets import number_cells

_LARGEST = 1e300


class Sprites(NamedTuple):
    """As a caller gives them: see `Picture.sprites`."""

    source: TextureSource
    positions: ArrayLike
    angle: ArrayLike
    scale: ArrayLike
    opacity: ArrayLike
    sampling: int
    tint: Colors | None = None
    unit: tuple[float, float] = (1, 1)  # canvas units to a texel
    cells: ArrayLike | None = None  # boxes in the source, which is then a sheet


def add_sprites(items: ItemList, sprites: Sprites, style: Style) -> None:
    """Append images. As in batch.py, values are checked once they are in the picture's spare rows."""
    source, positions, angle, scale, opacity, sampling, tint, unit, cells = sprites
    centers = coordinates(positions, "positions", "N")
    count = len(centers)
    angles, opacities = one_or_each(angle, "angle", count), one_or_each(opacity, "opacity", count)
    scales = numbers(scale, "scale")
    if scales.shape not in ((), (1,), (count,), (1, 2), (count, 2)):
        raise ValueError(
            f"scale must be one value or have shape ({count},), ({count}, 2) or (1, 2), not {scales.shape}"
        )
    boxes = None if cells is None else cell_boxes(cells, count)
    tints = color_table("white" if tint is None else tint, count, "tint")
    if not count:
        return
    with items.adding(Counts(count, count, count), IMAGE, style=style) as rows, np.errstate(over="ignore"):
        rows.points[:] = centers
        check_no_infinity(rows.points, "positions")
        copy_colors(tints, rows.colors, "tint")
        if not (opacities.min() >= 0 and opacities.max() <= 1):
            raise ValueError("opacity must be from 0 to 1")
        np.multiply(rows.colors[:, 3], opacities, out=rows.colors[:, 3], dtype=np.float32, casting="unsafe")

        table, spare = rows.sprites, rows.radii
        spare[:] = angles
        if not (np.isfinite(spare.min()) and np.isfinite(spare.max())):
            raise ValueError("angle must be finite")
        np.radians(np.fmod(spare, 360, out=spare), out=spare)
        np.cos(spare, out=table[:, COS])
        np.sin(spare, out=table[:, SIN])

        shown = [source] if boxes is None else number_cells(source.texture(1), boxes, table[:, SOURCE])
        smallest = np.inf
        for axis, field in enumerate((WIDTH, HEIGHT)):
            table[:, field] = spare[:] = scales[:, axis] if scales.ndim == 2 else scales
            if not np.abs(spare, out=spare).max() * unit[axis] < _LARGEST:
                raise ValueError("scale must be finite")
            smallest = min(smallest, float(spare.min()) * unit[axis])
            spare[:] = source.size[axis] if boxes is None else boxes[:, 2 + axis]
            if boxes is not None:
                spare -= boxes[:, axis]
            spare *= unit[axis]
            table[:, field] *= spare
        np.hypot(table[:, WIDTH], table[:, HEIGHT], out=spare)
        spare /= 2

        indices = [items.source_index(each, smallest if sampling else np.inf) for each in shown]
        look_up(np.array(indices), table[:, SOURCE], table[:, SOURCE])
        table[:, SAMPLING], table[:, SHEAR:] = sampling, 0
        count_into(rows.offsets, items.counts.points, 1)
        count_into(rows.details, items.counts.sprites, 1)


def cell_boxes(cells: ArrayLike, count: int) -> Array:
    """Give a caller's `source` as (1, 4) or (count, 4). Their values are not yet checked."""
    boxes = numbers(cells, "source")
    if boxes.shape not in ((4,), (1, 4), (count, 4)) and (count or boxes.size):
        raise ValueError(f"source must be one box or have shape ({count}, 4), not {boxes.shape}")
    return boxes.reshape(-1, 4)
