"""What a turtle's moves and turns leave behind, how they are animated, and how they are undone.

As in Tk, a line takes its depth when the pen changes, before its first move.
"""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from math import hypot

from inkplane.turtle.api.body import RETIRED, Body
from inkplane.turtle.api.settings import Step
from inkplane.turtle.drawing.marks import Mark, Trace
from inkplane.turtle.vector import Point, turned

_LONGEST_LINE = 42  # points; past them Python's turtle starts another line, on top
_LONGEST_TRACE = 64


class Trail(Body):
    """The part of a turtle that draws: its lines and its fills."""

    _own_marks: set[Mark]
    _fillpath: list[Point] | None
    _poly: list[Point] | None = None
    _noting: list[Point] | None  # the same list, until `end_poly`
    _open_trace: Trace | None  # the one that the next move goes on with
    _line_depth: int  # for the next one
    _line_room: int  # the moves left for its last line; 0 if the next move begins another

    def undo(self) -> None:
        """Take back the last action."""
        if self._undo_steps:
            self._take_back(self._undo_steps.pop())

    def undobufferentries(self) -> int:
        """Give how many actions can be taken back."""
        return len(self._undo_steps)

    def setundobuffer(self, size: int | None) -> None:
        """Forget the actions so far, and remember `size` from now on."""
        self._undo_steps = deque(maxlen=max(size or 0, 0))

    def _goto(self, end: Point) -> None:
        hypot(end[0], end[1])  # raises now, unless these are numbers
        screen = self.screen
        if screen._tracing == 1 and self._speed and screen._host.animates:
            self._animate_move(self._position, end, self._position)
        start, line = self._position, self._open_trace
        if not self._drawing:
            self._undo_steps.append((Trail._undo_move, start, None, 0))
        elif line is None:
            line = self._open_trace = Trace(self._line_depth, [start, end], self._pencolor, self._pensize)
            self._undo_steps.append((Trail._undo_move, start, line, 0))
            self._own_marks.add(line)
            self._mark_store.show(line)
            self._line_room = _LONGEST_LINE - 1
        else:
            points = line.points
            self._undo_steps.append((Trail._undo_move, start, line, len(points)))
            if not self._line_room:
                line.styles.append((len(points), self._pencolor, self._pensize))
                points.append(start)
                self._line_room = _LONGEST_LINE
            points.append(end)
            self._mark_store.changed.add(line)
            self._line_room -= 1
            if not self._line_room:
                self._begin_line()
        self._position = end
        if self._fillpath is not None:
            self._fillpath.append(end)
        if self._noting:
            self._noting.append(end)
        if screen._tracing:
            screen._step(self)

    def _rotate(self, angle: float, animated: bool = True) -> None:
        degrees, screen = angle * self._degreesPerAU, self.screen
        end = turned(self._orient, degrees)
        self._undo_steps.append((Trail._undo_turn, degrees))
        if screen._tracing:
            self._animate_turn(degrees if animated else 0, end)
        else:
            self._orient = end

    def _animate_move(self, start: Point, end: Point, anchor: Point) -> None:
        """Animate a move, with a line from `anchor` to the turtle, and leave the turtle where it was."""
        (x, y), dx, dy = start, end[0] - start[0], end[1] - start[1]
        hops = 1 + int(hypot(dx * self.screen.xscale, dy * self.screen.yscale) / (3 * 1.1**self._speed * self._speed))
        line = Trace(self._mark_store.next_depth(), [], self._pencolor if self._drawing else "", self._pensize)
        try:
            for hop in range(1, hops):
                self._position = x + dx * hop / hops, y + dy * hop / hops
                line.points = [anchor, self._position]
                self._mark_store.show(line)
                self._update()
        finally:
            self._position = start
            self._mark_store.hide(line)

    def _animate_turn(self, degrees: float, end: Point) -> None:
        if degrees and self.screen._tracing == 1 and self._speed and self.screen._host.animates:
            steps = 1 + int(abs(degrees) / (3 * self._speed))
            for _ in range(steps):
                self._orient = turned(self._orient, degrees / steps)
                self._update()
        self._orient = end
        self._update()

    def _update(self) -> None:
        if self.screen._tracing:
            self.screen._step(self)

    def _begin_line(self) -> None:
        line, canvas, self._line_room = self._open_trace, self._mark_store, 0
        if line is None or line.depth != canvas.top or len(line.points) >= _LONGEST_TRACE:
            self._open_trace, self._line_depth = None, canvas.next_depth()

    def _retire(self) -> None:
        self._cursor_mark.depth, self._open_trace = RETIRED, None
        self._begin_line()

    def _keep_mark(self, mark: Mark) -> None:
        self._own_marks.add(mark)
        self._mark_store.show(mark)
        self._undo_steps.append((Trail._remove_mark, mark))

    def _remove_mark(self, mark: Mark) -> None:
        self._own_marks.discard(mark)
        self._mark_store.hide(mark)

    @contextmanager
    def _on_arc(self) -> Iterator[None]:
        with self._as_one_step(), nullcontext() if self._speed else self._unseen():
            yield
        if self.screen._tracing and not self._speed:
            self.screen._draw_turtles()
        self._update()

    @contextmanager
    def _unseen(self) -> Iterator[None]:
        tracing, self.screen._tracing = self.screen._tracing, 0
        try:
            yield
        finally:
            self.screen._tracing = tracing

    @contextmanager
    def _as_one_step(self) -> Iterator[None]:
        outer, inner = self._undo_steps, deque[Step]()
        outer.append((Trail._take_back_all, inner))
        self._undo_steps = inner
        try:
            yield
        finally:
            if self._undo_steps is inner:  # unless a callback has cleared it meanwhile
                self._undo_steps = outer

    def _take_back(self, step: Step) -> None:
        step[0](self, *step[1:])

    def _take_back_all(self, steps: deque[Step]) -> None:
        for step in reversed(steps):
            self._take_back(step)

    def _undo_move(self, start: Point, line: Trace | None, count: int) -> None:
        self._open_trace = None
        if line and line in self._mark_store.shown:
            del line.points[count:]
            line.styles[:] = [style for style in line.styles if style[0] < count]
            self._line_depth = line.depth
            if count:
                first, *style = line.styles[-1]
                goes_on = style == [self._pencolor, self._pensize] and line.points[-1] == start
                self._open_trace, self._line_room = line, goes_on * max(_LONGEST_LINE + 1 - count + first, 0)
                self._mark_store.show(line)
            else:
                self._remove_mark(line)
        if self.screen._tracing == 1 and self._speed and self.screen._host.animates:
            self._animate_move(self._position, start, start)
        self._position = start
        if self._noting:
            self._noting.pop()
            self._poly = self._noting or None
        if self._fillpath:
            self._fillpath.pop()
        self._update()

    def _undo_turn(self, degrees: float) -> None:
        back = -degrees / self._degreesPerAU * self._degreesPerAU  # rounded as Python's turtle rounds it
        self._animate_turn(back, turned(self._orient, back))

    def _undo_begin_fill(self) -> None:
        self._fillpath = None
