"""The view: which part of the canvas a surface shows."""

import math
import sys
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array, Bounds, extent, finite, number, points_of, positive, rectangle

_QUARTER_TURNS: dict[float, tuple[float, float]] = {0: (1.0, 0.0), 90: (0.0, 1.0), 180: (-1.0, 0.0), 270: (0.0, -1.0)}


def turn(degrees: float) -> tuple[float, float]:
    """Give the cosine and sine, exact at quarter turns so that far coordinates do not leak across axes."""
    degrees %= 360
    return _QUARTER_TURNS.get(degrees) or (math.cos(radians := math.radians(degrees)), math.sin(radians))


@dataclass(frozen=True, init=False, slots=True)
class View:
    """screen = the surface's middle + zoom * turn(angle) * (point - center); degrees, clockwise."""

    center: tuple[float, float]
    zoom: float
    angle: float

    def __init__(self, center: ArrayLike = (0, 0), zoom: float = 1, angle: float = 0) -> None:
        object.__setattr__(self, "center", finite(center, "center", 2))
        object.__setattr__(self, "zoom", positive(zoom, "zoom"))
        object.__setattr__(self, "angle", number(angle, "angle"))

    @classmethod
    def fit(cls, bounds: ArrayLike, size: ArrayLike) -> "View":
        """Give the closest view that shows all of `bounds`, (left, top, right, bottom), on a surface of `size`."""
        left, top, right, bottom = (edge / 2 for edge in rectangle(bounds, "bounds"))  # halves cannot overflow
        width, height = extent(size, "size")
        zooms = [side / 2 / half for side, half in ((width, right - left), (height, bottom - top)) if half]
        return cls((left + right, top + bottom), min(min(zooms, default=1), sys.float_info.max))

    def to_screen(self, points: ArrayLike, size: ArrayLike) -> Array:
        """Give where canvas points, shape (..., 2), lie on a surface of `size`."""
        return _turned(points_of(points) - self.center, self.angle) * self.zoom + _middle(size)

    def to_canvas(self, points: ArrayLike, size: ArrayLike) -> Array:
        """Give the canvas points under these points, shape (..., 2), of a surface of `size`."""
        return _turned((points_of(points) - _middle(size)) / self.zoom, -self.angle) + self.center


class ScreenSpace(NamedTuple):
    """Where renderers work: screen = middle + zoom * turn * (point - center).

    Its units are device pixels, but squeezed along the finer axis if the surface's two scales differ,
    so that discs stay round. A device pixel is `pixel_width` by `pixel_height`, both at most 1.
    """

    center_x: float
    center_y: float
    zoom: float
    cos: float
    sin: float
    middle_x: float
    middle_y: float
    pixel_width: float
    pixel_height: float


class Placement(NamedTuple):
    """A view on one surface: device pixel = scale * the view's screen position."""

    view: View
    size: tuple[int, int]
    scale: tuple[float, float]
    magnified: float = 1  # how much an export enlarges sizes that are on the screen

    def screen(self) -> ScreenSpace:
        """Give the map from the canvas to the space in which renderers work."""
        view, (width, height), (scale_x, scale_y), _ = self
        scale, least, most = min(scale_x, scale_y), sys.float_info.min, sys.float_info.max
        pixel = max(scale / scale_x, least), max(scale / scale_y, least)
        middle = width / 2 * scale, height / 2 * scale
        return ScreenSpace(*view.center, min(view.zoom * scale, most), *turn(view.angle), *middle, *pixel)

    def box_in_view(self) -> Bounds:
        """Give the box on the canvas around all that can reach the surface's pixels."""
        view, (width, height), scale, _ = self
        (cos, sin), (x, y), margin = turn(view.angle), view.center, 3 / min(scale)  # for soft edges
        wide, high = (width / 2 + margin) / view.zoom, (height / 2 + margin) / view.zoom
        across, down = abs(cos) * wide + abs(sin) * high, abs(sin) * wide + abs(cos) * high
        if math.isnan(across + down):
            return -math.inf, -math.inf, math.inf, math.inf
        return x - across, y - down, x + across, y + down


def box_under(view: View, rect: Bounds, size: tuple[int, int]) -> Bounds:
    """Give the box on the canvas around a rectangle of the surface. It is infinite where the numbers overflow."""
    (cos, sin), (center_x, center_y) = turn(-view.angle), view.center
    xs, ys = ([(float(edge) - size[axis] / 2) / view.zoom for edge in rect[axis::2]] for axis in range(2))
    return _around([(cos * x - sin * y + center_x, sin * x + cos * y + center_y) for x in xs for y in ys])


def rect_over(view: View, box: Bounds, size: tuple[int, int]) -> Bounds:
    """Give the rectangle of the surface around a box on the canvas."""
    (cos, sin), zoom, (width, height) = turn(view.angle), view.zoom, size
    xs, ys = ([float(edge) - view.center[axis] for edge in box[axis::2]] for axis in range(2))
    return _around(
        [((cos * x - sin * y) * zoom + width / 2, (sin * x + cos * y) * zoom + height / 2) for x in xs for y in ys]
    )


def _around(corners: list[tuple[float, float]]) -> Bounds:
    """In plain Python, which for four points is ten times as fast as NumPy: each sample of a pen comes here."""
    xs, ys = zip(*corners, strict=True)
    if any(map(math.isnan, xs + ys)):
        return -math.inf, -math.inf, math.inf, math.inf
    return min(xs), min(ys), max(xs), max(ys)


def refuse_view(view: View, size: tuple[int, int], what: str) -> None:
    """Raise ValueError unless the view is the default one, for a drawable with a camera that is called `what`."""
    if (view.center, view.zoom, view.angle) != ((size[0] / 2, size[1] / 2), 1, 0):
        raise ValueError(
            f"{what} fills the surface through its camera, and takes no view; draw it in a call of its own"
        )


def _middle(size: ArrayLike) -> Array:
    return np.array(extent(size, "size")) / 2


def _turned(points: Array, degrees: float) -> Array:
    cos, sin = turn(degrees)
    x, y, turned = points[..., 0], points[..., 1], np.empty(points.shape)
    turned[..., 0], turned[..., 1] = cos * x - sin * y, sin * x + cos * y
    return turned
