"""A region of the canvas as a file."""

import math
import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from numpy.typing import ArrayLike

from inkplane.errors import InkplaneError, InkplaneWarning
from inkplane.files import PathLike, replacing
from inkplane.formats.raster import write_raster
from inkplane.formats.render import background_of, is_document
from inkplane.picture.arguments import Bounds, flag, positive, rectangle
from inkplane.picture.camera import HasCamera
from inkplane.picture.color import Color, Rgba
from inkplane.picture.lowering.layout import AS_OUTLINES, AS_TEXT, AS_TEXT_AND_IMAGES
from inkplane.picture.picture import Drawable, Picture, builder_of
from inkplane.picture.strokes import union
from inkplane.picture.view import View
from inkplane.surface.encode import IMAGE_FORMATS
from inkplane.surface.surface import Thing, parts_of

BLANK_PAGE = (0.0, 0.0, 800.0, 600.0)
_VECTOR_SUFFIXES = {".svg": AS_TEXT, ".pdf": AS_TEXT_AND_IMAGES}
_LARGEST_PAGE = 1e9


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
) -> None:
    """Write `region`, (left, top, right, bottom) or else all the ink, as PNG, JPEG, SVG or PDF.

    `scale` is pixels, or 96ths of an inch, to a canvas unit. `progress` is told the share done, and
    may raise to cancel. The file appears only when it is complete. A drawable with a camera fills the page
    from (0, 0) to the region's far corner, which is (800, 600) by default. With `outlines`, SVG and PDF
    get the shapes of letters in place of text.
    """
    suffix, scale, paper = check_suffix(path), positive(scale, "scale"), background_of(thing, background)
    if any(isinstance(part, HasCamera) for part in parts_of(thing)):
        region = check_region(BLANK_PAGE if region is None else region)
        page = max(math.ceil(region[2]), 1), max(math.ceil(region[3]), 1)
        thing = [on_page(part, page) if isinstance(part, HasCamera) else part for part in parts_of(thing)]
    box = _all_of(thing) if region is None else check_region(region)
    for document in filter(is_document, parts_of(thing)):
        from inkplane.canvas.document import comes_from  # only now, since it loads SQLite

        if comes_from(document, path):
            raise InkplaneError(f"{os.fspath(path)}: the output would overwrite the drawing itself")
    report, outlines = progress or (lambda _: None), flag(outlines, "outlines")
    with replacing(path) as file:
        if suffix in IMAGE_FORMATS:
            write_raster(file, IMAGE_FORMATS[suffix], thing, box, scale, paper, renderer, report)
        else:
            _write_vector(file, suffix, thing, box, scale, paper, report, outlines)


def on_page(thing: Drawable, size: tuple[int, int]) -> Picture:
    """What a drawable with a camera shows on a surface of `size`, as a picture that takes any view."""
    picture = Picture()
    thing.add_to(picture, View((size[0] / 2, size[1] / 2)), size)
    return picture


def check_suffix(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in IMAGE_FORMATS and suffix not in _VECTOR_SUFFIXES:
        raise ValueError(f"{path}: the name must end in .png, .jpg, .svg or .pdf")
    return suffix


def check_region(region: ArrayLike) -> Bounds:
    left, top, right, bottom = rectangle(region, "region")
    if left == right or top == bottom:
        raise ValueError(f"region must have a width and a height, not {region!r}")
    return left, top, right, bottom


def _all_of(thing: Thing) -> Bounds:
    parts = parts_of(thing)
    if not all(hasattr(type(part), "bounds") or hasattr(part, "bounds") for part in parts):
        raise ValueError("region must be given for a drawable that has no bounds")
    left, top, right, bottom = union([part.bounds for part in parts]) or BLANK_PAGE  # type: ignore[attr-defined]
    return left, top, right if right > left else left + 1, bottom if bottom > top else top + 1


def _write_vector(
    file: BinaryIO,
    suffix: str,
    thing: Thing,
    box: Bounds,
    scale: float,
    paper: Rgba,
    report: Callable[[float], None],
    outlines: bool,
) -> None:
    from inkplane.formats.pdf import write_pdf
    from inkplane.formats.svg import write_svg
    from inkplane.formats.vector import Page, Part, document_picture, ink_count, picture_parts, shortfalls

    done, lacking = 0, set[str]()

    def written(count: int) -> None:
        nonlocal done
        done += count
        report(done / total)

    page = Page(box, scale, written)
    if not max(page.width, page.height) <= _LARGEST_PAGE:
        raise ValueError(f"region and scale come to {page.width:.6g} by {page.height:.6g}; the limit is 1e9 a side")
    parts: list[Part] = []
    for part in parts_of(thing):
        picture, size = Picture(), (max(round(page.width), 1), max(round(page.height), 1))
        if is_document(part):
            picture = document_picture(part, box, scale)
        else:
            part.add_to(picture, View(View.fit(box, size).center, scale), size)
        with builder_of(picture).reading() as contents:
            parts += picture_parts(contents, box, AS_OUTLINES if outlines else _VECTOR_SUFFIXES[suffix])
            lacking |= shortfalls(contents, suffix)
    for warning in sorted(lacking):
        warnings.warn(warning, InkplaneWarning, stacklevel=3)
    total = max(ink_count(parts), 1)
    (write_svg if suffix == ".svg" else write_pdf)(file, parts, page, paper)
