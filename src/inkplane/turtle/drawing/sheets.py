"""A drawing's marks, grouped by depth so that a frame handles only those near a change.

sheet    the marks from one depth up to the next sheet's. It is small where marks keep changing.
weight   its points and stamps. Marks with no weight of their own, the turtles, never make a sheet split.
calm     unchanged for long enough to be kept as pixels.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Collection
from itertools import pairwise
from operator import attrgetter

from inkplane.picture.picture import Picture, builder_of
from inkplane.surface.surface import Surface
from inkplane.turtle.drawing.marks import Cursor, Drawing, Mark, Trace

LIGHT = 128  # the weight that is drawn anew in each frame at no cost worth measuring
_PATIENCE = 60  # frames for which a light sheet is expected to change again
_DEPTH = attrgetter("depth")


class Sheet:
    """Marks that are neighbours in depth, and are drawn together."""

    def __init__(self, start: int) -> None:
        self.start, self.calm_from, self.weight = start, 0, 0
        self.marks: set[Mark] = set()
        self.picture: Picture | None = None
        self.baked: Surface | None = None  # pixels that hold it and its neighbours


class Sheets:
    """All of a drawing's marks, grouped so that a change redraws few of them."""

    def __init__(self, drawing: Drawing) -> None:
        self._drawing, self._frame = drawing, 0
        self.all = [Sheet(0)]
        drawing.changed |= drawing.shown
        for mark in drawing.changed:
            mark.sheet = None

    def is_calm(self, sheet: Sheet) -> bool:
        """Has the sheet been left alone long enough to keep as pixels? The top one, with new marks, never has."""
        return sheet.calm_from <= self._frame and sheet is not self.all[-1]

    def follow(self, changed: set[Mark]) -> None:
        """Take in what has changed since the last frame."""
        self._frame += 1
        starts = [sheet.start for sheet in self.all]
        shown = changed & self._drawing.shown
        edited = {mark.sheet for mark in changed} - {None}
        for sheet in edited:
            sheet.marks -= sheet.marks & changed
        for mark in changed - shown:
            mark.sheet = None
        focus: dict[Sheet, int] = {}  # the depth of its topmost change
        marks = sorted(shown, key=_DEPTH)
        while marks:
            sheet = self.all[bisect_right(starts, marks[-1].depth) - 1]
            first, focus[sheet] = bisect_left(marks, sheet.start, key=_DEPTH), marks[-1].depth
            _claim(sheet, marks[first:])
            del marks[first:]
        touched = edited | focus.keys()
        stale = {id(sheet.baked) for sheet in touched}
        sheets = []
        for sheet in self.all:
            if id(sheet.baked) in stale:
                sheet.baked = None
            if sheet not in touched:
                sheets.append(sheet)
            elif sheet.marks or sheet is self.all[0] or sheet is self.all[-1]:
                sheets += self._pieces(sheet, focus.get(sheet), changed if sheet in edited else set())
        self.all = sheets

    def join_baked(self) -> None:
        """Join neighbours of like weight, as a binary counter carries, so that the sheets stay few."""
        kept = self.all[:1]
        for sheet in self.all[1:]:
            below = kept[-1]
            if sheet.baked and sheet.baked is below.baked and below.weight < 1.5 * sheet.weight:
                assert sheet.picture and below.picture
                with builder_of(sheet.picture).reading() as contents:
                    builder_of(below.picture).extend(contents)
                below.weight += sheet.weight
                _claim(below, sheet.marks)
            else:
                kept.append(sheet)
        self.all = kept

    def _pieces(self, sheet: Sheet, focus: int | None, edits: set[Mark]) -> list[Sheet]:
        """Halve it toward its focus until that lies in a light piece."""
        sheet.picture, sheet.weight, sheet.calm_from = None, _weight(sheet.marks), self._frame + _PATIENCE
        if sheet.weight <= LIGHT:
            return [sheet]
        marks = sorted(sheet.marks, key=_DEPTH)
        low, high, cuts = 0, len(marks), [0, len(marks)]
        at = high - 1 if focus is None else bisect_right(marks, focus, key=_DEPTH) - 1
        while high - low > 1 and (high - low > LIGHT * 8 or _weight(marks[low:high]) > LIGHT / 2):
            cuts.append(middle := (low + high) // 2)
            low, high = (middle, high) if at >= middle else (low, middle)
        pieces = []
        for first, end in pairwise(sorted(cuts)):
            piece = Sheet(marks[first].depth if first else sheet.start)
            _claim(piece, marks[first:end])
            piece.weight = _weight(piece.marks)
            stirs = not edits.isdisjoint(piece.marks)
            piece.calm_from = self._frame + (_PATIENCE if piece.weight <= LIGHT else stirs)
            pieces.append(piece)
        if sheet is self.all[-1] and pieces[-1].weight > LIGHT:
            pieces.append(Sheet(marks[-1].depth + 1))
        return pieces


def _claim(sheet: Sheet, marks: Collection[Mark]) -> None:
    sheet.marks.update(marks)
    for mark in marks:
        mark.sheet = sheet


def _weight(marks: Collection[Mark]) -> int:
    return sum([len(mark.points) if isinstance(mark, Trace) else 1 for mark in marks if type(mark) is not Cursor])
