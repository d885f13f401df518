"""The public font, and the face that a name stands for."""

import functools
import os
from typing import Any

import numpy as np

from inkplane.errors import InkplaneError
from inkplane.files import PathLike
from inkplane.inputs.arguments import Bounds, flag, language_tag, number
from inkplane.items.columns import CLOSED
from inkplane.paths.path import Path, path_of
from inkplane.text.faces import Face, default_face, face_at
from inkplane.text.finder import Cut, family_named, file_named, member_of, split_style
from inkplane.text.glyphs import GLYPHS
from inkplane.text.labels import LINE_HEIGHT, Labels, Setting
from inkplane.text.typeface import Typeface

_DEFAULT_FAMILY = "noto sans"


class Font:
    """A font file, or an installed family, style or file by its name. The default is Noto Sans, the same everywhere.

    `bold` and `italic` choose the nearest member of a family. Characters that it lacks come from other fonts.

    `name_or_path` is the family, style or file.
    """

    def __init__(self, name_or_path: PathLike | None = None, bold: bool = False, italic: bool = False) -> None:
        if not isinstance(name_or_path, str | bytes | os.PathLike | None):
            raise TypeError(f"font must be a Font, a family's name or a file, not {type(name_or_path).__name__}")
        name = None if name_or_path is None else os.fsdecode(name_or_path)
        self._arguments = name, flag(bold, "bold"), flag(italic, "italic")
        self._typeface = _typeface_named(*self._arguments, None)

    def __reduce__(self) -> tuple[Any, ...]:
        return Font, self._arguments

    def __repr__(self) -> str:
        return "Font({!r}, bold={}, italic={})".format(*self._arguments)

    def measure(self, text: str, size: float = 16) -> Bounds:
        """Give the room that `text` takes at an em of `size`, and not its ink.

        It is (left, top, right, bottom) from the start of the first baseline.

        It reaches from the font's ascent to its descent under the last line, and as far as the longest line advances.
        """
        size, (width, lines), face = _checked(text, size), _extent_of(text, self._typeface), self._typeface.face
        return 0.0, -face.ascent * size, width * size, (face.descent + LINE_HEIGHT * (lines - 1)) * size

    def outline(self, text: str, size: float = 16) -> Path:
        """Give the letters of `text` as a path, at an em of `size`, from the start of the first baseline.

        Color glyphs, such as emoji, have no outline.
        """
        size, labels = _checked(text, size), Labels([text], Setting(self._typeface))
        outlines = GLYPHS.outlines
        starts, stops = outlines.offsets[labels.numbers], outlines.offsets[labels.numbers + 1]
        counts = stops - starts
        rows = np.arange(counts.sum()) + (stops - counts.cumsum()).repeat(counts)
        points = (outlines.points[rows] + labels.places.repeat(counts, axis=0)) * size
        return path_of(np.c_[points, np.where(np.isnan(points[:, 0]), CLOSED, outlines.radii[rows])])


def font_of(font: "Font | PathLike | None") -> Font:
    """Give a `Font` from whatever `font=` takes. Those given by name are remembered."""
    return font if isinstance(font, Font) else _remembered(font) if isinstance(font, str | None) else Font(font)


def arguments_of(font: Font) -> tuple[str | None, bool, bool]:
    """Give the arguments that a `Font` was made with."""
    return font._arguments


def typeface_of(font: Font, language: str | None = None) -> Typeface:
    """Give what shaping needs of a `Font`, for text in a language, whose tag it checks."""
    return font._typeface if language is None else _typeface_named(*font._arguments, language_tag(language))


_remembered = functools.lru_cache(maxsize=256)(Font)


def _checked(text: object, size: float) -> float:
    if not isinstance(text, str):
        raise TypeError(f"text must be a str, not {type(text).__name__}")
    if not 0 <= (size := number(size, "size")) < 1e200:
        raise ValueError(f"size must not be negative, or over 1e200, not {size}")
    return size


@functools.lru_cache(maxsize=4096)
def _extent_of(text: str, typeface: Typeface) -> tuple[float, int]:
    lines = Labels([text], Setting(typeface)).lines(0)
    return max(line.width for line, _, _ in lines), len(lines)


class _Named(Typeface):
    """It is pickled as its font's arguments."""

    def __init__(self, name: str | None, bold: bool, italic: bool, language: str | None) -> None:
        super().__init__(*_face_named(name, Cut(700 if bold else 400, 100, italic)), language)
        self._arguments = name, bold, italic, language

    def __reduce__(self) -> tuple[Any, ...]:
        return _typeface_named, self._arguments


@functools.lru_cache(maxsize=256)
def _typeface_named(name: str | None, bold: bool, italic: bool, language: str | None) -> Typeface:
    return _Named(name, bold, italic, language)


def _face_named(name: str | None, cut: Cut) -> tuple[Face, Cut]:
    """And the cut that its fallbacks should have."""
    name = _DEFAULT_FAMILY if name is None else name
    family, styled = split_style(name, cut)
    file, _, member = name.rpartition("#") if "#" in name and not os.path.isfile(name) else (name, "", "")
    if family == _DEFAULT_FAMILY:
        return default_face(styled), styled
    if not (path := os.path.abspath(file) if os.path.dirname(file) or os.path.isfile(file) else None):
        if found := family_named(name, cut):
            return face_at(found[0].path, found[0].number, found[1]), found[1]
        if name.lower() in ("sans", "sans-serif", "system-ui"):
            return default_face(cut), cut
        if not (path := file_named(file)):
            raise InkplaneError(f"{name}: no font file or installed family has this name")
    return face_at(path, member_of(path, member, cut), cut), cut
