"""The turtle's exceptions."""

from inkplane.errors import InkplaneError


class Terminator(Exception):
    """The screen was closed, or its simulated time is up."""


class TurtleGraphicsError(Exception):
    """A bad color, shape, mode or other argument."""


class NeedsTk(TurtleGraphicsError, InkplaneError):
    """The program asked for something that only the real Tk can do."""

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} needs a real Tk canvas, and inkplane.turtle has none; use Python's own turtle for it")
