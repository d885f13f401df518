"""The CPU side of the seam: owns the memory, and shares the kernels out among threads."""

import functools

import numpy as np

from inkplane.cpu import layout
from inkplane.cpu.binning import bin_rows
from inkplane.cpu.fills.clips import enter_clip
from inkplane.cpu.fills.fill import paint_fills
from inkplane.cpu.fills.layout import (
    CHAINS_AT_A_TIME,
    CHAINS_WANTED,
    POINTS_AT_A_TIME,
    POINTS_WANTED,
    RUNS_WANTED,
    new_outlines,
    new_tracer,
)
from inkplane.cpu.fills.runs import span_fills
from inkplane.cpu.images.glyphs import paint_masks
from inkplane.cpu.images.plane import paint_plane
from inkplane.cpu.images.sprite import paint_sprite
from inkplane.cpu.images.textures import Snapshots, locate
from inkplane.cpu.layout import Draw, Frame, Scratch, Segments, Sight, new_lists, new_scratch, new_target
from inkplane.cpu.project import project
from inkplane.cpu.shade import shade
from inkplane.cpu.strokes.brushes import paint_strokes
from inkplane.cpu.target import clear, fade, read
from inkplane.images.texture import Texture, rows_of
from inkplane.inputs.arguments import Array
from inkplane.items.columns import CLIP, COPY, FILL, IMAGE, MASKS, PLANE, Items
from inkplane.items.contents import Contents
from inkplane.items.growable import with_room
from inkplane.items.tiles import TILE, DrawnTiles, Tiles, all_tiles
from inkplane.items.view import Placement
from inkplane.jit.lanes import aligned_zeros
from inkplane.jit.machine import core_count, describe_processor
from inkplane.jit.workers import share_out
from inkplane.lowering.keeping import Lowering
from inkplane.lowering.layout import FOR_CPU

_POINTS_A_WORKER = 3000  # some 40 microseconds of projecting, about what waking a thread takes
_JOBS_PER_THREAD = 4  # rows are cut into pieces until there are this many, to even out the load
_CHUNKS_PER_THREAD = 8  # under a zoom, a few of them have all the work
_RUNS_A_JOB = 20_000_000
_MOST_POINTS = 2**30  # of fills in view, which chains count in 32 bits
_PIXELS_PER_READER = 250_000
_PAINTERS = {
    IMAGE: paint_sprite,
    PLANE: paint_plane,
    FILL: paint_fills,
    MASKS: paint_masks,
    CLIP: enter_clip,
    layout.BRUSHES: paint_strokes,
    layout.SPANS: span_fills,
}


def describe() -> str:
    """Give the processor, its vectors and its threads, in a line for people."""
    return f"{describe_processor()}, {core_count()} threads"


class CpuRenderer:
    """A `Renderer` (see surface/seam.py) on up to `threads` threads, or on every core."""

    def __init__(self, width: int, height: int, threads: int | None) -> None:
        self._size = width, height
        self.tiles = all_tiles(width, height)
        self._columns, self._rows = self.tiles[2:]
        self._widest = self._columns
        self._threads = min(threads or core_count(), self._columns * self._rows)
        self._target = new_target(self._columns * self._rows)
        self._drawn = DrawnTiles(self.tiles)
        self._kept: layout.Target | None = None
        self._lowering = Lowering(FOR_CPU, self._threads)
        self._snapshots = Snapshots(self._size)
        self._table = np.empty((0, layout.SEGMENT_FIELDS), np.float32)
        self._tints, self._clips = np.empty((2, 0, layout.SEGMENT_FIELDS), np.float32)
        self._tops = self._bottoms = np.empty(0, np.int16)
        self._outlines, self._tracers = new_outlines(0, 0), [new_tracer() for _ in range(self._threads)]
        self._scratch: list[Scratch] = []
        self._lists, self._room = new_lists(0, 0, 0), (-1, 0)  # for so many segments and runs
        self._spare = np.zeros((self._threads, 32), np.uint32)
        self._tallies = np.zeros((self._threads, 8), np.int64)  # a cache line each

    @property
    def blocks_shaded(self) -> int:
        """The work since the last `prepare`: distances worked out plus blends, in blocks."""
        return int(self._tallies.sum())

    def resize(self, width: int, height: int) -> None:
        """Take another size, in the same memory if that is enough. It must then be cleared, and gives no snapshots."""
        self.tiles = all_tiles(width, height)
        self._columns, self._rows = self.tiles[2:]
        self._drawn = DrawnTiles(self.tiles)
        if self._columns * self._rows > len(self._target.flat):
            self._target = new_target(self._columns * self._rows * 5 // 4)
        if self._columns > self._widest:
            self._widest, self._room = self._columns, (-1, 0)

    def clear(self, premultiplied: bytes, tiles: Tiles) -> None:
        self._drawn.clear(tiles)
        clear(self._target, self._columns, tiles, int.from_bytes(premultiplied, "little"))

    def fade(self, amount: float) -> None:
        self._drawn.draw(self.tiles)
        workers = min(self._threads, 1 + self._target.pixels.size // _PIXELS_PER_READER)
        share_out(lambda worker, tickets: fade(self._target, 1 - amount, self._spare[worker], tickets), workers)

    def prepare(self, contents: Contents, placement: Placement, rows: range | None = None) -> None:
        self._tallies.fill(0)
        contents = self._lowering.prepare(contents, placement)
        self._placement, rows = placement, rows or range(self._rows)
        frame = self._frame = Frame(*placement.screen(), self._columns, self._rows)
        self._grid = layout.grid_of(frame.pixel_width, frame.pixel_height)
        view = 0.0, float(rows.start * TILE), float(self._columns * TILE), float(rows.stop * TILE)
        self._segments = self._project(contents, Sight(frame, view, self._lowering.scope, self._lowering.extents))
        self._visible = sum(self._segments.ends.tolist()) - sum(self._segments.firsts.tolist())
        self._runs = self._segments.outlines.wanted.item(RUNS_WANTED)
        if self._visible > self._room[0] or self._runs > self._room[1]:
            self._room = max(self._visible * 5 // 4, self._room[0]), max(self._runs * 2, self._room[1])
            self._scratch = [new_scratch(self._widest, *self._room) for _ in range(self._threads)]
            self._lists = new_lists(self._threads, *self._room)

    def draw(self, contents: Contents, tiles: Tiles, isolated: bool = False, every: int = 1) -> None:
        if not self._visible:
            return
        contents = self._lowering.primitives(contents)
        # In the worst case every tile walks every run, and a job cannot be interrupted.
        least_pieces = 1 + self._runs * (tiles.right - tiles.left) // _RUNS_A_JOB
        jobs, shared_rows = _cut(
            tiles, every, self._threads, least_pieces, self._visible + self._runs > _POINTS_A_WORKER
        )
        if len(self._lists.counts) < len(shared_rows):
            self._lists = new_lists(len(shared_rows), *self._room)
        wanted = contents.textures(self._placement)  # keeps the textures alive
        is_simple = (
            b"\0" not in contents.items.style_table["simple"].tobytes()
        )  # far quicker than `all`, when caches are cold
        draw = Draw(
            contents.items,
            self._frame,
            self._segments,
            self._lists,
            self._target,
            self._grid,
            isolated,
            self._drawn.draw(tiles, every),
            not self._segments.mixed[0],
            jobs,
            locate(wanted, self._threads),
            _painters_for(contents.shapes, is_simple, self._runs > 0),
        )
        if len(shared_rows):  # beforehand, since several threads will draw each of them
            workers = min(self._threads, len(shared_rows))
            share_out(lambda worker, tickets: bin_rows(draw, self._scratch[worker], shared_rows, tickets), workers)
        share_out(
            lambda worker, tickets: shade(draw, self._scratch[worker], worker, self._tallies[worker], tickets),
            min(self._threads, len(jobs)),
        )

    def wait(self) -> None:
        """Do nothing, since a draw is done when it returns."""

    def keep(self) -> None:
        self._kept = self._kept or new_target(len(self._target.flat))
        self._drawn.keep()
        self._copy_rows(range(self._rows), self._target, self._kept)

    def restore(self, rows: range) -> None:
        assert self._kept
        self._drawn.restore(rows)
        self._copy_rows(rows, self._kept, self._target)

    def read(self, out: Array, straight: bool, swapped: bool, rows: range) -> None:
        words = out.view(np.uint32)[rows.start * TILE : rows.stop * TILE, :, 0]
        target = self._target

        def work(worker: int, tickets: Array) -> bool:
            return read(target, words, rows.start, straight, swapped, self._spare[worker], tickets)

        share_out(work, min(self._threads, 1 + words.size // _PIXELS_PER_READER))

    def snapshot(self) -> Texture:
        texture = self._snapshots.new()
        self.read(rows_of(texture.texels(), *self._size), True, False, range(self._rows))
        return texture

    def _copy_rows(self, rows: range, source: layout.Target, target: layout.Target) -> None:
        part = slice(rows.start, rows.stop, rows.step)
        for pair in (
            slice(0, 3),
            slice(3, 6),
        ):  # the pixels and then the fractions, each with its masks and flat colors
            only_flat = not source[pair][1].reshape(self._rows, -1)[part].any()
            for old, new in zip(source[pair][only_flat:], target[pair][only_flat:], strict=True):
                new.reshape(self._rows, -1)[part] = old.reshape(self._rows, -1)[part]

    def _project(self, contents: Contents, sight: Sight) -> Segments:
        items, points = contents.items, len(contents.items.radii)
        if len(self._table) < points:
            room = max(points, len(self._table) * 3 // 2)
            table = aligned_zeros(room * layout.SEGMENT_FIELDS, np.float32).reshape(room, -1)
            self._table, (self._tops, self._bottoms) = table, np.zeros((2, room + layout.OVERRUN), np.int16)
        self._tints = with_room(self._tints, 0, len(self._table) if len(items.tints) else 0)
        self._clips = with_room(self._clips, 0, len(items.parents))
        self._clips[: len(items.parents)] = 0
        count = min(1 + points // _POINTS_A_WORKER, self._threads * _CHUNKS_PER_THREAD)
        if FILL in contents.shapes:  # a guess that spares most first draws a second try
            self._make_room_for_outlines(points, points // 8)
        while True:
            counts, outlines = np.zeros((3, count), np.int64), self._outlines
            outlines.wanted.fill(0)
            segments = Segments(
                self._table,
                self._tops,
                self._bottoms,
                counts[0],
                counts[1],
                outlines,
                self._tints,
                self._clips,
                counts[2],
            )
            if points:
                self._share_projecting(items, sight, segments)
            if not self._make_room_for_outlines(
                outlines.wanted.item(POINTS_WANTED), outlines.wanted.item(CHAINS_WANTED)
            ):
                return segments

    def _share_projecting(self, items: Items, sight: Sight, segments: Segments) -> None:
        workers = min(self._threads, len(segments.firsts))
        share_out(lambda worker, tickets: project(items, sight, segments, self._tracers[worker], tickets), workers)

    def _make_room_for_outlines(self, points: int, chains: int) -> bool:
        """Gives True if there was too little, so that what it held is lost."""
        had = len(self._outlines.xs) - layout.OVERRUN, len(self._outlines.chains)
        if points <= had[0] and chains <= had[1]:
            return False
        if points > _MOST_POINTS:
            raise ValueError(f"the picture's fills come to over {_MOST_POINTS:,} points in this view")
        points, chains = points + self._threads * POINTS_AT_A_TIME, chains + self._threads * CHAINS_AT_A_TIME
        self._outlines = new_outlines(max(points * 3 // 2, had[0]), max(chains * 3 // 2, had[1]))
        return True


@functools.cache
def _painters_for(shapes: frozenset[int], is_simple: bool, has_runs: bool) -> Array:
    """The addresses of the callbacks that such a picture needs. The others are 0, and are not loaded."""
    needed = {FILL if shape == COPY else shape for shape in shapes}
    needed |= {painter for painter, wanted in ((layout.BRUSHES, not is_simple), (layout.SPANS, has_runs)) if wanted}
    return np.array(
        [_PAINTERS[each].address if each in needed & _PAINTERS.keys() else 0 for each in range(layout.PAINTERS)],
        np.int64,
    )


@functools.lru_cache(maxsize=1024)
def _cut(tiles: Tiles, every: int, threads: int, least: int, may_share: bool) -> tuple[Array, Array]:
    """Jobs that cover these tiles, in at least so many pieces a row; and the rows to bin first: all or none."""
    rows, columns = np.arange(tiles.top, tiles.bottom, every), tiles.right - tiles.left
    for_threads = 1 if threads == 1 else -(-threads * _JOBS_PER_THREAD // len(rows))
    pieces, shares = min(max(least, for_threads), columns), may_share and for_threads > 1 and threads > 2
    edges = tiles.left + np.arange(pieces + 1) * columns // pieces
    lists = np.arange(len(rows))[:, None] if shares else -1
    jobs = np.stack(np.broadcast_arrays(rows[:, None], edges[:-1], edges[1:], lists), axis=-1)
    return jobs.reshape(-1, 4), rows if shares else rows[:0]
