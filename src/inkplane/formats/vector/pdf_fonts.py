"""Text in PDF: glyphs by their ids, a subset of each font, and the characters that they stand for."""

import itertools
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pydyf
import uharfbuzz as hb
import xxhash

from inkplane.errors import InkplaneError
from inkplane.formats.vector.writing import Written
from inkplane.text.faces import Face
from inkplane.text.font import Font, typeface_of
from inkplane.text.glyphs import GLYPHS
from inkplane.text.labels import Placed

_CMAP = (
    "/CIDInit/ProcSet findresource begin 12 dict begin begincmap/CMapName/Unicode def/CMapType 2 def\n"
    "1 begincodespacerange<0000><ffff>endcodespacerange\n{}\n"
    "endcmap CMapName currentdict/CMap defineresource pop end end"
)


class _Mark(NamedTuple):
    face: Face
    glyph: int
    x: float
    y: float
    stretch: float = 1

    @property
    def advance(self) -> float:
        return self.face.font.get_glyph_h_advance(self.glyph) * self.face.unit * self.stretch


def _mark(placed: Placed) -> _Mark:
    face, glyph, image = GLYPHS.glyphs[placed.number]
    mark = _Mark(face, glyph, placed.x, placed.y)
    if image or not {"glyf", "CFF ", "CFF2"}.intersection(face.font.face.table_tags):
        return _blank(mark.x, mark.y, mark.advance)  # its image is there already
    return mark


def _blank(x: float, y: float, width: float) -> _Mark:
    face = typeface_of(Font()).face
    return _Mark(face, face.font.get_nominal_glyph(ord("\N{EM SPACE}")), x, y, max(width, 0.01))


class Fonts:
    """The fonts of one PDF. It notes the glyphs that are shown, and embeds only those."""

    def __init__(self, add: Callable[[Any], bytes]) -> None:
        """`add` puts an object in the file, and gives its reference."""
        self.resources, self._add = pydyf.Dictionary(), add
        self._used: dict[Face, dict[int, str]] = {}  # for each glyph, the text that it was first seen with

    def show(self, written: Written) -> str:
        """Give the PDF operators that draw one line. Its glyphs are noted for `embed`."""
        text, glyphs = written.line.text, written.line.glyphs
        starts = sorted({glyph.cluster for glyph in glyphs})
        spelled = {start: text[start:stop] for start, stop in itertools.pairwise([*starts, len(text)])}
        shown = []
        for cluster, same in itertools.groupby(glyphs, lambda glyph: glyph.cluster):
            shown.append(self._cluster(list(same), spelled[cluster]))
        return f"{' '.join(f'{number:.5f}' for number in written.matrix)} cm BT {' '.join(shown)} ET"

    def embed(self) -> None:
        """Put the glyphs that were shown into the file, as fonts. Call it once, after all text."""
        for index, (face, texts) in enumerate(self._used.items()):
            self.resources[f"T{index}"] = self._add(self._font(face, texts))

    def _cluster(self, glyphs: list[Placed], text: str) -> str:
        marks = [_mark(placed) for placed in glyphs]
        if unicodedata.bidirectional(text[0]) not in ("R", "AL"):
            return self._spell(marks, text)
        # Readers reverse such text letter by letter, even within a ligature. So each letter gets a glyph of its own.
        right = max(mark.x + mark.advance for mark in marks)
        others = [self._spell([_blank(right, 0, 0.01)], letter) for letter in text[-2::-1]]
        return " ".join([self._spell(marks, text[-1]), *others])

    def _spell(self, marks: list[_Mark], text: str) -> str:
        """Where the glyphs do not spell it, it says what it is."""
        operators, read = [], ""
        for face, glyph, x, y, stretch in marks:
            read += self._used.setdefault(face, {}).setdefault(glyph, text if len(marks) == 1 else "")
            font = list(self._used).index(face)
            operators.append(f"/T{font} 1 Tf {stretch:.4g} 0 0 -1 {x:.4f} {y:.4f} Tm <{glyph:04x}>Tj")
        shown = " ".join(operators)
        return shown if read == text else f"/Span<</ActualText<feff{_hex(text)}>>>BDC {shown} EMC"

    def _font(self, face: Face, texts: dict[int, str]) -> Any:
        tag = "".join(chr(65 + byte % 26) for byte in xxhash.xxh64(repr(sorted(texts)).encode()).digest()[:6])
        name, per_mille = f"/{tag}+{re.sub('[^A-Za-z0-9]', '', face.family)}", 1000 * face.unit
        is_truetype, data = "glyf" in face.font.face.table_tags, _subset(face, texts)
        program = self._add(pydyf.Stream([data], {} if is_truetype else {"Subtype": "/OpenType"}, compress=True))
        ascent, descent = round(1000 * face.ascent), -round(1000 * face.descent)
        descriptor = {"Type": "/FontDescriptor", "FontName": name, "Flags": 4, "ItalicAngle": 0, "StemV": 80}
        descriptor |= {
            "Ascent": ascent,
            "Descent": descent,
            "CapHeight": ascent,
            "FontBBox": f"[-1000 {descent} 3000 {ascent}]",
        }
        descriptor["FontFile2" if is_truetype else "FontFile3"] = program
        widths = " ".join(f"{glyph}[{face.font.get_glyph_h_advance(glyph) * per_mille:.1f}]" for glyph in sorted(texts))
        glyphs = {"Type": "/Font", "Subtype": f"/CIDFontType{2 * is_truetype}", "BaseFont": name, "W": f"[{widths}]"}
        glyphs |= {"CIDSystemInfo": "<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>"}
        glyphs |= {"CIDToGIDMap": "/Identity"} if is_truetype else {}
        descendant = self._add(pydyf.Dictionary(glyphs | {"FontDescriptor": self._add(pydyf.Dictionary(descriptor))}))
        unicodes = self._add(pydyf.Stream([_CMAP.format("\n".join(_mappings(texts)))], compress=True))
        facts = {"Type": "/Font", "Subtype": "/Type0", "BaseFont": name, "Encoding": "/Identity-H"}
        return pydyf.Dictionary(facts | {"DescendantFonts": pydyf.Array([descendant]), "ToUnicode": unicodes})


def _mappings(texts: dict[int, str]) -> Iterator[str]:
    for glyph, text in sorted(texts.items()):  # the order in which they came would spell the text
        if text:
            yield f"1 beginbfchar<{glyph:04x}><{_hex(text)}>endbfchar"


def _hex(text: str) -> str:
    return text.encode("utf-16-be").hex()


def _subset(face: Face, glyphs: dict[int, str]) -> bytes:
    wanted, flags = hb.SubsetInput(), hb.SubsetFlags
    wanted.glyph_set.update(glyphs)
    wanted.flags = flags.RETAIN_GIDS | flags.NO_HINTING | flags.NOTDEF_OUTLINE | flags.NO_LAYOUT_CLOSURE
    wanted.flags |= flags.CFF_IDENTITY_CHARSET | flags.DOWNGRADE_CFF2
    wanted.drop_table_tag_set.update(int.from_bytes(tag) for tag in (b"GSUB", b"GPOS", b"GDEF"))
    if face.font.face.has_var_data:
        wanted.pin_all_axes_to_default(face.font.face)
        for axis, value in face.axes.items():
            wanted.pin_axis_location(face.font.face, axis, value)
    try:
        return hb.subset(face.font.face, wanted).blob.data
    except RuntimeError:
        raise InkplaneError(f"the font {face.family!r} cannot be embedded; export with outlines=True") from None
