"""All that a surface asks of a renderer, and the choice of one."""

import os
from typing import Protocol

from inkplane.errors import InkplaneError
from inkplane.picture.arguments import Array
from inkplane.picture.item_list import Contents
from inkplane.picture.texture import Texture
from inkplane.picture.view import Placement

RENDERERS = ("cpu", "gpu", "auto")


class Renderer(Protocol):
    """Holds premultiplied RGBA8 pixels, transparent at first. Arguments are valid; one call at a time."""

    bands: int  # the strips, top first, that can be drawn one at a time

    def clear(self, premultiplied: bytes) -> None:
        """Set every pixel to these four bytes."""

    def fade(self, amount: float) -> None:
        """Take this share, and at least one level, from every channel."""

    def prepare(self, contents: Contents, placement: Placement, band: int | None = None) -> None:
        """Find what is in view, of one band or all. That holds for any number of draws of equal contents."""

    def draw(self, contents: Contents, band: int | None = None, isolated: bool = False) -> None:
        """Blend over one band or all. If `isolated`, no eraser reaches what was there before."""

    def keep(self, band: int) -> None:
        """Put aside a copy of a band."""

    def restore(self, band: int) -> None:
        """Bring back that copy."""

    def snapshot(self) -> Texture:
        """The pixels as they are now, for a sprite."""

    def read(self, out: Array, straight: bool, swapped: bool) -> None:
        """Fill a contiguous (height, width, 4) uint8 array: RGBA, or BGRA if `swapped`."""


def check_renderer(name: str, source: str = "renderer") -> str:
    if name not in RENDERERS:
        raise ValueError(f"{source} must be 'cpu', 'gpu' or 'auto', not {name!r}")
    return name


def _default_renderer() -> str:
    return check_renderer(os.environ.get("INKPLANE_RENDERER") or "cpu", "INKPLANE_RENDERER")


def open_renderer(name: str | None, width: int, height: int, threads: int | None) -> Renderer:
    if (_default_renderer() if name is None else check_renderer(name)) == "gpu":
        raise InkplaneError("this version of inkplane has no GPU renderer; use 'cpu' or 'auto'")
    from inkplane.cpu.renderer import CpuRenderer  # Numba takes half a second to import

    return CpuRenderer(width, height, threads)


def describe_renderers() -> dict[str, str]:
    from inkplane.cpu.renderer import describe

    return {"default": _default_renderer(), "cpu": describe(), "gpu": "not in this version", "auto": "cpu"}
