"""Strokes and fills as the paths of a vector format.

A stroke of one width is its centre line. Any other is its outline, filled.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inkplane.formats.vector.figures import Figures, Shading
from inkplane.formats.vector.tapers import taper_outlines
from inkplane.inputs.arguments import Array
from inkplane.items.columns import CLOSED, STROKE
from inkplane.items.strokes import links_of, offsets_of
from inkplane.items.style import ROUND, SQUARE, Style

_NUDGE = 0.002  # PDF gives a line of no length no square caps
_STEPS_A_RADIUS = 25  # at least, in an outline's last decimal


class Syntax(NamedTuple):
    """%-templates. `circle` takes the numbers (x, y, radius) @ `circle_numbers`."""

    move: str
    line: str
    close: str
    cubic: tuple[str, str, str]  # for each of its points
    circle: str
    circle_numbers: Array
    local: str = ""  # for `format`: makes what follows count in a `step` from an origin, until the state is restored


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
    """Give the paths of these figures in a format's syntax, bottom first.

    The geometry is worked out for all strokes at once; only the text is made one by one.
    """
    strokes = figures.strokes
    real, joined = links_of(strokes.points, strokes.offsets)
    points, radii, offsets = strokes.points[real], strokes.widths[real] / 2, offsets_of(real)[strokes.offsets]
    joined, alone = joined[:-1][real], ~(joined[:-1] | joined[1:])[real]

    drawn = np.flatnonzero(np.diff(offsets))
    narrowest, widths = (pick.reduceat(radii, offsets[drawn]) for pick in (np.minimum, np.maximum))
    are_tapers = (narrowest >= 0) & (narrowest < widths)
    tapers = _tapers(
        points, radii, joined, np.c_[offsets[drawn], offsets[drawn + 1]][are_tapers], widths[are_tapers], syntax
    )
    # A lone point is a line to itself, which round caps make a dot.
    controls = radii < 0
    after_control = np.roll(controls, 1)
    templates = np.array([syntax.move, syntax.line, syntax.move + syntax.line, *syntax.cubic], object)
    steps = templates[np.select([controls, after_control], [3 + after_control, 5], joined + 2 * alone)]
    closes = np.r_[(~real & (strokes.widths == 2 * CLOSED))[1:], False][: len(real)]
    is_square = np.repeat([style.cap == SQUARE for style in figures.styles], np.diff(offsets)).astype(bool)
    stays = joined & (points == np.roll(points, 1, axis=0)).all(axis=1)
    is_dot = alone | (stays & ~np.roll(joined, 1))  # closed, it would have a join in place of its caps
    steps[closes[real] & ~is_dot] += syntax.close
    line_points, line_offsets = np.repeat(points, 1 + alone, axis=0), offsets_of(1 + alone)[offsets]
    line_points[offsets_of(1 + alone)[1:][is_square & (alone | stays)] - 1, 0] += _NUDGE
    for stroke, widest, is_taper in zip(drawn.tolist(), widths.tolist(), are_tapers.tolist(), strict=True):
        own, color = slice(*offsets[stroke : stroke + 2]), strokes.colors[stroke].tolist()
        style, shading = figures.styles[stroke], figures.shadings[stroke]
        is_stroke = figures.shapes[stroke] == STROKE
        if is_stroke and not widest:
            continue
        if is_stroke and own.stop - own.start == 1 and style.cap == ROUND:
            circle = *points[own.start].tolist(), float(widest)
            text = syntax.circle % tuple((circle @ syntax.circle_numbers).tolist())
            yield Path(text, color, None, style, shading, circle)
        elif is_taper:
            yield Path(next(tapers), color, None, style, shading, is_union=True)
        else:
            numbers = line_points[slice(*line_offsets[stroke : stroke + 2])].ravel().tolist()
            yield Path("".join(steps[own]) % tuple(numbers), color, 2 * float(widest) or None, style, shading)


def _tapers(points: Array, radii: Array, joined: Array, spans: Array, widest: Array, syntax: Syntax) -> Iterator[str]:
    """Where the syntax allows, each counts in whole steps from its first point, which takes a third less room."""
    rows, ends = taper_outlines(points, radii, joined, spans)
    starts, templates = np.r_[0, ends[:-1]], np.array([syntax.move, syntax.line, *syntax.cubic], object)
    if not len(rows):
        yield from [""] * len(ends)
        return
    decimals = np.ceil(np.log10(_STEPS_A_RADIUS / widest.clip(1e-300))).clip(2, 6).astype(int)
    steps, origins = 10.0**-decimals * 2, rows[starts.clip(max=len(rows) - 1), :2].round(2)
    if syntax.local:
        rows[:, :2] = (
            (rows[:, :2] - origins.repeat(ends - starts, axis=0)) / steps.repeat(ends - starts)[:, None]
        ).round()
    parts, numbers = templates[rows[:, 2].astype(int)].tolist(), rows[:, :2].ravel().tolist()
    facts = zip(starts.tolist(), ends.tolist(), decimals.tolist(), steps.tolist(), origins.tolist(), strict=True)
    for start, end, digits, step, origin in facts:
        template = "".join(parts[start:end]).replace(".3f", "d" if syntax.local else f".{digits}f")
        text = template % tuple(numbers[2 * start : 2 * end])
        yield syntax.local.format(*origin, step=f"{step:.{digits}f}") + text if syntax.local else text
