"""Every image on the device, with its mip levels, in one texture (see texels.wgsl)."""

import itertools
import weakref
from typing import Any

import numpy as np
import wgpu

from inkplane.errors import InkplaneError
from inkplane.gpu.device import Device
from inkplane.gpu.programs import LEVELS
from inkplane.images.texture import Texture, level_sizes, new_texels
from inkplane.inputs.arguments import Array

ATLAS_BYTES = 2**28  # past this, images that are not in use make way before the atlas grows
_WIDTH = 1024  # an image takes whole rows; at this width the default limits still allow 8 GiB
_USAGE = wgpu.TextureUsage


class Place:
    """The rows that a texture has, and its levels there as (address, 0, width, height)."""

    def __init__(self, rows: range, row_width: int, size: tuple[int, int]) -> None:
        sizes = level_sizes(size)
        addresses = itertools.accumulate((width * height for width, height in sizes), initial=rows.start * row_width)
        self.rows, self.levels = rows, [(address, 0, *size) for address, size in zip(addresses, sizes, strict=False)]
        self.levels_made = 1


class Snapshot(Texture):
    """A surface's pixels, which exist only in the atlas until a CPU surface asks for them."""

    def __init__(self, atlas: "Atlas", size: tuple[int, int]) -> None:
        super().__init__(np.empty(0, np.uint32), size)
        self.atlas = atlas

    def texels(self) -> Array:
        if not self._texels.size:
            self._texels = self.atlas.read_back(self)
        return self._texels


class Atlas:
    """The images that are on the device, in one array texture. Those not in use make way past its cap."""

    def __init__(self, device: Device) -> None:
        self._device, self.cap = device, ATLAS_BYTES
        self._tallest = device.limits["max-texture-dimension-2d"]
        self._width = min(_WIDTH, self._tallest)
        self._places: weakref.WeakKeyDictionary[Texture, Place] = weakref.WeakKeyDictionary()
        self._texture: Any = None
        self._height = self._layers = 0
        self._grow(1)

    @property
    def size(self) -> int:
        return 4 * self._width * self._height * self._layers

    @property
    def _rows_allowed(self) -> int:
        return min(self.cap // (4 * self._width), self._tallest * self._device.limits["max-texture-array-layers"])

    def locate(self, wanted: list[tuple[Texture, int]]) -> Array:
        """Make these textures resident, each with so many levels, and give the shaders' table of them."""
        table, in_use = np.zeros((max(len(wanted), 1), LEVELS, 4), np.uint32), {texture for texture, _ in wanted}
        for row, (texture, count) in zip(table, wanted, strict=False):
            place = self._places.get(texture) or self._upload(texture, in_use)
            for source, result in itertools.pairwise(place.levels[place.levels_made - 1 : count]):
                resources = {0: self._device.constant(*source, *result), 1: self.view}
                self._device.for_each("atlas.halve", result[2] * result[3], resources)
                place.levels_made += 1
            row[:], row[: place.levels_made] = place.levels[place.levels_made - 1], place.levels[: place.levels_made]
        return table

    def snapshot(self, size: tuple[int, int], slabs: list[tuple[range, Any]]) -> Snapshot:
        texture = Snapshot(self, size)
        place = self._places[texture] = self._allocate(size, set())
        for rows, buffer in slabs:
            copy = self._device.constant(0, 0, 0, 0, place.levels[0][0] + rows.start * size[0], 0, size[0], len(rows))
            self._device.for_each("atlas.snapshot", size[0] * len(rows), {0: copy, 1: self.view, 2: buffer})
        return texture

    def read_back(self, texture: Snapshot) -> Array:
        texels, count = new_texels(*texture.size), texture.size[0] * texture.size[1]
        with self._device.working():
            self._device.submit()
            for at, where, layout, extent in self._pieces(self._places[texture], count):
                self._device.counts["read-backs"] += 1
                piece = np.frombuffer(self._device.raw.queue.read_texture(where, layout, extent), np.uint32)[
                    : count - at
                ]
                texels[at : at + len(piece)] = piece
        return texels

    def _upload(self, texture: Texture, in_use: set[Texture]) -> Place:
        texels, place = texture.texels(), self._allocate(texture.size, in_use)
        self._device.submit()  # earlier work may still read what lay in these rows
        for at, where, layout, extent in self._pieces(place, texture.size[0] * texture.size[1]):
            piece = texels[at : at + extent[0] * extent[1]]
            piece = np.pad(piece, (0, extent[0] * extent[1] - len(piece)))
            self._device.counts["bytes uploaded"] += piece.nbytes
            self._device.raw.queue.write_texture(where, piece, layout, extent)
        self._places[texture] = place
        return place

    def _pieces(self, place: Place, count: int) -> list[tuple[int, Any, Any, tuple[int, int, int]]]:
        """A place's first texels as rectangles, each within one layer and one buffer's worth."""
        pieces, row, end = [], place.rows.start, place.rows.start + -(-count // self._width)
        while row < end:
            layer, y = divmod(row, self._height)
            rows = min(end - row, self._height - y, self._device.binding_bytes // (4 * self._width))
            where, layout = {"texture": self._texture, "origin": (0, y, layer)}, {"bytes_per_row": 4 * self._width}
            pieces.append(((row - place.rows.start) * self._width, where, layout, (self._width, rows, 1)))
            row += rows
        return pieces

    def _allocate(self, size: tuple[int, int], in_use: set[Texture]) -> Place:
        count = -(-sum(width * height for width, height in level_sizes(size)) // self._width)
        first = self._first_fit(count)
        if first + count > self._height * self._layers and first + count > self._rows_allowed:
            for texture in list(self._places):
                if texture not in in_use and not (isinstance(texture, Snapshot) and texture.atlas is self):
                    del self._places[texture]
            first = self._first_fit(count)
        if first + count > self._height * self._layers:
            self._grow(first + count)
        return Place(range(first, first + count), self._width, size)

    def _first_fit(self, count: int) -> int:
        free = 0
        for start, stop in sorted((place.rows.start, place.rows.stop) for place in self._places.values()):
            if start - free >= count:
                break
            free = stop
        return free

    def _grow(self, rows: int) -> None:
        """First taller, then deeper, so that every texel keeps its address."""
        height = min(max(1 << (rows - 1).bit_length(), 64), self._tallest)
        layers = -(-rows // height)
        if layers > self._device.limits["max-texture-array-layers"]:
            raise InkplaneError(
                f"the images in use take {4 * self._width * rows >> 20} MiB, more than the GPU can hold"
            )
        usage = _USAGE.TEXTURE_BINDING | _USAGE.STORAGE_BINDING | _USAGE.COPY_SRC | _USAGE.COPY_DST
        texture = self._device.raw.create_texture(size=(self._width, height, layers), format="r32uint", usage=usage)
        if self._texture:
            self._device.encoder.copy_texture_to_texture(
                {"texture": self._texture}, {"texture": texture}, self._texture.size
            )
        self._texture, self._height, self._layers = texture, height, layers
        self.view = texture.create_view(dimension="2d-array")
