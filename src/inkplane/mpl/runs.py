"""Runs of `draw_path`. A thousand lines are a thousand calls, each too light to take, and heavy together.

While an artist is being drawn such calls wait. A run ends with the outermost artist, with a call that cannot join it,
and as soon as anything reaches for Agg's pixels.
"""

import copy
from operator import attrgetter
from typing import Any, NamedTuple

_MOST_VERTICES = 2**22  # that wait
# The private fields of a graphics context that a run compares, since their getters are too slow to call for each path.
SHARED_STATE = "_cliprect", "_clippath", "_capstyle", "_joinstyle", "_snap"
_shared_state_of = attrgetter(*SHARED_STATE)


class Call(NamedTuple):
    """The arguments of `draw_path`, copied, since artists change theirs and use them again."""

    gc: Any
    path: Any
    transform: Any
    face: Any


class Run:
    """What waits to be drawn on one renderer."""

    def __init__(self) -> None:
        self.calls: list[Call] = []
        self.depth = 0  # of the groups that artists have opened
        self._shared: Any = None
        self._vertices = 0

    def admits(self, gc: Any, face: Any) -> bool:
        """May a call join those that wait?"""
        return not self.calls or (self._vertices < _MOST_VERTICES and _shared_by(gc, face) == self._shared)

    def add(self, gc: Any, path: Any, transform: Any, face: Any) -> None:
        """Let a call wait, which the run admits."""
        if not self.calls:
            self._shared, self._vertices = _shared_by(gc, face), 0
        own = _copied(path)
        own._vertices = path.vertices.copy()
        self.calls.append(Call(_copied(gc), own, transform.frozen(), copy.copy(face)))
        self._vertices += len(own._vertices)

    def take(self) -> list[Call]:
        """Give the calls that waited."""
        calls, self.calls = self.calls, []
        return calls


def _copied(thing: Any) -> Any:
    """Five times as quick as `copy.copy`."""
    other = object.__new__(type(thing))
    other.__dict__.update(thing.__dict__)
    return other


def _shared_by(gc: Any, face: Any) -> tuple[Any, ...]:
    """What a collection has only one of. Dashed lines are clipped in a way that fills are not."""
    box, clip, *rest = _shared_state_of(gc)
    corners = None if box is None else box.get_points().tobytes()
    return corners, clip and (clip._path, clip._transform), *rest, face is None
