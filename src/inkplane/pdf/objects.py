"""Reading pikepdf's objects, which have whatever type a file gives them."""

from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Rectangle

# A damaged file raises nearly anything.
DAMAGED = pikepdf.PdfError, LookupError, ValueError, TypeError, AttributeError, ArithmeticError, RuntimeError


def number_of(value: Any, default: float) -> float:
    """Give a PDF's number as a float, or the default for anything else."""
    try:
        return float(value)
    except DAMAGED:
        return default


def numbers_of(value: Any) -> list[float]:
    """Give a PDF's array of numbers as floats; empty for anything else."""
    return [number_of(each, 0) for each in entries_of(value)]


def entries_of(value: Any) -> list[Any]:
    """Give a PDF's array as a list; empty for anything else."""
    return list(value) if isinstance(value, Array) else []


def dictionary_of(value: Any) -> Any:
    """Give a PDF's dictionary as it is; an empty one for anything else."""
    return value if isinstance(value, Dictionary) else Dictionary()


def only(keys: str, facts: Any) -> Any:
    """Give a new dictionary with those of a dictionary's entries that are named, with spaces between, in `keys`."""
    wanted = set(keys.split())
    return Dictionary({key: value for key, value in facts.items() if key[1:] in wanted and value is not None})


def rectangle_of(value: Any) -> Rectangle | None:
    """Give a PDF's rectangle, with its corners in order; None unless it has an area."""
    if len(numbers := numbers_of(value)) < 4:
        return None
    (left, right), (bottom, top) = sorted(numbers[0:4:2]), sorted(numbers[1:4:2])
    return Rectangle(left, bottom, right, top) if left < right and bottom < top else None
