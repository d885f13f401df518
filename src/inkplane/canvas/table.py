"""Every version of every stroke, in rows that never change once they are added."""

import numpy as np

from inkplane.canvas.index import Index
from inkplane.canvas.records import (
    BOTTOM,
    DELETED,
    ERASES,
    RECORD,
    SAMPLE,
    SUMMARY_FIELDS,
    Records,
    measure,
    points_of,
)
from inkplane.jit import Vector, inlined, kernel
from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.growable import with_room
from inkplane.picture.strokes import Strokes, offsets_of, point_indices


class Table:
    """Arrays are longer than `rows`, and are replaced when they grow. A slice of their used part stays true."""

    def __init__(self) -> None:
        self.rows = 0
        self.records, self.samples = np.empty(0, RECORD), np.empty(0, SAMPLE)
        self.starts = np.zeros(1, np.int64)  # in `samples`
        self.summaries = np.empty((0, SUMMARY_FIELDS))
        self.index = Index()
        self.current = np.zeros(0, np.int32)  # by id: 1 + the row of its present version, or 0
        self._replaced = np.empty(0, np.int32)  # by row: what `current` held before it

    def spare(self, rows: int, samples: int) -> tuple[Array, Array]:
        """Records and samples to fill in before `keep`."""
        used, end = int(self.starts[self.rows]), self.rows + rows
        # Room beyond what is needed is not touched, and spares the next stroke a copy of the whole document.
        if used + samples > len(self.samples):
            self.samples = with_room(self.samples, used, (used + samples) * 3 // 2)
        if end > len(self._replaced):
            room = end * 3 // 2
            self.records, self.summaries = (
                with_room(self.records, self.rows, room),
                with_room(self.summaries, self.rows, room),
            )
            self.starts = with_room(self.starts, self.rows + 1, len(self.records) + 1)
            self._replaced = with_room(self._replaced, self.rows, room)
        return self.records[self.rows : end], self.samples[used : used + samples]

    def keep(self, records: Array, samples: Array) -> bool:
        """Add what `spare` gave, not yet current, unless it is out of range."""
        new = slice(self.rows, self.rows + len(records))
        if not len(records):
            return not len(samples)
        if not measure(records, samples, self.summaries[new]):
            return False
        self.starts[new.start : new.stop + 1] = self.starts[new.start] + offsets_of(records["count"])
        ids = records["id"].astype(np.int64)
        if ids.max() >= len(self.current):
            larger = np.zeros(2 * ids.max() + 2, np.int32)
            larger[: len(self.current)] = self.current
            self.current = larger
        self._replaced[new] = self.current[ids]
        if not (ids[1:] > ids[:-1]).all():  # a stroke's later versions replace its earlier ones among these
            order = ids.argsort(kind="stable")
            again = np.flatnonzero(np.diff(ids[order]) == 0)
            self._replaced[new.start + order[again + 1]] = new.start + order[again] + 1
        self.rows = new.stop
        return True

    def spare_copies(self, rows: Array) -> tuple[Array, Array]:
        """The same, filled with copies of these rows."""
        copies = self.copies(rows)
        records, samples = self.spare(*map(len, copies))
        records[:], samples[:] = copies
        return records, samples

    def drop_from(self, row: int) -> None:
        """Only for rows that nothing else has seen: those of an edit that failed."""
        self.rows = row
        self.index.drop_from(row)

    def search(self, box: Bounds) -> Array:
        """The rows whose boxes meet `box`, old versions among them."""
        return self.index.search(self.summaries[: self.rows], box)

    def samples_in(self, box: Bounds) -> float:
        return self.index.samples_in(self.summaries[: self.rows], box)

    def apply(self, start: int, end: int) -> None:
        np.maximum.at(self.current, self._ids(start, end), np.arange(start + 1, end + 1, dtype=np.int32))

    def revert(self, start: int, end: int) -> None:
        np.minimum.at(self.current, self._ids(start, end), self._replaced[start:end])

    def touched(self, start: int, end: int) -> Array:
        """The box around these rows and those that they replaced."""
        before = self._replaced[start:end]
        return self.box_around(np.concatenate([np.arange(start, end), before[before > 0] - 1]))

    def box_around(self, rows: Array) -> Array:
        """Inside out if they have no points."""
        left, top, right, bottom = self.summaries[rows, : BOTTOM + 1].T
        return np.array(
            [left.min(initial=np.inf), top.min(initial=np.inf), right.max(initial=-np.inf), bottom.max(initial=-np.inf)]
        )

    def present_flags(self, layers: list[int]) -> Array:
        """For each row: is it the present version of a stroke in one of these layers?"""
        flags = np.empty(self.rows, bool)
        _flag_present(self.records, self.current, np.array(sorted(layers), np.int64), flags)
        return flags

    def present(self, layers: list[int]) -> Array:
        """Those rows, by id."""
        rows = np.flatnonzero(self.present_flags(layers))
        return rows[self.records["id"][rows].argsort(kind="stable")]

    def order_keys(self, rows: Array) -> Array:
        """layer << 32 | id for each row, or -1 for one that is not a present version."""
        keys = np.empty(len(rows), np.int64)
        _order_keys(self.records, self.current, rows, keys)
        return keys

    def copies(self, rows: Array) -> tuple[Array, Array]:
        records = self.records[rows]
        return records, self.samples[point_indices(self.starts[rows], records["count"].astype(np.int64))]

    def strokes(self, rows: Array) -> Strokes:
        records, samples = self.copies(rows)
        points, widths, colors = points_of(samples).copy(), samples["width"].copy(), records["color"].copy()
        return Strokes(points, widths, offsets_of(records["count"]), colors, records["flags"] & ERASES != 0)

    def _ids(self, start: int, end: int) -> Array:
        return self.records["id"][start:end].astype(np.int64)


@inlined
def _is_present(records: Array, current: Array, row: int) -> bool:
    return current[records[row].id] == row + 1 and not records[row].flags & DELETED


@kernel
def _flag_present(
    records: Records, current: Vector[np.int32], layers: Vector[np.int64], flags: Vector[np.bool_]
) -> None:
    layer, wanted = -1, False
    for row in range(len(flags)):
        if records[row].layer != layer:
            layer, wanted = records[row].layer, False
            for each in layers:
                wanted |= each == layer
        flags[row] = wanted and _is_present(records, current, row)


@kernel
def _order_keys(records: Records, current: Vector[np.int32], rows: Vector[np.int64], keys: Vector[np.int64]) -> None:
    for at, row in enumerate(rows):
        key = np.int64(records[row].layer) << 32 | np.int64(records[row].id)
        keys[at] = key if _is_present(records, current, row) else -1
