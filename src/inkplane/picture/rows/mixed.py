"""Strokes, fills and images in any order, written in place by whoever has them in bulk."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from inkplane.images.texture import TextureSource
from inkplane.items.columns import HEIGHT, IMAGE, SOURCE, STROKE, TEXT, WIDTH, Counts, Items
from inkplane.jit import Matrix, Vector, kernel
from inkplane.picture.rows.item_list import ItemList
from inkplane.records import changed

Sources = Sequence[tuple[TextureSource, float]]  # each with the fewest canvas units that one of its pixels gets


class Mixed(NamedTuple):
    """Room to fill. Nothing is checked: numbers must be finite, but for NaN gaps, and colors from 0 to 1."""

    points: Matrix[np.float64]  # for each item in turn, as items/columns.py says for its shape
    radii: Vector[np.float64]  # an image's is worked out afterwards
    ends: Vector[np.int64]  # for each item, how many of these points there are up to its last
    shapes: Vector[np.uint8]  # STROKE unless it is set to FILL, IMAGE, TEXT or RING
    colors: Matrix[np.float32]
    styles: Vector[np.int32]  # PLAIN unless it is set to ERASER, EVENODD, or a number from the builder's `style_number`
    sprites: Matrix[np.float64]  # for each image in turn. SOURCE counts in the sources that were given
    labels: Matrix[np.float64]  # likewise, for each text
    tints: Matrix[np.float32]  # a color for each point of the items whose style asks for that
    paints: Vector[np.int32]  # for each such item, its first among these tints


@contextmanager
def mixed_room(items: ItemList, counts: Counts, shapes: Sequence[int], sources: Sources) -> Iterator[Mixed]:
    """Give room for items of several shapes, which count only if the block ends well.

    `shapes` are those that it may set. Spare points are given back.
    """
    with items.lock:
        with items.adding(counts, STROKE, *shapes) as rows:
            yield Mixed(
                rows.points,
                rows.radii,
                rows.offsets[1:],
                rows.shapes,
                rows.colors,
                rows.styles,
                rows.sprites,
                rows.labels,
                rows.tints,
                rows.paints,
            )
            rows.offsets[1:] += rows.offsets[0]
            if counts.tints:
                rows.paints[:] += items.counts.tints
            if counts.sprites or counts.labels:
                indices = np.array([items.source_index(*source) for source in sources], np.int32)
                _link_rows(rows, indices, items.counts.sprites, items.counts.labels)
        items.counts = changed(items.counts, points=min(items.counts.points, int(rows.offsets[-1])))


@kernel
def _link_rows(rows: Items, sources: Vector[np.int32], first_sprite: int, first_label: int) -> None:
    """Give each image and label its row, in turn, and make that row's source count in the picture's."""
    sprites = labels = 0
    for item, shape in enumerate(rows.shapes):
        if shape in (IMAGE, TEXT):
            row = rows.sprites[sprites] if shape == IMAGE else rows.labels[labels]
            row[SOURCE] = sources[int(row[SOURCE])]
            rows.radii[rows.offsets[item] - rows.offsets[0]] = math.hypot(row[WIDTH], row[HEIGHT]) / 2
            rows.details[item] = first_sprite + sprites if shape == IMAGE else first_label + labels
            sprites, labels = sprites + (shape == IMAGE), labels + (shape == TEXT)
