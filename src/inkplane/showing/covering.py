"""Taking from a document's items what its opaque fills and ink hide.

A fill hides all that lies beneath it. Ink hides a stroke or a word only if it covers the whole of it, and a part of a
picture only if it is a wide bar. So handwriting hides nothing. Of layer 0, the paper, only pictures can be hidden.
"""

import math
from functools import partial

import numpy as np

from inkplane.cutting import covers
from inkplane.cutting.areas import NO_AREA, Grid, near
from inkplane.cutting.erasers import are_hard, subtract_erasers
from inkplane.cutting.masks import alphas_of, bars_in
from inkplane.cutting.pieces import RADIUS, Piece, quads_of
from inkplane.cutting.remains import Remains
from inkplane.cutting.spans import CLEAR, meeting, states_of
from inkplane.cutting.splicing import changed_items, picture_of, selected
from inkplane.cutting.texels import blanked
from inkplane.inputs.arguments import Array
from inkplane.items.columns import FILL, IMAGE, STROKE, TEXT
from inkplane.items.contents import Contents
from inkplane.items.strokes import Strokes, offsets_of
from inkplane.items.style import ERASE, NORMAL, SQUARE
from inkplane.items.view import View

BAR = 8.0  # canvas units, 6 points: the width from which ink over a picture is a bar. Small print is as high
_BARS_A_PICTURE = 25  # and in a small picture, a bar is as narrow as this makes it
_PIXELS_A_BAR, LONGEST_SIDE = 16, 4096  # of the masks


def are_opaque(contents: Contents) -> Array:
    """Say for each item whether it is a stroke or a fill that lets nothing through."""
    items = contents.items
    is_normal = items.style_table["blend"][items.styles] == NORMAL
    return are_hard(contents) & is_normal & ((items.shapes == STROKE) | (items.shapes == FILL))


def opaque_masks(contents: Contents, which: Array, size: tuple[int, int], view: View) -> tuple[Array, Array]:
    """Give the pixels of a view that these items make opaque: their fills alone, and their fills and ink together."""
    items, is_opaque = contents.items, are_opaque(contents)[which]
    erases, is_fill = items.style_table["blend"][items.styles[which]] == ERASE, items.shapes[which] == FILL

    def mask(covering: Array) -> Array:
        if not covering.any():
            return np.zeros(size[::-1], bool)
        return alphas_of(picture_of(selected(contents, which[covering | erases])), size, view) == 255

    fills = mask(is_opaque & is_fill)
    return fills, mask(is_opaque) if (is_opaque & ~is_fill).any() else fills


def reach_of(width: float) -> int:
    """Give the reach for `opened` that keeps strokes of so many pixels' width, whose edges are not opaque."""
    return max(math.floor((0.85 * width - 2) / 2), 1)


def subtract_covers(remains: Remains, spared: Array, reaches: Array | None = None) -> None:
    """Cut the items, but for those flagged as `spared`, by the covers above them. Erasers must have been subtracted.

    `reaches` says how far each spared item is blurred, if any are. It goes only if all of that is covered.
    """
    items, solid = remains.contents.items, _solid_parts(remains)
    is_opaque, beneath = are_opaque(remains.contents), remains.kept & remains.is_ink & ~spared
    for item in np.flatnonzero(beneath & (items.shapes == IMAGE)).tolist():
        above = np.flatnonzero(meeting(remains.boxes[item + 1 :], remains.boxes[item : item + 1])) + item + 1
        if is_opaque[above].any():
            remains.cut(item, partial(_image_left, remains, item, above))
    which = np.flatnonzero(is_opaque & solid.kept & (items.layers > 0))
    beneath &= (items.layers > 0) & (items.shapes != IMAGE)
    blurred = np.flatnonzero(remains.kept & remains.is_ink & (reaches is not None and reaches > 0))
    if not len(which) or not (beneath[: which[-1]].any() or len(blurred)):
        return
    # In a faded layer, a cover hides only what is in that layer too.
    layers, firsts = np.unique(items.layers, return_index=True)
    floors = np.where(items.opacities[items.layers] < 1, firsts[layers.searchsorted(items.layers)], 0)
    pieces = {item: solid.pieces(item) for item in which[_are_reshaped(solid)[which]].tolist()}
    if (tree := _tree_of(solid, np.setdiff1d(which, list(pieces)), pieces, floors)) is not None:
        _drop_covered(remains, tree, np.flatnonzero(beneath[: which[-1]]))
        if reaches is not None:
            quads = quads_of(remains.boxes[blurred] + np.outer(reaches[blurred], [-1, -1, 1, 1]))
            remains.drop(blurred[covers.quads_covered(tree, quads, blurred, remains.pixel)])
    fills = which[items.shapes[which] == FILL]
    _cut_by_fills(remains, np.flatnonzero(beneath & remains.kept), fills, solid, floors)


def _solid_parts(remains: Remains) -> Remains:
    """What is still opaque after the soft erasers too. It stays as it is while `remains` is cut."""
    solid = remains.copy()
    if (remains.kept & remains.erases).any():
        solid.drop(np.flatnonzero(remains.is_ink & ~are_opaque(remains.contents)))
        subtract_erasers(solid, all_hard=True)
    return solid


def _are_reshaped(remains: Remains) -> Array:
    """For each item: is its ink other than its own points say?"""
    flags = remains.contents.items.style_table["lowered"][remains.contents.items.styles]
    flags[list(remains.changed)] = True
    return flags


def _tree_of(solid: Remains, whole: Array, pieces: dict[int, list[Piece]], floors: Array) -> covers.Covers | None:
    items = solid.contents.items
    listed = [(item, piece) for item, own in pieces.items() for piece in own if len(piece.rows)]
    own = items if len(whole) == len(items.shapes) else selected(solid.contents, whole).items
    radii = [piece.rows[:, RADIUS] if piece.shape == STROKE else np.zeros(len(piece.rows)) for _, piece in listed]
    points = np.concatenate([own.points, *[piece.rows[:, :2] for _, piece in listed]]) if listed else own.points
    lengths = np.r_[np.diff(own.offsets), [len(each) for each in radii]].astype(np.int64)
    shapes = Strokes(points, np.concatenate([own.radii, *radii]), offsets_of(lengths), NO_AREA, NO_AREA)
    is_fill = np.r_[own.shapes, [piece.shape for _, piece in listed]] == FILL
    evenodd = np.r_[own.style_table["evenodd"][own.styles], [piece.style.evenodd for _, piece in listed]]
    kinds = np.where(is_fill, np.where(evenodd, covers.EVENODD, covers.NONZERO), covers.INK)
    ranks = np.r_[whole, [item for item, _ in listed]].astype(np.int64)
    return covers.covers_of(shapes, kinds, floors[ranks], ranks) if len(ranks) else None


def _drop_covered(remains: Remains, tree: covers.Covers, beneath: Array) -> None:
    """Whole strokes, fills and words."""
    items, pixel = remains.contents.items, remains.pixel
    is_changed = np.isin(beneath, list(remains.changed))
    strokes, fills, labels = (beneath[~is_changed & (items.shapes[beneath] == each)] for each in (STROKE, FILL, TEXT))
    swell = np.where(items.style_table["cap"][items.styles[strokes]] == SQUARE, math.sqrt(2), 1)
    every = Strokes(items.points, items.radii, items.offsets, NO_AREA, NO_AREA)
    remains.drop(strokes[covers.strokes_covered(tree, every, strokes, strokes, swell, pixel)])
    remains.drop(fills[covers.quads_covered(tree, quads_of(remains.boxes[fills]), fills, pixel)])
    labels = labels[covers.may_cover(tree, remains.boxes[labels], labels)]
    for item in [*labels.tolist(), *beneath[is_changed].tolist()]:
        remains.cut(item, partial(_uncovered, tree, np.array([item]), pixel))


def _uncovered(tree: covers.Covers, rank: Array, pixel: float, piece: Piece) -> list[Piece] | None:
    if piece.shape == TEXT:
        from inkplane.cutting.words import Lettered  # only programs with text need HarfBuzz

        label = Lettered(piece)
        covered = covers.quads_covered(tree, label.quads, rank.repeat(len(label.quads)), pixel)
        return label.without(label.in_words(covered), pixel) if covered.any() else None
    if piece.shape == STROKE:
        columns = np.ascontiguousarray(piece.rows[:, :2]), np.ascontiguousarray(piece.rows[:, RADIUS])
        stroke = Strokes(*columns, np.array([0, len(piece.rows)]), NO_AREA, NO_AREA)
        return [] if covers.strokes_covered(tree, stroke, np.zeros(1, np.int64), rank, np.ones(1), pixel)[0] else None
    half = 0 if piece.shape == FILL else abs(piece.axes).sum(axis=0) / 2
    box = np.r_[np.nanmin(piece.rows, axis=0) - half, np.nanmax(piece.rows, axis=0) + half]
    return [] if covers.quads_covered(tree, quads_of(box[None]), rank, pixel)[0] else None


def _cut_by_fills(remains: Remains, beneath: Array, fills: Array, solid: Remains, floors: Array) -> None:
    areas, boxes, firsts = dict[int, Array](), remains.boxes[fills], fills.searchsorted(beneath, "right")

    def area_of(fill: int) -> Array:
        if fill not in areas:
            grid = Grid(solid.box_of(fill) or (0, 0, 1, 1))
            parts = [grid.difference(piece.rows, evenodd=piece.style.evenodd) for piece in solid.pieces(fill)]
            areas[fill] = np.concatenate([NO_AREA, *parts])
        return areas[fill]

    for item in beneath[meeting(remains.boxes[beneath], boxes, firsts)].tolist():
        if box := remains.box_of(item):
            over = fills[meeting(boxes, remains.boxes[item : item + 1]) & (fills > item) & (floors[fills] <= item)]
            hidden = np.concatenate([NO_AREA, *[near(area_of(fill), box) for fill in over.tolist()]])
            if states_of(quads_of(np.array([box])), hidden)[0] != CLEAR:
                remains.hide(item, Grid(box).difference(hidden))


def _image_left(remains: Remains, item: int, above: Array, piece: Piece) -> list[Piece] | None:
    contents, sides = remains.contents, np.hypot(*piece.axes.T)
    if not sides.min() > 0:
        return []
    bar = min(BAR, float(np.ptp(remains.boxes[item].reshape(2, 2), axis=0).max()) / _BARS_A_PICTURE)
    zoom, opacities = min(_PIXELS_A_BAR / bar, LONGEST_SIDE / sides.max()), contents.items.opacities.copy()
    size, opacities[contents.items.layers[item]] = (max(round(sides[0] * zoom), 1), max(round(sides[1] * zoom), 1)), 1
    view = View(piece.rows[0], zoom, -math.degrees(math.atan2(piece.axes[0, 1], piece.axes[0, 0])))
    fills, both = opaque_masks(changed_items(contents, opacities=opacities), above, size, view)
    return blanked(piece, fills | bars_in(both, reach_of(bar * zoom)), min(remains.pixel, 2 / zoom))
