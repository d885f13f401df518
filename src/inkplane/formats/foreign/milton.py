"""Milton's .mlt files, versions 1 to 10: little-endian records with no index and no checksum."""

import math
import struct
from typing import Any, BinaryIO

import numpy as np

from inkplane.document.kinds.stroke import Pen
from inkplane.document.model.items import Items, of_strokes
from inkplane.document.model.layout import MAX_LAYERS
from inkplane.errors import Unreadable
from inkplane.formats.foreign.drawing import ForeignDrawing, ForeignLayer
from inkplane.inputs.arguments import Array
from inkplane.items.strokes import Strokes, offsets_of

MAGIC = b"\xf3\xca\xde\x11"
MAX_BYTES = 2**30
_NEWEST = 10
_UNITS = 1024  # Milton's units in one of ours: both are a pixel on a new canvas
_PRESSURE_OPACITY, _SOFT, _ERASER = 1, 2, 4  # a stroke's flags
_OLD_ERASER = (23, 34, 45, 56)  # before the flags, this color marked an eraser
_BRUSH = np.dtype([("radius", "<i4"), ("color", "<f4", 4), ("unused", "V4"), ("least", "<f4"), ("hardness", "<f4")])


class _Stop(Exception):
    """Nothing after this point can be trusted."""


class _Cursor:
    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def take(self, size: int) -> bytes:
        if self._at + size > len(self._data):
            raise _Stop("is cut off")
        self._at += size
        return self._data[self._at - size : self._at]

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def count(self, what: str, least: int = 0, most: int = MAX_BYTES, layout: str = "<i") -> int:
        value: int = self.unpack(layout)[0]
        if not least <= value <= most:
            raise _Stop(f"is damaged near byte {self._at} ({what} is {value})")
        return value


def read_milton(file: BinaryIO) -> ForeignDrawing:
    """Read a Milton drawing from an open file. Raises Unreadable if it is none, or is too large."""
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise Unreadable(f"is larger than the limit of {MAX_BYTES >> 20} MiB for a Milton drawing")
    cursor, drawing = _Cursor(data), ForeignDrawing()
    try:
        version, layer_count = _read_header(cursor, drawing)
    except _Stop as stop:
        raise Unreadable(f"{stop} before its first layer") from None
    try:
        for _ in range(layer_count):
            _read_layer(cursor, version, drawing)
        _skip_editor_state(cursor, version)
        if version >= 3:
            for layer, opacity in zip(drawing.layers, _unit(cursor.unpack(f"<{layer_count}f")), strict=True):
                layer.opacity = opacity
    except _Stop as stop:
        drawing.damage = str(stop)
    return drawing


def _read_header(cursor: _Cursor, drawing: ForeignDrawing) -> tuple[int, int]:
    version = cursor.unpack("<4xI")[0]
    if not 1 <= version <= _NEWEST:
        raise Unreadable(f"has Milton format version {version}; inkplane reads 1 to {_NEWEST}, and nothing newer")
    if version >= 9:  # the size counts itself, and fields that a short view lacks are zero
        view = cursor.take(cursor.count("the size of the view", 4, 64) - 4).ljust(60, b"\0")
    else:
        view = cursor.take(64 if version >= 4 else 56)
    drawing.background = _unit(struct.unpack_from("<3f", view, 40 if version >= 4 else 36))
    layer_count = cursor.count("the number of layers", 0, MAX_LAYERS)
    cursor.take(4)  # the next free layer id
    return version, layer_count


def _read_layer(cursor: _Cursor, version: int, drawing: ForeignDrawing) -> None:
    name = cursor.take(cursor.count("the length of a layer's name", 0, 64)).partition(b"\0")[0]
    layer = ForeignLayer(name.decode(errors="replace"), visible=bool(cursor.unpack("<4xi")[0] & 1))
    drawing.layers.append(layer)
    records = []
    try:
        for _ in range(cursor.count("the number of strokes")):
            records.append(_read_stroke(cursor, version))
    finally:
        if records:
            layer.items = [_strokes(records, version)]
    for _ in range(cursor.count("the number of effects", 0, 1000, "<q") if version >= 4 else 0):
        kind, enabled = cursor.unpack("<2i")
        if kind == 0:  # a blur, of so many pixels at so many of Milton's units to each
            scale, pixels = cursor.unpack("<2i")
            layer.blur = math.hypot(layer.blur, max(scale, 0) * pixels / _UNITS * (enabled != 0 and pixels > 1))
        else:
            drawing.left_out["layer effect"] += bool(enabled)


def _brush_size(cursor: _Cursor, version: int) -> int:
    return cursor.count("the size of a brush", 1, 32) if version >= 8 else 28 if version == 7 else 24


def _read_stroke(cursor: _Cursor, version: int) -> tuple[bytes, int, int, bytes, bytes]:
    """Only finds the parts, since each record's place depends on the one before; `_strokes` decodes them in bulk."""
    brush = cursor.take(_brush_size(cursor, version)).ljust(_BRUSH.itemsize, b"\0")
    flags = cursor.unpack("<I")[0] if version >= 7 else 0
    count = cursor.count("a stroke's number of points", 1, 2048)
    points, pressures = cursor.take(count * (16 if version >= 4 else 8)), cursor.take(count * 4)
    cursor.take(4)  # the layer's id again
    return brush, flags, count, points, pressures


def _strokes(records: list[tuple[bytes, int, int, bytes, bytes]], version: int) -> Items:
    brush_bytes, flag_list, counts, point_bytes, pressure_bytes = zip(*records, strict=True)
    brushes, flags = np.frombuffer(b"".join(brush_bytes), _BRUSH), np.array(flag_list)
    erase = flags & _ERASER != 0 if version >= 7 else (brushes["color"] == _OLD_ERASER).all(axis=1)
    hardness = np.nan_to_num(brushes["hardness"]).clip(1, 10) if version >= 8 else 2
    softness, which = np.unique(np.where(~erase & (flags & _SOFT != 0), 1 / hardness, 0), return_inverse=True)
    pens, fading = list(map(Pen, softness.tolist())), ~erase & (flags & _PRESSURE_OPACITY != 0)

    colors = _unit(brushes["color"])
    colors[:, :3] = np.minimum(colors[:, :3] / np.maximum(colors[:, 3:], 1e-9), 1)  # stored premultiplied
    colors[erase] = 0, 0, 0, 1
    points = np.frombuffer(b"".join(point_bytes), "<i8" if version >= 4 else "<i4").reshape(-1, 2)
    pressures = _unit(np.frombuffer(b"".join(pressure_bytes), "<f4"))
    widths = np.repeat(np.maximum(brushes["radius"], 0) * (2 / _UNITS), counts) * pressures
    least = np.repeat(_unit(brushes["least"]), counts)
    opacities = (least + (1 - least) * pressures)[np.repeat(fading, counts)].clip(0, 1)
    strokes = Strokes(points / _UNITS, widths, offsets_of(counts), colors, erase)
    return of_strokes(strokes, [pens[number] for number in which.tolist()], fading, opacities)


def _skip_editor_state(cursor: _Cursor, version: int) -> None:
    """The picker, swatches, tools and history stand between the layers and their opacities."""
    cursor.take(12 if version >= 5 else 36)
    cursor.take(16 * cursor.count("the number of swatches"))
    tools = cursor.unpack("<H")[0] if version >= 6 else 2 if version >= 2 else 0
    cursor.take(tools * (_brush_size(cursor, version) + 4))
    cursor.take(8 * cursor.count("the length of the history"))


def _unit(values: Any) -> Array:
    """With no checksum, a damaged number shows only by its range."""
    return np.where(np.isnan(values), 1, values).clip(0, 1)
