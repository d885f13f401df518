"""The strings of one call, laid out around their positions."""

import functools
import itertools
from typing import Any, NamedTuple

import numpy as np

from inkplane.images.texture import Texture, new_texels
from inkplane.inputs.arguments import Array
from inkplane.items.boxes import NOWHERE
from inkplane.items.strokes import offsets_of
from inkplane.jit import Matrix, Vector, kernel, unsigned
from inkplane.text.glyphs import GLYPHS
from inkplane.text.layout import Layout, laid_out
from inkplane.text.typeface import Typeface
from inkplane.text.words import BACKWARD, END, FIRST, LABEL, START, STOP

MAX_CHARACTERS = 10_000
LINE_HEIGHT = 1.2
NO_TEXTURE = Texture(new_texels(1, 1), (1, 1))
_BATCH = 50_000  # characters. With one label more, their words fit the lexicon whatever they are
_NO_SHIFTS = np.empty((0, 2))


class Setting(NamedTuple):
    """How some labels are set: their typeface, alignment and line spacing."""

    typeface: Typeface
    align: float = 0  # the share of each line that lies left of the position
    valign: float | None = None  # the share of all lines that lies above it; None for the first baseline
    leading: float = LINE_HEIGHT  # ems from one baseline to the next


class Placed(NamedTuple):
    """A glyph in a line: its number, its place, and the index of the character that it comes from."""

    number: int  # in GLYPHS
    x: float
    y: float
    cluster: int  # the first of its characters in the line


class Line(NamedTuple):
    """A shaped line of text."""

    text: str
    glyphs: list[Placed]  # from left to right
    width: float
    backward: bool  # its paragraph runs from right to left


class Labels:
    """What text items show. Like a texture, it is one of a picture's sources.

    Label i has the glyphs from `spans[i, 0]` up to `spans[i, 1]`: their `numbers` and `places`.
    `boxes[i]` holds its ink. `wraps` and `shifts` are in ems, one for each; a wrap may be infinite.
    """

    size, is_formula = (1, 1), False

    def __init__(
        self, strings: list[str], setting: Setting, wraps: Array | None = None, shifts: Array = _NO_SHIFTS
    ) -> None:
        self.strings, self.setting, self._wraps, self._shifts = strings, setting, wraps, shifts
        self._layout = layout = _in_batches(strings, setting.typeface, wraps)
        self.numbers, self.places = layout.numbers, layout.places
        self.spans, self._origins = np.empty((len(strings), 2), np.int64), np.empty((len(layout.lines), 2))
        face, share = setting.typeface.face, setting.valign
        baseline = 0.0 if share is None else face.ascent - share * (face.ascent + face.descent)
        _align(layout, (setting.align, share or 0.0, baseline, setting.leading), shifts, self._origins, self.spans)
        self.boxes = np.empty((len(strings), 4))
        _measure(self.numbers, self.places, self.spans, GLYPHS.boxes, self.boxes)

    @property
    def serial(self) -> int:
        """Equal for equal labels, so that a picture built again just as it was has not changed."""
        wraps = None if self._wraps is None else self._wraps.tobytes()
        return -abs(hash((*self.strings, *self.setting, wraps, self._shifts.tobytes())))

    def __reduce__(self) -> tuple[Any, ...]:
        return Labels, (self.strings, self.setting, self._wraps, self._shifts)

    def texture(self, detail: float) -> Texture:
        return NO_TEXTURE

    def lines(self, label: int) -> list[tuple[Line, float, float]]:
        """Give the shaped lines of one label, each with the x and y, in ems from its position, where its baseline
        starts.
        """
        layout, lines = self._layout, []
        for number in range(*self._first_lines[label : label + 2]):
            row, origin = layout.lines[number].tolist(), self._origins[number]
            own, text = slice(row[FIRST], row[END]), layout.codes[row[START] : row[STOP]].tobytes().decode("utf-32-le")
            xs, ys = (layout.places[own] - origin).T.tolist()
            glyphs = list(map(Placed, layout.numbers[own].tolist(), xs, ys, layout.clusters[own].tolist()))
            lines.append(
                (Line(text, glyphs, layout.widths.item(number), bool(row[BACKWARD])), origin.item(0), origin.item(1))
            )
        return lines

    def of_glyphs(self, numbers: Array, places: Array) -> "Labels":
        """Give one label of just these glyphs, at these places. It can be drawn, but has no text."""
        labels = Labels([""], self.setting)
        labels.numbers, labels.places, labels.spans[0] = numbers, places, (0, len(numbers))
        _measure(numbers, places, labels.spans, GLYPHS.boxes, labels.boxes)
        return labels

    @functools.cached_property
    def _first_lines(self) -> Array:
        return offsets_of(np.bincount(self._layout.lines[:, LABEL]))


def check_length(length: int) -> None:
    """Raise ValueError if a label of so many characters is too long."""
    if length > MAX_CHARACTERS:
        raise ValueError(f"text must be at most {MAX_CHARACTERS:,} characters, not {length:,}")


def _in_batches(strings: list[str], typeface: Typeface, wraps: Array | None) -> Layout:
    lengths = np.fromiter(map(len, strings), np.int64, len(strings))
    check_length(int(lengths.max()))
    if (ends := (lengths + 2).cumsum())[-1] <= _BATCH:
        return laid_out(strings, lengths, typeface, wraps)
    if not typeface.familiar.issuperset(characters := set("".join(strings))):
        typeface.learn(characters)  # for one warning, and not one a batch
    parts, codes, glyphs = [], 0, 0
    for start, stop in itertools.pairwise([0, *np.flatnonzero(np.diff(ends // _BATCH)) + 1, len(strings)]):
        own = slice(start, stop)
        parts.append(part := laid_out(strings[own], lengths[own], typeface, None if wraps is None else wraps[own]))
        part.lines[:, [LABEL, START, STOP, FIRST, END]] += start, codes, codes, glyphs, glyphs
        codes, glyphs = codes + len(part.codes), glyphs + len(part.numbers)
    return Layout(*map(np.concatenate, zip(*parts, strict=True)))


@kernel
def _align(
    layout: Layout,
    setting: tuple[float, float, float, float],
    shifts: Matrix[np.float64],
    origins: Matrix[np.float64],
    spans: Matrix[np.int64],
) -> None:
    """Move each line's glyphs to its origin."""
    (align, valign, baseline, leading), lines, end = setting, layout.lines, 0
    for label in range(len(spans)):
        first = end
        while end < len(lines) and lines[end, LABEL] == label:
            end += 1
        spans[label, 0], spans[label, 1] = lines[first, FIRST], lines[end - 1, END]
        for line in range(first, end):
            x, y = -align * layout.widths[line], baseline + leading * (line - first - valign * (end - first - 1))
            if len(shifts):
                x, y = x + shifts[label, 0], y + shifts[label, 1]
            origins[line, 0], origins[line, 1] = x, y
            for glyph in range(lines[line, FIRST], lines[line, END]):
                layout.places[unsigned(glyph), 0] += x
                layout.places[unsigned(glyph), 1] += y


@kernel
def _measure(
    numbers: Vector[np.int32],
    places: Matrix[np.float64],
    spans: Matrix[np.int64],
    glyphs: Matrix[np.float64],
    out: Matrix[np.float64],
) -> None:
    for label in range(len(spans)):
        left, top, right, bottom = NOWHERE
        for glyph in range(spans[label, 0], spans[label, 1]):
            box, x, y = glyphs[unsigned(numbers[glyph])], places[glyph, 0], places[glyph, 1]
            left, top = min(left, x + box[0]), min(top, y + box[1])
            right, bottom = max(right, x + box[2]), max(bottom, y + box[3])
        out[label, 0], out[label, 1], out[label, 2], out[label, 3] = left, top, right, bottom
