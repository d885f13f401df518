"""A heavy figure's PNG. Pillow tries five filters on every row, on one thread, which takes longer than our drawing."""

import io
import struct
from typing import Any

import matplotlib.image
import numpy as np
import png
from matplotlib import cbook
from zlib_ng import zlib_ng

from inkplane.inputs.arguments import Array
from inkplane.jit.machine import core_count
from inkplane.jit.workers import for_each

_LEVEL = 4  # on the everyday figures, about Pillow's size in a tenth of its time
_BYTES_A_STRIP = 2**19
_NO_FILTER, _UP = 0, 2
_HEADER, _LAST_BLOCK = b"\x78\x5e", b"\x03\x00"  # of a zlib stream


def save_png(pixels: Array, target: Any, dpi: float, metadata: Any) -> None:
    """Write RGBA pixels to a path or a file, with the very chunks of metadata that matplotlib would."""
    matplotlib.image.imsave(model := io.BytesIO(), pixels[:1, :1], format="png", dpi=dpi, metadata=metadata)
    chunks = []
    for kind, data in png.Reader(bytes=model.getvalue()).chunks():
        if kind == b"IHDR":
            data = struct.pack(">II", pixels.shape[1], pixels.shape[0]) + data[8:]
        chunks += [(kind, part) for part in (_compressed(pixels) if kind == b"IDAT" else [data])]
    with cbook.open_file_cm(target, "wb") as file:
        png.write_chunks(file, chunks)


def _compressed(pixels: Array) -> list[bytes]:
    """The parts of one zlib stream. Strips are compressed apart, so the bytes do not depend on the threads."""
    rows = pixels.reshape(len(pixels), -1)
    lines, step = np.empty((len(rows), 1 + rows.shape[1]), np.uint8), max(_BYTES_A_STRIP // rows.shape[1], 1)
    parts, threads = [b""] * -(-len(rows) // step), core_count()

    def compress(thread: int) -> None:
        for number in range(thread, len(parts), threads):
            own, strip = rows[number * step : (number + 1) * step], lines[number * step : (number + 1) * step]
            strip[:, 0], strip[:, 1:] = _NO_FILTER, own
            if _is_smooth(own):
                strip[1:, 0], strip[1:, 1:] = _UP, own[1:] - own[:-1]
            packer = zlib_ng.compressobj(_LEVEL, wbits=-15)
            parts[number] = packer.compress(strip) + packer.flush(zlib_ng.Z_SYNC_FLUSH)

    for_each(compress, min(threads, len(parts)))
    return [_HEADER, *parts, _LAST_BLOCK + struct.pack(">I", zlib_ng.adler32(lines))]


def _is_smooth(rows: Array) -> bool:
    """Do some rows from the middle pack better as differences? Photographs do, and flat colors do not."""
    some = rows[len(rows) // 2 :][:7]
    return len(zlib_ng.compress(some[1:] - some[:-1], 2)) < len(zlib_ng.compress(some[1:], 2)) * 0.9
