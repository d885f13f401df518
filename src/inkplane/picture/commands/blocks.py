"""Layers and transforms: the `with` blocks that a picture gives, and the commands that open them."""

from math import hypot
from typing import Any

from inkplane.inputs.arguments import PLAIN_NUMBERS, check_no_infinity, coordinates, finite, numbers
from inkplane.items.columns import MAX_DEPTH
from inkplane.items.style import CURVED, PLAIN, Blending
from inkplane.items.transform import IDENTITY, Affine, check_size, compose
from inkplane.paths.path import Path
from inkplane.picture.commands import layout
from inkplane.picture.commands.calls import Calls
from inkplane.picture.commands.layout import pack_2, pack_4, pack_8
from inkplane.picture.commands.packing import ROWS, UNUSUAL, listed, packed_points
from inkplane.picture.commands.queue import SAFE_EXTENT, SAFE_MAP
from inkplane.picture.rows.item_list import ItemList

_CLOSE, _WHITE = pack_2(layout.CLOSE, 0), pack_4(1, 1, 1, 1)
TOO_DEEP = f"layers nest at most {MAX_DEPTH} deep"
Mapping = tuple[Affine, bytes, float]  # a map with those around it, its command, and the extent that is safe under it
Clip = tuple[int, bytes, float, int]  # a fill's kind of command, its numbers, their extent, and its traits


def clip_of(clip: Any) -> Clip:
    """A layer's clip from what the user gave: a box, the corners of a polygon, or a `Path`."""
    if isinstance(clip, Path):
        return layout.FILL_PATH, clip._rows(), clip._extent, CURVED if clip._has_curves else 0
    try:
        if len(clip) == 4 and type(clip[0]) in PLAIN_NUMBERS:
            left, top, right, bottom = clip if type(clip) in ROWS else listed(clip)
            data, extent, kind = pack_4(left, top, right, bottom), hypot(left, top, right, bottom), layout.BOX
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


class Nest:
    """The layers and transforms that are in force, and the calls that they apply to. Changes need the items' lock."""

    def __init__(self, items: ItemList) -> None:
        self.items, self.calls = items, Calls(items)
        self.layers: list[tuple[LayerBlock, Mapping]] = []  # each with the map that its clip was given under
        self.mappings: list[Mapping] = [(IDENTITY, pack_8(layout.TRANSFORM, 6, *IDENTITY), SAFE_EXTENT)]

    def clear(self) -> None:
        """Drop the items. Open layers, clips and transforms stay in force."""
        with self.items.lock:
            layers, self.calls.is_dropped = self.layers, True
            self.items.clear()
            self.calls, self.layers = Calls(self.items), []
            for layer, mapping in layers:
                self._apply(mapping)
                layer.__enter__()
            if layers or len(self.mappings) > 1:
                self._apply(self.mappings[-1])
            self.layers = layers

    def _apply(self, mapping: Mapping) -> None:
        self.items.affine, command, self.calls.safe_extent = mapping
        self.calls.packed.append(command)


class LayerBlock:
    """What `Picture.layer` gives: a layer inside the open one, which takes all that the block adds."""

    __slots__ = "_clip", "_name", "_nest", "_opacity"

    def __init__(self, nest: Nest, opacity: float, clip: Clip | None, name: str | None) -> None:
        self._nest, self._opacity, self._clip, self._name = nest, opacity, clip, name

    def __enter__(self) -> None:
        nest = self._nest
        with nest.items.lock:
            if len(nest.layers) >= MAX_DEPTH:
                raise ValueError(TOO_DEEP)
            if self._clip:
                kind, data, extent, traits = self._clip
                style = nest.calls.style_number({}, Blending, traits) if traits else PLAIN
                head = pack_8(layout.OPEN, 2, self._opacity, True, kind, len(data) >> 3, style, 0)
                nest.calls.add(head + _WHITE + data, extent)
            else:
                nest.calls.add(pack_4(layout.OPEN, 2, self._opacity, False), -1.0)
            nest.layers.append((self, nest.mappings[-1]))
            if self._name is not None:
                nest.calls.flush()
                nest.items.names[nest.items.layer] = self._name

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        nest = self._nest
        with nest.items.lock:
            nest.layers.pop()
            nest.calls.packed.append(_CLOSE)


class TransformBlock:
    """What `Picture.transform` gives: what the block adds is mapped by this, and then by any transform around it."""

    __slots__ = "_affine", "_nest"

    def __init__(self, nest: Nest, affine: Affine) -> None:
        self._nest, self._affine = nest, affine

    def __enter__(self) -> None:
        nest, affine, extent = self._nest, self._affine, SAFE_EXTENT
        with nest.items.lock:
            if nest.items.affine is not IDENTITY:
                affine = compose(nest.items.affine, affine)
            a, b, c, d, e, f = affine
            if not hypot(a, b, c, d, e, f) < SAFE_MAP:
                check_size(affine)
                extent = 0.0
            calls, command = nest.calls, pack_8(layout.TRANSFORM, 6, a, b, c, d, e, f)
            nest.mappings.append((affine, command, extent))
            nest.items.affine, calls.safe_extent = affine, extent
            calls.packed.append(command)

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        nest = self._nest
        with nest.items.lock:
            nest.mappings.pop()
            nest.items.affine, command, nest.calls.safe_extent = nest.mappings[-1]
            nest.calls.packed.append(command)
