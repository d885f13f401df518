"""Where a wireframe is seen from."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array, finite, number, positive
from inkplane.wireframe.matrices import look_at

DEFAULT_FOV = 45


class Lens(NamedTuple):
    """For points as the camera sees them: x right, y down, z ahead."""

    focal_length: float  # pixels to a unit: at depth 1, or at any if it is orthographic
    perspective: bool
    near: float
    width: float
    height: float


@dataclass
class Camera:
    """Right-handed. `fov` is vertical, in degrees, and 0 is orthographic.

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

    def __post_init__(self) -> None:
        self._optics((1, 1))

    def _optics(self, size: tuple[int, int]) -> tuple[Array, Lens]:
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
        return matrix, Lens(size[1] / span, bool(fov), near, float(size[0]), float(size[1]))
