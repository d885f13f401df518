"""The surface: pixels that pictures are drawn onto."""

import math
import threading
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from inkplane.files import PathLike
from inkplane.picture.arguments import Array, counting_number, extent, numbers
from inkplane.picture.color import Color, one_color
from inkplane.picture.picture import Drawable, Picture
from inkplane.picture.view import Placement, View
from inkplane.surface.encode import image_format, save_pixels
from inkplane.surface.seam import open_renderer

MAX_SIDE = 16384
Thing = Drawable | Sequence[Drawable]


class Surface:
    """`width` by `height` units of pixels, transparent at first.

    `scale`, one number or (x, y), is device pixels per unit. `threads` defaults to every core, and
    never changes the result.
    """

    def __init__(
        self,
        width: int,
        height: int,
        *,
        scale: ArrayLike = 1,
        renderer: str | None = None,
        threads: int | None = None,
    ) -> None:
        self._size = counting_number(width, "width"), counting_number(height, "height")
        self._scale = extent(scale if numbers(scale, "scale").ndim else (scale, scale), "scale")
        sides = [side * factor + 0.5 for side, factor in zip(self._size, self._scale, strict=True)]
        if max(sides) >= MAX_SIDE + 1:
            raise ValueError(
                f"width and height must each come to at most {MAX_SIDE} pixels, "
                f"not {sides[0] - 0.5:.0f} by {sides[1] - 0.5:.0f}"
            )
        across, down = (max(math.floor(side), 1) for side in sides)
        self._shape = down, across, 4
        self._renderer = open_renderer(
            renderer, across, down, None if threads is None else counting_number(threads, "threads")
        )
        self._own_view = View((self._size[0] / 2, self._size[1] / 2))
        self._gathered = Picture()
        self._lock = threading.RLock()

    @property
    def size(self) -> tuple[int, int]:
        """(width, height) in units."""
        return self._size

    def clear(self, color: Color | None = None) -> None:
        """Set every pixel to `color`, or to transparent."""
        red, green, blue, alpha = one_color("transparent" if color is None else color)
        with self._lock:
            self._renderer.clear(bytes(int(channel * alpha * 255 + 0.5) for channel in (red, green, blue, 1)))

    def draw(self, thing: Thing, view: View | None = None) -> bool:
        """Draw a drawable, or a list of them bottom first, over what is there.

        With no view, coordinates are the surface's own. Returns True: the picture is complete.
        """
        return self._draw(thing, view, isolated=False)

    def pixels(self, out: Array | None = None, *, format: str = "rgba") -> Array:
        """A (height, width, 4) uint8 copy in device pixels: straight "rgba", or "bgra_premultiplied"."""
        if format not in ("rgba", "bgra_premultiplied"):
            raise ValueError(f"format must be 'rgba' or 'bgra_premultiplied', not {format!r}")
        if out is None:
            out = np.empty(self._shape, np.uint8)
        elif not (isinstance(out, np.ndarray) and out.dtype == np.uint8 and out.shape == self._shape):
            raise ValueError(f"out must be a uint8 array of shape {self._shape}")
        elif not out.flags.writeable:
            raise ValueError("out must be writable")
        direct = out.flags.c_contiguous and out.ctypes.data % 4 == 0
        target = np.asarray(out) if direct else np.empty(self._shape, np.uint8)
        with self._lock:
            self._renderer.read(target, format == "rgba")
        if not direct:
            out[...] = target
        return out

    def save(self, path: PathLike) -> None:
        """Write a PNG, or a JPEG on white. A failure leaves any existing file as it was."""
        image_format(path)
        save_pixels(self.pixels(), path)

    def _draw(self, thing: Thing, view: View | None, isolated: bool) -> bool:
        if view is None:
            view = self._own_view
        elif not isinstance(view, View):
            raise TypeError(f"view must be an ip.View, not {type(view).__name__}")
        with self._lock, self._picture_of(thing, view)._items.reading() as items:
            self._renderer.draw(items, Placement(view, self._size, self._scale), isolated)
        return True

    def _picture_of(self, thing: Thing, view: View) -> Picture:
        if type(thing) is Picture:
            return thing
        self._gathered.clear()
        for part in parts_of(thing):
            part.add_to(self._gathered, view, self._size)
        return self._gathered


def parts_of(thing: Thing) -> list[Drawable]:
    parts = list(thing) if isinstance(thing, list | tuple) else [thing]
    for part in parts:
        if not callable(getattr(part, "add_to", None)):
            raise TypeError(
                f"thing must be an ip.Drawable, such as a Picture or a Document, or a list of them, "
                f"not {type(part).__name__}"
            )
    return parts  # type: ignore[return-value]
