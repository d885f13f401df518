"""A copy of some of a document's items, with no trace of the others."""

import numpy as np

from inkplane.document.erasure import replaced
from inkplane.document.model.assets import Assets
from inkplane.document.model.history import History, new_history
from inkplane.document.model.items import Items
from inkplane.document.model.layout import Layout
from inkplane.document.model.step import Step
from inkplane.document.view.scene import by_layer
from inkplane.inputs.arguments import Array


def copy_of(
    history: History,
    rows: Array,
    others: dict[int, Items],
    layout: Layout | None = None,
    assets: Assets | None = None,
    keeps_pace: bool = False,
) -> History:
    """Give a history with only these rows, some of them replaced, and new ids. Hold the history's lock.

    By default it has the visible layers, and reads the history's assets. It has no past; or with `keeps_pace`, a step
    for each that first added any of these items, at that one's time.
    """
    layout = layout or history.layout._replace(layers=tuple(history.visible_layers()) or Layout().layers)
    layout = layout._replace(paper=layout.paper._replace(places=()))  # their names show nowhere
    if assets is None:
        (assets := Assets()).fetch = history.assets.unchecked
    rows = rows[np.concatenate(by_layer(history, rows, list(layout.layers)))]
    rows = rows[history.table.ids_of(rows).argsort()] if keeps_pace else rows
    copy, items, sources = new_history(layout, assets), replaced(history, rows, others), sources_of(rows, others)
    with copy.editing():
        items.records["id"], items.records["layer"] = (
            copy.take_ids(len(sources)),
            history.table.records["layer"][sources],
        )
        copy.add(items, None)
    copy.forget()
    if keeps_pace:
        copy.steps = _steps_like(history, sources, copy.steps[0])
        copy.head = len(copy.steps) - 1
    return copy


def sources_of(rows: Array, others: dict[int, Items]) -> Array:
    """Give each row, once for each item that stands for it."""
    counts, is_replaced = np.ones(len(rows), int), np.isin(rows, list(others))
    counts[is_replaced] = [len(others[row].records) for row in rows[is_replaced].tolist()]
    return rows.repeat(counts)


def _steps_like(history: History, sources: Array, beginning: Step) -> list[Step]:
    ids, first_rows = np.unique(history.table.records["id"].astype(np.int64), return_index=True)
    stops = np.array([step.end for step in history.steps])
    owners = stops.searchsorted(first_rows[ids.searchsorted(history.table.ids_of(sources))], "right")
    numbers, starts = np.unique(owners, return_index=True)
    spans = zip(numbers.tolist(), starts.tolist(), [*starts[1:].tolist(), len(sources)], strict=False)
    return [beginning._replace(end=0), *[Step(start, end, time=history.steps[own].time) for own, start, end in spans]]
