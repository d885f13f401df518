"""Taking erased ink out of what SVG and PDF get. Only soft erasers are left, to become masks."""

import numpy as np

from inkplane.cutting.erasers import Erasers, are_hard
from inkplane.cutting.pieces import RADIUS, TINT, Flattener, Piece
from inkplane.formats.figures import figures_of
from inkplane.formats.placed import Images
from inkplane.formats.vector import Drawn, Group, Part, Run
from inkplane.formats.writing import Writing
from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.items import FILL, IMAGE, SOURCE, STROKE
from inkplane.picture.strokes import Strokes
from inkplane.picture.style import Style


def subtracted(parts: list[Part], region: Bounds, scale: float) -> list[Part]:
    """The same picture, inside a region that is seen at `scale`, without its hard erasers."""
    return _Subtraction(Erasers(region, 1 / scale)).of(parts)


class _Subtraction:
    def __init__(self, erasers: Erasers) -> None:
        self._erasers, self._flatteners = erasers, dict[int, Flattener]()

    def of(self, parts: list[Part]) -> list[Part]:
        """A group's erasers hide nothing outside it."""
        above, kept = len(self._erasers), list[Part]()
        for part in reversed(parts):
            if isinstance(part, Group):
                kept.append(part._replace(parts=self.of(part.parts)))
            elif isinstance(part, Drawn):
                kept.append(part)
            elif isinstance(part, Run) and part.erases:
                hard = are_hard(part.contents, part.which)
                self._erasers.push(self._flattener(part), part.which[hard])
                kept += [] if hard.all() else [part._replace(which=part.which[~hard])]
            else:
                kept += reversed(self._cut(part)) if len(self._erasers) else [part]
        self._erasers.pop_to(above)
        return kept[::-1]

    def _cut(self, part: Run | Images | Writing) -> list[Part]:
        flattener, parts, start = self._flattener(part), list[Part](), 0
        for at in np.flatnonzero(self._erasers.may_touch(flattener.boxes[part.which])).tolist():
            if (pieces := self._erasers.left_of(flattener, int(part.which[at]))) is not None:
                parts += [part._replace(which=part.which[start:at])] if at > start else []
                parts += map(_part_of, pieces)
                start = at + 1
        return [*parts, part._replace(which=part.which[start:])] if start < len(part.which) else parts

    def _flattener(self, part: Run | Images | Writing) -> Flattener:
        if id(part.contents) not in self._flatteners:
            self._flatteners[id(part.contents)] = Flattener(part.contents)
        return self._flatteners[id(part.contents)]


def _part_of(piece: Piece) -> Part:
    if piece.shape != IMAGE:
        drawn = _drawn(piece, piece.shape, piece.rows)
        return drawn if piece.clip is None else Group(None, 1, [drawn], _drawn(piece, FILL, piece.clip))
    contents = piece.contents
    if piece.texture:
        sources = list(contents.sources)
        sources[int(contents.items.sprites[contents.items.details[piece.item], SOURCE])] = piece.texture
        contents = contents._replace(sources=sources)
    return Images(contents, np.array([piece.item]))


def _drawn(piece: Piece, shape: int, rows: Array) -> Drawn:
    paint, is_stroke = figures_of(piece.contents, np.array([piece.item])), shape == STROKE
    widths = 2 * rows[:, RADIUS] if is_stroke else np.zeros(len(rows))
    strokes = Strokes(rows[:, :2], widths, np.array([0, len(rows)]), paint.strokes.colors, paint.strokes.erase)
    style = piece.style if is_stroke or piece.is_even else Style()
    return Drawn(paint._replace(strokes=strokes, shapes=np.array([shape]), styles=[style], tints=rows[:, TINT:]))
