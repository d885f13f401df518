"""What no vector format can say, as plain strokes that look much the same."""

import cmath
import itertools
import math
from collections.abc import Iterator

import numpy as np

from inkplane.cutting.pieces import PLACE, RADIUS, TINT, Piece, whole_piece
from inkplane.cutting.splicing import selected, spliced
from inkplane.inputs.arguments import Array
from inkplane.items.columns import FILL, STROKE
from inkplane.items.contents import Contents
from inkplane.items.strokes import point_indices
from inkplane.items.style import BUTT, FLAT, TINTS, Style

_BANDS = 12  # of a soft stroke
_STEPS = 24  # of color, from one end of a channel to the other
_CHORD = 0.15  # radians, of a round corner


def simplified(contents: Contents, which: Array) -> tuple[Contents, Array]:
    """Give contents, and the items in them, that stand for these: soft strokes as bands, and tinted ones as pieces."""
    styles = contents.items.style_table[contents.items.styles[which]]
    if not len(odd := np.flatnonzero((styles["softness"] > 0) | (styles["paint"] == TINTS))):
        return contents, which
    pieces = {place: _plain_pieces(whole_piece(contents, which[place])) for place in odd.tolist()}
    plain = spliced(selected(contents, which), np.ones(len(which), bool), pieces)
    return plain, np.arange(len(plain.items.shapes))


def _plain_pieces(whole: Piece) -> list[Piece]:
    style = whole.style
    if style.paint == TINTS and not (style.dash or style.outlined) and _only_fades(whole.rows[:, TINT:]):
        return list(_levels(whole))
    pieces = list(_steps(whole)) if style.paint == TINTS else [whole]
    return list(_bands(pieces, style.softness)) if style.softness else pieces


def _only_fades(tints: Array) -> bool:
    return len(tints) > 0 and bool((tints[:, :3] == tints[0, :3]).all())


def _levels(whole: Piece) -> Iterator[Piece]:
    """For a round stroke that fades along its length: where its alpha is above a level is a stroke too."""
    points, radii, tints = whole.rows[:, :2], whole.rows[:, RADIUS], whole.rows[:, TINT:]
    alphas, softness = tints[:, 3] * float(whole.color[3]), whole.style.softness
    if not (strongest := alphas.max()):
        return
    if softness:
        levels = strongest * np.linspace(0, 1, _BANDS + 1) ** max(softness, 1)
    else:
        levels = np.r_[0, np.linspace(alphas.min(), strongest, 1 + math.ceil(np.ptp(alphas) * _STEPS))]
    rows, is_real = np.c_[points, radii.clip(0), alphas], ~np.isnan(points.sum(axis=1))
    steps = abs(np.diff(alphas)) * (_BANDS / strongest if softness else 2 * _STEPS)
    counts = np.where(is_real[1:] & is_real[:-1], np.ceil(steps), 1).clip(1).astype(int)
    before = np.r_[np.repeat(np.arange(len(counts)), counts), len(counts)]
    shares = np.r_[point_indices(np.zeros(len(counts), int), counts) / counts.repeat(counts), 0]
    rows = rows[before] + (rows[before + (shares > 0)] - rows[before]) * shares[:, None]
    style, color = whole.style._replace(paint=FLAT, softness=0.0), tints[0, :3] * whole.color[:3]
    for below, level in itertools.pairwise(np.unique(levels).tolist()):
        shares = is_near = rows[:, 3] > (below + level) / 2
        if softness:
            shares = 1 - np.minimum((below + level) / 2 / rows[:, 3].clip(1e-30), 1) ** (1 / softness)
            is_near = np.convolve(shares > 0, [1, 1, 1])[1:-1] > 0
        points, alpha = np.where(is_near[:, None], rows[:, :2], np.nan), (level - below) / (1 - below)
        yield Piece(STROKE, style, np.r_[color, alpha], 0, np.c_[points, rows[:, 2] * shares])


def _steps(whole: Piece) -> Iterator[Piece]:
    """Give short pieces of one color each. Translucent ones end flat, so that they do not darken where they meet."""
    rows, travelled = np.c_[whole.rows[:, :PLACE], whole.rows[:, TINT:] * whole.color], 0.0
    real = np.r_[False, ~np.isnan(rows[:, :2]).any(axis=1), False]
    style = whole.style._replace(paint=FLAT, closed=False)
    flat_ended = style._replace(cap=BUTT) if style.softness or (rows[real[1:-1], 6] < 1).any() else style
    for at, row in enumerate(rows):
        if real[at + 1] and not (real[at] or real[at + 2]):
            yield Piece(STROKE, style, row[3:], 0, row[None, :3])
        elif real[at + 1] and flat_ended != style and not (style.dash or style.softness or style.outlined):
            yield _corner(rows, at, real[at], real[at + 2], style)
        if not (real[at + 1] and real[at + 2]):
            travelled = 0.0
            continue
        count = max(int(np.ceil(np.abs(rows[at + 1, 3:] - row[3:]).max() * _STEPS)), 1)
        between, length = (
            np.linspace(row, rows[at + 1], count + 1),
            float(np.hypot(*rows[at + 1, :2] - row[:2])) / count,
        )
        for step in range(count):
            ends, own = between[step : step + 2], flat_ended._replace(dash_offset=style.dash_offset + travelled)
            yield Piece(STROKE, own, ends[:, 3:].mean(axis=0), 0, ends[:, :3])
            travelled += length


def _corner(rows: Array, at: int, arrives: bool, leaves: bool, style: Style) -> Piece:
    """The sector that flat ends leave open at a point: a round join, or a round cap."""
    here, before, after = (complex(*rows[each, :2]) for each in (at, at - arrives, at + leaves))
    heading = cmath.phase(here - before if arrives else here - after)
    turn = math.remainder(cmath.phase(after - here) - heading, math.tau) if arrives and leaves else math.pi
    angles = heading - math.copysign(math.pi / 2, turn) + np.linspace(0, turn, 2 + int(abs(turn) / _CHORD))
    ring = np.r_[here, here + rows[at, 2] * np.exp(1j * angles), here]
    return Piece(FILL, style, rows[at, 3:], 0, np.c_[ring.real, ring.imag])


def _bands(pieces: list[Piece], softness: float) -> Iterator[Piece]:
    """Ever narrower copies, each with the alpha that brings the sum to what the formula gives there."""
    outside = 0.0
    for band in range(_BANDS, 0, -1):
        level = (1 - (band - 0.5) / _BANDS) ** softness
        for piece in pieces:
            alpha = piece.color[3] * (level - outside) / (1 - piece.color[3] * outside)
            rows = piece.rows.copy()
            rows[rows[:, RADIUS] > 0, RADIUS] *= band / _BANDS
            yield piece._replace(rows=rows, color=np.r_[piece.color[:3], alpha])
        outside = level
