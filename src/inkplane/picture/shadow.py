"""Shadows, for layers."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from inkplane.inputs.arguments import number, one_place
from inkplane.inputs.color import Color, Rgba, one_color


@dataclass(frozen=True, init=False)
class Shadow:
    """A layer's shape in one color, moved by `offset` and blurred by a deviation of `blur`, both in canvas units."""

    offset: tuple[float, float]
    blur: float
    color: Rgba

    def __init__(self, offset: ArrayLike = (0, 4), blur: float = 4, color: Color = (0, 0, 0, 0.5)) -> None:
        vars(self).update(offset=one_place(offset, "offset"), blur=deviation_of(blur), color=one_color(color))


def deviation_of(blur: float) -> float:
    """Give a user's `blur`, checked."""
    if not 0 <= (deviation := number(blur, "blur")) < 1e200:
        raise ValueError(f"blur must be from 0 to 1e200, not {blur!r}")
    return deviation
