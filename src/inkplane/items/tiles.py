"""Parts of a surface. Both renderers work in squares of the same size, so a part can be drawn on its own."""

from typing import NamedTuple

import numpy as np

TILE = 32


class Tiles(NamedTuple):
    """A rectangle, counted in tiles."""

    left: int
    top: int
    right: int
    bottom: int


def all_tiles(width: int, height: int) -> Tiles:
    """Give the tiles that cover so many device pixels."""
    return Tiles(0, 0, -(-width // TILE), -(-height // TILE))


class DrawnTiles:
    """Which of a surface's tiles have been drawn on or faded since they were cleared.

    Only a draw over such tiles keeps 16 bits a channel, so a frame that clears and draws once does not pay for that.
    """

    def __init__(self, tiles: Tiles) -> None:
        self._flags, self._kept = np.zeros((2, tiles.bottom, tiles.right), bool)

    def clear(self, tiles: Tiles) -> None:
        """Note that these tiles have not been drawn on since they were cleared."""
        self._flags[tiles.top : tiles.bottom, tiles.left : tiles.right] = False

    def draw(self, tiles: Tiles, every: int = 1) -> bool:
        """Note a draw in every nth row of these tiles, and give whether it is over an earlier one."""
        part = self._flags[tiles.top : tiles.bottom : every, tiles.left : tiles.right]
        is_over = b"\1" in part.tobytes()
        part.fill(True)
        return is_over

    def keep(self) -> None:
        """Remember the present flags, for `restore`."""
        self._kept[:] = self._flags

    def restore(self, rows: range) -> None:
        """Give these rows of tiles the flags that `keep` remembered."""
        self._flags[rows.start : rows.stop : rows.step] = self._kept[rows.start : rows.stop : rows.step]
