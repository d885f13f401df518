"""The builder: the one way for other packages to add to a picture, or to read it."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array
from inkplane.items.columns import Counts, Items
from inkplane.items.contents import Contents
from inkplane.items.style import PLAIN, STANDARD_STYLES, Style
from inkplane.items.transform import Affine, nested
from inkplane.picture.pending import Pending
from inkplane.picture.rows.batch import Batch
from inkplane.picture.rows.copies import Copies, add_copies
from inkplane.picture.rows.fills import add_fills
from inkplane.picture.rows.item_list import ItemList, Layer
from inkplane.picture.rows.mixed import Mixed, Sources, mixed_room
from inkplane.picture.rows.paint import Ink, Paint
from inkplane.picture.rows.plane import Plane, add_plane
from inkplane.picture.rows.rects import add_rects
from inkplane.picture.rows.sprites import Sprites, add_sprites
from inkplane.picture.rows.strokes import add_strokes
from inkplane.records import changed

if TYPE_CHECKING:
    from inkplane.picture.rows.texts import Texts


class Builder:
    """Each call adds to the open layer, and one that raises adds nothing. Threads may share it."""

    def __init__(self) -> None:
        self._list = ItemList()
        self.pending = Pending(self._list)  # for single items

    @property
    def _items(self) -> ItemList:
        """With every single item so far."""
        self.pending.flush()
        return self._list

    def __getstate__(self) -> Contents:
        with self.reading() as contents:
            return changed(contents, items=Items(*[array.copy() for array in contents.items]), owner=None)

    def __setstate__(self, contents: Contents) -> None:
        Builder.__init__(self)
        self.extend(contents)

    def reading(self) -> AbstractContextManager[Contents]:
        """What has been added so far. It stays as it is until the block ends."""
        return self._items.reading()

    def strokes(self, batch: Batch, paint: Paint, style: Style, marks: Array | None = None) -> None:
        """Add a batch of strokes. `marks` is broadcast over the points; a negative one replaces the radius."""
        add_strokes(self._items, batch, paint, style, marks)

    def fills(self, batch: Batch, paint: Paint, style: Style, marks: Array | None = None) -> None:
        """Add a fill for each outline in the batch. `marks` are those of paths, whose rings are closed already."""
        add_fills(self._items, batch, paint, style, marks)

    def rects(self, boxes: ArrayLike, color: Ink, radius: ArrayLike, style: Style) -> None:
        add_rects(self._items, boxes, color, radius, style)

    def copies(self, copies: Copies, style: Style) -> None:
        add_copies(self._items, copies, style)

    def sprites(self, sprites: Sprites, style: Style = STANDARD_STYLES[PLAIN]) -> None:
        add_sprites(self._items, sprites, style)

    def texts(self, texts: "Texts", style: Style) -> None:
        from inkplane.picture.rows.texts import add_texts  # only programs with text need HarfBuzz

        add_texts(self._items, texts, style)

    def plane(self, plane: Plane) -> None:
        add_plane(self._items, plane)

    def mixed(
        self,
        points: int,
        items: int,
        *,
        shapes: Sequence[int] = (),
        images: int = 0,
        sources: Sources = (),
        tints: int = 0,
    ) -> AbstractContextManager[Mixed]:
        """Room for so many points and items, to fill in the block. `shapes` are those among them besides strokes."""
        return mixed_room(self._items, Counts(points, items, images, tints=tints), shapes, sources)

    def style_number(self, style: Style) -> int:
        """The number by which rows written through `mixed` name this style. It holds until the picture is cleared."""
        with self._list.lock:
            return self._items.style_index(style)

    def extend(self, contents: Contents) -> None:
        """Copy in another picture's items and layers."""
        self._items.extend(contents)

    @contextmanager
    def layer(self, layer: Layer) -> Iterator[None]:
        """Open a layer inside the present one, for all that the block adds."""
        self._items.open_layer(layer)
        try:
            yield
        finally:
            self._items.close_layer()

    @contextmanager
    def transformed(self, affine: Affine) -> Iterator[None]:
        """What the block adds is mapped by this, and then by any transform around it."""
        with self._list.lock:
            outer = self._list.affine
            self._set_affine(nested(outer, affine))
        try:
            yield
        finally:
            self._set_affine(outer)

    def _set_affine(self, affine: Affine) -> None:
        with self._list.lock:
            self._items.affine = affine
            self.pending.follow_transform()

    def clear(self) -> None:
        """Drop the items. Open layers, clips and transforms stay in force."""
        with self._list.lock:
            self.pending.drop()
            self.pending = Pending(self._list)
            self._list.clear()
