"""Turns a kernel into object files that need only the C library and Python's stable ABI.

Call it only in a process that does nothing else: it sets Numba up its own way, and teaches it our types.
"""

import gc
import os
from importlib import import_module

from inkplane.errors import InkplaneError
from inkplane.jit.fingerprint import fingerprint
from inkplane.jit.store import Name


def compile_kernel(names: list[Name]) -> list[bytes]:
    """Give an object file for each name. They differ only in their levels."""
    _configure_numba(names[0].checked)
    gc.disable()  # Numba keeps nearly all that it makes, and searching that for cycles took a quarter of the time
    from inkplane.jit.compiler.objects import emit_object, optimised, to_llvm

    module, _, function = names[0].kernel.rpartition(".")
    marked = getattr(import_module(module), function)
    if fingerprint(marked.function) != names[0].fingerprint:
        raise InkplaneError(f"the source of {names[0].kernel} has changed since the program started; start it again")
    code = optimised(to_llvm(marked, names[0].symbol), names[0].symbol)
    return [emit_object(code, name.symbol, name.level) for name in names]


def print_code(kernel: str, fingerprint: str, level: str, checked: bool) -> None:
    """Compile a kernel for loader.py, and print its object file in hex, as the last line."""
    print(f"\n{compile_kernel([Name(kernel, fingerprint, level, checked)])[0].hex()}")


def _configure_numba(checked: bool) -> None:
    """The user's settings are for the user's own kernels. Vectors are chosen later, for each level."""
    for setting in [name for name in os.environ if name.startswith("NUMBA_")]:
        del os.environ[setting]
    os.environ.update(
        NUMBA_BOUNDSCHECK=str(int(checked)), NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="", NUMBA_LOOP_VECTORIZE="0"
    )
