"""The system's clipboard, and what is dropped on the window."""

import atexit
import re
import tempfile
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QMimeData
from PySide6.QtGui import QGuiApplication, QImage

from inkplane.app.board import Board
from inkplane.app.tools import editing
from inkplane.document.document import Document, history_of
from inkplane.errors import InkplaneError
from inkplane.formats.load import load
from inkplane.formats.render import render
from inkplane.inputs.arguments import Array
from inkplane.items.view import View
from inkplane.surface.encode import png_bytes

OURS = "application/x-inkplane"  # a document's file, whose units are pixels of the screen
_SVG = re.compile(r"\s*(<\?xml[^>]*>\s*)?<svg[\s>]")
_PICTURES = "image/svg+xml", "image/png", "image/jpeg"
_DETAIL, _MARGIN, _LARGEST_SIDE = 2, 8, 4096  # of the picture for other programs


def copy(board: Board) -> None:
    """Put the selection on the clipboard.

    For another board, the items. For other programs, a picture; or the words, if it is all text.
    """
    mime = QMimeData()
    with tempfile.TemporaryDirectory() as folder, editing.copy(board) as clipping:
        ids = clipping.find(kinds="all")
        if len(ids) == len(clipping.find(kinds="text")):
            texts = sorted(map(clipping.item, ids), key=lambda item: item.points[0, ::-1].tolist())
            mime.setText("\n".join(item.text or "" for item in texts))
        elif box := clipping.bounds:
            box, size = (padded := np.add(box, np.array([-1, -1, 1, 1]) * _MARGIN)), padded[2:] - padded[:2]
            pixels = np.ceil(size * min(_DETAIL, _LARGEST_SIDE / size.max())).astype(int).tolist()
            mime.setImageData(QImage.fromData(png_bytes(render(clipping, pixels, view=View.fit(box, pixels)))))
        clipping.save_as(path := Path(folder, "clipping"))
        clipping.close()
        mime.setData(OURS, path.read_bytes())
    QGuiApplication.clipboard().setMimeData(mime)
    if QGuiApplication.platformName() == "offscreen":  # whose clipboard outlives Python, and would then crash
        atexit.register(QGuiApplication.clipboard().clear)


def files_in(mime: QMimeData) -> list[Path]:
    """Give the local files that pasted or dropped data names."""
    return [Path(url.toLocalFile()) for url in mime.urls() if url.isLocalFile()]


def can_paste(mime: QMimeData) -> bool:
    """Say whether this data has items of ours, a picture or text."""
    return mime.hasFormat(OURS) or mime.hasImage() or mime.hasText() or any(map(mime.hasFormat, _PICTURES))


def paste(board: Board, mime: QMimeData, about: Array) -> None:
    """Paste items, a picture or words, centred on a point of the screen.

    Raises InkplaneError if they cannot be read.
    """
    try:
        if mime.hasFormat(OURS):
            editing.paste(board, _document_in(bytes(mime.data(OURS).data())), about)
        elif picture := _picture_in(mime):
            editing.paste_picture(board, picture, about)
        elif words := mime.text().strip():
            editing.paste_text(board, words.replace("\r\n", "\n"), about)
    except (ValueError, OSError) as error:
        raise InkplaneError(f"It cannot be pasted: {error}.") from None


def _picture_in(mime: QMimeData) -> bytes:
    if kind := next(filter(mime.hasFormat, _PICTURES), None):
        return bytes(mime.data(kind).data())
    if _SVG.match(mime.text()):
        return mime.text().encode()
    file = QBuffer()
    if mime.hasImage():
        mime.imageData().save(file, "PNG")
    return bytes(file.data().data())


def _document_in(data: bytes) -> Document:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "the clipboard")).write_bytes(data)
        history = history_of(document := load(path))
        for name in history.table.copies(history.present()).assets():  # while the file is still there
            history.assets.add(history.assets.read(name))
    return document
