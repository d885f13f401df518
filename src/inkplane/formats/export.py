"""`ip.export`: a drawing as a file of any kind."""

import math
import os
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from inkplane.errors import InkplaneError, InkplaneWarning
from inkplane.files import PathLike, replacing
from inkplane.formats.raster import write_raster
from inkplane.formats.render import background_of, is_document
from inkplane.formats.sheet import Sheet
from inkplane.picture.arguments import Bounds, flag, positive, rectangle
from inkplane.picture.camera import HasCamera
from inkplane.picture.color import Color
from inkplane.picture.picture import Drawable, Picture
from inkplane.picture.strokes import union
from inkplane.picture.view import View
from inkplane.surface.encode import IMAGE_FORMATS
from inkplane.surface.surface import Thing, parts_of

# Documents, SVG and PDF are imported where they are used, so that a PNG of a picture loads none of them.
if TYPE_CHECKING:
    from inkplane.canvas.document import Document

BLANK_PAGE = (0.0, 0.0, 800.0, 600.0)
VECTORS, FILMS, DOCUMENTS = (".svg", ".pdf"), (".mp4", ".gif"), (".inkplane", ".xopp")


def export(
    thing: Thing,
    path: PathLike,
    *,
    region: ArrayLike | None = None,
    scale: float = 1,
    background: Color | None = None,
    renderer: str | None = None,
    progress: Callable[[float], None] | None = None,
    outlines: bool = False,
    pages: str | Iterable[int] | None = None,
    for_print: bool = False,
    speed: float = 1,
    size: ArrayLike | None = None,
) -> None:
    """Write `region`, (left, top, right, bottom) or else all the ink, as PNG, JPEG, SVG or PDF.

    `scale` is pixels, or 96ths of an inch, to a canvas unit. `progress` is told the share done, and
    may raise to cancel. The file appears only when it is complete. A drawable with a camera fills the page
    from (0, 0) to the region's far corner, which is (800, 600) by default. With `outlines`, SVG and PDF
    get the shapes of letters in place of text.

    The rest is for a document. `pages` gives a PDF page for "all" of its pages or for some indices, or tiles it on
    "a4" or "letter". `for_print` turns light on dark into dark on white. A `.inkplane` is a copy with no history, a
    `.xopp` is for Xournal++, and a `.mp4` or `.gif` is a replay of `size` pixels at `speed` times the true pace.
    """
    suffix, scale, outlines = check_suffix(path), positive(scale, "scale"), flag(outlines, "outlines")
    box, report = None if region is None else check_region(region), progress or (lambda _: None)
    _check_options(suffix, box, scale, pages, flag(for_print, "for_print"), speed, size)
    _check_not_the_source(thing, path)
    if for_print:
        from inkplane.canvas import document, printing

        thing = document.document_of(printing.for_print(document.history_of(_document(thing, "for_print"))))
    if suffix in DOCUMENTS:
        from inkplane.formats.copies import write_copy

        write_copy(_document(thing, suffix), path, background)
        report(1)
        return
    if suffix in FILMS:
        from inkplane.formats.replay import write_replay

        lesson = _document(thing, suffix)
        with replacing(path) as file:
            write_replay(file, lesson, path, size, speed, scale, box, background, renderer, report)
        return
    if pages is not None:
        sheets = _sheets(_document(thing, "pages"), pages, scale, suffix)
    elif any(isinstance(part, HasCamera) for part in parts_of(thing)):
        sheets = [Sheet(box := box or BLANK_PAGE)]
        page = max(math.ceil(box[2]), 1), max(math.ceil(box[3]), 1)
        thing = [on_page(part, page) if isinstance(part, HasCamera) else part for part in parts_of(thing)]
    else:
        sheets = [Sheet(box or _all_of(thing))]
    paper = background_of(thing, background)
    with replacing(path) as file:
        if suffix in IMAGE_FORMATS:
            write_raster(file, IMAGE_FORMATS[suffix], thing, sheets[0].region, scale, paper, renderer, report)
            return
        from inkplane.formats.vector_file import write_vector

        for shortfall in sorted(write_vector(file, suffix, thing, sheets, scale, paper, report, outlines)):
            warnings.warn(shortfall, InkplaneWarning, stacklevel=2)


def on_page(thing: Drawable, size: tuple[int, int]) -> Picture:
    """What a drawable with a camera shows on a surface of `size`, as a picture that takes any view."""
    picture = Picture()
    thing.add_to(picture, View((size[0] / 2, size[1] / 2)), size)
    return picture


def check_suffix(path: PathLike) -> str:
    """The name's suffix in lower case. Raises ValueError unless `export` can write it."""
    suffix = Path(path).suffix.lower()
    if suffix not in (*IMAGE_FORMATS, *VECTORS, *FILMS, *DOCUMENTS):
        raise ValueError(f"{path}: the name must end in .png, .jpg, .svg or .pdf; or .inkplane, .xopp, .mp4 or .gif")
    return suffix


def check_region(region: ArrayLike) -> Bounds:
    """(left, top, right, bottom) as floats. Raises ValueError unless it has an area."""
    left, top, right, bottom = rectangle(region, "region")
    if left == right or top == bottom:
        raise ValueError(f"region must have a width and a height, not {region!r}")
    return left, top, right, bottom


def _check_options(
    suffix: str, region: Bounds | None, scale: float, pages: object, for_print: bool, speed: float, size: object
) -> None:
    is_film, is_copy = suffix in FILMS, suffix in DOCUMENTS
    if pages is not None and region:
        raise ValueError("give pages or region, not both")
    idle = {
        "pages": pages is not None and (is_film or is_copy),
        "region": region and is_copy,
        "scale": scale != 1 and is_copy,
        "for_print": for_print and is_film,
        "speed": positive(speed, "speed") != 1 and not is_film,
        "size": size is not None and not is_film,
    }
    if name := next(filter(idle.get, idle), None):
        raise ValueError(f"{name} does not apply to a {suffix} file")


def _check_not_the_source(thing: Thing, path: PathLike) -> None:
    for document in filter(is_document, parts_of(thing)):
        from inkplane.canvas.document import comes_from

        if comes_from(document, path):
            raise InkplaneError(f"{os.fspath(path)}: the output would overwrite the drawing itself")


def _document(thing: Thing, purpose: str) -> "Document":
    if not is_document(thing):
        raise ValueError(
            f"{purpose} needs one ip.Document, not a {type(thing).__name__}; others go to .png, .jpg, .svg or .pdf"
        )
    return thing


def _sheets(document: "Document", pages: object, scale: float, suffix: str) -> list[Sheet]:
    from inkplane.canvas.document import history_of
    from inkplane.formats.sheets import sheets_of

    sheets = sheets_of(history_of(document), pages, scale)
    if len(sheets) > 1 and suffix != ".pdf":
        raise ValueError(f"pages: a {suffix} file holds one page, not {len(sheets)}; a .pdf holds any number")
    return sheets


def _all_of(thing: Thing) -> Bounds:
    parts = parts_of(thing)
    if not all(hasattr(type(part), "bounds") or hasattr(part, "bounds") for part in parts):
        raise ValueError("region must be given for a drawable that has no bounds")
    left, top, right, bottom = union([part.bounds for part in parts]) or BLANK_PAGE  # type: ignore[attr-defined]
    return left, top, right if right > left else left + 1, bottom if bottom > top else top + 1
