"""Reading a document's file, whole or as far as it is sound."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from inkplane.document.kinds import Newer
from inkplane.document.kinds.text import Text, corners_of, missing_fonts
from inkplane.document.model.assets import Assets
from inkplane.document.model.edits import ACTIONS, Edit
from inkplane.document.model.history import History
from inkplane.document.model.items import NO_EXTRAS, Items
from inkplane.document.model.layout import (
    NO_LAYOUT,
    LayerState,
    Layout,
    change_between,
    changed_layout,
    changes_between,
    parse_change,
)
from inkplane.document.model.records import MAX_ID, QUAD, RECORD, SAMPLE, TEXT, kinds_of, points_of
from inkplane.document.model.step import Step
from inkplane.document.model.table import Table
from inkplane.document.model.undone import Undone
from inkplane.document.storage import chunks
from inkplane.document.storage.asset_file import fetch_asset
from inkplane.document.storage.schema import APPLICATION_ID, KNOWN_TABLES, VERSION, State, checksum
from inkplane.errors import Unreadable
from inkplane.items.strokes import offsets_of

_MOST_FAILURES = 20_000  # in a row, before taking a damaged table to have ended
MAYBE_COPIED = "perhaps by being copied in the middle of a write"
_DAMAGED = sqlite3.DatabaseError, UnicodeDecodeError, MemoryError


class Reading(NamedTuple):
    """What a file held. `damage`, to follow "the file", says what is wrong with it; None if nothing is."""

    history: History
    first_chunks: list[int]  # of each step, and then the number for the next chunk
    token: int
    damage: str | None  # to follow "the file ..."
    notes: list[str]  # whatever else the user must be told


def read(connection: sqlite3.Connection, path: Path, with_assets: bool) -> Reading:
    """Read a document's file, inside a transaction. Raises Unreadable if there is nothing to be had.

    Unless `with_assets`, the caller must tell the history's assets how to fetch them.
    """
    version, size = _check_header(connection), path.stat().st_size
    state, log = _read_state(connection), _Log(*_sizes(connection, "chunks", size))
    first_chunks, sound, unknown, head, last_step = [1], 0, 0, 0, 0
    for number, step, kind, encoding, items, data in _sound_chunks(connection, "chunks", state and state.chunks):
        if step > last_step:
            log.next_step()
            first_chunks.append(number)
        last_step, head = step, len(log.steps) if not state or step <= state.head else head
        try:
            log.take(kind, encoding, items, data)
            sound += 1
        except Newer:
            unknown += 1
        except ValueError:
            continue
    log.next_step()
    table, steps, assets = log.finish(), log.steps, Assets()
    undone, is_undone_whole = _read_undone(connection, size) if version >= 3 else ([], True)
    log.assets.update(*[own.items.assets() for own in undone])
    lost = _count_lost_assets(connection, log.assets, assets if with_assets else None)
    damage = None
    if unknown:
        damage = f"has {unknown} chunks of a kind that only a newer inkplane knows"
    elif not state or sound != state.chunks or not steps[0].change or (head, last_step + 1) != (state.head, len(steps)):
        damage = f"is damaged ({sound} of {state.chunks if state else 'its'} chunks are sound), {MAYBE_COPIED}"
    elif not is_undone_whole:
        damage = f"is damaged (some of what was undone cannot be recovered), {MAYBE_COPIED}"
    elif lost:
        damage = f"is damaged ({lost} of its {len(log.assets)} pictures and PDFs are lost), {MAYBE_COPIED}"
    if damage:
        steps[0] = _with_lost_layers(steps, table)
    next_id = max(state.next_id if state else 0, int(table.records["id"].max(initial=0)) + (table.rows > 0))
    history = History(table, steps, next_id, assets, undone)
    if not history.seek(head):
        raise Unreadable("holds items that are out of range")
    history.unknown_tables = _unknown_tables(connection)
    return Reading(history, [*first_chunks, sound + 1], state.token if state else 0, damage, _missing_fonts(table))


def _read_undone(connection: sqlite3.Connection, file_size: int) -> tuple[list[Undone], bool]:
    """What can be recovered, and whether that is all."""
    try:
        (count,) = connection.execute("SELECT coalesce(max(number), 0) FROM undone").fetchone()
    except _DAMAGED:
        return [], False
    log, layers, sound, last_step = _Log(*_sizes(connection, "undone", file_size)), [], 0, 0
    for _, step, kind, encoding, items, data in _sound_chunks(connection, "undone", count):
        if step > last_step:
            layers.append(log.start_afresh())
        last_step = step
        with suppress(Newer, ValueError):
            log.take(kind, encoding, items, data)
            sound += 1
    layers.append(log.start_afresh())
    table, parts = log.finish(), zip(log.steps, layers, strict=True)
    undone = [Undone(table.stored(step.start, step.end).compact(), own) for step, own in parts if step.end > step.start]
    return undone, sound == count


class _Log:
    """Gathers chunks into steps, and their records and samples straight into a table."""

    def __init__(self, item_bytes: int, data_bytes: int) -> None:
        self.steps: list[Step] = []
        self.assets: set[str] = set()
        self._table, self._layout = Table(), NO_LAYOUT
        self._records, self._samples = self._table.spare(item_bytes // RECORD.itemsize, data_bytes // SAMPLE.itemsize)
        self._record_bytes, self._sample_bytes = self._records.view(np.uint8).data, self._samples.view(np.uint8).data
        self._look_numbers, self._extras = np.zeros(len(self._records), np.int32), [NO_EXTRAS]
        self._ends = [(0, 0)]  # of each chunk's records and samples
        self._start, self._layout_before = 0, NO_LAYOUT
        self._edits: list[Edit] = []
        self._time: float | None = None
        self._recovers: int | None = None

    def take(self, kind: str, encoding: str, items: bytes, data: bytes) -> None:
        """Take in one chunk of the file. Raises Newer if it is not known, and ValueError if it is not sound."""
        form, rows = (kind, encoding), self._ends[-1][0]
        if form == chunks.STROKES:
            self._copy_in(items, data)
        elif form == chunks.TIME:
            self._time = chunks.parse_time(data)
        elif form == chunks.RECOVER:
            (self._recovers,) = np.frombuffer(data, "<u4").tolist()
        elif form == chunks.ITEMS:
            own = chunks.parse_items(items, data)
            self._copy_in(items[: own.records.nbytes], data[: own.samples.nbytes])
            numbers = np.array(list(map(self._table.look_number, own.looks)), np.int32)
            self._look_numbers[rows : self._ends[-1][0]] = numbers[own.look_numbers]
            self._extras.append(own.extras.copy())
            self.assets.update(*[look.assets() for look in own.looks])
        elif kind in ACTIONS and encoding in chunks.GAP_TYPES:
            self._edits.append(chunks.parse_edit(kind, encoding, items, data, rows))
        elif form in (chunks.WHOLE_LAYOUT, chunks.LAYOUT_CHANGE):
            change = parse_change(data, self._layout, is_whole=form == chunks.WHOLE_LAYOUT)
            self._layout = changed_layout(self._layout, change)
            self.assets.update(change.assets())
        else:
            raise Newer

    def next_step(self) -> None:
        old, new, end = self._layout_before, self._layout, self._ends[-1][0]
        change, way_back = changes_between(old, new)
        self.steps.append(Step(self._start, end, tuple(self._edits), change, way_back, self._time, self._recovers))
        self._start, self._layout_before, self._edits, self._time, self._recovers = end, new, [], None, None

    def start_afresh(self) -> tuple[LayerState, ...]:
        """End a step that stands alone, and give its layers."""
        self.next_step()
        layers, self._layout, self._layout_before = self._layout.layers, NO_LAYOUT, NO_LAYOUT
        return layers

    def finish(self) -> Table:
        (rows, samples), table = self._ends[-1], self._table
        extras = np.concatenate(self._extras)
        items = Items(self._records[:rows], self._samples[:samples], extras, self._look_numbers[:rows], table.looks)
        starts, (row_ends, sample_ends) = offsets_of(items.records["count"]), np.array(self._ends).T
        if (starts[row_ends] != sample_ends).any() or not items.fit_together():
            raise Unreadable("holds items that are out of range")
        _fit_texts_to_this_machine(items, starts)
        if not table.keep(rows, samples, extras, items.look_numbers):
            raise Unreadable("holds items that are out of range")
        return table

    def _copy_in(self, records: bytes, samples: bytes) -> None:
        (count, odd), (more, odd_too) = divmod(len(records), RECORD.itemsize), divmod(len(samples), SAMPLE.itemsize)
        rows, used = self._ends[-1]
        if odd or odd_too or rows + count > len(self._records) or used + more > len(self._samples):
            raise ValueError("it does not fit")
        self._record_bytes[rows * RECORD.itemsize :][: len(records)] = records
        self._sample_bytes[used * SAMPLE.itemsize :][: len(samples)] = samples
        self._ends.append((rows + count, used + more))


def _fit_texts_to_this_machine(items: Items, starts: Any) -> None:
    """Other fonts take other room."""
    depends = np.array([isinstance(look, Text) and not look.is_portable for look in items.looks])
    if not depends.any():
        return
    records = items.records
    rows = np.flatnonzero(depends[items.look_numbers] & (kinds_of(records) == TEXT) & (records["count"] == QUAD))
    texts: list[Any] = [items.looks[number] for number in items.look_numbers[rows].tolist()]
    points_of(items.samples)[starts[rows, None] + np.arange(QUAD)] = corners_of(texts)


def _missing_fonts(table: Table) -> list[str]:
    names = ", ".join(
        f"{name!r:.80}" for name in missing_fonts([own for own in table.looks if isinstance(own, Text)])[:10]
    )
    return [f"Noto Sans stands in for fonts that are not installed: {names}"] if names else []


def _count_lost_assets(connection: sqlite3.Connection, names: set[str], copies: Assets | None) -> int:
    """With `copies`, each is read into that and checked. Otherwise only their names are."""
    lost = 0
    for name in names:
        try:
            if copies:
                lost += copies.add(fetch_asset(connection, name) or b"") != name
            else:
                lost += not connection.execute("SELECT 1 FROM assets WHERE name = ?", (name,)).fetchall()
        except _DAMAGED:
            lost += 1
    return lost


def _unknown_tables(connection: sqlite3.Connection) -> list[str]:
    try:
        names = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
    except _DAMAGED:
        return []
    return [str(name) for (name,) in names if name not in KNOWN_TABLES and not str(name).startswith("sqlite_")]


def _check_header(connection: sqlite3.Connection) -> int:
    """Gives the format version."""
    try:
        connection.execute("PRAGMA writable_schema = ON")  # writes nothing, but lets a file that is cut off be read
        (application,), (version,) = (
            connection.execute(f"PRAGMA {name}").fetchone() for name in ("application_id", "user_version")
        )
    except sqlite3.OperationalError:
        raise
    except _DAMAGED as error:
        raise Unreadable(f"is not an inkplane document ({error})") from None
    if application != APPLICATION_ID:
        raise Unreadable("is a database, but not an inkplane document")
    if not 1 <= version <= VERSION:
        raise Unreadable(f"has format version {version}; this inkplane reads 1 to {VERSION}, and nothing newer")
    return version


def _sizes(connection: sqlite3.Connection, table: str, file_size: int) -> tuple[int, int]:
    """Of all items and all data, so that nothing moves in memory while it is read."""
    try:
        items, data = connection.execute(f"SELECT total(length(items)), total(length(data)) FROM {table}").fetchone()
    except _DAMAGED:
        items = data = file_size
    return min(int(items), file_size), min(int(data), file_size)


def _read_state(connection: sqlite3.Connection) -> State | None:
    try:
        *numbers, stored = connection.execute("SELECT head, next_id, chunks, token, checksum FROM state").fetchone()
    except (*_DAMAGED, TypeError):
        return None
    state = State(*numbers)
    sound = all(type(number) is int and number >= 0 for number in numbers) and state.next_id <= MAX_ID
    return state if sound and stored == state.checksum() else None


def _sound_chunks(connection: sqlite3.Connection, table: str, count: int | None) -> Iterator[tuple[Any, ...]]:
    """After an error SQLite cannot go on through a table, so from then on each chunk is asked for by number."""
    query = f"SELECT number, step, kind, encoding, items, data, checksum FROM {table} WHERE number BETWEEN ? AND ?"
    first, last, failures = 1, 2**62, 0
    while failures < _MOST_FAILURES and (not failures or count is None or first <= count):
        try:
            for *chunk, stored in connection.execute(query + " ORDER BY number", (first, last)):
                typed = list(map(type, chunk)) == [int, int, str, str, bytes, bytes]
                if typed and chunk[0] >= first and stored == checksum(*chunk):
                    first, failures = chunk[0] + 1, 0
                    yield tuple(chunk)
        except _DAMAGED:
            if last > first:
                last = first
                continue
        if last > first:
            return
        failures += first == last
        first = last = last + 1


def _with_lost_layers(steps: list[Step], table: Table) -> Step:
    """Step 0, with a new layer for items whose own was described only in a lost chunk."""
    known = {layer.id for step in steps if step.change for layer in step.change.layers.insert}
    lost = sorted(set(np.unique(table.records["layer"]).tolist()) - known)
    first = changed_layout(NO_LAYOUT, steps[0].change) if steps[0].change else Layout() if 0 in lost else NO_LAYOUT
    known = {layer.id for layer in first.layers}
    layers = first.layers + tuple(
        LayerState(each, "Recovered") for each in lost if each <= MAX_ID and each not in known
    )
    return steps[0]._replace(change=change_between(NO_LAYOUT, first._replace(layers=layers)))
