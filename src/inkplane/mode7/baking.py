"""A map's layers as the cells of one plane.

piece  the part of a tile that falls in one cell. A tile larger than the grid has several.
stack  a cell's pieces, bottom first.
slot   a stack's pixels with their mip levels, blended once however many cells show it.

So layers, flips and overhanging tiles cost a frame nothing, and memory goes with the number of
different stacks, not with the map's area.
"""

import itertools
from typing import NamedTuple

import cachetools
import numpy as np
import PIL.Image

from inkplane.mode7.tiles import ID_BITS, Tile, TileLayer
from inkplane.picture.arguments import Array
from inkplane.picture.growable import with_room
from inkplane.picture.plane import Cells
from inkplane.picture.texture import Texture, level_sizes, new_texels

_BAND_CELLS = 2**16  # stacked at once, which bounds the temporaries
_MOST_REACH = 64  # cells by which a tile may overhang
_MOST_STACKS, _MOST_PIECES = 2**16, 2**22
_ANIMATION_TEXELS = 2**23  # kept, so that a cycle of frames is baked and uploaded once


class TooVaried(ValueError):
    """The slots would take more memory than is allowed."""


class Piece(NamedTuple):
    cell: int
    left: int  # of its tile, in the cell
    top: int
    opacity: float


Stack = tuple[Piece, ...]


class Baked:
    def __init__(
        self, layers: list[TileLayer], tiles: dict[int, Tile], size: tuple[int, int], most_texels: int
    ) -> None:
        self._layers, self._tiles, self._size, self._levels = layers, tiles, size, level_sizes(size)
        length = sum(width * height for width, height in self._levels)
        self._most_stacks = min(most_texels // length, _MOST_STACKS)
        self._slots: dict[Stack, int] = {}
        self._texels = np.empty((0, length), np.uint32)  # a row for each slot; its last texel is its mean
        self._animated: dict[int, Stack] = {}
        self._moving: list[int] = []  # the ids of the animated tiles in use
        self._frames: cachetools.LRUCache[tuple[int, ...], Texture] = cachetools.LRUCache(
            _ANIMATION_TEXELS, lambda texture: min(texture.texels().size, _ANIMATION_TEXELS)
        )
        overhang = max((max(tile.size(0)) + max(map(abs, tile.offset)) for tile in tiles.values()), default=0)
        self._reach = (overhang + max(abs(each) for layer in layers for each in layer.offset)) // min(size) + 1
        rows, columns = layers[0].tiles.shape
        self._table: Array = np.zeros((rows, columns), np.uint32)
        self.follow(0, 0, columns, rows)

    def follow(self, left: int, top: int, right: int, bottom: int) -> None:
        """These cells of the layers have changed."""
        (height, width), reach = self._table.shape, self._reach
        columns, rows = (
            range(max(left - reach, 0), min(right + reach, width)),
            range(max(top - reach, 0), min(bottom + reach, height)),
        )
        self._textures: tuple[Texture, Texture] | None = None
        step = max(_BAND_CELLS // len(columns), 1)
        for band in (rows[at : at + step] for at in range(0, len(rows), step)):
            which, stacks = self._stack(band, columns)
            used, which = np.unique(which, return_inverse=True)
            slots = np.array([self._slot_of(stacks[each]) for each in used])
            self._table[band.start : band.stop, columns.start : columns.stop] = slots[which].reshape(len(band), -1)

    def cells(self, seconds: float) -> Cells:
        if not self._textures:
            means = self._texels[:, -1][self._table]
            self._textures = _texture(means, bool(means.min() >> 24 == 255)), _texture(self._table, False)
        frames = {id: self._tiles[id].frame_at(seconds) for id in self._moving}
        key = tuple(frames.values())
        if key not in self._frames:
            texels = self._texels[: len(self._slots)].copy()
            for slot, stack in self._animated.items():
                texels[slot] = self._bake(stack, frames)
            self._frames[key] = _texture(texels, bool((texels[list(self._animated)] >> 24 == 255).all()))
        return Cells(*self._textures, self._frames[key], self._size)

    def _stack(self, rows: range, columns: range) -> tuple[Array, list[Stack]]:
        """For each of these cells, its place in a list of stacks."""
        stacks: list[Stack] = [()]
        which, pieces = np.zeros((len(rows), len(columns)), np.int64), 0
        top, left = max(rows.start - self._reach, 0), max(columns.start - self._reach, 0)
        for layer in self._layers:
            window = layer.tiles[top : rows.stop + self._reach, left : columns.stop + self._reach]
            ys, xs = window.nonzero()
            cells, kinds = np.unique(window[ys, xs], return_inverse=True)
            for (dy, dx), falling in self._pieces(layer, cells.tolist()):
                y, x = ys + (top + dy - rows.start), xs + (left + dx - columns.start)
                hit = np.isin(kinds, list(falling)) & (y >= 0) & (y < len(rows)) & (x >= 0) & (x < len(columns))
                pairs, places = np.unique(which[y[hit], x[hit]] * len(cells) + kinds[hit], return_inverse=True)
                which[y[hit], x[hit]] = len(stacks) + places
                added = [(*stacks[pair // len(cells)], falling[pair % len(cells)]) for pair in pairs.tolist()]
                stacks, pieces = stacks + added, pieces + sum(map(len, added))
                if len(pairs) > self._most_stacks or pieces > _MOST_PIECES:
                    raise self._too_varied()
        return which, stacks

    def _pieces(self, layer: TileLayer, cells: list[int]) -> list[tuple[tuple[int, int], dict[int, Piece]]]:
        """By the step to the cell that they fall in. As in Tiled, lower tiles, then those to the right, go on top."""
        steps: dict[tuple[int, int], dict[int, Piece]] = {}
        across, down = self._size
        for kind, cell in enumerate(cells):
            tile = self._tiles[cell & ID_BITS]
            width, height = tile.size(cell)
            left, top = tile.offset[0] + layer.offset[0], tile.offset[1] + layer.offset[1] + down - height
            if max(width // across, height // down) > _MOST_REACH:
                raise ValueError(f"a tile is at most {_MOST_REACH} cells a side")
            rows, columns = (
                range(top // down, -((-top - height) // down)),
                range(left // across, -((-left - width) // across)),
            )
            for dy, dx in itertools.product(rows, columns):
                steps.setdefault((dy, dx), {})[kind] = Piece(cell, left - dx * across, top - dy * down, layer.opacity)
        return sorted(steps.items(), key=lambda step: step[0], reverse=True)

    def _slot_of(self, stack: Stack) -> int:
        if stack not in self._slots:
            slot = len(self._slots)
            if slot >= self._most_stacks:
                raise self._too_varied()
            self._texels = with_room(self._texels, slot, slot + 1)
            self._texels[slot], self._slots[stack] = self._bake(stack, {}), slot
            if moving := {piece.cell & ID_BITS for piece in stack if self._tiles[piece.cell & ID_BITS].frames}:
                self._animated[slot], self._moving = stack, sorted({*self._moving, *moving})
            self._frames.clear()
        return self._slots[stack]

    def _bake(self, stack: Stack, frames: dict[int, int]) -> Array:
        image = PIL.Image.new("RGBA", self._size)
        for cell, left, top, opacity in stack:
            id = cell & ID_BITS
            tile = self._tiles[frames.get(id, id)].image(cell)
            top += self._tiles[id].size(cell)[1] - tile.height  # frames of other sizes share its bottom left
            piece = tile.crop((-left, -top, self._size[0] - left, self._size[1] - top))
            if opacity < 1:
                piece.putalpha(piece.getchannel("A").point([round(level * opacity) for level in range(256)]))
            image.alpha_composite(piece)
        image = image.convert("RGBa")
        levels = [image.resize(size, PIL.Image.Resampling.BOX).tobytes() for size in self._levels]
        texels = np.frombuffer(bytearray().join(levels), np.uint32)
        if texels[-1] >> 24 == 255 and texels.min() >> 24 < 255:  # an opaque mean must mean an opaque cell
            texels[-1:].view(np.uint8)[:] = texels[-1:].view(np.uint8).clip(0, 254)
        return texels

    def _too_varied(self) -> TooVaried:
        return TooVaried(f"a layer shows at most {self._most_stacks:,} different cells of this size")


def _texture(words: Array, opaque: bool) -> Texture:
    height, width = words.shape
    texels = new_texels(width, height)
    texels[: words.size] = words.reshape(-1)
    return Texture(texels, (width, height), opaque=opaque)
