"""Keeping a surface up to date as the view moves, without making the hand wait."""

import time
from typing import TYPE_CHECKING

from inkplane.inputs.color import Rgba
from inkplane.items.view import View
from inkplane.picture.picture import Picture
from inkplane.surface.access import show_only
from inkplane.surface.surface import Surface, Thing

if TYPE_CHECKING:
    from inkplane.document.document import Document

_BUDGET_MS = 20
_SLOW = 0.08  # seconds for a draw, past which a drag would stutter
_PAUSE = 0.2  # seconds without a move, after which a slow thing is drawn again


class Painter:
    """While a slow thing moves, its last pixels are stretched in its place, over the widest that it has had."""

    def __init__(self, thing: Thing, size: tuple[int, int], ratio: float, paper: Rgba) -> None:
        self.surface = Surface(*size, scale=ratio)
        self._thing, self._paper = thing, paper
        self._stand_ins: list[tuple[View, Picture]] = []
        self._view: View | None = None
        self._moved = 0.0

    def update(self, view: View | None) -> bool:
        """Show the thing through `view`, which is None for a camera. False asks to be called again soon."""
        start = time.perf_counter()
        if self._stand_ins and view and (view != self._view or start - self._moved < _PAUSE):
            if view != self._view:
                self._view, self._moved = view, start
                show_only(self.surface, [picture for _, picture in self._stand_ins], view, self._paper)
            return False
        self._view = view
        show_only(self.surface, self._thing, view, self._paper)
        slow = time.perf_counter() - start > _SLOW
        self._stand_ins = self._kept(view) if slow and view and 1e-100 < view.zoom < 1e100 else []
        return True

    def _kept(self, view: View) -> list[tuple[View, Picture]]:
        picture = Picture()
        picture.sprites(self.surface, [view.center], angle=-view.angle, scale=1 / view.zoom)
        return [each for each in self._stand_ins[:1] if each[0].zoom < view.zoom] + [(view, picture)]


class DocumentPainter:
    """As the paint app does it: roughly at once, and then piece by piece."""

    def __init__(self, document: "Document", size: tuple[int, int], ratio: float, paper: Rgba) -> None:
        from inkplane.document.view.viewport import Viewport  # it loads SQLite

        self._viewport = Viewport(document, *size, scale=ratio, background=paper)
        self.surface = self._viewport.surface

    def update(self, view: View | None) -> bool:
        assert view
        return self._viewport.update(view, _BUDGET_MS)
