"""The way into a compiled function: from Python, or from another kernel.

Both take Numba's place as the wrapper, since its own needs its runtime.
"""

import itertools
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from inkplane.jit.compiler.by_address import ByAddress, contiguous_array, store_fields
from inkplane.jit.compiler.numba_types import numba_type
from inkplane.jit.kernels import ARRAY_TYPE, FIRST_DTYPE, RAISE_FAULT, TYPE_ERROR
from inkplane.jit.signature import ArrayKind, Kind, TupleKind

_INT, _WORD, _OBJECT = ir.IntType(32), cgutils.intp_t, cgutils.voidptr_t
_PY_EQ = 2
# NumPy's PyArrayObject, which is part of its ABI: bytes from the end of the object's header.
_DATA, _AXES, _SHAPE, _DTYPE, _FLAGS = 0, 8, 16, 40, 48
_CONTIGUOUS_AND_ALIGNED = 0x101


def python_entry(compiled: Any, arguments: TupleKind, symbol: str) -> ir.Module:
    """Give a module that defines `entry(constants, arguments)`, on two Python tuples (see kernels.py).

    It checks and unpacks the arguments, runs the function without the GIL, and gives its result.
    """
    context = compiled.target_context
    module = context.create_module(symbol)
    entry = ir.Function(module, ir.FunctionType(_OBJECT, [_OBJECT, _OBJECT]), symbol)
    builder = ir.IRBuilder(entry.append_basic_block())
    api, (constants, given) = context.get_python_api(builder), entry.args

    unpacked = _Unpacker(context, builder, constants).unpack(arguments, given, compiled.fndesc.qualname)
    thread = api.save_thread()
    status, result = _call(compiled, builder, cgutils.unpack_tuple(builder, unpacked), attrs=("noinline",))
    api.restore_thread(thread)
    with builder.if_then(status.is_error, likely=False):
        fault = builder.load(status.excinfoptr)
        size = builder.zext(builder.extract_value(fault, 1), _WORD)
        pickled = api.bytes_from_string_and_size(builder.extract_value(fault, 0), size)
        api.call_function_objargs(api.tuple_getitem(constants, RAISE_FAULT), [pickled])
        api.decref(pickled)
        builder.ret(_OBJECT(None))
    builder.ret(api.from_native_value(compiled.signature.return_type, result))
    return module


def callback_entry(compiled: Any, arguments: TupleKind, symbol: str) -> ir.Module:
    """Give what `lanes.call_back` calls. It takes a word an argument, and passes a fault up in Numba's way."""
    context, words = compiled.target_context, [types.intp] * len(arguments.parts)
    module, convention = context.create_module(symbol), context.call_conv
    entry = ir.Function(module, convention.get_function_type(types.boolean, words), symbol)
    builder = ir.IRBuilder(entry.append_basic_block())
    values = [
        builder.inttoptr(word, _OBJECT)
        if isinstance(kind, ByAddress)
        else context.cast(builder, word, types.intp, kind)
        for word, kind in zip(convention.get_arguments(entry), compiled.signature.args, strict=True)
    ]
    status, result = _call(compiled, builder, values)
    with builder.if_then(status.is_error, likely=False):
        convention.return_user_exc(builder, IndexError, (f"a check failed in {compiled.fndesc.qualname}",))
    convention.return_value(builder, context.get_return_value(builder, types.boolean, result))
    return module


def _call(compiled: Any, builder: ir.IRBuilder, values: list[Any], **options: Any) -> tuple[Any, Any]:
    context, signature = compiled.target_context, compiled.signature
    callee = context.declare_function(builder.module, compiled.fndesc)
    return context.call_conv.call_function(builder, callee, signature.return_type, signature.args, values, **options)


class _Unpacker:
    """Writes code that turns Python objects into Numba's values, or raises a TypeError that names the place."""

    def __init__(self, context: Any, builder: ir.IRBuilder, constants: Any) -> None:
        self._context, self._builder, self._constants = context, builder, constants
        self._api = context.get_python_api(builder)
        self._dtype_places = itertools.count(FIRST_DTYPE)
        self._array_check = _define_array_check(context, builder.module)
        with builder.goto_block(builder.append_basic_block()):  # where every failed check leads
            self._complaint = builder.phi(_OBJECT)
            self._api.err_set_string(self._api.tuple_getitem(constants, TYPE_ERROR), self._complaint)
            builder.ret(_OBJECT(None))

    def unpack(self, kind: Kind, value: Any, place: str) -> Any:
        if isinstance(kind, TupleKind):
            return self._tuple(kind, value, place)
        if isinstance(kind, ArrayKind):
            return self._array(kind, value, place)
        native = self._api.to_native_value(numba_type(kind), value)
        self._require(self._builder.not_(native.is_error), f"{place} must fit the type {kind.__name__}")
        return native.value

    def _tuple(self, kind: TupleKind, value: Any, place: str) -> Any:
        size = self._api.tuple_size(value)  # -1 for anything else
        self._require(self._equal(size, len(kind.parts)), f"{place} must be a tuple of {len(kind.parts)}")
        parts = [
            self.unpack(part, self._api.tuple_getitem(value, index), f"{place}.{name}")
            for index, (name, part) in enumerate(kind.parts.items())
        ]
        own = numba_type(kind)
        if isinstance(own, ByAddress):
            return store_fields(self._context, self._builder, own, parts)
        return self._context.make_tuple(self._builder, own, parts)

    def _array(self, kind: ArrayKind, value: Any, place: str) -> Any:
        builder, complaint = self._builder, f"{place} must be a contiguous {kind.axes}D array of {kind.dtype}"
        wanted = [self._constants, _WORD(next(self._dtype_places)), _INT(kind.axes)]
        self._require(builder.call(self._array_check, [value, *wanted]), complaint)
        lengths = _field(builder, value, _SHAPE, _WORD.as_pointer())
        shape = [builder.load(builder.gep(lengths, [_INT(axis)])) for axis in range(kind.axes)]
        own = numba_type(kind)
        data = _field(builder, value, _DATA, self._context.get_data_type(own.dtype).as_pointer())
        return contiguous_array(self._context, builder, own, data, shape)

    def _equal(self, value: Any, number: int) -> Any:
        return self._builder.icmp_signed("==", value, value.type(number))

    def _require(self, condition: Any, complaint: str) -> None:
        builder, text = self._builder, self._context.insert_const_string(self._builder.module, complaint)
        self._complaint.add_incoming(text, builder.block)
        builder.cbranch(condition, onward := builder.append_basic_block(), self._complaint.parent)
        builder.position_at_end(onward)


def _define_array_check(context: Any, module: ir.Module) -> ir.Function:
    """Give `fits(value, constants, place of its dtype, axes)`. It stands apart, since an entry may check a hundred."""
    function = ir.Function(module, ir.FunctionType(ir.IntType(1), [_OBJECT, _OBJECT, _WORD, _INT]), "fits")
    function.attributes.add("noinline")
    builder, (value, constants, place, axes) = ir.IRBuilder(function.append_basic_block()), function.args
    api = context.get_python_api(builder)

    def holds(name: str, *values: Any) -> Any:
        kind = ir.FunctionType(_INT, [each.type for each in values])
        answer = builder.call(cgutils.get_or_insert_function(module, kind, name), values)
        return builder.icmp_signed("==", answer, _INT(1))

    with builder.if_then(builder.not_(holds("PyObject_IsInstance", value, api.tuple_getitem(constants, ARRAY_TYPE)))):
        builder.ret(cgutils.false_bit)
    dtypes = (
        _field(builder, value, _DTYPE, _OBJECT),
        builder.call(builder.module.globals["PyTuple_GetItem"], [constants, place]),
    )
    flags = builder.and_(_field(builder, value, _FLAGS, _INT), _INT(_CONTIGUOUS_AND_ALIGNED))
    is_contiguous = builder.icmp_signed("==", flags, _INT(_CONTIGUOUS_AND_ALIGNED))
    has_axes = builder.icmp_signed("==", _field(builder, value, _AXES, _INT), axes)
    has_dtype = holds("PyObject_RichCompareBool", *dtypes, _INT(_PY_EQ))
    builder.ret(builder.and_(has_dtype, builder.and_(is_contiguous, has_axes)))
    return function


def _field(builder: ir.IRBuilder, array: Any, offset: int, kind: Any) -> Any:
    address = builder.gep(array, [_WORD(object.__basicsize__ + offset)])
    return builder.load(builder.bitcast(address, kind.as_pointer()))
