"""All that a turtle screen shows and listens for, whether or not there is a window."""

import math
from typing import Any

from inkplane.inputs.arguments import Bounds
from inkplane.items.tiles import Tiles
from inkplane.items.view import View
from inkplane.picture.picture import Picture
from inkplane.surface.surface import Surface
from inkplane.turtle.drawing.colors import rgba_of
from inkplane.turtle.drawing.items import Placing, add_marks, is_under
from inkplane.turtle.drawing.marks import Cursor, Drawing
from inkplane.turtle.drawing.painter import Painter
from inkplane.turtle.events import Bindings, Calls
from inkplane.turtle.vector import Point


class Scene:
    """As a drawable it is the window's picture, widened to the whole scrolling area, from (0, 0)."""

    def __init__(self, area: tuple[int, int]) -> None:
        self.window, self.area = (1, 1), area  # in pixels
        self.scrolls = False  # the default area counts for nothing, so that a small window is saved at its own size
        self.scale: Point = 1.0, 1.0  # pixels to a turtle's unit
        self.middle: Point = 0, 0  # of the area, in pixels from the turtles' origin
        self.calls, self.listening = Calls(), False
        self.tk_bindings, self.window_settings = Bindings(), dict[str, Any]()  # made through `getcanvas()`
        self.repainted: Tiles | None = None  # by the last `paint`, unless that was the whole surface
        self._painter: Painter | None = None
        self._seen: object = None
        self.drawing = Drawing()
        self.clear()

    def clear(self) -> None:
        """Hide all marks, and forget the background and the bindings."""
        for mark in list(self.drawing.shown):
            self.drawing.hide(mark)
        self.background = "white"
        self.bindings = Bindings()
        self.cursors: dict[Cursor, Bindings] = {}  # those with any

    @property
    def bounds(self) -> Bounds:
        return 0, 0, *self.page

    @property
    def page(self) -> tuple[int, int]:
        if not self.scrolls:
            return self.window
        return max(self.window[0], math.ceil(self.area[0])), max(self.window[1], math.ceil(self.area[1]))

    def placing(self, size: tuple[int, int], scroll: tuple[int, int] = (0, 0)) -> Placing:
        """Give the map from the turtle's world to a window of this size, scrolled so far."""
        x, y = (side // 2 - round(middle) - by for side, middle, by in zip(size, self.middle, scroll, strict=True))
        return Placing(*self.scale, x, y)

    def add_to(self, picture: Picture, view: View, size: tuple[int, int]) -> None:
        if (paper := rgba_of(self.background)) != (1, 1, 1, 1):
            width, height = self.page
            picture.polygon([(0, 0), (width, 0), (width, height), (0, height)], color=paper)
        add_marks(picture, list(self.drawing.shown), self.placing(self.page))

    def has_changed(self) -> bool:
        """Does it look different since the last `mark_seen` or `paint`?"""
        return bool(self.drawing.changed) or self._seen != self._appearance()

    def has_changed_slightly(self) -> bool:
        """Has so little changed that nobody would miss a frame?"""
        return self._seen == self._appearance() and self._painter is not None and self._painter.damage.is_slight()

    def mark_seen(self) -> None:
        """Forget the changes so far without painting them. Only for a scene that is never painted."""
        self._seen = self._appearance()
        self.drawing.changed.clear()

    def paint(self, size: tuple[int, int], ratio: float, scroll: tuple[int, int] = (0, 0)) -> Surface:
        setting = self.drawing, size, ratio, self.placing(size, scroll)
        painter, self._painter = self._painter, None  # an interrupted one is not used again
        if painter is None or painter.setting != setting:
            painter = Painter(*setting)
        self.repainted = painter.paint(rgba_of(self.background))
        self._painter, self._seen = painter, self._appearance()
        return painter.surface

    def cursor_at(self, placing: Placing, x: float, y: float) -> Bindings | None:
        shown = sorted(self.drawing.shown.intersection(self.cursors), key=lambda mark: -mark.depth)
        return next((self.cursors[c] for c in shown if isinstance(c, Cursor) and is_under(c, placing, x, y)), None)

    def _appearance(self) -> object:
        return self.background, self.window, self.page, self.scale, self.middle
