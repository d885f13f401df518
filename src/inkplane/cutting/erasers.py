"""Taking from ink what the erasers above it hide.

A hard eraser is subtracted. A soft or translucent one must stay over the ink; but where, with those above it, it leaves
too little to be seen, that area is subtracted too.
"""

import math
from functools import partial

import numpy as np

from inkplane.cutting.areas import NO_AREA, Grid, area_of, near, rings_of
from inkplane.cutting.cut import TOLERANCE, cut
from inkplane.cutting.masks import alphas_of, opened, rectangles_of
from inkplane.cutting.outline import outline_of
from inkplane.cutting.pieces import RADIUS, reaches_of
from inkplane.cutting.remains import Remains
from inkplane.cutting.spans import meeting
from inkplane.cutting.splicing import picture_of, selected
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.columns import STROKE
from inkplane.items.contents import Contents
from inkplane.items.style import FLAT, TINTS
from inkplane.items.view import View

_UNSEEN = 2  # levels of 255
_PIXELS_A_RADIUS, _LONGEST_SIDE = 16, 2048  # of the mask in which faded ink is found


def are_hard(contents: Contents) -> Array:
    """Say for each item whether, were it an eraser, it would take all of the ink that it covers."""
    items, styles = contents.items, contents.items.style_table
    paints = styles["paint"][items.styles]
    is_full = paints == FLAT
    if (is_tinted := paints == TINTS).any():
        faint_so_far, firsts = np.r_[0, (items.tints[:, 3] < 1).cumsum()], items.paints[is_tinted]
        is_full[is_tinted] = faint_so_far[firsts + np.diff(items.offsets)[is_tinted]] == faint_so_far[firsts]
    return is_full & (items.colors[:, 3] == 1) & (styles["softness"] == 0)[items.styles]


def subtract_erasers(remains: Remains, all_hard: bool = False) -> None:
    """Cut the inks that are kept by the erasers that are, and drop those but for soft ones that still hide something.

    With `all_hard`, all that any eraser touches goes.
    """
    items, kept = remains.contents.items, np.flatnonzero(remains.kept & (remains.is_ink | remains.erases))
    if not remains.erases[kept].any():
        return
    areas, above, is_needed = _Areas(remains, all_hard), np.empty(0, np.int64), np.zeros(len(items.shapes), bool)
    keys = 2 * items.layers[kept].astype(np.int64) + remains.erases[kept]
    for run in reversed(np.split(kept, np.flatnonzero(np.diff(keys)) + 1)):
        around = [int(items.layers[run[0]])]  # an eraser reaches into the layers inside its own
        while around[-1]:
            around.append(int(items.parents[around[-1]]))
        above = above[np.isin(items.layers[above], around)]
        if remains.erases[run[0]]:
            above = np.r_[run, above]
            areas.note(run, above)
            continue
        close = above[meeting(remains.boxes[above], _around(remains.boxes[run]))]
        cutting, soft = close[areas.may_cut[close]], close[~areas.is_hard[close]]
        for item in run[meeting(remains.boxes[run], remains.boxes[cutting])].tolist():
            if box := remains.box_of(item):
                over = cutting[meeting(remains.boxes[cutting], np.array([box]))].tolist()
                if len(erased := np.concatenate([NO_AREA, *[near(areas.of(each), box) for each in over]])):
                    remains.cut(item, partial(cut, erased=erased, grid=Grid(box), pixel=remains.pixel_for(box)))
        is_needed[soft] |= meeting(remains.boxes[soft], remains.boxes[run[remains.kept[run]]])
    remains.drop(np.flatnonzero(remains.erases & ~is_needed))


def _around(boxes: Array) -> Array:
    return np.r_[np.fmin.reduce(boxes[:, :2]), np.fmax.reduce(boxes[:, 2:])][None]


class _Areas:
    """What each eraser takes wholly. It is worked out when it is first needed."""

    def __init__(self, remains: Remains, all_hard: bool) -> None:
        self._remains, self.is_hard = remains, are_hard(remains.contents) | all_hard
        self.may_cut, self._radii = self.is_hard.copy(), reaches_of(remains.contents)
        self._made: dict[int, Array] = {}
        self._fading: dict[int, Array] = {}  # for a soft eraser: itself, and the soft ones above that meet it

    def note(self, run: Array, above: Array) -> None:
        """Take in a run of erasers, given all those that reach the ink below it."""
        boxes, soft = self._remains.boxes, above[~self.is_hard[above]]
        for eraser in run[~self.is_hard[run]].tolist():
            others = soft[(soft >= eraser) & meeting(boxes[soft], boxes[eraser : eraser + 1])]
            if 255 * np.prod(1 - self._remains.contents.items.colors[others, 3]) < _UNSEEN + 0.5:
                self._fading[eraser], self.may_cut[eraser] = others, True

    def of(self, eraser: int) -> Array:
        if eraser not in self._made:
            make, box = self._under if self.is_hard[eraser] else self._faded, self._remains.box_of(eraser)
            self._made[eraser] = make(eraser, box) if box else NO_AREA
        return self._made[eraser]

    def _under(self, eraser: int, box: Bounds) -> Array:
        """A hair larger than it is, so that an eraser which retraces a stroke leaves no ghost of it."""
        grid, areas, tolerance = Grid(box), [], TOLERANCE * self._remains.pixel_for(box)
        for piece in self._remains.pieces(eraser):
            area = piece.rows
            if piece.shape == STROKE:
                swollen = piece.rows.copy()
                swollen[:, RADIUS] += 1.5 * tolerance * (swollen[:, RADIUS] > 0)
                area = outline_of(swollen, tolerance)
            areas += rings_of(grid.difference(area, evenodd=piece.style.evenodd))
        return area_of(areas)

    def _faded(self, eraser: int, box: Bounds) -> Array:
        sides = np.subtract(box[2:], box[:2])
        zoom = min(_PIXELS_A_RADIUS / (self._radii[eraser] or 1e-300), _LONGEST_SIDE / sides.max())
        size = math.ceil(sides[0] * zoom) or 1, math.ceil(sides[1] * zoom) or 1
        view, erasers = View(box[:2] + sides / 2, zoom), selected(self._remains.contents, self._fading[eraser])
        unseen = opened(alphas_of(picture_of(erasers, flat=True), size, view, "black") <= _UNSEEN, 1)
        return Grid(box).difference(view.to_canvas(rectangles_of(unseen), size)) if unseen.any() else NO_AREA
