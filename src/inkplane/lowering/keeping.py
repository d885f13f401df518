"""When a picture needs lowering, and keeping the result while it serves."""

import math
import weakref

import numpy as np

from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.boxes import EVERYWHERE, NOWHERE, holds
from inkplane.items.columns import (
    CLIP,
    FILL,
    PLANE,
    TEXT,
    Items,
)
from inkplane.items.contents import Contents
from inkplane.items.style import STANDARD_STYLES
from inkplane.items.traits import TRAITS
from inkplane.items.view import Placement, turn
from inkplane.jit import kernel
from inkplane.lowering.extents import NO_EXTENTS, Extents, extents_of
from inkplane.lowering.layout import FOR_BOUNDS, FOR_CPU, FOR_EXPORT, FOR_GPU, Scope
from inkplane.lowering.primitives import Bench, Primitives
from inkplane.lowering.stages import gather_boxes
from inkplane.lowering.thinning import Thinned, has_long_strokes
from inkplane.records import changed

_MARGIN = 0.25  # of the view on each side, so that a pan, once it has begun, goes some way before it lowers again
_MANY_POINTS = 10_000  # below it, reading them all takes some microseconds
_EXPORT_DETAIL = 4.0  # for color glyphs: 384 pixels to the inch
_UNKNOWN_TO_CPU = {shape for shape, traits in TRAITS.items() if not traits.cpu_draws}
_UNKNOWN_TO_GPU = {shape for shape, traits in TRAITS.items() if not traits.gpu_draws}


def needs_lowering(contents: Contents, purpose: int) -> bool:
    """Has the picture anything that this consumer cannot take as it is? The CPU flattens the curves of fills itself."""
    items, unknown = contents.items, _UNKNOWN_TO_CPU if purpose == FOR_CPU else _UNKNOWN_TO_GPU
    if unknown & contents.shapes or (purpose == FOR_GPU and len(items.tints)):
        return True
    if len(contents.styles) == len(STANDARD_STYLES) or not items.style_table["lowered"].any():
        return False
    return purpose != FOR_CPU or _lowers_more_than_fills(items)


@kernel
def _lowers_more_than_fills(items: Items) -> bool:
    for item, shape in enumerate(items.shapes):
        if shape != FILL and shape != CLIP and items.style_table[items.styles[item]].lowered:
            return True
    return False


class _Kept:
    """What one renderer knows of one picture."""

    def __init__(self) -> None:
        self.revision = -1  # that the rest is true of
        self.lowers = self.is_long = self.has_screen_sizes = False
        self.extents = NO_EXTENTS
        self.thinned: Thinned | None = None
        self.primitives: Primitives | None = None

    def update(self, contents: Contents, purpose: int, threads: int) -> None:
        """Learn what the picture needs, if it has changed.

        Extents cost a pass over the points, so they wait until the picture has stayed the same for a draw.
        """
        items = contents.items
        if contents.revision != self.revision:
            self.lowers, self.is_long = needs_lowering(contents, purpose), has_long_strokes(items)
            self.has_screen_sizes = self.lowers and bool(items.style_table["screen"].any())
            self.revision, self.extents = contents.revision, NO_EXTENTS
        elif self.extents is NO_EXTENTS and len(items.radii) > _MANY_POINTS and not self.is_long:
            is_read = self.lowers or (purpose == FOR_CPU and FILL in contents.shapes)
            self.extents = extents_of(items, threads) if is_read else NO_EXTENTS


class Lowering:
    """Keeps, for one renderer, the primitives of each picture that it draws, for as long as the picture lives."""

    scope: Scope  # of the last `prepare`
    extents: Extents  # of the points that it gave, if they are known

    def __init__(self, purpose: int, threads: int) -> None:
        self._purpose, self._threads = purpose, threads
        self._kept: weakref.WeakKeyDictionary[object, _Kept] = weakref.WeakKeyDictionary()
        self._benches: list[Bench] = []
        self._current: Primitives | None = None
        self._thinned: Thinned | None = None

    def prepare(self, contents: Contents, placement: Placement) -> Contents:
        """Give what to draw. It is lowered again only after a change, an octave of zoom or a long pan.

        With sizes on the screen, any zoom or turn is such a change; and with text, any move.
        """
        self._current = self._thinned = None
        kept = self._kept.get(contents.owner) or self._kept.setdefault(contents.owner, _Kept())
        kept.update(contents, self._purpose, self._threads)
        detail = _octave_above(placement.view.zoom * max(placement.scale))
        unit = unit_of(placement) if kept.has_screen_sizes else (1.0, 0.0)
        scope = self.scope = Scope(self._purpose, placement.box_in_view(), detail, unit)
        self.extents = NO_EXTENTS if kept.lowers else kept.extents
        if kept.is_long:
            thinned = kept.thinned = kept.thinned or Thinned()
            if not _serves(thinned.source, contents, scope):
                thinned.make(contents, _widened(scope))
            self._thinned, contents = thinned, thinned.of(contents)
        if kept.lowers:
            primitives = kept.primitives = kept.primitives or Primitives(benches=self._made_benches())
            if TEXT in contents.shapes:
                if not _serves(primitives.source, contents, scope) or primitives.placement != placement:
                    primitives.make(contents, scope, placement, kept.extents)
            elif not _serves(primitives.source, contents, scope):
                is_moving = _serves(primitives.source, contents, changed(scope, box=NOWHERE))
                primitives.make(contents, _widened(scope) if is_moving else scope, None, kept.extents)
            self._current, contents = primitives, primitives.of(contents)
        return contents

    def primitives(self, contents: Contents) -> Contents:
        """Give what `prepare` last gave, for contents equal to those that it was given. Nothing is lowered again."""
        contents = self._thinned.of(contents) if self._thinned else contents
        return self._current.of(contents) if self._current else contents

    def _made_benches(self) -> list[Bench]:
        self._benches = self._benches or [Bench() for _ in range(self._threads)]
        return self._benches


def for_export(contents: Contents, region: Bounds, text_form: int) -> Contents:
    """Give the contents with copies written out as fills and strokes, and all curves as cubics."""
    if not needs_lowering(contents, FOR_EXPORT):
        return contents
    primitives = Primitives(text_form)
    primitives.make(contents, Scope(FOR_EXPORT, region, _EXPORT_DETAIL))
    return primitives.of(contents)


def ink_bounds(contents: Contents, zoom: float = 1) -> Bounds | None:
    """Give the box around all but erasers and planes, cut to the boxes of the clips.

    `zoom` is for sizes on the screen.
    """
    box = layer_boxes(contents, (1 / zoom, 0.0), Primitives())[0, :4]
    left, top, right, bottom = np.nan_to_num(box).tolist()
    return (left, top, right, bottom) if box[0] <= box[2] else None


def layer_boxes(contents: Contents, unit: tuple[float, float], memory: Primitives, planes: bool = False) -> Array:
    """Give, for each layer, the box around its ink before its own effect and clip, and then the box of its clip and
    mask.

    `planes` counts those, as endless.
    """
    items, boxes = contents.items, memory.make(contents, Scope(FOR_BOUNDS, EVERYWHERE, 1.0, unit))
    if planes:
        boxes[items.layers[items.shapes == PLANE], :4] = EVERYWHERE
    gather_boxes(items, boxes)
    return boxes


def unit_of(placement: Placement) -> tuple[float, float]:
    """Give the step on the canvas of one unit to the right on the surface."""
    (cos, sin), zoom = turn(-placement.view.angle), min(max(placement.view.zoom / placement.magnified, 1e-150), 1e150)
    return cos / zoom, sin / zoom


def _octave_above(detail: float) -> float:
    return 2.0 ** math.ceil(math.log2(min(max(detail, 1e-300), 1e300)))


def _serves(source: tuple[int, Scope] | None, contents: Contents, scope: Scope) -> bool:
    """Is what was made from that revision, for that scope, good for these too?"""
    if not source or source[0] != contents.revision or source[1][2:] != scope[2:]:
        return False
    return holds(source[1].box, scope.box)


def _widened(scope: Scope) -> Scope:
    left, top, right, bottom = scope.box
    across, down = _MARGIN * (right - left), _MARGIN * (bottom - top)
    box = left - across, top - down, right + across, bottom + down
    return changed(scope, box=box if math.isfinite(across + down) else EVERYWHERE)
