"""Lowering one picture for one scope, into memory that is used again."""

import math
from collections.abc import Sequence
from functools import reduce
from operator import le, or_

import numpy as np

from inkplane.images.texture import TextureSource, new_serial
from inkplane.inputs.arguments import Array
from inkplane.items.boxes import EVERYWHERE, NOWHERE
from inkplane.items.columns import MAX_DEPTH, POSE_OUTLINE, TEXT, Items, no_items, shapes_in
from inkplane.items.contents import Contents
from inkplane.items.growable import with_room
from inkplane.items.view import Placement
from inkplane.jit import Matrix, kernel
from inkplane.jit.lanes import copy_rows
from inkplane.jit.workers import for_each, share_out
from inkplane.lowering.extents import NO_EXTENTS, Extents
from inkplane.lowering.layout import (
    AS_OUTLINES,
    CHUNK_FIELDS,
    DEEPEST_SPLIT,
    END_ITEM,
    END_POINT,
    FIRST_ITEM,
    FIRST_POINT,
    FOR_BOUNDS,
    ITEMS,
    LAYERS,
    OWN_COLUMNS,
    PIECE_FIELDS,
    POINTS,
    SHAPES_MADE,
    SOURCE_ITEM,
    SPRITES,
    TALLIES,
    TINTS_USED,
    TRACE_FIELDS,
    TRACE_ROWS,
    WORKER,
    Lettering,
    Lowered,
    Scope,
    Work,
)
from inkplane.lowering.stages import NEW_NUMBER, OUTLINE_FIELDS, lower, survey_outlines
from inkplane.lowering.typecase import NO_LETTERING, Typecase, color_glyphs
from inkplane.records import changed

_MOST_POINTS = 2**27  # 3 GB
_COPIED = "sprites", "labels", "poses", "parents", "opacities", "depths"
_MOST_IN_FORCE = 6 * MAX_DEPTH  # a clip, four effects and a stencil at each depth
_POINTS_A_WORKER = 8000  # a third of a millisecond, beside which joining the chunks is little
_CHUNKS_PER_THREAD = 8
_LIKELY_GROWTH, _MOST_GUESSED = 4, 2**22  # for a first try. Room that is not used is never touched
_NO_ROOM = Lowered(*[getattr(no_items(), name) for name in Lowered._fields])


class Bench:
    """One thread's memory for lowering, which serves any picture."""

    def __init__(self) -> None:
        pieces, clips = np.empty((DEEPEST_SPLIT + 2, PIECE_FIELDS)), np.empty(_MOST_IN_FORCE, np.int64)
        tally, boxes = np.zeros(TALLIES, np.int64), np.empty((0, 8))
        self.work = Work(*_traces(0), pieces, np.empty((0, OUTLINE_FIELDS)), clips, tally, boxes)
        self.room = _NO_ROOM  # its own columns, where there are several threads

    def make_room(self, rows: int) -> bool:
        """For traces of so many rows. Gives True if there was too little."""
        if is_short := rows > len(self.work.traced):
            self.work = Work(*_traces(rows * 5 // 4), *self.work[4:])
        return is_short


class Primitives:
    """The lowered form of one picture, for one scope. Each `make` uses the memory of the last.

    It works on up to as many threads as it is given benches, with the same result.
    """

    def __init__(self, text_form: int = AS_OUTLINES, benches: list[Bench] | None = None) -> None:
        self._typecase, self._benches = Typecase(text_form), benches or [Bench()]
        self._color_glyphs: Sequence[tuple[TextureSource, float]] = ()
        self.placement: Placement | None = None  # what its text was made for
        self._room = self._used = _NO_ROOM
        self._serial, self._shapes = 0, frozenset[int]()
        self.source: tuple[int, Scope] | None = None  # the revision that they were made from, and for what

    def make(
        self, contents: Contents, scope: Scope, placement: Placement | None = None, extents: Extents = NO_EXTENTS
    ) -> Array:
        """Lower the contents for a scope, and keep the result for `of`. With FOR_BOUNDS, it gives `Work.boxes`.

        Raises ValueError if that would take too many points.
        """
        items, self.source, self.placement = contents.items, None, placement
        text = self._typecase.prepare(contents, scope, placement) if TEXT in contents.shapes else NO_LETTERING
        benches = self._benches[: 1 + (len(items.radii) + len(text.numbers)) // _POINTS_A_WORKER]
        chunks = np.empty((1 if len(benches) == 1 else _CHUNKS_PER_THREAD * len(benches), CHUNK_FIELDS), np.int64)
        guess = min(_LIKELY_GROWTH * len(items.radii) + 256, _MOST_GUESSED)
        wanted = [
            guess * (scope.purpose != FOR_BOUNDS),
            len(items.shapes),
            len(items.tints),
            len(items.parents),
            len(items.sprites),
            min(guess, 20_000),
        ]
        self._make_room(items, benches, wanted)
        while True:
            self._try(items, extents, scope, text, benches, chunks)
            tallies = [bench.work.tally.tolist() for bench in benches]
            totals = [sum(column) for column in zip(*tallies, strict=True)]
            totals[TRACE_ROWS], totals[LAYERS], totals[SPRITES] = (
                max(tally[TRACE_ROWS] for tally in tallies),
                tallies[0][LAYERS],
                tallies[0][SPRITES],
            )
            if max(totals[POINTS], totals[TRACE_ROWS]) > _MOST_POINTS:
                raise ValueError(
                    f"the picture's curves, dashes and copies come to over {_MOST_POINTS:,} points in this view"
                )
            if not self._make_room(items, benches, totals):
                break
        if len(benches) > 1:
            self._join(items, benches, chunks, totals)
        if len(items.poses):
            _renumber_outlines(items, benches[0].work.outlines, chunks, self._room.poses)
        lengths = _lengths(totals, items)
        self._used = Lowered(*[array[:length] for array, length in zip(self._room, lengths, strict=True)])
        self._shapes = shapes_in(reduce(or_, [tally[SHAPES_MADE] for tally in tallies]))
        self.source, self._serial = (contents.revision, scope), new_serial()
        added = self._used.sprites[len(items.sprites) :]
        self._color_glyphs = color_glyphs(added, len(contents.sources), scope.detail) if len(added) else ()
        return benches[0].work.boxes

    def of(self, contents: Contents) -> Contents:
        """Give `contents` with the primitives in place of their items. They must equal those last given to `make`."""
        assert self.source
        given, shrunk = contents.items, min(math.hypot(*self.source[1].unit), 1)
        return Contents(
            changed(given, masks=self._typecase.lettering.masks, **self._used._asdict()),
            contents.styles,
            contents.sources + [source for source, _ in self._color_glyphs],
            [size * shrunk for size in contents.smallest] + [size for _, size in self._color_glyphs],
            contents.names,
            self._shapes,
            revision=self._serial,
            lineage=self._serial,
            owner=self,
        )

    def _make_room(self, items: Items, benches: list[Bench], tally: list[int]) -> bool:
        """For all that this tally counts, on any one bench. Gives True if there was too little."""
        lengths, is_short, old = _lengths(tally, items), False, self._room
        for bench in benches:
            is_short |= bench.make_room(tally[TRACE_ROWS])
            if len(benches) > 1 and (tally[POINTS] > len(bench.room.radii) or tally[ITEMS] > len(bench.room.shapes)):
                bench.room, is_short = _with_rooms(bench.room, lengths[:OWN_COLUMNS]), True
        self._room = _with_rooms(old, lengths if len(benches) == 1 else [0] * OWN_COLUMNS + lengths[OWN_COLUMNS:])
        return is_short or self._room is not old

    def _try(
        self, items: Items, extents: Extents, scope: Scope, text: Lettering, benches: list[Bench], chunks: Array
    ) -> None:
        """Lower it all, as far as there is room."""
        for name in _COPIED:
            if len(table := getattr(items, name)):
                getattr(self._room, name)[: len(table)] = table
        if len(items.poses):
            outlines = with_room(benches[0].work.outlines, 0, len(items.shapes))
            for bench in benches:
                bench.work = changed(bench.work, outlines=outlines)
            survey_outlines(items, scope, benches[0].work)
        for bench in benches:
            bench.work.tally.fill(0)
        benches[0].work.tally[LAYERS], benches[0].work.tally[SPRITES] = len(items.parents), len(items.sprites)
        if scope.purpose == FOR_BOUNDS:
            benches[0].work = changed(benches[0].work, boxes=np.tile((*NOWHERE, *EVERYWHERE), (len(items.parents), 1)))
        shared = self._room[OWN_COLUMNS:]

        def work(worker: int, tickets: Array) -> bool:
            out = Lowered(*benches[worker].room[:OWN_COLUMNS], *shared) if len(benches) > 1 else self._room
            lower(items, extents, scope, text, benches[worker].work, out, chunks, worker, tickets)
            return True

        share_out(work, len(benches))

    def _join(self, items: Items, benches: list[Bench], chunks: Array, totals: list[int]) -> None:
        room = self._room = _with_rooms(self._room, _lengths(totals, items)[:OWN_COLUMNS])

        for_each(lambda worker: _copy_chunks(benches[worker].room, worker, chunks, room), len(benches))


@kernel
def _renumber_outlines(
    items: Items, outlines: Matrix[np.float64], chunks: Matrix[np.int64], poses: Matrix[np.float64]
) -> None:
    """Each pose names its outline's item, which `lower` could only number within its worker's primitives."""
    known, number = -1, 0.0
    for pose in range(len(items.poses)):
        old = int(items.poses[pose, POSE_OUTLINE])
        if old != known:
            known, before = old, 0
            for chunk in chunks:
                if chunk[SOURCE_ITEM] <= old < len(items.shapes):  # part of a picture has poses that it does not use
                    number = outlines[old, NEW_NUMBER] + before - chunk[FIRST_ITEM]
                before += chunk[END_ITEM] - chunk[FIRST_ITEM]
        poses[pose, POSE_OUTLINE] = number


@kernel
def _copy_chunks(own: Lowered, worker: int, chunks: Matrix[np.int64], out: Lowered) -> None:
    """Those that this worker lowered, to their places among them all."""
    item = point = 0
    for chunk in chunks:
        first, count, points = (
            chunk[FIRST_ITEM],
            chunk[END_ITEM] - chunk[FIRST_ITEM],
            chunk[END_POINT] - chunk[FIRST_POINT],
        )
        if chunk[WORKER] == worker:
            copy_rows(out.points, point, own.points, chunk[FIRST_POINT], points)
            copy_rows(out.radii, point, own.radii, chunk[FIRST_POINT], points)
            copy_rows(out.shapes, item, own.shapes, first, count)
            copy_rows(out.colors, item, own.colors, first, count)
            for new, old in (
                (out.paints, own.paints),
                (out.styles, own.styles),
                (out.layers, own.layers),
                (out.details, own.details),
            ):
                copy_rows(new, item, old, first, count)
            for each in range(1, count + 1):
                out.offsets[item + each] = own.offsets[first + each] + point - chunk[FIRST_POINT]
        item, point = item + count, point + points


def _traces(rows: int) -> tuple[Array, Array, Array, Array]:
    traced, dashed, outlined = (np.zeros((rows, TRACE_FIELDS)) for _ in range(3))
    return traced, dashed, outlined, np.zeros((3, rows + 32), np.float32)


def _lengths(tally: list[int], items: Items) -> list[int]:
    """Of each array of `Lowered`."""
    points, count = tally[POINTS], tally[ITEMS]
    tables = tally[SPRITES], len(items.labels), len(items.poses), tally[TINTS_USED]
    return [points, points, count + 1, *[count] * 6, *tables, *[tally[LAYERS]] * 3]


def _with_rooms(room: Lowered, lengths: list[int]) -> Lowered:
    """`room` if its first arrays are at least so long; else one that is, and whose longer arrays hold nothing yet."""
    if all(map(le, lengths, map(len, room))):
        return room
    arrays = [
        array if length <= len(array) else with_room(array, 0, length * 5 // 4)
        for array, length in zip(room, lengths, strict=False)
    ]
    room = Lowered(*arrays, *room[len(arrays) :])
    if len(room.offsets) <= len(room.shapes):
        room = changed(room, offsets=np.empty(len(room.shapes) + 1, np.int64))
    room.offsets[0] = 0
    return room
