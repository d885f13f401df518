"""The pen layer: a surface, and the marks that are still on their way to it."""

from inkplane.pen.marks import Marks
from inkplane.picture.picture import Picture
from inkplane.surface.surface import Surface


class PenLayer:
    """The pixels that the pens have drawn on a stage."""

    def __init__(self, width: int, height: int, scale: float, fencing: bool, renderer: str | None) -> None:
        self._surface = Surface(width, height, scale=scale, renderer=renderer)
        self.width, self.height = self._surface.size
        self.scale, self.fencing = scale, fencing
        self.marks = Marks()
        self._batch = Picture()

    def erase(self) -> None:
        """Make the layer transparent, and drop the marks that wait."""
        self.marks.clear()
        self._surface.clear()

    def drawn(self) -> Surface:
        """Give the surface, with every mark so far."""
        if self.marks.packed:
            self._batch.clear()
            self.marks.add_to(self._batch)
            self._surface.draw(self._batch)
            self.marks.clear()
        return self._surface
