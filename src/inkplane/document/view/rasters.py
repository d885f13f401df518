"""Pixels that are slow to make, of pictures and PDF pages: one bounded cache, and one thread that fills it."""

import math
import os
import threading
import warnings
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import xxhash
from cachetools import LRUCache

from inkplane.errors import InkplaneError, InkplaneWarning
from inkplane.images.texture import Texture, TextureSource
from inkplane.inputs.arguments import Bounds
from inkplane.items.columns import SMOOTH
from inkplane.items.strokes import union
from inkplane.items.view import View, box_under
from inkplane.picture.picture import Picture, builder_of
from inkplane.picture.rows.sprites import Sprites

Key = tuple[Hashable, ...]  # an asset's name first
Maker = Callable[[], Texture]  # it may raise InkplaneError

_CACHE_BYTES = 2**27  # four screens of 4K
_MOST_ASKED = 32  # at once, so that a view which has been left, or a program that ends, waits for little
_GREY = 200

_cache: LRUCache[Key, Texture] = LRUCache(
    _CACHE_BYTES, lambda texture: min(texture.texels().nbytes + 4096, _CACHE_BYTES)
)


def _start_afresh() -> None:
    global _lock, _thread
    _lock, _thread = threading.Lock(), ThreadPoolExecutor(1, "inkplane rasters")


_lock: threading.Lock
_thread: ThreadPoolExecutor
_start_afresh()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)


def cached(key: Key) -> Texture | None:
    """Give the pixels kept under this key, or None. Any thread may ask."""
    with _lock:
        return _cache.get(key)


def cached_keys() -> list[Key]:
    """Give a copy of the keys of all the pixels that are kept."""
    with _lock:
        return list(_cache)


def now(key: Key, make: Maker, strict: bool) -> Texture:
    """Give the pixels for a key: from the cache, or made on this thread.

    What cannot be made is grey, with a warning; or if `strict`, an error.
    """
    if texture := cached(key):
        return texture
    try:
        texture = make()
    except InkplaneError as error:
        if strict:
            raise
        warnings.warn(f"{error}; it shows as grey", InkplaneWarning, stacklevel=1)
        return Texture.from_pixels(np.full((1, 1, 1), _GREY, np.uint8))
    with _lock:
        _cache[key] = texture
    return texture


class Rasters:
    """One viewer's requests. While it `waits`, each is met at once. `strict` is as in `now`."""

    def __init__(self, strict: bool = False) -> None:
        self.waits, self._strict = True, strict
        self._asked: dict[Key, tuple[Future[Texture], Bounds]] = {}
        self._unasked: Bounds | None = None  # around what did not fit among those
        self._arrived: dict[Key, Texture] = {}  # held until they are drawn, however small the cache

    @property
    def pending(self) -> bool:
        return bool(self._asked or self._unasked)

    def get(self, key: Key, make: Maker, box: Bounds) -> Texture | None:
        """Give the pixels for `key`, which `make` makes if need be; or None if they are not ready.

        After None, `arrivals` gives `box`, on the canvas, once it should be drawn again.
        """
        if texture := self._arrived.get(key) or cached(key):
            return texture
        if self.waits:
            return now(key, make, self._strict)
        if key in self._asked:
            future, other = self._asked[key]
            self._asked[key] = future, union([box, other]) or box
        elif len(self._asked) < _MOST_ASKED:
            self._asked[key] = _thread.submit(make), box
        else:
            self._unasked = union([self._unasked, box])
        return None

    def arrivals(self) -> list[Bounds]:
        """Give the boxes that should be drawn again by now."""
        boxes = []
        for key, (future, box) in list(self._asked.items()):
            if self.waits or future.done():
                del self._asked[key]
                self._arrived[key] = now(key, future.result, self._strict)
                boxes.append(box)
        if self._unasked and not self._asked:
            boxes, self._unasked = [*boxes, self._unasked], None
        return boxes

    def forget(self, outside: Bounds | None) -> None:
        """Cancel the requests not yet started whose boxes miss `outside`, or with None all of them, after a move."""
        self._arrived = {}
        left, top, right, bottom = outside or (np.inf, np.inf, -np.inf, -np.inf)
        for key, (future, box) in list(self._asked.items()):
            if (box[0] > right or box[1] > bottom or box[2] < left or box[3] < top) and future.cancel():
                del self._asked[key]


class Sight(NamedTuple):
    """What a document is being drawn for."""

    box: Bounds  # on the canvas. What lies outside it may be left out
    zoom: float
    detail: float  # device pixels to a canvas unit
    rasters: Rasters | None  # None for SVG and PDF, which get every point, and pictures whole
    grid: tuple[float, float] | None = None  # on the canvas, a corner of some device pixel, if those are upright


def sight_of(view: View, size: tuple[int, int], box: Bounds, scale: float, rasters: Rasters) -> Sight:
    """Give the sight for a surface of `size`, with `scale` device pixels to a unit."""
    left, top, _, _ = box_under(view, (0, 0, 0, 0), size)
    is_upright = view.angle % 90 == 0 and math.isfinite(left + top)
    return Sight(box, view.zoom, min(view.zoom * scale, 1e300), rasters, (left, top) if is_upright else None)


def add_stretched(picture: Picture, source: TextureSource, box: Bounds) -> None:
    """Add an image that fills a box on the canvas."""
    middle = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    scale = (box[2] - box[0]) / source.size[0], (box[3] - box[1]) / source.size[1]
    builder_of(picture).sprites(Sprites(source, [middle], 0, [scale], 1, SMOOTH))


def serial_of(*key: Hashable) -> int:
    """Give the serial of a source that is made from an asset: the same wherever it is used, and no texture's."""
    return xxhash.xxh3_128_intdigest(repr(key).encode())
