"""Inserting, moving and removing pages with what is on them. The pages after the change close up or make room."""

import operator
from typing import Any

import numpy as np

from inkplane.document.model.edits import DELETE, MOVE
from inkplane.document.model.history import History
from inkplane.document.model.layout import MAX_PAGES, Page, check_page_box
from inkplane.document.pages import PAGE_GAP, index_of, place_below
from inkplane.inputs.arguments import Array

_A4 = 0.0, 0.0, 210 / 25.4 * 96, 297 / 25.4 * 96
_WHITE = 1.0, 1.0, 1.0, 1.0


def owners_of(history: History) -> Array:
    """Give for each row the index of the page that has most of its box; -1 if none has any, or it is not present."""
    table = history.table
    present = table.present_flags([layer.id for layer in history.layout.layers])
    owners, areas = np.full(len(present), -1), np.full(len(present), -1.0)
    for index, page in enumerate(history.layout.pages):
        rows = table.search(page.box)
        boxes = table.summaries[rows := rows[present[rows]], :4]
        sides = np.minimum(boxes[:, 2:], page.box[2:]) - np.maximum(boxes[:, :2], page.box[:2])
        better = (sides >= 0).all(axis=1) & (sides.prod(axis=1) >= areas[rows])
        owners[rows[better]], areas[rows[better]] = index, sides.prod(axis=1)[better]
    return owners


def insert_page(history: History, index: Any, like: Page | None) -> Page:
    """Insert a blank page, as `Document.insert_page` does."""
    with history.editing():
        pages, at = history.layout.pages, _checked(index, len(history.layout.pages) + 1)
        model = (
            pages[index_of(history, like, "like")]
            if like is not None
            else pages[max(at - 1, 0)]
            if pages
            else Page(0, _A4)
        )
        color = _WHITE if model.pdf or model.image else model.color
        return _insert(history, at, Page(0, model.box, color, model.ruling, model.rules))


def duplicate_page(history: History, page: Page) -> Page:
    """Put a copy of a page and its items just after it, as one step."""
    with history.editing():
        index = index_of(history, page)
        old, rows = history.layout.pages[index], np.flatnonzero(owners_of(history) == index)
        items = history.table.copies(rows[history.table.order_keys(rows).argsort()])
        new, records = _insert(history, index + 1, old), items.records.copy()
        records["id"] = history.take_ids(len(records))
        if len(records):
            ids = history.add(items._replace(records=records), None)
            history.edit(MOVE, ids, (1, 0, new.box[0] - old.box[0], new.box[1] - old.box[1]))
        return new


def move_page(history: History, page: Page, index: Any) -> None:
    """Move a page with its ink, as `Document.move_page` does."""
    with history.editing():
        pages, at = list(history.layout.pages), _checked(index, len(history.layout.pages))
        pages.insert(at, pages.pop(index_of(history, page)))
        _rearrange(history, pages)


def remove_with_items(history: History, page: Page) -> None:
    """Remove a page with its ink, as `Document.remove_page` does with `items`."""
    with history.editing():
        pages, index = list(history.layout.pages), index_of(history, page)
        history.edit(DELETE, np.sort(history.table.ids_of(np.flatnonzero(owners_of(history) == index))), ())
        _rearrange(history, pages[:index] + pages[index + 1 :])


def _checked(index: Any, count: int) -> int:
    try:
        at = operator.index(index)
    except TypeError:
        raise TypeError(f"index must be a whole number, not {type(index).__name__}") from None
    if not -count <= at < count:
        raise ValueError(f"index must be from 0 to {count - 1}, not {at}")
    return at % count


def _insert(history: History, at: int, page: Page) -> Page:
    pages = list(history.layout.pages)
    if len(pages) >= MAX_PAGES:
        raise ValueError(f"a document has at most {MAX_PAGES:,} pages")
    corner = pages[max(at - 1, 0)].box[:2] if pages else place_below(history)
    box = tuple(np.r_[corner, np.add(corner, np.subtract(page.box[2:], page.box[:2]))].tolist())
    pages.insert(at, page._replace(id=history.take_number(), box=check_page_box(box)))
    _rearrange(history, pages)
    return history.layout.pages[at]


def _rearrange(history: History, pages: list[Page]) -> None:
    """From the first page that differs, lay them one after the other, with the gaps that were there."""
    old, boxes, owners = history.layout.pages, history.page_boxes(), owners_of(history)
    is_row = len(old) > 1 and (boxes[1:, 0] >= boxes[:-1, 2]).all()
    axis, places = int(not is_row), {page.id: index for index, page in enumerate(old)}
    gaps = [gap if gap >= 0 else PAGE_GAP for gap in (boxes[1:, axis] - boxes[:-1, axis + 2]).tolist()] or [PAGE_GAP]
    first = next((index for index, (a, b) in enumerate(zip(old, pages, strict=False)) if a is not b), len(old))
    shifts = np.zeros(len(old) + 1)  # the last is for what lies on no page
    for index in range(first, len(pages) if old else 0):
        page, gap = pages[index], gaps[min(max(index - 1, 0), len(gaps) - 1)]
        start = old[first].box[axis] if index == first < len(old) else pages[index - 1].box[axis + 2] + gap
        if abs(shift := start - page.box[axis]) > 1e-9 * (page.box[axis + 2] - page.box[axis]):
            moved = tuple(edge + shift * (side % 2 == axis) for side, edge in enumerate(page.box))
            pages[index] = page._replace(box=check_page_box(moved))
            if page.id in places:
                shifts[places[page.id]] = shift
    rows = np.flatnonzero(shifts[owners])
    rows = rows[history.table.ids_of(rows).argsort()]
    moves = np.tile((1.0, 0, 0, 0), (len(rows), 1))
    moves[:, 2 + axis] = shifts[owners[rows]]
    history.edit(MOVE, history.table.ids_of(rows), moves)
    history.set_layout(history.layout._replace(pages=tuple(pages)))
