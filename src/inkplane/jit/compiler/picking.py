"""`pick_lanes` for each level. It is the one intrinsic for which LLVM has no portable form that it lowers well."""

from typing import Any

from llvmlite import ir

PICK_LANES = "inkplane_pick_lanes"
_INDEX = ir.IntType(32)


def picking_for(level: str) -> str:
    """Give a module of LLVM IR that defines PICK_LANES."""
    module, floats = ir.Module(), ir.VectorType(ir.FloatType(), 16)
    function = ir.Function(module, ir.FunctionType(floats, [floats, ir.VectorType(_INDEX, 16)]), PICK_LANES)
    function.attributes.add("alwaysinline")
    builder = ir.IRBuilder(function.append_basic_block())
    builder.ret({"avx512": _at_once, "avx2": _by_halves}.get(level, _lane_by_lane)(builder, *function.args))
    return str(module)


def _permuted(builder: Any, name: str, table: Any, indices: Any) -> Any:
    kind = ir.FunctionType(table.type, [table.type, indices.type])
    return builder.call(builder.module.globals.get(name) or ir.Function(builder.module, kind, name), [table, indices])


def _at_once(builder: Any, table: Any, indices: Any) -> Any:
    return _permuted(builder, "llvm.x86.avx512.permvar.sf.512", table, indices)


def _by_halves(builder: Any, table: Any, indices: Any) -> Any:
    def halves(vector: Any) -> list[Any]:
        return [builder.shuffle_vector(vector, vector, ir.VectorType(_INDEX, 8)([*range(k, k + 8)])) for k in (0, 8)]

    picked = []
    for own in halves(indices):
        low, high = (_permuted(builder, "llvm.x86.avx2.permps", half, own) for half in halves(table))
        picked.append(builder.select(builder.icmp_signed(">", own, own.type([7] * 8)), high, low))
    return builder.shuffle_vector(*picked, indices.type([*range(16)]))


def _lane_by_lane(builder: Any, table: Any, indices: Any) -> Any:
    picked = table
    for lane in map(_INDEX, range(16)):
        value = builder.extract_element(table, builder.extract_element(indices, lane))
        picked = builder.insert_element(picked, value, lane)
    return picked
