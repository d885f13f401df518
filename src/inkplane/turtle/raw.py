"""The turtle: its lines, fills and text, its animation, and undo.

As in Tk, a line takes its depth when the pen changes, before the first move, and a fill at `begin_fill`.
"""

import copy
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from math import hypot
from typing import Any, Self

from inkplane.turtle.body import Body
from inkplane.turtle.canvas import ScrolledCanvas
from inkplane.turtle.colors import spelling
from inkplane.turtle.config import CONFIG
from inkplane.turtle.errors import NeedsTk, TurtleGraphicsError
from inkplane.turtle.fonts import font_of, text_look
from inkplane.turtle.marks import Figure, Mark, Trace, upright_pose
from inkplane.turtle.navigator import TNavigator
from inkplane.turtle.screen import Screen, TurtleScreen
from inkplane.turtle.settings import Step, TPen
from inkplane.turtle.vector import Point, Vec2D, turned

_LONGEST_LINE = 42  # points; past them Python's turtle starts another line, on top


class RawTurtle(Body):
    """A turtle on a given screen."""

    _line: Trace | None  # the one that the next move goes on with
    _line_depth: int

    def __init__(
        self,
        canvas: Any = None,
        shape: str = CONFIG["shape"],
        undobuffersize: int | None = CONFIG["undobuffersize"],
        visible: bool = CONFIG["visible"],
    ) -> None:
        if not isinstance(canvas, ScrolledCanvas) and hasattr(canvas, "tk"):
            raise NeedsTk("RawTurtle(canvas)")
        self.screen = screen = Screen() if isinstance(canvas, ScrolledCanvas) else canvas
        if not isinstance(screen, TurtleScreen):
            raise TurtleGraphicsError(f"bad canvas argument {canvas}")
        if shape not in screen._shapes:
            raise KeyError(shape)
        TNavigator.__init__(self, screen._mode)
        TPen.__init__(self)
        self._canvas, self._shown, self._undobuffersize = screen._scene.drawing, visible, undobuffersize
        self._marks: set[Mark] = set()
        self._stamps = {}
        self._poly: list[Point] | None = None
        self._creatingPoly = False
        self._new_cursor(shape)
        screen._turtles.append(self)
        RawTurtle.clear(self)

    def clear(self) -> None:
        """Remove what this turtle has drawn, and nothing else."""
        for mark in self._marks:
            self._canvas.hide(mark)
        self._marks.clear()
        self._fillpath: list[Point] | None = None
        self._start_line()
        self.setundobuffer(self._undobuffersize)
        self._remove_stamps(list(self._stamps))

    def reset(self) -> None:
        """Clear, and go back to the origin with the first pen."""
        TNavigator.reset(self)
        self._reset_pen()
        if self.screen._tracing != 1:
            self._canvas.hide(self._cursor)
        RawTurtle.clear(self)

    def clone(self) -> Self:
        """A copy of this turtle. As in Python's turtle, clearing it also removes what both had drawn till now."""
        self._start_line()
        shared = self.screen, self._canvas, self._cursor, self._undo_steps, self._marks, self._stamps
        kept = {id(each): each for each in shared} | {id(each): copy.copy(each) for each in shared[3:]}
        twin = copy.deepcopy(self, kept)
        twin._new_cursor(self._shape_name)
        twin._start_line()
        self.screen._turtles.append(twin)
        twin._refresh()
        return twin

    def getscreen(self) -> TurtleScreen:
        """The screen that this turtle is on."""
        return self.screen

    def getturtle(self) -> Self:
        """This turtle."""
        return self

    def teleport(self, x: float | None = None, y: float | None = None, *, fill_gap: bool = False) -> None:
        """Jump, with no line. An open fill ends and begins again, unless `fill_gap`."""
        hypot(x or 0, y or 0)
        was_down, restarts = self._drawing, self.filling() and not fill_gap
        TPen.penup(self)
        if restarts:
            self.end_fill()
        TNavigator.teleport(self, x, y)
        self._change_pen({"pendown": was_down})
        if restarts:
            self.begin_fill()

    def dot(self, size: Any = None, *color: Any) -> None:
        """Draw a disc, `size` pixels across, even with the pen up."""
        if not color and isinstance(size, str | tuple):
            size, color = None, (size,)
        ink = spelling(color, self._channel_scale()) if color else self._pencolor
        if size is None or not (size or color):
            size = self._pensize + max(self._pensize, 4)
        before = {"pendown": self._drawing, "pencolor": self._pencolor, "pensize": self._pensize}
        before["tilt"] = self._tilt  # works the shape's matrix out again, as Python's turtle does
        with self._as_one_step(), self._unseen():
            self._change_pen({"pendown": True, "pencolor": ink, "pensize": size})
            TNavigator.forward(self, 0)
            self._change_pen(before)
        self._refresh()

    def write(self, arg: object, move: bool = False, align: str = "left", font: Any = ("Arial", 8, "normal")) -> None:
        """Write `str(arg)` here. `align` is "left", "center" or "right"; `move` goes on to the text's end."""
        with self._as_one_step():
            look, end = text_look(str(arg), align.lower(), font_of(font))
            colors = (self._pencolor,) * len(look.kinds)
            self._keep(Figure(self._canvas.next_depth(), look, upright_pose(self._position), colors))
            self._refresh()
            if move:
                self.setx(round(self._position[0] * self.screen.xscale + end) / self.screen.xscale)

    def begin_fill(self) -> None:
        """Start the outline of a fill here."""
        if self._fillpath is None:
            self._fill_depth = self._canvas.next_depth()
        self._fillpath = [self._position]
        self._start_line()
        self._undo_steps.append((RawTurtle._undo_begin_fill,))
        self._refresh()

    def end_fill(self) -> None:
        """Fill the outline since `begin_fill`, under all that was drawn since."""
        path, self._fillpath = self._fillpath, None
        if path is not None:
            if len(path) > 2:
                self._keep(Trace(self._fill_depth, [*path, path[0]], self._fillcolor, None))
            self._refresh()

    def filling(self) -> bool:
        """Is a fill open?"""
        return self._fillpath is not None

    @contextmanager
    def fill(self) -> Iterator[None]:
        """Fill what the `with` block draws."""
        self.begin_fill()
        try:
            yield
        finally:
            self.end_fill()

    def begin_poly(self) -> None:
        """Start to note the corners of a polygon."""
        self._poly, self._creatingPoly = [self._position], True

    def end_poly(self) -> None:
        """Stop noting corners."""
        self._creatingPoly = False

    def get_poly(self) -> tuple[Vec2D, ...] | None:
        """The corners last noted."""
        return None if self._poly is None else tuple(Vec2D(*point) for point in self._poly)

    @contextmanager
    def poly(self) -> Iterator[None]:
        """Note the corners of what the `with` block draws."""
        self.begin_poly()
        try:
            yield
        finally:
            self.end_poly()

    def undo(self) -> None:
        """Take back the last action."""
        if self._undo_steps:
            self._take_back(self._undo_steps.pop())

    def undobufferentries(self) -> int:
        """How many actions can be taken back."""
        return len(self._undo_steps)

    def setundobuffer(self, size: int | None) -> None:
        """Forget the actions so far, and remember `size` from now on."""
        self._undo_steps = deque(maxlen=max(size or 0, 0))

    def _goto(self, end: Point) -> None:
        hypot(*end)  # raises now, unless these are numbers
        screen = self.screen
        if screen._tracing == 1 and self._speed and screen._host.animates:
            self._glide(self._position, end, self._position)
        start, line = self._position, self._line
        if not self._drawing:
            self._undo_steps.append((RawTurtle._undo_move, start, None, 0))
        elif line is None:
            line = self._line = Trace(self._line_depth, [start, end], self._pencolor, self._pensize)
            self._undo_steps.append((RawTurtle._undo_move, start, line, 1))
            self._marks.add(line)
            self._canvas.show(line)
        else:
            count = len(line.points)
            self._undo_steps.append((RawTurtle._undo_move, start, line, count))
            line.points.append(end)
            self._canvas.changed.add(line)
            if count >= _LONGEST_LINE:
                self._start_line()
        self._position = end
        if self._fillpath is not None:
            self._fillpath.append(end)
        if self._creatingPoly:
            self._poly.append(end)  # type: ignore[union-attr]
        if screen._tracing:
            screen._step(self)

    def _rotate(self, angle: float, animated: bool = True) -> None:
        degrees, screen = angle * self._degreesPerAU, self.screen
        end = turned(self._orient, degrees)
        self._undo_steps.append((RawTurtle._undo_turn, degrees))
        if screen._tracing:
            self._swing(degrees if animated else 0, end)
        else:
            self._orient = end

    def _glide(self, start: Point, end: Point, anchor: Point) -> None:
        """Animate a move, with a line from `anchor` to the turtle, and leave the turtle where it was."""
        (x, y), dx, dy = start, end[0] - start[0], end[1] - start[1]
        hops = 1 + int(hypot(dx * self.screen.xscale, dy * self.screen.yscale) / (3 * 1.1**self._speed * self._speed))
        line = Trace(self._canvas.next_depth(), [], self._pencolor if self._drawing else "", self._pensize)
        try:
            for hop in range(1, hops):
                self._position = x + dx * hop / hops, y + dy * hop / hops
                line.points = [anchor, self._position]
                self._canvas.show(line)
                self._refresh()
        finally:
            self._position = start
            self._canvas.hide(line)

    def _swing(self, degrees: float, end: Point) -> None:
        if degrees and self.screen._tracing == 1 and self._speed and self.screen._host.animates:
            steps = 1 + int(abs(degrees) / (3 * self._speed))
            for _ in range(steps):
                self._orient = turned(self._orient, degrees / steps)
                self._refresh()
        self._orient = end
        self._refresh()

    def _refresh(self) -> None:
        if self.screen._tracing:
            self.screen._step(self)

    def _start_line(self) -> None:
        self._line = None
        self._line_depth = self._canvas.next_depth()

    def _keep(self, mark: Mark) -> None:
        self._marks.add(mark)
        self._canvas.show(mark)
        self._undo_steps.append((RawTurtle._remove, mark))

    def _remove(self, mark: Mark) -> None:
        self._marks.discard(mark)
        self._canvas.hide(mark)

    @contextmanager
    def _on_arc(self) -> Iterator[None]:
        with self._as_one_step(), nullcontext() if self._speed else self._unseen():
            yield
        if self.screen._tracing and not self._speed:
            self.screen._draw_turtles()
        self._refresh()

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
        outer.append((RawTurtle._take_back_all, inner))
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
        self._line = None
        if line in self._canvas.shown and line:
            del line.points[count:]
            self._line_depth = line.depth
            if count > 1:
                self._line = line
                self._canvas.show(line)
            else:
                self._remove(line)
        if self.screen._tracing == 1 and self._speed and self.screen._host.animates:
            self._glide(self._position, start, start)
        self._position = start
        if self._creatingPoly and self._poly:
            self._poly.pop()
            self._poly, self._creatingPoly = self._poly or None, bool(self._poly)
        if self._fillpath:
            self._fillpath.pop()
        self._refresh()

    def _undo_turn(self, degrees: float) -> None:
        back = -degrees / self._degreesPerAU * self._degreesPerAU  # rounded as Python's turtle rounds it
        self._swing(back, turned(self._orient, back))

    def _undo_begin_fill(self) -> None:
        self._fillpath = None

    getpen = getturtle


class Turtle(RawTurtle):
    """A turtle on the one screen."""

    def __init__(
        self,
        shape: str = CONFIG["shape"],
        undobuffersize: int | None = CONFIG["undobuffersize"],
        visible: bool = CONFIG["visible"],
    ) -> None:
        RawTurtle.__init__(self, Screen(), shape, undobuffersize, visible)
