"""Cutting a label glyph by glyph. What is left whole stays text, as shorter labels."""

from collections.abc import Iterator

import numpy as np

from inkplane.cutting.pieces import Piece, lowered_pieces, quads_of
from inkplane.cutting.spans import CLEAR, INSIDE
from inkplane.cutting.splicing import alone
from inkplane.cutting.telling import telling
from inkplane.inputs.arguments import Array
from inkplane.items.boxes import EVERYWHERE
from inkplane.items.columns import LABEL
from inkplane.lowering.primitives import Primitives
from inkplane.text.glyphs import GLYPHS
from inkplane.text.labels import Labels, Setting

_SAME_PLACE = 0.01  # ems


class Lettered:
    """A label's glyphs, line by line and from left to right. `quads` has one around each; a blank one's is NaN."""

    def __init__(self, piece: Piece) -> None:
        self._piece, lines = piece, piece.source.lines(int(piece.sprite[LABEL]))
        self._texts = [line.text for line, _, _ in lines]
        rows = [
            (number, glyph.number, glyph.cluster, x + glyph.x, y + glyph.y)
            for number, (line, x, y) in enumerate(lines)
            for glyph in line.glyphs
        ]
        table = np.array(rows, float).reshape(-1, 5)
        (self._lines, self._numbers, self._clusters), self._places = table[:, :3].T.astype(np.int32), table[:, 3:]
        boxes = GLYPHS.boxes[self._numbers] + np.tile(self._places, 2) + piece.rim * np.array([-1, -1, 1, 1])
        self._inked = boxes[:, 0] <= boxes[:, 2]
        self.quads = quads_of(np.where(self._inked[:, None], boxes, np.nan), piece.axes, piece.rows[0])

    def left_of(self, states: Array) -> tuple[list[Piece], Array] | None:
        """Give labels of the clear glyphs, and the others that still show, from CLEAR, CROSSED or INSIDE for each.

        None if all are clear. Glyphs that a shorter label would shape otherwise are among those others.
        """
        states = np.where(self._inked, states, CLEAR)
        if not states.any():
            return None
        _, cluster = np.unique(self._lines.astype(np.int64) << 32 | self._clusters, return_inverse=True)
        is_whole = (np.bincount(cluster, states) == 0)[cluster]
        labels, others = [], np.flatnonzero(self._inked & ~is_whole & (states != INSIDE)).tolist()
        for run in self._runs(np.flatnonzero(is_whole)):
            if label := self._label(run):
                labels.append(label)
                continue
            for word in self._runs(run[self._inked[run]]):
                if label := self._label(word):
                    labels.append(label)
                else:
                    others += word.tolist()
        return labels, np.array(others, np.int64)

    def without(self, hidden: Array, pixel: float) -> list[Piece] | None:
        """Give the label without the glyphs that are flagged; None if none is."""
        left = self.left_of(hidden * INSIDE)
        return left and left[0] + self.outlines(left[1], pixel)

    def in_words(self, covered: Array) -> Array:
        """Give, of the glyphs flagged as covered, those that make up whole words, or several letters of one."""
        letters = [self._texts[line][cluster] for line, cluster in zip(self._lines, self._clusters, strict=True)]
        hidden = np.zeros(len(letters), bool)
        for line in np.unique(self._lines):
            own = np.flatnonzero(self._lines == line)
            hidden[own] = telling("".join(letters[own[0] : own[-1] + 1]), covered[own] & self._inked[own])
        return hidden

    def outlines(self, glyphs: Array, pixel: float) -> list[Piece]:
        """Give these glyphs as the fills, strokes and images that they are drawn with."""
        if not len(glyphs):
            return []
        labels = self._piece.source.of_glyphs(self._numbers[glyphs], self._places[glyphs])
        return lowered_pieces(alone(self._showing(labels)), EVERYWHERE, pixel, Primitives())

    def _runs(self, glyphs: Array) -> Iterator[Array]:
        """Of neighbours in one line, without blanks at their ends."""
        breaks = np.flatnonzero((np.diff(glyphs) > 1) | (np.diff(self._lines[glyphs]) != 0)) + 1
        for run in np.split(glyphs, breaks):
            if len(inked := run[self._inked[run]]):
                yield np.arange(inked[0], inked[-1] + 1)

    def _label(self, run: Array) -> Piece | None:
        """None unless its characters alone come out as the same glyphs in the same places."""
        text, clusters = self._texts[self._lines[run[0]]], self._clusters[self._lines == self._lines[run[0]]]
        stop = clusters[clusters > self._clusters[run].max()].min(initial=len(text))
        labels = Labels([text[self._clusters[run].min() : stop]], Setting(self._piece.source.setting.typeface))
        glyphs = labels.lines(0)[0][0].glyphs
        if [glyph.number for glyph in glyphs] != self._numbers[run].tolist():
            return None
        origins = self._places[run] - [(glyph.x, glyph.y) for glyph in glyphs]
        if np.ptp(origins, axis=0).max() > _SAME_PLACE:
            return None
        return self._showing(labels)._replace(rows=self._piece.rows + origins[0] @ self._piece.axes)

    def _showing(self, labels: Labels) -> Piece:
        sprite = self._piece.sprite.copy()
        sprite[LABEL] = 0
        return self._piece._replace(sprite=sprite, source=labels)
