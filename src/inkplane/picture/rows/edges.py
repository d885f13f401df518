"""Fills that get a stroke around them, or that keep their size on the screen."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array, one_or_each
from inkplane.inputs.color import Colors, color_table, copy_colors
from inkplane.items.boxes import NOWHERE, grown
from inkplane.items.columns import COPY, EDGE, FILL, OUTLINE, POSE_FIELDS, POSE_OUTLINE, STROKE, Items
from inkplane.items.contents import Contents
from inkplane.items.style import STYLE, Style
from inkplane.jit import Matrix, Vector, inlined, kernel, unsigned
from inkplane.jit.lanes import copy_rows
from inkplane.records import changed


class Edging(NamedTuple):
    """As a caller gives it: see `Picture.rects`."""

    color: Colors | None
    width: ArrayLike
    on_screen: bool = False


def edge_style(fill: Style) -> Style:
    """Give the style of the stroke around a fill in this one."""
    return Style(fill.blend, curved=fill.curved, screen=fill.screen, is_edge=True)


def edged(fills: Contents, edging: Edging) -> Contents:
    """Give the same fills, which are all in one style, with their edges.

    On the screen each is a copy of its own outline.
    """
    items, count, has_edges = fills.items, len(fills.items.shapes), edging.color is not None
    radii, colors = one_or_each(edging.width, "edge_width", count) / 2 + np.zeros(count), np.zeros((count, 4), "f4")
    if edging.color is not None:
        copy_colors(color_table(edging.color, count, "edge"), colors, "edge")
    if not ((radii >= 0) & (radii < 1e100)).all():
        raise ValueError("edge_width must be from 0 to 1e100")
    if not count:
        return fills
    style, each = changed(fills.styles[items.styles[0]], screen=edging.on_screen), 1 + has_edges + edging.on_screen
    points = len(items.radii) + (count * (each - 1) if edging.on_screen else len(items.radii) * has_edges)
    lengths, styles = (points, points, count * each + 1, *[count * each] * 6), [style, edge_style(style)]
    columns = [np.zeros((length, *old.shape[1:]), old.dtype) for length, old in zip(lengths, items, strict=False)]
    poses, table = np.zeros((count * edging.on_screen, POSE_FIELDS)), np.array([own.row(0) for own in styles], STYLE)
    out = changed(Items(*columns, *items[len(columns) :]), poses=poses, style_table=table)
    if edging.on_screen:
        _as_copies(items, radii, colors, has_edges, out)
    else:
        _with_edges(items, radii, colors, style.seam != 0, out)
    shapes = {OUTLINE, COPY} | ({EDGE} if has_edges else set()) if edging.on_screen else {FILL, STROKE}
    return changed(fills, items=out, styles=styles, shapes=frozenset(shapes))


@inlined
def put_edge(source: Items, fill: int, radius: float, out: Items, at: int) -> int:
    """Write the points of a stroke along a fill's rings from point `at` on, and give the next free one."""
    first, count = source.offsets[fill], source.offsets[fill + 1] - source.offsets[fill]
    copy_rows(out.points, at, source.points, first, count)
    for point in range(count):
        mark = source.radii[unsigned(first + point)]
        out.radii[unsigned(at + point)] = mark if mark < 0 else radius
    return at + count


@inlined
def _describe(out: Items, item: int, shape: int, end: int, color: Array, paint: int) -> None:
    out.shapes[item], out.offsets[item + 1], out.paints[item] = shape, end, paint
    out.styles[item] = shape == STROKE
    for channel in range(4):
        out.colors[item, channel] = color[channel]


@kernel
def _with_edges(items: Items, radii: Vector[np.float64], colors: Matrix[np.float32], apart: bool, out: Items) -> None:
    """With `apart`, all the edges come after all the fills, so that those stay seamless."""
    count, at = len(radii), 0
    for item in range(2 * count):
        fill, is_edge = (item % count, item >= count) if apart else (item // 2, item % 2 == 1)
        if is_edge:
            at = put_edge(items, fill, radii[fill], out, at)
            _describe(out, item, STROKE, at, colors[fill], 0)
        else:
            at = put_edge(items, fill, 0.0, out, at)
            _describe(out, item, FILL, at, items.colors[fill], items.paints[fill])


@inlined
def make_copy(items: Items, fill: int, pose: int, style: int, radius: float, color: Array) -> int:
    """Turn the last item, a fill, into an outline and a copy of it; and with a `style`, add an edge.

    Gives the next item.
    """
    first, at, box = items.offsets[fill], items.offsets[fill + 1], NOWHERE
    for point in range(first, at):
        box = grown(box, items.points[point, 0], items.points[point, 1], 0.0)
    x, y = box[0] / 2 + box[2] / 2, box[1] / 2 + box[3] / 2
    for point in range(first, at):
        items.points[point, 0], items.points[point, 1] = items.points[point, 0] - x, items.points[point, 1] - y
    items.shapes[fill], row = OUTLINE, items.poses[pose]
    row[0], row[1], row[2], row[3], row[POSE_OUTLINE] = 1, 0, 0, 1, fill
    for own in range(1 + (style > 0)):
        item, point = fill + 1 + own, at + own
        items.points[point, 0], items.points[point, 1], items.radii[point] = x, y, radius if own else 1.0
        items.shapes[item], items.offsets[item + 1], items.details[item] = EDGE if own else COPY, point + 1, pose
        items.styles[item], items.paints[item] = style if own else items.styles[fill], items.paints[fill]
        items.layers[item] = items.layers[fill]
        for channel in range(4):
            items.colors[item, channel] = color[channel] if own else items.colors[fill, channel]
    return fill + 2 + (style > 0)


@kernel
def _as_copies(
    items: Items, radii: Vector[np.float64], colors: Matrix[np.float32], has_edges: bool, out: Items
) -> None:
    item = 0
    for fill in range(len(radii)):
        _describe(
            out, item, FILL, put_edge(items, fill, 0.0, out, out.offsets[item]), items.colors[fill], items.paints[fill]
        )
        item = make_copy(out, item, fill, int(has_edges), radii[fill], colors[fill])
