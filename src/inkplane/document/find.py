"""`Document.find`."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from inkplane.document.model.history import History
from inkplane.document.model.hits import enclosed, touching
from inkplane.document.model.layout import LayerState
from inkplane.document.model.records import FILL, KIND_NAMES, kinds_of
from inkplane.document.view.scene import by_layer
from inkplane.inputs.arguments import Array, Bounds, choice, coordinates, finite, number, rectangle


def find(
    history: History,
    layers: list[LayerState],
    point: ArrayLike | None,
    radius: float,
    region: ArrayLike | None,
    lasso: ArrayLike | None,
    kinds: str | Iterable[str],
) -> Array:
    """Give the ids of these layers' items that meet each of `point`, `region` and `lasso` that is given.

    Items must touch a point or a region, and lie inside a lasso. It checks the user's arguments.
    """
    names = [kinds] if isinstance(kinds, str) or not isinstance(kinds, Iterable) else list(kinds)
    names = [choice(name, "kinds", (*KIND_NAMES, "all")) for name in names]
    wanted = np.array([name in names or "all" in names for name in KIND_NAMES])
    if number(radius, "radius") < 0:
        raise ValueError(f"radius must not be negative, not {radius!r}")
    targets: list[Bounds] = [] if region is None else [rectangle(region, "region")]
    if point is not None:
        x, y = finite(point, "point", 2)
        targets.append((x, y, x, y))
    reach, table = float(radius), history.table
    box: Bounds = -math.inf, -math.inf, math.inf, math.inf
    if lasso is not None:
        corners = np.array(coordinates(lasso, "lasso", "P"), np.float64, order="C")
        if not np.isfinite(corners).all():
            raise ValueError("lasso must be finite")
        (left, top), (right, bottom) = corners.min(axis=0, initial=math.inf), corners.max(axis=0, initial=-math.inf)
        box = left, top, right, bottom
    if targets:
        left, top, right, bottom = targets[-1]
        box = left - reach, top - reach, right + reach, bottom + reach

    rows = table.search(box)
    rows = rows[wanted[kinds_of(table.records[rows])]]
    rows = rows[np.concatenate([np.empty(0, int), *by_layer(history, rows, layers)])]
    for target in targets:
        evenodd = kinds_of(table.records[rows]) == FILL
        evenodd[evenodd] = [look.style().evenodd for look in table.looks_of(rows[evenodd])]
        touching(table.columns, rows, evenodd, target, reach, hit := np.empty(len(rows), bool))
        rows = rows[hit]
    if lasso is not None:
        enclosed(table.columns, rows, corners, hit := np.empty(len(rows), bool))
        rows = rows[hit]
    return table.ids_of(rows)
