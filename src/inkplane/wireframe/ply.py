"""PLY, as text or binary. Text becomes an array of float64 first, so that one walk reads both."""

import re
from typing import NamedTuple

import numpy as np

from inkplane.errors import Unreadable
from inkplane.files import BYTE_ORDER_MARKS, text_of
from inkplane.inputs.arguments import Array, whole_numbers
from inkplane.items.strokes import offsets_of, point_indices
from inkplane.wireframe.faces import Polygons, strip_triangles

_NAMES = "char uchar short ushort int uint float double int8 uint8 int16 uint16 int32 uint32 float32 float64"
_TYPES = dict(zip(_NAMES.split(), ["i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8"] * 2, strict=True))
_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*ply\s(.*?)[\r\n]end_header[ \t]*(?:\r\n|\n|\r)", re.DOTALL)


class Property(NamedTuple):
    name: str
    kind: np.dtype
    count_kind: np.dtype | None  # of a list


def read_ply(data: bytes) -> tuple[Array, Polygons]:
    """Give the vertices and polygons of a PLY. Raises Unreadable, or ValueError if it is damaged."""
    data = text_of(data).encode() if data.startswith(BYTE_ORDER_MARKS[1:]) else data
    header = _HEADER.match(data[: 2**20])
    if not header:
        raise Unreadable("is not a PLY, or its header is cut off")
    try:
        order, elements = _read_header(text_of(header[1]))
        body = data[header.end() :] if order else np.array(data[header.end() :].split(), np.float64).tobytes()
        lines = np.zeros(1, int) if order else _line_starts(data[header.end() :])
        has_a_line_a_row = len(lines) - 1 == sum(count for _, count, _ in elements) > 0
        tables, at = {}, 0
        for name, count, properties in elements:
            if has_a_line_a_row and count > 0:
                tables[name], at = _read_lines(body, lines[: count + 1], properties), lines[count]
                lines = lines[count:]
            else:
                tables[name], at = _read_element(body, at, count, properties)
        if at < len(body) and not order:
            raise ValueError("it holds more numbers than its header says")
        vertices = np.stack([tables["vertex"][axis][0] for axis in "xyz"], axis=1)
        faces, edges = tables.get("face", {}), tables.get("edge")
        corners, lengths = np.empty(0), np.empty(0, int)
        if any(name == "face" and count for name, count, _ in elements):
            corners, lengths = faces.get("vertex_index") or faces["vertex_indices"]
        if strips := tables.get("tristrips"):
            indices, counts = strips.get("vertex_indices") or strips["vertex_index"]
            triangles = strip_triangles(np.insert(whole_numbers(indices, "its indices"), counts.cumsum(), -1))
            corners, lengths = np.r_[corners, triangles.reshape(-1)], np.r_[lengths, np.full(len(triangles), 3)]
        if edges:
            pairs = np.stack([edges["vertex1"][0], edges["vertex2"][0]], axis=1)
            corners, lengths = np.r_[corners, pairs.reshape(-1)], np.r_[lengths, np.full(len(pairs), 2)]
    except (KeyError, IndexError) as error:
        raise ValueError(f"its header lacks or misspells something ({error})") from None
    return vertices, Polygons(whole_numbers(corners, "its indices"), offsets_of(lengths))


def _read_header(text: str) -> tuple[str, list[tuple[str, int, list[Property]]]]:
    order, elements = "", list[tuple[str, int, list[Property]]]()
    for words in filter(None, map(str.split, text.splitlines())):
        if words[0] == "format":
            order = _ORDERS[words[1]]
        elif words[0] == "element":
            elements.append((words[1], int(words[2]), []))
        elif words[0] == "property":
            kinds = [np.dtype(order + _TYPES[word] if order else "f8") for word in words[1:-1] if word != "list"]
            elements[-1][2].append(Property(words[-1], kinds[-1], kinds[0] if words[1] == "list" else None))
    return order, elements


def _line_starts(text: bytes) -> Array:
    """Where each line that is not blank starts, and where the last ends, once the text is an array of float64."""
    letters = np.frombuffer(b"\n" + text, np.uint8)
    is_space = letters <= ord(" ")
    words = np.flatnonzero(is_space[:-1] & ~is_space[1:]) + 1
    breaks = np.flatnonzero((letters == ord("\n")) | (letters == ord("\r")))
    return 8 * np.unique(np.r_[words.searchsorted(breaks), len(words)])


def _read_lines(body: bytes, lines: Array, properties: list[Property]) -> dict[str, tuple[Array, Array]]:
    """As `_read_element`, for text with a row on each line. Columns that the header does not declare are skipped."""
    numbers, at, ends, table = np.frombuffer(body), lines[:-1] // 8, lines[1:] // 8, {}
    for each in properties:
        lengths = np.ones_like(at)
        if each.count_kind:
            lengths, at = whole_numbers(numbers[np.minimum(at, ends - 1)], "its counts"), at + 1
        if ((lengths < 0) | (lengths > ends - at)).any():
            raise Unreadable("is cut off, or a line lacks a number")
        table[each.name], at = (numbers[point_indices(at, lengths)], lengths), at + lengths
    return table


def _read_element(
    body: bytes, at: int, count: int, properties: list[Property]
) -> tuple[dict[str, tuple[Array, Array]], int]:
    """Each property's values and how many each row has; and where the element ends."""
    if not 0 <= count * len(properties) <= len(body) - at:
        raise Unreadable("is cut off")
    if not (count and properties):
        return {each.name: (np.empty(0), np.empty(0, int)) for each in properties}, at
    starts, lengths, end = _walk(body, at, 1, properties)
    # Most files have rows of one length, which need no walk.
    starts, lengths, end = (
        starts + (end - at) * np.arange(count)[:, None],
        lengths.repeat(count, 0),
        at + (end - at) * count,
    )
    if end > len(body) or any(
        each.count_kind
        and (_values(body, starts[:, k] - each.count_kind.itemsize, each.count_kind) != lengths[0, k]).any()
        for k, each in enumerate(properties)
    ):
        starts, lengths, end = _walk(body, at, count, properties)
    table = {}
    for each, start, length in zip(properties, starts.T, lengths.T, strict=True):
        places = np.repeat(start, length) + point_indices(np.zeros_like(length), length) * each.kind.itemsize
        table[each.name] = _values(body, places, each.kind), length
    return table, end


def _walk(body: bytes, at: int, count: int, properties: list[Property]) -> tuple[Array, Array, int]:
    starts, lengths = np.zeros((2, count, len(properties)), np.int64)
    for row in range(count):
        for k, each in enumerate(properties):
            length = 1
            if each.count_kind:
                at += each.count_kind.itemsize
                length = (
                    int(np.frombuffer(body, each.count_kind, 1, at - each.count_kind.itemsize)[0])
                    if at <= len(body)
                    else 0
                )
            if length < 0 or at + length * each.kind.itemsize > len(body):
                raise Unreadable("is cut off")
            starts[row, k], lengths[row, k] = at, length
            at += length * each.kind.itemsize
    return starts, lengths, at


def _values(body: bytes, places: Array, kind: np.dtype) -> Array:
    return np.ndarray(max(len(body) - kind.itemsize + 1, 0), kind, body, strides=(1,))[places]
