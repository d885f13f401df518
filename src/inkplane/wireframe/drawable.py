"""`Wireframe`: meshes, through a camera, as ordinary lines in a picture."""

import math
import threading
from collections.abc import Sequence

import numpy as np

from inkplane.images.texture import MAX_SIDE
from inkplane.inputs.arguments import Array, counting_number, flag, one_or_each
from inkplane.inputs.color import Colors, color_table
from inkplane.items.camera import HasCamera
from inkplane.items.growable import with_room
from inkplane.items.view import View, refuse_view
from inkplane.picture.picture import Picture
from inkplane.wireframe.camera import DEFAULT_FOV, Camera, Lens
from inkplane.wireframe.depth import add_surface
from inkplane.wireframe.matrices import matrix_of, normalize, transform
from inkplane.wireframe.mesh import Mesh
from inkplane.wireframe.visible import find_pieces, mark_front_edges

_AT_ONCE = 4096  # triangles, between which Python can see Ctrl+C
_DOT_WIDTH = 3  # in widths of a line; a dot of one is hard to see
_NO_DEPTH = np.empty((0, 0), np.float32)


class Wireframe(HasCamera):
    """A mesh, or a list of them. `width` and `color` are one value, or one for each mesh.

    `hidden_lines` leaves out what surfaces hide. `cull` leaves out faces that point away, which is
    quicker, and the same for a convex mesh. Every argument is an attribute that may change.
    """

    def __init__(
        self,
        mesh: Mesh | Sequence[Mesh],
        camera: Camera | None = None,
        *,
        width: float | Sequence[float] = 1,
        color: Colors = "black",
        hidden_lines: bool = False,
        cull: bool = False,
    ) -> None:
        self.mesh, self.width, self.color, self.hidden_lines, self.cull = mesh, width, color, hidden_lines, cull
        meshes = self._meshes()
        self.camera = camera or _fitting(meshes)
        self._fitted = None if camera else self.camera
        self._seen, self._pieces, self._wanted = np.empty((0, 3)), np.empty((0, 2, 2)), np.empty(0, bool)
        self._nearest, self._lock = _NO_DEPTH, threading.Lock()

    def add_to(self, picture: Picture, view: View, size: tuple[int, int]) -> None:
        refuse_view(view, size, "a Wireframe")
        if not isinstance(self.camera, Camera):
            raise TypeError(f"camera must be an inkplane.wireframe.Camera, not {self.camera!r:.60}")
        meshes, (to_camera, lens) = self._meshes(), self.camera._optics(size)
        if self.camera is self._fitted and size[0] < size[1]:
            lens = lens._replace(focal_length=lens.focal_length * size[0] / size[1])
        widths = np.broadcast_to(one_or_each(self.width, "width", len(meshes)), len(meshes))
        colors = color_table(self.color, len(meshes))
        matrices = [to_camera @ matrix_of(mesh.transform, "transform") for mesh in meshes]
        hidden_lines, cull = flag(self.hidden_lines, "hidden_lines"), flag(self.cull, "cull")
        with self._lock:
            nearest = self._depth_map(meshes, matrices, lens, cull) if hidden_lines else _NO_DEPTH
            for index, (mesh, matrix) in enumerate(zip(meshes, matrices, strict=True)):
                seen, topology, color = self._see(mesh, matrix), mesh._topology, colors[index % len(colors)]
                self._wanted = with_room(self._wanted, 0, max(len(topology.loose), len(topology.dots)))
                self._wanted.fill(True)
                if len(topology.dots):
                    width = _DOT_WIDTH * widths[index]
                    dots = self._pieces_of(seen, topology.dots, lens, width, nearest)
                    picture.strokes(dots[:, :1], width=width, color=color)
                if cull:
                    mark_front_edges(seen, topology, lens, _handedness(matrix), self._wanted)
                pieces = self._pieces_of(seen, topology.edges, lens, widths[index], nearest)
                picture.strokes(pieces, width=widths[index], color=color)

    def _meshes(self) -> list[Mesh]:
        meshes = list(self.mesh) if isinstance(self.mesh, list | tuple) else [self.mesh]
        if not all(isinstance(mesh, Mesh) for mesh in meshes):
            raise TypeError(f"mesh must be a Mesh or a list of them, not {self.mesh!r:.60}")
        return meshes  # type: ignore[return-value]

    def _see(self, mesh: Mesh, matrix: Array) -> Array:
        self._seen = with_room(self._seen, 0, len(mesh._vertices))
        return transform(matrix, mesh._vertices, out=self._seen[: len(mesh._vertices)])

    def _depth_map(self, meshes: list[Mesh], matrices: list[Array], lens: Lens, cull: bool) -> Array:
        shape = tuple(max(counting_number(side, "size"), 2) for side in (lens.height, lens.width))
        if max(shape) > MAX_SIDE:
            raise ValueError(f"with hidden lines, a surface is at most {MAX_SIDE} units a side")
        if self._nearest.shape != shape:
            self._nearest = np.empty(shape, np.float32)
        self._nearest.fill(-np.inf)
        for mesh, matrix in zip(meshes, matrices, strict=True):
            culling = _handedness(matrix) if cull else 0.0
            seen, triangles = self._see(mesh, matrix), mesh._topology.triangles
            for first in range(0, len(triangles), _AT_ONCE):
                add_surface(seen, triangles[first : first + _AT_ONCE], lens, culling, self._nearest)
        return self._nearest

    def _pieces_of(self, seen: Array, edges: Array, lens: Lens, width: float, nearest: Array) -> Array:
        """(N, 2, 2): what shows of the wanted edges. It is valid until the next call."""
        margin = float(min(abs(width), 1000) / 2 + 1)
        while (count := find_pieces(seen, edges, self._wanted, lens, margin, nearest, self._pieces)) > len(
            self._pieces
        ):
            self._pieces = np.empty((max(count * 3 // 2, len(edges)), 2, 2))
        return self._pieces[:count]


def _handedness(matrix: Array) -> float:
    return math.copysign(1, np.linalg.det(matrix))


def _fitting(meshes: list[Mesh]) -> Camera:
    """From above and to the right, far enough to show the meshes however they turn about their middle."""
    points = np.concatenate([np.empty((0, 3)), *(transform(mesh.transform, mesh._vertices) for mesh in meshes)])
    if not len(points):
        return Camera((0, 0, 1))
    middle = points.min(axis=0) / 2 + points.max(axis=0) / 2
    radius = max(float(np.hypot.reduce(points - middle, axis=1).max()), 1e-9 * float(np.abs(middle).max())) or 1
    distance = 1.05 * radius / math.sin(math.radians(DEFAULT_FOV) / 2)
    return Camera(middle + distance * normalize((0.6, 0.5, 1)), target=middle)
