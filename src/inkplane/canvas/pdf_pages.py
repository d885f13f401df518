"""PDFs through PDFium: their pages' sizes, and their pixels tile by tile. PDFium serves one thread at a time."""

import atexit
import io
import math
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache, partial
from typing import Any

import PIL.Image

from inkplane.canvas.assets import Assets
from inkplane.canvas.layout import MAX_PAGES, PdfPage
from inkplane.canvas.rasters import Sight, add_stretched, cached, cached_keys, serial_of
from inkplane.errors import InkplaneError, Unreadable
from inkplane.picture.arguments import Bounds
from inkplane.picture.picture import Picture
from inkplane.picture.texture import Texture

PDFIUM = threading.RLock()  # hold it for any call into pypdfium2
_TILE, _OVERLAP = 1024, 2  # pixels. Tiles overlap so that no seam shows in a turned view
_SMALLEST, _SMALL, _LARGEST = 12, 200, 2**22  # a page's longer side in pixels. PDFium's numbers are float32
_LARGEST_WHOLE = 4096  # pixels a side, of a page that is not in tiles
_MOST_STAND_INS = 24
_LOADS_AN_OPENING = 100  # PDFium keeps whatever it has parsed until the file is closed

_opened: dict[str, tuple[Any, int]] = {}  # the last few, and how many pages each has loaded


def page_sizes(data: bytes) -> list[tuple[float, float]]:
    """In points, as they are shown. Raises Unreadable if the file is encrypted, damaged or no PDF."""
    import pypdfium2

    with PDFIUM:
        try:
            with pypdfium2.PdfDocument(data) as pdf:
                if pypdfium2.raw.FPDF_GetSecurityHandlerRevision(pdf) != -1:
                    raise Unreadable("is an encrypted PDF; save a copy with no password or restrictions first")
                if len(pdf) > MAX_PAGES:
                    raise Unreadable(f"has over {MAX_PAGES:,} pages")
                return [pdf.get_page_size(index) for index in range(len(pdf))]
        except pypdfium2.PdfiumError as error:
            if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
                raise Unreadable("is an encrypted PDF; save a copy with no password or restrictions first") from None
            raise Unreadable("is not a PDF, or is damaged") from None


def with_only(parts: list[tuple[bytes, list[int]]]) -> bytes:
    """A new PDF of some pages of sound ones: for each, its bytes and the pages' indices."""
    import pypdfium2

    with PDFIUM, pypdfium2.PdfDocument.new() as new:
        for data, indices in parts:
            with pypdfium2.PdfDocument(data) as old:
                try:
                    new.import_pages(old, indices)
                except pypdfium2.PdfiumError:
                    raise InkplaneError("a PDF in the document is damaged") from None
        new.save(file := io.BytesIO())
        return file.getvalue()


def flattened(data: bytes) -> bytes:
    """A sound PDF written afresh, with its annotations drawn into its pages."""
    import pypdfium2

    with PDFIUM, pypdfium2.PdfDocument(data) as pdf:
        for index in range(len(pdf)):
            with suppress(pypdfium2.PdfiumError), closing(pdf[index]) as page:
                if pypdfium2.raw.FPDFPage_GetAnnotCount(page):  # drawing gives each an appearance, if it lacks one
                    page.render(1 / max(page.get_size())).close()
                pypdfium2.raw.FPDFPage_Flatten(page, pypdfium2.raw.FLAT_NORMALDISPLAY)
        pdf.save(file := io.BytesIO())
        return file.getvalue()


def first_page_pixels(data: bytes, size: tuple[float, float]) -> PIL.Image.Image:
    """On nothing, with about so many pixels. Raises InkplaneError if it cannot be read."""
    import pypdfium2

    try:
        with PDFIUM, pypdfium2.PdfDocument(data) as pdf, closing(pdf[0]) as page:
            scale = min(size[0] / page.get_width(), size[1] / page.get_height())
            with closing(page.render(scale, fill_color=(0, 0, 0, 0))) as bitmap:
                return bitmap.to_pil().convert("RGBA")
    except (pypdfium2.PdfiumError, ValueError, ZeroDivisionError):
        raise InkplaneError("the PDF is damaged") from None


class StoredPage:
    """A PDF page's source for SVG and PDF, which may take its file in place of its pixels."""

    def __init__(self, assets: Assets, page: PdfPage, size: tuple[float, float]) -> None:
        self._assets, self.asset, self.index, self.serial = assets, page.asset, page.page, serial_of(*page)
        self.size = math.ceil(min(size[0], _LARGEST)), math.ceil(min(size[1], _LARGEST))

    def file(self) -> bytes:
        """The bytes of the whole PDF. Raises InkplaneError if they are lost."""
        return self._assets.read(self.asset)

    def texture(self, detail: float) -> Texture:
        detail = min(detail / 2, _LARGEST_WHOLE / max(self.size))
        width, height = (math.ceil(side * detail) for side in self.size)
        return _render_part(self._assets, self.asset, self.index, (width, height), (0, 0), (width, height))


def add_pdf_page(picture: Picture, assets: Assets, source: PdfPage, frame: Bounds, sight: Sight) -> None:
    """The tiles in sight, with one of their pixels on each of the device's; or others, while those are made."""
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
    import pypdfium2

    raw, (width, height) = pypdfium2.raw, pixels
    with PDFIUM, _page(assets, name, index) as page:
        bitmap = pypdfium2.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGRx, rev_byteorder=True)
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
        flags = raw.FPDF_ANNOT | raw.FPDF_REVERSE_BYTE_ORDER | raw.FPDF_RENDER_LIMITEDIMAGECACHE
        across, down = size[0] / page.get_width(), size[1] / page.get_height()
        matrix = raw.FS_MATRIX(across, 0, 0, down, -corner[0], -corner[1])
        raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, raw.FS_RECTF(0, 0, width, height), flags)
        rows = bitmap.to_numpy()
        rows[..., 3] = 255
        texture = Texture.from_pixels(rows, premultiplied=True)
        bitmap.close()
        return texture


@contextmanager
def _page(assets: Assets, name: str, index: int) -> Iterator[Any]:
    import pypdfium2

    _close_at_exit()
    try:
        pdf, loads = _opened.pop(name) if name in _opened else (pypdfium2.PdfDocument(assets.read(name)), 0)
        _opened[name] = pdf, loads + 1
        page = pdf[index]
    except pypdfium2.PdfiumError:
        raise InkplaneError(f"page {index + 1} of a PDF in the document is damaged") from None
    try:
        yield page
    finally:
        page.close()
        if loads >= _LOADS_AN_OPENING or len(_opened) > 2:
            _opened.pop(name if loads >= _LOADS_AN_OPENING else next(iter(_opened)))[0].close()


@cache
def _close_at_exit() -> None:
    """Call it once pypdfium2 is imported. That complains of files that are still open when its own turn comes."""
    atexit.register(_close_all)


def _close_all() -> None:
    with PDFIUM:
        while _opened:
            _opened.popitem()[1][0].close()
