"""The CPU side of the seam: owns the memory, and shares the kernels out among threads."""

import numpy as np
from llvmlite import binding as llvm

from inkplane.cpu import layout
from inkplane.cpu.layout import TILE, TILE_PIXELS, Frame, Scratch, Segments, Target, aligned_zeros, new_scratch
from inkplane.cpu.project import project
from inkplane.cpu.shade import shade
from inkplane.cpu.target import read
from inkplane.cpu.workers import core_count, share_out
from inkplane.picture.arguments import Array
from inkplane.picture.items import Items
from inkplane.picture.view import Placement, turn

_CHUNK_POINTS = 16_384  # some 50 microseconds of projecting, which is also what waking a thread takes
_JOBS_PER_THREAD = 4  # rows are cut into pieces until there are this many, to even out the load
_PIXELS_PER_READER = 250_000


def describe() -> str:
    features = llvm.get_host_cpu_features()
    vectors = next((name for name in ("avx512f", "avx2", "sse2", "neon") if features.get(name)), "portable")
    return f"{llvm.get_host_cpu_name()}, {vectors} vectors, {core_count()} threads"


class CpuRenderer:
    def __init__(self, width: int, height: int, threads: int | None) -> None:
        self._columns, self._rows = -(-width // TILE), -(-height // TILE)
        tiles = self._columns * self._rows
        self._threads = min(threads or core_count(), tiles)
        self._target = Target(
            aligned_zeros(tiles * TILE_PIXELS, np.uint32), np.zeros(tiles, np.uint64), np.zeros(tiles, np.uint32)
        )
        self._jobs = self._cut(np.arange(self._rows))
        self._table = np.empty((0, layout.SEGMENT_FIELDS), np.float32)
        self._tops = self._bottoms = np.empty(0, np.int16)
        self._scratch: list[Scratch] = []
        self._tallies = np.zeros((self._threads, 8), np.int64)  # a cache line each

    @property
    def blocks_shaded(self) -> int:
        """The work of the last draw: distances worked out plus blends, in blocks."""
        return int(self._tallies.sum())

    def clear(self, premultiplied: bytes) -> None:
        self._target.flat.fill(int.from_bytes(premultiplied, "little"))
        self._target.stored.fill(0)

    def draw(self, items: Items, placement: Placement, isolated: bool) -> None:
        self._tallies.fill(0)
        if not len(items.radii):
            return
        frame = self._frame(placement)
        segments = self._project(items, frame)
        self._make_scratch(int((segments.ends - segments.firsts).sum()))
        stretch = np.repeat(np.array([frame.pixel_width, frame.pixel_height] * 2, np.float32), [16, 16, 64, 64])
        shared = items, frame, segments, self._target, layout.GRID * stretch, isolated, self._jobs
        share_out(
            lambda worker, tickets: shade(*shared, self._scratch[worker], self._tallies[worker], tickets),
            min(self._threads, len(self._jobs)),
        )

    def read(self, out: Array, straight: bool) -> None:
        words = out.view(np.uint32)[..., 0]
        share_out(
            lambda _, tickets: read(self._target, words, straight, np.empty(16, np.uint32), tickets),
            min(self._threads, 1 + words.size // _PIXELS_PER_READER),
        )

    def _frame(self, placement: Placement) -> Frame:
        view, (width, height), (scale_x, scale_y) = placement
        scale = min(scale_x, scale_y)
        return Frame(
            *view.center,
            min(view.zoom * scale, np.finfo(np.float64).max.item()),
            *turn(view.angle),
            width / 2 * scale,
            height / 2 * scale,
            scale / scale_x,
            scale / scale_y,
            self._columns,
            self._rows,
        )

    def _project(self, items: Items, frame: Frame) -> Segments:
        points = len(items.radii)
        if len(self._table) < points:
            room = max(points, len(self._table) * 3 // 2)
            table = aligned_zeros(room * layout.SEGMENT_FIELDS, np.float32).reshape(room, -1)
            # Ranges are tested 64 at a time.
            self._table, self._tops, self._bottoms = table, np.zeros(room + 64, np.int16), np.zeros(room + 64, np.int16)
        count = min(1 + points // _CHUNK_POINTS, self._threads * _JOBS_PER_THREAD)
        chunks = items.offsets.searchsorted(np.arange(count + 1) * points // count)
        segments = Segments(self._table, self._tops, self._bottoms, *np.zeros((2, count), np.int64))
        share_out(lambda _, tickets: project(items, frame, segments, chunks, tickets), min(self._threads, count))
        return segments

    def _make_scratch(self, segments: int) -> None:
        if not self._scratch or len(self._scratch[0].slots) < segments + 128:
            self._scratch = [new_scratch(segments * 5 // 4) for _ in range(self._threads)]

    def _cut(self, rows: Array) -> Array:
        """Jobs of (row, first column, end column) that cover these rows."""
        pieces = 1 if self._threads == 1 else min(-(-self._threads * _JOBS_PER_THREAD // len(rows)), self._columns)
        edges = np.arange(pieces + 1) * self._columns // pieces
        return np.stack(np.broadcast_arrays(rows[:, None], edges[:-1], edges[1:]), axis=-1).reshape(-1, 3)
