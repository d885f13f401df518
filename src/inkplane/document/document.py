"""The document: paper, pages and a stack of layers, with their whole history."""

import operator
import os
import secrets
import warnings
import weakref
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Self, cast

from numpy.typing import ArrayLike

from inkplane.document import editing, page_order, pages
from inkplane.document.find import find
from inkplane.document.item_info import Item, item_at
from inkplane.document.layer import Layer, check_name
from inkplane.document.model.history import History, new_history
from inkplane.document.model.layout import LayerState, Layout, Page, check_layer_count
from inkplane.document.model.records import STROKE, kinds_of
from inkplane.document.model.ruling import check_ruling
from inkplane.document.search import search
from inkplane.document.storage.autosave import Autosave
from inkplane.document.storage.pickling import history_from, state_of
from inkplane.document.storage.store import Store, check_no_writer, update_of
from inkplane.document.view.rasters import Rasters, sight_of
from inkplane.document.view.scene import add_scene
from inkplane.errors import InkplaneError, InkplaneWarning
from inkplane.files import PathLike, faults_named, is_same_file
from inkplane.images.image import Image
from inkplane.inputs.arguments import Array, Bounds, flag
from inkplane.inputs.color import Color, Colors, Rgba, one_color
from inkplane.items.strokes import Strokes
from inkplane.items.view import View, box_under
from inkplane.picture.picture import Documentary, Picture
from inkplane.surface.access import show_only
from inkplane.surface.encode import png_bytes
from inkplane.surface.surface import Surface

_DENSEST_SCREEN = 2  # device pixels to a unit, which `add_to` is not told
_SOFT_EDGE = 16  # units of the surface: a device pixel, at a surface scale as low as 1/16


class Document(Documentary):
    """Opens or creates the file at `path`, in which every change then saves itself. With no path, it is in memory.

    Every call that changes it is one undo step. A call that raises changes nothing.
    """

    def __init__(self, path: PathLike | None = None) -> None:
        self._layers: weakref.WeakValueDictionary[int, Layer] = weakref.WeakValueDictionary()
        self._history = new_history(Layout())
        self._autosave: Autosave | None = None
        self._source: PathLike | None = None  # the file that `ip.load` copied
        self._is_salvaged = False  # from a damaged file
        self._identities = [secrets.token_bytes(16)]  # see `identities_of`
        if path is None:
            return
        with faults_named(path):
            is_new = not os.path.exists(path) or not os.path.getsize(path)
        if is_new:
            self._save_to(Store.create(Path(path), self._history))
        else:
            for note in self._open(Path(path)):
                warnings.warn(f"{os.fspath(path)}: {note}", InkplaneWarning, stacklevel=2)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Layers.

    @property
    def layers(self) -> list[Layer]:
        """The layers, bottom first."""
        with self._history.lock:
            return [self._layer(state.id) for state in self._history.layout.layers]

    def add_layer(self, name: str | None = None) -> Layer:
        """Put a new layer on top, with this `name` or a numbered one, and give it."""
        history = self._history
        with history.editing():
            layers = history.layout.layers
            check_layer_count(len(layers) + 1)
            new = LayerState(history.take_number(), f"Layer {len(layers) + 1}" if name is None else check_name(name))
            history.set_layout(history.layout._replace(layers=(*layers, new)))
            return self._layer(new.id)

    def remove_layer(self, layer: Layer) -> None:
        """Take out a layer and its items."""
        self._place_layer(layer, None)

    def move_layer(self, layer: Layer, index: int) -> None:
        """Make `doc.layers[index]` this layer."""
        self._place_layer(layer, operator.index(index))

    # Paper.

    @property
    def background(self) -> Rgba:
        """The paper's color. `ip.render` and `ip.export` add it; drawing on a surface does not."""
        return self._history.layout.paper.background

    @background.setter
    def background(self, color: Color) -> None:
        self._change_paper(background=one_color(color, "background"))

    @property
    def ruling(self) -> str | None:
        """The ruling of the endless paper: None, "lines", "grid" or "dots"."""
        return self._history.layout.paper.ruling

    @ruling.setter
    def ruling(self, ruling: str | None) -> None:
        self._change_paper(ruling=check_ruling(ruling))

    @property
    def pages(self) -> list[Page]:
        """The frames on the canvas, in their order. Each has a `.box`, a `.color` and a `.ruling`."""
        return list(self._history.layout.pages)

    def add_page(
        self,
        box: ArrayLike,
        *,
        color: Color | None = None,
        ruling: str | None = None,
        image: PathLike | bytes | Image | None = None,
    ) -> Page:
        """Add a page in `box`, (left, top, right, bottom), behind all layers, and give it.

        With no `color` the background shows. `ruling` is "lines", "grid" or "dots", and `image` is stretched over it.
        """
        return pages.add_page(self._history, box, color, ruling, image)

    def add_pdf(self, path: PathLike) -> list[Page]:
        """Add a page for each of the PDF at `path`, below all that is there. The document keeps a copy of the file."""
        return pages.add_pdf(self._history, path)

    def insert_page(self, index: int, *, like: Page | None = None) -> Page:
        """Make `doc.pages[index]` a blank page, shaped and ruled as `like` or its neighbour. Later pages make room."""
        return page_order.insert_page(self._history, index, like)

    def move_page(self, page: Page, index: int) -> None:
        """Make `doc.pages[index]` this page. An item goes with the page that has most of it."""
        page_order.move_page(self._history, page, index)

    def remove_page(self, page: Page, *, items: bool = False) -> None:
        """Take out a page. With `items` what is drawn on it goes too, and later pages close up; otherwise all stays."""
        (page_order.remove_with_items if flag(items, "items") else pages.remove_page)(self._history, page)

    # Items.

    @property
    def bounds(self) -> Bounds | None:
        """(left, top, right, bottom) of all that shows, but for erasers and blank paper; None when empty."""
        with self._history.lock:
            return self._history.bounds()

    def get(self, ids: ArrayLike) -> Strokes:
        """Give copies of the strokes with these `ids`: `.points`, `.widths`, `.offsets`, `.colors` and `.erase`."""
        with self._history.lock:
            table, rows = self._history.table, editing.rows_of(self._history, ids)
            if len(others := rows[kinds_of(table.records[rows]) != STROKE]):
                raise ValueError(f"ids: {table.ids_of(others)[0]} is no stroke; `item` gives any kind")
            return table.strokes(rows)

    def item(self, id: int) -> Item:
        """Give a copy of the item with this `id`: its `.kind`, `.bounds`, `.color`, and what it was made with."""
        with self._history.lock:
            if len(rows := editing.rows_of(self._history, id)) != 1:
                raise ValueError(f"id must be one id, not {len(rows)}")
            return item_at(self._history, int(rows[0]))

    def find(
        self,
        point: ArrayLike | None = None,
        *,
        radius: float = 0,
        region: ArrayLike | None = None,
        lasso: ArrayLike | None = None,
        layer: Layer | None = None,
        kinds: str | Iterable[str] = "stroke",
    ) -> Array:
        """Give the ids, bottom first, of the items that pass every test given, in `layer` or else the visible layers.

        Ink must come within `radius` of `point`, and of `region`. All points must lie in `lasso`, (P, 2).
        `kinds` is "stroke", "fill", "text" or "image", several of those, or "all".
        """
        with self._history.lock:
            layers = self._history.visible_layers() if layer is None else [self._state_of(layer)]
            return find(self._history, layers, point, radius, region, lasso, kinds)

    def search(self, text: str) -> Array:
        """Give the boxes, (N, 4), of `text` in visible typed text and in PDFs, in any case and in reading order."""
        return search(self._history, text)

    def transform(
        self,
        ids: ArrayLike,
        *,
        offset: ArrayLike = (0, 0),
        scale: float = 1,
        about: ArrayLike = (0, 0),
        angle: float = 0,
    ) -> None:
        """Move the items with these `ids`, which they keep.

        They grow by `scale`, their widths too, and turn by `angle` degrees, about the point `about`. Then they move by
        `offset`.
        """
        editing.transform(self._history, ids, offset, scale, about, angle)

    def recolor(self, ids: ArrayLike, color: Colors) -> None:
        """Give the items with these `ids` one `color`, or one each. Images are passed over."""
        editing.recolor(self._history, ids, color)

    def update(self, ids: ArrayLike, *, text: str | None = None, width: ArrayLike | None = None) -> None:
        """Give the texts among `ids` a new `text`, and the strokes a new `width` at their widest."""
        editing.update(self._history, ids, text, width)

    def delete(self, ids: ArrayLike) -> None:
        """Take out the items with these `ids`."""
        editing.delete(self._history, ids)

    def add_to(self, picture: Picture, view: View, size: tuple[int, int]) -> None:
        """Add to `picture` what `view` shows on a surface of `size`: the ruling, the pages and the visible layers.

        The background is left out.
        """
        margin = _SOFT_EDGE
        box = box_under(view, (-margin, -margin, size[0] + margin, size[1] + margin), size)
        add_scene(self._history, picture, sight_of(view, size, box, _DENSEST_SCREEN, Rasters()))

    # History.

    def edit(self) -> AbstractContextManager[None]:
        """Make all changes in the `with` block one undo step, and save them together. If it raises, none is made."""
        return self._history.editing(is_change=False)

    def undo(self) -> bool:
        """Take back the last step. False if there is nothing to undo."""
        return self._history.move_head(forward=False)

    def redo(self) -> bool:
        """Make the last undone step again. False if there is nothing to redo."""
        return self._history.move_head(forward=True)

    def recover(self) -> Array:
        """Bring back, as one step, what was undone and can no longer be redone, and give its new ids.

        Each call goes further back. With nothing left it gives no ids, and changes nothing.
        """
        return self._history.recover()

    # The file.

    @property
    def path(self) -> Path | None:
        """The file that changes go to."""
        return self._autosave.store.path if self._autosave else None

    @property
    def save_error(self) -> InkplaneError | None:
        """Why changes are not reaching the file, if they are not. It does not wait, as `flush` does."""
        return self._autosave.error if self._autosave else None

    def flush(self) -> None:
        """Wait until every finished change is on disk, or raise InkplaneError."""
        if self._autosave:
            self._autosave.flush()

    def close(self) -> None:
        """Flush, and let go of the file. If that fails the document stays open, so that `save_as` can rescue it."""
        with self._history.lock:
            self._history.check_not_editing("close")
            self.flush()
            self._history.closed = True
            if self._autosave:
                self._autosave.close()

    def save_as(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write the document and its history to a new file at `path`, and go on in that one.

        A file that is there is replaced only with `overwrite`.
        """
        with self._history.lock:
            self._history.check_not_editing("save_as")
            old = self._autosave
            if old:
                old.wait()
            if os.path.lexists(path) and not overwrite:
                raise InkplaneError(f"{os.fspath(path)}: the file exists; pass overwrite=True to replace it")
            if old and old.store.is_at(Path(path)):
                if not old.error:
                    return
                if os.name == "nt":  # which cannot replace an open file
                    old.store.close()
            elif os.path.isfile(path):
                check_no_writer(Path(path))
            is_rescue = self._is_salvaged or bool(old and old.error)
            self._save_to(Store.create(Path(path), self._history, is_rescue))
            self._history.closed = False
            if old:
                old.close()

    def __getstate__(self) -> tuple[Any, ...]:
        """A copy is in memory, whatever this one is."""
        with self._history.lock:
            self._history.check_not_editing("pickle")
            return state_of(self._history)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        Document.__init__(self)
        self._history = history_from(state)

    def _repr_png_(self) -> bytes:
        size = 800, 600
        view = View.fit(self.bounds or (0, 0, *size), size)
        return png_bytes(show_only(Surface(*size), self, view, self.background).pixels())

    def _open(self, path: Path) -> list[str]:
        store, reading = Store.open(path)
        self._history = reading.history
        self._save_to(store)
        return reading.notes

    def _save_to(self, store: Store) -> None:
        history, autosave = weakref.ref(self._history), Autosave(store, self._history)
        self._autosave = autosave
        self._history.on_step = lambda first: autosave.request(update_of(cast(History, history()), first))

    def _change_paper(self, **changes: Any) -> None:
        history = self._history
        with history.editing():
            history.set_layout(history.layout._replace(paper=history.layout.paper._replace(**changes)))

    def _layer(self, id: int) -> Layer:
        return self._layers.setdefault(id, Layer(self._history, id, self))

    def _state_of(self, layer: Layer) -> LayerState:
        if not isinstance(layer, Layer) or layer._history is not self._history:
            raise ValueError(f"layer must be one of this document's layers, not {layer!r:.60}")
        return layer._state()

    def _place_layer(self, layer: Layer, index: int | None) -> None:
        history = self._history
        with history.editing():
            state, layers = self._state_of(layer), list(history.layout.layers)
            if index is not None and not -len(layers) <= index < len(layers):
                raise ValueError(f"index must be from 0 to {len(layers) - 1}, not {index}")
            layers.remove(state)
            if index is not None:
                layers.insert(index % (len(layers) + 1), state)
            history.set_layout(history.layout._replace(layers=tuple(layers)))


def document_of(history: History, source: PathLike | None = None, is_salvaged: bool = False) -> Document:
    """Give a document in memory that takes over a history, which may have been read from the file `source`."""
    document = Document()
    document._history, document._source = history, source and os.path.abspath(source)
    document._is_salvaged = is_salvaged
    return document


def open_with_notes(path: Path) -> tuple[Document, list[str]]:
    """Open a file that holds a document, and give that with what `Document(path)` would warn of."""
    document = Document()
    return document, document._open(path)


def history_of(document: Document) -> History:
    """Give its items and steps, not a copy. Hold their `lock` while another thread may edit."""
    return document._history


def watch_saving(document: Document, on_change: Callable[[], object]) -> None:
    """Until it goes on in another file, have the saving thread call that whenever `save_error` changes."""
    if document._autosave:
        document._autosave.on_change = on_change


def abandon(document: Document) -> None:
    """Close a document whose saving has failed, at the user's wish: what is not saved is not rescued either."""
    document._history.closed = True
    if document._autosave:
        document._autosave.close()


def identities_of(document: Document) -> list[bytes]:
    """Give all that this document has been known by, the present one last, so that its exports can be told from
    others'.

    One with a file is known by that and by when it was begun, and so by every process alike.
    """
    if file := document.path or document._source:
        begun = next((step.time for step in document._history.steps if step.time), None)
        own = os.fsencode(os.path.realpath(file)) + f"\0{begun!r}".encode()
        document._identities = [*[each for each in document._identities if each != own], own]
    return document._identities


def comes_from(document: Document, path: PathLike) -> bool:
    """Is this the file that it saves to, or the one that it was copied from?"""
    return any(source and is_same_file(source, path) for source in (document.path, document._source))
