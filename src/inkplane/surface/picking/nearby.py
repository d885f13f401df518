"""Finding the items that are near a point.

box     an item's: left, top, right and bottom on the canvas, and then how much further it reaches on the screen.
bucket  64 items of about one size that lie close together, topmost first, and the box around theirs.
"""

import math
from typing import NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.items.boxes import EVERYWHERE, NOWHERE, grown
from inkplane.items.columns import (
    COPY,
    EDGE,
    FILL,
    HALO,
    IMAGE,
    LABEL,
    OUTLINE,
    PLANE,
    POSE_A,
    POSE_OUTLINE,
    SOURCE,
    STROKE,
    TEXT,
    Items,
)
from inkplane.items.style import ERASE, FLAT, MITER, SQUARE
from inkplane.items.transform import IDENTITY, Affine, composed, matrix_at, moved, sprite_matrix
from inkplane.jit import Matrix, Vector, helper, inlined, kernel, signed, unsigned
from inkplane.lowering.layout import Lettering
from inkplane.picture.numbering import IN_STENCIL

MISS, MAYBE, HIT = range(3)
_BUCKET, _REACH = 64, 4
_SPREAD_BITS = np.sum([(np.arange(1024) >> bit & 1) << 2 * bit for bit in range(10)], axis=0)  # for Morton's order


class Index(NamedTuple):
    """Of some of a picture's items."""

    members: Vector[np.int64]  # bucket by bucket
    boxes: Matrix[np.float64]  # of the members
    buckets: Matrix[np.float64]


class Probe(NamedTuple):
    """A disc on the canvas."""

    x: float
    y: float
    radius: float
    unit: tuple[float, float]  # one unit to the right on the surface, on the canvas


def indexes_of(items: Items, text: Lettering, numbers: Array) -> tuple[Index, Index]:
    """Give an index of the items that can be picked, and one of those that hide others: erasers, and what masks are
    made of.
    """
    _measure(items, text, boxes := np.empty((len(numbers), 5)))
    hides = (items.style_table["blend"][items.styles] == ERASE) | (numbers == IN_STENCIL)
    shows = (boxes[:, 0] <= boxes[:, 2]) & (items.colors[:, 3] > 0)
    return _index_of(np.flatnonzero(shows & ~hides & (numbers >= 0)), boxes), _index_of(
        np.flatnonzero(shows & hides), boxes
    )


def _index_of(members: Array, boxes: Array) -> Index:
    if not len(members):
        return Index(members, boxes[:0], boxes[:0])
    own = boxes[members].clip(-1e300, 1e300)
    middles, sides = (own[:, :2] + own[:, 2:4]) / 2, (own[:, 2:4] - own[:, :2]).max(axis=1)
    least, most = np.quantile(middles[:: 1 + len(own) // 4096], (0.01, 0.99), axis=0)
    with np.errstate(all="ignore"):
        cells = np.nan_to_num((middles - least) / (most - least) * 1023).clip(0, 1023).astype(np.intp)
        classes = np.nan_to_num(np.log2(sides / (most - least).max() * 1024) / 2).clip(0, 7).astype(np.int64)
    members = members[np.argsort(_SPREAD_BITS[cells[:, 0]] | _SPREAD_BITS[cells[:, 1]] << 1 | classes << 20)]
    whole = len(members) // _BUCKET * _BUCKET
    members = -np.r_[np.sort(-members[:whole].reshape(-1, _BUCKET)).ravel(), np.sort(-members[whole:])]
    own, starts = boxes[members], np.arange(0, len(members), _BUCKET)
    return Index(members, own, np.c_[np.minimum.reduceat(own[:, :2], starts), np.maximum.reduceat(own[:, 2:], starts)])


@kernel
def _measure(items: Items, text: Lettering, boxes: Matrix[np.float64]) -> None:
    for item, shape in enumerate(items.shapes):
        style, first, stop = items.style_table[items.styles[item]], items.offsets[item], items.offsets[item + 1]
        box, reach = NOWHERE, 0.0
        for point in range(first, stop):
            box, reach = grown(box, items.points[point, 0], items.points[point, 1], 0.0), max(reach, items.radii[point])
        if shape == STROKE:
            reach *= max(style.miter_limit if style.join == MITER else 1.0, 1.415 if style.cap == SQUARE else 1.0)
            reach *= 1 + style.softness
        elif shape in (COPY, EDGE):
            outline = boxes[int(items.poses[items.details[item], POSE_OUTLINE])]
            reach = _reach_of(_pose_of(items, item), outline) + (reach if shape == EDGE else 0.0)
        elif shape == TEXT:
            row = items.labels[items.details[item]]
            affine, label = sprite_matrix(row), text.label_boxes[text.firsts[int(row[SOURCE])] + int(row[LABEL])]
            reach = _reach_of(affine, label) + row[HALO] * math.sqrt(abs(affine[0] * affine[3] - affine[1] * affine[2]))
        elif shape == PLANE:
            box, reach = EVERYWHERE, 0.0
        margin, own = 0.0 if style.screen or shape == OUTLINE else reach, boxes[item]
        own[0], own[1], own[2], own[3] = box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin
        own[_REACH] = reach if style.screen and reach == reach else 0.0


@inlined
def _reach_of(affine: Affine, box: Array) -> float:
    """How far from the origin a box comes to lie, along either axis or turned."""
    reach = 0.0
    for corner in range(4 if box[0] <= box[2] else 0):
        x, y = box[2 * (corner & 1)], box[1 + (corner & 2)]
        reach = max(reach, math.hypot(affine[0] * x + affine[2] * y, affine[1] * x + affine[3] * y))
    return reach


@inlined
def _pose_of(items: Items, item: int) -> Affine:
    copy = item - (items.shapes[item] == EDGE)
    scale, (a, b, c, d, _, _) = items.radii[items.offsets[copy]], matrix_at(items.poses[items.details[copy]], POSE_A)
    return a * scale, b * scale, c * scale, d * scale, 0.0, 0.0


@inlined
def _reaches(box: Array, probe: Probe, pixel: float) -> bool:
    reach = probe.radius + (box[_REACH] + 1) * pixel
    return bool(
        (box[0] - reach <= probe.x)
        & (probe.x <= box[2] + reach)
        & (box[1] - reach <= probe.y)
        & (probe.y <= box[3] + reach)
    )


@kernel
def topmost(items: Items, index: Index, probe: Probe, below: int) -> tuple[int, int]:
    """Give the topmost item below this one that the probe hits or may hit, or -1; and which of the two."""
    best, verdict, pixel = -1, signed(MISS), math.hypot(probe.unit[0], probe.unit[1])
    for bucket in range(len(index.buckets)):
        if _reaches(index.buckets[bucket], probe, pixel):
            for at in range(bucket * _BUCKET, min((bucket + 1) * _BUCKET, len(index.members))):
                item = index.members[at]
                if item <= best:
                    break
                if item < below and _reaches(index.boxes[at], probe, pixel):
                    own = _test(items, item, probe, pixel)
                    best, verdict = (item, own) if own != MISS else (best, verdict)
    return best, verdict


@kernel
def all_near(items: Items, index: Index, probe: Probe, out: Vector[np.int64]) -> int:
    """Write the items that the probe hits or may hit, in any order, and give how many. `out` has room for all."""
    count, pixel = 0, math.hypot(probe.unit[0], probe.unit[1])
    for bucket in range(len(index.buckets)):
        if _reaches(index.buckets[bucket], probe, pixel):
            for at in range(bucket * _BUCKET, min((bucket + 1) * _BUCKET, len(index.members))):
                if _reaches(index.boxes[at], probe, pixel) and _test(items, index.members[at], probe, pixel) != MISS:
                    out[count], count = index.members[at], count + 1
    return count


@inlined
def _misses_sprite(items: Items, item: int, probe: Probe, pixel: float, on_screen: bool) -> bool:
    cos, sin = probe.unit if on_screen else (1.0, 0.0)
    a, b, c, d, _, _ = composed((cos, sin, -sin, cos, 0.0, 0.0), sprite_matrix(items.sprites[items.details[item]]))
    x, y = probe.x - items.points[items.offsets[item], 0], probe.y - items.points[items.offsets[item], 1]
    half, across, down = abs(a * d - b * c) / 2, math.hypot(a, b), math.hypot(c, d)
    reach = probe.radius + (pixel / 2 if min(across, down) < pixel else 0.0)
    return abs(x * d - y * c) > half + reach * down or abs(y * a - x * b) > half + reach * across


@helper
def _test(items: Items, item: int, probe: Probe, pixel: float) -> int:
    """Ink that is thinner than a pixel is taken for a pixel wide, as it is drawn."""
    shape, style = items.shapes[item], items.style_table[items.styles[item]]
    if shape in (IMAGE, TEXT, PLANE):
        return signed(MISS if shape == IMAGE and _misses_sprite(items, item, probe, pixel, style.screen) else MAYBE)
    source, affine, radius, scale = item, IDENTITY, -1.0, pixel if style.screen else 1.0
    if shape in (COPY, EDGE):
        point, (cos, sin) = items.offsets[item], probe.unit if style.screen else (1.0, 0.0)
        affine = composed((cos, sin, -sin, cos, items.points[point, 0], items.points[point, 1]), _pose_of(items, item))
        source, radius = (
            int(items.poses[items.details[item], POSE_OUTLINE]),
            items.radii[point] if shape == EDGE else 0.0,
        )
    is_fill, first, stop = shape in (FILL, COPY), items.offsets[source], items.offsets[source + 1]
    is_plain = style.paint == FLAT and not (style.dashes or style.softness or style.cap or style.join or style.closed)
    nearest, turns, box = math.inf, 0, NOWHERE
    ax = ay = near_radius = math.nan
    for point in range(first, stop):
        if items.radii[unsigned(point)] < 0 or (style.closed and not is_fill):
            return signed(MAYBE)  # a curve
        x, y = moved(affine, items.points[unsigned(point), 0], items.points[unsigned(point), 1])
        bx, by, own = x - probe.x, y - probe.y, (items.radii[unsigned(point)] if radius < 0 else radius) * scale
        box = grown(box, bx, by, 0.0)
        if math.isnan(ax + ay):
            ax, ay, near_radius = bx, by, own
        if (ay <= 0) != (by <= 0) and ax + (bx - ax) * (ay / (ay - by)) > 0:
            turns += 1 if ay < by else -1
        length = (bx - ax) ** 2 + (by - ay) ** 2
        share = min(max(-(ax * (bx - ax) + ay * (by - ay)) / length, 0.0), 1.0) if length > 0 else 1.0
        width = near_radius + (own - near_radius) * share
        gap = math.sqrt((ax + (bx - ax) * share) ** 2 + (ay + (by - ay) * share) ** 2)
        if not is_fill:
            width *= 1.0 if is_plain else max(style.miter_limit, 1.5) * (1 + style.softness)
            gap = (
                min(gap - max(width, pixel / 2), math.sqrt(bx * bx + by * by) - own)
                if width > 0 or own > 0
                else math.inf
            )
        nearest, ax, ay, near_radius = gap if gap < nearest else nearest, bx, by, own
    if is_fill and (turns & 1 if style.evenodd else turns):
        nearest = -1.0
    elif is_fill and min(box[2] - box[0], box[3] - box[1]) < pixel:
        is_plain, nearest = False, nearest - pixel
    return signed(MISS if nearest > probe.radius else HIT if is_plain else MAYBE)
