"""What differs from one shape to another, for the code that copies, renumbers, transforms or lowers items."""

from typing import NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.items.columns import (
    CLIP,
    COPY,
    EDGE,
    EFFECT,
    FILL,
    FIRST_STOP,
    IMAGE,
    MASKS,
    OUTLINE,
    PATTERN,
    PLANE,
    PLANE_SOURCES,
    RAMP,
    RING,
    SHAPES,
    STROKE,
    TEXT,
    Items,
)
from inkplane.jit import inlined
from inkplane.records import changed


class Traits(NamedTuple):
    """One shape's. The defaults are a fill's."""

    table: str | None = None  # of `Items`, in which its detail counts
    sources: int = 0  # how many of the first fields of that row count in the picture's sources
    is_placed: bool = True  # its points lie on the canvas
    has_pen: bool = False  # its radii are half of a pen's width, and grow under a transform
    cpu_draws: bool = True  # with no lowering, if its style needs none
    gpu_draws: bool = True  # likewise; and the vector writers take the same ones


TRAITS = {
    STROKE: Traits(has_pen=True),
    FILL: Traits(),
    IMAGE: Traits("sprites", sources=1),
    PLANE: Traits("planes", sources=PLANE_SOURCES),
    OUTLINE: Traits(is_placed=False),
    COPY: Traits("poses", gpu_draws=False),
    EDGE: Traits("poses", has_pen=True, cpu_draws=False, gpu_draws=False),
    CLIP: Traits(gpu_draws=False),
    TEXT: Traits("labels", sources=1, cpu_draws=False, gpu_draws=False),
    MASKS: Traits(),
    RING: Traits(has_pen=True),
    EFFECT: Traits(has_pen=True),
}

# The same by shape, as tuples, which kernels can read. A table is its place among these, or -1.
_TABLES = "sprites", "labels", "planes", "poses"
_ROWS = [TRAITS[shape] for shape in range(SHAPES)]
DETAIL_TABLE = tuple(_TABLES.index(row.table) if row.table else -1 for row in _ROWS)
SOURCE_FIELDS = tuple(row.sources for row in _ROWS)
IS_PLACED = tuple(row.is_placed for row in _ROWS)
HAS_PEN = tuple(row.has_pen for row in _ROWS)

WITH_SOURCES = [(shape, row.table, row.sources) for shape, row in TRAITS.items() if row.table and row.sources]


def tables_of(items: Items) -> tuple[Array, Array, Array, Array]:
    """Give the tables that details count in, in the order of `_TABLES`. Kernels call it as `detail_tables`."""
    return items.sprites, items.labels, items.planes, items.poses


detail_tables = inlined(tables_of)


def table_of(items: Items, shape: int) -> Array:
    """Give the table in which the details of this shape count. It must have one."""
    return tables_of(items)[DETAIL_TABLE[shape]]


def sources_used(items: Items) -> Array:
    """Give the numbers, in order, of the sources that these items show or that any pattern has."""
    used = [table_of(items, shape)[items.details[items.shapes == shape], :fields] for shape, _, fields in WITH_SOURCES]
    patterns = items.gradients[items.gradients[:, RAMP] == PATTERN, FIRST_STOP]
    return np.unique(np.concatenate([*used, patterns], None)).astype(np.intp)


def with_own_rows(items: Items) -> tuple[Items, Array]:
    """Give the items with copies of just the rows of sprites, labels and planes that they use, and `sources_used`.

    Those rows and the patterns then count in the latter.
    """
    sources, details, gradients, tables = sources_used(items), items.details.copy(), items.gradients.copy(), {}
    for shape, name, fields in WITH_SOURCES:
        own = items.shapes == shape
        rows = tables[name] = table_of(items, shape)[details[own]]
        rows[:, :fields], details[own] = sources.searchsorted(rows[:, :fields]), np.arange(len(rows))
    patterns = gradients[:, RAMP] == PATTERN
    gradients[patterns, FIRST_STOP] = sources.searchsorted(gradients[patterns, FIRST_STOP])
    return changed(items, details=details, gradients=gradients, **tables), sources
