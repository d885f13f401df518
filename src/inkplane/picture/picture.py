"""The picture: an ordered list of things to draw."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol, runtime_checkable

from numpy.typing import ArrayLike

from inkplane.files import PathLike
from inkplane.picture.arguments import Bounds, finite, fraction, number
from inkplane.picture.batch import disc_strokes, line_strokes, many_strokes, one_stroke
from inkplane.picture.builder import Builder
from inkplane.picture.color import Color, Colors, one_color
from inkplane.picture.items import FILL, NEAREST, SMOOTH, STROKE
from inkplane.picture.sprites import Sprites, sprite_bounds
from inkplane.picture.strokes import ink_bounds, union
from inkplane.picture.style import ERASER, Style
from inkplane.picture.textured import HasTexture, texture_of, unit_of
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
        self._builder = Builder()

    def stroke(self, points: ArrayLike, *, width: ArrayLike = 2, color: Colors = "black", erase: bool = False) -> None:
        """Add one stroke through `points`, shape (P, 2). `width` may be one per point; NaN is a gap."""
        self._builder.strokes(one_stroke(points, width, color, erase))

    def strokes(
        self,
        points: ArrayLike,
        offsets: ArrayLike | None = None,
        *,
        width: ArrayLike = 2,
        color: Colors = "black",
        erase: ArrayLike = False,
    ) -> None:
        """Add many strokes: `points` is (S, K, 2), a list of paths, or (P, 2) with `offsets` (S + 1,) from 0 to P."""
        self._builder.strokes(many_strokes(points, offsets, width, color, erase))

    def lines(self, starts: ArrayLike, ends: ArrayLike, *, width: ArrayLike = 1, color: Colors = "black") -> None:
        """Add a straight, round-capped line from each of `starts` to each of `ends`, both (N, 2)."""
        self._builder.strokes(line_strokes(starts, ends, width, color))

    def discs(self, centers: ArrayLike, *, radius: ArrayLike = 1, color: Colors = "black") -> None:
        """Add a filled circle at each of `centers`, shape (N, 2)."""
        self._builder.strokes(disc_strokes(centers, radius, color), radius_per_width=1)

    def polygon(self, points: ArrayLike, *, color: Colors = "black", rule: str = "nonzero") -> None:
        """Fill the outline through `points`, shape (P, 2), by the rule "nonzero" or "evenodd". NaN starts a ring."""
        self._builder.fills(one_stroke(points, 0, color, False), _fill_style(rule))

    def polygons(
        self, points: ArrayLike, offsets: ArrayLike | None = None, *, color: Colors = "black", rule: str = "nonzero"
    ) -> None:
        """Fill many outlines, given as for `strokes`."""
        self._builder.fills(many_strokes(points, offsets, 0, color, False), _fill_style(rule))

    def sprites(
        self,
        image: HasTexture,
        positions: ArrayLike,
        *,
        angle: ArrayLike = 0,
        scale: ArrayLike = 1,
        opacity: ArrayLike = 1,
        smooth: bool = True,
    ) -> None:
        """Add an `Image`, or a `Surface` as it is now, centred on each of `positions`, shape (N, 2).

        `scale` may also be (N, 2) or (1, 2), and mirrors where it is negative.
        """
        texture, sampling = texture_of(image), SMOOTH if smooth else NEAREST
        self._builder.sprites(Sprites(texture, positions, angle, scale, opacity, sampling, unit=unit_of(image)))

    def text(
        self,
        text: str,
        position: ArrayLike,
        *,
        size: float = 16,
        color: Color = "black",
        font: PathLike | None = None,
        align: str = "left",
    ) -> None:
        """Add text whose first baseline starts at `position`. `size` is the em; `font` is a font file.

        With `align` "center" or "right", each line has its middle or its end there instead.
        """
        from inkplane.picture.text import ALIGNS, default_font, laid_out  # Pillow's fonts are slow to import

        if not isinstance(text, str):
            raise TypeError(f"text must be a str, not {type(text).__name__}")
        (x, y), tint = finite(position, "position", 2), one_color(color)
        if not 0 <= number(size, "size") < 1e200:
            raise ValueError(f"size must be from 0 to 1e200, not {size!r}")
        if align not in list(ALIGNS):
            raise ValueError(f"align must be 'left', 'center' or 'right', not {align!r:.60}")
        file = default_font(text) if font is None else os.fspath(font)
        for piece, dx, dy in laid_out(text, float(size), file, ALIGNS[align]):
            self._builder.sprites(Sprites(piece, [(x + dx, y + dy)], 0, piece.unit, tint[3], SMOOTH, tint))

    @contextmanager
    def layer(self, opacity: float = 1) -> Iterator[None]:
        """Group what the `with` block adds: it fades as one, and its erasers reach nothing outside it."""
        self._builder.open_layer(fraction(opacity, "opacity"))
        try:
            yield
        finally:
            self._builder.close_layer()

    @property
    def bounds(self) -> Bounds | None:
        """(left, top, right, bottom) of the ink with its width, erasers left out; None when there is none."""
        with self._builder.reading() as (items, *_):
            inked = ((items.shapes == STROKE) & (items.styles != ERASER)) | (items.shapes == FILL)
            return union([ink_bounds(items.points, items.radii, items.offsets, inked), sprite_bounds(items)])

    def clear(self) -> None:
        """Remove everything, keeping the memory for the next frame."""
        self._builder.clear()

    def add_to(self, picture: "Picture", view: View, size: tuple[int, int]) -> None:
        """Copy this picture's items into `picture`."""
        with self._builder.reading() as contents:
            picture._builder.extend(contents)


def builder_of(picture: Picture) -> Builder:
    """For the package's own front ends and renderers."""
    return picture._builder


def _fill_style(rule: str) -> Style:
    if not isinstance(rule, str) or rule not in ("nonzero", "evenodd"):
        raise ValueError(f"rule must be 'nonzero' or 'evenodd', not {rule!r:.60}")
    return Style(evenodd=rule == "evenodd")
