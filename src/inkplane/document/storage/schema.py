"""A document's file as a database: its tables and its checksums. docs/format.md is the specification."""

import os
import sqlite3
import urllib.parse
from pathlib import Path, PurePath
from typing import NamedTuple

import xxhash

SQLITE_MAGIC = b"SQLite format 3\0"
APPLICATION_ID = int.from_bytes(b"inkp")
VERSION = 3
KNOWN_TABLES = "state", "chunks", "assets", "undone"
_PATIENCE = 60  # seconds to wait while another process reads or commits

_CHUNK_COLUMNS = """
    number INTEGER PRIMARY KEY, step INTEGER NOT NULL, kind TEXT NOT NULL, encoding TEXT NOT NULL,
    checksum BLOB NOT NULL, items BLOB NOT NULL, data BLOB NOT NULL
"""

# What each version adds. An older file gains them in the transaction of its first edit.
ADDED_IN = {
    2: "CREATE TABLE assets (name TEXT PRIMARY KEY, data BLOB NOT NULL)",
    3: f"CREATE TABLE undone ({_CHUNK_COLUMNS})",
}

TABLES = f"""
PRAGMA page_size = 8192;
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
CREATE TABLE state (
    head INTEGER NOT NULL, next_id INTEGER NOT NULL, chunks INTEGER NOT NULL, token INTEGER NOT NULL,
    checksum BLOB NOT NULL
);
CREATE TABLE chunks ({_CHUNK_COLUMNS});
CREATE TRIGGER chunks_never_change BEFORE UPDATE ON chunks
    BEGIN SELECT RAISE(ABORT, 'chunks never change'); END;
CREATE TRIGGER only_undone_chunks_go BEFORE DELETE ON chunks WHEN OLD.step <= (SELECT head FROM state)
    BEGIN SELECT RAISE(ABORT, 'only undone chunks may be deleted'); END;
{"; ".join(ADDED_IN.values())};
PRAGMA user_version = {VERSION};
INSERT INTO state VALUES (0, 0, 0, 0, x'');
COMMIT;
"""


class State(NamedTuple):
    """The file's one row of totals: the present step, the next id, the number of chunks, and its writer's token."""

    head: int
    next_id: int
    chunks: int
    token: int

    def checksum(self) -> bytes:
        """Give the hash of these fields, as the file stores it."""
        return xxhash.xxh3_64_digest(" ".join(map(str, self)).encode())


def address_of(path: PurePath) -> str:
    """Give the `file:` address by which SQLite opens a path.

    SQLite takes a Windows share only with an empty host, as file:////server/share.
    """
    name = path.as_posix()
    if not name.startswith("/"):
        name = "/" + name
    return "file://" + urllib.parse.quote(os.fsencode(name), "/:")


def connect(path: Path, create: bool = False) -> sqlite3.Connection:
    """Give a connection in autocommit mode, for any thread. The file must exist unless `create`."""
    address = f"{address_of(path.absolute())}?mode={'rwc' if create else 'rw'}"  # a protected file opens read-only
    return sqlite3.connect(address, timeout=_PATIENCE, isolation_level=None, check_same_thread=False, uri=True)


def checksum(number: int, step: int, kind: str, encoding: str, items: bytes, data: bytes) -> bytes:
    """Give the checksum of a chunk.

    It covers its place and kind as well as its bytes, so that a misplaced one fails.
    """
    digest = xxhash.xxh3_64(f"{number} {step} {kind} {encoding} {len(items)}\n".encode())
    digest.update(items)
    digest.update(data)
    return digest.digest()
