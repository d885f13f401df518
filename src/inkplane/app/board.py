"""What the tools work on: a document, the view of it, the brush and the selection."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from inkplane.canvas.document import Document
from inkplane.canvas.layer import Layer
from inkplane.canvas.viewport import Viewport
from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.color import Rgba, one_color
from inkplane.picture.strokes import Strokes, box_around
from inkplane.picture.view import View

LEAST_ZOOM, MOST_ZOOM, FARTHEST = 2.0**-24, 2.0**15, 2.0**32
LARGEST_BRUSH = 300


@dataclass
class Brush:
    """Sizes are in screen pixels, so that writing feels the same at any zoom."""

    color: str = "#f4f1ea"
    size: float = 4
    eraser_size: float = 28
    opacity: float = 1
    smoothing: float = 2
    pressure_curve: float = 0.7
    grid_columns: int = 4
    grid_rows: int = 4

    @property
    def rgba(self) -> Rgba:
        return *one_color(self.color)[:3], self.opacity


class Board:
    def __init__(self, document: Document, brush: Brush, size: tuple[int, int], ratio: float) -> None:
        self.document, self.brush, self.view = document, brush, View()
        self.selection: Array = np.empty(0, np.int64)
        self.selection_box: Bounds | None = None
        self._layer: Layer | None = None
        self.resize(size, ratio)

    def resize(self, size: tuple[int, int], ratio: float) -> None:
        self.size, self.ratio = size, ratio
        self.viewport = Viewport(self.document, *size, scale=ratio)

    @property
    def layer(self) -> Layer:
        """The one drawn on: the last chosen, or else the top one."""
        layers = self.document.layers or [self.document.add_layer()]
        return self._layer if self._layer is not None and self._layer in layers else layers[-1]

    @layer.setter
    def layer(self, layer: Layer) -> None:
        self._layer = layer
        self.select([])

    def on_canvas(self, points: ArrayLike) -> Array:
        return self.view.to_canvas(points, self.size)

    def on_screen(self, points: ArrayLike) -> Array:
        return self.view.to_screen(points, self.size)

    # The view.

    def look(self, center: ArrayLike, zoom: float, angle: float) -> None:
        self.view = View(np.clip(center, -FARTHEST, FARTHEST), min(max(zoom, LEAST_ZOOM), MOST_ZOOM), angle % 360)

    def pan(self, shift: ArrayLike) -> None:
        """By whole device pixels, so that the viewport can move what it has drawn."""
        whole = np.round(np.multiply(shift, self.ratio)) / self.ratio
        self.look(self.on_canvas(np.divide(self.size, 2) - whole), self.view.zoom, self.view.angle)

    def zoom_and_turn(self, about: ArrayLike, factor: float = 1, degrees: float = 0) -> None:
        """What is under the screen point `about` stays there."""
        anchor = self.on_canvas(about)
        self.look((0, 0), self.view.zoom * factor, self.view.angle + degrees)
        self.look(anchor - self.on_canvas(about), self.view.zoom, self.view.angle)

    def show_everything(self) -> None:
        bounds = self.document.bounds
        fitted = View.fit(bounds, np.multiply(self.size, 0.8)) if bounds else View()
        self.look(fitted.center, fitted.zoom, 0)

    # The selection.

    def select(self, ids: ArrayLike) -> None:
        self.selection = np.asarray(ids, np.int64)
        strokes = self.document.get(self.selection)
        self.selection_box = box_around(strokes.points, strokes.widths / 2, strokes.widths / 2)

    def delete_selection(self) -> None:
        if len(self.selection):
            self.document.delete(self.selection)
            self.select([])

    def recolor_selection(self) -> None:
        strokes = self.document.get(self.selection)
        if not strokes.erase.all():
            colors = strokes.colors[~strokes.erase]
            colors[:, :3] = self.brush.rgba[:3]
            self.document.recolor(self.selection[~strokes.erase], colors)

    def paste(self, strokes: Strokes, about: ArrayLike) -> None:
        """Centred on a screen point, and selected."""
        box = box_around(strokes.points, strokes.widths, strokes.widths)
        if box:
            points = strokes.points - np.add(box[:2], box[2:]) / 2 + self.on_canvas(about)
            self.select(
                self.layer.strokes(
                    points, strokes.offsets, width=strokes.widths, color=strokes.colors, erase=strokes.erase
                )
            )

    def undo(self, forward: bool = False) -> None:
        self.select([])
        (self.document.redo if forward else self.document.undo)()
