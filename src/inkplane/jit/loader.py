"""From a kernel to the address of its machine code: stored if that is sound, else compiled now."""

import functools
import os
import sys
import threading
from collections.abc import Callable
from typing import Any

from inkplane.errors import InkplaneError
from inkplane.jit import store
from inkplane.jit.machine import chosen_level, target_machine

_lock = threading.Lock()


def _forget_lock() -> None:
    global _lock
    _lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_lock)  # its holder does not come along


def address_of(function: Callable[..., Any]) -> int:
    """Give the address of a kernel's machine code.

    It is valid until the process ends. Raises InkplaneError if there is no code, and none can be made.
    """
    with _lock:
        return _load(function)


@functools.cache
def _load(function: Callable[..., Any]) -> int:
    from llvmlite import binding as llvm

    name = store.name_of(function, chosen_level())
    code = store.find(name)
    if code is None:
        code = _compile(name)
        store.remember(name, code)
    engine = _engine()
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    if not (address := engine.get_function_address(name.symbol)):
        raise InkplaneError(f"the kernel {name.kernel} could not be loaded")
    return address


@functools.cache
def _engine() -> Any:
    """Our own, in a context of its own, so that nothing is shared with a Numba in the same process.

    LLVM looks up the names that the code needs in the process: Python's, and the C library's.
    """
    from llvmlite import binding as llvm

    try:
        llvm.check_jit_execution()
    except OSError as error:
        raise InkplaneError(f"kernels cannot run: {error.strerror}") from None
    return llvm.create_mcjit_compiler(llvm.parse_assembly("", llvm.create_context()), target_machine(chosen_level()))


def _compile(name: store.Name) -> bytes:
    """In another process, so that Numba and its settings never touch this one."""
    from inkplane.isolation import run_python

    _say_why_it_pauses()
    try:
        done = run_python(f"from inkplane.jit.compiler import print_code; print_code(*{tuple(name)!r})")
    except OSError as error:
        raise InkplaneError(f"the kernel {name.kernel} must be compiled, but Python does not start: {error}") from None
    if done.returncode:
        report = done.stderr.decode(errors="replace").strip() or f"the compiler ended with status {done.returncode}"
        raise InkplaneError(f"the kernel {name.kernel} could not be compiled:\n{report}")
    return bytes.fromhex(done.stdout.split()[-1].decode())


@functools.cache
def _say_why_it_pauses() -> None:
    """Once, and only on a terminal."""
    if sys.stderr is not None and sys.stderr.isatty():
        print("inkplane: compiling for this processor; later runs start at once", file=sys.stderr, flush=True)
