"""The paper of each page, and the files that it may name."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path, PureWindowsPath

from inkplane.document.kinds.image import Photo, store_picture
from inkplane.document.model.assets import MAX_ASSET
from inkplane.document.model.layout import Page, PdfPage
from inkplane.document.model.ruling import is_light
from inkplane.document.view.pdf_pages import page_sizes
from inkplane.errors import InkplaneError, Unreadable
from inkplane.files import faults_named, read_whole
from inkplane.formats.foreign.drawing import ForeignDrawing
from inkplane.formats.foreign.xournal.values import PAPERS, RULINGS, color_of, rules_of
from inkplane.images.jpeg import bare_jpeg


class Backgrounds:
    """Files are read only from the notebook's folder and those `allowed`, or below. `attached` reads from its zip."""

    def __init__(
        self, drawing: ForeignDrawing, path: Path, allowed: Sequence[Path], attached: Callable[[str], bytes | None]
    ) -> None:
        self._drawing, self._path, self._attached = drawing, path, attached
        self._as_given = [os.path.abspath(folder) for folder in (path.parent, *allowed)]
        self._folders = [os.path.realpath(folder) for folder in self._as_given]
        self._pdf: tuple[str, int] | None = None  # its asset, and how many pages it has
        self._photos: dict[tuple[str | None, str], Photo | None] = {}

    def behind(self, page: Page, attributes: dict[str, str]) -> Page:
        """Give the page with the background that an element gives it."""
        kind, domain, name = attributes.get("type"), attributes.get("domain"), attributes.get("filename", "")
        if kind == "pdf":
            return page._replace(pdf=self._pdf_page(domain, name, attributes.get("pageno", "")))
        if kind == "pixmap":
            return page._replace(image=self._photo(domain, name))
        color, style = color_of(attributes.get("color", ""), PAPERS, "white"), attributes.get("style")
        if style not in RULINGS:
            return page._replace(color=color)
        return page._replace(color=color, ruling=style, rules=rules_of(attributes.get("config", ""), is_light(color)))

    def _pdf_page(self, domain: str | None, name: str, number: str) -> PdfPage | None:
        if name and not self._pdf:
            self._pdf = "", 0
            try:
                data = self._read(domain, name)
                with faults_named(name):
                    count = len(page_sizes(data))
                self._pdf = self._drawing.assets.add(data), count
            except InkplaneError as error:
                self._drawing.remarks.append(str(error))
        index = _whole_number(number) - 1
        if self._pdf and 0 <= index < self._pdf[1]:
            return PdfPage(self._pdf[0], index)
        self._drawing.left_out["PDF background"] += 1
        return None

    def _photo(self, domain: str | None, name: str) -> Photo | None:
        pages = self._drawing.pages
        if domain == "clone":
            self._photos[domain, name] = (
                pages[index].image if 0 <= (index := _whole_number(name)) < len(pages) else None
            )
        elif (domain, name) not in self._photos:
            self._photos[domain, name] = None
            try:
                data = self._read(domain, name)
                data = bare_jpeg(data) if data.startswith(b"\xff\xd8") else data  # Xournal++ ignores its orientation
                self._photos[domain, name] = store_picture(self._drawing.assets, data)[0]
            except InkplaneError as error:
                self._drawing.remarks.append(str(error).replace("source:", f"{name!r:.200}:", 1))
        self._drawing.left_out["background image"] += not self._photos[domain, name]
        return self._photos[domain, name]

    def _read(self, domain: str | None, name: str) -> bytes:
        if domain == "attach" and (data := self._attached(name)):
            return data
        # A notebook and its background are often moved together, from another folder or another system.
        names = [f"{self._path.name}.{name}"] if domain == "attach" else [name, PureWindowsPath(name).name]
        with faults_named(f"the background {name!r:.200}"):
            places = [os.path.abspath(self._path.parent / each) for each in names if each and "\0" not in each]
            near = [os.path.realpath(place) for place in places if self._may_read(place, resolved=False)]
            for place in filter(os.path.exists, filter(self._may_read, near)):
                return read_whole(place, MAX_ASSET)
            if len(near) < len(places) or not all(map(self._may_read, near)):
                raise Unreadable("is outside the notebook's folder; put it there, or name its folder in `allow`")
            raise Unreadable("is missing")

    def _may_read(self, place: str, resolved: bool = True) -> bool:
        """A path is not even resolved unless it looks right, since that may reach over a network."""
        folders = self._folders if resolved else self._folders + self._as_given
        return any(Path(place).is_relative_to(folder) for folder in folders)


def _whole_number(text: str) -> int:
    """Old versions wrote "1ll". -1 if it is none."""
    digits = text.removesuffix("ll")
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 10 else -1
