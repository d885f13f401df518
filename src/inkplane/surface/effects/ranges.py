"""New contents from ranges of a picture's items, with images among them; and a hash of such a range."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inkplane.images.texture import Texture, new_serial
from inkplane.inputs.arguments import Array
from inkplane.items.columns import (
    COPY,
    EDGE,
    EFFECT,
    FIRST_STOP,
    GRADIENT_X,
    HEIGHT,
    IMAGE,
    MAX_DEPTH,
    PATTERN,
    POSE_OUTLINE,
    RAMP,
    SMOOTH,
    SPRITE_FIELDS,
    STOP_COUNT,
    STOP_FIELDS,
    WIDTH,
    Items,
)
from inkplane.items.contents import Contents
from inkplane.items.style import GRADIENT, NORMAL, TINTS, Style
from inkplane.items.traits import DETAIL_TABLE, IS_PLACED, SOURCE_FIELDS, detail_tables
from inkplane.jit import Matrix, Vector, inlined, kernel, signed, unsigned
from inkplane.jit.lanes import copy_rows
from inkplane.records import changed

_FIRST, _STOP, _ROOT, _SPRITE, _STYLE, _X, _Y, _COLOR = range(8)  # a step's row


class Range(NamedTuple):
    """Items to copy, moved by `shift`. The layer `root` becomes the picture itself."""

    first: int
    stop: int
    root: int = 0
    shift: tuple[float, float] = 0.0, 0.0


class Patch(NamedTuple):
    """An image on the canvas. It goes into the layer of the item `marker`."""

    marker: int
    texture: Texture
    middle: tuple[float, float]
    pose: tuple[float, float, float, float]  # as a sprite's COS, SIN, WIDTH and HEIGHT
    color: tuple[float, ...] = 1, 1, 1, 1
    blend: int = NORMAL


def assembled(contents: Contents, steps: Sequence[Range | Patch], owner: object) -> Contents:
    """Give contents of these ranges and patches, bottom first.

    The result shares the contents' tables, and is valid as long as they are.
    """
    items, patches = contents.items, [step for step in steps if type(step) is Patch]
    blends = sorted({patch.blend for patch in patches} - {NORMAL})
    styles, rows, sprite = (
        contents.styles + [Style(blend) for blend in blends],
        list[tuple[float, ...]](),
        len(items.sprites),
    )
    for step in steps:
        if isinstance(step, Range):
            rows.append((*step[:3], -1, 0, *step.shift, 0, 0, 0, 0))
        else:
            style = step.blend and len(contents.styles) + blends.index(step.blend)
            rows.append((step.marker, step.marker + 1, 0, sprite, style, *step.middle, *step.color))
            sprite += 1
    plan = np.array(rows, float).reshape(-1, _COLOR + 4)
    firsts, stops = plan[:, :2].T.astype(np.intp)
    count = int((stops - firsts).sum())
    points = int((items.offsets[stops] - items.offsets[firsts]).sum()) - len(patches)  # a marker has two
    sprites, table = np.zeros((sprite, SPRITE_FIELDS)), np.zeros(len(styles), items.style_table.dtype)
    sprites[: len(items.sprites)], table[: len(contents.styles)] = items.sprites, items.style_table
    table[len(contents.styles) :] = [Style(blend).row(0) for blend in blends]
    if patches:
        poses = [(len(contents.sources) + at, SMOOTH, *patch.pose) for at, patch in enumerate(patches)]
        sprites[len(items.sprites) :, : HEIGHT + 1] = poses
    lengths = points, points, count + 1, *[count] * 6
    columns = [np.empty((length, *old.shape[1:]), old.dtype) for length, old in zip(lengths, items, strict=False)]
    copied = {name: getattr(items, name).copy() for name in ("poses", "gradients", "parents", "opacities", "depths")}
    out = changed(Items(*columns, *items[len(columns) :]), sprites=sprites, style_table=table, **copied)
    shapes, serial = contents.shapes - {EFFECT} | ({IMAGE} if patches else set()), new_serial()
    if _assemble(items, plan, out):
        shapes |= {EFFECT}
    sources, smallest = contents.sources + [each.texture for each in patches], [math.inf] * len(patches)
    return changed(
        contents,
        items=out,
        styles=styles,
        sources=sources,
        smallest=contents.smallest + smallest,
        shapes=shapes,
        revision=serial,
        lineage=serial,
        owner=owner,
    )


@kernel
def _assemble(items: Items, plan: Matrix[np.float64], out: Items) -> bool:
    """Gives whether any marker was copied."""
    item = point = out.offsets[0] = 0
    has_effects, is_root = False, out.depths  # until the depths are worked out
    is_root[:] = 0
    for step in plan:
        first, stop, root = int(step[_FIRST]), int(step[_STOP]), int(step[_ROOT])
        start, is_root[root] = items.offsets[first], 1
        if step[_SPRITE] >= 0:
            sprite = out.sprites[int(step[_SPRITE])]
            out.points[point, 0], out.points[point, 1] = step[_X], step[_Y]
            out.radii[point], out.offsets[item + 1] = math.hypot(sprite[WIDTH], sprite[HEIGHT]) / 2, point + 1
            out.shapes[item], out.styles[item], out.details[item] = IMAGE, step[_STYLE], step[_SPRITE]
            out.paints[item], out.layers[item] = 0, items.layers[first]
            for channel in range(4):
                out.colors[item, channel] = step[_COLOR + channel]
            item, point = item + 1, point + 1
            continue
        copy_rows(out.points, point, items.points, start, items.offsets[stop] - start)
        copy_rows(out.radii, point, items.radii, start, items.offsets[stop] - start)
        copy_rows(out.shapes, item, items.shapes, first, stop - first)
        copy_rows(out.colors, item, items.colors, first, stop - first)
        for new, old in ((out.paints, items.paints), (out.styles, items.styles), (out.details, items.details)):
            copy_rows(new, item, old, first, stop - first)
        for own in range(first, stop):
            at, shape, layer = unsigned(own + item - first), items.shapes[unsigned(own)], items.layers[unsigned(own)]
            out.offsets[at + unsigned(1)] = items.offsets[unsigned(own + 1)] + point - start
            out.layers[at], has_effects = layer * (layer != root), has_effects | (shape == EFFECT)
            if shape == COPY:
                pose = items.details[unsigned(own)]
                out.poses[pose, POSE_OUTLINE] = items.poses[pose, POSE_OUTLINE] + item - first
            if step[_X] or step[_Y]:
                _shift(items, own, signed(at), step[_X], step[_Y], out)
        item, point = item + stop - first, point + items.offsets[stop] - start
    for layer in range(1, len(out.parents)):
        out.parents[layer] *= not is_root[out.parents[layer]]
    out.depths[0] = 0
    for layer in range(1, len(out.parents)):  # only layers that a further effect will take apart lie deeper
        out.depths[layer] = min(out.depths[out.parents[layer]] + 1, MAX_DEPTH)
    return has_effects


@inlined
def _shift(items: Items, old: int, new: int, across: float, down: float, out: Items) -> None:
    for point in range(out.offsets[new], out.offsets[new + 1] * IS_PLACED[items.shapes[old]]):
        out.points[unsigned(point), 0] += across
        out.points[unsigned(point), 1] += down
    if items.style_table[items.styles[old]].paint == GRADIENT:
        given, row = items.gradients[items.paints[old]], out.gradients[items.paints[old]]
        row[GRADIENT_X], row[GRADIENT_X + 1] = given[GRADIENT_X] + across, given[GRADIENT_X + 1] + down


def digests(contents: Contents, ranges: list[tuple[int, int]]) -> list[int]:
    """Give for each range a hash of all that it looks like, which is the same wherever in a picture it stands."""
    styles = np.array([hash(changed(style, seam=style.seam > 0)) for style in contents.styles], np.int64)
    sources, out = np.array([source.serial for source in contents.sources], np.int64), np.empty(len(ranges), np.uint64)
    _digest(contents.items, np.array(ranges, np.int64).reshape(-1, 2), styles, sources, out)
    return list(out.tolist())


@inlined
def _stirred(bits: int, factor: int) -> int:
    return (unsigned(bits) ^ unsigned(bits) >> unsigned(29)) * unsigned(factor)


@inlined
def _bits(number: float) -> int:
    return unsigned(np.float64(number).view(np.int64))


@inlined
def _with(digest: int, bits: int) -> int:
    return _stirred(digest ^ _stirred(bits, 0x1E3779B97F4A7C15), 0x3F58476D1CE4E5B9)


@inlined
def _with_all(digest: int, numbers: Array) -> int:
    for number in numbers:
        digest = _with(digest, _bits(number))
    return digest


@kernel
def _digest(
    items: Items, ranges: Matrix[np.int64], styles: Vector[np.int64], sources: Vector[np.int64], out: Vector[np.uint64]
) -> None:
    for number in range(len(ranges)):
        first, digest = ranges[number, 0], unsigned(1)
        root = known = signed(items.layers[first])
        for item in range(first, ranges[number, 1]):
            shape, detail, start, stop = (
                items.shapes[item],
                items.details[item],
                items.offsets[item],
                items.offsets[item + 1],
            )
            for point in range(start, stop):
                x, y = items.points[unsigned(point), 0], items.points[unsigned(point), 1]
                place = _stirred(_bits(x), 0x14D049BB133111EB) + _stirred(_bits(y), 0x2545F4914F6CDD1D)
                digest = _with(digest, place + _stirred(_bits(items.radii[unsigned(point)]), 0x5851F42D4C957F2D))
            facts = (stop - start << 32) + (items.layers[item] - root << 8) + shape
            digest = _with_all(_with(_with(digest, facts), styles[items.styles[item]]), items.colors[item])
            while known < items.layers[item]:
                known += 1
                digest = _with(_with(digest, items.parents[known] - root), _bits(items.opacities[known]))
            fields = SOURCE_FIELDS[shape]
            if fields:
                row = detail_tables(items)[DETAIL_TABLE[shape]][detail]
                for source in row[:fields]:
                    digest = _with(digest, sources[int(source)])
                digest = _with_all(digest, row[fields:])
            elif shape in (COPY, EDGE):
                digest = _with_all(digest, items.poses[detail, :POSE_OUTLINE])
            elif shape == EFFECT:
                digest = _with(digest, detail)
            digest = _with_paint(digest, items, item, sources)
        out[number] = digest


@inlined
def _with_paint(digest: int, items: Items, item: int, sources: Array) -> int:
    paint, first = items.style_table[items.styles[item]].paint, items.paints[item]
    if paint == TINTS:
        for tint in items.tints[first : first + items.offsets[item + 1] - items.offsets[item]]:
            digest = _with_all(digest, tint)
    elif paint == GRADIENT:
        row = items.gradients[first]
        digest, at = _with_all(_with(digest, int(row[RAMP])), row[GRADIENT_X:]), int(row[FIRST_STOP])
        if row[RAMP] == PATTERN:
            return _with(digest, sources[at])
        digest = _with_all(digest, items.numbers[at : at + STOP_FIELDS * int(row[STOP_COUNT])])
    return digest
