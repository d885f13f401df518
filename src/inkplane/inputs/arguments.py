"""Turn what callers pass into checked numbers. Every error names the argument."""

import math
import re
import reprlib
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inkplane.inputs.containers import plain_array

Array = NDArray[Any]
Bounds = tuple[float, float, float, float]
_ARRAY = np.ndarray  # looking it up in NumPy takes a tenth of a call
PLAIN_NUMBERS: frozenset[Any] = frozenset(
    {float, int, np.float64, np.float32, np.int64, np.int32}
)  # frame loops check many of these


def numbers(value: Any, name: str) -> Array:
    """Give any array-like of real numbers as an array, not copied.

    Masked or missing entries become NaN, at any depth.
    """
    try:
        array = np.asarray(value) if type(value) in (float, int, bool, np.ndarray) else None
        if array is None or array.dtype.kind == "O":
            array = plain_array(value)
    except OverflowError:
        raise ValueError(f"{name} holds a number that is too large") from None
    except (TypeError, ValueError, RecursionError):
        raise ValueError(f"{name} must be numbers, in rows of equal length, not {_shown(value)}") from None
    if array.dtype.kind not in "fiub":
        raise ValueError(f"{name} must be real numbers, not {_shown(value)}")
    if array.dtype.itemsize > 8:
        with np.errstate(over="ignore"):  # too large a value becomes infinity, which callers refuse
            array = array.astype(np.float64)
    return array


def _shown(value: Any) -> str:
    """Short and on one line, however long a list it is."""
    return " ".join(reprlib.repr(value).split())[:60]


def flag(value: Any, name: str) -> bool:
    """Give one truth value: a bool, a number, or None for False. Text, NaN or several values are a ValueError."""
    if value is True or value is False or value is None:
        return bool(value)
    with suppress(ValueError):
        if (array := numbers(value, name)).size == 1 and not math.isnan(array.item()):
            return bool(array.item())
    raise ValueError(f"{name} must be True or False, not {_shown(value)}")


def finite(value: Any, name: str, count: int) -> tuple[float, ...]:
    """Give exactly `count` finite numbers, as floats; or raise an error that calls them `name`."""
    own = value.tolist() if type(value) is np.ndarray and value.shape == (count,) else value
    if (type(own) is tuple or type(own) is list) and len(own) == count and PLAIN_NUMBERS.issuperset(map(type, own)):
        try:
            if math.hypot(*own) < math.inf:
                return tuple([float(each) for each in own])
        except OverflowError:
            pass
    array = numbers(value, name)
    values = tuple(array.astype(float).tolist()) if array.shape == (count,) else ()
    if not values or not all(map(math.isfinite, values)):
        raise ValueError(f"{name} must be {count} finite numbers, not {value!r:.60}")
    return values


def one_place(value: Any, name: str) -> tuple[float, ...]:
    """Give an x and a y as `finite` does, in a third of the time."""
    kind = type(value)
    if kind is tuple or kind is list or (kind is _ARRAY and value.shape == (2,)):
        try:
            x, y = value.tolist() if kind is _ARRAY else value
            if math.hypot(x, y) < math.inf:
                return (x, y) if type(x) is type(y) is float else (float(x), float(y))
        except (TypeError, ValueError, ArithmeticError):
            pass
    return finite(value, name, 2)


def number(value: Any, name: str) -> float:
    """Give one finite number, as a float; or raise an error that calls it `name`."""
    kind = type(value)
    if -1e308 < value < 1e308 if kind is float or kind is int else kind in PLAIN_NUMBERS and math.isfinite(value):
        return float(value)
    array = numbers(value, name)
    if array.ndim or not math.isfinite(array):
        raise ValueError(f"{name} must be one finite number, not {value!r:.60}")
    return float(array)


def choice(value: Any, name: str, choices: Iterable[str]) -> str:
    """Give one of the strings in `choices`; or raise a ValueError that lists them."""
    if not isinstance(value, str) or value not in choices:
        *others, last = map(repr, choices)
        raise ValueError(f"{name} must be {', '.join(others)} or {last}, not {_shown(value)}")
    return value


def positive(value: Any, name: str) -> float:
    """Give a finite number above 0, as a float; or raise an error that calls it `name`."""
    result = number(value, name)
    if result <= 0:
        raise ValueError(f"{name} must be above 0, not {value!r}")
    return result


def fraction(value: Any, name: str) -> float:
    """Give a number from 0 to 1, as a float; or raise an error that calls it `name`."""
    result = number(value, name)
    if not 0 <= result <= 1:
        raise ValueError(f"{name} must be from 0 to 1, not {value!r}")
    return result


def counting_number(value: Any, name: str) -> int:
    """Give a whole number from 1 up, as an int; or raise an error that calls it `name`."""
    result = positive(value, name)
    if not result.is_integer():
        raise ValueError(f"{name} must be a whole number, not {value!r}")
    return int(result)


def extent(value: Any, name: str) -> tuple[float, float]:
    """Give a width and a height, both finite and above 0; or raise an error that calls them `name`."""
    width, height = finite(value, name, 2)
    if width <= 0 or height <= 0:
        raise ValueError(f"{name} must be above 0, not {value!r}")
    return width, height


def rectangle(value: Any, name: str) -> Bounds:
    """Give four finite floats, with left <= right and top <= bottom; or raise an error that calls them `name`."""
    left, top, right, bottom = finite(value, name, 4)
    if left > right or top > bottom:
        raise ValueError(f"{name} must be (left, top, right, bottom) with left < right and top < bottom, not {value!r}")
    return left, top, right, bottom


def coordinates(value: ArrayLike, name: str, *axes: str) -> Array:
    """Give an array of shape (*axes, 2), where `axes` are the names that an error gives them. Values are unchecked."""
    array = numbers(value, name)
    if array.size == 0 and array.ndim <= len(axes):
        return np.empty((*array.shape, *[0] * (len(axes) - array.ndim), 2))
    if array.ndim != len(axes) + 1 or array.shape[-1] != 2:
        raise ValueError(f"{name} must have shape ({', '.join(axes)}, 2), not {array.shape}")
    return array


def one_point(value: ArrayLike, name: str) -> Array:
    """Give an (x, y) as an array of shape (1, 2). It may be NaN, but not infinite."""
    array = numbers(value, name)
    if array.shape != (2,) or np.isinf(array).any():
        raise ValueError(f"{name} must be (x, y), and not infinite, not {_shown(value)}")
    return array[None]


def one_box(value: ArrayLike, name: str) -> Array:
    """Give a (left, top, right, bottom) as an array of shape (1, 4). It may be NaN, but not infinite."""
    array = numbers(value, name)
    if array.shape != (4,) or np.isinf(array).any():
        raise ValueError(f"{name} must be (left, top, right, bottom), and not infinite, not {_shown(value)}")
    return array[None]


def points_of(points: ArrayLike) -> Array:
    """Give a float64 copy of points of any shape (..., 2)."""
    array = numbers(points, "points").astype(np.float64)
    if array.shape == (0,):
        return array.reshape(0, 2)
    if array.shape[-1:] != (2,):
        raise ValueError(f"points must have shape (..., 2), not {array.shape}")
    return array


def whole_numbers(value: Any, name: str) -> Array:
    """Give an int64 array of any shape; or raise an error that calls it `name`, also for booleans and fractions."""
    array = numbers(value, name)
    if array.dtype.kind == "b" or (array.dtype.kind == "f" and not (np.abs(array) < 2**53).all()):
        raise ValueError(f"{name} must be whole numbers, not {value!r:.60}")
    if ((whole := array.astype(np.int64)) != array).any():
        raise ValueError(f"{name} must be whole numbers, not {value!r:.60}")
    return whole


def check_no_infinity(points: Array, name: str) -> None:
    """Raise ValueError if any number is infinite. NaN, which makes a gap, is let through."""
    if math.isinf(np.fmin.reduce(points, None, initial=0)) or math.isinf(np.fmax.reduce(points, None, initial=0)):
        raise ValueError(f"{name} must not hold infinity (NaN makes a gap)")


def one_or_each(value: Any, name: str, count: int) -> Array:
    """Give a style argument with one value, or one for each of `count` items."""
    array = numbers(value, name)
    if array.shape not in ((), (1,), (count,)):
        raise ValueError(f"{name} must be one value or {count}, one per item, not shape {array.shape}")
    return array


def language_tag(language: object) -> str:
    """Give a BCP 47 tag from the user's `language`."""
    if not isinstance(language, str):
        raise TypeError(f"language must be a str, not {type(language).__name__}")
    if not re.fullmatch("[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8}){0,8}", language):
        raise ValueError(f"language must be a BCP 47 tag, such as 'ja' or 'zh-TW', not {language!r:.40}")
    return language.replace("_", "-")
