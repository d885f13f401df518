"""Where a page's letters, pictures and drawings lie: boxes on its unit square, from the top left."""

import ctypes
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pypdfium2

from inkplane.inputs.arguments import Array

_STEPS = 2**24  # across the square, since PDFium maps to whole pixels
_DEEPEST = 32  # of forms in forms


class Letters(NamedTuple):
    """A page's text in reading order, with a box for each character."""

    text: str
    boxes: Array


def letters_of(page: Any) -> Letters:
    """Give those of a loaded page, unseen ones included."""
    words = page.get_textpage()
    count = words.count_chars()
    text = "".join(chr(min(pypdfium2.raw.FPDFText_GetUnicode(words, index), 0x10FFFF)) for index in range(count))
    boxes = [words.get_charbox(index) for index in range(count)]
    words.close()
    return Letters(text, _on_square(page, boxes))


def boxes_of(page: Any, pictures: bool) -> Array:
    """Give those of a loaded page's pictures, or else of its drawings."""
    raw = pypdfium2.raw
    kinds = {raw.FPDF_PAGEOBJ_IMAGE} if pictures else {raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_SHADING}
    return _on_square(page, list(_boxes(page.raw, kinds, pypdfium2.PdfMatrix(), 0)))


def link_boxes(page: Any) -> Array:
    """Give those of a loaded page's links."""
    raw, boxes, place = pypdfium2.raw, [], ctypes.c_int()
    link, box = raw.FPDF_LINK(), raw.FS_RECTF()
    while raw.FPDFLink_Enumerate(page, place, link):
        if raw.FPDFLink_GetAnnotRect(link, box):
            boxes.append((box.left, box.bottom, box.right, box.top))
    return _on_square(page, boxes)


def has_letters_outside(page: Any) -> bool:
    """Has a loaded page any text that lies even partly past its edges? It is far quicker than `letters_of`."""
    (left, bottom, right, top), far, words = page.get_bbox(), 1e9, page.get_textpage()
    around = (-far, far, left, -far), (right, far, far, -far), (-far, far, far, top), (-far, bottom, far, -far)
    found = any(pypdfium2.raw.FPDFText_GetBoundedText(words, *side, None, 0) > 0 for side in around)
    words.close()
    return found


def _boxes(holder: Any, kinds: set[int], matrix: Any, depth: int) -> Iterator[Any]:
    """`holder` is the page at depth 0, and else a form."""
    raw, edges, inner = pypdfium2.raw, [ctypes.c_float() for _ in range(4)], pypdfium2.raw.FS_MATRIX()
    count = raw.FPDFFormObj_CountObjects if depth else raw.FPDFPage_CountObjects
    get = raw.FPDFFormObj_GetObject if depth else raw.FPDFPage_GetObject
    for index in range(count(holder)):
        kind = raw.FPDFPageObj_GetType(own := get(holder, index))
        if kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST and raw.FPDFPageObj_GetMatrix(own, inner):
            yield from _boxes(own, kinds, pypdfium2.PdfMatrix.from_raw(inner).multiply(matrix), depth + 1)
        elif kind in kinds and raw.FPDFPageObj_GetBounds(own, *edges):
            yield matrix.on_rect(*[edge.value for edge in edges])


def _on_square(page: Any, boxes: list[Any]) -> Array:
    corners, x, y = [], ctypes.c_double(), ctypes.c_double()
    for corner in ((0, 0), (_STEPS, 0), (0, _STEPS)):
        pypdfium2.raw.FPDF_DeviceToPage(page, 0, 0, _STEPS, _STEPS, 0, *corner, x, y)
        corners.append((x.value, y.value))
    axes = np.linalg.pinv(np.subtract(corners[1:], corners[0]))
    return np.sort((np.reshape(boxes, (-1, 2, 2)) - corners[0]) @ axes, axis=1).reshape(-1, 4)
