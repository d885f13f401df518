"""Items as a user counts them. A halo or an edge has its item's number; clips, masks and markers have none."""

import functools
from typing import Any

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.items.columns import CLIP, EDGE, EFFECT, HALO, OUTLINE, TEXT, Items
from inkplane.items.contents import Contents
from inkplane.items.effects import STENCIL
from inkplane.jit import Vector, inlined, kernel, unsigned

NO_NUMBER, IN_STENCIL = -1, -2
_NONE = np.empty(0, np.int32)


@functools.singledispatch
def pick_in(picture: Any, position: Any, size: Any, view: Any, radius: Any) -> int | None:
    """Give the item at a position, as `Picture.pick` does. It takes a surface, so `surface.picking` supplies it."""
    raise NotImplementedError


def count_of(contents: Contents, first: int) -> int:
    """Give how many of the user's items there are from row `first` on, which must be where a call began."""
    return _number(contents.items, _edges_among(contents), first, _NONE)


def numbers_of(contents: Contents) -> Array:
    """Give, for each row, the number of the user's item, or NO_NUMBER, or IN_STENCIL."""
    _number(contents.items, _edges_among(contents), 0, numbers := np.empty(len(contents.items.shapes), np.int32))
    return numbers


def _edges_among(contents: Contents) -> Array:
    return np.array([style.is_edge for style in contents.styles], np.uint8)


@inlined
def _lies_in(items: Items, layer: int, outer: int) -> bool:
    while layer > outer:
        layer = items.parents[layer]
    return layer == outer


@kernel
def _number(items: Items, edges: Vector[np.uint8], first: int, numbers: Vector[np.int32]) -> int:
    """A run of edges belongs to as many items before it."""
    count = stencil = run = 0
    for item in range(first, len(items.shapes)):
        shape, layer, number = items.shapes[item], items.layers[item], NO_NUMBER
        if not (stencil and _lies_in(items, layer, stencil)):
            stencil = layer if shape == EFFECT and items.details[item] == STENCIL else 0
        is_edge = shape == EDGE or edges[unsigned(items.styles[item])]
        if shape in (OUTLINE, CLIP, EFFECT):
            pass
        elif stencil:
            number = IN_STENCIL
        elif is_edge:
            if not run and shape != EDGE:
                while item + run < len(numbers) and edges[items.styles[item + run]]:
                    run += 1
            number, run = max(count - max(run, 1), 0), max(run - 1, 0)
        else:
            number = count
            count += shape != TEXT or not items.labels[items.details[item], HALO]
        if len(numbers):
            numbers[item] = number
    return count
