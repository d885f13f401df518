"""A run of a picture's points, and the items that own them, as the shaders read them (see layout.wgsl)."""

from typing import NamedTuple

import numpy as np
import xxhash

from inkplane.gpu.programs import DOT, GAP, JOINED
from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.items import (
    CLIP,
    COS,
    FILL,
    HEIGHT,
    IMAGE,
    MAX_DEPTH,
    PLANE,
    PLANE_ROWS,
    SAMPLING,
    SHEAR,
    SOURCE,
    SPRITE_FIELDS,
    Items,
)
from inkplane.picture.strokes import box_around, links_of, offsets_of, point_indices, union
from inkplane.picture.style import GRADIENT, TINTS

POINT = np.dtype([("xy", "f8", 2), ("radius", "f8"), ("link", "u4"), ("log_length", "f4")])
ITEM = np.dtype([("color", "f4", 4), ("serial", "u4"), ("kind", "u4"), ("path", "u4"), ("sprite", "u4")])
_SPRITE = np.dtype([("pose", "f8", 4), ("rest", "f4", SPRITE_FIELDS - 4)])
_PATH_WORDS = 1 + 2 * (MAX_DEPTH + 1)
MOST_EXTRA_BYTES = _SPRITE.itemsize + 4 * _PATH_WORDS + 16  # for one point: a sprite in a layer of its own, and a color


class Encoded(NamedTuple):
    points: Array  # the point before the run, and then the run
    items: Array
    extras: Array
    bounds: Bounds | None


def _owners_of(items: Items, start: int, end: int) -> slice:
    first, stop = items.offsets.searchsorted([start + 1, end]).tolist()
    return slice(first - 1, stop)


def digest(items: Items, start: int, end: int) -> int:
    """Of everything that `encode` reads for these points."""
    owners = _owners_of(items, start, end)
    offsets, shapes, layers = items.offsets[owners.start : owners.stop + 1], items.shapes[owners], items.layers[owners]
    points, tree = slice(offsets[0], offsets[-1]), slice(layers.max() + 1)
    sprites = items.sprites[_detail_rows(items.details[owners], shapes)[0]] if len(items.sprites) else items.sprites
    result = xxhash.xxh3_128(repr((owners, start, end, len(sprites))).encode())
    for array in (
        offsets,
        shapes,
        layers,
        items.styles[owners],
        items.colors[owners],
        items.points[points],
        items.radii[points],
        sprites,
    ):
        result.update(array.reshape(-1).data)
    # All the colors for points: where there are any, they are mostly the whole picture's.
    result.update(
        items.paints[owners].tobytes() + items.style_table["paint"][: items.styles[owners].max() + 1].tobytes()
    )
    result.update(items.tints.reshape(-1).data)
    result.update(items.parents[tree].tobytes() + items.opacities[tree].tobytes())
    return result.intdigest()


def encode(items: Items, start: int, end: int, first_point: int, first_item: int, first_extra: int) -> Encoded:
    """Points `start` to `end`, for a page that already has so many points, items and words of extras."""
    span = _owners_of(items, start, end)
    offsets = items.offsets[span.start : span.stop + 1]
    counts = np.diff(offsets.clip(start, end))
    owners = span.start + np.flatnonzero(counts)

    points = np.zeros(end - start + 1, POINT)
    lead = max(start - 1, 0)
    points["xy"][lead - start + 1 :], points["radius"][lead - start + 1 :] = (
        items.points[lead:end],
        items.radii[lead:end],
    )
    links, lengths = _runs(items.points[offsets[0] : offsets[-1]], offsets - offsets[0])
    own = slice(start - offsets[0], end - offsets[0])
    points["link"][1:] = np.repeat(first_item + np.arange(len(owners)), counts[counts > 0]) << 2 | links[own]
    points["log_length"][1:] = lengths[own]

    rows = np.zeros(len(owners), ITEM)
    shapes = items.shapes[owners]
    rows["color"], rows["serial"] = items.colors[owners], owners + 1
    rows["kind"] = items.styles[owners] << 3 | shapes
    layers, which = np.unique(items.layers[owners], return_inverse=True)
    rows["path"] = first_extra + _PATH_WORDS * which
    details, firsts = _detail_rows(items.details[owners], shapes)
    rows["sprite"] = first_extra + _PATH_WORDS * len(layers) + _SPRITE.itemsize // 4 * firsts
    extras = np.concatenate([_paths(items, layers), _sprites(items.sprites[details])])

    paints = items.style_table["paint"][items.styles[owners]]
    rows["color"][paints == GRADIENT, 0] = items.paints[owners[paints == GRADIENT]]
    if (paints == TINTS).any():
        # A shape finds its two colors by its point's number in the page.
        tints, tinted = np.zeros((len(points), 4), np.float32), owners[paints == TINTS]
        firsts, ends = items.offsets[tinted].clip(lead), items.offsets[tinted + 1].clip(max=end)
        own_tints = point_indices(items.paints[tinted] + firsts - items.offsets[tinted], ends - firsts)
        tints[point_indices(firsts - start + 1, ends - firsts)] = items.tints[own_tints]
        rows["sprite"][paints == TINTS] = (first_extra + len(extras) - 4 * first_point) % 2**32
        extras = np.concatenate([extras, tints.reshape(-1).view(np.uint32)])

    radii = items.radii[lead:end]
    bounds = box_around(items.points[lead:end], radii, radii)
    if len(fills := np.flatnonzero((shapes == FILL) | (shapes == CLIP))):
        # An edge matters wherever its fill does, even if the page's own points lie out of view.
        whole, starts = items.points[offsets[0] : offsets[-1]], items.offsets[owners] - offsets[0]
        boxes = np.c_[np.fmin.reduceat(whole, starts), np.fmax.reduceat(whole, starts)][fills]
        rows["sprite"][fills] = first_extra + len(extras) + 8 * np.arange(len(fills))
        extras = np.concatenate([extras, boxes.reshape(-1).view(np.uint32)])
        bounds = union([bounds, box_around(boxes.reshape(-1, 2), *np.zeros((2, 1)))])
    return Encoded(points, rows, extras, bounds)


def _detail_rows(details: Array, shapes: Array) -> tuple[Array, Array]:
    """These items' rows of `sprites`, and where each item's start among them."""
    counts = (shapes == IMAGE) + (shapes == PLANE) * PLANE_ROWS
    return point_indices(details, counts), offsets_of(counts)[:-1]


def _runs(points: Array, offsets: Array) -> tuple[Array, Array]:
    """For each point of whole items: what ends there, and log2 of the length of its run."""
    x, y = points.T
    real, joined = links_of(points, offsets)
    links = np.where(joined[:-1], JOINED, np.where(real & ~joined[1:], DOT, GAP))
    starts = np.flatnonzero(~joined[:-1])
    with np.errstate(all="ignore"):
        steps = np.where(joined[:-1], np.hypot(np.diff(x, prepend=0), np.diff(y, prepend=0)), 0)
        lengths = np.log2(np.add.reduceat(steps, starts)).clip(-4000, 4000)
    return links, np.repeat(lengths, np.diff(starts, append=len(points)))


def _paths(items: Items, layers: Array) -> Array:
    paths = np.zeros((len(layers), _PATH_WORDS), np.uint32)
    paths[:, 0] = items.depths[layers]
    while len(inner := np.flatnonzero(layers)):
        column = 2 * items.depths[layers[inner]].astype(int)
        paths[inner, column - 1], paths[inner, column] = layers[inner], items.opacities[layers[inner]].view(np.uint32)
        layers = items.parents[layers]
    return paths.reshape(-1)


def _sprites(table: Array) -> Array:
    rows = np.empty(len(table), _SPRITE)
    rows["pose"] = table[:, COS : HEIGHT + 1]
    rows["rest"] = table[:, [SOURCE, SAMPLING, *range(SHEAR, SPRITE_FIELDS)]].clip(-1e30, 1e30)
    return rows.view(np.uint32)
