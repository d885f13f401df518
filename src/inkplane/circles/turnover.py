"""Circles that come and go. A call only notes the change, and the rows are moved once for any number of calls."""

import threading

import numpy as np

from inkplane.circles import columns
from inkplane.circles.layout import State
from inkplane.inputs.arguments import Array
from inkplane.items.growable import with_room
from inkplane.jit import Vector, inlined, kernel
from inkplane.jit.search import count_below

MAX_CIRCLES = 2**24


class Turnover:
    """Any thread may add and remove, also while another steps the world.

    A circle that is waiting to be added counts as having the row that it will get, after the world's own.
    """

    def __init__(self) -> None:
        self.count = 0  # of circles, once every change is made
        self.lock = threading.Lock()
        self._ids = np.empty(0, np.int64)  # the world's column
        self._next_id = self._rows = 0
        self._arrivals: list[State] = []
        self._is_gone = np.zeros(0, bool)  # for each row

    def add(self, new: State) -> None:
        """Fill in their ids, and keep `new` until it is applied. Raises ValueError for a value out of range."""
        count = len(new.ids)
        with self.lock:
            if self.count + count > MAX_CIRCLES:
                raise ValueError(f"a world holds at most {MAX_CIRCLES:,} circles")
            new.ids[:] = np.arange(self._next_id, self._next_id + count)
            columns.check(new)
            self._is_gone = with_room(self._is_gone, self._rows, self._rows + count)
            self._is_gone[self._rows : self._rows + count] = False
            self._arrivals.append(new)
            self._next_id += count
            self._rows += count
            self.count += count

    def take_ids(self, count: int) -> Array | None:
        """Give new ids for what is no circle. None while circles wait to be added, whose ids must be the latest."""
        with self.lock:
            if self._arrivals:
                return None
            self._next_id += count
            return np.arange(self._next_id - count, self._next_id)

    def remove(self, ids: Array) -> None:
        """Remove the circles with these ids, a flat array. If one is no circle's, raise ValueError and remove none."""
        with self.lock:
            unknown, removed = _mark_gone(self._ids, self._next_id, ids, self._is_gone[: self._rows])
            if unknown >= 0:
                raise ValueError(f"ids holds {ids[unknown]}, which is no circle's")
            self.count -= removed

    @property
    def is_pending(self) -> bool:
        return bool(self._arrivals) or self.count < self._rows

    def apply(self, room: State, memory: Array) -> tuple[State, Array]:
        """Make the changes in the world's arrays, and give those or larger ones. Hold `lock`, and let no step run."""
        old, rows = len(self._ids), self._rows
        if self._arrivals:
            room, memory = State(*[with_room(column, old, rows) for column in room]), with_room(memory, old, rows)
            memory[old:rows] = 0
            for column, parts in zip(room, zip(*self._arrivals, strict=True), strict=True):
                np.concatenate(parts, out=column[old:rows])
        if self.count < rows:
            _close_gaps(room, memory, self._is_gone[:rows])
        self._arrivals, self._rows, self._ids = [], self.count, room.ids[: self.count]
        return room, memory

    def preview(self, snapshot: State) -> State:
        """Give a copy with the changes made, of a snapshot taken since the last `apply`. Hold `lock`."""
        state = State(*map(np.concatenate, zip(snapshot, *self._arrivals, strict=True)))
        _close_gaps(state, np.empty(self._rows, np.int64), self._is_gone[: self._rows].copy())
        return state.first(self.count)


@kernel
def _mark_gone(
    known: Vector[np.int64], next_id: int, ids: Vector[np.int64], is_gone: Vector[np.bool_]
) -> tuple[int, int]:
    """Gives the index of an id that is no circle's, or -1; and how many rows were marked."""
    for index in range(len(ids)):
        row = _row_of(known, next_id, len(is_gone), ids[index])
        if row < 0 or is_gone[row]:
            return index, 0
    marked = 0
    for id in ids:
        row = _row_of(known, next_id, len(is_gone), id)
        marked += not is_gone[row]  # an id may be given twice
        is_gone[row] = True
    return -1, marked


@inlined
def _row_of(known: Array, next_id: int, rows: int, id: int) -> int:
    """-1 if it has none."""
    if next_id - (rows - len(known)) <= id < next_id:
        return rows - (next_id - id)
    low = count_below(known, id)
    return low if low < len(known) and known[low] == id else -1


@kernel
def _close_gaps(state: State, memory: Vector[np.int64], is_gone: Vector[np.bool_]) -> None:
    """Move the rows that stay towards the start, in order, and clear the marks."""
    kept = 0
    for row in range(len(is_gone)):
        if is_gone[row]:
            is_gone[row] = False
            continue
        if kept < row:
            for axis in range(2):
                state.positions[kept, axis] = state.positions[row, axis]
                state.velocities[kept, axis] = state.velocities[row, axis]
            for channel in range(4):
                state.colors[kept, channel] = state.colors[row, channel]
            state.radii[kept], state.masses[kept] = state.radii[row], state.masses[row]
            state.angles[kept], state.spins[kept] = state.angles[row], state.spins[row]
            state.selected[kept], state.ids[kept] = state.selected[row], state.ids[row]
            memory[kept] = memory[row]
        kept += 1
