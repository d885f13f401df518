"""The memory that the physics works on."""

from typing import Annotated, NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, Vector
from inkplane.jit.lanes import aligned_zeros

CONTACTS_A_CIRCLE = 8  # past this, as when many start at one place, the rest wait for a later step

MOST_TOUCHES = 2**17  # that are kept between two readings
FIRST_WALL = -5  # a contact's `b`: from -1 for the sides of the box, and from here down for walls

_MOST_EXTRA_BATCHES = 2**15  # beyond full ones: a circle's contacts each need another

# A circle during a step, in one cache line. Its `rim` is the speed of its edge about its centre, and `give` 1 / mass.
BODY = np.dtype([*[(name, "f8") for name in ("x", "y", "vx", "vy", "rim", "radius", "give")], ("id", "i8")])
# `a` and `b` count in the bodies. The normal points from a to b, and `gap` is negative where they overlap.
CONTACT = np.dtype(
    [
        *[(name, "i4") for name in ("a", "b")],
        *[(name, "f8") for name in ("nx", "ny", "share_a", "share_b")],
        *[(name, "f4") for name in ("gap", "push", "rub")],
        ("lane", "i4"),  # where it lies among the batches, or -1
        ("other", "i4"),  # the low half of the id by which its owner knows it
        ("owner", "i4"),  # the body that remembers it
    ]
)
BATCH_FIELDS = 12  # see support.py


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
        """Give views of the first so many rows."""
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


class Held(NamedTuple):
    """The contacts that touched in the last step. Those of one circle lie together, and are its *span*."""

    others: Vector[np.int32]
    impulses: Matrix[np.float32]  # a push and a rub each


class Scratch(NamedTuple):
    """Working memory for a step."""

    waiting: Vector[np.int32]  # rows that no grid has taken yet
    cells: Vector[np.int32]  # each one's cell
    ends: Vector[np.int32]  # of each cell's run in `bodies`
    bodies: Annotated[Array, 1, BODY]  # by cells, so that neighbours lie together
    body_of: Vector[np.int32]  # for each row
    discs: Matrix[np.float32]  # the bodies' x, y and reach, roughly, a line each
    contacts: Annotated[Array, 1, CONTACT]
    held: Held  # this alone is kept from step to step
    spans: Vector[np.int64]  # each body's
    were_held: Vector[np.bool_]  # for each contact
    loads: Vector[np.int32]  # how many contacts press on it
    rooms: Vector[np.float64]  # how far it can surely go without meeting a wall
    changes: Matrix[np.float32]  # and four numbers for the solver; the last row stands for all that cannot move
    batches: Vector[np.float32]
    pairs: Vector[np.int32]  # for each batch, the a of its sixteen contacts, and then their b
    fills: Matrix[np.int32]  # for each, how many contacts it has, and a batch from it on that may have room


class Touches(NamedTuple):
    """The ids of the latest pairs that began to touch, in a ring."""

    pairs: Matrix[np.int64]
    total: Vector[np.int64]  # one number: how many there have been

    def take(self) -> Array:
        """Give each pair once, the earliest first. They are then forgotten."""
        count, self.total[0] = self.total.item(), 0
        pairs = self.pairs.take(np.arange(max(count - len(self.pairs), 0), count), axis=0, mode="wrap")
        return pairs[np.sort(np.unique(pairs[:, 0] + 1j * pairs[:, 1], return_index=True)[1])]


def new_state(count: int) -> State:
    """Give so many circles, with every value 0."""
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


def new_scratch(count: int, old: Scratch | None = None) -> Scratch:
    """Give working memory for a world of up to so many circles, which remembers what an `old`, smaller one did."""
    contacts = CONTACTS_A_CIRCLE * count + 1024
    batches = contacts // 16 + min(contacts, _MOST_EXTRA_BATCHES)  # room that is not used is never touched
    scratch = Scratch(
        waiting=np.zeros(count, np.int32),
        cells=np.zeros(count, np.int32),
        ends=np.zeros(8 * count + 64, np.int32),
        bodies=aligned_zeros(16 * count, np.int32).view(BODY),
        body_of=np.zeros(count, np.int32),
        discs=np.zeros((3, count + 16), np.float32),
        contacts=aligned_zeros(16 * contacts, np.int32).view(CONTACT),
        held=Held(np.zeros(contacts + 16, np.int32), np.zeros((contacts + 16, 2), np.float32)),
        spans=np.zeros(count, np.int64),
        were_held=np.zeros(contacts, bool),
        loads=np.zeros(count, np.int32),
        rooms=np.zeros(count),
        changes=aligned_zeros(4 * count + 4, np.float32).reshape(-1, 4),
        batches=aligned_zeros(16 * BATCH_FIELDS * batches, np.float32),
        pairs=aligned_zeros(32 * batches, np.int32),
        fills=np.zeros((batches + 1, 2), np.int32),
    )
    for new, kept in zip(scratch.held, old.held if old else (), strict=False):
        new[: len(kept)] = kept
    return scratch
