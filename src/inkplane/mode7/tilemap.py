"""A map of tiles that can change while it is shown."""

import dataclasses
import math
import os
import threading
import warnings
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import ArrayLike

from inkplane.errors import InkplaneError, InkplaneWarning
from inkplane.files import PathLike
from inkplane.mode7.baking import Baked, TooVaried
from inkplane.mode7.tiled import read_map
from inkplane.mode7.tiles import ID_BITS, MapObject, Tile, TileLayer, check_shape, cut_sheet
from inkplane.picture.arguments import Array, Bounds, counting_number, finite, number, numbers, whole_numbers
from inkplane.picture.image import Image
from inkplane.picture.items import NOTHING
from inkplane.picture.picture import Picture, builder_of
from inkplane.picture.plane import Cells, Plane
from inkplane.picture.texture import rows_of
from inkplane.picture.textured import texture_of
from inkplane.picture.view import View

# Texels of baked cells. Layers that would need more together are baked apart, and drawn one by one.
_FROM_ABOVE = np.eye(3).tolist()
_MOST_TOGETHER, _MOST_APART = 2**23, 2**26


class TileMap:
    """`tiles` is (rows, columns), or (layers, rows, columns), of ids: 0 for none, and from 1 across the tileset."""

    def __init__(self, tileset: Image, tile_size: ArrayLike, tiles: ArrayLike) -> None:
        if not isinstance(tileset, Image):
            raise TypeError(f"tileset must be an ip.Image, not {type(tileset).__name__}")
        sides = numbers(tile_size, "tile_size")
        width, height = (
            counting_number(side, "tile_size") for side in finite(sides if sides.ndim else [sides] * 2, "tile_size", 2)
        )
        grids = whole_numbers(tiles, "tiles")
        if grids.ndim not in (2, 3) or not grids.size:
            raise ValueError(f"tiles must have shape (rows, columns) or (layers, rows, columns), not {grids.shape}")
        pixels = rows_of(texture_of(tileset).texels(), *tileset.size)
        sheet = PIL.Image.frombytes("RGBa", tileset.size, pixels.tobytes()).convert("RGBA")
        layers = [
            TileLayer(f"Layer {index}", grid) for index, grid in enumerate(grids.reshape(-1, *grids.shape[-2:]), 1)
        ]
        self._start(dict(enumerate(cut_sheet(sheet, (width, height)), 1)), (width, height), layers, (0, 0))

    @classmethod
    def load(cls, path: PathLike) -> "TileMap":
        """An orthogonal Tiled map, in TMX or JSON."""
        read, result = read_map(path), cls.__new__(cls)
        try:
            result._start(read.tiles, read.tile_size, read.layers, read.corner)
        except ValueError as error:
            raise InkplaneError(f"{os.fspath(path)}: {error}") from None
        result.objects, result.properties = read.objects, read.properties
        if read.left_out:
            warnings.warn(f"{os.fspath(path)}: left out {', '.join(read.left_out)}", InkplaneWarning, stacklevel=2)
        return result

    @property
    def tile_size(self) -> tuple[int, int]:
        return self._tile_size

    @property
    def layers(self) -> list[TileLayer]:
        """Bottom first. Their first cell lies at the top left of `bounds`."""
        return list(self._layers)

    @property
    def bounds(self) -> Bounds:
        """(left, top, right, bottom) in map pixels. An infinite map may start left of and above (0, 0)."""
        (left, top), (width, height), (rows, columns) = self._corner, self._tile_size, self._grids[0].shape
        return left * width, top * height, (left + columns) * width, (top + rows) * height

    def tile_at(self, x: float, y: float, *, layer: int | str | None = None) -> int:
        """The id at a map point, without its flips: in one layer, or the topmost that shows. 0 if there is none."""
        column, row = (
            math.floor(place / side) - first
            for place, side, first in zip(finite((x, y), "x and y", 2), self._tile_size, self._corner, strict=True)
        )
        layers = (
            [each for each in self._layers if each.visible] if layer is None else [self._layers[self._index(layer)]]
        )
        if not (0 <= row < len(self._grids[0]) and 0 <= column < self._grids[0].shape[1]):
            return 0
        return next(filter(None, (int(each.tiles[row, column]) & ID_BITS for each in reversed(layers))), 0)

    def set_tile(self, column: ArrayLike, row: ArrayLike, tile: ArrayLike, *, layer: int | str = 0) -> None:
        """Change one cell, or many with arrays. Cell (0, 0) is the one at map point (0, 0)."""
        grid, cells = self._grids[self._index(layer)], self._checked(whole_numbers(tile, "tile"))
        xs, ys, cells = np.broadcast_arrays(
            whole_numbers(column, "column") - self._corner[0], whole_numbers(row, "row") - self._corner[1], cells
        )
        if not xs.size:
            return
        if min(xs.min(), ys.min()) < 0 or xs.max() >= grid.shape[1] or ys.max() >= len(grid):
            raise ValueError("column and row must be on the map")
        with self._lock:
            before, grid[ys, xs] = grid[ys, xs], cells
            try:
                self._follow(int(xs.min()), int(ys.min()), int(xs.max()) + 1, int(ys.max()) + 1)
            except ValueError:
                grid[ys, xs] = before
                self._bake()
                raise

    def tile_image(self, tile: int) -> Image:
        """As it looks at `time`, with any flips in the id: for a sprite."""
        found = self._tile(tile)
        return Image(
            self._tiles[found.frame_at(number(self.time, "time"))].image(tile) if found.frames else found.image(tile)
        )

    def tile_properties(self, tile: int) -> dict[str, Any]:
        """Those set in Tiled, and its "class" if it has one."""
        return dict(self._tile(tile).properties or {}) if tile else {}

    def add_to(self, picture: Picture, view: View, size: tuple[int, int]) -> None:
        """Flat, in map pixels: for a minimap, or a game seen from above."""
        for cells in self._cells():
            builder_of(picture).plane(
                Plane(cells, self.bounds, view.center, view.center, _FROM_ABOVE, True, NOTHING, None)
            )

    def _start(
        self, tiles: dict[int, Tile], size: tuple[int, int], layers: list[TileLayer], corner: tuple[int, int]
    ) -> None:
        rows, columns = layers[0].tiles.shape
        check_shape(len(layers), rows, columns, size)
        self.time = 0.0  # seconds, for animated tiles
        self.objects: list[MapObject] = []
        self.properties: dict[str, Any] = {}
        self._tiles, self._tile_size, self._corner, self._lock = tiles, size, corner, threading.Lock()
        self._grids = [self._checked(layer.tiles) for layer in layers]
        self._layers = [
            dataclasses.replace(layer, tiles=grid.view()) for layer, grid in zip(layers, self._grids, strict=True)
        ]
        for layer in self._layers:
            layer.tiles.flags.writeable = False
        self._bake()

    def _bake(self) -> None:
        shown = [layer for layer in self._layers if layer.visible]
        try:
            self._baked = [Baked(shown, self._tiles, self._tile_size, _MOST_TOGETHER)] if shown else []
        except TooVaried:
            self._baked = [Baked([layer], self._tiles, self._tile_size, _MOST_APART) for layer in shown]

    def _follow(self, *box: int) -> None:
        try:
            for baked in self._baked:
                baked.follow(*box)
        except TooVaried:  # starting again drops the cells that no longer show
            self._bake()

    def _cells(self) -> list[Cells]:
        with self._lock:
            return [baked.cells(number(self.time, "time")) for baked in self._baked]

    def _checked(self, cells: Array) -> Array:
        for cell in np.unique(cells[cells != 0]).tolist():
            self._tile(cell)
        return cells.astype(np.uint32)

    def _tile(self, cell: int) -> Tile:
        if not 0 < cell < 2**32 or cell & ID_BITS not in self._tiles:
            raise ValueError(f"tile {cell & ID_BITS if 0 < cell < 2**32 else cell} is in none of the map's tilesets")
        return self._tiles[cell & ID_BITS]

    def _index(self, layer: int | str) -> int:
        names = [each.name for each in self._layers]
        if layer in names:
            return names.index(str(layer))
        if layer not in range(-len(names), len(names)):
            raise ValueError(f"layer must be an index or one of {names}, not {layer!r}")
        return int(layer)
