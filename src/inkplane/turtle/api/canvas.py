"""What stands in for Tk's canvas."""

from typing import Any

from inkplane.files import PathLike, replacing
from inkplane.picture.picture import Picture
from inkplane.turtle.api.root import Root
from inkplane.turtle.api.widget import Widget
from inkplane.turtle.drawing.colors import rgba_of, spelling
from inkplane.turtle.drawing.items import add_marks
from inkplane.turtle.drawing.scene import Scene
from inkplane.turtle.errors import NeedsTk


class ScrolledCanvas(Widget):
    """Only `getcanvas()` gives one. It writes PostScript, and answers what needs no Tk."""

    _name = "getcanvas()"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if not (args and isinstance(args[0], Scene)):
            raise NeedsTk("ScrolledCanvas")
        super().__init__(*args)
        self.master = self._rootwindow = Root(*args)
        self._canvas = self

    def postscript(self, cnf: dict[str, Any] | None = None, file: PathLike | None = None, **options: Any) -> str:
        """Give the whole drawing as Encapsulated PostScript, or write it to `file`. Other options are passed over."""
        from inkplane.formats.vector.postscript import postscript

        scene, picture = self._scene, Picture()
        add_marks(picture, scene.drawing.shown, scene.placing(scene.page))
        text = postscript(picture, scene.bounds, rgba_of(scene.background))
        if not (file := file or (cnf or {}).get("file")):
            return text
        with replacing(file) as output:
            output.write(text.encode("ascii"))
        return ""

    def winfo_toplevel(self) -> Root:
        return self.master

    def canvasx(self, screenx: float, gridspacing: Any = None) -> float:
        return float(screenx - self._scene.placing(self._scene.window).x)

    def canvasy(self, screeny: float, gridspacing: Any = None) -> float:
        return float(screeny - self._scene.placing(self._scene.window).y)

    def configure(self, cnf: dict[str, Any] | None = None, **options: Any) -> None:
        """Set the canvas's options, its background among them."""
        super().configure(options := (cnf or {}) | options)
        if color := options.get("bg") or options.get("background"):
            self._scene.background = spelling((color,), 1)

    def cget(self, key: str) -> Any:
        known = {"bg": self._scene.background, "width": self.winfo_width(), "height": self.winfo_height()}
        if (value := known.get(key.replace("background", "bg"))) is None:
            raise NeedsTk(f"getcanvas()[{key!r}]")
        return value

    config, __getitem__, _root = configure, cget, winfo_toplevel
