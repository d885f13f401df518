"""What is kept of steps that were undone and can no longer be redone, so that `recover` can bring it back."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from inkplane.document.model.edits import DELETE
from inkplane.document.model.items import Items
from inkplane.document.model.layout import LayerState
from inkplane.document.model.step import Step
from inkplane.document.model.table import Table


class Undone(NamedTuple):
    """The items that one run of undone steps had added, as those steps left them, and the layers that they lay in."""

    items: Items
    layers: tuple[LayerState, ...]


def undone_in(table: Table, steps: Sequence[Step], layers: Sequence[LayerState]) -> Undone | None:
    """Give what these steps, which are not in effect, had added to a document with these layers; None if nothing.

    An item that they only deleted again is kept too. One that they replaced, as the lasso does, is not.
    """
    first, end = steps[0].start, steps[-1].end
    if first == end:
        return None
    alone = Table()
    alone.append(table.stored(first, end))
    for step, following in pairwise(steps):
        alone.discard(step.end - first, following.start - first)
    for step in steps:
        if step.recovers is not None:  # what it brought back can be recovered again
            alone.discard(step.start - first, step.end - first)
    edits = [edit for step in steps for edit in step.edits if edit.action != DELETE or step.end > step.start]
    alone.forward(0, alone.rows, [edit._replace(rows_before=edit.rows_before - first) for edit in edits])

    inserted = [layer for step in steps if step.change for layer in step.change.layers.insert]
    states = {layer.id: layer for layer in (*layers, *inserted)}
    rows = alone.present(list(states))
    rows = rows[table.current[alone.ids_of(rows)] == 0]  # not the new words of an older text
    if not len(rows):
        return None
    return Undone(alone.copies(rows), tuple(states[id] for id in np.unique(alone.records["layer"][rows]).tolist()))
