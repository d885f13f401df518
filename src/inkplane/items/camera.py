"""What drawables with a camera have in common."""

from typing import Any

from inkplane.inputs.arguments import Bounds, rectangle


class HasCamera:
    """The base of drawables that see through their own camera: they fill the size given, and have no bounds to fit."""

    _steering: str | None = None

    def __init_subclass__(cls, steering: str | None = None) -> None:
        cls._steering = steering or cls._steering


def steering_of(drawable: object) -> str | None:
    """Say how a viewer moves this drawable's camera: "orbit", "hover", or None if it has no such camera."""
    return drawable._steering if isinstance(drawable, HasCamera) else None


def box_of(box: Any, size: tuple[int, int]) -> Bounds:
    """Give a drawable's `box`, or for None all of a surface of `size`. Raises ValueError unless it has an area."""
    left, top, right, bottom = (0, 0, *size) if box is None else rectangle(box, "box")
    if not (min(right - left, bottom - top) > 1e-6 and max(map(abs, (left, top, right, bottom))) < 1e15):
        raise ValueError(f"box must have a width and a height, and lie within 1e15, not {box!r:.60}")
    return left, top, right, bottom
