"""A PDF's pages through PDFium: their sizes, and their pixels.

A page with annotations or layers is first made into a file of its own, by the very code that exports it. So the screen
and the export cannot disagree on what shows.
"""

import atexit
import io
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from typing import Any

import PIL.Image
import pypdfium2

from inkplane.errors import InkplaneError, Unreadable
from inkplane.inputs.arguments import Array
from inkplane.pdf.annotations import draws_annotations
from inkplane.pdf.binder import Binder
from inkplane.pdf.lock import PDFIUM
from inkplane.pdf.source import Source, damage_named

_LOADS_AN_OPENING = 100  # both libraries keep whatever they have parsed until the file is closed
_MOST_OPEN, _MOST_PREPARED = 2, 4  # files, and pages of each

_opened: dict[str, "_OpenFile"] = {}  # the latest last


def page_sizes(data: bytes, most_pages: int) -> list[tuple[float, float]]:
    """Give the sizes of a PDF's pages in points, as they are shown.

    Raises Unreadable if the file needs a password, is damaged or is no PDF.
    """
    try:
        with PDFIUM, pypdfium2.PdfDocument(data) as pdf:
            if len(pdf) > most_pages:
                raise Unreadable(f"has over {most_pages:,} pages")
            sizes = [pdf.get_page_size(index) for index in range(len(pdf))]
        units = map(Source(data, len(sizes)).unit_of, range(len(sizes)))
        return [(width * unit, height * unit) for (width, height), unit in zip(sizes, units, strict=True)]
    except (pypdfium2.PdfiumError, InkplaneError) as error:
        if getattr(error, "err_code", 0) in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise Unreadable("is an encrypted PDF that needs a password; save a copy with none first") from None
        raise Unreadable("is not a PDF, or is damaged") from None


def source_of(data: bytes) -> Source:
    """Give a PDF to take pages from. Raises InkplaneError if it is damaged."""
    with damage_named("a PDF in the document"), PDFIUM, pypdfium2.PdfDocument(data) as pdf:
        count = len(pdf)
    return Source(data, count)


def first_page_pixels(data: bytes, size: tuple[float, float]) -> PIL.Image.Image:
    """Give a PDF's first page, on nothing, with about so many pixels. Raises InkplaneError if it cannot be read."""
    with damage_named("the PDF"), PDFIUM, pypdfium2.PdfDocument(data) as pdf, closing(pdf[0]) as page:
        scale = min(size[0] / page.get_width(), size[1] / page.get_height())
        with closing(page.render(scale, fill_color=(0, 0, 0, 0))) as bitmap:
            return bitmap.to_pil().convert("RGBA")


@contextmanager
def loaded_page(name: str, read: Callable[[str], bytes], index: int, bare: bool = False) -> Iterator[Any]:
    """Give PDFium's page, with the lock held. Unless it is `bare`, its annotations are drawn into it.

    `read` gives the file of that name. Raises InkplaneError if it is lost or damaged.
    """
    with PDFIUM:
        with damage_named(f"page {index + 1} of a PDF in the document"):
            _opened[name] = file = _opened.pop(name, None) or _OpenFile(read(name))
            page = file.load(index, bare)
        try:
            yield page
        finally:
            page.close()
            if file.loads >= _LOADS_AN_OPENING or len(_opened) > _MOST_OPEN:
                _opened.pop(name if file.loads >= _LOADS_AN_OPENING else next(iter(_opened))).close()


def pixels_of(page: Any, size: tuple[float, float], corner: tuple[int, int], pixels: tuple[int, int]) -> Array:
    """Give opaque RGBA `pixels`, from `corner` on, of a loaded page that has `size` of them in all."""
    raw, (width, height) = pypdfium2.raw, pixels
    is_apart = raw.FPDFPage_HasTransparency(page)  # what blends in a page does not see the paper
    form = raw.FPDFBitmap_BGRA if is_apart else raw.FPDFBitmap_BGRx
    with closing(pypdfium2.PdfBitmap.new_native(width, height, form, rev_byteorder=True)) as bitmap:
        bitmap.fill_rect((255, 255, 255, 0 if is_apart else 255), 0, 0, width, height)
        matrix = raw.FS_MATRIX(size[0] / page.get_width(), 0, 0, size[1] / page.get_height(), -corner[0], -corner[1])
        flags = raw.FPDF_REVERSE_BYTE_ORDER | raw.FPDF_RENDER_LIMITEDIMAGECACHE
        raw.FPDF_RenderPageBitmapWithMatrix(bitmap, page, matrix, raw.FS_RECTF(0, 0, width, height), flags)
        rows = bitmap.to_numpy()
    if is_apart:
        rows[:] = PIL.Image.alpha_composite(PIL.Image.new("RGBA", pixels, "white"), PIL.Image.fromarray(rows))
    rows[..., 3] = 255
    return rows


class _OpenFile:
    def __init__(self, data: bytes) -> None:
        self.loads, self._data, self._pdf = 0, data, pypdfium2.PdfDocument(data)
        self._prepared: dict[int, Any] = {}  # the latest last; None for a page that needs no file of its own

    @cached_property
    def _source(self) -> Source | None:
        with suppress(InkplaneError):  # then its pages are drawn as they are
            return Source(self._data, len(self._pdf))
        return None

    def load(self, index: int, bare: bool) -> Any:
        self.loads += 1
        if bare:
            return self._pdf[index]
        own = self._prepared[index] = self._prepared.pop(index) if index in self._prepared else self._prepare(index)
        if len(self._prepared) > _MOST_PREPARED and (oldest := self._prepared.pop(next(iter(self._prepared)))):
            oldest.close()
        return own[0] if own else self._pdf[index]

    def close(self) -> None:
        for pdf in filter(None, [self._pdf, *self._prepared.values()]):
            pdf.close()

    def _prepare(self, index: int) -> Any:
        with suppress(InkplaneError):
            if (source := self._source) and (source.optional_content or draws_annotations(source, index)):
                (binder := Binder()).append(source, index, is_inked=lambda _: True)
                binder.save(file := io.BytesIO(), only_to_draw=True)
                return pypdfium2.PdfDocument(file.getvalue())
        return None


@atexit.register  # after pypdfium2's own, and so run before it: that complains of files that are still open
def _close_all() -> None:
    with PDFIUM:
        while _opened:
            _opened.popitem()[1].close()
