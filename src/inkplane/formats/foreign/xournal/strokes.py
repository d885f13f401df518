"""A `stroke` element as a document's items."""

from typing import NamedTuple

import numpy as np

from inkplane.cutting.areas import Grid
from inkplane.cutting.outline import outline_of
from inkplane.document.kinds.fill import Fill
from inkplane.document.kinds.stroke import Pen
from inkplane.document.model.items import Items, of_strokes, outlined
from inkplane.document.pages import UNITS_PER_POINT
from inkplane.formats.foreign.xournal.values import HIGHLIGHTER_OPACITY, INKS, LARGEST, color_of, dash_of, numbers_in
from inkplane.inputs.arguments import Array
from inkplane.inputs.color import Rgba
from inkplane.items.strokes import Strokes, offsets_of, point_indices

_PLAIN, _HIGHLIGHTER = Pen(), Pen(blend="multiply")


class Stroke(NamedTuple):
    """A stroke as it was read, before it becomes an item."""

    points: Array  # (N, 2), in points from the top of the first page
    widths: Array  # (N,): of the segment that starts at each point; the last is unused unless N is 1
    color: Rgba
    pen: Pen


def read_stroke(attributes: dict[str, str], text: str, top: float) -> list[Stroke | Items]:
    """Give its fill if it has one, and its line, on a page that starts so many points down. Raises ValueError."""
    tool, coordinates, stated = attributes.get("tool"), numbers_in(text), numbers_in(attributes.get("width", ""))
    if not len(stated):
        raise ValueError("it has no width")
    varying = numbers_in(attributes["pressures"]) if "pressures" in attributes else stated[1:]
    points = coordinates[: len(coordinates) // 2 * 2].reshape(-1, 2) + (0, top)
    widths, cap = np.full(len(points), stated[0]), attributes.get("capStyle")
    if tool != "highlighter" and len(varying) and len(points) > 1:
        count = min(len(varying), len(points) - 1)  # as in Xournal++, too few widths shorten the stroke
        points, widths, cap = points[: count + 1], widths[: count + 1], None  # flat ends need one width
        widths[:count] = varying[:count]
    pen, dash = _HIGHLIGHTER if tool == "highlighter" else _PLAIN, dash_of(attributes.get("style", ""))
    if dash is not None or cap in ("butt", "square"):
        pen = Pen.parse(0, dash, cap if cap in ("butt", "square") else "round", pen.blend)
    rgb = color_of("white" if tool == "eraser" else attributes.get("color", ""), INKS, "black")[:3]
    filling = min(int(attributes.get("fill", "-1")), 255) / 255
    alpha = 1 if tool != "highlighter" else filling if filling >= 0 else HIGHLIGHTER_OPACITY
    stroke = Stroke(points, widths, (*rgb, alpha), pen)
    return [*(_interior(stroke, filling) if filling > 0 else ()), stroke]


def items_of(strokes: list[Stroke]) -> Items:
    """Give strokes as a document's items.

    Widths of segments become widths of points, and segments of no width become gaps.
    """
    point_lists, width_lists, colors, pens = zip(*strokes, strict=True)
    points, widths = np.concatenate(point_lists), np.concatenate(width_lists)
    lengths = np.array(list(map(len, width_lists)))
    offsets = offsets_of(lengths)
    last = np.zeros(len(points), bool)
    last[offsets[1:][lengths > 0] - 1] = True

    sound = (np.abs(points) < LARGEST).all(axis=1)
    wide = (widths > 0) & (widths < LARGEST) & sound
    leaves = wide & ~last & np.roll(sound, -1)  # a drawn segment starts at this point
    arrives = np.roll(leaves, 1)
    kept = leaves | arrives | (wide & np.repeat(lengths == 1, lengths))
    widths = np.where(arrives & ~leaves, np.roll(widths, 1), widths)

    # A point that ends one run while another follows in its stroke is written twice: the second is the gap.
    kept_so_far = offsets_of(kept)
    followed = kept_so_far[1:] < np.repeat(kept_so_far[offsets[1:]], lengths)
    copies = kept.astype(np.int64) + (kept & ~leaves & followed)
    gaps = point_indices(np.zeros_like(copies), copies) == 1
    points, widths = np.repeat(points, copies, axis=0), np.repeat(widths, copies)
    points[gaps], widths[gaps] = np.nan, 0
    geometry = points * UNITS_PER_POINT, widths * UNITS_PER_POINT, offsets_of(copies)[offsets]
    return of_strokes(Strokes(*geometry, np.array(colors, np.float32), np.zeros(len(strokes), bool)), pens)


def _interior(stroke: Stroke, opacity: float) -> list[Items]:
    points = stroke.points[(np.abs(stroke.points) < LARGEST).all(axis=1)] * UNITS_PER_POINT
    if len(points) < 3:
        return []
    rings, radius = np.r_[points, points[:1]], float(stroke.widths[0]) * UNITS_PER_POINT / 2
    if stroke.pen.blend == "multiply" and 0 < radius < LARGEST:  # a highlighter is no darker under its own line
        line = outline_of(np.c_[points, np.full(len(points), radius)], radius / 200)
        rings = Grid((*points.min(axis=0) - radius, *points.max(axis=0) + radius)).difference(rings, line)
    return [outlined(Fill(blend=stroke.pen.blend), rings, (*stroke.color[:3], opacity))] if len(rings) else []
