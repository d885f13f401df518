"""How kernels are compiled and cached."""

import functools
import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, config, event
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

# Casts. An unsigned index spares the test for a negative one; a signed constant spares compiling a
# helper again for that very value.
unsigned: Callable[[Any], int] = np.uintp  # type: ignore[assignment]
signed: Callable[[Any], int] = np.intp  # type: ignore[assignment]

# No fastmath: it would delete the NaN tests. No runtime: kernels never allocate or count references.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}
_UNWRAPPED: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


@functools.cache
def _fingerprint(package: str) -> str:
    """Everything that shapes the machine code but is missing from Numba's own cache key.

    Numba looks only at the time stamp of a kernel's own file: not at helpers and constants in other
    files, and not at whether bounds are checked.
    """
    here = Path(__file__).parent
    digest = hashlib.sha256(repr((config.BOUNDSCHECK, int(config.OPT), numba.__version__)).encode())
    for source in [
        *sorted((here / package).glob("*.py")),
        here / "picture" / "items.py",
        here / "picture" / "tiles.py",
        Path(__file__),
    ]:
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def kernel(function: Function) -> Function:
    """An entry point, compiled at its first call and cached on disk."""
    return cast(Function, _cached(numba.njit, function, no_cfunc_wrapper=True))


def callback(function: Callable[..., Any], signature: Any) -> Any:
    """A kernel that other kernels call by its `address`. It is compiled now."""
    return _cached(functools.partial(numba.cfunc, signature), function)


def _cached(compiler: Callable[..., Any], function: Callable[..., Any], **options: Any) -> Any:
    function.__qualname__ = f"{function.__name__}_{_fingerprint(function.__module__.split('.')[1])}"  # names the files
    try:
        return compiler(cache=True, **_OPTIONS, **options)(function)
    except RuntimeError:  # no folder is writable, so compile in every process
        return compiler(**_OPTIONS, **options)(function)


def helper(function: Function) -> Function:
    """A function that only kernels call."""
    return cast(Function, numba.njit(**_UNWRAPPED, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A helper on a hot path. LLVM inlines it, which compiles far sooner than Numba's own inlining."""
    return cast(Function, numba.njit(forceinline=True, **_UNWRAPPED, **_OPTIONS)(function))


class _WaitNotice(event.Listener):
    """Says once, on a terminal, why the program pauses. Numba sends no event for a cached kernel."""

    said = False

    def on_start(self, compilation: Any) -> None:
        ours = compilation.data["dispatcher"].py_func.__module__.startswith(f"{__package__}.")
        if ours and not self.said and sys.stderr is not None and sys.stderr.isatty():
            self.said = True
            print("inkplane: compiling for this processor; later runs start at once", file=sys.stderr, flush=True)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _WaitNotice())


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask for the element at a flat index, which will soon be read. Any index is harmless."""

    def lower(context: Any, builder: Any, _: Any, values: Any) -> None:
        data, word = context.make_array(array)(context, builder, values[0]).data, ir.IntType(32)
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, word(0), word(3), word(1)])

    return numba.types.none(array, numba.types.intp), lower
