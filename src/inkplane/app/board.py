"""What the tools work on: a document, the view of it, the brush and the selection."""

import math
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from inkplane.app.tools.brush import BLACK, CHALK, Brush
from inkplane.app.tools.lifting import pick
from inkplane.document.document import Document, history_of
from inkplane.document.editing import rows_of
from inkplane.document.erasure import bounds_left
from inkplane.document.layer import Layer, id_of
from inkplane.document.model.ruling import is_light
from inkplane.document.model.visibility import step_to_undo, undo_keeping_visibility
from inkplane.document.search import NO_BOXES
from inkplane.document.view.paper import color_at, nearest_rules
from inkplane.document.view.viewport import Viewport
from inkplane.inputs.arguments import Array, Bounds
from inkplane.inputs.color import Rgba
from inkplane.items.strokes import union
from inkplane.items.view import View, box_under
from inkplane.navigation.flat import Flat

_MOST_MARKS = 100  # views to go back to
_SNAP = 12  # pixels: half a square of the paper at zoom 1
_SPECK = 2  # pixels, under which a change cannot be seen


class Board(Flat):
    """Its points are on the screen, unless it says otherwise."""

    least_zoom, most_zoom, farthest = 2.0**-24, 2.0**15, 2.0**32
    filled = 0.8

    def __init__(self, document: Document, brush: Brush, size: tuple[int, int], ratio: float) -> None:
        super().__init__([document])
        self.document, self.brush = document, brush
        self.shown = document  # or else a replay of it
        self.selection: Array = np.empty(0, np.int64)
        self.selection_box: Bounds | None = None
        self.words, self.word_boxes = "", NO_BOXES  # what is selected in a PDF, and its lines on the canvas
        self.found = self.found_here = NO_BOXES  # by a search: all, and the one that it is at
        self._marks: deque[View] = deque(maxlen=_MOST_MARKS)
        self._layer: Layer | None = None
        self._paper: Rgba | None = None  # on which the pen was last known to show
        self.resize(size, ratio)

    def resize(self, size: tuple[int, int], ratio: float) -> None:
        """Take a new size in units, with `ratio` device pixels to each."""
        self.size, self.ratio = size, ratio
        self.show(self.shown)

    def show(self, document: Document) -> None:
        """Show a document in a new viewport: the board's own, or another in its place, such as a replay."""
        self.shown, self.viewport = document, Viewport(document, *self.size, scale=self.ratio)

    @property
    def pixel(self) -> float:
        """The size of one unit of the screen, in canvas units."""
        return 1 / self.view.zoom

    @property
    def box_in_view(self) -> Bounds:
        return box_under(self.view, (0, 0, *self.size), self.size)

    def bring_into_view(self, box: Bounds, enlarges: bool = True) -> None:
        """Move to a box on the canvas, unless some of it can be seen already. If it `enlarges`, a speck cannot."""
        seen, zoom = self.box_in_view, self.view.zoom
        fit, side = View.fit(box, np.multiply(self.size, self.filled)), max(box[2] - box[0], box[3] - box[1])
        if enlarges and 0 < side * zoom < _SPECK:
            self.look(fit.center, fit.zoom / 8, self.view.angle)
        elif box[0] > seen[2] or box[1] > seen[3] or box[2] < seen[0] or box[3] < seen[1]:
            self.look(fit.center, min(zoom, fit.zoom), self.view.angle)

    def centre_unless_seen(self, box: Array) -> None:
        """Put a box of the canvas in the middle, unless it is well inside the screen already."""
        corners, middle = self.on_screen(box.reshape(2, 2)), box.reshape(2, 2).mean(axis=0)
        is_inside = ((corners > np.multiply(self.size, 0.15)) & (corners < np.multiply(self.size, 0.85))).all(axis=0)
        self.look(
            np.where(is_inside & (not self.view.angle), self.view.center, middle), self.view.zoom, self.view.angle
        )

    def show_everything(self) -> None:
        """Fit the view to all the ink, and all the pages, blank ones too."""
        box = union([self.document.bounds, *[page.box for page in self.document.pages]])
        view = View.fit(box, np.multiply(self.size, self.filled)) if box else View()
        self.look(view.center, view.zoom, 0)

    def leave_a_mark(self) -> None:
        """Note the view before a jump, for `go_back`."""
        if not self._marks or self._marks[-1] != self.view:
            self._marks.append(self.view)

    def go_back(self) -> None:
        """Return to the view before the latest jump."""
        self.view = self._marks.pop() if self._marks else self.view

    # Layers.

    @property
    def layer(self) -> Layer | None:
        """The one drawn on: the last chosen, or else the top one that shows. None if the document has none."""
        layers = self.document.layers
        if self._layer in layers:
            return self._layer
        return next((layer for layer in reversed(layers) if layer.visible), layers[-1] if layers else None)

    @layer.setter
    def layer(self, layer: Layer | None) -> None:
        self._layer = layer
        self.select([])

    @property
    def obstacle(self) -> str:
        """Why nothing can be drawn in the layer in use, if that is so."""
        if (layer := self.layer) is None or (layer.visible and not layer.locked):
            return ""
        return (
            "This layer is locked. Unlock it, or choose another."
            if layer.visible
            else "This layer is hidden. Show it, or choose another."
        )

    def ensure_layer(self) -> Layer:
        """Give the layer that is drawn on. One is added to the document if there is none."""
        layer = self.layer
        self._layer = self.document.add_layer() if layer is None else layer
        return self._layer

    # Paper.

    def choose_visible_color(self, point: ArrayLike | None = None) -> None:
        """Choose a pen color that shows on the paper at a point, or in the middle.

        Chalk on white would look like a dead pen.
        """
        paper = self._paper = self.paper_at(self.middle if point is None else point)
        if np.abs(np.subtract(self.brush.rgba[:3], paper[:3])).max() < 0.15:
            self.brush.color = BLACK if is_light(paper) else CHALK

    def start_writing_at(self, point: ArrayLike) -> None:
        """Note that writing starts at a point.

        The pen stays visible as it goes to another paper, unless its color has just been chosen.
        """
        if self._paper not in (None, self.paper_at(point)):
            self.choose_visible_color(point)
        self._paper = self.paper_at(point)

    def keep_color(self) -> None:
        """Keep the brush's color on the next paper written on: the user chose it, and may mean white on white."""
        self._paper = None

    def paper_at(self, point: ArrayLike) -> Rgba:
        """Give the color of the paper at a point of the screen."""
        return color_at(history_of(self.document), self.on_canvas(point))

    def snapped(self, point: Array) -> Array:
        """Give the point moved onto the paper's rules, if snapping is on and they are near; else the same point."""
        place = self.on_canvas(point)
        nearest = nearest_rules(history_of(self.document), place)
        is_near = self.brush.snaps & (np.abs(nearest - place) <= _SNAP * self.pixel)
        return self.on_screen(np.where(is_near, nearest, place)) if is_near.any() else point

    # The selection.

    def pick(self, **query: Any) -> Array:
        """Give the ids, bottom first, of the items that show, are not locked, and pass `Document.find`."""
        ids, history = pick(self.document, self.pixel, **{"kinds": "all"} | query), history_of(self.document)
        locked = [id_of(layer) for layer in self.document.layers if layer.locked]
        return ids[~np.isin(history.table.records["layer"][rows_of(history, ids)], locked)] if locked else ids

    def select(self, ids: ArrayLike) -> None:
        """Make these items the selection. They must be in visible layers, and not be erasers."""
        history, self.selection = history_of(self.document), np.asarray(ids, np.int64)
        self.words, self.word_boxes = "", NO_BOXES
        self.selection_box = bounds_left(history, rows_of(history, self.selection)) if len(self.selection) else None

    def recover(self) -> int:
        """Bring back the latest items that can no longer be redone, and into view. Gives how many they are."""
        history, ids = history_of(self.document), self.document.recover()
        self.select([])
        if (box := history.table.box_around(rows_of(history, ids))) and math.isfinite(sum(box)):
            self.bring_into_view(box)
        return len(ids)

    def can_undo(self, forward: bool = False) -> bool:
        """Is there a step for `undo`?"""
        history = history_of(self.document)
        return history.head + 1 < len(history.steps) if forward else step_to_undo(history) > 0

    def undo(self, forward: bool = False) -> None:
        """Undo a step, or redo one if `forward`. The selection is dropped, and what changes is brought into view.

        Showing and hiding layers is never undone.
        """
        history = history_of(self.document)
        revision, pages = history.revision, set(history.layout.pages)
        self.select([])
        if forward:
            self.document.redo()
        else:
            undo_keeping_visibility(history)
        boxes = history.touched_since(revision) or [page.box for page in pages ^ set(history.layout.pages)]
        if (box := union([*boxes])) and math.isfinite(sum(box)):
            self.bring_into_view(box)
