"""A formula becomes a copy of its outline: one item, and one more for each color that it names."""

from typing import TYPE_CHECKING, Any

from inkplane.inputs.arguments import choice, finite, number
from inkplane.items.style import Style
from inkplane.paths.path import path_of
from inkplane.picture.rows.copies import Copies
from inkplane.picture.rows.fills import outline_of
from inkplane.picture.rows.paint import paint_of
from inkplane.picture.rows.texts import ALIGNS, VALIGNS
from inkplane.text.formulas import formula_of

if TYPE_CHECKING:
    from inkplane.picture.builder import Builder


def add_formula(builder: "Builder", tex: Any, position: Any, looks: tuple[Any, ...], style: Style) -> None:
    """Check the arguments, set the formula and add it. `looks` is (size, color, align, valign, angle)."""
    if not isinstance(tex, str):
        raise TypeError(f"tex must be a str, not {type(tex).__name__}")
    size, color, align, valign, angle = looks
    place, size, angle = finite(position, "position", 2), number(size, "size"), number(angle, "angle")
    if not 0 <= size < 1e200:
        raise ValueError("size must be from 0 to 1e200")
    across, down = ALIGNS[choice(align, "align", ALIGNS)], VALIGNS[choice(valign, "valign", VALIGNS)]
    paint_of(color, 1)
    parts, (_, top, right, bottom) = formula_of(tex)
    shift = across * right, 0 if down is None else top + down * (bottom - top), 0
    for own, rows in parts:
        outline = outline_of(path_of(rows - shift), "tex")
        builder.copies(Copies(*outline, [place], size, angle, own or color, None, 1), style._replace(is_formula=True))
