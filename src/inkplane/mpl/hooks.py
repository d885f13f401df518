"""Offering the calls of Agg's renderer to inkplane first."""

import functools
import inspect
import warnings
import weakref
from collections.abc import Callable
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.image import _ImageBase

from inkplane.mpl import calls, images, saving
from inkplane.mpl.overlay import helped
from inkplane.mpl.runs import SHARED_STATE, Run

_OLDEST = 3, 9
_OFFERED = "draw_markers", "draw_path_collection", "draw_quad_mesh", "draw_gouraud_triangles"
_AFTER_RUNS = "draw_image", "copy_from_bbox"
TAKERS: dict[str, Callable[..., bool]] = {name: getattr(calls, name) for name in ("draw_path", "draw_run", *_OFFERED)}
_replaced: dict[tuple[type, str], Any] = {}  # matplotlib's own attributes, or None, while ours are in their place


def install() -> None:
    """Put our methods in the place of matplotlib's, unless they are there, or its version is not understood."""
    if _replaced:
        return
    if not _is_understood():
        _warn(matplotlib.__version__)
        return
    for owner, name, hook in (
        (RendererAgg, "draw_path", _draw_path),
        (RendererAgg, "open_group", _open_group),
        (RendererAgg, "close_group", _close_group),
        (RendererAgg, "_update_methods", _update_methods),
        (RendererAgg, "clear", _clear),
        (FigureCanvasAgg, "_print_pil", _print_pil),
        (_ImageBase, "_make_image", _make_image),
    ):
        _replaced[owner, name] = vars(owner).get(name)
        setattr(owner, name, _hooked(getattr(owner, name), hook))
    _replaced[RendererAgg, "_renderer"] = None
    RendererAgg._renderer = property(_native_of, _set_native)


def remove() -> None:
    """Give matplotlib its own methods back."""
    while _replaced:
        (owner, name), own = _replaced.popitem()
        setattr(owner, name, own) if own else delattr(owner, name)


def _is_understood() -> bool:
    """Has each call just the arguments that we know, in their order? Ours have the renderer in place of `self`."""
    for name in ("draw_path", *_OFFERED):
        theirs, ours = (
            list(inspect.signature(call).parameters)[1:] for call in (getattr(RendererBase, name), TAKERS[name])
        )
        if theirs not in (ours, [each for each in ours if each != "hatchcolors"]):
            return False
    needed: list[tuple[object, str]] = [(GraphicsContextBase(), name) for name in SHARED_STATE]
    needed += (RendererAgg, "_update_methods"), (FigureCanvasAgg, "_print_pil"), (_ImageBase, "_make_image")
    return matplotlib.__version_info__[:2] >= _OLDEST and all(hasattr(*each) for each in needed)


@functools.cache
def _warn(version: str) -> None:
    warnings.warn(f"inkplane does not understand the calls of matplotlib {version}, so Agg draws it all", stacklevel=4)


def _hooked(own: Callable[..., Any], hook: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(own)
    def method(*arguments: Any, **keywords: Any) -> Any:
        return hook(own, *arguments, **keywords)

    return method


def _run_of(renderer: Any) -> Run:
    return vars(renderer).get("_inkplane_run") or vars(renderer).setdefault("_inkplane_run", Run())


def _end_run(renderer: Any) -> None:
    if (waiting := _run_of(renderer).take()) and not (len(waiting) > 1 and TAKERS["draw_run"](renderer, waiting)):
        for call in waiting:
            if not TAKERS["draw_path"](renderer, *call):
                _replaced[RendererAgg, "draw_path"](renderer, *call)


def _native_of(renderer: Any) -> Any:
    """Text, filters and whoever reads the pixels all come this way."""
    _end_run(renderer)
    return vars(renderer)["_renderer"]


def _set_native(renderer: Any, native: Any) -> None:
    _end_run(renderer)
    vars(renderer)["_renderer"] = native


def _draw_path(own: Any, renderer: Any, gc: Any, path: Any, transform: Any, rgbFace: Any = None) -> None:
    run = _run_of(renderer)
    may_wait = run.depth and calls.may_wait(renderer, gc, path, transform)
    if not (may_wait and run.admits(gc, rgbFace)):
        _end_run(renderer)
    if may_wait:
        run.add(gc, path, transform, rgbFace)
    elif not TAKERS["draw_path"](renderer, gc, path, transform, rgbFace):
        own(renderer, gc, path, transform, rgbFace)


def _open_group(own: Any, renderer: Any, *arguments: Any, **keywords: Any) -> None:
    _run_of(renderer).depth += 1
    own(renderer, *arguments, **keywords)


def _close_group(own: Any, renderer: Any, *arguments: Any, **keywords: Any) -> None:
    run = _run_of(renderer)
    run.depth = max(run.depth - 1, 0)
    if not run.depth:
        _end_run(renderer)
    own(renderer, *arguments, **keywords)


def _clear(own: Any, renderer: Any) -> None:
    vars(renderer).pop("_inkplane_run", None)  # which a draw that failed may have left open
    helped.discard(renderer)
    _update_methods(own, renderer)  # so that a renderer made before `install` gets our calls too


def _update_methods(own: Any, renderer: Any) -> None:
    """A renderer keeps Agg's native calls as attributes."""
    own(renderer)
    for name in (*_OFFERED, *_AFTER_RUNS):
        call = getattr(renderer, name)
        if getattr(call, "__self__", None) is renderer._renderer:
            setattr(renderer, name, _Offer(TAKERS.get(name), renderer, call))


class _Offer:
    """Stands in for one of Agg's native calls, on one renderer."""

    def __init__(self, taker: Callable[..., bool] | None, renderer: RendererAgg, native: Callable[..., Any]) -> None:
        self._taker, self._native = taker, native
        self._renderer = weakref.ref(renderer)  # or its pixels would wait for the garbage collector

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if _replaced and (renderer := self._renderer()):
            _end_run(renderer)
            if self._taker and self._taker(renderer, *arguments, **keywords):
                return None
        return self._native(*arguments, **keywords)


def _make_image(own: Any, image: Any, data: Any, *placing: Any, **options: Any) -> Any:
    renderer = getattr(getattr(image.figure, "canvas", None), "renderer", None)
    if isinstance(renderer, RendererAgg) and np.prod(np.shape(data)[:2]) >= images.FEWEST_TEXELS and len(placing) < 5:
        if made := images.shrunk(own, image, data, *placing, **options):
            helped.add(renderer)
            return made
        calls.leave("an image", "only one that is upright, shrunk, and smoothed in the default way is taken")
    return own(image, data, *placing, **options)


def _print_pil(own: Any, canvas: Any, filename_or_obj: Any, fmt: str, pil_kwargs: Any, metadata: Any = None) -> None:
    if fmt != "png" or pil_kwargs:
        own(canvas, filename_or_obj, fmt, pil_kwargs, metadata)
        return
    FigureCanvasAgg.draw(canvas)  # type: ignore[no-untyped-call]
    pixels, dpi = canvas.buffer_rgba(), canvas.figure.dpi
    if canvas.renderer in helped:
        saving.save_png(np.asarray(pixels), filename_or_obj, dpi, metadata)
    else:
        matplotlib.image.imsave(filename_or_obj, pixels, format=fmt, origin="upper", dpi=dpi, metadata=metadata)
