"""The turtles' screen."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, Protocol

from inkplane.files import PathLike
from inkplane.images.texture import MAX_SIDE
from inkplane.inputs.arguments import Bounds, extent
from inkplane.items.view import View
from inkplane.picture.picture import Picture
from inkplane.turtle.api.canvas import ScrolledCanvas
from inkplane.turtle.api.config import CONFIG
from inkplane.turtle.api.shapes import NOTHING, Shape, image_look, standard_shapes
from inkplane.turtle.drawing.colors import reported, spelling
from inkplane.turtle.drawing.marks import Figure, upright_pose
from inkplane.turtle.drawing.scene import Scene
from inkplane.turtle.errors import NeedsTk, TurtleGraphicsError
from inkplane.turtle.events import Callback
from inkplane.turtle.hosts import hosting
from inkplane.turtle.hosts.keys import key_of
from inkplane.turtle.saving import png_of, save_scene

_MARGIN = 20  # pixels of the window that world coordinates leave out


class _Resident(Protocol):
    """All that a screen asks of its turtles. Their modules import this one, so it cannot name their class."""

    def reset(self) -> None: ...

    def _setmode(self, mode: str) -> Any: ...

    def _draw_cursor(self) -> None: ...

    def _retire(self) -> None: ...


class TurtleScreen:
    """What `Screen()` gives. It is an `ip.Drawable`, in pixels from its top left."""

    _current: ClassVar["TurtleScreen | None"] = None
    _bgpicname: str
    _root: Any = None

    def __init__(self, cv: Any, mode: str = CONFIG["mode"], colormode: float = 1.0, delay: int = 10) -> None:
        if not isinstance(cv, Scene):
            raise NeedsTk("TurtleScreen(canvas)")
        self._scene, self._mode, self._shapes = cv, mode, standard_shapes()
        self._host = hosting.new_host(cv)
        self.cv = self._canvas = ScrolledCanvas(cv, self._host)
        self._root = self.cv.master
        self._turtles: list[_Resident] = []
        TurtleScreen.clear(self)
        self.title(CONFIG["title"])
        self._place(CONFIG["width"], CONFIG["height"], CONFIG["leftright"], CONFIG["topbottom"])

    # The window

    def setup(
        self,
        width: float = CONFIG["width"],
        height: float = CONFIG["height"],
        startx: float | None = CONFIG["leftright"],
        starty: float | None = CONFIG["topbottom"],
    ) -> None:
        """Size and place the window, in pixels. A float up to 1 is a share of the monitor."""
        self._place(width, height, startx, starty)
        self._show_all()

    def title(self, titlestring: str) -> None:
        """Name the window."""
        self._root.title(str(titlestring))

    def window_width(self) -> int:
        """Give the window's width in pixels."""
        return self._scene.window[0]

    def window_height(self) -> int:
        """Give the window's height in pixels."""
        return self._scene.window[1]

    def screensize(self, canvwidth: int | None = None, canvheight: int | None = None, bg: str | None = None) -> Any:
        """Set or give the size of the area that scrolls in the window, and that a saved picture takes in."""
        if (canvwidth, canvheight, bg) == (None, None, None):
            return self._scene.area
        area = canvwidth or self.canvwidth, canvheight or self.canvheight
        extent(area, "canvwidth and canvheight")
        self._scene.background = spelling((bg,), self._colormode) if bg else self._scene.background
        self._scene.area, self._scene.middle = area, (0, 0)
        self._scene.scrolls |= bool(canvwidth or canvheight)
        return None

    def bgcolor(self, *args: Any) -> Any:
        """Set or give the background's color."""
        if not args:
            return reported(self._scene.background, self._colormode)
        self._scene.background = spelling(args, self._colormode) or "white"
        return self._host.step(0)

    def bgpic(self, picname: str | None = None) -> Any:
        """Set or give the image file behind the drawing; "nopic" is none."""
        if picname is None:
            return self._bgpicname
        self._backdrop.look = look = NOTHING if picname == "nopic" else image_look(picname)
        self._backdrop.colors, self._bgpicname = ("white",) * len(look.shapes), picname
        return self._scene.drawing.show(self._backdrop)

    def clear(self) -> None:
        """Remove every turtle, drawing and binding, and go back to the first settings."""
        self._scene.clear()
        for turtle in self._turtles:
            turtle._retire()
        self._turtles = []
        self._default_turtle: Any = None
        self._backdrop, self._bgpicname = Figure(0, NOTHING, upright_pose((0, 0)), ()), "nopic"
        self._delayvalue, self._colormode = int(CONFIG["delay"]), CONFIG["colormode"]
        self._tracing, self._updatecounter = 1, 0

    def reset(self) -> None:
        """Reset every turtle."""
        for turtle in self._turtles:
            turtle._setmode(self._mode)
            turtle.reset()

    def turtles(self) -> list[Any]:
        """Give all the turtles on this screen."""
        return self._turtles

    def getcanvas(self) -> ScrolledCanvas:
        """Give a stand-in for Tk's canvas, which answers what needs no Tk."""
        return self.cv

    def save(self, filename: PathLike, *, overwrite: bool = False, scale: float = 1) -> None:
        """Write the drawing as .png, .jpg, .svg, .pdf, .ps or .eps. `scale` enlarges all but the last two."""
        path = Path(filename)
        if not path.parent.exists():
            raise FileNotFoundError(f"there is no folder {os.fspath(path.parent)!r}")
        if path.exists() and not overwrite:
            raise FileExistsError(f"{os.fspath(path)!r} exists; pass overwrite=True to replace it")
        save_scene(self._scene, path, scale)

    # Coordinates, colors and shapes

    def mode(self, mode: str | None = None) -> Any:
        """Set or give the mode: "standard", "logo" (0 is up, and clockwise) or "world". Setting resets the turtles."""
        if mode is None:
            return self._mode
        if mode.lower() not in ("standard", "logo", "world"):
            raise TurtleGraphicsError(f"No turtle-graphics-mode {mode.lower()}")
        self._mode = mode.lower()
        if self._mode != "world":
            self._scene.scale, self._scene.middle = (1.0, 1.0), (0, 0)
        return self.reset()

    def setworldcoordinates(self, llx: float, lly: float, urx: float, ury: float) -> None:
        """Fill the window with the rectangle from this lower left to this upper right."""
        if self._mode != "world":
            self.mode("world")
        width, height = (max(side - _MARGIN, 1) for side in self._scene.window)
        xscale, yscale = width / float(urx - llx), height / float(ury - lly)
        middle = llx * xscale + width / 2, height / 2 - ury * yscale
        if not (math.isfinite(sum(middle)) and xscale and yscale):
            raise TurtleGraphicsError(f"bad world coordinates: {llx, lly, urx, ury}")
        self._scene.area, self._scene.scale, self._scene.middle = (width, height), (xscale, yscale), middle
        self._show_all()

    def colormode(self, cmode: float | None = None) -> Any:
        """Set or give the largest value of a color's channel: 1.0 or 255."""
        if cmode is None:
            return self._colormode
        self._colormode = 1.0 if cmode == 1 else 255 if cmode == 255 else self._colormode
        return None

    def register_shape(self, name: str, shape: Any = None) -> None:
        """Name a polygon's corners, a `Shape`, or an image file. An image file alone goes by its own name."""
        shape = name if shape is None else shape
        if not isinstance(shape, Shape):
            if shape is name and not Path(name).suffix:
                raise TurtleGraphicsError(f"register_shape needs an image file, or a name and a shape, not {name!r}")
            shape = Shape("image" if isinstance(shape, str | os.PathLike) else "polygon", shape)
        self._shapes[name] = shape

    def getshapes(self) -> list[str]:
        """Give the names of the shapes."""
        return sorted(self._shapes)

    # Animation

    def tracer(self, n: int | None = None, delay: int | None = None) -> Any:
        """Show every `n`th step; with 0, nothing until `update()`. With no arguments, give `n`."""
        if n is None:
            return self._tracing
        self._tracing, self._updatecounter = int(n), 0
        self.delay(delay)
        return self._show_all() if self._tracing else None

    def delay(self, delay: int | None = None) -> Any:
        """Set or give the milliseconds that a step of animation takes."""
        if delay is None:
            return self._delayvalue
        self._delayvalue = int(delay)
        return None

    def update(self) -> None:
        """Show everything now."""
        self._draw_turtles()
        self._host.update()

    @contextmanager
    def no_animation(self) -> Iterator[None]:
        """Show what the `with` block draws only at its end."""
        before = self.tracer()
        self.tracer(0)
        try:
            yield
        finally:
            self.tracer(before)

    # Events

    def listen(self, xdummy: float | None = None, ydummy: float | None = None) -> None:
        """Start to take keys."""
        self._scene.listening = True

    def onkey(self, fun: Callback | None, key: str) -> None:
        """Call `fun()` when the key is released."""
        self._scene.bindings.bind(("release", key_of(key)), fun)

    def onkeypress(self, fun: Callback | None, key: str | None = None) -> None:
        """Call `fun()` when the key is pressed, or with no key, any other."""
        self._scene.bindings.bind(("press", None if key is None else key_of(key)), fun)

    def onclick(self, fun: Callback | None, btn: int = 1, add: bool | None = None) -> None:
        """Call `fun(x, y)` at a click on the screen."""
        self._scene.bindings.bind(("click", int(btn)), fun, add)

    def ontimer(self, fun: Callback, t: float = 0) -> None:
        """Call `fun()` once, after `t` milliseconds."""
        seconds = max(0.0, float(t) / 1000)
        if fun is None:  # `ontimer(f(), 100)`, a common slip: Tk waits
            self._host.sleep(seconds)
        else:
            self._scene.calls.add(self._host.due(seconds), fun, (), nests=False)

    def textinput(self, title: str, prompt: str) -> str | None:
        """Ask for a line of text. None if the user cancels."""
        return self._host.ask(str(title), str(prompt), None, None)

    def numinput(
        self,
        title: str,
        prompt: str,
        default: float | None = None,
        minval: float | None = None,
        maxval: float | None = None,
    ) -> float | None:
        """Ask for a number. None if the user cancels."""
        limits = -math.inf if minval is None else minval, math.inf if maxval is None else maxval
        answer = self._host.ask(str(title), str(prompt), None if default is None else str(default), limits)
        return None if answer is None else float(answer)

    def mainloop(self) -> None:
        """Take events until the window closes. With no window, run the timers, and return."""
        self._host.mainloop()

    def exitonclick(self) -> None:
        """Run as `mainloop` does, until a click closes the window."""
        self.onclick(lambda x, y: self.bye())
        if not CONFIG["using_IDLE"]:
            self.mainloop()

    def bye(self) -> None:
        """Close the window."""
        self._host.close()

    # As a drawable

    @property
    def bounds(self) -> Bounds:
        return self._scene.bounds

    def add_to(self, picture: Picture, view: View, size: tuple[int, int]) -> None:
        self._scene.add_to(picture, view, size)

    def _repr_png_(self) -> bytes:
        return png_of(self._scene)

    canvwidth = property(lambda self: self._scene.area[0])
    canvheight = property(lambda self: self._scene.area[1])
    xscale = property(lambda self: self._scene.scale[0])
    yscale = property(lambda self: self._scene.scale[1])

    def _place(self, width: float, height: float, x: float | None, y: float | None) -> None:
        sides, starts = [], []
        for side, start, whole in zip((width, height), (x, y), self._host.monitor, strict=True):
            side = whole * side if isinstance(side, float) and 0 <= side <= 1 else side
            if not 0 <= side <= MAX_SIDE:
                raise TurtleGraphicsError(f"a window's sides must be from 0 to {MAX_SIDE}, not {width} and {height}")
            sides.append(max(int(side), 1))
            starts.append(int((whole - side) / 2 if start is None else start if start >= 0 else whole - side + start))
        self._host.place(*sides, *starts)

    def _draw_turtles(self) -> None:
        self._updatecounter = 0
        for turtle in self._turtles:
            turtle._draw_cursor()

    def _show_all(self) -> None:
        self._draw_turtles()
        self._host.step(0)

    def _step(self, turtle: _Resident) -> None:
        """After a turtle's move or change, unless the tracer is off."""
        if self._tracing == 1:
            turtle._draw_cursor()
            self._host.step(max(self._delayvalue, 0) / 1000)
        elif self._tracing > 1:
            self._updatecounter += 1
            if self._updatecounter >= self._tracing:
                self._show_all()

    addshape, clearscreen, resetscreen, onkeyrelease, onscreenclick = register_shape, clear, reset, onkey, onclick


def Screen() -> TurtleScreen:
    """Give the one screen, which is opened when it is first needed."""
    screen = TurtleScreen._current
    if screen is None or screen._host.closed:
        screen = TurtleScreen._current = TurtleScreen(Scene((CONFIG["canvwidth"], CONFIG["canvheight"])))
        TurtleScreen._root = screen._root  # programs also ask the class, as in Python's turtle
    return screen
