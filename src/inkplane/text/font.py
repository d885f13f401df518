"""The public font, and which face draws each character."""

import contextlib
import functools
import importlib.util
import os
import warnings
from typing import Any

from inkplane.errors import InkplaneError, InkplaneWarning
from inkplane.files import PathLike
from inkplane.inputs.arguments import Bounds, flag, number
from inkplane.text.faces import Face, face_at
from inkplane.text.finder import PAGE, fallbacks, family_named, file_named
from inkplane.text.shaping import LINE_HEIGHT, Typeface, lines_of

_DEFAULT_FAMILY = "noto sans"
_warned: set[str] = set()


class Font:
    """A font file, or an installed family or file by its name. The default is Noto Sans, the same on every machine.

    `bold` and `italic` choose the nearest member of a family. Characters that it lacks come from other fonts.
    """

    def __init__(self, name_or_path: PathLike | None = None, bold: bool = False, italic: bool = False) -> None:
        if not isinstance(name_or_path, str | bytes | os.PathLike | None):
            raise TypeError(f"font must be a Font, a family's name or a file, not {type(name_or_path).__name__}")
        name = None if name_or_path is None else os.fsdecode(name_or_path)
        self._arguments = name, flag(bold, "bold"), flag(italic, "italic")
        self._typeface = _typeface_named(*self._arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return Font, self._arguments

    def __repr__(self) -> str:
        return "Font({!r}, bold={}, italic={})".format(*self._arguments)

    def measure(self, text: str, size: float = 16) -> Bounds:
        """The room that it takes: (left, top, right, bottom) from the start of its first baseline."""
        if not isinstance(text, str):
            raise TypeError(f"text must be a str, not {type(text).__name__}")
        if (size := number(size, "size")) < 0:
            raise ValueError(f"size must not be negative, not {size}")
        lines, face = lines_of(text, self._typeface), self._typeface.face
        bottom = face.descent + LINE_HEIGHT * (len(lines) - 1)
        return 0.0, -face.ascent * size, max(line.width for line in lines) * size, bottom * size


def font_of(font: "Font | PathLike | None") -> Font:
    """A `Font` from whatever `font=` takes. Those given by name are remembered."""
    return font if isinstance(font, Font) else _remembered(font) if isinstance(font, str | None) else Font(font)


def arguments_of(font: Font) -> tuple[str | None, bool, bool]:
    """The arguments that a `Font` was made with."""
    return font._arguments


def typeface_of(font: Font) -> Typeface:
    """What shaping needs of a `Font`."""
    return font._typeface


_remembered = functools.lru_cache(maxsize=256)(Font)


@functools.lru_cache(maxsize=256)
def _typeface_named(name: str | None, bold: bool, italic: bool) -> Typeface:
    if name is None or name.lower() == _DEFAULT_FAMILY:
        face = _default_face(bold, italic)
    elif os.path.dirname(name) or os.path.isfile(name):
        face = face_at(os.path.abspath(name), 0, bold)
    elif "." not in name and (member := family_named(name, bold, italic)):
        face = face_at(member.path, member.number, bold)
    elif path := file_named(name):
        face = face_at(path, 0, bold)
    else:
        raise InkplaneError(f"{name}: no font file or installed family has this name")
    return Typeface(face, functools.partial(_face_with, face, bold, italic), name is None)


def _default_face(bold: bool, italic: bool) -> Face:
    package = importlib.util.find_spec("fontpkg_noto_sans")  # not imported: only its files are wanted
    if not (package and package.origin):
        raise InkplaneError("the default font is missing: install fontpkg-noto-sans")
    name = "NotoSans-Italic[wdth,wght].ttf" if italic else "NotoSans[wdth,wght].ttf"
    return face_at(os.path.join(os.path.dirname(package.origin), "files", name), 0, bold)


@functools.lru_cache(maxsize=2**16)
def _face_with(first: Face, bold: bool, italic: bool, character: str, colored: bool) -> Face:
    """`colored` asks for an emoji. What no font has gives one warning, and the first font's empty box."""
    if first.has(character) and (first.colored or not colored):
        return first
    if not colored and (default := _default_face(bold, italic)).has(character):
        return default
    for font in fallbacks(ord(character) // PAGE, bold, italic, colored):
        with contextlib.suppress(InkplaneError):  # a damaged font that nobody asked for
            if (face := face_at(font.path, font.number, bold)).has(character):
                return face if face.colored or not first.has(character) else first
    if not first.has(character) and character not in _warned:
        _warned.add(character)
        warnings.warn(f"no installed font has {character!r} (U+{ord(character):04X})", InkplaneWarning, stacklevel=1)
    return first
