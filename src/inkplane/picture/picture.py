"""The picture: an ordered list of things to draw."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from inkplane.files import PathLike
from inkplane.picture.arguments import Bounds, coordinates, finite, flag, fraction, number, numbers, one_box, one_point
from inkplane.picture.batch import disc_strokes, line_strokes, many_strokes, one_stroke
from inkplane.picture.builder import Builder
from inkplane.picture.color import Color, Colors, one_color
from inkplane.picture.copies import Copies
from inkplane.picture.fills import closed_rings
from inkplane.picture.items import FILL, NEAREST, SMOOTH, STROKE
from inkplane.picture.sprites import Sprites, sprite_bounds
from inkplane.picture.strokes import union
from inkplane.picture.style import EVENODD, PLAIN, Style
from inkplane.picture.texture import new_serial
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
        if erase is False and self._builder.pending.path(STROKE, points, width, color):
            return
        self._builder.strokes(one_stroke(points, width, color, flag(erase, "erase")))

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
        if erase is False and offsets is None and self._builder.pending.path(STROKE, _only(points), width, color):
            return
        self._builder.strokes(many_strokes(points, offsets, width, color, erase))

    def line(self, start: ArrayLike, end: ArrayLike, *, width: float = 1, color: Color = "black") -> None:
        """Add one straight line."""
        if not self._builder.pending.line(start, end, width, color):
            self._builder.strokes(line_strokes(one_point(start, "start"), one_point(end, "end"), width, color))

    def lines(self, starts: ArrayLike, ends: ArrayLike, *, width: ArrayLike = 1, color: Colors = "black") -> None:
        """Add a straight, round-capped line from each of `starts` to each of `ends`, both (N, 2)."""
        if not self._builder.pending.line(_only(starts), _only(ends), width, color):
            self._builder.strokes(line_strokes(starts, ends, width, color))

    def disc(self, center: ArrayLike, *, radius: float = 1, color: Color = "black") -> None:
        """Add one filled circle."""
        if not self._builder.pending.disc(center, radius, color):
            self.discs(one_point(center, "center"), radius=radius, color=color)

    def discs(self, centers: ArrayLike, *, radius: ArrayLike = 1, color: Colors = "black") -> None:
        """Add a filled circle at each of `centers`, shape (N, 2)."""
        if not self._builder.pending.disc(_only(centers), radius, color):
            self._builder.strokes(disc_strokes(centers, radius, color), radius_per_width=1)

    def rect(self, box: ArrayLike, *, color: Color = "black", radius: float = 0) -> None:
        """Fill one box: (left, top, right, bottom). `radius` rounds its corners."""
        if not (type(radius) is int and not radius and self._builder.pending.rect(box, color)):
            self._builder.rects(one_box(box, "box"), color, radius, Style())

    def rects(
        self, boxes: ArrayLike, *, color: Colors = "black", radius: ArrayLike = 0, seamless: bool = False
    ) -> None:
        """Fill each of `boxes`, shape (N, 4). For `seamless`, see `polygons`."""
        if not (
            type(radius) is int and not radius and seamless is False and self._builder.pending.rect(_only(boxes), color)
        ):
            self._builder.rects(boxes, color, radius, _fill_style("nonzero", seamless))

    def polygon(self, points: ArrayLike, *, color: Colors = "black", rule: str = "nonzero") -> None:
        """Fill the outline through `points`, shape (P, 2), by the rule "nonzero" or "evenodd". NaN starts a ring."""
        style = _fill_style(rule, False)
        if not self._builder.pending.path(FILL, points, 0, color, EVENODD if style.evenodd else PLAIN):
            self._builder.fills(one_stroke(points, 0, color, False), style)

    def polygons(
        self,
        points: ArrayLike,
        offsets: ArrayLike | None = None,
        *,
        color: Colors = "black",
        rule: str = "nonzero",
        seamless: bool = False,
    ) -> None:
        """Fill many outlines, given as for `strokes`.

        `seamless` says that they do not overlap. Their coverages then add, so nothing shows between neighbours.
        """
        style = _fill_style(rule, seamless)
        number = EVENODD if style.evenodd else PLAIN
        if offsets is not None or not self._builder.pending.path(FILL, _only(points), 0, color, number):
            self._builder.fills(many_strokes(points, offsets, 0, color, False), style)

    def shapes(
        self,
        outline: ArrayLike,
        positions: ArrayLike,
        *,
        scale: ArrayLike = 1,
        angle: ArrayLike = 0,
        color: Colors = "black",
        edge: Colors | None = None,
        edge_width: ArrayLike = 1,
    ) -> None:
        """Fill a copy of `outline`, shape (P, 2), with its origin at each of `positions`, shape (N, 2).

        `edge` is the color of a stroke around each, drawn right after its fill.
        """
        rings = closed_rings(coordinates(outline, "outline", "P"))
        copies = Copies(rings, np.zeros(len(rings)), positions, scale, angle, color, edge, edge_width)
        self._builder.copies(copies, Style())

    def sprite(
        self,
        image: HasTexture,
        position: ArrayLike,
        *,
        angle: float = 0,
        scale: ArrayLike = 1,
        opacity: float = 1,
        smooth: bool = True,
        source: ArrayLike | None = None,
    ) -> None:
        """Add one image. `scale` may be (x, y)."""
        if not self._builder.pending.sprite(image, position, angle, scale, opacity, smooth, source):
            scales = numbers(scale, "scale")
            scales = scales[None] if scales.shape == (2,) else scales
            self._builder.sprites(
                _sprites(image, one_point(position, "position"), angle, scales, opacity, smooth, source)
            )

    def sprites(
        self,
        image: HasTexture,
        positions: ArrayLike,
        *,
        angle: ArrayLike = 0,
        scale: ArrayLike = 1,
        opacity: ArrayLike = 1,
        smooth: bool = True,
        source: ArrayLike | None = None,
    ) -> None:
        """Add an `Image`, or a `Surface` as it is now, centred on each of `positions`, shape (N, 2).

        `scale` may also be (N, 2) or (1, 2), and mirrors where it is negative. `source` is the part
        of the image to show: a box in its pixels, or (N, 4).
        """
        position = None if isinstance(scale, tuple) else _only(positions)
        if not self._builder.pending.sprite(image, position, angle, scale, opacity, smooth, source):
            self._builder.sprites(_sprites(image, positions, angle, scale, opacity, smooth, source))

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
        if not isinstance(align, str) or align not in ALIGNS:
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
        from inkplane.picture.lowering.keeping import ink_bounds

        with self._builder.reading() as contents:
            return union([ink_bounds(contents), sprite_bounds(contents.items)])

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


def _only(values: Any) -> Any:
    """The one item of a list, a tuple or an array; otherwise None."""
    kind = type(values)
    return (
        values[0]
        if (kind is list or kind is tuple or (kind is np.ndarray and values.ndim)) and len(values) == 1
        else None
    )


def _fill_style(rule: str, seamless: bool) -> Style:
    if not isinstance(rule, str) or rule not in ("nonzero", "evenodd"):
        raise ValueError(f"rule must be 'nonzero' or 'evenodd', not {rule!r:.60}")
    return Style(evenodd=rule == "evenodd", seam=new_serial() if flag(seamless, "seamless") else 0)


def _sprites(
    image: HasTexture,
    positions: ArrayLike,
    angle: ArrayLike,
    scale: ArrayLike,
    opacity: ArrayLike,
    smooth: bool,
    cells: ArrayLike | None,
) -> Sprites:
    sampling = SMOOTH if flag(smooth, "smooth") else NEAREST
    return Sprites(texture_of(image), positions, angle, scale, opacity, sampling, (1, 1, 1, 1), unit_of(image), cells)
