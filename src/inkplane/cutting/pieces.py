"""A picture's items as the plain strokes, fills and images that can be cut."""

from typing import Any, NamedTuple

import numpy as np

from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.contents import Contents
from inkplane.picture.items import CLIP, COS, HALO, LABEL, SHEAR, SOURCE, STROKE, TEXT
from inkplane.picture.lowering.layout import FOR_GPU, Scope
from inkplane.picture.lowering.primitives import Primitives
from inkplane.picture.style import FLAT, ROUND, TINTS, Style
from inkplane.picture.texture import Texture

X, Y, RADIUS, PLACE, TINT = range(5)  # the columns of a stroke's piece. Its place is in the item, or else NaN
_COLUMNS = "shapes", "colors", "paints", "styles", "details"


class Piece(NamedTuple):
    """An item's paint, on other geometry."""

    contents: Contents  # where its paint is. They may be those of a lowering, and stay true
    item: int
    shape: int  # STROKE, FILL or IMAGE
    style: Style
    rows: Array  # a stroke's: see above. A fill's rings; an image's middle
    clip: Array | None = None  # an area outside which it must not show
    texture: Texture | None = None  # in place of an image's own

    @property
    def is_opaque(self) -> bool:
        """Is it the same when it is painted twice?"""
        return self.contents.items.colors[self.item, 3] == 1 and self.style.paint == FLAT and self.style.blend <= 1

    @property
    def is_even(self) -> bool:
        """Can its paint fill an area?"""
        return not self.style.softness and self.style.paint != TINTS


class Flattener:
    """For contents with no copies, as `for_export` gives them."""

    def __init__(self, contents: Contents) -> None:
        self.contents, self.boxes = contents, boxes_of(contents)
        self._primitives: Primitives | None = None

    def pieces(self, item: int, box: Bounds, pixel: float) -> list[Piece]:
        """An item, right inside a box, with its curves, dashes, caps and letters worked out."""
        items = self.contents.items
        if items.shapes[item] != TEXT and not items.style_table["lowered"][items.styles[item]]:
            return [_piece(self.contents, item, is_original=True)]
        columns: dict[str, Any] = {name: getattr(items, name)[item : item + 1] for name in _COLUMNS}
        alone = items._replace(offsets=items.offsets[item : item + 2], layers=np.zeros(1, np.int32), **columns)
        contents, self._primitives = self.contents._replace(items=alone), self._primitives or Primitives()
        self._primitives.make(contents, Scope(FOR_GPU, box, 4 / pixel))
        lowered = self._primitives.of(contents)
        own: dict[str, Any] = {
            name: getattr(lowered.items, name).copy() for name in (*_COLUMNS, "offsets", "points", "radii", "tints")
        }
        if len(lowered.items.sprites) > len(items.sprites):  # color glyphs
            own["sprites"] = lowered.items.sprites.copy()
        lowered = lowered._replace(items=items._replace(**own))
        pieces = [_piece(lowered, each, is_original=False) for each in range(len(own["shapes"]))]
        clip = next((piece.rows for piece in pieces if piece.shape == CLIP), None)  # of flat ends with colors along
        return [piece._replace(clip=clip) for piece in pieces if piece.shape != CLIP]


def boxes_of(contents: Contents) -> Array:
    """(items, 4): each holds all of its item's ink. It is inside out or NaN if there is none."""
    items = contents.items
    boxes, has_points = np.full((len(items.shapes), 4), np.nan), np.diff(items.offsets) > 0
    starts, table = items.offsets[:-1][has_points], items.style_table
    if len(starts):
        corners = np.where((table["cap"] | table["join"]) != ROUND, np.maximum(table["miter_limit"], 1.5), 1)
        reach = (np.maximum.reduceat(items.radii, starts) * corners[items.styles[has_points]])[:, None]
        boxes[has_points] = np.c_[
            np.fmin.reduceat(items.points, starts) - reach, np.fmax.reduceat(items.points, starts) + reach
        ]
    for item in np.flatnonzero(items.shapes == TEXT).tolist():
        sprite = items.sprites[items.details[item]]
        labels: Any = contents.sources[int(sprite[SOURCE])]
        ink = np.nan_to_num(labels.boxes[int(sprite[LABEL])], posinf=0, neginf=0) + sprite[HALO] * np.r_[-1, -1, 1, 1]
        corners = ink[[[0, 1], [2, 1], [2, 3], [0, 3]]] @ axes_of(sprite) + items.points[items.offsets[item]]
        boxes[item] = *corners.min(axis=0), *corners.max(axis=0)
    return boxes


def axes_of(sprite: Array) -> Array:
    """(2, 2): on the canvas, the top and the left side of an image or of a text's em."""
    cos, sin, width, height, shear = sprite[COS : SHEAR + 1].tolist()
    return np.array([[(cos - shear * sin) * width, (sin + shear * cos) * width], [-sin * height, cos * height]])


def _piece(contents: Contents, item: int, is_original: bool) -> Piece:
    items = contents.items
    own, style = slice(*items.offsets[item : item + 2]), contents.styles[items.styles[item]]
    rows, shape = items.points[own], int(items.shapes[item])
    if shape == STROKE:
        count, first_tint = len(rows), items.paints[item]
        tints = items.tints[first_tint : first_tint + count] if style.paint == TINTS else np.empty((count, 0))
        rows = np.c_[rows, items.radii[own].clip(0), np.arange(count) if is_original else np.full(count, np.nan), tints]
    return Piece(contents, item, shape, Style(style.blend, style.paint, style.evenodd, softness=style.softness), rows)
