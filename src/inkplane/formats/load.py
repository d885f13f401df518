"""Open any readable drawing, by its content and never by its name."""

import os
import warnings

from inkplane.canvas.document import Document
from inkplane.errors import InkplaneError, InkplaneWarning
from inkplane.files import PathLike, faults_named
from inkplane.formats import milton
from inkplane.formats.drawing import ForeignDrawing, Unreadable
from inkplane.formats.unpack import GZIP_MAGIC, ZIP_MAGIC
from inkplane.formats.xournal import read_xournal


def load(path: PathLike) -> Document:
    """An editable copy, in memory, of a Milton or Xournal++ drawing.

    One InkplaneWarning counts what cannot be shown, and says if the file is cut off or damaged.
    """
    name = os.fspath(path)
    try:
        drawing = _read(name)
    except Unreadable as cause:
        raise InkplaneError(f"{name}: the file {cause}") from None
    document = Document()
    document.background = drawing.background
    for index, foreign in enumerate(drawing.layers):
        layer = document.add_layer() if index else document.layers[0]
        layer.name, layer.visible, layer.opacity = foreign.name, foreign.visible, foreign.opacity
        points, widths, offsets, colors, erase = foreign.strokes
        layer.strokes(points, offsets, width=widths, color=colors, erase=erase)
    if losses := _losses(drawing):
        warnings.warn(f"{name}: {losses}", InkplaneWarning, stacklevel=2)
    return document


def _read(path: str) -> ForeignDrawing:
    with faults_named(path), open(path, "rb") as file:
        start = file.peek(1024)
        if not start:
            raise Unreadable("is empty")
        if start.startswith(milton.MAGIC):
            return milton.read_milton(file)
        if start.startswith((GZIP_MAGIC, ZIP_MAGIC)) or b"<" in start:
            return read_xournal(file)
        raise Unreadable("is not a Milton or Xournal++ drawing")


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
