"""The builder: the one way for other packages to add to a picture, or to read it."""

import math
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array
from inkplane.items.columns import MAX_DEPTH, Counts, Items
from inkplane.items.contents import Contents
from inkplane.items.style import PLAIN, STANDARD_STYLES, Style
from inkplane.picture.commands.blocks import TOO_DEEP, Nest
from inkplane.picture.numbering import count_of
from inkplane.picture.rows.batch import Batch
from inkplane.picture.rows.copies import Copies, add_copies
from inkplane.picture.rows.edges import Edging, edged
from inkplane.picture.rows.ellipses import add_ellipses
from inkplane.picture.rows.fills import add_fills
from inkplane.picture.rows.item_list import ItemList
from inkplane.picture.rows.mixed import Mixed, Sources, mixed_room
from inkplane.picture.rows.paint import Ink, Paint
from inkplane.picture.rows.parts import Frozen, frozen_of
from inkplane.picture.rows.plane import Plane, add_plane
from inkplane.picture.rows.rects import add_rects
from inkplane.picture.rows.sprites import Sprites, add_sprites
from inkplane.picture.rows.strokes import add_strokes
from inkplane.records import changed

if TYPE_CHECKING:
    from inkplane.picture.rows.texts import Texts

_MOST_KEPT_POINTS = 4096  # past which copying a picture in at once costs little more than its points do


class Builder:
    """Each call adds to the open layer, and one that raises adds nothing. Threads may share it."""

    def __init__(self) -> None:
        self._list = ItemList()
        self.nest = Nest(self._list)  # for single items, layers and transforms
        self._frozen: Frozen | None = None
        self._last_lent = -1  # the revision
        self._counted = -1, 0, 0  # a lineage, so many of its rows, and the user's items among those

    @property
    def _items(self) -> ItemList:
        """With every command so far."""
        self.nest.calls.flush()
        return self._list

    def __getstate__(self) -> Contents:
        with self.reading() as contents:
            return changed(contents, items=Items(*[array.copy() for array in contents.items]), owner=None)

    def __setstate__(self, contents: Contents) -> None:
        Builder.__init__(self)
        self.extend(contents)

    def reading(self) -> AbstractContextManager[Contents]:
        """Give what has been added so far. It stays as it is until the block ends."""
        return self._items.reading()

    def count(self) -> int:
        """Give the user's items. Only those added since the last call are looked at."""
        with self.reading() as contents:
            lineage, rows, count = self._counted
            if lineage != contents.lineage or rows > len(contents.items.shapes):
                rows = count = 0
            self._counted = counted = contents.lineage, len(contents.items.shapes), count + count_of(contents, rows)
        return counted[2]

    def strokes(self, batch: Batch, paint: Paint, style: Style, marks: Array | None = None) -> None:
        """Add a batch of strokes. `marks` is broadcast over the points; a negative one replaces the radius."""
        add_strokes(self._items, batch, paint, style, marks)

    def fills(self, batch: Batch, paint: Paint, style: Style, marks: Array | None = None) -> None:
        """Add a fill for each outline in the batch. `marks` are those of paths, whose rings are closed already."""
        add_fills(self._items, batch, paint, style, marks)

    @contextmanager
    def edging(self, edging: Edging) -> Iterator["Builder"]:
        """Give a builder for one call of fills, which are then added with this edge, or as sizes on the screen."""
        if edging.color is None and not edging.on_screen:
            yield self
            return
        yield (plain := Builder())
        with plain.reading() as fills:
            self.extend(edged(fills, edging))

    def rects(self, boxes: ArrayLike, color: Ink, radius: ArrayLike, style: Style) -> None:
        """Check and add boxes, as `Picture.rects` takes them."""
        add_rects(self._items, boxes, color, radius, style)

    def ellipses(self, centers: ArrayLike, radii: ArrayLike, angle: ArrayLike, color: Ink, style: Style) -> None:
        """Check and add ellipses, as `Picture.ellipses` takes them."""
        add_ellipses(self._items, centers, radii, angle, color, style)

    def copies(self, copies: Copies, style: Style) -> None:
        """Check and add an outline and its copies."""
        add_copies(self._items, copies, style)

    def sprites(self, sprites: Sprites, style: Style = STANDARD_STYLES[PLAIN]) -> None:
        """Check and add images."""
        add_sprites(self._items, sprites, style)

    def texts(self, texts: "Texts", style: Style) -> None:
        """Check, shape and add labels."""
        from inkplane.picture.rows.texts import add_texts  # only programs with text need HarfBuzz

        add_texts(self._items, texts, style)

    def plane(self, plane: Plane) -> None:
        """Add a plane in perspective."""
        add_plane(self._items, plane)

    def mixed(
        self,
        points: int,
        items: int,
        *,
        shapes: Sequence[int] = (),
        images: int = 0,
        labels: int = 0,
        sources: Sources = (),
        tints: int = 0,
    ) -> AbstractContextManager[Mixed]:
        """Give room for so many points and items, to fill in the block.

        `shapes` are those among them besides strokes.
        """
        return mixed_room(self._items, Counts(points, items, images, labels, tints=tints), shapes, sources)

    def style_number(self, style: Style) -> int:
        """Give the number by which rows written through `mixed` name this style.

        It holds until the picture is cleared.
        """
        with self._list.lock:
            return self._list.style_index(style)

    def extend(self, contents: Contents) -> None:
        """Copy in another picture's items and layers."""
        self._add_frozen(frozen_of(contents, copies=False))

    def frozen(self) -> Frozen:
        """Give a copy of what has been added so far."""
        frozen = self._frozen
        if not frozen or frozen.contents.revision != self._items.revision:
            with self.reading() as contents:
                frozen = frozen_of(contents, copies=True)
            self._frozen = frozen if len(contents.items.radii) <= _MOST_KEPT_POINTS and not contents.names else None
        return frozen

    def lend_to(self, other: "Builder") -> None:
        """Copy these items and layers into another picture. A small one that is added again waits as a command."""
        frozen = self._frozen
        if not frozen or frozen.contents.revision != self._items.revision:
            with self.reading() as contents:
                is_kept = contents.revision == self._last_lent and len(contents.items.radii) <= _MOST_KEPT_POINTS
                self._last_lent, frozen = contents.revision, frozen_of(contents, is_kept and not contents.names)
                self._frozen = frozen if frozen.extent < math.inf else None
                other._add_frozen(frozen)
        else:
            other._add_frozen(frozen)

    def _add_frozen(self, frozen: Frozen) -> None:
        with self._list.lock:
            if len(self.nest.layers) + frozen.depth > MAX_DEPTH:
                raise ValueError(TOO_DEEP)
            if names := frozen.contents.names:
                first, own = self._items.counts.layers - 1, self._list.layer
            self.nest.calls.add_picture(frozen)
            for layer, name in names.items():
                self._list.names[first + layer if layer else own] = name

    def clear(self) -> None:
        """Drop the items. Open layers, clips and transforms stay in force."""
        self._frozen = None
        self.nest.clear()
