"""The GPU side of the seam. Nothing here waits for the device, except to read pixels or to time a band."""

import struct
from typing import Any

import numpy as np

from inkplane.gpu.context import Context
from inkplane.gpu.device import GrowingBuffer
from inkplane.gpu.pages import Page
from inkplane.gpu.programs import GROUP, TILE
from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.item_list import Contents
from inkplane.picture.texture import Texture
from inkplane.picture.view import Placement

_SHAPE_BYTES = 48
_VIEW = struct.Struct("<7d6f4I")


class GpuRenderer:
    """A band is a row of tiles. The pixels lie row by row in *slabs*: as many bands as one buffer may hold."""

    def __init__(self, width: int, height: int, context: Context) -> None:
        self.context, self._size = context, (width, height)
        self._columns, self.bands = -(-width // TILE), -(-height // TILE)
        device = self._device = context.device
        self._slab_rows = device.binding_bytes // (4 * width * TILE) * TILE
        with device.working():
            self._slabs = self._new_slabs()
            self._view, self._levels = device.buffer(_VIEW.size, uniform=True), GrowingBuffer(device)
        self._kept: list[tuple[range, Any]] = []
        self._table = b""

    def clear(self, premultiplied: bytes) -> None:
        self._on_every_pixel("pixels.fill", int.from_bytes(premultiplied, "little"))

    def fade(self, amount: float) -> None:
        self._on_every_pixel("pixels.fade", int(np.float32(1 - amount).view(np.uint32)))

    def prepare(self, contents: Contents, placement: Placement, band: int | None = None) -> None:
        self._placement, self._epoch = placement, object()
        screen = placement.screen()
        pixel = max(screen.pixel_width, 1e-18), max(screen.pixel_height, 1e-18)
        view = _VIEW.pack(*screen[:7], *screen[3:7], *pixel, *self._size, self._columns, self.bands)
        with self._device.working():
            self._device.upload(self._view, 0, view)

    def draw(self, contents: Contents, band: int | None = None, isolated: bool = False) -> None:
        with self._device.working():
            pages = self.context.pages.in_view(contents, _box_in_view(self._placement))
            if not pages:
                return
            self._locate_textures(contents)
            deepest = int(contents.items.depths.max())
            carried = 16 * (4 + (6 + deepest) * GROUP) if len(pages) > 1 else 0  # bytes a tile; see blend.wgsl
            at_once = min(self._device.workgroups, self._device.binding_bytes // max(carried, 1))
            for rows, pixels in self._slabs:
                bands = range(rows.start // TILE, -(-rows.stop // TILE))
                if band is not None:
                    bands = range(band, band + (band in bands))
                tiles = range(bands.start * self._columns, bands.stop * self._columns)
                for first in tiles[::at_once]:
                    count = min(at_once, tiles.stop - first)
                    self.context.carry.reserve(count * carried)
                    for page in pages:
                        job = first, rows.start, page is pages[0], page is pages[-1], isolated, deepest
                        self._draw_page(contents, page, count, self._device.constant(*job), pixels)
            if band is not None:
                self._device.wait()

    def wait(self) -> None:
        with self._device.working():
            self._device.wait()

    def keep(self, band: int) -> None:
        with self._device.working():
            self._kept = self._kept or self._new_slabs()
            self._copy_band(band, self._slabs, self._kept)

    def restore(self, band: int) -> None:
        with self._device.working():
            self._copy_band(band, self._kept, self._slabs)

    def snapshot(self) -> Texture:
        with self._device.working():
            return self.context.atlas.snapshot(self._size, self._slabs)

    def read(self, out: Array, straight: bool, swapped: bool) -> None:
        device = self._device
        with device.working():
            for rows, pixels in self._slabs:
                part = out[rows.start : rows.stop].reshape(-1)
                converted, count = self.context.converted.reserve(part.size), part.size // 4
                device.for_each(
                    "pixels.convert", count, {0: device.constant(count, straight, swapped), 1: pixels, 2: converted}
                )
                part[:] = np.frombuffer(device.read_back(converted, part.size), np.uint8)

    def _draw_page(self, contents: Contents, page: Page, tiles: int, job: Any, pixels: Any) -> None:
        context, device, has_images = self.context, self._device, bool(contents.sources)
        context.pages.make_resident(page, contents.items)
        points, items, extras = (each.buffer for each in page.buffers)
        slots = page.end - page.start
        groups = -(-slots // GROUP)
        shapes = context.shapes.reserve(slots * _SHAPE_BYTES)
        lines = context.lines.reserve((self._columns + self.bands) * groups * GROUP // 8)
        both = {
            0: self._view,
            1: device.constant(slots),
            2: items,
            3: extras,
            4: self._levels.buffer,
            6: shapes,
            7: lines,
        }
        projected = self._epoch, id(page), page.version
        if context.projected != projected:
            device.dispatch("project.project", groups, both | {5: points}, has_images)
            context.projected = projected
        own = {5: job, 8: context.carry.buffer, 9: pixels, 10: context.atlas.view}
        device.dispatch("shade.shade", tiles, both | own, has_images)

    def _locate_textures(self, contents: Contents) -> None:
        self._textures = contents.textures(self._placement)  # alive, so that their rows are not given away
        table = self.context.atlas.locate(self._textures).tobytes()
        if table != self._table:
            self._levels.used = 0
            self._levels.append(table)
            self._table, self._epoch = table, object()

    def _new_slabs(self) -> list[tuple[range, Any]]:
        width, height = self._size
        parts = [range(height)[top : top + self._slab_rows] for top in range(0, height, self._slab_rows)]
        return [(rows, self._device.buffer(4 * width * len(rows))) for rows in parts]

    def _copy_band(self, band: int, sources: list[tuple[range, Any]], targets: list[tuple[range, Any]]) -> None:
        slab, row = divmod(band * TILE, self._slab_rows)
        start, size = (4 * self._size[0] * rows for rows in (row, min(TILE, self._size[1] - band * TILE)))
        self._device.encoder.copy_buffer_to_buffer(sources[slab][1], start, targets[slab][1], start, size)

    def _on_every_pixel(self, kernel: str, argument: int) -> None:
        with self._device.working():
            for rows, pixels in self._slabs:
                count = self._size[0] * len(rows)
                self._device.for_each(kernel, count, {0: self._device.constant(count, argument), 1: pixels})


def _box_in_view(placement: Placement) -> Bounds:
    """On the canvas, with a margin for soft edges."""
    view, (width, height), scale = placement
    margin = 3 / min(scale)
    with np.errstate(all="ignore"):
        corners = view.to_canvas(
            [(x, y) for x in (-margin, width + margin) for y in (-margin, height + margin)], (width, height)
        )
    (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
    return left, top, right, bottom
