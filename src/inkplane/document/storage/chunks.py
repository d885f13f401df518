"""Steps as the chunks of a file, and back. docs/format.md is the specification."""

import functools
import itertools
import json
import math
import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inkplane.document.kinds import Look, facts_of, parse_look
from inkplane.document.model.edits import ACTIONS, COLOR, MOVE, VALUE_TYPES, Edit
from inkplane.document.model.items import Items
from inkplane.document.model.layout import NO_LAYOUT, change_between, json_of, parse_change
from inkplane.document.model.records import (
    DELETED,
    ERASES,
    HAS_OPACITIES,
    HAS_TIMES,
    MAX_ID,
    RECORD,
    SAMPLE,
    extra_counts,
)
from inkplane.document.model.step import Step
from inkplane.document.model.undone import Undone
from inkplane.items.strokes import offsets_of

# Each is a (kind, encoding).
STROKES, ITEMS = ("strokes", "le-36-20"), ("items", "le-40-20-json")
WHOLE_LAYOUT, LAYOUT_CHANGE = ("layout", "json"), ("layout", "json-change")
TIME, RECOVER = ("time", "le-f64"), ("recover", "le-u32")
GAP_TYPES = {
    f"le-gaps-{size}": np.dtype(f"<u{size}") for size in (1, 2, 4)
}  # an edit's encodings; its kind is its action

_CHUNK_BYTES = 2**18  # what one damaged spot loses; small chunks cost time when opening

Chunk = tuple[str, str, bytes, bytes]  # kind, encoding, items, data


class Change(NamedTuple):
    """A step, with the rows that it added."""

    step: Step
    items: Items

    def assets(self) -> set[str]:
        """Give the names of the assets that the step's items and pages need."""
        return self.items.assets().union(self.step.change.assets() if self.step.change else ())


def chunks_of(change: Change) -> Iterator[Chunk]:
    """Give the chunks that store a change, at least one. Raises ValueError for what a reader would refuse."""
    step, items = change
    if step.time is not None or not (step.change or step.edits or len(items.records)):
        yield *TIME, b"", struct.pack("<d", step.time or math.nan)
    if step.recovers is not None:
        yield *RECOVER, b"", struct.pack("<I", step.recovers)
    if step.change:
        parse_change(text := json_of(step.change), NO_LAYOUT)
        yield *LAYOUT_CHANGE, b"", text
    starts, extra_starts = offsets_of(items.records["count"]), offsets_of(extra_counts(items.records))
    sizes = starts[1:] * SAMPLE.itemsize + np.arange(len(items.records)) * RECORD.itemsize
    edits: dict[int, list[Edit]] = {}
    for edit in step.edits:
        edits.setdefault(edit.rows_before - step.start, []).append(edit)
    cuts = {*np.flatnonzero(np.diff(sizes // _CHUNK_BYTES, prepend=-1)).tolist(), *edits, len(items.records)}
    for first, end in itertools.pairwise([*sorted(cuts), len(items.records)]):
        yield from map(_edit_chunk, edits.get(first, ()))
        if first < end:
            samples, extras = (
                items.samples[starts[first] : starts[end]],
                items.extras[extra_starts[first] : extra_starts[end]],
            )
            part = items.records[first:end].copy(), samples.copy(), extras, items.look_numbers[first:end]
            yield _items_chunk(Items(*part, items.looks))


def as_change(undone: Undone) -> Change:
    """Give what was undone, as a step that adds its layers and items to nothing."""
    change = change_between(NO_LAYOUT, NO_LAYOUT._replace(layers=undone.layers))
    return Change(Step(0, len(undone.items.records), change=change), undone.items)


def _items_chunk(items: Items) -> Chunk:
    is_plain = not items.look_numbers.any() and items.records["flags"].max() <= ERASES | DELETED
    items = items.compact()
    if not items.are_sound():
        raise ValueError("items in memory are out of range, and were not saved")
    if is_plain:
        return *STROKES, items.records.tobytes(), items.samples.tobytes()
    looks = json.dumps(list(map(facts_of, items.looks)), separators=(",", ":")).encode()
    numbers, extras = items.look_numbers.astype("<i4").tobytes(), items.extras.astype("<f4").tobytes()
    return *ITEMS, items.records.tobytes() + numbers, b"".join([items.samples.tobytes(), extras, looks])


def _edit_chunk(edit: Edit) -> Chunk:
    ids = struct.pack("<I", edit.first_id) + edit.gaps.tobytes()
    return ACTIONS[edit.action], f"le-gaps-{edit.gaps.itemsize}", ids, edit.values.tobytes()


# Each of these raises ValueError unless the chunk is sound.


def parse_items(records_and_numbers: bytes, data: bytes) -> Items:
    """Give the items in a chunk.

    Raises `kinds.Newer` if any look is of a later version. Whether each look fits its record is not checked. It counts
    in plain Python, since most chunks hold one item, and a lesson has ten thousand.
    """
    count = len(records_and_numbers) // (RECORD.itemsize + 4)
    records = np.frombuffer(records_and_numbers, RECORD, count)
    lengths, flags = records["count"].tolist(), records["flags"].tolist()
    extra_count = sum(
        [n * (own & (HAS_OPACITIES | HAS_TIMES)).bit_count() for n, own in zip(lengths, flags, strict=True)]
    )
    samples = np.frombuffer(data, SAMPLE, sum(lengths))
    extras = np.frombuffer(data, "<f4", extra_count, samples.nbytes)
    text, numbers = data[samples.nbytes + extras.nbytes :], np.frombuffer(records_and_numbers[records.nbytes :], "<u4")
    looks = _parse_common_looks(text) if len(text) < 200 else _parse_looks(text)
    if len(numbers) != count or max(numbers.tolist(), default=-1) >= len(looks):
        raise ValueError("its parts do not fit together")
    return Items(records, samples, extras, numbers.view("<i4"), looks)


def _parse_looks(text: bytes) -> tuple[Look, ...]:
    try:
        return tuple(map(parse_look, json.loads(text)))
    except (TypeError, RecursionError) as error:
        raise ValueError(repr(error)) from None


_parse_common_looks = functools.lru_cache(maxsize=64)(_parse_looks)


def parse_edit(kind: str, encoding: str, ids: bytes, data: bytes, rows_before: int) -> Edit:
    """Give the edit that a chunk holds."""
    action = ACTIONS.index(kind)
    (value_type, count), gaps = VALUE_TYPES[action], np.frombuffer(ids[4:], GAP_TYPES[encoding])
    first, values = (
        int.from_bytes(ids[:4], "little"),
        np.frombuffer(data, value_type).reshape(-1 if count else 1, count),
    )
    in_range = np.isfinite(values) & ((values >= 0) | (action == MOVE)) & ((values <= 1) | (action != COLOR))
    are_ids = len(ids) >= 4 and gaps.all() and first + int(gaps.sum(dtype=np.int64)) <= MAX_ID
    if not (are_ids and len(values) in (1, len(gaps) + 1) and in_range.all()):
        raise ValueError("an edit is out of range")
    return Edit(action, first, gaps, values, rows_before)


def parse_time(data: bytes) -> float | None:
    """Give the time that a chunk holds, or None if it is not finite."""
    (time,) = np.frombuffer(data, "<f8").tolist()
    return time if math.isfinite(time) else None
