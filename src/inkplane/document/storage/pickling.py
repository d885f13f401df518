"""A document's whole history as values that can be pickled."""

from itertools import pairwise
from typing import Any

from inkplane.document.model.assets import Assets
from inkplane.document.model.history import History
from inkplane.document.model.table import Table


def state_of(history: History) -> tuple[Any, ...]:
    """Give a history as plain values that can be pickled, with the bytes of its assets."""
    items, files = history.table.stored(0, history.table.rows), map(history.assets.unchecked, history.asset_names())
    return items, list(history.steps), list(history.undone), history.head, history.next_id, list(filter(None, files))


def history_from(state: tuple[Any, ...]) -> History:
    """Give a history in memory, from what `state_of` gave."""
    (items, steps, undone, head, next_id, files), table, assets = state, Table(), Assets()
    table.append(items)
    for step, following in pairwise(steps):
        table.discard(step.end, following.start)
    for data in files:
        assets.add(data)
    history = History(table, steps, next_id, assets, undone)
    history.seek(head)
    return history
