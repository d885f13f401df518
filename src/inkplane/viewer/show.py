"""`ip.show`."""

from collections.abc import Sequence
from typing import Any

from inkplane.formats.render import background_of
from inkplane.images.textured import HasTexture
from inkplane.inputs.arguments import counting_number, extent
from inkplane.inputs.color import Color
from inkplane.items.view import View
from inkplane.picture.picture import Drawable
from inkplane.surface.stills import as_picture
from inkplane.surface.surface import Thing, check_view, parts_of
from inkplane.viewer.pointing import Callback, Pointing
from inkplane.viewer.viewer import Viewer
from inkplane.window.display import checking_display
from inkplane.window.notebook import can_show_widgets, notebook_shell, show_still


def show(
    thing: Drawable | HasTexture | Sequence[Drawable | HasTexture],
    size: Sequence[int] = (900, 600),
    view: View | None = None,
    background: Color | None = None,
    *,
    tooltip: Callback | None = None,
    on_click: Callback | None = None,
    overlay: Thing | None = None,
) -> None:
    """Pan, zoom and turn a drawable, an image, a surface or a list of them. F fits it, and S saves a PNG.

    It opens a window, and returns when that closes. In a notebook it returns at once, and leaves a widget under the
    cell, or a still without the extra `notebook`. With no view, all of the thing shows; one with a camera takes
    no view, and has that camera moved. The background is a document's own, or else white.

    `tooltip(point, item)` gives a string or None, and `on_click(point, item)` may change the thing. `point` is on the
    canvas, and `item` is what `pick` gives for the topmost picture that has one. `overlay` is drawn over it all, in the
    window's own units.

    `size` is the window's or the widget's at first.
    """
    width, height = (counting_number(side, "size") for side in extent(size, "size"))
    parts = parts_of([_drawable(part) for part in (thing if isinstance(thing, list | tuple) else [thing])])
    view = None if view is None else check_view(view, (width, height))
    pointing, over = Pointing(parts, tooltip, on_click), [] if overlay is None else parts_of(overlay)
    viewer = Viewer(parts, (width, height), view, background_of(parts, background), pointing, over)
    if not notebook_shell():
        with checking_display("To write a file instead, use ip.export"):
            from inkplane.viewer.in_window import show_in_window
        show_in_window(viewer)
    elif can_show_widgets():
        from inkplane.viewer.in_notebook import show_in_notebook

        show_in_notebook(viewer)
    else:
        show_still(viewer.finished())


def _drawable(part: Any) -> Drawable:
    return as_picture(part) if isinstance(part, HasTexture) and not isinstance(part, Drawable) else part
