"""A picture's contents as flat arrays: all that a renderer sees of it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from inkplane.picture.arguments import Array
from inkplane.picture.growable import with_room

INK, ERASER = 0, 1  # the kinds of item
MAX_DEPTH = 8
MAX_POINTS = 2**31 - 1024  # renderers index points and items with 32 bits, and round up to whole vectors


class Items(NamedTuple):
    """Items, bottom first. Item i owns points[offsets[i]:offsets[i + 1]].

    Layer 0 is the picture itself. Layers are numbered as they open, so a parent precedes its children.
    """

    points: Array  # (P, 2) float64, canvas units; a NaN is a gap
    radii: Array  # (P,) float64
    offsets: Array  # (N + 1,) int64
    colors: Array  # (N, 4) float32, straight alpha
    kinds: Array  # (N,) uint8
    layers: Array  # (N,) int32
    parents: Array  # (L,) int32
    opacities: Array  # (L,) float32
    depths: Array  # (L,) uint8


def _no_items() -> Items:
    return Items(
        np.empty((0, 2)),
        np.empty(0),
        np.zeros(1, np.int64),
        np.empty((0, 4), np.float32),
        np.empty(0, np.uint8),
        np.empty(0, np.int32),
        np.zeros(1, np.int32),
        np.ones(1, np.float32),
        np.zeros(1, np.uint8),
    )


class _Counts(NamedTuple):
    points: int = 0
    items: int = 0
    layers: int = 1

    def rows(self) -> tuple[int, ...]:
        """The length of each array of `Items`."""
        return (*[self.points] * 2, self.items + 1, *[self.items] * 3, *[self.layers] * 3)


class ItemList:
    """Growable `Items`. Rows never change while they are being read, whatever other threads do."""

    def __init__(self) -> None:
        self._room = _no_items()
        self._counts = _Counts()
        self._open = [0]
        self._readers = 0
        self._lock = threading.RLock()

    @contextmanager
    def reading(self) -> Iterator[Items]:
        with self._lock:
            self._readers += 1
            items = Items(*[array[:rows] for array, rows in zip(self._room, self._counts.rows(), strict=True)])
        try:
            yield items
        finally:
            with self._lock:
                self._readers -= 1

    def clear(self) -> None:
        """Drop the items. Layers that are open stay open."""
        with self._lock:
            opacities = [self._room.opacities[layer] for layer in self._open[1:]]
            if self._readers:
                self._room = _no_items()
            self._counts, self._open = _Counts(), [0]
            for opacity in opacities:
                self.open_layer(opacity)

    def open_layer(self, opacity: float) -> None:
        with self._lock:
            _check_depth(len(self._open))
            layer = self._counts.layers
            counts = self._reserve(0, 0, 1)
            room = self._room
            room.parents[layer], room.opacities[layer], room.depths[layer] = self._open[-1], opacity, len(self._open)
            self._counts = counts
            self._open.append(layer)

    def close_layer(self) -> None:
        with self._lock:
            self._open.pop()

    def append(
        self, points: Array, sizes: Array, radius_per_size: float, offsets: Array, colors: Array, kinds: Array
    ) -> None:
        """Add items to the open layer. Sizes, colors and kinds may be one for all."""
        with self._lock:
            self._counts = self._write(points, sizes, radius_per_size, offsets, colors, kinds, self._open[-1], 0)

    def extend(self, other: Items) -> None:
        """Add another picture's items and layers to the open layer."""
        with self._lock:
            depth, first, added = len(self._open) - 1, self._counts.layers, len(other.parents) - 1
            _check_depth(depth + int(other.depths.max()))
            renumbered = np.r_[self._open[-1], first : first + added].astype(np.int32)
            counts = self._write(
                other.points, other.radii, 1, other.offsets, other.colors, other.kinds, renumbered[other.layers], added
            )
            new = slice(first, counts.layers)
            self._room.parents[new] = renumbered[other.parents[1:]]
            self._room.opacities[new] = other.opacities[1:]
            self._room.depths[new] = other.depths[1:] + depth
            self._counts = counts

    def _write(
        self,
        points: Array,
        sizes: Array,
        radius_per_size: float,
        offsets: Array,
        colors: Array,
        kinds: Array,
        layers: Array | int,
        added_layers: int,
    ) -> _Counts:
        """Fill spare rows. They count only once the caller stores the result, so a failure changes nothing."""
        old, new = self._counts, self._reserve(len(points), len(offsets) - 1, added_layers)
        room, items = self._room, slice(old.items, new.items)
        room.points[old.points : new.points] = points
        np.multiply(sizes, radius_per_size, out=room.radii[old.points : new.points], dtype=np.float64)
        np.add(offsets[1:], old.points, out=room.offsets[1:][items])
        room.colors[items], room.kinds[items], room.layers[items] = colors, kinds, layers
        return new

    def _reserve(self, points: int, items: int, layers: int) -> _Counts:
        old = self._counts
        new = _Counts(old.points + points, old.items + items, old.layers + layers)
        if max(new) > MAX_POINTS:
            raise ValueError(f"a picture holds at most {MAX_POINTS:,} points, items or layers")
        self._room = Items(*map(with_room, self._room, old.rows(), new.rows()))
        return new


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise ValueError(f"layers nest at most {MAX_DEPTH} deep")
