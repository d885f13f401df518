"""Single items, waiting as packed numbers to become rows all at once.

Making room in a picture's tables costs a hundred times what packing one item does. Each method
here takes only plain, valid arguments. For any other it gives False, and the caller goes the long
way, which converts them or names the fault.

record  float64s: its kind, style, number of points, radius and color, then the points, and for an
        image its source, sampling, angle, width and height. Text has its label for a sampling, and its
        halo for a radius.
"""

import functools
import math
import struct
from collections.abc import Callable
from typing import Any

import numpy as np

from inkplane.images.image import Image
from inkplane.images.texture import Texture, TextureSource
from inkplane.images.textured import texture_of, unit_of
from inkplane.inputs.color import Rgba, one_color
from inkplane.items.columns import (
    COS,
    FILL,
    HALO,
    HALO_RADIUS,
    HEIGHT,
    IMAGE,
    LABEL,
    SAMPLING,
    SHAPES,
    SIN,
    SOURCE,
    STROKE,
    TEXT,
    WIDTH,
    Counts,
)
from inkplane.items.style import PLAIN, Style
from inkplane.jit import Vector, kernel
from inkplane.picture.rows.item_list import ItemList
from inkplane.picture.rows.mixed import Mixed, mixed_room
from inkplane.picture.rows.rects import CORNERS, put_box
from inkplane.picture.rows.sheets import one_cell

_RECT = SHAPES  # a kind of record: a fill, given by two corners
_KIND, _STYLE, _COUNT, _RADIUS, _COLOR, _POINTS = 0, 1, 2, 3, 4, 8
_IMAGE_NUMBERS = 5
_MOST_POINTS = 64  # past which NumPy is as quick
_MOST_BYTES = 2**18
_LARGEST = 1e300
_WRONG = TypeError, ValueError, OverflowError, struct.error
_pack = [struct.Struct(f"{_POINTS + 2 * points}d").pack for points in range(_MOST_POINTS + 1)]
_pack_image = struct.Struct(f"{_POINTS + 2 + _IMAGE_NUMBERS}d").pack
_BYTE, _ARRAY = np.uint8, np.ndarray  # looking them up in NumPy takes a tenth of a call
_named_color = functools.lru_cache(maxsize=1024)(one_color)


def _rgba(color: Any) -> Rgba:
    kind = type(color)
    if kind is str:
        return _named_color(color)
    if kind is _ARRAY and color.dtype.kind == "f":
        color = color.tolist()
    elif kind is not tuple and kind is not list:
        return one_color(color)
    red, green, blue, alpha = color if len(color) == 4 else (*color, 1.0)
    if (
        0.0 <= red <= 1.0
        and 0.0 <= green <= 1.0
        and 0.0 <= blue <= 1.0
        and 0.0 <= alpha <= 1.0
        and type(red) is not _BYTE
    ):
        return red, green, blue, alpha
    return one_color(color)


def plain(values: Any) -> Any:
    """As a list or a tuple. Raises TypeError for what only NumPy can read rightly."""
    if type(values) is tuple or type(values) is list:
        return values
    if type(values) is _ARRAY and values.size <= 2 * _MOST_POINTS:
        return values.tolist()
    raise TypeError


class Pending:
    """Threads may add at once: appending to a bytearray is atomic."""

    def __init__(self, items: ItemList) -> None:
        self._items = items
        self._packed = bytearray()
        self._uses: dict[object, _Use | _Words] = {}
        self._images: dict[Image, _Use] = {}
        self._numbers: dict[Style, int] = {}
        self._dropped = False
        self.follow_transform()

    def follow_transform(self) -> None:
        """Set the limit on single items' numbers from the transform. Call it, with nothing waiting, at each change."""
        *matrix, x, y = map(abs, self._items.affine)
        self._largest = (_LARGEST - x - y) / max(sum(matrix), 1)
        self._numbers = {}

    def number_of(self, style: Style) -> int:
        """The number to pass as `style` to the methods here. It holds until the transform changes."""
        if style not in self._numbers:
            with self._items.lock:
                self._numbers[style] = PLAIN if self._dropped else self._items.style_index(style)
        return self._numbers[style]

    def disc(self, center: Any, radius: Any, color: Any, style: int = PLAIN) -> bool:
        try:
            x, y = center if type(center) is tuple else plain(center)
            if not (radius >= 0 and math.hypot(x, y, radius) < self._largest):
                return False
            red, green, blue, alpha = _rgba(color)
            return self._keep(_pack[1](STROKE, style, 1.0, radius, red, green, blue, alpha, x, y))
        except _WRONG:
            return False

    def line(self, start: Any, end: Any, width: Any, color: Any, style: int = PLAIN) -> bool:
        try:
            (x0, y0), (x1, y1) = plain(start), plain(end)
            if not (width >= 0 and math.hypot(x0, y0, x1, y1, width) < self._largest):
                return False
            red, green, blue, alpha = _rgba(color)
            return self._keep(_pack[2](STROKE, style, 2, width / 2, red, green, blue, alpha, x0, y0, x1, y1))
        except _WRONG:
            return False

    def rect(self, box: Any, color: Any, style: int = PLAIN) -> bool:
        try:
            left, top, right, bottom = box if type(box) is tuple else plain(box)
            if not math.hypot(left, top, right, bottom) < self._largest:
                return False
            red, green, blue, alpha = _rgba(color)
            return self._keep(_pack[2](_RECT, style, 2.0, 0.0, red, green, blue, alpha, left, top, right, bottom))
        except _WRONG:
            return False

    def path(self, shape: int, points: Any, width: Any, color: Any, style: int = PLAIN) -> bool:
        """Queue one short stroke or fill with no gap, as `shape` says. False if it must go the long way."""
        try:
            if not 0 < len(points) <= _MOST_POINTS:
                return False
            flat = [number for x, y in map(plain, plain(points)) for number in (x, y)]
            if not (width >= 0 and math.hypot(width, *flat) < self._largest):
                return False
            return self._keep(_pack[len(points)](shape, style, len(points), width / 2, *_rgba(color), *flat))
        except _WRONG:
            return False

    def sprite(
        self,
        image: Any,
        position: Any,
        angle: Any,
        scale: Any,
        opacity: Any,
        smooth: Any,
        cell: Any,
        style: int = PLAIN,
    ) -> bool:
        try:
            x, y = position if type(position) is tuple else plain(position)
            across, down = scale if type(scale) is tuple else (scale, scale)
            if not (
                0 <= opacity <= 1
                and type(smooth) is bool
                and math.hypot(x, y, angle, across, down) * 1e100 < self._largest
            ):
                return False
            use = self._images.get(image) if cell is None else None
            use = use or self._use_of(image, cell)
            if smooth and not abs(across) >= use.least_scale <= abs(down):
                with self._items.lock:
                    use.least_scale = min(use.least_scale, abs(across), abs(down))
            width, height = use.width * float(across), use.height * float(down)
            return self._keep(
                _pack_image(
                    IMAGE, style, 1.0, 0.0, 1.0, 1.0, 1.0, opacity, x, y, use.number, smooth, angle, width, height
                )
            )
        except _WRONG:
            return False

    def text(
        self,
        text: Any,
        position: Any,
        size: Any,
        color: Any,
        setting: Any,
        angle: Any,
        wrap: Any,
        halo: Any,
        style: int,
    ) -> bool:
        """Queue one label. `setting` is (font, align, valign). False if it must go the long way."""
        try:
            x, y = position if type(position) is tuple else plain(position)
            if not (type(text) is str and size > 0 and math.hypot(x, y, angle, size) * 1e100 < self._largest):
                return False
            if wrap is not None and not 0 < wrap < _LARGEST:
                return False
            words = self._uses.get(setting) or self._words_of(setting)
            assert isinstance(words, _Words)
            wrap, ink, rim = (
                None if wrap is None else float(wrap / size),
                _rgba(color),
                halo is not None and _rgba(halo),
            )
            if not (text.isascii() and text.isprintable() and len(text) < 1000 and words.pairwise):
                words.check(text, wrap)  # so that a fault or a warning comes from this call
            with self._items.lock:
                rest = x, y, words.number, len(words.strings), angle, size, size
                record = _pack_image(TEXT, style, 1.0, 0.0, *ink, *rest)
                words.strings.append(text)
                words.wraps.append(wrap)
                return self._keep(_pack_image(TEXT, style, 1.0, HALO_RADIUS, *rim, *rest) + record if rim else record)
        except _WRONG:
            return False

    def flush(self) -> None:
        """Turn the waiting items into rows. Call it before anything else reads or changes the tables."""
        if not self._packed:
            return
        with self._items.lock:
            numbers = np.frombuffer(bytes(self._packed))
            points, count, images, fills, texts = _count(numbers)
            if count and not self._dropped:
                counts = (FILL, fills), (IMAGE, images - texts), (TEXT, texts)
                shapes = [shape for shape, present in counts if present]
                sources = [use.source() for use in self._uses.values()]
                with mixed_room(self._items, Counts(points, count, images), shapes, sources) as room:
                    _unpack(numbers, room)
            del self._packed[: numbers.nbytes]
            for use in self._uses.values():
                if isinstance(use, _Words):
                    use.strings, use.wraps = [], []

    def drop(self) -> None:
        """Give up the waiting items and all later ones, so that a call that another thread is making adds nothing."""
        self._dropped = True

    def _keep(self, record: bytes) -> bool:
        packed = self._packed
        packed += record
        if len(packed) > _MOST_BYTES:
            self.flush()
        return True

    def _words_of(self, setting: Any) -> "_Words":
        with self._items.lock:
            return self._uses.setdefault(setting, _Words(len(self._uses), setting))  # type: ignore[return-value]

    def _use_of(self, image: Any, cell: Any) -> "_Use":
        texture = texture_of(image) if cell is None else one_cell(texture_of(image), plain(cell))
        with self._items.lock:
            use = self._uses.setdefault(texture, _Use(len(self._uses), texture, unit_of(image)))
        assert isinstance(use, _Use)
        if cell is None and type(image) is Image:  # a surface's pixels change
            self._images[image] = use
        return use


class _Use:
    """A texture that some record shows."""

    def __init__(self, number: int, texture: Texture, unit: tuple[float, float]) -> None:
        self.number, self._texture, self._unit = number, texture, min(unit)
        self.width, self.height = texture.size[0] * unit[0], texture.size[1] * unit[1]
        self.least_scale = math.inf  # of those that are smooth

    def source(self) -> tuple[TextureSource, float]:
        return self._texture, self.least_scale * self._unit


class _Words:
    """The strings that records show in one font and alignment. They are shaped together."""

    def __init__(self, number: int, setting: tuple[Any, str, str]) -> None:
        from inkplane.picture.rows import texts as rows  # only programs with text need HarfBuzz
        from inkplane.text import (
            font,  # only programs with text need HarfBuzz
            shaping,  # only programs with text need HarfBuzz
        )

        self.number, self._setting = number, rows.setting_of(*setting)
        typeface = font.typeface_of(self._setting.font)
        self.pairwise = typeface.pairwise
        self.check: Callable[[str, float | None], object] = lambda text, wrap: shaping.lines_of(text, typeface, wrap)
        self.strings: list[str] = []
        self.wraps: list[float | None] = []

    def source(self) -> tuple[TextureSource, float]:
        from inkplane.text.labels import NO_TEXTURE, Labels

        return Labels(self.strings, self._setting, self.wraps) if self.strings else NO_TEXTURE, math.inf


@kernel
def _count(numbers: Vector[np.float64]) -> tuple[int, int, int, int, int]:
    """The points, items, images and texts together, fills, and texts."""
    at = points = items = images = fills = texts = 0
    while at < len(numbers):
        kind, count = int(numbers[at + _KIND]), int(numbers[at + _COUNT])
        points += CORNERS if kind == _RECT else count + (kind == FILL)
        items, images, fills = items + 1, images + (kind in (IMAGE, TEXT)), fills + (kind in (FILL, _RECT))
        at, texts = at + _POINTS + 2 * count + _IMAGE_NUMBERS * (kind in (IMAGE, TEXT)), texts + (kind == TEXT)
    return points, items, images, fills, texts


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
        at, radius = first + 2 * count, numbers[at + _RADIUS]
        if kind in (IMAGE, TEXT):
            sprite, radians = room.sprites[image], math.radians(np.fmod(numbers[at + 2], 360))
            sprite[:] = 0
            sprite[SOURCE], sprite[SAMPLING], sprite[COS], sprite[SIN] = (
                numbers[at],
                numbers[at + 1],
                math.cos(radians),
                math.sin(radians),
            )
            sprite[WIDTH], sprite[HEIGHT] = numbers[at + 3], numbers[at + 4]
            if kind == TEXT:
                sprite[LABEL], sprite[HALO], sprite[SAMPLING] = numbers[at + 1], radius, 0
            at, image = at + _IMAGE_NUMBERS, image + 1
