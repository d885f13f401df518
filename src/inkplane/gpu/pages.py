"""Geometry that stays on the device, in pages of a picture's points."""

import weakref
from collections.abc import Iterator
from typing import NamedTuple

from inkplane.gpu.device import Device, GrowingBuffer, is_software
from inkplane.gpu.encode import Encoder, digest, most_extra_bytes
from inkplane.gpu.packing import ITEM, Origin
from inkplane.gpu.programs import GROUP, SHALLOW
from inkplane.inputs.arguments import Bounds
from inkplane.items.columns import MAX_DEPTH, Items
from inkplane.items.contents import Contents
from inkplane.items.strokes import union

RESIDENT_BYTES = 2**30
IDLE_DRAWS = 600  # ten seconds of frames: what none of them showed is freed


class Source(NamedTuple):
    """What one draw gives its pages."""

    contents: Contents
    origin: Origin | None  # for local points (see packing.py); None if they will not do
    zoom: float  # device pixels to a canvas unit


class Page:
    """Points `start` to `end` of a picture. What it knows of them outlives its `buffers`."""

    def __init__(self, start: int, device: Device, encoder: Encoder) -> None:
        self.start = self.end = self._uploaded = start
        self.buffers: tuple[GrowingBuffer, ...] = ()  # points, items, extras
        self.bounds: Bounds | None = None
        self.origin: Origin | None = None  # of its points, if they are local
        self.last_shown = self.version = 0
        self._device, self._encoder = device, encoder
        self._stays_wide = False  # once local points have failed it, so that it is never encoded twice again
        self._lineage: int | None = None
        self._digest: int | None = None

    @property
    def size(self) -> int:
        return sum(each.buffer.size for each in self.buffers)

    def follow(self, source: Source, end: int) -> None:
        """Upload what is new. A picture that was cleared and built again may well start as it did before."""
        contents, lineage, self._lineage = source.contents, self._lineage, None  # stays so if this is interrupted
        known, self._digest, whole = self._digest, None, None
        if lineage != contents.lineage:
            whole = digest(contents.items, self.start, end)
            is_kept = known is not None and self.end <= end
            if not is_kept or known != (whole if self.end == end else digest(contents.items, self.start, self.end)):
                self.end, self._uploaded, self.bounds = self.start, self.start, None
        elif self.end == end:
            whole = known
        if self.end < end:
            self.upload(source, end)
        self._lineage, self._digest = contents.lineage, whole

    def is_ready(self, source: Source) -> bool:
        """Is it on the device, and exact enough for this draw?"""
        return bool(self.buffers) and (not self.origin or self.origin.suits(self.bounds, source.zoom))

    def upload(self, source: Source, end: int) -> None:
        """Bring it up to `end`: only the new points, unless it must start again in another form."""
        start, self._uploaded = self._uploaded, self.start
        if not self.is_ready(source) or (self.origin and not source.origin):
            start, self._stays_wide = self.start, self._stays_wide or bool(self.buffers)
        self.version += 1
        points, rows, extras = self.buffers = self.buffers or tuple(GrowingBuffer(self._device) for _ in range(3))
        while True:
            if start == self.start:
                self.origin = None if self._stays_wide else source.origin
                points.used = rows.used = extras.used = 0
            before = start - self.start, rows.used // ITEM.itemsize, extras.used // 4
            new = self._encoder.encode(source.contents.items, start, end, self.origin, before)
            if not self.origin or self.origin.suits(new.bounds, source.zoom):
                break
            start, self._stays_wide = self.start, True
        points.append((new.points[1:] if points.used else new.points).view("u4"))
        rows.append(new.items.view("u4"))
        extras.append(new.extras)
        self.bounds = union([self.bounds, new.bounds])
        self.end = self._uploaded = end

    def free(self) -> None:
        self.buffers, self._uploaded = (), self.start


class Pages:
    """The pages of every picture that this device has drawn. They go when their picture does."""

    def __init__(self, device: Device) -> None:
        self._device, self._encoder = device, Encoder()
        self._of: weakref.WeakKeyDictionary[object, tuple[int, list[Page]]] = weakref.WeakKeyDictionary()
        self.cap, self.draws = RESIDENT_BYTES, 0
        by_limits = min(device.binding_bytes // most_extra_bytes(SHALLOW), device.workgroups * GROUP)
        self.page_points = 1 << by_limits.bit_length() - 1

    @property
    def size(self) -> int:
        return sum(page.size for page in self._all())

    def in_view(self, source: Source, box: Bounds) -> list[Page]:
        """Give the pages that may reach `box`, front first."""
        contents = source.contents
        self.draws += 1
        size, total = self._points_a_page(contents.items), len(contents.items.radii)
        old_size, pages = self._of.get(contents.owner, (size, []))
        starts = range(0, total, size)
        pages = pages[: len(starts)] if size == old_size else []
        pages += [Page(start, self._device, self._encoder) for start in starts[len(pages) :]]
        self._of[contents.owner] = size, pages
        shown = []
        for page in reversed(pages):
            version = page.version
            page.follow(source, min(page.start + size, total))
            if page.bounds and _overlap(page.bounds, box):
                shown.append(page)
                page.last_shown = self.draws
            if page.version != version:
                page.last_shown = self.draws
                self._trim(page)
        for page in self._all():
            if self.draws - page.last_shown > IDLE_DRAWS:
                page.free()
        return shown

    def make_resident(self, page: Page, source: Source) -> None:
        if not page.is_ready(source):
            page.upload(source, page.end)
            self._trim(page)

    def _trim(self, newest: Page) -> None:
        excess = self.size - self.cap
        if excess > 0:
            self._device.wait()  # or work that is still queued would keep the memory
            for page in sorted(self._all(), key=lambda page: (page.last_shown, page.start)):
                if excess > 0 and page is not newest:
                    excess -= page.size
                    page.free()

    def _all(self) -> Iterator[Page]:
        return (page for _, pages in list(self._of.values()) for page in pages)

    def _points_a_page(self, items: Items) -> int:
        points, is_deep = self.page_points, items.depths.max() > SHALLOW
        if is_deep:
            points = min(points, 1 << (self._device.binding_bytes // most_extra_bytes(MAX_DEPTH + 1)).bit_length() - 1)
        if not is_software(self._device.adapter):
            return points
        # Mesa's software driver silently ends all loops after 65,535 turns in one thread. A tile takes
        # some 1.2 turns for each shape, and up to three more for each level at a change of layer.
        return min(points, 128 if is_deep else 32_768 if len(items.parents) < 300 else 2048)


def _overlap(a: Bounds, b: Bounds) -> bool:
    return not (a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1])
