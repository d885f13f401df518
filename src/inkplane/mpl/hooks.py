"""Offering the calls of Agg's renderer to inkplane first."""

import functools
import inspect
import warnings
import weakref
from collections.abc import Callable
from typing import Any

import matplotlib
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg

from inkplane.mpl import calls

_OLDEST = 3, 9
TAKERS: dict[str, Callable[..., bool]] = {
    "draw_path": calls.draw_path,
    "draw_markers": calls.draw_markers,
    "draw_path_collection": calls.draw_path_collection,
    "draw_quad_mesh": calls.draw_quad_mesh,
}
_replaced: dict[str, Any] = {}  # RendererAgg's own methods, while ours are in their place


def install() -> None:
    if _replaced:
        return
    if not _is_understood():
        _warn(matplotlib.__version__)
        return
    _replaced.update({name: getattr(RendererAgg, name) for name in ("draw_path", "_update_methods", "clear")})
    RendererAgg.draw_path = _offering_paths(RendererAgg.draw_path)  # type: ignore[method-assign]
    # A renderer keeps its other three calls as attributes. One made before now gets ours when it is next cleared.
    for name in ("_update_methods", "clear"):
        setattr(RendererAgg, name, _then_offering(_replaced[name]))


def remove() -> None:
    while _replaced:
        setattr(RendererAgg, *_replaced.popitem())


def _is_understood() -> bool:
    """Has each call just the arguments that we know, in their order? Ours have the renderer in place of `self`."""
    for name, taker in TAKERS.items():
        theirs, ours = (list(inspect.signature(call).parameters)[1:] for call in (getattr(RendererBase, name), taker))
        if theirs not in (ours, [each for each in ours if each != "hatchcolors"]):
            return False
    return matplotlib.__version_info__[:2] >= _OLDEST and hasattr(RendererAgg, "_update_methods")


@functools.cache
def _warn(version: str) -> None:
    warnings.warn(f"inkplane does not understand the calls of matplotlib {version}, so Agg draws it all", stacklevel=4)


def _offering_paths(own: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(own)
    def draw_path(renderer: RendererAgg, *arguments: Any, **keywords: Any) -> None:
        if not TAKERS["draw_path"](renderer, *arguments, **keywords):
            own(renderer, *arguments, **keywords)

    return draw_path


def _then_offering(own: Callable[[RendererAgg], None]) -> Callable[[RendererAgg], None]:
    @functools.wraps(own)
    def method(renderer: RendererAgg) -> None:
        own(renderer)
        for name in TAKERS.keys() - {"draw_path"}:
            call = getattr(renderer, name)
            if getattr(call, "__self__", None) is renderer._renderer:
                setattr(renderer, name, _Offer(TAKERS[name], renderer, call))

    return method


class _Offer:
    """Stands in for one of Agg's native calls, on one renderer."""

    def __init__(self, taker: Callable[..., bool], renderer: RendererAgg, native: Callable[..., None]) -> None:
        self._taker, self._native = taker, native
        self._renderer = weakref.ref(renderer)  # or its pixels would wait for the garbage collector

    def __call__(self, *arguments: Any, **keywords: Any) -> None:
        if not (_replaced and self._taker(self._renderer(), *arguments, **keywords)):
            self._native(*arguments, **keywords)
