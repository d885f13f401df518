"""Some items as one picture, for where nothing else can show them as they are."""

import math

import numpy as np

from inkplane.document.model.history import History
from inkplane.document.view.gather import add_rows
from inkplane.document.view.rasters import Rasters, Sight
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.view import View
from inkplane.picture.picture import Picture
from inkplane.surface.access import show_only
from inkplane.surface.surface import Surface

_MOST_PIXELS, _LONGEST_SIDE = 2**23, 8192


def flattened(history: History, rows: Array, box: Bounds, detail: float, blur: float = 0) -> tuple[Array, Bounds]:
    """Give straight RGBA pixels of these rows, in this order, and the box that they cover, which holds the one given.

    There are `detail` of them to a canvas unit, or fewer for a large box.
    """
    across, down = max(box[2] - box[0], 1e-100), max(box[3] - box[1], 1e-100)
    detail = min(detail, _LONGEST_SIDE / max(across, down), math.sqrt(_MOST_PIXELS / across / down))
    size = np.ceil(np.array([across, down]) * detail).astype(int) + 2
    view, picture = View(((box[0] + box[2]) / 2, (box[1] + box[3]) / 2), detail), Picture()
    left, top, right, bottom = np.r_[view.center - size / detail / 2, view.center + size / detail / 2].tolist()
    with picture.layer(blur=blur):
        add_rows(history, picture, rows, Sight((left, top, right, bottom), detail, detail, Rasters(strict=True)))
    return show_only(Surface(*size.tolist()), picture, view, "transparent").pixels(), (left, top, right, bottom)
