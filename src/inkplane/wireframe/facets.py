"""A frame's triangles on the screen, sorted into bands of rows so that threads can share them.

plane  a number that is linear on the screen: its value at the corner of a facet's box, and its change across and down.
facet  a row of four planes, which are its distances inside its three sides and its nearness, and then its color's word.
       As float32 it fills a cache line, and is right to a few thousandths of a pixel.
"""

import math
from typing import NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.items.growable import with_room
from inkplane.jit import Matrix, Vector, inlined, kernel, signed, unsigned
from inkplane.jit.lanes import aligned_zeros, as_field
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
NEARNESS, WORD, FIELDS = 9, 12, 16
LEFT, TOP, RIGHT, BOTTOM = range(4)  # of a box, in pixels, with the last two inside it
_OVERLAP = 0.001  # pixels by which facets are grown, so that rounding leaves no crack between them
_OVERLAP_A_PIXEL = 3e-7  # and more for each pixel of their size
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

    facets: Matrix[np.float32]
    boxes: Matrix[np.int16]
    starts: Vector[np.int64]
    members: Vector[np.int32]


class Facets:
    """It keeps its memory from frame to frame."""

    def __init__(self) -> None:
        self._table, self._boxes = np.empty((0, FIELDS), np.float32), np.empty((0, 4), np.int16)
        self._members = np.empty(0, np.int32)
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
        """Add the facets of a mesh. `culling` is 0, or its handedness to leave out its back faces."""
        start, count = self._end, len(topology.triangles)
        self._end += 2 * count  # the near plane may cut each in two. Room that is not used is never touched
        self._boxes = with_room(self._boxes, start, self._end)
        if len(self._table) < len(self._boxes):
            old, self._table = self._table, aligned_zeros(len(self._boxes) * FIELDS, np.float32).reshape(-1, FIELDS)
            self._table[:start] = old[:start]
        runs = [[start + 2 * first, 0] for first in range(0, count, _TRIANGLES_A_JOB)]
        lighting, waiting = Lighting(colors, toward_light, *polygons), iter(runs)

        def work(_: int) -> None:
            for run in waiting:
                first = (run[0] - start) // 2
                rows = first, min(first + _TRIANGLES_A_JOB, count)
                run[1] = _project(seen, topology, rows, lens, culling, lighting, self._table, self._boxes, run[0])

        for_each(work, min(core_count(), len(runs)))
        self._runs += runs

    def sorted(self, height: int) -> Sorted:
        """Give the facets by bands, for a screen of so many rows."""
        runs, starts = np.array(self._runs, np.int64).reshape(-1, 2), np.zeros(-(-height // BAND) + 1, np.int64)
        _sort(self._boxes, runs, starts, self._members[:0])
        self._members = with_room(self._members, 0, int(np.cumsum(starts, out=starts)[-1]))
        if starts[-1]:
            _sort(self._boxes, runs, starts, self._members)
        return Sorted(self._table, self._boxes, starts, self._members)


@kernel
def _sort(boxes: Matrix[np.int16], runs: Matrix[np.int64], starts: Vector[np.int64], members: Vector[np.int32]) -> None:
    """With no `members` it counts each band's. With them it writes those, from the bands' ends."""
    for run in range(len(runs) - 1, -1, -1):
        for row in range(runs[run, 1] - 1, runs[run, 0] - 1, -1):
            band, last = (
                unsigned(boxes[unsigned(row), TOP]) // unsigned(BAND),
                unsigned(boxes[unsigned(row), BOTTOM]) // unsigned(BAND),
            )
            while band <= last:
                starts[unsigned(band)] += -1 if len(members) else 1
                if len(members):
                    members[unsigned(starts[unsigned(band)])] = row
                band += unsigned(1)


@kernel
def _project(
    seen: Matrix[np.float64],
    topology: Topology,
    rows: tuple[int, int],
    lens: Lens,
    culling: float,
    lighting: Lighting,
    table: Matrix[np.float32],
    boxes: Matrix[np.int16],
    at: int,
) -> int:
    """Write the facets of some triangles from row `at` on, and give the next free row."""
    polygon, word = -1, signed(0)
    for row in range(rows[0], rows[1]):
        corners = topology.triangles[unsigned(row)]
        a, b, c = point_of(seen, corners[0]), point_of(seen, corners[1]), point_of(seen, corners[2])
        if max(a[2], b[2], c[2]) < lens.near or (culling and not faces_camera(a, b, c, lens, culling)):
            continue
        if len(lighting.colors) and topology.owners[unsigned(row)] != polygon:
            polygon = topology.owners[unsigned(row)]
            word = _lit(seen, polygon, lens, lighting)
        if min(a[2], b[2], c[2]) >= lens.near:
            at = _put(on_screen(a, lens), on_screen(b, lens), on_screen(c, lens), word, lens, table, boxes, at)
            continue
        for _ in range(2):
            if not (a[2] >= lens.near > c[2]):
                a, b, c = b, c, a
        last = on_screen(at_near_plane(a, c, lens), lens)
        if b[2] >= lens.near:
            at = _put(
                on_screen(b, lens), on_screen(at_near_plane(b, c, lens), lens), last, word, lens, table, boxes, at
            )
        else:
            b = at_near_plane(a, b, lens)
        at = _put(on_screen(a, lens), on_screen(b, lens), last, word, lens, table, boxes, at)
    return at


@inlined
def _lit(seen: Array, polygon: int, lens: Lens, lighting: Lighting) -> int:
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
    return word


@inlined
def _put(a: Point, b: Point, c: Point, word: int, lens: Lens, table: Array, boxes: Array, at: int) -> int:
    left, right = max(min(a[0], b[0], c[0]) - 0.01, 0.0), min(max(a[0], b[0], c[0]) + 0.01, lens.width - 0.5)
    top, bottom = max(min(a[1], b[1], c[1]) - 0.01, 0.0), min(max(a[1], b[1], c[1]) + 0.01, lens.height - 0.5)
    (bx, by, bn), (cx, cy, cn) = less(b, a), less(c, a)
    area = bx * cy - by * cx
    if not ((left <= right) & (top <= bottom) & (abs(area) > 1e-9) & (abs(area) < 1e100)):
        return at
    row, box, x, y = table[unsigned(at)], boxes[unsigned(at)], np.floor(left), np.floor(top)
    box[LEFT], box[TOP], box[RIGHT], box[BOTTOM] = int(left), int(top), int(right), int(bottom)
    turn, overlap = math.copysign(1.0, area), _OVERLAP + _OVERLAP_A_PIXEL * (right - left + bottom - top)
    row[0], row[1], row[2] = _side(a, b, x, y, turn, overlap)
    row[3], row[4], row[5] = _side(b, c, x, y, turn, overlap)
    row[6], row[7], row[8] = _side(c, a, x, y, turn, overlap)
    across, down = (bn * cy - cn * by) * (1 / area), (cn * bx - bn * cx) * (1 / area)
    row[NEARNESS], row[NEARNESS + 1], row[NEARNESS + 2] = a[2] + (x - a[0]) * across + (y - a[1]) * down, across, down
    row[WORD] = as_field(word)
    return at + 1


@inlined
def _side(start: Point, end: Point, x: float, y: float, turn: float, overlap: float) -> tuple[float, float, float]:
    """Give the plane, from (x, y), of about the distance inside a side."""
    x0, y0, x1, y1 = start[0] - x, start[1] - y, end[0] - x, end[1] - y
    scale = turn / max(abs(x1 - x0), abs(y1 - y0))
    return (x0 * y1 - x1 * y0) * scale + overlap, (y0 - y1) * scale, (x1 - x0) * scale
