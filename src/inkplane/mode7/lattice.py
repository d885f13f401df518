"""Where a map's cells lie, in map pixels, for each of Tiled's orientations."""

import math
from typing import NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array, Bounds

ORIENTATIONS = "orthogonal", "isometric", "staggered", "hexagonal"
Block = tuple[int, int, int, int]  # of cells: the first column and row, and those past the last


class Lattice(NamedTuple):
    """The size and arrangement of a map's cells."""

    size: tuple[int, int]  # of a cell
    orientation: str = "orthogonal"
    order: str = "right-down"  # in which an orthogonal map's tiles overlap
    rows: int = 0  # that an isometric map says it has, which places its first cell
    stagger_axis: int = 1  # 0 if every other column is shifted, 1 if every other row
    shifts_even: bool = False
    hex_side: int = 0

    @property
    def pitch(self) -> tuple[int, int]:
        """The least step, across and down, between the places of two cells."""
        if self.orientation == "orthogonal":
            return self.size
        across, down = (side // 2 for side in self.size)
        longer = (2 * (across, down)[self.stagger_axis] + self.hex_side) // 2
        return (max(across, 1), max(longer, 1)) if self.stagger_axis else (max(longer, 1), max(down, 1))

    def corners(self, columns: Array, rows: Array) -> tuple[Array, Array]:
        """Give the left and the top of the boxes around these cells."""
        (width, height), (across, down) = self.size, self.pitch
        if self.orientation == "orthogonal":
            return columns * width, rows * height
        if self.orientation == "isometric":
            return (columns - rows + self.rows - 1) * width // 2, (columns + rows) * height // 2
        if self.stagger_axis:
            return (2 * columns + (rows + self.shifts_even) % 2) * across, rows * down
        return columns * across, (2 * rows + (columns + self.shifts_even) % 2) * down

    def bounds(self, block: Block) -> tuple[int, int, int, int]:
        """Give the box, in map pixels, around a block of cells."""
        ends = [np.clip([low, low + 1, high - 2, high - 1], low, high - 1) for low, high in (block[::2], block[1::2])]
        lefts, tops = self.corners(*np.meshgrid(*ends))
        return int(lefts.min()), int(tops.min()), int(lefts.max()) + self.size[0], int(tops.max()) + self.size[1]

    def period(self, block: Block) -> tuple[tuple[int, int], tuple[int, int]]:
        """Give after how many columns and rows a block that repeats for ever does so, and after how many pixels across
        and down.

        A diamond is first made square, and a count that is staggered is made even, by going on with its first cells.
        """
        counts = [block[2] - block[0], block[3] - block[1]]
        if self.orientation == "isometric":
            return (max(counts), max(counts)), (max(counts) * self.size[0], max(counts) * self.size[1])
        counts[self.stagger_axis] += counts[self.stagger_axis] % 2 * (self.orientation != "orthogonal")
        xs, ys = self.corners(np.array([0, counts[0]]), np.array([0, counts[1]]))
        return (counts[0], counts[1]), (int(xs[1] - xs[0]), int(ys[1] - ys[0]))

    def block_near(self, box: Bounds) -> Block:
        """Give a block that holds every cell whose top left lies in the box, and maybe more."""
        xs, ys = np.meshgrid(box[::2], box[1::2])
        if self.orientation == "isometric":
            xs, ys = xs / self.size[0] - (self.rows - 1) / 2, ys / self.size[1]
            columns, rows = ys + xs, ys - xs
        else:
            is_shifted = self.orientation != "orthogonal"
            columns = xs / self.pitch[0] / (1 + (is_shifted and self.stagger_axis == 1))
            rows = ys / self.pitch[1] / (1 + (is_shifted and self.stagger_axis == 0))
        return math.floor(columns.min()) - 1, math.floor(rows.min()) - 1, int(columns.max()) + 2, int(rows.max()) + 2

    def cell_at(self, x: float, y: float) -> tuple[int, int]:
        """Give the column and row of the cell at a point, in map pixels. It may lie outside the map."""
        width, height = self.size
        if self.orientation == "orthogonal" or max(abs(x), abs(y)) > 2**40:
            return math.floor(x / width), math.floor(y / height)
        left, top, right, bottom = self.block_near((x - width, y - height, x, y))
        rows, columns = np.mgrid[top:bottom, left:right].reshape(2, -1)
        lefts, tops = self.corners(columns, rows)
        away = np.abs([(lefts - x) / width + 0.5, (tops - y) / height + 0.5])
        # In units that make the cell's own outline the set of points at distance 1.
        along, other = away[self.stagger_axis], away[1 - self.stagger_axis]
        flat = self.hex_side / self.size[self.stagger_axis]
        nearest = np.maximum(2 * along + 2 * other * (1 - flat), 2 * other).argmin()
        return int(columns[nearest]), int(rows[nearest])

    def overlap_order(self, lefts: Array, tops: Array) -> Array:
        """Give the indices of cells that are listed row by row, the hindmost first."""
        if self.orientation == "orthogonal" and self.order == "right-down":
            return np.arange(len(lefts))
        order = self.order if self.orientation == "orthogonal" else ""
        return np.lexsort((-lefts if "left" in order else lefts, -tops if "up" in order else tops))

    def on_map(self, x: float, y: float) -> complex:
        """Give an object's place in map pixels, as x + iy. An isometric map's file gives it along two slanting axes."""
        if self.orientation != "isometric":
            return complex(x, y)
        return complex((self.rows + (x - y) / self.size[1]) * self.size[0] / 2, (x + y) / 2)
