"""Strokes and fills as the vector formats take them."""

from typing import NamedTuple

import numpy as np

from inkplane.images.texture import TextureSource
from inkplane.inputs.arguments import Array
from inkplane.items.columns import FIRST_STOP, GRADIENT_A, GRADIENT_X, PATTERN, RAMP, STOP_COUNT, STOP_FIELDS
from inkplane.items.contents import Contents
from inkplane.items.strokes import Strokes, point_indices
from inkplane.items.style import GRADIENT, Style

_FARTHEST = 1e15


class Shading(NamedTuple):
    """A gradient that runs from (0, 0) to (1, 0), or out to the unit circle, before its matrix.

    Or a pattern, whose image fills the unit square, and whose one stop is a tint.
    """

    radial: bool
    matrix: tuple[float, ...]  # a b c d e f, as in SVG
    stops: tuple[tuple[float, ...], ...]  # a place and a color each
    image: TextureSource | None = None

    def in_black(self) -> "Shading":
        """Give the same gradient in black, with its alphas kept, for an eraser."""
        return self._replace(stops=tuple((stop[0], 0, 0, 0, stop[4]) for stop in self.stops))


class Figures(NamedTuple):
    """A negative width marks a control point of a cubic, or the gap after a closed run."""

    strokes: Strokes
    shapes: Array
    styles: list[Style]
    shadings: list[Shading | None]

    def on_page(self, origin: tuple[float, ...], scale: float) -> "Figures":
        """Give the figures in page units: moved so that `origin` is (0, 0), and then scaled, with their pens and
        dashes.
        """
        points, widths = self.strokes.points, self.strokes.widths.astype(np.float64)
        with np.errstate(over="ignore"):
            points = ((points - origin) * scale).clip(-_FARTHEST, _FARTHEST)
            widths = np.where(widths < 0, widths, np.minimum(widths * scale, _FARTHEST))
        grown = {style: style._replace(screen=False).grown(scale) for style in set(self.styles)}
        shadings = [each and _moved(each, origin, scale) for each in self.shadings]
        strokes = self.strokes._replace(points=points, widths=widths)
        return self._replace(strokes=strokes, styles=[grown[style] for style in self.styles], shadings=shadings)


def figures_of(contents: Contents, which: Array) -> Figures:
    """Give these items of a picture that has been lowered for export."""
    items = contents.items
    starts = items.offsets[which]
    lengths = items.offsets[which + 1] - starts
    own, styles = point_indices(starts, lengths), [contents.styles[style] for style in items.styles[which].tolist()]
    offsets = np.r_[0, lengths.cumsum()]
    strokes = Strokes(items.points[own], 2 * items.radii[own], offsets, items.colors[which], np.zeros(len(which), bool))
    paints = zip(styles, items.paints[which].tolist(), strict=True)
    shadings = [_shading(contents, paint) if style.paint == GRADIENT else None for style, paint in paints]
    return Figures(strokes, items.shapes[which], styles, shadings)


def _shading(contents: Contents, gradient: int) -> Shading:
    items, row = contents.items, contents.items.gradients[gradient]
    first, (a, b, c, d) = int(row[FIRST_STOP]), row[GRADIENT_A:].tolist()
    stops = items.numbers[first : first + STOP_FIELDS * int(row[STOP_COUNT])].reshape(-1, STOP_FIELDS).tolist()
    size = a * d - b * c or 1e-300
    matrix = d / size, -b / size, -c / size, a / size, *row[GRADIENT_X:GRADIENT_A].tolist()
    if row[RAMP] == PATTERN:
        return Shading(False, matrix, ((0, 1, 1, 1, 1),), contents.sources[first])
    return Shading(bool(row[RAMP]), matrix, tuple(map(tuple, stops)))


def _moved(shading: Shading, origin: tuple[float, ...], scale: float) -> Shading:
    matrix = (np.array(shading.matrix) - (0, 0, 0, 0, *origin)).clip(-_FARTHEST / scale, _FARTHEST / scale) * scale
    return shading._replace(matrix=tuple(matrix.tolist()))
