"""What a program gives for its circles, checked."""

import math
from typing import Any

import numpy as np

from inkplane.circles.layout import State
from inkplane.inputs.arguments import Array, numbers, one_or_each
from inkplane.inputs.color import color_table, copy_colors
from inkplane.jit import kernel

LARGEST, SMALLEST = 1e15, 1e-15  # products of a few such numbers stay finite
COLUMN_OF = {
    name: at
    for at, name in enumerate(("positions", "velocities", "angles", "spins", "radius", "mass", "color", "selected"))
}
_RULES = (
    "positions must be finite, and within 1e15",
    "velocities must be finite, and within 1e15",
    "angles must be finite",
    "spins must be finite, and within 1e40",
    "radius must be from 1e-15 to 1e9",
    "mass must be 1e-30 or more; infinity pins a circle",
)


def write(state: State, **values: Any) -> None:
    """Write the values given into every row, or raise ValueError. A value of None is left out."""
    count = len(state.ids)
    for name, value in values.items():
        column = state[COLUMN_OF[name]]
        if value is None:
            continue
        if name == "color":
            copy_colors(color_table(value, count), column, name)
        elif column.ndim == 1:
            column[:] = one_or_each(value, name, count)
        elif (pairs := numbers(value, name)).shape in ((), (2,), (1, 2), (count, 2)):
            column[:] = pairs
        elif count or pairs.size:
            raise ValueError(f"{name} must be one (x, y) or have shape ({count}, 2), not {pairs.shape}")


def check(state: State) -> None:
    """Raise a ValueError that names the first circle with a value out of its range."""
    column, row = _first_fault(state)
    if column >= 0:
        raise ValueError(f"{_RULES[column]}, not {state[column][row].tolist()} (circle {state.ids[row]})")


@kernel
def _first_fault(state: State) -> tuple[int, int]:
    for row in range(len(state.ids)):
        for column, pairs in enumerate((state.positions, state.velocities)):
            if not (abs(pairs[row, 0]) <= LARGEST and abs(pairs[row, 1]) <= LARGEST):
                return column, row
        if not abs(state.angles[row]) < math.inf:
            return 2, row
        if not abs(state.spins[row]) <= 1e40:
            return 3, row
        if not SMALLEST <= state.radii[row] <= 1e9:
            return 4, row
        if not state.masses[row] >= SMALLEST**2:
            return 5, row
    return -1, 0


@kernel
def topmost(state: State, x: float, y: float) -> int:
    """Give the id of the topmost circle at a point, or -1."""
    for row in range(len(state.ids) - 1, -1, -1):
        if math.hypot(state.positions[row, 0] - x, state.positions[row, 1] - y) <= state.radii[row]:
            return state.ids[row]
    return -1


def rows_of(state: State, ids: Array, name: str = "ids") -> Array:
    """Give the rows of the circles with these ids, or raise a ValueError that calls them `name`."""
    rows = state.ids.searchsorted(ids)
    unknown = ids[state.ids[np.minimum(rows, len(state.ids) - 1)] != ids] if len(state.ids) else ids
    if len(unknown):
        raise ValueError(f"{name} holds {unknown[0]}, which is no circle's")
    return rows
