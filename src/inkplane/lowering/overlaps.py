"""Leaving out labels that would touch an earlier one of their call. Where the view lies plays no part."""

import math

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.items.columns import COS, HALO, HEIGHT, LABEL, SHEAR, SIN, SOURCE, SPARING, TEXT, WIDTH, Items
from inkplane.jit import Matrix, Vector, inlined, kernel
from inkplane.lowering.layout import Lettering

_FARTHEST_CELL = 2.0**40


def hidden_rows(items: Items, text: Lettering, unit: tuple[float, float]) -> Array:
    """Give a flag for each row of `labels`: is it left out because it overlaps another?"""
    hidden = np.zeros(len(items.labels), np.uint8)
    if not items.labels[:, SPARING].any():
        return hidden
    which = np.flatnonzero(items.shapes == TEXT)
    which = which[items.labels[items.details[which], SPARING] != 0]
    # A halo comes just before its label, and goes with it.
    which = which[items.labels[items.details[which], HALO] == 0]
    for call in np.split(which, np.flatnonzero(items.labels[items.details[which], LABEL] == 0))[1:]:
        rows = items.details[call]
        halo = items.labels[items.details[call - 1], HALO] * ((call > 0) & (items.shapes[call - 1] == TEXT))
        with np.errstate(all="ignore"):
            boxes = _boxes(items, call, text, halo, complex(*unit))
        heads, flags = np.full(2 ** len(call).bit_length(), -1, np.int64), np.zeros(len(call), np.uint8)
        _hide(boxes, heads, np.empty(len(call), np.int64), flags)
        hidden[rows] = hidden[rows - (halo > 0)] = flags
    return hidden


def _boxes(items: Items, call: Array, text: Lettering, halo: Array, unit: complex) -> Array:
    """Upright, in the units that their sizes are in."""
    rows, places = items.labels[items.details[call]], items.points[items.offsets[call]].view(complex)[:, 0]
    own = text.label_boxes[text.firsts[int(rows[0, SOURCE])] + rows[:, LABEL].astype(int)]
    turn = rows[:, COS] + 1j * rows[:, SIN]
    across, down = turn * (1 + 1j * rows[:, SHEAR]) * rows[:, WIDTH], 1j * turn * rows[:, HEIGHT]
    (x, y), (width, height) = (own[:, :2] + own[:, 2:]).T / 2, (own[:, 2:] - own[:, :2]).T / 2 + halo
    middle = (places / unit if items.style_table["screen"][items.styles[call[0]]] else places) + x * across + y * down
    half = (
        abs(across.real) * width + abs(down.real) * height + 1j * (abs(across.imag) * width + abs(down.imag) * height)
    )
    return np.stack([middle - half, middle + half], axis=1).view(float)


@inlined
def _cell_of(place: float, side: float) -> int:
    return math.floor(min(max(place / side, -_FARTHEST_CELL), _FARTHEST_CELL))


@inlined
def _bucket(heads: Array, column: int, row: int) -> int:
    return (column * 73_856_093 + row * 19_349_663) >> 3 & len(heads) - 1


@kernel
def _hide(
    boxes: Matrix[np.float64], heads: Vector[np.int64], links: Vector[np.int64], hidden: Vector[np.uint8]
) -> None:
    """Those that stay are listed by the cell of their corner. No box is larger than a cell, so nine cells tell."""
    width = height = 1e-300
    for box in boxes:
        if math.isfinite(box[0] + box[1] + box[2] + box[3]):
            width, height = max(width, box[2] - box[0]), max(height, box[3] - box[1])
    for label, box in enumerate(boxes):
        if not math.isfinite(box[0] + box[1] + box[2] + box[3]):
            continue
        column, row = _cell_of(box[0], width), _cell_of(box[1], height)
        for near in range(9):
            other = heads[_bucket(heads, column + near % 3 - 1, row + near // 3 - 1)]
            while other >= 0 and not hidden[label]:
                kept, other = boxes[other], links[other]
                hidden[label] = (kept[0] < box[2]) & (box[0] < kept[2]) & (kept[1] < box[3]) & (box[1] < kept[3])
        if not hidden[label]:
            links[label], heads[_bucket(heads, column, row)] = heads[_bucket(heads, column, row)], label
