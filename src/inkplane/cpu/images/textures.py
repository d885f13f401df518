"""Textures for the CPU: their mip levels, the table that kernels find them by, and memory for snapshots."""

import threading
import weakref

import numpy as np

from inkplane.cpu.images.sampling import Level, Rgba, bilinear, mix
from inkplane.cpu.layout import Textures
from inkplane.images.packing import straightened
from inkplane.images.texture import MAX_LEVELS, Texture, level_sizes, new_texels
from inkplane.inputs.arguments import Array
from inkplane.jit import Vector, inlined, kernel
from inkplane.jit.lanes import Lanes, load, reserve, splat, store
from inkplane.jit.workers import share_out

_CENTERS = np.arange(16, dtype=np.float32) + 0.5
_NO_TEXTURES = Textures(np.zeros((0, 0, 0), np.int64), np.zeros(0), np.zeros(0, bool))
_TEXELS_A_WORKER = 20_000  # of the coarser level: some 100 microseconds


class _Chain:
    """A texture's levels. Only the first `made` hold its pixels; any others are memory to use again."""

    def __init__(self, first: Level) -> None:
        self.levels, self.made = [first], 1
        self._table = np.empty((MAX_LEVELS + 1, 3), np.int64)
        self._listed = 0
        self._lock = threading.Lock()

    def table(self, count: int, threads: int) -> Array:
        """Give its row of `Textures.levels`, with at least so many levels."""
        if count > self.made and self.levels[self.made - 1][1:] != (1, 1):
            with self._lock:
                for size in level_sizes(self.levels[0][1:])[self.made : count]:
                    if len(self.levels) == self.made:
                        self.levels.append(Level(new_texels(*size), *size))
                    _make_level(self.levels[self.made - 1], self.levels[self.made], threads)
                    self.made += 1
        if self._listed != (made := self.made):
            listed = [(level.texels.ctypes.data, level.width, level.height) for level in self.levels[:made]]
            self._table, self._listed = np.array(listed + listed[-1:] * (MAX_LEVELS + 1 - made), np.int64), made
        return self._table


_chains: weakref.WeakKeyDictionary[Texture, _Chain] = weakref.WeakKeyDictionary()


def locate(wanted: list[tuple[Texture, int]], threads: int) -> Textures:
    """Give the table for textures, each with at least so many levels. It is valid while the textures live."""
    if not wanted:
        return _NO_TEXTURES
    table = np.empty((len(wanted), MAX_LEVELS + 1, 3), np.int64)
    for row, (texture, count) in zip(table, wanted, strict=True):
        chain = _chains.get(texture) or _chains.setdefault(texture, _Chain(Level(texture.texels(), *texture.size)))
        row[:] = chain.table(count, threads)
    reaches, opaque = [each.reach for each, _ in wanted], [each.opaque for each, _ in wanted]
    return Textures(table, np.array(reaches, float), np.array(opaque, bool))


class Snapshots:
    """Makes textures of one size, and takes their memory back when they die.

    A surface that is shown as a sprite in every frame then takes turns between two sets of levels.
    """

    def __init__(self, size: tuple[int, int]) -> None:
        self._size = size
        self._spares: list[_Chain] = []

    def new(self) -> Texture:
        """Give a texture whose texels the caller must write."""
        chain = self._spares.pop() if self._spares else _Chain(Level(new_texels(*self._size), *self._size))
        texture = Texture(chain.levels[0].texels, self._size)
        _chains[texture], chain.made = chain, 1
        weakref.finalize(texture, _recycle, self._spares, chain)
        return texture


def _recycle(spares: list[_Chain], chain: _Chain) -> None:
    if len(spares) < 2:
        spares.append(chain)


def _make_level(fine: Level, coarse: Level, threads: int) -> None:
    # In a level narrower than a vector, each line runs over into the next, so they must be made in order.
    workers = min(threads, 1 + coarse.width * coarse.height // _TEXELS_A_WORKER) if coarse.width >= 16 else 1
    share_out(lambda _, tickets: _halve(fine, coarse, _CENTERS, tickets), workers)


@inlined
def _row_mean(fine: Level, u: Lanes, v: float, spread: float) -> Rgba:
    return mix(
        bilinear(fine, 0.0, u - spread, 0.0, splat(v), False),
        bilinear(fine, 0.0, u + spread, 0.0, splat(v), False),
        splat(0.5),
    )


@kernel
def _halve(fine: Level, coarse: Level, centers: Vector[np.float32], tickets: Vector[np.int64]) -> bool:
    """Each texel is the mean of four samples of the finer level. With even sides, one between them is the same."""
    across, down = fine.width / coarse.width, fine.height / coarse.height
    while True:
        first = reserve(tickets, 4)
        if first >= coarse.height:
            return True
        for y in range(first, min(first + 4, coarse.height)):
            for start in range(0, coarse.width, 16):
                x = max(min(start, coarse.width - 16), 0)
                u, v = (load(centers, 0) + x) * across, (y + 0.5) * down
                if (fine.width | fine.height) & 1:
                    above, under = (
                        _row_mean(fine, u, v - down / 4, across / 4),
                        _row_mean(fine, u, v + down / 4, across / 4),
                    )
                    red, green, blue, alpha = mix(above, under, splat(0.5))
                else:
                    red, green, blue, alpha = bilinear(fine, 0.0, u, 0.0, splat(v), False)
                store(coarse.texels, y * coarse.width + x, straightened(red, green, blue, alpha))
