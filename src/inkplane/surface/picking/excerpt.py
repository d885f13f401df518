"""A few of a picture's items as contents of their own, with the clips and masks that are over them."""

import numpy as np

from inkplane.images.texture import new_serial
from inkplane.inputs.arguments import Array
from inkplane.items.columns import (
    CLIP,
    COPY,
    EDGE,
    EFFECT,
    POSE_OUTLINE,
    SPARING,
    Items,
)
from inkplane.items.contents import Contents
from inkplane.items.effects import MASK, STENCIL
from inkplane.items.strokes import offsets_of
from inkplane.items.style import ERASE, GRADIENT, NORMAL, STANDARD_STYLES
from inkplane.items.traits import with_own_rows
from inkplane.records import changed


class Layers:
    """For each layer of a picture, the items that cut what is in it."""

    def __init__(self, items: Items) -> None:
        self._parents, self._is_faded_out = items.parents.copy(), items.opacities == 0
        self._cutters: dict[int, list[int]] = {}
        is_marker = (items.shapes == EFFECT) & ((items.details == MASK) | (items.details == STENCIL))
        cutters = np.flatnonzero((items.shapes == CLIP) | is_marker)
        for item, layer, is_stencil in zip(
            cutters.tolist(),
            items.layers[cutters].tolist(),
            (is_marker & (items.details == STENCIL))[cutters].tolist(),
            strict=True,
        ):
            self._cutters.setdefault(int(items.parents[layer]) if is_stencil else layer, []).append(item)

    def around(self, layer: int) -> list[int]:
        """Give the layer and those that it lies in, innermost first."""
        layers = [layer]
        while layer:
            layers.append(layer := int(self._parents[layer]))
        return layers

    def cutters_of(self, layer: int) -> list[int]:
        """Give the clips, and the markers of the masks and their stencils."""
        return [item for own in self.around(layer) for item in self._cutters.get(own, ())]

    def is_faded_out(self, layer: int) -> bool:
        """Does nothing in it show?"""
        return any(self._is_faded_out[own] for own in self.around(layer))


def excerpt(contents: Contents, layers: Layers, shown: Array, hiding: Array) -> Contents:
    """Give a few of a picture's items as contents of their own, with their clips and masks.

    Those `shown` become opaque and plain. Those `hiding`, erasers and stencils' items, stay as they are.
    """
    items, wanted = contents.items, np.concatenate([shown, hiding])
    cutters = [item for layer in set(items.layers[wanted].tolist()) for item in layers.cutters_of(layer)]
    shapes = items.shapes[wanted]
    copies = np.concatenate([wanted[shapes == COPY], wanted[shapes == EDGE] - 1])
    outlines = items.poses[items.details[copies], POSE_OUTLINE].astype(np.int64)
    chosen = np.unique(np.concatenate([wanted, copies, outlines, np.array(cutters, np.int64)]))
    starts, lengths = items.offsets[chosen], items.offsets[chosen + 1] - items.offsets[chosen]
    offsets = offsets_of(lengths)
    points = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
    shapes, colors, paints, styles, owners, details = (column[chosen] for column in items[3:9])
    colors[chosen.searchsorted(copies), 3] = 0  # one that is here only for its edge's sake
    colors[chosen.searchsorted(hiding), 3] = items.colors[hiding, 3]
    colors[chosen.searchsorted(shown), 3] = 1

    used = np.concatenate([np.arange(len(STANDARD_STYLES)), styles])  # renderers count on those coming first
    table, own_styles = items.style_table[used], [contents.styles[style] for style in used.tolist()]
    table["blend"][table["blend"] != ERASE] = NORMAL
    own = Items(
        items.points[points],
        items.radii[points],
        offsets,
        shapes,
        colors,
        paints,
        np.arange(len(STANDARD_STYLES), len(used), dtype=np.int32),
        owners,
        details,
        *items[9:],
    )
    own = _with_layers(changed(own, style_table=table), layers, items, shown)
    posed = (shapes == COPY) | (shapes == EDGE)
    poses, details[posed] = np.unique(details[posed], return_inverse=True)  # an edge shares its copy's
    own = changed(own, poses=items.poses[poses])
    own.poses[:, POSE_OUTLINE] = chosen.searchsorted(own.poses[:, POSE_OUTLINE])
    own, sources = _with_sources(own)
    serial = new_serial()
    return Contents(
        own,
        own_styles,
        [contents.sources[source] for source in sources],
        [contents.smallest[source] for source in sources],
        {},
        frozenset(shapes.tolist()),
        serial,
        serial,
        layers,
    )


def _with_layers(own: Items, layers: Layers, items: Items, shown: Array) -> Items:
    """Only those in use. The layers of a blur, a shadow or a blend become the one that they lie in."""
    has_cutters = set(own.layers[(own.shapes == CLIP) | (own.shapes == EFFECT)].tolist())
    faded = {outer for layer in set(items.layers[shown].tolist()) for outer in layers.around(layer)}
    numbers, kept, parents = {0: 0}, [0], [0]
    for layer in sorted({outer for used in set(own.layers.tolist()) for outer in layers.around(used)} - {0}):
        parent = int(items.parents[layer])
        if items.depths[layer] == items.depths[parent] and layer not in has_cutters:
            numbers[layer] = numbers[parent]
        else:
            numbers[layer] = len(kept)
            kept.append(layer)
            parents.append(numbers[parent])
    opacities = np.array([1 if layer in faded else items.opacities[layer] for layer in kept], np.float32)
    owners = np.array([numbers[layer] for layer in own.layers.tolist()], np.int32)
    return changed(
        own, layers=owners, parents=np.array(parents, np.int32), opacities=opacities, depths=items.depths[kept]
    )


def _with_sources(own: Items) -> tuple[Items, list[int]]:
    """Give the items with only the rows of their tables that are in use, and the sources that those now count in."""
    shaded = np.flatnonzero(own.style_table["paint"][own.styles] == GRADIENT)
    own, sources = with_own_rows(changed(own, gradients=own.gradients[own.paints[shaded]]))
    own.paints[shaded], own.labels[:, SPARING] = np.arange(len(shaded)), 0
    return own, sources.tolist()
