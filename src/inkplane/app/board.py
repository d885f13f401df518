"""What the tools work on: a document, the view of it, the brush and the selection."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from inkplane.app.lifting import lift
from inkplane.canvas.document import Document
from inkplane.canvas.layer import Layer
from inkplane.canvas.viewport import Viewport
from inkplane.navigation.flat import Flat
from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.color import Rgba, one_color
from inkplane.picture.strokes import Strokes, box_around, no_strokes
from inkplane.picture.view import View

LARGEST_BRUSH = 300
CHALK, BLACK = "#f4f1ea", "#16181d"


@dataclass
class Brush:
    """Sizes are in screen pixels, so that writing feels the same at any zoom."""

    color: str = CHALK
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


class Board(Flat):
    least_zoom, most_zoom, farthest = 2.0**-24, 2.0**15, 2.0**32
    filled = 0.8

    def __init__(self, document: Document, brush: Brush, size: tuple[int, int], ratio: float) -> None:
        super().__init__([document])
        self.document, self.brush = document, brush
        self.selection: Array = np.empty(0, np.int64)
        self.lifted = no_strokes()  # what shows of the selection
        self.selection_box: Bounds | None = None
        self._layer: Layer | None = None
        self.resize(size, ratio)

    def resize(self, size: tuple[int, int], ratio: float) -> None:
        self.size, self.ratio = size, ratio
        self.viewport = Viewport(self.document, *size, scale=ratio)

    @property
    def layer(self) -> Layer:
        """The one drawn on: the last chosen, or else the top one that shows."""
        layers = self.document.layers or [self.document.add_layer()]
        if self._layer is None or self._layer not in layers:
            self._layer = next((layer for layer in reversed(layers) if layer.visible), layers[-1])
        return self._layer

    @layer.setter
    def layer(self, layer: Layer) -> None:
        self._layer = layer
        self.select([])

    def choose_visible_color(self) -> None:
        """Chalk on white paper would look like a dead pen."""
        paper = self.document.background[:3]
        if np.abs(np.subtract(self.brush.rgba[:3], paper)).max() < 0.15:
            self.brush.color = BLACK if sum(paper) > 1.5 else CHALK

    def _with_no_bounds(self) -> View:
        return View()

    # The selection.

    def select(self, ids: ArrayLike) -> None:
        ids = np.asarray(ids, np.int64)
        self.selection, self.lifted = lift(self.document, self.layer, ids) if len(ids) else (ids, no_strokes())
        self.selection_box = box_around(self.lifted.points, self.lifted.widths / 2, self.lifted.widths / 2)

    def put_down(self, strokes: Strokes) -> None:
        """On top of the layer, where no earlier eraser reaches, and selected."""
        self.select(self.layer.strokes(strokes.points, strokes.offsets, width=strokes.widths, color=strokes.colors))

    def delete_selection(self) -> None:
        if len(self.selection):
            self.document.delete(self.selection)
            self.select([])

    def recolor_selection(self) -> None:
        colors = self.lifted.colors.copy()
        colors[:, :3] = self.brush.rgba[:3]
        self.document.recolor(self.selection, colors)
        self.select(self.selection)

    def paste(self, strokes: Strokes, about: ArrayLike) -> None:
        """Centred on a screen point."""
        if box := box_around(strokes.points, strokes.widths, strokes.widths):
            self.put_down(
                strokes._replace(points=strokes.points - np.add(box[:2], box[2:]) / 2 + self.on_canvas(about))
            )

    def undo(self, forward: bool = False) -> None:
        self.select([])
        (self.document.redo if forward else self.document.undo)()
