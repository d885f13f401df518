"""The picture: an ordered list of things to draw.

A single call packs a command, and a bulk call writes rows. Arguments that are wrong or unusual go by the bulk call.
"""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any, Protocol, Unpack, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from inkplane.files import PathLike
from inkplane.images.still import png_of
from inkplane.images.texture import new_serial
from inkplane.images.textured import HasTexture, source_of, texture_of, unit_of
from inkplane.inputs.arguments import (
    PLAIN_NUMBERS,
    Bounds,
    choice,
    coordinates,
    finite,
    flag,
    fraction,
    number,
    numbers,
    one_box,
    one_or_each,
    one_point,
)
from inkplane.inputs.color import Color, Colors
from inkplane.inputs.geometries import geometries_in, outlines_of
from inkplane.items.columns import ABUTTING, CONTROL, NEAREST, SMOOTH
from inkplane.items.style import BY_EVENODD, Blending, Brushing, Sizing, Stroking, Style, style_of
from inkplane.items.transform import NO_OFFSET, affine_of
from inkplane.items.view import View
from inkplane.paths.path import Path, paths_in, rows_of_paths
from inkplane.picture.builder import Builder
from inkplane.picture.commands.blocks import LayerBlock, TransformBlock, clip_of, markers_of
from inkplane.picture.numbering import pick_in
from inkplane.picture.rows.batch import curve_strokes, disc_strokes, line_strokes, many_strokes, one_stroke
from inkplane.picture.rows.copies import Copies
from inkplane.picture.rows.edges import Edging
from inkplane.picture.rows.fills import outline_of
from inkplane.picture.rows.paint import Ink, painted
from inkplane.picture.rows.rings import closed_rings
from inkplane.picture.rows.sprites import Sprites
from inkplane.picture.shadow import Shadow
from inkplane.records import changed

if TYPE_CHECKING:
    from inkplane.text.font import Font

Paths = ArrayLike | Path | list[Path] | tuple[Path, ...]
_RULES = _NONZERO, _ = "nonzero", "evenodd"


@runtime_checkable
class Drawable(Protocol):
    """Anything that can describe itself as part of a picture."""

    def add_to(self, picture: "Picture", view: View, size: tuple[int, int]) -> None:
        """Add items, in canvas units, to `picture`, which will be seen through `view` at `size`."""


class Documentary:
    """The base of `Document`, by which other packages tell one without importing its code."""


class Picture:
    """Things to draw, bottom first, in canvas units.

    A width, size or color is one value or one per item. Calls copy what they are given, and a call
    that raises leaves the picture as it was. `style` is one value for the whole call:

    - every call takes `blend`: "normal", "add" or "multiply";
    - discs, ellipses, rects, polygons and shapes take `edge`, the color of a stroke `edge_width` wide around each;
    - all but polygons take `units`: "canvas", or "screen" for sizes that no zoom changes;
    - discs and strokes take `softness`, from 0 to 4;
    - strokes take `cap`, `join`, `miter_limit`, `dash`, `dash_offset` and `closed`, which mean what they do in SVG.
    """

    def __init__(self) -> None:
        self._builder = Builder()
        self._nest = self._builder.nest

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_nest"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _nest=state["_builder"].nest)

    def stroke(
        self,
        points: ArrayLike | Path,
        *,
        width: ArrayLike = 2,
        color: Ink = "black",
        erase: bool = False,
        **style: Unpack[Stroking],
    ) -> None:
        """Add one stroke through `points`, shape (P, 2), or along a path. NaN is a gap.

        `width` and `color` may be one per point.

        With `erase`, it removes what lies before it in its layer.
        """
        erase = erase is not False and flag(erase, "erase")
        if self._nest.calls.stroke(points, width, color, erase, style):
            return
        if isinstance(points, Path) or geometries_in(points) is not None:
            self.strokes(points, width=width, color=color, erase=erase, **style)
        else:
            batch = painted(lambda ink: one_stroke(points, width, ink, erase), color, per_point=True)
            self._builder.strokes(*batch, style_of(style, Stroking))

    def strokes(
        self,
        points: Paths,
        offsets: ArrayLike | None = None,
        *,
        width: ArrayLike = 2,
        color: Ink = "black",
        erase: ArrayLike = False,
        **style: Unpack[Stroking],
    ) -> None:
        """Add many strokes: `points` is (S, K, 2), a list of any lengths or of paths, or (P, 2) with `offsets`.

        It may also be geometries: shapely's, GeoJSON's dicts, or anything with `__geo_interface__`.

        `width` and `color` may be one per point, and `erase` says which strokes are erasers.
        """
        is_one = erase is False and offsets is None and type(width) in PLAIN_NUMBERS
        if is_one and self._nest.calls.stroke(_only(points), width, color, False, style):
            return
        places, marks, starts = _traced(points, offsets, filled=False)
        batch = painted(lambda ink: many_strokes(places, starts, width, ink, erase), color, per_point=marks is None)
        self._builder.strokes(*batch, style_of(style, Stroking), marks)

    def curves(
        self, controls: ArrayLike, *, width: ArrayLike = 2, color: Ink = "black", **style: Unpack[Stroking]
    ) -> None:
        """Add Bézier curves: `controls` is (N, 3, 2) for quadratic ones, or (N, 4, 2) for cubic ones."""
        batch, paint = painted(lambda ink: curve_strokes(controls, width, ink), color, per_point=False)
        marks = np.r_[0.0, [CONTROL] * (batch.shape[1] - 2), 0.0]
        self._builder.strokes(batch, paint, style_of(style, Stroking), marks)

    def line(
        self, start: ArrayLike, end: ArrayLike, *, width: float = 1, color: Ink = "black", **style: Unpack[Stroking]
    ) -> None:
        """Add one straight line from `start` to `end`."""
        if not self._nest.calls.line(start, end, width, color, style):
            self.lines(one_point(start, "start"), one_point(end, "end"), width=width, color=color, **style)

    def lines(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        *,
        width: ArrayLike = 1,
        color: Ink = "black",
        **style: Unpack[Stroking],
    ) -> None:
        """Add a straight line from each of `starts` to each of `ends`, both (N, 2)."""
        if self._nest.calls.line(_only(starts), _only(ends), width, color, style):
            return
        batch = painted(lambda ink: line_strokes(starts, ends, width, ink), color, per_point=True)
        self._builder.strokes(*batch, style_of(style, Stroking))

    def disc(
        self,
        center: ArrayLike,
        *,
        radius: float = 1,
        color: Ink = "black",
        edge: Color | None = None,
        edge_width: float = 1,
        **style: Unpack[Brushing],
    ) -> None:
        """Add one filled circle of `radius` about `center`."""
        calls = self._nest.calls
        if not (
            calls.disc(center, radius, color, style)
            if edge is None
            else type(radius) in PLAIN_NUMBERS and calls.ellipse(center, radius, 0, color, style, (edge, edge_width))
        ):
            self.discs(
                one_point(center, "center"), radius=radius, color=color, edge=edge, edge_width=edge_width, **style
            )

    def discs(
        self,
        centers: ArrayLike,
        *,
        radius: ArrayLike = 1,
        color: Ink = "black",
        edge: Colors | None = None,
        edge_width: ArrayLike = 1,
        **style: Unpack[Brushing],
    ) -> None:
        """Add a filled circle of `radius` at each of `centers`, shape (N, 2)."""
        if edge is not None:
            if (own := style_of(style, Brushing)).softness:
                raise ValueError("softness cannot be given with an edge")
            radii = one_or_each(radius, "radius", len(coordinates(centers, "centers", "N"))).reshape(-1, 1)
            if not (np.isfinite(radii) & (radii >= 0)).all():
                raise ValueError("radius must be finite, and not negative")
            with self._builder.edging(Edging(edge, edge_width, own.screen)) as builder:
                builder.ellipses(centers, radii.repeat(2, axis=1), 0, color, own)
        elif not self._nest.calls.disc(_only(centers), radius, color, style):
            batch = painted(lambda ink: disc_strokes(centers, radius, ink), color, per_point=False)
            self._builder.strokes(*batch, style_of(style, Brushing))

    def ellipse(
        self,
        center: ArrayLike,
        radii: ArrayLike,
        *,
        angle: float = 0,
        color: Ink = "black",
        edge: Color | None = None,
        edge_width: float = 1,
        **style: Unpack[Sizing],
    ) -> None:
        """Fill one ellipse. `radii` is (x, y), and `angle` turns it clockwise about its `center`."""
        if not self._nest.calls.ellipse(
            center, radii, angle, color, style, None if edge is None else (edge, edge_width)
        ):
            looks: Any = {"angle": angle, "color": color, "edge": edge, "edge_width": edge_width}
            self.ellipses(one_point(center, "center"), radii, **looks, **style)

    def ellipses(
        self,
        centers: ArrayLike,
        radii: ArrayLike,
        *,
        angle: ArrayLike = 0,
        color: Ink = "black",
        edge: Colors | None = None,
        edge_width: ArrayLike = 1,
        **style: Unpack[Sizing],
    ) -> None:
        """Fill an ellipse at each of `centers`, shape (N, 2), turned clockwise by `angle`.

        `radii` is one (x, y), or (N, 2).
        """
        own = style_of(style, Sizing)
        with self._builder.edging(Edging(edge, edge_width, own.screen)) as builder:
            builder.ellipses(centers, radii, angle, color, own)

    def rect(
        self,
        box: ArrayLike,
        *,
        color: Ink = "black",
        radius: float = 0,
        edge: Color | None = None,
        edge_width: float = 1,
        **style: Unpack[Sizing],
    ) -> None:
        """Fill one box: (left, top, right, bottom). `radius` rounds its corners."""
        if not self._nest.calls.rect(box, radius, color, style, None if edge is None else (edge, edge_width)):
            self.rects(one_box(box, "box"), color=color, radius=radius, edge=edge, edge_width=edge_width, **style)

    def rects(
        self,
        boxes: ArrayLike,
        *,
        color: Ink = "black",
        radius: ArrayLike = 0,
        seamless: bool = False,
        edge: Colors | None = None,
        edge_width: ArrayLike = 1,
        **style: Unpack[Sizing],
    ) -> None:
        """Fill each of `boxes`, shape (N, 4), with corners rounded by `radius`. For `seamless`, see `polygons`."""
        if seamless is False and edge is None and self._nest.calls.rect(_only(boxes), radius, color, style, None):
            return
        own = _fill_style(style_of(style, Sizing), "nonzero", seamless)
        with self._builder.edging(Edging(edge, edge_width, own.screen)) as builder:
            builder.rects(boxes, color, radius, own)

    def polygon(
        self,
        points: ArrayLike | Path,
        *,
        color: Ink = "black",
        rule: str = "nonzero",
        edge: Color | None = None,
        edge_width: float = 1,
        **style: Unpack[Blending],
    ) -> None:
        """Fill a path, or the outline through `points`, (P, 2), where NaN starts a ring.

        `rule` is "nonzero" or "evenodd".
        """
        traits = 0 if rule is _NONZERO or choice(rule, "rule", _RULES) == _NONZERO else BY_EVENODD
        if self._nest.calls.polygon(points, color, traits, style, None if edge is None else (edge, edge_width)):
            return
        if isinstance(points, Path) or geometries_in(points) is not None:
            self.polygons(points, color=color, rule=rule, edge=edge, edge_width=edge_width, **style)
            return
        own = _fill_style(style_of(style, Blending), rule, False)
        with self._builder.edging(Edging(edge, edge_width)) as builder:
            builder.fills(*painted(lambda ink: one_stroke(points, 0, ink, False), color, per_point=False), own)

    def polygons(
        self,
        points: Paths,
        offsets: ArrayLike | None = None,
        *,
        color: Ink = "black",
        rule: str = "nonzero",
        seamless: bool = False,
        edge: Colors | None = None,
        edge_width: ArrayLike = 1,
        **style: Unpack[Blending],
    ) -> None:
        """Fill many outlines. `points` and `offsets` are as for `strokes`, and `rule` as for `polygon`.

        `seamless` says that they do not overlap. Their coverages then add, so nothing shows between neighbours.
        """
        own, is_one = _fill_style(style_of(style, Blending), rule, seamless), offsets is None and edge is None
        if is_one and self._nest.calls.polygon(_only(points), color, BY_EVENODD * own.evenodd, style, None):
            return
        places, marks, starts = _traced(points, offsets, filled=True)
        batch = painted(lambda ink: many_strokes(places, starts, 0, ink, False), color, per_point=False)
        with self._builder.edging(Edging(edge, edge_width)) as builder:
            builder.fills(*batch, own, marks)

    def shapes(
        self,
        outline: ArrayLike | Path,
        positions: ArrayLike,
        *,
        scale: ArrayLike = 1,
        angle: ArrayLike = 0,
        color: Ink = "black",
        edge: Colors | None = None,
        edge_width: ArrayLike = 1,
        **style: Unpack[Sizing],
    ) -> None:
        """Fill a copy of `outline`, a path or (P, 2), with its origin at each of `positions`, shape (N, 2).

        `edge` is the color of a stroke around each, drawn right after its fill.

        Each copy is grown by `scale` and turned clockwise by `angle` about its origin.
        """
        copies = Copies(*outline_of(outline, "outline"), positions, scale, angle, color, edge, edge_width)
        self._builder.copies(copies, style_of(style, Sizing))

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
        tint: Color | None = None,
        **style: Unpack[Sizing],
    ) -> None:
        """Add one image centred on `position`, as `Picture.sprites` does. `scale` may be (x, y)."""
        if not self._nest.calls.sprite(image, position, angle, scale, opacity, smooth, source, tint, style):
            scales, place = numbers(scale, "scale"), one_point(position, "position")
            scales = scales[None] if scales.shape == (2,) else scales
            self.sprites(
                image,
                place,
                angle=angle,
                scale=scales,
                opacity=opacity,
                smooth=smooth,
                source=source,
                tint=tint,
                **style,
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
        tint: Colors | None = None,
        seamless: bool = False,
        **style: Unpack[Sizing],
    ) -> None:
        """Add an `Image`, or a `Surface` as it is now, centred on each of `positions`, shape (N, 2).

        `scale` may also be (N, 2) or (1, 2), and mirrors where it is negative. `source` is the part
        of the image to show: a box in its pixels, or (N, 4). `tint` multiplies its colors. With `seamless` their
        outlines are not anti-aliased, so nothing shows between those that abut.

        `angle` turns each clockwise, and `opacity` fades it. Unless it is `smooth`, each pixel takes the nearest texel.
        """
        position = _only(positions) if type(scale) in PLAIN_NUMBERS and seamless is False else None
        if self._nest.calls.sprite(image, position, angle, scale, opacity, smooth, source, tint, style):
            return
        sampling = (ABUTTING if flag(seamless, "seamless") else SMOOTH) if flag(smooth, "smooth") else NEAREST
        shown, unit = source_of(image) if source is None else (texture_of(image), unit_of(image))
        sprites = Sprites(shown, positions, angle, scale, opacity, sampling, tint, unit, source)
        self._builder.sprites(sprites, style_of(style, Sizing))

    def text(
        self,
        text: str,
        position: ArrayLike,
        *,
        size: float = 16,
        color: Ink = "black",
        font: "Font | PathLike | None" = None,
        align: str = "left",
        valign: str = "baseline",
        angle: float = 0,
        wrap: float | None = None,
        halo: Color | None = None,
        halo_width: float | None = None,
        offset: ArrayLike = NO_OFFSET,
        language: str | None = None,
        **style: Unpack[Sizing],
    ) -> None:
        """Add text whose first baseline starts at `position`. `size` is the em; `font` is a `Font`, a family or a file.

        `align` may be "center" or "right", for each line, and `valign` "top", "middle" or "bottom". `angle` turns it
        about `position`. `wrap` is a width to break lines at, and `halo` the color of a rim, which reaches
        `halo_width` past the letters. `offset` moves the label before it is turned. `language` is a BCP 47 tag.
        """
        setting = font, align, valign, language
        if not self._nest.calls.text(
            text, position, size, color, setting, angle, wrap, halo, halo_width, offset, style
        ):
            looks: Any = {"size": number(size, "size"), "color": color, "angle": number(angle, "angle")}
            looks |= {"font": font, "align": align, "valign": valign, "wrap": wrap, "halo": halo}
            looks |= {"halo_width": halo_width, "offset": offset, "language": language}
            self.texts([text], [finite(position, "position", 2)], **looks, **style)

    def texts(
        self,
        strings: Iterable[str],
        positions: ArrayLike,
        *,
        size: ArrayLike = 16,
        color: Ink = "black",
        font: "Font | PathLike | None" = None,
        align: str = "left",
        valign: str = "baseline",
        angle: ArrayLike = 0,
        wrap: float | None = None,
        halo: Colors | None = None,
        hide_overlaps: bool = False,
        halo_width: ArrayLike | None = None,
        offset: ArrayLike = NO_OFFSET,
        language: str | None = None,
        **style: Unpack[Sizing],
    ) -> None:
        """Add one of `strings` at each of `positions`, shape (N, 2), as `Picture.text` does.

        `hide_overlaps` leaves out each that would touch an earlier one of this call.
        """
        from inkplane.picture.rows.texts import Texts  # only programs with text need HarfBuzz

        looks = size, color, font, align, valign, angle, wrap, halo, hide_overlaps, halo_width, offset, language
        self._builder.texts(Texts(strings, positions, *looks), style_of(style, Sizing))

    def formula(
        self,
        tex: str,
        position: ArrayLike,
        *,
        size: float = 16,
        color: Ink = "black",
        align: str = "left",
        valign: str = "baseline",
        angle: float = 0,
        **style: Unpack[Sizing],
    ) -> None:
        """Add `tex`, LaTeX's mathematics, in display style and with no dollar signs.

        `position`, `align`, `valign` and `angle` place it as in `text`.
        """
        from inkplane.picture.rows.formulas import add_formula  # only programs with formulas need their library

        add_formula(self._builder, tex, position, (size, color, align, valign, angle), style_of(style, Sizing))

    def layer(
        self,
        opacity: float = 1,
        *,
        clip: ArrayLike | Path | None = None,
        name: str | None = None,
        blur: float = 0,
        shadow: Shadow | None = None,
        mask: "Picture | None" = None,
        blend: str | None = None,
    ) -> AbstractContextManager[None]:
        """Group what the `with` block adds: it fades as one, and its erasers reach nothing outside it.

        It shows only inside `clip`: a box, points or a path. SVG and PDF keep its `name`.

        With any of the last four it is drawn apart, on nothing. Then come its `blur`, a Gaussian's deviation; its
        `shadow`; the clip; the alpha of the picture `mask`; the opacity; and `blend`, "add" or one of CSS's sixteen.
        """
        if name is not None and not isinstance(name, str):
            raise TypeError(f"name must be a str, not {type(name).__name__}")
        opacity = opacity if type(opacity) is int and opacity == 1 else fraction(opacity, "opacity")
        if not (mask is None or isinstance(mask, Picture)):
            raise TypeError(f"mask must be an ip.Picture, not {type(mask).__name__}")
        is_plain = shadow is None and mask is None and blend is None and type(blur) is int and not blur
        markers = () if is_plain else markers_of(blur, shadow, mask._builder.frozen() if mask else None, blend)
        return LayerBlock(self._nest, opacity, None if clip is None else clip_of(clip), name, markers)

    def transform(
        self, *, offset: ArrayLike = NO_OFFSET, angle: float = 0, scale: ArrayLike = 1, matrix: ArrayLike | None = None
    ) -> AbstractContextManager[None]:
        """Give a `with` block that maps what it adds. Pens stay round.

        That is grown by `scale`, turned clockwise by `angle` degrees and then moved by `offset`; or else mapped by a 2
        by 3 `matrix`.
        """
        return TransformBlock(self._nest, affine_of(offset, angle, scale, matrix))

    @property
    def bounds(self) -> Bounds | None:
        """(left, top, right, bottom) of the ink with its width, blurs and shadows, and no erasers; None when there is
        none.
        """
        from inkplane.lowering.keeping import ink_bounds

        with self._builder.reading() as contents:
            return ink_bounds(contents)

    @property
    def count(self) -> int:
        """The items so far, which is the number of the next. A label with a halo, or a shape with an edge, is one."""
        return self._builder.count()

    def pick(self, position: ArrayLike, size: ArrayLike, view: View | None = None, radius: float = 0) -> int | None:
        """Give the number of the topmost item that shows within `radius` of a position on a surface of `size`, or None.

        With no view, coordinates are the surface's own. Faint ink counts; shadows and blurs do not.
        """
        return pick_in(self, position, size, view, radius)

    def clear(self) -> None:
        """Remove everything, keeping the memory for the next frame. Open layers, clips and transforms stay in force."""
        self._builder.clear()

    def add_to(self, picture: "Picture", view: View, size: tuple[int, int]) -> None:
        """Copy this picture's items into `picture`. They are the same for any `view` and `size`."""
        self._builder.lend_to(picture._builder)

    def _repr_png_(self) -> bytes:
        return png_of(self)


def clipped(picture: Picture, box: Bounds | None) -> AbstractContextManager[Any]:
    """Give a `with` block in which what is added shows only in the box, if there is one."""
    return nullcontext() if box is None else picture.layer(clip=box)


def builder_of(picture: Picture) -> Builder:
    """Give the builder that holds a picture's items. It is for the package's own front ends and renderers."""
    return picture._builder


def _only(values: Any) -> Any:
    """The one item of a list, a tuple or an array, which is then as quick as a single call; otherwise None."""
    kind = type(values)
    is_listed = kind is list or kind is tuple or (kind is np.ndarray and values.ndim)
    return values[0] if is_listed and len(values) == 1 else None


def _traced(points: Any, offsets: Any, filled: bool) -> tuple[Any, Any, Any]:
    """Points, marks and offsets. There are marks only for paths."""
    if offsets is None and (geometries := geometries_in(points)) is not None:
        places, starts = outlines_of(geometries, filled)
        return places, None, starts
    if not (paths := paths_in(points)):
        return points, None, offsets
    if offsets is not None:
        raise ValueError("offsets cannot be given with paths")
    rows, starts = rows_of_paths(paths)
    return closed_rings(rows, starts) if filled else (rows[:, :2], rows[:, 2], starts)


def _fill_style(style: Style, rule: str, seamless: bool) -> Style:
    if choice(rule, "rule", _RULES) == "nonzero" and seamless is False:
        return style
    return changed(style, evenodd=rule == "evenodd", seam=new_serial() if flag(seamless, "seamless") else 0)
