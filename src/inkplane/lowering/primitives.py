"""Lowering one picture for one scope, into memory that is used again."""

import itertools
import math
from collections.abc import Sequence
from functools import reduce
from operator import or_

import numpy as np

from inkplane.images.texture import TextureSource, new_serial
from inkplane.inputs.arguments import Array, Bounds
from inkplane.items.columns import (
    CLIP,
    MAX_DEPTH,
    TEXT,
    Counts,
    Items,
    no_items,
    shapes_in,
)
from inkplane.items.contents import Contents
from inkplane.items.growable import with_room
from inkplane.items.strokes import offsets_of
from inkplane.items.view import Placement
from inkplane.jit.workers import for_each
from inkplane.lowering.layout import (
    AS_OUTLINES,
    DEEPEST_SPLIT,
    LAYERS,
    PIECE_FIELDS,
    SPRITES,
    TALLIES,
    TRACE_FIELDS,
    Lowered,
    Scope,
    Work,
)
from inkplane.lowering.stages import OUTLINE_FIELDS, lower
from inkplane.lowering.typecase import NO_LETTERING, Typecase, color_glyphs
from inkplane.records import changed

_MOST_POINTS = 2**27  # 3 GB
_COPIED = "sprites", "poses", "parents", "opacities", "depths"
_FOR_EACH_ITEM = "shapes", "colors", "paints", "styles", "layers", "details"
_POINTS_A_WORKER = 20_000  # about a millisecond, beside which copying the parts together is little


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
        self._counts, self._serial, self._shape_bits = Counts(), 0, 0
        self._parts: list[Primitives] = []  # one for each thread's share of the items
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
            self._start_room(items, counts)
            self._work.tally.fill(0)
            self._work.tally[LAYERS], self._work.tally[SPRITES] = len(items.parents), len(items.sprites)
            ink = lower(items, scope, text, self._work, self._room)
            points, count, tints, layers, sprites, longest, self._shape_bits = self._work.tally.tolist()
            _check_size(max(points, longest))
            counts = changed(counts, points=points, items=count, tints=tints, layers=layers, sprites=sprites)
            if longest > len(self._work.traced):
                self._work = Work(*_traces(longest * 5 // 4), *self._work[3:])
            elif all(len(array) >= length for array, length in zip(self._room, _lengths(counts), strict=True)):
                self._counts, self.source, self._serial = counts, (contents.revision, scope), new_serial()
                added = self._room.sprites[len(items.sprites) : sprites]
                self._color_glyphs = color_glyphs(added, len(contents.sources), scope.detail) if len(added) else ()
                return ink

    def make_in_parts(self, contents: Contents, scope: Scope, threads: int) -> None:
        """As `make`, and with the same result, on up to so many threads. The picture must have no text."""
        items, count = contents.items, min(threads, len(contents.items.radii) // _POINTS_A_WORKER)
        # These tie an item to others, or add to tables that the parts would have to share.
        if count < 2 or CLIP in contents.shapes or len(items.poses) or len(items.sprites) or len(items.tints):
            self.make(contents, scope)
            return
        self.source = None
        self._parts += [Primitives() for _ in range(len(self._parts), count)]
        parts = self._parts[:count]
        cuts = [*items.offsets.searchsorted(np.arange(count) * items.offsets[-1] // count), len(items.shapes)]
        shares = [changed(contents, items=_items_between(items, *pair)) for pair in itertools.pairwise(cuts)]
        for_each(lambda index: parts[index].make(shares[index], scope), count)

        first_points = offsets_of([part._counts.points for part in parts]).tolist()
        first_items = offsets_of([part._counts.items for part in parts]).tolist()
        _check_size(first_points[-1])
        self._counts = Counts(points=first_points[-1], items=first_items[-1], layers=len(items.parents))
        self._start_room(items, self._counts)
        for_each(lambda index: parts[index]._copy_into(self._room, first_points[index], first_items[index]), count)
        self.source, self.placement, self._color_glyphs = (contents.revision, scope), None, ()
        self._serial, self._shape_bits = new_serial(), reduce(or_, [part._shape_bits for part in parts])

    def _copy_into(self, room: Lowered, first_point: int, first_item: int) -> None:
        own, points, count = self._room, self._counts.points, self._counts.items
        room.points[first_point : first_point + points] = own.points[:points]
        room.radii[first_point : first_point + points] = own.radii[:points]
        np.add(own.offsets[1 : count + 1], first_point, out=room.offsets[first_item + 1 : first_item + count + 1])
        for name in _FOR_EACH_ITEM:
            getattr(room, name)[first_item : first_item + count] = getattr(own, name)[:count]

    def of(self, contents: Contents) -> Contents:
        """`contents` with the primitives in place of their items. They must equal those last given to `make`."""
        assert self.source
        scope, used = self.source[1], zip(Lowered._fields, self._room, _lengths(self._counts), strict=True)
        items = changed(contents.items, **{name: array[:length] for name, array, length in used})
        shrunk = min(math.hypot(*scope.unit), 1)
        return changed(
            contents,
            items=items,
            sources=contents.sources + [source for source, _ in self._color_glyphs],
            smallest=[size * shrunk for size in contents.smallest] + [size for _, size in self._color_glyphs],
            masks=self._typecase.lettering.masks,
            shapes=shapes_in(self._shape_bits),
            revision=self._serial,
            lineage=self._serial,
            owner=self,
        )

    def _start_room(self, items: Items, counts: Counts) -> None:
        """Make room for so many, and copy in the tables that lowering only changes or adds to."""
        room = Lowered(*[_roomy(array, length) for array, length in zip(self._room, _lengths(counts), strict=True)])
        self._room = changed(room, offsets=_roomy(room.offsets, len(room.shapes) + 1))
        self._room.offsets[0] = 0
        for name in _COPIED:
            getattr(self._room, name)[: len(getattr(items, name))] = getattr(items, name)


def _check_size(points: int) -> None:
    if points > _MOST_POINTS:
        raise ValueError(f"the picture's curves, dashes and copies come to over {_MOST_POINTS:,} points in this view")


def _items_between(items: Items, first: int, end: int) -> Items:
    """They keep all the points, since their offsets count in those."""
    columns = {name: getattr(items, name)[first:end] for name in _FOR_EACH_ITEM}
    return changed(items, offsets=items.offsets[first : end + 1], **columns)


def _traces(rows: int) -> tuple[Array, Array, Array]:
    return np.zeros((rows, TRACE_FIELDS)), np.zeros((rows, TRACE_FIELDS)), np.zeros((rows, TRACE_FIELDS))


def _lengths(counts: Counts) -> list[int]:
    """Of each array of `Lowered`."""
    lengths = dict(zip(Items._fields, counts.lengths(), strict=True))
    return [lengths[name] for name in Lowered._fields]


def _roomy(array: Array, needed: int) -> Array:
    return array if needed <= len(array) else with_room(array, 0, needed * 5 // 4)
