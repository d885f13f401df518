"""A document's state as a line of steps, with a head that undo and redo move along it."""

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from inkplane.canvas.records import MAX_ID, LayerState, Layout, Step
from inkplane.canvas.table import Table
from inkplane.errors import InkplaneError
from inkplane.interrupt import uninterrupted
from inkplane.picture.arguments import Array


class History:
    """Step 0 is the beginning, and cannot be undone. Hold `lock` to read."""

    def __init__(self, table: Table, steps: list[Step], head: int, next_id: int) -> None:
        self.table, self.steps, self.head, self.next_id = table, steps, head, next_id
        self.layout = steps[head].layout
        self.lock = threading.RLock()
        self.closed = False
        self.on_step: Callable[[int], None] = _nothing  # is told the first step that is new, if any is
        self.revision = 0
        self._touched: deque[Array | None] = deque(maxlen=256)  # by the latest revisions; None is everything
        self._shown: tuple[int, Array] | None = None
        self._depth = self._calls = 0
        layouts = {id(step.layout): step.layout for step in steps}.values()
        self._next_layer = 1 + max((layer.id for layout in layouts for layer in layout.layers), default=0)
        table.apply(0, steps[head].end)

    @contextmanager
    def editing(self, is_change: bool = True) -> Iterator[None]:
        """The outermost block is one step. A block that raises changes nothing."""
        with self.lock, uninterrupted() if is_change else nullcontext():
            self._check_open()
            start, layout, calls, depth, kept = self.table.rows, self.layout, self._calls, self._depth, False
            try:
                self._depth += 1
                yield
                with nullcontext() if is_change else uninterrupted():
                    self._calls, kept = self._calls + is_change, True
                    if not depth and self._calls != calls:
                        self.steps[self.head + 1 :] = [Step(start, self.table.rows, self.layout)]
                        self.head += 1
                        self.on_step(self.head)
            finally:
                self._depth = depth
                if not kept:
                    self._abandon(start, layout)
                    self._calls = calls

    def add(self, records: Array, samples: Array) -> None:
        """What the table's `spare` gave, filled in."""
        start = self.table.rows
        if not self.table.keep(records, samples):
            raise ValueError("the result is too large for a document: points are float64, and widths float32")
        self.table.apply(start, self.table.rows)
        self._changed(start, self.table.rows, self.layout)

    def set_layout(self, layout: Layout) -> None:
        self._changed(0, 0, layout)

    def take_ids(self, count: int) -> range:
        if self.next_id + count > MAX_ID:
            raise ValueError(f"a document takes at most {MAX_ID:,} strokes in its life")
        self.next_id += count
        return range(self.next_id - count, self.next_id)

    def take_layer_id(self) -> int:
        self._next_layer += 1
        return self._next_layer - 1

    def move_head(self, forward: bool) -> bool:
        with self.lock, uninterrupted():
            self._check_open()
            self.check_not_editing("undo and redo")
            head = self.head + (1 if forward else -1)
            if not 0 <= head < len(self.steps):
                return False
            start, end, _ = self.steps[max(head, self.head)]
            (self.table.apply if forward else self.table.revert)(start, end)
            self.head = head
            self._changed(start, end, self.steps[head].layout)
            self.on_step(len(self.steps))
            return True

    def forget(self) -> None:
        """Make the present the beginning. Only for a document in which nothing was ever undone."""
        self.steps, self.head = [Step(0, self.table.rows, self.layout)], 0

    def present(self) -> Array:
        """The rows of the document's strokes, by id."""
        return self.table.present([layer.id for layer in self.layout.layers])

    def visible_layers(self) -> list[LayerState]:
        return [layer for layer in self.layout.layers if layer.visible]

    def shown(self) -> Array:
        """For each row: is it a present stroke of a visible layer?"""
        if not self._shown or self._shown[0] != self.revision:
            self._shown = self.revision, self.table.present_flags([layer.id for layer in self.visible_layers()])
        return self._shown[1]

    def touched_since(self, revision: int) -> list[Array] | None:
        """Boxes around all that looks different now, or None if anything may."""
        count = self.revision - revision
        latest = [self._touched[-1 - back] for back in range(min(count, len(self._touched)))]
        boxes = [box for box in latest if box is not None]
        return boxes if len(boxes) == count else None

    def check_not_editing(self, what: str) -> None:
        if self._depth:
            raise InkplaneError(f"{what} cannot be used inside `with doc.edit()`")

    def _check_open(self) -> None:
        if self.closed:
            raise InkplaneError("the document is closed")

    def _abandon(self, start: int, layout: Layout) -> None:
        self.table.revert(start, self.table.rows)
        self._changed(start, self.table.rows, layout)
        self.table.drop_from(start)

    def _changed(self, start: int, end: int, layout: Layout) -> None:
        same = layout is self.layout or _looks(layout) == _looks(self.layout)
        self._touched.append(self.table.touched(start, end) if same else None)
        self.layout = layout
        self.revision += 1


def _looks(layout: Layout) -> object:
    return layout.background, [(layer.id, layer.opacity) for layer in layout.layers if layer.visible]


def _nothing(_: int) -> None:
    pass


def new_history(layout: Layout) -> History:
    return History(Table(), [Step(0, 0, layout)], 0, 0)
