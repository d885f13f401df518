"""Open any readable drawing, by its content and never by its name."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path

from inkplane.document.document import Document, document_of
from inkplane.document.kinds.text import Text, missing_fonts
from inkplane.document.model.history import new_history
from inkplane.document.model.items import joined
from inkplane.document.model.layout import MAX_NAME, LayerState, Layout, Paper
from inkplane.document.pages import add_pages
from inkplane.document.storage.claim import is_claimed
from inkplane.document.storage.schema import SQLITE_MAGIC
from inkplane.document.storage.store import read_file
from inkplane.errors import InkplaneWarning, Unreadable
from inkplane.files import PathLike, faults_named
from inkplane.formats.foreign import milton
from inkplane.formats.foreign.drawing import ForeignDrawing, counted
from inkplane.formats.foreign.xournal.reader import read_xournal
from inkplane.formats.foreign.xournal.unpack import GZIP_MAGIC, ZIP_MAGIC
from inkplane.inputs.color import one_color

_MOST_REMARKS = 5


def load(path: PathLike, *, allow: PathLike | Iterable[PathLike] = ()) -> Document:
    """Give an editable copy, in memory, of the inkplane, Milton or Xournal++ drawing at `path`.

    One InkplaneWarning counts what cannot be shown, and says if the file is cut off or damaged. Backgrounds that a
    notebook names are read only from its own folder, from the folders in `allow`, and from below those.
    """
    document, notes = load_with_notes(path, [allow] if isinstance(allow, str | os.PathLike) else allow)
    for note in notes:
        warnings.warn(f"{os.fspath(path)}: {note}", InkplaneWarning, stacklevel=2)
    return document


def load_with_notes(path: PathLike, allowed: Iterable[PathLike] = ()) -> tuple[Document, list[str]]:
    """Load as `load` does, but give what that warns of with the document."""
    name = os.fspath(path)
    if drawing := _read_foreign(name, [Path(folder) for folder in allowed]):
        return _convert(drawing, name), list(filter(None, [_losses(drawing)]))
    history, _, _, damage, notes = read_file(Path(name))
    if damage:
        notes = [*notes, f"the file {damage}; kept {counted(len(history.present()), 'item')}"]
    return document_of(history, name, is_salvaged=bool(damage)), notes


def _read_foreign(path: str, allowed: list[Path]) -> ForeignDrawing | None:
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
                return read_xournal(file, Path(path), allowed)
            raise Unreadable("is not a Milton or Xournal++ drawing, nor an inkplane document")


def _convert(drawing: ForeignDrawing, source: str) -> Document:
    layers = [
        LayerState(index, layer.name[:MAX_NAME], layer.visible, float(layer.opacity), layer.blur)
        for index, layer in enumerate(drawing.layers)
    ]
    layout = Layout(Paper(one_color(drawing.background)), tuple(layers) or Layout().layers)
    history = new_history(layout, drawing.assets)
    with history.editing():
        add_pages(history, drawing.pages)
        for layer, foreign in zip(layers, drawing.layers, strict=True):
            history.add(joined(foreign.items), layer.id)
    history.forget()
    return document_of(history, source)


def _losses(drawing: ForeignDrawing) -> str:
    parts, items = [], [each for layer in drawing.layers for each in layer.items]
    if drawing.damage:
        kept = counted(sum(len(each.records) for each in items), "item")
        parts.append(f"the file {drawing.damage}; kept the {kept} before that")
    if left_out := +drawing.left_out:
        parts.append("left out " + ", ".join(counted(count, thing) for thing, count in left_out.items()))
    if fonts := missing_fonts([look for each in items for look in each.looks if isinstance(look, Text)]):
        parts.append("the default font stands in for " + ", ".join(f"{font!r:.60}" for font in fonts[:_MOST_REMARKS]))
    return "; ".join(parts + drawing.remarks[:_MOST_REMARKS])
