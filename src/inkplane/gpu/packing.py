"""A page's points and items, written as the shaders read them (see project.wgsl and layout.wgsl).

Points come in two forms. *Wide* ones are the picture's own float64. *Local* ones are float32, measured from an
origin near the view, which takes less of the bus and far less arithmetic. They serve while that is exact enough.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from inkplane.gpu.programs import DOT, GAP, JOINED, JOINED_AS_IN_SCRATCH
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.boxes import NOWHERE, grown
from inkplane.items.columns import Items
from inkplane.jit import Matrix, Vector, inlined, kernel, signed, unsigned
from inkplane.jit.lanes import reserve

# `link` is its item << 2 | what ends at it. `length` is its run's; for a wide point, the logarithm to base 2 of that.
WIDE_POINT = np.dtype([("x", "f8"), ("y", "f8"), ("radius", "f8"), ("link", "u4"), ("length", "f4")])
LOCAL_POINT = np.dtype([("x", "f4"), ("y", "f4"), ("radius", "f4"), ("link", "u4"), ("length", "f4")])
ITEM = np.dtype([("color", "f4", 4), ("serial", "u4"), ("kind", "u4"), ("path", "u4"), ("sprite", "u4")])

_UNIT_PIXELS = 2048
_FARTHEST_PIXELS = 8192  # from the origin, where float32 still resolves 1/1000 of a pixel


class Origin(NamedTuple):
    """Local points are (point - origin) / unit. The unit is a power of two, so that dividing by it is exact."""

    x: float
    y: float
    unit: float

    def suits(self, bounds: Bounds | None, zoom: float) -> bool:
        """Are local points in this box exact enough, at so many device pixels to a canvas unit?"""
        left, top, right, bottom = bounds or (self.x, self.y, self.x, self.y)
        return max(self.x - left, self.y - top, right - self.x, bottom - self.y) * zoom <= _FARTHEST_PIXELS


def origin_near(x: float, y: float, zoom: float) -> Origin | None:
    """Give an origin for a view with this centre, and the same for those close by. None if its numbers are extreme."""
    if not (1e-100 < zoom < 1e100 and abs(x) + abs(y) < 1e100):
        return None
    unit = 2.0 ** math.floor(math.log2(_UNIT_PIXELS / zoom))
    return Origin(round(x / unit) * unit, round(y / unit) * unit, unit)


class Job(NamedTuple):
    """Points `start` to `end` of a picture. They follow, in the output, the point before them."""

    start: int
    end: int
    owners: Vector[np.int64]  # the items that have any of them
    first_item: int  # the number that the first of those gets in the page
    least_layer: int
    paths: Vector[np.uint32]  # for each layer from the least, where its path is among the page's extras
    rows: Annotated[Array, 1, ITEM]  # to fill, one for each owner
    boxes: Matrix[np.float64]  # to fill: the bounds of each of so many chunks of the owners


@kernel
def pack_wide(items: Items, job: Job, points: Annotated[Array, 1, WIDE_POINT], tickets: Vector[np.int64]) -> bool:
    """Take chunks of the job until none is left, filling its rows and boxes, and `points` as float64."""
    return _pack(items, job, (0.0, 0.0, 1.0), points, True, tickets)


@kernel
def pack_local(
    items: Items, job: Job, origin: Origin, points: Annotated[Array, 1, LOCAL_POINT], tickets: Vector[np.int64]
) -> bool:
    """Take chunks of the job until none is left, filling its rows and boxes, and `points` from the origin."""
    return _pack(items, job, (origin.x, origin.y, 1 / origin.unit), points, False, tickets)


@inlined
def _pack(
    items: Items, job: Job, mapping: tuple[float, float, float], points: Array, wide: bool, tickets: Array
) -> bool:
    count = len(job.owners)
    while True:
        chunk = reserve(tickets, 1)
        if chunk >= len(job.boxes):
            return True
        box = NOWHERE
        if chunk == 0:
            box = _put_point(items, max(job.start - 1, 0), mapping, points[0], box)
        for index in range(chunk * count // len(job.boxes), (chunk + 1) * count // len(job.boxes)):
            item, row = unsigned(job.owners[unsigned(index)]), job.rows[unsigned(index)]
            for channel in range(4):
                row.color[channel] = items.colors[item, channel]
            row.serial, row.kind, row.sprite = signed(item) + 1, items.styles[item] << 3 | items.shapes[item], 0
            row.path = job.paths[unsigned(items.layers[item] - job.least_layer)]
            point, stop = items.offsets[item], items.offsets[item + unsigned(1)]
            joined = JOINED_AS_IN_SCRATCH if items.style_table[items.styles[item]].as_in_scratch else JOINED
            while point < min(stop, job.end):
                run_end, length = _measure_run(items, point, stop, mapping[2], wide)
                link = (job.first_item + index) << 2 | (DOT if run_end == point + 1 else GAP)
                run_end = max(run_end, point + 1)
                each = max(point, job.start)
                while each < min(run_end, job.end):  # not a `for`, which LLVM would vectorise at a loss for short runs
                    out = points[unsigned(each - job.start + 1)]
                    box = _put_point(items, each, mapping, out, box)
                    out.link, out.length = link if each == point else link | joined, length
                    each += 1
                point = run_end
        job.boxes[chunk, 0], job.boxes[chunk, 1], job.boxes[chunk, 2], job.boxes[chunk, 3] = box


@inlined
def _measure_run(items: Items, first: int, stop: int, scale: float, wide: bool) -> tuple[int, float]:
    """Where the run from `first` ends, which for a gap is `first` itself; and its `length`."""
    end, length = first, 0.0
    x, y = items.points[unsigned(first), 0], items.points[unsigned(first), 1]
    while end < stop:
        to_x, to_y = items.points[unsigned(end), 0], items.points[unsigned(end), 1]
        if math.isnan(to_x) | math.isnan(to_y):
            break
        if end > first:
            dx, dy = (to_x - x) * scale, (to_y - y) * scale
            length += math.hypot(dx, dy) if wide else math.sqrt(np.float32(dx * dx + dy * dy))
        x, y, end = to_x, to_y, end + 1
    return end, min(max(math.log2(length), -4000.0), 4000.0) if wide else min(length, 1e18)


@inlined
def _put_point(items: Items, point: int, mapping: tuple[float, float, float], out: Array, box: Bounds) -> Bounds:
    """Gives the box, grown around it unless it is a gap."""
    x, y, radius = items.points[unsigned(point), 0], items.points[unsigned(point), 1], items.radii[unsigned(point)]
    out["x"], out["y"], out["radius"] = (
        (x - mapping[0]) * mapping[2],
        (y - mapping[1]) * mapping[2],
        radius * mapping[2],
    )
    return grown(box, x, y, radius)
