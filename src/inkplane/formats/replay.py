"""A film of a document being made, as MP4 or GIF."""

import math
from collections.abc import Callable
from typing import Any, BinaryIO

import PIL.Image

from inkplane.canvas.document import Document
from inkplane.canvas.replay import Replay
from inkplane.canvas.viewport import Viewport
from inkplane.files import PathLike
from inkplane.formats.camera_work import CameraWork
from inkplane.formats.clip import Gif, clip_kind
from inkplane.picture.arguments import Bounds, extent, positive
from inkplane.picture.color import Color, one_color
from inkplane.picture.view import View

_MP4, _GIF = ((1280, 720), 30), ((800, 450), 12.5)  # the usual size, and frames a second
_HOLD = 1.0  # seconds on the finished drawing
_LONGEST, _LARGEST_SIDE = 12 * 3600, 8192


def write_replay(
    file: BinaryIO,
    document: Document,
    path: PathLike,
    size: Any,
    speed: float,
    scale: float,
    region: Bounds | None,
    background: Color | None,
    renderer: str | None,
    progress: Callable[[float], None],
) -> None:
    """`path` says the format. With a region the view stays on that, and otherwise it follows the work."""
    kind, speed = clip_kind(path), positive(speed, "speed")
    usual, fps = _GIF if kind is Gif else _MP4
    shown = (region[2] - region[0], region[3] - region[1]) if region else usual
    across, down = (shown[0] * scale, shown[1] * scale) if size is None else extent(size, "size")
    if not max(across, down) <= _LARGEST_SIDE:
        raise ValueError(f"size comes to {across:.6g} by {down:.6g}; a film has at most {_LARGEST_SIDE} pixels a side")
    pixels, replay = (max(round(across), 1), max(round(down), 1)), Replay(document)
    if not replay.duration / speed <= _LONGEST:
        raise ValueError(f"at this speed the film would last over {_LONGEST // 3600} hours")
    camera, paper = (
        None if region else CameraWork(replay, pixels),
        None if background is None else one_color(background),
    )
    viewport = Viewport(replay.document, *pixels, renderer=renderer, background=paper)
    clip, count = kind(file, pixels, fps), math.ceil((replay.duration / speed + _HOLD) * fps)
    for index in range(count):
        seconds = index / fps * speed
        viewport.show_draft(*replay.seek(seconds))
        viewport.update(camera.view_at(seconds) if camera else View.fit(region or (), pixels))
        if has_changed := any(viewport.take_changes()):
            image = PIL.Image.fromarray(viewport.surface.pixels())
        if has_changed or kind is not Gif:  # a GIF's frame just stays longer
            clip.add(index, image)
        progress((index + 1) / count)
    clip.finish(count, image)
