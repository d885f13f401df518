"""A picture's contents as flat arrays: all that a renderer sees of it."""

from typing import NamedTuple

import numpy as np

from inkplane.jit import Matrix, Vector

# The kinds of item. An `erase` flag is one of the first two, and a fill one of the last two, by its rule.
INK, ERASER, IMAGE, PLANE, NONZERO, EVENODD, KINDS = range(7)
MAX_DEPTH = 8

# A sprite's row. Its image is a rectangle of WIDTH by HEIGHT canvas units, mirrored where that is
# negative, turned clockwise about its middle. The rest are Scratch's effects, in the order applied:
# copies a side, cells across and down, radians at the middle, an exponent, turns of hue, and light
# to add. Each is 0 when off, except that FISHEYE is stored less 1.
SOURCE, SAMPLING, COS, SIN, WIDTH, HEIGHT = range(6)
MOSAIC, CELLS_X, CELLS_Y, WHIRL, FISHEYE, HUE, BRIGHTNESS, SPRITE_FIELDS = range(6, 14)
NEAREST, SMOOTH, SMOOTH_IF_SHRUNK = 0, 1, 2

# A plane takes three such rows, whose sources are its `Cells` (see plane.py). Its own fields lie where
# the effects would: three rows of a matrix, the texel that they count from, what lies past the edge,
# a cell's size, the fog's premultiplied color and depths, and whether all of it is opaque.
PLANE_ROWS = 3
PLANE_U, PLANE_V, PLANE_W, ORIGIN_U, ORIGIN_V, EDGE, CELL_WIDTH, CELL_HEIGHT = 0, 3, 6, 9, 10, 11, 12, 13
FOG, FOG_START, FOG_END, SOLID = 14, 18, 19, 20
REPEAT, CLAMP, NOTHING = 0, 1, 2
MOST_TAPS = 4


def has_fills(kinds: frozenset[int]) -> bool:
    return NONZERO in kinds or EVENODD in kinds


def plane_field(field: int) -> tuple[int, int]:
    """Its row and column."""
    return field // (SPRITE_FIELDS - MOSAIC), MOSAIC + field % (SPRITE_FIELDS - MOSAIC)


class Items(NamedTuple):
    """Items, bottom first. Item i owns points[offsets[i]:offsets[i + 1]].

    An image is binned like a disc: its points are its middle, its radius reaches its corners, and
    its color multiplies its pixels. A fill's radii are 0, and each of its rings ends on its first point.
    Layer 0 is the picture itself. Layers are numbered as they
    open, so a parent precedes its children.
    """

    points: Matrix[np.float64]  # (P, 2), canvas units; a NaN is a gap
    radii: Vector[np.float64]  # (P,)
    offsets: Vector[np.int64]  # (N + 1,)
    colors: Matrix[np.float32]  # (N, 4), straight alpha
    kinds: Vector[np.uint8]  # (N,)
    layers: Vector[np.int32]  # (N,)
    details: Vector[np.int32]  # (N,): an image's or a plane's first row of `sprites`, else 0
    sprites: Matrix[np.float64]  # (M, SPRITE_FIELDS)
    parents: Vector[np.int32]  # (L,)
    opacities: Vector[np.float32]  # (L,)
    depths: Vector[np.uint8]  # (L,)


def no_items() -> Items:
    return Items(
        np.empty((0, 2)),
        np.empty(0),
        np.zeros(1, np.int64),
        np.empty((0, 4), np.float32),
        np.empty(0, np.uint8),
        np.empty(0, np.int32),
        np.empty(0, np.int32),
        np.empty((0, SPRITE_FIELDS)),
        np.zeros(1, np.int32),
        np.ones(1, np.float32),
        np.zeros(1, np.uint8),
    )
