"""Calling HarfBuzz, and reading its glyphs with no Python for each."""

import ctypes
import functools
import struct
from typing import Any

import numpy as np
import uharfbuzz as hb

from inkplane.errors import InkplaneError
from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, Vector, kernel, unsigned
from inkplane.jit.lanes import words_at
from inkplane.text.faces import Face

# A shaped glyph's row: how `hb_glyph_info_t` begins, and then `hb_glyph_position_t`. Lengths are in the font's units.
GLYPH_ID, FLAGS, CLUSTER, ADVANCE, _, X_OFFSET, Y_OFFSET, _FIELDS = range(8)
UNSAFE_TO_BREAK, UNSAFE_TO_CONCAT = 1, 2


def shape(text: str, face: Face, script: str, language: str, backward: bool) -> Array:
    """Give a row for each glyph of one run, from left to right."""
    buffer = hb.Buffer()
    buffer.add_str(text)
    buffer.direction, buffer.language = "rtl" if backward else "ltr", language
    buffer.script, buffer.flags = script or "Zyyy", hb.BufferFlags.PRODUCE_UNSAFE_TO_CONCAT
    hb.shape(face.font, buffer)
    infos, positions = buffer.glyph_infos, buffer.glyph_positions or []
    rows = np.empty((len(infos), _FIELDS), np.int32)
    _copy_structs(_addresses(infos), _addresses(positions), _struct_offsets(), rows)
    return rows


def _addresses(objects: list[Any]) -> Array:
    return np.frombuffer(np.fromiter(objects, object, len(objects)).tobytes(), np.int64)


@functools.cache
def _struct_offsets() -> tuple[int, int]:
    """Where the binding's objects hold HarfBuzz's public structs. Their attributes take five times as long to read."""
    (buffer := hb.Buffer()).add_codepoints([*[0] * 77, 0x10FFFD], 77)
    buffer.guess_segment_properties()
    hb.shape(font := hb.Font(hb.Face(b"")), buffer)
    (info,), (position,) = buffer.glyph_infos, buffer.glyph_positions
    cluster, advance = struct.pack("i", info.cluster), struct.pack("4i", font.get_glyph_h_advance(0), 0, 0, 0)
    offsets = _offset_in(info, cluster) - 4 * CLUSTER, _offset_in(position, advance)
    if min(offsets) < object.__basicsize__:
        raise InkplaneError(f"text cannot be shaped with uharfbuzz {hb.__version__}; install 0.57")
    return offsets


def _offset_in(holder: object, wanted: bytes) -> int:
    return ctypes.string_at(id(holder), type(holder).__basicsize__).find(wanted, 24)


@kernel
def _copy_structs(
    infos: Vector[np.int64], positions: Vector[np.int64], offsets: tuple[int, int], rows: Matrix[np.int32]
) -> None:
    for glyph in range(len(rows)):
        info, position = words_at(infos[glyph] + offsets[0], ADVANCE), words_at(positions[glyph] + offsets[1], 4)
        for field in range(ADVANCE):
            rows[unsigned(glyph), field] = info[field]
        for field in range(4):
            rows[unsigned(glyph), ADVANCE + field] = position[field]
