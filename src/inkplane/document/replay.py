"""A document as it was at any moment of its making. The document itself is never changed.

Its clock runs at the true pace, with long pauses cut. Items that have no times take an even share.
"""

from functools import partial

import numpy as np

from inkplane.document.document import Document, document_of, history_of
from inkplane.document.item_info import item_at
from inkplane.document.kinds.stroke import Pen, add_stroke
from inkplane.document.model.layout import changed_layout
from inkplane.document.model.records import BOTTOM, DISCARDED, HAS_TIMES, STROKE, kinds_of
from inkplane.document.view.scene import Draft
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.strokes import box_around

_LONGEST_PAUSE = 1.0  # seconds
_EVEN_PACE, _LONGEST_EVEN = 0.3, 60.0  # seconds for an item or a change with no times, and for all of them together


class Replay:
    """`document` is a closed copy, which `seek` moves through time. It starts at the end."""

    def __init__(self, original: Document) -> None:
        history = self._history = history_of(original).fork()
        self.document = document_of(history)
        self._edits = list(history.table.edits)
        self._changes = [step for step in history.steps if step.change]
        # When each row starts and ends, and when each step is done, in seconds.
        self.starts, self.ends, done = self._timetable()
        self._edit_times = done.repeat([len(step.edits) for step in history.steps])
        begun = np.r_[0, done[:-1]]  # a layer must be there before what is drawn on it
        times = np.where([step.end > step.start for step in history.steps], begun, done)
        self._change_times = np.r_[0, times[1:][[bool(step.change) for step in history.steps[1:]]]]
        self.duration, self._done = float(done[-1]), done
        self._at = len(self.ends), len(self._edits), len(self._changes)
        self._draft_box: Bounds | None = None

    def seek(self, seconds: float) -> tuple[Draft | None, list[Bounds | None]]:
        """Move `document` to this time. Gives the half-made stroke and the boxes where it changed, for `show_draft`."""
        history, table, seconds = self._history, self._history.table, max(seconds, 0)
        old_rows, old_edits, old_changes = self._at
        rows, edits, changes = (
            int(each.searchsorted(seconds, "right")) for each in (self.ends, self._edit_times, self._change_times)
        )
        if (rows, edits) > (old_rows, old_edits):
            history.note_change(table.forward(old_rows, rows, self._edits[old_edits:edits])[0])
        elif (rows, edits) < (old_rows, old_edits):
            history.note_change(table.backward(rows, old_rows, old_edits - edits))
        forth = [step.change for step in self._changes[old_changes:changes]]
        for change in forth + [step.way_back for step in reversed(self._changes[changes:old_changes])]:
            assert change
            history.set_layout(changed_layout(history.layout, change))
        self._at, before = (rows, edits, changes), self._draft_box
        draft, self._draft_box = self._half_made(rows, seconds)
        return draft, [before, self._draft_box]

    def moment_of(self, other: "Replay", seconds: float) -> float:
        """Give the time at which this replay is as far as another is at `seconds`.

        The two keep the pace of the same work.
        """
        (own_clock, own), (clock, done) = self._clock(), other._clock()
        if not (len(own) and len(done)):
            return seconds * self.duration / (other.duration or 1)
        before = min(own_clock[0], clock[0]) - 1
        moment = np.interp(seconds, np.r_[0, done], np.r_[before, clock])
        return float(np.interp(moment, np.r_[before, own_clock], np.r_[0, own]))

    def _clock(self) -> tuple[Array, Array]:
        """Of the steps whose time of day is known: that, and when they are done here."""
        times = np.array([step.time or np.nan for step in self._history.steps])
        return np.maximum.accumulate(times[times > 0]), self._done[times > 0]

    def boxes_as_drawn(self) -> Array:
        """Give each row's (left, top, right, bottom) before any edit; inside out if it has no points. It seeks to 0."""
        self.seek(0)
        return self._history.table.summaries[: len(self.ends), : BOTTOM + 1].copy()

    def _half_made(self, row: int, seconds: float) -> tuple[Draft | None, Bounds | None]:
        records = self._history.table.records
        if row == len(self.ends) or seconds <= self.starts[row] or kinds_of(records[row]) != STROKE:
            return None, None
        item, (look,) = item_at(self._history, row), self._history.table.looks_of(np.array([row]))
        assert isinstance(look, Pen) and item.widths is not None
        elapsed, whole = seconds - self.starts[row], self.ends[row] - self.starts[row]
        times = np.linspace(0, whole, len(item.points)) if item.times is None else item.times
        if not (count := int(times.searchsorted(elapsed, "right"))):
            return None, None
        opacities = np.ones(len(times)) if item.opacities is None else item.opacities
        table = np.c_[item.points, item.widths, opacities, times][: count + 1]
        if count < len(table):  # its tip lies between two samples
            last, following = table[-2:]
            table[-1] = last + (following - last) * ((elapsed - last[-1]) / (following[-1] - last[-1]))
        points, widths, shares = table[:, :2], table[:, 2], None if item.opacities is None else table[:, 3].clip(0, 1)
        add = partial(
            add_stroke,
            points=points,
            widths=widths,
            color=item.color,
            erase=bool(item.erase),
            pen=look,
            opacities=shares,
        )
        return Draft({int(records["layer"][row]): lambda picture, _: add(picture)}), box_around(points, widths, widths)

    def _timetable(self) -> tuple[Array, Array, Array]:
        steps, columns = self._history.steps, self._history.table.columns
        stops = np.array([step.end for step in steps])
        records, owners = columns.records[: stops[-1]], stops.searchsorted(np.arange(stops[-1]), "right")
        # What replaces an item, or comes with an edit, as a moved copy does, is there at once.
        ids, has_edits = records["id"].astype(np.int64), np.array([bool(step.edits) for step in steps])
        is_drawn = (ids > np.maximum.accumulate(np.r_[-1, ids])[:-1]) & ~has_edits[owners]
        is_drawn &= columns.marks[: len(ids)] != DISCARDED
        is_timed = is_drawn & (records["flags"] & HAS_TIMES != 0) & (records["count"] > 0)
        draws = np.bincount(owners, is_drawn, len(steps)) > 0
        even = min(_EVEN_PACE, _LONGEST_EVEN / max(int((is_drawn & ~is_timed).sum() + (~draws).sum()), 1))
        lengths = is_drawn * even
        lengths[is_timed] = columns.extras[columns.extra_starts[1 : len(ids) + 1][is_timed] - 1]
        clock = np.array([np.nan if step.time is None else step.time for step in steps])
        idle = np.diff(clock, prepend=np.nan) - np.bincount(owners, lengths, len(steps))
        pauses = np.maximum(np.nan_to_num(idle).clip(0, _LONGEST_PAUSE), even * ~draws)
        pauses[0] = 0
        waited, drawing = pauses.cumsum(), np.r_[0, lengths.cumsum()]
        return drawing[:-1] + waited[owners], drawing[1:] + waited[owners], drawing[stops] + waited
