"""The loop with no window: even steps of time, into a file."""

import math
from collections.abc import Generator
from pathlib import Path

import numpy as np
from PIL import Image

from inkplane.files import PathLike, replacing
from inkplane.formats.film.clip import Clip
from inkplane.interrupt import stop_on_interrupt
from inkplane.progress import progress_bar
from inkplane.surface.access import shape_of
from inkplane.window.frame import Frame


def record(frame: Frame, path: PathLike, kind: type[Clip], fps: float, seconds: float) -> Generator[Frame, None, None]:
    """Yield the frame for `seconds` of simulated time, and write what is drawn to a clip of this kind."""
    surface, count = frame.surface, max(math.ceil(seconds * fps - 1e-9), 1)
    pixels = np.empty(shape_of(surface), np.uint8)

    def shown() -> Image.Image:
        image = Image.fromarray(surface.pixels(pixels))
        shrinks = image.width >= surface.size[0] and image.height >= surface.size[1]
        return image.resize(surface.size, Image.Resampling.BOX if shrinks else Image.Resampling.BILINEAR)

    with replacing(path) as file, stop_on_interrupt() as stop, progress_bar(Path(path).name) as progress:
        clip = kind(file, surface.size, fps)
        for index in range(count):
            frame.index, frame.time, frame.dt, frame.fps = index, index / fps, 1 / fps, fps
            try:
                yield frame
            except GeneratorExit:  # the program left its loop, and this frame is its last
                stop.set()
            if clip.wants(index):
                clip.add(index, shown())
            progress((index + 1) / count)
            if stop.is_set():
                break
        clip.finish(index + 1, shown())
