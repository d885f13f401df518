"""Drawing within a time budget: a scan that rolls down the surface, band by band, from call to call."""

import time

import xxhash

from inkplane.picture.item_list import Contents
from inkplane.picture.view import Placement
from inkplane.surface.seam import Renderer


class RollingScan:
    """One run of budgeted draws, over what the surface held when it began."""

    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        self._step = 0
        self._stale = set(range(renderer.bands))
        self._seconds: dict[int, float] = {}  # what each band took, for those drawn in this run
        self._latest_seconds = 0.0
        self._placement: Placement | None = None
        self._revision = self._digest = -1

    def advance(self, contents: Contents, placement: Placement, deadline: float, interlace: bool) -> bool:
        """Draw stale bands: one, and then more while they promise to end by `deadline`. True if none is left."""
        renderer, count = self._renderer, self._renderer.bands
        if self._changed(contents) | (placement != self._placement):
            self._placement, self._stale = None, set(range(count))  # stays so if `prepare` is interrupted
            renderer.prepare(contents, placement)
            self._placement = placement
        order = [*range(0, count, 2), *range(1, count, 2)] if interlace else range(count)
        drew = False
        while self._stale:
            band, start = order[self._step], time.perf_counter()
            if band in self._stale:
                if drew and start + max(self._latest_seconds, self._seconds.get(band, 0)) > deadline:
                    return False
                (renderer.restore if band in self._seconds else renderer.keep)(band)
                self._seconds.setdefault(band, 0)
                renderer.draw(contents, band)
                self._seconds[band] = self._latest_seconds = time.perf_counter() - start
                self._stale.remove(band)
                drew = True
            self._step = (self._step + 1) % count
        return True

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
