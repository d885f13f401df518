"""A PDF as pikepdf reads it, and the geometry of its pages."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import pikepdf
import pypdfium2
from pikepdf import Matrix, Rectangle

from inkplane.errors import InkplaneError
from inkplane.pdf.lock import PDFIUM
from inkplane.pdf.objects import DAMAGED, number_of, rectangle_of
from inkplane.pdf.optional_content import OptionalContent

_LETTER = Rectangle(0, 0, 612, 792)
_TURNS = {0: (1, 0, 0, 1, 0, 0), 90: (0, -1, 1, 0, 0, 1), 180: (-1, 0, 0, -1, 1, 1), 270: (0, 1, -1, 0, 1, 0)}


class Source:
    """One PDF, for one thread. Its objects are changed in memory as they are made fit to hand on."""

    def __init__(self, data: bytes, page_count: int) -> None:
        """PDFium must have opened it, and found so many pages. Raises InkplaneError if pikepdf cannot."""
        with damage_named("a PDF in the document"):
            self.pdf: Any = _opened(data, page_count)
            if self.pdf is None:
                self.pdf = pikepdf.open(io.BytesIO(_rewritten(data)))
            self.pages: list[Any] = [page.obj for page in self.pdf.pages]
            self.optional_content = OptionalContent(self.pdf.Root)
        self.cleaned: set[tuple[int, int]] = set()  # the numbers of objects that have been
        self.lenders: list[Any] = []  # other files, whose streams are read only when a copy of them is saved

    @cached_property
    def page_indices(self) -> dict[tuple[int, int], int]:
        """Each page's index, by the number of its object."""
        return {page.objgen: index for index, page in enumerate(self.pages)}

    def box_of(self, index: int) -> Rectangle:
        """Give the part of a page that shows, in its own coordinates."""
        media = rectangle_of(self.pages[index].get("/MediaBox")) or _LETTER
        shown = media & (rectangle_of(self.pages[index].get("/CropBox")) or media)
        return shown if shown.width > 0 and shown.height > 0 else media

    def turn_of(self, index: int) -> int:
        """Give the degrees by which a page is shown turned clockwise: 0, 90, 180 or 270."""
        return int(number_of(self.pages[index].get("/Rotate"), 0) / 90) % 4 * 90

    def unit_of(self, index: int) -> float:
        """Give the points to one of a page's own units."""
        unit = number_of(self.pages[index].get("/UserUnit"), 1)
        return unit if unit > 0 else 1

    def size_of(self, index: int) -> tuple[float, float]:
        """Give a page's width and height in points, as it is shown."""
        box, unit = self.box_of(index), self.unit_of(index)
        sides = box.width * unit, box.height * unit
        return sides[::-1] if self.turn_of(index) % 180 else sides

    def to_square(self, index: int) -> Matrix:
        """Give the matrix from a page's coordinates to the unit square that it fills when upright, with y up."""
        box = self.box_of(index)
        stretched = Matrix(1 / box.width, 0, 0, 1 / box.height, -box.llx / box.width, -box.lly / box.height)
        return stretched @ Matrix(_TURNS[self.turn_of(index)])


@contextmanager
def damage_named(what: str) -> Iterator[None]:
    """Turn whatever a damaged PDF raises into an InkplaneError that says `what` is damaged."""
    try:
        yield
    except DAMAGED as error:
        cause = re.sub(r"stream <.*?>:? *", "", str(error))  # pikepdf's name for a file in memory
        raise InkplaneError(f"{what} is damaged: {cause}") from None


def _opened(data: bytes, page_count: int) -> pikepdf.Pdf | None:
    try:
        pdf = pikepdf.open(io.BytesIO(data))
        return pdf if len(pdf.pages) == page_count else None
    except (pikepdf.PasswordError, *DAMAGED):
        return None


def _rewritten(data: bytes) -> bytes:
    """The two libraries mend a damaged file differently, and it is PDFium's reading that the user has seen."""
    with PDFIUM, pypdfium2.PdfDocument(data) as old, pypdfium2.PdfDocument.new() as new:
        new.import_pages(old)
        new.save(file := io.BytesIO())
    return file.getvalue()
