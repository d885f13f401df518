"""What a reader of foreign files hands over."""

from collections import Counter
from dataclasses import dataclass, field

from inkplane.document.model.assets import Assets
from inkplane.document.model.items import Items
from inkplane.document.model.layout import Page
from inkplane.inputs.color import Color


@dataclass
class ForeignLayer:
    """A layer of another program's drawing, with its items bottom first."""

    name: str
    items: list[Items] = field(default_factory=list)  # bottom first
    visible: bool = True
    opacity: float = 1
    blur: float = 0


@dataclass
class ForeignDrawing:
    """What a reader made of another program's file, and what it had to leave out."""

    background: Color = "white"
    layers: list[ForeignLayer] = field(default_factory=list)
    pages: list[Page] = field(default_factory=list)
    assets: Assets = field(default_factory=Assets)
    left_out: Counter[str] = field(default_factory=Counter)  # by the thing's name, in the singular
    remarks: list[str] = field(default_factory=list)  # whatever else the reader must be told
    damage: str | None = None  # why reading stopped early, to follow "the file ..."


def counted(count: int, thing: str) -> str:
    """Give a count in words, such as "1 stroke" or "2 strokes"."""
    return f"{count} {thing}{'' if count == 1 else 's'}"
