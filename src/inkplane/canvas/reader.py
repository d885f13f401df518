"""Reading a document's file, whole or as far as it is sound."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from inkplane.canvas.history import History
from inkplane.canvas.records import MAX_ID, RECORD, SAMPLE, LayerState, Layout, Step
from inkplane.canvas.schema import APPLICATION_ID, LAYOUT, STROKES, VERSION, State, checksum, parse_layout
from inkplane.canvas.table import Table
from inkplane.errors import Unreadable

_MOST_FAILURES = 20_000  # in a row, before taking a damaged table to have ended
_DAMAGED = sqlite3.DatabaseError, UnicodeDecodeError, MemoryError


class Reading(NamedTuple):
    history: History
    first_chunks: list[int]  # of each step, and then the number for the next chunk
    token: int
    damage: str | None  # to follow "the file ..."


def read(connection: sqlite3.Connection, path: Path) -> Reading:
    """Inside a transaction. Raises Unreadable if there is nothing to be had."""
    _check_header(connection)
    state, table = _read_state(connection), Table()
    item_size, data_size = _sizes(connection, path.stat().st_size)
    records, samples = table.spare(item_size // RECORD.itemsize, data_size // SAMPLE.itemsize)
    record_bytes, sample_bytes = records.view(np.uint8).data, samples.view(np.uint8).data
    rows = sample_count = sound = unknown = head = 0
    steps, first_chunks, ends = [Step(0, 0, Layout())], [1], []
    last_step, has_layout = 0, False
    for number, step, kind, encoding, items, data in _sound_chunks(connection, state):
        layout = steps[-1].layout
        (count, odd), (more, odd_too) = divmod(len(items), RECORD.itemsize), divmod(len(data), SAMPLE.itemsize)
        if (kind, encoding) == LAYOUT:
            try:
                layout, count, has_layout = parse_layout(data), 0, True
            except ValueError:
                continue
        elif (kind, encoding) != STROKES:
            unknown += 1
            continue
        elif odd or odd_too or rows + count > len(records) or sample_count + more > len(samples):
            continue
        else:
            record_bytes[rows * RECORD.itemsize :][: len(items)] = items
            sample_bytes[sample_count * SAMPLE.itemsize :][: len(data)] = data
            sample_count += more
            ends.append((rows + count, sample_count))
        if step > last_step:
            steps.append(Step(rows, rows, layout))
            first_chunks.append(number)
        rows, sound, last_step = rows + count, sound + 1, step
        steps[-1] = Step(steps[-1].start, rows, layout)
        head = len(steps) - 1 if not state or step <= state.head else head

    row_ends, sample_ends = np.array(ends, np.int64).reshape(-1, 2).T
    if not table.keep(records[:rows], samples[:sample_count]) or (table.starts[row_ends] != sample_ends).any():
        raise Unreadable("holds strokes that are out of range")
    next_id = max(state.next_id if state else 0, int(records["id"][:rows].max(initial=0)) + (rows > 0))
    damage = None
    if unknown:
        damage = f"has {unknown} chunks of a kind that only a newer inkplane knows"
    elif not state or sound != state.chunks or not has_layout or (head, last_step + 1) != (state.head, len(steps)):
        damage = f"is damaged ({sound} of {state.chunks if state else 'its'} chunks are sound)"
    if damage:
        steps = _with_lost_layers(steps, table)
    return Reading(
        History(table, steps, head, next_id), [*first_chunks, sound + 1], state.token if state else 0, damage
    )


def _check_header(connection: sqlite3.Connection) -> None:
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
    if version != VERSION:
        raise Unreadable(f"has format version {version}; this inkplane reads version {VERSION}, and nothing newer")


def _sizes(connection: sqlite3.Connection, file_size: int) -> tuple[int, int]:
    """Of all items and all data, so that nothing moves in memory while it is read."""
    try:
        items, data = connection.execute("SELECT total(length(items)), total(length(data)) FROM chunks").fetchone()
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


def _sound_chunks(connection: sqlite3.Connection, state: State | None) -> Iterator[tuple[Any, ...]]:
    """After an error SQLite cannot go on through a table, so from then on each chunk is asked for by number."""
    query = "SELECT number, step, kind, encoding, items, data, checksum FROM chunks WHERE number BETWEEN ? AND ?"
    first, last, failures = 1, 2**62, 0
    while failures < _MOST_FAILURES and (not failures or not state or first <= state.chunks):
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


def _with_lost_layers(steps: list[Step], table: Table) -> list[Step]:
    """Strokes whose layer was described only in a lost chunk get a new one."""
    known = {layer.id for step in steps for layer in step.layout.layers}
    lost = sorted(set(np.unique(table.records["layer"][: table.rows]).tolist()) - known)
    layers = tuple(LayerState(each, "Recovered") for each in lost if each < 2**31)
    if not layers:
        return steps
    return [step._replace(layout=step.layout._replace(layers=step.layout.layers + layers)) for step in steps]
