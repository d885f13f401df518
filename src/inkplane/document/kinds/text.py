"""Text. Its samples are the corners of its ink, which depend on the fonts at hand.

HarfBuzz is imported only when there is text to set.
"""

import cmath
import contextlib
import functools
import math
import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from inkplane.document.model.records import FARTHEST, QUAD
from inkplane.errors import InkplaneError
from inkplane.inputs.arguments import Array, choice, finite, flag, language_tag, number, positive
from inkplane.inputs.color import Rgba, one_color
from inkplane.items.columns import (
    COS,
    FARTHEST_EM,
    HALO_RADIUS,
    HEIGHT,
    LABEL,
    LABEL_FIELDS,
    SIN,
    SOURCE,
    WIDTH,
)
from inkplane.items.style import Blending, Style, style_of

if TYPE_CHECKING:
    from inkplane.text.font import Font
    from inkplane.text.labels import Labels, Line

MAX_TEXT = 10_000  # characters, as many as can be shaped
_MOST_LEADING = 1000.0


class Text(NamedTuple):
    """As in `Picture.text`, with the font by its name."""

    text: str
    position: tuple[float, ...]
    size: float = 16.0
    angle: float = 0.0
    font: str | None = None
    bold: bool = False
    italic: bool = False
    align: str = "left"
    valign: str = "baseline"
    wrap: float | None = None
    halo: Rgba | None = None
    blend: str = "normal"
    link: str | None = None  # an address, which is kept and never opened
    leading: float | None = None  # ems from one baseline to the next, if not the usual
    halo_width: float | None = None
    offset: tuple[float, ...] = (0.0, 0.0)
    language: str | None = None
    formula: bool = False  # its text is LaTeX's mathematics

    @classmethod
    def parse(cls, **given: Any) -> "Text":
        own = cls(**given)
        if not isinstance(own.text, str):
            raise TypeError(f"text must be a str, not {type(own.text).__name__}")
        if not (isinstance(own.font, str | None) and isinstance(own.link, str | None)):
            raise TypeError("font and link must be text")
        if len(own.text) > MAX_TEXT:
            raise ValueError(f"text in a document has at most {MAX_TEXT:,} characters")
        if not 0 <= (size := number(own.size, "size")) < FARTHEST:
            raise ValueError(f"size must be from 0 to {FARTHEST:g}, not {size}")
        if own.halo_width is not None and not 0 <= number(own.halo_width, "halo_width") < FARTHEST:
            raise ValueError(f"halo_width must be from 0 to {FARTHEST:g}, not {own.halo_width}")
        own.style()
        return own._replace(
            text=str(own.text),
            position=finite(_plain(own.position), "position", 2),
            size=size,
            angle=number(own.angle, "angle"),
            bold=flag(own.bold, "bold"),
            italic=flag(own.italic, "italic"),
            formula=flag(own.formula, "formula"),
            align=choice(own.align, "align", ("left", "center", "right")),
            valign=choice(own.valign, "valign", ("baseline", "top", "middle", "bottom")),
            wrap=None if own.wrap is None else positive(own.wrap, "wrap"),
            halo=None if own.halo is None else one_color(own.halo, "halo"),
            leading=None if own.leading is None else min(positive(own.leading, "leading"), _MOST_LEADING),
            halo_width=None if own.halo_width is None else float(own.halo_width),
            offset=finite(_plain(own.offset), "offset", 2),
            language=None if own.language is None else language_tag(own.language),
        )

    def posed(self, turn: complex, shift: complex) -> "Text":
        place, factor = complex(*self.position) * turn + shift, abs(turn)
        return self._replace(
            position=(place.real, place.imag),
            size=min(self.size * factor, FARTHEST / 2),
            angle=self.angle + math.degrees(cmath.phase(turn)),
            wrap=self.wrap and min(max(self.wrap * factor, 1e-300), 1e300),
            halo_width=self.halo_width and min(self.halo_width * factor, FARTHEST / 2),
            offset=tuple(min(max(each * factor, -FARTHEST), FARTHEST) for each in self.offset),
        )

    @property
    def rim(self) -> float:
        """The radius of its halo, in ems."""
        if self.halo is None or self.halo_width is None:
            return HALO_RADIUS * (self.halo is not None)
        return min(max(self._in_ems(self.halo_width), 1e-9), FARTHEST_EM)

    def _in_ems(self, length: float) -> float:
        return min(max(length / self.size, -FARTHEST_EM), FARTHEST_EM) if self.size else 0.0

    def assets(self) -> tuple[str, ...]:
        return ()

    def style(self) -> Style:
        return style_of(None if self.blend == "normal" else {"blend": self.blend}, Blending)

    @property
    def is_portable(self) -> bool:
        """Does it take the same room on every machine?"""
        return self.formula or (self.font is None and self.text.isascii())

    def font_here(self) -> "Font":
        """Give the text's font if this machine has it, or else the default one."""
        from inkplane.text.font import Font

        return _font_named(self.font, self.bold, self.italic) or Font(None, self.bold, self.italic)

    def font_family(self) -> str | None:
        """Give the name of its font, if that is not the default one, and never a file's."""
        from inkplane.text.font import typeface_of

        return typeface_of(self.font_here()).face.family if self.font and "." in self.font else self.font

    def lines(self) -> list[tuple["Line", float, float]]:
        """Give each wrapped line, with the left and top of its room on the canvas, were the text upright."""
        ((_, labels),), (x, y) = _set([self]), self.position
        top = self.font_here().measure("", 1)[1]
        return [(line, x + left * self.size, y + (base + top) * self.size) for line, left, base in labels.lines(0)]

    def character_edges(self) -> list[tuple[int, Array, float]]:
        """Give, for each line its first index, the x before each of its characters and after the last, and its top."""
        lines, start = [], 0
        text = self.text + "\n" if self.text.endswith("\n") else self.text  # so that the empty last line is set too
        for line, left, top in self._replace(text=text).lines():
            start, words = max(self.text.find(line.text, start), start), line.text
            edges = [*[glyph.x for glyph in line.glyphs], line.width]
            befores = {glyph.cluster: edges[at + line.backward] for at, glyph in reversed(list(enumerate(line.glyphs)))}
            known = sorted((befores | {len(words): 0 if line.backward else line.width}).items())
            lines.append((start, left + self.size * np.interp(range(len(words) + 1), *np.transpose(known)), top))
            start += len(words) + self.text.startswith("\n", start + len(words))
        return lines

    def checked(self) -> "Text":
        """Give the same text. Raises ValueError if it is a formula that cannot be set."""
        if self.formula:
            _formula_label(self)
        return self

    def as_typed(self) -> "Text":
        """Give a formula as its source between dollar signs; any other text as it is."""
        return self._replace(text=f"${self.text}$", formula=False) if self.formula else self

    def font_height(self) -> float:
        """Give the height of a line's room, in ems."""
        _, top, _, bottom = self.font_here().measure("", 1)
        return bottom - top


def font_fields(font: Any) -> dict[str, Any]:
    """Give those of a `Text`, from what `font=` takes. A font that is not here is an error."""
    from inkplane.text.font import arguments_of, font_of

    name, bold, italic = arguments_of(font_of(font))
    return {"font": os.path.abspath(name) if name and os.path.isfile(name) else name, "bold": bold, "italic": italic}


def corners_of(texts: Sequence[Text]) -> Array:
    """Give the points of the texts' samples, which outline their boxes: (N, QUAD, 2)."""
    boxes = np.empty((len(texts), 4))
    for which, labels in _set(texts):
        boxes[which] = labels.boxes
    boxes[boxes[:, 0] > boxes[:, 2]] = 0
    boxes += np.outer([text.rim for text in texts], [-1, -1, 1, 1])
    origins, ems = _frames(texts)
    with np.errstate(all="ignore"):
        corners = origins[:, None] + ems[:, None] * (boxes[:, [0, 2, 2, 0, 0]] + 1j * boxes[:, [1, 1, 3, 3, 1]])
    return np.ascontiguousarray(corners).view(np.float64).reshape(-1, QUAD, 2)


def labels_of(texts: Sequence[Text], turns: Array, shifts: Array) -> tuple[Array, Array, list["Labels"]]:
    """Give the texts under these poses: their positions as complex numbers, rows of `labels`, and their sources."""
    (origins, ems), rows, sources = _frames(texts), np.zeros((len(texts), LABEL_FIELDS)), list["Labels"]()
    with np.errstate(all="ignore"):
        origins, ems = np.nan_to_num(origins * turns + shifts), np.nan_to_num(ems * turns)
        rows[:, WIDTH] = rows[:, HEIGHT] = np.minimum(abs(ems), FARTHEST)
    rows[:, COS], rows[:, SIN] = np.cos(np.angle(ems)), np.sin(np.angle(ems))
    for which, labels in _set(texts):
        rows[which, SOURCE], rows[which, LABEL] = len(sources), np.arange(len(which))
        sources.append(labels)
    return origins, rows, sources


def _plain(position: Any) -> Any:
    """A file's list is checked far sooner as a tuple."""
    return tuple(position) if type(position) is list else position


def _frames(texts: Sequence[Text]) -> tuple[Array, Array]:
    """Each one's position, and an em along its baseline, as complex numbers."""
    x, y, size, angle = np.array([(*text.position, text.size, text.angle) for text in texts]).reshape(-1, 4).T
    return x + 1j * y, size * np.exp(1j * np.radians(angle % 360))


def _set(texts: Sequence[Text]) -> Iterator[tuple[list[int], "Labels"]]:
    """Shapes them in bulk: for each font and alignment, which have it, and their labels."""
    from inkplane.picture.rows.texts import setting_of
    from inkplane.text.labels import Labels

    groups: dict[tuple[Any, ...], list[int]] = {}
    for index, text in enumerate(texts):
        if text.formula:
            with contextlib.suppress(ValueError):  # a newer version's formula shows as its source
                label = _formula_label(text)
                yield [index], label
                continue
        key = text.font, text.bold, text.italic, text.align, text.valign, text.leading, text.language
        groups.setdefault(key, []).append(index)
    for which in groups.values():
        own = [texts[index] for index in which]
        wraps = [text.wrap / text.size if text.wrap and text.size else math.inf for text in own]
        setting = setting_of(own[0].font_here(), own[0].align, own[0].valign, own[0].language)
        setting = setting._replace(leading=own[0].leading or setting.leading)
        shifts = [list(map(text._in_ems, text.offset)) for text in own] if any(any(text.offset) for text in own) else []
        limits = np.array(wraps) if min(wraps) < math.inf else None
        yield which, Labels([text.text for text in own], setting, limits, np.reshape(shifts, (-1, 2)))


def _formula_label(text: Text) -> "Labels":
    from inkplane.picture.rows.texts import setting_of
    from inkplane.text.formula_label import FormulaLabel  # only documents with formulas need their library

    return FormulaLabel(text.text, setting_of(None, text.align, text.valign), tuple(map(text._in_ems, text.offset)))


def missing_fonts(texts: Sequence[Text]) -> list[str]:
    """Give the names, sorted, of the fonts that these texts ask for and this machine lacks."""
    return sorted({text.font for text in texts if text.font and not _font_named(text.font, text.bold, text.italic)})


@functools.lru_cache(maxsize=1024)
def _font_named(name: str | None, bold: bool, italic: bool) -> "Font | None":
    from inkplane.text.font import Font

    for each in (name, name and name.replace("\\", "/").rpartition("/")[2]):  # its file may lie elsewhere here
        with contextlib.suppress(InkplaneError, ValueError):
            return Font(each, bold, italic)
    return None
