"""Gradients."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array, finite, numbers, positive
from inkplane.inputs.color import Colors, any_colors

MOST_STOPS = 4096


class Gradient:
    """Colors that change across the canvas. Make one with `linear` or `radial`, and give it as a `color`.

    It never changes. Beyond its ends it holds its end colors.
    """

    __slots__ = "_row", "_stops"
    _row: bytes
    _stops: bytes

    def __init__(self) -> None:
        raise TypeError("make a gradient with ip.Gradient.linear or ip.Gradient.radial")

    @classmethod
    def linear(cls, start: ArrayLike, end: ArrayLike, colors: Colors, stops: ArrayLike | None = None) -> "Gradient":
        """From the first color at `start` to the last at `end`. `stops`, from 0 to 1, places each."""
        (x, y), (to_x, to_y) = finite(start, "start", 2), finite(end, "end", 2)
        length = math.hypot(to_x - x, to_y - y)
        if not 1e-200 < length < math.inf:
            raise ValueError("start and end must be apart")
        along, down = (to_x - x) / length / length, (to_y - y) / length / length
        return cls._make(False, (x, y, along, -down, down, along), colors, stops)

    @classmethod
    def radial(cls, center: ArrayLike, radius: float, colors: Colors, stops: ArrayLike | None = None) -> "Gradient":
        """From the first color at `center` to the last at `radius` from it."""
        per_unit = 1 / max(positive(radius, "radius"), 1e-200)
        return cls._make(True, (*finite(center, "center", 2), per_unit, 0, 0, per_unit), colors, stops)

    @classmethod
    def _make(cls, radial: bool, mapping: tuple[float, ...], colors: Colors, stops: ArrayLike | None) -> "Gradient":
        rgba = any_colors(colors, "colors")
        if not 2 <= len(rgba) <= MOST_STOPS:
            raise ValueError(f"colors must be 2 to {MOST_STOPS} colors, not {len(rgba)}")
        places = np.linspace(0, 1, len(rgba)) if stops is None else numbers(stops, "stops")
        if places.shape != (len(rgba),) or not (
            places[0] >= 0 and places[-1] <= 1 and (places[1:] >= places[:-1]).all()
        ):
            raise ValueError(f"stops must be {len(rgba)} numbers from 0 to 1 that never decrease, one for each color")
        gradient = object.__new__(cls)
        gradient._row = np.array([radial, len(rgba), 0, *mapping], np.float64).tobytes()
        gradient._stops = np.c_[places, rgba].astype(np.float64).tobytes()
        return gradient


def packed(gradients: Sequence[Gradient]) -> tuple[Array, Array]:
    """Their rows of `Items.gradients`, flat and with no FIRST_STOP yet, and their stops end to end."""
    rows, stops = b"".join([each._row for each in gradients]), b"".join([each._stops for each in gradients])
    return np.frombuffer(rows), np.frombuffer(stops)
