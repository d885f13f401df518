"""The tools and their keys, which are Milton's where it has one. Tools of one family share a button."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QButtonGroup, QMenu, QToolButton

from inkplane.app.panels.look import Panel, add_button, set_glyph
from inkplane.app.reading.reader import Read
from inkplane.app.tools import cropping, figures, filling, lasso, navigation, pens
from inkplane.app.tools import gestures as tools


class ToolEntry(NamedTuple):
    name: str
    key: str
    glyph: str
    tool: tools.Tool
    pen: str = "pen"  # whose color and size it uses


FIGURES = [
    ToolEntry("Line", "L", "vector-line", figures.Line),
    ToolEntry("Arrow", "A", "arrow-top-right", figures.Arrow),
    ToolEntry("Rectangle", "R", "rectangle-outline", figures.Rectangle),
    ToolEntry("Ellipse", "O", "ellipse-outline", figures.Ellipse),
    ToolEntry("Grid", "G", "grid", figures.Grid),
]
_FAMILIES = [
    [ToolEntry("Pen", "B", "pencil", pens.Freehand)],
    [ToolEntry("Highlighter", "N", "marker", pens.Highlighter, "highlighter")],
    [
        ToolEntry("Soft brush", "V", "brush", pens.SoftBrush, "soft brush"),
        ToolEntry("Bucket", "Q", "format-color-fill", filling.Bucket),
        ToolEntry("Fill by lasso", "Shift+Q", "vector-polygon", filling.LassoFill),
    ],
    [
        ToolEntry("Eraser", "E", "eraser", pens.Eraser),
        ToolEntry("Eraser of whole strokes", "Shift+E", "eraser-variant", tools.StrokeEraser),
    ],
    FIGURES,
    [ToolEntry("Text", "X", "format-text", tools.Type)],
    [
        ToolEntry("Lasso", "S", "lasso", lasso.lasso_or_move),
        ToolEntry("Insert space", "J", "arrow-expand-vertical", lasso.InsertSpace),
        ToolEntry("Crop a picture", "Shift+C", "crop", cropping.Crop),
        ToolEntry("Words, links and comments of a PDF", "U", "cursor-text", Read),
    ],
    [ToolEntry("Laser", "P", "laser-pointer", tools.Laser)],
    [
        ToolEntry("Hand", "H", "hand-back-right-outline", navigation.Pan),
        ToolEntry("Zoom by dragging", "Z", "magnify", navigation.Zoom),
        ToolEntry("Turn by dragging", "T", "rotate-right", navigation.Turn),
    ],
]
TOOLS = {entry.tool: entry for family in _FAMILIES for entry in family}
TOOLS[tools.Eyedropper] = ToolEntry("Eyedropper", "I", "eyedropper", tools.Eyedropper)


class Toolbox(Panel):
    """A second click on a button lists its family."""

    chosen = Signal(object)

    def __init__(self, eyedropper: QToolButton, figure_options: list[QAction]) -> None:
        super().__init__(upright=True)
        self.box.setSpacing(1)
        self._buttons: dict[tools.Tool, QToolButton] = {tools.Eyedropper: eyedropper}
        self._shown: dict[QToolButton, tools.Tool] = {eyedropper: tools.Eyedropper}
        self._in_hand: tools.Tool | None = None
        for family in _FAMILIES:
            button = add_button(self.box, family[0].glyph, "")
            self._buttons |= dict.fromkeys([entry.tool for entry in family], button)
            self._put_on_top(family[0])
            if len(family) > 1:
                button.setMenu(menu := QMenu(button))
                for entry in family:
                    menu.addAction(f"{entry.name}\t{entry.key}", partial(self.chosen.emit, entry.tool))
                menu.addSeparator()
                menu.addActions(figure_options if family is FIGURES else [])
        group = QButtonGroup(self)
        for button in self._shown:
            button.setCheckable(True)
            button.clicked.connect(lambda _=False, button=button: self._click(button))
            group.addButton(button)

    def follow(self, tool: tools.Tool) -> None:
        self._in_hand = tool
        self._put_on_top(TOOLS[tool])
        set_glyph(self._buttons[tool], TOOLS[tool].glyph)
        self._buttons[tool].setChecked(True)

    def _put_on_top(self, entry: ToolEntry) -> None:
        button = self._buttons[entry.tool]
        self._shown[button] = entry.tool
        button.setToolTip(f"{entry.name} ({entry.key})")
        button.setAccessibleName(entry.name)

    def _click(self, button: QToolButton) -> None:
        if self._shown[button] is self._in_hand and button.menu():
            button.menu().popup(button.mapToGlobal(button.rect().topRight()))
        else:
            self.chosen.emit(self._shown[button])
