"""The strings of one call, laid out around their positions."""

from typing import Any, NamedTuple

import numpy as np

from inkplane.images.texture import Texture, new_texels
from inkplane.inputs.arguments import Array
from inkplane.items.boxes import NOWHERE
from inkplane.items.strokes import offsets_of
from inkplane.jit import Matrix, Vector, kernel, unsigned
from inkplane.text.font import Font, typeface_of
from inkplane.text.glyphs import BLANK, GLYPHS
from inkplane.text.pairs import pairs_of
from inkplane.text.shaping import LINE_HEIGHT, MAX_CHARACTERS, Line, lines_of

NO_TEXTURE = Texture(new_texels(1, 1), (1, 1))


class Setting(NamedTuple):
    """How some labels are set: their font, alignment and line spacing."""

    font: Font
    align: float = 0  # the share of each line that lies left of the position
    valign: float | None = None  # the share of all lines that lies above it; None for the first baseline
    leading: float = LINE_HEIGHT  # ems from one baseline to the next


class Labels:
    """What text items show. Like a texture, it is one of a picture's sources.

    Label i has the glyphs from `spans[i, 0]` up to `spans[i, 1]`: their `numbers` and `places`.
    `boxes[i]` holds its ink.
    """

    size = 1, 1

    def __init__(self, strings: list[str], setting: Setting, wraps: list[float | None] | None = None) -> None:
        self.strings, self.setting, self.wraps = strings, setting, wraps
        self.numbers, self.places, self.spans, plain = self._set_plain()
        if not plain.all():
            self._set_others(np.flatnonzero(~plain))
        self.boxes = np.empty((len(strings), 4))
        _measure(self.numbers, self.places, self.spans, GLYPHS.boxes, self.boxes)

    @property
    def serial(self) -> int:
        """Equal for equal labels, so that a picture built again just as it was has not changed."""
        return -abs(hash((*self.strings, typeface_of(self.setting.font), *self.setting[1:], *(self.wraps or ()))))

    def __reduce__(self) -> tuple[Any, ...]:
        return Labels, (self.strings, self.setting, self.wraps)

    def texture(self, detail: float) -> Texture:
        return NO_TEXTURE

    def lines(self, label: int) -> list[tuple[Line, float, float]]:
        """The shaped lines of one label, each with the x and y, in ems from its position, where its baseline starts."""
        lines = lines_of(self.strings[label], typeface_of(self.setting.font), self.wraps[label] if self.wraps else None)
        first, leading = self._baseline(len(lines)), self.setting.leading
        return [(line, -self.setting.align * line.width, first + row * leading) for row, line in enumerate(lines)]

    def of_glyphs(self, numbers: Array, places: Array) -> "Labels":
        """One label of just these glyphs, at these places. It can be drawn, but has no text."""
        labels = Labels([""], self.setting)
        labels.numbers, labels.places, labels.spans[0] = numbers, places, (0, len(numbers))
        _measure(numbers, places, labels.spans, GLYPHS.boxes, labels.boxes)
        return labels

    def _baseline(self, lines: int) -> float:
        face, share = typeface_of(self.setting.font).face, self.setting.valign
        height = face.ascent + face.descent + self.setting.leading * (lines - 1)
        return 0.0 if share is None else face.ascent - share * height

    def _set_plain(self) -> tuple[Array, Array, Array, Array]:
        """Those that pairs can shape, all at once; and which they are."""
        strings, typeface = self.strings, typeface_of(self.setting.font)
        lengths = np.fromiter(map(len, strings), np.int64, len(strings))
        plain = (lengths <= MAX_CHARACTERS) & typeface.pairwise
        if not ((joined := "".join(strings)).isascii() and joined.isprintable()):
            plain &= np.fromiter(map(str.isascii, strings), bool) & np.fromiter(map(str.isprintable, strings), bool)
        if self.wraps and self.wraps.count(None) < len(strings):
            plain &= np.isnan(np.array(self.wraps, float))
        if not plain.any():
            return np.empty(0, np.int32), np.empty((0, 2)), np.zeros((len(strings), 2), np.int64), plain
        if not plain.all():
            strings, lengths = (
                [text * chosen for text, chosen in zip(strings, plain.tolist(), strict=True)],
                lengths * plain,
            )
        (numbers, advances), offsets = pairs_of(typeface).shape(strings), offsets_of(lengths + 1)
        if (joins := np.isinf(advances)).any():
            plain[np.searchsorted(offsets, np.flatnonzero(joins), "right") - 1], advances[joins] = False, 0
        ends, places = advances.cumsum(), np.full((len(numbers), 2), self._baseline(1))
        starts = ends - advances
        firsts, lasts = starts[offsets[:-1]], starts[offsets[1:] - 1]
        places[:, 0] = starts - (firsts + self.setting.align * (lasts - firsts)).repeat(lengths + 1)
        return numbers, places, np.c_[offsets[:-1], offsets[1:] - 1], plain

    def _set_others(self, which: Array) -> None:
        rows: list[tuple[float, float, float]] = [(BLANK, 0, 0)]
        for label in which.tolist():
            first = len(rows)
            rows += [(each.number, x + each.x, y + each.y) for line, x, y in self.lines(label) for each in line.glyphs]
            self.spans[label] = len(self.numbers) + first, len(self.numbers) + len(rows)
        table = np.array(rows, float)
        self.numbers, self.places = np.r_[self.numbers, table[:, 0].astype(np.int32)], np.r_[self.places, table[:, 1:]]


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
