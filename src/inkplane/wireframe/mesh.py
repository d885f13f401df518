"""Vertices, and the edges of the polygons between them."""

import copy
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from inkplane.files import PathLike
from inkplane.inputs.arguments import Array, numbers, whole_numbers
from inkplane.items.strokes import offsets_of
from inkplane.wireframe.faces import Polygons, topology_of, wings_of
from inkplane.wireframe.matrices import matrix_of
from inkplane.wireframe.readers import read_mesh

# For each axis that may be up: the file's axes that become x, y and z, and their signs. None is a mirror.
_TURNS = {
    "x": ([1, 0, 2], (-1, 1, 1)),
    "y": ([0, 1, 2], (1, 1, 1)),
    "z": ([0, 2, 1], (1, 1, -1)),
    "-x": ([1, 0, 2], (1, -1, 1)),
    "-y": ([0, 1, 2], (1, -1, -1)),
    "-z": ([0, 2, 1], (1, -1, 1)),
}


class Mesh:
    """`vertices` is (V, 3). `faces` is (F, K), or a list of lists, of indices; two make a loose edge, and one a dot.

    Front faces run anticlockwise. `transform`, a 4 by 4 matrix, places the mesh in the world.
    """

    def __init__(self, vertices: ArrayLike, faces: ArrayLike | Sequence[Sequence[int]]) -> None:
        points = numbers(vertices, "vertices")
        if points.size and (points.ndim != 2 or points.shape[1] != 3):
            raise ValueError(f"vertices must have shape (V, 3), not {points.shape}")
        self._start(points, _polygons(faces))

    @classmethod
    def load(cls, path: PathLike, *, up: str = "y") -> "Mesh":
        """Read the OBJ, STL, PLY, glTF or GLB file at `path`. Vertices at the very same place become one.

        `up` is the file's axis that points up, such as "z" or "-y". The vertices are turned so that it becomes y.
        """
        axes, signs = _TURNS[check_up(up)]
        mesh, (vertices, polygons) = cls.__new__(cls), read_mesh(path)
        mesh._start(vertices[:, axes] * signs, polygons)
        return mesh

    @property
    def vertices(self) -> Array:
        """(V, 3). Writing to it bends the mesh."""
        return self._vertices.view()

    @property
    def edges(self) -> Array:
        """(E, 2) indices, each pair once; a read-only copy."""
        edges = self._topology.edges.copy()
        edges.flags.writeable = False
        return edges

    @property
    def faces(self) -> Array | list[list[int]]:
        """A copy of its polygons, as `Mesh` takes them: (F, K), or a list of lists if their lengths differ."""
        corners, offsets = self._polygons
        if len(lengths := np.unique(np.diff(offsets))) == 1:
            return corners.reshape(len(offsets) - 1, lengths[0]).copy()
        flat = corners.tolist()
        return [flat[start:stop] for start, stop in pairwise(offsets.tolist())]

    def placed(self, transform: ArrayLike) -> "Mesh":
        """Give the same vertices and edges, shared, under a transform of their own."""
        twin = copy.copy(self)
        twin.transform = matrix_of(transform, "transform")
        return twin

    def _start(self, vertices: Array, polygons: Polygons) -> None:
        self._vertices = np.array(vertices, np.float64, order="C").reshape(-1, 3)
        if not np.isfinite(self._vertices).all():
            raise ValueError("vertices must be finite")
        if polygons.corners.size and not 0 <= polygons.corners.min() <= polygons.corners.max() < len(self._vertices):
            raise ValueError(f"faces must be indices from 0 to {len(self._vertices) - 1}")
        self._topology = topology_of(self._vertices, polygons)
        self._polygons = Polygons(*[np.array(each, np.int64) for each in polygons])
        self._known_wings: list[Array] = []  # shared with its twins
        self.transform: Array = np.eye(4)

    def _wings(self) -> Array:
        self._known_wings[:] = self._known_wings or [wings_of(self._topology)]
        return self._known_wings[0]


def check_up(up: str) -> str:
    """Give the axis in lower case. Raises ValueError if it names none."""
    if not isinstance(up, str) or up.lower() not in _TURNS:
        raise ValueError(f"up must be one of {', '.join(_TURNS)}, not {up!r:.60}")
    return up.lower()


def load_upright(path: PathLike, up: str | None) -> Mesh:
    """Load a mesh as the commands do: with no `up`, z is up in an STL, as its makers have it, and y in the rest."""
    return Mesh.load(path, up=up or ("z" if Path(path).suffix.lower() == ".stl" else "y"))


def face_count(mesh: Mesh) -> int:
    """Give the number of a mesh's polygons as they were given, loose edges left out."""
    return int((np.diff(mesh._polygons.offsets) > 2).sum())


def _polygons(faces: ArrayLike | Sequence[Sequence[int]]) -> Polygons:
    if isinstance(faces, list | tuple) and all(hasattr(face, "__len__") for face in faces):
        corners = whole_numbers([corner for face in faces for corner in face], "faces")
        if corners.ndim == 1:
            return Polygons(corners, offsets_of([len(face) for face in faces]))
    table = whole_numbers(faces, "faces")
    if table.ndim != 2:
        raise ValueError(f"faces must have shape (F, K), or be a list of lists, not {table.shape}")
    return Polygons(table.reshape(-1), np.arange(len(table) + 1) * table.shape[1])
