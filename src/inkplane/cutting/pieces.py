"""A picture's items as the plain strokes, fills, images and labels that can be cut."""

from typing import Any, NamedTuple

import numpy as np

from inkplane.cutting.areas import rings_of
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.boxes import NOWHERE, grown
from inkplane.items.columns import CLIP, COS, HALO, IMAGE, LABEL, SHEAR, SOURCE, STROKE, TEXT, Items
from inkplane.items.contents import Contents
from inkplane.items.style import FLAT, MITER, ROUND, SQUARE, TINTS, Style
from inkplane.items.traits import table_of
from inkplane.jit import Matrix, Vector, kernel
from inkplane.lowering.layout import FOR_GPU, Scope
from inkplane.lowering.primitives import Primitives

X, Y, RADIUS, PLACE, TINT = range(5)  # the columns of a stroke's piece. Its place is in the item, or else NaN
ITEM_COLUMNS = "shapes", "colors", "paints", "styles", "layers", "details"
LAYER_COLUMNS = "parents", "opacities", "depths"
_DETAIL = 4  # curves are flattened for so many times the size that they are seen at


class Piece(NamedTuple):
    """A part of an item, with that item's paint."""

    shape: int  # STROKE, FILL, IMAGE or TEXT
    style: Style
    color: Array
    gradient: int  # its row of the picture's `gradients`, if its style asks for one
    rows: Array  # a stroke's: see above. A fill's rings; an image's middle; a label's position
    clip: Array | None = None  # an area outside which a stroke must not show
    sprite: Any = None  # an image's row of `sprites`, or a label's of `labels`
    source: Any = None  # and what that shows
    rim: float = 0  # the ems by which a label's halo reaches past its letters, for both alike

    @property
    def is_opaque(self) -> bool:
        """Is it the same when it is painted twice?"""
        return self.color[3] == 1 and self.style.paint == FLAT and self.style.blend <= 1

    @property
    def is_even(self) -> bool:
        """Can its paint fill an area?"""
        return not self.style.softness and self.style.paint != TINTS

    @property
    def axes(self) -> Array:
        """(2, 2): on the canvas, the top and the left side of an image, or of a label's em."""
        return _axes_of(self.sprite)


def pieces_of(
    contents: Contents, item: int, box: Bounds, pixel: float, primitives: Primitives, keeps_ends: bool = False
) -> list[Piece]:
    """Give an item that is no copy, with its curves and dashes worked out inside a box. `primitives` is for memory.

    Caps and joins that are not round are worked out too; or with `keeps_ends`, they stay in its style.
    """
    items, style = contents.items, contents.styles[contents.items.styles[item]]
    if items.shapes[item] in (IMAGE, TEXT) or not items.style_table["lowered"][items.styles[item]]:
        return [_piece(contents, item, is_original=True)]
    columns: dict[str, Any] = {name: getattr(items, name)[item : item + 1] for name in ITEM_COLUMNS}
    columns |= {name: getattr(items, name)[:1] for name in LAYER_COLUMNS}
    columns |= {
        "offsets": items.offsets[item : item + 2],
        "layers": np.zeros(1, np.int32),
        "sprites": items.sprites[:0],
        "labels": items.labels[:0],
    }
    if keeps_ends := keeps_ends and style.outlined:
        columns["style_table"] = table = items.style_table.copy()
        table["cap"] = table["join"] = ROUND
    alone = contents._replace(items=items._replace(**columns), shapes=frozenset(), sources=[], smallest=[])
    pieces = lowered_pieces(alone, box, pixel, primitives)
    ends = {"cap": style.cap, "join": style.join, "miter_limit": style.miter_limit}
    return [
        own._replace(style=own.style._replace(**ends), rows=_unclosed(own.rows)) if keeps_ends else own
        for own in pieces
    ]


def _unclosed(rows: Array) -> Array:
    """A run that comes back to its start begins and ends in its first segment, so that every corner has its join."""
    runs = []
    for run in rings_of(rows):
        middle = run[:2].mean(axis=0, keepdims=True)
        is_closed = len(run) > 3 and (run[0, :2] == run[-1, :2]).all()
        runs += [np.r_[middle, run[1:], middle] if is_closed else run, np.c_[[[np.nan, np.nan]], run[-1:, 2:]]]
    return np.concatenate([rows[:0], *runs[:-1]])


def lowered_pieces(contents: Contents, box: Bounds, pixel: float, primitives: Primitives) -> list[Piece]:
    """Give what renderers make of one item, letters included."""
    primitives.make(contents, Scope(FOR_GPU, box, _DETAIL / pixel))
    lowered = primitives.of(contents)
    pieces = [_piece(lowered, each, is_original=False) for each in range(len(lowered.items.shapes))]
    clip = next((piece.rows for piece in pieces if piece.shape == CLIP), None)  # of flat ends with colors along
    return [piece._replace(clip=clip) for piece in pieces if piece.shape != CLIP]


def reaches_of(contents: Contents) -> Array:
    """Give, for each stroke or fill, how far from its points its ink may lie."""
    items, table = contents.items, contents.items.style_table
    corners = np.maximum(np.where(table["join"] == MITER, table["miter_limit"], 1), (table["cap"] == SQUARE) * 1.415)
    widest, has_points = np.zeros(len(items.shapes)), np.diff(items.offsets) > 0
    if has_points.any():
        widest[has_points] = np.fmax.reduceat(items.radii, items.offsets[:-1][has_points]).clip(0)
    with np.errstate(over="ignore"):
        return widest * corners[items.styles]


def boxes_of(contents: Contents) -> Array:
    """Give a box around all of each item's ink, as (items, 4). It is inside out or NaN if there is none."""
    items, boxes = contents.items, np.empty((len(contents.items.shapes), 4))
    _measure(items, reaches_of(contents), boxes)
    for shape in (IMAGE, TEXT):
        if len(which := np.flatnonzero(items.shapes == shape)):
            rows, own = table_of(items, shape)[items.details[which]], np.tile([-0.5, -0.5, 0.5, 0.5], (len(which), 1))
            if shape == TEXT:
                sources: list[Any] = contents.sources
                own[:] = [
                    sources[source].boxes[label] for source, label in rows[:, [SOURCE, LABEL]].astype(int).tolist()
                ]
                own += np.outer(_rims_of(items, which), [-1, -1, 1, 1])
            with np.errstate(all="ignore"):
                quads = quads_of(own, _axes_of(rows.T).transpose(2, 0, 1), items.points[items.offsets[which]])
                half = abs(quads[:, 2:4]) + abs(quads[:, 4:])
                boxes[which] = np.c_[quads[:, :2] - half, quads[:, :2] + half]
    return boxes


def quads_of(boxes: Array, axes: Array | None = None, origin: Array | float = 0) -> Array:
    """Give boxes as *quads*, (N, 6): a middle, and half of each side as a vector.

    `axes` is (2, 2), or that for each.
    """
    sides = np.broadcast_to(np.eye(2) if axes is None else axes, (len(boxes), 2, 2))
    middle, half = boxes[:, :2] / 2 + boxes[:, 2:] / 2, boxes[:, 2:] / 2 - boxes[:, :2] / 2
    middle = origin + middle[:, :1] * sides[:, 0] + middle[:, 1:] * sides[:, 1]
    return np.ascontiguousarray(np.c_[middle, half[:, :1] * sides[:, 0], half[:, 1:] * sides[:, 1]])


def _axes_of(sprite: Array) -> Array:
    cos, sin, width, height, shear = sprite[COS : SHEAR + 1]
    return np.array([[(cos - shear * sin) * width, (sin + shear * cos) * width], [-sin * height, cos * height]])


def _rims_of(items: Items, labels: Array) -> Array:
    """A halo is an item of its own, just before its letters."""
    before = np.where(items.shapes[np.maximum(labels - 1, 0)] == TEXT, np.maximum(labels - 1, 0), labels)
    return np.maximum(items.labels[items.details[labels], HALO], items.labels[items.details[before], HALO])


def whole_piece(contents: Contents, item: int) -> Piece:
    """Give an item that is no copy as one piece, just as it is: with its style, and any control points."""
    items = contents.items
    own, style = slice(*items.offsets[item : item + 2]), contents.styles[items.styles[item]]
    rows, shape, paint = items.points[own].copy(), int(items.shapes[item]), int(items.paints[item])
    piece = Piece(shape, style, items.colors[item].copy(), paint, rows)
    if shape == STROKE:
        tints = items.tints[paint : paint + len(rows)] if style.paint == TINTS else np.empty((len(rows), 0))
        return piece._replace(rows=np.c_[rows, items.radii[own], np.arange(len(rows)), tints])
    if shape not in (IMAGE, TEXT):
        return piece
    sprite = table_of(items, shape)[items.details[item]].copy()
    rim = _rims_of(items, np.array([item]))[0] if shape == TEXT else 0
    return piece._replace(sprite=sprite, source=contents.sources[int(sprite[SOURCE])], rim=float(rim))


def _piece(contents: Contents, item: int, is_original: bool) -> Piece:
    """For an item that needs no more lowering. It keeps only those parts of its style that renderers read."""
    piece = whole_piece(contents, item)
    style = piece.style
    if piece.shape == STROKE:
        piece.rows[:, RADIUS] = piece.rows[:, RADIUS].clip(0)
        piece.rows[:, PLACE] += 0 if is_original else np.nan
    return piece._replace(
        style=Style(style.blend, style.paint, style.evenodd, seam=style.seam, softness=style.softness)
    )


@kernel
def _measure(items: Items, reaches: Vector[np.float64], boxes: Matrix[np.float64]) -> None:
    for item, reach in enumerate(reaches):
        box = NOWHERE
        for point in range(items.offsets[item], items.offsets[item + 1]):
            box = grown(box, items.points[point, 0], items.points[point, 1], reach)
        boxes[item, 0], boxes[item, 1], boxes[item, 2], boxes[item, 3] = box
