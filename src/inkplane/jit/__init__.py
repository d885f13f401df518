"""Kernels: Python functions that Numba compiles ahead of time, and that run from stored machine code.

kernel     called from Python. Its annotations are its one signature (see signature.py).
callback   a kernel that other kernels call by its address, so that it is compiled apart from them.
helper     called only by kernels and other helpers, and compiled into them, for whatever types they pass.
intrinsic  written in LLVM IR: declared in lanes.py, and defined in compiler/lanes.py.

Only the `compiler` package imports Numba, and it runs in a process of its own.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from inkplane.jit.functions import Helper
from inkplane.jit.kernels import Callback as Callback
from inkplane.jit.kernels import Kernel
from inkplane.jit.signature import Matrix as Matrix
from inkplane.jit.signature import Vector as Vector

Function = TypeVar("Function", bound=Callable[..., Any])

# Casts. An unsigned index spares the test for a negative one; a signed constant spares compiling a
# helper again for that very value.
unsigned: Callable[[Any], int] = np.uintp  # type: ignore[assignment]
signed: Callable[[Any], int] = np.intp  # type: ignore[assignment]
single: Callable[[Any], float] = np.float32  # type: ignore[assignment]  # keeps arithmetic out of float64


def kernel(function: Function) -> Function:
    """Mark a function as a kernel: one that Python calls.

    It runs without the GIL, never allocates, and checks no index. An argument that is not of its declared type is a
    TypeError: callers convert at the public edge.
    """
    return cast(Function, Kernel(function))


def helper(function: Function) -> Function:
    """Mark a function that only kernels call."""
    return cast(Function, Helper(function, inline=None))


def inlined(function: Function) -> Function:
    """Mark a helper on a hot path. LLVM inlines it, which compiles far sooner than Numba's own inlining."""
    return cast(Function, Helper(function, inline=True))


def apart(function: Function) -> Function:
    """Mark a helper that is never inlined: a hot loop in a long kernel, which so gets all the registers to itself."""
    return cast(Function, Helper(function, inline=False))
