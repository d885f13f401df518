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

from inkplane.document.model.history import History
from inkplane.document.storage.asset_file import AssetFile
from inkplane.document.storage.chunks import Change, as_change, chunks_of
from inkplane.document.storage.claim import IN_USE, Claim, identity
from inkplane.document.storage.reader import MAYBE_COPIED, Reading, read
from inkplane.document.storage.schema import ADDED_IN, TABLES, VERSION, State, checksum, connect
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
    undone: int  # how many of the history's `undone` there are
    history: History  # for those and its assets, which never change; and to be rescued, should saving fail


def update_of(history: History, first: int) -> Update:
    """Give what a file must be told of the steps from `first` on. Another thread may then write it."""
    changes = [Change(step, history.table.stored(step.start, step.end)) for step in history.steps[first:]]
    return Update(first, changes, history.head, history.next_id, len(history.undone), history)


def check_no_writer(path: Path) -> None:
    """Raise an error if another process is writing the file.

    Outside Linux, only SQLite's own lock tells of another process.
    """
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
    """Give all that can be had from a document's file, which is left as it is. Raises InkplaneError."""
    with _faults(path), closing(connect(path)) as connection:
        connection.execute("BEGIN")
        return read(connection, path, with_assets=True)


def write_file(path: Path, history: History, token: int, is_rescue: bool = False) -> list[int]:
    """Write a history to a file, which appears whole, in the place of any other, or not at all.

    It gives the first chunk of each step. An asset that cannot be read is an InkplaneError, unless `is_rescue`.
    """
    first_chunks = [1]
    _check_length(path)
    with _faults(path), replacing_path(path) as draft, closing(connect(draft, create=True)) as connection:
        connection.executescript(f"PRAGMA journal_mode = OFF; PRAGMA fullfsync = ON; {TABLES}")
        connection.execute("BEGIN")
        _write(connection, update_of(history, 0), first_chunks, token, is_rescue)
        connection.execute("COMMIT")
        for suffix in ("-journal", "-wal", "-shm"):  # the old file's would be rolled into the new one
            with suppress(FileNotFoundError):
                os.unlink(f"{os.path.realpath(path)}{suffix}")
    return first_chunks


def tables_left_out(history: History) -> str:
    """Give what to tell the user when a history with `unknown_tables` is written to a new file."""
    names = ", ".join(f"{name!r:.60}" for name in history.unknown_tables[:10])
    return f"tables that inkplane does not know are not copied: {names}"


def token_of(path: Path) -> int | None:
    """Give the token of the last commit to a document's file; None if it is no such file."""
    with suppress(sqlite3.Error, TypeError, ValueError), closing(connect(path)) as connection:
        return int(connection.execute("SELECT token FROM state").fetchone()[0])
    return None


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
    def open(cls, path: Path) -> tuple["Store", Reading]:
        """Claim a file and read it. Raises InkplaneError if it is in use, damaged or no document."""
        store = cls(path)
        try:
            with _faults(path):
                store._connection.execute("BEGIN")
                reading = read(store._connection, path, with_assets=False)
                history, store._first_chunks, store._token, damage, _ = reading
                if damage:
                    raise Unreadable(f"{damage}; it was left as it is, and ip.load can salvage the rest")
                store._connection.execute("ROLLBACK")
                store._start_writing()
        except BaseException:
            store.close()
            raise
        history.assets.fetch = store._assets.fetch
        return store, reading

    @classmethod
    def create(cls, path: Path, history: History, is_rescue: bool = False) -> "Store":
        """Write a history to a file as `write_file` does, and claim it."""
        if history.unknown_tables:
            warnings.warn(f"{path}: {tables_left_out(history)}", InkplaneWarning, stacklevel=3)
        first_chunks = write_file(path, history, token := secrets.randbits(63), is_rescue)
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
                _write(connection, update, self._first_chunks, token := secrets.randbits(63))
                connection.execute("COMMIT")
                self._token = token
                self._empty_the_log()
            except BaseException:
                self._first_chunks[update.first :] = kept
                raise
            finally:
                with suppress(sqlite3.Error):
                    self._hold()

    def _empty_the_log(self) -> None:
        """Another tool may have left the file in WAL mode, where a commit lies in a second file until it is moved."""
        connection = self._connection
        if connection.execute("PRAGMA journal_mode").fetchone() != ("wal",):
            return
        if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise Unreadable("is being read by another program, which keeps changes from reaching it")
        # The mode cannot be left while another connection is open, and then the next commit tries again.
        with suppress(sqlite3.OperationalError), self._impatient():
            connection.execute("PRAGMA journal_mode = DELETE")

    @contextmanager
    def _impatient(self) -> Iterator[None]:
        (patience,) = self._connection.execute("PRAGMA busy_timeout").fetchone()
        self._connection.execute("PRAGMA busy_timeout = 0")
        try:
            yield
        finally:
            self._connection.execute(f"PRAGMA busy_timeout = {patience}")

    def _start_writing(self) -> None:
        self._connection.executescript(
            "PRAGMA writable_schema = OFF; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;"
        )
        try:
            with self._impatient():
                self._hold()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise Unreadable(IN_USE) from None
            raise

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


def _write(
    connection: sqlite3.Connection, update: Update, first_chunks: list[int], token: int, is_rescue: bool = False
) -> None:
    """Brings `first_chunks` up to date."""
    del first_chunks[update.first + 1 :]
    (version,), assets = connection.execute("PRAGMA user_version").fetchone(), set[str]()
    if update.changes and version < VERSION:
        for newer in range(version + 1, VERSION + 1):
            connection.execute(ADDED_IN[newer])
        connection.execute(f"PRAGMA user_version = {VERSION}")
    # The undo that ended these steps may be part of this very update.
    connection.execute("UPDATE state SET head = min(head, ?)", (update.first - 1,))
    connection.execute("DELETE FROM chunks WHERE number >= ?", (first_chunks[-1],))
    for step, change in enumerate(update.changes, update.first):
        first_chunks.append(_write_chunks(connection, "chunks", first_chunks[-1], step, change))
        assets |= change.assets()
    if update.changes and update.undone:
        last = connection.execute("SELECT number, step FROM undone ORDER BY number DESC LIMIT 1").fetchone()
        number, written = (last[0] + 1, last[1] + 1) if last else (1, 0)
        for step, change in enumerate(map(as_change, update.history.undone[written : update.undone]), written):
            number = _write_chunks(connection, "undone", number, step, change)
            assets |= change.assets()
    for name in sorted(assets):
        _write_asset(connection, name, update.history, is_rescue)
    state = State(update.head, update.next_id, first_chunks[-1] - 1, token)
    connection.execute(
        "UPDATE state SET (head, next_id, chunks, token, checksum) = (?, ?, ?, ?, ?)", (*state, state.checksum())
    )


def _write_chunks(connection: sqlite3.Connection, table: str, number: int, step: int, change: Change) -> int:
    """From `number` on. Gives the number for the next."""
    for kind, encoding, items, data in chunks_of(change):
        row = number, step, kind, encoding, checksum(number, step, kind, encoding, items, data), items, data
        connection.execute(f"INSERT INTO {table} VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        number += 1
    return number


def _write_asset(connection: sqlite3.Connection, name: str, history: History, is_rescue: bool) -> None:
    if connection.execute("SELECT 1 FROM assets WHERE name = ?", (name,)).fetchall():
        return
    try:
        data = history.assets.read(name)
    except InkplaneError as error:
        if not is_rescue:
            raise
        warnings.warn(f"{error}; it was not copied", InkplaneWarning, stacklevel=1)
        data = b""
    connection.execute("INSERT INTO assets VALUES (?, ?)", (name, data))


def _close(connection: sqlite3.Connection, assets: AssetFile, claim: Claim) -> None:
    if os.getpid() == claim.process:
        connection.close()
        assets.release()
    claim.release()
