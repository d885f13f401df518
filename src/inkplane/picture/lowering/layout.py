"""The memory that the stages share.

trace  an item's points on their way, a row each, in canvas units. A NaN is a gap.

A stage that runs out of room goes on counting, so that a second try can have enough.
"""

import math
from typing import NamedTuple

import numpy as np

from inkplane.jit import Matrix, Vector, inlined, unsigned
from inkplane.picture.arguments import Array, Bounds

X, Y, RADIUS, TRACE_FIELDS = range(4)
DEEPEST_SPLIT = 120  # halvings of a curve; float64 tells no more apart, but near the origin

Affine = tuple[float, float, float, float, float, float]  # (x, y) goes to (a x + c y + e, b x + d y + f)
IDENTITY: Affine = 1.0, 0.0, 0.0, 1.0, 0.0, 0.0

# What the result is for.
FOR_CPU, FOR_GPU, FOR_EXPORT, FOR_BOUNDS = range(4)


class Scope(NamedTuple):
    purpose: int
    box: Bounds  # what lies outside may be left out, or be wrong
    detail: float  # the most device pixels to a canvas unit that it will be seen at


class Work(NamedTuple):
    trace: Matrix[np.float64]
    pieces: Matrix[np.float64]  # (DEEPEST_SPLIT + 2, 13): a curve's, waiting to be flattened
    outlines: Matrix[np.float64]  # if there are copies, for each item: its copies' largest scale, and its new number


class Lowered(NamedTuple):
    """The columns of `Items` that lowering changes."""

    points: Matrix[np.float64]
    radii: Vector[np.float64]
    offsets: Vector[np.int64]
    shapes: Vector[np.uint8]
    colors: Matrix[np.float32]
    styles: Vector[np.int32]
    layers: Vector[np.int32]
    details: Vector[np.int32]
    poses: Matrix[np.float64]


@inlined
def put(trace: Array, count: int, x: float, y: float, radius: float) -> int:
    if count < len(trace):
        row = trace[unsigned(count)]
        row[X], row[Y], row[RADIUS] = x, y, radius
    return count + 1


@inlined
def moved(affine: Affine, x: float, y: float) -> tuple[float, float]:
    return affine[0] * x + affine[2] * y + affine[4], affine[1] * x + affine[3] * y + affine[5]


@inlined
def misses(box: Bounds, view: Bounds, reach: float) -> bool:
    return (
        (box[2] + reach < view[0])
        | (box[3] + reach < view[1])
        | (box[0] - reach > view[2])
        | (box[1] - reach > view[3])
    )


@inlined
def grown(box: Bounds, x: float, y: float, reach: float) -> Bounds:
    """To hold a disc, unless that is a gap."""
    if math.isnan(x + y):
        return box
    return min(box[0], x - reach), min(box[1], y - reach), max(box[2], x + reach), max(box[3], y + reach)


NOWHERE = math.inf, math.inf, -math.inf, -math.inf
