"""Finding words, in typed text and in the pages of PDFs."""

import cmath
import math
import re
from collections.abc import Iterator

import numpy as np

from inkplane.document.kinds.text import Text
from inkplane.document.model.assets import Assets
from inkplane.document.model.history import History
from inkplane.document.model.layout import Page
from inkplane.document.model.records import TEXT, kinds_of
from inkplane.inputs.arguments import Array

NO_BOXES = np.empty((0, 4))


def check_words(text: object) -> str:
    """Give the text with single spaces between its words, and none around them. Raises TypeError unless it is a str."""
    if not isinstance(text, str):
        raise TypeError(f"text must be a str, not {type(text).__name__}")
    return " ".join(text.replace("\0", " ").encode(errors="replace").decode().split())


def search(history: History, text: str) -> Array:
    """Give the boxes of these words, as `Document.search` does."""
    with history.lock:
        pages, typed = history.layout.pages, typed_matches(history, words := check_words(text))
    found = [matches_on_page(history.assets, page, words, own) for page, own in zip(pages, typed, strict=False)]
    return np.concatenate([*found, typed[-1]])


def typed_texts(history: History) -> tuple[Array, list[Text]]:
    """Give the rows of the texts in visible layers, and those texts as they lie now."""
    rows = np.flatnonzero(history.shown() & (kinds_of(history.table.records) == TEXT))
    items = history.table.copies(rows)
    return rows, [items.looks[number] for number in items.look_numbers.tolist()]


def typed_matches(history: History, words: str) -> list[Array]:
    """Give the boxes of the matches in typed text: for each page, and last for all that is on none. Hold the lock."""
    pattern, found = re.compile(r"\s+".join(map(re.escape, words.split())), re.IGNORECASE), [NO_BOXES]
    for row, text in zip(*typed_texts(history), strict=True) if words else ():
        if spans := [match.span() for match in pattern.finditer(text.text)]:
            found.append(history.table.summaries[[row], :4] if text.formula else np.array(list(_boxes_of(text, spans))))
    boxes, pages = np.concatenate(found), history.page_boxes()
    boxes = boxes[np.lexsort((boxes[:, 0], boxes[:, 1]))]
    owners, middles = np.full(len(boxes), len(pages)), (boxes[:, :2] + boxes[:, 2:]) / 2
    for index, page in enumerate(pages if len(boxes) else ()):
        owners[((middles >= page[:2]) & (middles <= page[2:])).all(axis=1)] = index
    return [boxes[owners == index] for index in range(len(pages) + 1)]


def matches_on_page(assets: Assets, page: Page, words: str, typed: Array) -> Array:
    """Give those in its PDF, in the file's order, with the `typed` ones among them by their height.

    Any thread may call it.
    """
    if not (page.pdf and words):
        return typed
    from inkplane.pdf import drawing, reading  # only documents with PDFs need PDFium

    with drawing.loaded_page(page.pdf.asset, assets.read, page.pdf.page) as loaded:
        found = [
            np.r_[lines[:, :2].min(axis=0), lines[:, 2:].max(axis=0)] for lines in reading.matches_on(loaded, words)
        ]
    boxes = on_canvas(page, np.reshape(found, (-1, 4)))
    return np.insert(boxes, np.maximum.accumulate(boxes[:, 1]).searchsorted(typed[:, 1]), typed, axis=0)


def on_canvas(page: Page, shares: Array) -> Array:
    """Give on the canvas boxes that are given as shares of a page."""
    return np.tile(page.box[:2], 2) + shares * np.tile(np.subtract(page.box[2:], page.box[:2]), 2)


def _boxes_of(text: Text, spans: list[tuple[int, int]]) -> Iterator[tuple[float, ...]]:
    lines, height = text.character_edges(), text.font_height() * text.size
    origin, turn = complex(*text.position), cmath.rect(1, math.radians(text.angle))
    for start, end in spans:
        corners = [
            origin + (complex(x, y) - origin) * turn
            for first, xs, top in lines
            if first < end and first + len(xs) - 1 > start
            for x in xs[np.clip([start - first, end - first], 0, len(xs) - 1)]
            for y in (top, top + height)
        ] or [origin]
        yield np.real(corners).min(), np.imag(corners).min(), np.real(corners).max(), np.imag(corners).max()
