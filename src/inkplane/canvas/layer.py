"""A layer of a document."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from inkplane.canvas.history import History
from inkplane.canvas.records import MAX_NAME, MAX_SAMPLES, LayerState, points_of
from inkplane.picture.arguments import Array, flag, fraction
from inkplane.picture.batch import Batch, many_strokes, one_stroke
from inkplane.picture.color import Colors


def check_name(name: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f"name must be a str, not {type(name).__name__}")
    if len(name) > MAX_NAME:
        raise ValueError(f"name must be at most {MAX_NAME} characters")
    return name


class Layer:
    """Strokes, oldest first. An eraser among them hides only the earlier strokes of this layer.

    Once removed it cannot be used, until undo brings it back.
    """

    def __init__(self, history: History, id: int, document: object) -> None:
        self._history, self._id = history, id
        self._document = document  # stays open while any of its layers is in use

    @property
    def name(self) -> str:
        return self._state().name

    @name.setter
    def name(self, value: str) -> None:
        self._change(name=check_name(value))

    @property
    def visible(self) -> bool:
        return self._state().visible

    @visible.setter
    def visible(self, value: bool) -> None:
        self._change(visible=bool(value))

    @property
    def opacity(self) -> float:
        return self._state().opacity

    @opacity.setter
    def opacity(self, value: float) -> None:
        self._change(opacity=fraction(value, "opacity"))

    @property
    def ids(self) -> Array:
        """The ids of the strokes, bottom first."""
        with self._history.lock:
            table = self._history.table
            return table.records["id"][table.present([self._state().id])].astype(np.int64)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        names = [repr(layer.name) for layer in self._history.layout.layers if layer.id == self._id]
        return f"<Layer {names[0] if names else '(removed)'}>"

    def stroke(self, points: ArrayLike, *, width: ArrayLike = 2, color: Colors = "black", erase: bool = False) -> int:
        """Add a stroke, as `Picture.stroke` does, and give its id."""
        return int(self._add(one_stroke(points, width, color, flag(erase, "erase")))[0])

    def strokes(
        self,
        points: ArrayLike,
        offsets: ArrayLike | None = None,
        *,
        width: ArrayLike = 2,
        color: Colors = "black",
        erase: ArrayLike = False,
    ) -> Array:
        """Add strokes, as `Picture.strokes` does, and give their ids."""
        return self._add(many_strokes(points, offsets, width, color, erase))

    def _state(self) -> LayerState:
        for state in self._history.layout.layers:
            if state.id == self._id:
                return state
        raise ValueError("the layer has been removed from its document")

    def _change(self, **changes: Any) -> None:
        history = self._history
        with history.editing():
            changed = self._state()._replace(**changes)
            layers = tuple(changed if layer.id == self._id else layer for layer in history.layout.layers)
            history.set_layout(history.layout._replace(layers=layers))

    def _add(self, batch: Batch) -> Array:
        history, count = self._history, batch.stroke_count
        with history.editing():
            records, samples = history.table.spare(count, batch.point_count)
            offsets, erase = np.zeros(count + 1, np.int64), np.empty(count, bool)
            batch.copy_to(points_of(samples), samples["width"], offsets, records["color"], erase)
            lengths = np.diff(offsets)
            if lengths.max(initial=0) > MAX_SAMPLES:
                raise ValueError(f"points: a stroke in a document has at most {MAX_SAMPLES:,}")
            records["layer"], records["count"], records["flags"] = self._state().id, lengths, erase
            taken = history.take_ids(count)
            ids = records["id"] = np.arange(taken.start, taken.stop, dtype=np.int64)
            history.add(records, samples)
            return ids


def id_of(layer: Layer) -> int:
    """The number by which its document's history knows it, wherever it lies in the stack."""
    return layer._id
