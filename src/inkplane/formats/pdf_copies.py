"""Pages of other PDFs as forms in ours, so that they stay vectors and keep their text.

PDFium, which draws them on the screen, first writes each file afresh with its annotations made part of its pages.
"""

import io
from collections.abc import Callable
from typing import Any

import pydyf
import pypdf
from pypdf.generic import ArrayObject, DictionaryObject, IndirectObject, StreamObject

from inkplane.canvas.pdf_pages import StoredPage, flattened
from inkplane.errors import InkplaneError

# These lead to other pages, or to what is never drawn.
_NOT_COPIED = "/Length", "/Parent", "/P", "/Metadata", "/PieceInfo", "/StructParent", "/StructParents"
_TURNS = {0: (1, 0, 0, 1, 0, 0), 90: (0, -1, 1, 0, 0, 1), 180: (-1, 0, 0, -1, 1, 1), 270: (0, 1, -1, 0, 1, 0)}


class PageCopier:
    """For one file's pages. What they share, such as a font, is copied once. `add` gives an object's reference."""

    def __init__(self, page: StoredPage, add: Callable[[Any], bytes]) -> None:
        self._reader, self._add = pypdf.PdfReader(io.BytesIO(flattened(page.file()))), add
        self._references: dict[int, bytes] = {}
        self._waiting: list[tuple[_Verbatim, Any]] = []

    def form(self, index: int) -> bytes:
        """The reference of a form that fills the unit square with that page, upright."""
        try:
            return self._form(self._reader.pages[index])
        except (pypdf.errors.PyPdfError, LookupError, ValueError, TypeError, AttributeError, RecursionError) as error:
            raise InkplaneError(f"page {index + 1} of a PDF in the document is damaged ({error})") from None

    def optional_content(self) -> list[tuple[bytes, bool]]:
        """The layers that the copied pages use, and whether each shows."""
        properties = self._reader.root_object.get("/OCProperties", DictionaryObject()).get_object()
        usual = properties.get("/D", DictionaryObject()).get_object()
        groups, on, off = (
            [getattr(each, "idnum", None) for each in table.get(key, ArrayObject()).get_object()]
            for table, key in ((properties, "/OCGs"), (usual, "/ON"), (usual, "/OFF"))
        )
        is_on = usual.get("/BaseState") != "/OFF"
        used = [number for number in groups if number in self._references]
        return [(self._references[number], number not in off and (is_on or number in on)) for number in used]

    def _form(self, page: pypdf.PageObject) -> bytes:
        media, crop = (
            [sorted(map(float, box[axis:4:2])) for axis in range(2)] for box in (page.mediabox, page.cropbox)
        )
        (left, right), (bottom, top) = ((max(a[0], b[0]), min(a[1], b[1])) for a, b in zip(media, crop, strict=True))
        to_square = (
            pypdf.Transformation().translate(-left, -bottom).scale(1 / (right - left or 1), 1 / (top - bottom or 1))
        )
        matrix = to_square.transform(pypdf.Transformation(_TURNS[page.rotation // 90 % 4 * 90])).ctm
        contents = page.get_contents()
        facts = {
            "Type": "/XObject",
            "Subtype": "/Form",
            "BBox": f"[{left:f} {bottom:f} {right:f} {top:f}]",
            "Matrix": f"[{' '.join(f'{number:.12f}' for number in matrix)}]",
            "Resources": self._text(page.get("/Resources", DictionaryObject())),
        }
        # A form inherits the pen, which a page takes for granted.
        drawing = b"0 J 0 j 1 w 0 g 0 G\n" + (contents.get_data() if contents is not None else b"")
        reference = self._add(pydyf.Stream([drawing], facts, compress=True))
        while self._waiting:  # not by recursion, since a chain of references may be long
            copy, original = self._waiting.pop()
            copy.text = self._text(original)
        return reference

    def _text(self, value: Any) -> bytes:
        if isinstance(value, IndirectObject):
            if value.idnum not in self._references:
                self._references[value.idnum] = self._add(copy := _Verbatim())
                self._waiting.append((copy, value.get_object()))
            return self._references[value.idnum]
        if isinstance(value, DictionaryObject):
            entries = b" ".join(
                self._text(key) + b" " + self._text(each) for key, each in value.items() if key not in _NOT_COPIED
            )
            if not isinstance(value, StreamObject):
                return b"<<%s>>" % entries
            data = StreamObject.get_data(value)  # still packed
            return b"<<%s/Length %d>>stream\n%s\nendstream" % (entries, len(data), data)
        if isinstance(value, ArrayObject):
            return b"[%s]" % b" ".join(map(self._text, value))
        if value is None:
            return b"null"
        value.write_to_stream(text := io.BytesIO())
        return text.getvalue()


class _Verbatim(pydyf.Object):  # type: ignore[misc]
    text = b"null"

    @property
    def data(self) -> bytes:
        return self.text
