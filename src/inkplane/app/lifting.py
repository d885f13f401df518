"""Ink as the lasso picks it up: without the parts that erasers have taken.

An eraser is a stroke too. Carried along, it would cut holes in whatever lay where it landed; left
behind, it would let erased ink come back.
"""

import numpy as np

from inkplane.canvas.document import Document
from inkplane.canvas.layer import Layer
from inkplane.picture.arguments import Array
from inkplane.picture.growable import steps
from inkplane.picture.strokes import Strokes, box_around, offsets_of, point_indices, select

_MOST_CUTS = 512  # of one segment


def lift(document: Document, layer: Layer, ids: Array) -> tuple[Array, Strokes]:
    """Those of the strokes that still show, and their centre lines with gaps where they were erased."""
    ids = ids[~document.get(ids).erase]
    ink = document.get(ids)
    box = box_around(ink.points, ink.widths / 2, ink.widths / 2)
    nearby = document.find(region=box, layer=layer) if box else ids[:0]
    eraser_ids = nearby[document.get(nearby).erase & (nearby > ids.min(initial=2**62))]
    if not len(eraser_ids):
        return ids, ink
    erasers = document.get(eraser_ids)
    ink = _divided(ink, max(float(np.median(erasers.widths)) / 8, 1e-30))
    owners = np.repeat(np.arange(len(ids)), np.diff(ink.offsets))
    for index, id in enumerate(eraser_ids):
        if erasers.colors[index, 3] > 0.5:
            _rub_out(ink.points, ids[owners] < id, select(erasers, np.array([index])))
    showing = np.unique(owners[~np.isnan(ink.points[:, 0])])
    return ids[showing], select(ink, showing)


def _divided(strokes: Strokes, longest: float) -> Strokes:
    """The same shapes in segments that are short enough to cut at."""
    rows = np.c_[strokes.points, strokes.widths]
    moves = np.nan_to_num(np.diff(rows, axis=0, append=rows[-1:]))
    moves[strokes.offsets[1:] - 1] = 0
    cuts = np.ceil(np.hypot(moves[:, 0], moves[:, 1]) / longest).clip(1, _MOST_CUTS).astype(int)
    shares = point_indices(np.zeros_like(cuts), cuts) / np.repeat(cuts, cuts)
    rows = np.repeat(rows, cuts, axis=0) + np.repeat(moves, cuts, axis=0) * shares[:, None]
    return strokes._replace(points=rows[:, :2], widths=rows[:, 2], offsets=offsets_of(cuts)[strokes.offsets])


def _rub_out(points: Array, among: Array, eraser: Strokes) -> None:
    radii = eraser.widths / 2
    left, top, right, bottom = box_around(eraser.points, radii, radii) or (1, 1, 0, 0)
    near = np.flatnonzero(among & (points >= (left, top)).all(axis=1) & (points <= (right, bottom)).all(axis=1))
    starts = eraser.points @ (1, 1j)
    moves, growth = np.nan_to_num(np.diff(starts, append=starts[-1])), np.diff(radii, append=radii[-1])
    for part in steps(len(near)):
        away = (points[near[part]] @ (1, 1j))[:, None] - starts
        along = ((away * moves.conj()).real / np.maximum(abs(moves) ** 2, 1e-300)).clip(0, 1)
        points[near[part][(abs(away - along * moves) < radii + along * growth).any(axis=1)]] = np.nan
