"""Layers with effects, as a picture holds them.

Each such layer has one effect. Its *marker*, an EFFECT item, comes first in it, after any clip. The marker's detail is
the kind, its radii are a blur's deviation, its second point less its first is a shadow's offset, and its color the
shadow's. The layer's own clip and opacity apply to the result. A user's layer with several effects is several layers,
one inside the other, all with the same depth. A MASK's first inner layer is its STENCIL.
"""

from typing import NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.items.columns import EFFECT, Items
from inkplane.items.style import ADD, MULTIPLY, NORMAL
from inkplane.jit import Matrix, kernel, unsigned

BLUR, SHADOW, MASK, STENCIL, BLEND = range(5)  # the last is followed by the other blends
BLENDS = (
    *("normal", "add", "multiply", "screen", "overlay", "darken", "lighten", "color-dodge", "color-burn"),
    *("hard-light", "soft-light", "difference", "exclusion", "hue", "saturation", "color", "luminosity"),
)
REACH = 3  # deviations, past which a blur is under a level


class Effect(NamedTuple):
    """One layer's.

    What it applies to runs from item `first` up to `stop`; a mask's stencil lies between its marker and that.
    """

    marker: int
    layer: int
    kind: int
    first: int
    stop: int
    deviation: float
    offset: tuple[float, float]
    color: tuple[float, ...]


def outermost_effects(items: Items) -> list[Effect]:
    """Give those that lie inside no other, bottom first."""
    markers = np.flatnonzero(items.shapes == EFFECT)
    layers, points, kinds = items.layers[markers], items.offsets[markers], items.details[markers]
    stops = layer_spans(items)[layers, 1]
    firsts = np.where(kinds == MASK, np.roll(stops, -1), markers + 1)
    offsets = map(tuple, (items.points[points + 1] - items.points[points]).tolist())
    columns = (each.tolist() for each in (markers, layers, kinds, firsts, stops, items.radii[points]))
    effects, end = [], 0
    for effect in map(Effect, *columns, offsets, map(tuple, items.colors[markers].tolist())):
        if effect.marker >= end:
            effects.append(effect)
            end = effect.stop
    return effects


def layer_spans(items: Items) -> Array:
    """Give, for each layer, its first item and the one after its last, those of the layers inside it included."""
    _find_spans(items, spans := np.empty((len(items.parents), 2), np.int64))
    return spans


@kernel
def _find_spans(items: Items, spans: Matrix[np.int64]) -> None:
    spans[:, 0], spans[:, 1] = len(items.layers), 0
    for item, layer in enumerate(items.layers):
        span = spans[unsigned(layer)]
        span[0], span[1] = min(span[0], item), item + 1
    for layer in range(len(spans) - 1, 0, -1):
        span = spans[items.parents[layer]]
        span[0], span[1] = min(span[0], spans[layer, 0]), max(span[1], spans[layer, 1])


def item_blend_of(kind: int) -> int:
    """Give the blend of an image that stands for such a layer.

    Past MULTIPLY it is the kind, which no renderer knows.
    """
    return {BLEND + 1: ADD, BLEND + 2: MULTIPLY}.get(kind, kind if kind > BLEND else NORMAL)
