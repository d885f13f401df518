"""A film of a document being made, as MP4 or GIF."""

import math
from typing import BinaryIO

import PIL.Image

from inkplane.document.document import Document, document_of, history_of
from inkplane.document.replay import Replay
from inkplane.document.view.viewport import Viewport
from inkplane.files import replacing
from inkplane.formats.film.camera_work import CameraWork
from inkplane.formats.film.clip import Clip, Gif, clip_kind
from inkplane.formats.request import Request
from inkplane.inputs.color import one_color
from inkplane.items.boxes import EVERYWHERE
from inkplane.items.view import View
from inkplane.showing.documents import what_remains
from inkplane.showing.files import check_files

_MP4, _GIF = ((1280, 720), 30), ((800, 450), 12.5)  # the usual size, and frames a second
_HOLD = 1.0  # seconds on the finished drawing
_LONGEST, _LARGEST_SIDE = 12 * 3600, 8192


def write(request: Request) -> None:
    """Film the making of what remains; or with `history`, all that happened."""
    kind, document = clip_kind(request.path), request.thing
    if not request.history:
        check_files(history_of(document), request.region or EVERYWHERE)
        document = document_of(what_remains(history_of(document), keeps_pace=True)[0])
    with replacing(request.path) as file:
        _film(file, kind, document, request)


def _film(file: BinaryIO, kind: type[Clip], document: Document, request: Request) -> None:
    """With a region the view stays on that, and otherwise it follows the work."""
    size, speed, scale, region, background = (
        request.size,
        request.speed,
        request.scale,
        request.region,
        request.background,
    )
    usual, fps = _GIF if kind is Gif else _MP4
    shown = (region[2] - region[0], region[3] - region[1]) if region else usual
    across, down = (shown[0] * scale, shown[1] * scale) if size is None else size
    if not max(across, down) <= _LARGEST_SIDE:
        raise ValueError(f"size comes to {across:.6g} by {down:.6g}; a film has at most {_LARGEST_SIDE} pixels a side")
    pixels, replay = (max(round(across), 1), max(round(down), 1)), Replay(document)
    start = request.start and replay.moment_of(Replay(request.thing), request.start)
    if not (replay.duration - start) / speed <= _LONGEST:
        raise ValueError(f"at this speed the film would last over {_LONGEST // 3600} hours")
    camera, paper = (
        None if region else CameraWork(replay, pixels, start),
        None if background is None else one_color(background),
    )
    viewport = Viewport(replay.document, *pixels, renderer=request.renderer, background=paper, strict=True)
    clip, count = kind(file, pixels, fps), math.ceil(((replay.duration - start) / speed + _HOLD) * fps)
    for index in range(count):
        seconds = start + index / fps * speed
        viewport.show_draft(*replay.seek(seconds))
        viewport.update(camera.view_at(seconds) if camera else View.fit(region or (), pixels))
        if has_changed := any(viewport.take_changes()):
            image = PIL.Image.fromarray(viewport.surface.pixels())
        if has_changed or kind is not Gif:  # a GIF's frame just stays longer
            clip.add(index, image)
        request.progress((index + 1) / count)
    clip.finish(count, image)
