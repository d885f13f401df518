"""Edits, which move, recolor, thicken or delete items without storing them again.

An edit holds a set of ids and a few numbers. It changes its rows' marks, poses and colors, and never their samples.
Undoing it puts back what those were, so the points come back exactly.
"""

import math
from typing import NamedTuple

import numpy as np

from inkplane.document.model.records import GONE, MOVED, NO_POSE, POSE_FIELDS, RECOLORED, Columns, pose_of
from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, Vector, kernel

MOVE, COLOR, WIDTH, DELETE = range(4)
ACTIONS = "move", "color", "width", "delete"
VALUE_TYPES = ("<f8", 4), ("<f4", 4), ("<f4", 1), ("<f4", 0)  # and how many
_STATE_FIELDS = 1 + POSE_FIELDS  # a row's marks, and its pose or its color


class Edit(NamedTuple):
    """One action, such as a move, on a set of items. Their ids are stored as the first and the gaps after it."""

    action: int
    first_id: int
    gaps: Array  # from each id to the next, in the smallest type that holds them: a byte each, for most selections
    values: Array  # a row for each id, or one for all: a turn and a shift, a color, or a width
    rows_before: int  # how many rows the table had when it was made

    def ids(self) -> Array:
        """Give the ids that it touches, rising."""
        ids = np.empty(len(self.gaps) + 1, np.int64)
        ids[0], ids[1:] = self.first_id, self.gaps
        return ids.cumsum(out=ids)


def new_edit(action: int, ids: Array, values: Array, rows_before: int) -> Edit:
    """Give an edit of these `ids`, which must rise and be at least one. The table has `rows_before` rows so far."""
    gaps, (kind, count) = np.diff(ids), VALUE_TYPES[action]
    values = np.array(values, kind).reshape(-1 if count else 1, count)
    values = values[:1].copy() if (values == values[0]).all() else values
    return Edit(action, int(ids[0]), gaps.astype(np.min_scalar_type(gaps.max(initial=0))), values, rows_before)


def carry_out(edit: Edit, columns: Columns, rows: Array) -> None:
    """Apply an edit to the columns. `rows` has one for each of its ids, or -1 where that is to be passed over."""
    _carry_out(edit.action, edit.values.astype(np.float64), columns, rows)


def states_before(edit: Edit, columns: Columns, rows: Array) -> Array:
    """Give what an edit is about to overwrite in these rows, for `take_back`."""
    _swap_states(edit.action, columns, rows, states := np.zeros((len(rows), _STATE_FIELDS)), False)
    return states


def take_back(edit: Edit, columns: Columns, rows: Array, states: Array) -> None:
    """Undo the latest edit of these rows, from what `states_before` gave for it."""
    _swap_states(edit.action, columns, rows, states.reshape(len(rows), _STATE_FIELDS), True)


@kernel
def _swap_states(
    action: int, columns: Columns, rows: Vector[np.int64], states: Matrix[np.float64], restores: bool
) -> None:
    """Copy what the action changes from the rows into `states`, or back."""
    for at, row in enumerate(rows):
        if row < 0:
            continue
        state = states[at]
        if restores:
            columns.marks[row] = int(state[0])
        state[0] = columns.marks[row]
        if action == COLOR and columns.marks[row] & RECOLORED:
            for channel in range(4):
                if restores:
                    columns.colors[row, channel] = state[1 + channel]
                state[1 + channel] = columns.colors[row, channel]
        elif action in (MOVE, WIDTH) and columns.marks[row] & MOVED:
            for field in range(POSE_FIELDS):
                if restores:
                    columns.poses[row, field] = state[1 + field]
                state[1 + field] = columns.poses[row, field]


@kernel
def _carry_out(action: int, values: Matrix[np.float64], columns: Columns, rows: Vector[np.int64]) -> None:
    for at, row in enumerate(rows):
        if row < 0:
            continue
        value, pose = values[at if len(values) > 1 else 0], NO_POSE
        if action == DELETE:
            columns.marks[row] |= GONE
        elif action == COLOR:
            columns.marks[row] |= RECOLORED
            for channel in range(4):
                columns.colors[row, channel] = value[channel]
        else:
            turn_x, turn_y, shift_x, shift_y, pen = pose_of(columns, row)
            if action == MOVE:
                by = complex(value[0], value[1])
                turn, shift = complex(turn_x, turn_y) * by, complex(shift_x, shift_y) * by + complex(value[2], value[3])
                pose = turn.real, turn.imag, shift.real, shift.imag, pen * math.hypot(by.real, by.imag)
            else:
                widest = 0.0
                for sample in columns.samples[columns.starts[row] : columns.starts[row + 1]]:
                    widest = max(widest, sample.width)
                pose = turn_x, turn_y, shift_x, shift_y, value[0] / widest if widest else pen
            columns.marks[row] |= MOVED
            for field, number in enumerate(pose):
                columns.poses[row, field] = number
