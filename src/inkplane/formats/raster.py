"""Writing a region as PNG or JPEG, band by band."""

import io
import math
from collections.abc import Iterator

import numpy as np
import PIL.Image

from inkplane.files import replacing
from inkplane.formats.render import background_of, is_document, painter
from inkplane.formats.request import Request
from inkplane.images.png_stream import write_png
from inkplane.inputs.arguments import Array, Bounds
from inkplane.inputs.color import Rgba
from inkplane.items.target import setting, whole_view
from inkplane.items.view import View, box_under
from inkplane.surface.encode import IMAGE_FORMATS, write_pixels
from inkplane.surface.surface import Thing, parts_of

_LIMITS = {"PNG": (2**20, 2**36), "JPEG": (65_500, 2**28)}  # a side, and in all; a JPEG is held whole in memory
_BAND_PIXELS = 2**24
_WIDEST_PIECE = 4096


def write(request: Request) -> None:
    """Write a PNG or a JPEG. Its pixels hold nothing that does not show, so it is drawn straight from the thing."""
    format, density = IMAGE_FORMATS[request.suffix], (request.dpi or 96) * request.scale
    if request.view:
        thing, size = request.thing, (int(request.size[0]), int(request.size[1]))
        region = box_under(request.view, (0, 0, *size), size)
    else:
        thing, ((region, *_),) = request.on_sheets(request.scale * 96 / (request.dpi or 96))
        size = _size_of(region, request.scale, format)
    for document in filter(is_document, parts_of(thing)):
        from inkplane.document.document import history_of
        from inkplane.showing.files import check_files

        check_files(history_of(document), region)
    paper = background_of(thing, request.background)
    if request.view:
        bands = iter([painter(thing, size, paper, request.renderer, strict=True)(request.view).pixels()])
    else:
        bands = _bands(thing, region, size, paper, request)
    with replacing(request.path) as file:
        if format == "JPEG":
            dpi = min(max(round(density), 1), 2**16 - 1)
            write_pixels(np.concatenate([band.copy() for band in bands]), file, format, dpi)
        else:
            whole = min(max(round(density / 0.0254), 1), 2**31 - 1) * 0.0254  # the file has whole pixels to a meter
            PIL.Image.new("RGBA", (1, 1)).save(model := io.BytesIO(), "PNG", dpi=(whole, whole))
            write_png(file, size, bands, model.getvalue())
        if request.view:
            request.progress(1)


def _size_of(region: Bounds, scale: float, format: str) -> tuple[int, int]:
    across, down = (region[2] - region[0]) * scale, (region[3] - region[1]) * scale
    side, total = _LIMITS[format]
    if not (max(across, down) <= side and across * down <= total):
        raise ValueError(
            f"region and scale come to {across:.6g} by {down:.6g} pixels; "
            f"the limit for {format} is {side:,} a side and {total:,} in all"
        )
    return max(math.ceil(across - 1e-6), 1), max(math.ceil(down - 1e-6), 1)


def _bands(thing: Thing, region: Bounds, size: tuple[int, int], paper: Rgba, request: Request) -> Iterator[Array]:
    """Each takes the memory of the last."""
    (width, height), scale = size, request.scale
    piece_width = math.ceil(width / math.ceil(width / _WIDEST_PIECE))
    piece_height = math.ceil(height / math.ceil(height / min(_BAND_PIXELS // width, _WIDEST_PIECE)))
    paint = painter(thing, (piece_width, piece_height), paper, request.renderer, scale, strict=True)
    band = np.empty((piece_height, width, 4), np.uint8)
    whole = View((region[0] + width / 2 / scale, region[1] + height / 2 / scale), scale)
    for top in range(0, height, piece_height):
        for left in range(0, width, piece_width):
            center = region[0] + (left + piece_width / 2) / scale, region[1] + (top + piece_height / 2) / scale
            with setting(whole_view, (whole, size)):
                band[:, left : left + piece_width] = paint(View(center, scale)).pixels()[:, : width - left]
        yield band[: height - top]
        request.progress(min((top + piece_height) / height, 1))
