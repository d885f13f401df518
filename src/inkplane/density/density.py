"""The drawable."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from inkplane.density.columns import Columns, Counted, codes_of, column_of
from inkplane.density.counting import Grid
from inkplane.density.local import LocalPoints
from inkplane.density.shading import HOWS, Tones, colors_of, spread_out
from inkplane.images.texture import MAX_SIDE, Texture, new_texels
from inkplane.inputs.arguments import Array, Bounds, choice, counting_number, extent, finite, flag, number
from inkplane.items.columns import NEAREST
from inkplane.items.target import device_scale, whole_view
from inkplane.items.view import Placement, View, turn
from inkplane.picture.picture import Picture, builder_of
from inkplane.picture.rows.sprites import Sprites
from inkplane.surface.surface import check_view, device_size

Rect = tuple[int, int, int, int]  # of device pixels
_MOST_SPREAD = 32
_CELLS_A_PIECE, _MOST_COUNTED = 2**24, 2**31 - 2**20
_SLACK = 1e-7  # pixels


class Density:
    """Any number of points, drawn as how many fall in each device pixel. It counts again for every view.

    `x` and `y` are columns: arrays, memory maps, pandas or Dask. They are not copied, and must stay as they are.
    NaN is skipped, and `scale` takes them to the canvas. `how` is "equalize", "log" or "linear", and `colors` a list
    or a matplotlib colormap. `categories`, whole numbers from 0 or a pandas categorical, each have a color, which a
    pixel mixes. With `values` a pixel shows their mean. `lines` joins each point to the next, and `spread` widens
    each pixel by that radius.
    """

    def __init__(
        self,
        x: Any,
        y: Any,
        *,
        categories: Any = None,
        values: Any = None,
        lines: bool = False,
        colors: Any = None,
        how: str = "equalize",
        spread: float = 0,
        scale: ArrayLike = (1, 1),
    ) -> None:
        self._how, self._spread = choice(how, "how", HOWS), number(spread, "spread")
        across, down = finite(scale if np.ndim(scale) else (scale, scale), "scale", 2)
        if not (across and down):
            raise ValueError("scale must not be 0")
        if not 0 <= self._spread <= _MOST_SPREAD:
            raise ValueError(f"spread must be from 0 to {_MOST_SPREAD}, not {spread}")
        if categories is not None and values is not None:
            raise ValueError("categories and values cannot both be given")
        self._scale, self._has_categories = (across, down), categories is not None
        self._points, self._categories = _points_of(Columns(x, y, categories, values), flag(lines, "lines"))
        self._colors = colors_of(colors, self._categories if self._has_categories else None)
        self._shown: tuple[Any, Picture] | None = None  # the last view's
        self._tones: tuple[Placement, Tones] | None = None  # of the last picture that was drawn in pieces

    @property
    def bounds(self) -> Bounds | None:
        """(left, top, right, bottom) of the points on the canvas; None when there are none."""
        boxes = self._points.boxes
        corners = np.array([boxes[:, :2].min(axis=0, initial=np.inf), boxes[:, 2:].max(axis=0, initial=-np.inf)])
        if corners[0, 0] > corners[1, 0]:
            return None
        with np.errstate(over="ignore"):
            left, top, right, bottom = np.nan_to_num(np.sort(corners * self._scale, axis=0)).ravel().tolist()
        return left, top, right, bottom

    def counts(self, size: Sequence[int], view: View | None = None) -> Array:
        """Give how many points, or lines, each pixel of a surface of `size` holds.

        The shape is (height, width), or with categories (height, width, K). With no `view`, coordinates are pixels. As
        in NumPy's histograms, the last row and column hold their far edges.

        With no view, coordinates are pixels. As in NumPy's histograms, the last row and column hold their far edges.
        """
        width, height = (counting_number(side, "size") for side in extent(size, "size"))
        if max(width, height) > MAX_SIDE or width * height * self._categories > _MOST_COUNTED:
            raise ValueError(f"size must be at most {MAX_SIDE} a side, and with the categories come to under 2^31")
        placement = Placement(check_view(view, (width, height)), (width, height), (1, 1))
        counts = self._count(placement, (0, 0, width, height), (0, 0, width, height)).counts.astype(np.int64)
        return counts if self._has_categories else counts[..., 0]

    def add_to(self, picture: Picture, view: View, size: tuple[int, int]) -> None:
        """Add to `picture` what `view` shows on a surface of `size`, as an image with a texel for each device pixel."""
        placement, whole = Placement(check_view(view, size), (size[0], size[1]), device_scale.get()), whole_view.get()
        shown = self._shown
        if not shown or shown[0] != (placement, whole):
            shown = self._shown = (placement, whole), self._picture_of(placement, whole)
        shown[1].add_to(picture, view, size)

    def _picture_of(self, placement: Placement, whole: tuple[View, tuple[int, int]] | None) -> Picture:
        view, size, scale, _ = placement
        everything, picture = placement if whole is None else Placement(*whole, scale), Picture()
        # A piece is counted among the whole's pixels, so that no point falls between two pieces.
        middle = everything.view.to_screen(view.center, everything.size)
        left, top = (round(each) for each in (middle - np.divide(size, 2)) * scale)
        width, height = _pixels_of(placement)
        rects = list(self._pieces_of((left, top, left + width, top + height)))
        pieces: Any = (self._spread_in(everything, rect) for rect in rects)
        if everything == placement and len(rects) == 1:
            tones = Tones(pieces := list(pieces), self._how)
        else:
            tones = self._tones_of(everything)
        for rect, piece in zip(rects, pieces, strict=True):
            across, down = rect[2] - rect[0], rect[3] - rect[1]
            texels = new_texels(across, down, blank=False)
            tones.shade(piece, self._colors, self._has_categories, texels[: across * down])
            center = view.to_canvas(np.divide((rect[0] - left + across / 2, rect[1] - top + down / 2), scale), size)
            units = [[1 / view.zoom / each for each in scale]]
            builder_of(picture).sprites(
                Sprites(Texture(texels, (across, down)), [center], -view.angle, units, 1, NEAREST)
            )
        return picture

    def _tones_of(self, placement: Placement) -> Tones:
        kept = self._tones
        if not kept or kept[0] != placement:
            pieces = (self._spread_in(placement, rect) for rect in self._pieces_of((0, 0, *_pixels_of(placement))))
            kept = self._tones = placement, Tones(pieces, self._how)
        return kept[1]

    def _pieces_of(self, rect: Rect) -> Iterator[Rect]:
        """Small enough to bound the memory."""
        left, top, right, bottom = rect
        across = min(right - left, MAX_SIDE // 4)
        down = min(max(_CELLS_A_PIECE // self._categories // across, 1), MAX_SIDE)
        for y in range(top, bottom, down):
            for x in range(left, right, across):
                yield x, y, min(x + across, right), min(y + down, bottom)

    def _spread_in(self, placement: Placement, rect: Rect) -> Counted:
        radius, (width, height) = (
            min(round(self._spread * min(placement.scale)), 2 * _MOST_SPREAD),
            _pixels_of(placement),
        )
        wider = rect[0] - radius, rect[1] - radius, rect[2] + radius, rect[3] + radius
        return spread_out(self._count(placement, wider, (-radius, -radius, width + radius, height + radius)), radius)

    def _count(self, placement: Placement, rect: Rect, outer: Rect) -> Counted:
        """In some pixels of a placement. Those of their edges that lie on `outer` have slack."""
        view, size, (across, down), _ = placement
        cos, sin = (each * view.zoom for each in turn(view.angle))
        left, top, right, bottom = (
            edge + slack * (edge == own)
            for edge, own, slack in zip(rect, outer, (-_SLACK, -_SLACK, _SLACK, _SLACK), strict=True)
        )
        grid = Grid(
            self._scale,
            (view.center[0], view.center[1]),
            (cos * across, sin * down, -sin * across, cos * down),
            (size[0] / 2 * across, size[1] / 2 * down),
            rect[:2],
            (rect[2] - rect[0], rect[3] - rect[1]),
            (left, top, right, bottom),
            self._categories,
        )
        with np.errstate(all="ignore"):
            corners = [(x / across, y / down) for x in (left - 1, right + 1) for y in (top - 1, bottom + 1)]
            seen = view.to_canvas(corners, size) / self._scale
            least, most = (
                each(seen, axis=0) + way * 1e-15 * abs(seen).max(axis=0) for each, way in ((np.min, -1), (np.max, 1))
            )
        box: Any = (*np.nan_to_num(least, nan=-math.inf).tolist(), *np.nan_to_num(most, nan=math.inf).tolist())
        return self._points.count(grid, box)


def _pixels_of(placement: Placement) -> tuple[int, int]:
    return placement.size if placement.scale == (1, 1) else device_size(placement.size, placement.scale)


def _points_of(given: Columns, lines: bool) -> tuple[Any, int]:
    """What counts them, and how many categories they have."""
    if any(hasattr(column, "__dask_graph__") and column.__dask_graph__() is not None for column in given):
        from inkplane.density.distributed import DaskPoints  # Dask is optional

        return (points := DaskPoints(given, lines)), points.categories
    codes, categories = (None, 1) if given.codes is None else codes_of(given.codes)
    values = None if given.values is None else column_of(given.values, "values")
    columns = Columns(column_of(given.x, "x"), column_of(given.y, "y"), codes, values)
    for name, column in zip(("y", "categories", "values"), columns[1:], strict=True):
        if column is not None and len(column) != len(columns.x):
            raise ValueError(f"{name} must be as long as x, {len(columns.x):,}, not {len(column):,}")
    return LocalPoints(columns, lines), categories
