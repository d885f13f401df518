"""A picture's contents as flat arrays. An item is a shape, a paint, a style and a layer, each a column of its own."""

from typing import Annotated, NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.items.style import STYLE
from inkplane.jit import Matrix, Vector

# The shapes, and what an item's points, radii and detail mean for each.
STROKE = 0  # discs, and those swept between neighbours
FILL = 1  # rings, each of which ends on its first point; radii are 0
IMAGE = 2  # its middle, and a radius that reaches its corners; its row of `sprites`. Its color multiplies its pixels
PLANE = 3  # a point, and a radius that reaches everywhere; its row of `planes`
OUTLINE = 4  # as a fill, but it only lends its rings to copies, and never shows itself
COPY = 5  # a fill of an outline: where its origin goes, and a scale; its row of `poses`
EDGE = 6  # a stroke around the copy just before it: the same point and pose, and half its width
CLIP = 7  # as a fill, but it never shows: the rest of its layer shows only inside it
TEXT = 8  # its position; its row of `labels`
MASKS = 9  # only from lowering, in device pixels: two corners, and then each mask's, with its start for a radius
RING = 10  # its centre twice, with its outer radius and its hole's. Only plain, small, and on the CPU's square pixels
EFFECT = 11  # the marker of a layer with an effect (see effects.py). No renderer sees one
SHAPES = 12
CONTROL = -1.0  # the radius of a Bézier curve's control point
CLOSED = -2.0  # the radius of a gap after a closed subpath

MAX_DEPTH = 64  # of layers. Lowering may add one more

# A gradient's row: its kind of ramp, its stops in `numbers`, its origin, and a matrix as a pose's. That takes a
# place, less the origin, to (u, v); the gradient runs from 0 to 1 along u, or along the distance from (0, 0).
# A pattern has no stops, and its source in place of the first. Its image fills each unit square of (u, v).
LINEAR, RADIAL, PATTERN = range(3)
RAMP, STOP_COUNT, FIRST_STOP, GRADIENT_X, GRADIENT_Y, GRADIENT_A = range(6)
GRADIENT_FIELDS, STOP_FIELDS = GRADIENT_A + 4, 5  # a stop is its place, and then its color

# A pose's row: the matrix that takes an outline's (x, y) to (A x + C y, B x + D y), and the outline's item.
POSE_A, POSE_B, POSE_C, POSE_D, POSE_OUTLINE, POSE_FIELDS = range(6)

# A sprite's row. Its image is a rectangle of WIDTH by HEIGHT canvas units, mirrored where that is
# negative, whose top falls by SHEAR for each unit across, turned clockwise about its middle.
# The rest are Scratch's effects, in the order applied:
# copies a side, cells across and down, radians at the middle, an exponent, turns of hue, and light
# to add. Each is 0 when off, except that FISHEYE is stored less 1.
SOURCE, SAMPLING, COS, SIN, WIDTH, HEIGHT, SHEAR = range(7)
MOSAIC, CELLS_X, CELLS_Y, WHIRL, FISHEYE, HUE, BRIGHTNESS, SPRITE_FIELDS = range(7, 15)
NEAREST, SMOOTH, SMOOTH_IF_SHRUNK, ABUTTING = range(4)  # the last is smooth, but with the outline of the first

# A label's row. Its SOURCE is a `Labels`, and from COS to SHEAR it places its em as a sprite's does its image.
# The others are: which of those labels it is, a halo's radius in ems, and whether it hides overlaps.
LABEL = 1
HALO, SPARING, LABEL_FIELDS = range(SHEAR + 1, SHEAR + 4)
HALO_RADIUS = 0.125  # unless another is given
FARTHEST_EM = 1e9  # halos and offsets stop there, which only a size of next to nothing comes to

# A mask starts with its box from the glyph's origin. Then come its rows, with a border of 0 that neighbours share.
MASK_LEFT, MASK_TOP, MASK_WIDTH, MASK_HEIGHT, MASK_HEAD = range(5)
MASK_BORDER = 3

# A plane's row: the sources of its three `Cells` (see rows/plane.py), whether it is smooth, three rows of a matrix,
# the texel that they count from, what lies past the edge, a cell's size, the fog's premultiplied color and depths,
# and whether all of it is opaque.
MEANS, CELL_TABLE, SLOTS, IS_SMOOTH = range(4)
PLANE_SOURCES = 3
PLANE_U, PLANE_V, PLANE_W, ORIGIN_U, ORIGIN_V, BEYOND, CELL_WIDTH, CELL_HEIGHT = 4, 7, 10, 13, 14, 15, 16, 17
FOG, FOG_START, FOG_END, SOLID, PLANE_FIELDS = 18, 22, 23, 24, 25
REPEAT, CLAMP, NOTHING = 0, 1, 2
MOST_TAPS = 4


class Items(NamedTuple):
    """Items, bottom first. Item i owns points[offsets[i]:offsets[i + 1]].

    Layer 0 is the picture itself. Layers are numbered as they open, so a parent precedes its children.
    """

    points: Matrix[np.float64]  # (P, 2), canvas units; a NaN is a gap
    radii: Vector[np.float64]  # (P,)

    offsets: Vector[np.int64]  # (N + 1,)
    shapes: Vector[np.uint8]  # (N,)
    colors: Matrix[np.float32]  # (N, 4), straight alpha
    paints: Vector[np.int32]  # (N,): as its style says, its first row of `tints`, or its row of `gradients`
    styles: Vector[np.int32]  # (N,): its row of `style_table`
    layers: Vector[np.int32]  # (N,)
    details: Vector[np.int32]  # (N,): as its shape says, else 0

    sprites: Matrix[np.float64]  # (M, SPRITE_FIELDS)
    labels: Matrix[np.float64]  # (W, LABEL_FIELDS)
    planes: Matrix[np.float64]  # (Q, PLANE_FIELDS)
    poses: Matrix[np.float64]  # (K, POSE_FIELDS)
    tints: Matrix[np.float32]  # (T, 4): a color for each point of an item
    gradients: Matrix[np.float64]  # (G, GRADIENT_FIELDS)
    numbers: Vector[np.float64]  # dashes and stops
    style_table: Annotated[Array, 1, STYLE]

    parents: Vector[np.int32]  # (L,), for each layer
    opacities: Vector[np.float32]
    depths: Vector[np.uint8]

    masks: Vector[np.float32]  # of glyphs. Only lowering makes any


class Counts(NamedTuple):
    """How many rows each table of `Items` has."""

    points: int = 0
    items: int = 0
    sprites: int = 0
    labels: int = 0
    planes: int = 0
    poses: int = 0
    tints: int = 0
    gradients: int = 0
    numbers: int = 0
    styles: int = 0
    layers: int = 0

    def lengths(self) -> tuple[int, ...]:
        """Give the length of each array of `Items`, in the order of its fields."""
        return *[self.points] * 2, self.items + 1, *[self.items] * 6, *self[2:-1], *[self.layers] * 3, 0


def shapes_in(bits: int) -> frozenset[int]:
    """Give the shapes whose bits are set."""
    return frozenset({shape for shape in range(SHAPES) if bits >> shape & 1})


def no_items() -> Items:
    """Give empty columns, with only layer 0, which is the picture itself."""
    return Items(
        points=np.empty((0, 2)),
        radii=np.empty(0),
        offsets=np.zeros(1, np.int64),
        shapes=np.empty(0, np.uint8),
        colors=np.empty((0, 4), np.float32),
        paints=np.empty(0, np.int32),
        styles=np.empty(0, np.int32),
        layers=np.empty(0, np.int32),
        details=np.empty(0, np.int32),
        sprites=np.empty((0, SPRITE_FIELDS)),
        labels=np.empty((0, LABEL_FIELDS)),
        planes=np.empty((0, PLANE_FIELDS)),
        poses=np.empty((0, POSE_FIELDS)),
        tints=np.empty((0, 4), np.float32),
        gradients=np.empty((0, GRADIENT_FIELDS)),
        numbers=np.empty(0),
        style_table=np.empty(0, STYLE),
        parents=np.zeros(1, np.int32),
        opacities=np.ones(1, np.float32),
        depths=np.zeros(1, np.uint8),
        masks=np.empty(0, np.float32),
    )
