"""`Wireframe`: meshes, through a camera, as ordinary lines in a picture, over an image of their lit faces."""

import math
import threading
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from inkplane.images.texture import MAX_SIDE, Texture, new_texels
from inkplane.inputs.arguments import Array, Bounds, choice, finite, flag, number, one_or_each
from inkplane.inputs.color import Colors, any_colors, color_table
from inkplane.items.camera import HasCamera, box_of
from inkplane.items.columns import SMOOTH
from inkplane.items.growable import with_room
from inkplane.items.target import device_scale, is_for_vectors
from inkplane.items.view import View, refuse_view
from inkplane.jit.lanes import aligned_zeros
from inkplane.jit.machine import core_count
from inkplane.jit.workers import for_each, share_out
from inkplane.picture.picture import Picture, builder_of, clipped
from inkplane.picture.rows.sprites import Sprites
from inkplane.wireframe import depth
from inkplane.wireframe.camera import DEFAULT_FOV, Camera, Lens
from inkplane.wireframe.facets import BAND, Facets, Sorted
from inkplane.wireframe.matrices import matrix_of, normalize, transform
from inkplane.wireframe.mesh import Mesh
from inkplane.wireframe.trails import trails_of
from inkplane.wireframe.visible import find_pieces, keep_outlines, mark_front_edges

EDGES = "all", "outline", "none"
_DOT_WIDTH = 3  # in widths of a line; a dot of one is hard to see
_NO_DEPTH, _NO_COLORS = np.empty((0, 0), np.float32), np.empty((0, 4), np.float32)
_OVER_THE_SHOULDER = normalize((-0.4, -0.6, -1))  # as the camera sees it
_MOST_PIXELS = 2**26  # past which depths are judged more coarsely than the device's pixels
_EDGES_A_JOB = 4096


class Wireframe(HasCamera, steering="orbit"):
    """A mesh, or a list of them. `width` and `color` are one value, or one for each mesh.

    `hidden_lines` leaves out what surfaces hide. `cull` leaves out faces that point away, which is
    quicker, and the same for a convex mesh. `fill` is a color, or one for each mesh or each face. Such faces hide what
    is behind them, and are lit from the direction `light`, by default from over the camera's shoulder. `edges` is
    "all", "none" or "outline": silhouettes, borders, and folds of over `crease` degrees. `box` is the part of the
    surface that the camera fills. Every argument is an attribute that may change.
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
        fill: Colors | None = None,
        light: ArrayLike | None = None,
        edges: str = "all",
        crease: float = 30,
        box: ArrayLike | None = None,
    ) -> None:
        self.mesh, self.width, self.color, self.hidden_lines, self.cull = mesh, width, color, hidden_lines, cull
        self.fill, self.light, self.edges, self.crease, self.box = fill, light, edges, crease, box
        meshes = self._meshes()
        self.camera = camera or _fitting(meshes)
        self._fills(meshes), self._toward_light(np.eye(4)), self._flattest_fold(), box_of(box, (1, 1))
        self._seen, self._wanted, self._pieces = np.empty((0, 3)), np.empty(0, bool), list[Array]()
        self._facets, self._nearest, self._lock = Facets(), _NO_DEPTH, threading.Lock()
        self._samples: list[tuple[Array, Array]] = []  # for each thread

    def add_to(self, picture: Picture, view: View, size: tuple[int, int]) -> None:
        """Add to `picture` what the camera sees on a surface of `size`. The `view` must be the default one."""
        refuse_view(view, size, "a Wireframe")
        if not isinstance(self.camera, Camera):
            raise TypeError(f"camera must be an inkplane.wireframe.Camera, not {self.camera!r:.60}")
        box, meshes = box_of(self.box, size), self._meshes()
        sides, fills, fold = (box[2] - box[0], box[3] - box[1]), self._fills(meshes), self._flattest_fold()
        hides, cull = (flag(self.hidden_lines, "hidden_lines") or bool(fills)), flag(self.cull, "cull")
        to_camera, lens = self.camera._optics(sides)
        detail = (
            min(max(device_scale.get()), MAX_SIDE / max(sides), math.sqrt(_MOST_PIXELS / math.prod(sides)))
            if hides
            else 1
        )
        lens = lens.in_pixels(detail)
        widths = np.broadcast_to(one_or_each(self.width, "width", len(meshes)), len(meshes))
        colors, light = color_table(self.color, len(meshes)), self._toward_light(to_camera)
        matrices = [to_camera @ matrix_of(mesh.transform, "transform") for mesh in meshes]
        with self._lock, clipped(picture, None if self.box is None else box):
            self._facets.clear()
            for index, (mesh, matrix) in enumerate(zip(meshes, matrices, strict=True) if hides else ()):
                looks = _handedness(matrix) if cull else 0.0, fills[index] if fills else _NO_COLORS, light
                self._facets.add(self._see(mesh, matrix), mesh._topology, mesh._polygons, lens, *looks)
            facets = self._facets.sorted(int(lens.height)) if hides else None
            if facets and fills:
                self._add_faces(picture, facets, lens, box, detail)
            if self.edges != "none":
                nearest = self._depth_map(facets, lens) if facets else _NO_DEPTH
                for index, (mesh, matrix) in enumerate(zip(meshes, matrices, strict=True)):
                    seen = self._seen[: len(mesh._vertices)] if hides and len(meshes) == 1 else self._see(mesh, matrix)
                    pen, topology = (widths[index], colors[index % len(colors)]), mesh._topology
                    self._wanted = with_room(self._wanted, 0, max(len(topology.loose), len(topology.dots)))
                    self._wanted.fill(True)
                    for dots in self._pieces_of(seen, topology.dots, lens, _DOT_WIDTH * pen[0], nearest, box, detail):
                        picture.strokes(dots[:, :1], width=_DOT_WIDTH * pen[0], color=pen[1])
                    if cull:
                        mark_front_edges(seen, topology, lens, _handedness(matrix), self._wanted)
                    if self.edges == "outline":
                        keep_outlines(seen, topology.edges, mesh._wings(), lens, fold, self._wanted)
                    _add_lines(picture, self._pieces_of(seen, topology.edges, lens, pen[0], nearest, box, detail), *pen)

    def _meshes(self) -> list[Mesh]:
        meshes = list(self.mesh) if isinstance(self.mesh, list | tuple) else [self.mesh]
        if not all(isinstance(mesh, Mesh) for mesh in meshes):
            raise TypeError(f"mesh must be a Mesh or a list of them, not {self.mesh!r:.60}")
        return meshes  # type: ignore[return-value]

    def _fills(self, meshes: list[Mesh]) -> list[Array]:
        """For each mesh, one color or one for each face; or none at all."""
        if self.fill is None or not meshes:
            return []
        colors, ends = any_colors(self.fill, "fill"), np.cumsum([len(mesh._polygons.offsets) - 1 for mesh in meshes])
        if len(colors) == ends[-1]:
            return np.split(colors, ends[:-1])
        if len(colors) not in (1, len(meshes)):
            raise ValueError(
                f"fill must be one color, or one for each mesh or each of the {ends[-1]} faces, not {len(colors)}"
            )
        return [colors[[index % len(colors)]] for index in range(len(meshes))]

    def _toward_light(self, to_camera: Array) -> tuple[float, float, float]:
        given = None if self.light is None else np.array(finite(self.light, "light", 3))
        if given is not None and not given.any():
            raise ValueError("light must be a direction, not (0, 0, 0)")
        x, y, z = (
            _OVER_THE_SHOULDER if given is None else normalize(to_camera[:3, :3] @ (given / abs(given).max()))
        ).tolist()
        return x, y, z

    def _flattest_fold(self) -> float:
        """The cosine of `crease`. It checks `edges` too."""
        choice(self.edges, "edges", EDGES)
        if not 0 <= (crease := number(self.crease, "crease")) <= 180:
            raise ValueError(f"crease must be from 0 to 180, not {crease}")
        return math.cos(math.radians(crease))

    def _see(self, mesh: Mesh, matrix: Array) -> Array:
        self._seen = with_room(self._seen, 0, len(mesh._vertices))
        return transform(matrix, mesh._vertices, out=self._seen[: len(mesh._vertices)])

    def _depth_map(self, facets: Sorted, lens: Lens) -> Array:
        if self._nearest.shape != (shape := (BAND * (len(facets.starts) - 1), 4 * depth.blocks_across(lens.width))):
            self._nearest = aligned_zeros(math.prod(shape), np.float32).reshape(shape)
        nearest, samples = self._nearest, self._samples_for(lens)
        share_out(lambda worker, tickets: depth.map_depths(facets, nearest, samples[worker][0], tickets), len(samples))
        return nearest

    def _samples_for(self, lens: Lens) -> list[tuple[Array, Array]]:
        """Give each thread's blank depths and colors for one band."""
        length = 4 * BAND * depth.SAMPLES * depth.blocks_across(lens.width)
        if not self._samples or len(self._samples[0][0]) != length:
            samples = [
                (aligned_zeros(length, np.float32), aligned_zeros(length, np.float32)) for _ in range(core_count())
            ]
            for depths, _ in samples:
                depths.fill(-np.inf)
            self._samples = samples
        return self._samples

    def _add_faces(self, picture: Picture, facets: Sorted, lens: Lens, box: Bounds, detail: float) -> None:
        size = int(lens.width), int(lens.height)
        texels, samples = new_texels(*size, blank=False), self._samples_for(lens)
        share_out(
            lambda worker, tickets: depth.paint_faces(facets, size, texels, *samples[worker], tickets),
            len(samples),
        )
        middle = box[0] + size[0] / 2 / detail, box[1] + size[1] / 2 / detail
        builder_of(picture).sprites(Sprites(Texture(texels, size), [middle], 0, 1 / detail, 1, SMOOTH))

    def _pieces_of(
        self, seen: Array, edges: Array, lens: Lens, width: float, nearest: Array, box: Bounds, detail: float
    ) -> list[Array]:
        """Some (N, 2, 2): what shows of the wanted edges, on the surface. They are valid until the next call."""
        jobs = min(core_count() if nearest.size else 1, -(-len(edges) // _EDGES_A_JOB))
        margin, found = float(min(abs(width), 1000) / 2 * detail + 1), [np.empty(0)] * jobs
        self._pieces += [np.empty((0, 2, 2)) for _ in range(len(self._pieces), jobs)]

        def find(job: int) -> None:
            own = slice(len(edges) * job // jobs, len(edges) * (job + 1) // jobs)
            given = seen, edges[own], self._wanted[own], lens, margin, nearest, (box[0], box[1], 1 / detail)
            while (count := find_pieces(*given, self._pieces[job])) > len(self._pieces[job]):
                self._pieces[job] = np.empty((max(count * 3 // 2, len(edges) // jobs), 2, 2))
            found[job] = self._pieces[job][:count]

        if jobs:
            for_each(find, jobs)
        return found


def _add_lines(picture: Picture, parts: list[Array], width: float, color: Array) -> None:
    if is_for_vectors.get() and any(map(len, parts)):
        picture.strokes(*trails_of(np.concatenate(parts)), width=width, color=color)
    else:
        for pieces in parts:
            picture.strokes(pieces, width=width, color=color)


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
    camera = Camera(middle + distance * normalize((0.6, 0.5, 1)), target=middle)
    camera._fits_width = True
    return camera
