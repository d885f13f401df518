"""The surface: pixels that pictures are drawn onto."""

import functools
import math
import threading
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from inkplane.files import PathLike
from inkplane.images.texture import MAX_SIDE, Texture
from inkplane.images.textured import HasTexture, texture_of, unit_of
from inkplane.inputs.arguments import Array, counting_number, extent, flag, fraction, number, numbers
from inkplane.inputs.color import Color, Rgba, one_color
from inkplane.items.columns import EFFECT
from inkplane.items.contents import Contents
from inkplane.items.target import device_scale, setting
from inkplane.items.tiles import TILE, Tiles
from inkplane.items.view import Placement, View
from inkplane.jit.machine import core_count
from inkplane.picture.picture import Drawable, Picture, builder_of
from inkplane.surface.choice import choose_renderer, open_renderer
from inkplane.surface.encode import Bundle, format_to_save, png_bundle, png_bytes, save_pixels
from inkplane.surface.rolling import RollingScan

if TYPE_CHECKING:
    from inkplane.surface.effects.resolving import Ground, Resolver

Thing = Drawable | Sequence[Drawable]


class Surface(HasTexture):
    """`width` by `height` units of pixels, transparent at first.

    `scale`, one number or (x, y), is device pixels per unit. `threads` defaults to every core, and
    never changes the result.

    `renderer` is "cpu", "gpu" or "auto".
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
        self._choice = choose_renderer(renderer)
        self._threads = None if threads is None else counting_number(threads, "threads")
        self._gathered = Picture()
        self._magnified = 1.0
        self._scan: RollingScan | None = None
        self._texture: Texture | None = None  # the last snapshot, while the pixels are unchanged
        self._flat: bytes | None = None  # every pixel, while they are known to be all the same
        self._resolver: Resolver | None = None
        self._lock = threading.RLock()
        self._open((counting_number(width, "width"), counting_number(height, "height")), check_scale(scale, "scale"))

    @property
    def size(self) -> tuple[int, int]:
        """(width, height) in units."""
        return self._size

    @property
    def renderer(self) -> str:
        """The one in use: "cpu" or "gpu"."""
        return self._choice

    def clear(self, color: Color | None = None) -> None:
        """Set every pixel to `color`, or to transparent."""
        word = _premultiplied(one_color("transparent" if color is None else color))
        with self._lock:
            self._scan = self._texture = None
            self._renderer.clear(word, self._renderer.tiles)
            self._flat = word

    def fade(self, amount: float) -> None:
        """Move every pixel the share `amount` of the way to transparent, and always a little, so that it gets there."""
        share = fraction(amount, "amount")
        with self._lock:
            if share:
                self._scan = self._texture = self._flat = None
                self._renderer.fade(share)

    def draw(
        self, thing: Thing, view: View | None = None, *, budget_ms: float | None = None, interlace: bool = False
    ) -> bool:
        """Draw a drawable, or a list of them bottom first, over what is there.

        With no view, coordinates are the surface's own. With `budget_ms`, draw at least one row of tiles and
        return False when time is up; the next such call goes on from there, over what the surface
        held before the first. Returns True once every row shows this thing and view.
        `interlace` takes alternate rows first.
        """
        if budget_ms is None:
            self._draw_whole(thing, view, isolated=False)
            return True
        if budget_ms != math.inf and number(budget_ms, "budget_ms") < 0:
            raise ValueError(f"budget_ms must not be negative, not {budget_ms!r}")
        deadline = time.perf_counter() + budget_ms / 1000
        view = check_view(view, self._size)
        with self._lock, self._reading(thing, view) as contents:
            self._scan = self._scan or RollingScan(self._renderer, self._flat, self._without_effects)
            self._flat = None
            return self._scan.advance(contents, self._placement_of(view), deadline, flag(interlace, "interlace"))

    def pixels(self, out: Array | None = None, *, format: str = "rgba") -> Array:
        """Give a (height, width, 4) uint8 copy in device pixels, written into `out` if that is given.

        `format` is straight "rgba", or "bgra_premultiplied".
        """
        if not isinstance(format, str) or format not in ("rgba", "bgra_premultiplied"):
            raise ValueError(f"format must be 'rgba' or 'bgra_premultiplied', not {format!r}")
        if out is None:
            out = np.empty(self._shape, np.uint8)
        elif not (isinstance(out, np.ndarray) and out.dtype == np.uint8 and out.shape == self._shape):
            raise ValueError(f"out must be a uint8 array of shape {self._shape}")
        elif not out.flags.writeable:
            raise ValueError("out must be writable")
        direct = out.flags.c_contiguous and out.view(np.uint32).flags.aligned
        target = np.asarray(out) if direct else np.empty(self._shape, np.uint8)
        with self._lock:
            self._renderer.read(target, format == "rgba", format != "rgba", range(self._renderer.tiles.bottom))
        if not direct:
            out[...] = target
        return out

    def save(self, path: PathLike | BinaryIO, format: str | None = None) -> None:
        """Write a PNG, or a JPEG on white, to a path or an open binary file. A failure leaves a path's old file.

        `format` is "png" or "jpeg". Without it the name decides, and an open file with no such name gets PNG.
        """
        chosen = format_to_save(path, format)
        save_pixels(self.pixels(), path, chosen)

    def _repr_png_(self) -> bytes:
        return png_bytes(self.pixels())

    def _repr_mimebundle_(self, **_: object) -> Bundle:
        return png_bundle(self.pixels(), self._size)

    def _open(self, size: tuple[int, int], scale: tuple[float, float]) -> None:
        across, down = device_size(size, scale)
        self._renderer = open_renderer(self._choice, across, down, self._threads)
        self._size, self._scale, self._shape = size, scale, (down, across, 4)
        self._flat = bytes(4)
        self._scan = self._texture = None

    def _draw_whole(self, thing: Thing, view: View | None, isolated: bool) -> None:
        view = check_view(view, self._size)
        with self._lock, self._reading(thing, view) as contents:
            self._draw_contents(contents, view, isolated)

    def _draw_contents(self, contents: Contents, view: View, isolated: bool) -> None:
        placement, flat = self._placement_of(view), self._flat
        if EFFECT in contents.shapes:
            ground = functools.cache(lambda: flat or self._renderer.snapshot())
            contents = self._without_effects(contents, placement, ground, self._renderer.tiles, isolated)
        self._scan = self._flat = None
        self._renderer.prepare(contents, placement)
        self._renderer.draw(contents, self._renderer.tiles, isolated)

    def _redraw(self, tiles: Tiles, background: Rgba, picture: Picture, view: View) -> None:
        """Give some tiles the very pixels that clearing and drawing all of them would."""
        with self._lock, self._reading(picture, view) as contents:
            placement, word = self._placement_of(view), _premultiplied(background)
            contents = self._without_effects(contents, placement, lambda: word, tiles, True)
            self._scan = self._flat = None
            self._renderer.clear(word, tiles)
            self._renderer.prepare(contents, placement)
            self._renderer.draw(contents, tiles, True)
            self._renderer.wait()

    def _without_effects(
        self, contents: Contents, placement: Placement, ground: "Ground", tiles: Tiles, isolated: bool
    ) -> Contents:
        if EFFECT not in contents.shapes:
            return contents
        from inkplane.surface.effects.resolving import Resolver  # only programs with effects need it

        self._resolver = self._resolver or Resolver(self._threads or core_count())
        right, bottom = min(tiles.right * TILE, self._shape[1]), min(tiles.bottom * TILE, self._shape[0])
        seen = tiles.left * TILE, tiles.top * TILE, right, bottom
        return self._resolver.resolve(contents, placement, seen, ground, isolated)

    def _placement_of(self, view: View) -> Placement:
        return Placement(view, self._size, self._scale, self._magnified)

    def _reading(self, thing: Thing, view: View) -> AbstractContextManager[Contents]:
        """Its contents, which are about to be drawn. Hold the lock."""
        picture = thing
        if type(picture) is not Picture:
            picture = self._gathered
            picture.clear()
            with setting(device_scale, self._scale):
                for part in parts_of(thing):
                    part.add_to(picture, view, self._size)
        self._texture = None
        return builder_of(picture).reading()


@texture_of.register
def _snapshot(surface: Surface) -> Texture:
    with surface._lock:
        surface._texture = surface._texture or surface._renderer.snapshot()
        return surface._texture


@unit_of.register
def _device_pixel(surface: Surface) -> tuple[float, float]:
    return 1 / surface._scale[0], 1 / surface._scale[1]


@functools.lru_cache(maxsize=16)
def _premultiplied(color: Rgba) -> bytes:
    return bytes(int(channel * color[3] * 255 + 0.5) for channel in (*color[:3], 1))


def check_scale(scale: ArrayLike, name: str) -> tuple[float, float]:
    """Give one positive number or two, as (across, down); or raise an error that calls it `name`."""
    factors = numbers(scale, name)
    return extent(factors if factors.ndim else (float(factors),) * 2, name)


def check_view(view: View | None, size: tuple[int, int]) -> View:
    """Give a caller's view, or for None the one in which coordinates are those of a surface of `size`."""
    if view is None:
        return View((size[0] / 2, size[1] / 2))
    if not isinstance(view, View):
        raise TypeError(f"view must be an ip.View, not {type(view).__name__}")
    return view


def device_size(size: tuple[int, int], scale: tuple[float, float]) -> tuple[int, int]:
    """Give a surface's width and height in device pixels. Raises ValueError if they are too many."""
    across, down = size[0] * scale[0], size[1] * scale[1]
    if max(across, down) >= MAX_SIDE + 0.5:
        raise ValueError(
            f"width and height must each come to at most {MAX_SIDE} pixels, not {across:.0f} by {down:.0f}"
        )
    return max(math.floor(across + 0.5), 1), max(math.floor(down + 0.5), 1)


def parts_of(thing: Thing) -> list[Drawable]:
    """Give a drawable, or a list of them, as a list. Raises TypeError for anything else."""
    parts = list(thing) if isinstance(thing, list | tuple) else [thing]
    for part in parts:
        if not callable(getattr(part, "add_to", None)):
            advice = "; use its `save`, or show it with `picture.sprites`" if isinstance(part, Surface) else ""
            wanted = "an ip.Drawable, such as a Picture or a Document, or a list of them"
            raise TypeError(f"thing must be {wanted}, not {type(part).__name__}{advice}")
    return parts  # type: ignore[return-value]
