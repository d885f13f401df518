"""The parts of a tile map."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import PIL.Image
from PIL.Image import Transpose

from inkplane.picture.arguments import Array

ID_BITS = 0x0FFFFFFF  # of a cell; the rest are Tiled's flips
MAX_CELLS = 2**24  # in all the layers
MAX_COLUMNS, MAX_TILE_SIDE, MAX_TILES = 4096, 1024, 2**18
_FLIPS = {1 << 29: Transpose.TRANSPOSE, 1 << 31: Transpose.FLIP_LEFT_RIGHT, 1 << 30: Transpose.FLIP_TOP_BOTTOM}


@dataclass(frozen=True, eq=False)
class TileLayer:
    """`tiles` is read-only, (rows, columns) of uint32: 0 for none, else an id with Tiled's flips in its top bits."""

    name: str
    tiles: Array
    visible: bool = True
    opacity: float = 1
    offset: tuple[int, int] = (0, 0)


@dataclass(frozen=True, eq=False)
class MapObject:
    """As in Tiled: `position` is a shape's top left, and a tile's bottom left. `points` are on the map."""

    name: str
    kind: str
    layer: str
    position: tuple[float, float]
    size: tuple[float, float]
    angle: float
    tile: int
    points: list[tuple[float, float]]
    visible: bool
    properties: dict[str, Any] = field(default_factory=dict)


class Tile(NamedTuple):
    sheet: PIL.Image.Image
    box: tuple[int, int, int, int]
    offset: tuple[int, int] = (0, 0)
    frames: tuple[tuple[int, int], ...] = ()  # each an id and its milliseconds
    properties: dict[str, Any] | None = None

    def size(self, cell: int) -> tuple[int, int]:
        width, height = self.box[2] - self.box[0], self.box[3] - self.box[1]
        return (height, width) if cell & 1 << 29 else (width, height)

    def image(self, cell: int) -> PIL.Image.Image:
        """Flipped as that cell says."""
        image = self.sheet.crop(self.box)
        for bit, flip in _FLIPS.items():
            image = image.transpose(flip) if cell & bit else image
        return image

    def frame_at(self, seconds: float) -> int:
        left = seconds * 1000 % sum(length for _, length in self.frames)
        for id, length in self.frames:
            left -= length
            if left < 0:
                return id
        return self.frames[-1][0]


def cut_sheet(sheet: PIL.Image.Image, size: tuple[int, int], margin: int = 0, spacing: int = 0) -> list[Tile]:
    if min(size) < 1 or min(margin, spacing) < 0:
        raise ValueError("a tile's size must be above 0, and its margin and spacing not negative")
    lefts, tops = (
        range(margin, whole - side + 1, side + spacing) for whole, side in zip(sheet.size, size, strict=True)
    )
    if len(lefts) * len(tops) > MAX_TILES:
        raise ValueError(f"a map has at most {MAX_TILES:,} kinds of tile")
    return [Tile(sheet, (left, top, left + size[0], top + size[1])) for top in tops for left in lefts]


def check_shape(layers: int, rows: int, columns: int, tile_size: tuple[int, int]) -> None:
    if not (min(rows, columns) >= 1 and max(rows, columns) <= MAX_COLUMNS and layers * rows * columns <= MAX_CELLS):
        raise ValueError(
            f"a map has 1 to {MAX_COLUMNS} cells a side and {MAX_CELLS:,} in all, "
            f"not {layers} layers of {columns} by {rows}"
        )
    if not 1 <= min(tile_size) <= max(tile_size) <= MAX_TILE_SIDE:
        raise ValueError(f"a cell is 1 to {MAX_TILE_SIDE} pixels a side, not {tile_size[0]} by {tile_size[1]}")
