"""Where a turtle is, and which way it faces.

The arithmetic is done in the order that gives the very floats of Python's turtle. Programs subclass
turtles freely, so private names here and in the classes built on this one are its own, or unusual.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from inkplane.turtle.vector import Point, Vec2D, turned


class TNavigator:
    """A turtle's movement, with no pen and no screen."""

    # Defaults on the class, as elsewhere in a turtle: CPython is quicker with under 30 attributes to an object.
    _fullcircle, _degreesPerAU = 360.0, 1.0

    def __init__(self, mode: str = "standard") -> None:
        self._setmode(mode)
        TNavigator.reset(self)

    def reset(self) -> None:
        """Go back to the origin and the first heading."""
        self._position: Point = 0.0, 0.0
        self._orient: Point = (0.0, 1.0) if self._mode == "logo" else (1.0, 0.0)

    def degrees(self, fullcircle: float = 360.0) -> None:
        """Measure angles so that `fullcircle` is one turn."""
        self._fullcircle, self._degreesPerAU = fullcircle, 360 / fullcircle
        self._angleOffset = 0 if self._mode == "standard" else fullcircle / 4

    def radians(self) -> None:
        """Measure angles in radians."""
        TNavigator.degrees(self, math.tau)

    def forward(self, distance: float) -> None:
        """Move the way the turtle faces."""
        x, y = self._position
        dx, dy = self._orient
        self._goto((x + dx * distance, y + dy * distance))

    def back(self, distance: float) -> None:
        """Move backward, without turning."""
        TNavigator.forward(self, -distance)

    def left(self, angle: float) -> None:
        """Turn counterclockwise."""
        self._rotate(angle)

    def right(self, angle: float) -> None:
        """Turn clockwise."""
        self._rotate(-angle)

    def goto(self, x: Any, y: float | None = None) -> None:
        """Move to a point, given as two numbers or as a pair, without turning."""
        self._goto(Vec2D(*x)[:] if y is None else (x, y))

    def setx(self, x: float) -> None:
        """Move sideways to `x`."""
        self._goto((x, self._position[1]))

    def sety(self, y: float) -> None:
        """Move up or down to `y`."""
        self._goto((self._position[0], y))

    def teleport(self, x: float | None = None, y: float | None = None, *, fill_gap: bool = False) -> None:
        """Jump, with no line."""
        self._position = self._position[0] if x is None else x, self._position[1] if y is None else y

    def home(self) -> None:
        """Move to the origin, and turn to heading 0."""
        self.goto(0, 0)
        self.setheading(0)

    def setheading(self, to_angle: float) -> None:
        """Turn, the short way, to this heading."""
        half = self._fullcircle / 2
        self._rotate(((to_angle - self.heading()) * self._angleOrient + half) % self._fullcircle - half)

    def circle(self, radius: float, extent: float | None = None, steps: int | None = None) -> None:
        """Go `extent` round a circle whose centre is `radius` to the left, in `steps` straight moves."""
        with self._on_arc():
            extent = self._fullcircle if extent is None else extent
            if steps is None:
                steps = 1 + int(min(11 + abs(radius) / 6, 59) * (abs(extent) / self._fullcircle))
            turn, side = extent / steps, -1 if radius < 0 else 1
            chord = side * 2.0 * radius * math.sin(math.radians(turn / 2) * self._degreesPerAU)
            self._rotate(side * turn / 2, False)
            for _ in range(steps):
                TNavigator.forward(self, chord)
                self._rotate(side * turn, False)
            self._rotate(-side * turn / 2, False)

    def pos(self) -> Vec2D:
        """Give where the turtle is."""
        return tuple.__new__(Vec2D, self._position)

    def xcor(self) -> float:
        """Give the turtle's x."""
        return self._position[0]

    def ycor(self) -> float:
        """Give the turtle's y."""
        return self._position[1]

    def heading(self) -> float:
        """Give which way the turtle faces."""
        return self._heading_along(*self._orient)

    def towards(self, x: Any, y: float | None = None) -> float:
        """Give the heading from here to a point or a turtle."""
        return self._heading_along(*self._way_to(x, y))

    def distance(self, x: Any, y: float | None = None) -> float:
        """Give how far it is to a point or a turtle."""
        return math.hypot(*self._way_to(x, y))

    def _way_to(self, x: Any, y: float | None) -> Point:
        there = x._position if isinstance(x, TNavigator) else Vec2D(*x) if y is None or isinstance(x, tuple) else (x, y)
        return there[0] - self._position[0], there[1] - self._position[1]

    def _heading_along(self, x: float, y: float) -> float:
        angle = round(math.degrees(math.atan2(y, x)), 10) % 360 / self._degreesPerAU
        return (self._angleOffset + self._angleOrient * angle) % self._fullcircle

    def _setmode(self, mode: str) -> None:
        self._mode = mode
        self._angleOffset = self._fullcircle / 4 if mode == "logo" else 0

    @property
    def _angleOrient(self) -> int:
        return -1 if self._mode == "logo" else 1

    def _goto(self, end: Point) -> None:
        self._position = end

    def _rotate(self, angle: float, animated: bool = True) -> None:
        self._orient = turned(self._orient, angle * self._degreesPerAU)

    @contextmanager
    def _on_arc(self) -> Iterator[None]:
        yield

    fd, lt, rt, seth, position = forward, left, right, setheading, pos
    bk = backward = back
    setpos = setposition = goto
