"""What stands in for Tk's top-level window."""

import re
from typing import Any

from inkplane.turtle.api.widget import Widget
from inkplane.turtle.errors import NeedsTk, TurtleGraphicsError
from inkplane.turtle.events import Callback

_ATTRIBUTES = {"-topmost": 0, "-fullscreen": 0, "-zoomed": 0, "-alpha": 1.0}


class Root(Widget):
    """It applies what a window can. With no window, it only remembers."""

    _name, _w, master = "the window's root", ".", None

    @property
    def tk(self) -> "_Interpreter":
        return _Interpreter(self)

    def title(self, string: str | None = None) -> Any:
        return self._setting("title", None if string is None else str(string), "")

    def resizable(self, width: Any = None, height: Any = None) -> Any:
        return self._setting("resizable", None if width is None else (_is_true(width), _is_true(height)), (1, 1))

    def minsize(self, width: int | None = None, height: int | None = None) -> Any:
        return self._setting("minsize", None if width is None else (int(width), int(height or 0)), (1, 1))

    def maxsize(self, width: int | None = None, height: int | None = None) -> Any:
        return self._setting("maxsize", None if width is None else (int(width), int(height or 0)), self._host.monitor)

    def overrideredirect(self, boolean: Any = None) -> Any:
        return self._setting("frameless", None if boolean is None else _is_true(boolean), 0)

    def state(self, newstate: str | None = None) -> Any:
        return self._setting("state", newstate, "normal")

    def attributes(self, *args: Any, **options: Any) -> Any:
        """Set the window's attributes, passing over all but -topmost, -fullscreen, -zoomed and -alpha."""
        if len(args) == 1:
            return self._setting(args[0], None, _ATTRIBUTES.get(args[0], 0))
        given = dict(zip(args[::2], args[1::2], strict=False)) | {f"-{name}": each for name, each in options.items()}
        for name in given.keys() & _ATTRIBUTES.keys():
            self._setting(name, float(given[name]) if name == "-alpha" else _is_true(given[name]), None)
        return ""

    def geometry(self, newGeometry: str | None = None) -> str:
        (width, height), (x, y) = self._scene.window, self._host.corner
        if newGeometry is None:
            return f"{width}x{height}+{x}+{y}"
        if not (found := re.fullmatch(r"=?(?:(\d{1,4})x(\d{1,4}))?(?:\+?(-?\d{1,5})\+?(-?\d{1,5}))?", newGeometry)):
            raise TurtleGraphicsError(f"bad geometry specifier {newGeometry!r:.60}")
        width, height, x, y = (int(new or old) for new, old in zip(found.groups(), (width, height, x, y), strict=True))
        self._host.place(max(width, 1), max(height, 1), x, y)
        return ""

    def protocol(self, name: str | None = None, func: Callback | None = None) -> None:
        """With "WM_DELETE_WINDOW", `func` is called in place of closing the window."""
        if name == "WM_DELETE_WINDOW" and func:
            self._scene.tk_bindings.bind(("close", None), lambda _: func())

    def withdraw(self) -> None:
        self.state("withdrawn")

    def iconify(self) -> None:
        self.state("iconic")

    def deiconify(self) -> None:
        self.state("normal")

    def lift(self, aboveThis: Any = None) -> None:
        self._host.adjust("raised", True)

    def winfo_toplevel(self) -> "Root":
        return self

    def call(self, *words: Any) -> Any:
        """Carry out one of Tcl's `wm` commands. There are no others."""
        if len(words) < 3 or words[0] != "wm":
            raise NeedsTk(f"the Tcl command {' '.join(map(str, words))!r:.60}")
        return getattr(self, str(words[1]))(*words[3:])

    def _setting(self, name: str, value: Any, usual: Any) -> Any:
        if value is None:
            return self._scene.window_settings.get(name, usual)
        self._scene.window_settings[name] = value
        return self._host.adjust(name, value)

    iconbitmap = iconphoto = iconname = wm_iconbitmap = wm_iconphoto = Widget._pass_over
    wm_title, wm_resizable, wm_minsize, wm_maxsize, wm_state = title, resizable, minsize, maxsize, state
    wm_attributes, wm_geometry, wm_protocol, wm_overrideredirect = attributes, geometry, protocol, overrideredirect
    tkraise, winfo_geometry = lift, geometry


class _Interpreter:
    def __init__(self, root: Root) -> None:
        self._root = root

    def call(self, *words: Any) -> Any:
        return self._root.call(*(words[0] if len(words) == 1 and isinstance(words[0], tuple) else words))

    def __getattr__(self, name: str) -> Any:
        raise NeedsTk("a Tk widget in the turtle's window")


def _is_true(value: Any) -> int:
    return int(str(value).lower() not in ("0", "false", "no", "off", "none", ""))
