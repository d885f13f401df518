"""Strokes and fills as the paths of a vector format.

A stroke of one width is its centre line. Any other is filled: a circle at each point and a
quadrilateral between each two, all wound the same way, so that the non-zero rule gives their union.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inkplane.formats.figures import Figures, Shading
from inkplane.picture.arguments import Array
from inkplane.picture.items import CLOSED, STROKE
from inkplane.picture.strokes import links_of, offsets_of
from inkplane.picture.style import ROUND, SQUARE, Style

_NUDGE = 0.002  # PDF gives a line of no length no square caps


class Syntax(NamedTuple):
    """%-templates. `circle` takes the numbers (x, y, radius) @ `circle_numbers`."""

    move: str
    line: str
    close: str
    cubic: tuple[str, str, str]  # for each of its points
    quad: str
    circle: str
    circle_numbers: Array


class Path(NamedTuple):
    """One path of a vector file: its commands as text, and how it is painted."""

    text: str
    color: list[float]
    width: float | None  # None if it is filled
    style: Style
    shading: Shading | None
    circle: tuple[float, ...] = ()  # if it is a disc: its centre and radius
    is_union: bool = False  # its subpaths are filled, and none is a hole


def paths_of(figures: Figures, syntax: Syntax) -> Iterator[Path]:
    """The geometry is worked out for all strokes at once; only the text is made one by one."""
    strokes = figures.strokes
    real, joined = links_of(strokes.points, strokes.offsets)
    points, radii, offsets = strokes.points[real], strokes.widths[real] / 2, offsets_of(real)[strokes.offsets]
    joined, alone = joined[:-1][real], ~(joined[:-1] | joined[1:])[real]

    has_flank, quads = _flanks(points, radii, joined)
    quad_offsets = offsets_of(has_flank)[offsets]
    circles = np.c_[points, radii] @ syntax.circle_numbers
    # A lone point is a line to itself, which round caps make a dot.
    controls = radii < 0
    after_control = np.roll(controls, 1)
    templates = np.array([syntax.move, syntax.line, syntax.move + syntax.line, *syntax.cubic], object)
    steps = templates[np.select([controls, after_control], [3 + after_control, 5], joined + 2 * alone)]
    closes = np.r_[(~real & (strokes.widths == 2 * CLOSED))[1:], False][: len(real)]
    steps[closes[real]] += syntax.close
    line_points, line_offsets = np.repeat(points, 1 + alone, axis=0), offsets_of(1 + alone)[offsets]
    is_square = np.repeat([style.cap == SQUARE for style in figures.styles], np.diff(offsets))
    stays = joined & (points == np.roll(points, 1, axis=0)).all(axis=1)
    line_points[offsets_of(1 + alone)[1:][is_square & (alone | stays)] - 1, 0] += _NUDGE
    for stroke in np.flatnonzero(np.diff(offsets)):
        own, color = slice(*offsets[stroke : stroke + 2]), strokes.colors[stroke].tolist()
        widest, style, shading = radii[own].max(), figures.styles[stroke], figures.shadings[stroke]
        is_stroke = figures.shapes[stroke] == STROKE
        if is_stroke and not widest:
            continue
        if is_stroke and own.stop - own.start == 1 and style.cap == ROUND:
            circle = *points[own.start].tolist(), float(widest)
            yield Path(_filled_in(syntax.circle, circles[own]), color, None, style, shading, circle)
        elif 0 <= radii[own].min() < widest:
            sides = quads[slice(*quad_offsets[stroke : stroke + 2])]
            text = _filled_in(syntax.circle, circles[own]) + _filled_in(syntax.quad, sides)
            yield Path(text, color, None, style, shading, is_union=True)
        else:
            numbers = line_points[slice(*line_offsets[stroke : stroke + 2])].ravel().tolist()
            yield Path("".join(steps[own]) % tuple(numbers), color, 2 * float(widest) or None, style, shading)


def _filled_in(template: str, rows: Array) -> str:
    return template * len(rows) % tuple(rows.ravel().tolist())


def _flanks(points: Array, radii: Array, joined: Array) -> tuple[Array, Array]:
    """Which points end a segment that has sides, and those segments' corners, where the sides touch the circles."""
    ends = points[:, 0] + 1j * points[:, 1]
    steps, growth = np.diff(ends, prepend=0), np.diff(radii, prepend=0)
    has_flank = joined & (abs(steps) > abs(growth))
    last = np.flatnonzero(has_flank)
    along, flare = steps[last] / abs(steps[last]), growth[last] / abs(steps[last])
    left, right = (along * (side * 1j * np.sqrt(1 - flare**2) - flare) for side in (-1, 1))
    corners = [
        ends[at] + radii[at] * side for at, side in ((last - 1, left), (last, left), (last, right), (last - 1, right))
    ]
    return has_flank, np.stack(corners, axis=1).view(np.float64)
