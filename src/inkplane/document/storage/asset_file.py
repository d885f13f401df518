"""Reading a document's assets from its file, long after it was opened."""

import os
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

from inkplane.document.storage.schema import connect


class AssetFile:
    """Until `release`, assets can be read even if the file is moved or deleted; after that, by its name."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock, self._process = path, threading.Lock(), os.getpid()
        self._held: sqlite3.Connection | None = connect(path)

    def fetch(self, name: str) -> bytes | None:
        """Give the bytes of the asset of this name, unchecked; None if it is missing or the file cannot be read."""
        try:
            if os.getpid() == self._process:
                with self._lock:
                    if self._held:
                        return fetch_asset(self._held, name)
            with closing(connect(self._path)) as connection:
                return fetch_asset(connection, name)
        except sqlite3.Error:
            return None

    def release(self) -> None:
        """Close the file, if it is held open."""
        with self._lock:
            if self._held:
                self._held.close()
            self._held = None


def fetch_asset(connection: sqlite3.Connection, name: str) -> bytes | None:
    """Give the bytes stored under this name, unchecked; None if there are none."""
    rows = connection.execute("SELECT data FROM assets WHERE name = ? AND typeof(data) = 'blob'", (name,)).fetchall()
    return rows[0][0] if rows else None
