"""The GPU side of the seam. Nothing here waits for the device, except `read` and `wait`."""

import struct
from typing import Any

import numpy as np

from inkplane.errors import InkplaneError
from inkplane.gpu.context import Context
from inkplane.gpu.device import GrowingBuffer
from inkplane.gpu.packing import origin_near
from inkplane.gpu.pages import Page, Source
from inkplane.gpu.programs import GROUP, carried_bytes, features_of
from inkplane.gpu.styles import encode_styles
from inkplane.images.texture import Texture
from inkplane.inputs.arguments import Array
from inkplane.items.columns import STROKE
from inkplane.items.contents import Contents
from inkplane.items.tiles import TILE, DrawnTiles, Tiles, all_tiles
from inkplane.items.view import Placement
from inkplane.jit.machine import core_count
from inkplane.lowering.keeping import Lowering
from inkplane.lowering.layout import FOR_GPU

_SHAPE_BYTES = 48
_ORIGIN_WORDS = struct.Struct("<6I")
_VIEW = struct.Struct("<7d6f4I")


class GpuRenderer:
    """The pixels lie scanline by scanline in *slabs*: as many rows of tiles, with fractions, as a buffer holds."""

    def __init__(self, width: int, height: int, context: Context) -> None:
        self.context, self._size = context, (width, height)
        self.tiles = all_tiles(width, height)
        device = self._device = context.device
        self._slab_height = device.binding_bytes // (8 * width * TILE) * TILE
        with device.working():
            self._slabs = self._new_slabs()
            self._view, self._levels = device.buffer(_VIEW.size, uniform=True), GrowingBuffer(device)
            self._styles = GrowingBuffer(device)
        self._kept: list[tuple[range, Any]] = []
        self._drawn, self._has_fractions = DrawnTiles(self.tiles), False
        self._table = self._style_table = b""
        self._lowering = Lowering(FOR_GPU, core_count())

    def clear(self, premultiplied: bytes, tiles: Tiles) -> None:
        color, width = int.from_bytes(premultiplied, "little"), self._size[0]
        left, across = tiles.left * TILE, min(tiles.right * TILE, width) - tiles.left * TILE
        with self._device.working():
            for scanlines, pixels in self._slabs:
                if part := range(max(scanlines.start, tiles.top * TILE), min(scanlines.stop, tiles.bottom * TILE)):
                    first, count = (part.start - scanlines.start) * width + left, across * len(part)
                    argument = self._device.constant(count, color, self._has_fractions, 0, first, across, width)
                    self._device.for_each("pixels.fill", count, {0: argument, 1: pixels})
        self._drawn.clear(tiles)
        self._has_fractions &= tiles != self.tiles

    def fade(self, amount: float) -> None:
        self._drawn.draw(self.tiles)
        self._has_fractions = True
        kept = int(np.float32(1 - amount).view(np.uint32))
        with self._device.working():
            for scanlines, pixels in self._slabs:
                count = self._size[0] * len(scanlines)
                self._device.for_each("pixels.fade", count, {0: self._device.constant(count, kept), 1: pixels})

    def prepare(self, contents: Contents, placement: Placement, rows: range | None = None) -> None:
        self._placement, self._epoch = placement, object()
        self._lowering.prepare(contents, placement)
        screen = placement.screen()
        pixel = max(screen.pixel_width, 1e-18), max(screen.pixel_height, 1e-18)
        view = _VIEW.pack(*screen[:7], *screen[3:7], *pixel, *self._size, *self.tiles[2:])
        with self._device.working():
            self._device.upload(self._view, 0, view)

    def draw(self, contents: Contents, tiles: Tiles, isolated: bool = False, every: int = 1) -> None:
        if every > 1:
            for row in range(tiles.top, tiles.bottom, every):
                self.draw(contents, tiles._replace(top=row, bottom=row + 1), isolated)
            return
        contents = self._lowering.primitives(contents)
        with self._device.working():
            view, zoom = self._placement.view, self._placement.view.zoom * max(self._placement.scale)
            source = Source(contents, origin_near(*view.center, zoom) if contents.shapes <= {STROKE} else None, zoom)
            pages = self.context.pages.in_view(source, self._placement.box_in_view())
            if not pages:
                return
            self._locate_textures(contents)
            self._upload_styles(contents)
            self._features = features_of(contents, self._device.compiles_on_demand)
            keeps_fractions = self._drawn.draw(tiles)
            self._has_fractions |= keeps_fractions
            deepest = int(contents.items.depths.max())
            carried = carried_bytes(self._features, deepest) if len(pages) > 1 else 0
            at_once = min(self._device.workgroups, self._device.binding_bytes // max(carried, 1))
            for scanlines, pixels in self._slabs:
                rows = range(max(scanlines.start // TILE, tiles.top), min(-(-scanlines.stop // TILE), tiles.bottom))
                across = tiles.right - tiles.left
                for first in range(0, across * len(rows), at_once):
                    count = min(at_once, across * len(rows) - first)
                    self.context.carry.reserve(count * carried)
                    for page in pages:
                        where = tiles.left, rows.start, across, first, scanlines.start
                        job = *where, page is pages[0], page is pages[-1], isolated, deepest, keeps_fractions
                        self._draw_page(source, page, count, self._device.constant(*job), pixels)

    def wait(self) -> None:
        with self._device.working():
            self._device.wait()

    def keep(self) -> None:
        self._drawn.keep()
        with self._device.working():
            self._kept = self._kept or self._new_slabs()
            for (_, pixels), (_, kept) in zip(self._slabs, self._kept, strict=True):
                self._device.encoder.copy_buffer_to_buffer(pixels, 0, kept, 0, pixels.size)

    def restore(self, rows: range) -> None:
        self._drawn.restore(rows)
        with self._device.working():
            for row in rows:
                slab, y = divmod(row * TILE, self._slab_height)
                kept, pixels, line = self._kept[slab][1], self._slabs[slab][1], 4 * self._size[0]
                for start in (line * y, line * y + pixels.size // 2)[: 1 + self._has_fractions]:
                    size = line * min(TILE, self._size[1] - row * TILE)
                    self._device.encoder.copy_buffer_to_buffer(kept, start, pixels, start, size)

    def snapshot(self) -> Texture:
        with self._device.working():
            return self.context.atlas.snapshot(self._size, self._slabs)

    def read(self, out: Array, straight: bool, swapped: bool, rows: range) -> None:
        device = self._device
        with device.working():
            for scanlines, pixels in self._slabs:
                if scanlines.stop <= rows.start * TILE or rows.stop * TILE <= scanlines.start:
                    continue
                part = out[scanlines.start : scanlines.stop].reshape(-1)
                converted, count = self.context.converted.reserve(part.size), part.size // 4
                device.for_each(
                    "pixels.convert", count, {0: device.constant(count, straight, swapped), 1: pixels, 2: converted}
                )
                part[:] = np.frombuffer(device.read_back(converted, part.size), np.uint8)

    def _draw_page(self, source: Source, page: Page, tiles: int, job: Any, pixels: Any) -> None:
        context, device = self.context, self._device
        context.pages.make_resident(page, source)
        points, items, extras = (each.buffer for each in page.buffers)
        slots = page.end - page.start
        groups = -(-slots // GROUP)
        shapes = context.shapes.reserve(slots * _SHAPE_BYTES)
        lines = context.lines.reserve((self.tiles.right + self.tiles.bottom) * groups * GROUP // 8)
        both = {
            0: self._view,
            1: device.constant(
                slots, bool(page.origin), *_ORIGIN_WORDS.unpack(struct.pack("<3d", *page.origin or (0, 0, 1)))
            ),
            2: items,
            3: extras,
            4: self._levels.buffer,
            6: shapes,
            7: lines,
        }
        projected = self._epoch, id(page), page.version
        if context.projected != projected:
            device.dispatch("project.project", groups, both | {5: points}, self._features)
            context.projected = projected
        own = {5: job, 8: context.carry.buffer, 9: pixels, 10: context.atlas.view, 11: self._styles.buffer}
        device.dispatch("shade.shade", tiles, both | own, self._features)

    def _locate_textures(self, contents: Contents) -> None:
        self._textures = contents.textures(self._placement)  # alive, so that their scanlines are not given away
        table = self.context.atlas.locate(self._textures).tobytes()
        if table != self._table:
            self._levels.used = 0
            self._levels.append(table)
            self._table, self._epoch = table, object()

    def _upload_styles(self, contents: Contents) -> None:
        table = encode_styles(contents.items, self._placement.screen())
        if len(table) > self._device.binding_bytes:
            raise InkplaneError(f"the picture has {len(contents.styles):,} styles, more than the GPU can hold")
        if table != self._style_table:
            self._styles.used = 0
            self._styles.append(table)
            self._style_table = table

    def _new_slabs(self) -> list[tuple[range, Any]]:
        width, height = self._size
        parts = [range(height)[top : top + self._slab_height] for top in range(0, height, self._slab_height)]
        return [(scanlines, self._device.buffer(8 * width * len(scanlines))) for scanlines in parts]
