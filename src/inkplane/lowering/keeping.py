"""When a picture needs lowering, and keeping the result while it serves."""

import math
import weakref

import numpy as np

from inkplane.inputs.arguments import Bounds
from inkplane.items.boxes import EVERYWHERE
from inkplane.items.columns import (
    CLIP,
    COPY,
    EDGE,
    TEXT,
)
from inkplane.items.contents import Contents
from inkplane.items.view import Placement, turn
from inkplane.lowering.layout import FOR_BOUNDS, FOR_CPU, FOR_EXPORT, FOR_GPU, Scope
from inkplane.lowering.primitives import Primitives
from inkplane.lowering.thinning import Thinned, has_long_strokes
from inkplane.records import changed

_MARGIN = 0.25  # of the view on each side, so that a pan goes some way before it lowers again
_EXPORT_DETAIL = 4.0  # for color glyphs: 384 pixels to the inch


def needs_lowering(contents: Contents, purpose: int) -> bool:
    items, unknown = contents.items, {EDGE, TEXT} if purpose == FOR_CPU else {COPY, EDGE, CLIP, TEXT}
    has_far_tints = purpose == FOR_GPU and len(items.tints)
    return bool(unknown & contents.shapes or items.style_table["lowered"].any() or has_far_tints)


class Lowering:
    """Keeps, for one renderer, the primitives of each picture that it draws, for as long as the picture lives."""

    def __init__(self, purpose: int, threads: int) -> None:
        self._purpose, self._threads = purpose, threads
        self._kept: weakref.WeakKeyDictionary[object, Primitives] = weakref.WeakKeyDictionary()
        self._current: Primitives | None = None
        self._long: weakref.WeakKeyDictionary[object, Thinned] = weakref.WeakKeyDictionary()
        self._thinned: Thinned | None = None

    def prepare(self, contents: Contents, placement: Placement) -> Contents:
        """What to draw. It is lowered again only after a change, an octave of zoom or a long pan.

        With sizes on the screen, any zoom or turn is such a change; and with text, any move.
        """
        self._current = self._thinned = None
        given, lowers, is_long = contents, needs_lowering(contents, self._purpose), has_long_strokes(contents.items)
        if not (lowers or is_long):
            return contents
        detail = _octave_above(placement.view.zoom * max(placement.scale))
        unit = _unit_of(placement) if contents.items.style_table["screen"].any() else (1.0, 0.0)
        scope = Scope(self._purpose, placement.box_in_view(), detail, unit)
        if is_long:
            thinned = self._long.get(contents.owner) or self._long.setdefault(contents.owner, Thinned())
            if not _serves(thinned.source, contents, scope):
                thinned.make(contents, _widened(scope))
            self._thinned, contents = thinned, thinned.of(contents)
        if lowers:
            primitives = self._kept.get(contents.owner) or self._kept.setdefault(contents.owner, Primitives())
            if TEXT in contents.shapes:
                if not _serves(primitives.source, contents, scope) or primitives.placement != placement:
                    primitives.make(contents, scope, placement)
            elif not _serves(primitives.source, contents, scope):
                primitives.make_in_parts(contents, _widened(scope), self._threads)
            self._current = primitives
        return self.primitives(given)

    def primitives(self, contents: Contents) -> Contents:
        """What `prepare` last gave, for contents equal to those that it was given. Nothing is lowered again."""
        contents = self._thinned.of(contents) if self._thinned else contents
        return self._current.of(contents) if self._current else contents


def for_export(contents: Contents, region: Bounds, text_form: int) -> Contents:
    """With copies written out as fills and strokes, and all curves as cubics."""
    if not needs_lowering(contents, FOR_EXPORT):
        return contents
    primitives = Primitives(text_form)
    primitives.make(contents, Scope(FOR_EXPORT, region, _EXPORT_DETAIL))
    return primitives.of(contents)


def ink_bounds(contents: Contents) -> Bounds | None:
    """Around all but erasers and planes, cut to the boxes of the clips."""
    box = Primitives().make(contents, Scope(FOR_BOUNDS, EVERYWHERE, 1.0))
    left, top, right, bottom = np.nan_to_num(box).tolist()
    return (left, top, right, bottom) if box[0] <= box[2] else None


def _unit_of(placement: Placement) -> tuple[float, float]:
    (cos, sin), zoom = turn(-placement.view.angle), min(max(placement.view.zoom / placement.magnified, 1e-150), 1e150)
    return cos / zoom, sin / zoom


def _octave_above(detail: float) -> float:
    return 2.0 ** math.ceil(math.log2(min(max(detail, 1e-300), 1e300)))


def _serves(source: tuple[int, Scope] | None, contents: Contents, scope: Scope) -> bool:
    """Is what was made from that revision, for that scope, good for these too?"""
    if not source or source[0] != contents.revision or source[1][2:] != scope[2:]:
        return False
    outer, inner = source[1].box, scope.box
    return outer[0] <= inner[0] and outer[1] <= inner[1] and outer[2] >= inner[2] and outer[3] >= inner[3]


def _widened(scope: Scope) -> Scope:
    left, top, right, bottom = scope.box
    across, down = _MARGIN * (right - left), _MARGIN * (bottom - top)
    box = left - across, top - down, right + across, bottom + down
    return changed(scope, box=box if math.isfinite(across + down) else EVERYWHERE)
