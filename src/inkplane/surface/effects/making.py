"""Making the patches that stand for layers with effects: which pixels each needs, and the work on them."""

import math
from collections.abc import Callable

import numpy as np

from inkplane.images.blur import Blur, blur_all, texel_size
from inkplane.images.mixing import AS_IT_IS, MASKED, Mix, Pixels, mix_all
from inkplane.images.texture import Texture, new_texels
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.boxes import around_both, common, holds, shifted, widened
from inkplane.items.contents import Contents
from inkplane.items.effects import BLUR, MASK, REACH, SHADOW, Effect
from inkplane.items.style import ERASE
from inkplane.items.view import Placement
from inkplane.surface.effects.lens import FAR, Box, Lens, area_of, scaled, whole
from inkplane.surface.effects.ranges import Patch, Range
from inkplane.surface.effects.studio import Cell, Studio

MOST_PIXELS = 2**28  # drawn apart for one view: a gigabyte, or 129 layers that each fill 1920 by 1080
_FINELY_DRAWN = 256  # pixels of deviation, up to which ink is drawn at full size. Its margin then quadruples a screen
_WIDEST = 1e12
_UNDRAWN = Pixels(0, 0, 0, 0)
_WHITE = 1, 1, 1, 1


class Batch:
    """The layers that one draw must make. Patches get their pixels in `finish`."""

    def __init__(self, contents: Contents, lens: Lens) -> None:
        self._contents, self._lens = contents, lens
        self._cells: list[Cell] = []
        self._blurs: list[tuple[Cell, Box, Blur]] = []
        self._mixes: list[tuple[Cell, Cell, Box, int, Texture]] = []
        self._pixels, items = 0, contents.items
        self._erasers_before = np.r_[0, (items.style_table["blend"] == ERASE)[items.styles].cumsum()]

    def add(self, effect: Effect, ink: Bounds, stencil: Bounds, seen: Bounds, is_direct: bool) -> list[Patch]:
        """Give its patches, bottom first, which are right inside `seen`. Boxes are in device pixels.

        With `is_direct`, only a shadow is made, and the caller draws the layer's items over it.
        """
        patches, own = [], Range(effect.first, effect.stop, effect.layer)
        sharp = None if effect.kind == BLUR or is_direct else common(ink, seen)
        sharp = sharp and (common(sharp, stencil) if effect.kind == MASK else sharp)
        cell = None
        if effect.kind in (BLUR, SHADOW) and (blurred := self._blurred(effect, own, ink, seen)):
            patch, cell = blurred
            patches.append(patch)
        if sharp:
            box = whole(sharp)
            if not (cell and _take_in(cell, box)):
                cell = self._cell(own, box, ink)
            mask = cell
            if effect.kind == MASK:
                layer = int(self._contents.items.layers[effect.marker + 1])
                mask = self._cell(Range(effect.marker + 2, effect.first, layer), box, stencil)
            texture = _new_texture(box[2] - box[0], box[3] - box[1])
            self._mixes.append((cell, mask, box, MASKED if effect.kind == MASK else AS_IT_IS, texture))
            patches.append(Patch(effect.marker, texture, self._lens.middle_of(box), self._lens.pose_of(box)))
        return patches

    def finish(self, studio: Studio, resolve: Callable[[Contents, Placement], Contents], threads: int) -> None:
        """Draw and blur the layers that have been gathered, if there are any."""
        if not self._cells:
            return
        memory: Array = studio.draw_cells(self._contents, self._lens, self._cells, resolve)
        blur_all([Blur(cell.part(box), *blur[1:]) for cell, box, blur in self._blurs], threads)
        mix_all([Mix(cell.part(box), mask.part(box), way, out) for cell, mask, box, way, out in self._mixes], threads)
        studio.give_back(memory)

    def _cell(self, items: Range, box: Box, ink: Bounds, step: float = 1) -> Cell:
        self._pixels += area_of(box)
        if self._pixels > MOST_PIXELS:
            raise ValueError(f"the picture's layers with effects come to over {MOST_PIXELS:,} pixels in this view")
        erases = self._erasers_before[items.first] < self._erasers_before[items.stop]  # perhaps far beside its ink
        self._cells.append(cell := Cell(items, box, holds(box, ink) and not erases, step))
        return cell

    def _blurred(self, effect: Effect, own: Range, ink: Bounds, seen: Bounds) -> tuple[Patch, Cell] | None:
        deviations, offset = spread_of(effect, self._lens)
        if not (wanted := common(shifted(seen, -offset[0], -offset[1]), reach_of(ink, deviations))):
            return None
        step = 2.0 ** max(math.ceil(math.log2(max(*deviations, 1) / _FINELY_DRAWN)), 0)
        deviations, ink = (
            (deviations[0] / step, deviations[1] / step),
            widened(scaled(ink, 1 / step), step > 1, step > 1),
        )
        across, down = map(texel_size, deviations)
        left, top, right, bottom = whole(widened(scaled(wanted, 1 / step), across, down))
        size = -((left - right) // across), -((top - bottom) // down)
        box = left, top, left + size[0] * across, top + size[1] * down
        if not (source := common(reach_of(box, deviations), ink)):
            return None
        cell, texture = self._cell(own, whole(source), ink, step), _new_texture(*size)
        self._blurs.append(
            (
                cell,
                cell.box,
                Blur(_UNDRAWN, (left - cell.box[0], top - cell.box[1]), deviations, effect.kind == SHADOW, texture),
            )
        )
        place, color = shifted(scaled(box, step), *offset), effect.color if effect.kind == SHADOW else _WHITE
        return Patch(effect.marker, texture, self._lens.middle_of(place), self._lens.pose_of(place), color), cell


def spread_of(effect: Effect, lens: Lens) -> tuple[tuple[float, float], tuple[float, float]]:
    """Give its deviations across and down, and its offset, in device pixels."""
    x, y = lens.device_vector(*effect.offset)
    offset = (x, y) if abs(x) + abs(y) < FAR else (FAR, FAR)
    return (min(effect.deviation * lens.zooms[0], _WIDEST), min(effect.deviation * lens.zooms[1], _WIDEST)), offset


def reach_of(box: Bounds, deviations: tuple[float, float]) -> Bounds:
    """Give all that a blur of it touches."""
    return widened(box, REACH * deviations[0], REACH * deviations[1])


def _take_in(cell: Cell, box: Box) -> bool:
    """Grow a cell to hold a box too, if that is less work than another.

    Nested shadows would else double at each level.
    """
    both = whole(around_both(cell.box, box))
    if cell.step > 1 or area_of(both) > 2 * (area_of(cell.box) + area_of(box)):
        return False
    cell.box = both
    return True


def _new_texture(width: int, height: int) -> Texture:
    return Texture(new_texels(width, height, blank=False), (width, height))
