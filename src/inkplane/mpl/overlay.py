"""The surface that one call is drawn on, and blending it into Agg's pixels."""

import math
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.picture.picture import Picture
from inkplane.surface.surface import Surface


class Window(NamedTuple):
    """The pixels that a call may change. They count down from the canvas's top, as Agg's do."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def size(self) -> tuple[int, int]:
        return max(self.right - self.left, 0), max(self.bottom - self.top, 0)


class Overlay:
    """Its rows are the window's from the bottom up."""

    def __init__(self, size: tuple[int, int], picture: Picture) -> None:
        self.picture, self.surface = picture, Surface(*size, renderer="cpu")
        self.pixels = np.empty((size[1], size[0], 4), np.uint8)


# The last overlay, since fresh memory costs as much as the drawing. It goes with its renderer.
_spare: weakref.WeakKeyDictionary[Any, Overlay] = weakref.WeakKeyDictionary()
_spare_lock = threading.Lock()
helped: weakref.WeakSet[Any] = weakref.WeakSet()  # the renderers whose present picture is partly ours


def window_of(renderer: Any, gc: Any, extra: int = 0) -> Window:
    """Give the window from the clip box, rounded as Agg does.

    For markers Agg lets one `extra` pixel through, right and below.
    """
    width, height, box = int(renderer.width), int(renderer.height), gc.get_clip_rectangle()
    if box is None or not np.any(box.extents):
        return Window(0, 0, width, height)
    x0, y0, x1, y1 = np.nan_to_num(box.extents).tolist()
    left, right = sorted(math.floor(x + 0.5) for x in (x0, x1))
    top, bottom = sorted(math.floor(height - y + 0.5) for y in (y0, y1))
    return Window(max(left, 0), max(top, 0), min(right + extra, width), min(bottom + extra, height))


@contextmanager
def overlay_on(renderer: Any, gc: Any, window: Window) -> Iterator[Overlay]:
    """Give a clear one. What the block draws on its surface is then blended into the canvas."""
    with _spare_lock:
        overlay = _spare.popitem()[1] if _spare else None
    if not overlay or overlay.surface.size != window.size:
        overlay = Overlay(window.size, overlay.picture if overlay else Picture())
    overlay.picture.clear()
    overlay.surface.clear()
    yield overlay
    blend(renderer, gc, window, overlay.surface.pixels(overlay.pixels))
    with _spare_lock:
        _spare.clear()
        _spare[renderer] = overlay


def blend(renderer: Any, gc: Any, window: Window, pixels: Array) -> None:
    """Blend into the canvas straight RGBA, from the bottom up. Agg does it, so the clip path is its own."""
    helped.add(renderer)
    clipping = renderer.new_gc()
    clipping.copy_properties(gc)
    clipping.set_alpha(None)
    renderer.draw_image(clipping, window.left, int(renderer.height) - window.bottom, pixels)
