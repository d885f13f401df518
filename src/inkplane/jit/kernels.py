"""Kernels as Python sees them. Each loads its code when it is first used."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any, NoReturn

from numpy import ndarray

from inkplane.jit.loader import address_of
from inkplane.jit.signature import arguments_of, dtypes_in

# compiler/entry.py makes entry(constants, arguments). Its constants are these three, and then each array's dtype.
ARRAY_TYPE, TYPE_ERROR, RAISE_FAULT, FIRST_DTYPE = range(4)
_ENTRY = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object, ctypes.py_object)


class Kernel:
    """A compiled function that Python can call. Its machine code is loaded on the first call."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def __call__(self, *arguments: object) -> Any:
        return self._entry(arguments)

    @functools.cached_property
    def _entry(self) -> Callable[[tuple[object, ...]], Any]:
        raise_fault = functools.partial(_raise_fault, self.function)
        constants = ndarray, TypeError, raise_fault, *dtypes_in(arguments_of(self.function))
        return functools.partial(_ENTRY(address_of(self.function)), constants)


class Callback:
    """Marks a function that kernels call with `lanes.call_back`. It takes whole numbers, and gives a bool.

    It can also take the named tuples of arrays that Python gave to the kernel.
    """

    def __init__(self, function: Callable[..., bool]) -> None:
        self.function = function

    @functools.cached_property
    def address(self) -> int:
        return address_of(self.function)


def _raise_fault(function: Callable[..., Any], pickled: bytes) -> NoReturn:
    """Compiled code holds each exception that it can raise as a pickle of its class, arguments and place."""
    import pickle

    kind, arguments, _ = pickle.loads(pickled)
    raise kind(f"in the kernel {function.__name__}: {', '.join(map(str, arguments))}")
