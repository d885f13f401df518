"""Exporting in the background."""

import copy
import threading
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal

from inkplane.app.panels.look import Notice
from inkplane.document.document import Document, comes_from
from inkplane.formats.export import export_with_notes
from inkplane.formats.overwriting import is_made_from


class _Cancelled(Exception):
    pass


class ExportNotice(Notice):
    """Shown while an export runs. It works on a copy, so drawing goes on."""

    ended = Signal(str)
    _advanced = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._cancel = threading.Event()
        self._thread: threading.Thread | None = None
        self._advanced.connect(self.say)
        self.ended.connect(self.hide)

    @property
    def busy(self) -> bool:
        return bool(self._thread and self._thread.is_alive())

    def start(self, document: Document, path: Path, options: dict[str, Any], remark: str = "") -> None:
        """Begin an export with the keywords of `ip.export`. The user must have agreed to replace any file of that name.

        `ended` then gives what to tell the user, the remark included.
        """
        if comes_from(document, path):
            self.ended.emit(f"{path.name} is this drawing itself. Give the export another name.")
            return
        if is_made_from(document, path):
            self.ended.emit(f"This drawing was made from {path.name}. Give the export another name.")
            return
        self._cancel.clear()
        self._report(0)
        self._thread = threading.Thread(target=self._run, args=(copy.copy(document), path, options, remark))
        self._thread.start()

    def cancel(self) -> None:
        self._cancel.set()

    def cancel_and_wait(self) -> None:
        self.cancel()
        if self._thread:
            self._thread.join()

    def _report(self, share: float) -> None:
        if self._cancel.is_set():
            raise _Cancelled
        self._advanced.emit(f"Exporting: {share:.0%}. Shift+Esc cancels.")

    def _run(self, document: Document, path: Path, options: dict[str, Any], remark: str) -> None:
        try:
            notes = export_with_notes(document, path, progress=self._report, overwrite=True, **options)
            notes = [f"Note: {note}." for note in notes]
            self.ended.emit(" ".join([f"Exported {path.name}.", remark, *notes]).strip())
        except _Cancelled:
            self.ended.emit("The export was cancelled.")
        except Exception as error:  # nobody else would see it
            self.ended.emit(f"The export failed: {error}")
