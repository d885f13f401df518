"""Which parts of the canvas go on the sheets of a handout."""

import math
import operator
from collections.abc import Iterable
from typing import Any

import numpy as np

from inkplane.document.erasure import bounds_left, boxes_left, inks_shown, showing_bounds
from inkplane.document.model.history import History
from inkplane.document.model.layout import Page
from inkplane.document.view.paper import pages_in
from inkplane.formats.sheet import PAPER_SIZES, Sheet
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.strokes import union

_MARGIN, _OVERLAP = 38.0, 19.0  # 10 mm, which printers can reach; and 5 mm that neighbouring tiles share
_MOST_TILES = 10_000
_MOST_SHRINKING = 0.5  # of handwriting from a screen, which can then still be read
_SLACK = 4.0  # canvas units by which ink may stick out of a page unremarked
_SAME_SIZE = 1.5  # 96ths of an inch by which sizes of paper differ through rounding


def sheets_of(history: History, pages: Any, scale: float, notes: list[str]) -> list[Sheet]:
    """Give the sheets for the `pages` of `export`. It adds a note of ink that lies on no page."""
    with history.lock:
        if isinstance(pages, str) and pages.lower() in PAPER_SIZES:
            return _on_paper(history, PAPER_SIZES[pages.lower()], scale)
        own = history.layout.pages
        indices = _indices(pages, len(own))
        if count := count_outside_pages(history):
            lies = "1 item lies" if count == 1 else f"{count:,} items lie"
            advice = "a PDF on A4 or Letter, or as one sheet, has everything"
            notes.append(f"{lies} partly or wholly outside the pages; {advice}")
        return [Sheet(own[index].box) for index in indices]


def count_outside_pages(history: History) -> int:
    rows = inks_shown(history)
    rows = rows[~_lie_on(history.page_boxes(), history.table.summaries[rows, :4])]
    return int((~_lie_on(history.page_boxes(), np.reshape(list(boxes_left(history, rows)), (-1, 4)))).sum())


def fitting_scale(history: History, paper: str) -> float:
    """Give the scale at which each page fits a sheet, or else a board one column of tiles, if it can then still be
    read; or 1.
    """
    sides = np.sort(np.ptp(history.page_boxes().reshape(-1, 2, 2), axis=1))
    if len(sides) and (least := float((np.add(PAPER_SIZES[paper], _SAME_SIZE) / sides).min())) > _MOST_SHRINKING:
        return 1 if least >= 1 else float((np.array(PAPER_SIZES[paper]) / sides).min())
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


def _lie_on(pages: Array, boxes: Array) -> Array:
    inside, order = boxes[:, 0] > boxes[:, 2], boxes[:, 1].argsort()
    tops = boxes[order, 1]
    for left, top, right, bottom in (pages + _SLACK * np.array([-1, -1, 1, 1])).tolist():
        own = order[tops.searchsorted(top) : tops.searchsorted(bottom, "right")]
        inside[own] |= (boxes[own, 0] >= left) & (boxes[own, 2] <= right) & (boxes[own, 3] <= bottom)
    return inside


def _on_paper(history: History, paper: tuple[float, float], scale: float) -> list[Sheet]:
    """Unless one tile holds it all, each page that fits a sheet gets its own, and tiles take only the rest."""
    inks, sheets = inks_shown(history), {page: _sheet_for(page.box, paper, scale) for page in history.layout.pages}
    fitting = {page: sheet for page, sheet in sheets.items() if sheet}
    boxes, filled = (
        np.reshape([page.box for page in fitting], (-1, 4)),
        [page for page in sheets if page.pdf or page.image],
    )
    box = showing_bounds(history) or (0, 0, 1, 1)
    if not fitting or min(math.prod(_counts(box, size, scale)) for size in (paper, paper[::-1])) == 1:
        tiles = _tiles(history, inks, filled, paper, scale) or [
            Sheet(_tile_at(box[:2], paper, scale), (_MARGIN, _MARGIN))
        ]
        if not any(_cuts(tile.region, boxes) for tile in tiles):
            return tiles
    is_on = _lie_on(boxes, history.table.summaries[inks, :4])
    without = frozenset(page.id for page in fitting), history.table.ids_of(inks[is_on])
    rest = _tiles(history, inks[~is_on], [page for page in filled if page not in fitting], paper, scale)
    flags = _flags_for(history, inks)
    own = [sheet for page, sheet in fitting.items() if page.pdf or page.image or _has_ink(history, flags, page.box)]
    return own + [Sheet(tile.region, tile.margin, *without) for tile in rest] or list(fitting.values())[:1]


def _sheet_for(box: Bounds, paper: tuple[float, float], scale: float) -> Sheet | None:
    """With a page in its middle, upright or sideways as that is; None if the page is too large."""
    sides = np.subtract(box[2:], box[:2]) * scale
    spare = (paper if sides[0] <= sides[1] else paper[::-1]) - sides
    across, down = (0, 0) if (abs(spare) <= _SAME_SIZE).all() else (spare / 2).tolist()
    return Sheet(box, (across, down)) if (spare >= -_SAME_SIZE).all() else None


def _cuts(region: Bounds, boxes: Array) -> bool:
    meet = (boxes[:, :2] < region[2:]).all(axis=1) & (boxes[:, 2:] > region[:2]).all(axis=1)
    return bool((meet & ((boxes[:, :2] < region[:2]) | (boxes[:, 2:] > region[2:])).any(axis=1)).any())


def _tile_at(corner: Any, size: tuple[float, float], scale: float) -> Bounds:
    return tuple(np.r_[corner, corner + (np.array(size) - 2 * _MARGIN) / scale].tolist())


def _flags_for(history: History, rows: Array) -> Array:
    (flags := np.zeros(history.table.rows, bool))[rows] = True
    return flags


def _has_ink(history: History, inks: Array, box: Bounds) -> bool:
    own = history.table.search(box)
    return any(next(boxes_left(history, row), None) for row in own[inks[own], None])


def _tiles(history: History, inks: Array, pages: list[Page], paper: tuple[float, float], scale: float) -> list[Sheet]:
    """For these rows and pages. Upright or sideways, whichever takes fewer; in reading order, and none blank."""
    if not (box := union([bounds_left(history, inks), *[page.box for page in pages]])):
        return []
    plans = [(_counts(box, size, scale), size) for size in (paper, paper[::-1])]
    (columns, rows), size = min(plans, key=lambda plan: (plan[0][0] > 1, math.prod(plan[0])))
    if columns * rows > _MOST_TILES:
        raise ValueError(f"pages: at this scale it would take over {_MOST_TILES:,} sheets; give a smaller scale")
    step, flags, wanted = (np.array(size) - 2 * _MARGIN - _OVERLAP) / scale, _flags_for(history, inks), set(pages)
    tiles = [_tile_at(box[:2] + step * (x, y), size, scale) for y in range(int(rows)) for x in range(int(columns))]
    kept = [tile for tile in tiles if not wanted.isdisjoint(pages_in(history, tile)) or _has_ink(history, flags, tile)]
    return [Sheet(tile, (_MARGIN, _MARGIN)) for tile in kept]


def _counts(box: Bounds, size: tuple[float, float], scale: float) -> list[float]:
    lengths = (np.array(box[2:]) - box[:2]) * scale
    return np.ceil((lengths - _OVERLAP) / (np.array(size) - 2 * _MARGIN - _OVERLAP) - 1e-9).clip(1, 1e9).tolist()
