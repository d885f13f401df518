"""Pictures that were added in format version 2 keep their look: then, a 32-bit file's values decided its white."""

import numpy as np

from inkplane.inputs.arguments import Array


def version_2_greys(values: Array) -> Array | None:
    """Give the 8-bit greys that version 2 showed for these 32-bit ones; None where their type gives the same."""
    most = values.max()
    if values.dtype.kind == "f":
        return values.astype(np.uint8) if most > 1 else None
    return (values >> (0 if most < 2**8 else 8)).astype(np.uint8) if values.min() >= 0 and most < 2**16 else None
