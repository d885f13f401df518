"""Writing a region as PNG or JPEG, band by band."""

import math
from collections.abc import Callable, Iterator
from typing import BinaryIO

import numpy as np
import png

from inkplane.formats.render import painter
from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.color import Rgba
from inkplane.picture.view import View
from inkplane.surface.encode import write_pixels
from inkplane.surface.surface import Thing

_LIMITS = {"PNG": (2**20, 2**36), "JPEG": (65_500, 2**28)}  # a side, and in all; a JPEG is held whole in memory
_BAND_PIXELS = 2**24
_WIDEST_PIECE = 4096
_QUICK_FROM = 2**26  # pixels, past which time matters more than the last tenth of the size


def write_raster(
    file: BinaryIO,
    format: str,
    thing: Thing,
    region: Bounds,
    scale: float,
    background: Rgba,
    renderer: str | None,
    progress: Callable[[float], None],
) -> None:
    """Write a region as a PNG or JPEG, at `scale` pixels to a canvas unit. A large one is drawn in strips."""
    across, down = (region[2] - region[0]) * scale, (region[3] - region[1]) * scale
    side, total = _LIMITS[format]
    if not (max(across, down) <= side and across * down <= total):
        raise ValueError(
            f"region and scale come to {across:.6g} by {down:.6g} pixels; "
            f"the limit for {format} is {side:,} a side and {total:,} in all"
        )
    width, height = (max(math.ceil(length - 1e-6), 1) for length in (across, down))

    def bands() -> Iterator[Array]:
        piece_width = math.ceil(width / math.ceil(width / _WIDEST_PIECE))
        piece_height = math.ceil(height / math.ceil(height / min(_BAND_PIXELS // width, _WIDEST_PIECE)))
        paint = painter(thing, (piece_width, piece_height), background, renderer, scale)
        band = np.empty((piece_height, width, 4), np.uint8)
        for top in range(0, height, piece_height):
            for left in range(0, width, piece_width):
                center = region[0] + (left + piece_width / 2) / scale, region[1] + (top + piece_height / 2) / scale
                band[:, left : left + piece_width] = paint(View(center, scale)).pixels()[:, : width - left]
            yield band[: height - top]
            progress(min((top + piece_height) / height, 1))

    if format == "JPEG":
        write_pixels(np.concatenate([band.copy() for band in bands()]), file, format)
    else:
        writer = png.Writer(
            width, height, greyscale=False, alpha=True, compression=1 if width * height > _QUICK_FROM else 6
        )
        writer.write_packed(file, (row.reshape(-1).data for band in bands() for row in band))
