"""Single items, waiting as packed numbers to become rows all at once.

Making room in a picture's tables costs a hundred times what packing one item does. Each method
here takes only plain, valid arguments. For any other it gives False, and the caller goes the long
way, which converts them or names the fault.

record  float64s: its kind, style, number of points, radius and color, then the points, and for an
        image its source, sampling, angle, width and height.
"""

import functools
import math
import struct
from typing import Any

import numpy as np

from inkplane.jit import Vector, kernel
from inkplane.picture.color import Rgba, one_color
from inkplane.picture.item_list import ItemList
from inkplane.picture.items import COS, FILL, HEIGHT, IMAGE, SAMPLING, SHAPES, SIN, SOURCE, STROKE, WIDTH, Counts
from inkplane.picture.mixed import Mixed, mixed_room
from inkplane.picture.rects import CORNERS, put_box
from inkplane.picture.sheets import one_cell
from inkplane.picture.sprites import Sprites
from inkplane.picture.style import PLAIN
from inkplane.picture.texture import Texture

_RECT = SHAPES  # a kind of record: a fill, given by two corners
_KIND, _STYLE, _COUNT, _RADIUS, _COLOR, _POINTS = 0, 1, 2, 3, 4, 8
_IMAGE_NUMBERS = 5
_MOST_POINTS = 64  # past which NumPy is as quick
_MOST_BYTES = 2**18
_LARGEST = 1e300
_WRONG = TypeError, ValueError, OverflowError, struct.error
_pack = [struct.Struct(f"{_POINTS + 2 * points}d").pack for points in range(_MOST_POINTS + 1)]
_pack_image = struct.Struct(f"{_POINTS + 2 + _IMAGE_NUMBERS}d").pack
_named_color = functools.lru_cache(maxsize=1024)(one_color)


def _rgba(color: Any) -> Rgba:
    kind = type(color)
    if kind is str:
        return _named_color(color)
    if kind is np.ndarray and color.dtype.kind == "f":
        color = color.tolist()
    elif kind is not tuple and kind is not list:
        return one_color(color)
    red, green, blue, alpha = color if len(color) == 4 else (*color, 1)
    if 0 <= red <= 1 and 0 <= green <= 1 and 0 <= blue <= 1 and 0 <= alpha <= 1 and type(red) is not np.uint8:
        return red, green, blue, alpha
    return one_color(color)


def plain(values: Any) -> Any:
    """As a list or a tuple. Raises TypeError for what only NumPy can read rightly."""
    if type(values) is tuple or type(values) is list:
        return values
    if type(values) is np.ndarray and values.size <= 2 * _MOST_POINTS:
        return values.tolist()
    raise TypeError


class Pending:
    """Threads may add at once: appending to a bytearray is atomic."""

    def __init__(self, items: ItemList) -> None:
        self._items = items
        self._packed = bytearray()
        self._sources: dict[Texture, list[Any]] = {}  # its number here, and the fewest units that a texel gets
        self._dropped = False

    def disc(self, center: Any, radius: Any, color: Any, style: int = PLAIN) -> bool:
        try:
            x, y = center if type(center) is tuple else plain(center)
            if not (radius >= 0 and math.hypot(x, y, radius) < _LARGEST):
                return False
            red, green, blue, alpha = _rgba(color)
            return self._keep(_pack[1](STROKE, style, 1, radius, red, green, blue, alpha, x, y))
        except _WRONG:
            return False

    def line(self, start: Any, end: Any, width: Any, color: Any, style: int = PLAIN) -> bool:
        try:
            (x0, y0), (x1, y1) = plain(start), plain(end)
            if not (width >= 0 and math.hypot(x0, y0, x1, y1, width) < _LARGEST):
                return False
            red, green, blue, alpha = _rgba(color)
            return self._keep(_pack[2](STROKE, style, 2, width / 2, red, green, blue, alpha, x0, y0, x1, y1))
        except _WRONG:
            return False

    def rect(self, box: Any, color: Any, style: int = PLAIN) -> bool:
        try:
            left, top, right, bottom = box if type(box) is tuple else plain(box)
            if not math.hypot(left, top, right, bottom) < _LARGEST:
                return False
            red, green, blue, alpha = _rgba(color)
            return self._keep(_pack[2](_RECT, style, 2, 0, red, green, blue, alpha, left, top, right, bottom))
        except _WRONG:
            return False

    def path(self, shape: int, points: Any, width: Any, color: Any, style: int = PLAIN) -> bool:
        """A stroke or a fill, with no gap."""
        try:
            if not 0 < len(points) <= _MOST_POINTS:
                return False
            flat = [number for x, y in map(plain, plain(points)) for number in (x, y)]
            if not (width >= 0 and math.hypot(width, *flat) < _LARGEST):
                return False
            return self._keep(_pack[len(points)](shape, style, len(points), width / 2, *_rgba(color), *flat))
        except _WRONG:
            return False

    def sprite(self, sprites: Sprites, position: Any, style: int = PLAIN) -> bool:
        """At `position`, in place of their own."""
        fields: tuple[Any, ...] = sprites
        source, _, angle, scale, opacity, sampling, _, unit, cell = fields
        try:
            (x, y), (across, down) = plain(position), scale if type(scale) is tuple else (scale, scale)
            texture = source if cell is None else one_cell(source, plain(cell))
            width, height = float(across) * unit[0] * texture.size[0], float(down) * unit[1] * texture.size[1]
            if not (0 <= opacity <= 1 and math.hypot(x, y, angle, across, down, width, height) < _LARGEST):
                return False
            use = self._sources.get(texture) or self._new_source(texture)
            if sampling:
                smallest = min(abs(width) / texture.size[0], abs(height) / texture.size[1])
                if smallest < use[1]:
                    with self._items.lock:
                        use[1] = min(use[1], smallest)
            return self._keep(
                _pack_image(IMAGE, style, 1, 0, 1, 1, 1, opacity, x, y, use[0], sampling, angle, width, height)
            )
        except _WRONG:
            return False

    def flush(self) -> None:
        """Make them rows. Call it before anything else reads or changes the tables."""
        if not self._packed:
            return
        with self._items.lock:
            numbers = np.frombuffer(bytes(self._packed))
            points, count, images, fills = _count(numbers)
            if count and not self._dropped:
                shapes, sources = (
                    [FILL][:fills] + [IMAGE][:images],
                    [(each, use[1]) for each, use in self._sources.items()],
                )
                with mixed_room(self._items, Counts(points, count, images), shapes, sources) as room:
                    _unpack(numbers, room)
            del self._packed[: numbers.nbytes]

    def drop(self) -> None:
        """For good: a call that another thread is still making adds nothing."""
        self._dropped = True

    def _keep(self, record: bytes) -> bool:
        packed = self._packed
        packed += record
        if len(packed) > _MOST_BYTES:
            self.flush()
        return True

    def _new_source(self, texture: Texture) -> list[Any]:
        with self._items.lock:
            return self._sources.setdefault(texture, [len(self._sources), math.inf])


@kernel
def _count(numbers: Vector[np.float64]) -> tuple[int, int, int, int]:
    """The points, items, images and fills."""
    at = points = items = images = fills = 0
    while at < len(numbers):
        kind, count = int(numbers[at + _KIND]), int(numbers[at + _COUNT])
        points += CORNERS if kind == _RECT else count + (kind == FILL)
        items, images, fills = items + 1, images + (kind == IMAGE), fills + (kind in (FILL, _RECT))
        at += _POINTS + 2 * count + _IMAGE_NUMBERS * (kind == IMAGE)
    return points, items, images, fills


@kernel
def _unpack(numbers: Vector[np.float64], room: Mixed) -> None:
    at = point = image = 0
    for item in range(len(room.shapes)):
        kind, count, first = int(numbers[at + _KIND]), int(numbers[at + _COUNT]), at + _POINTS
        if kind == _RECT:
            put_box(
                room.points,
                room.radii,
                point,
                (numbers[first], numbers[first + 1], numbers[first + 2], numbers[first + 3]),
            )
            point += CORNERS
        else:
            for own in range(count + (kind == FILL)):
                given = first + 2 * own * (own < count)  # a ring ends on its first point
                room.points[point, 0], room.points[point, 1] = numbers[given], numbers[given + 1]
                room.radii[point] = numbers[at + _RADIUS]
                point += 1
        room.ends[item], room.shapes[item], room.styles[item] = (
            point,
            FILL if kind == _RECT else kind,
            numbers[at + _STYLE],
        )
        for channel in range(4):
            room.colors[item, channel] = numbers[at + _COLOR + channel]
        at = first + 2 * count
        if kind == IMAGE:
            sprite, radians = room.sprites[image], math.radians(np.fmod(numbers[at + 2], 360))
            sprite[:] = 0
            sprite[SOURCE], sprite[SAMPLING], sprite[COS], sprite[SIN] = (
                numbers[at],
                numbers[at + 1],
                math.cos(radians),
                math.sin(radians),
            )
            sprite[WIDTH], sprite[HEIGHT] = numbers[at + 3], numbers[at + 4]
            at, image = at + _IMAGE_NUMBERS, image + 1
