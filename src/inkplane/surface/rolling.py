"""Drawing within a time budget: a scan that rolls down the surface, a row of tiles at a time, from call to call."""

import time
from collections.abc import Callable

import xxhash

from inkplane.images.texture import Texture
from inkplane.items.contents import Contents
from inkplane.items.view import Placement
from inkplane.surface.seam import Renderer

# Preparing every row at once, on two cores. A still scene pays that once. A moving one would pay it
# in every call, so where it would eat the budget, rows prepare only their own part.
_SECONDS_A_POINT = 5e-9
_SECONDS_A_GO = 1e-4  # the Python around a draw, however many rows it has


class RollingScan:
    """One run of budgeted draws, over what the surface held when it began."""

    def __init__(self, renderer: Renderer, flat: bytes | None, without_effects: Callable[..., Contents]) -> None:
        """`flat` is the surface's one pixel, if it is known to have only one."""
        self._renderer, self._without_effects = renderer, without_effects
        self._ground: bytes | Texture | None = flat
        self._resolved: Contents | None = None  # if it has effects
        renderer.keep()
        self._step = 0
        self._stale = set(range(renderer.tiles.bottom))
        self._touched: set[int] = set()
        self._seconds: dict[int, float] = {}  # what each row took, for those drawn in this run
        self._latest_seconds = 0.0
        self._placement: Placement | None = None
        self._prepared = False  # for all rows
        self._revision = self._digest = -1

    def advance(self, contents: Contents, placement: Placement, deadline: float, interlace: bool) -> bool:
        """Draw stale rows: one, and then more while they promise to end by `deadline`. True if none is left."""
        renderer, count = self._renderer, self._renderer.tiles.bottom
        moved = self._changed(contents) | (placement != self._placement)
        if moved:
            self._placement = None  # in case the next line raises
            resolved = self._without_effects(contents, placement, self._first_pixels, renderer.tiles, False)
            self._resolved = None if resolved is contents else resolved
            self._placement, self._stale, self._prepared = placement, set(range(count)), False
        contents = self._resolved or contents
        costly = len(contents.items.radii) * _SECONDS_A_POINT > (deadline - time.perf_counter()) / 4
        if self._stale and not self._prepared and not (moved and self._seconds and costly):
            renderer.prepare(contents, placement)
            self._prepared = True
        order = [*range(0, count, 2), *range(1, count, 2)] if interlace else [*range(count)]
        drew = False
        while self._stale:
            start = time.perf_counter()
            while order[self._step] not in self._stale:
                self._step = (self._step + 1) % count
            if drew and start + _SECONDS_A_GO + self._estimate(order[self._step]) > deadline:
                return False
            rows = self._affordable(order[self._step], 1 + interlace, deadline - start)
            if self._touched.intersection(rows):
                renderer.restore(rows)
            self._touched.update(rows)
            if not self._prepared:
                renderer.prepare(contents, placement, rows)
            renderer.draw(contents, renderer.tiles._replace(top=rows[0], bottom=rows[-1] + 1), every=rows.step)
            renderer.wait()
            self._latest_seconds = max(time.perf_counter() - start - _SECONDS_A_GO, 1e-5) / len(rows)
            self._seconds.update(dict.fromkeys(rows, self._latest_seconds))
            self._stale.difference_update(rows)
            self._step, drew = (self._step + len(rows)) % count, True
        return True

    def _first_pixels(self) -> bytes | Texture:
        """What the surface held when the run began, for layers that blend with it."""
        if self._ground is None:
            self._renderer.restore(range(self._renderer.tiles.bottom))
            self._ground = self._renderer.snapshot()
        return self._ground

    def _estimate(self, row: int) -> float:
        return self._seconds.get(row) or self._latest_seconds

    def _affordable(self, first: int, step: int, seconds: float) -> range:
        """Bands to draw in one go. Those not yet timed are taken warily."""
        end, spent, untried = first + step, self._estimate(first), len(self._seconds)
        while end in self._stale and untried > 1:
            spent += self._estimate(end) * (1 if end in self._seconds else 2)
            if _SECONDS_A_GO + spent > seconds:
                break
            end, untried = end + step, untried - (end not in self._seconds)
        return range(first, end - step + 1, step)

    def _changed(self, contents: Contents) -> bool:
        """A picture built again just as it was has not changed. One that is left alone is never read to find out."""
        if contents.revision == self._revision:
            return False
        first, before = self._revision < 0, self._digest
        self._revision, self._digest = contents.revision, -1 if first else _digest(contents)
        return first or self._digest != before


def _digest(contents: Contents) -> int:
    digest = xxhash.xxh3_128(repr([source.serial for source in contents.sources]).encode())
    for array in contents.items:
        digest.update(len(array).to_bytes(8))
        digest.update(array.reshape(-1).data)
    return digest.intdigest()
