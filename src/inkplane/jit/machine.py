"""This processor, and how LLVM makes code for it. llvmlite is imported only once that is needed.

level  a set of instructions that code is made for. A wheel holds every level of its architecture.
"""

import functools
import os
import sys
from typing import Any, NamedTuple

from inkplane.errors import InkplaneError


class Level(NamedTuple):
    cpu: str  # LLVM's name
    features: set[str]


_AVX2 = {"avx2", "fma", "bmi", "bmi2", "f16c", "lzcnt", "movbe"}
_AVX512 = _AVX2 | {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"}
_LEVELS = {  # the best first
    "x86_64": {
        "avx512": Level("x86-64-v4", _AVX512),
        "avx2": Level("x86-64-v3", _AVX2),
        "baseline": Level("x86-64", set()),
    },
    "aarch64": {"neon": Level("generic", set())},
    "arm64": {"neon": Level("generic", set())},  # Apple's name for it
}


def _architecture() -> str:
    from llvmlite import binding as llvm

    return llvm.get_process_triple().split("-")[0]


@functools.cache
def system() -> str:
    """Give what code made here needs of another machine. A free-threaded Python has larger objects."""
    return f"{_architecture()} {sys.platform} {object.__basicsize__}"


def levels() -> dict[str, Level]:
    """Give the sets of instructions that kernels are built for on this architecture, by name, the best first."""
    return _LEVELS.get(_architecture(), {"baseline": Level("generic", set())})


@functools.cache
def chosen_level() -> str:
    """Give the best that this processor has, or the one that INKPLANE_CPU names."""
    from llvmlite import binding as llvm

    has = {name for name, on in llvm.get_host_cpu_features().items() if on} if len(levels()) > 1 else set()
    usable = [name for name, level in levels().items() if level.features <= has]
    wanted = os.environ.get("INKPLANE_CPU") or usable[0]
    if wanted not in usable:
        raise InkplaneError(f"INKPLANE_CPU must be one of {', '.join(usable)} on this processor, not {wanted!r}")
    return wanted


def describe_processor() -> str:
    """Give its name and the level in use, for people."""
    from llvmlite import binding as llvm

    return f"{llvm.get_host_cpu_name()}, {chosen_level()} vectors"


def core_count() -> int:
    """Give the cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def target_machine(level: str) -> Any:
    """Give LLVM's machine for a level, with the options of Numba's own JIT.

    The code model reaches any address, so code can be loaded far from the libraries that it calls.
    On Windows the objects are ELF, the only kind that LLVM loads there.
    """
    from llvmlite import binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        levels()[level].cpu,
        opt=3,
        reloc="static" if _architecture() == "x86_64" else "default",
        codemodel="jitdefault",
        jit=True,
    )
