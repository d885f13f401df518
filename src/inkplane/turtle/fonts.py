"""Tk's font descriptions, and text laid out as Tk lays it out."""

import contextlib
import functools
import itertools
import os
import re
import unicodedata
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import ImageFont

from inkplane.errors import InkplaneWarning
from inkplane.picture.items import IMAGE, STROKE
from inkplane.picture.text import ALIGNS, Piece, face_of, laid_out
from inkplane.turtle.errors import TurtleGraphicsError
from inkplane.turtle.marks import Look

_FOLDERS = (
    *("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"),
    *("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"),
    *("$WINDIR/Fonts", "$LOCALAPPDATA/Microsoft/Windows/Fonts"),
)
_SANS = "arial", "helvetica", "liberation sans", "nimbus sans", "dejavu sans", "noto sans"
_STAND_INS = {
    "courier|mono|consol|menlo|fixed": ("courier new", "liberation mono", "nimbus mono ps", "dejavu sans mono"),
    "times|georgia|(?<!sans.)serif": ("times new roman", "liberation serif", "nimbus roman", "dejavu serif"),
}
_STYLES = {"normal", "bold", "roman", "italic", "underline", "overstrike"}
_PLAIN = {"regular", "book", "roman", "normal", "bold", "italic", "oblique"}
_LARGEST = 100_000


class Font(NamedTuple):
    family: str
    pixels: float
    styles: frozenset[str]


def font_of(description: Any) -> Font:
    """From (family, size, styles...), or the same in a string. A size is in points, or if negative in pixels."""
    if not isinstance(description, tuple | list):
        description = [word.strip('{}"') for word in re.findall(r'\{.*?\}|".*?"|\S+', str(description))]
    family, size, *styles = (*description, 0)[: max(len(description), 2)] if description else ("", 0)
    words = frozenset(re.findall(r"\w+", " ".join(map(str, styles)).lower()))
    try:
        size = float(size) or 12
    except (TypeError, ValueError):
        size = np.nan
    if not (abs(size) <= _LARGEST and words <= _STYLES):
        raise TurtleGraphicsError(
            f"bad font: {description!r:.100}; give (family, size, style), like ('Arial', 8, 'bold')"
        )
    return Font(str(family).lower(), -size if size < 0 else size * 96 / 72, words)


@functools.lru_cache(maxsize=256)
def text_look(text: str, align: str, font: Font) -> tuple[Look, float]:
    """And how many pixels right of the turtle it ends. The bottom of its box lies one pixel left of the turtle."""
    file, share, lines = _file_of(font), ALIGNS[align], text.expandtabs().splitlines() or [""]
    lines += [""] * text.endswith("\n")
    face, unit = face_of(font.pixels, file)
    ascent, descent = (metric * unit for metric in face.getmetrics())
    pieces, widths = zip(*[_laid_out_line(line, font.pixels, file) for line in lines], strict=True)
    left = -1.5 - int(max(widths) * share)
    baselines = [0.5 + descent + row * (ascent + descent) for row in reversed(range(len(lines)))]
    middles = [(left + x, baseline - y) for line, baseline in zip(pieces, baselines, strict=True) for _, x, y in line]
    rules = [
        (left + x, baseline + height)
        for style, height in (("underline", -descent // 2 - 0.5), ("overstrike", ascent * 3 // 10 + 0.5))
        for baseline, width in zip(baselines, widths, strict=True)
        for x in (0, width)
        if style in font.styles and width
    ]
    counts = len(middles), len(rules) // 2
    sprites = tuple((piece, piece.unit) for line in pieces for piece, _, _ in line)
    shapes = np.repeat(np.array([IMAGE, STROKE], np.uint8), counts)
    look = Look(np.reshape(middles + rules, (-1, 2)), np.repeat([1, 2], counts), shapes, sprites, upright=True)
    return look, left + 0.5 + max(widths)


def _laid_out_line(line: str, pixels: float, file: str | None) -> tuple[list[tuple[Piece, float, float]], int]:
    """And its width. What the font lacks is taken from another."""
    pieces, width = [], 0
    for each, characters in itertools.groupby(line, lambda character: _file_with(character, file)):
        text, (face, unit) = "".join(characters), face_of(pixels, each)
        pieces += [(piece, width + x, y) for piece, x, y in laid_out(text, pixels, each)]
        width += round(face.getlength(text) * unit)
    return pieces, width


@functools.lru_cache(maxsize=2**16)
def _file_with(character: str, wanted: str | None) -> str | None:
    if character.isascii() or unicodedata.category(character)[0] in "CZ":
        return wanted
    families = _installed()
    for file in (
        wanted,
        *(files.get((False, False)) for files in (families.get("dejavu sans", {}), *families.values())),
    ):
        with contextlib.suppress(OSError):  # a font of bitmaps has only its own sizes
            if file and _glyph(file, character) != _glyph(file, "\U0010ffff"):
                return file
    warnings.warn(f"no installed font has {character!r}", InkplaneWarning, stacklevel=1)
    return wanted


def _glyph(file: str, character: str) -> bytes:
    return bytes(ImageFont.FreeTypeFont(file, 16, layout_engine=ImageFont.Layout.BASIC).getmask(character))


def _file_of(font: Font) -> str | None:
    similar = [name for pattern, names in _STAND_INS.items() if re.search(pattern, font.family) for name in names]
    bold, italic = "bold" in font.styles, "italic" in font.styles
    for family in (font.family, *similar, *_SANS):
        if files := _installed().get(family):
            return files.get((bold, italic)) or files.get((False, False)) or next(iter(files.values()))
    return None


@functools.cache
def _installed() -> dict[str, dict[tuple[bool, bool], str]]:
    """Files by family, and by whether they are bold and italic."""
    families: dict[str, dict[tuple[bool, bool], str]] = {}
    for folder in _FOLDERS:
        for path in sorted(Path(os.path.expanduser(os.path.expandvars(folder))).rglob("*.[oOtT][tT][fFcC]")):
            with contextlib.suppress(OSError):
                family, style = ImageFont.FreeTypeFont(path).getname()
                words = set(str(style).lower().split())
                if words <= _PLAIN:
                    slants = not words.isdisjoint(("italic", "oblique"))
                    families.setdefault(str(family).lower(), {}).setdefault(("bold" in words, slants), str(path))
    return families
