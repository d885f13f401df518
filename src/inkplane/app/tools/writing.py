"""A text that is being typed: where its characters lie, and how it reaches the document."""

import cmath
import math
import re
from functools import partial

import numpy as np

from inkplane.app.board import Board
from inkplane.document.document import Document, history_of
from inkplane.document.editing import rows_of
from inkplane.document.erasure import remains_of
from inkplane.document.kinds.text import Text, corners_of
from inkplane.document.layer import add_items, id_of
from inkplane.document.model.items import Items, outlined
from inkplane.document.view.scene import Draft, add_one_layer
from inkplane.inputs.arguments import Array, Bounds
from inkplane.inputs.color import Rgba

_FORMULA = re.compile(r"(\$\$?)((?:[^$\\]|\\.)+)\1", re.DOTALL)
_REACH = 6  # pixels from a text at which a click edits it
_HALF_X_HEIGHT = 0.3  # ems


class Writing:
    """The text under a point of the screen, or else a new one there. Indices count its characters."""

    def __init__(self, board: Board, point: Array) -> None:
        history, self._board = history_of(board.document), board
        self._ids = board.pick(point=board.on_canvas(point), radius=_REACH * board.pixel, kinds="text")[-1:]
        self._last_box: Bounds | None = history.table.box_around(rows := rows_of(history, self._ids))
        if len(rows):
            items = history.table.copies(rows)
            (look,) = items.looks
            assert isinstance(look, Text)
            self._look, self._color, self._layer = (
                look.as_typed(),
                items.records["color"][0],
                int(items.records["layer"][0]),
            )
        else:
            board.start_writing_at(point)
            size, self._color, self._layer = board.brush.text_size, board.brush.rgba, id_of(board.ensure_layer())
            baseline = board.on_canvas(board.snapped(point + (0, _HALF_X_HEIGHT * size)))
            self._look = Text.parse(
                text="",
                position=baseline,
                size=size * board.pixel,
                angle=-board.view.angle,
                font=board.brush.font or None,
            )
        self.saved, self._is_restyled = self._look.text, False
        self.fault = ""  # why what was last saved, though between dollar signs, is no formula

    def restyle(self, color: Rgba | None, size: float | None) -> None:
        self._look, self._is_restyled = self._look._replace(size=size or self._look.size), True
        self._color = color or self._color

    def flip(self, field: str) -> None:
        """Turn "bold" or "italic" on or off, for the whole text."""
        self._look, self._is_restyled = self._look._replace(**{field: not getattr(self._look, field)}), True  # type: ignore[arg-type]

    def show(self, words: str) -> None:
        """Show these words as a draft, in place of the saved text."""
        self._look, draft = self._look._replace(text=words), Document()
        add_items(draft.layers[0], self._items(self._look))
        add = partial(add_one_layer, history_of(draft), history_of(draft).layout.layers[0])
        self._board.viewport.show_draft(Draft({self._layer: add}, self._ids), [self._last_box, draft.bounds])
        self._last_box = draft.bounds

    def save(self, words: str) -> None:
        """Put these words in the document as one undo step, if anything is new. A text with no words is deleted."""
        document, history = self._board.document, history_of(self._board.document)
        if (words == self.saved and not self._is_restyled) or not (words.strip() or len(self._ids)):
            return
        items = self._items(self._finished(words))
        with document.edit():
            if len(self._ids):
                items.records["id"], items.records["layer"] = self._ids, self._layer
                with history.editing():
                    history.add(items, None)
            is_under_eraser = remains_of(history, rows_of(history, self._ids), self._board.pixel)
            if is_under_eraser or not words.strip():
                document.delete(self._ids)
                self._ids = self._ids[:0]
            if words.strip() and not len(self._ids):
                with history.editing():
                    self._ids = history.add(items, self._layer)
        self.saved, self._is_restyled = words, False
        self.show(self._look.text)

    def hide(self) -> None:
        """Let the saved text show again."""
        history = history_of(self._board.document)
        self._board.viewport.show_draft(None, [self._last_box, history.table.box_around(rows_of(history, self._ids))])

    def is_at(self, point: Array) -> bool:
        """Is a point of the screen on one of its lines?"""
        place, reach = self._upright(point), _REACH * self._board.pixel
        return any(
            xs.min() - reach <= place.real <= xs.max() + reach and top <= place.imag <= top + self._height
            for _, xs, top in self._lines()
        )

    def index_at(self, point: Array) -> int:
        """Give the place between two characters that is nearest to a point of the screen."""
        place = self._upright(point)
        first, xs, _ = min(self._lines(), key=lambda line: abs(line[2] + self._height / 2 - place.imag))
        return first + int(np.abs(xs - place.real).argmin())

    def boxes(self, start: int, end: int) -> list[Array]:
        """Give the corners on the screen around these characters, on each line. For none, that is the caret."""
        lines = [line for line in self._lines() if line[0] <= end]
        lines = [line for line in lines if line[0] + len(line[1]) > start][-1 if start == end else 0 :] or lines[-1:]
        origin, turn, boxes = complex(*self._look.position), self._turn, []
        for first, xs, top in lines:
            left, right = xs[np.clip([start - first, end - first], 0, len(xs) - 1)]
            corners = np.array([left, right, right, left]) + 1j * (top + self._height * np.array([0, 0, 1, 1]))
            corners = origin + (corners - origin) * turn
            boxes.append(self._board.on_screen(np.c_[corners.real, corners.imag]))
        return boxes

    @property
    def _height(self) -> float:
        return self._look.font_height() * self._look.size

    @property
    def _turn(self) -> complex:
        return cmath.rect(1, math.radians(self._look.angle))

    def _upright(self, point: Array) -> complex:
        origin = complex(*self._look.position)
        return origin + (complex(*self._board.on_canvas(point)) - origin) / self._turn

    def _lines(self) -> list[tuple[int, Array, float]]:
        """For each: its first index, the x before each of its characters and after the last, and its top."""
        return self._look.character_edges()

    def _finished(self, words: str) -> Text:
        look, self.fault = self._look._replace(text=words), ""
        if found := _FORMULA.fullmatch(words.strip()):
            try:
                return look._replace(text=found[2], formula=True).checked()
            except ValueError as error:
                self.fault = f"That stays text: {str(error).replace('tex ', 'the formula ', 1)}."
        return look

    def _items(self, look: Text) -> Items:
        return outlined(look, corners_of([look])[0], self._color)
