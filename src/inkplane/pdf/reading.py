"""What a PDF says: its words, links, comments and outline.

Boxes are shares of the page as it is shown, from its top left.
"""

import ctypes
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any, NamedTuple

import numpy as np
import pypdfium2
from pypdfium2 import raw

from inkplane.inputs.arguments import Array
from inkplane.pdf.lock import PDFIUM

_SIDE = 2**20  # of the device on which PDFium, which gives whole numbers, is asked to place points
_MOST_ENTRIES, _DEEPEST = 20_000, 16
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


class Entry(NamedTuple):
    """Of an outline, whose top has depth 0."""

    depth: int
    title: str
    page: int | None


class Spot(NamedTuple):
    """What lies at a place on a page. A link has a `page`, with how far `down` that, or an `address`."""

    comment: str = ""
    page: int | None = None
    down: float = 0.0
    address: str = ""


def outline_of(data: bytes) -> list[Entry]:
    """Give a PDF's outline, as far as it can be read."""
    entries: list[Entry] = []
    with suppress(pypdfium2.PdfiumError), PDFIUM, pypdfium2.PdfDocument(data) as pdf:
        for mark, _ in zip(pdf.get_toc(_DEEPEST), range(_MOST_ENTRIES), strict=False):
            target = mark.get_dest()
            entries.append(Entry(mark.level, mark.get_title(), target.get_index() if target else None))
    return entries


def matches_on(page: Any, words: str) -> list[Array]:
    """Give, for each place on a loaded page that has these words in any case, a box for each of its lines."""
    with closing(page.get_textpage()) as text, closing(text.search(words)) as searcher:
        return [boxes for found in iter(searcher.get_next, None) if len(boxes := _boxes_of(page, text, *found))]


def words_between(page: Any, start: Array, end: Array) -> tuple[str, Array]:
    """Give the text from the character nearest one place to that nearest another, and a box for each of its lines."""
    with closing(page.get_textpage()) as text:
        reach = page.get_width() / 8, page.get_height() / 40
        first, last = (text.get_index(*_on_page(page, place), *reach) for place in (start, end))
        if first is None or last is None:
            return "", np.empty((0, 4))
        first, count = min(first, last), abs(last - first) + 1
        words = text.get_text_range(first, count).replace("\r\n", "\n").replace("\ufffe", "").replace("\x02", "")
        return words, _boxes_of(page, text, first, count)


def spot_at(page: Any, place: Array) -> Spot:
    """Give the link or the comment at a place on a page that was loaded bare."""
    x, y = _on_page(page, place)
    spot, pdf = Spot("\n\n".join(_comments_at(page, x, y))), page.pdf
    if not (link := raw.FPDFLink_GetLinkAtPoint(page, x, y)):
        return spot
    action = raw.FPDFLink_GetAction(link)
    if action and raw.FPDFAction_GetType(action) == raw.PDFACTION_URI:
        buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(pdf, action, None, 0))
        raw.FPDFAction_GetURIPath(pdf, action, buffer, len(buffer))
        return spot._replace(address=buffer.value.decode(errors="replace"))
    is_inner = not action or raw.FPDFAction_GetType(action) == raw.PDFACTION_GOTO
    target = is_inner and raw.FPDFLink_GetDest(pdf, link)
    if not target or not 0 <= (index := raw.FPDFDest_GetDestPageIndex(pdf, target)) < len(pdf):
        return spot
    has, values = [ctypes.c_int() for _ in range(3)], [ctypes.c_float() for _ in range(3)]
    raw.FPDFDest_GetLocationInPage(target, *has, *values)
    with closing(pdf[index]) as other:
        down = _shown(other, values[0].value, values[1].value)[1] if has[1].value else 0.0
    return spot._replace(page=index, down=min(max(down, 0.0), 1.0))


def _comments_at(page: Any, x: float, y: float) -> Iterator[str]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        if note := raw.FPDFPage_GetAnnot(page, index):
            raw.FPDFAnnot_GetRect(note, box := raw.FS_RECTF())
            is_comment = raw.FPDFAnnot_GetSubtype(note) not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
            is_there = box.left <= x <= box.right and min(box.bottom, box.top) <= y <= max(box.bottom, box.top)
            size = raw.FPDFAnnot_GetStringValue(note, b"Contents", None, 0)
            buffer = (ctypes.c_ushort * (size // 2))()
            raw.FPDFAnnot_GetStringValue(note, b"Contents", buffer, size)
            shows = not raw.FPDFAnnot_GetFlags(note) & _UNSEEN
            raw.FPDFPage_CloseAnnot(note)
            if is_comment and is_there and shows and size > 2:
                yield bytes(buffer)[:-2].decode("utf-16-le", "replace")


def _boxes_of(page: Any, text: Any, first: int, count: int) -> Array:
    """PDFium gives one for each change of font, so neighbours on a line are joined."""
    lines: list[Array] = []
    for left, bottom, right, top in map(text.get_rect, range(text.count_rects(first, count))):
        box = np.sort([_shown(page, left, top), _shown(page, right, bottom)], axis=0).ravel()
        across = 0 if page.get_rotation() % 180 else 1
        if lines and box[across] < lines[-1][across + 2] and box[across + 2] > lines[-1][across]:
            lines[-1] = np.r_[np.minimum(box, lines[-1])[:2], np.maximum(box, lines[-1])[2:]]
        else:
            lines.append(box)
    boxes = np.reshape(lines, (-1, 4)).clip(0, 1)
    return boxes[(boxes[:, :2] < boxes[:, 2:]).all(axis=1)]


def _shown(page: Any, x: float, y: float) -> tuple[float, float]:
    across, down = ctypes.c_int(), ctypes.c_int()
    raw.FPDF_PageToDevice(page, 0, 0, _SIDE, _SIDE, 0, x, y, across, down)
    return across.value / _SIDE, down.value / _SIDE


def _on_page(page: Any, place: Array) -> tuple[float, float]:
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDF_DeviceToPage(page, 0, 0, _SIDE, _SIDE, 0, *(np.clip(place, 0, 1) * _SIDE).astype(int).tolist(), x, y)
    return x.value, y.value
