"""The CPU side of the seam: owns the memory, and shares the kernels out among threads."""

import functools

import numpy as np

from inkplane.cpu import layout
from inkplane.cpu.binning import bin_rows
from inkplane.cpu.fills.clips import enter_clip
from inkplane.cpu.fills.fill import paint_fills
from inkplane.cpu.images.glyphs import paint_masks
from inkplane.cpu.images.plane import paint_plane
from inkplane.cpu.images.sprite import paint_sprite
from inkplane.cpu.images.textures import Snapshots, locate
from inkplane.cpu.layout import Draw, Frame, Scratch, Segments, aligned_zeros, new_lists, new_scratch, new_target
from inkplane.cpu.project import project
from inkplane.cpu.shade import shade
from inkplane.cpu.strokes.brushes import paint_strokes
from inkplane.cpu.target import fade, read
from inkplane.images.texture import Texture, rows_of
from inkplane.inputs.arguments import Array
from inkplane.items.columns import CLIP, COPY, FILL, IMAGE, MASKS, PLANE, Items
from inkplane.items.contents import Contents
from inkplane.items.growable import with_room
from inkplane.items.tiles import Tiles, all_tiles
from inkplane.items.view import Placement
from inkplane.jit.machine import core_count, describe_processor
from inkplane.jit.workers import share_out
from inkplane.lowering.keeping import Lowering
from inkplane.lowering.layout import FOR_CPU

_POINTS_A_WORKER = 3000  # some 40 microseconds of projecting, about what waking a thread takes
_JOBS_PER_THREAD = 4  # rows are cut into pieces until there are this many, to even out the load
_EDGES_A_JOB = 20_000_000
_PIXELS_PER_READER = 250_000
_PAINTERS = {
    IMAGE: paint_sprite,
    PLANE: paint_plane,
    FILL: paint_fills,
    MASKS: paint_masks,
    CLIP: enter_clip,
    layout.BRUSHES: paint_strokes,
}


def describe() -> str:
    """The processor, its vectors and its threads, in a line for people."""
    return f"{describe_processor()}, {core_count()} threads"


class CpuRenderer:
    """A `Renderer` (see surface/seam.py) on up to `threads` threads, or on every core."""

    def __init__(self, width: int, height: int, threads: int | None) -> None:
        self._size = width, height
        self.tiles = all_tiles(width, height)
        self._columns, self._rows = self.tiles[2:]
        self._threads = min(threads or core_count(), self._columns * self._rows)
        self._target = new_target(self._columns * self._rows)
        self._kept: layout.Target | None = None
        self._lowering = Lowering(FOR_CPU, self._threads)
        self._snapshots = Snapshots(self._size)
        self._table = np.empty((0, layout.SEGMENT_FIELDS), np.float32)
        self._tints, self._clips = np.empty((2, 0, layout.SEGMENT_FIELDS), np.float32)
        self._tops = self._bottoms = np.empty(0, np.int16)
        self._edges, self._chains = np.empty((0, 4), np.float32), np.empty((0, layout.CHAIN_FIELDS), np.float32)
        self._scratch: list[Scratch] = []
        self._lists = new_lists(0, 0)
        self._painters = np.zeros(layout.PAINTERS, np.int64)
        self._tallies = np.zeros((self._threads, 8), np.int64)  # a cache line each

    @property
    def blocks_shaded(self) -> int:
        """The work since the last `prepare`: distances worked out plus blends, in blocks."""
        return int(self._tallies.sum())

    def clear(self, premultiplied: bytes, tiles: Tiles) -> None:
        part = np.s_[tiles.top : tiles.bottom, tiles.left : tiles.right]
        self._target.flat.reshape(self._rows, -1)[part] = int.from_bytes(premultiplied, "little")
        self._target.stored.reshape(self._rows, -1)[part] = 0

    def fade(self, amount: float) -> None:
        workers = min(self._threads, 1 + self._target.pixels.size // _PIXELS_PER_READER)
        share_out(lambda _, tickets: fade(self._target, 1 - amount, np.empty(16, np.uint32), tickets), workers)

    def prepare(self, contents: Contents, placement: Placement, rows: range | None = None) -> None:
        self._tallies.fill(0)
        contents = self._lowering.prepare(contents, placement)
        self._placement = placement
        frame = self._frame = Frame(*placement.screen(), self._columns, self._rows)
        self._grid = layout.grid_of(frame.pixel_width, frame.pixel_height)
        self._segments = self._project(contents.items, frame, rows or range(self._rows))
        self._visible = int((self._segments.ends - self._segments.firsts).sum())
        if not self._scratch or len(self._scratch[0].picked) < self._visible + layout.OVERRUN:
            self._scratch = [new_scratch(self._visible * 5 // 4) for _ in range(self._threads)]
            self._lists = new_lists(self._threads, self._visible * 5 // 4)

    def draw(self, contents: Contents, tiles: Tiles, isolated: bool = False, every: int = 1) -> None:
        if not self._visible:
            return
        contents = self._lowering.primitives(contents)
        # In the worst case every tile walks every edge, and a job cannot be interrupted.
        edges = int(self._segments.edges_wanted[0])
        least_pieces = 1 + edges * (tiles.right - tiles.left) // _EDGES_A_JOB
        jobs, shared_rows = _cut(tiles, every, self._threads, least_pieces, self._visible > _POINTS_A_WORKER)
        if len(shared_rows):
            self._bin(shared_rows)
        wanted = contents.textures(self._placement)  # keeps the textures alive
        needed = {FILL if shape == COPY else shape for shape in contents.shapes}
        if not contents.items.style_table["simple"].all():
            needed.add(layout.BRUSHES)
        for painter in needed & _PAINTERS.keys():
            self._painters[painter] = _PAINTERS[painter].address
        draw = Draw(
            contents.items,
            self._frame,
            self._segments,
            self._lists,
            self._target,
            self._grid,
            isolated,
            not self._segments.mixed[0],
            jobs,
            locate(wanted, self._threads),
            contents.masks,
            self._painters,
        )
        share_out(
            lambda worker, tickets: shade(draw, self._scratch[worker], worker, self._tallies[worker], tickets),
            min(self._threads, len(jobs)),
        )

    def wait(self) -> None:
        """A draw is done when it returns."""

    def keep(self) -> None:
        self._kept = self._kept or new_target(len(self._target.flat))
        self._copy_rows(range(self._rows), self._target, self._kept)

    def restore(self, rows: range) -> None:
        assert self._kept
        self._copy_rows(rows, self._kept, self._target)

    def read(self, out: Array, straight: bool, swapped: bool, rows: range) -> None:
        words = out.view(np.uint32)[rows.start * layout.TILE : rows.stop * layout.TILE, :, 0]
        target = self._target

        def work(_: int, tickets: Array) -> bool:
            return read(target, words, rows.start, straight, swapped, np.empty(16, np.uint32), tickets)

        share_out(work, min(self._threads, 1 + words.size // _PIXELS_PER_READER))

    def snapshot(self) -> Texture:
        texture = self._snapshots.new()
        self.read(rows_of(texture.texels(), *self._size), False, False, range(self._rows))
        return texture

    def _bin(self, rows: Array) -> None:
        """Beforehand, since several threads will draw each of these rows."""
        if len(self._lists.counts) < len(rows):
            self._lists = new_lists(len(rows), self._lists.slots.shape[1] - layout.OVERRUN)
        share_out(
            lambda worker, tickets: bin_rows(
                self._frame, self._segments, self._lists, rows, self._scratch[worker].near, tickets
            ),
            min(self._threads, len(rows)),
        )

    def _copy_rows(self, rows: range, source: layout.Target, target: layout.Target) -> None:
        part = slice(rows.start, rows.stop, rows.step)
        only_flat = not source.stored.reshape(self._rows, -1)[part].any()
        for old, new in zip(source[only_flat:], target[only_flat:], strict=True):
            new.reshape(self._rows, -1)[part] = old.reshape(self._rows, -1)[part]

    def _project(self, items: Items, frame: Frame, rows: range) -> Segments:
        points = len(items.radii)
        if len(self._table) < points:
            room = max(points, len(self._table) * 3 // 2)
            table = aligned_zeros(room * layout.SEGMENT_FIELDS, np.float32).reshape(room, -1)
            self._table, (self._tops, self._bottoms) = table, np.zeros((2, room + layout.OVERRUN), np.int16)
        self._tints = with_room(self._tints, 0, len(self._table) if len(items.tints) else 0)
        self._clips = with_room(self._clips, 0, len(items.parents))
        self._clips[: len(items.parents)] = 0
        count = min(1 + points // _POINTS_A_WORKER, self._threads * _JOBS_PER_THREAD)
        firsts, ends, wanted, mixed = np.zeros((4, count), np.int64)
        only = rows.start, rows.stop
        segments = Segments(
            self._table,
            self._tops,
            self._bottoms,
            firsts,
            ends,
            self._edges,
            self._chains,
            self._tints,
            self._clips,
            wanted,
            mixed,
        )
        if points:
            share_out(lambda _, tickets: project(items, frame, segments, only, tickets), min(self._threads, count))
        if wanted[0] <= len(self._edges):
            return segments
        room = (int(wanted[0]) * 5 // 4 + 8192 * self._threads) // 16 * 16
        self._edges = aligned_zeros(4 * room, np.float32).reshape(room, 4)
        self._chains = np.zeros((room // 16, layout.CHAIN_FIELDS), np.float32)
        return self._project(items, frame, rows)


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
