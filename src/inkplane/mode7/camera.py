"""Where the ground is seen from."""

import math
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array, extent, finite, number, points_of
from inkplane.items.view import turn


@dataclass
class Camera:
    """An eye at `height` above the map point `position`, both in map pixels.

    Angles are degrees. A `yaw` of 0 looks along +x, and turns clockwise; `pitch` looks down; and `fov` is vertical.
    """

    position: ArrayLike
    _: KW_ONLY
    height: float = 64
    yaw: float = 0
    pitch: float = 20
    fov: float = 60

    def __post_init__(self) -> None:
        self._rays((1, 1))

    def to_screen(self, points: ArrayLike, size: ArrayLike) -> Array:
        """Give where map points, shape (..., 2), lie on a surface of `size`; NaN for those behind the camera."""
        position, rays = self._rays(size)
        return _through(np.linalg.inv(rays), points_of(points) - position) + np.divide(size, 2)

    def to_map(self, points: ArrayLike, size: ArrayLike) -> Array:
        """The map points under these points, shape (..., 2), of a surface of `size`; NaN in the sky."""
        position, rays = self._rays(size)
        return _through(rays, points_of(points) - np.divide(size, 2)) + position

    def horizon(self, size: ArrayLike) -> float:
        """Give its y on a surface of `size`. It is infinite for a camera that looks straight down or up."""
        _, per_row, middle = self._rays(size)[1][2].tolist()
        return extent(size, "size")[1] / 2 - (middle / per_row if per_row else math.copysign(math.inf, middle))

    def _focal_length(self, size: ArrayLike) -> float:
        if not 1e-3 <= number(self.fov, "fov") < 180:
            raise ValueError(f"fov must be from 0.001 up to 180, not {self.fov!r}")
        return extent(size, "size")[1] / 2 / math.tan(math.radians(self.fov) / 2)

    def _rays(self, size: ArrayLike) -> tuple[tuple[float, ...], Array]:
        """Its position, and the matrix from (x, y, 1) off the surface's middle to (map offset, 1) / depth."""
        position, height = finite(self.position, "position", 2), number(self.height, "height")
        if not 1e-6 <= height <= 1e9:
            raise ValueError(f"height must be from 1e-6 to 1e9, not {self.height!r}")
        (ahead_x, ahead_y), (level, drop) = turn(number(self.yaw, "yaw")), turn(number(self.pitch, "pitch"))
        step = 1 / self._focal_length(size)
        return position, np.array(
            [
                (-ahead_y * step, -ahead_x * drop * step, ahead_x * level),
                (ahead_x * step, -ahead_y * drop * step, ahead_y * level),
                (0, level * step / height, drop / height),
            ]
        )


def _through(matrix: Array, points: Array) -> Array:
    result = points @ matrix[:, :2].T + matrix[:, 2]
    return result[..., :2] / np.where(result[..., 2:] > 0, result[..., 2:], np.nan)
