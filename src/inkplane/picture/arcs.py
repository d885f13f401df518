"""Arcs of ellipses as conics, for Python and for kernels alike."""

import math


def quarters_of(sweep: float) -> tuple[int, float]:
    """Into how many conics an arc of so many radians is cut, and half the angle of each."""
    count = math.ceil(abs(sweep) / (math.pi / 2) - 1e-9)
    return count, sweep / 2 / max(count, 1)


def conic_at(center: complex, first: complex, second: complex, start: float, half: float) -> tuple[complex, complex]:
    """The control point and the end of the conic that goes on from the angle `start`, on an ellipse with these axes.

    The control point's weight is the cosine of `half`.
    """
    middle, end = start + half, start + 2 * half
    control = center + (first * math.cos(middle) + second * math.sin(middle)) * (1 / math.cos(half))
    return control, center + (first * math.cos(end) + second * math.sin(end))
