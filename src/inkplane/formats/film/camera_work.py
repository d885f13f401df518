"""Where a replay looks. The view holds still for as long as the work stays legible in it, and then glides on."""

import bisect
import math

import numpy as np

from inkplane.document.document import history_of
from inkplane.document.replay import Replay
from inkplane.inputs.arguments import Bounds
from inkplane.items.strokes import union
from inkplane.items.view import View

_FILLED = 0.9  # of the frame
_LEGIBLE, _LARGEST = 1 / 50, 1 / 5  # of the frame's height, for the usual item: about a letter
_PAGE_WIDTH = 0.6  # of the frame's, at least. A slide of 4 by 3 then still shows whole
_GLIDE = 0.6  # seconds
_MOST_BEATS = 5000


class CameraWork:
    """A *beat* is the items of a moment. A *shot* is a run of beats that one view shows."""

    def __init__(self, replay: Replay, size: tuple[int, int], start: float = 0) -> None:
        """For a film from `start` seconds on. The replay must be at its end, and is left at its start."""
        history, self._size = history_of(replay.document), size
        everything, all_pages = history.bounds(), history.page_boxes()
        self._pages = all_pages
        boxes = replay.boxes_as_drawn()
        rows = np.flatnonzero((replay.ends > np.maximum(replay.starts, start)) & (boxes[:, 0] <= boxes[:, 2]))
        shots: list[tuple[float, Bounds, float]] = []  # each with its start, its box, and its usual item's size
        sizes = (boxes[rows, 2:] - boxes[rows, :2]).max(axis=1)
        for beat in np.array_split(np.arange(len(rows)), min(len(rows), _MOST_BEATS)) if len(rows) else ():
            own = boxes[rows[beat]]
            box = (*own[:, :2].min(axis=0).tolist(), *own[:, 2:].max(axis=0).tolist())
            usual = float(np.median(sizes[max(beat[0] - 10, 0) : beat[-1] + 11]))
            both = union([box, shots[-1][1]]) if shots else None
            if both and self._is_legible(self._fit(both), min(usual, shots[-1][2]), both):
                shots[-1] = shots[-1][0], both, min(usual, shots[-1][2])
            else:
                shots.append((float(replay.starts[rows[beat[0]]]), box, usual))
        self._starts, self._views = [start for start, _, _ in shots] or [0.0], []
        for _, box, usual in shots:
            pages = all_pages[
                (all_pages[:, :2] <= box[2:]).all(axis=1) & (all_pages[:, 2:] >= box[:2]).all(axis=1)
            ].tolist()
            across = union([box, *[(left, box[1], right, box[3]) for left, _, right, _ in pages]])
            choices = [union([box, everything, *pages]), union([box, *pages]), across]
            views = [self._fit(each) for each in choices if each]
            view = next((each for each in views if self._is_legible(each, usual, box)), self._fit(box))
            closest = _LARGEST * size[1] / usual if usual and len(shots) > 1 else math.inf
            closest = max(closest, self._least_zoom(box))
            self._views.append(View(view.center, min(view.zoom, closest)))
        self._views = self._views or [self._fit(everything or (0, 0, *size))]

    def view_at(self, seconds: float) -> View:
        """Give the view at a time in the film: that of its shot, or one on the glide to the next."""
        shot = max(bisect.bisect_right(self._starts, seconds) - 1, 0)
        if shot + 1 == len(self._starts):
            return self._views[shot]
        begins, ends = self._starts[shot : shot + 2]
        share = 1 - (ends - seconds) / (min(_GLIDE, (ends - begins) / 2) or 1)
        if share <= 0:
            return self._views[shot]
        (old, new), eased = self._views[shot : shot + 2], share * share * (3 - 2 * share)
        center = np.multiply(old.center, 1 - eased) + np.multiply(new.center, eased)
        return View(center, old.zoom ** (1 - eased) * new.zoom**eased)

    def _is_legible(self, view: View, usual: float, box: Bounds) -> bool:
        return bool(view.zoom * usual >= _LEGIBLE * self._size[1] and view.zoom >= self._least_zoom(box))

    def _least_zoom(self, box: Bounds) -> float:
        """At which the print of the pages under a box can be read, however large the writing on them is."""
        pages = self._pages[(self._pages[:, :2] <= box[2:]).all(axis=1) & (self._pages[:, 2:] >= box[:2]).all(axis=1)]
        return float(_PAGE_WIDTH * self._size[0] / (pages[:, 2] - pages[:, 0]).max()) if len(pages) else 0.0

    def _fit(self, box: Bounds) -> View:
        return View.fit(box, (self._size[0] * _FILLED, self._size[1] * _FILLED))
