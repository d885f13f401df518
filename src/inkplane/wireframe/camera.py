"""Where a wireframe is seen from."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array, extent, finite, number, numbers, positive
from inkplane.wireframe.matrices import look_at

DEFAULT_FOV = 45


class Lens(NamedTuple):
    """For points as the camera sees them: x right, y down, z ahead."""

    focal_length: float  # pixels to a unit: at depth 1, or at any if it is orthographic
    perspective: bool
    near: float
    width: float
    height: float
    middle_x: float
    middle_y: float

    def in_pixels(self, detail: float) -> "Lens":
        """Give the lens with so many pixels to a unit. The screen is rounded up to whole ones, and two at least."""
        width, height = (float(max(math.ceil(side * detail - 1e-6), 2)) for side in (self.width, self.height))
        middle = self.middle_x * detail, self.middle_y * detail
        return Lens(self.focal_length * detail, self.perspective, self.near, width, height, *middle)


@dataclass
class Camera:
    """An eye at `position` that looks at `target`, with the direction `up` toward the top of the screen.

    It is right-handed. `fov` is vertical, in degrees, and 0 is orthographic.

    An orthographic camera shows `span` units from top to bottom; by default, what 45 degrees would at the
    target. Whatever is nearer than `near`, by default a thousandth of the way to the target, is cut off.
    """

    position: ArrayLike
    _: KW_ONLY
    target: ArrayLike = (0, 0, 0)
    up: ArrayLike = (0, 1, 0)
    fov: float = DEFAULT_FOV
    span: float | None = None
    near: float | None = None
    _fits_width = False  # on a tall surface, `fov` is then horizontal

    def __post_init__(self) -> None:
        self._optics((1, 1))

    def to_screen(self, points: ArrayLike, size: ArrayLike) -> Array:
        """Give where points of the world, shape (..., 3), lie on a surface of `size`; NaN behind the camera."""
        (matrix, lens), given = self._optics(extent(size, "size")), numbers(points, "points")
        if given.shape[-1:] != (3,):
            raise ValueError(f"points must have shape (..., 3), not {given.shape}")
        seen = given @ matrix[:3, :3].T + matrix[:3, 3]
        depths = np.where(seen[..., 2:] >= lens.near, seen[..., 2:] if lens.perspective else 1, np.nan)
        return seen[..., :2] * lens.focal_length / depths + (lens.middle_x, lens.middle_y)

    def _optics(self, size: tuple[float, float]) -> tuple[Array, Lens]:
        """The matrix from the world to what it sees, and its lens."""
        matrix = look_at(self.position, self.target, self.up) * np.array([[1], [-1], [-1], [1]])
        distance, fov = (
            math.dist(finite(self.position, "position", 3), finite(self.target, "target", 3)),
            number(self.fov, "fov"),
        )
        if not (fov == 0 or 1e-6 <= fov < 180):
            raise ValueError(f"fov must be 0, or from 1e-6 up to 180, not {self.fov!r}")
        span = 2 * math.tan(math.radians(fov or DEFAULT_FOV) / 2)
        if not fov:
            span = span * distance if self.span is None else positive(self.span, "span")
        near = distance / 1000 if self.near is None else positive(self.near, "near")
        shown = min(size) if self._fits_width else size[1]
        return matrix, Lens(shown / span, bool(fov), near, float(size[0]), float(size[1]), size[0] / 2, size[1] / 2)
