"""Paint other than one color for each item: gradients, and colors for each point."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array, numbers
from inkplane.inputs.color import Colors, color_table, copy_colors
from inkplane.inputs.containers import entries_of
from inkplane.items.columns import FIRST_STOP, GRADIENT_FIELDS, PATTERN, RAMP, STOP_COUNT, STOP_FIELDS, Counts, Items
from inkplane.items.growable import count_into
from inkplane.items.style import FLAT, GRADIENT, TINTS
from inkplane.picture.gradient import Gradient, packed
from inkplane.picture.pattern import Pattern
from inkplane.picture.rows.batch import Batch
from inkplane.picture.rows.item_list import ItemList
from inkplane.records import changed

Ink = Colors | Gradient | Pattern | Sequence[Gradient | Pattern]  # what `color` may be

_NONE = np.empty(0)
_RAMPS = frozenset({Gradient, Pattern})
_WHITE = np.ones((1, 4), np.float32)


class Paint(NamedTuple):
    """The tints or gradients of some items. Items that have either are given white as their own color."""

    kind: int = FLAT
    tints: Array = _NONE  # RGB or RGBA, in a shape that spreads over the points
    gradients: Array = _NONE
    stops: Array = _NONE
    patterns: Sequence[Pattern] = ()  # among the gradients, in their order

    def counts(self, added: Counts) -> Counts:
        """Give the counts of the items being `added`, with the rows that this paint needs as well."""
        tints, gradients = added.points * (self.kind == TINTS), len(self.gradients) // GRADIENT_FIELDS
        return changed(added, tints=tints, gradients=gradients, numbers=len(self.stops))

    def write(self, rows: Items, items: ItemList, paints: Array, shape: tuple[int, ...] = ()) -> None:
        """Write the tints or gradients into spare `rows`, which `items` has given.

        `paints` is that column of the items that take this paint, and `shape` is the shape of their points.
        """
        old = items.counts
        if self.kind == TINTS:
            copy_colors(self.tints, rows.tints.reshape(*shape, 4), "color")
            np.add(rows.offsets[:-1], old.tints - old.points, out=paints, casting="unsafe")
        elif self.kind == GRADIENT:
            rows.gradients[:], rows.numbers[: len(self.stops)] = self.gradients.reshape(-1, GRADIENT_FIELDS), self.stops
            lengths = rows.gradients[:, STOP_COUNT] * STOP_FIELDS
            rows.gradients[:, FIRST_STOP] = old.numbers + lengths.cumsum() - lengths
            sources = [items.source_index(each._source, each._smallest) for each in self.patterns]
            rows.gradients[rows.gradients[:, RAMP] == PATTERN, FIRST_STOP] = sources
            count_into(paints, old.gradients, len(rows.gradients) > 1)


def paint_of(color: Any, count: int) -> tuple[Array, Paint]:
    """Give a table of colors, as `color_table` gives, and any gradients, for so many items."""
    gradients = _gradients_in(color)
    if not gradients:
        return color_table(color, count), Paint()
    if len(gradients) not in (1, count):
        raise ValueError(f"color must be one gradient or {count}, one per item, not {len(gradients)}")
    return _WHITE, Paint(GRADIENT, _NONE, *packed(gradients), [each for each in gradients if type(each) is Pattern])


def painted(batch_in: Callable[[Any], Batch], color: Any, per_point: bool) -> tuple[Batch, Paint]:
    """Give `batch_in(color)`, where `color` may also be gradients, or if `per_point` one color for each point."""
    batch = batch_in(_WHITE)
    try:
        colors, paint = paint_of(color, batch.stroke_count)
    except ValueError:
        if not per_point or (tints := _tints(color, batch)) is None:
            raise
        return batch, Paint(TINTS, tints)
    return changed(batch, colors=colors), paint


def _gradients_in(color: Any) -> list[Gradient | Pattern]:
    if type(color) in _RAMPS:
        return [color]
    if not isinstance(color, list | tuple) or _RAMPS.isdisjoint(kinds := set(map(type, color))):
        return []
    if kinds - _RAMPS:
        raise ValueError("color must be gradients or patterns for all of a call's items, or for none")
    return list(color)


def _tints(color: Any, batch: Batch) -> Array | None:
    """None if it is not one color for each point either."""
    try:
        entries = entries_of(color)
        if entries and batch.offsets is not None and len(entries) == batch.stroke_count != batch.point_count:
            each_path = [color_table(own, len(own)) for own in entries]
            return np.concatenate(each_path) if list(map(len, each_path)) == np.diff(batch.offsets).tolist() else None
        if len(batch.shape) == 2 and not (entries and isinstance(entries[0], str)):
            array = numbers(color, "color")
            if array.ndim == 3 and array.shape[:2] in (batch.shape, (1, batch.shape[1])) and array.shape[2] in (3, 4):
                return array
    except (TypeError, ValueError):
        pass
    try:
        table = color_table(color, batch.point_count)
    except ValueError:
        return None
    return table.reshape(*batch.shape, table.shape[-1])
