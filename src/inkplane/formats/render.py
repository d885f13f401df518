"""A finished picture in one call."""

from collections.abc import Sequence

from inkplane.canvas.document import Document
from inkplane.picture.arguments import Array, extent
from inkplane.picture.color import Color, Rgba, one_color
from inkplane.picture.view import View
from inkplane.surface.surface import Surface, Thing, parts_of


def render(
    thing: Thing,
    size: Sequence[int] = (800, 600),
    *,
    view: View | None = None,
    background: Color | None = None,
    renderer: str | None = None,
) -> Array:
    """The pixels of `thing`: (height, width, 4) uint8, straight alpha.

    With no view, a document is fitted and anything else is in pixels. The background, a document's
    own or else white, goes under the finished picture, so nothing erases it.
    """
    extent(size, "size")
    surface = Surface(*size, renderer=renderer)
    document = _document_in(thing)
    if view is None and document and (bounds := document.bounds):
        view = View.fit(bounds, size)
    surface.clear(background_of(thing, background))
    surface._draw(thing, view, isolated=True)
    return surface.pixels()


def background_of(thing: Thing, background: Color | None) -> Rgba:
    if background is None:
        document = _document_in(thing)
        background = document.background if document else "white"
    return one_color(background, "background")


def _document_in(thing: Thing) -> Document | None:
    return next((part for part in parts_of(thing) if isinstance(part, Document)), None)
