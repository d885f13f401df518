"""Committing every change on another thread, so that the caller never waits for the disk."""

import atexit
import logging
import os
import threading
import weakref
from collections.abc import Callable

from inkplane.document.model.history import History
from inkplane.document.storage.rescue import rescue
from inkplane.document.storage.store import Store, Update
from inkplane.errors import InkplaneError
from inkplane.interrupt import on_termination, uninterrupted

_open: weakref.WeakSet["Autosave"] = weakref.WeakSet()
_failing: set["Autosave"] = set()  # so that work which is not saved outlives its document


class Autosave:
    """The thread lives only while there is something to write. It is no daemon, so Python waits for it at exit."""

    def __init__(self, store: Store, history: History) -> None:
        self.store = store
        self.error: InkplaneError | None = None  # why the last try failed; the next change tries again
        self.on_change: Callable[[], object] = lambda: None  # when saving fails or recovers, on the saving thread
        self._pending: Update | None = None
        self._writing = False
        self._state = threading.Condition()
        self._history, self._process = weakref.ref(history), os.getpid()
        self._stop_watching = weakref.finalize(self, on_termination(_finish_all))
        self._stop_watching.atexit = False
        _open.add(self)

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

    def close(self) -> None:
        """Let go of the file, and give up whatever has not reached it."""
        with self._state:
            self._state.wait_for(lambda: not self._writing)
            self._pending = None
        _open.discard(self)
        _failing.discard(self)
        self._stop_watching()
        self.store.close()

    def _finish(self) -> None:
        """For a program that is ending: try once more what is not saved, and if that fails, rescue it."""
        self.on_change = lambda: None
        with self._state:
            self._state.wait_for(lambda: not self._writing)
            self._writing = True
        self._write()
        if self.error and (history := self._history()):
            self.close()
            rescue(history, self.store.path, self.error)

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
                    _failing.add(self)
                    self._stop()
                self.on_change()
                return
            had_failed, self.error = self.error, None
            if had_failed:
                _failing.discard(self)
                self.on_change()

    def _stop(self) -> None:
        self._writing = False
        self._state.notify_all()


@atexit.register
def _finish_all() -> None:
    for autosave in list(_open):
        if autosave._process == os.getpid():
            autosave._finish()


def _merged(earlier: Update | None, later: Update | None) -> Update | None:
    if not (earlier and later) or later.first <= earlier.first:
        return later or earlier
    earlier.changes[later.first - earlier.first :] = later.changes
    return later._replace(first=earlier.first, changes=earlier.changes)
