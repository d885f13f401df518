"""Shaping many plain strings at once, from what HarfBuzz has said of each pair of ASCII characters."""

import functools

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.text.glyphs import BLANK
from inkplane.text.shaping import Typeface, shaped

_END = ord("\n")


class Pairs:
    def __init__(self, typeface: Typeface) -> None:
        self._typeface = typeface
        self._numbers = np.full(128, BLANK, np.int32)
        # How far the first of two moves the pen: NaN until it is known, and infinite if they join.
        self._advances = np.full((128, 128), np.nan)
        self._advances[_END] = 0

    def shape(self, strings: list[str]) -> tuple[Array, Array]:
        """Glyph numbers and advances, for each character and then a blank. The strings must be printable ASCII."""
        codes = np.frombuffer(("\n".join(strings) + "\n\n").encode(), np.uint8).astype(np.intp)
        pairs = codes[:-1] * 128 + codes[1:]
        advances = self._advances.take(pairs)
        if (unknown := np.isnan(advances)).any():
            for pair in set(pairs[unknown].tolist()):
                self._learn(*divmod(pair, 128))
            advances = self._advances.take(pairs)
        return self._numbers.take(codes[:-1]), advances

    def _learn(self, first: int, second: int) -> None:
        one, other = (shaped(chr(code).strip("\n"), self._typeface) for code in (first, second))
        both = shaped(one.text + other.text, self._typeface)
        apart = [glyph.number for glyph in both.glyphs] == [glyph.number for glyph in one.glyphs + other.glyphs]
        self._numbers[first] = one.glyphs[0].number
        self._advances[first, second] = both.width - other.width if apart and not both.glyphs[0].x else np.inf


pairs_of = functools.lru_cache(maxsize=16)(Pairs)
