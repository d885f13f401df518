"""Areas of the plane, and what Clipper makes of two of them.

An area is a (P, 2) array of rings as a fill has them: each ends on its first point, and a NaN gap follows it.
"""

import numpy as np
import pyclipper

from inkplane.inputs.arguments import Array, Bounds

NO_AREA = np.empty((0, 2))
_GAP = np.full((1, 2), np.nan)
_STEPS = 2.0**27  # of Clipper's integers across a box. Within 2**30 of the middle, it needs no 128-bit products
_FARTHEST = 2.0**60


class Grid:
    """Works on areas in integers, to a hundred millionth of a box. What it gives has no ring that crosses another."""

    def __init__(self, box: Bounds) -> None:
        self._middle = np.array([box[0] / 2 + box[2] / 2, box[1] / 2 + box[3] / 2])
        self._step = max(max(box[2] - box[0], box[3] - box[1]) / _STEPS, 1e-300)

    def difference(self, area: Array, taken: Array = NO_AREA, evenodd: bool = False) -> Array:
        """Give an area less the areas `taken`.

        `evenodd` is the rule of `area`; any other area is filled by the non-zero rule.
        """
        return self._combine(pyclipper.CT_DIFFERENCE, area, taken, evenodd)

    def intersection(self, area: Array, other: Array, evenodd: bool = False) -> Array:
        """Give what lies in both areas. `evenodd` is as in `difference`."""
        return self._combine(pyclipper.CT_INTERSECTION, area, other, evenodd)

    def grown(self, area: Array, distance: float) -> Array:
        """Give an area moved outward by a distance, with mitered corners."""
        offset = pyclipper.PyclipperOffset()
        offset.AddPaths(self._paths(area), pyclipper.JT_MITER, pyclipper.ET_CLOSEDPOLYGON)
        return self._area(offset.Execute(min(distance / self._step, _STEPS)))

    def _combine(self, operation: int, area: Array, other: Array, evenodd: bool) -> Array:
        clipper = pyclipper.Pyclipper()
        for rings, role in ((area, pyclipper.PT_SUBJECT), (other, pyclipper.PT_CLIP)):
            try:
                clipper.AddPaths(self._paths(rings), role)
            except pyclipper.ClipperException:  # it encloses nothing
                if role == pyclipper.PT_SUBJECT:
                    return NO_AREA
        rule = pyclipper.PFT_EVENODD if evenodd else pyclipper.PFT_NONZERO
        return self._area(clipper.Execute(operation, rule, pyclipper.PFT_NONZERO))

    def _paths(self, area: Array) -> list[list[list[int]]]:
        with np.errstate(over="ignore"):
            steps = ((area - self._middle) / self._step).clip(-_FARTHEST, _FARTHEST).round()
        return [ring.astype(np.int64).tolist() for ring in rings_of(steps)]

    def _area(self, paths: list[list[list[int]]]) -> Array:
        return area_of([np.array([*path, path[0]]) * self._step + self._middle for path in paths])


def rings_of(points: Array) -> list[Array]:
    """Give the runs between gaps. Further columns are kept."""
    edges = np.flatnonzero(np.diff(np.r_[False, ~np.isnan(points[:, 0] + points[:, 1]), False])).tolist()
    return [points[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def area_of(rings: list[Array]) -> Array:
    """Give one array of the points of these rings, with a gap after each."""
    return np.concatenate([NO_AREA, *[part for ring in rings for part in (ring, _GAP)]])


def ring_of(box: Bounds) -> Array:
    """Give a box as an area, wound as the outer rings that a `Grid` gives."""
    return area_of([np.array(box)[[[0, 1], [2, 1], [2, 3], [0, 3], [0, 1]]]])


def size_of(ring: Array) -> float:
    """Give what it encloses. Of the rings that a `Grid` gives, holes are negative."""
    x, y = (ring - ring[0]).T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def near(area: Array, box: Bounds) -> Array:
    """Give the same inside a box, without the corners that lie in a row on one side of it."""
    x, y = area.T
    sides = (x < box[0]) + 2 * (x > box[2]) + 4 * (y < box[1]) + 8 * (y > box[3])
    idle = np.zeros(len(area), bool)
    idle[1:-1] = (sides[1:-1] > 0) & (sides[1:-1] == sides[:-2]) & (sides[1:-1] == sides[2:])
    return area[~idle]
