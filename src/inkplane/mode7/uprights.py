"""Sprites that stand on the ground: scaled by depth, and drawn from the farthest."""

import math

import numpy as np
from numpy.typing import ArrayLike

from inkplane.images.texture import Texture
from inkplane.images.textured import HasTexture, texture_of, unit_of
from inkplane.inputs.arguments import Array, Bounds, check_no_infinity, coordinates, number, one_or_each
from inkplane.items.columns import COS, HEIGHT, IMAGE, NEAREST, SAMPLING, SMOOTH, SOURCE, WIDTH
from inkplane.items.growable import look_up, with_room
from inkplane.items.view import turn
from inkplane.jit import Matrix, Vector, inlined, kernel
from inkplane.mode7.camera import Camera
from inkplane.picture.builder import Builder
from inkplane.picture.rows.mixed import Mixed
from inkplane.picture.rows.plane import Fog
from inkplane.picture.rows.sheets import number_cells
from inkplane.picture.rows.sprites import cell_boxes

_X, _Y, _WIDTH, _HEIGHT, _TEXTURE, _LIFT, _OPACITY, _FIELDS = range(8)
_NEAREST_DEPTH = 1e-3


class Uprights:
    """The sprites that stand on a ground."""

    def __init__(self) -> None:
        self._rows, self._count = np.empty((0, _FIELDS)), 0
        self._order = np.empty(0, np.complex128)  # (-depth, row): NumPy sorts such pairs in place
        self._textures: dict[Texture, int] = {}

    def add(
        self,
        image: HasTexture,
        positions: ArrayLike,
        scale: ArrayLike,
        source: ArrayLike | None,
        lift: ArrayLike,
        opacity: ArrayLike,
    ) -> None:
        """Add sprites, as `Ground.sprites` does."""
        texture, feet = texture_of(image), coordinates(positions, "positions", "N")
        scales, end = one_or_each(scale, "scale", len(feet)), self._count + len(feet)
        self._rows = with_room(self._rows, self._count, end)
        rows = self._rows[self._count : end]
        rows[:, :_WIDTH], rows[:, _WIDTH], rows[:, _HEIGHT] = feet, scales, scales
        if not -1e100 < rows[:, _WIDTH].min(initial=0) <= rows[:, _WIDTH].max(initial=0) < 1e100:
            raise ValueError("scale must be finite")
        rows[:, _LIFT], rows[:, _OPACITY] = (
            one_or_each(lift, "lift", len(feet)),
            one_or_each(opacity, "opacity", len(feet)),
        )
        if not -1e100 < rows[:, _LIFT].min(initial=0) <= rows[:, _LIFT].max(initial=0) < 1e100:
            raise ValueError("lift must be finite")
        if not 0 <= rows[:, _OPACITY].min(initial=0) <= rows[:, _OPACITY].max(initial=0) <= 1:
            raise ValueError("opacity must be from 0 to 1")
        boxes = None if source is None else cell_boxes(source, len(feet))
        if not len(feet):
            return
        rows[:, _TEXTURE] = 0
        shown = [texture] if boxes is None else number_cells(texture, boxes, rows[:, _TEXTURE])
        for axis, field in enumerate((_WIDTH, _HEIGHT)):
            check_no_infinity(rows[:, axis], "positions")
            rows[:, field] *= (texture.size[axis] if boxes is None else boxes[:, 2 + axis] - boxes[:, axis]) * unit_of(
                image
            )[axis]
        numbers = np.array([self._textures.setdefault(each, len(self._textures)) for each in shown])
        look_up(numbers, rows[:, _TEXTURE], rows[:, _TEXTURE])
        self._count = end

    def clear(self) -> None:
        """Remove all the sprites, keeping their memory."""
        self._count = 0
        self._textures.clear()

    def add_to(self, builder: Builder, camera: Camera, box: Bounds, smooth: bool, fog: Fog | None) -> None:
        """Add the sprites that a camera sees in a box, the farthest first."""
        rows = self._rows[: self._count]
        if not len(rows):
            return
        position, rays = camera._rays(size := (box[2] - box[0], box[3] - box[1]))
        lens = (
            np.linalg.inv(rays),
            position[0],
            position[1],
            camera._focal_length(size),
            size[0] / 2,
            size[1] / 2,
            *turn(number(camera.pitch, "pitch")),
        )
        fade = (fog.start, fog.end) if fog else (1e299, 1e300)
        order = self._order = with_room(self._order, 0, len(rows))
        order = order[: _find_visible(rows, lens, fade[1], order)]
        if not len(order):
            return
        order.sort()
        count, sources = len(order), [(texture, 0 if smooth else math.inf) for texture in self._textures]
        with builder.mixed(count, count, shapes=[IMAGE], images=count, sources=sources) as out:
            out.shapes.fill(IMAGE)
            out.sprites.fill(0)
            out.sprites[:, COS], out.sprites[:, SAMPLING], out.colors[:] = 1, SMOOTH if smooth else NEAREST, 1
            _place(rows, lens, fade, order, len(sources), (float(box[0]), float(box[1])), out)


Lens = tuple[Matrix[np.float64], float, float, float, float, float, float, float]


@inlined
def _project(row: Array, lens: Lens) -> tuple[float, float, float, float, float]:
    """A sprite's middle and size on the screen, and its depth."""
    matrix, camera_x, camera_y, focal_length, middle_x, middle_y, level, drop = lens
    x, y = row[_X] - camera_x, row[_Y] - camera_y
    depth = matrix[2, 0] * x + matrix[2, 1] * y + matrix[2, 2] - row[_LIFT] * drop
    width, height = row[_WIDTH] * focal_length / depth, abs(row[_HEIGHT]) * focal_length / depth
    screen_x = middle_x + (matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2]) / depth
    screen_y = (
        middle_y + (matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2] - row[_LIFT] * level * focal_length) / depth
    )
    return screen_x, screen_y - height / 2, width, height, depth


@kernel
def _find_visible(rows: Matrix[np.float64], lens: Lens, farthest: float, order: Vector[np.complex128]) -> int:
    count = 0
    for index in range(len(rows)):
        x, y, width, height, depth = _project(rows[index], lens)
        in_frame = abs(x - lens[4]) < lens[4] + abs(width) / 2 + 1 and abs(y - lens[5]) < lens[5] + height / 2 + 1
        if in_frame and _NEAREST_DEPTH < depth < farthest:
            order[count] = complex(-depth - rows[index, _LIFT] * lens[7], index)  # by the ground under it
            count += 1
    return count


@kernel
def _place(
    rows: Matrix[np.float64],
    lens: Lens,
    fade: tuple[float, float],
    order: Vector[np.complex128],
    textures: int,
    corner: tuple[float, float],
    out: Mixed,
) -> None:
    for item in range(len(order)):
        row = rows[int(order[item].imag)]
        x, y, width, height, depth = _project(row, lens)
        out.points[item, 0], out.points[item, 1], out.ends[item] = corner[0] + x, corner[1] + y, item + 1
        out.colors[item, 3] = min(max((fade[1] - depth) / (fade[1] - fade[0]), 0.0), 1.0) * row[_OPACITY]
        sprite = out.sprites[item]
        sprite[SOURCE], sprite[WIDTH], sprite[HEIGHT] = min(row[_TEXTURE], textures - 1), width, height
