"""A drawing's sheets as one SVG or PDF file."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO

from inkplane.formats.pdf import write_pdf
from inkplane.formats.render import is_document
from inkplane.formats.sheet import Sheet
from inkplane.formats.svg import write_svg
from inkplane.formats.vector import Page, Part, has_erasers, ink_count, picture_parts, shortfalls
from inkplane.picture.arguments import Bounds
from inkplane.picture.color import Rgba
from inkplane.picture.lowering.layout import AS_OUTLINES, AS_TEXT, AS_TEXT_AND_IMAGES
from inkplane.picture.picture import Drawable, Picture, builder_of
from inkplane.picture.view import View
from inkplane.surface.surface import Thing, parts_of

_LARGEST_PAGE = 1e9


def write_vector(
    file: BinaryIO,
    suffix: str,
    thing: Thing,
    sheets: list[Sheet],
    scale: float,
    paper: Rgba,
    report: Callable[[float], None],
    outlines: bool,
) -> set[str]:
    """SVG takes only one sheet. Gives a warning's text for each thing that the format does not show as it is."""
    lacking = set[str]()
    text_form = AS_OUTLINES if outlines else AS_TEXT if suffix == ".svg" else AS_TEXT_AND_IMAGES

    def report_sheet(number: int, share: float) -> None:
        report((number + share) / len(sheets))

    def pages() -> Iterator[tuple[list[Part], Page]]:
        for number, sheet in enumerate(sheets):
            page, parts = Page(sheet.region, scale, sheet.margin), list[Part]()
            if not max(page.width, page.height) <= _LARGEST_PAGE:
                size = f"{page.width:.6g} by {page.height:.6g}"
                raise ValueError(f"region and scale come to {size}; the limit is 1e9 a side")
            pictures = [_picture_of(part, sheet.region, page) for part in parts_of(thing)]
            for picture in pictures:
                with builder_of(picture).reading() as contents:
                    parts += picture_parts(contents, sheet.region, text_form)
                    lacking.update(shortfalls(contents, suffix))
            if has_erasers(parts):
                from inkplane.formats.erased import subtracted

                parts = subtracted(parts, sheet.region, scale)
            if has_erasers(parts):
                lacking.add("soft or translucent erasers stay masks, so the ink that they hide is still in the file")
            page.report_to(partial(report_sheet, number), ink_count(parts))
            yield parts, page

    if suffix == ".svg":
        write_svg(file, *next(pages()), paper)
    else:
        write_pdf(file, pages(), paper)
    return lacking


def _picture_of(thing: Drawable, region: Bounds, page: Page) -> Picture:
    picture, size = Picture(), (max(round(page.width), 1), max(round(page.height), 1))
    if is_document(thing):  # with every point, and whole pictures
        from inkplane.canvas.document import history_of
        from inkplane.canvas.rasters import Sight
        from inkplane.canvas.scene import add_scene

        add_scene(history_of(thing), picture, Sight(region, max(page.scale, 1), page.scale, None))
    else:
        thing.add_to(picture, View(View.fit(region, size).center, page.scale), size)
    return picture
