"""The vocabulary and the memory of fills.

chain     up to 15 edges in a row, of one ring: 16 points, one vector. Projecting makes them (chains.py).
run       a chain, or a part of one, in one row of tiles, with the columns that it crosses there (runs.py).
backdrop  what the runs that pass wholly left of a tile add to its winding number. It is a whole number.
span      tiles side by side in which a fill has one backdrop, and which runs cross all or none of.
cell      a pixel; or where a fill is tangled, a quarter of one. The rule turns its mean winding number into coverage,
          which is exact wherever it holds only two neighbouring winding numbers (cells.py).
fragment  the part of an edge in one cell (fragments.py).
"""

from typing import NamedTuple

import numpy as np

from inkplane.inputs.arguments import Array
from inkplane.items.tiles import TILE
from inkplane.jit import Matrix, Vector
from inkplane.jit.lanes import aligned_zeros
from inkplane.lowering.layout import DEEPEST_SPLIT, PIECE_FIELDS, TRACE_FIELDS

LANES = np.arange(16, dtype=np.float32)
CHAIN = 15
OVERRUN = 128  # spare entries after a list, for whole vectors and for looking ahead

# A chain's row: its first point, its edges, the columns that it reaches, whether each row must look closer, and for
# each end the first row whose top is not above it.
FIRST, EDGES, LEFT, RIGHT, SPRAWLS, START_ROW, END_ROW, CHAIN_FIELDS = range(8)

# A span's row: its fill's runs in this row of tiles, and its backdrop. In place of a count, it may have no edges.
FIRST_RUN, RUN_COUNT, BACKDROP, SPAN_FIELDS = range(4)
SOLID_SPAN, OPAQUE_SPAN = 0, -1  # the second hides all behind it, and is just its item's color

# What a draw has reserved, a cache line apart. It may be more than there is room for.
POINTS_WANTED, CHAINS_WANTED, RUNS_WANTED, WANTED_FIELDS = range(0, 32, 8)
POINTS_AT_A_TIME, CHAINS_AT_A_TIME = 8192, 512

WHOLE = 1 << 14  # a winding number of 1, in a cell. Whole numbers add up the same in any order
PLANE = TILE * TILE  # a cell for each pixel, block by block
MOST_EDGES = 64  # that are walked together, so that one uint64 has a bit for each
EDGE_ROOM = MOST_EDGES + 16
FRAGMENT_ROOM = MOST_EDGES * 4 * TILE + 16
WALK_FIELDS = 10  # see fragments.py


class Outlines(NamedTuple):
    """The fills in view, in device pixels. Threads reserve their room in it a stretch at a time."""

    xs: Vector[np.float32]
    ys: Vector[np.float32]
    chains: Matrix[np.int32]  # (chains, CHAIN_FIELDS); a fill's follow one another
    tops: Vector[np.int16]  # the first and last row that each chain reaches
    bottoms: Vector[np.int16]
    wanted: Vector[np.int64]


class Tracer(NamedTuple):
    """One thread's working memory while it projects."""

    cursors: Vector[np.int64]  # see chains.py
    box: Vector[np.float32]  # around the fill at hand
    curves: Vector[np.float32]  # see flattening.py
    pieces: Matrix[np.float64]  # these two are for a curve that lowering must flatten
    trace: Matrix[np.float64]


class Runs(NamedTuple):
    """Runs, fill by fill."""

    edges: Vector[np.int64]  # the first point, times 64; the number of edges, times 4; and 1 more than its turn
    lefts: Vector[np.int16]  # its first and last column
    rights: Vector[np.int16]


class Raster(NamedTuple):
    """The memory in which a tile's edges become coverage."""

    edges: Vector[np.float32]  # EDGE_ROOM each of x0, y0, x1 and y1
    walks: Vector[np.float32]  # MOST_EDGES each of WALK_FIELDS
    firsts: Vector[np.int32]  # each edge's first fragment, and then the next
    places: Vector[np.uint32]  # of fragments
    amounts: Vector[np.int64]  # two numbers in one, so that one addition serves
    cells: Vector[np.int64]  # a PLANE, or one for each quarter of a pixel. 0 between fills
    windings: Vector[np.int32]  # for each row of cells, so far. Of quarters, all upper rows come first


class Filling(NamedTuple):
    """One thread's working memory while it shades."""

    changes: Vector[np.int32]  # for each column, from the one before: runs that cross it, and backdrop. 0 between fills
    clip_runs: Runs
    clip: Vector[np.int64]  # the layer and row that those are for, and their number
    shares: Vector[np.int64]  # for each of the fills whose edges are walked together, where its own end
    pixels: Raster
    quarters: Raster


def new_outlines(points: int, chains: int) -> Outlines:
    """Give outlines with room for so many points and chains, and never less than one thread reserves at a time."""
    points, chains = max(points, POINTS_AT_A_TIME), max(chains, CHAINS_AT_A_TIME)
    xs, ys = np.zeros((2, points + OVERRUN), np.float32)
    tops, bottoms = np.zeros((2, chains + OVERRUN), np.int16)
    return Outlines(
        xs, ys, np.zeros((chains, CHAIN_FIELDS), np.int32), tops, bottoms, np.zeros(WANTED_FIELDS, np.int64)
    )


def new_tracer() -> Tracer:
    """Append a curve to the trace as chords. A curve in view takes some hundreds of rows of the trace, at any zoom."""
    pieces, trace = np.zeros((DEEPEST_SPLIT + 2, PIECE_FIELDS)), np.zeros((4096, TRACE_FIELDS))
    return Tracer(np.zeros(16, np.int64), _floats(32), _floats(16 * 16), pieces, trace)


def new_runs(count: int) -> Runs:
    """Give room for so many runs. Only as much of their memory is ever touched as the rows need."""
    return Runs(np.zeros(count, np.int64), *np.zeros((2, count + OVERRUN), np.int16))


def new_filling(columns: int, runs: int) -> Filling:
    """Give a thread's memory for fills, for so many columns of tiles, and clips with up to so many runs in a row."""
    changes, (clip, shares) = np.zeros(2 * columns + 2 + 16, np.int32), np.zeros((2, MOST_EDGES), np.int64)
    return Filling(changes, new_runs(runs), clip, shares, _new_raster(1), _new_raster(2))


def _new_raster(fine: int) -> Raster:
    return Raster(
        edges=_floats(4 * EDGE_ROOM),
        walks=_floats(WALK_FIELDS * MOST_EDGES),
        firsts=aligned_zeros(EDGE_ROOM, np.int32),
        places=aligned_zeros(FRAGMENT_ROOM, np.uint32),
        amounts=aligned_zeros(2 * FRAGMENT_ROOM, np.int32).view(np.int64),
        cells=aligned_zeros(2 * PLANE * fine * fine, np.int32).view(np.int64),
        windings=aligned_zeros(TILE * fine, np.int32),
    )


def _floats(count: int) -> Array:
    return aligned_zeros(count, np.float32)
