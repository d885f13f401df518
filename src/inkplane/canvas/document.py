"""The document: a background and a stack of layers."""

import numpy as np
from numpy.typing import ArrayLike

from inkplane.canvas.layer import Layer
from inkplane.picture.arguments import Array, Bounds, numbers
from inkplane.picture.color import Color, Rgba, one_color
from inkplane.picture.picture import Picture
from inkplane.picture.strokes import Strokes, ink_bounds, join, select, union
from inkplane.picture.view import View
from inkplane.surface.surface import finished


class Document:
    """A drawing in memory. A new one has a white background and one layer."""

    def __init__(self) -> None:
        self._layers: list[Layer] = []
        self._next_id = 0
        self.background = "white"
        self.add_layer()

    @property
    def layers(self) -> list[Layer]:
        """The layers, bottom first."""
        return list(self._layers)

    @property
    def background(self) -> Rgba:
        """The paper's color. `ip.render` and `ip.export` add it; drawing on a surface does not."""
        return self._background

    @background.setter
    def background(self, color: Color) -> None:
        self._background = one_color(color, "background")

    @property
    def bounds(self) -> Bounds | None:
        """(left, top, right, bottom) of the visible ink with its width, erasers left out; None when empty."""
        shown = [layer._strokes for layer in self._layers if layer.visible]
        return union([ink_bounds(each.points, each.widths / 2, each.offsets, ~each.erase) for each in shown])

    def add_layer(self, name: str | None = None) -> Layer:
        """Put a new layer on top."""
        self._layers.append(Layer(f"Layer {len(self._layers) + 1}" if name is None else name, self._take_ids))
        return self._layers[-1]

    def get(self, ids: ArrayLike) -> Strokes:
        """Copies of these strokes, in this order: `.points`, `.widths`, `.offsets`, `.colors`, `.erase`."""
        wanted = numbers(ids, "ids").reshape(-1)
        batches, places = [], []
        for layer in self._layers:
            present = layer.ids
            places.append(np.flatnonzero(np.isin(wanted, present)))
            batches.append(select(layer._strokes, present.searchsorted(wanted[places[-1]])))
        found = np.concatenate(places)
        if len(found) < len(wanted):
            raise ValueError(f"ids: the document has no stroke {np.delete(wanted, found)[0]}")
        return select(join(batches), found.argsort())

    def add_to(self, picture: Picture, view: View, size: tuple[int, int]) -> None:
        """Add the visible layers, without the background."""
        for layer in self._layers:
            if layer.visible:
                points, widths, offsets, colors, erase = layer._strokes
                with picture.layer(layer.opacity):
                    picture.strokes(points, offsets, width=widths, color=colors, erase=erase)

    def _repr_png_(self) -> bytes:
        size = 800, 600
        return finished(self, size, View.fit(self.bounds or (0, 0, *size), size), self.background)._repr_png_()

    def _take_ids(self, count: int) -> Array:
        self._next_id += count
        return np.arange(self._next_id - count, self._next_id, dtype=np.int64)
