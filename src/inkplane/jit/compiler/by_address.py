"""Named tuples of arrays, which kernels pass among themselves by address.

Numba would flatten each into all its fields at every call, and copy it whole at every mention. The largest has some
500, and that was a third of the time that compiling took. Kernels can only read the fields of such a tuple, by name.
"""

import functools
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_getattr_generic, models, register_model


class ByAddress(types.Type):
    """Numba's type for the address of a named tuple that stays the same while a kernel runs."""

    def __init__(self, named_tuple: type, fields: dict[str, Any]) -> None:
        self.fields = fields
        super().__init__(f"{named_tuple.__module__}.{named_tuple.__name__}")


register_model(ByAddress)(models.OpaqueModel)


@infer_getattr
class _Fields(AttributeTemplate):
    key = ByAddress

    def generic_resolve(self, kind: ByAddress, name: str) -> Any:
        return kind.fields.get(name)


def store_fields(context: Any, builder: ir.IRBuilder, kind: ByAddress, values: list[Any]) -> Any:
    """Put the values of a tuple's fields on the stack of the function that is being built, and give their address."""
    struct = cgutils.alloca_once(builder, _layout_of(context, kind))
    for index, (field, value) in enumerate(zip(kind.fields.values(), values, strict=True)):
        if isinstance(field, types.Array):
            kept = [field_of(context, builder, field, value, name) for name in ("data", "shape")]
            value = cgutils.make_anonymous_struct(builder, kept)
        builder.store(value, cgutils.gep_inbounds(builder, struct, 0, index))
    # An empty instruction hides where the address leads, so that LLVM cannot move a load to before these stores.
    address = builder.bitcast(struct, cgutils.voidptr_t)
    return builder.asm(ir.FunctionType(address.type, [address.type]), "", "=r,0,~{memory}", [address], side_effect=True)


def field_of(context: Any, builder: ir.IRBuilder, kind: Any, array: Any, name: str, *axis: int) -> Any:
    """Give a field of Numba's value for an array, without the copy on the stack that `make_array` takes."""
    return builder.extract_value(array, [context.data_model_manager[kind].get_field_position(name), *axis])


def contiguous_array(context: Any, builder: ir.IRBuilder, kind: Any, data: Any, shape: list[Any]) -> Any:
    """Give Numba's value for the C-contiguous array of this shape at `data`."""
    size, count = cgutils.intp_t(_bytes_of(context, kind.dtype)), functools.reduce(builder.mul, shape)
    strides = [size]  # not NumPy's, which are arbitrary along an axis of length 1
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(length, strides[0]))
    model = context.data_model_manager[kind]
    value = model.get_value_type()(None)
    for name, field in ("nitems", count), ("itemsize", size), ("data", data):
        value = builder.insert_value(value, field, model.get_field_position(name))
    for name, numbers in ("shape", shape), ("strides", strides):
        for axis, number in enumerate(numbers):
            value = builder.insert_value(value, number, [model.get_field_position(name), axis])
    return value


@functools.cache
def _bytes_of(context: Any, element: Any) -> int:
    return int(context.get_abi_sizeof(context.get_data_type(element)))


@functools.cache
def _layout_of(context: Any, kind: ByAddress) -> ir.LiteralStructType:
    """An array keeps only its data's address and its shape."""
    return ir.LiteralStructType([_stored_type(context, field) for field in kind.fields.values()])


def _stored_type(context: Any, field: Any) -> Any:
    if not isinstance(field, types.Array):
        return context.get_value_type(field)
    data = context.get_data_type(field.dtype).as_pointer()
    return ir.LiteralStructType([data, ir.ArrayType(cgutils.intp_t, field.ndim)])


@lower_getattr_generic(ByAddress)
def _read_field(context: Any, builder: ir.IRBuilder, kind: ByAddress, address: Any, name: str) -> Any:
    struct, field = builder.bitcast(address, _layout_of(context, kind).as_pointer()), kind.fields[name]
    place = cgutils.gep_inbounds(builder, struct, 0, list(kind.fields).index(name))
    if not isinstance(field, types.Array):
        return _load_constant(builder, place)
    data = _load_constant(builder, cgutils.gep_inbounds(builder, place, 0, 0))
    shape = [_load_constant(builder, cgutils.gep_inbounds(builder, place, 0, 1, axis)) for axis in range(field.ndim)]
    return contiguous_array(context, builder, field, data, shape)


def _load_constant(builder: ir.IRBuilder, place: Any) -> Any:
    """Number by number, each marked as never changing, so that LLVM may keep it in a register across stores."""
    kind = place.type.pointee
    if not isinstance(kind, ir.Aggregate):
        value = builder.load(place)
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value
    value = kind(ir.Undefined)
    for index in range(len(kind)):
        value = builder.insert_value(
            value, _load_constant(builder, cgutils.gep_inbounds(builder, place, 0, index)), index
        )
    return value
