"""A drawing's sheets as one SVG or PDF file."""

import copy
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from inkplane.cutting.splicing import picture_of
from inkplane.files import replacing
from inkplane.formats.render import background_of, is_document
from inkplane.formats.request import Request
from inkplane.formats.sheet import Sheet
from inkplane.formats.vector.page import Page, shortfalls
from inkplane.formats.vector.placed import is_pdf_page
from inkplane.inputs.arguments import Bounds
from inkplane.items.contents import Contents
from inkplane.items.target import is_for_vectors, setting
from inkplane.items.view import View, box_under
from inkplane.picture.picture import Picture, builder_of
from inkplane.showing.pictures import Frame, what_shows
from inkplane.surface.surface import parts_of

if TYPE_CHECKING:
    from inkplane.document.model.history import History

_LARGEST_PAGE = 1e9


def write(request: Request) -> None:
    """Write what shows on the request's sheets. SVG takes only one."""
    sheets = _Sheets(request)
    with replacing(request.path) as file:
        if request.suffix == ".svg":
            from inkplane.formats.vector.svg import write_svg

            write_svg(file, next(iter(sheets)), request.outlines)
        else:
            from inkplane.formats.vector.pdf import write_pdf

            write_pdf(file, sheets, request.outlines)


class _Sheets:
    """Gives each sheet as a `Page`, and makes it only then. Through a view, a sheet's region is on the screen."""

    def __init__(self, request: Request) -> None:
        self._request, self._scale = request, request.scale * 96 / (request.dpi or 96)
        self._pixel = 1 / max(request.scale, self._scale)
        if request.view:
            thing, self._sheets = request.thing, [Sheet((0, 0, request.size[0], request.size[1]))]
        else:
            thing, self._sheets = request.on_sheets(self._scale)
        for left, top, right, bottom in (sheet.region for sheet in self._sheets):
            width, height = (right - left) * self._scale, (bottom - top) * self._scale
            if not max(width, height) <= _LARGEST_PAGE:
                raise ValueError(f"region and scale come to {width:.6g} by {height:.6g}; the limit is 1e9 a side")
        self._paper, self._pictured = background_of(thing, request.background), list[Any]()
        self._parts = [(part, self._history_of(part) if is_document(part) else None) for part in parts_of(thing)]

    def __iter__(self) -> Iterator[Page]:
        for number, sheet in enumerate(self._sheets):
            contents = self._shown_on(sheet)
            self._request.notes.extend(sorted(shortfalls(contents, self._request.suffix)))
            page = Page(contents, sheet, self._scale, self._paper, partial(self._report, number))
            page.pictured = self._pictured
            yield page
            self._report(number, 1)

    def _report(self, number: int, share: float) -> None:
        self._request.progress((number + share) / len(self._sheets))

    def _canvas_under(self, sheet: Sheet) -> Bounds:
        return box_under(self._request.view, sheet.region, self._request.size) if self._request.view else sheet.region

    def _history_of(self, document: Any) -> "History":
        """With pictures for the PDF pages that cannot go out whole."""
        from inkplane.document.document import history_of
        from inkplane.showing.pdf_pages import note_of, with_pictures_for_pages

        original, (view, size) = history_of(document), (self._request.view, self._request.size)
        with original.lock:
            regions = [self._canvas_under(sheet) for sheet in self._sheets]
            history, pages = with_pictures_for_pages(original, regions, (view, size) if view else None)
        if self._request.suffix == ".pdf":
            self._request.notes.extend(note_of(original, pages))
            self._pictured += [(original.assets, page.pdf, page.box) for page in pages if not view]
        elif pages:
            self._request.notes.append("SVG holds a PDF's page as a picture")
        return history

    def _shown_on(self, sheet: Sheet) -> Contents:
        frame = Frame(sheet.region, self._pixel, has_filters=self._request.suffix == ".svg")
        if self._request.suffix == ".pdf":
            frame = frame._replace(keeps_whole=is_pdf_page)
        together = Picture()
        for part, history in self._parts:
            if history is None:
                size = tuple(max(round(side / self._pixel), 1) for side in _sides_of(sheet.region))
                view = View(View.fit(sheet.region, size).center, 1 / self._pixel)
                seen: Any = (
                    (self._request.view, tuple(map(int, self._request.size))) if self._request.view else (view, size)
                )
                if type(part) is Picture and len(self._parts) == 1 and not self._request.view:
                    return what_shows(part, frame)
                with setting(is_for_vectors, True):
                    part.add_to(own := Picture(), *seen)
                self._on_screen(own).add_to(together, *seen)
                continue
            shown = what_shows(self._on_screen(self._scene_of(history, sheet)), frame, has_covers=True)
            if len(self._parts) == 1:
                return shown
            picture_of(shown).add_to(together, View(), (1, 1))
        return what_shows(together, frame)

    def _scene_of(self, history: "History", sheet: Sheet) -> Picture:
        """With every point, and whole pictures."""
        from inkplane.document.view.rasters import Sight
        from inkplane.document.view.scene import Draft, add_scene

        picture, zoom = Picture(), (self._request.view.zoom if self._request.view else 1) / self._pixel
        if sheet.without_pages:
            history, pages = copy.copy(history), history.layout.pages
            kept = tuple(page for page in pages if page.id not in sheet.without_pages)
            history.layout = history.layout._replace(pages=kept)
        sight = Sight(self._canvas_under(sheet), max(zoom, 1), zoom, None)
        add_scene(history, picture, sight, Draft({}, sheet.without_items))
        return picture

    def _on_screen(self, picture: Picture) -> Picture:
        """The view's centre is subtracted first, so that a deep zoom keeps its digits."""
        if not (view := self._request.view):
            return picture
        middle = self._request.size[0] / 2, self._request.size[1] / 2
        for motion in (
            {"offset": (-view.center[0], -view.center[1])},
            {"offset": middle, "angle": view.angle, "scale": view.zoom},
        ):
            with (moved := Picture()).transform(**motion), builder_of(picture).reading() as contents:
                builder_of(moved).extend(contents)
            picture = moved
        return picture


def _sides_of(box: Bounds) -> tuple[float, float]:
    return box[2] - box[0], box[3] - box[1]
