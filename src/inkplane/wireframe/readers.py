"""Mesh files. They are read here, since libraries cut polygons into triangles and drop lines."""

import re
from pathlib import Path

import numpy as np

from inkplane.errors import Unreadable
from inkplane.files import BYTE_ORDER_MARKS, PathLike, faults_named, read_whole, text_of
from inkplane.inputs.arguments import Array
from inkplane.items.strokes import offsets_of, point_indices
from inkplane.wireframe.faces import Polygons
from inkplane.wireframe.gltf import read_gltf
from inkplane.wireframe.ply import read_ply

MAX_BYTES = 2**30
_FACET = np.dtype([("normal", "V12"), ("corners", "<f4", 9), ("spare", "V2")])
_PADDING = b"\0\x1a\xff \r\n"
_OBJ_LINE = re.compile(r"^[^\S\n]*([vflp])[^\S\n]+(.*)", re.MULTILINE)


def read_mesh(path: PathLike) -> tuple[Array, Polygons]:
    """Give its distinct vertices, (V, 3), and polygons. With only vertices, each is a dot. Raises InkplaneError."""
    with faults_named(path):
        kind = Path(path).suffix.lower()
        if kind not in SUFFIXES:
            raise Unreadable("is not a mesh: its name must end in .obj, .stl, .ply, .gltf or .glb")
        try:
            with np.errstate(all="ignore"):
                data = read_whole(path, MAX_BYTES)
                vertices, (corners, offsets) = _READERS[kind](data) if kind in _READERS else read_gltf(data, Path(path))
                vertices = vertices.astype(np.float64)
        except (ValueError, OverflowError) as error:
            raise Unreadable(f"is damaged: {error!s:.120}") from None
        if not (corners.size or len(vertices)):
            raise Unreadable("has no faces, lines or points")
        if not corners.size:
            corners, offsets = np.arange(len(vertices)), np.arange(len(vertices) + 1)
        if not 0 <= corners.min() <= corners.max() < len(vertices):
            raise Unreadable(f"is damaged: a face names a vertex that is not among its {len(vertices)}")
        if not (np.abs(vertices) < 1e100).all():
            raise Unreadable("is damaged: a vertex is not a number within 1e100")
    welded, which = _welded(vertices)
    return welded, Polygons(which[corners], offsets)


def _welded(vertices: Array) -> tuple[Array, Array]:
    """The different ones, and which of those each is. `np.unique` by rows is far slower, and deaf to Ctrl+C."""
    order = np.arange(len(vertices))
    for column in vertices.T[::-1]:
        order = order[column[order].argsort(kind="stable")]
    ordered, which = vertices[order], np.empty_like(order)
    new = np.r_[True, (ordered[1:] != ordered[:-1]).any(axis=1)]
    which[order] = new.cumsum() - 1
    return ordered[new], which


def _read_obj(data: bytes) -> tuple[Array, Polygons]:
    text = re.sub(r"#.*|\ufeff", "", text_of(data))  # first, since a comment may end in a backslash
    lines = np.array(_OBJ_LINE.findall(re.sub(r"\\[ \t]*\n", " ", text)), object).reshape(-1, 2)
    is_vertex = lines[:, 0] == "v"
    triples = [line.split()[:3] for line in lines[is_vertex, 1]]
    if short := [triple for triple in triples if len(triple) < 3]:
        raise ValueError(f"the line 'v {' '.join(short[0])}' lacks a coordinate")
    vertices = np.array(triples, np.float64).reshape(-1, 3)
    words = [re.sub(r"/\S*", "", line).split() for line in lines[~is_vertex, 1]]
    lengths = np.array(list(map(len, words)), np.int64)
    corners = np.array([word for line in words for word in line], np.int64)
    # A negative index counts back from the vertices read so far.
    corners += np.where(corners < 0, np.repeat(is_vertex.cumsum()[~is_vertex], lengths), -1)
    starts, (is_face, is_line, is_point) = offsets_of(lengths)[:-1], (lines[~is_vertex, 0] == key for key in "flp")
    steps = point_indices(starts[is_line], np.maximum(lengths[is_line] - 1, 0))
    dots = point_indices(starts[is_point], lengths[is_point])
    starts = np.r_[starts[is_face], steps, dots]
    lengths = np.r_[lengths[is_face], np.full(len(steps), 2), np.full(len(dots), 1)]
    return vertices, Polygons(corners[point_indices(starts, lengths)], offsets_of(lengths))


def _read_stl(data: bytes) -> tuple[Array, Polygons]:
    """A binary file may start with "solid" too, so its length decides. Some are padded, and some miscount."""
    count = int.from_bytes(data[80:84], "little")
    if len(data) >= 84 + 50 * max(count, 1) and not data.startswith(BYTE_ORDER_MARKS):
        if len(rest := data[84 + 50 * count :]) >= 50 and rest.strip(_PADDING):
            count, spare = divmod(len(data) - 84, 50)
            if spare:
                raise ValueError("it holds more than its header says, and no whole number of facets")
        vertices = np.frombuffer(data, _FACET, count, 84)["corners"]
    elif (text := text_of(data).lower()).rfind("endsolid") > text.rfind("outer loop"):
        vertices = np.array(re.findall(r"^[ \t]*vertex\s+(\S+)\s+(\S+)\s+(\S+)", text, re.MULTILINE), np.float64)
    else:
        raise Unreadable("is cut off, or is not an STL")
    if vertices.size % 9:
        raise ValueError("a facet lacks a vertex")
    vertices = vertices.reshape(-1, 3)
    return vertices, Polygons(np.arange(len(vertices)), np.arange(0, len(vertices) + 1, 3))


_READERS = {".obj": _read_obj, ".stl": _read_stl, ".ply": read_ply}
SUFFIXES = *_READERS, ".gltf", ".glb"
