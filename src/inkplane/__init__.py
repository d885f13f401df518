"""Real-time drawing for Python. Only what an `__all__` names is public."""

from inkplane.canvas.document import Document
from inkplane.errors import InkplaneError, InkplaneWarning
from inkplane.formats.export import export
from inkplane.formats.load import load
from inkplane.formats.render import render
from inkplane.picture.color import rgb
from inkplane.picture.image import Image
from inkplane.picture.picture import Drawable, Picture
from inkplane.picture.view import View
from inkplane.surface.surface import Surface
from inkplane.window.loop import frames

__all__ = [
    "Document",
    "Drawable",
    "Image",
    "InkplaneError",
    "InkplaneWarning",
    "Picture",
    "Surface",
    "View",
    "export",
    "frames",
    "load",
    "render",
    "rgb",
]
