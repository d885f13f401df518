"""A moving view of a document, kept up to date within a time budget. It has no Qt in it.

The surface always shows something. Its *stale* rectangles show old or rough pixels, and are drawn
again piece by piece, each from only the items that reach it. Pictures and PDF pages are made
meanwhile on another thread, and their places go stale as they arrive. It caches only those pixels, and
one copy of the last that were sharp, which is stretched over the rough picture while the view zooms.
"""

import math
import time

import numpy as np
from numpy.typing import ArrayLike

from inkplane.document.document import Document, history_of
from inkplane.document.view.rasters import Rasters, sight_of
from inkplane.document.view.rough import add_rough
from inkplane.document.view.scene import Draft, add_scene
from inkplane.images.textured import unit_of
from inkplane.inputs.arguments import Bounds
from inkplane.inputs.color import Rgba
from inkplane.items.strokes import union
from inkplane.items.tiles import TILE, Tiles
from inkplane.items.view import View, box_under, rect_over
from inkplane.picture.picture import Picture
from inkplane.surface.access import redraw_tiles, scale_of, shape_of
from inkplane.surface.surface import Surface

Rect = tuple[int, int, int, int]  # left, top, right, bottom in device pixels

_MOST_POINTS = 1_000_000  # in one piece, whose memory is 60 bytes a point
_POINTS_A_TILE, _POINTS_A_PIECE = 30, 10_000  # what a tile's pixels, and starting a piece, cost in points' time
_MOST_SHARED, _MOST_SHARED_IN_A_HURRY = 0.15, 0.8  # of a piece's cost, past which it is not halved
_MOST_STALE = 256
_MOST_DRIFT = 1 / 512  # pixels by which panned pixels may be out of place


class Viewport:
    """A surface that shows a document. Call `update` for each frame."""

    def __init__(
        self,
        document: Document,
        width: int,
        height: int,
        *,
        scale: ArrayLike = 1,
        renderer: str | None = None,
        background: Rgba | None = None,
        strict: bool = False,
    ) -> None:
        """With `strict`, a picture or PDF that cannot be read is an InkplaneError, and not grey."""
        self.surface = Surface(width, height, scale=scale, renderer=renderer)
        self._background = background  # in place of the document's
        self._history, self._picture = history_of(document), Picture()
        self._whole: Rect = (0, 0, shape_of(self.surface)[1], shape_of(self.surface)[0])
        self._view = View()
        self._revision: int | None = None
        self._stale: list[Rect] = []
        self._draft: Draft | None = None
        self._redrafted: list[Bounds] = []
        self._changes: list[Rect] = []
        self._drift = np.zeros(2)
        self._last_sharp: tuple[Picture, int] | None = None  # on the canvas, and its revision
        self._rasters = Rasters(strict)
        self._seconds_a_point = 2.5e-8  # learned as it goes

    def update(self, view: View, budget_ms: float | None = None) -> bool:
        """Show the document through `view`, on its background. True once nothing is stale.

        The pixels are then those of a fresh render, within one level where a pan has moved them.
        """
        start = time.perf_counter()
        deadline = math.inf if budget_ms is None else start + budget_ms / 1000
        with self._history.lock:
            self._rasters.waits = budget_ms is None
            before = self._view if not self._stale and self._revision == self._history.revision else None
            exposed = self._follow_view(view)
            self._follow_edits()
            if len(self._stale) > _MOST_STALE:
                self._stale = [self._whole]
            self._stale += exposed
            rough = sum(map(self._cost, exposed)) * self._seconds_a_point > max(deadline - time.perf_counter(), 0)
            if rough:
                if before and exposed == [self._whole]:
                    self._keep_sharp(before)
                for rect in exposed:
                    self._draw(_tiles_of(rect), rough=True)
            if not (rough and exposed == [self._whole]):  # one sharp corner would only flicker
                self._refine(deadline, owed=0 if rough else len(exposed), worked=rough)
        if not self._stale and not self._rasters.pending:
            self._rasters.forget(None)
        return not (self._stale or self._rasters.pending)

    def show_draft(self, draft: Draft | None, changed: list[Bounds | None]) -> None:
        """Show a draft, or none, from the next update. `changed` are canvas boxes around all that differs."""
        self._draft = draft
        if box := union(changed):
            self._redrafted.append(box)

    def take_changes(self) -> Rect:
        """Give the rectangle around the pixels drawn since the last call; empty if there are none."""
        changes, self._changes = self._changes or [(0, 0, 0, 0)], []
        lefts, tops, rights, bottoms = zip(*changes, strict=True)
        return min(lefts), min(tops), max(rights), max(bottoms)

    def _follow_view(self, view: View) -> list[Rect]:
        """Keep the pixels that still hold. Gives the rest, which show nothing of this view yet."""
        old, self._view, size = self._view, view, self.surface.size
        if self._revision is not None and view == old:
            return []
        if self._revision is not None and (view.zoom, view.angle) == (old.zoom, old.angle):
            with np.errstate(all="ignore"):
                shift = (view.to_screen(old.center, size) - np.divide(size, 2)) * scale_of(self.surface) + self._drift
                whole = shift.round()
                if (abs(shift - whole) < _MOST_DRIFT).all() and (abs(whole) < self._whole[2:]).all():
                    self._drift = shift - whole
                    if whole.any():
                        self._rasters.forget(outside=self._box(_tiles_of(self._whole)))
                    return self._pan(int(whole[0]), int(whole[1]))
        self._rasters.forget(None)
        self._stale, self._drift, self._revision = [], np.zeros(2), self._history.revision
        return [self._whole]

    def _keep_sharp(self, view: View) -> None:
        picture, surface = Picture(), self.surface
        if 1e-200 < view.zoom < 1e200 and self._paper()[3] == 1:  # it must hide what is under it
            picture.sprites(surface, [view.center], angle=-view.angle, scale=1 / view.zoom)
            self._last_sharp = picture, self._history.revision

    def _paper(self) -> Rgba:
        return self._background or self._history.layout.paper.background

    def _pan(self, dx: int, dy: int) -> list[Rect]:
        if not (dx or dy):
            return []
        surface, (_, _, width, height) = self.surface, self._whole
        self._picture.clear()
        self._picture.sprites(surface, [np.multiply((width / 2 + dx, height / 2 + dy), unit_of(surface))], smooth=False)
        surface.clear()
        surface.draw(self._picture)
        self._changes = [self._whole]
        moved = [(left + dx, top + dy, right + dx, bottom + dy) for left, top, right, bottom in self._stale]
        self._stale = self._on_surface(moved)
        sides = [(0, 0, width, dy), (0, height + dy, width, height), (0, 0, dx, height), (width + dx, 0, width, height)]
        # Whole tiles, since that is what a rough picture of them would cover.
        return self._on_surface([_rect_of(_tiles_of(side)) for side in self._on_surface(sides)])

    def _follow_edits(self) -> None:
        assert self._revision is not None
        boxes, self._revision = self._history.touched_since(self._revision), self._history.revision
        redrafted, self._redrafted = self._redrafted, []
        if boxes is None:
            self._stale = [self._whole]
        across, down = scale_of(self.surface)
        for box in [*(boxes or []), *redrafted, *self._rasters.arrivals()]:
            if box[0] <= box[2]:
                left, top, right, bottom = rect_over(self._view, self._history.spread(box), self.surface.size)
                edges = left * across - 3, top * down - 3, right * across + 3, bottom * down + 3
                left, top, right, bottom = (int(min(max(edge, -1), 2**20)) for edge in edges)
                self._stale += self._on_surface([(left, top, right, bottom)])

    def _refine(self, deadline: float, owed: int, worked: bool) -> None:
        """Newest first. The last `owed` rectangles are drawn however long they take, and so is one piece at least."""
        floor = len(self._stale) - owed if owed else math.inf
        while self._stale:
            start, rect = time.perf_counter(), self._stale[-1]
            must = len(self._stale) > floor
            affordable = _MOST_POINTS if must else min((deadline - start) / self._seconds_a_point * 0.85, _MOST_POINTS)
            if worked and affordable < 2 * _POINTS_A_PIECE:
                return
            cost, halves = self._cost(rect), _halves(rect)
            if halves and cost > max(affordable, 3 * _POINTS_A_PIECE):
                # Long strokes reach both halves, and would be paid for in each.
                shared = sum(map(self._cost, halves)) - cost - _POINTS_A_PIECE
                if shared < cost * (_MOST_SHARED if deadline == math.inf else _MOST_SHARED_IN_A_HURRY):
                    self._stale[-1:] = halves
                    continue
            if worked and not must and cost > affordable and deadline < math.inf:
                return
            self._draw(_tiles_of(rect))
            self._stale.pop()
            floor, worked = floor if len(self._stale) > floor else math.inf, True
            measured = (time.perf_counter() - start) / cost
            self._seconds_a_point = 0.7 * self._seconds_a_point + 0.3 * min(measured, 4 * self._seconds_a_point)

    def _draw(self, tiles: Tiles, rough: bool = False) -> None:
        self._picture.clear()
        self._changes = [self.take_changes(), _rect_of(tiles)] if self._changes else [_rect_of(tiles)]
        sight = sight_of(self._view, self.surface.size, self._box(tiles), max(scale_of(self.surface)), self._rasters)
        if rough:
            add_rough(self._history, self._picture, sight)
        else:
            add_scene(self._history, self._picture, sight, self._draft)
        if rough and self._last_sharp and self._last_sharp[1] == self._history.revision:
            self._last_sharp[0].add_to(self._picture, self._view, self.surface.size)
        redraw_tiles(self.surface, tiles, self._paper(), self._picture, self._view)

    def _cost(self, rect: Rect) -> float:
        tiles = _tiles_of(rect)
        area = (tiles.right - tiles.left) * (tiles.bottom - tiles.top)
        return (
            self._history.table.samples_in(self._history.spread(self._box(tiles)))
            + area * _POINTS_A_TILE
            + _POINTS_A_PIECE
        )

    def _box(self, tiles: Tiles) -> Bounds:
        across, down = unit_of(self.surface)
        margin = 2 * max(across, down)
        left, top, right, bottom = _rect_of(tiles)
        rect = left * across - margin, top * down - margin, right * across + margin, bottom * down + margin
        return box_under(self._view, rect, self.surface.size)

    def _on_surface(self, rects: list[Rect]) -> list[Rect]:
        _, _, width, height = self._whole
        clipped = [(max(a, 0), max(b, 0), min(c, width), min(d, height)) for a, b, c, d in rects]
        return [rect for rect in clipped if rect[0] < rect[2] and rect[1] < rect[3]]


def _tiles_of(rect: Rect) -> Tiles:
    return Tiles(rect[0] // TILE, rect[1] // TILE, -(-rect[2] // TILE), -(-rect[3] // TILE))


def _rect_of(tiles: Tiles) -> Rect:
    return tiles.left * TILE, tiles.top * TILE, tiles.right * TILE, tiles.bottom * TILE


def _halves(rect: Rect) -> list[Rect]:
    """Cut across its longer side, between tiles; nothing for a single tile. The first to be drawn comes last."""
    (left, top, right, bottom), tiles = rect, _tiles_of(rect)
    if tiles.right - tiles.left > tiles.bottom - tiles.top:
        cut = (tiles.left + tiles.right) // 2 * TILE
        return [(cut, top, right, bottom), (left, top, cut, bottom)]
    cut = (tiles.top + tiles.bottom) // 2 * TILE
    return [(left, cut, right, bottom), (left, top, right, cut)] if tiles.bottom - tiles.top > 1 else []
