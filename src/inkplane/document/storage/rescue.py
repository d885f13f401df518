"""The last resort for work that cannot be saved when the program ends: a copy in the user's data folder."""

import logging
import tempfile
from datetime import datetime
from pathlib import Path

import platformdirs

from inkplane.document.model.history import History
from inkplane.document.storage.store import Store
from inkplane.errors import InkplaneError, printable
from inkplane.files import faults_named, free_name

_PATIENCE = 5  # seconds to wait for a thread that is in the middle of an edit


def data_folder() -> Path:
    """Give where the user's unnamed and rescued drawings are kept. It may not exist yet."""
    return platformdirs.user_data_path("inkplane", appauthor=False)


def rescue_copies() -> list[Path]:
    """Give the rescue copies that lie in the data folder."""
    return sorted(data_folder().glob("* (rescued *).inkplane"))


def rescue(history: History, path: Path, cause: InkplaneError) -> None:
    """Write a history that could not be saved to `path` somewhere else, and log where; or that it is lost."""
    stem, log = f"{path.stem[:50]} (rescued {datetime.now():%Y-%m-%d %Hh%M})", logging.getLogger("inkplane")
    is_locked = history.lock.acquire(timeout=_PATIENCE)  # finished steps are sound even without it
    try:
        for find_folder in (data_folder, lambda: Path(tempfile.mkdtemp(prefix="inkplane-"))):
            try:
                with faults_named("the rescue copy"):
                    (folder := find_folder()).mkdir(parents=True, exist_ok=True)
                    copy = free_name(folder, stem, ".inkplane")
                Store.create(copy, history, is_rescue=True).close()
            except InkplaneError as error:
                failure = error
            else:
                log.error("inkplane: %s. The work was rescued to %s", cause, printable(str(copy)))
                return
        log.error("inkplane: %s. The changes since the last save are lost, since this failed too: %s", cause, failure)
    finally:
        if is_locked:
            history.lock.release()
