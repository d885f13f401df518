"""Which item is at a place. What geometry cannot decide is drawn, a few pixels around that place."""

import math
import threading
import weakref
from typing import Any

import numpy as np

from inkplane.inputs.arguments import Array, extent, finite, number
from inkplane.items.boxes import EVERYWHERE
from inkplane.items.columns import TEXT
from inkplane.items.contents import Contents
from inkplane.items.view import Placement, View
from inkplane.lowering.keeping import unit_of
from inkplane.lowering.layout import AS_OUTLINES, FOR_BOUNDS, Lettering, Scope
from inkplane.lowering.typecase import NO_LETTERING, Typecase
from inkplane.picture.numbering import numbers_of
from inkplane.picture.picture import Picture, builder_of
from inkplane.surface.access import draw_contents
from inkplane.surface.picking.excerpt import Layers, excerpt
from inkplane.surface.picking.nearby import HIT, Probe, all_near, indexes_of, topmost
from inkplane.surface.surface import Surface, check_view

_LARGEST_RADIUS = 1000
_TRIED_IN_TURN = 3  # items, after which the rest are tried by halves
_FAINTEST = 3  # levels of alpha, which an eraser's rounding may leave
_pickers: weakref.WeakKeyDictionary[Any, "_Picker"] = weakref.WeakKeyDictionary()
_lock = threading.Lock()


def pick(picture: Picture, position: Any, size: Any, view: View | None, radius: Any) -> int | None:
    """Give the item at a position, as `Picture.pick` does."""
    place, sides, reach = finite(position, "position", 2), extent(size, "size"), number(radius, "radius")
    if not 0 <= reach <= _LARGEST_RADIUS:
        raise ValueError(f"radius must be from 0 to {_LARGEST_RADIUS}, not {radius}")
    view, builder = check_view(view, sides), builder_of(picture)  # type: ignore[arg-type]
    with np.errstate(all="ignore"):
        center = view.to_canvas(place, sides)
    if not np.isfinite(center).all():
        return None
    with _lock, builder.reading() as contents:
        if builder not in _pickers or _pickers[builder].revision != contents.revision:
            _pickers[builder] = _Picker(contents, _pickers.get(builder))
        return _pickers[builder].pick(contents, View(center, view.zoom, view.angle), reach)


class _Picker:
    """For one revision of a picture."""

    def __init__(self, contents: Contents, last: "_Picker | None") -> None:
        self.revision, self._numbers, self._layers = contents.revision, numbers_of(contents), Layers(contents.items)
        self._typecase = Typecase(AS_OUTLINES)
        self._shown, self._hiding = indexes_of(contents.items, self._lettering(contents, (1.0, 0.0)), self._numbers)
        self._found = np.empty(len(self._numbers), np.int64)
        self._surface: Surface | None = last._surface if last else None

    def pick(self, contents: Contents, view: View, radius: float) -> int | None:
        """Give the topmost item within `radius` of the view's centre."""
        items, unit = contents.items, unit_of(Placement(view, (1, 1), (1, 1)))
        probe = Probe(view.center[0], view.center[1], radius / view.zoom, unit)
        wider = probe._replace(radius=(radius + 2) / view.zoom)
        hiding = self._found[: all_near(items, self._hiding, wider, self._found)].copy()
        hidden, item = self._lettering(contents, unit).hidden, len(self._numbers)

        def is_left_out(item: int) -> bool:
            is_hidden = items.shapes[item] == TEXT and hidden[items.details[item]]
            return bool(is_hidden or self._layers.is_faded_out(int(items.layers[item])))

        def first_among(near: list[int]) -> int | None:
            alphas = self._alphas(contents, view, radius, near, hiding) if near else None
            if alphas is None or alphas.max() <= _FAINTEST:
                return None
            if len(near) == 1:
                return near[0] if _holds_middle(alphas, radius) else None
            found = first_among(near[: len(near) // 2])
            return first_among(near[len(near) // 2 :]) if found is None else found

        for _ in range(_TRIED_IN_TURN):
            item, verdict = topmost(items, self._shown, probe, item)
            if item < 0:
                return None
            is_sure = (
                verdict == HIT and not (hiding > item).any() and not self._layers.cutters_of(int(items.layers[item]))
            )
            if not is_left_out(item) and (is_sure or first_among([item]) is not None):
                return int(self._numbers[item])
        near = np.sort(self._found[: all_near(items, self._shown, probe, self._found)])[::-1]
        found = first_among([each for each in near[near < item].tolist() if not is_left_out(each)])
        return None if found is None else int(self._numbers[found])

    def _lettering(self, contents: Contents, unit: tuple[float, float]) -> Lettering:
        scope = Scope(FOR_BOUNDS, EVERYWHERE, 1.0, unit)
        return self._typecase.prepare(contents, scope, None) if TEXT in contents.shapes else NO_LETTERING

    def _alphas(self, contents: Contents, view: View, radius: float, near: list[int], hiding: Array) -> Array:
        """Of the pixels around the view's centre, which is the middle of the middle one."""
        side = 2 * math.ceil(radius) + 3
        if not self._surface or self._surface.size != (side, side):
            self._surface = Surface(side, side, renderer="cpu", threads=1)
        draw_contents(self._surface, excerpt(contents, self._layers, np.array(near, np.int64), hiding), view)
        return self._surface.pixels()[..., 3]


def _holds_middle(alphas: Array, radius: float) -> bool:
    """A pixel counts if it has half the ink of the fullest near it. So edges lie true, and faint lines are found."""
    steps = np.arange(len(alphas)) - len(alphas) // 2
    inside = alphas[np.hypot(steps, steps[:, None]) <= radius + 0.25]
    return bool(inside.max() > _FAINTEST and inside.max() >= alphas.max() / 2)
