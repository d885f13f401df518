"""Sixteen lanes of float32 or int32 as one value, and the other things that Python has no words for.

LLVM lowers a vector to what the processor has: one AVX-512 register, two AVX2 registers or four
NEON registers. Float lanes take + - * /, and int lanes + - * & | ^ << >>. Scalars mix freely with
lanes. Memory access is by flat index into a contiguous array, and is checked when bounds checks are on.

These are declarations, which only kernels can call. compiler/lanes.py defines them.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from inkplane.jit.functions import Intrinsic

Lanes = Any  # what annotations call a vector; only Numba sees its real type
Array = NDArray[Any]
_Declaration = TypeVar("_Declaration", bound=Callable[..., Any])


def aligned_zeros(count: int, dtype: type) -> Array:
    """Give Python so many four-byte zeros, from the start of a cache line, so that no vector straddles two."""
    room: Array = np.zeros(count + 16, dtype)
    return room[-room.ctypes.data % 64 // 4 :][:count]


def _intrinsic(declaration: _Declaration) -> _Declaration:
    return cast(_Declaration, Intrinsic(declaration))


@_intrinsic
def splat(value: Any) -> Lanes:
    """Give a float in every lane."""


@_intrinsic
def splat_int(value: Any) -> Lanes:
    """Give an int in every lane."""


@_intrinsic
def vmin(a: Lanes, b: Lanes) -> Lanes:
    """Give the lesser in each lane. Undefined for NaN."""


@_intrinsic
def vmax(a: Lanes, b: Lanes) -> Lanes:
    """Give the greater in each lane. Undefined for NaN."""


@_intrinsic
def vsqrt(a: Lanes) -> Lanes:
    """Give the square root."""


@_intrinsic
def vabs(a: Lanes) -> Lanes:
    """Give the absolute value."""


@_intrinsic
def vfloor(a: Lanes) -> Lanes:
    """Give the lanes rounded down, and still floats."""


@_intrinsic
def vsin(a: Lanes) -> Lanes:
    """Give the sine. Slow: it calls the C library lane by lane, as do `vcos` and `vpow`."""


@_intrinsic
def vcos(a: Lanes) -> Lanes:
    """Give the cosine."""


@_intrinsic
def vpow(base: Lanes, exponent: Lanes) -> Lanes:
    """Give the power."""


@_intrinsic
def truncate(floats: Lanes) -> Lanes:
    """Give floats as ints, rounded toward 0. Undefined for what does not fit."""


@_intrinsic
def to_float(ints: Lanes) -> Lanes:
    """Give int lanes, taken as signed, as floats."""


@_intrinsic
def below(a: Lanes, b: Lanes) -> np.uint64:
    """Give one bit for each lane, set where a < b."""


@_intrinsic
def where_below(a: Lanes, b: Lanes, yes: Lanes, no: Lanes) -> Lanes:
    """Give `yes` where a < b, and elsewhere, NaN included, `no`."""


@_intrinsic
def load(array: Array, index: Any) -> Lanes:
    """Give the sixteen float32, int32 or uint32 from a flat index on."""


@_intrinsic
def store(array: Array, index: Any, lanes: Lanes) -> None:
    """Write sixteen lanes from a flat index on. Int lanes are narrowed if the array is int16."""


@_intrinsic
def store_wide(array: Array, index: Any, low: Lanes, high: Lanes) -> None:
    """Write sixteen uint64, from their low and high halves."""


@_intrinsic
def load_rows(array: Array, index: Any, stride: Any) -> Lanes:
    """Give four rows of four words, `stride` elements apart."""


@_intrinsic
def load_columns(table: Array, rows: Array, index: Any) -> tuple[Lanes, ...]:
    """Give the columns of those 16 rows, each of 8 float32, that `rows` lists from `index`.

    The last is read as ints.
    """


@_intrinsic
def gather_quads(table: Array, rows: Array, index: Any) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Give the columns of those 16 rows, each of 4 float32, that the int32 `rows` lists from `index`."""


@_intrinsic
def scatter_quads(table: Array, rows: Array, index: Any, columns: tuple[Lanes, Lanes, Lanes, Lanes]) -> None:
    """Write what `gather_quads` would give. Of a row that is listed twice, either may stay."""


@_intrinsic
def gather_words(array: Array, indices: Lanes) -> Lanes:
    """Give the word at each index."""


@_intrinsic
def gather_squares(array: Array, indices: Lanes, stride: Any) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Give the words at each index and just after it, and then the two that are `stride` further on."""


@_intrinsic
def copy_rows(target: Array, at: Any, source: Array, first: Any, count: Any) -> None:
    """Set target[at : at + count] to as many rows of a like array, from `first`. They must not overlap."""


@_intrinsic
def words_at(address: Any, count: Any) -> Array:
    """Give the uint32 array at an address. Something else must keep it alive."""


@_intrinsic
def prefetch(array: Array, index: Any) -> None:
    """Ask for the element at a flat index, which will soon be read. Any index is harmless."""


@_intrinsic
def spanning(lows: Array, highs: Array, index: Any, value: Any) -> np.uint64:
    """Give one bit for each of 64 int16 ranges from `index`, set where low <= value <= high."""


@_intrinsic
def lowest_bit(bits: np.uint64) -> int:
    """Give the position of the lowest set bit; 64 if there is none."""


@_intrinsic
def count_bits(bits: np.uint64) -> int:
    """Give how many of the bits are set."""


@_intrinsic
def as_field(index: Any) -> float:
    """Give an int32 as the float32 with the same bits, so that it can travel in a table of floats."""


@_intrinsic
def int_in(field: Any) -> int:
    """Give the int32 that `as_field` put into a float."""


@_intrinsic
def call_back(address: Any, arguments: tuple[Any, ...]) -> bool:
    """Call the `Callback` at this address. Nothing checks that the arguments are those that it declares."""


@_intrinsic
def reserve(counter: Array, count: Any) -> int:
    """Atomically add to counter[0], an int64, and give what it held."""


@_intrinsic
def highest_bit(bits: np.uint64) -> int:
    """Give the position of the highest set bit; -1 if there is none."""


@_intrinsic
def map_points(points: Array, index: Any, mapping: tuple[float, ...]) -> tuple[Lanes, Lanes]:
    """Give the x and y of 16 rows of float64 from `index`, just as `mapped` in cpu/fills/mapping.py gives them,
    rounded.

    Past the last row, lanes hold any number.
    """


@_intrinsic
def load_singles(array: Array, index: Any) -> Lanes:
    """Give sixteen float64 from `index`, rounded. Past the array's end they are 0."""


@_intrinsic
def next_lanes(a: Lanes) -> Lanes:
    """Give in each lane the one after it; the last stays."""


@_intrinsic
def least(a: Lanes) -> float:
    """Give the least of the lanes, as a float32. Undefined for NaN."""


@_intrinsic
def most(a: Lanes) -> float:
    """Give the greatest of the lanes, as a float32. Undefined for NaN."""


@_intrinsic
def last_lane(a: Lanes) -> float:
    """Give the last lane, as a float32."""


@_intrinsic
def pick_lanes(table: Lanes, indices: Lanes) -> Lanes:
    """Give, in each lane, the one of `table` that its index names, from 0 to 15."""


@_intrinsic
def running_sums(a: Lanes) -> Lanes:
    """Give each lane plus all before it."""


@_intrinsic
def row_sums(ints: Lanes) -> Lanes:
    """Give, in a block of 4 by 4, each lane plus those on its left."""


@_intrinsic
def store_row_ends(array: Array, index: Any, ints: Lanes) -> None:
    """Write four ints: of a block of 4 by 4, the last of each row."""


@_intrinsic
def take_wide(array: Array, index: Any) -> tuple[Lanes, Lanes]:
    """Give the low and high halves of sixteen int64, which are left 0."""


@_intrinsic
def swap_red_and_blue(words: Lanes) -> Lanes:
    """Give the words with the first and third byte of each int lane exchanged."""


@_intrinsic
def transpose_quarters(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Give four vectors of ints, of which the kth is quarter k of each argument in turn."""


@_intrinsic
def load_across(array: Array, index: Any) -> Lanes:
    """Give four float32 or int32, one for each column of a block of 4 by 4."""


@_intrinsic
def load_down(array: Array, index: Any) -> Lanes:
    """Give four float32 or int32, one for each row of a block of 4 by 4."""


@_intrinsic
def bits_of(floats: Lanes) -> Lanes:
    """Give the ints with the same bits."""


@_intrinsic
def floats_of(ints: Lanes) -> Lanes:
    """Give the floats with the same bits as these ints."""
