"""A turtle's settings: its pen, its speed, and how its shape is stretched."""

import math
from collections import deque
from typing import Any

from inkplane.turtle.api.config import CONFIG
from inkplane.turtle.drawing.colors import reported, spelling

Step = tuple[Any, ...]  # for undo: a function that takes the turtle, and its other arguments
UNCHANGED = 1.0, 0.0, 0.0, 1.0

_SPEEDS = {"fastest": 0, "fast": 10, "normal": 6, "slow": 3, "slowest": 1}
_ATTRIBUTES = {
    "shown": "_shown",
    "pendown": "_drawing",
    "pencolor": "_pencolor",
    "fillcolor": "_fillcolor",
    "pensize": "_pensize",
    "speed": "_speed",
    "resizemode": "_resizemode",
    "stretchfactor": "_stretchfactor",
    "shearfactor": "_shearfactor",
    "outline": "_outlinewidth",
    "tilt": "_tilt",
}


class TPen:
    """A turtle's pen, with no position and no screen."""

    def __init__(self, resizemode: str = CONFIG["resizemode"]) -> None:
        self._resizemode = resizemode
        self._undo_steps: deque[Step] = deque(maxlen=0)
        self._reset_pen()

    def pen(self, /, pen: dict[str, Any] | None = None, **pendict: Any) -> Any:
        """Change the settings named in a dictionary or by keywords. With none, give them all."""
        if not (pen or pendict):
            return {name: getattr(self, attribute) for name, attribute in _ATTRIBUTES.items()}
        changes = (pen if isinstance(pen, dict) else {}) | pendict
        for name in changes.keys() & {"pencolor", "fillcolor"}:
            changes[name] = spelling((changes[name],), self._channel_scale())
        if isinstance(stretch := changes.get("stretchfactor"), int | float):
            changes["stretchfactor"] = stretch, stretch
        self._change_pen(changes)
        return None

    def pendown(self) -> None:
        """Draw when moving."""
        if not self._drawing:
            self._change_pen({"pendown": True})

    def penup(self) -> None:
        """Move without drawing."""
        if self._drawing:
            self._change_pen({"pendown": False})

    def isdown(self) -> bool:
        """Does moving draw?"""
        return self._drawing

    def pensize(self, width: float | None = None) -> Any:
        """Set or give the line's width, in pixels."""
        return self._pensize if width is None else self._change_pen({"pensize": width})

    def speed(self, speed: float | str | None = None) -> Any:
        """Set or give the pace of animation: 1 to 10, 0 for none, or a word from "slowest" to "fastest"."""
        if speed is None:
            return self._speed
        given: Any = speed
        return self._change_pen(
            {"speed": _SPEEDS[given] if given in _SPEEDS else round(given) if 0.5 < given < 10.5 else 0}
        )

    def pencolor(self, *args: Any) -> Any:
        """Set or give the line's color: a Tk name, a hex string, or red, green and blue."""
        if not args:
            return reported(self._pencolor, self._channel_scale())
        color = spelling(args, self._channel_scale())
        return None if color == self._pencolor else self._set_pen_colors(color, self._fillcolor)

    def fillcolor(self, *args: Any) -> Any:
        """Set or give the color of fills, and of the turtle's inside."""
        if not args:
            return reported(self._fillcolor, self._channel_scale())
        color = spelling(args, self._channel_scale())
        return None if color == self._fillcolor else self._set_pen_colors(self._pencolor, color)

    def color(self, *args: Any) -> Any:
        """Set or give the line's color and the fill's. One color sets both."""
        mode = self._channel_scale()
        if not args:
            return reported(self._pencolor, mode), reported(self._fillcolor, mode)
        if len(args) == 2:
            return self._set_pen_colors(spelling(args[0], mode), spelling(args[1], mode))
        color = spelling(args[0] if len(args) == 1 else args, mode)
        return self._set_pen_colors(color, color)

    def showturtle(self) -> None:
        """Make the turtle visible."""
        self._change_pen({"shown": True})

    def hideturtle(self) -> None:
        """Make the turtle invisible."""
        self._change_pen({"shown": False})

    def isvisible(self) -> bool:
        """Is the turtle shown?"""
        return self._shown

    def resizemode(self, rmode: str | None = None) -> Any:
        """Set or give what sizes the turtle: "auto" (the pen), "user" (`shapesize`) or "noresize"."""
        if rmode is None:
            return self._resizemode
        return (
            self._change_pen({"resizemode": rmode.lower()}) if rmode.lower() in ("auto", "user", "noresize") else None
        )

    def _reset_pen(self) -> None:
        self._shown = self._drawing = True
        self._pencolor, self._fillcolor = (spelling((CONFIG[name],), 1) for name in ("pencolor", "fillcolor"))
        self._pensize: float = 1
        self._outlinewidth: float = 1
        self._speed = 3
        self._stretchfactor, self._shearfactor, self._tilt, self._shapetrafo = (1.0, 1.0), 0.0, 0.0, UNCHANGED

    def _set_pen_colors(self, pencolor: str, fillcolor: str) -> None:
        """A short cut for the commonest change."""
        self._undo_steps.append((TPen._undo_colors, self._pencolor, self._fillcolor))
        if pencolor != self._pencolor:
            self._begin_line()
        self._pencolor, self._fillcolor = pencolor, fillcolor
        self._update()

    def _undo_colors(self, pencolor: str, fillcolor: str) -> None:
        self._change_pen({"pencolor": pencolor, "fillcolor": fillcolor}, undoable=False)

    def _change_pen(self, changes: dict[str, Any], undoable: bool = True) -> None:
        old = {name: getattr(self, _ATTRIBUTES[name]) for name in changes}
        for name in ("pensize", "outline"):
            float(changes.get(name, 0))  # raise now, and not at every later frame
        if "stretchfactor" in changes or "shearfactor" in changes or "tilt" in changes:
            wide, long = changes.get("stretchfactor", self._stretchfactor)
            shear, tilt = changes.get("shearfactor", self._shearfactor), changes.get("tilt", self._tilt)
            cos, sin = math.cos(tilt), math.sin(tilt)
            matrix = wide * cos, long * (shear * cos + sin), -wide * sin, long * (cos - shear * sin)
            math.hypot(*matrix)
            self._shapetrafo = matrix
        if undoable:
            self._undo_steps.append((TPen._change_pen, old, False))
        for name, value in changes.items():
            if name in ("pendown", "pencolor", "pensize") and value != old[name]:
                self._begin_line()
            setattr(self, _ATTRIBUTES[name], value)
        self._update()

    def _channel_scale(self) -> float:
        return 1.0

    def _begin_line(self) -> None:
        pass

    def _update(self) -> None:
        pass

    width, st, ht = pensize, showturtle, hideturtle
    up = pu = penup
    down = pd = pendown
