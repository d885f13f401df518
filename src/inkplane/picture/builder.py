"""The builder: the one way for other packages to add to a picture, or to read it."""

from collections.abc import Sequence
from contextlib import AbstractContextManager

from numpy.typing import ArrayLike

from inkplane.picture.batch import Batch
from inkplane.picture.color import Colors
from inkplane.picture.contents import Contents
from inkplane.picture.copies import Copies, add_copies
from inkplane.picture.fills import add_fills
from inkplane.picture.item_list import ItemList
from inkplane.picture.items import STROKE, Counts, Items
from inkplane.picture.mixed import Mixed, Sources, mixed_room
from inkplane.picture.pending import Pending
from inkplane.picture.plane import Plane, add_plane
from inkplane.picture.rects import add_rects
from inkplane.picture.sprites import Sprites, add_sprites
from inkplane.picture.style import Style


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
            return contents._replace(items=Items(*[array.copy() for array in contents.items]), owner=None)

    def __setstate__(self, contents: Contents) -> None:
        Builder.__init__(self)
        self.extend(contents)

    def reading(self) -> AbstractContextManager[Contents]:
        """What has been added so far. It stays as it is until the block ends."""
        return self._items.reading()

    def strokes(self, batch: Batch, radius_per_width: float = 0.5) -> None:
        with self._items.adding(Counts(batch.point_count, batch.stroke_count), STROKE) as rows:
            batch.copy_to(rows.points, rows.radii, rows.offsets, rows.colors, rows.styles)
            rows.radii[:] *= radius_per_width

    def fills(self, batch: Batch, style: Style) -> None:
        add_fills(self._items, batch, style)

    def rects(self, boxes: ArrayLike, color: Colors, radius: ArrayLike, style: Style) -> None:
        add_rects(self._items, boxes, color, radius, style)

    def copies(self, copies: Copies, style: Style) -> None:
        add_copies(self._items, copies, style)

    def sprites(self, sprites: Sprites) -> None:
        add_sprites(self._items, sprites)

    def plane(self, plane: Plane) -> None:
        add_plane(self._items, plane)

    def mixed(
        self, points: int, items: int, *, shapes: Sequence[int] = (), images: int = 0, sources: Sources = ()
    ) -> AbstractContextManager[Mixed]:
        """Room for so many points and items, to fill in the block. `shapes` are those among them besides strokes."""
        return mixed_room(self._items, Counts(points, items, images), shapes, sources)

    def extend(self, contents: Contents) -> None:
        """Copy in another picture's items and layers."""
        self._items.extend(contents)

    def open_layer(self, opacity: float) -> None:
        self._items.open_layer(opacity)

    def close_layer(self) -> None:
        self._items.close_layer()

    def clear(self) -> None:
        """Drop the items. Layers that are open stay open."""
        with self._list.lock:
            self.pending.drop()
            self.pending = Pending(self._list)
            self._list.clear()
