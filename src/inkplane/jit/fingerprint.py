"""A hash of all that shapes a kernel's machine code, so that stale code is never found.

It covers the files that define the kernel and the helpers that it reaches, the values of the
constants that they name, its signature, the compiler's own files and the system. It leaves out the
versions of Python and Numba: the code needs only Python's stable ABI and the C library.
"""

import functools
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import xxhash

from inkplane.jit.functions import Helper, Intrinsic
from inkplane.jit.machine import system
from inkplane.jit.signature import arguments_of, describe


def fingerprint(function: Callable[..., Any]) -> str:
    """Give a hash of all that a kernel's machine code depends on: its sources, its constants and the compiler."""
    facts = [system(), _compiler_hash(), describe(arguments_of(function))]
    facts += map(_facts_of, functions_reached(function))
    return xxhash.xxh3_64_hexdigest("\n".join(facts).encode())


def functions_reached(function: Callable[..., Any]) -> list[Callable[..., Any]]:
    """Give a function and the helpers that are compiled into it, each once."""
    reached = [function]
    for caller in reached:
        reached += [helper for helper in _helpers_of(caller) if helper not in reached]
    return reached


@functools.cache
def _helpers_of(function: Callable[..., Any]) -> list[Callable[..., Any]]:
    return list(dict.fromkeys(value.function for _, value in _globals_named(function) if isinstance(value, Helper)))


@functools.cache
def _facts_of(function: Callable[..., Any]) -> str:
    constants = [f"{name} = {_describe_constant(value)}" for name, value in _globals_named(function)]
    return "\n".join([_file_hash(function.__globals__["__file__"]), *constants])


@functools.cache
def _globals_named(function: Callable[..., Any]) -> list[tuple[str, object]]:
    """Those of its own module, and of any other of ours that it names, as in `items.INK`."""
    names = sorted(function.__code__.co_names)
    scopes, found = [function.__globals__], list[tuple[str, object]]()
    for scope in scopes:
        for name in names:
            value = scope.get(name)
            if not isinstance(value, ModuleType):
                found += [(name, value)] * (name in scope)
            elif value.__name__.startswith("inkplane.") and all(vars(value) is not seen for seen in scopes):
                scopes.append(vars(value))
    return found


def _describe_constant(value: object) -> str:
    if isinstance(value, int | float):
        return repr(value) if type(value) in (int, float, bool) else repr(float(value))
    if isinstance(value, np.ndarray | np.generic):
        return f"{value.dtype.str}{value.shape}{value.tobytes().hex()}"
    if isinstance(value, tuple):
        return repr([_describe_constant(part) for part in value])
    if isinstance(value, Helper):
        return f"{value.function.__module__}.{value.function.__name__}"
    if isinstance(value, Intrinsic):
        return value.name
    if isinstance(value, type):
        return f"{value.__name__}{getattr(value, '_fields', '')}"
    return ""  # Numba could not use it, so an attribute merely has the same name


@functools.cache
def _file_hash(path: str) -> str:
    return xxhash.xxh3_64_hexdigest(Path(path).read_bytes())


@functools.cache
def _compiler_hash() -> str:
    here = Path(__file__).parent
    return "".join(_file_hash(str(path)) for path in [here / "machine.py", *sorted((here / "compiler").glob("*.py"))])
