"""The intrinsics that jit/lanes.py declares and describes, in LLVM IR."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from inkplane.jit.compiler.by_address import ByAddress, field_of
from inkplane.jit.compiler.picking import PICK_LANES

WIDTH = 16
_I1, _I16, _I32, _I64 = (ir.IntType(bits) for bits in (1, 16, 32, 64))
_FUSE = ("contract",)
_NO_NAN = ("nnan", "nsz")


class _LanesType(types.Type):
    def __init__(self, scalar: Any) -> None:
        self.scalar = scalar
        super().__init__(name=f"{scalar}x{WIDTH}")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.scalar).get_value_type(), WIDTH))


_FLOATS, _INTS = _LanesType(types.float32), _LanesType(types.int32)
_FLOAT_VECTOR, _INT_VECTOR = ir.VectorType(ir.FloatType(), WIDTH), ir.VectorType(_I32, WIDTH)


def _broadcast(builder: Any, scalar: Any, count: int = WIDTH) -> Any:
    empty = ir.VectorType(scalar.type, count)(ir.Undefined)
    first = builder.insert_element(empty, scalar, _I32(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(_I32, count)(None))


def _widen(context: Any, builder: Any, signature: Any, values: Any, to: _LanesType) -> list[Any]:
    return [
        value if kind == to else _broadcast(builder, context.cast(builder, value, kind, to.scalar))
        for value, kind in zip(values, signature.args, strict=True)
    ]


def _call(builder: Any, name: str, result: Any, *values: Any, flags: tuple[str, ...] = ()) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values, fastmath=flags)


def _define_operator(name: str, for_floats: str | None, for_ints: str | None) -> None:
    instructions = {_FLOATS: for_floats, _INTS: for_ints}

    def result(a: Any, b: Any) -> Any:
        vectors = {kind for kind in (a, b) if not isinstance(kind, types.Number)}
        return vectors.pop() if len(vectors) == 1 and instructions.get(next(iter(vectors))) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = signature.return_type
        emit = getattr(builder, str(instructions[kind]))
        return emit(*_widen(context, builder, signature, values, kind), flags=_FUSE if kind == _FLOATS else ())

    for symbol in (getattr(operator, f"__{name}__"), getattr(operator, f"__i{name}__")):
        type_callable(symbol)(lambda _: result)
        for pair in ((_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)):
            lower_builtin(symbol, *pair)(lower)


_define_operator("add", "fadd", "add")
_define_operator("sub", "fsub", "sub")
_define_operator("mul", "fmul", "mul")
_define_operator("truediv", "fdiv", None)
_define_operator("and", None, "and_")
_define_operator("or", None, "or_")
_define_operator("xor", None, "xor")
_define_operator("lshift", None, "shl")
_define_operator("rshift", None, "lshr")


def _lanewise(operands: _LanesType, result: Any, emit: Callable[..., Any]) -> Any:
    """A function of lanes, from `emit(builder, *vectors)`."""

    def function() -> None:
        raise NotImplementedError("lanes exist only inside kernels")

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *_widen(context, builder, signature, values, operands))

    count = emit.__code__.co_argcount - 1
    typers = {1: lambda a: result, 2: lambda a, b: result, 4: lambda a, b, c, d: result}
    type_callable(function)(lambda _: typers[count])
    lower_builtin(function, *[types.Any] * count)(lower)
    return function


def _bits(builder: Any, flags: Any) -> Any:
    packed = builder.bitcast(flags, ir.IntType(flags.type.count))
    return builder.zext(packed, _I64)


splat = _lanewise(_FLOATS, _FLOATS, lambda _, x: x)
splat_int = _lanewise(_INTS, _INTS, lambda _, x: x)
vmin = _lanewise(_FLOATS, _FLOATS, lambda b, x, y: _call(b, "llvm.minnum.v16f32", x.type, x, y, flags=_NO_NAN))
vmax = _lanewise(_FLOATS, _FLOATS, lambda b, x, y: _call(b, "llvm.maxnum.v16f32", x.type, x, y, flags=_NO_NAN))
vsqrt = _lanewise(_FLOATS, _FLOATS, lambda b, x: _call(b, "llvm.sqrt.v16f32", x.type, x))
vabs = _lanewise(_FLOATS, _FLOATS, lambda b, x: _call(b, "llvm.fabs.v16f32", x.type, x))
vfloor = _lanewise(_FLOATS, _FLOATS, lambda b, x: _call(b, "llvm.floor.v16f32", x.type, x))
vsin = _lanewise(_FLOATS, _FLOATS, lambda b, x: _call(b, "llvm.sin.v16f32", x.type, x))
vcos = _lanewise(_FLOATS, _FLOATS, lambda b, x: _call(b, "llvm.cos.v16f32", x.type, x))
vpow = _lanewise(_FLOATS, _FLOATS, lambda b, x, y: _call(b, "llvm.pow.v16f32", x.type, x, y))
truncate = _lanewise(_FLOATS, _INTS, lambda b, x: b.fptosi(x, _INT_VECTOR))
to_float = _lanewise(_INTS, _FLOATS, lambda b, x: b.sitofp(x, _FLOAT_VECTOR))
below = _lanewise(_FLOATS, types.uint64, lambda b, x, y: _bits(b, b.fcmp_ordered("<", x, y)))
where_below = _lanewise(_FLOATS, _FLOATS, lambda b, x, y, yes, no: b.select(b.fcmp_ordered("<", x, y), yes, no))
last_lane = _lanewise(_FLOATS, types.float32, lambda b, x: b.extract_element(x, _I32(WIDTH - 1)))
running_sums = _lanewise(_FLOATS, _FLOATS, lambda b, x: _summed(b, b.fadd, x, WIDTH))
row_sums = _lanewise(_INTS, _INTS, lambda b, x: _summed(b, b.add, x, 4))
next_lanes = _lanewise(_FLOATS, _FLOATS, lambda b, x: _shuffled(b, x, x, [*range(1, WIDTH), WIDTH - 1]))
least = _lanewise(_FLOATS, types.float32, lambda b, x: _reduced(b, "fmin.v16f32", x))
most = _lanewise(_FLOATS, types.float32, lambda b, x: _reduced(b, "fmax.v16f32", x))


def _summed(builder: Any, add: Callable[..., Any], vector: Any, length: int) -> Any:
    """Running sums within each `length` lanes, by doubling: the last of each lower half goes to its upper half."""
    for half in (1, 2, 4, 8)[: length.bit_length() - 1]:
        lasts = [lane // half * half - 1 if lane & half else WIDTH + lane for lane in range(WIDTH)]
        vector = add(vector, _shuffled(builder, vector, vector.type(None), lasts))
    return vector


def _reduced(builder: Any, name: str, vector: Any) -> Any:
    return _call(builder, f"llvm.vector.reduce.{name}", vector.type.element, vector, flags=_NO_NAN)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, count: int) -> Any:
    """A pointer to `count` elements from flat `index`."""
    if context.enable_boundscheck:
        for end in (index, builder.add(index, index.type(count - 1))):
            cgutils.do_boundscheck(context, builder, end, field_of(context, builder, kind, array, "nitems"))
    pointer = builder.gep(field_of(context, builder, kind, array, "data"), [index], inbounds=True)
    return builder.bitcast(pointer, ir.VectorType(context.get_data_type(kind.dtype), count).as_pointer())


def _lanes_of(array: Any) -> _LanesType:
    return {types.float32: _FLOATS, types.int32: _INTS, types.uint32: _INTS}[array.dtype]


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, values[0], values[1], WIDTH), align=4)

    return _lanes_of(array)(array, types.intp), lower


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> None:
        vector = builder.trunc(values[2], ir.VectorType(_I16, WIDTH)) if array.dtype == types.int16 else values[2]
        builder.store(vector, _address(context, builder, array, values[0], values[1], WIDTH), align=2)

    return types.none(array, types.intp, lanes), lower


@intrinsic
def store_wide(_: Any, array: Any, index: Any, low: Any, high: Any) -> Any:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> None:
        order = ir.VectorType(_I32, 2 * WIDTH)([lane + half for lane in range(WIDTH) for half in (0, WIDTH)])
        wide = builder.bitcast(builder.shuffle_vector(values[2], values[3], order), ir.VectorType(_I64, WIDTH))
        builder.store(wide, _address(context, builder, array, values[0], values[1], WIDTH), align=8)

    return types.none(array, types.intp, _INTS, _INTS), lower


@intrinsic
def copy_rows(_: Any, target: Any, at: Any, source: Any, first: Any, count: Any) -> Any:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> None:
        starts = []
        for array, row in (values[:2], values[2:4]):
            fields = context.make_array(target)(context, builder, array)
            stride, rows = builder.extract_value(fields.strides, 0), builder.extract_value(fields.shape, 0)
            for end in (row, builder.add(row, values[4])) if context.enable_boundscheck else ():
                cgutils.do_boundscheck(context, builder, end, builder.add(rows, _I64(1)))
            starts.append(cgutils.pointer_add(builder, fields.data, builder.mul(row, stride)))
        cgutils.raw_memcpy(builder, *starts, builder.mul(values[4], stride), 1)

    return types.none(target, types.intp, target, types.intp, types.intp), lower


@intrinsic
def words_at(_: Any, address: Any, count: Any) -> Any:
    kind = types.Array(types.uint32, 1, "C")

    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        array = context.make_array(kind)(context, builder)
        data = builder.inttoptr(values[0], array.data.type)
        context.populate_array(array, data=data, shape=[values[1]], strides=[_I64(4)], itemsize=4, meminfo=None)
        return array._getvalue()

    return kind(types.int64, types.intp), lower


def _each_lane(builder: Any, indices: Any) -> list[Any]:
    return [builder.zext(builder.extract_element(indices, _I32(lane)), _I64) for lane in range(WIDTH)]


def _gather(context: Any, builder: Any, kind: Any, array: Any, indices: list[Any], count: int) -> Any:
    """`count` words from each index, end to end. Plain loads: gather instructions were no faster."""
    words = ir.VectorType(ir.IntType(32 * count), WIDTH)(ir.Undefined)
    for lane, index in enumerate(indices):
        address = builder.bitcast(
            _address(context, builder, kind, array, index, count), words.type.element.as_pointer()
        )
        words = builder.insert_element(words, builder.load(address, align=4), _I32(lane))
    return builder.bitcast(words, ir.VectorType(_I32, WIDTH * count))


@intrinsic
def gather_words(_: Any, array: Any, indices: Any) -> Any:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return _gather(context, builder, array, values[0], _each_lane(builder, values[1]), 1)

    return _INTS(array, _INTS), lower


@intrinsic
def gather_squares(_: Any, array: Any, indices: Any, stride: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        upper, corners = _each_lane(builder, values[1]), []
        for row in (upper, [builder.add(index, values[2]) for index in upper]):
            pairs = _gather(context, builder, array, values[0], row, 2)
            corners += [builder.shuffle_vector(pairs, pairs, _INT_VECTOR(list(range(k, 2 * WIDTH, 2)))) for k in (0, 1)]
        return context.make_tuple(builder, signature.return_type, corners)

    return types.UniTuple(_INTS, 4)(array, _INTS, types.intp), lower


@intrinsic
def load_rows(_: Any, array: Any, index: Any, stride: Any) -> Any:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        starts = [builder.add(values[1], builder.mul(values[2], _I64(y))) for y in range(4)]
        parts = [builder.load(_address(context, builder, array, values[0], at, 4), align=4) for at in starts]
        for size in (8, 16):
            both = ir.VectorType(_I32, size)(list(range(size)))
            parts = [builder.shuffle_vector(*parts[k : k + 2], both) for k in range(0, len(parts), 2)]
        return parts[0]

    return _INTS(array, types.intp, types.intp), lower


def _transposed(builder: Any, rows: list[Any]) -> list[Any]:
    """Eight vectors of eight, in the three rounds of shuffles that processors have single instructions for."""
    for gap, low in ((1, (0, 8, 1, 9, 4, 12, 5, 13)), (2, (0, 1, 8, 9, 4, 5, 12, 13)), (4, (0, 1, 2, 3, 8, 9, 10, 11))):
        orders = [ir.VectorType(_I32, 8)([lane + shift for lane in low]) for shift in (0, max(gap, 2))]
        rows = [builder.shuffle_vector(rows[k & ~gap], rows[k | gap], orders[bool(k & gap)]) for k in range(8)]
    return [rows[k] for k in (0, 2, 1, 3, 4, 6, 5, 7)]


@intrinsic
def load_columns(_: Any, table: Any, rows: Any, index: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        listed, loaded = _address(context, builder, rows, values[1], values[2], WIDTH), []
        for lane in range(WIDTH):
            row = builder.load(builder.gep(builder.bitcast(listed, _I32.as_pointer()), [_I32(lane)]))
            start = builder.shl(builder.zext(row, _I64), _I64(3))
            loaded.append(builder.load(_address(context, builder, table, values[0], start, 8), align=4))
        halves = zip(_transposed(builder, loaded[:8]), _transposed(builder, loaded[8:]), strict=True)
        *floats, last = (builder.shuffle_vector(*pair, _INT_VECTOR(list(range(WIDTH)))) for pair in halves)
        return context.make_tuple(builder, signature.return_type, [*floats, builder.bitcast(last, _INT_VECTOR)])

    return types.Tuple([*[_FLOATS] * 7, _INTS])(table, rows, types.intp), lower


def _quad_addresses(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    listed = builder.bitcast(_address(context, builder, kinds[1], values[1], values[2], WIDTH), _I32.as_pointer())
    rows = [builder.zext(builder.load(builder.gep(listed, [_I32(lane)])), _I64) for lane in range(WIDTH)]
    return [_address(context, builder, kinds[0], values[0], builder.shl(row, _I64(2)), 4) for row in rows]


def _transposed_in_quarters(builder: Any, vectors: list[Any]) -> list[Any]:
    """Take each quarter of four vectors as a matrix of 4 by 4, and transpose it."""
    for gap, low in ((1, (0, 16, 1, 17)), (2, (0, 1, 16, 17))):
        orders = [[quarter + lane + shift for quarter in range(0, WIDTH, 4) for lane in low] for shift in (0, 2)]
        vectors = [_shuffled(builder, vectors[k & ~gap], vectors[k | gap], orders[bool(k & gap)]) for k in range(4)]
    return [vectors[k] for k in (0, 2, 1, 3)]


@intrinsic
def gather_quads(_: Any, table: Any, rows: Any, index: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        parts = [builder.load(each, align=4) for each in _quad_addresses(context, builder, signature.args, values)]
        parts = [parts[4 * quarter + vector] for vector in range(4) for quarter in range(4)]
        for length in (8, WIDTH):
            order = ir.VectorType(_I32, length)(list(range(length)))
            parts = [
                builder.shuffle_vector(low, high, order) for low, high in zip(parts[::2], parts[1::2], strict=True)
            ]
        return context.make_tuple(builder, signature.return_type, _transposed_in_quarters(builder, parts))

    return types.UniTuple(_FLOATS, 4)(table, rows, types.intp), lower


@intrinsic
def scatter_quads(_: Any, table: Any, rows: Any, index: Any, columns: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = _transposed_in_quarters(builder, cgutils.unpack_tuple(builder, values[3]))
        for lane, address in enumerate(_quad_addresses(context, builder, signature.args, values)):
            vector, order = vectors[lane % 4], ir.VectorType(_I32, 4)([lane // 4 * 4 + field for field in range(4)])
            builder.store(builder.shuffle_vector(vector, vector, order), address, align=4)
        return context.get_dummy_value()

    return types.none(table, rows, types.intp, columns), lower


@intrinsic
def spanning(_: Any, lows: Any, highs: Any, index: Any, value: Any) -> Any:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        low, high = (builder.load(_address(context, builder, lows, v, values[2], 64), align=2) for v in values[:2])
        probe = _broadcast(builder, builder.trunc(values[3], _I16), 64)
        return _bits(
            builder, builder.and_(builder.icmp_signed("<=", low, probe), builder.icmp_signed("<=", probe, high))
        )

    return types.uint64(lows, highs, types.intp, types.intp), lower


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    return types.intp(types.uint64), lambda _, builder, __, values: builder.cttz(values[0], _I1(0))


@intrinsic
def count_bits(_: Any, bits: Any) -> Any:
    return types.intp(types.uint64), lambda _, builder, __, values: builder.ctpop(values[0])


def _reinterpreted(source: Any, result: Any) -> Any:
    def typer(_: Any, value: Any) -> Any:
        return result(source), lambda context, builder, _, values: builder.bitcast(
            values[0], context.get_value_type(result)
        )

    return intrinsic(typer)


bits_of, floats_of = _reinterpreted(_FLOATS, _INTS), _reinterpreted(_INTS, _FLOATS)
as_field, int_in = _reinterpreted(types.int32, types.float32), _reinterpreted(types.float32, types.int32)


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> None:
        data = field_of(context, builder, array, values[0], "data")
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _I32(0), _I32(3), _I32(1))  # read, keep, data

    return types.none(array, types.intp), lower


@intrinsic
def call_back(_: Any, address: Any, arguments: Any) -> Any:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        convention, kinds = context.call_conv, [types.intp] * len(arguments)
        given = zip(cgutils.unpack_tuple(builder, values[1]), arguments, strict=True)
        words = [
            builder.ptrtoint(value, cgutils.intp_t)
            if isinstance(kind, ByAddress)
            else context.cast(builder, value, kind, types.intp)
            for value, kind in given
        ]
        callee = builder.inttoptr(values[0], convention.get_function_type(types.boolean, kinds).as_pointer())
        status, result = convention.call_function(builder, callee, types.boolean, kinds, words)
        if context.enable_boundscheck:  # nothing else can fail
            with builder.if_then(status.is_error, likely=False):
                convention.return_status_propagate(builder, status)
        return result

    return types.boolean(types.intp, arguments), lower


@intrinsic
def reserve(_: Any, counter: Any, count: Any) -> Any:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        data = field_of(context, builder, counter, values[0], "data")
        return builder.atomic_rmw("add", data, values[1], "monotonic")

    return types.int64(counter, types.int64), lower


@intrinsic
def highest_bit(_: Any, bits: Any) -> Any:
    return types.intp(types.uint64), lambda _, builder, __, values: builder.sub(
        _I64(63), builder.ctlz(values[0], _I1(0))
    )


def _shuffled(builder: Any, a: Any, b: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(a, b, _INT_VECTOR(lanes))


def _doubles(context: Any, builder: Any, kind: Any, array: Any, index: Any, count: int) -> Any:
    """So many from a flat index on, and zeros past the array's end."""
    fields, vector = context.make_array(kind)(context, builder, array), ir.VectorType(ir.DoubleType(), count)
    first = builder.bitcast(_address(context, builder, kind, array, index, 1), vector.as_pointer())
    rest, result = builder.sub(fields.nitems, index), cgutils.alloca_once(builder, vector)
    with builder.if_else(builder.icmp_signed(">=", rest, _I64(count)), likely=True) as (whole, cut_short):
        with whole:
            builder.store(builder.load(first, align=8), result)
        with cut_short:
            padded = cgutils.alloca_once(builder, vector)
            builder.store(vector(None), padded)
            cgutils.raw_memcpy(builder, padded, first, rest, 8)
            builder.store(builder.load(padded), result)
    return builder.load(result)


@intrinsic
def load_singles(_: Any, array: Any, index: Any) -> Any:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.fptrunc(_doubles(context, builder, array, values[0], values[1], WIDTH), _FLOAT_VECTOR)

    return _FLOATS(array, types.intp), lower


@intrinsic
def map_points(_: Any, points: Any, index: Any, mapping: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = _doubles(context, builder, points, values[0], builder.shl(values[1], _I64(1)), 2 * WIDTH)
        terms = [_broadcast(builder, term) for term in cgutils.unpack_tuple(builder, values[2])]
        u, v = (builder.fsub(_shuffled(builder, pairs, pairs, [*range(k, 2 * WIDTH, 2)]), terms[k]) for k in (0, 1))
        turned = [builder.fadd(builder.fmul(terms[2 + k], u), builder.fmul(terms[4 + k], v)) for k in (0, 1)]
        moved = [builder.fptrunc(builder.fadd(turned[k], terms[6 + k]), _FLOAT_VECTOR) for k in (0, 1)]
        return context.make_tuple(builder, signature.return_type, moved)

    return types.UniTuple(_FLOATS, 2)(points, types.intp, types.UniTuple(types.float64, 8)), lower


@intrinsic
def swap_red_and_blue(_: Any, words: Any) -> Any:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        channels = builder.bitcast(values[0], ir.VectorType(ir.IntType(8), 4 * WIDTH))
        order = ir.VectorType(_I32, 4 * WIDTH)([4 * lane + byte for lane in range(WIDTH) for byte in (2, 1, 0, 3)])
        return builder.bitcast(builder.shuffle_vector(channels, channels, order), _INT_VECTOR)

    return _INTS(_INTS), lower


@intrinsic
def store_row_ends(_: Any, array: Any, index: Any, ints: Any) -> Any:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> None:
        ends = builder.shuffle_vector(values[2], values[2], ir.VectorType(_I32, 4)([3, 7, 11, 15]))
        builder.store(ends, _address(context, builder, array, values[0], values[1], 4), align=4)

    return types.none(array, types.intp, _INTS), lower


@intrinsic
def take_wide(_: Any, array: Any, index: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, array, values[0], values[1], WIDTH)
        wide = builder.bitcast(builder.load(address, align=8), ir.VectorType(_I32, 2 * WIDTH))
        builder.store(ir.VectorType(_I64, WIDTH)(None), address, align=8)
        halves = [_shuffled(builder, wide, wide, [*range(half, 2 * WIDTH, 2)]) for half in (0, 1)]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(_INTS, 2)(array, types.intp), lower


@intrinsic
def pick_lanes(_: Any, table: Any, indices: Any) -> Any:
    def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
        picked = _call(builder, PICK_LANES, _FLOAT_VECTOR, *values)
        for promise in ("readnone", "nounwind"):  # it is defined only after the optimiser has run
            picked.callee.attributes.add(promise)
        return picked

    return _FLOATS(_FLOATS, _INTS), lower


@intrinsic
def transpose_quarters(_: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        results = []
        for quarter in range(0, WIDTH, 4):
            lanes = [source + quarter + lane for source in (0, WIDTH) for lane in range(4)] * 2
            halves = _shuffled(builder, values[0], values[1], lanes), _shuffled(builder, values[2], values[3], lanes)
            results.append(_shuffled(builder, *halves, [*range(8), *range(WIDTH + 8, 2 * WIDTH)]))
        return context.make_tuple(builder, signature.return_type, results)

    return types.UniTuple(_INTS, 4)(_INTS, _INTS, _INTS, _INTS), lower


def _four_spread(order: list[int]) -> Any:
    def typer(_: Any, array: Any, index: Any) -> Any:
        def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
            four = builder.load(_address(context, builder, array, values[0], values[1], 4), align=4)
            return _shuffled(builder, four, four, order)

        return _lanes_of(array)(array, types.intp), lower

    return intrinsic(typer)


load_across, load_down = _four_spread([0, 1, 2, 3] * 4), _four_spread(sorted([0, 1, 2, 3] * 4))
