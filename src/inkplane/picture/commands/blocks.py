"""Layers and transforms: the `with` blocks that a picture gives, and the commands that open them."""

from math import hypot
from typing import Any

from inkplane.inputs.arguments import check_no_infinity, coordinates, finite, numbers
from inkplane.items.columns import MAX_DEPTH
from inkplane.items.style import CURVED, Blending
from inkplane.items.transform import IDENTITY, Affine, nested
from inkplane.picture.commands import layout
from inkplane.picture.commands.calls import WHITE, Calls
from inkplane.picture.commands.layout import pack_2, pack_4
from inkplane.picture.commands.packing import ROWS, UNUSUAL, listed, packed_points
from inkplane.picture.path import Path
from inkplane.picture.rows.item_list import ItemList

_CLOSE = pack_2(layout.CLOSE, 0)
Clip = tuple[int, bytes, float, int]  # a fill's kind of command, its numbers, their extent, and its traits


def clip_of(clip: Any) -> Clip:
    """A layer's clip from what the user gave: a box, the corners of a polygon, or a `Path`."""
    if isinstance(clip, Path):
        return layout.FILL_PATH, bytes(clip._rows), clip._extent, CURVED if clip._has_curves else 0
    try:
        if len(clip) == 4 and not hasattr(clip[0], "__len__"):
            box = clip if type(clip) in ROWS else listed(clip)
            data, extent, kind = pack_4(*box), hypot(*box), layout.BOX
        else:
            (data, extent), kind = packed_points(clip, any_number=True), layout.FILL_POINTS
        if extent < 1e300:
            return kind, data, extent, 0
    except (*UNUSUAL, LookupError):
        pass
    if (given := numbers(clip, "clip")).shape == (4,):
        return layout.BOX, pack_4(*finite(given, "clip", 4)), 1e308, 0
    check_no_infinity(points := coordinates(given, "clip", "P").astype(float), "clip")
    return layout.FILL_POINTS, *packed_points(points, any_number=True), 0


def check_depth(depth: int) -> None:
    """Raise ValueError if layers may not nest so deep."""
    if depth > MAX_DEPTH:
        raise ValueError(f"layers nest at most {MAX_DEPTH} deep")


class Nest:
    """The layers and transforms that are in force, and the calls that they apply to. Each method takes the lock."""

    def __init__(self, items: ItemList) -> None:
        self.items, self.calls, self._lock = items, Calls(items), items.lock
        self.layers: list[tuple[LayerBlock, Affine]] = []  # each with the map that its clip was given under
        self._outer: list[Affine] = []

    def open_layer(self, layer: "LayerBlock") -> None:
        """Begin a layer inside the open one. It takes all that is added until `close_layer`."""
        with self._lock:
            check_depth(len(self.layers) + 1)
            calls, command, extent = self.calls, pack_4(layout.OPEN, 2, layer.opacity, layer.clip is not None), -1.0
            if layer.clip:
                kind, data, extent, traits = layer.clip
                style = calls.style_number({}, Blending, traits) if traits else 0
                command = b"".join((command, pack_4(kind, len(data) >> 3, style, 0), WHITE, data))
            calls.add(command, extent)
            self.layers.append((layer, self.items.affine))
            if layer.name is not None:
                calls.flush()
                self.items.names[self.items.layer] = layer.name

    def close_layer(self) -> None:
        with self._lock:
            self.layers.pop()
            self.calls.packed += _CLOSE

    def open_transform(self, affine: Affine) -> None:
        """Until `close_transform`, what is added is mapped by this, and then by any transform around it."""
        with self._lock:
            outer = self.items.affine
            self.calls.set_affine(nested(outer, affine))
            self._outer.append(outer)

    def close_transform(self) -> None:
        with self._lock:
            self.calls.set_affine(self._outer.pop())

    def clear(self) -> None:
        """Drop the items. Open layers, clips and transforms stay in force."""
        with self._lock:
            layers, in_force, self.calls.is_dropped = self.layers, self.items.affine, True
            self.items.clear()
            self.calls, self.layers = Calls(self.items), []
            for layer, affine in layers:
                self.calls.set_affine(affine)
                self.open_layer(layer)
            if layers or in_force is not IDENTITY:
                self.calls.set_affine(in_force)


class LayerBlock:
    """What `Picture.layer` gives."""

    __slots__ = "_nest", "clip", "name", "opacity"

    def __init__(self, nest: Nest, opacity: float, clip: Clip | None, name: str | None) -> None:
        self._nest, self.opacity, self.clip, self.name = nest, opacity, clip, name

    def __enter__(self) -> None:
        self._nest.open_layer(self)

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self._nest.close_layer()


class TransformBlock:
    """What `Picture.transform` gives."""

    __slots__ = "_affine", "_nest"

    def __init__(self, nest: Nest, affine: Affine) -> None:
        self._nest, self._affine = nest, affine

    def __enter__(self) -> None:
        self._nest.open_transform(self._affine)

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self._nest.close_transform()
