"""A map's layers as the cells of one plane.

The plane's cells are upright, and as large as the lattice's pitch.

piece  the part of a tile that falls in one cell. A tile that is larger, or out of line, has several.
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

from inkplane.images.texture import Texture, level_sizes, new_texels
from inkplane.inputs.arguments import Array
from inkplane.inputs.color import Rgba
from inkplane.items.growable import with_room
from inkplane.items.strokes import point_indices
from inkplane.mode7.lattice import Block, Lattice
from inkplane.mode7.tiles import ID_BITS, Tile, TileLayer, tinted
from inkplane.picture.rows.plane import Cells

_SIDE_AT_ONCE = 256  # cells, which bounds the temporaries
_MOST_REACH = 128  # cells of the plane that a tile may span
_MOST_STACKS, _MOST_PIECES = 2**16, 2**22
_ANIMATION_TEXELS = 2**23  # kept, so that a cycle of frames is baked and uploaded once
_MOST_DRAWN = 2**24  # pixels of tiles that are kept as they are drawn

Box = tuple[int, int, int, int]  # in map pixels


class Grid(NamedTuple):
    """What all the layers of a map share."""

    lattice: Lattice
    block: Block  # their cells
    tiles: dict[int, Tile]
    repeats: bool = False  # its cells go on for ever


class TooVaried(ValueError):
    """The slots would take more memory than is allowed."""


class Piece(NamedTuple):
    cell: int
    left: int  # of the map's cell, in the plane's
    top: int
    tint: Rgba


Stack = tuple[Piece, ...]


class Baked:
    """The plane covers `box` at least, and just its own `box`."""

    def __init__(self, layers: list[TileLayer], grid: Grid, box: Box, most_texels: int) -> None:
        self._layers, self._grid, self._tiles, self._size = layers, grid, grid.tiles, grid.lattice.pitch
        self._levels = level_sizes(self._size)
        length = sum(width * height for width, height in self._levels)
        self._most_stacks = min(most_texels // length, _MOST_STACKS)
        self._slots: dict[Stack, int] = {}
        self._texels = np.empty((0, length), np.uint32)  # a row for each slot; its last texel is its mean
        self._animated: dict[int, Stack] = {}
        self._moving: list[int] = []  # the ids of the animated tiles in use
        self._frames: cachetools.LRUCache[tuple[int, ...], Texture] = cachetools.LRUCache(
            _ANIMATION_TEXELS, lambda texture: min(texture.texels().size, _ANIMATION_TEXELS)
        )
        self._drawn: cachetools.LRUCache[int, tuple[PIL.Image.Image, int, int]] = cachetools.LRUCache(
            _MOST_DRAWN, lambda drawn: min(drawn[0].width * drawn[0].height, _MOST_DRAWN)
        )
        sides = (
            max(tile.box[2] - tile.box[0], tile.box[3] - tile.box[1], *grid.lattice.size)
            for tile in grid.tiles.values()
        )
        shifts = (abs(each) for tile in grid.tiles.values() for each in tile.offset)
        self._reach = 2 * max(sides, default=0) + max(shifts, default=0)  # pixels from a cell's corner to its tile's
        (across, down), (left, top, right, bottom) = self._size, box
        self._table: Array = np.zeros((-((top - bottom) // down), -((left - right) // across)), np.uint32)
        self.box = left, top, left + self._table.shape[1] * across, top + len(self._table) * down
        self._textures: tuple[Texture, Texture] | None = None
        self._restack(box)

    def follow(self, block: Block) -> None:
        """Bake again all that a changed block of the layers' cells can reach."""
        left, top, right, bottom = self._grid.lattice.bounds(block)
        reach = self._reach + max(abs(each) for layer in self._layers for each in layer.offset)
        self._restack(self.box if self._grid.repeats else (left - reach, top - reach, right + reach, bottom + reach))

    def cells(self, seconds: float) -> Cells:
        """Give the plane's textures at a time, which matters for animated tiles."""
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

    def _restack(self, box: Box) -> None:
        self._textures = None
        spans = []
        for axis, (side, count) in enumerate(zip(self._size, self._table.shape[::-1], strict=True)):
            own = range(
                max((box[axis] - self.box[axis]) // side, 0), min(-((self.box[axis] - box[axis + 2]) // side), count)
            )
            spans.append([own[at : at + _SIDE_AT_ONCE] for at in range(0, len(own), _SIDE_AT_ONCE)])
        for columns, rows in itertools.product(*spans):
            which, stacks = self._stack(rows, columns)
            used, which = np.unique(which, return_inverse=True)
            slots = np.array([self._slot_of(stacks[each]) for each in used])
            self._table[rows.start : rows.stop, columns.start : columns.stop] = slots[which].reshape(len(rows), -1)

    def _stack(self, rows: range, columns: range) -> tuple[Array, list[Stack]]:
        """For each of these cells, row by row, its place in a list of stacks."""
        stacks: list[Stack] = [()]
        which, total = np.zeros(len(rows) * len(columns), np.int64), 0
        for layer in self._layers:
            places, kinds, pieces = self._pieces(layer, rows, columns)
            order = places.argsort(kind="stable")
            places, kinds = places[order], kinds[order]
            heights = np.arange(len(places)) - places.searchsorted(
                places
            )  # how many pieces of the layer lie under each
            for height in range(heights.max(initial=-1) + 1):
                own = heights == height
                pairs, numbers = np.unique(which[places[own]] * len(pieces) + kinds[own], return_inverse=True)
                which[places[own]] = len(stacks) + numbers
                added = [(*stacks[pair // len(pieces)], pieces[pair % len(pieces)]) for pair in pairs.tolist()]
                stacks, total = stacks + added, total + sum(map(len, added))
                if len(pairs) > self._most_stacks or total > _MOST_PIECES:
                    raise self._too_varied()
        return which, stacks

    def _pieces(self, layer: TileLayer, rows: range, columns: range) -> tuple[Array, Array, list[Piece]]:
        """All that fall in these cells, the hindmost first: the cell of each, and its place in a list of kinds."""
        size, shape = np.array(self._size), np.array([len(columns), len(rows)])
        origin = self.box[:2] + size * (columns.start, rows.start) - layer.offset
        cells, corners = self._cells_near(layer, origin - self._reach, origin + shape * size + self._reach)
        distinct, which = np.unique(cells, return_inverse=True)
        drawn = [self._as_drawn(cell) for cell in distinct.tolist()]
        boxes = np.array([(x, y, x + image.width, y + image.height) for image, x, y in drawn], int).reshape(-1, 4)
        if ((boxes[:, 2:] - boxes[:, :2]) // size).max(initial=0) > _MOST_REACH:
            raise ValueError(f"a tile is at most {_MOST_REACH} cells a side")
        corners -= origin
        firsts = ((corners + boxes[which, :2]) // size).clip(0, shape)
        spans = (-((-corners - boxes[which, 2:]) // size)).clip(0, shape) - firsts
        if (counts := spans[:, 0] * spans[:, 1]).sum() > _MOST_PIECES:
            raise self._too_varied()
        owners, steps = np.arange(len(counts)).repeat(counts), point_indices(np.zeros_like(counts), counts)
        down, across = np.divmod(steps, spans[owners, 0])
        x, y = firsts[owners, 0] + across, firsts[owners, 1] + down
        lefts, tops = corners[owners, 0] - x * size[0], corners[owners, 1] - y * size[1]
        side = 2 * (_MOST_REACH + 2) * int(size.max())
        keys = (which[owners] * side + lefts + boxes[which[owners], 0]) * side + tops + boxes[which[owners], 1]
        _, examples, kinds = np.unique(keys, return_index=True, return_inverse=True)
        tint = *layer.tint[:3], layer.tint[3] * layer.opacity
        facts = zip(*[each[examples].tolist() for each in (cells[owners], lefts, tops)], strict=True)
        return y * len(columns) + x, kinds, [Piece(cell, left, top, tint) for cell, left, top in facts]

    def _cells_near(self, layer: TileLayer, low: Array, high: Array) -> tuple[Array, Array]:
        """Those that are not empty, the hindmost first, and their corners."""
        lattice, (first_column, first_row, _, _), _, repeats = self._grid
        block = np.subtract(lattice.block_near((*low, *high)), (first_column, first_row) * 2)
        if repeats:
            columns, rows = (
                np.arange(*block[axis::2]) % count for axis, count in enumerate(lattice.period(self._grid.block)[0])
            )
            window = layer.tiles[np.ix_(rows % len(layer.tiles), columns % layer.tiles.shape[1])]
        else:
            block = block.clip(0)
            window = layer.tiles[block[1] : block[3], block[0] : block[2]]
        ys, xs = window.nonzero()
        lefts, tops = lattice.corners(xs + block[0] + first_column, ys + block[1] + first_row)
        order = lattice.overlap_order(lefts, tops)
        return window[ys, xs][order], np.c_[lefts, tops][order]

    def _as_drawn(self, cell: int) -> tuple[PIL.Image.Image, int, int]:
        if cell not in self._drawn:
            lattice = self._grid.lattice
            self._drawn[cell] = self._tiles[cell & ID_BITS].in_cell(
                cell, lattice.size, lattice.orientation == "hexagonal"
            )
        return self._drawn[cell]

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
        for cell, left, top, tint in stack:
            tile, x, y = self._as_drawn(cell & ~ID_BITS | frames.get(cell & ID_BITS, cell & ID_BITS))
            left, top = left + x, top + y
            image.alpha_composite(tinted(tile.crop((-left, -top, self._size[0] - left, self._size[1] - top)), tint))
        levels = [image.resize(size, PIL.Image.Resampling.BOX).tobytes() for size in self._levels]
        texels = np.frombuffer(bytearray().join(levels), np.uint32)
        if texels[-1] >> 24 == 255 and texels.min() >> 24 < 255:  # an opaque mean must mean an opaque cell
            texels[-1] -= 1 << 24
        return texels

    def _too_varied(self) -> TooVaried:
        return TooVaried(f"a layer shows at most {self._most_stacks:,} different cells of this size")


def _texture(words: Array, opaque: bool) -> Texture:
    height, width = words.shape
    texels = new_texels(width, height)
    texels[: words.size] = words.reshape(-1)
    return Texture(texels, (width, height), opaque=opaque)
