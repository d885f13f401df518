"""Arrays that lie inside other things: lists, arrays of objects, and pandas columns.

NumPy drops the masks of arrays in a list, and does not look into an array of objects. Neither numpy.ma nor
pandas is imported here: if the program has not imported them, nothing can be of their classes.
"""

import sys
from collections import deque
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

_LISTS = list, tuple, deque
_PLAIN = frozenset({float, int, np.float64, np.ndarray, str})
_DEEPEST = 32  # ends the search in a list that holds itself


def entries_of(value: Any) -> list[Any] | tuple[Any, ...] | None:
    """Give the entries, by position, of a list, a tuple, or a column of objects. None for anything else."""
    if isinstance(value, list | tuple):
        return value
    if getattr(getattr(value, "dtype", None), "kind", None) == "O" and getattr(value, "ndim", None) == 1:
        return np.asanyarray(value).tolist()
    return list(value) if isinstance(value, deque) else None


def plain_array(value: Any) -> NDArray[Any]:
    """Give an array as `np.asarray` does, but what is masked or missing at any depth becomes NaN, and objects become
    numbers.

    Raises whatever NumPy does for something that is not rectangular, or for objects that are not numbers.
    """
    array = np.asarray(without_masks(value))
    if array.dtype.kind != "O" or value is None:
        return array
    kinds = set(map(type, array.flat))
    if any(issubclass(kind, (*_LISTS, np.ndarray)) or hasattr(kind, "iloc") for kind in kinds):
        return plain_array(array.tolist())
    missing = getattr(sys.modules.get("pandas"), "NA", None)
    if missing is not None and type(missing) in kinds:
        array = np.array([None if each is missing else each for each in array.flat], object).reshape(array.shape)
    return array.astype(np.float64)


def without_masks(value: Any) -> Any:
    """The value itself, or if it holds masked arrays, a copy that has NaN for their masked entries."""
    masked = getattr(sys.modules.get("numpy.ma"), "MaskedArray", None)
    return _filled(value, masked) if masked and _holds(value, masked) else value


def _holds(value: Any, wanted: type) -> bool:
    """A level at a time, which keeps the loops over a long list out of Python."""
    if not isinstance(value, _LISTS):
        return isinstance(value, wanted)
    level = value
    for _ in range(_DEEPEST):
        kinds = set(map(type, level))
        if kinds <= _PLAIN:
            break
        if any(issubclass(kind, wanted) for kind in kinds):
            return True
        if not all(issubclass(kind, _LISTS) for kind in kinds):
            level = [each for each in level if isinstance(each, _LISTS)]
        level = list(chain.from_iterable(level))
    return False


def _filled(value: Any, masked: Any) -> Any:
    if isinstance(value, _LISTS):
        return [_filled(each, masked) for each in value]
    if not isinstance(value, masked):
        return value
    data, mask = np.asarray(value), np.ma.getmaskarray(value)
    if data.dtype.names or not mask.any():  # the type stays, since uint8 means 0..255
        return data
    return np.where(mask, np.nan, data if data.dtype.kind in "fiub" else data.astype(object))
