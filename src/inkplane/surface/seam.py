"""All that a surface asks of a renderer."""

from typing import Protocol

from inkplane.images.texture import Texture
from inkplane.inputs.arguments import Array
from inkplane.items.contents import Contents
from inkplane.items.tiles import Tiles
from inkplane.items.view import Placement


class Renderer(Protocol):
    """Holds premultiplied pixels, transparent at first, with 16 bits where `DrawnTiles` says.

    Arguments are valid; one call at a time.
    """

    tiles: Tiles  # all of them. A *row* is a row of tiles.

    def clear(self, premultiplied: bytes, tiles: Tiles) -> None:
        """Set their pixels to these four bytes."""

    def fade(self, amount: float) -> None:
        """Take this share, and at least a 256th of a level, from every alpha, and keep the colors."""

    def prepare(self, contents: Contents, placement: Placement, rows: range | None = None) -> None:
        """Find what is in view, of some rows or all. That holds for any number of draws of equal contents."""

    def draw(self, contents: Contents, tiles: Tiles, isolated: bool = False, every: int = 1) -> None:
        """Blend over these tiles, in every nth row. If `isolated`, no eraser reaches what was there before."""

    def wait(self) -> None:
        """Wait until the work so far is done, so that it can be timed."""

    def keep(self) -> None:
        """Put aside a copy of the pixels."""

    def restore(self, rows: range) -> None:
        """Bring back these rows of that copy."""

    def snapshot(self) -> Texture:
        """Give the pixels as they are now, for a sprite."""

    def read(self, out: Array, straight: bool, swapped: bool, rows: range) -> None:
        """Fill at least these rows of a contiguous (height, width, 4) uint8 array: RGBA, or BGRA if `swapped`."""


class Screen(Protocol):
    """A native window that shows snapshots with no read-back."""

    def show(self, texture: Texture, shown: tuple[int, int], window: tuple[int, int]) -> bool:
        """Stretch it to `shown` pixels, on white, at the top left of a `window` of pixels. False if that cannot be."""

    def close(self) -> None: ...
