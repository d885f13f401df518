"""A kernel's signature, read from its annotations.

int, float, bool, np.uint64         a number; Python's int and float are 64 bits wide
Vector[np.int32], Matrix[np.uint8]  a C-contiguous array with one axis, or two
Annotated[Array, axes, dtype]       the same with any number of axes, or of records
tuple[A, B], a NamedTuple           of any of these
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypeVar, get_args, get_origin

import numpy as np

_Element = TypeVar("_Element", bound=np.generic)
if TYPE_CHECKING:  # to mypy they are any array, as they are in the rest of the package
    from typing_extensions import TypeAliasType

    Vector = TypeAliasType("Vector", np.ndarray[Any, np.dtype[Any]], type_params=(_Element,))
    Matrix = TypeAliasType("Matrix", np.ndarray[Any, np.dtype[Any]], type_params=(_Element,))
else:
    Vector = Annotated[np.ndarray[Any, np.dtype[_Element]], 1]
    Matrix = Annotated[np.ndarray[Any, np.dtype[_Element]], 2]

_NUMBERS = int, float, bool, np.uint64


class ArrayKind(NamedTuple):
    """The type of a contiguous array."""

    dtype: np.dtype[Any]
    axes: int


class TupleKind(NamedTuple):
    """The type of a tuple, named or not: that of each of its parts."""

    parts: dict[str, "Kind"]  # by field, or by position
    named_tuple: type | None


Kind = ArrayKind | TupleKind | type


def arguments_of(function: Callable[..., Any]) -> TupleKind:
    """Give the kinds of a function's arguments. Raises TypeError if one is not annotated as above."""
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    return TupleKind(
        {name: _kind_of(function.__annotations__.get(name), f"{function.__name__}: {name}") for name in names}, None
    )


def dtypes_in(kind: Kind) -> list[np.dtype[Any]]:
    """Give the dtypes of all the arrays in a kind, in order."""
    if isinstance(kind, TupleKind):
        return [dtype for part in kind.parts.values() for dtype in dtypes_in(part)]
    return [kind.dtype] if isinstance(kind, ArrayKind) else []


def describe(kind: Kind) -> str:
    """Give the same text in every process, and another for any kind that needs other machine code."""
    if isinstance(kind, TupleKind):
        return f"({', '.join(f'{name}: {describe(part)}' for name, part in kind.parts.items())})"
    return f"{kind.dtype.descr} * {kind.axes}" if isinstance(kind, ArrayKind) else kind.__name__


def _kind_of(annotation: Any, place: str) -> Kind:
    if annotation in _NUMBERS:
        return annotation
    if get_origin(annotation) is Annotated:
        array, axes, *dtype = get_args(annotation)
        return ArrayKind(np.dtype(*dtype or get_args(get_args(array)[1])), axes)
    if get_origin(annotation) is tuple:
        fields, named_tuple = {str(index): part for index, part in enumerate(get_args(annotation))}, None
    elif hasattr(annotation, "_fields"):
        fields, named_tuple = annotation.__annotations__, annotation
    else:
        raise TypeError(f"{place} needs an exact type, such as float or Vector[np.int32], not {annotation}")
    return TupleKind({name: _kind_of(part, f"{place}.{name}") for name, part in fields.items()}, named_tuple)
