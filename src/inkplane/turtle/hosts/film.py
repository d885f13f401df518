"""A GIF of the drawing being made."""

import math
import zlib

import PIL.Image

from inkplane.files import PathLike, replacing
from inkplane.formats.film.clip import Gif
from inkplane.turtle.drawing.scene import Scene
from inkplane.turtle.hosts.host import Headless

_FPS = 25
_LONGEST = 20  # seconds, unless the run has a limit of its own
_QUICKEST_STEP = 0.002  # seconds; about what a window takes to show one
_HOLD = 2 * _FPS


class Film(Headless):
    """Animation takes its time here, on a clock of the film's own. A long film drops every other frame, and so on."""

    animates = True

    def __init__(self, scene: Scene, seconds: float | None, scale: float) -> None:
        super().__init__(scene, seconds)
        self._scale, self._time, self._interval = scale, 0.0, 1 / _FPS
        self._frames: dict[int, tuple[tuple[int, ...], bytes]] = {}  # by index, where the picture changed

    def step(self, seconds: float) -> None:
        seconds = max(seconds, _QUICKEST_STEP)
        if self._seconds:
            self._advance(self.now + seconds)
        else:
            self._roll(seconds)
        super().step(seconds)

    def write(self, path: PathLike) -> None:
        last = self._next_frame()
        self._shoot(last)
        size = self._image(max(self._frames)).size
        with replacing(path) as file:
            gif = Gif(file, size, _FPS)
            for index in self._frames:
                gif.add(index, image := self._image(index).resize(size))
            gif.finish(last + (1 if self._out_of_time else _HOLD), image)

    def _advance(self, time: float) -> None:
        if not self.closed and self.now < self._end:
            self._roll(min(time, self._end) - self.now)
        super()._advance(time)

    def _roll(self, seconds: float) -> None:
        index = self._next_frame()
        self._time += seconds
        if index < self._next_frame():
            self._shoot(index)
        while self._next_frame() > (self._seconds or _LONGEST) * _FPS + 1:
            self._interval *= 2
            self._frames = {(index + 1) // 2: frame for index, frame in self._frames.items()}

    def _next_frame(self) -> int:
        return math.ceil(self._time / self._interval - 1e-6)

    def _shoot(self, index: int) -> None:
        if self.scene.has_changed():
            pixels = self.scene.paint(self.scene.page, self._scale).pixels()
            self._frames[index] = pixels.shape[1::-1], zlib.compress(pixels.data, 1)

    def _image(self, index: int) -> PIL.Image.Image:
        (width, height), packed = self._frames[index]
        return PIL.Image.frombytes("RGBA", (width, height), zlib.decompress(packed))
