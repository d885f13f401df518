"""Geometry that stays on the device, in pages of a picture's points."""

import weakref
from collections.abc import Iterator

from inkplane.gpu.device import Device, GrowingBuffer, is_software
from inkplane.gpu.encode import ITEM, MOST_EXTRA_BYTES, digest, encode
from inkplane.gpu.programs import GROUP
from inkplane.picture.arguments import Bounds
from inkplane.picture.contents import Contents
from inkplane.picture.items import Items
from inkplane.picture.strokes import union

RESIDENT_BYTES = 2**30
IDLE_DRAWS = 600  # ten seconds of frames: what none of them showed is freed


class Page:
    """Points `start` to `end` of a picture. What it knows of them outlives its `buffers`."""

    def __init__(self, start: int) -> None:
        self.start = self.end = self._uploaded = start
        self.buffers: tuple[GrowingBuffer, ...] = ()  # points, items, extras
        self.bounds: Bounds | None = None
        self.last_shown = self.version = 0
        self._lineage: int | None = None
        self._digest: int | None = None

    @property
    def size(self) -> int:
        return sum(each.buffer.size for each in self.buffers)

    def follow(self, contents: Contents, end: int, device: Device) -> None:
        """Upload what is new. A picture that was cleared and built again may well start as it did before."""
        lineage, self._lineage = self._lineage, None  # stays so if this is interrupted
        if lineage != contents.lineage:
            known, self._digest = self._digest, None
            if known is None or self.end > end or known != digest(contents.items, self.start, self.end):
                self.end, self._uploaded, self.bounds = self.start, self.start, None
            elif self.end == end:
                self._digest = known
        if self.end < end:
            self._digest = None
            self.upload(contents.items, device, end)
            if lineage != contents.lineage:
                self._digest = digest(contents.items, self.start, end)
        self._lineage = contents.lineage

    def upload(self, items: Items, device: Device, end: int) -> None:
        start, self._uploaded = self._uploaded, self.start
        if start < end:
            self.version += 1
            points, rows, extras = self.buffers = self.buffers or tuple(GrowingBuffer(device) for _ in range(3))
            if start == self.start:
                points.used = rows.used = extras.used = 0
            new = encode(items, start, end, start - self.start, rows.used // ITEM.itemsize, extras.used // 4)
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
        self._device = device
        self._of: weakref.WeakKeyDictionary[object, tuple[int, list[Page]]] = weakref.WeakKeyDictionary()
        self.cap, self.draws = RESIDENT_BYTES, 0
        by_limits = min(device.binding_bytes // MOST_EXTRA_BYTES, device.workgroups * GROUP)
        self.page_points = 1 << by_limits.bit_length() - 1

    @property
    def size(self) -> int:
        return sum(page.size for page in self._all())

    def in_view(self, contents: Contents, box: Bounds) -> list[Page]:
        """The pages that may reach `box`, front first."""
        self.draws += 1
        size, total = self._points_a_page(contents.items), len(contents.items.radii)
        old_size, pages = self._of.get(contents.owner, (size, []))
        starts = range(0, total, size)
        pages = pages[: len(starts)] if size == old_size else []
        pages += map(Page, starts[len(pages) :])
        self._of[contents.owner] = size, pages
        shown = []
        for page in reversed(pages):
            version = page.version
            page.follow(contents, min(page.start + size, total), self._device)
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

    def make_resident(self, page: Page, items: Items) -> None:
        if not page.buffers:
            page.upload(items, self._device, page.end)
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
        if not is_software(self._device.adapter):
            return self.page_points
        # Mesa's software driver silently ends all loops after 65,535 turns in one thread. A tile takes
        # some 1.2 turns for each shape, and up to 27 more for each change of layer.
        return min(self.page_points, 32_768 if len(items.parents) < 300 else 2048)


def _overlap(a: Bounds, b: Bounds) -> bool:
    return not (a[2] < b[0] or b[2] < a[0] or a[3] < b[1] or b[3] < a[1])
