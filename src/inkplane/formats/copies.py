"""What a document shows now, as a document for inkplane or Xournal++."""

import warnings
from pathlib import Path

from inkplane.canvas.document import Document, document_of, history_of
from inkplane.canvas.records import ERASES
from inkplane.canvas.snapshot import drop_removed_pdf_pages, snapshot
from inkplane.errors import InkplaneWarning
from inkplane.files import PathLike
from inkplane.formats.xournal.writer import write_xournal
from inkplane.picture.color import Color


def write_copy(document: Document, path: PathLike, background: Color | None) -> None:
    """The suffix says which. Warns of what the copy cannot hold, or cannot lose."""
    history = snapshot(history_of(document))
    with document_of(history) as copy:
        if background is not None:
            copy.background = background
        if Path(path).suffix.lower() == ".xopp":
            remark = write_xournal(history, Path(path))
        else:
            drop_removed_pdf_pages(history)
            copy.save_as(path, overwrite=True)
            has_erasers = (history.table.records["flags"] & ERASES).any()
            remark = "soft erasers, and erasers on soft ink, stay in the copy, with the ink that they only partly hide"
            remark = remark if has_erasers else ""
    if remark:
        warnings.warn(f"{path}: {remark}", InkplaneWarning, stacklevel=3)
