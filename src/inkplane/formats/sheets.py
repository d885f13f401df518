"""Which parts of the canvas go on the sheets of a handout."""

import math
import operator
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from inkplane.canvas.erasure import boxes_left, inks_shown, showing_bounds
from inkplane.canvas.history import History
from inkplane.canvas.paper import pages_in
from inkplane.errors import InkplaneWarning
from inkplane.formats.sheet import PAPER_SIZES, Sheet
from inkplane.picture.arguments import Array, Bounds

_MARGIN, _OVERLAP = 38.0, 19.0  # 10 mm, which printers can reach; and 5 mm that neighbouring tiles share
_MOST_TILES = 10_000
_MOST_SHRINKING = 0.5  # of handwriting from a screen, which can then still be read
_SLACK = 4.0  # canvas units by which ink may stick out of a page unremarked


def sheets_of(history: History, pages: Any, scale: float) -> list[Sheet]:
    """For the `pages` of `export`. Warns of ink that lies on no page."""
    with history.lock:
        if isinstance(pages, str) and pages.lower() in PAPER_SIZES:
            return _tiles(history, PAPER_SIZES[pages.lower()], scale)
        own = history.layout.pages
        indices = _indices(pages, len(own))
        if count := count_outside_pages(history):
            lies = "1 item lies" if count == 1 else f"{count:,} items lie"
            advice = "export with no pages, or as 'a4' or 'letter', to get everything"
            warnings.warn(f"{lies} partly or wholly outside the pages; {advice}", InkplaneWarning, stacklevel=3)
        return [Sheet(own[index].box) for index in indices]


def count_outside_pages(history: History) -> int:
    rows = inks_shown(history)
    rows = rows[~_lie_on_pages(history, history.table.summaries[rows, :4])]
    return int((~_lie_on_pages(history, np.reshape(list(boxes_left(history, rows)), (-1, 4)))).sum())


def fitting_scale(history: History, paper: str) -> float:
    """At which a board needs only one column of tiles, if it can then still be read; and otherwise 1."""
    box = showing_bounds(history)
    upright, sideways = ((side - 2 * _MARGIN) / (box[2] - box[0] or 1) if box else 1 for side in PAPER_SIZES[paper])
    return min(upright if upright > 0.8 else sideways if sideways > _MOST_SHRINKING else 1, 1)


def _indices(pages: Any, count: int) -> list[int]:
    if isinstance(pages, str) and pages != "all":
        raise ValueError(f"pages must be 'all', 'a4', 'letter' or the pages' indices, not {pages!r:.60}")
    if not count:
        raise ValueError("pages: the document has none; 'a4' or 'letter' lays it out on sheets")
    try:
        given = range(count) if isinstance(pages, str) else pages if isinstance(pages, Iterable) else [pages]
        indices = list(map(operator.index, given))
    except TypeError:
        raise TypeError(f"pages must be 'all', 'a4', 'letter' or whole numbers, not {pages!r:.60}") from None
    if not indices or not all(-count <= index < count for index in indices):
        raise ValueError(f"pages must be one or more indices from 0 to {count - 1}, not {pages!r:.60}")
    return indices


def _lie_on_pages(history: History, boxes: Array) -> Array:
    inside, order = boxes[:, 0] > boxes[:, 2], boxes[:, 1].argsort()
    tops = boxes[order, 1]
    for left, top, right, bottom in (history.page_boxes() + _SLACK * np.array([-1, -1, 1, 1])).tolist():
        own = order[tops.searchsorted(top) : tops.searchsorted(bottom, "right")]
        inside[own] |= (boxes[own, 0] >= left) & (boxes[own, 2] <= right) & (boxes[own, 3] <= bottom)
    return inside


def _tiles(history: History, paper: tuple[float, float], scale: float) -> list[Sheet]:
    """Upright or sideways, whichever takes fewer; in reading order, and none that would be blank."""
    box = showing_bounds(history) or (0, 0, 1, 1)
    plans = [(_counts(box, size, scale), size) for size in (paper, paper[::-1])]
    (columns, rows), size = min(plans, key=lambda plan: (plan[0][0] > 1, math.prod(plan[0])))
    if columns * rows > _MOST_TILES:
        raise ValueError(f"pages: at this scale it would take over {_MOST_TILES:,} sheets; give a smaller scale")
    shown, step = (np.array(size) - 2 * _MARGIN) / scale, (np.array(size) - 2 * _MARGIN - _OVERLAP) / scale
    corners = [box[:2] + step * (column, row) for row in range(int(rows)) for column in range(int(columns))]
    tiles = [Sheet(tuple(np.r_[corner, corner + shown].tolist()), _MARGIN) for corner in corners]
    inks = np.zeros(history.table.rows, bool)
    inks[inks_shown(history)] = True

    def has_ink(tile: Sheet) -> bool:
        own = history.table.search(tile.region)
        return any(page.pdf or page.image for page in pages_in(history, tile.region)) or any(
            next(boxes_left(history, row), None) for row in own[inks[own], None]
        )

    return list(filter(has_ink, tiles)) or tiles[:1]


def _counts(box: Bounds, size: tuple[float, float], scale: float) -> list[float]:
    lengths = (np.array(box[2:]) - box[:2]) * scale
    return np.ceil((lengths - _OVERLAP) / (np.array(size) - 2 * _MARGIN - _OVERLAP) - 1e-9).clip(1, 1e9).tolist()
