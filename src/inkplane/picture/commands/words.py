"""The strings of single labels, which wait to be shaped together."""

from typing import Any

from inkplane.images.texture import TextureSource
from inkplane.picture.rows.texts import setting_of
from inkplane.text.font import typeface_of
from inkplane.text.labels import Labels
from inkplane.text.shaping import lines_of


class Words:
    """Those in one font and alignment. `number` is how commands name them."""

    def __init__(self, number: int, setting: tuple[Any, str, str]) -> None:
        self.number, self._setting = number, setting_of(*setting)
        self._typeface = typeface_of(self._setting.font)
        self.strings: list[str] = []
        self._wraps: list[float | None] = []

    def check(self, text: str, wrap: float | None) -> None:
        """Raise or warn now, and not when it is shaped, of what is wrong with a string."""
        if not (text.isascii() and text.isprintable() and len(text) < 1000 and self._typeface.pairwise):
            lines_of(text, self._typeface, wrap)

    def add(self, text: str, wrap: float | None) -> int:
        """Keep a string, to be broken at `wrap` ems. Gives its number."""
        self.strings.append(text)
        self._wraps.append(wrap)
        return len(self.strings) - 1

    def shaped(self) -> TextureSource:
        """The strings so far, as a source of the picture."""
        return Labels(self.strings, self._setting, self._wraps)

    def restart(self) -> None:
        """Begin again with no strings."""
        self.strings, self._wraps = [], []
