"""Reading a notebook. Its pages are laid out downward, and share their layers."""

import binascii
import contextlib
import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO
from xml.parsers import expat

from inkplane.document.model.items import Items
from inkplane.document.model.layout import MAX_LAYERS, MAX_PAGES, Page, check_page_box
from inkplane.document.pages import PAGE_GAP, UNITS_PER_POINT
from inkplane.errors import InkplaneError, Unreadable
from inkplane.files import BYTE_ORDER_MARKS
from inkplane.formats.foreign.drawing import ForeignDrawing, ForeignLayer
from inkplane.formats.foreign.xournal.backgrounds import Backgrounds
from inkplane.formats.foreign.xournal.inserts import read_image, read_text
from inkplane.formats.foreign.xournal.strokes import Stroke, items_of, read_stroke
from inkplane.formats.foreign.xournal.unpack import Attachments, unpack
from inkplane.formats.foreign.xournal.values import length_of

MAX_NESTING = 32
MAX_STROKES = 2_000_000
MAX_OTHER_ELEMENTS = 200_000
_NEWEST = 5
_A4 = {"width": 595.28, "height": 841.89}  # points
_LONGEST_SIDE = 1e9
_ITEMS = {"stroke": "stroke", "text": "text", "link": "link", "image": "image", "teximage": "formula"}
_IN_LAYER = ["page", "layer"]
_CONTROLS = bytes([*range(9), 11, 12, *range(14, 32)])


def read_xournal(file: BinaryIO, path: Path, allowed: Sequence[Path]) -> ForeignDrawing:
    """Read a notebook of Xournal or Xournal++. Backgrounds are read from beside `path`, or from the folders `allowed`.

    Raises Unreadable.
    """
    xml, attachments, damage = unpack(file)
    if xml.lstrip().startswith(b"{") and re.search(rb'"(engine|store)_snapshot"', xml[:4096]):
        raise Unreadable("is Rnote's; export it from there as .xopp")
    reader, parser = _Reader(path, allowed, attachments), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
    parser.CharacterDataHandler = reader.text
    parser.EntityDeclHandler = parser.AttlistDeclHandler = _refuse_declarations
    try:
        parser.Parse(_readable(xml.lstrip(), reader.drawing), False)
        try:
            parser.Parse(b"", True)
        except expat.ExpatError:
            damage = damage or "is cut off"
    except (expat.ExpatError, LookupError, ValueError) as error:  # the last two: an unknown encoding
        damage = damage or f"is damaged ({error})"
    if not reader.recognised:
        raise Unreadable("is not a Milton or Xournal++ drawing, or is cut off before its first page")
    reader.drawing.damage = damage
    return reader.finish()


def _readable(xml: bytes, drawing: ForeignDrawing) -> bytes:
    """Xournal++ saves whatever was pasted into a text, though XML forbids some of it."""
    if xml.startswith(BYTE_ORDER_MARKS[1:]) or re.match(rb"<\?xml[^>]*encoding=.(?!(?i:utf-8))", xml[:200]):
        return xml
    sound = re.sub(rb"&#x0*(?:[1-8bcef]|1[0-9a-f]);", b"", xml.translate(None, _CONTROLS)).decode(errors="replace")
    drawing.left_out["unreadable character"] += sound.rstrip("\ufffd").count("\ufffd") - xml.count("\ufffd".encode())
    return sound.encode()


def _refuse_declarations(*_: object) -> None:
    raise Unreadable("declares XML entities or attributes, which no drawing does and which can expand without limit")


class _Reader:
    def __init__(self, path: Path, allowed: Sequence[Path], attachments: Attachments) -> None:
        self.drawing = ForeignDrawing()
        self.recognised = False
        self._attachments, self._backgrounds = attachments, Backgrounds(self.drawing, path, allowed, attachments.read)
        self._path: list[str] = []  # the open elements, below the root
        self._layer = -1
        self._layers: list[list[Stroke | Items]] = []
        self._attributes: dict[str, str] = {}  # of the open item, and of its attachment
        self._text: list[str] | None = None
        self._strokes = self._others = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self.recognised:
            _check_root(tag, attributes)
            self.recognised = True
            return
        if self._path == _IN_LAYER and tag in _ITEMS:
            self._attributes, self._text = attributes, []
        elif not self._path and tag == "page":
            self._start_page(attributes)
        elif self._path == ["page"] and tag == "background":
            self.drawing.pages[-1] = self._backgrounds.behind(self.drawing.pages[-1], attributes)
        elif self._path == ["page"] and tag == "layer":
            self._start_layer(attributes.get("name", ""))
        elif self._text is not None and tag == "attachment":
            self._attributes["attachment"] = attributes.get("path", "")
        elif tag in _ITEMS:
            self.drawing.left_out[f"misplaced {_ITEMS[tag]}"] += 1
        elif self._path == _IN_LAYER and tag != "timestamp":
            self.drawing.left_out["unknown element"] += 1
        if attributes.get("fn"):
            self.drawing.left_out["audio mark"] += 1
        self._strokes, self._others = self._strokes + (tag == "stroke"), self._others + (tag != "stroke")
        self._path.append(tag)
        if len(self._path) > MAX_NESTING:
            raise Unreadable(f"nests elements past the limit of {MAX_NESTING}")
        if self._strokes > MAX_STROKES or self._others > MAX_OTHER_ELEMENTS:
            raise Unreadable(f"is past the limit of {MAX_STROKES:,} strokes and {MAX_OTHER_ELEMENTS:,} other elements")

    def text(self, text: str) -> None:
        if self._text is not None:
            self._text.append(text)

    def end(self, tag: str) -> None:
        del self._path[-1:]
        if self._text is not None and self._path == _IN_LAYER:
            try:
                self._layers[self._layer] += self._item(tag, self._attributes, "".join(self._text))
            except Unreadable:
                raise
            except (ValueError, KeyError, InkplaneError):
                self.drawing.left_out[f"unreadable {_ITEMS[tag]}"] += 1
            self._text = None

    def finish(self) -> ForeignDrawing:
        for index, (layer, parts) in enumerate(zip(self.drawing.layers, self._layers, strict=True)):
            layer.name = layer.name or f"Layer {index + 1}"
            for are_strokes, run in itertools.groupby(parts, lambda part: isinstance(part, Stroke)):
                own: list[Any] = list(run)
                layer.items += [items_of(own)] if are_strokes else own
        pages = self.drawing.pages
        papers = [page.color for page in pages if page.color and not (page.pdf or page.image)]
        self.drawing.background = papers[0] if papers else "white"
        if len(set(papers)) == 1:  # it is the document's background, so that a caller can choose another
            pages[:] = [page if page.pdf or page.image else page._replace(color=None) for page in pages]
        return self.drawing

    def _start_page(self, attributes: dict[str, str]) -> None:
        pages = self.drawing.pages
        if len(pages) == MAX_PAGES:
            raise Unreadable(f"is past the limit of {MAX_PAGES:,} pages")
        top, (width, height) = pages[-1].box[3] + PAGE_GAP if pages else 0, (_side(attributes, name) for name in _A4)
        pages.append(Page(0, check_page_box((0, top, width, top + height)), (1.0, 1.0, 1.0, 1.0)))
        self._layer = -1

    def _start_layer(self, name: str) -> None:
        self._layer += 1
        if self._layer == MAX_LAYERS:
            raise Unreadable(f"is past the limit of {MAX_LAYERS:,} layers")
        if self._layer == len(self._layers):
            self._layers.append([])
            self.drawing.layers.append(ForeignLayer(""))
        layer = self.drawing.layers[self._layer]
        layer.name = layer.name or name

    def _item(self, tag: str, attributes: dict[str, str], text: str) -> list[Stroke | Items]:
        top = self.drawing.pages[-1].box[1]
        if tag == "stroke":
            return read_stroke(attributes, text, top / UNITS_PER_POINT)
        if tag in ("text", "link"):
            return [read_text(attributes, text, top)]
        data = (
            self._attachments.read(attributes["attachment"])
            if "attachment" in attributes
            else binascii.a2b_base64(text)
        )
        return [read_image(attributes, data or b"", top, self.drawing.assets)]


def _check_root(tag: str, attributes: dict[str, str]) -> None:
    if tag == "mlt":
        raise Unreadable("is a video editor's MLT project, not a Milton drawing")
    if tag not in ("xournal", "MrWriter"):
        raise Unreadable(f"is XML that starts with <{tag:.40}>, not a Milton or Xournal++ drawing")
    version = attributes.get("fileversion", "")[:9]
    if version.isdecimal() and int(version) > _NEWEST:
        raise Unreadable(
            f"has Xournal++ format version {int(version)}; inkplane reads 1 to {_NEWEST}, and nothing newer"
        )


def _side(attributes: dict[str, str], name: str) -> float:
    """That of A4, unless it is sound."""
    with contextlib.suppress(ValueError):
        if 0.1 < (side := length_of(attributes.get(name, ""))) < _LONGEST_SIDE:
            return side
    return _A4[name] * UNITS_PER_POINT
