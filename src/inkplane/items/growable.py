"""Arrays that grow, and ways to fill them with no temporary of their size."""

from collections.abc import Iterator

import numpy as np

from inkplane.inputs.arguments import Array

STEP = 1024
_FEW_ROWS = 2**20  # below it arrays grow fourfold, since first touching a page costs more than filling it


def with_room(array: Array, used: int, needed: int) -> Array:
    """Give `array` if it has `needed` rows, else a longer one that starts with its `used` rows."""
    if needed <= len(array):
        return array
    longer = np.empty((max(needed, (4 if used < _FEW_ROWS else 2) * used), *array.shape[1:]), array.dtype)
    longer[:used] = array[:used]
    return longer


def count_into(out: Array, first: int, step: int) -> None:
    """Set out[i] to first + i * step, with no temporary array."""
    out[:1], done = first, 1
    while done < len(out):
        more = min(done, len(out) - done)
        np.add(out[:more], done * step, out=out[done : done + more])
        done += more


def look_up(table: Array, indices: Array, out: Array) -> None:
    """Set out[i] to table[indices[i]], with temporaries of a bounded size."""
    if len(table) == 1:
        out.fill(table[0])
        return
    for part in steps(len(out)):
        out[part] = table[indices[part].astype(np.intp)]


def steps(count: int) -> Iterator[slice]:
    """Give slices that cover `count` rows, for work in which NumPy needs a temporary."""
    return (slice(at, at + STEP) for at in range(0, count, STEP))
