"""Real-time drawing for Python."""

from inkplane.errors import InkplaneError, InkplaneWarning
from inkplane.picture.color import rgb
from inkplane.picture.picture import Drawable, Picture
from inkplane.picture.view import View
from inkplane.surface.surface import Surface
