"""Scratch 3's pen: sprites that draw lines and stamps on one persistent layer."""

from inkplane.pen.costume import Costume
from inkplane.pen.sprite import Sprite
from inkplane.pen.stage import Stage

__all__ = ["Costume", "Sprite", "Stage"]
