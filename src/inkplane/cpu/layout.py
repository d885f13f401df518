"""The vocabulary and the memory that the kernels share.

block    4 by 4 pixels: one vector.
tile     8 by 8 blocks. A set of a tile's blocks is one uint64, a *mask*.
row      a row of tiles.
segment  the hull of two discs: one step of a stroke, or a dot.
screen   device pixels, unless the surface's two scales differ: see `ScreenSpace` in items/view.py.

A pixel's *transmittance* is the share of it through which the next thing behind can still show.
"""

import functools
from typing import Annotated, NamedTuple

import numpy as np

from inkplane.cpu.fills.layout import OVERRUN as OVERRUN
from inkplane.cpu.fills.layout import SPAN_FIELDS, Filling, Outlines, Runs, new_filling, new_runs
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.columns import MAX_DEPTH, SHAPES, Items
from inkplane.items.tiles import TILE as TILE
from inkplane.jit import Matrix, Vector
from inkplane.jit.lanes import aligned_zeros
from inkplane.lowering.extents import Extents
from inkplane.lowering.layout import Scope

TILE_PIXELS = TILE * TILE
Mask = np.uint64
NO_BLOCKS, ALL_BLOCKS, ONE = Mask(0), ~Mask(0), Mask(1)

# A segment in the table: two discs on the screen, then its stub (see coverage.py) and its item's index.
AX, AY, AR, BX, BY, BR, STUB, ITEM, SEGMENT_FIELDS = range(9)

# A batch holds the same fields, a line of BATCH_ROOM each, until they are rewritten as shapes (see coverage.py).
U, V, RADIUS, COS, SIN, HALF = range(6)
FLARE, SLANT, BATCH_FIELDS = range(7, 10)
BATCH = 48  # more delays the early exit; 32 was a twentieth slower over the benchmark scenes
BATCH_ROOM = 64

# A block being shaded: five vectors.
RED, GREEN, BLUE, TRANSMITTANCE, COVERAGE, BLOCK_FLOATS = range(0, 96, 16)

# The forms of a box in the table (see boxes.py): fills by how their coverage is found, and all other items.
PAINTED, BOX, ONE_CHAIN, CHAINED, SMALL_COPY = range(5)

# A stroke on its way has three masks (see shade.py and coverage.py), and so do blends (see compositing.py).
TOUCHED, SOLID, SUMMED = range(3)
ADDED, FOLDED = range(2)
OUTER_FLOATS = 128
DEPTHS = MAX_DEPTH + 2  # of layers: the picture itself, and one that lowering may add

# The callbacks besides the shapes' painters.
BRUSHES, SPANS, PAINTERS = range(SHAPES, SHAPES + 3)

# Positions: of a block's pixels around its centre; of block centres in their tile; and of each block's pixels in it.
LANE_X, LANE_Y, BLOCK_X, BLOCK_Y, PIXEL_X, PIXEL_Y = 0, 16, 32, 96, 160, 160 + TILE_PIXELS
_lanes = np.array([np.arange(16) % 4, np.arange(16) // 4]) - 1.5
_blocks = np.array([np.arange(64) % 8, np.arange(64) // 8]) * 4 + 2
GRID = np.concatenate([_lanes, _blocks, _blocks[..., None] + _lanes[:, None]], axis=None, dtype=np.float32)
UNREACHED = 1e30  # a squared distance


class Frame(NamedTuple):
    """A `ScreenSpace`, and the surface's size in tiles."""

    center_x: float
    center_y: float
    zoom: float
    cos: float
    sin: float
    middle_x: float
    middle_y: float
    pixel_width: float
    pixel_height: float
    columns: int
    rows: int


class Sight(NamedTuple):
    """What a picture is projected for."""

    frame: Frame
    region: Bounds  # the rows of tiles that will be drawn, in device pixels
    scope: Scope  # the same on the canvas
    extents: Extents


class Segments(NamedTuple):
    """The visible segments, front first. Chunk c of the picture fills slots firsts[c] to ends[c]."""

    table: Matrix[np.float32]  # (slots, SEGMENT_FIELDS)
    tops: Vector[np.int16]  # the first and last row that each reaches
    bottoms: Vector[np.int16]
    firsts: Vector[np.int64]
    ends: Vector[np.int64]
    outlines: Outlines
    tints: Matrix[np.float32]  # (slots, 8), if any stroke has a color for each point (see brushes.py)
    clips: Matrix[np.float32]  # for each layer, its clip as a row of the table; all 0 if it has none
    mixed: Vector[np.int64]  # one number: not 0 if the items differ in layer or style


class RowLists(NamedTuple):
    """Lists of a row's segments, front first. There is one for each thread, or else one for each row being drawn."""

    slots: Matrix[np.int32]
    lefts: Matrix[np.int16]  # the first and last column that each reaches in that row
    rights: Matrix[np.int16]
    counts: Vector[np.int64]
    spans: Annotated[Array, 3, np.int32]  # SPAN_FIELDS for each entry, if there are chained fills
    runs: Runs  # an equal share for each list


class Target(NamedTuple):
    """A surface's pixels: premultiplied RGBA8, tile by tile and within a tile block by block.

    A pixel's *fraction* is what rounding took from each channel, as a signed byte in 256ths of a level.
    """

    pixels: Vector[np.uint32]
    stored: Vector[np.uint64]  # a mask per tile; its other blocks are not in `pixels`, and show its flat color
    flat: Vector[np.uint32]  # a color per tile
    fractions: Vector[np.uint32]  # as `pixels`
    fractional: Vector[np.uint64]  # a mask per tile: the stored blocks that have fractions
    flat_fractions: Vector[np.uint32]


class Textures(NamedTuple):
    """Where each source's texels are. They stay in their textures' own arrays, which outlive the draw."""

    levels: Annotated[Array, 3, np.int64]  # (sources, levels, 3): address, width, height. The last level is repeated.
    reaches: Vector[np.float64]  # (sources,)
    opaque: Vector[np.bool_]


class Draw(NamedTuple):
    """What the threads that shade have in common."""

    items: Items
    frame: Frame
    segments: Segments
    lists: RowLists
    target: Target
    grid: Vector[np.float32]  # from `grid_of`
    isolated: bool
    keeps_fractions: bool  # else the tiles have none, and get none
    uniform: bool  # all items have one layer and one style, so none need be looked up
    jobs: Matrix[np.int64]  # each a row, the first and the end column, and the row's list; -1 if that is not made yet
    textures: Textures
    painters: Vector[np.int64]  # an address for each kind of item in the picture (see shade.py)


class Scratch(NamedTuple):
    """One thread's working memory. Between tiles, `blocks` and `held` are as `new_scratch` leaves them."""

    picked: Vector[np.int32]  # the current tile's segments
    entries: Vector[np.int32]  # where they are in the row's list
    batch: Vector[np.float32]  # from here one entry for each segment of the batch
    owners: Vector[np.int32]  # its item
    near: Vector[np.uint64]  # the mask of blocks that it may touch
    inside: Vector[np.uint64]  # the mask of blocks that its item covers wholly
    pair_entries: Vector[np.int16]  # see plain.py
    pair_blocks: Vector[np.uint8]
    distances: Vector[np.float32]  # squared, for each block and a spare one; UNREACHED between strokes
    blocks: Vector[np.float32]  # BLOCK_FLOATS for each block of the tile
    held: Vector[np.float32]  # transmittance set aside at each depth of layer (see layers.py)
    holding: Vector[np.uint64]  # a mask for each depth: the blocks with any
    path: Vector[np.int32]  # layers about to be entered
    report: Vector[np.uint64]  # from a painter: two masks, a running count of edges walked, and where it stopped
    closed: Vector[np.uint64]  # one mask: the blocks that a painter has finished itself (see shade.py)
    spare: Vector[np.uint32]  # two for each pixel of the tile, for a painter
    texels: Matrix[np.uint32]  # two small images, for the painter of planes
    coverage: Vector[np.float32]  # of the fill at hand, block by block
    sides: Vector[np.float32]  # a box's coverage of each column, and of each row
    filling: Filling
    stroke: Vector[np.uint64]  # the masks of the stroke at hand
    passes: Vector[np.float32]  # a thin stroke's ink, summed (see coverage.py)
    closeness: Vector[np.float32]  # a soft stroke's; 0 between strokes
    brush: Vector[np.float32]  # the red, green and blue of each block of a stroke with many colors
    blending: Vector[np.uint64]  # the masks of blocks that have been added to, and multiplied
    added: Vector[np.float32]  # alpha; 0 between tiles
    outer: Vector[np.float32]  # OUTER_FLOATS for each block
    seam: Vector[np.int64]  # one number: the style of the last seamless fill in this tile, or -1
    seam_transmittance: Vector[np.float32]  # the transmittance that reached the first fill of that style


@functools.lru_cache(maxsize=64)
def grid_of(pixel_width: float, pixel_height: float) -> Array:
    """Give GRID in screen units."""
    scales = np.array([pixel_width, pixel_height] * 3, np.float32).repeat([16, 16, 64, 64, TILE_PIXELS, TILE_PIXELS])
    return np.multiply(GRID, scales, out=aligned_zeros(len(GRID), np.float32))


def new_target(tiles: int) -> Target:
    """Give so many tiles, all transparent. The memory for fractions is not touched until there are some."""
    planes = [
        (aligned_zeros(tiles * TILE_PIXELS, np.uint32), np.zeros(tiles, Mask), np.zeros(tiles, np.uint32))
        for _ in range(2)
    ]
    return Target(*planes[0], *planes[1])


def new_lists(count: int, segments: int, runs: int) -> RowLists:
    """Give so many lists, for rows with up to so many segments and runs.

    Only as much of their memory is ever touched as they need.
    """
    shape = count, segments + 2 * runs + OVERRUN  # a run adds at most two spans
    lefts, rights = np.zeros((2, *shape), np.int16)
    spans = np.zeros((*shape, SPAN_FIELDS) if runs else (0, 0, 0), np.int32)
    return RowLists(np.zeros(shape, np.int32), lefts, rights, np.zeros(count, np.int64), spans, new_runs(count * runs))


def new_scratch(columns: int, segments: int, runs: int) -> Scratch:
    """Give the working memory for one thread, so many columns of tiles, and a draw of up to so many visible segments
    and runs.
    """
    blocks = aligned_zeros(64 * BLOCK_FLOATS, np.float32)
    blocks.reshape(64, BLOCK_FLOATS)[:, TRANSMITTANCE : TRANSMITTANCE + 16] = 1
    distances = aligned_zeros(65 * 16, np.float32)
    distances[:] = UNREACHED
    return Scratch(
        picked=np.zeros(segments + OVERRUN, np.int32),
        entries=np.zeros(segments + OVERRUN, np.int32),
        batch=aligned_zeros(BATCH_FIELDS * BATCH_ROOM, np.float32),
        owners=np.zeros(BATCH_ROOM + 16, np.int32),
        near=np.zeros(BATCH_ROOM, Mask),
        inside=np.zeros(BATCH_ROOM, Mask),
        pair_entries=np.zeros(64 * BATCH + 16, np.int16),
        pair_blocks=np.zeros(64 * BATCH + 16, np.uint8),
        distances=distances,
        blocks=blocks,
        held=aligned_zeros(DEPTHS * TILE_PIXELS, np.float32),
        holding=np.zeros(DEPTHS, Mask),
        path=np.zeros(DEPTHS, np.int32),
        report=np.zeros(8, Mask),
        spare=aligned_zeros(2 * TILE_PIXELS, np.uint32),
        texels=np.zeros((2, 32768), np.uint32),
        closed=np.zeros(8, Mask),
        coverage=aligned_zeros(TILE_PIXELS, np.float32),
        sides=aligned_zeros(2 * TILE, np.float32),
        filling=new_filling(columns, runs),
        stroke=np.zeros(8, Mask),
        passes=aligned_zeros(TILE_PIXELS, np.float32),
        closeness=aligned_zeros(TILE_PIXELS, np.float32),
        brush=aligned_zeros(3 * TILE_PIXELS, np.float32),
        blending=np.zeros(8, Mask),
        added=aligned_zeros(TILE_PIXELS, np.float32),
        outer=aligned_zeros(64 * OUTER_FLOATS, np.float32),
        seam=np.zeros(8, np.int64),
        seam_transmittance=aligned_zeros(TILE_PIXELS, np.float32),
    )
