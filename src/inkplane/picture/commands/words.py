"""The strings of single labels, which wait to be shaped together."""

from typing import Any

import numpy as np

from inkplane.images.texture import TextureSource
from inkplane.picture.rows.texts import setting_of
from inkplane.text.labels import MAX_CHARACTERS, Labels, check_length


class Words:
    """Those in one font, alignment and language. `number` is how commands name them."""

    def __init__(self, number: int, setting: tuple[Any, str, str, str | None]) -> None:
        self.number, self._setting = number, setting_of(*setting)
        self._is_familiar = self._setting.typeface.familiar.issuperset
        self.restart()

    def check(self, text: str) -> None:
        """Raise or warn now, and not when it is shaped, of what is wrong with a string."""
        if len(text) > MAX_CHARACTERS or not self._is_familiar(text):
            check_length(len(text))
            self._setting.typeface.learn(text)

    def add(self, text: str, wrap: float | None, shift: tuple[float, float] | None) -> int:
        """Keep a string, to be broken at `wrap` ems and moved by `shift`. Gives its number."""
        number = len(self.strings)
        self.strings.append(text)
        if wrap:
            self._wraps[number] = wrap
        if shift:
            self._shifts[number] = shift
        return number

    def shaped(self) -> TextureSource:
        """Give the strings so far, as a source of the picture."""
        wraps, shifts = np.full(len(self.strings), np.inf), np.zeros((len(self.strings) * bool(self._shifts), 2))
        wraps[list(self._wraps)] = list(self._wraps.values())
        shifts[list(self._shifts)] = np.reshape(list(self._shifts.values()), (-1, 2))
        return Labels(self.strings, self._setting, wraps if self._wraps else None, shifts)

    def restart(self) -> None:
        """Begin again with no strings."""
        self.strings, self._wraps, self._shifts = list[str](), dict[int, float](), dict[int, tuple[float, float]]()
