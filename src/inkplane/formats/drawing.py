"""What a reader of foreign files hands over."""

from collections import Counter
from dataclasses import dataclass, field

from inkplane.picture.color import Color
from inkplane.picture.strokes import Strokes


@dataclass
class ForeignLayer:
    name: str
    strokes: Strokes
    visible: bool = True
    opacity: float = 1


@dataclass
class ForeignDrawing:
    background: Color = "white"
    layers: list[ForeignLayer] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # by the thing's name, in the singular
    damage: str | None = None  # why reading stopped early, to follow "the file ..."
