"""Our declarations in Numba's terms: the kinds of a signature, helpers and intrinsics."""

import functools
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.registry import cpu_target
from numba.extending import typeof_impl

from inkplane.jit.compiler import lanes
from inkplane.jit.compiler.by_address import ByAddress
from inkplane.jit.compiler.pipeline import KEPT_APART, Pipeline
from inkplane.jit.functions import Helper, Intrinsic
from inkplane.jit.signature import ArrayKind, Kind, TupleKind, dtypes_in


def numba_type(kind: Kind) -> Any:
    """Give Numba's type for a kind from signature.py."""
    if isinstance(kind, TupleKind):
        fields = {name: numba_type(part) for name, part in kind.parts.items()}
        if kind.named_tuple and dtypes_in(kind):
            return ByAddress(kind.named_tuple, fields)
        return types.BaseTuple.from_types(list(fields.values()), kind.named_tuple)
    if isinstance(kind, ArrayKind):
        return types.Array(numba.from_dtype(kind.dtype), kind.axes, "C")
    return numba.from_dtype(np.dtype(kind))


@functools.cache
def dispatcher_of(function: Callable[..., Any], inline: bool) -> Any:
    """Give the function under Numba, with no runtime and no wrappers. Nothing is compiled yet."""
    # No fastmath: it would delete the NaN tests. No runtime: kernels never allocate or count references.
    return numba.njit(
        function,
        forceinline=inline,
        error_model="numpy",
        _nrt=False,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        pipeline_class=Pipeline,
    )


@typeof_impl.register(Helper)
def _type_of_helper(helper: Helper, _: Any) -> Any:
    if helper.inline is False:
        KEPT_APART.add((helper.function.__module__, helper.function.__qualname__))
    return numba.typeof(dispatcher_of(helper.function, bool(helper.inline)))


@typeof_impl.register(Intrinsic)
def _type_of_intrinsic(intrinsic: Intrinsic, _: Any) -> Any:
    return cpu_target.typing_context.resolve_value_type(getattr(lanes, intrinsic.name))
