"""Frames to GIF, MP4 or PNG. Each is written as it comes, so memory does not grow with the length."""

import math
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO, Protocol

from PIL import GifImagePlugin, Image

from inkplane.errors import InkplaneError
from inkplane.files import PathLike
from inkplane.surface.encode import on_white

_BT709 = _LIMITED_RANGE = 1  # as FFmpeg numbers them
_GIF_FPS = 50  # viewers slow down any delay under two hundredths of a second


class Clip(Protocol):
    """Writes frames to a file, as a film or a still."""

    def __init__(self, file: BinaryIO, size: tuple[int, int], fps: float) -> None: ...

    def wants(self, index: int) -> bool:
        """Is this frame worth reading, if it is not the last?"""

    def add(self, index: int, image: Image.Image) -> None:
        """Take the RGBA frame at this index. It is called in order, and only for those that it `wants`."""

    def finish(self, count: int, last: Image.Image) -> None:
        """Complete the file. `count` frames went by, of which `last` was the last."""


class Still:
    def __init__(self, file: BinaryIO, size: tuple[int, int], fps: float) -> None:
        self._file = file

    def wants(self, index: int) -> bool:
        return False

    def add(self, index: int, image: Image.Image) -> None:
        raise AssertionError("a still wants only the last frame")

    def finish(self, count: int, last: Image.Image) -> None:
        last.save(self._file, "PNG")


class Gif:
    """Keeps every nth frame, and rounds the times at which they start, not their lengths, so that time stays true."""

    def __init__(self, file: BinaryIO, size: tuple[int, int], fps: float) -> None:
        self._file, self._fps, self._stride = file, fps, math.ceil(fps / _GIF_FPS)
        self._waiting: tuple[int, Image.Image] | None = None  # its length is known when the next one comes

    def wants(self, index: int) -> bool:
        return index % self._stride == 0

    def add(self, index: int, image: Image.Image) -> None:
        frame = on_white(image).quantize(method=Image.Quantize.MEDIANCUT)
        if not self._waiting:
            self._file.writelines(GifImagePlugin.getheader(frame.copy(), info={"loop": 0})[0])
        self._write_until(index)
        self._waiting = index, frame

    def finish(self, count: int, last: Image.Image) -> None:
        self._write_until(count)
        self._file.write(b";")

    def _write_until(self, end: int) -> None:
        if self._waiting:
            start, frame = self._waiting
            hundredths = min(max(round(100 * end / self._fps) - round(100 * start / self._fps), 2), 65535)
            self._file.writelines(GifImagePlugin.getdata(frame, duration=10 * hundredths, include_color_table=True))


class Mp4:
    def __init__(self, file: BinaryIO, size: tuple[int, int], fps: float) -> None:
        import av

        self._container = av.open(file, "w", format="mp4")
        self._size = width, height = size[0] + size[0] % 2, size[1] + size[1] % 2
        # yuv420p is what every player reads, and why the sides must be even.
        self._stream = self._container.add_stream(
            "libx264",
            Fraction(fps).limit_denominator(1001),
            {"crf": "18"},
            width=width,
            height=height,
            pix_fmt="yuv420p",
        )
        # Players guess the colors of an untagged film from its size.
        codec = self._stream.codec_context
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        codec.color_range = _LIMITED_RANGE

    def wants(self, index: int) -> bool:
        return True

    def add(self, index: int, image: Image.Image) -> None:
        import av

        padded = Image.new("RGB", self._size, "white")
        padded.paste(image, mask=image)
        frame = av.VideoFrame.from_image(padded)  # type: ignore[no-untyped-call]
        self._container.mux(self._stream.encode(frame.reformat(format="yuv420p", dst_colorspace="ITU709")))

    def finish(self, count: int, last: Image.Image) -> None:
        self._container.mux(self._stream.encode())
        self._container.close()


def clip_kind(path: PathLike) -> type[Clip]:
    """Give the writer for this name's suffix. Raises an error that says why if there is none."""
    kinds: dict[str, type[Clip]] = {".gif": Gif, ".mp4": Mp4, ".png": Still}
    kind = kinds.get(Path(path).suffix.lower())
    if kind is None:
        raise ValueError(f"to must end in .gif, .mp4 or .png, not {path}")
    if kind is Mp4:
        try:
            import av  # noqa: F401
        except ImportError:
            raise InkplaneError(f"{path}: MP4 needs inkplane's extra `video`, or `pip install av`") from None
    return kind
