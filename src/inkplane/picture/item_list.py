"""The growing list of items behind a picture."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from inkplane.picture.growable import look_up, with_room
from inkplane.picture.items import MAX_DEPTH, SOURCE, Items, no_items
from inkplane.picture.texture import MAX_LEVELS, Texture, TextureSource, new_serial
from inkplane.picture.view import Placement

MAX_ROWS = 2**31 - 1024  # renderers index with 32 bits, and round up to whole vectors


class Contents(NamedTuple):
    """A picture at one moment."""

    items: Items
    sources: list[TextureSource]  # what the sprites' SOURCE counts in
    smallest: list[float]  # for each source, the fewest canvas units that a smooth sprite gives one of its pixels
    kinds: frozenset[int]  # of its items, but for strokes
    revision: int  # equal only for the same contents of the same picture
    lineage: int  # equal while items have only been added
    owner: object  # lives as long as the picture

    def textures(self, placement: Placement) -> list[tuple[Texture, int]]:
        """For each source, the texture to sample and how many of its mip levels are needed."""
        coarsest, finest = (placement.view.zoom * scale for scale in sorted(placement.scale))
        wanted = []
        for source, smallest in zip(self.sources, self.smallest, strict=True):
            texture = source.texture(finest)
            pixels_per_texel = min(1, smallest * coarsest * source.size[0] / texture.size[0])
            wanted.append((texture, 1 + math.ceil(-math.log2(max(pixels_per_texel, 2.0**-MAX_LEVELS)) - 1e-6)))
        return wanted


class Counts(NamedTuple):
    points: int = 0
    items: int = 0
    sprites: int = 0
    layers: int = 0

    def rows(self) -> tuple[int, ...]:
        """The length of each array of `Items`."""
        return (*[self.points] * 2, self.items + 1, *[self.items] * 4, self.sprites, *[self.layers] * 3)


class ItemList:
    """Rows never change while they are being read, whatever other threads do."""

    def __init__(self) -> None:
        self._room = no_items()
        self._open = [0]
        self.counts = Counts()
        self._kinds: frozenset[int] = frozenset()
        self._readers = 0
        self._lock = threading.RLock()
        self.clear()

    def __getstate__(self) -> Contents:
        with self.reading() as contents:
            return contents._replace(items=Items(*[array.copy() for array in contents.items]), owner=None)

    def __setstate__(self, contents: Contents) -> None:
        ItemList.__init__(self)
        self.extend(contents)

    @contextmanager
    def reading(self) -> Iterator[Contents]:
        with self._lock:
            self._readers += 1
            items = Items(*[array[:rows] for array, rows in zip(self._room, self.counts.rows(), strict=True)])
            sources = list(self._sources), list(self._smallest)
            contents = Contents(items, *sources, self._kinds, self._revision, self._lineage, self)
        try:
            yield contents
        finally:
            with self._lock:
                self._readers -= 1

    @contextmanager
    def adding(self, added: Counts, *kinds: int) -> Iterator[Items]:
        """Spare rows to fill, in the open layer. They count only if the block ends well.

        Their offsets start with the last one so far, and `counts` says where the rest start. `kinds` are theirs,
        but for strokes.
        """
        with self._lock:
            old = self.counts
            new = Counts(*[had + more for had, more in zip(old, added, strict=True)])
            if max(new) > MAX_ROWS:
                raise ValueError(f"a picture holds at most {MAX_ROWS:,} points, items or layers")
            # Through a list: a tuple made from an iterator is resized, and each one counts toward a collection.
            self._room = Items(*list(map(with_room, self._room, old.rows(), new.rows())))
            starts = list(old.rows())
            starts[Items._fields.index("offsets")] -= 1
            rows = Items(*[array[start:end] for array, start, end in zip(self._room, starts, new.rows(), strict=True)])
            rows.layers.fill(self._open[-1])
            rows.details.fill(0)
            yield rows
            self.counts, self._revision, self._kinds = new, new_serial(), self._kinds.union(kinds)

    def source_index(self, source: TextureSource, smallest: float) -> int:
        """Call this while adding the sprites that show it."""
        index = self._sources.setdefault(source, len(self._sources))
        if index == len(self._smallest):
            self._smallest.append(smallest)
        self._smallest[index] = min(self._smallest[index], smallest)
        return index

    def clear(self) -> None:
        """Drop the items. Layers that are open stay open."""
        with self._lock:
            opacities = [self._room.opacities[layer] for layer in self._open[1:]]
            if self._readers:
                self._room = no_items()
            self.counts, self._open = Counts(layers=1), [0]
            self._revision = self._lineage = new_serial()
            self._sources: dict[TextureSource, int] = {}
            self._smallest: list[float] = []
            self._kinds = frozenset()
            for opacity in opacities:
                self.open_layer(opacity)

    def open_layer(self, opacity: float) -> None:
        with self._lock:
            with self.adding(Counts(layers=1)) as rows:
                _check_depth(len(self._open))
                rows.parents[0], rows.opacities[0], rows.depths[0] = self._open[-1], opacity, len(self._open)
            self._open.append(self.counts.layers - 1)

    def close_layer(self) -> None:
        with self._lock:
            self._open.pop()

    def extend(self, contents: Contents) -> None:
        """Add another picture's items and layers to the open layer."""
        other = contents.items
        added = Counts(len(other.radii), len(other.kinds), len(other.sprites), len(other.parents) - 1)
        with self.adding(added, *contents.kinds) as rows:
            old, depth = self.counts, len(self._open) - 1
            _check_depth(depth + int(other.depths.max()))
            rows.points[:], rows.radii[:], rows.sprites[:] = other.points, other.radii, other.sprites
            rows.colors[:], rows.kinds[:] = other.colors, other.kinds
            np.add(other.offsets, old.points, out=rows.offsets)
            np.add(other.details, old.sprites, out=rows.details)
            layers = np.r_[self._open[-1], old.layers : old.layers + added.layers].astype(np.int32)
            sources = np.array(list(map(self.source_index, contents.sources, contents.smallest)), float)
            look_up(layers, other.layers, rows.layers)
            look_up(sources, other.sprites[:, SOURCE], rows.sprites[:, SOURCE])
            rows.parents[:], rows.opacities[:] = layers[other.parents[1:]], other.opacities[1:]
            rows.depths[:] = other.depths[1:] + depth


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise ValueError(f"layers nest at most {MAX_DEPTH} deep")
