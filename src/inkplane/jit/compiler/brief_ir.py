"""Shorter IR for what kernels do most: indexing, arithmetic and calls.

Numba's own provides for any layout, for counted references and for `try` blocks, which kernels never have. LLVM takes
all that out again, but it was a third of the IR that a build had to write, parse and optimise.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import callconv, cgutils, lowering
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering
from numba.cpython.builtins import do_minmax
from numba.extending import lower_builtin
from numba.np import arrayobj

from inkplane.jit.compiler.by_address import contiguous_array, field_of


class _Lower(lowering.Lower):
    def lower_binop(self, kind: Any, expression: Any, operation: Any) -> Any:
        """Numba would first look, in three ways, for a version that takes a constant. Only powers have one."""
        if operation in (operator.pow, operator.ipow):
            return super().lower_binop(kind, expression, operation)
        typing, wanted = self.context.typing_context, self.fndesc.calltypes[expression]
        function = typing.resolve_value_type(operation)
        operands = list(map(self._cast_var, (expression.lhs, expression.rhs), wanted.args))
        emit = self.context.get_function(function, typing.resolve_function_type(function, wanted.args, {}))
        return self.context.cast(self.builder, emit(self.builder, operands), wanted.return_type, kind)

    def alloca(self, name: str, kind: Any) -> Any:
        """Numba would measure each variable for a debugger."""
        return cgutils.alloca_once(self.builder, self.context.get_value_type(kind), name=name)

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        """Numba would first load the old value, to let go of it."""
        if name in self._singly_assigned_vars:
            self._blk_local_varmap[name] = value
        else:
            self.builder.store(value, self.getvar(name))

    def lower_call(self, kind: Any, call: Any) -> Any:
        """Numba would call a function for each `min` and `max`."""
        function, kinds = self.typeof(call.func.name), [self.typeof(each.name) for each in call.args]
        order = {min: operator.lt, max: operator.gt}.get(getattr(function, "typing_key", None))  # type: ignore[arg-type]
        if not order or len(kinds) < 2:
            return super().lower_call(kind, call)
        kinds, result = list(map(types.unliteral, kinds)), self.fndesc.calltypes[call].return_type
        chosen = do_minmax(self.context, self.builder, kinds, list(map(self._cast_var, call.args, kinds)), order)
        return self.context.cast(self.builder, chosen, result, kind)


@register_pass(mutates_CFG=True, analysis_only=False)
class BriefLowering(NativeLowering):
    """The pass that turns one of our own functions into LLVM IR."""

    _name = "brief_lowering"
    lowering_class = _Lower


class BriefCalls(callconv.CPUCallConv):
    """Numba's calling convention, for code in which a fault always goes straight up to Python."""

    def return_status_propagate(self, builder: ir.IRBuilder, status: Any) -> None:
        builder.store(status.excinfoptr, self._get_excinfo_argument(builder.function))
        builder.ret(status.code)


def _whole_indices(kind: Any, index_kind: Any) -> tuple[Any, ...]:
    """The types of the indices, if they are all whole numbers and the array is contiguous; else none."""
    kinds = tuple(index_kind) if isinstance(index_kind, types.BaseTuple) else (index_kind,)
    is_plain = kind.layout == "C" and kind.aligned and all(isinstance(each, types.Integer) for each in kinds)
    return kinds if is_plain else ()


def _locate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> tuple[Any, list[Any]]:
    """The address that whole indices lead to, and the lengths of the axes that they leave."""
    (kind, index_kind), (array, index) = signature.args[:2], values[:2]
    indices = cgutils.unpack_tuple(builder, index) if isinstance(index_kind, types.BaseTuple) else [index]
    given, offset = list(zip(_whole_indices(kind, index_kind), indices, strict=True)), None
    shape = [field_of(context, builder, kind, array, "shape", axis) for axis in range(kind.ndim)]
    for axis, length in enumerate(shape):
        offset = offset and builder.mul(offset, length)
        if axis < len(given):
            place = arrayobj.fix_integer_index(context, builder, *given[axis], length)
            if context.enable_boundscheck:
                cgutils.do_boundscheck(context, builder, place, length, axis)
            offset = builder.add(offset, place) if offset else place
    return builder.gep(field_of(context, builder, kind, array, "data"), [offset]), shape[len(given) :]


@lower_builtin(operator.getitem, types.Array, types.Integer)
@lower_builtin(operator.getitem, types.Array, types.BaseTuple)
def _get_item(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
    if not _whole_indices(*signature.args):
        is_tuple = isinstance(signature.args[1], types.BaseTuple)
        general = arrayobj.getitem_array_tuple if is_tuple else arrayobj.getitem_arraynd_intp
        return general(context, builder, signature, values)
    address, shape = _locate(context, builder, signature, values)
    if shape:
        return contiguous_array(context, builder, signature.return_type, address, shape)
    return arrayobj.load_item(context, builder, signature.args[0], address)


@lower_builtin(operator.setitem, types.Array, types.Integer, types.Any)
@lower_builtin(operator.setitem, types.Array, types.BaseTuple, types.Any)
def _set_item(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
    kind, index_kind, value_kind = signature.args
    if len(_whole_indices(kind, index_kind)) != kind.ndim:
        arrayobj.setitem_array(context, builder, signature, values)
        return
    address, _ = _locate(context, builder, signature, values)
    arrayobj.store_item(context, builder, kind, context.cast(builder, values[2], value_kind, kind.dtype), address)


@lower_builtin(len, types.Array)
def _length(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
    return field_of(context, builder, signature.args[0], values[0], "shape", 0)
