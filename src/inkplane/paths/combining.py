"""Unions, intersections and differences of the areas inside paths, by Clipper. Curves come out as short lines."""

import numpy as np
import pyclipper

from inkplane.inputs.arguments import Array
from inkplane.items.columns import CLOSED
from inkplane.paths.measuring import chords_of, size_of

_OPERATIONS = {
    "|": pyclipper.CT_UNION,
    "&": pyclipper.CT_INTERSECTION,
    "-": pyclipper.CT_DIFFERENCE,
    "^": pyclipper.CT_XOR,
}
_TOLERANCE = 2e-6  # of each path's size: a tenth of a pixel when it is 50,000 across
_GRID_BITS = 44  # Clipper takes whole numbers. A power of two keeps round coordinates as they are


def combined(one: bytes, other: bytes, operator: str) -> Array:
    """Give the rows of the result, from two paths' packed rows, each filled by the non-zero rule."""
    outlines = [chords_of(packed, _TOLERANCE * size_of(packed)).places for packed in (one, other)]
    if not len(both := np.concatenate(outlines)):
        return np.empty((0, 3))
    step = 2.0 ** max(np.frexp(np.nanmax(np.abs(both - both[0])))[1] - _GRID_BITS, -1000)
    origin, clipper, has_area = np.round(both[0] / step) * step, pyclipper.Pyclipper(), False
    for places, role in zip(outlines, (pyclipper.PT_SUBJECT, pyclipper.PT_CLIP), strict=True):
        for ring in np.split(places, np.flatnonzero(np.isnan(places))):
            whole = np.round((ring[~np.isnan(ring)] - origin) / step).view(float).reshape(-1, 2).astype(np.int64)
            try:
                has_area |= clipper.AddPath(whole.tolist(), role, True)
            except pyclipper.ClipperException:  # it has no area
                continue
    rings = clipper.Execute(_OPERATIONS[operator], pyclipper.PFT_NONZERO, pyclipper.PFT_NONZERO) if has_area else []
    rows = [np.empty((0, 3))]
    for ring in rings:
        points = np.array([*ring, ring[0]]) * step + (origin.real, origin.imag)
        rows += [np.c_[points, np.zeros(len(points))], np.array([(np.nan, np.nan, CLOSED)])]
    return np.concatenate(rows)
