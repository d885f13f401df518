"""Gradients."""

import functools
import math
import struct
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array, finite, one_place, positive
from inkplane.inputs.color import Colors, any_colors, rgba_of
from inkplane.items.columns import GRADIENT_FIELDS, STOP_FIELDS
from inkplane.picture.pattern import Pattern

MOST_STOPS = 4096
_NAMES, _SPELLINGS = frozenset({str}), frozenset({str, tuple, list, np.ndarray})
_pack_row, _pack_stop = (struct.Struct(f"{fields}d").pack for fields in (GRADIENT_FIELDS, STOP_FIELDS))


class Gradient:
    """Colors that change across the canvas. Make one with `linear` or `radial`, and give it as a `color`.

    It never changes. Beyond its ends it holds its end colors.
    """

    __slots__ = "_extent", "_packed"
    _packed: bytes  # its row of `Items.gradients`, with no FIRST_STOP yet, and then its stops
    _extent: float  # of its origin

    def __init__(self) -> None:
        raise TypeError("make a gradient with ip.Gradient.linear or ip.Gradient.radial")

    @classmethod
    def linear(cls, start: ArrayLike, end: ArrayLike, colors: Colors, stops: ArrayLike | None = None) -> "Gradient":
        """Make a gradient from the first of `colors` at `start` to the last at `end`.

        `stops`, from 0 to 1, places each.
        """
        (x, y), (to_x, to_y) = one_place(start, "start"), one_place(end, "end")
        length = math.hypot(to_x - x, to_y - y)
        if not 1e-200 < length < math.inf:
            raise ValueError("start and end must be apart")
        along, down = (to_x - x) / length / length, (to_y - y) / length / length
        return cls._make(False, (x, y, along, -down, down, along), colors, stops)

    @classmethod
    def radial(cls, center: ArrayLike, radius: float, colors: Colors, stops: ArrayLike | None = None) -> "Gradient":
        """Make a gradient from the first of `colors` at `center` to the last at `radius` from it.

        `stops`, from 0 to 1, places each.
        """
        per_unit = 1 / max(positive(radius, "radius"), 1e-200)
        return cls._make(True, (*one_place(center, "center"), per_unit, 0, 0, per_unit), colors, stops)

    @classmethod
    def _make(cls, radial: bool, mapping: tuple[float, ...], colors: Colors, stops: ArrayLike | None) -> "Gradient":
        is_named = stops is None and type(colors) in (list, tuple) and _NAMES.issuperset(map(type, colors))  # type: ignore[arg-type]
        ramp = _named_stops(tuple(colors)) if is_named else _packed_stops(colors, stops)  # type: ignore[arg-type]
        gradient = object.__new__(cls)
        gradient._packed = _pack_row(radial, len(ramp) // (8 * STOP_FIELDS), 0, *mapping) + ramp
        gradient._extent = abs(mapping[0]) + abs(mapping[1])
        return gradient


def _packed_stops(colors: Any, stops: Any = None) -> bytes:
    is_listed = type(colors) in (list, tuple) and _SPELLINGS.issuperset(map(type, colors))
    given = colors if is_listed else any_colors(colors, "colors").tolist()
    if not 2 <= (count := len(given)) <= MOST_STOPS:
        raise ValueError(f"colors must be 2 to {MOST_STOPS} colors, not {count}")
    places = _places(stops, count)
    return b"".join([_pack_stop(place, *rgba_of(color, "colors")) for place, color in zip(places, given, strict=True)])


_named_stops = functools.lru_cache(maxsize=256)(_packed_stops)  # a program places the same ramp many times


def _places(stops: Any, count: int) -> Sequence[float]:
    if stops is None:
        return (0.0, 1.0) if count == 2 else [each / (count - 1) for each in range(count)]
    with suppress(ValueError):
        places = list(finite(stops, "stops", count))
        if places[0] >= 0 and places[-1] <= 1 and places == sorted(places):
            return places
    raise ValueError(f"stops must be {count} numbers from 0 to 1 that never decrease, one for each color")


def packed(gradients: Sequence["Gradient | Pattern"]) -> tuple[Array, Array]:
    """Give their rows of `Items.gradients`, flat and with no FIRST_STOP yet, and their stops end to end."""
    rows = b"".join([each._packed[: 8 * GRADIENT_FIELDS] for each in gradients])
    stops = b"".join([each._packed[8 * GRADIENT_FIELDS :] for each in gradients])
    return np.frombuffer(rows), np.frombuffer(stops)
