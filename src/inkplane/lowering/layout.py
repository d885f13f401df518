"""The memory that the stages share.

trace  an item's points on their way, a row each, in canvas units. A NaN is a gap, and a gap whose radius
       is CLOSED ends a run that has come back to its start.

A stage that runs out of room goes on counting, so that a second try can have enough.
"""

import math
from typing import NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.columns import Items
from inkplane.items.transform import Affine
from inkplane.jit import Matrix, Vector, inlined, unsigned

# A row of a trace. ARC is 0 at a corner. Inside a curve, it is the true length from the row before, negated if
# this row ends the curve. The last four are a color, if the item has one for each point.
X, Y, RADIUS, ARC, TINT = range(5)
TRACE_FIELDS = TINT + 4
DEEPEST_SPLIT = 120  # halvings of a curve; float64 tells no more apart, but near the origin
PIECE_FIELDS = 13

# What the result is for.
FOR_CPU, FOR_GPU, FOR_EXPORT, FOR_BOUNDS = range(4)

# What has been used, or would have been with enough room; and a bit for each shape among the primitives.
POINTS, ITEMS, TINTS_USED, LAYERS, SPRITES, TRACE_ROWS, SHAPES_MADE, TALLIES = range(8)

# A chunk's row: who lowered it, its first item in the picture, and its items and points among that worker's primitives.
WORKER, SOURCE_ITEM, FIRST_ITEM, END_ITEM, FIRST_POINT, END_POINT, CHUNK_FIELDS = range(7)

# A layer's row of `Work.boxes`: the box of its own items, and from here that of its clip and mask.
WINDOW = 4

# What becomes of text: outlines and images; or it stays; or it stays, with outlines of halos and images of emoji.
AS_OUTLINES, AS_TEXT, AS_TEXT_AND_IMAGES = range(3)


class Scope(NamedTuple):
    """What a picture is being lowered for: the purpose, the box in view, and how finely."""

    purpose: int
    box: Bounds  # what lies outside may be left out, or be wrong
    detail: float  # the most device pixels to a canvas unit that it will be seen at
    unit: tuple[float, float] = (1.0, 0.0)  # one unit to the right on the surface, on the canvas


class Work(NamedTuple):
    """One thread's working memory."""

    traced: Matrix[np.float64]  # three traces of one length, for the stages in turn
    dashed: Matrix[np.float64]
    outlined: Matrix[np.float64]
    bends: Matrix[np.float32]  # three lines as long as a trace, and a vector more (see outlines.py)
    pieces: Matrix[np.float64]  # a curve's, waiting to be flattened
    outlines: Matrix[np.float64]  # if there are copies, a row for each item (see stages.py). Threads share it
    clips: Vector[np.int64]  # the clips and effects in force: their items
    tally: Vector[np.int64]
    boxes: Matrix[np.float64]  # for FOR_BOUNDS, a row for each layer


class Lettering(NamedTuple):
    """All of a picture's labels, as in text/labels.py, and how they are seen."""

    outlines: Items  # an item for each glyph
    glyph_boxes: Matrix[np.float64]
    label_boxes: Matrix[np.float64]
    numbers: Vector[np.int32]
    places: Matrix[np.float64]
    spans: Matrix[np.int64]
    firsts: Vector[np.int64]  # for each source, its first label
    hidden: Vector[np.uint8]  # for each row of the items' `labels`
    colored: bool  # some glyph may be an image
    form: int
    device: Affine  # from a place less `center` to device pixels
    center: tuple[float, float]
    size: tuple[float, float]  # of the surface; 0 if there is none, and so no pixels for glyphs to sit on
    detail: float  # device pixels to a canvas unit
    slots: Matrix[np.float64]  # see masks.py
    masks: Vector[np.float32]
    used: Vector[np.int64]  # floats, and slots


class Lowered(NamedTuple):
    """The columns of `Items` that lowering changes. Each thread has its own up to `details`, and shares the rest."""

    points: Matrix[np.float64]
    radii: Vector[np.float64]
    offsets: Vector[np.int64]
    shapes: Vector[np.uint8]
    colors: Matrix[np.float32]
    paints: Vector[np.int32]
    styles: Vector[np.int32]
    layers: Vector[np.int32]
    details: Vector[np.int32]
    sprites: Matrix[np.float64]
    labels: Matrix[np.float64]
    poses: Matrix[np.float64]
    tints: Matrix[np.float32]
    parents: Vector[np.int32]
    opacities: Vector[np.float32]
    depths: Vector[np.uint8]


OWN_COLUMNS = Lowered._fields.index("details") + 1


@inlined
def fits(work: Work, count: int) -> bool:
    """Do so many rows fit in a trace? If not, they will at the next try."""
    work.tally[TRACE_ROWS] = max(work.tally[TRACE_ROWS], count)
    return count <= len(work.traced)


@inlined
def upright(scope: Scope) -> Affine:
    """Give the map from the surface's units and directions to the canvas's."""
    return scope.unit[0], scope.unit[1], -scope.unit[1], scope.unit[0], 0.0, 0.0


@inlined
def put(trace: Array, count: int, place: complex, radius: float, arc: float) -> int:
    """Write row `count` of a trace, if there is room, and give count + 1 either way."""
    if count < len(trace):
        row = trace[unsigned(count)]
        row[X], row[Y], row[RADIUS], row[ARC] = place.real, place.imag, radius, arc
    return count + 1


@inlined
def put_gap(trace: Array, count: int, mark: float) -> int:
    """Write a gap between runs, as `put` does a point. `mark` goes where the radius would."""
    return put(trace, count, complex(math.nan, math.nan), mark, 0.0)


@inlined
def put_between(trace: Array, count: int, a: Array, b: Array, share: float) -> int:
    """Give a row part of the way from one to another. At the far end it is that one exactly."""
    if count < len(trace):
        row = trace[unsigned(count)]
        for field in range(TRACE_FIELDS):
            row[field] = b[field] if share == 1 else a[field] + (b[field] - a[field]) * share
        row[ARC] = b[ARC]
    return count + 1


@inlined
def place_of(row: Array) -> complex:
    """Give the point in a row of a trace, as x + iy."""
    return complex(row[X], row[Y])


@inlined
def is_gap(trace: Array, row: int) -> bool:
    """Does this row of a trace part two runs?"""
    return math.isnan(trace[unsigned(row), X] + trace[unsigned(row), Y])


@inlined
def run_from(trace: Array, first: int, count: int) -> int:
    """Give the row after the last of the run that starts here."""
    while first < count and not is_gap(trace, first):
        first += 1
    return first


@inlined
def size_of(vector: complex) -> float:
    """Give its length; or for one so long or short that its square is lost, near enough."""
    size = math.sqrt(vector.real * vector.real + vector.imag * vector.imag)
    return size if 1e-150 < size < 1e150 else abs(vector.real) + abs(vector.imag)


@inlined
def scaled(vector: complex, factor: float) -> complex:
    """Give a vector times a factor, in half the work of `*`, which would make the factor complex first."""
    return complex(vector.real * factor, vector.imag * factor)
