"""Single items as commands.

Each method takes ordinary, valid arguments. For any other it adds nothing and gives False, and the caller goes by the
bulk call, which converts them or names the fault. `style` is the call's keywords.
"""

import math
import struct
from math import hypot
from typing import Any

import numpy as np

from inkplane.images.image import Image
from inkplane.images.texture import TextureSource
from inkplane.images.textured import source_of, texture_of, unit_of
from inkplane.inputs.color import named_color, rgba_of
from inkplane.items.columns import FARTHEST_EM, HALO_RADIUS
from inkplane.items.style import (
    AS_EDGE,
    CURVED,
    ERASES,
    PLAIN,
    SHADED,
    TINTED,
    Blending,
    Brushing,
    Sizing,
    Stroking,
    style_of,
)
from inkplane.items.transform import IDENTITY, NO_OFFSET, least_stretch
from inkplane.paths.path import Path, packed_path
from inkplane.picture.commands import layout
from inkplane.picture.commands.layout import pack_2, pack_3, pack_4, pack_5, pack_6, pack_8
from inkplane.picture.commands.packing import (
    ROWS,
    UNUSUAL,
    listed,
    packed_color,
    packed_points,
    tints_prefix,
    widths_prefix,
)
from inkplane.picture.commands.queue import MOST_BYTES, Queue
from inkplane.picture.gradient import Gradient
from inkplane.picture.pattern import Pattern
from inkplane.picture.rows.item_list import ItemList
from inkplane.picture.rows.sheets import one_cell

Keywords = Any
Edge = tuple[Any, Any] | None  # its color and width
_pack_sprite = struct.Struct(f"{layout.ITEM_HEAD + 7}d").pack
_SEVERAL = *ROWS, np.ndarray


class Calls(Queue):
    """The queue, with a method for each single call."""

    def __init__(self, items: ItemList) -> None:
        super().__init__(items)
        self._shown: dict[object, _Shown] = {}

    def disc(self, center: Any, radius: Any, color: Any, style: Keywords) -> bool:
        try:
            x, y = center if type(center) in ROWS else listed(center)
            extent = hypot(x, y, radius)
            return self._item(layout.STROKE_POINTS, pack_2(x, y), extent, radius, color, style, Brushing)
        except UNUSUAL:
            return False

    def line(self, start: Any, end: Any, width: Any, color: Any, style: Keywords) -> bool:
        try:
            x0, y0 = start if type(start) in ROWS else listed(start)
            x1, y1 = end if type(end) in ROWS else listed(end)
            extent = hypot(x0, y0, x1, y1, width)
            return self._item(layout.STROKE_POINTS, pack_4(x0, y0, x1, y1), extent, width / 2, color, style, Stroking)
        except UNUSUAL:
            return False

    def stroke(self, points: Any, width: Any, color: Any, erase: bool, style: Keywords) -> bool:
        try:
            traits = ERASES if erase else 0
            if type(points) is Path:
                data, extent, has_curves, closes = packed_path(points)
                extent, traits = hypot(extent, width), traits | (CURVED if has_curves or closes else 0)
                return self._item(layout.STROKE_PATH, data, extent, width / 2, color, style, Stroking, traits)
            (data, extent), prefix = packed_points(points), b""
            if type(width) in _SEVERAL:
                if style_of(style, Stroking).outlined:
                    return False
                prefix, width = widths_prefix(width, len(data) // 16)
            if type(color) in _SEVERAL and (tints := tints_prefix(color, len(data) // 16)):
                prefix, color, traits = prefix + tints, "white", traits | TINTED
            extent = hypot(extent, width)
            return self._item(layout.STROKE_POINTS, data, extent, width / 2, color, style, Stroking, traits, prefix)
        except UNUSUAL:
            return False

    def rect(self, box: Any, radius: Any, color: Any, style: Keywords, edge: Edge) -> bool:
        try:
            left, top, right, bottom = box if type(box) in ROWS else listed(box)
            data, extent = pack_4(left, top, right, bottom), hypot(left, top, right, bottom, radius)
            return self._item(
                layout.BOX, data, extent, radius, color, style, Sizing, CURVED if radius else 0, b"", edge
            )
        except UNUSUAL:
            return False

    def ellipse(self, center: Any, radii: Any, angle: Any, color: Any, style: Keywords, edge: Edge) -> bool:
        try:
            x, y = center if type(center) in ROWS else listed(center)
            across, down = listed(radii) if type(radii) in _SEVERAL else (radii, radii)
            data, extent = pack_5(x, y, across, down, angle), hypot(x, y, across, down, angle)
            return self._item(layout.ELLIPSE, data, extent, min(across, down), color, style, Sizing, CURVED, b"", edge)
        except UNUSUAL:
            return False

    def polygon(self, points: Any, color: Any, traits: int, style: Keywords, edge: Edge) -> bool:
        try:
            if type(points) is Path:
                data, extent, has_curves, _ = packed_path(points)
                return self._item(
                    layout.FILL_PATH, data, extent, 0, color, style, Blending, traits | CURVED * has_curves, b"", edge
                )
            data, extent = packed_points(points)
            return self._item(layout.FILL_POINTS, data, extent, 0, color, style, Blending, traits, b"", edge)
        except UNUSUAL:
            return False

    def sprite(
        self,
        image: Any,
        position: Any,
        angle: Any,
        scale: Any,
        opacity: Any,
        smooth: Any,
        cell: Any,
        tint: Any,
        style: Keywords,
    ) -> bool:
        try:
            x, y = position if type(position) in ROWS else listed(position)
            across, down = listed(scale) if type(scale) in _SEVERAL else (scale, scale)
            if not (0 <= opacity <= 1 and type(smooth) is bool and hypot(x, y, angle, across, down) < self.safe_extent):
                return False
            number = self.style_number(style, Sizing, 0) if style else PLAIN
            shown = (cell is None and self._shown.get(image)) or self._show(image, cell)
            if smooth and (self.items.affine is not IDENTITY or not abs(across) >= shown.least_scale <= abs(down)):
                self._shrink(shown, float(min(abs(across), abs(down))))
            width, height = shown.width * float(across), shown.height * float(down)
            rest = x, y, shown.source, smooth, angle, width, height
            red, green, blue, alpha = (1, 1, 1, 1) if tint is None else rgba_of(tint)
            self.packed.append(_pack_sprite(layout.SPRITE, 7, number, 0, red, green, blue, alpha * opacity, *rest))
            self.size += 120
            if self.size > MOST_BYTES:
                self.flush()
        except UNUSUAL:
            return False
        return True

    def text(
        self,
        text: Any,
        position: Any,
        size: Any,
        color: Any,
        setting: Any,
        angle: Any,
        wrap: Any,
        halo: Any,
        halo_width: Any,
        offset: Any,
        style: Any,
    ) -> bool:
        """Add one label. `setting` is (font, align, valign, language)."""
        try:
            x, y = position if type(position) in ROWS else listed(position)
            if not (type(text) is str and size > 0 and hypot(x, y, angle, size, wrap or 0) < self.safe_extent):
                return False
            if wrap is not None and not wrap > 0:
                return False
            radius, shift = HALO_RADIUS if halo_width is None else float(halo_width / size), None
            if offset is not NO_OFFSET:
                across, down = offset if type(offset) in ROWS else listed(offset)
                shift = float(across / size), float(down / size)
            if not 0 < radius < FARTHEST_EM or (shift and not hypot(*shift) < FARTHEST_EM):
                return False
            number = self.style_number(style, Sizing, 0) if style else PLAIN
            if type(color) in (Gradient, Pattern):
                if not color._extent < self.safe_extent:
                    return False
                shaded = self.style_number(style, Sizing, SHADED)
                head = self._ramp(color) + pack_8(layout.LABEL, 6, shaded, 0, 1, 1, 1, 1)
            else:
                head = pack_4(layout.LABEL, 6, number, 0) + packed_color(color)
            rim = halo is not None and pack_4(layout.LABEL, 6, number, radius) + packed_color(halo)
            words, wrap = self.words.get(setting) or self._words_of(setting), wrap and float(wrap) / float(size)
            words.check(text)
            with self.items.lock:
                data = pack_6(x, y, words.number, words.add(text, wrap, shift), angle, size)
                self.add(rim + data + head + data if rim else head + data, -1.0)
        except UNUSUAL:
            return False
        return True

    def _item(
        self,
        kind: int,
        data: bytes,
        extent: float,
        radius: Any,
        color: Any,
        keywords: Keywords,
        allowed: type,
        traits: int = 0,
        prefix: bytes = b"",
        edge: Edge = None,
    ) -> bool:
        spelling = type(color)
        if spelling is str:
            red, green, blue, alpha = named_color(color)
        elif spelling is tuple and len(color) == 4 and type(color[0]) is float:
            red, green, blue, alpha = color
            if not (0.0 <= red <= 1.0 and 0.0 <= green <= 1.0 and 0.0 <= blue <= 1.0 and 0.0 <= alpha <= 1.0):
                return False
        elif spelling is Gradient or spelling is Pattern:
            prefix, extent, traits = prefix + self._ramp(color), extent + color._extent, traits | SHADED
            red = green = blue = alpha = 1
        else:
            red, green, blue, alpha = rgba_of(color)
        if not (radius >= 0 and extent < self.safe_extent):
            return False
        length, style = len(data), PLAIN
        if keywords or edge:
            if edge and not 0 <= edge[1] < self.safe_extent:
                return False
            style = self.style_number(keywords, allowed, traits)
            if edge or (allowed is Sizing and "units" in keywords):
                data += self._after(edge, keywords, allowed, traits)
        elif traits:
            style = self.styles.get(traits) or self.style_number(keywords, allowed, traits)
        self.packed.append(prefix + pack_8(kind, length >> 3, style, radius, red, green, blue, alpha) + data)
        self.size += length + 64
        if self.size > MOST_BYTES:
            self.flush()
        return True

    def _after(self, edge: Edge, keywords: Keywords, allowed: type, traits: int) -> bytes:
        """The command that gives the fill before it an edge, or a size on the screen, or both."""
        kind = layout.ON_SCREEN if keywords.get("units") == "screen" else layout.EDGE
        if not edge:
            return pack_8(kind, 0, 0, 0, 0, 0, 0, 0) * (kind == layout.ON_SCREEN)
        style = self.style_number(keywords, allowed, traits & CURVED | AS_EDGE)
        return pack_4(kind, 0, style, edge[1] / 2) + packed_color(edge[0])

    def _ramp(self, paint: Any) -> bytes:
        """The prefix for a gradient or a pattern."""
        source = 0
        if type(paint) is Pattern:
            with self.items.lock:
                source = 0 if self.is_dropped else self.items.source_index(paint._source, paint._smallest)
        return pack_3(layout.GRADIENT, 1 + len(paint._packed) // 8, source) + paint._packed

    def _words_of(self, setting: Any) -> Any:
        from inkplane.picture.commands.words import Words  # only programs with text need HarfBuzz

        with self.items.lock:
            return self.words.setdefault(setting, Words(len(self.words), setting))

    def _show(self, image: Any, cell: Any) -> "_Shown":
        texture, unit = (
            source_of(image) if cell is None else (one_cell(texture_of(image), listed(cell)), unit_of(image))
        )
        if (shown := self._shown.get(texture)) is None:
            with self.items.lock:
                source = 0 if self.is_dropped else self.items.source_index(texture, math.inf)
            shown = self._shown[texture] = _Shown(source, texture, unit)
        if cell is None and type(image) is Image:  # a surface's pixels change
            self._shown[image] = shown
        return shown

    def _shrink(self, shown: "_Shown", scale: float) -> None:
        """Tell the picture how small a smooth sprite shows it, which decides its mip levels."""
        with self.items.lock:
            affine = self.items.affine
            seen = scale if affine is IDENTITY else scale * min(least_stretch(affine), 1)
            if seen < shown.least_scale and not self.is_dropped:
                self.items.source_index(shown.texture, scale * shown.unit)
                shown.least_scale = seen


class _Shown:
    """A texture that some command shows, and its size at scale 1."""

    def __init__(self, source: int, texture: TextureSource, unit: tuple[float, float]) -> None:
        self.source, self.texture, self.unit = source, texture, min(unit)
        self.width, self.height = texture.size[0] * unit[0], texture.size[1] * unit[1]
        self.least_scale = math.inf  # of its smooth sprites, with their transforms
