"""What stands in for Tk's canvas."""

from typing import Any

from inkplane.files import PathLike, replacing
from inkplane.picture.picture import Picture
from inkplane.turtle.colors import rgba_of
from inkplane.turtle.errors import NeedsTk
from inkplane.turtle.items import add_marks
from inkplane.turtle.scene import Scene


class ScrolledCanvas:
    """Only `getcanvas()` gives one. It writes PostScript and knows its size."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if not (args and isinstance(args[0], Scene)):
            raise NeedsTk("ScrolledCanvas")
        self._scene = args[0]

    def postscript(self, cnf: dict[str, Any] | None = None, file: PathLike | None = None, **options: Any) -> str:
        """Give the whole drawing as Encapsulated PostScript, or write it to `file`. Other options are passed over."""
        from inkplane.formats.postscript import postscript

        scene, picture = self._scene, Picture()
        add_marks(picture, scene.drawing.shown, scene.placing(scene.page))
        text = postscript(picture, scene.bounds, rgba_of(scene.background))
        if not (file := file or (cnf or {}).get("file")):
            return text
        with replacing(file) as output:
            output.write(text.encode("ascii"))
        return ""

    def winfo_width(self) -> int:
        return self._scene.window[0]

    def winfo_height(self) -> int:
        return self._scene.window[1]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") and name not in ("_rootwindow", "_canvas"):
            raise AttributeError(name)
        raise NeedsTk(f"getcanvas().{name}")
