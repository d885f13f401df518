"""Layers and transforms: the `with` blocks that a picture gives, and the commands that open them."""

import struct
from collections.abc import Sequence
from math import hypot
from typing import Any, NamedTuple

from inkplane.inputs.arguments import PLAIN_NUMBERS, check_no_infinity, choice, coordinates, finite, numbers
from inkplane.inputs.color import Rgba
from inkplane.items.columns import MAX_DEPTH
from inkplane.items.effects import BLEND, BLENDS, BLUR, MASK, SHADOW, STENCIL
from inkplane.items.style import CURVED, PLAIN, Blending
from inkplane.items.transform import IDENTITY, Affine, check_size, compose
from inkplane.paths.path import Path, packed_path
from inkplane.picture.commands import layout
from inkplane.picture.commands.calls import Calls
from inkplane.picture.commands.layout import pack_2, pack_4, pack_5, pack_8
from inkplane.picture.commands.packing import ROWS, UNUSUAL, listed, packed_points
from inkplane.picture.commands.queue import SAFE_EXTENT, SAFE_MAP
from inkplane.picture.rows.item_list import TOO_LARGE, ItemList
from inkplane.picture.rows.parts import Frozen
from inkplane.picture.shadow import Shadow, deviation_of

_CLOSE, _OPEN_INNER = pack_2(layout.CLOSE, 0), pack_5(layout.OPEN, 3, 1, False, 0)
_pack_clipped = struct.Struct("13d").pack
TOO_DEEP = f"layers nest at most {MAX_DEPTH} deep"
Mapping = tuple[Affine, bytes, float]  # a map with those around it, its command, and the extent that is safe under it
Clip = tuple[int, bytes, float, int]  # a fill's kind of command, its numbers, their extent, and its traits


class Marker(NamedTuple):
    """One effect of a layer: see items/effects.py."""

    command: bytes
    extent: float
    mask: Frozen | None = None


def clip_of(clip: Any) -> Clip:
    """Give a layer's clip from what the user gave: a box, the corners of a polygon, or a `Path`."""
    if isinstance(clip, Path):
        data, extent, has_curves, _ = packed_path(clip)
        return layout.FILL_PATH, data, extent, CURVED * has_curves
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


def markers_of(blur: Any, shadow: Any, mask: Frozen | None, blend: Any) -> list[Marker]:
    """Give a layer's effects from the user's arguments, which it checks, outermost first."""
    markers = [] if blend is None else [_marker(BLEND + BLENDS.index(choice(blend, "blend", BLENDS)))]
    if mask:
        markers.append(_marker(MASK)._replace(mask=mask))
    if shadow is not None:
        if not isinstance(shadow, Shadow):
            raise TypeError(f"shadow must be an ip.Shadow, not {type(shadow).__name__}")
        markers.append(_marker(SHADOW, shadow.blur, shadow.offset, shadow.color))
    if deviation := deviation_of(blur):
        markers.append(_marker(BLUR, deviation))
    return markers


def _marker(
    kind: int, deviation: float = 0, offset: tuple[float, float] = (0, 0), color: Rgba = (1, 1, 1, 1)
) -> Marker:
    command = pack_8(layout.MARKER, 5, PLAIN, deviation, *color) + pack_5(0, 0, *offset, kind)
    return Marker(command, hypot(deviation, *offset))


class LayerBlock:
    """What `Picture.layer` gives: a layer inside the open one, which takes all that the block adds."""

    __slots__ = "_clip", "_markers", "_name", "_nest", "_opacity"

    def __init__(
        self, nest: Nest, opacity: float, clip: Clip | None, name: str | None, markers: Sequence[Marker]
    ) -> None:
        self._nest, self._opacity, self._clip, self._name, self._markers = nest, opacity, clip, name, markers

    def __enter__(self) -> None:
        nest = self._nest
        with nest.items.lock:
            if len(nest.layers) >= MAX_DEPTH:
                raise ValueError(TOO_DEEP)
            if self._markers:
                self._check_effects()
            if self._clip:
                kind, data, extent, traits = self._clip
                style = nest.calls.style_number({}, Blending, traits) if traits else PLAIN
                head = _pack_clipped(layout.OPEN, 3, self._opacity, True, 1, kind, len(data) >> 3, style, 0, 1, 1, 1, 1)
                nest.calls.add(head + data, extent)
            else:
                nest.calls.add(pack_5(layout.OPEN, 3, self._opacity, False, 1), -1.0)
            nest.layers.append((self, nest.mappings[-1]))
            if self._name is not None:
                nest.calls.flush()
                nest.items.names[nest.items.layer] = self._name
            if self._markers:
                self._open_effects()

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        nest = self._nest
        with nest.items.lock:
            nest.layers.pop()
            nest.calls.packed.append(_CLOSE * len(self._markers) if self._markers else _CLOSE)

    def _check_effects(self) -> None:
        """So that opening them cannot fail halfway."""
        nest = self._nest
        for _, extent, mask in self._markers:
            if mask and len(nest.layers) + mask.depth >= MAX_DEPTH:
                raise ValueError(TOO_DEEP)
            extent = max(extent, mask.extent) if mask else extent
            if nest.items.affine is not IDENTITY and not 8 * max(extent, 1) * hypot(*nest.items.affine) < 1e300:
                raise ValueError(TOO_LARGE)

    def _open_effects(self) -> None:
        calls = self._nest.calls
        for number, (command, _, mask) in enumerate(self._markers):
            calls.add(_OPEN_INNER * (number > 0) + command, -1.0)
            if mask:
                calls.add(_OPEN_INNER + _marker(STENCIL).command, -1.0)
                calls.add_picture(mask)
                calls.add(_CLOSE, -1.0)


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
