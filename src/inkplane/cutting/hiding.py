"""Taking from ink what lies in an area that stays hidden anyway: outside a clip, or under an opaque fill.

Such a cut need not be exact, only never to show. So strokes stay strokes and letters stay text, and each may keep
a stroke's width or a glyph of what is hidden.
"""

from inkplane.cutting.areas import Grid
from inkplane.cutting.cut import filled, is_all_of
from inkplane.cutting.pieces import Piece
from inkplane.cutting.spans import INSIDE, rows_in, spans_of, states_of
from inkplane.cutting.texels import image_without
from inkplane.inputs.arguments import Array
from inkplane.items.columns import FILL, IMAGE, TEXT
from inkplane.items.style import MITER, SQUARE


def without(piece: Piece, hidden: Array, grid: Grid, pixel: float) -> list[Piece] | None:
    """Give a piece less what lies in an area whose rings do not cross near it; None if nothing does."""
    if piece.shape == IMAGE:
        return image_without(piece, hidden, pixel)
    if piece.shape == TEXT:
        from inkplane.cutting.words import Lettered  # only programs with text need HarfBuzz

        return (label := Lettered(piece)).without(states_of(label.quads, hidden) == INSIDE, pixel)
    if piece.shape == FILL:
        evenodd = piece.style.evenodd
        if not len(grid.difference(piece.rows, hidden, evenodd)):
            return []
        well_hidden = grid.grown(
            grid.difference(hidden), -pixel
        )  # two edges in one place would let the ground show between
        if not len(grid.intersection(piece.rows, well_hidden, evenodd)):
            return None
        return filled(piece, grid.difference(piece.rows, well_hidden, evenodd))
    reach = max(piece.style.miter_limit if piece.style.join == MITER else 1, 1.415 if piece.style.cap == SQUARE else 1)
    showing = spans_of(piece.rows[:, :3] * (1, 1, reach), hidden).showing
    if is_all_of(piece.rows, showing):
        return None
    clip = None if piece.clip is None else grid.difference(piece.clip, grid.grown(grid.difference(hidden), -pixel))
    return [piece._replace(rows=rows_in(piece.rows, showing), clip=clip)] if len(showing) else []
