"""Every glyph that has been used, under one number for the whole process. The tables only grow."""

import threading
from typing import NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.items.boxes import NOWHERE
from inkplane.items.columns import no_items
from inkplane.items.growable import with_room
from inkplane.records import changed
from inkplane.text.faces import ColorGlyph, Face

BLANK = 0


class Glyph(NamedTuple):
    face: Face
    id: int  # in its font
    image: ColorGlyph | None


class GlyphTable:
    def __init__(self) -> None:
        self.outlines = changed(no_items(), offsets=np.zeros(2, np.int64))  # an item each; no points for color
        self.boxes = np.array([NOWHERE])
        self.glyphs: dict[int, Glyph] = {}
        self.colored = False  # is any an image?
        self._numbers: dict[Face, Array] = {}  # by the glyphs' ids, which have 16 bits
        self._outlined: dict[str, int] = {}  # those that come from no font, by name
        self._lock = threading.Lock()

    def numbers_of(self, face: Face, glyphs: Array) -> Array:
        """Give the numbers, from 1, of a face's glyphs in this table.

        Their outlines or images are added on first use.
        """
        known = self._numbers[face] if face in self._numbers else self._numbers.setdefault(face, np.zeros(2**16, "i4"))
        if not (numbers := known.take(glyphs, mode="clip")).all():
            for glyph in set(glyphs[numbers == 0].clip(0, len(known) - 1).tolist()):
                known[glyph] = self._add(face, glyph)
            numbers = known.take(glyphs, mode="clip")
        return numbers

    def number_of_outline(self, name: str, face: Face, rows: Array) -> int:
        """Give the number of a glyph that no font has. The rows of its path are read only the first time."""
        return self._outlined.get(name) or self._outlined.setdefault(name, self._add(face, 0, rows))

    def _add(self, face: Face, glyph: int, outline: Array | None = None) -> int:
        image = face.image(glyph) if outline is None else None
        rows = np.array([] if image else face.outline(glyph)).reshape(-1, 3) if outline is None else outline
        box = (*np.nanmin(rows[:, :2], axis=0), *np.nanmax(rows[:, :2], axis=0)) if len(rows) > 1 else NOWHERE
        with self._lock:
            number, old = len(self.glyphs) + 1, self.outlines
            first = int(old.offsets[number])
            stop, offsets = first + len(rows), with_room(old.offsets, number + 1, number + 2)
            points, radii = with_room(old.points, first, stop), with_room(old.radii, first, stop)
            points[first:stop], radii[first:stop], offsets[number + 1] = rows[:, :2], rows[:, 2], stop
            self.outlines = changed(old, points=points, radii=radii, offsets=offsets)
            self.boxes = with_room(self.boxes, number, number + 1)
            self.boxes[number], self.glyphs[number] = image.box if image else box, Glyph(face, glyph, image)
            self.colored |= bool(image)
        return number


GLYPHS = GlyphTable()
