"""Room at the end of an array."""

import numpy as np

from inkplane.picture.arguments import Array


def with_room(array: Array, used: int, needed: int) -> Array:
    """`array` if it has `needed` rows, else a longer one that starts with its `used` rows."""
    if needed <= len(array):
        return array
    longer = np.empty((max(needed, 2 * used), *array.shape[1:]), array.dtype)
    longer[:used] = array[:used]
    return longer
