"""Strokes. Their samples are their points and widths."""

from operator import length_hint
from typing import Any, NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array, numbers
from inkplane.inputs.color import Rgba
from inkplane.inputs.containers import entries_of
from inkplane.items.strokes import point_indices
from inkplane.items.style import Stroking, Style, style_of
from inkplane.picture.picture import Picture

_SHORTEST_PERIOD, _LONGEST_DASH = 1e-300, 1e199


class Pen(NamedTuple):
    """As in `Picture.stroke`."""

    softness: float = 0.0
    dash: tuple[float, ...] | None = None
    cap: str = "round"
    blend: str = "normal"

    @classmethod
    def parse(cls, softness: Any = 0, dash: Any = None, cap: Any = "round", blend: Any = "normal") -> "Pen":
        style = style_of({"softness": softness, "dash": dash, "cap": cap, "blend": blend}, Stroking)
        return cls(style.softness, style.dash or None, cap, blend)

    def posed(self, turn: complex, shift: complex) -> "Pen":
        if not self.dash or abs(turn) == 1:
            return self
        dash = tuple([min(length * abs(turn), _LONGEST_DASH) for length in self.dash])
        return self._replace(dash=dash if sum(dash) > _SHORTEST_PERIOD else None)

    def assets(self) -> tuple[str, ...]:
        return ()

    def style(self) -> Style:
        return style_of(self._asdict(), Stroking)


def add_stroke(
    picture: Picture, points: Array, widths: Array, color: Rgba, erase: bool, pen: Pen, opacities: Array | None
) -> None:
    """Add a stroke that is in no document yet, with the pixels that it will have there."""
    colors = np.array(color, np.float32)
    if opacities is not None and len(points):
        colors = np.tile(colors, (len(points), 1))
        colors[:, 3] *= opacities.astype(np.float32)
    style = pen._replace(blend="normal" if erase else pen.blend)._asdict() if pen != Pen() else {}
    even = pen.cap != "round" and len(widths)
    picture.stroke(
        points, width=(widths.max() if even else widths).astype(np.float32), color=colors, erase=erase, **style
    )


def extras_of(opacities: Any, times: Any, offsets: Array) -> Array:
    """Give the extras of strokes with these offsets, from a caller's arguments, of which one may be None."""
    lengths, columns = np.diff(offsets), []
    if opacities is not None:
        columns.append(_one_for_each_point(opacities, "opacities", int(offsets[-1])))
        if not ((columns[0] >= 0) & (columns[0] <= 1)).all():
            raise ValueError("opacities must be from 0 to 1")
    if times is not None:
        columns.append(own := _one_for_each_point(times, "times", int(offsets[-1])))
        before = np.r_[0, own]
        before[offsets] = 0
        if not ((before[:-1] <= own) & (own < np.inf)).all():
            raise ValueError("times must be seconds from the stroke's start, and never fall")
    extras = np.empty(len(columns) * offsets[-1], np.float32)
    for index, column in enumerate(columns):
        extras[point_indices(len(columns) * offsets[:-1] + index * lengths, lengths)] = column
    return extras


def _one_for_each_point(values: Any, name: str, count: int) -> Array:
    entries = entries_of(values)
    is_ragged = entries and len(set(map(length_hint, entries))) > 1
    array = (
        np.concatenate([numbers(each, name).ravel() for each in entries or ()]) if is_ragged else numbers(values, name)
    )
    if array.size != count:
        raise ValueError(f"{name} must have one number for each of the {count} points, not {array.size}")
    with np.errstate(over="ignore"):
        return array.astype(np.float32).ravel()
