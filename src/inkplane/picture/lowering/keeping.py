"""Lowering a picture, and keeping the result while it serves."""

import math
import weakref

import numpy as np

from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.contents import Contents
from inkplane.picture.growable import with_room
from inkplane.picture.items import COPY, EDGE, FILL, OUTLINE, Counts, Items, no_items
from inkplane.picture.lowering.layout import (
    DEEPEST_SPLIT,
    FOR_BOUNDS,
    FOR_CPU,
    FOR_EXPORT,
    TRACE_FIELDS,
    Lowered,
    Scope,
    Work,
)
from inkplane.picture.lowering.stages import OUTLINE_FIELDS, lower
from inkplane.picture.texture import new_serial
from inkplane.picture.view import Placement

_EVERYWHERE = -math.inf, -math.inf, math.inf, math.inf
_MARGIN = 0.25  # of the view on each side, so that a pan goes some way before it lowers again
_MOST_POINTS = 2**28  # 6 GB


def needs_lowering(contents: Contents, purpose: int) -> bool:
    copies = {EDGE} if purpose == FOR_CPU else {COPY, EDGE}
    return bool(copies & contents.shapes) or bool(contents.items.style_table["curved"].any())


class Primitives:
    """One picture's, for one scope. The memory is used again."""

    def __init__(self) -> None:
        self._room = Lowered(*[getattr(no_items(), name) for name in Lowered._fields])
        self._work = Work(
            np.empty((256, TRACE_FIELDS)), np.empty((DEEPEST_SPLIT + 2, 13)), np.empty((0, OUTLINE_FIELDS))
        )
        self._counts, self._serial = Counts(), 0
        self.source: tuple[int, Scope] | None = None  # the revision that they were made from, and for what

    def make(self, contents: Contents, scope: Scope) -> Bounds:
        """Gives the ink's box, if that is the purpose."""
        items, self.source = contents.items, None
        outlines = with_room(self._work.outlines, 0, len(items.shapes) if len(items.poses) else 0)
        self._work = self._work._replace(outlines=outlines)
        self._reserve(Counts(poses=len(items.poses) * (scope.purpose == FOR_CPU)))
        while True:
            points, count, longest, ink = lower(items, scope, self._work, self._room)
            if max(points, longest) > _MOST_POINTS:
                raise ValueError(
                    f"the picture's curves and copies come to more than {_MOST_POINTS:,} points in this view"
                )
            if longest <= len(self._work.trace) and points <= len(self._room.radii) and count <= len(self._room.shapes):
                break
            self._work = self._work._replace(trace=_roomy(self._work.trace, longest))
            self._reserve(Counts(points, count))
        self._counts = Counts(points, count, poses=len(items.poses) * (scope.purpose == FOR_CPU))
        self.source, self._serial = (contents.revision, scope), new_serial()
        return ink

    def of(self, contents: Contents) -> Contents:
        """In place of `contents`, which must be equal to those that they were made from."""
        assert self.source
        lengths = dict(zip(Items._fields, self._counts.lengths(), strict=True))
        columns = {name: array[: lengths[name]] for name, array in self._room._asdict().items()}
        gone = {EDGE} if self.source[1].purpose == FOR_CPU else {EDGE, COPY, OUTLINE}
        shapes = (contents.shapes | ({FILL} if COPY in contents.shapes else set())) - gone
        items = contents.items._replace(**columns)
        return contents._replace(items=items, shapes=shapes, revision=self._serial, lineage=self._serial, owner=self)

    def _reserve(self, counts: Counts) -> None:
        lengths = dict(zip(Items._fields, counts.lengths(), strict=True))
        self._room = Lowered(*[_roomy(array, lengths[name]) for name, array in self._room._asdict().items()])
        self._room.offsets[0] = 0
        if len(self._room.offsets) <= len(self._room.shapes):
            self._room = self._room._replace(offsets=np.zeros(len(self._room.shapes) + 1, np.int64))


def _roomy(array: Array, needed: int) -> Array:
    return array if needed <= len(array) else with_room(array, 0, needed * 5 // 4)


class Lowering:
    """A renderer's: the primitives of each picture that it draws, kept as long as the picture."""

    def __init__(self, purpose: int) -> None:
        self._purpose = purpose
        self._kept: weakref.WeakKeyDictionary[object, Primitives] = weakref.WeakKeyDictionary()
        self._current: Primitives | None = None

    def prepare(self, contents: Contents, placement: Placement) -> Contents:
        """What to draw. It is lowered again only after a change, an octave of zoom or a long pan."""
        self._current = None
        if needs_lowering(contents, self._purpose):
            primitives = self._kept.get(contents.owner) or self._kept.setdefault(contents.owner, Primitives())
            box, detail = placement.box_in_view(), _octave_above(placement.view.zoom * max(placement.scale))
            revision, scope = primitives.source or (None, None)
            if not (scope and revision == contents.revision and scope.detail == detail and _holds(scope.box, box)):
                primitives.make(contents, Scope(self._purpose, _widened(box), detail))
            self._current = primitives
        return self.primitives(contents)

    def primitives(self, contents: Contents) -> Contents:
        """The same again, for contents equal to those last prepared."""
        return self._current.of(contents) if self._current else contents


def for_export(contents: Contents, region: Bounds) -> Contents:
    """With copies written out as fills and strokes, and all curves as cubics."""
    if not needs_lowering(contents, FOR_EXPORT):
        return contents
    primitives = Primitives()
    primitives.make(contents, Scope(FOR_EXPORT, region, 1.0))
    return primitives.of(contents)


def ink_bounds(contents: Contents) -> Bounds | None:
    """Around the strokes and fills, erasers left out."""
    box = Primitives().make(contents, Scope(FOR_BOUNDS, _EVERYWHERE, 1.0))
    left, top, right, bottom = np.nan_to_num(box).tolist()
    return (left, top, right, bottom) if box[0] <= box[2] else None


def _octave_above(detail: float) -> float:
    return 2.0 ** math.ceil(math.log2(min(max(detail, 1e-300), 1e300)))


def _holds(outer: Bounds, inner: Bounds) -> bool:
    return outer[0] <= inner[0] and outer[1] <= inner[1] and outer[2] >= inner[2] and outer[3] >= inner[3]


def _widened(box: Bounds) -> Bounds:
    left, top, right, bottom = box
    across, down = _MARGIN * (right - left), _MARGIN * (bottom - top)
    return (left - across, top - down, right + across, bottom + down) if math.isfinite(across + down) else _EVERYWHERE
