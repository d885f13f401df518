"""The tools, the menu and the keys, which are Milton's where it has one."""

import html
from collections.abc import Callable
from typing import NamedTuple

from inkplane.app import navigation, tools


class ToolEntry(NamedTuple):
    name: str
    key: str
    glyph: str
    tool: tools.Tool


class Command(NamedTuple):
    """`keys` are separated by spaces. With no `group`, it is left out of the menu."""

    group: str
    name: str
    keys: str
    run: Callable[[], object]


TOOLS = [
    ToolEntry("Brush", "B", "brush", tools.Freehand),
    ToolEntry("Eraser", "E", "eraser", tools.Eraser),
    ToolEntry("Line", "L", "vector-line", tools.Figure),
    ToolEntry("Rectangle", "R", "rectangle-outline", tools.Rectangle),
    ToolEntry("Ellipse", "O", "ellipse-outline", tools.Ellipse),
    ToolEntry("Grid", "G", "grid", tools.Grid),
    ToolEntry("Lasso", "S", "lasso", tools.lasso_or_move),
    ToolEntry("Eyedropper", "I", "eyedropper", tools.Eyedropper),
    ToolEntry("Hand", "H", "hand-back-right-outline", navigation.Pan),
    ToolEntry("Zoom by dragging", "Z", "magnify", navigation.Zoom),
    ToolEntry("Turn by dragging", "T", "rotate-right", navigation.Turn),
]
_OTHER_INPUT = [
    ("Space + drag, middle or right drag", "Pan"),
    ("Wheel, pinch, Ctrl + drag", "Zoom"),
    ("Alt + drag, Alt + wheel", "Turn"),
    ("Hold `", "Zoom out for a look"),
    ("Shift + move sideways", "Brush size"),
    ("Shift + drag", "Square, circle, even angle"),
    ("1 to 9, 0", "Opacity"),
    ("Arrows", "Pan"),
    ("The pen's other end", "Erase"),
]


def help_page(commands: list[Command]) -> str:
    rows = [(entry.key, entry.name) for entry in TOOLS] + _OTHER_INPUT
    rows += [(command.keys.split()[0], command.name) for command in commands if command.name and command.keys]
    cells = [f"<td><b>{html.escape(keys)}</b></td><td>{html.escape(name)}</td>" for keys, name in rows]
    half = (len(cells) + 1) // 2
    lines = [
        f"<tr>{cells[row]}<td width=24></td>{''.join(cells[half + row : half + row + 1])}</tr>" for row in range(half)
    ]
    return f"<table cellpadding=3>{''.join(lines)}</table>"
