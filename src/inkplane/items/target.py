"""What a drawable is being drawn onto, for one that works in device pixels. `add_to` itself is told only of units."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from inkplane.items.view import View

device_scale = ContextVar("device_scale", default=(1.0, 1.0))  # pixels to a unit, across and down
is_for_vectors = ContextVar("is_for_vectors", default=False)  # SVG or PDF
# If the view is a piece of a larger picture: that picture's view and size.
whole_view = ContextVar[tuple[View, tuple[int, int]] | None]("whole_view", default=None)


@contextmanager
def setting(variable: ContextVar, value: object) -> Iterator[None]:  # type: ignore[type-arg]
    """Give one of the variables above a value for the block."""
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
