"""Which part of a turtle's window the changes since the last frame reach."""

import math
import threading
from operator import attrgetter
from typing import Any

import numpy as np

from inkplane.inputs.arguments import Bounds
from inkplane.items.strokes import union
from inkplane.turtle.drawing.items import Placing
from inkplane.turtle.drawing.marks import Cursor, Drawing, Figure, Mark, Trace

_MOST_MARKS, _MOST_POINTS = 128, 256  # past these it is quicker to draw the whole window than to measure
_SLIGHT = 12  # pixels
EVERYTHING = -math.inf, -math.inf, math.inf, math.inf


class Damage:
    """It knows how the marks that changed lately were last painted. Boxes are in the window's pixels."""

    def __init__(self, drawing: Drawing, placing: Placing) -> None:
        self._drawing, self._placing = drawing, placing
        self._painted: dict[Mark, tuple[Any, Bounds]] = {}  # how it looked, and where
        self._stack: list[Mark] | None = None  # the turtles that were on top of all else, in order

    def take(self, changed: set[Mark]) -> Bounds | None:
        """Give the box around what a frame must draw again. Call it just before the sheets take in the changes."""
        shown, before = self._drawing.shown, self._stack
        if len(changed) > _MOST_MARKS or _has_other_threads():
            self._painted, self._stack = {}, None
            return EVERYTHING
        stack = sorted(shown.intersection(changed), key=attrgetter("depth"))
        turtles = [mark for mark in stack if isinstance(mark, Cursor) and not mark.look.upright]
        self._stack = list(turtles) if turtles == stack[len(stack) - len(turtles) :] else None
        boxes: list[Bounds | None] = []
        for mark in changed:
            looks, (looked, box) = _looks(mark), self._painted.pop(mark, (None, None))
            if mark.sheet and not box:  # only a stamp or a text is still as it was painted
                box = self._box_of(mark) if type(mark) is Figure and mark not in shown else EVERYTHING
            is_still = mark in shown and isinstance(mark, Cursor) and looks == looked and turtles == before
            if mark in shown:
                self._painted[mark] = looks, box if is_still and box else self._box_of(mark)
            if not is_still:
                boxes += [box, self._painted[mark][1] if mark in shown else None]
        if len(self._painted) > 8 * _MOST_MARKS:
            self._painted = {mark: self._painted[mark] for mark in stack}
        return union(boxes)

    def is_slight(self) -> bool:
        """Have turtles only crept a few pixels, and texts only been written again as they were?"""
        shown, gone, new = self._drawing.shown, list[Any](), list[Any]()
        for mark in list(self._drawing.changed):
            if type(mark) is Figure:
                (new if mark in shown else gone).append(_looks(mark))
            elif isinstance(mark, Cursor) and mark in shown and mark in self._painted:
                look, colors, pose = self._painted[mark][0]
                across, down = (
                    (mark.pose[0] - pose[0]) * self._placing.xscale,
                    (mark.pose[1] - pose[1]) * self._placing.yscale,
                )
                if (look, colors, pose[2:]) != (id(mark.look), mark.colors, mark.pose[2:]) or not abs(across) + abs(
                    down
                ) < _SLIGHT:
                    return False
            else:
                return False
        return len(gone) == len(new) and set(gone) == set(new)

    def _box_of(self, mark: Mark) -> Bounds:
        placing = self._placing
        if isinstance(mark, Trace) and 0 < len(mark.points) <= _MOST_POINTS:
            with np.errstate(all="ignore"):
                points = placing.to_pixels(np.array(mark.points[:], float))
            widths = [width for _, _, width in mark.styles[:] if width is not None]
            (left, top), (right, bottom), reach = points.min(axis=0), points.max(axis=0), np.max([1, *widths]) / 2
        elif isinstance(mark, Figure) and len(mark.look.points):
            x, y, _, _, a, b, c, d, outline = mark.pose
            left = right = x * placing.xscale + placing.x
            top = bottom = placing.y - y * placing.yscale
            reach = float(np.abs(mark.look.points).max()) * math.sqrt(2) * math.hypot(a, b, c, d) + abs(outline) / 2
            reach += max((_reach_of(source) * scale for source, scale in mark.look.sprites), default=0)
        else:
            return EVERYTHING
        box = float(left - reach - 3), float(top - reach - 3), float(right + reach + 3), float(bottom + reach + 3)
        return box if math.isfinite(sum(box)) else EVERYTHING


def _has_other_threads() -> bool:
    """Of the program's own, whose turtles may move while a frame is painted."""
    return sum([not thread.name.startswith("inkplane") for thread in threading.enumerate()]) > 1


def _looks(mark: Mark) -> Any:
    return (id(mark.look), mark.colors, mark.pose) if isinstance(mark, Figure) else None


def _reach_of(source: Any) -> float:
    """From its point: of a text in ems, and of an image in pixels."""
    ink = getattr(source, "boxes", None)
    return max(source.size) / 2 if ink is None else float(np.abs(np.nan_to_num(ink, posinf=0, neginf=0)).max())
