"""How a turtle looks: its shape, its stamps, and clicks on it."""

import contextlib
import math
import warnings
from itertools import islice
from typing import Any

from inkplane.turtle.api.navigator import TNavigator
from inkplane.turtle.api.screen import TurtleScreen
from inkplane.turtle.api.settings import UNCHANGED, TPen
from inkplane.turtle.api.shapes import NOTHING
from inkplane.turtle.drawing.colors import spelling
from inkplane.turtle.drawing.marks import Cursor, Drawing, Figure, Look, Pose, upright_pose
from inkplane.turtle.errors import TurtleGraphicsError
from inkplane.turtle.events import Bindings, Callback

StampId = int | tuple[int, ...]
RETIRED = -1  # the depth of a turtle whose screen was cleared: it still draws, but is not seen
_AS_IT_IS = *UNCHANGED, 1


class Body(TPen, TNavigator):
    """The part of a turtle that shows: its shape, its size and its stamps."""

    screen: TurtleScreen
    _mark_store: Drawing
    _cursor_mark: Cursor
    _shape_key: str
    _own_stamps: dict[StampId, Figure]

    def shape(self, name: str | None = None) -> Any:
        """Set or give the shape's name."""
        if name is None:
            return self._shape_key
        if name not in self.screen._shapes:
            raise TurtleGraphicsError(f"There is no shape named {name}")
        if self.screen._shapes[name]._type != self.screen._shapes[self._shape_key]._type:
            self._mark_store.hide(self._cursor_mark)
            self._cursor_mark.depth = self._mark_store.next_depth()
        self._shape_key = name
        return self._update()

    def shapesize(
        self, stretch_wid: float | None = None, stretch_len: float | None = None, outline: float | None = None
    ) -> Any:
        """Set or give the stretch across and along the heading, and the outline's width."""
        if stretch_wid is stretch_len is outline is None:
            return (*self._stretchfactor, self._outlinewidth)
        if stretch_wid == 0 or stretch_len == 0:
            raise TurtleGraphicsError("stretch_wid/stretch_len must not be zero")
        stretch = stretch_wid or self._stretchfactor[0], stretch_len or stretch_wid or self._stretchfactor[1]
        return self._resize_shape(stretchfactor=stretch, outline=self._outlinewidth if outline is None else outline)

    def shearfactor(self, shear: float | None = None) -> Any:
        """Set or give the shape's shear."""
        return self._shearfactor if shear is None else self._resize_shape(shearfactor=shear)

    def tiltangle(self, angle: float | None = None) -> Any:
        """Set or give the angle between the shape and the heading."""
        if angle is None:
            return -math.degrees(self._tilt) * self._angleOrient / self._degreesPerAU % self._fullcircle
        return self._resize_shape(tilt=math.radians(-angle * self._degreesPerAU * self._angleOrient) % math.tau)

    def settiltangle(self, angle: float) -> None:
        """Set the tilt, as `tiltangle(angle)` does under its newer name."""
        warnings.warn("settiltangle() is gone from Python 3.13; use tiltangle()", DeprecationWarning, stacklevel=2)
        self.tiltangle(angle)

    def tilt(self, angle: float) -> None:
        """Turn the shape, but not the heading."""
        self.tiltangle(angle + self.tiltangle())

    def shapetransform(
        self, t11: float | None = None, t12: float | None = None, t21: float | None = None, t22: float | None = None
    ) -> Any:
        """Set or give the shape's matrix, row by row."""
        if t11 is t12 is t21 is t22 is None:
            return self._shapetrafo
        a, b, c, d = (
            old if new is None else new for old, new in zip(self._shapetrafo, (t11, t12, t21, t22), strict=True)
        )
        if a * d - b * c == 0:
            raise TurtleGraphicsError("Bad shape transform matrix: must not be singular")
        tilt = math.atan2(-c, a) % math.tau
        cos, sin = math.cos(tilt), math.sin(tilt)
        self._shapetrafo, self._tilt = (a, b, c, d), tilt
        self._stretchfactor = cos * a - sin * c, sin * b + cos * d
        self._shearfactor = (cos * b - sin * d) / self._stretchfactor[1]
        return self._resize_shape()

    def get_shapepoly(self) -> Any:
        """Give the corners of a polygon shape as it is now stretched; None for other shapes."""
        shape = self.screen._shapes[self._shape_key]
        if shape._type != "polygon":
            return None
        a, b, c, d, _ = self._shape_stretch()
        return (
            tuple((a * x + b * y, c * x + d * y) for x, y in shape._data)
            if self._resizemode != "noresize"
            else shape._data
        )

    def stamp(self) -> StampId:
        """Leave a copy of the shape here. Gives its id."""
        figure, shape = (
            Figure(self._mark_store.next_depth(), *self._shape_appearance()),
            self.screen._shapes[self._shape_key],
        )
        stampid: StampId = figure.depth
        if shape._type == "compound":
            stampid = figure.depth, *[self._mark_store.next_depth() for _ in shape._data[1:]]
        self._own_stamps[stampid] = figure
        self._mark_store.show(figure)
        self._undo_steps.append((Body.clearstamp, stampid))
        return stampid

    def clearstamp(self, stampid: StampId) -> None:
        """Remove one of this turtle's stamps."""
        self._remove_stamps([stampid] if stampid in self._own_stamps else [])

    def clearstamps(self, n: int | None = None) -> None:
        """Remove this turtle's first `n` stamps, or if negative its last; with None, all."""
        ids = reversed(self._own_stamps) if n is not None and n < 0 else self._own_stamps
        self._remove_stamps(list(islice(ids, None if n is None else abs(n))))

    def onclick(self, fun: Callback | None, btn: int = 1, add: bool | None = None) -> None:
        """Call `fun(x, y)` at a click on this turtle."""
        self._cursor_bindings().bind(("click", int(btn)), fun, add)
        self._update()

    def onrelease(self, fun: Callback | None, btn: int = 1, add: bool | None = None) -> None:
        """Call `fun(x, y)` when a click on this turtle ends."""
        self._cursor_bindings().bind(("release", int(btn)), fun, add)
        self._update()

    def ondrag(self, fun: Callback | None, btn: int = 1, add: bool | None = None) -> None:
        """Call `fun(x, y)` as the mouse moves after a click on this turtle."""
        self._cursor_bindings().bind(("drag", int(btn)), fun, add)

    def _cursor_bindings(self) -> Bindings:
        return self.screen._scene.cursors.setdefault(self._cursor_mark, Bindings())

    def _resize_shape(self, **changes: Any) -> None:
        self._change_pen({"resizemode": "user"} | changes)

    def _remove_stamps(self, ids: list[StampId]) -> None:
        for stampid in ids:
            self._mark_store.hide(self._own_stamps.pop(stampid))
        steps = self._undo_steps
        for step in [(Body.clearstamp, stampid) for stampid in ids[-len(steps) :]] if steps else ():
            with contextlib.suppress(ValueError):
                steps.remove(step)
        self._update()

    def _new_cursor(self, shape: str) -> None:
        self._shape_key, self._cursor_mark = shape, Cursor(self._mark_store.next_depth(), NOTHING, (), ())

    def _draw_cursor(self) -> None:
        """As in Tk, a polygon comes to the top, and an image stays at the depth at which it was chosen."""
        cursor, canvas = self._cursor_mark, self._mark_store
        if not self._shown or cursor.depth == RETIRED:
            canvas.hide(cursor)
            return
        look, pose, cursor.colors = self._shape_appearance()
        if not look.upright:
            cursor.depth = canvas.next_depth()
        elif look is cursor.look and pose == cursor.pose and cursor in canvas.shown:
            return
        cursor.look, cursor.pose = look, pose
        canvas.show(cursor)

    def _shape_appearance(self) -> tuple[Look, Pose, tuple[str, ...]]:
        shape = self.screen._shapes[self._shape_key]
        if shape._type == "polygon":
            return shape._look, self._position + self._orient + self._shape_stretch(), (self._fillcolor, self._pencolor)
        if shape._type == "image":
            return shape._look, upright_pose(self._position), ("white",) * len(shape._look.shapes)
        colors = tuple(spelling((color,), self._channel_scale()) for _, *both in shape._data for color in both)
        return shape._look, (*self._position, *self._orient, *self._shapetrafo, self._outlinewidth), colors

    def _shape_stretch(self) -> tuple[float, ...]:
        """A polygon's matrix, and its outline's width."""
        if self._resizemode == "user":
            return (*self._shapetrafo, self._outlinewidth)
        if self._resizemode == "auto":
            factor = max(1, self._pensize / 5)
            return factor, 0, 0, factor, self._pensize
        return _AS_IT_IS

    def _channel_scale(self) -> float:
        return self.screen._colormode

    turtlesize = shapesize
