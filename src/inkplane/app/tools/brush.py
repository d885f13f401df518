"""The pens and the other settings of the tools."""

from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from inkplane.inputs.color import Rgba, one_color

LARGEST_BRUSH = 300
CHALK, BLACK = "#f4f1ea", "#16181d"
SWATCHES = {
    "Chalk": CHALK,
    "Yellow": "#ffd54a",
    "Red": "#f2555f",
    "Green": "#4cc98a",
    "Blue": "#4c97ff",
    "Violet": "#b388ff",
    "Black": BLACK,
}


class Ink(NamedTuple):
    color: str
    size: float
    opacity: float


PENS = {
    "pen": Ink(CHALK, 4, 1),
    "highlighter": Ink(SWATCHES["Yellow"], 24, 0.47),  # Xournal++ has no other opacity
    "soft brush": Ink(SWATCHES["Blue"], 48, 1),
}


@dataclass
class Brush:
    """`color`, `size` and `opacity` are those of the pen in hand.

    Sizes are in screen pixels, so that writing feels the same at any zoom.
    """

    color: str = CHALK
    size: float = 4
    eraser_size: float = 28
    opacity: float = 1
    smoothing: float = 2
    pressure_curve: float = 0.7
    grid_columns: int = 4
    grid_rows: int = 4
    text_size: float = 28
    font: str = ""  # of new text; empty for the default one
    hardness: float = 0  # of the soft brush
    saved_colors: str = ""  # with spaces between them, the latest last
    dashed: bool = False
    filled: bool = False
    snaps: bool = True
    pen: str = "pen"
    inks: dict[str, Ink] = field(default_factory=PENS.copy)  # as each pen was last put down

    @classmethod
    def parse(cls, facts: dict[str, Any]) -> "Brush":
        """Make a brush from `asdict`, of this or an earlier version.

        Raises ValueError, TypeError or KeyError unless it is sound.
        """
        kinds: dict[str, Any] = {each.name: each.type for each in fields(cls) if each.name != "inks"}
        brush = cls(**{name: kinds[name](facts[name]) for name in kinds.keys() & facts.keys()})
        brush.inks |= {pen: Ink(*ink) for pen, ink in facts.get("inks", {}).items()}
        numbers = [getattr(brush, name) for name in kinds if kinds[name] in (int, float)]
        numbers.append(1000 * brush.hardness)
        for color in brush.saved_colors.split():
            one_color(color)
        for ink in (Ink(brush.color, brush.size, brush.opacity), *brush.inks.values()):
            one_color(ink.color)
            numbers += [ink.size, 1000 * ink.opacity]
        if not (all(0 <= number <= 1000 for number in numbers) and brush.pressure_curve and brush.pen in PENS):
            raise ValueError("a setting is out of range")
        return brush

    @property
    def rgba(self) -> Rgba:
        return *one_color(self.color)[:3], self.opacity

    def take(self, pen: str) -> None:
        """Put down the pen in hand, and take one of PENS as it was left."""
        self.inks[self.pen] = Ink(self.color, self.size, self.opacity)
        self.pen, (self.color, self.size, self.opacity) = pen, self.inks[pen]
