"""One picture as a part of another."""

import math
import struct
from typing import NamedTuple

import numpy as np

from inkplane.images.texture import new_serial
from inkplane.inputs.arguments import Array
from inkplane.items.columns import (
    FIRST_STOP,
    PATTERN,
    POSE_OUTLINE,
    RAMP,
    Counts,
    Items,
    no_items,
)
from inkplane.items.contents import Contents
from inkplane.items.style import GRADIENT, TINTS
from inkplane.items.traits import DETAIL_TABLE, SOURCE_FIELDS, detail_tables
from inkplane.jit import Vector, inlined, unsigned
from inkplane.jit.lanes import copy_rows
from inkplane.picture.rows.item_list import ItemList
from inkplane.records import changed

_pack_counts = struct.Struct(f"{len(Counts._fields)}d").pack


class Frozen(NamedTuple):
    """A picture's contents, with what adding them to another needs to know."""

    contents: Contents
    packed_counts: bytes  # the rows that it adds, as float64
    depth: int
    extent: float  # no less than any of its coordinates and sizes; infinite unless its arrays are its own
    is_repeatable: bool  # its styles are the same wherever it is added


class Part(NamedTuple):
    """Another picture's items, and the numbers that its styles and sources have in ours."""

    number: int
    items: Items
    styles: Vector[np.int32]
    sources: Vector[np.int32]
    shape_bits: int


NO_PART = Part(-1, no_items(), np.empty(0, np.int32), np.empty(0, np.int32), 0)


def frozen_of(contents: Contents, copies: bool) -> Frozen:
    """Give contents with what adding them to another picture needs.

    With `copies`, it stays valid after the picture has changed.
    """
    items, extent = contents.items, math.inf
    tables = items.radii, items.shapes, *[getattr(items, name) for name in Counts._fields[2:-2]]
    if copies:
        contents = changed(contents, items=Items(*[array.copy() for array in items]), owner=None)
        sizes = np.concatenate([items.points, items.radii, items.sprites, items.labels, items.gradients], None)
        extent = float(np.fmax.reduce(abs(sizes), initial=0))
    counts, depth = _pack_counts(*map(len, tables), 0, len(items.parents) - 1), int(items.depths.max())
    return Frozen(contents, counts, depth, extent, not any(style.seam or style.dash for style in contents.styles))


def part_of(frozen: Frozen, into: ItemList, number: int) -> Part:
    """Give a picture's styles and sources their numbers in another, under the transform that is in force there."""
    contents = frozen.contents
    # Two copies of one seamless call may well overlap.
    styles = [into.style_index(changed(each, seam=new_serial()) if each.seam else each) for each in contents.styles]
    sources = list(map(into.source_index, contents.sources, contents.smallest))
    bits = sum([1 << shape for shape in contents.shapes])
    return Part(number, contents.items, np.array(styles, np.int32), np.array(sources, np.int32), bits)


@inlined
def put_part(part: Part, room: Items, at: Counts, layer: int) -> None:
    """Copy it in after so many rows, into a layer. Whatever counts in one of its tables is made to count in ours."""
    other, first_layer = part.items, at.layers - 1
    _copy_rows(other.points, room.points, at.points)
    _copy_rows(other.radii, room.radii, at.points)
    _copy_rows(other.shapes, room.shapes, at.items)
    _copy_rows(other.colors, room.colors, at.items)
    _copy_rows(other.sprites, room.sprites, at.sprites)
    _copy_rows(other.labels, room.labels, at.labels)
    _copy_rows(other.planes, room.planes, at.planes)
    _copy_rows(other.poses, room.poses, at.poses)
    _copy_rows(other.tints, room.tints, at.tints)
    _copy_rows(other.gradients, room.gradients, at.gradients)
    _copy_rows(other.numbers, room.numbers, at.numbers)
    for own in range(len(other.shapes)):
        item, shape, style = unsigned(at.items + own), other.shapes[own], unsigned(other.styles[own])
        room.offsets[item + unsigned(1)], room.styles[item] = at.points + other.offsets[own + 1], part.styles[style]
        room.layers[item] = first_layer + other.layers[own] if other.layers[own] else layer
        paint = other.style_table[style].paint
        room.paints[item] = other.paints[own] + at.tints * (paint == TINTS) + at.gradients * (paint == GRADIENT)
        table, detail = DETAIL_TABLE[shape], other.details[own]
        first = (at.sprites, at.labels, at.planes, at.poses)[table] if table >= 0 else 0
        room.details[item] = first + detail
        for field in range(SOURCE_FIELDS[shape]):
            source = detail_tables(other)[table][detail, field]
            detail_tables(room)[table][first + detail, field] = part.sources[int(source)]
    for row in range(len(other.poses)):
        room.poses[at.poses + row, POSE_OUTLINE] += at.items
    for row in range(len(other.gradients)):
        first, is_pattern = int(other.gradients[row, FIRST_STOP]), other.gradients[row, RAMP] == PATTERN
        room.gradients[at.gradients + row, FIRST_STOP] = part.sources[first] if is_pattern else first + at.numbers
    for own in range(1, len(other.parents)):
        room.parents[first_layer + own] = first_layer + other.parents[own] if other.parents[own] else layer
        room.opacities[first_layer + own] = other.opacities[own]
        room.depths[first_layer + own] = other.depths[own] + room.depths[layer]


@inlined
def _copy_rows(source: Array, target: Array, first: int) -> None:
    copy_rows(target, first, source, 0, len(source))
