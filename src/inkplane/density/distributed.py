"""Points in Dask's arrays or series. Each chunk is counted where it lies, on the user's scheduler."""

from functools import cached_property, reduce
from typing import Any

import dask
import dask.array
import numpy as np

from inkplane.density.columns import GAP, Columns, Counted, box_of, check_categories, chunks_of, count, joined
from inkplane.density.counting import Grid
from inkplane.inputs.arguments import Array, Bounds

_FAN_IN = 4  # tallies that one task adds up, and so has in memory


class DaskPoints:
    """`categories` is how many there are."""

    def __init__(self, given: Columns, lines: bool) -> None:
        self._lines, self.categories = lines, 1
        if given.codes is not None:
            codes, self.categories = _codes_of(given.codes)
            given = given._replace(codes=codes)
        names = "x", "y", "categories", "values"
        arrays = {
            name: _array_of(column, name) for name, column in zip(names, given, strict=True) if column is not None
        }
        lead = arrays[next(name for name, column in zip(names, given, strict=True) if dask.is_dask_collection(column))]
        blocks = {name: _in_chunks_of(lead, array, name).to_delayed(False) for name, array in arrays.items()}
        self._chunks = [
            dask.delayed(_chunk_of)(*[blocks[name][number] if name in blocks else None for name in names])
            for number in range(lead.npartitions)
        ]

    @cached_property
    def boxes(self) -> Array:
        """Around each chunk's points."""
        return np.array(dask.compute(*map(dask.delayed(box_of), self._chunks)))

    def count(self, grid: Grid, seen: Bounds) -> Counted:
        """Give the counts in a grid. Once the boxes are known, chunks that lie outside `seen` are not read."""
        chunks, before, tallies = self._chunks, GAP, []
        if "boxes" in vars(self) and not self._lines:
            shows = ((self.boxes[:, :2] <= seen[2:]) & (self.boxes[:, 2:] >= seen[:2])).all(axis=1)
            chunks = [chunk for chunk, own in zip(chunks, np.ravel(shows), strict=True) if own] or chunks[:1]
        for chunk in chunks:
            tallies.append(dask.delayed(_count)(chunk, before if self._lines else None, grid))
            before = dask.delayed(_last_two)(before, dask.delayed(_last_two)(GAP, chunk, True)) if self._lines else GAP
        while len(tallies) > 1:
            tallies = [dask.delayed(_added)(*tallies[at : at + _FAN_IN]) for at in range(0, len(tallies), _FAN_IN)]
        return tallies[0].compute()


def _codes_of(given: Any) -> tuple[Any, int]:
    if getattr(given, "dtype", None) == "category":
        known = given.cat.as_known() if dask.is_dask_collection(given) else given
        categorical = getattr(known, "cat", known)
        return categorical.codes, check_categories(0, len(categorical.categories) - 1)
    codes = _array_of(given, "categories")
    if codes.dtype.kind == "f":
        raise ValueError("categories must be whole numbers from 0, or a pandas categorical")
    ranges = dask.compute(*[dask.delayed(_range_of)(block) for block in codes.to_delayed()])
    return codes, check_categories(np.min(ranges), np.max(ranges))


def _range_of(codes: Array) -> tuple[int, int]:
    return int(codes.min(initial=0)), int(codes.max(initial=0))


def _array_of(column: Any, name: str) -> Any:
    if hasattr(column, "to_dask_array"):
        is_nullable = not isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiub"
        column = (column.astype(float) if is_nullable else column).to_dask_array()
    array = dask.array.asarray(column)
    if array.ndim != 1 or array.dtype.kind not in "fiub":
        raise ValueError(f"{name} must be a column of numbers, not {array.dtype} of shape {array.shape}")
    return array


def _in_chunks_of(lead: Any, array: Any, name: str) -> Any:
    """The partitions of a frame do not know their lengths, and must just be as many."""
    if array.shape == lead.shape and not np.isnan(lead.size):
        return array.rechunk(lead.chunks)
    if not np.isnan(array.size + lead.size) or array.npartitions != lead.npartitions:
        raise ValueError(f"{name} must be as long as the other columns, and in as many partitions")
    return array


def _chunk_of(*blocks: Any) -> Columns:
    if len({len(block) for block in blocks if block is not None}) > 1:
        raise ValueError("x, y, categories and values must have partitions of the same lengths")
    filled = [np.ma.filled(block.astype(float), np.nan) if np.ma.is_masked(block) else block for block in blocks]
    return Columns(*[None if block is None else np.asarray(block) for block in filled])


def _last_two(before: Columns, chunk: Columns, alone: bool = False) -> Columns:
    """A copy, which lets the chunk go."""
    return joined(before.part(slice(0 if alone else 2)), chunk.part(slice(-2, None))).part(slice(-2, None))


def _count(chunk: Columns, before: Columns | None, grid: Grid) -> Counted:
    chunks = list(chunks_of(chunk, before is not None))
    if before is not None and chunks:
        chunks[0] = joined(before, chunks[0].part(slice(1, None)))
    return count(chunks, chunk, grid, before is not None, threads=1)


def _added(*tallies: Counted) -> Counted:
    return reduce(Counted.plus, tallies)
