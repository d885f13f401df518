"""Real-time drawing for Python. Only what an `__all__` names is public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from inkplane.errors import InkplaneError, InkplaneWarning
from inkplane.images.image import Image
from inkplane.inputs.color import rgb
from inkplane.items.view import View
from inkplane.paths.path import Path
from inkplane.picture.gradient import Gradient
from inkplane.picture.pattern import Pattern
from inkplane.picture.picture import Drawable, Picture
from inkplane.picture.shadow import Shadow
from inkplane.surface import picking as _picking  # noqa: F401  (it lets pictures pick)
from inkplane.surface import stills as _stills  # noqa: F401  (it lets pictures and images show themselves)
from inkplane.surface.surface import Surface

if TYPE_CHECKING:
    from inkplane.density.density import Density
    from inkplane.document.document import Document
    from inkplane.formats.export import export
    from inkplane.formats.load import load
    from inkplane.formats.render import render
    from inkplane.text.font import Font
    from inkplane.viewer.show import show
    from inkplane.window.loop import frames

__all__ = [
    "Density",
    "Document",
    "Drawable",
    "Font",
    "Gradient",
    "Image",
    "InkplaneError",
    "InkplaneWarning",
    "Path",
    "Pattern",
    "Picture",
    "Shadow",
    "Surface",
    "View",
    "export",
    "frames",
    "load",
    "render",
    "rgb",
    "show",
]

# A program pays only for the imports that it uses.
_ON_FIRST_USE = {
    "Density": "density.density",
    "Document": "document.document",
    "Font": "text.font",
    "export": "formats.export",
    "frames": "window.loop",
    "load": "formats.load",
    "render": "formats.render",
    "show": "viewer.show",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _ON_FIRST_USE:
            raise AttributeError(f"module 'inkplane' has no attribute {name!r}")
        return globals().setdefault(name, getattr(import_module(f"inkplane.{_ON_FIRST_USE[name]}"), name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
