"""Undo that passes over showing and hiding layers, so that it never uncovers an answer.

Such steps are moved to before the step that is to be undone. The history stays one line, which the file holds as it is.
"""

from inkplane.document.model.history import History
from inkplane.document.model.layout import Layout, changed_layout, changes_between
from inkplane.document.model.step import Step
from inkplane.interrupt import uninterrupted


def step_to_undo(history: History) -> int:
    """Give the index of the latest step that does more than show or hide; 0 if there is none."""
    index = history.head
    while index and _only_shows_or_hides(history.steps[index]):
        index -= 1
    return index


def undo_keeping_visibility(history: History) -> None:
    """Take back that step, if there is one."""
    with history.lock, uninterrupted():
        index, after = step_to_undo(history), history.layout
        if 0 < index < history.head:
            step, before = history.steps[index], after
            for own in reversed(history.steps[index : history.head + 1]):
                before = changed_layout(before, own.way_back) if own.way_back else before
            between = _as_visible_as(before, after)
            (change, way_back), edits = changes_between(between, after), ()
            moved = Step(step.start, step.start, edits, *changes_between(before, between), step.time)
            history.steps[index : history.head + 1] = moved, step._replace(change=change, way_back=way_back)
            history.head = index + 1
            history.on_step(index)
        if index:
            history.move_head(forward=False)


def _as_visible_as(layout: Layout, model: Layout) -> Layout:
    visible = {layer.id: layer.visible for layer in model.layers}
    return layout._replace(
        layers=tuple(each._replace(visible=visible.get(each.id, each.visible)) for each in layout.layers)
    )


def _only_shows_or_hides(step: Step) -> bool:
    forth, back = step.change, step.way_back
    if step.end > step.start or step.edits or not (forth and back) or forth.paper != back.paper:
        return False
    new, old = ([layer._replace(visible=True) for layer in each.layers.insert] for each in (forth, back))
    return new == old and forth.pages.insert == back.pages.insert
