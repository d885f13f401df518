"""The parts of a tile map."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import PIL.Image
from PIL.Image import Resampling, Transpose

from inkplane.inputs.arguments import Array
from inkplane.inputs.color import Rgba

ID_BITS = 0x0FFFFFFF  # of a cell; the rest are Tiled's flips
MAX_CELLS = 2**24  # in all the layers
MAX_COLUMNS, MAX_TILE_SIDE, MAX_TILES = 4096, 1024, 2**18
_FLIPS = {1 << 29: Transpose.TRANSPOSE, 1 << 31: Transpose.FLIP_LEFT_RIGHT, 1 << 30: Transpose.FLIP_TOP_BOTTOM}


@dataclass(frozen=True, eq=False)
class TileLayer:
    """`tiles` is read-only, (rows, columns) of uint32: 0 for none, else an id with Tiled's flips in its top bits.

    Its `name`, `visible`, `opacity`, `offset` and `tint` are as set in Tiled.
    """

    name: str
    tiles: Array
    visible: bool = True
    opacity: float = 1
    offset: tuple[int, int] = (0, 0)
    tint: Rgba = (1.0, 1.0, 1.0, 1.0)


@dataclass(frozen=True, eq=False)
class MapObject:
    """As in Tiled: `position` is a shape's top left, and by default a tile's bottom left.

    It is in map pixels, as `points` are.
    `shape` is "rectangle", "ellipse", "capsule", "point", "polygon", "polyline", "text" or "tile".

    `name`, `kind`, `size`, `angle`, `visible`, `opacity` and `properties` are as set in Tiled, and `layer` names its
    layer.
    """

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
    shape: str = "rectangle"
    opacity: float = 1.0


class Tile(NamedTuple):
    """One kind of tile: a box in a sheet, and how it is drawn."""

    sheet: PIL.Image.Image
    box: tuple[int, int, int, int]
    offset: tuple[int, int] = (0, 0)
    frames: tuple[tuple[int, int], ...] = ()  # each an id and its milliseconds
    properties: dict[str, Any] | None = None
    anchor: tuple[float, float] = (0, 1)  # of an object that shows it, in shares of its size
    fills_cell: bool = False  # it is drawn at the size of a cell, not its own
    keeps_shape: bool = False  # when it is drawn at another size

    def image(self, cell: int) -> PIL.Image.Image:
        """Give the tile's image, flipped as the high bits of a `cell` say."""
        image = self.sheet.crop(self.box)
        for bit, flip in _FLIPS.items():
            image = image.transpose(flip) if cell & bit else image
        return image

    def in_cell(self, cell: int, size: tuple[int, int], is_hexagonal: bool) -> tuple[PIL.Image.Image, int, int]:
        """Give the tile as a layer draws it, with its left and top from the cell's.

        Among hexagons two flip bits mean turns.
        """
        image, (x, y) = self.image(cell & ~(1 << 29) if is_hexagonal else cell), self.offset
        if self.fills_cell:
            across, down = size[0] / image.width, size[1] / image.height
            across, down = [min(across, down)] * 2 if self.keeps_shape else (across, down)
            image = image.resize(
                (max(round(image.width * across), 1), max(round(image.height * down), 1)), Resampling.BILINEAR
            )
            x, y = round(x * across + (size[0] - image.width) / 2), round(y * down - (size[1] - image.height) / 2)
        y += size[1] - image.height
        if is_hexagonal and (degrees := 60 * (cell >> 29 & 1) + 120 * (cell >> 28 & 1)):
            upright, image = image, image.rotate(-degrees, Resampling.BILINEAR, expand=True)
            x, y = x - (image.width - upright.width) // 2, y - (image.height - upright.height) // 2
        return image, x, y

    def frame_at(self, seconds: float) -> int:
        """Give the id of the frame that an animated tile shows at a time."""
        left = seconds * 1000 % sum(length for _, length in self.frames)
        for id, length in self.frames:
            left -= length
            if left < 0:
                return id
        return self.frames[-1][0]


def tinted(image: PIL.Image.Image, tint: Rgba) -> PIL.Image.Image:
    """Give an RGBA image with each channel multiplied by the tint's. For white, the same image."""
    return image if min(tint) == 1 else image.point([round(level * share) for share in tint for level in range(256)])


def cut_sheet(sheet: PIL.Image.Image, size: tuple[int, int], margin: int = 0, spacing: int = 0) -> list[Tile]:
    """Give a sheet's tiles, row by row. Raises ValueError if the sizes are wrong or there are too many."""
    if min(size) < 1 or min(margin, spacing) < 0:
        raise ValueError("a tile's size must be above 0, and its margin and spacing not negative")
    lefts, tops = (
        range(margin, whole - side + 1, side + spacing) for whole, side in zip(sheet.size, size, strict=True)
    )
    if len(lefts) * len(tops) > MAX_TILES:
        raise ValueError(f"a map has at most {MAX_TILES:,} kinds of tile")
    return [Tile(sheet, (left, top, left + size[0], top + size[1])) for top in tops for left in lefts]


def check_shape(layers: int, rows: int, columns: int, tile_size: tuple[int, int]) -> None:
    """Raise ValueError if a map of this size is past the limits."""
    if not (min(rows, columns) >= 1 and max(rows, columns) <= MAX_COLUMNS and layers * rows * columns <= MAX_CELLS):
        raise ValueError(
            f"a map has 1 to {MAX_COLUMNS} cells a side and {MAX_CELLS:,} in all, "
            f"not {layers} layers of {columns} by {rows}"
        )
    if not 1 <= min(tile_size) <= max(tile_size) <= MAX_TILE_SIDE:
        raise ValueError(f"a cell is 1 to {MAX_TILE_SIDE} pixels a side, not {tile_size[0]} by {tile_size[1]}")
