"""Moving a camera over the ground of Mode 7."""

import math

import numpy as np
from numpy.typing import ArrayLike

from inkplane.inputs.arguments import Array
from inkplane.items.view import turn
from inkplane.mode7 import Camera
from inkplane.navigation.navigator import Navigator

_LOWEST, _HIGHEST = 1e-3, 1e6
_FLATTEST = 12  # degrees; nearer the horizon a pixel is too long a way to pan by


class Hover(Navigator):
    """Moves a Mode 7 camera over its ground."""

    def __init__(self, camera: Camera) -> None:
        self._camera = camera
        self._home = np.array(camera.position, float), camera.height, camera.yaw, camera.pitch

    def drive(self, forward: float, sideways: float = 0) -> None:
        """Move the camera along and across its heading, by so many map pixels."""
        cos, sin = turn(self._camera.yaw)
        step = forward * cos - sideways * sin, forward * sin + sideways * cos
        self._camera.position = np.add(self._camera.position, step)

    def pan(self, shift: ArrayLike) -> None:
        """Move the camera so that the ground in the middle keeps up with the pointer."""
        camera = self._camera
        drop = max(turn(camera.pitch)[1], turn(_FLATTEST)[1])
        dx, dy = np.multiply(shift, camera.height / drop * 2 * math.tan(math.radians(camera.fov) / 2) / self.size[1])
        self.drive(dy / drop, -dx)

    def zoom_and_turn(self, about: ArrayLike, factor: float = 1, degrees: float = 0) -> None:
        """Divide the camera's height by `factor`, and turn it where it is. `about` is not used."""
        self._camera.height = min(max(self._camera.height / factor, _LOWEST), _HIGHEST)
        self._camera.yaw -= degrees

    def drag_turn(self, before: Array, after: Array) -> None:
        dx, dy = (after - before) * self._camera.fov / self.size[1]
        self._camera.yaw -= dx
        self._camera.pitch = min(max(self._camera.pitch - dy, -89), 90)

    def show_everything(self) -> None:
        position, self._camera.height, self._camera.yaw, self._camera.pitch = self._home
        self._camera.position = position.copy()
