"""The last stage: writing primitives."""

import math

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.items.columns import CLIP, Items
from inkplane.items.style import PLAIN, TINTS
from inkplane.jit import helper, inlined, unsigned
from inkplane.jit.lanes import copy_rows
from inkplane.lowering.layout import (
    FOR_EXPORT,
    FOR_GPU,
    ITEMS,
    LAYERS,
    POINTS,
    RADIUS,
    TINT,
    TINTS_USED,
    Lowered,
    Scope,
    Work,
    X,
    Y,
)

_LARGEST = float(np.finfo(np.float64).max)
_FRAME_POINTS = 10  # a gap, once round the view, and back again


@inlined
def _claim(points: int, tinted: bool, work: Work, out: Lowered) -> tuple[int, int, int]:
    """Room for one more item: its number, its first point and its first tint. The number is -1 if there is none."""
    tally = work.tally
    new, first, tint = tally[ITEMS], tally[POINTS], tally[TINTS_USED]
    tally[ITEMS], tally[POINTS], tally[TINTS_USED] = new + 1, first + points, tint + points * tinted
    if new >= len(out.shapes) or first + points > len(out.radii) or tally[TINTS_USED] > len(out.tints):
        return -1, first, tint
    out.offsets[unsigned(new + 1)] = first + points
    return new, first, tint


@inlined
def _describe(items: Items, item: int, new: int, shape: int, layer: int, tint: int, out: Lowered) -> None:
    old, at = unsigned(item), unsigned(new)
    out.shapes[at], out.styles[at], out.layers[at], out.details[at] = (
        shape,
        items.styles[old],
        layer,
        items.details[old],
    )
    out.paints[at] = tint if _is_tinted(items, item) else items.paints[old]
    for channel in range(4):
        out.colors[at, channel] = items.colors[old, channel]


@inlined
def _is_tinted(items: Items, item: int) -> bool:
    return items.style_table[items.styles[unsigned(item)]].paint == TINTS


@inlined
def emit_as_it_is(items: Items, item: int, work: Work, out: Lowered) -> int:
    """Emit an item unchanged, and give its first point, or -1 if there was no room."""
    start, tinted = items.offsets[unsigned(item)], _is_tinted(items, item)
    count = items.offsets[unsigned(item + 1)] - start
    new, first, tint = _claim(count, tinted, work, out)
    if new < 0:
        return -1
    _describe(items, item, new, items.shapes[unsigned(item)], items.layers[unsigned(item)], tint, out)
    copy_rows(out.points, first, items.points, start, count)
    copy_rows(out.radii, first, items.radii, start, count)
    if tinted:
        copy_rows(out.tints, tint, items.tints, items.paints[item], count)
    return first


@inlined
def _write_points(trace: Array, least_radius: float, first: int, out: Lowered) -> None:
    for row in range(len(trace)):
        at, own = unsigned(first + row), trace[unsigned(row)]
        x, y, radius = own[X], own[Y], least_radius if own[RADIUS] < least_radius else own[RADIUS]
        if not abs(x) + abs(y) + radius <= _LARGEST:
            x, y, radius = _finite(x), _finite(y), _finite(radius)
        out.points[at, 0], out.points[at, 1], out.radii[at] = x, y, radius


@inlined
def _finite(value: float) -> float:
    """What has overflowed on the way stays far out, in the same direction. A gap stays a gap."""
    return math.copysign(_LARGEST, value) if abs(value) > _LARGEST else value


@helper
def emit(
    items: Items,
    item: int,
    shape: int,
    layer: int,
    tone: float,
    trace: Array,
    least_radius: float,
    scope: Scope,
    work: Work,
    out: Lowered,
) -> None:
    """Emit a primitive with the item's paint and style, and its alpha times `tone`."""
    tinted = _is_tinted(items, item)
    new, first, tint = _claim(len(trace), tinted, work, out)
    if new >= 0:
        _describe(items, item, new, shape, layer, tint, out)
        out.colors[new, 3] *= tone
        _write_points(trace, -math.inf if scope.purpose == FOR_EXPORT else least_radius, first, out)
        for row in range(len(trace) * tinted):
            for channel in range(4):
                out.tints[tint + row, channel] = min(max(trace[row, TINT + channel], 0.0), 1.0)


@helper
def emit_clip(layer: int, trace: Array, scope: Scope, work: Work, out: Lowered) -> None:
    """Emit a trace as the clip of a layer.

    The GPU erases whatever lies outside it, but only in tiles that an edge reaches. So there it gains a ring with no
    area, whose edges reach every tile.
    """
    framed = scope.purpose == FOR_GPU
    new, first, _ = _claim(len(trace) + _FRAME_POINTS * framed, False, work, out)
    if new < 0:
        return
    out.shapes[new], out.styles[new], out.layers[new], out.details[new], out.paints[new] = CLIP, PLAIN, layer, 0, 0
    out.colors[new, :] = 1
    _write_points(trace, -math.inf if scope.purpose == FOR_EXPORT else 0.0, first, out)
    if framed:
        left, top, right, bottom = scope.box
        ring = (left, top), (right, top), (right, bottom), (left, bottom)
        for corner in range(_FRAME_POINTS):
            x, y = ring[(corner - 1 if corner <= 5 else 9 - corner) % 4] if corner else (math.nan, math.nan)
            at = first + len(trace) + corner
            out.points[at, 0], out.points[at, 1], out.radii[at] = _finite(x), _finite(y), 0


@inlined
def open_layer(parent: int, work: Work, out: Lowered) -> int:
    """Add a layer of opacity 1 inside `parent`, and give its number. With no room it is only counted."""
    layer = work.tally[LAYERS]
    work.tally[LAYERS] += 1
    if layer < len(out.parents):
        out.parents[layer], out.opacities[layer], out.depths[layer] = parent, 1, out.depths[parent] + 1
    return layer
