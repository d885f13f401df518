"""Every version of every item. Records, samples and extras never change once they are added; edits change the rest."""

import copy
from collections.abc import Sequence

import numpy as np

from inkplane.document.kinds import Look
from inkplane.document.kinds.stroke import Pen
from inkplane.document.model.edits import Edit, carry_out, states_before, take_back
from inkplane.document.model.index import Index
from inkplane.document.model.items import NO_EXTRAS, Items
from inkplane.document.model.records import (
    DELETED,
    DISCARDED,
    ERASES,
    GONE,
    MOVED,
    NO_POSE,
    SAMPLE,
    SHIFT_X,
    Columns,
    Records,
    Samples,
    box_around,
    channel_of,
    extra_counts,
    measure,
    no_columns,
    placed,
    points_of,
    pose_of,
)
from inkplane.document.model.way_back import WayBack
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.growable import with_room
from inkplane.items.strokes import Strokes, offsets_of, point_indices, union
from inkplane.jit import Vector, inlined, kernel

_RECENT = 2**20  # rows edited: noting the way back for more would add over 50 ms to opening a file


class Table:
    """Its columns are longer than `rows`, and are replaced when they grow.

    New rows and edits have no effect until `forward` passes over them.
    """

    def __init__(self) -> None:
        self.rows = 0
        self.columns = no_columns()
        self.looks: list[Look] = [Pen()]
        self.edits: list[Edit] = []  # those in effect, oldest first
        self._way_back = WayBack()
        self.index = Index()
        self.current = np.zeros(0, np.int32)  # by id: 1 + the row of its present version, or 0
        self._replaced = np.empty(0, np.int32)  # by row: what `current` held before it
        self._look_numbers: dict[tuple[type, Look], int] = {(Pen, Pen()): 0}

    @property
    def records(self) -> Array:
        return self.columns.records[: self.rows]

    @property
    def summaries(self) -> Array:
        return self.columns.summaries[: self.rows]

    def fork(self) -> "Table":
        """Give a copy that can go forward and backward by itself. It shares the samples, so add nothing to it."""
        fork, own = copy.copy(self), self.columns
        fork.columns = own._replace(**{name: getattr(own, name)[: self.rows].copy() for name in _EDITED})
        fork.edits, fork._way_back, fork.index = list(self.edits), self._way_back.copy(), Index()
        fork.current, fork._replaced = self.current.copy(), self._replaced[: self.rows].copy()
        return fork

    # Adding rows.

    def spare(self, rows: int, samples: int) -> tuple[Array, Array]:
        """Make room for so many records and samples, and give it as two arrays, to fill in before `keep`."""
        own, end = self.columns, self.rows + rows
        used = int(own.starts[self.rows])
        # Room beyond what is needed is not touched, and spares the next stroke a copy of the whole document.
        if used + samples > len(own.samples):
            own = own._replace(samples=with_room(own.samples, used, (used + samples) * 3 // 2))
        if end > len(own.records):
            larger = no_columns(max(end * 3 // 2, 2 * self.rows))._replace(samples=own.samples, extras=own.extras)
            for name in Columns._fields[:-2]:
                kept = self.rows + name.endswith("starts")
                if name not in ("poses", "colors") or own.marks[: self.rows].any():
                    getattr(larger, name)[:kept] = getattr(own, name)[:kept]
            own, self._replaced = larger, with_room(self._replaced, self.rows, len(larger.records))
        self.columns = own
        return own.records[self.rows : end], own.samples[used : used + samples]

    def keep(self, count: int, samples: int, extras: Array = NO_EXTRAS, look_numbers: Array | int = 0) -> bool:
        """Add so many records and samples from `spare`. False, with nothing added, if they are out of range.

        `look_numbers` come from `look_number`. The rows take effect only with `forward`.
        """
        own, first, end = self.columns, self.rows, self.rows + count
        records, used = own.records[first:end], int(own.extra_starts[first])
        own.starts[first : end + 1] = own.starts[first] + offsets_of(records["count"])
        own.extra_starts[first : end + 1] = used + offsets_of(extra_counts(records))
        if (own.starts[end] - own.starts[first], own.extra_starts[end] - used) != (samples, len(extras)):
            return False
        if len(extras):
            self.columns = own = own._replace(extras=with_room(own.extras, used, used + len(extras)))
            own.extras[used : used + len(extras)] = extras
        own.marks[first:end], own.look_numbers[first:end] = 0, look_numbers
        if not measure(own, np.arange(first, end, dtype=np.int64)):
            return False
        if count and (last_id := int(records["id"].max())) >= len(self.current):
            larger = np.zeros(2 * last_id + 2, np.int32)
            larger[: len(self.current)] = self.current
            self.current = larger
        self.rows = end
        return True

    def append(self, items: Items) -> bool:
        """Add copies of these items as rows, by `spare` and `keep`. False if they are out of range."""
        records, samples = self.spare(len(items.records), len(items.samples))
        records[:], samples[:] = items.records, items.samples
        numbers = np.array(list(map(self.look_number, items.looks)), np.int32)[items.look_numbers]
        return self.keep(len(records), len(samples), items.extras, numbers)

    def look_number(self, look: Look) -> int:
        """Give the index of a look in `looks`, where it is added if new."""
        number = self._look_numbers.setdefault((type(look), look), len(self.looks))
        if number == len(self.looks):
            self.looks.append(look)
        return number

    def drop_from(self, row: int) -> None:
        """Remove the rows from this one on. Nothing else may have seen them, as with those of an edit that failed."""
        self.rows = row
        self.index.drop_from(row)

    def discard(self, start: int, end: int) -> None:
        """Mark the rows from `start` up to `end`, which have been undone, as never to be redone."""
        self.columns.marks[start:end] = DISCARDED

    # Going through history.

    def forward(self, start: int, end: int, edits: Sequence[Edit]) -> tuple[Bounds | None, bool]:
        """Bring these rows and edits into effect. Gives a box around what changed, and whether all is in range."""
        edited = self._go_forward(start, end, edits)
        return self._measure_again(start, end, np.flatnonzero(edited))

    def backward(self, start: int, end: int, count: int) -> Bounds | None:
        """Undo these rows, and the last `count` edits. Gives a box around what changed."""
        last, edited, is_kept = end, np.zeros(self.rows if count else 0, bool), self._way_back.reaches(count)
        for _ in range(count):
            edit = self.edits.pop()
            _take_out(self.columns, self.current, self._replaced, edit.rows_before, end)
            rows, end = self._rows_of(edit), min(end, edit.rows_before)
            if is_kept:
                take_back(edit, self.columns, rows, self._way_back.pop())
            edited[rows[rows >= 0]] = True
        _take_out(self.columns, self.current, self._replaced, start if is_kept else 0, end)
        if not is_kept:
            self.columns.marks[: self.rows] &= DISCARDED
            earlier, self.edits, self._way_back = self.edits, [], WayBack()
            self._go_forward(0, start, earlier)
        return self._measure_again(start, last, np.flatnonzero(edited))[0]

    def _go_forward(self, start: int, end: int, edits: Sequence[Edit]) -> Array:
        """Gives a flag for each row that was edited."""
        edited, to_come = np.zeros(self.rows if edits else 0, bool), sum(len(edit.gaps) for edit in edits)
        for edit in edits:
            _bring_in(self.columns, self.current, self._replaced, start, edit.rows_before)
            rows, start, to_come = self._rows_of(edit), max(start, edit.rows_before), to_come - len(edit.gaps)
            self._way_back.push(states_before(edit, self.columns, rows) if to_come < _RECENT else None, self.rows)
            carry_out(edit, self.columns, rows)
            edited[rows[rows >= 0]] = True
            self.edits.append(edit)
        _bring_in(self.columns, self.current, self._replaced, start, end)
        return edited

    def _rows_of(self, edit: Edit) -> Array:
        """The present row of each of its ids; -1 for one that a damaged file has lost."""
        ids = edit.ids()
        known = ids.searchsorted(len(self.current))
        ids[:known], ids[known:] = self.current[ids[:known]], 0
        return ids - 1

    def _measure_again(self, start: int, end: int, edited: Array) -> tuple[Bounds | None, bool]:
        replaced = self._replaced[start:end][self.columns.marks[start:end] != DISCARDED]
        rows = np.concatenate([np.arange(start, end), replaced[replaced > 0] - 1, edited], dtype=np.int64)
        before = self.box_around(rows)
        if not len(edited):
            return before, True
        is_sound = measure(self.columns, edited)
        self.index.follow(self.summaries, edited)
        return union([before, self.box_around(edited)]), is_sound

    # Reading.

    def search(self, box: Bounds) -> Array:
        """Give the rows whose boxes meet `box`, old versions among them."""
        return self.index.search(self.summaries, box)

    def samples_in(self, box: Bounds) -> float:
        """Give how many samples the rows in or near `box` have."""
        return self.index.samples_in(self.summaries, box)

    def box_around(self, rows: Array) -> Bounds | None:
        """Give the box around these rows as they are now; None if they have no points."""
        box = box_around(self.summaries, rows)
        return box if box[0] <= box[2] else None

    def present_flags(self, layers: list[int]) -> Array:
        """Say for each row whether it is the present version of an item in one of these layers."""
        flags = np.empty(self.rows, bool)
        _flag_present(self.columns, self.current, np.array(sorted(layers), np.int64), flags)
        return flags

    def present(self, layers: list[int]) -> Array:
        """Give the rows that are the present versions of the items in these layers, in order of id."""
        rows = np.flatnonzero(self.present_flags(layers))
        return rows[self.records["id"][rows].argsort(kind="stable")]

    def order_keys(self, rows: Array) -> Array:
        """Give layer << 32 | id for each row, or -1 for one that is not a present version."""
        keys = np.empty(len(rows), np.int64)
        _order_keys(self.columns, self.current, rows, keys)
        return keys

    def ids_of(self, rows: Array) -> Array:
        """Give the ids of the items in these rows."""
        return self.records["id"][rows].astype(np.int64)

    def looks_of(self, rows: Array) -> list[Look]:
        """Give the looks of these rows as they were added, with no pose applied."""
        return list(map(self.looks.__getitem__, self.columns.look_numbers[rows].tolist()))

    def poses_of(self, rows: Array) -> tuple[Array, Array]:
        """Give the turns and the shifts that edits have given these rows, as two complex arrays."""
        poses = np.where(self.columns.marks[rows, None] & MOVED, self.columns.poses[rows], NO_POSE)
        return poses[:, 0] + 1j * poses[:, 1], poses[:, SHIFT_X] + 1j * poses[:, SHIFT_X + 1]

    def stored(self, start: int, end: int) -> Items:
        """Give the rows from `start` up to `end`, as they were added.

        They are views, which later edits do not change.
        """
        own = self.columns
        samples, extras = (
            own.samples[own.starts[start] : own.starts[end]],
            own.extras[own.extra_starts[start] : own.extra_starts[end]],
        )
        return Items(own.records[start:end], samples, extras, own.look_numbers[start:end], self.looks)

    def copies(self, rows: Array) -> Items:
        """Give copies of these rows, with every edit so far applied to their samples, colors and looks."""
        own, (records, samples) = self.columns, self._placed(rows)
        extras = own.extras[point_indices(own.extra_starts[rows], extra_counts(records))]
        items = Items(records, samples, extras, own.look_numbers[rows], self.looks).compact()
        posed = np.flatnonzero((own.marks[rows] & MOVED != 0) & (own.look_numbers[rows] != 0))
        turns, shifts = self.poses_of(rows[posed])
        looks = [
            look.posed(*pose)
            for look, *pose in zip(self.looks_of(rows[posed]), turns.tolist(), shifts.tolist(), strict=True)
        ]
        items.look_numbers[posed] = len(items.looks) + np.arange(len(posed))
        return items._replace(looks=[*items.looks, *looks]).compact()

    def strokes(self, rows: Array) -> Strokes:
        """Give copies of these rows' samples and colors as they are now, as `Strokes`."""
        records, samples = self._placed(rows)
        points, widths, colors = points_of(samples).copy(), samples["width"].copy(), records["color"].copy()
        return Strokes(points, widths, offsets_of(records["count"]), colors, records["flags"] & ERASES != 0)

    def _placed(self, rows: Array) -> tuple[Array, Array]:
        records = self.records[rows]
        samples = np.empty(int(records["count"].sum(dtype=np.int64)), SAMPLE)
        _place(self.columns, np.ascontiguousarray(rows, np.int64), records, samples)
        return records, samples


_EDITED = "marks", "poses", "colors", "summaries"


@kernel
def _bring_in(columns: Columns, current: Vector[np.int32], replaced: Vector[np.int32], start: int, end: int) -> None:
    for row in range(start, end):
        if columns.marks[row] != DISCARDED:
            id = columns.records[row].id
            replaced[row], current[id] = current[id], row + 1


@kernel
def _take_out(columns: Columns, current: Vector[np.int32], replaced: Vector[np.int32], start: int, end: int) -> None:
    for row in range(end - 1, start - 1, -1):
        if columns.marks[row] != DISCARDED:
            current[columns.records[row].id] = replaced[row]


@kernel
def _place(columns: Columns, rows: Vector[np.int64], records: Records, samples: Samples) -> None:
    made = 0
    for item, row in enumerate(rows):
        pose = pose_of(columns, row)
        for channel in range(4):
            records[item].color[channel] = channel_of(columns, row, channel)
        for at in range(columns.starts[row], columns.starts[row + 1]):
            samples[made].x, samples[made].y, samples[made].width = placed(columns.samples, at, pose)
            made += 1


@inlined
def _is_present(columns: Columns, current: Array, row: int) -> bool:
    record = columns.records[row]
    return current[record.id] == row + 1 and not (record.flags & DELETED or columns.marks[row] & GONE)


@kernel
def _flag_present(
    columns: Columns, current: Vector[np.int32], layers: Vector[np.int64], flags: Vector[np.bool_]
) -> None:
    layer, wanted = -1, False
    for row in range(len(flags)):
        if columns.records[row].layer != layer:
            layer, wanted = columns.records[row].layer, False
            for each in layers:
                wanted |= each == layer
        flags[row] = wanted and _is_present(columns, current, row)


@kernel
def _order_keys(columns: Columns, current: Vector[np.int32], rows: Vector[np.int64], keys: Vector[np.int64]) -> None:
    for at, row in enumerate(rows):
        key = np.int64(columns.records[row].layer) << 32 | np.int64(columns.records[row].id)
        keys[at] = key if _is_present(columns, current, row) else -1
