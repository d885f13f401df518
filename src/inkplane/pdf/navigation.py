"""Links and bookmarks, which follow their pages into a new file, or go if those stay behind."""

import re
from collections import defaultdict
from functools import cache
from typing import Any, NamedTuple

import pikepdf
from pikepdf import Array, Dictionary, Matrix, Name, OutlineItem, String

from inkplane.pdf.objects import dictionary_of, entries_of, number_of, numbers_of, rectangle_of
from inkplane.pdf.source import Source

_DEEPEST = 64  # of bookmarks
_PLACES = {"/XYZ": (2, 3), "/FitH": (None, 2), "/FitBH": (None, 2), "/FitV": (2, None), "/FitR": (2, 5)}
_TURNING = "/NextPage", "/PrevPage", "/FirstPage", "/LastPage", "/GoBack", "/GoForward"


class _Arrival(NamedTuple):
    sheet: Any
    matrix: Matrix  # from the page's coordinates to the sheet's


class Navigation:
    """Tell it where every page has gone before asking where anything leads."""

    def __init__(self) -> None:
        self._arrivals: dict[Source, dict[int, list[_Arrival]]] = defaultdict(lambda: defaultdict(list))
        self._names = cache(_named_destinations)

    def add(self, source: Source, index: int, sheet: Any, matrix: Matrix) -> None:
        """Note that a page lies on a sheet of the new file, under this matrix."""
        self._arrivals[source][index].append(_Arrival(sheet, matrix))

    def target_of(self, source: Source, leading: Any) -> dict[str, Any]:
        """Give the entries that make a copied link or bookmark lead where it did; none if that is gone or a script."""
        action = dictionary_of(leading.get("/A"))
        kind = action.get("/S")
        if kind == "/URI" and isinstance(address := action.get("/URI"), String):
            is_script = re.match(r"(?i)(javascript|vbscript|data):", re.sub("[\0- ]", "", str(address)))
            return {} if is_script else {"/A": Dictionary(S=Name.URI, URI=String(bytes(address)))}
        if kind == "/Named" and str(action.get("/N")) in _TURNING:
            return {"/A": Dictionary(S=Name.Named, N=Name(str(action.N)))}
        if kind == "/GoToR":
            return _into_another_file(action)
        destination = self._destination(source, action.get("/D") if kind == "/GoTo" else leading.get("/Dest"))
        return {} if destination is None else {"/Dest": destination}

    def add_bookmarks(self, pdf: pikepdf.Pdf) -> None:
        """Give the new file those of each source's bookmarks that still lead somewhere."""
        bookmarks = []
        for source in self._arrivals:
            bookmarks += self._bookmarks(source, dictionary_of(source.pdf.Root.get("/Outlines")), set(), 0)
        if bookmarks:
            with pdf.open_outline(max_depth=_DEEPEST) as outline:
                outline.root.extend(bookmarks)

    def _bookmarks(self, source: Source, parent: Any, seen: set[tuple[int, int]], depth: int) -> list[OutlineItem]:
        """Those under one that has gone take its place."""
        kept, entry, is_whole = [], parent.get("/First"), len(self._arrivals[source]) == len(source.pages)
        while isinstance(entry, Dictionary) and entry.objgen not in seen and depth < _DEEPEST:
            seen.add(entry.objgen)
            children, target = self._bookmarks(source, entry, seen, depth + 1), self.target_of(source, entry)
            is_heading = "/A" not in entry and "/Dest" not in entry
            if "/Dest" in target or (is_heading and children) or (is_whole and (target or is_heading)):
                own = OutlineItem(str(entry.get("/Title", "")), target.get("/Dest"), action=target.get("/A"))
                own.children, own.is_closed = children, number_of(entry.get("/Count"), 0) < 0
                children = [own]
            kept += children
            entry = entry.get("/Next")
        return kept

    def _destination(self, source: Source, given: Any) -> Array | None:
        if isinstance(given, Name | String):
            given = self._names(source).get(str(given).removeprefix("/") if isinstance(given, Name) else bytes(given))
        if len(parts := entries_of(given.get("/D") if isinstance(given, Dictionary) else given)) < 2:
            return None
        index = source.page_indices.get(parts[0].objgen) if isinstance(parts[0], Dictionary) else parts[0]
        if not isinstance(index, int) or not (arrivals := self._arrivals[source].get(index)):
            return None
        if arrivals[0].matrix == Matrix():
            numbers = [None if each is None else number_of(each, 0) for each in parts[2:]]
            return Array([arrivals[0].sheet, Name(str(parts[1])) if isinstance(parts[1], Name) else Name.Fit, *numbers])
        corner, places = (
            source.to_square(index).inverse().transform((0.0, 1.0)),
            _PLACES.get(str(parts[1]), (None,) * 2),
        )
        x, y = (number_of(at and (parts + [None] * 4)[at], own) for at, own in zip(places, corner, strict=True))
        spots = [(each.sheet, *each.matrix.transform((x, y))) for each in arrivals]
        sheet, x, y = next((spot for spot in spots if _holds(*spot)), spots[0])
        return Array([sheet, Name.XYZ, x, y, None])


def _holds(sheet: Any, x: float, y: float) -> bool:
    box = rectangle_of(sheet.MediaBox)
    return box is not None and box.llx <= x <= box.urx and box.lly <= y <= box.ury


def _named_destinations(source: Source) -> dict[str | bytes, Any]:
    """Those that are named by names have a str as their key, and those named by strings have bytes."""
    found: dict[str | bytes, Any] = {
        key[1:]: each for key, each in dictionary_of(source.pdf.Root.get("/Dests")).items()
    }
    waiting, seen = [dictionary_of(source.pdf.Root.get("/Names")).get("/Dests")], set[tuple[int, int]]()
    while waiting:
        if (node := dictionary_of(waiting.pop())).objgen not in seen:
            seen |= {node.objgen} - {(0, 0)}
            pairs = entries_of(node.get("/Names"))
            found |= {
                bytes(key): each for key, each in zip(pairs[::2], pairs[1::2], strict=False) if isinstance(key, String)
            }
            waiting += entries_of(node.get("/Kids"))
    return found


def _into_another_file(action: Any) -> dict[str, Any]:
    """Only by that file's name: its description could hold the file itself."""
    file, place = action.get("/F"), action.get("/D")
    name = file.get("/UF", file.get("/F")) if isinstance(file, Dictionary) else file
    page = int((numbers_of(place) or [0])[0])
    place = String(bytes(place)) if isinstance(place, String) else Array([page, Name.Fit])
    return {"/A": Dictionary(S=Name.GoToR, F=String(bytes(name)), D=place)} if isinstance(name, String) else {}
