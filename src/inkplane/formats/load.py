"""Open any readable drawing, by its content and never by its name."""

import os
import warnings
from pathlib import Path

from inkplane.canvas.claim import is_claimed
from inkplane.canvas.document import Document, document_of
from inkplane.canvas.history import new_history
from inkplane.canvas.layout import MAX_NAME, LayerState, Layout, Paper
from inkplane.canvas.schema import SQLITE_MAGIC
from inkplane.canvas.store import read_file
from inkplane.errors import InkplaneWarning, Unreadable
from inkplane.files import PathLike, faults_named
from inkplane.formats import milton
from inkplane.formats.drawing import ForeignDrawing
from inkplane.formats.unpack import GZIP_MAGIC, ZIP_MAGIC
from inkplane.formats.xournal import read_xournal
from inkplane.picture.color import one_color


def load(path: PathLike) -> Document:
    """An editable copy, in memory, of an inkplane, Milton or Xournal++ drawing.

    One InkplaneWarning counts what cannot be shown, and says if the file is cut off or damaged.
    """
    name = os.fspath(path)
    drawing = _read_foreign(name)
    if drawing:
        document, losses = _convert(drawing, name), _losses(drawing)
    else:
        reading = read_file(Path(name))
        document, losses = document_of(reading.history, name), ""
        if reading.damage:
            losses = f"the file {reading.damage}; kept {_counted(len(reading.history.present()), 'item')}"
    if losses:
        warnings.warn(f"{name}: {losses}", InkplaneWarning, stacklevel=2)
    return document


def _read_foreign(path: str) -> ForeignDrawing | None:
    """None if it is ours."""
    with faults_named(path):
        if is_claimed(path):
            return None
        with open(path, "rb") as file:
            start = file.peek(1024)
            if not start:
                raise Unreadable("is empty")
            if start.startswith(SQLITE_MAGIC):
                return None
            if start.startswith(milton.MAGIC):
                return milton.read_milton(file)
            if start.startswith((GZIP_MAGIC, ZIP_MAGIC)) or b"<" in start:
                return read_xournal(file)
            raise Unreadable("is not a Milton or Xournal++ drawing, nor an inkplane document")


def _convert(drawing: ForeignDrawing, source: str) -> Document:
    layers = [
        LayerState(index, layer.name[:MAX_NAME], layer.visible, float(layer.opacity))
        for index, layer in enumerate(drawing.layers)
    ]
    layout = Layout(Paper(one_color(drawing.background)), tuple(layers) or Layout().layers)
    history = new_history(layout)
    document = document_of(history, source)
    for layer, foreign in zip(document.layers, drawing.layers, strict=False):
        points, widths, offsets, colors, erase = foreign.strokes
        if len(erase):
            layer.strokes(points, offsets, width=widths, color=colors, erase=erase)
    history.forget()
    return document


def _losses(drawing: ForeignDrawing) -> str:
    parts = []
    if drawing.damage:
        strokes = sum(len(layer.strokes.erase) for layer in drawing.layers)
        parts.append(f"the file {drawing.damage}; kept the {_counted(strokes, 'stroke')} before that")
    if left_out := +drawing.left_out:
        parts.append("left out " + ", ".join(_counted(count, thing) for thing, count in left_out.items()))
    return "; ".join(parts)


def _counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 's'}"
