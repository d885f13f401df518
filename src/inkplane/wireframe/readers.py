"""Mesh files. OBJ and PLY are read here, since libraries cut their polygons into triangles."""

import io
import json
import re
import warnings
from pathlib import Path

import numpy as np

from inkplane.errors import Unreadable
from inkplane.files import PathLike, faults_named, read_whole, text_of
from inkplane.picture.arguments import Array
from inkplane.picture.strokes import offsets_of, point_indices
from inkplane.wireframe.faces import Polygons
from inkplane.wireframe.ply import read_ply

MAX_BYTES = 2**30
_MOST_INSTANCED = 50_000_000  # triangles, once a GLB's nodes have repeated its meshes
_OBJ_LINE = re.compile(r"^[^\S\n]*([vfl])[^\S\n]+(.*)", re.MULTILINE)


def read_mesh(path: PathLike) -> tuple[Array, Polygons]:
    with faults_named(path):
        kind = Path(path).suffix.lower()
        if kind not in _READERS:
            raise Unreadable("is not a mesh: its name must end in .obj, .stl, .ply or .glb")
        try:
            with np.errstate(all="ignore"):
                vertices, (corners, offsets) = _READERS[kind](read_whole(path, MAX_BYTES))
                vertices = vertices.astype(np.float64)
        except (ValueError, OverflowError) as error:
            raise Unreadable(f"is damaged: {error!s:.120}") from None
        if not corners.size:
            raise Unreadable("has no faces or lines")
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
    is_vertex, is_line = lines[:, 0] == "v", lines[:, 0] == "l"
    triples = [line.split()[:3] for line in lines[is_vertex, 1]]
    if short := [triple for triple in triples if len(triple) < 3]:
        raise ValueError(f"the line 'v {' '.join(short[0])}' lacks a coordinate")
    vertices = np.array(triples, np.float64).reshape(-1, 3)
    words = [re.sub(r"/\S*", "", line).split() for line in lines[~is_vertex, 1]]
    lengths = np.array(list(map(len, words)), np.int64)
    corners = np.array([word for line in words for word in line], np.int64)
    # A negative index counts back from the vertices read so far.
    corners += np.where(corners < 0, np.repeat(is_vertex.cumsum()[~is_vertex], lengths), -1)
    starts, is_line = offsets_of(lengths)[:-1], is_line[~is_vertex]
    steps = point_indices(starts[is_line], np.maximum(lengths[is_line] - 1, 0))
    starts, lengths = np.r_[starts[~is_line], steps], np.r_[lengths[~is_line], np.full(len(steps), 2)]
    return vertices, Polygons(corners[point_indices(starts, lengths)], offsets_of(lengths))


def _read_stl(data: bytes) -> tuple[Array, Polygons]:
    """A binary file may start with "solid" too, so its length decides."""
    count = int.from_bytes(data[80:84], "little")
    if count and 0 <= len(data) - 84 - 50 * count < 50:
        vertices = np.frombuffer(data, [("normal", "V12"), ("corners", "<f4", 9), ("spare", "V2")], count, 84)[
            "corners"
        ]
    elif (text := text_of(data).lower()).rfind("endsolid") > text.rfind("outer loop"):
        vertices = np.array(re.findall(r"^[ \t]*vertex\s+(\S+)\s+(\S+)\s+(\S+)", text, re.MULTILINE), np.float64)
    else:
        raise Unreadable("is cut off, or is not an STL")
    if vertices.size % 9:
        raise ValueError("a facet lacks a vertex")
    vertices = vertices.reshape(-1, 3)
    return vertices, Polygons(np.arange(len(vertices)), np.arange(0, len(vertices) + 1, 3))


def _read_glb(data: bytes) -> tuple[Array, Polygons]:
    import trimesh

    if not data.startswith(b"glTF"):
        raise Unreadable("is not a GLB")
    try:
        facts = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
        if packed := [name for name in facts.get("extensionsRequired", []) if "compression" in name]:
            raise Unreadable(f"is compressed with {packed[0]}; export it without")
        if sum(accessor["count"] for accessor in facts.get("accessors", [])) > 4 * len(data):
            raise Unreadable("is damaged: it claims more numbers than it holds")
        with warnings.catch_warnings(action="ignore"):
            scene = trimesh.load_scene(io.BytesIO(data), "glb", process=False, skip_materials=True)
            placed = [
                (scene.geometry[name], matrix) for matrix, name in map(scene.graph.get, scene.graph.nodes_geometry)
            ]
        placed = [(mesh, matrix) for mesh, matrix in placed if hasattr(mesh, "faces")]
        if sum(len(mesh.faces) + len(mesh.vertices) for mesh, _ in placed) > _MOST_INSTANCED:
            raise Unreadable(f"has more than the limit of {_MOST_INSTANCED:,} triangles and vertices")
        vertices, faces, first = [np.empty((0, 3))], [np.empty((0, 3), np.int64)], 0
        for mesh, matrix in placed:
            vertices.append(mesh.vertices @ matrix[:3, :3].T + matrix[:3, 3])
            faces.append(first + (mesh.faces[:, ::-1] if np.linalg.det(matrix) < 0 else mesh.faces))
            first += len(mesh.vertices)
        corners = np.concatenate(faces).reshape(-1)
        return np.concatenate(vertices), Polygons(corners, np.arange(0, len(corners) + 1, 3))
    except (Unreadable, MemoryError):
        raise
    except Exception as error:  # trimesh raises nearly anything on a damaged file
        raise ValueError(repr(error)) from None


_READERS = {".obj": _read_obj, ".stl": _read_stl, ".ply": read_ply, ".glb": _read_glb}
SUFFIXES = tuple(_READERS)
