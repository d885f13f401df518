"""A map of tiles that can change while it is shown."""

import dataclasses
import functools
import itertools
import os
import threading
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import ArrayLike

from inkplane.errors import InkplaneError, InkplaneWarning
from inkplane.files import PathLike
from inkplane.images.image import Image
from inkplane.images.texture import rows_of
from inkplane.images.textured import texture_of
from inkplane.inputs.arguments import Array, Bounds, counting_number, finite, flag, number, numbers, whole_numbers
from inkplane.items.columns import NOTHING, REPEAT
from inkplane.items.strokes import union
from inkplane.items.view import View, box_under
from inkplane.mode7.baking import Baked, Box, Grid, TooVaried
from inkplane.mode7.decor import ImageLayer, ObjectLayer
from inkplane.mode7.lattice import Block, Lattice
from inkplane.mode7.tiled import read_map
from inkplane.mode7.tiles import ID_BITS, MapObject, Tile, TileLayer, check_shape, cut_sheet
from inkplane.picture.picture import Picture, builder_of
from inkplane.picture.rows.plane import Cells, Plane

_FROM_ABOVE = np.eye(3).tolist()
# Texels of baked cells. Layers that would need more together are baked apart, and drawn one by one.
_MOST_TOGETHER, _MOST_APART = 2**23, 2**26
_MOST_MARGIN = 4096  # pixels by which offset layers enlarge a flat map

Part = Baked | ImageLayer | ObjectLayer


class TileMap:
    """A map of cells that show the tiles of a `tileset`, an image cut into squares of `tile_size`.

    `tiles` is (rows, columns), or (layers, rows, columns), of ids: 0 for none, and from 1 across the tileset.
    """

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
        sheet = PIL.Image.frombytes("RGBA", tileset.size, pixels.tobytes())
        layers = [
            TileLayer(f"Layer {index}", grid) for index, grid in enumerate(grids.reshape(-1, *grids.shape[-2:]), 1)
        ]
        kinds = dict(enumerate(cut_sheet(sheet, (width, height)), 1))
        self._start(Grid(Lattice((width, height)), (0, 0, grids.shape[-1], grids.shape[-2]), kinds), layers, [])

    @classmethod
    def load(cls, path: PathLike, *, objects: bool = False) -> "TileMap":
        """Read the Tiled map at `path`, in TMX or JSON. With `objects`, its tile objects show when it is drawn flat."""
        read, result = read_map(path, flag(objects, "objects")), cls.__new__(cls)
        try:
            result._start(read.grid, read.layers, read.decor)
        except ValueError as error:
            raise InkplaneError(f"{os.fspath(path)}: {error}") from None
        result.objects, result.properties = read.objects, read.properties
        if read.left_out:
            warnings.warn(f"{os.fspath(path)}: left out {', '.join(read.left_out)}", InkplaneWarning, stacklevel=2)
        return result

    @property
    def tile_size(self) -> tuple[int, int]:
        """The width and height of a cell, in map pixels."""
        return self._grid.lattice.size

    @property
    def layers(self) -> list[TileLayer]:
        """Bottom first. Image layers are not among them."""
        return list(self._layers)

    @property
    def bounds(self) -> Bounds:
        """(left, top, right, bottom) in map pixels. An infinite map may start left of and above (0, 0)."""
        return self._bounds

    def tile_at(self, x: float, y: float, *, layer: int | str | None = None) -> int:
        """Give the id at the map point (`x`, `y`), without its flips, or 0 if there is none.

        It is that in one `layer`, or else the topmost that shows.
        """
        column, row = self._grid.lattice.cell_at(*finite((x, y), "x and y", 2))
        column, row = column - self._corner[0], row - self._corner[1]
        layers = (
            [each for each in self._layers if each.visible] if layer is None else [self._layers[self._index(layer)]]
        )
        if not (0 <= row < len(self._grids[0]) and 0 <= column < self._grids[0].shape[1]):
            return 0
        return next(filter(None, (int(each.tiles[row, column]) & ID_BITS for each in reversed(layers))), 0)

    def set_tile(self, column: ArrayLike, row: ArrayLike, tile: ArrayLike, *, layer: int | str = 0) -> None:
        """Put the id `tile` at a `column` and `row` of one `layer`, counted as in Tiled. Arrays change many cells."""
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
                self._follow(tuple((np.r_[xs.min(), ys.min(), xs.max() + 1, ys.max() + 1] + self._corner * 2).tolist()))
            except ValueError:
                grid[ys, xs] = before
                self._bake()
                raise

    def tile_image(self, tile: int) -> Image:
        """Give the image of the id `tile` as it looks at `time`, with any flips in the id, for a sprite."""
        found = self._tile(tile)
        return Image(
            self._tiles[found.frame_at(number(self.time, "time"))].image(tile) if found.frames else found.image(tile)
        )

    def tile_properties(self, tile: int) -> dict[str, Any]:
        """Give what was set in Tiled for the id `tile`, with its "class" if it has one."""
        return dict(self._tile(tile).properties or {}) if tile else {}

    def add_to(self, picture: Picture, view: View, size: tuple[int, int]) -> None:
        """Add the map to `picture` flat, in map pixels, as `view` shows it at `size`: for a minimap, or a top view."""
        seconds = number(self.time, "time")
        with self._lock:
            for part in self._parts(is_flat=True):
                if isinstance(part, Baked):
                    plane = Plane(
                        part.cells(seconds), part.box, view.center, view.center, _FROM_ABOVE, True, NOTHING, None
                    )
                    builder_of(picture).plane(plane)
                elif isinstance(part, ObjectLayer):
                    part.picture(seconds).add_to(picture, view, size)
                else:
                    left, top, right, bottom = whole = whole_bounds(self)
                    seen = np.clip(box_under(view, (0, 0, *size), size), (left, top) * 2, (right, bottom) * 2)
                    with picture.layer(clip=whole):
                        part.add_to(picture, tuple(seen.tolist()))

    def _start(self, grid: Grid, layers: list[TileLayer], decor: list[ImageLayer | ObjectLayer]) -> None:
        rows, columns = layers[0].tiles.shape
        check_shape(len(layers), rows, columns, grid.lattice.size)
        self.time = 0.0  # seconds, for animated tiles
        self.objects: list[MapObject] = []
        self.properties: dict[str, Any] = {}
        self._grid, self._tiles, self._corner, self._decor = grid, grid.tiles, grid.block[:2], decor
        self._bounds, self._lock = grid.lattice.bounds(grid.block), threading.Lock()
        self._grids = [self._checked(layer.tiles) for layer in layers]
        self._layers = [
            dataclasses.replace(layer, tiles=grid.view()) for layer, grid in zip(layers, self._grids, strict=True)
        ]
        for layer in self._layers:
            layer.tiles.flags.writeable = False
        offsets = np.clip([(0, 0), *[layer.offset for layer in layers if layer.visible]], -_MOST_MARGIN, _MOST_MARGIN)
        self._flat_box: Box = tuple((np.r_[offsets.min(axis=0), offsets.max(axis=0)] + self._bounds).tolist())
        self._bake()

    def _bake(self) -> None:
        self._baked: dict[tuple[Box, int, bool], list[Part]] = {}  # by the box, the amount of decor, and `repeats`
        self._parts(is_flat=True)

    def _parts(self, is_flat: bool, repeats: bool = False) -> list[Part]:
        """Bottom first. As ground it has no objects, and ends at its bounds; or if it `repeats`, after one period."""
        decor = [each for each in self._decor if is_flat or isinstance(each, ImageLayer)]
        box, grid = self._flat_box if is_flat else self._bounds, self._grid
        if repeats and grid.lattice.orientation != "orthogonal":
            (left, top, _, _), (across, down) = box, grid.lattice.period(grid.block)[1]
            box, grid = (left, top, left + across, top + down), grid._replace(repeats=True)
        if (key := (box, len(decor), grid.repeats)) not in self._baked:
            parts, first = list[Part](), 0
            for each in decor:
                parts, first = [*parts, *_baked(self._layers[first : each.above], grid, box), each], each.above
            self._baked[key] = [*parts, *_baked(self._layers[first:], grid, box)]
        return self._baked[key]

    def _follow(self, block: Block) -> None:
        try:
            for part in itertools.chain(*self._baked.values()):
                if isinstance(part, Baked):
                    part.follow(block)
        except TooVaried:  # starting again drops the cells that no longer show
            self._bake()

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


def _baked(layers: list[TileLayer], grid: Grid, box: Box) -> list[Baked]:
    shown = [layer for layer in layers if layer.visible]
    try:
        return [Baked(shown, grid, box, _MOST_TOGETHER)] if shown else []
    except TooVaried:
        return [Baked([layer], grid, box, _MOST_APART) for layer in shown]


def whole_bounds(tiles: TileMap) -> Bounds:
    """Give the bounds of the flat map as Tiled exports it: with room for offsets, and for image layers that do not
    repeat.
    """
    boxes = [
        tuple(np.where(each.repeats * 2, tiles.bounds, each.box).tolist())
        for each in tiles._decor
        if isinstance(each, ImageLayer)
    ]
    return union([tiles._flat_box, *boxes]) or tiles.bounds


def planes_of(tiles: TileMap, repeats: bool = False) -> list[tuple[Cells, Bounds, int | None]]:
    """Give a map as ground, bottom first: cells, where they lie, and what lies past that unless it is the ground's
    choice.
    """
    planes: list[tuple[Cells, Bounds, int | None]] = []
    with tiles._lock:
        for part in tiles._parts(is_flat=False, repeats=repeats):
            if isinstance(part, Baked):
                planes.append((part.cells(number(tiles.time, "time")), part.box, None))
            elif isinstance(part, ImageLayer):
                texture = texture_of(part.image)
                planes.append((Cells(texture, texture, texture), part.box, REPEAT if any(part.repeats) else NOTHING))
    return planes


def standing_objects(tiles: TileMap) -> Iterator[tuple[Image, tuple[float, float], float]]:
    """Give its visible tile objects for `Ground.sprites`: each one's image, the middle of its foot, and its scale."""
    image_of = functools.cache(tiles.tile_image)
    for each in tiles.objects:
        if each.visible and (tile := tiles._tiles.get(each.tile & ID_BITS)):
            (x, y), (width, height), image = each.position, each.size, image_of(each.tile)
            yield image, (x + width * (0.5 - tile.anchor[0]), y + height * (1 - tile.anchor[1])), height / image.size[1]
