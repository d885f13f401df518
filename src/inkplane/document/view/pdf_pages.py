"""A document's PDF pages as pixels, tile by tile. The libraries for PDFs are imported only when there is one."""

import math
from functools import cached_property, partial
from typing import Any

from inkplane.document.model.assets import Assets
from inkplane.document.model.layout import MAX_PAGES, PdfPage
from inkplane.document.view.rasters import Sight, add_stretched, cached, cached_keys, serial_of
from inkplane.images.texture import Texture
from inkplane.inputs.arguments import Bounds
from inkplane.picture.picture import Picture

_TILE, _OVERLAP = 1024, 2  # pixels. Tiles overlap so that no seam shows in a turned view
_SMALLEST, _SMALL, _LARGEST = 12, 200, 2**22  # a page's longer side in pixels. PDFium's numbers are float32
_LARGEST_WHOLE = 4096  # pixels a side, of a page that is not in tiles
_WHOLE_DETAIL = 2  # times the size at which that is seen
_MOST_STAND_INS = 24


def page_sizes(data: bytes) -> list[tuple[float, float]]:
    """Give the sizes of a PDF's pages in points, as they are shown.

    Raises Unreadable if the file needs a password, is damaged or is no PDF.
    """
    from inkplane.pdf import drawing

    return drawing.page_sizes(data, MAX_PAGES)


class StoredPage:
    """A PDF page's source for SVG and PDF, which may take its file in place of its pixels."""

    def __init__(self, assets: Assets, page: PdfPage, size: tuple[float, float]) -> None:
        """`size` is the pixels at which it is seen."""
        detail = min(_WHOLE_DETAIL, _LARGEST_WHOLE / max(size))
        self.size = math.ceil(size[0] * detail) or 1, math.ceil(size[1] * detail) or 1
        self.assets, self.asset, self.index, self.serial = assets, page.asset, page.page, serial_of(*page, self.size)

    def texture(self, detail: float) -> Texture:
        """Give all of the page. Raises InkplaneError if it is lost or damaged."""
        return self._whole

    @cached_property
    def _whole(self) -> Texture:
        return _render_part(self.assets, self.asset, self.index, self.size, (0, 0), self.size)


def add_pdf_page(picture: Picture, assets: Assets, source: PdfPage, frame: Bounds, sight: Sight) -> None:
    """Add the tiles in sight, with one of their pixels on each of the device's; or others, while those are made."""
    assert sight.rasters
    left, top, width, height = frame[0], frame[1], frame[2] - frame[0], frame[3] - frame[1]
    side, detail = max(width, height) * sight.detail, sight.detail
    if not side > _SMALLEST:
        return
    if not _SMALL < side < _LARGEST:  # then one size serves an octave of zoom, or all the rest
        detail = min(2.0 ** math.ceil(math.log2(min(side, _LARGEST)) + 0.5), _LARGEST) / max(width, height)
    elif sight.grid:
        left, top = (
            at - math.remainder(at - pixel, 1 / detail) for at, pixel in zip((left, top), sight.grid, strict=True)
        )
    size, place = (width * detail, height * detail), (left, top, left + width, top + height)
    tiles = []
    for key in _tiles_in(source, size, place, sight.box):
        make = partial(_render, assets, *key)
        tiles.append((key, sight.rasters.get(key, make, _box_of(key, place))))
    if not all(texture for _, texture in tiles):
        others: list[Any] = [key for key in cached_keys() if key[:2] == source and key[2] != size]
        others = [key for key in others if _meet(_box_of(key, place), sight.box)]
        others = sorted(others, key=lambda key: abs(math.log(key[2][0] / size[0])))[:_MOST_STAND_INS]
        tiles[:0] = [(key, cached(key)) for key in reversed(others)]
    for key, texture in tiles:
        if texture:
            add_stretched(picture, texture, _box_of(key, place))


# A tile's key: the asset, the page's index, the whole page's size in pixels, and the tile's column and row.
_Tile = tuple[str, int, tuple[float, float], int, int]


def _tiles_in(source: PdfPage, size: tuple[float, float], place: Bounds, box: Bounds) -> list[_Tile]:
    spans = []
    for axis in range(2):
        start, pixels = place[axis], size[axis] / (place[axis + 2] - place[axis])
        low, high = max(box[axis] - start, 0) * pixels, min((box[axis + 2] - start) * pixels, size[axis] - 0.5)
        spans.append(range(int(low // _TILE), int(high // _TILE) + 1) if low <= high else range(0))
    return [(*source, size, column, row) for row in spans[1] for column in spans[0]]


def _pixels_of(size: tuple[float, float], column: int, row: int) -> tuple[int, int]:
    return (
        min(max(round(size[0]) - column * _TILE, 1), _TILE + _OVERLAP),
        min(max(round(size[1]) - row * _TILE, 1), _TILE + _OVERLAP),
    )


def _box_of(tile: _Tile, place: Bounds) -> Bounds:
    _, _, size, column, row = tile
    (width, height), across, down = (
        _pixels_of(size, column, row),
        (place[2] - place[0]) / size[0],
        (place[3] - place[1]) / size[1],
    )
    left, top = place[0] + column * _TILE * across, place[1] + row * _TILE * down
    return left, top, left + width * across, top + height * down


def _meet(a: Bounds, b: Bounds) -> bool:
    return a[0] <= b[2] and b[0] <= a[2] and a[1] <= b[3] and b[1] <= a[3]


def _render(assets: Assets, name: str, index: int, size: tuple[float, float], column: int, row: int) -> Texture:
    return _render_part(assets, name, index, size, (column * _TILE, row * _TILE), _pixels_of(size, column, row))


def _render_part(
    assets: Assets, name: str, index: int, size: tuple[float, float], corner: tuple[int, int], pixels: tuple[int, int]
) -> Texture:
    from inkplane.pdf.drawing import loaded_page, pixels_of

    with loaded_page(name, assets.read, index) as page:
        return Texture.from_pixels(pixels_of(page, size, corner, pixels), premultiplied=True)
