"""What an export has been asked for, once checked, and the sheets that this comes to."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from inkplane.formats.sheet import Sheet
from inkplane.inputs.arguments import Bounds
from inkplane.inputs.color import Color
from inkplane.items.camera import HasCamera
from inkplane.items.strokes import union
from inkplane.items.target import device_scale, is_for_vectors, setting
from inkplane.items.view import View
from inkplane.picture.picture import Drawable, Picture
from inkplane.surface.surface import Thing, parts_of

_VECTOR_PIXELS = 2400  # along a page, at least, in which what hides what is judged for SVG and PDF
BLANK_PAGE = (0.0, 0.0, 800.0, 600.0)


class Request(NamedTuple):
    """The arguments of `ip.export`. A writer adds what the user must be told to `notes`."""

    thing: Any  # a document, if the format or an option needs one
    path: Path
    region: Bounds | None
    scale: float
    background: Color | None
    renderer: str | None
    progress: Callable[[float], None]
    outlines: bool
    pages: Any
    speed: float
    size: Any
    history: bool
    view: View | None
    dpi: float | None
    start: float
    identity: bytes  # of the document
    notes: list[str]

    @property
    def suffix(self) -> str:
        """The name's suffix in lower case."""
        return self.path.suffix.lower()

    def on_sheets(self, scale: float) -> tuple[Thing, list[Sheet]]:
        """Give what to draw, and the sheets that show it at `scale` 96ths of an inch to a unit. For no `view`."""
        thing, region = self.thing, self.region
        if self.pages is not None:
            from inkplane.document.document import history_of
            from inkplane.formats.handouts import sheets_of

            sheets = sheets_of(history_of(thing), self.pages, scale, self.notes)
            if len(sheets) > 1 and self.suffix != ".pdf":
                raise ValueError(
                    f"pages: a {self.suffix} file holds one page, not {len(sheets)}; a .pdf holds any number"
                )
            return thing, sheets
        if any(isinstance(part, HasCamera) for part in parts_of(thing)):
            region = region or BLANK_PAGE
            page = max(math.ceil(region[2]), 1), max(math.ceil(region[3]), 1)
            thing = [
                on_page(part, page, self.scale, self.suffix) if isinstance(part, HasCamera) else part
                for part in parts_of(thing)
            ]
        return thing, [Sheet(region or _all_of(thing))]


def on_page(thing: Drawable, size: tuple[int, int], scale: float = 1, suffix: str = ".png") -> Picture:
    """Give what a drawable with a camera shows on a surface of `size`, as a picture that takes any view.

    It is for a file with this suffix, and `scale` pixels to a unit.
    """
    picture, is_vectors = Picture(), suffix in (".svg", ".pdf")
    detail = max(scale, _VECTOR_PIXELS / max(size)) if is_vectors else scale
    with setting(device_scale, (detail, detail)), setting(is_for_vectors, is_vectors):
        thing.add_to(picture, View((size[0] / 2, size[1] / 2)), size)
    return picture


def _all_of(thing: Thing) -> Bounds:
    parts = parts_of(thing)
    if not all(hasattr(type(part), "bounds") or hasattr(part, "bounds") for part in parts):
        raise ValueError("region must be given for a drawable that has no bounds")
    left, top, right, bottom = union([part.bounds for part in parts]) or BLANK_PAGE  # type: ignore[attr-defined]
    return left, top, right if right > left else left + 1, bottom if bottom > top else top + 1
