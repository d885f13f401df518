"""The memory that the physics works on."""

from typing import Annotated, NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, Vector

REMEMBERED = 8  # contacts a circle: at most six neighbours as large as itself, and two walls
CONTACTS_A_CIRCLE = 8  # past this, as when many start at one place, the rest wait for a later step

MOST_TOUCHES = 2**17  # that are kept between two readings
FIRST_WALL = -5  # a contact's `b`: from -1 for the sides of the box, and from here down for walls

# The normal points from a to b, and `gap` is negative where they overlap. `allowed` is how fast they may close.
# A rub changes their rims by `turn_a` and `turn_b` times as much, and `grip` times their slip is the rub that stops it.
CONTACT = np.dtype(
    [
        *[(name, "i4") for name in ("a", "b")],
        *[(name, "f8") for name in ("nx", "ny", "gap", "share_a", "share_b", "push", "rub", "turn_a", "turn_b")],
        *[(name, "f4") for name in ("allowed", "grip")],
        ("is_old", "i8"),
    ]
)
MEMORY = np.dtype([("other", "i8"), ("step", "i8"), ("push", "f4"), ("rub", "f4")])
SORTED = np.dtype([("x", "f8"), ("y", "f8"), ("radius", "f8"), ("row", "i8")])


class State(NamedTuple):
    """A row for each circle, in the order of their ids."""

    positions: Matrix[np.float64]
    velocities: Matrix[np.float64]
    angles: Vector[np.float64]
    spins: Vector[np.float64]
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
    friction: float
    dt: float


class Scratch(NamedTuple):
    """Working memory for a step."""

    waiting: Vector[np.int32]  # rows that no grid has taken yet
    cells: Vector[np.int32]  # each one's cell
    ends: Vector[np.int32]  # of each cell's run in `members`
    members: Annotated[Array, 1, SORTED]
    contacts: Annotated[Array, 1, CONTACT]
    rims: Vector[np.float64]  # the speed of each circle's edge about its centre
    starts: Matrix[np.float64]  # where each was before the step, and how far it was from any wall at least
    pressing: Vector[np.int32]  # the contacts that are solved for, in their order


class Touches(NamedTuple):
    """The ids of the latest pairs that began to touch, in a ring."""

    pairs: Matrix[np.int64]
    total: Vector[np.int64]  # one number: how many there have been

    def take(self) -> Array:
        """Each pair once, the earliest first. They are then forgotten."""
        count, self.total[0] = self.total.item(), 0
        pairs = self.pairs.take(np.arange(max(count - len(self.pairs), 0), count), axis=0, mode="wrap")
        return pairs[np.sort(np.unique(pairs[:, 0] + 1j * pairs[:, 1], return_index=True)[1])]


def new_state(count: int) -> State:
    """So many circles, with every value 0."""
    return State(
        np.zeros((count, 2)),
        np.zeros((count, 2)),
        np.zeros(count),
        np.zeros(count),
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
        np.zeros(count),
        np.zeros((count, 3)),
        np.zeros(CONTACTS_A_CIRCLE * count + 1025, np.int32),
    )
