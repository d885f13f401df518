"""`Vec2D`."""

import math
from typing import Any

Point = tuple[float, float]
_RADIANS = math.pi / 180


class Vec2D(tuple[float, float]):
    """A pair that adds, subtracts, scales and turns. The product of two is their inner product."""

    def __new__(cls, x: float, y: float) -> "Vec2D":
        return tuple.__new__(cls, (x, y))

    def __getnewargs__(self) -> Point:
        return self[0], self[1]

    def __repr__(self) -> str:
        return f"({float(self[0]):.2f},{float(self[1]):.2f})"

    def __add__(self, other: Any) -> "Vec2D":
        return Vec2D(self[0] + other[0], self[1] + other[1])

    def __sub__(self, other: Any) -> "Vec2D":
        return Vec2D(self[0] - other[0], self[1] - other[1])

    def __neg__(self) -> "Vec2D":
        return Vec2D(-self[0], -self[1])

    def __mul__(self, other: Any) -> Any:
        x, y = self
        return x * other[0] + y * other[1] if isinstance(other, Vec2D) else Vec2D(x * other, y * other)

    def __rmul__(self, other: Any) -> Any:
        return self * other if isinstance(other, int | float) else NotImplemented

    def __abs__(self) -> float:
        return math.hypot(*self)

    def rotate(self, angle: float) -> "Vec2D":
        """Give the vector turned counterclockwise by `angle` degrees."""
        return Vec2D(*turned(self, angle))


def turned(vector: Point, degrees: float) -> Point:
    """Give a vector turned anticlockwise, by the same arithmetic as in Python's own turtle."""
    x, y = vector
    angle = degrees * _RADIANS
    cos, sin = math.cos(angle), math.sin(angle)
    return x * cos - y * sin, y * cos + x * sin
