"""Tk's font descriptions, and text laid out as Tk lays it out."""

import functools
import math
import re
from typing import Any, NamedTuple

import numpy as np

from inkplane.items.columns import STROKE, TEXT
from inkplane.picture.rows.texts import ALIGNS
from inkplane.text.finder import Cut, family_named
from inkplane.text.font import Font as TypeFont
from inkplane.text.font import typeface_of
from inkplane.text.labels import Labels, Setting
from inkplane.turtle.drawing.marks import Look
from inkplane.turtle.errors import TurtleGraphicsError

_SANS = "arial", "helvetica", "liberation sans", "nimbus sans", "dejavu sans", "noto sans"
_STAND_INS = {
    "courier|mono|consol|menlo|fixed": ("courier new", "liberation mono", "nimbus mono ps", "dejavu sans mono"),
    "times|georgia|(?<!sans.)serif": ("times new roman", "liberation serif", "nimbus roman", "dejavu serif"),
}
_STYLES = {"normal", "bold", "roman", "italic", "underline", "overstrike"}
_LARGEST = 100_000


class Font(NamedTuple):
    family: str
    pixels: float
    styles: frozenset[str]


def font_of(description: Any) -> Font:
    """Give the font from (family, size, styles...), or the same in a string.

    A size is in points, or if negative in pixels.
    """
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
    """Give a text's look, and how many pixels right of the turtle it ends.

    The bottom of its box lies one pixel left of the turtle.
    """
    member, share, lines = _member_of(font), ALIGNS[align], text.expandtabs().splitlines() or [""]
    if text.endswith("\n"):
        lines.append("")
    boxes = [member.measure(line, font.pixels) for line in lines]
    ascent, descent = math.ceil(-boxes[0][1]), math.ceil(boxes[0][3])
    widths = [round(box[2]) for box in boxes]
    left = -1.5 - int(max(widths) * share)
    baselines = [0.5 + descent + row * (ascent + descent) for row in reversed(range(len(lines)))]
    starts = [(left, baseline) for baseline in baselines]
    rules = [
        (left + x, baseline + height)
        for style, height in (("underline", -descent // 2 - 0.5), ("overstrike", ascent * 3 // 10 + 0.5))
        for baseline, width in zip(baselines, widths, strict=True)
        for x in (0, width)
        if style in font.styles and width
    ]
    counts = len(starts), len(rules) // 2
    sprites = tuple((Labels([line], Setting(typeface_of(member))), font.pixels) for line in lines)
    shapes = np.repeat(np.array([TEXT, STROKE], np.uint8), counts)
    look = Look(np.reshape(starts + rules, (-1, 2)), np.repeat([1, 2], counts), shapes, sprites, upright=True)
    return look, left + 0.5 + max(widths)


def _member_of(font: Font) -> TypeFont:
    similar = [name for pattern, names in _STAND_INS.items() if re.search(pattern, font.family) for name in names]
    bold, italic = "bold" in font.styles, "italic" in font.styles
    installed = (family for family in (font.family, *similar, *_SANS) if family and family_named(family, Cut()))
    return TypeFont(next(installed, None), bold, italic)
