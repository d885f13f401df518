"""The memory that the physics works on."""

from typing import Annotated, NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, Vector

REMEMBERED = 8  # contacts a circle: at most six neighbours as large as itself, and two walls
CONTACTS_A_CIRCLE = 8  # past this, as when many start at one place, the rest wait for a later step

# `b` is negative for a wall. The normal points from a to b, and `gap` is negative where they overlap.
CONTACT = np.dtype(
    [("a", "i4"), ("b", "i4"), *[(name, "f8") for name in ("nx", "ny", "gap", "share_a", "share_b", "push", "rub")]]
)
MEMORY = np.dtype([("other", "i8"), ("step", "i8"), ("push", "f4"), ("rub", "f4")])
SORTED = np.dtype([("x", "f8"), ("y", "f8"), ("radius", "f8"), ("row", "i8")])


class State(NamedTuple):
    """A row for each circle, in the order of their ids."""

    positions: Matrix[np.float64]
    velocities: Matrix[np.float64]
    radii: Vector[np.float64]
    masses: Vector[np.float64]
    colors: Matrix[np.float32]
    selected: Vector[np.bool_]
    ids: Vector[np.int64]

    def first(self, count: int) -> "State":
        return State(*[column[:count] for column in self])


class Rules(NamedTuple):
    """The world's settings, checked, as the physics takes them."""

    width: float
    height: float
    gravity_x: float
    gravity_y: float
    restitution: float
    dt: float


class Scratch(NamedTuple):
    """Working memory for a step."""

    waiting: Vector[np.int32]  # rows that no grid has taken yet
    cells: Vector[np.int32]  # each one's cell
    ends: Vector[np.int32]  # of each cell's run in `members`
    members: Annotated[Array, 1, SORTED]
    contacts: Annotated[Array, 1, CONTACT]


def new_state(count: int) -> State:
    """So many circles, with every value 0."""
    return State(
        np.zeros((count, 2)),
        np.zeros((count, 2)),
        np.zeros(count),
        np.zeros(count),
        np.zeros((count, 4), np.float32),
        np.zeros(count, bool),
        np.zeros(count, np.int64),
    )


def new_scratch(count: int) -> Scratch:
    """Working memory for a world of up to so many circles."""
    return Scratch(
        np.zeros(count, np.int32),
        np.zeros(count, np.int32),
        np.zeros(8 * count + 64, np.int32),
        np.zeros(count, SORTED),
        np.zeros(CONTACTS_A_CIRCLE * count + 1024, CONTACT),
    )
