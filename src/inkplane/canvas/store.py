"""A document's file, open for writing. Everything here waits for the disk; `autosave.py` does not."""

import os
import secrets
import sqlite3
import warnings
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from inkplane.canvas.asset_file import AssetFile
from inkplane.canvas.assets import Assets
from inkplane.canvas.chunks import Change, chunks_of
from inkplane.canvas.claim import IN_USE, Claim, identity
from inkplane.canvas.history import History
from inkplane.canvas.reader import MAYBE_COPIED, Reading, read
from inkplane.canvas.schema import TABLES, UPGRADE, VERSION, State, checksum, connect
from inkplane.errors import InkplaneError, InkplaneWarning, Unreadable
from inkplane.files import faults_named, replacing_path, sync_folder

# Bytes. SQLite takes paths up to 512, and file systems names up to 255; both must leave room for "-journal".
_LONGEST_PATH, _LONGEST_NAME, _DRAFT_NAME = 504, 247, 26


class Update(NamedTuple):
    """The steps from `first` on are now these."""

    first: int
    changes: list[Change]
    head: int
    next_id: int
    assets: Assets


def update_of(history: History, first: int) -> Update:
    """What a file must be told of the steps from `first` on. Another thread may then write it."""
    changes = [Change(step, history.table.stored(step.start, step.end)) for step in history.steps[first:]]
    return Update(first, changes, history.head, history.next_id, history.assets)


def check_no_writer(path: Path) -> None:
    """Outside Linux, only SQLite's own lock tells of another process."""
    with faults_named(path):
        Claim(path).release()
        try:
            with closing(connect(path)) as connection:
                connection.executescript("PRAGMA busy_timeout = 0; BEGIN IMMEDIATE")
        except sqlite3.Error as error:  # any other says only that it is no document
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise Unreadable(IN_USE) from None


@contextmanager
def _faults(path: Path) -> Iterator[None]:
    with faults_named(path):
        try:
            yield
        except (sqlite3.Error, ValueError) as error:
            raise InkplaneError(f"{path}: {_cause(error, path)}") from error
        except MemoryError:
            raise Unreadable("needs more memory than there is") from None


def _cause(error: Exception, path: Path) -> str:
    """SQLite's own words seldom name it. May raise the error that lies behind them."""
    name = getattr(error, "sqlite_errorname", "")
    if name == "SQLITE_READONLY_ROLLBACK":
        return (
            "a write to it was cut short, and cannot be undone here; copy it and its -journal to a folder of your own"
        )
    if name.startswith("SQLITE_CORRUPT"):
        return f"the file is damaged, {MAYBE_COPIED}"
    if name.startswith("SQLITE_CANTOPEN"):
        os.stat(path.parent)
        _check_length(path)
        if not os.access(path.parent, os.W_OK):
            return "its folder may not be written to"
    return str(error)


def _check_length(path: Path) -> None:
    folder, name = map(len, os.path.split(os.fsencode(os.path.realpath(path))))
    if name > _LONGEST_NAME or (os.name == "posix" and folder + 1 + max(name, _DRAFT_NAME) > _LONGEST_PATH):
        limits = f"{_LONGEST_PATH} bytes in all, and {_LONGEST_NAME} for its name"
        raise InkplaneError(f"{path}: the path is too long; a document's is at most {limits}")


def read_file(path: Path) -> Reading:
    """All that can be had from a document's file, which is left as it is. Raises InkplaneError."""
    with _faults(path), closing(connect(path)) as connection:
        connection.execute("BEGIN")
        return read(connection, path, with_assets=True)


class Store:
    """A document's file, held open by its only writer."""

    def __init__(self, path: Path) -> None:
        """Use `open` or `create`."""
        self.path = Path(os.path.realpath(path))
        self._first_chunks, self._token = [1], 0
        with _faults(path):
            self._claim = Claim(self.path)
            try:
                self._connection, self._assets = connect(self.path), AssetFile(self.path)
            except BaseException:
                self._claim.release()
                raise
        self.close = weakref.finalize(self, _close, self._connection, self._assets, self._claim)
        self.close.atexit = False  # a program's own exit handlers may still draw

    @classmethod
    def open(cls, path: Path) -> tuple["Store", History]:
        """Claim a file and read its history. Raises InkplaneError if it is in use, damaged or no document."""
        store = cls(path)
        try:
            with _faults(path):
                store._connection.execute("BEGIN")
                history, store._first_chunks, store._token, damage = read(store._connection, path, with_assets=False)
                if damage:
                    raise Unreadable(f"{damage}; it was left as it is, and ip.load can salvage the rest")
                store._connection.execute("ROLLBACK")
                store._start_writing()
        except BaseException:
            store.close()
            raise
        history.assets.fetch = store._assets.fetch
        return store, history

    @classmethod
    def create(cls, path: Path, history: History) -> "Store":
        """Write a history to a file, and claim it. The file appears whole, in the place of any other, or not at all."""
        first_chunks = [1]
        _check_length(path)
        if history.unknown_tables:
            names = ", ".join(f"{name!r:.60}" for name in history.unknown_tables[:10])
            warnings.warn(
                f"{path}: tables that inkplane does not know are not copied: {names}", InkplaneWarning, stacklevel=3
            )
        with _faults(path), replacing_path(path) as draft, closing(connect(draft, create=True)) as connection:
            connection.executescript(f"PRAGMA journal_mode = OFF; PRAGMA fullfsync = ON; {TABLES}")
            connection.execute("BEGIN")
            token = _write(connection, update_of(history, 0), first_chunks)
            connection.execute("COMMIT")
            with suppress(FileNotFoundError):  # the old file's journal would be rolled into the new one
                os.unlink(f"{os.path.realpath(path)}-journal")
        store = cls(path)
        sync_folder(store.path)
        store._first_chunks, store._token = first_chunks, token
        with _faults(path):
            store._start_writing()
        history.assets.fetch, history.unknown_tables = store._assets.fetch, []
        return store

    def is_at(self, path: Path) -> bool:
        """Is the store still open, and does `path` lead to its file?"""
        return self.close.alive and path.exists() and identity(path) == self._claim.identity

    def check(self) -> None:
        """Raise InkplaneError unless the file is still as the last commit left it."""
        if self.close.alive and os.getpid() == self._claim.process:
            with _faults(self.path):
                self._take_up()

    def commit(self, update: Update) -> None:
        """Write an update in one transaction: all of it, or else nothing and an InkplaneError."""
        connection, kept = self._connection, self._first_chunks[update.first :]
        with _faults(self.path):
            if os.getpid() != self._claim.process:
                raise Unreadable("was opened by the process that this one was forked from")
            try:
                self._take_up()
                token = _write(connection, update, self._first_chunks)
                connection.execute("COMMIT")
                self._token = token
            except BaseException:
                self._first_chunks[update.first :] = kept
                raise
            finally:
                with suppress(sqlite3.Error):
                    self._hold()

    def _start_writing(self) -> None:
        self._connection.executescript(
            "PRAGMA writable_schema = OFF; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;"
        )
        (patience,) = self._connection.execute("PRAGMA busy_timeout").fetchone()
        self._connection.execute("PRAGMA busy_timeout = 0")
        try:
            self._hold()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise Unreadable(IN_USE) from None
            raise
        self._connection.execute(f"PRAGMA busy_timeout = {patience}")

    def _hold(self) -> None:
        """Start afresh the transaction that keeps other writers out, trusting nothing that SQLite has cached."""
        self._connection.rollback()
        self._connection.execute("PRAGMA shrink_memory")
        self._connection.execute("BEGIN IMMEDIATE")

    def _take_up(self) -> None:
        if not self.is_at(self.path):
            raise Unreadable("has been moved, deleted or replaced since it was opened")
        self._hold()
        if self._connection.execute("SELECT token FROM state").fetchall() != [(self._token,)]:
            raise Unreadable("has been replaced or changed by another program since it was opened")


def _write(connection: sqlite3.Connection, update: Update, first_chunks: list[int]) -> int:
    """Brings `first_chunks` up to date, and gives the file's new token."""
    del first_chunks[update.first + 1 :]
    number = first_chunks[-1]
    if update.changes and connection.execute("PRAGMA user_version").fetchone() != (VERSION,):
        for statement in UPGRADE:
            connection.execute(statement)
    # The undo that made these steps forfeit may be part of this very update.
    connection.execute("UPDATE state SET head = min(head, ?)", (update.first - 1,))
    connection.execute("DELETE FROM chunks WHERE number >= ?", (number,))
    for step, change in enumerate(update.changes, update.first):
        for kind, encoding, items, data in chunks_of(change):
            row = number, step, kind, encoding, checksum(number, step, kind, encoding, items, data), items, data
            connection.execute("INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?, ?)", row)
            number += 1
        first_chunks.append(number)
        for name in change.assets():
            _write_asset(connection, name, update.assets)
    state = State(update.head, update.next_id, number - 1, secrets.randbits(63))
    connection.execute(
        "UPDATE state SET (head, next_id, chunks, token, checksum) = (?, ?, ?, ?, ?)", (*state, state.checksum())
    )
    return state.token


def _write_asset(connection: sqlite3.Connection, name: str, assets: Assets) -> None:
    if connection.execute("SELECT 1 FROM assets WHERE name = ?", (name,)).fetchall():
        return
    try:
        data = assets.read(name)
    except InkplaneError as error:  # that must not keep the rest from being rescued
        warnings.warn(f"{error}; it was not copied", InkplaneWarning, stacklevel=1)
        data = b""
    connection.execute("INSERT INTO assets VALUES (?, ?)", (name, data))


def _close(connection: sqlite3.Connection, assets: AssetFile, claim: Claim) -> None:
    if os.getpid() == claim.process:
        connection.close()
        assets.release()
    claim.release()
