"""A document's whole history as values that can be pickled."""

from itertools import pairwise
from typing import Any

from inkplane.canvas.assets import Assets
from inkplane.canvas.history import History
from inkplane.canvas.table import Table


def state_of(history: History) -> tuple[Any, ...]:
    """A history as plain values that can be pickled, with the bytes of its assets."""
    items = history.table.stored(0, history.table.rows)
    names = items.assets().union(*[step.change.assets() for step in history.steps if step.change])
    files = list(filter(None, map(history.assets.unchecked, names)))
    return items, list(history.steps), history.head, history.next_id, files


def history_from(state: tuple[Any, ...]) -> History:
    """A history in memory, from what `state_of` gave."""
    (items, steps, head, next_id, files), table, assets = state, Table(), Assets()
    table.append(items)
    for step, following in pairwise(steps):
        table.discard(step.end, following.start)
    for data in files:
        assets.add(data)
    history = History(table, steps, next_id, assets)
    history.seek(head)
    return history
