"""The view that shows all of some drawables, also where their sizes are in screen units."""

from collections.abc import Sequence

from inkplane.inputs.arguments import Bounds
from inkplane.items.strokes import union
from inkplane.items.view import View
from inkplane.lowering.keeping import ink_bounds
from inkplane.picture.picture import Drawable, Picture, builder_of

_NO_SIZE = 1e100  # a zoom at which screen sizes take no room on the canvas
_ROUNDS = 3  # each leaves of the error the share of the surface that screen sizes take


def has_screen_sizes(part: Drawable) -> bool:
    """Is it a picture in which some widths or sizes are in screen units?"""
    if not isinstance(part, Picture):
        return False
    with builder_of(part).reading() as contents:
        return any(style.screen for style in contents.styles)


def bounds_at(parts: Sequence[Drawable], zoom: float) -> Bounds | None:
    """Give the box around the parts that have bounds, as they are seen at this zoom."""
    return union([_bounds_of(part, zoom) for part in parts])


def fitted(parts: Sequence[Drawable], size: tuple[float, float]) -> View | None:
    """Give the closest upright view of them all on a surface of `size`; None if none has bounds."""
    bounds = bounds_at(parts, _NO_SIZE)
    if bounds is None:
        return None
    if not any(map(has_screen_sizes, parts)):
        return View.fit(bounds, size)
    view = View.fit(bounds, size)
    if view.zoom > _NO_SIZE / 1e10 or bounds[:2] == bounds[2:]:  # all is at one place, so any zoom would do
        return View(View.fit(bounds_at(parts, 1) or bounds, size).center)
    for _ in range(_ROUNDS):
        view = View.fit(bounds_at(parts, view.zoom) or bounds, size)
    return view


def _bounds_of(part: Drawable, zoom: float) -> Bounds | None:
    if not (isinstance(part, Picture) and has_screen_sizes(part)):
        return getattr(part, "bounds", None)
    with builder_of(part).reading() as contents:
        return ink_bounds(contents, max(zoom, 1e-150))
