"""Circles that collide, in a box."""

from inkplane.circles.world import Circles

__all__ = ["Circles"]
