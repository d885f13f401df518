"""Lowering a picture, and keeping the result while it serves."""

import math
import weakref
from collections.abc import Sequence

import numpy as np

from inkplane.picture.arguments import Array, Bounds
from inkplane.picture.contents import Contents
from inkplane.picture.growable import with_room
from inkplane.picture.items import (
    CLIP,
    COPY,
    EDGE,
    FILL,
    IMAGE,
    MASKS,
    MAX_DEPTH,
    OUTLINE,
    TEXT,
    Counts,
    Items,
    no_items,
)
from inkplane.picture.lowering.layout import (
    AS_OUTLINES,
    DEEPEST_SPLIT,
    EVERYWHERE,
    FOR_BOUNDS,
    FOR_CPU,
    FOR_EXPORT,
    FOR_GPU,
    LAYERS,
    PIECE_FIELDS,
    SPRITES,
    TALLIES,
    TRACE_FIELDS,
    Lowered,
    Scope,
    Work,
)
from inkplane.picture.lowering.stages import OUTLINE_FIELDS, lower
from inkplane.picture.lowering.thinning import Thinned, has_long_strokes
from inkplane.picture.lowering.typecase import NO_LETTERING, Typecase, color_glyphs
from inkplane.picture.records import changed
from inkplane.picture.texture import TextureSource, new_serial
from inkplane.picture.view import Placement, turn

_MARGIN = 0.25  # of the view on each side, so that a pan goes some way before it lowers again
_MOST_POINTS = 2**27  # 3 GB
_EXPORT_DETAIL = 4.0  # for color glyphs: 384 pixels to the inch
_COPIED = "sprites", "poses", "parents", "opacities", "depths"


def needs_lowering(contents: Contents, purpose: int) -> bool:
    items, unknown = contents.items, {EDGE, TEXT} if purpose == FOR_CPU else {COPY, EDGE, CLIP, TEXT}
    has_far_tints = purpose == FOR_GPU and len(items.tints)
    return bool(unknown & contents.shapes or items.style_table["lowered"].any() or has_far_tints)


class Primitives:
    """The lowered form of one picture, for one scope. Each `make` uses the memory of the last."""

    def __init__(self, text_form: int = AS_OUTLINES) -> None:
        self._typecase = Typecase(text_form)
        self._color_glyphs: Sequence[tuple[TextureSource, float]] = ()
        self.placement: Placement | None = None  # what its text was made for
        self._room = Lowered(*[getattr(no_items(), name) for name in Lowered._fields])
        self._work = Work(
            *_traces(256),
            np.empty((DEEPEST_SPLIT + 2, PIECE_FIELDS)),
            np.empty((0, OUTLINE_FIELDS)),
            np.empty(MAX_DEPTH, np.int64),
            np.empty(TALLIES, np.int64),
        )
        self._counts, self._serial = Counts(), 0
        self.source: tuple[int, Scope] | None = None  # the revision that they were made from, and for what

    def make(self, contents: Contents, scope: Scope, placement: Placement | None = None) -> Bounds:
        """Lower the contents for a scope, and keep the result for `of`. With FOR_BOUNDS, it gives the ink's box.

        Raises ValueError if that would take too many points.
        """
        items, self.source, self.placement = contents.items, None, placement
        text = self._typecase.prepare(contents, scope, placement) if TEXT in contents.shapes else NO_LETTERING
        outlines = with_room(self._work.outlines, 0, len(items.shapes) if len(items.poses) else 0)
        self._work = changed(self._work, outlines=outlines)
        counts = Counts(sprites=len(items.sprites), poses=len(items.poses), layers=len(items.parents))
        while True:
            self._reserve(counts)
            for name in _COPIED:
                getattr(self._room, name)[: len(getattr(items, name))] = getattr(items, name)
            self._work.tally.fill(0)
            self._work.tally[LAYERS], self._work.tally[SPRITES] = len(items.parents), len(items.sprites)
            ink = lower(items, scope, text, self._work, self._room)
            points, count, tints, layers, sprites, longest = self._work.tally.tolist()
            if max(points, longest) > _MOST_POINTS:
                raise ValueError(
                    f"the picture's curves, dashes and copies come to over {_MOST_POINTS:,} points in this view"
                )
            counts = changed(counts, points=points, items=count, tints=tints, layers=layers, sprites=sprites)
            if longest > len(self._work.traced):
                self._work = Work(*_traces(longest * 5 // 4), *self._work[3:])
            elif all(len(array) >= length for array, length in zip(self._room, _lengths(counts), strict=True)):
                self._counts, self.source, self._serial = counts, (contents.revision, scope), new_serial()
                added = self._room.sprites[len(items.sprites) : sprites]
                self._color_glyphs = color_glyphs(added, len(contents.sources), scope.detail) if len(added) else ()
                return ink

    def of(self, contents: Contents) -> Contents:
        """`contents` with the primitives in place of their items. They must equal those last given to `make`."""
        assert self.source
        scope, used = self.source[1], zip(Lowered._fields, self._room, _lengths(self._counts), strict=True)
        items = changed(contents.items, **{name: array[:length] for name, array, length in used})
        shapes = set(contents.shapes) - ({EDGE} if scope.purpose == FOR_CPU else {EDGE, COPY, OUTLINE})
        if COPY in contents.shapes or (items.style_table["cap"] | items.style_table["join"]).any():
            shapes.add(FILL)
        if len(items.parents) > len(contents.items.parents):
            shapes.add(CLIP)
        if TEXT in shapes and scope.purpose != FOR_EXPORT:
            shapes ^= {TEXT}
            shapes |= {FILL, MASKS if scope.purpose == FOR_CPU else FILL, IMAGE if self._color_glyphs else FILL}
        shrunk = min(math.hypot(*scope.unit), 1)
        return changed(
            contents,
            items=items,
            sources=contents.sources + [source for source, _ in self._color_glyphs],
            smallest=[size * shrunk for size in contents.smallest] + [size for _, size in self._color_glyphs],
            masks=self._typecase.lettering.masks,
            shapes=frozenset(shapes),
            revision=self._serial,
            lineage=self._serial,
            owner=self,
        )

    def _reserve(self, counts: Counts) -> None:
        room = Lowered(*[_roomy(array, length) for array, length in zip(self._room, _lengths(counts), strict=True)])
        self._room = changed(room, offsets=_roomy(room.offsets, len(room.shapes) + 1))
        self._room.offsets[0] = 0


def _traces(rows: int) -> tuple[Array, Array, Array]:
    return np.zeros((rows, TRACE_FIELDS)), np.zeros((rows, TRACE_FIELDS)), np.zeros((rows, TRACE_FIELDS))


def _lengths(counts: Counts) -> list[int]:
    """Of each array of `Lowered`."""
    lengths = dict(zip(Items._fields, counts.lengths(), strict=True))
    return [lengths[name] for name in Lowered._fields]


def _roomy(array: Array, needed: int) -> Array:
    return array if needed <= len(array) else with_room(array, 0, needed * 5 // 4)


class Lowering:
    """Keeps, for one renderer, the primitives of each picture that it draws, for as long as the picture lives."""

    def __init__(self, purpose: int) -> None:
        self._purpose = purpose
        self._kept: weakref.WeakKeyDictionary[object, Primitives] = weakref.WeakKeyDictionary()
        self._current: Primitives | None = None
        self._long: weakref.WeakKeyDictionary[object, Thinned] = weakref.WeakKeyDictionary()
        self._thinned: Thinned | None = None

    def prepare(self, contents: Contents, placement: Placement) -> Contents:
        """What to draw. It is lowered again only after a change, an octave of zoom or a long pan.

        With sizes on the screen, any zoom or turn is such a change; and with text, any move.
        """
        self._current = self._thinned = None
        given, lowers, is_long = contents, needs_lowering(contents, self._purpose), has_long_strokes(contents.items)
        if not (lowers or is_long):
            return contents
        detail = _octave_above(placement.view.zoom * max(placement.scale))
        unit = _unit_of(placement) if contents.items.style_table["screen"].any() else (1.0, 0.0)
        scope = Scope(self._purpose, placement.box_in_view(), detail, unit)
        if is_long:
            thinned = self._long.get(contents.owner) or self._long.setdefault(contents.owner, Thinned())
            if not _serves(thinned.source, contents, scope):
                thinned.make(contents, _widened(scope))
            self._thinned, contents = thinned, thinned.of(contents)
        if lowers:
            primitives = self._kept.get(contents.owner) or self._kept.setdefault(contents.owner, Primitives())
            if TEXT in contents.shapes:
                if not _serves(primitives.source, contents, scope) or primitives.placement != placement:
                    primitives.make(contents, scope, placement)
            elif not _serves(primitives.source, contents, scope):
                primitives.make(contents, _widened(scope))
            self._current = primitives
        return self.primitives(given)

    def primitives(self, contents: Contents) -> Contents:
        """What `prepare` last gave, for contents equal to those that it was given. Nothing is lowered again."""
        contents = self._thinned.of(contents) if self._thinned else contents
        return self._current.of(contents) if self._current else contents


def for_export(contents: Contents, region: Bounds, text_form: int) -> Contents:
    """With copies written out as fills and strokes, and all curves as cubics."""
    if not needs_lowering(contents, FOR_EXPORT):
        return contents
    primitives = Primitives(text_form)
    primitives.make(contents, Scope(FOR_EXPORT, region, _EXPORT_DETAIL))
    return primitives.of(contents)


def ink_bounds(contents: Contents) -> Bounds | None:
    """Around all but erasers and planes, cut to the boxes of the clips."""
    box = Primitives().make(contents, Scope(FOR_BOUNDS, EVERYWHERE, 1.0))
    left, top, right, bottom = np.nan_to_num(box).tolist()
    return (left, top, right, bottom) if box[0] <= box[2] else None


def _unit_of(placement: Placement) -> tuple[float, float]:
    (cos, sin), zoom = turn(-placement.view.angle), min(max(placement.view.zoom / placement.magnified, 1e-150), 1e150)
    return cos / zoom, sin / zoom


def _octave_above(detail: float) -> float:
    return 2.0 ** math.ceil(math.log2(min(max(detail, 1e-300), 1e300)))


def _serves(source: tuple[int, Scope] | None, contents: Contents, scope: Scope) -> bool:
    """Is what was made from that revision, for that scope, good for these too?"""
    if not source or source[0] != contents.revision or source[1][2:] != scope[2:]:
        return False
    outer, inner = source[1].box, scope.box
    return outer[0] <= inner[0] and outer[1] <= inner[1] and outer[2] >= inner[2] and outer[3] >= inner[3]


def _widened(scope: Scope) -> Scope:
    left, top, right, bottom = scope.box
    across, down = _MARGIN * (right - left), _MARGIN * (bottom - top)
    box = left - across, top - down, right + across, bottom + down
    return changed(scope, box=box if math.isfinite(across + down) else EVERYWHERE)
