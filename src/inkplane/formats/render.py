"""A finished picture in one call."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeGuard

from inkplane.inputs.arguments import Array, extent
from inkplane.inputs.color import Color, Rgba, one_color
from inkplane.items.view import View
from inkplane.picture.picture import Documentary
from inkplane.surface.access import magnify, show_only
from inkplane.surface.surface import Surface, Thing, check_view, parts_of

if TYPE_CHECKING:
    from inkplane.document.document import Document


def render(
    thing: Thing,
    size: Sequence[int] = (800, 600),
    *,
    view: View | None = None,
    background: Color | None = None,
    renderer: str | None = None,
) -> Array:
    """Give the pixels of `thing` at `size`, a width and a height: (height, width, 4) uint8, with straight alpha.

    With no view, a document is fitted and anything else is in pixels. The background, a document's
    own or else white, goes under the finished picture, so nothing erases it.

    `renderer` is "cpu", "gpu" or "auto".
    """
    extent(size, "size")
    document = _document_in(thing)
    if view is None and document and (bounds := document.bounds):
        view = View.fit(bounds, size)
    return painter(thing, size, background_of(thing, background), renderer)(view).pixels()


def background_of(thing: Thing, background: Color | None) -> Rgba:
    """Give the color given; or else a document's own, or else white."""
    if background is None:
        document = _document_in(thing)
        background = document.background if document else "white"
    return one_color(background, "background")


def painter(
    thing: Thing,
    size: Sequence[int],
    background: Rgba,
    renderer: str | None,
    magnified: float = 1,
    strict: bool = False,
) -> Callable[[View | None], Surface]:
    """Give a function that shows the thing on its background through any view, on one surface that each call reuses.

    With `strict`, a picture or PDF that a document cannot read is an InkplaneError, and not grey.
    """
    if is_document(thing):  # a viewport draws it in pieces, so memory does not grow with the ink in view
        from inkplane.document.view.viewport import Viewport

        viewport = Viewport(thing, size[0], size[1], renderer=renderer, background=background, strict=strict)

        def paint(view: View | None) -> Surface:
            viewport.update(check_view(view, viewport.surface.size))
            return viewport.surface

        return paint
    surface = Surface(size[0], size[1], renderer=renderer)
    magnify(surface, magnified)
    return lambda view: show_only(surface, thing, view, background)


def is_document(thing: object) -> TypeGuard["Document"]:
    """Is it a document? It says so itself, so a program with none never loads their code, or SQLite."""
    return isinstance(thing, Documentary)


def _document_in(thing: Thing) -> "Document | None":
    return next((part for part in parts_of(thing) if is_document(part)), None)
