"""Moving an `ip.View` over the canvas."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array
from inkplane.items.view import View
from inkplane.navigation.navigator import Navigator
from inkplane.picture.fitting import fitted
from inkplane.picture.picture import Drawable


class Flat(Navigator):
    """A 2D view that is moved by hand."""

    least_zoom, most_zoom, farthest = 1e-150, 1e150, 1e300
    filled = 0.92  # the share of the surface that `show_everything` uses

    def __init__(self, parts: Sequence[Drawable]) -> None:
        self.view, self._parts = View(), parts

    def on_canvas(self, points: ArrayLike) -> Array:
        """Give the canvas points under these points of the screen."""
        return self.view.to_canvas(points, self.size)

    def on_screen(self, points: ArrayLike) -> Array:
        """Give where these canvas points lie on the screen."""
        return self.view.to_screen(points, self.size)

    def look(self, center: ArrayLike, zoom: float, angle: float) -> None:
        """Take this view, brought within the limits of zoom and place."""
        zoom = min(max(zoom, self.least_zoom), self.most_zoom)
        self.view = View(np.clip(center, -self.farthest, self.farthest), zoom, angle % 360)

    def pan(self, shift: ArrayLike) -> None:
        """Move what is seen by `shift`, rounded to device pixels so that a viewport can move what it has drawn."""
        whole = np.round(np.multiply(shift, self.ratio)) / self.ratio
        self.look(self.on_canvas(self.middle - whole), self.view.zoom, self.view.angle)

    def zoom_and_turn(self, about: ArrayLike, factor: float = 1, degrees: float = 0) -> None:
        """Zoom by `factor` and turn by `degrees`. What is under the screen point `about` stays there."""
        anchor = self.on_canvas(about)
        self.look((0, 0), self.view.zoom * factor, self.view.angle + degrees)
        self.look(anchor - self.on_canvas(about), self.view.zoom, self.view.angle)

    def show_everything(self) -> None:
        """Fit the view to all the parts, upright."""
        view = fitted(self._parts, (self.size[0] * self.filled, self.size[1] * self.filled)) or self._with_no_bounds()
        self.look(view.center, view.zoom, 0)

    def _with_no_bounds(self) -> View:
        return View(self.middle)
