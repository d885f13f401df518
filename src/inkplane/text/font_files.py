"""Font files as HarfBuzz takes them."""

import io
import struct
from typing import Any

import uharfbuzz as hb

from inkplane.errors import InkplaneError
from inkplane.files import faults_named, read_whole

_MOST_BYTES = 2**29
_OUTLINES = {"glyf", "CFF ", "CFF2", "CBDT", "sbix"}


def open_face(path: str, index: int) -> Any:
    """Open one face of a font's file.

    Raises InkplaneError unless it is a whole TrueType, OpenType, WOFF or Type 1 font.
    """
    with faults_named(path):
        data = read_whole(path, _MOST_BYTES)
    try:
        if data.startswith((b"wOF", b"%!", b"\x80\x01")):
            data = _from_woff(data) if data.startswith(b"w") else _from_type1(path)
        face = hb.Face(data, index)
        if not (face.glyph_count and _OUTLINES.intersection(face.table_tags) and len(face.unicodes)):
            raise ValueError("it has no glyphs that can be read")
        _check_length(data, index)
    except Exception as error:  # fontTools raises all kinds
        raise InkplaneError(f"{path}: cannot be used as a font ({error})") from None
    return face


def _check_length(data: bytes, index: int) -> None:
    """HarfBuzz would take what is missing for blank."""
    start = struct.unpack_from(">I", data, 12 + 4 * index)[0] if data.startswith(b"ttcf") else 0
    for table in range(struct.unpack_from(">H", data, start + 4)[0]):
        if sum(struct.unpack_from(">II", data, start + 20 + 16 * table)) > len(data):
            raise ValueError("it is cut short")


def _from_woff(data: bytes) -> bytes:
    from fontTools.ttLib import TTFont

    font = TTFont(io.BytesIO(data))
    font.flavor = None
    return _saved(font)


def _from_type1(path: str) -> bytes:
    from fontTools import agl, t1Lib
    from fontTools.fontBuilder import FontBuilder
    from fontTools.pens.t2CharStringPen import T2CharStringPen

    with open(path, "rb") as file:
        font = t1Lib.T1Font(path, "latin-1", "PFB" if file.read(1) == b"\x80" else "OTHER")
    glyphs, programs, builder = font.getGlyphSet(), {}, FontBuilder(round(1 / font["FontMatrix"][0]), isTTF=False)
    names = sorted(glyphs, key=lambda name: name != ".notdef")
    for name in names:
        glyphs[name].draw(pen := T2CharStringPen(None, glyphs))
        programs[name] = pen.getCharString()
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({ord(text): name for name in names if len(text := agl.toUnicode(name)) == 1})
    builder.setupCFF(font["FontName"], {}, programs, {})
    builder.setupHorizontalMetrics({name: (round(glyphs[name].width), 0) for name in names})
    builder.setupHorizontalHeader(ascent=round(font["FontBBox"][3]), descent=round(font["FontBBox"][1]))
    builder.setupNameTable({"familyName": font["FontInfo"].get("FamilyName", font["FontName"])})
    return _saved(builder.font)


def _saved(font: Any) -> bytes:
    font.save(file := io.BytesIO())
    return file.getvalue()
