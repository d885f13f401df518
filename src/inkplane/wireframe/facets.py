"""A frame's triangles on the screen, sorted into bands of rows so that threads can share them.

A *facet* is a row of three corners, top first, each an x, a y and a nearness; and then a color as an RGBA word.
"""

import math
from typing import NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.items.growable import with_room
from inkplane.jit import Matrix, Vector, inlined, kernel, unsigned
from inkplane.jit.machine import core_count
from inkplane.jit.workers import for_each
from inkplane.wireframe.camera import Lens
from inkplane.wireframe.faces import Polygons, Topology
from inkplane.wireframe.projection import (
    Point,
    at_near_plane,
    crossed,
    dot,
    faces_camera,
    less,
    on_screen,
    point_of,
    sight_to,
)

BAND = 16  # rows of pixels, whose samples stay in the second cache
WORD, FIELDS = 9, 10
_AMBIENT = 0.3  # of a face's color, where the light does not reach it
_TRIANGLES_A_JOB = 8192


class Lighting(NamedTuple):
    """With no colors, facets get none."""

    colors: Matrix[np.float32]  # one, or one for each polygon
    toward_light: tuple[float, float, float]  # of length 1, as the camera sees it
    corners: Vector[np.int64]
    offsets: Vector[np.int64]


class Sorted(NamedTuple):
    """Band b has the facets whose rows are members[starts[b]:starts[b + 1]]."""

    facets: Matrix[np.float64]
    starts: Vector[np.int64]
    members: Vector[np.int32]


class Facets:
    """It keeps its memory from frame to frame."""

    def __init__(self) -> None:
        self._table, self._bands, self._members = (
            np.empty((0, FIELDS)),
            np.empty((0, 2), np.int16),
            np.empty(0, np.int32),
        )
        self._runs: list[list[int]] = []  # of rows that are in use
        self._end = 0

    def clear(self) -> None:
        """Drop the last frame's."""
        self._runs, self._end = [], 0

    def add(
        self,
        seen: Array,
        topology: Topology,
        polygons: Polygons,
        lens: Lens,
        culling: float,
        colors: Array,
        toward_light: Point,
    ) -> None:
        """A mesh's. `culling` is 0, or its handedness to leave out its back faces."""
        start, count = self._end, len(topology.triangles)
        self._end += 2 * count  # the near plane may cut each in two. Room that is not used is never touched
        self._table, self._bands = (with_room(each, start, self._end) for each in (self._table, self._bands))
        runs = [[start + 2 * first, 0] for first in range(0, count, _TRIANGLES_A_JOB)]
        lighting, waiting = Lighting(colors, toward_light, *polygons), iter(runs)

        def work(_: int) -> None:
            for run in waiting:
                first = (run[0] - start) // 2
                rows = first, min(first + _TRIANGLES_A_JOB, count)
                run[1] = _project(seen, topology, rows, lens, culling, lighting, self._table, self._bands, run[0])

        for_each(work, min(core_count(), len(runs)))
        self._runs += runs

    def sorted(self, height: int) -> Sorted:
        """For a screen of so many rows."""
        runs, starts = np.array(self._runs, np.int64).reshape(-1, 2), np.zeros(-(-height // BAND) + 1, np.int64)
        _sort(self._bands, runs, starts, self._members[:0])
        self._members = with_room(self._members, 0, int(np.cumsum(starts, out=starts)[-1]))
        if starts[-1]:
            _sort(self._bands, runs, starts, self._members)
        return Sorted(self._table, starts, self._members)


@kernel
def _sort(bands: Matrix[np.int16], runs: Matrix[np.int64], starts: Vector[np.int64], members: Vector[np.int32]) -> None:
    """With no `members` it counts each band's. With them it writes those, from the bands' ends."""
    for run in range(len(runs) - 1, -1, -1):
        for row in range(runs[run, 1] - 1, runs[run, 0] - 1, -1):
            band, last = bands[unsigned(row), 0], bands[unsigned(row), 1]
            while band <= last:
                starts[unsigned(band)] += -1 if len(members) else 1
                if len(members):
                    members[unsigned(starts[unsigned(band)])] = row
                band += 1


@kernel
def _project(
    seen: Matrix[np.float64],
    topology: Topology,
    rows: tuple[int, int],
    lens: Lens,
    culling: float,
    lighting: Lighting,
    table: Matrix[np.float64],
    bands: Matrix[np.int16],
    at: int,
) -> int:
    """Write the facets of some triangles from row `at` on, and give the next free row."""
    polygon, word = -1, 0.0
    for row in range(rows[0], rows[1]):
        corners = topology.triangles[unsigned(row)]
        a, b, c = point_of(seen, corners[0]), point_of(seen, corners[1]), point_of(seen, corners[2])
        if max(a[2], b[2], c[2]) < lens.near or (culling and not faces_camera(a, b, c, lens, culling)):
            continue
        if len(lighting.colors) and topology.owners[unsigned(row)] != polygon:
            polygon = topology.owners[unsigned(row)]
            word = _lit(seen, polygon, lens, lighting)
        if min(a[2], b[2], c[2]) >= lens.near:
            at = _put(on_screen(a, lens), on_screen(b, lens), on_screen(c, lens), word, lens, table, bands, at)
            continue
        for _ in range(2):
            if not (a[2] >= lens.near > c[2]):
                a, b, c = b, c, a
        last = on_screen(at_near_plane(a, c, lens), lens)
        if b[2] >= lens.near:
            at = _put(
                on_screen(b, lens), on_screen(at_near_plane(b, c, lens), lens), last, word, lens, table, bands, at
            )
        else:
            b = at_near_plane(a, b, lens)
        at = _put(on_screen(a, lens), on_screen(b, lens), last, word, lens, table, bands, at)
    return at


@inlined
def _lit(seen: Array, polygon: int, lens: Lens, lighting: Lighting) -> float:
    """Lambert's law, for the side that is seen. A bent polygon has one normal, so its diagonals do not show."""
    first, normal = lighting.offsets[polygon], (0.0, 0.0, 0.0)
    origin = point_of(seen, lighting.corners[first])
    for corner in range(first + 2, lighting.offsets[polygon + 1]):
        a, b = point_of(seen, lighting.corners[corner - 1]), point_of(seen, lighting.corners[corner])
        normal = less(normal, crossed(less(a, origin), less(b, origin)))
    facing = dot(normal, lighting.toward_light) / math.copysign(
        math.sqrt(dot(normal, normal)), -dot(normal, sight_to(origin, lens))
    )
    color = lighting.colors[polygon if len(lighting.colors) > 1 else 0]
    light, word = _AMBIENT + (1 - _AMBIENT) * (min(facing, 1.0) if facing > 0 else 0.0), int(color[3] * 255 + 0.5) << 24
    for channel in range(3):
        word |= int(color[channel] * light * 255 + 0.5) << 8 * channel
    return float(word)


@inlined
def _put(a: Point, b: Point, c: Point, word: float, lens: Lens, table: Array, bands: Array, at: int) -> int:
    a, b = (a, b) if a[1] <= b[1] else (b, a)
    b, c = (b, c) if b[1] <= c[1] else (c, b)
    a, b = (a, b) if a[1] <= b[1] else (b, a)
    area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    is_seen = c[1] > 0 and a[1] < lens.height and max(a[0], b[0], c[0]) > 0 and min(a[0], b[0], c[0]) < lens.width
    if not (is_seen and 1e-9 < abs(area) < 1e100):
        return at
    row = table[unsigned(at)]
    for field, value in enumerate((a[0], a[1], a[2], b[0], b[1], b[2], c[0], c[1], c[2], word)):
        row[field] = value
    bands[unsigned(at), 0] = int(max(a[1] - 0.01, 0.0)) // BAND
    bands[unsigned(at), 1] = int(min(c[1] + 0.01, lens.height - 1)) // BAND
    return at + 1
