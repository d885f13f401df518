"""Sprite sheets. Each cell in use becomes a texture of its own, so no filter or mip level ever reaches a neighbour."""

import threading
import weakref
from collections.abc import Sequence

import numpy as np

from inkplane.images.texture import Texture, rows_of
from inkplane.inputs.arguments import Array
from inkplane.items.growable import steps

Box = tuple[int, int, int, int]
_SPARE_TEXELS = 2**22  # a sheet keeps cells of twice its own area and this much more; then it starts afresh
_TEXELS_A_CELL = 256  # what a cell's objects take
_PLACES = np.array([1 << 45, 1 << 30, 1 << 15, 1])  # a box as one number


class _Cells(dict[Box, Texture]):
    texels = 0


_cells_of: weakref.WeakKeyDictionary[Texture, _Cells] = weakref.WeakKeyDictionary()
_lock = threading.Lock()


def _cell(sheet: Texture, box: Box) -> Texture:
    """`box` has been checked."""
    with _lock:
        cells = _cells_of.get(sheet)
        if cells and box in cells:
            return cells[box]
        if cells is None or cells.texels > 2 * sheet.size[0] * sheet.size[1] + _SPARE_TEXELS:
            cells = _cells_of[sheet] = _Cells()
        left, top, right, bottom = box
        pixels = rows_of(sheet.texels(), *sheet.size)[top:bottom, left:right]
        cells[box] = Texture.from_pixels(pixels)
        cells.texels += (right - left) * (bottom - top) + _TEXELS_A_CELL
        return cells[box]


def one_cell(sheet: Texture, box: Sequence[float]) -> Texture:
    """Give one cell of a sheet as a texture. Raises ValueError unless the box is whole pixels within the sheet."""
    known = sheet in _cells_of and _cells_of[sheet].get(tuple(box))  # type: ignore[arg-type]
    return known or _cell(sheet, tuple(_checked(sheet, np.array([box], float))[0].tolist()))


def number_cells(sheet: Texture, boxes: Array, out: Array) -> list[Texture]:
    """Give the different cells among these boxes. `out` gets each box's place in that list.

    Raises ValueError unless they are whole pixels within the sheet.
    """
    cells: list[Texture] = []
    known, places = np.array([-1]), np.array([0])
    for part in steps(len(boxes)):
        keys = _checked(sheet, boxes[part]) @ _PLACES
        at = known.searchsorted(keys, "right") - 1
        if len(new := np.unique(keys[known[at] != keys])):
            known, places = np.r_[known, new], np.r_[places, len(cells) : len(cells) + len(new)]
            cells += [_cell(sheet, tuple(box)) for box in (new[:, None] // _PLACES % 2**15).tolist()]
            order = known.argsort(kind="stable")
            known, places = known[order], places[order]
            at = known.searchsorted(keys)
        out[part if len(boxes) > 1 else ...] = places[at]
    return cells


def _checked(sheet: Texture, boxes: Array) -> Array:
    (width, height), (left, top, right, bottom) = sheet.size, boxes.T
    fits = (left >= 0) & (left < right) & (right <= width) & (top >= 0) & (top < bottom) & (bottom <= height)
    if not fits.all() or (boxes % 1).any():
        wrong = boxes[~fits][0] if not fits.all() else boxes[(boxes % 1).any(axis=1)][0]
        raise ValueError(
            f"source must be (left, top, right, bottom) in whole pixels, within the image's {width} by {height}, "
            f"not {tuple(wrong.tolist())}"
        )
    return boxes.astype(np.int64)
