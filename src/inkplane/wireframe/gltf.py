"""The geometry of a glTF 2 scene, as JSON (.gltf) or binary (.glb).

Skins keep their joints' poses, and morphs stay at rest.
"""

import base64
import functools
import itertools
import json
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import numpy as np

from inkplane.errors import InkplaneError, InkplaneWarning, Unreadable
from inkplane.files import faults_named, read_whole, text_of
from inkplane.inputs.arguments import Array
from inkplane.items.strokes import offsets_of
from inkplane.wireframe.faces import Polygons, strip_triangles

_MOST_NUMBERS = 150_000_000  # vertices and corners, once the nodes have repeated the meshes
_MOST_BUFFER_BYTES = 2**30
_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_POINTS, _LINES, _LINE_LOOP, _LINE_STRIP, _TRIANGLES, _TRIANGLE_STRIP, _TRIANGLE_FAN = range(7)

Node = dict[str, Any]


def read_gltf(data: bytes, path: Path) -> tuple[Array, Polygons]:
    """Give vertices in the scene's space. Raises Unreadable, or ValueError if the file is damaged."""
    try:
        facts, inner = _split_glb(data) if data.startswith(b"glTF") else (_parsed(text_of(data)), b"")
        if not str(facts["asset"]["version"]).startswith("2"):
            raise Unreadable("is not glTF 2")
        if packed := [name for name in facts.get("extensionsRequired", []) if "compression" in name]:
            raise Unreadable(f"is compressed with {packed[0]:.60}; export it without")
        if "EXT_mesh_gpu_instancing" in facts.get("extensionsUsed", []):
            warnings.warn(f"{path}: a mesh with GPU instances is drawn once", InkplaneWarning, stacklevel=4)
        return _Scene(facts, inner, path.parent).geometry()
    except (KeyError, IndexError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"it lacks or misspells something ({error})") from None


def _parsed(text: str | bytes) -> Node:
    """The standard lets a whole number be written as 1.0 or 1e2."""
    return json.loads(
        text, parse_float=lambda word: int(own) if abs(own := float(word)) < 2**53 and own.is_integer() else own
    )


def _split_glb(data: bytes) -> tuple[Node, bytes]:
    end = 20 + int.from_bytes(data[12:16], "little")
    return _parsed(data[20:end].rstrip(b"\0")), data[end + 8 :]


class _Scene:
    def __init__(self, facts: Node, inner: bytes, folder: Path) -> None:
        self._facts, self._inner, self._folder = facts, inner, folder
        self._parents = {
            child: at for at, node in enumerate(facts.get("nodes", [])) for child in node.get("children", [])
        }
        self._world_matrix_of = functools.cache(self._find_world_matrix)
        self._buffer, self._mesh = functools.cache(self._read_buffer), functools.cache(self._read_mesh)

    def geometry(self) -> tuple[Array, Polygons]:
        placed = list(self._placed_meshes())
        primitives = [each for index, _, _ in placed for each in self._facts["meshes"][index]["primitives"]]
        accessors = [
            each.get(key) for one in primitives for each, key in ((one, "indices"), (one["attributes"], "POSITION"))
        ]
        if sum(abs(self._facts["accessors"][each]["count"]) for each in accessors if each is not None) > _MOST_NUMBERS:
            raise Unreadable(f"has more than the limit of {_MOST_NUMBERS:,} vertices and corners")
        vertices, corners, lengths, first = [np.empty((0, 3))], [np.empty(0, int)], [np.empty(0, int)], 0
        for index, own, skin in placed:
            for points, faces, attributes in self._mesh(index):
                matrix = own
                if skin is not None and "JOINTS_0" in attributes:  # then only its joints place it
                    points, matrix = self._skinned(points, attributes, self._facts["skins"][skin]), np.eye(4)
                vertices.append(points @ matrix[:3, :3].T + matrix[:3, 3])
                corners.append(first + (faces[:, ::-1] if np.linalg.det(matrix) < 0 else faces).reshape(-1))
                lengths.append(np.full(len(faces), faces.shape[1]))
                first += len(points)
        return np.concatenate(vertices), Polygons(np.concatenate(corners), offsets_of(np.concatenate(lengths)))

    def _skinned(self, points: Array, attributes: Node, skin: Node) -> Array:
        joints = np.array([self._world_matrix_of(joint) for joint in skin["joints"]])
        if "inverseBindMatrices" in skin:
            joints = joints @ self._accessor(skin["inverseBindMatrices"], 16).reshape(-1, 4, 4)[: len(joints)].mT
        placed, total, points = (
            np.zeros((len(points), 3)),
            np.zeros((len(points), 1)),
            np.c_[points, np.ones(len(points))],
        )
        for number in itertools.takewhile(lambda number: f"JOINTS_{number}" in attributes, itertools.count()):
            which, weights = (self._accessor(attributes[f"{name}_{number}"], 4).T for name in ("JOINTS", "WEIGHTS"))
            for own, weight in zip(which.astype(int) * (weights != 0), weights[..., None], strict=True):
                placed, total = placed + weight * np.einsum("vij,vj->vi", joints[own, :3], points), total + weight
        return np.where(total != 0, placed / total, points[:, :3])

    def _find_world_matrix(self, index: int) -> Array:
        own = _matrix_of(self._facts["nodes"][index])
        return self._world_matrix_of(self._parents[index]) @ own if index in self._parents else own

    def _placed_meshes(self) -> Iterator[tuple[int, Array, int | None]]:
        nodes, scenes = self._facts.get("nodes", []), self._facts.get("scenes")
        if not nodes:
            yield from ((index, np.eye(4), None) for index in range(len(self._facts.get("meshes", []))))
            return
        parentless = set(range(len(nodes))) - self._parents.keys()
        roots = scenes[self._facts.get("scene", 0)].get("nodes", []) if scenes else sorted(parentless)
        waiting, visits = [(index, np.eye(4)) for index in roots], 0
        while waiting:
            index, outer = waiting.pop()
            if (visits := visits + 1) > 16 * len(nodes):  # a few files share a node, which the standard forbids
                raise ValueError("its nodes form a loop")
            node = nodes[index]
            matrix = outer @ _matrix_of(node)
            waiting += [(child, matrix) for child in node.get("children", [])]
            if "mesh" in node:
                yield node["mesh"], matrix, node.get("skin")

    def _read_mesh(self, index: int) -> list[tuple[Array, Array, Node]]:
        """Each primitive's vertices, its faces as rows of one, two or three indices, and its attributes."""
        parts = []
        for primitive in self._facts["meshes"][index]["primitives"]:
            if "POSITION" in primitive["attributes"]:
                points = self._accessor(primitive["attributes"]["POSITION"], 3)
                order = self._accessor(primitive["indices"], 1) if "indices" in primitive else np.arange(len(points))
                order = order.reshape(-1).astype(np.int64)
                if order.size and not 0 <= order.min() <= order.max() < len(points):
                    raise ValueError(f"a face names a vertex that is not among its {len(points)}")
                parts.append((points, _faces(order, primitive.get("mode", _TRIANGLES)), primitive["attributes"]))
        return parts

    def _accessor(self, index: int, columns: int) -> Array:
        accessor = self._facts["accessors"][index]
        kind, count = np.dtype(_COMPONENTS[accessor["componentType"]]), accessor["count"]
        if "bufferView" in accessor:
            values = self._rows(accessor, kind, (count, columns)).astype(np.float64)
        else:
            values = np.zeros((count, columns))
        if sparse := accessor.get("sparse"):
            index_kind = np.dtype(_COMPONENTS[sparse["indices"]["componentType"]])
            rows = self._rows(sparse["indices"], index_kind, (sparse["count"], 1))[:, 0]
            values[rows] = self._rows(sparse["values"], kind, (sparse["count"], columns))
        return np.maximum(values / np.iinfo(kind).max, -1) if accessor.get("normalized") else values

    def _rows(self, source: Node, kind: np.dtype, shape: tuple[int, int]) -> Array:
        view = self._facts["bufferViews"][source["bufferView"]]
        start, row_bytes = view.get("byteOffset", 0), shape[1] * kind.itemsize
        data = memoryview(self._buffer(view["buffer"]))[start : start + view["byteLength"]]
        stride, offset = view.get("byteStride") or row_bytes, source.get("byteOffset", 0)
        if min(start, offset, stride - row_bytes) < 0 or offset + (shape[0] - 1) * stride + row_bytes > len(data):
            raise Unreadable("is cut off, or claims more numbers than it holds")
        return np.ndarray(shape, kind, data, offset, (stride, kind.itemsize))

    def _read_buffer(self, index: int) -> bytes:
        address = self._facts["buffers"][index].get("uri")
        if address is None:
            return self._inner
        if address.startswith("data:"):
            return base64.b64decode(address.partition(",")[2])
        if urlsplit(address).scheme:
            raise Unreadable(f"needs {address!r:.80}, which is not a file beside it")
        try:
            with faults_named(path := self._folder / unquote(address)):
                return read_whole(path, _MOST_BUFFER_BYTES)
        except InkplaneError as error:
            raise Unreadable(f"needs {error}") from None


def _matrix_of(node: Node) -> Array:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    quaternion = np.array(node.get("rotation", (0, 0, 0, 1)), float)
    x, y, z, w = quaternion / (np.linalg.norm(quaternion) or 1)
    cross, matrix = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]), np.eye(4)
    matrix[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * np.array(node.get("scale", 1), float)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def _faces(order: Array, mode: int) -> Array:
    if mode in (_POINTS, _LINES, _TRIANGLES):
        return order.reshape(-1, {_POINTS: 1, _LINES: 2, _TRIANGLES: 3}[mode])
    if mode in (_LINE_LOOP, _LINE_STRIP):
        return np.c_[order, np.roll(order, -1)][: None if mode == _LINE_LOOP else -1]
    if mode == _TRIANGLE_STRIP:
        return strip_triangles(order)
    if mode == _TRIANGLE_FAN:
        return np.c_[order[:1].repeat(len(order[2:])), order[1:-1], order[2:]]
    raise ValueError(f"a primitive has the unknown mode {mode!r:.20}")
