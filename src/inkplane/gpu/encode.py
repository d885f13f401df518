"""A run of a picture's points, and the items that own them, as the shaders read them (see layout.wgsl)."""

import sys
from typing import NamedTuple

import numpy as np
import xxhash

from inkplane.gpu.packing import ITEM, LOCAL_POINT, WIDE_POINT, Job, Origin, pack_local, pack_wide
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.columns import (
    CLIP,
    COS,
    FILL,
    HEIGHT,
    IMAGE,
    PLANE,
    PLANE_FIELDS,
    SAMPLING,
    SHEAR,
    SOURCE,
    SPRITE_FIELDS,
    Items,
)
from inkplane.items.growable import with_room
from inkplane.items.strokes import box_around, point_indices, union
from inkplane.items.style import GRADIENT, TINTS
from inkplane.items.traits import table_of
from inkplane.jit import Vector, kernel, unsigned
from inkplane.jit.machine import core_count
from inkplane.jit.workers import share_out

_SPRITE = np.dtype([("pose", "f8", 4), ("rest", "f4", SPRITE_FIELDS - 4)])
_POINTS_A_WORKER = 20_000  # some 100 microseconds


class Encoded(NamedTuple):
    points: Array  # the point before the run, and then the run
    items: Array
    extras: Array
    bounds: Bounds | None


def most_extra_bytes(deepest: int) -> int:
    """Give the most bytes of extras for one point of a picture whose layers nest so deep: a plane in a layer of its
    own, and a color.
    """
    return 4 * PLANE_FIELDS + 4 * (1 + 2 * deepest) + 16


def _owners_of(items: Items, start: int, end: int) -> slice:
    first, stop = items.offsets.searchsorted([start + 1, end]).tolist()
    return slice(first - 1, stop)


def digest(items: Items, start: int, end: int) -> int:
    """Give a hash of everything that `encode` reads for these points."""
    owners = _owners_of(items, start, end)
    offsets, shapes, layers = items.offsets[owners.start : owners.stop + 1], items.shapes[owners], items.layers[owners]
    points, tree = slice(offsets[0], offsets[-1]), slice(layers.max() + 1)
    sprites, planes = _rows_of(items, owners, IMAGE), _rows_of(items, owners, PLANE)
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
        planes,
    ):
        result.update(array.reshape(-1).data)
    result.update(items.style_table["as_in_scratch"][: items.styles[owners].max() + 1].tobytes())
    if len(items.tints) or len(items.gradients):
        # All the colors for points: where there are any, they are mostly the whole picture's.
        paints = items.paints[owners], items.style_table["paint"][: items.styles[owners].max() + 1].copy(), items.tints
        for array in paints:
            result.update(array.reshape(-1).data)
    result.update(items.parents[tree].tobytes() + items.opacities[tree].tobytes())
    return result.intdigest()


class Encoder:
    """What it gives lies in memory of its own, and is valid until its next call."""

    def __init__(self) -> None:
        self._points = self._rows = np.empty(0, np.uint8)
        self._owners = np.empty(0, np.int64)

    def encode(
        self, items: Items, start: int, end: int, origin: Origin | None, before: tuple[int, int, int]
    ) -> Encoded:
        """Encode points `start` to `end`, for a page that has so many points, items and words of extras `before` them.

        They are local points if there is an `origin`, which is only for strokes.
        """
        first_point, first_item, first_extra = before
        span, kind = _owners_of(items, start, end), LOCAL_POINT if origin else WIDE_POINT
        owners = self._with_points(items, span)
        self._points = with_room(self._points, 0, (end - start + 1) * kind.itemsize)
        self._rows = with_room(self._rows, 0, len(owners) * ITEM.itemsize)
        points, rows = np.frombuffer(self._points, kind, end - start + 1), np.frombuffer(self._rows, ITEM, len(owners))

        least, is_used = _layers_used(items, span, owners)
        layer_paths = _paths(items, least + np.flatnonzero(is_used))
        paths = (first_extra + layer_paths.shape[1] * (is_used.cumsum() - 1)).astype(np.uint32)
        workers = min(core_count(), 1 + (end - start) // _POINTS_A_WORKER)
        job = Job(start, end, owners, first_item, least, paths, rows, np.empty((4 * workers - 3, 4)))
        if origin:
            share_out(lambda _, tickets: pack_local(items, job, origin, points, tickets), workers)
        else:
            share_out(lambda _, tickets: pack_wide(items, job, points, tickets), workers)
        boxes = job.boxes.clip(-sys.float_info.max, sys.float_info.max).tolist()
        bounds = union([tuple(box) for box in boxes if box[0] <= box[2]])

        extras = layer_paths.reshape(-1)
        for shape, words_of in (IMAGE, _sprite_words), (PLANE, _plane_words):
            if len(table := _rows_of(items, owners, shape)):
                words = words_of(table)
                firsts = first_extra + len(extras) + np.arange(0, len(words), len(words) // len(table))
                rows["sprite"][items.shapes[owners] == shape], extras = firsts, np.concatenate([extras, words])
        if len(items.tints) or len(items.gradients):
            extras = np.concatenate([extras, _paints(items, job, first_extra + len(extras) - 4 * first_point)])
        if not origin and len(fills := np.flatnonzero(np.isin(items.shapes[owners], (FILL, CLIP)))):
            # An edge matters wherever its fill does, even if the page's own points lie out of view.
            whole = items.points[items.offsets[span.start] : items.offsets[span.stop]]
            starts = items.offsets[owners] - items.offsets[span.start]
            outlines = np.c_[np.fmin.reduceat(whole, starts), np.fmax.reduceat(whole, starts)][fills]
            rows["sprite"][fills] = first_extra + len(extras) + 8 * np.arange(len(fills))
            extras = np.concatenate([extras, outlines.reshape(-1).view(np.uint32)])
            bounds = union([bounds, box_around(outlines.reshape(-1, 2), *np.zeros((2, 1)))])
        return Encoded(points, rows, extras, bounds)

    def _with_points(self, items: Items, span: slice) -> Array:
        """Those of these items that are not empty."""
        self._owners = with_room(self._owners, 0, span.stop - span.start)
        return self._owners[: _list_owners(items.offsets, span.start, span.stop, self._owners)]


@kernel
def _list_owners(offsets: Vector[np.int64], first: int, stop: int, owners: Vector[np.int64]) -> int:
    count = 0
    for item in range(first, stop):
        owners[unsigned(count)] = item
        count += offsets[unsigned(item)] < offsets[unsigned(item + 1)]
    return count


def _layers_used(items: Items, span: slice, owners: Array) -> tuple[int, Array]:
    """The least layer of these items, and for each from there whether any owner is in it."""
    least, most = (int(items.layers[span].min()), int(items.layers[span].max())) if len(items.parents) > 1 else (0, 0)
    return least, np.bincount(items.layers[owners] - least) > 0 if least < most else np.ones(1, bool)


def _paints(items: Items, job: Job, first_tint: int) -> Array:
    """Tell the job's rows their gradients and tints. Gives the words of a tint for each point, if any has one."""
    paints = items.style_table["paint"][items.styles[job.owners]]
    job.rows["color"][paints == GRADIENT, 0] = items.paints[job.owners[paints == GRADIENT]]
    if not len(tinted := job.owners[paints == TINTS]):
        return np.empty(0, np.uint32)
    # A shape finds its two colors by its point's number in the page.
    tints = np.zeros((job.end - job.start + 1, 4), np.float32)
    firsts, ends = items.offsets[tinted].clip(job.start - 1), items.offsets[tinted + 1].clip(max=job.end)
    own = point_indices(items.paints[tinted] + firsts - items.offsets[tinted], ends - firsts)
    tints[point_indices(firsts - job.start + 1, ends - firsts)] = items.tints[own]
    job.rows["sprite"][paints == TINTS] = first_tint % 2**32
    return tints.reshape(-1).view(np.uint32)


def _rows_of(items: Items, owners: slice | Array, shape: int) -> Array:
    """Give the rows in this shape's table of those of these items that have the shape."""
    table = table_of(items, shape)
    return table[items.details[owners][items.shapes[owners] == shape]] if len(table) else table


def _paths(items: Items, layers: Array) -> Array:
    paths = np.zeros((len(layers), 1 + 2 * int(items.depths[layers].max(initial=0))), np.uint32)
    paths[:, 0] = items.depths[layers]
    while len(inner := np.flatnonzero(layers)):
        column = 2 * items.depths[layers[inner]].astype(int)
        paths[inner, column - 1], paths[inner, column] = layers[inner], items.opacities[layers[inner]].view(np.uint32)
        layers = items.parents[layers]
    return paths


def _sprite_words(table: Array) -> Array:
    rows = np.empty(len(table), _SPRITE)
    rows["pose"] = table[:, COS : HEIGHT + 1]
    rows["rest"] = table[:, [SOURCE, SAMPLING, *range(SHEAR, SPRITE_FIELDS)]].clip(-1e30, 1e30)
    return rows.view(np.uint32)


def _plane_words(table: Array) -> Array:
    return table.clip(-1e30, 1e30).astype(np.float32).reshape(-1).view(np.uint32)
