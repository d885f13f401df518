"""Committing every change on another thread, so that the caller never waits for the disk."""

import logging
import threading
from collections.abc import Callable

from inkplane.canvas.store import Store, Update
from inkplane.errors import InkplaneError
from inkplane.interrupt import uninterrupted


class Autosave:
    """The thread lives only while there is something to write. It is no daemon, so Python waits for it at exit."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.error: InkplaneError | None = None  # why the last try failed; the next change tries again
        self.on_change: Callable[[], object] = lambda: None  # when saving fails or recovers, on the saving thread
        self._pending: Update | None = None
        self._writing = False
        self._state = threading.Condition()

    def request(self, update: Update | None) -> None:
        """Merge an update into those that wait, and start writing them. With None, only try those again."""
        with self._state:
            self._pending = _merged(self._pending, update)
            if self._writing or not self._pending:
                return
            self._writing = True
        try:
            threading.Thread(target=self._write, name="inkplane autosave", daemon=False).start()
        except RuntimeError:  # out of threads, or exiting
            self._write()

    def wait(self) -> None:
        """Wait until nothing is being written. `error` then also tells of a file gone since the last commit."""
        with self._state:
            self._state.wait_for(lambda: not self._writing)
            if not self._pending:
                try:
                    self.store.check()
                    self.error = None
                except InkplaneError as error:
                    self.error = error

    def flush(self) -> None:
        """Wait until every update is on disk, trying a failed one once more; or raise InkplaneError."""
        self.wait()
        with uninterrupted():
            self.request(None)
        self.wait()
        if self.error:
            raise InkplaneError(f"{self.error}. The work is still in memory: save_as can rescue it")

    def _write(self) -> None:
        while True:
            with self._state:
                update, self._pending = self._pending, None
                if not update:
                    self._stop()
                    return
            try:
                self.store.commit(update)
            except Exception as error:
                if not self.error:
                    logging.getLogger("inkplane").error("inkplane: changes are not being saved: %s", error)
                with self._state:
                    self.error = InkplaneError(str(error) or repr(error))
                    self._pending = _merged(update, self._pending)
                    self._stop()
                self.on_change()
                return
            had_failed, self.error = self.error, None
            if had_failed:
                self.on_change()

    def _stop(self) -> None:
        self._writing = False
        self._state.notify_all()


def _merged(earlier: Update | None, later: Update | None) -> Update | None:
    if not (earlier and later) or later.first <= earlier.first:
        return later or earlier
    earlier.changes[later.first - earlier.first :] = later.changes
    return later._replace(first=earlier.first, changes=earlier.changes)
