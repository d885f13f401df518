"""A formula as a label of one glyph, so that a document can keep, move and cut it as it does any text."""

from typing import Any

import numpy as np

from inkplane.text.formulas import formula_of
from inkplane.text.glyphs import GLYPHS
from inkplane.text.labels import Labels, Line, Placed, Setting


class FormulaLabel(Labels):
    """`shift` is in ems. Raises ValueError if the formula cannot be read, or names colors."""

    is_formula = True

    def __init__(self, tex: str, setting: Setting, shift: tuple[float, ...] = (0.0, 0.0)) -> None:
        super().__init__([""], setting)
        parts, (_, top, self._width, bottom) = formula_of(tex)
        if any(color for color, _ in parts):
            raise ValueError("tex must name no colors: a formula in a document has one")
        down = 0 if setting.valign is None else top + setting.valign * (bottom - top)
        self.strings, self._shifts = [tex], np.array([shift])
        rows = parts[0][1] if parts else np.empty((0, 3))
        self.numbers = np.array([GLYPHS.number_of_outline(tex, setting.typeface.face, rows)], np.int32)
        self.places, self.spans[0] = self._shifts - (setting.align * self._width, down), (0, 1)
        self.boxes = GLYPHS.boxes[self.numbers] + np.tile(self.places, 2)

    @property
    def serial(self) -> int:
        return super().serial - 1

    def __reduce__(self) -> tuple[Any, ...]:
        return FormulaLabel, (self.strings[0], self.setting, tuple(self._shifts[0]))

    def lines(self, label: int) -> list[tuple[Line, float, float]]:
        line = Line("\ufffc", [Placed(int(self.numbers[0]), 0.0, 0.0, 0)], self._width, False)
        return [(line, self.places.item(0), self.places.item(1))]
