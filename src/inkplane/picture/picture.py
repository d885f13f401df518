"""The picture: an ordered list of things to draw."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from inkplane.picture.arguments import Bounds, coordinates, fraction
from inkplane.picture.color import Colors
from inkplane.picture.items import ERASER, INK, ItemList
from inkplane.picture.strokes import Strokes, check_stroke, check_strokes, ink_bounds
from inkplane.picture.view import View


@runtime_checkable
class Drawable(Protocol):
    """Anything that can describe itself as part of a picture."""

    def add_to(self, picture: "Picture", view: View, size: tuple[int, int]) -> None:
        """Add items, in canvas units, to `picture`, which will be seen through `view` at `size`."""


class Picture:
    """Things to draw, bottom first, in canvas units.

    Each style argument is one value or one per item. Calls copy what they are given, and a call
    that raises leaves the picture as it was.
    """

    def __init__(self) -> None:
        self._items = ItemList()

    def stroke(self, points: ArrayLike, *, width: ArrayLike = 2, color: Colors = "black", erase: bool = False) -> None:
        """Add one stroke through `points`, shape (P, 2). `width` may be one per point; NaN is a gap."""
        self._add(check_stroke(points, width, color, erase))

    def strokes(
        self,
        points: ArrayLike,
        offsets: ArrayLike | None = None,
        *,
        width: ArrayLike = 2,
        color: Colors = "black",
        erase: ArrayLike = False,
    ) -> None:
        """Add many strokes: `points` is (S, K, 2), or (P, 2) with `offsets` (S + 1,) running from 0 to P."""
        self._add(check_strokes(points, offsets, width, color, erase))

    def lines(self, starts: ArrayLike, ends: ArrayLike, *, width: ArrayLike = 1, color: Colors = "black") -> None:
        """Add a straight, round-capped line from each of `starts` to each of `ends`, both (N, 2)."""
        first, last = coordinates(starts, "starts", "N"), coordinates(ends, "ends", "N")
        if first.shape != last.shape:
            raise ValueError(f"starts and ends must have the same shape, not {first.shape} and {last.shape}")
        points = np.empty((len(first), 2, 2))
        points[:, 0], points[:, 1] = first, last
        if np.isnan(points).any():  # a line with one end missing is no line, not a dot
            points[np.isnan(points).any(axis=(1, 2))] = np.nan
        self._add(check_strokes(points, None, width, color, False))

    def discs(self, centers: ArrayLike, *, radius: ArrayLike = 1, color: Colors = "black") -> None:
        """Add a filled circle at each of `centers`, shape (N, 2)."""
        points = coordinates(centers, "centers", "N")[:, None]
        self._add(check_strokes(points, None, radius, color, False, "radius"), radius_per_size=1)

    @contextmanager
    def layer(self, opacity: float = 1) -> Iterator[None]:
        """Group what the `with` block adds: it fades as one, and its erasers reach nothing outside it."""
        self._items.open_layer(fraction(opacity, "opacity"))
        try:
            yield
        finally:
            self._items.close_layer()

    @property
    def bounds(self) -> Bounds | None:
        """(left, top, right, bottom) of the ink with its width, erasers left out; None when there is none."""
        with self._items.reading() as items:
            return ink_bounds(items.points, items.radii, items.offsets, items.kinds != ERASER)

    def clear(self) -> None:
        """Remove everything, keeping the memory for the next frame."""
        self._items.clear()

    def add_to(self, picture: "Picture", view: View, size: tuple[int, int]) -> None:
        """Copy this picture's items into `picture`."""
        with self._items.reading() as items:
            picture._items.extend(items)

    def _add(self, strokes: Strokes, radius_per_size: float = 0.5) -> None:
        kinds = np.where(strokes.erase, np.uint8(ERASER), np.uint8(INK))
        self._items.append(strokes.points, strokes.widths, radius_per_size, strokes.offsets, strokes.colors, kinds)
