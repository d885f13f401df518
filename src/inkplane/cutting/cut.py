"""What is left of one piece of ink when an area is taken from it.

`pixel` is the length on the canvas under which a fault does not matter.
"""

import numpy as np

from inkplane.cutting.areas import Grid, area_of, rings_of, size_of
from inkplane.cutting.outline import outline_of
from inkplane.cutting.pieces import RADIUS, Piece
from inkplane.cutting.spans import INSIDE, rows_in, spans_of, states_of
from inkplane.cutting.texels import erased_image
from inkplane.inputs.arguments import Array
from inkplane.items.columns import FILL, IMAGE, STROKE, TEXT

TOLERANCE = 1 / 50  # of a pixel, for arcs
_SPECK = 2.0  # square pixels. The corners that a round end leaves out are smaller, up to a width of 6 pixels


def cut(piece: Piece, erased: Array, grid: Grid, pixel: float) -> list[Piece] | None:
    """Give what is left of a piece when an area is erased, or None if nothing is taken.

    The grid's box must hold all of the piece that matters.
    """
    if piece.shape == STROKE:
        return _cut_stroke(piece, erased, grid, pixel)
    if piece.shape == IMAGE:
        return erased_image(piece, erased, pixel)
    if piece.shape == TEXT:
        return _cut_label(piece, erased, grid, pixel)
    if not len(grid.intersection(piece.rows, erased, piece.style.evenodd)):
        return None
    return filled(piece, grid.difference(piece.rows, erased, piece.style.evenodd))


def filled(piece: Piece, area: Array) -> list[Piece]:
    """Give an area that a grid has given, in a piece's paint; nothing if it is empty."""
    return [piece._replace(shape=FILL, rows=area, style=piece.style._replace(evenodd=False))] if len(area) else []


def _cut_stroke(piece: Piece, erased: Array, grid: Grid, pixel: float) -> list[Piece] | None:
    """It stays a stroke where its whole width is clear. What that misses is patched with a fill."""
    rows, tolerance = piece.rows, TOLERANCE * pixel
    clear, showing = spans_of(rows, erased)
    if is_all_of(rows, clear):
        return None
    if not len(showing):
        return []
    left = grid.difference(outline_of(rows_in(rows, showing), tolerance), erased)
    if not len(left):
        return []
    if not piece.is_even:
        clip = left if piece.clip is None else grid.intersection(left, piece.clip)
        return [piece._replace(rows=rows_in(rows, spans_of(rows, grid.difference(erased)).showing), clip=clip)]
    if not len(clear):
        return filled(piece, left)
    line = piece._replace(rows=rows_in(rows, clear))
    swollen = line.rows.copy()
    swollen[:, RADIUS] += 3 * tolerance
    missed = rings_of(grid.difference(left, outline_of(swollen, tolerance)))
    missed = [ring for ring in missed if abs(size_of(ring)) > _SPECK * pixel**2]
    if not missed:
        return [line]
    if not piece.is_opaque:
        return filled(piece, left)
    overlap = max(pixel, float(rows[:, RADIUS].max()) / 4)  # so that no seam shows
    return [line, *filled(piece, grid.intersection(left, grid.grown(area_of(missed), overlap)))]


def is_all_of(rows: Array, spans: Array) -> bool:
    """Are these spans the whole of a stroke?"""
    runs = rings_of(rows)
    return len(spans) == len(runs) and np.ptp(spans, axis=1).sum() == sum(len(run) - 1 for run in runs)


def _cut_label(piece: Piece, erased: Array, grid: Grid, pixel: float) -> list[Piece] | None:
    """Only the glyphs that are partly erased become shapes."""
    from inkplane.cutting.words import Lettered  # only programs with text need HarfBuzz

    label, erased = Lettered(piece), grid.difference(erased)
    states = states_of(label.quads, erased)
    if not (left := label.left_of(states)):
        return None
    results = [(shape, cut(shape, erased, grid, pixel)) for shape in label.outlines(left[1], pixel)]
    if not piece.rim and INSIDE not in states and all(result is None for _, result in results):
        return None
    return left[0] + [each for shape, result in results for each in ([shape] if result is None else result)]
