"""Writing a PNG band by band, on all cores.

Pillow needs it whole, and tries five filters on every row on one thread.
"""

import io
import struct
from collections.abc import Iterable
from typing import Any

import numpy as np
from PIL.PngImagePlugin import ChunkStream, putchunk
from zlib_ng import zlib_ng

from inkplane.inputs.arguments import Array
from inkplane.jit.machine import core_count
from inkplane.jit.workers import for_each

_LEVEL = 4  # on matplotlib's everyday figures, about Pillow's size in a tenth of its time
_BYTES_A_STRIP = 2**19
_NO_FILTER, _UP = 0, 2
_HEADER, _LAST_BLOCK = b"\x78\x5e", b"\x03\x00"  # of a zlib stream
_SIGNATURE_BYTES = 8


def write_png(file: Any, size: tuple[int, int], bands: Iterable[Array], model: bytes) -> None:
    """Write bands of RGBA rows, from the top, as one PNG of `size`, with the metadata of `model`, a tiny RGBA PNG."""
    source = io.BytesIO(model)
    file.write(source.read(_SIGNATURE_BYTES))
    chunks, kind = ChunkStream(source), b""
    while kind != b"IEND":
        kind, _, length = chunks.read()
        data = source.read(length + 4)[:length]  # and its checksum
        if kind == b"IDAT":
            _write_pixels(file, bands)
        else:
            putchunk(file, kind, struct.pack(">II", *size) + data[8:] if kind == b"IHDR" else data)


def _write_pixels(file: Any, bands: Iterable[Array]) -> None:
    checksum = zlib_ng.adler32(b"")
    putchunk(file, b"IDAT", _HEADER)
    for band in bands:
        lines, parts = _compressed(band.reshape(len(band), -1))
        checksum = zlib_ng.adler32(lines, checksum)
        for part in parts:
            putchunk(file, b"IDAT", part)
    putchunk(file, b"IDAT", _LAST_BLOCK + struct.pack(">I", checksum))


def _compressed(rows: Array) -> tuple[Array, list[bytes]]:
    """Give the filtered rows and their deflated strips.

    Those are made apart, so the threads do not change the bytes.
    """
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
    return lines, parts


def _is_smooth(rows: Array) -> bool:
    """Do some rows from the middle pack better as differences? Photographs do, and flat colors do not."""
    some = rows[len(rows) // 2 :][:7]
    return len(zlib_ng.compress(some[1:] - some[:-1], 2)) < len(zlib_ng.compress(some[1:], 2)) * 0.9
