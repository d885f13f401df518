"""Fills. Their samples are closed rings, with gaps between."""

from typing import Any, NamedTuple

from inkplane.inputs.arguments import choice
from inkplane.items.style import Blending, Style, style_of


class Fill(NamedTuple):
    """As in `Picture.polygon`."""

    rule: str = "nonzero"
    blend: str = "normal"

    @classmethod
    def parse(cls, rule: Any = "nonzero", blend: Any = "normal") -> "Fill":
        style_of({"blend": blend}, Blending)
        return cls(choice(rule, "rule", ("nonzero", "evenodd")), blend)

    def posed(self, turn: complex, shift: complex) -> "Fill":
        return self

    def assets(self) -> tuple[str, ...]:
        return ()

    def style(self) -> Style:
        return style_of({"blend": self.blend}, Blending)._replace(evenodd=self.rule == "evenodd")
