"""The file format, version 1: its tables, and steps as chunks. docs/format.md is the specification."""

import itertools
import json
import os
import sqlite3
import urllib.parse
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import NamedTuple

import numpy as np
import xxhash

from inkplane.canvas.records import MAX_LAYERS, SUMMARY_FIELDS, LayerState, Layout, measure
from inkplane.picture.arguments import Array, fraction
from inkplane.picture.color import one_color

SQLITE_MAGIC = b"SQLite format 3\0"
APPLICATION_ID = int.from_bytes(b"inkp")
VERSION = 1
STROKES, LAYOUT = ("strokes", "le-36-20"), ("layout", "json")  # (kind, encoding)
_CHUNK_BYTES = 2**18  # what one damaged spot loses; small chunks cost time when opening
_PATIENCE = 60  # seconds to wait while another process reads or commits

TABLES = f"""
PRAGMA page_size = 8192;
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE state (
    head INTEGER NOT NULL, next_id INTEGER NOT NULL, chunks INTEGER NOT NULL, token INTEGER NOT NULL,
    checksum BLOB NOT NULL
);
CREATE TABLE chunks (
    number INTEGER PRIMARY KEY, step INTEGER NOT NULL, kind TEXT NOT NULL, encoding TEXT NOT NULL,
    checksum BLOB NOT NULL, items BLOB NOT NULL, data BLOB NOT NULL
);
CREATE TRIGGER chunks_never_change BEFORE UPDATE ON chunks
    BEGIN SELECT RAISE(ABORT, 'chunks never change'); END;
CREATE TRIGGER only_undone_chunks_go BEFORE DELETE ON chunks WHEN OLD.step <= (SELECT head FROM state)
    BEGIN SELECT RAISE(ABORT, 'only undone chunks may be deleted'); END;
INSERT INTO state VALUES (0, 0, 0, 0, x'');
COMMIT;
"""


class State(NamedTuple):
    head: int
    next_id: int
    chunks: int
    token: int

    def checksum(self) -> bytes:
        return xxhash.xxh3_64_digest(" ".join(map(str, self)).encode())


class Change(NamedTuple):
    """A step as the file stores it."""

    records: Array
    samples: Array
    layout: Layout | None


def address_of(path: PurePath) -> str:
    """SQLite takes a Windows share only with an empty host, as file:////server/share."""
    return "file://" + urllib.parse.quote(
        os.fsencode("/" * (not path.as_posix().startswith("/")) + path.as_posix()), "/:"
    )


def connect(path: Path, create: bool = False) -> sqlite3.Connection:
    address = f"{address_of(path.absolute())}?mode={'rwc' if create else 'rw'}"  # a protected file opens read-only
    return sqlite3.connect(address, timeout=_PATIENCE, isolation_level=None, check_same_thread=False, uri=True)


def checksum(number: int, step: int, kind: str, encoding: str, items: bytes, data: bytes) -> bytes:
    digest = xxhash.xxh3_64(f"{number} {step} {kind} {encoding} {len(items)}\n".encode())
    digest.update(items)
    digest.update(data)
    return digest.digest()


def chunks_of(change: Change) -> Iterator[tuple[str, str, bytes, bytes]]:
    """(kind, encoding, items, data), each checked as a reader would check it."""
    records, samples, layout = change
    if layout is not None:
        layers = [layer._asdict() for layer in layout.layers]
        text = json.dumps({"background": layout.background, "layers": layers}).encode()
        parse_layout(text)
        yield *LAYOUT, b"", text
    ends = np.cumsum(records["count"], dtype=np.int64)
    sizes = ends * samples.itemsize + np.arange(len(records)) * records.itemsize
    cuts = np.flatnonzero(np.diff(sizes // _CHUNK_BYTES, prepend=-1)).tolist()
    for first, end in itertools.pairwise([*cuts, len(records)]):
        part = records[first:end].copy(), samples[ends[first - 1] if first else 0 : ends[end - 1]].copy()
        if not measure(*part, np.empty((end - first, SUMMARY_FIELDS))):
            raise ValueError("strokes in memory are out of range, and were not saved")
        yield *STROKES, part[0].tobytes(), part[1].tobytes()


def parse_layout(text: bytes) -> Layout:
    """Raises ValueError unless it is sound."""
    try:
        facts = json.loads(text)
        layers = tuple(
            LayerState(each["id"], each["name"], each["visible"], fraction(each["opacity"], "opacity"))
            for each in facts["layers"]
        )
        layout = Layout(one_color(facts["background"]), layers)
    except (TypeError, KeyError, RecursionError) as error:
        raise ValueError(repr(error)) from None
    typed = all(list(map(type, layer[:3])) == [int, str, bool] and 0 <= layer.id < 2**31 for layer in layers)
    if not typed or not len({layer.id for layer in layers}) == len(layers) <= MAX_LAYERS:
        raise ValueError("the layers are out of range")
    return layout
