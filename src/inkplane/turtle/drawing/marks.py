"""What stays on a turtle screen: marks, each with a depth, as Tk's canvas has its items."""

from typing import Any, NamedTuple

from inkplane.images.texture import TextureSource
from inkplane.inputs.arguments import Array
from inkplane.turtle.vector import Point

Pose = tuple[float, ...]  # x, y, the heading's x and y, the shape's matrix, the outline's width
POSE_FIELDS = 9


class Look(NamedTuple):
    """A shape or a text as items of a picture, in pixels, with x to the turtle's right and y ahead of it."""

    points: Array
    lengths: Array
    shapes: Array
    sprites: tuple[tuple[TextureSource, float], ...] = ()  # for each image or text, with its scale
    upright: bool = False  # it never turns, and sits on whole pixels


class Mark:
    """Anything that shows on a turtle screen. One of greater depth lies on top."""

    __slots__ = "depth", "sheet"
    depth: int
    sheet: Any  # the painter's


class Trace(Mark):
    """Lines in a row, or with no width a fill, in the turtle's coordinates.

    Lines with nothing between their depths share a trace: an object for each would cost more than drawing it.
    """

    __slots__ = "points", "styles"

    def __init__(self, depth: int, points: list[Point], color: str, width: float | None) -> None:
        self.depth, self.points, self.sheet = depth, points, None
        self.styles: list[tuple[int, str, float | None]] = [(0, color, width)]  # each with its first point


class Figure(Mark):
    """A stamp, a text or a backdrop."""

    __slots__ = "colors", "look", "pose"

    def __init__(self, depth: int, look: Look, pose: Pose, colors: tuple[str, ...]) -> None:
        self.depth, self.look, self.pose, self.colors, self.sheet = depth, look, pose, colors, None


class Cursor(Figure):
    """The turtle itself."""

    __slots__ = ()


class Drawing:
    """The marks that show, and those that have changed since they were last painted."""

    def __init__(self) -> None:
        self.shown: set[Mark] = set()
        self.changed: set[Mark] = set()  # since it was last painted
        self.top = 0

    def next_depth(self) -> int:
        """Give a depth above that of every mark so far."""
        self.top += 1
        return self.top

    def show(self, mark: Mark) -> None:
        """Add a mark, or say that it has changed."""
        self.shown.add(mark)
        self.changed.add(mark)

    def take_changes(self) -> set[Mark]:
        """Give the marks that have changed since the last call."""
        changed = set(self.changed)
        self.changed -= changed  # not `clear`: turtles on other threads may be moving
        return changed

    def hide(self, mark: Mark) -> None:
        """Take a mark out of the drawing, if it is shown."""
        if mark in self.shown:
            self.shown.remove(mark)
            (self.changed.add if mark.sheet else self.changed.discard)(mark)


def upright_pose(point: Point) -> Pose:
    """Give the pose of a figure at a point that is neither turned nor stretched."""
    return (*point, 0, 1, 1, 0, 0, 1, 1)
