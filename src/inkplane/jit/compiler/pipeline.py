"""Numba's pipeline, cut down to what kernels need: it ends at LLVM IR as text, and makes no code to run here."""

import functools
from collections.abc import Iterator
from typing import Any

from numba.core import compiler, postproc, transforms, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import PassManager
from numba.core.itanium_mangler import mangle_identifier
from numba.core.registry import cpu_target

from inkplane.jit.compiler.brief_ir import BriefCalls, BriefLowering

KEPT_APART: set[tuple[str, str]] = set()  # the module and name of each helper met so far that must not be inlined

# Kernels have no closures, `with` blocks, array expressions or literal unrolling, and no references to let go of.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.AnnotateTypes,
    BriefLowering,
    typed_passes.NoPythonBackend,
)


class Pipeline(compiler.CompilerBase):
    """The passes for our own functions. Numba's own keep theirs."""

    def define_pipelines(self) -> list[PassManager]:
        manager = PassManager("kernel")
        manager._ENFORCING = False  # or it would work out every variable's lifetime again after each pass
        for step in _PASSES:
            manager.add_pass(step, step.name())
        manager.finalize()
        return [manager]


class TextLibrary(JITCodeLibrary):
    """One function's IR. Numba's would link in all that it calls and optimise that again, at each level of calls."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.texts: list[str] = []

    def add_ir_module(self, ir_module: Any) -> None:
        starts = tuple(mangle_identifier(f"{module}.{name}")[:-1] + "B" for module, name in KEPT_APART)
        for function in ir_module.functions:
            if not function.is_declaration and function.name.removeprefix("_Z").startswith(starts):
                function.attributes.add("noinline")
        self.texts.append(str(ir_module))

    def finalize(self) -> None:
        self._finalized = True

    def with_callees(self) -> Iterator["TextLibrary"]:
        """Give this library and those of all that it calls, each once, in an order that is the same in every run."""
        reached = {self: None}
        while waiting := [callee for own in reached for callee in own._linking_libraries if callee not in reached]:
            reached |= dict.fromkeys(waiting)
        return (library for library in reached if isinstance(library, TextLibrary))


@functools.cache
def set_up_numba() -> None:
    """Make this process's Numba keep its IR as text, and spare it work that it would repeat."""
    codegen, typing = cpu_target.target_context.codegen(), cpu_target.typing_context
    codegen._library_class, codegen.set_env = TextLibrary, lambda *_: None
    resolve, known = typing.resolve_function_type, dict[Any, Any]()

    def remembering(function: Any, arguments: Any, keywords: Any) -> Any:
        if keywords or isinstance(function, str):  # an item at a constant place, which may be an unhashable slice
            return resolve(function, arguments, keywords)
        key = function, *arguments
        if known.get(key) is None:
            known[key] = resolve(function, arguments, keywords)
        return known[key]

    typing.resolve_function_type = remembering
    type(cpu_target.target_context).call_conv = property(BriefCalls)
    postproc.PostProcessor.run = _process_lazily


_process_fully = postproc.PostProcessor.run


def _process_lazily(processor: Any, emit_dels: bool = False, extend_lifetimes: bool = False) -> None:
    """Numba would work out every variable's lifetime several times over. Only placing `del` needs them."""
    function = processor.func_ir
    if emit_dels or function.is_generator:
        _process_fully(processor, emit_dels, extend_lifetimes)
        return
    function.blocks = transforms.canonicalize_cfg(function.blocks)
    function.variable_lifetime, function.generator_info = postproc.VariableLifetime(function.blocks), None
