"""Numba to LLVM IR, once; and LLVM IR to an object file, for each level."""

import functools
import re
from typing import Any

import xxhash
from llvmlite import binding as llvm

from inkplane.jit.compiler.entry import callback_entry, python_entry
from inkplane.jit.compiler.numba_types import dispatcher_of, numba_type
from inkplane.jit.compiler.picking import PICK_LANES, picking_for
from inkplane.jit.compiler.pipeline import set_up_numba
from inkplane.jit.kernels import Callback, Kernel
from inkplane.jit.machine import levels, target_machine
from inkplane.jit.signature import arguments_of

_NUMBAS_OWN = "numba", "NRT", "_Z", "PyExc_"  # Numba gives the last another meaning than Python does
_LONG_NAME = re.compile(r"_ZN[\w.$]{500,}")


def to_llvm(marked: Kernel | Callback, symbol: str) -> list[str]:
    """Give modules of LLVM IR: first the function's entry, named `symbol`, and then it and all that it calls."""
    set_up_numba()
    is_callback, arguments = isinstance(marked, Callback), arguments_of(marked.function)
    dispatcher, signature = dispatcher_of(marked.function, inline=is_callback), numba_type(arguments).types
    dispatcher.compile(signature)
    compiled = dispatcher.overloads[signature]
    with compiled.target_context.push_code_library(compiled.library):
        entry = (callback_entry if is_callback else python_entry)(compiled, arguments, symbol)
    return [str(entry), *[text for library in compiled.library.with_callees() for text in library.texts]]


@functools.cache
def _with_short_names(text: str) -> str:
    """Numba spells out every type in a name. LLVM's parser cuts labels at 1024 letters, which can make two alike."""
    return _LONG_NAME.sub(lambda name: f"{name[0][:80]}_{xxhash.xxh3_128_hexdigest(name[0].encode())}", text)


def optimised(modules: list[str], symbol: str) -> bytes:
    """Give the bitcode of one module, for all levels, whose only visible name is `symbol`.

    Optimising takes twice as long as choosing the instructions, and hardly depends on the level, so it is done once.
    """
    context = llvm.create_context()
    module, *others = (llvm.parse_assembly(_with_short_names(text), context) for text in modules)
    for other in others:
        module.link_in(other)
    _hide_all_but(module, symbol)
    module.verify()
    passes = _pass_builder("avx2" if "avx2" in levels() else next(iter(levels())))
    passes.getModulePassManager().run(module, passes)
    needed = [value.name for value in (*module.functions, *module.global_variables) if value.is_declaration]
    if missing := [name for name in needed if name.startswith(_NUMBAS_OWN)]:
        # LLVM would load it without complaint, and the call would crash.
        raise TypeError(f"{symbol} needs Numba's runtime, which is not there when it runs: {', '.join(missing)}")
    return module.as_bitcode()


def emit_object(bitcode: bytes, symbol: str, level: str) -> bytes:
    """Give a level's object file for what `optimised` gave."""
    context = llvm.create_context()
    module = llvm.parse_bitcode(bitcode, context)
    if any(function.name == PICK_LANES for function in module.functions):
        module.link_in(llvm.parse_assembly(picking_for(level), context))
        _hide_all_but(module, symbol)
        inlining = llvm.create_new_module_pass_manager()
        inlining.add_always_inliner_pass()
        inlining.run(module, _pass_builder(level))
    return target_machine(level).emit_object(module)


def _pass_builder(level: str) -> Any:
    return llvm.create_pass_builder(target_machine(level), llvm.create_pipeline_tuning_options(speed_level=3))


def _hide_all_but(module: Any, symbol: str) -> None:
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != symbol:
            value.linkage = "internal"
