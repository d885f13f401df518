"""A document's state as a line of steps, with a head that undo and redo move along it."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext

import numpy as np

from inkplane.document.model.assets import Assets
from inkplane.document.model.edits import new_edit
from inkplane.document.model.items import Items
from inkplane.document.model.layout import (
    NO_LAYOUT,
    LayerState,
    Layout,
    change_between,
    changed_layout,
    changes_between,
    check_layer_count,
)
from inkplane.document.model.records import ERASES, MAX_ID
from inkplane.document.model.step import Step
from inkplane.document.model.table import Table
from inkplane.document.model.undone import Undone, undone_in
from inkplane.errors import InkplaneError
from inkplane.inputs.arguments import Array, Bounds
from inkplane.interrupt import uninterrupted
from inkplane.items.boxes import widened
from inkplane.items.strokes import union

_TOO_LARGE = (
    "the result is too large for a document: points are float64, widths float32, and only strokes go past 1e100"
)


class History:
    """Step 0 is the beginning, and cannot be undone. Hold `lock` to read."""

    def __init__(
        self, table: Table, steps: list[Step], next_id: int, assets: Assets, undone: Sequence[Undone] = ()
    ) -> None:
        """It stands before step 0, with nothing in effect, until `seek` is called."""
        self.table, self.steps, self.next_id, self.assets = table, steps, next_id, assets
        self.undone = list(undone)  # oldest first. It only grows
        self.head, self.layout = -1, NO_LAYOUT
        self.lock = threading.RLock()
        self.closed = False
        self.on_step: Callable[[int], None] = _nothing  # is told the first step that is new, if any is
        self.unknown_tables: list[str] = []  # in the file that it came from
        self.revision = 0
        self._touched: deque[list[Bounds] | None] = deque(maxlen=256)  # by the latest revisions; None is everything
        self._shown: tuple[int, Array] | None = None
        self._bounds: tuple[int, Bounds | None] | None = None
        self._page_boxes: tuple[object, Array] | None = None
        self._depth = self._calls = 0
        self._recovering: int | None = None
        changes = [step.change for step in steps if step.change]
        numbered = [own.layers.insert + own.pages.insert for own in changes] + [own.layers for own in undone]
        self._next_number = 1 + max((each.id for own in numbered for each in own), default=0)

    # Changing it. All but `editing` itself belong inside such a block.

    @contextmanager
    def editing(self, is_change: bool = True) -> Iterator[None]:
        """Hold the lock for a block of changes. The outermost block is one step, and one that raises changes nothing.

        Without `is_change` the block only groups those inside it, and makes no step if there are none.
        """
        with self.lock, uninterrupted() if is_change else nullcontext():
            self._check_open()
            start, edits, layout = self.table.rows, len(self.table.edits), self.layout
            calls, depth, kept = self._calls, self._depth, False
            try:
                self._depth += 1
                yield
                with nullcontext() if is_change else uninterrupted():
                    self._calls, kept = self._calls + is_change, True
                    if not depth and self._calls != calls:
                        self._finish_step(start, edits, layout)
            finally:
                self._depth = depth
                if not kept:
                    self._changed(self.table.backward(start, self.table.rows, len(self.table.edits) - edits), layout)
                    self.table.drop_from(start)
                    self._calls = calls

    def add(self, items: Items, layer: int | None) -> Array:
        """Put items on top of the layer with this id, and give their new ids. Call it inside `editing`.

        With no layer, they keep their own layers and ids, and replace any items with those ids.
        """
        if layer is not None:
            records = items.records.copy()
            records["id"], records["layer"] = self.take_ids(len(records)), layer
            items = items._replace(records=records)
        start = self.table.rows
        self.bring_in(start, self.table.append(items))
        return items.records["id"].astype(np.int64)

    def bring_in(self, start: int, were_kept: bool) -> None:
        """Put the table's rows from `start` on into effect. Raises ValueError unless `were_kept`, from `Table.keep`."""
        if not were_kept:
            raise ValueError(_TOO_LARGE)
        self._changed(self.table.forward(start, self.table.rows, ())[0], self.layout)

    def edit(self, action: int, ids: Array, values: Array | Sequence[float]) -> None:
        """Apply an action of edits.py, inside `editing`, to the items with these ids, which rise and are all present.

        Raises ValueError if that puts any out of range.
        """
        if len(ids):
            rows = self.table.rows
            box, is_sound = self.table.forward(rows, rows, [new_edit(action, ids, np.asarray(values), rows)])
            self._changed(box, self.layout)
            if not is_sound:
                raise ValueError(_TOO_LARGE)

    def set_layout(self, layout: Layout) -> None:
        """Make this the document's paper, pages and layers."""
        self._changed(None, layout)

    def take_ids(self, count: int) -> Array:
        """Give ids for so many new items. Raises ValueError if the document has too few left."""
        if self.next_id + count > MAX_ID:
            raise ValueError(f"a document takes at most {MAX_ID:,} items in its life")
        self.next_id += count
        return np.arange(self.next_id - count, self.next_id, dtype=np.int64)

    def take_number(self) -> int:
        """Give an id for a new layer or page."""
        self._next_number += 1
        return self._next_number - 1

    # Going through it.

    def move_head(self, forward: bool) -> bool:
        """Undo or redo. False if there is no such step."""
        with self.lock, uninterrupted():
            self._check_open()
            self.check_not_editing("undo and redo")
            head = self.head + (1 if forward else -1)
            if not 0 <= head < len(self.steps):
                return False
            self.seek(head)
            self.on_step(len(self.steps))
            return True

    def recover(self) -> Array:
        """Add again, as one step, the latest of `undone` that no step in effect has brought back. Gives the new ids."""
        with self.lock:
            self._check_open()
            self.check_not_editing("recover")
            if not (waiting := self.recoverable()):
                return np.empty(0, np.int64)
            (items, layers), records = self.undone[waiting[-1]], self.undone[waiting[-1]].items.records.copy()
            try:
                self._recovering = waiting[-1]
                with self.editing():
                    present = {layer.id for layer in self.layout.layers}
                    if missing := tuple(layer for layer in layers if layer.id not in present):
                        check_layer_count(len(present) + len(missing))
                        self.set_layout(self.layout._replace(layers=self.layout.layers + missing))
                    records["id"] = self.take_ids(len(records))
                    return self.add(items._replace(records=records), None)
            finally:
                self._recovering = None

    def recoverable(self) -> list[int]:
        """The places in `undone`, oldest first, of what no step in effect has brought back."""
        return sorted(set(range(len(self.undone))) - {step.recovers for step in self.steps[: self.head + 1]})

    def seek(self, head: int) -> bool:
        """Go to just after any step, and tell no file of it. False if a damaged file puts something out of range."""
        forward = head > self.head
        steps = self.steps[self.head + 1 : head + 1] if forward else self.steps[head + 1 : self.head + 1]
        if not steps:
            return True
        layout, edits = self.layout, [edit for step in steps for edit in step.edits]
        for change in [step.change for step in steps] if forward else [step.way_back for step in reversed(steps)]:
            layout = changed_layout(layout, change) if change else layout
        if forward:
            box, is_sound = self.table.forward(steps[0].start, steps[-1].end, edits)
        else:
            box, is_sound = self.table.backward(steps[0].start, steps[-1].end, len(edits)), True
        self.head = head
        self._changed(box, layout)
        return is_sound

    def fork(self) -> "History":
        """Give a closed copy of the history up to the present step, in which to `seek` while this one goes on."""
        with self.lock:
            self.check_not_editing("a replay")
            fork = History(self.table.fork(), self.steps[: self.head + 1], self.next_id, self.assets)
            fork.head, fork.layout, fork.closed = self.head, self.layout, True
            return fork

    def forget(self) -> None:
        """Make the present the beginning. Only for a document in which nothing was ever undone."""
        change = change_between(NO_LAYOUT, self.layout)
        self.steps, self.head = [Step(0, self.table.rows, tuple(self.table.edits), change)], 0

    # Reading it.

    def present(self) -> Array:
        """Give the table's rows that hold the document's present items, hidden layers included, in order of id."""
        return self.table.present([layer.id for layer in self.layout.layers])

    def visible_layers(self) -> list[LayerState]:
        """Give the layers that are not hidden, bottom first."""
        return [layer for layer in self.layout.layers if layer.visible]

    def shown(self) -> Array:
        """Say for each row whether it is a present item of a visible layer."""
        if not self._shown or self._shown[0] != self.revision:
            self._shown = self.revision, self.table.present_flags([layer.id for layer in self.visible_layers()])
        return self._shown[1]

    def bounds(self) -> Bounds | None:
        """Give the box around the items that show, erasers left out, and the pages with a picture or a PDF; or None."""
        if not self._bounds or self._bounds[0] != self.revision:
            inks = np.flatnonzero(self.shown() & (self.table.records["flags"] & ERASES == 0))
            pages = [page.box for page in self.layout.pages if page.image or page.pdf]
            self._bounds = self.revision, union([self.box_with_blurs(inks), *pages])
        return self._bounds[1]

    def box_with_blurs(self, rows: Array) -> Bounds | None:
        """Give the box around these rows' items, and around all that their layers' blurs spread them over."""
        boxes = [self.table.box_around(rows)]
        for layer in self.visible_layers():
            if layer.blur and (box := self.table.box_around(rows[self.table.records["layer"][rows] == layer.id])):
                boxes.append(widened(box, layer.reach, layer.reach))
        return union(boxes)

    def spread(self, box: Bounds) -> Bounds:
        """Give a box with the margin of the widest blur: all that a change in it reaches, and all that reaches it."""
        reach = max((layer.reach for layer in self.visible_layers()), default=0)
        return widened(box, reach, reach)

    def asset_names(self) -> set[str]:
        """Give the names of the assets that any step needs, undone ones included."""
        pages = [step.change.assets() for step in self.steps if step.change]
        return (
            self.table.stored(0, self.table.rows).assets().union(*pages, *[own.items.assets() for own in self.undone])
        )

    def page_boxes(self) -> Array:
        """Give the boxes of the pages, in order, as a (pages, 4) array. It is shared, and must not be written to."""
        if not self._page_boxes or self._page_boxes[0] is not self.layout.pages:
            self._page_boxes = self.layout.pages, np.array([page.box for page in self.layout.pages]).reshape(-1, 4)
        return self._page_boxes[1]

    def touched_since(self, revision: int) -> list[Bounds] | None:
        """Give boxes around all that looks different since that revision, or None if anything may."""
        count = self.revision - revision
        latest = [self._touched[-1 - back] for back in range(min(count, len(self._touched)))]
        if len(latest) < count or None in latest:
            return None
        return [box for boxes in latest for box in boxes or ()]

    def note_change(self, box: Bounds | None) -> None:
        """Record that what lies in `box` has changed, after calling the table's `forward` or `backward` directly."""
        self._changed(box, self.layout)

    def check_not_editing(self, what: str) -> None:
        """Raise an InkplaneError that names `what` if an `editing` block is open."""
        if self._depth:
            raise InkplaneError(f"{what} cannot be used inside `with doc.edit()`")

    def _check_open(self) -> None:
        if self.closed:
            raise InkplaneError("the document is closed")

    def _finish_step(self, start: int, edits_before: int, old: Layout) -> None:
        new, table = self.layout, self.table
        change, way_back = changes_between(old, new)
        if (ended := self.steps[self.head + 1 :]) and (undone := undone_in(table, ended, old.layers)):
            self.undone.append(undone)
        table.discard(self.steps[self.head].end, start)
        self.steps[self.head + 1 :] = [
            Step(start, table.rows, tuple(table.edits[edits_before:]), change, way_back, time.time(), self._recovering)
        ]
        self.head += 1
        self.on_step(self.head)

    def _changed(self, box: Bounds | None, layout: Layout) -> None:
        same = layout is self.layout or _appearance(layout) == _appearance(self.layout)
        self._touched.append(([box] if box else []) if same else None)
        self.layout = layout
        self.revision += 1


def _appearance(layout: Layout) -> object:
    return (
        layout.paper[:2],
        layout.pages,
        [layer._replace(name="", locked=False) for layer in layout.layers if layer.visible],
    )


def _nothing(_: int) -> None:
    pass


def new_history(layout: Layout, assets: Assets | None = None) -> History:
    """Give a history with this layout, no items, and nothing to undo."""
    history = History(Table(), [Step(0, 0, change=change_between(NO_LAYOUT, layout))], 0, assets or Assets())
    history.seek(0)
    return history
