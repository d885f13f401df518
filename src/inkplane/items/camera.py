"""What drawables with a camera have in common."""

from typing import Any

from inkplane.inputs.arguments import Bounds, rectangle


class HasCamera:
    """The base of drawables that see through their own camera: they fill the size given, and have no bounds to fit."""


def box_of(box: Any, size: tuple[int, int]) -> Bounds:
    """A drawable's `box`, or for None all of a surface of `size`. Raises ValueError unless it has an area."""
    left, top, right, bottom = (0, 0, *size) if box is None else rectangle(box, "box")
    if not (min(right - left, bottom - top) > 1e-6 and max(map(abs, (left, top, right, bottom))) < 1e15):
        raise ValueError(f"box must have a width and a height, and lie within 1e15, not {box!r:.60}")
    return left, top, right, bottom
