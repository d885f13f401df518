"""A finished picture in one call."""

from collections.abc import Sequence

from inkplane.canvas.document import Document
from inkplane.picture.arguments import Array, extent
from inkplane.picture.color import Color, one_color
from inkplane.picture.view import View
from inkplane.surface.surface import Thing, finished, parts_of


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
    document = _document_in(thing)
    if view is None and document and (bounds := document.bounds):
        view = View.fit(bounds, size)
    if background is None:
        background = document.background if document else "white"
    return finished(thing, size, view, one_color(background, "background"), renderer=renderer).pixels()


def _document_in(thing: Thing) -> Document | None:
    return next((part for part in parts_of(thing) if isinstance(part, Document)), None)
