"""The user's columns, checked and never copied; and counting those that are in this process, on all its cores."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from inkplane.density.counting import Extras, Grid, Tally, count_chunk
from inkplane.inputs.arguments import Array, numbers
from inkplane.jit.workers import for_each

MOST_CATEGORIES = 256
CHUNK = 2**17  # points. What must be converted stays in the second cache, and Python's share is a hundredth
_TALLY_BYTES = 2**27  # of all the threads together
_NO_CODES, _NO_VALUES = np.empty(0, np.int16), np.empty(0)


class Columns(NamedTuple):
    """Of one length. The last two may be None."""

    x: Any
    y: Any
    codes: Any
    values: Any

    def part(self, which: Any) -> "Columns":
        """Give those points that a slice or an array of indices names."""
        return Columns(*[None if column is None else column[which] for column in self])


class Counted(NamedTuple):
    """(height, width, categories) each. `sums` is None without values."""

    counts: Array
    sums: Array | None

    def plus(self, other: "Counted") -> "Counted":
        """Give the sum of both counts."""
        return Counted(
            np.add(self.counts, other.counts, dtype=np.int64),
            self.sums if self.sums is None else self.sums + other.sums,
        )


def column_of(given: Any, name: str) -> Array:
    """Give a column of numbers as an array. Only a list, or one with missing entries that are not NaN, is copied."""
    column = numbers(given, name)
    if column.ndim != 1:
        raise ValueError(f"{name} must be a column, of shape (N,), not {column.shape}")
    return column


def codes_of(given: Any) -> tuple[Array, int]:
    """Give each point's category, which is -1 where a categorical has none, and how many there are."""
    if hasattr(categorical := getattr(given, "array", given), "categories"):
        return np.asarray(categorical.codes), check_categories(0, len(categorical.categories) - 1)
    codes = column_of(given, "categories")
    if codes.dtype.kind == "f" and any(
        (part != np.floor(part)).any() for part in np.split(codes, range(CHUNK, len(codes), CHUNK))
    ):
        raise ValueError("categories must be whole numbers from 0, or a pandas categorical")
    return codes, check_categories(codes.min(initial=0), codes.max(initial=0))


def check_categories(least: float, most: float) -> int:
    """Give how many categories there are, given the least and the greatest; or raise a ValueError."""
    if not (least >= 0 and most < MOST_CATEGORIES):
        raise ValueError(f"categories must be from 0 to {MOST_CATEGORIES - 1}, not from {least} to {most}")
    return max(int(most) + 1, 1)


def box_of(columns: Columns) -> Array:
    """Give the least x and y, and then the greatest, of the points that are finite. Infinite if there are none."""
    x, y = columns[:2]
    box = np.array([x.min(), y.min(), x.max(), y.max()], float) if len(x) else np.full(4, np.nan)
    if np.isfinite(box).all():
        return box
    x, y = (column[np.isfinite(x) & np.isfinite(y)].astype(float) for column in (x, y))
    return np.array([x.min(initial=np.inf), y.min(initial=np.inf), x.max(initial=-np.inf), y.max(initial=-np.inf)])


def boxes_of(columns: Columns, threads: int, step: int = CHUNK) -> Array:
    """Give a box for each `step` points and the one before them."""
    boxes = np.empty((-(-len(columns.x) // step), 4))

    def measure(thread: int) -> None:
        for number in range(thread, len(boxes), threads):
            boxes[number] = box_of(columns.part(slice(max(number * step - 1, 0), (number + 1) * step)))

    for_each(measure, threads)
    return boxes


def chunks_of(columns: Columns, lines: bool, numbers: Iterable[int] | None = None) -> Iterator[Columns]:
    """Give all the points, or those of the chunks with these numbers.

    For lines, each starts with the two points before it.
    """
    for number in range(-(-len(columns.x) // CHUNK)) if numbers is None else numbers:
        own = columns.part(slice(max(number * CHUNK - 2 * lines, 0), (number + 1) * CHUNK))
        yield joined(GAP, own) if lines and not number else own


GAP = Columns(np.full(1, np.nan), np.full(1, np.nan), np.zeros(1, np.int16), np.zeros(1))


def joined(first: Columns, second: Columns) -> Columns:
    """Give the points of one after those of the other, with the columns that the second has."""
    return Columns(*[None if b is None else np.concatenate([a, b]) for a, b in zip(first, second, strict=True)])


def count(chunks: list[Any], columns: Columns, grid: Grid, lines: bool, threads: int) -> Counted:
    """Count some chunks: each is `Columns`, or the indices of points among `columns`."""
    (width, height), has_values = grid.size, columns.values is not None
    shape = height + lines, width, grid.categories  # a run ends one row further down
    cells = int(np.prod(shape)) + 1
    threads = max(min(threads, len(chunks), _TALLY_BYTES // (cells * (4 + 8 * has_values) * (1 + lines))), 1)
    lengths, waiting, tallies = (cells, cells * has_values, cells * lines, cells * has_values * lines), iter(chunks), []

    def work(_: int) -> None:
        tallies.append(tally := Tally(*map(np.zeros, lengths, (np.uint32, float, np.uint32, float))))
        for chunk in waiting:
            x, y, codes, values = chunk if isinstance(chunk, Columns) else columns.part(chunk)
            extras = Extras(
                _NO_CODES if codes is None else np.require(codes, np.int16, ["C", "A"]),
                _NO_VALUES if values is None else np.require(values, np.float64, ["C", "A"]),
            )
            count_chunk(x, y, extras, grid, lines, tally)

    for_each(work, threads)
    total = tallies.pop()
    with np.errstate(all="ignore"):  # sums of values may overflow
        for other in tallies:
            for own, more in zip(total, other, strict=True):
                own += more
        counts, sums, runs, run_sums = (each[:-1].reshape(shape)[:height] if len(each) else None for each in total)
        for direct, starts in ((counts, runs), (sums, run_sums)):
            if direct is not None and starts is not None:
                direct += np.cumsum(starts, axis=0, dtype=starts.dtype, out=starts)
    assert counts is not None
    return Counted(counts, sums)
