"""The growing tables behind a picture. Only this package writes to them; the others go through builder.py."""

import itertools
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from inkplane.images.texture import TextureSource, new_serial
from inkplane.items.columns import (
    Counts,
    Items,
    no_items,
)
from inkplane.items.contents import Contents
from inkplane.items.growable import with_room
from inkplane.items.style import PLAIN, STANDARD_STYLES, Style
from inkplane.items.transform import IDENTITY, growth, least_stretch, map_new_rows
from inkplane.records import changed

MAX_ROWS = 2**31 - 1024  # renderers index with 32 bits, and round up to whole vectors
TOO_LARGE = "the transform takes these points or sizes past the largest numbers"
_OFFSETS = Items._fields.index("offsets")


class ItemList:
    """Rows never change while they are being read, whatever other threads do. Hold `lock` over several steps."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._room, self._readers = _new_room(), 0
        self.clear()

    def clear(self) -> None:
        """Drop the items, the layers and the transform."""
        with self.lock:
            if self._readers:
                self._room = _new_room()
            self.counts = Counts(styles=len(STANDARD_STYLES), layers=1)
            self.affine, self.layer = IDENTITY, 0  # what is added is mapped by the one, and goes into the other
            self.revision = self._lineage = new_serial()
            self.names: dict[int, str] = {}  # of layers
            self.smallest: list[float] = []  # for each source: see `source_index`
            self._styles = {style: index for index, style in enumerate(STANDARD_STYLES)}
            self._new_styles: list[Style] = []  # that have no rows yet
            self._sources: dict[TextureSource, int] = {}
            self._shapes = frozenset[int]()
            self._read: tuple[Items, list[Style]] = self._room, []  # as last read, which a still picture reuses
            self._read_revision = -1

    def reading(self) -> "ItemList":
        """Give a `with` block that has the contents as they are now, as views that stay valid until it ends."""
        return self

    def __enter__(self) -> Contents:
        with self.lock:
            if self._new_styles:
                self._write_styles()
            if self._read_revision != self.revision:
                items = Items(*[array[:rows] for array, rows in zip(self._room, self.counts.lengths(), strict=True)])
                self._read, self._read_revision = (items, list(self._styles)), self.revision
            self._readers += 1
            tables = list(self._sources), list(self.smallest), dict(self.names)
            return Contents(self._read[0], self._read[1], *tables, self._shapes, self.revision, self._lineage, self)

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self._readers -= 1

    @contextmanager
    def adding(self, added: Counts, *shapes: int, style: Style = STANDARD_STYLES[PLAIN]) -> Iterator[Items]:
        """Give spare rows to fill, in the open layer and this style. They count only if the block ends well.

        Their offsets start with the last one so far, and `counts` says where the rest start. `shapes`
        are theirs, and they start as the first. Afterwards they are mapped by `affine`.
        """
        with self.lock:
            number = self.style_index(style)
            room, old = self.room_for(added), self.counts
            new = Counts(*[had + more for had, more in zip(old, added, strict=True)])
            starts = list(old.lengths())
            starts[_OFFSETS] -= 1
            rows = Items(*[array[start:end] for array, start, end in zip(room, starts, new.lengths(), strict=True)])
            rows.shapes.fill(shapes[0] if shapes else 0)
            rows.styles.fill(number)
            rows.layers.fill(self.layer)
            rows.paints.fill(0)
            rows.details.fill(0)
            yield rows
            shows, fits = map_new_rows(room, old, new, self.affine) if self.affine != IDENTITY else (True, True)
            if not fits:
                raise ValueError(TOO_LARGE)
            if shows:
                self.commit(new, shapes)

    def room_for(self, added: Counts) -> Items:
        """Give the whole tables, with at least so many rows to spare after `counts`. Hold the lock until `commit`."""
        self._write_styles()
        new = Counts(*[had + more for had, more in zip(self.counts, added, strict=True)])
        if max(new) > MAX_ROWS:
            raise ValueError(f"a picture holds at most {MAX_ROWS:,} points, items or layers")
        # Through a list: a tuple made from an iterator is resized, and each one counts toward a collection.
        self._room = Items(*list(map(with_room, self._room, self.counts.lengths(), new.lengths())))
        return self._room

    def commit(self, counts: Counts, shapes: Iterable[int]) -> None:
        """Let the spare rows up to these counts be part of the picture. `shapes` are those of their items."""
        self.counts, self._shapes, self.revision = counts, self._shapes.union(shapes), new_serial()

    def style_index(self, style: Style) -> int:
        """Give the style's row in the table, added if new. Hold the lock from before this until its items are added."""
        if style.dash and self.affine is not IDENTITY:
            style = style.grown(growth(self.affine) or 1)
        index = self._styles.setdefault(style, count := len(self._styles))
        if index == count:
            self._new_styles.append(style)
        return index

    def _write_styles(self) -> None:
        if not (styles := self._new_styles):
            return
        # Moving dashes make a style for every call, and those differ only in their last field, the offset.
        kinds, rows, dashes, old = dict[tuple[Any, ...], int](), [], list[float](), self.counts
        which = [kinds.setdefault(style[:-1], len(kinds)) for style in styles]
        for style in itertools.starmap(Style, kinds):
            rows.append(style.row(old.numbers + len(dashes)))
            dashes += style.dash
        new = changed(old, styles=old.styles + len(styles), numbers=old.numbers + len(dashes))
        table = with_room(self._room.style_table, old.styles, new.styles)
        numbers = with_room(self._room.numbers, old.numbers, new.numbers)
        table[old.styles : new.styles], numbers[old.numbers : new.numbers] = np.array(rows, table.dtype)[which], dashes
        table["dash_offset"][old.styles : new.styles] = [style.dash_offset for style in styles]
        self._room, self._new_styles = changed(self._room, style_table=table, numbers=numbers), []
        self.commit(new, ())

    def source_index(self, source: TextureSource, smallest: float) -> int:
        """Give the source's index among the picture's, added if new. Call it while adding the sprites that show it.

        `smallest` is the fewest canvas units that they give one of its pixels, or infinity if it needs no mip levels.
        """
        if self.affine != IDENTITY and growth(self.affine):
            smallest *= min(least_stretch(self.affine), 1)
        index = self._sources.setdefault(source, len(self._sources))
        if index == len(self.smallest):
            self.smallest.append(smallest)
        self.smallest[index] = min(self.smallest[index], smallest)
        return index


def _new_room() -> Items:
    room = no_items()
    return changed(room, style_table=np.array([style.row(0) for style in STANDARD_STYLES], room.style_table.dtype))
