"""Drawing ranges of a picture's items apart, on nothing. Small ones are drawn side by side, many in one go.

cell   one range, and the box of pixels that is wanted of it.
sheet  what one draw fills: a single cell, or shelves of those whose ink lies wholly in their boxes.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from inkplane.cpu.renderer import CpuRenderer
from inkplane.images.mixing import Pixels
from inkplane.inputs.arguments import Array
from inkplane.items.contents import Contents
from inkplane.items.growable import with_room
from inkplane.items.view import Placement
from inkplane.surface.effects.lens import Box, Lens, area_of
from inkplane.surface.effects.ranges import Range, assembled

TRANSPARENT = bytes(4)
_SHEET = 1024  # pixels a side: it and its copy stay in the processor's last cache
_SPARE = 16  # kernels read whole vectors
_MOST_KEPT = 2**24  # pixels of memory from one frame to the next


@dataclass(slots=True)
class Cell:
    """`box` counts in pixels of `step` device pixels a side. `pixels` is set when it is drawn."""

    items: Range
    box: Box
    is_whole: bool
    step: float = 1
    pixels: Pixels | None = None

    def part(self, box: Box) -> Pixels:
        """Give its pixels in a box that lies inside its own."""
        assert self.pixels
        first = (box[1] - self.box[1]) * self.pixels.stride + box[0] - self.box[0]
        return Pixels(self.pixels.address + 4 * first, self.pixels.stride, box[2] - box[0], box[3] - box[1])


class Studio:
    """One renderer, and one block of memory, for all of a surface's effects."""

    def __init__(self, threads: int) -> None:
        self._renderer, self._spare = CpuRenderer(_SHEET, _SHEET, threads), np.empty(0, np.uint32)

    def draw_cells(
        self, contents: Contents, lens: Lens, cells: list[Cell], resolve: Callable[[Contents, Placement], Contents]
    ) -> Array:
        """Give each its pixels, premultiplied. They lie in the memory that this gives, which goes to `give_back`.

        `resolve` takes the effects out of a sheet's contents.
        """
        sheets = list(_sheets_of(cells))
        memory, at = self.borrow(sum(area_of(box) for box, _ in sheets)), 0
        for box, placed in sheets:
            ranges, width, start = [], box[2] - box[0], memory.ctypes.data + 4 * at
            for cell, x, y in placed:
                left, top, right, bottom = cell.box
                cell.pixels = Pixels(start + 4 * ((y - box[1]) * width + x - box[0]), width, right - left, bottom - top)
                ranges.append(Range(*cell.items[:3], lens.canvas_vector(x - left, y - top)))
            placement = lens.placement_of(box, placed[0][0].step)
            self.draw([(resolve(assembled(contents, ranges, self), placement), True)], placement, box, memory[at:])
            at += area_of(box)
        return memory

    def draw(
        self, parts: list[tuple[Contents, bool]], placement: Placement, box: Box, out: Array, under: bytes = TRANSPARENT
    ) -> None:
        """Draw contents, each isolated or not, over a color, and put the box's pixels at the start of `out`."""
        renderer, width, height = self._renderer, box[2] - box[0], box[3] - box[1]
        renderer.resize(width, height)
        renderer.clear(under, renderer.tiles)
        for contents, isolated in parts:
            renderer.prepare(contents, placement)
            renderer.draw(contents, renderer.tiles, isolated)
        pixels = out[: width * height].view(np.uint8).reshape(height, width, 4)
        renderer.read(pixels, False, False, range(renderer.tiles.bottom))

    def borrow(self, pixels: int) -> Array:
        """Give memory for so many, which is the caller's until it gives it back."""
        memory, self._spare = with_room(self._spare, 0, pixels + _SPARE), np.empty(0, np.uint32)
        return memory

    def give_back(self, memory: Array) -> None:
        """Take back memory from `borrow`, to lend again."""
        if len(self._spare) < len(memory) <= _MOST_KEPT:
            self._spare = memory


def _sheets_of(cells: list[Cell]) -> Iterator[tuple[Box, list[tuple[Cell, int, int]]]]:
    """Each one's box, and its cells with the places of their corners."""
    placed: list[tuple[Cell, int, int]] = []
    x = y = right = bottom = 0
    for cell in sorted(cells, key=lambda cell: cell.box[1] - cell.box[3]):
        width, height = cell.box[2] - cell.box[0], cell.box[3] - cell.box[1]
        if not cell.is_whole or cell.step > 1 or max(width, height) > _SHEET // 2 or len(cells) == 1:
            yield cell.box, [(cell, *cell.box[:2])]
            continue
        if x + width > _SHEET:
            x, y = 0, bottom
        if y + height > _SHEET:
            yield (0, 0, right, bottom), sorted(placed, key=lambda each: each[0].items)
            placed, x, y, right, bottom = [], 0, 0, 0, 0
        placed.append((cell, x, y))
        x, right, bottom = x + width, max(right, x + width), max(bottom, y + height)
    if placed:
        yield (0, 0, right, bottom), sorted(placed, key=lambda each: each[0].items)
