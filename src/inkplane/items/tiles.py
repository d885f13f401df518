"""Parts of a surface. Both renderers work in squares of the same size, so a part can be drawn on its own."""

from typing import NamedTuple

TILE = 32


class Tiles(NamedTuple):
    """A rectangle, counted in tiles."""

    left: int
    top: int
    right: int
    bottom: int


def all_tiles(width: int, height: int) -> Tiles:
    """The tiles that cover so many device pixels."""
    return Tiles(0, 0, -(-width // TILE), -(-height // TILE))
