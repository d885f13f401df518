"""Moving a wireframe's camera about its target."""

import math

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array
from inkplane.navigation.navigator import Navigator
from inkplane.wireframe import Camera, cross, normalize, rotation, transform
from inkplane.wireframe.camera import DEFAULT_FOV

_DEGREES_A_PIXEL = 0.4
_STEEPEST = 88  # degrees; along `up` a camera has no right or left
_MOST_ZOOM = 1e6  # either way from the start


class Orbit(Navigator):
    """Moves a wireframe's camera around its target."""

    plain_drag_turns = True

    def __init__(self, camera: Camera) -> None:
        self._camera = camera
        self._home = np.array(camera.position, float), np.array(camera.target, float), camera.span
        self._zoom = 1.0

    def orbit(self, around: float, upward: float) -> None:
        """Swing the camera around its target and upward, by so many degrees."""
        camera, arm = self._camera, self._arm()
        elevation = math.degrees(math.asin(np.clip(normalize(arm) @ normalize(camera.up), -1, 1)))
        tilt = rotation(self._right(), elevation - min(max(elevation + upward, -_STEEPEST), _STEEPEST))
        camera.position = camera.target + transform(rotation(camera.up, -around) @ tilt, arm)

    def fly(self, forward: float, sideways: float, upward: float) -> None:
        """Move the camera and its target together, by shares of the distance between them."""
        arm, across = self._arm(), sideways * self._right() + upward * normalize(self._camera.up)
        self._move(across * math.hypot(*arm) - forward * arm)

    def pan(self, shift: ArrayLike) -> None:
        camera, arm, right = self._camera, self._arm(), self._right()
        span = 2 * math.tan(math.radians(camera.fov or DEFAULT_FOV) / 2) * math.hypot(*arm)
        dx, dy = np.multiply(shift, (span if camera.fov else camera.span or span) / self.size[1])
        self._move(dy * cross(normalize(arm), right) - dx * right)

    def zoom_and_turn(self, about: ArrayLike, factor: float = 1, degrees: float = 0) -> None:
        """Zoom and turn about the target, whatever `about` is, so that the mesh goes on turning about its middle."""
        camera, before = self._camera, self._zoom
        self._zoom = min(max(before * factor, 1 / _MOST_ZOOM), _MOST_ZOOM)
        camera.position = np.add(camera.target, self._arm() * (before / self._zoom))
        camera.span = camera.span and camera.span * before / self._zoom
        if degrees:
            self.orbit(degrees, 0)

    def drag_turn(self, before: Array, after: Array) -> None:
        self.orbit(*((after - before) * _DEGREES_A_PIXEL))

    def show_everything(self) -> None:
        position, target, self._camera.span = self._home
        self._camera.position, self._camera.target, self._zoom = position.copy(), target.copy(), 1.0

    def _arm(self) -> Array:
        return np.subtract(self._camera.position, self._camera.target, dtype=float)

    def _right(self) -> Array:
        return normalize(cross(self._camera.up, self._arm()))

    def _move(self, step: Array) -> None:
        camera = self._camera
        camera.position, camera.target = np.add(camera.position, step), np.add(camera.target, step)
