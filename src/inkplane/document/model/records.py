"""What a document's items are made of. Memory and file hold the same bytes; docs/format.md describes them.

record   one version of one item. Its samples and extras follow those of the record before.
samples  a stroke's points; or the closed rings around a fill, a text's ink or a picture.
extras   a stroke's opacities and then its times, one of each for a sample, as its flags say.
look     all else about an item, such as its dashes or its words (see `kinds`). Many items share one.
pose     where edits have put an item: (x + y i) goes to (x + y i) * turn + shift, and widths are times `pen`.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.jit import Matrix, Vector, inlined, kernel, unsigned

RECORD = np.dtype([("id", "<u8"), ("layer", "<u4"), ("count", "<u4"), ("color", "<f4", 4), ("flags", "<u4")])
SAMPLE = np.dtype([("x", "<f8"), ("y", "<f8"), ("width", "<f4")])
Records = Annotated[Array, 1, RECORD]
Samples = Annotated[Array, 1, SAMPLE]

ERASES, DELETED, HAS_OPACITIES, HAS_TIMES = 1, 2, 4, 8  # a record's flags. The next two bits are its kind
KIND_SHIFT = 4
STROKE, FILL, TEXT, IMAGE = range(4)
KIND_NAMES = "stroke", "fill", "text", "image"
QUAD = 5  # samples of a text or a picture: clockwise from its top left, and that again

MOVED, RECOLORED, GONE, DISCARDED = 1, 2, 4, 8  # a row's marks: by edits; or its step was undone and then replaced
TURN_X, TURN_Y, SHIFT_X, SHIFT_Y, PEN, POSE_FIELDS = range(6)
Pose = tuple[float, float, float, float, float]
NO_POSE: Pose = 1.0, 0.0, 0.0, 0.0, 1.0

# A summary, of one record or of many: the box around the ink, inside out if there is none; the area
# that the ink covers, times its opacity; that, times each channel; and the number of samples.
LEFT, TOP, RIGHT, BOTTOM, INK, RED, GREEN, BLUE, SAMPLES, SUMMARY_FIELDS = range(10)
_TEXT_INK = 0.25  # of its box, about

MAX_ID = 2**31 - 1
MAX_SAMPLES = 2**25  # in one item, which must fit one SQLite blob
FARTHEST = 1e100  # for any item but a stroke, so that its sizes can be multiplied


class Columns(NamedTuple):
    """A table's arrays, as kernels take them. Each has a row for a record, but for the samples and extras."""

    records: Records
    starts: Vector[np.int64]  # in `samples`, and one more
    extra_starts: Vector[np.int64]  # in `extras`, and one more
    look_numbers: Vector[np.int32]  # 0 is a plain stroke's
    marks: Vector[np.uint8]
    poses: Matrix[np.float64]  # only read where a row is MOVED, so the others take no memory
    colors: Matrix[np.float32]  # likewise, where it is RECOLORED
    summaries: Matrix[np.float64]
    samples: Samples
    extras: Vector[np.float32]


def no_columns(rows: int = 0) -> Columns:
    """Give unfilled columns, with room for so many rows and for no samples."""
    return Columns(
        np.empty(rows, RECORD),
        np.zeros(rows + 1, np.int64),
        np.zeros(rows + 1, np.int64),
        np.zeros(rows, np.int32),
        np.zeros(rows, np.uint8),
        np.empty((rows, POSE_FIELDS)),
        np.empty((rows, 4), np.float32),
        np.empty((rows, SUMMARY_FIELDS)),
        np.empty(0, SAMPLE),
        np.empty(0, np.float32),
    )


def points_of(samples: Array) -> Array:
    """Give the x and y of samples, as a (P, 2) view of the same memory."""
    return samples.view(np.dtype([("xy", "<f8", 2), ("width", "<f4")]))["xy"]


def kinds_of(records: Array) -> Array:
    """Give each record's kind: STROKE, FILL, TEXT or IMAGE."""
    return records["flags"] >> KIND_SHIFT


def extra_counts(records: Array) -> Array:
    """Give how many extra numbers each record has: one a sample for opacities, and one for times."""
    flags = records["flags"]
    return records["count"].astype(np.int64) * (
        (flags & HAS_OPACITIES != 0).astype(np.int64) + (flags & HAS_TIMES != 0)
    )


@inlined
def pose_of(columns: Columns, row: int) -> Pose:
    """Give how a row has been moved since it was made; NO_POSE if it has not."""
    if not columns.marks[row] & MOVED:
        return NO_POSE
    own = columns.poses[row]
    return own[TURN_X], own[TURN_Y], own[SHIFT_X], own[SHIFT_Y], own[PEN]


@inlined
def channel_of(columns: Columns, row: int, channel: int) -> float:
    """Give one channel of a row's color as it is now, after any edit."""
    return columns.colors[row, channel] if columns.marks[row] & RECOLORED else columns.records[row].color[channel]


@inlined
def placed(samples: Array, at: int, pose: Pose) -> tuple[float, float, float]:
    """Give the x, y and width of sample `at`, once a pose has moved it."""
    sample = samples[unsigned(at)]
    x, y, (turn_x, turn_y, shift_x, shift_y, pen) = sample.x, sample.y, pose
    if turn_y:
        x, y = x * turn_x - y * turn_y, x * turn_y + y * turn_x
    else:  # so that a gap's other number stays as it is
        x, y = x * turn_x, y * turn_x
    return x + shift_x, y + shift_y, float(np.float32(sample.width * pen))


@inlined
def _is_sound(columns: Columns, row: int) -> bool:
    """All but its samples."""
    record = columns.records[row]
    kind, first = record.flags >> KIND_SHIFT, columns.extra_starts[row]
    sound = record.id <= MAX_ID and kind <= IMAGE and (kind == STROKE or record.flags == kind << KIND_SHIFT)
    sound &= kind < TEXT or record.count == QUAD
    for channel in range(4):
        sound &= 0 <= channel_of(columns, row, channel) <= 1
    times = first + record.count if record.flags & HAS_OPACITIES else first
    for at in range(first, times):
        sound &= 0 <= columns.extras[at] <= 1
    for at in range(times, columns.extra_starts[row + 1]):
        sound &= (columns.extras[at - 1] if at > times else 0) <= columns.extras[at] < math.inf
    return sound


@inlined
def _measure_row(columns: Columns, row: int) -> bool:
    own, flags, pose = columns.summaries[row], columns.records[row].flags, pose_of(columns, row)
    left, top, right, bottom = math.inf, math.inf, -math.inf, -math.inf
    own[LEFT], own[TOP], own[RIGHT], own[BOTTOM] = left, top, right, bottom
    own[INK] = own[RED] = own[GREEN] = own[BLUE] = own[SAMPLES] = 0
    if columns.marks[row] & GONE:
        return True
    if not _is_sound(columns, row) or not math.isfinite(pose[0] + pose[1] + pose[4]):
        return False
    kind, area, last_x, last_y, last_radius = flags >> KIND_SHIFT, 0.0, math.nan, math.nan, 0.0
    for at in range(columns.starts[row], columns.starts[row + 1]):
        x, y, width = placed(columns.samples, at, pose)
        radius = width / 2
        if not 0 <= radius < math.inf:
            return False
        if abs(x) < math.inf and abs(y) < math.inf:
            left, top = min(left, x - radius), min(top, y - radius)
            right, bottom = max(right, x + radius), max(bottom, y + radius)
            step = math.sqrt((x - last_x) ** 2 + (y - last_y) ** 2)
            if kind == STROKE:
                area += math.pi * radius**2 if math.isnan(step) else step * (radius + last_radius)
            elif not math.isnan(step):
                area += (x - last_x) * ((y + last_y) / 2)
        elif (
            math.isinf(x)
            or math.isinf(y)
            or kind >= TEXT
            or not (math.isnan(columns.samples[at].x) or math.isnan(columns.samples[at].y))
        ):
            return False
        last_x, last_y, last_radius = x, y, radius
    if kind != STROKE and max(-left, -top, right, bottom) > FARTHEST:
        return False
    ink = 0.0 if flags & ERASES else abs(area) * channel_of(columns, row, 3) * (_TEXT_INK if kind == TEXT else 1)
    own[LEFT], own[TOP], own[RIGHT], own[BOTTOM] = left, top, right, bottom
    own[INK], own[SAMPLES] = ink, columns.records[row].count
    for channel in range(3):
        own[RED + channel] = ink * channel_of(columns, row, channel)
    return True


@kernel
def measure(columns: Columns, rows: Vector[np.int64]) -> bool:
    """Fill in these rows' summaries. False if any is out of range; that one gets an empty box, so it never shows."""
    sound = True
    for row in rows:
        sound &= _measure_row(columns, row)
    return sound


@kernel
def box_around(summaries: Matrix[np.float64], rows: Vector[np.int64]) -> tuple[float, float, float, float]:
    """Give the box around these rows. If they have no points, its left is greater than its right."""
    left, top, right, bottom = math.inf, math.inf, -math.inf, -math.inf
    for row in rows:
        own = summaries[row]
        left, top, right, bottom = (
            min(left, own[LEFT]),
            min(top, own[TOP]),
            max(right, own[RIGHT]),
            max(bottom, own[BOTTOM]),
        )
    return left, top, right, bottom
