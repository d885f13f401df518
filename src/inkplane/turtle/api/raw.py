"""The turtle: its life, and its fills, dots and text."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from math import hypot
from typing import Any, Self

from inkplane.turtle.api.canvas import ScrolledCanvas
from inkplane.turtle.api.config import CONFIG
from inkplane.turtle.api.navigator import TNavigator
from inkplane.turtle.api.screen import Screen, TurtleScreen
from inkplane.turtle.api.settings import TPen
from inkplane.turtle.api.trail import Trail
from inkplane.turtle.drawing.colors import spelling
from inkplane.turtle.drawing.marks import Figure, Trace, upright_pose
from inkplane.turtle.errors import NeedsTk, TurtleGraphicsError
from inkplane.turtle.vector import Vec2D


class RawTurtle(Trail):
    """A turtle on a given screen."""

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
        self._mark_store, self._shown, self._undobuffersize = screen._scene.drawing, visible, undobuffersize
        self._own_marks = set()
        self._own_stamps = {}
        self._noting = None
        self._new_cursor(shape)
        screen._turtles.append(self)
        RawTurtle.clear(self)

    def clear(self) -> None:
        """Remove what this turtle has drawn, and nothing else."""
        for mark in self._own_marks:
            self._mark_store.hide(mark)
        self._own_marks.clear()
        self._open_trace = None
        self._fillpath = None
        self._begin_line()
        self.setundobuffer(self._undobuffersize)
        self._remove_stamps(list(self._own_stamps))

    def reset(self) -> None:
        """Clear, and go back to the origin with the first pen."""
        TNavigator.reset(self)
        self._reset_pen()
        if self.screen._tracing != 1:
            self._mark_store.hide(self._cursor_mark)
        RawTurtle.clear(self)

    def clone(self) -> Self:
        """Give a copy of this turtle. As in Python's turtle, clearing it also removes what both had drawn till now."""
        self._open_trace = None
        self._begin_line()
        shared = self.screen, self._mark_store, self._cursor_mark, self._undo_steps, self._own_marks, self._own_stamps
        kept = {id(each): each for each in shared} | {id(each): copy.copy(each) for each in shared[3:]}
        twin = copy.deepcopy(self, kept)
        twin._new_cursor(self._shape_key)
        twin._begin_line()
        self.screen._turtles.append(twin)
        twin._update()
        return twin

    def getscreen(self) -> TurtleScreen:
        """Give the screen that this turtle is on."""
        return self.screen

    def getturtle(self) -> Self:
        """Give this turtle."""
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
        self._update()

    def write(self, arg: object, move: bool = False, align: str = "left", font: Any = ("Arial", 8, "normal")) -> None:
        """Write `str(arg)` here. `align` is "left", "center" or "right"; `move` goes on to the text's end."""
        from inkplane.turtle.drawing.fonts import font_of, text_look  # only programs that write need HarfBuzz

        with self._as_one_step():
            look, end = text_look(str(arg), align.lower(), font_of(font))
            colors = (self._pencolor,) * len(look.shapes)
            self._keep_mark(Figure(self._mark_store.next_depth(), look, upright_pose(self._position), colors))
            self._update()
            if move:
                self.setx(round(self._position[0] * self.screen.xscale + end) / self.screen.xscale)

    def begin_fill(self) -> None:
        """Start the outline of a fill here. It will lie under all that is drawn from now on."""
        if self._fillpath is None:
            self._fill_depth = self._mark_store.next_depth()
        self._fillpath = [self._position]
        self._begin_line()
        self._undo_steps.append((RawTurtle._undo_begin_fill,))
        self._update()

    def end_fill(self) -> None:
        """Fill the outline since `begin_fill`."""
        path, self._fillpath = self._fillpath, None
        if path is not None:
            if len(path) > 2:
                self._keep_mark(Trace(self._fill_depth, [*path, path[0]], self._fillcolor, None))
            self._update()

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
        self._poly = self._noting = [self._position]

    def end_poly(self) -> None:
        """Stop noting corners."""
        self._noting = None

    def get_poly(self) -> tuple[Vec2D, ...] | None:
        """Give the corners last noted."""
        return None if self._poly is None else tuple(Vec2D(*point) for point in self._poly)

    @contextmanager
    def poly(self) -> Iterator[None]:
        """Note the corners of what the `with` block draws."""
        self.begin_poly()
        try:
            yield
        finally:
            self.end_poly()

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
