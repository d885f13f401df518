"""The interface's colors, and its kinds of control: floating panels, notices, icon buttons and sliders."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QBoxLayout, QFrame, QLabel, QLineEdit, QSlider, QToolButton, QWidget

from inkplane.app.panels.icons import icon

ACCENT = QColor("#4c97ff")
_DARK = {"panel": "#262b35", "text": "#dfe3ea", "line": "#3a414e", "hover": "#353c49", "chosen": "#2f4f80"}
_LIGHT = {"panel": "#ffffff", "text": "#2a2f38", "line": "#d5d9e0", "hover": "#eef0f4", "chosen": "#d3e4ff"}
_STYLE = """
QFrame#panel {{ background: {panel}; border: 1px solid {line}; border-radius: 10px; }}
QFrame#panel[docked="true"] {{ border-radius: 0; }}
QScrollBar {{ background: transparent; width: 9px; height: 9px; }}
QScrollBar::handle {{ background: #808b93a1; border-radius: 4px; min-height: 24px; min-width: 9px; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QFrame#panel[alarm="true"] {{ background: #b3261e; }}
QFrame#panel[alarm="true"] QLabel {{ color: white; }}
QToolButton {{ border: none; border-radius: 7px; padding: 6px; }}
QToolButton:hover {{ background: {hover}; }}
QToolButton:checked, QListWidget::item:selected {{ background: {chosen}; color: {text}; }}
QToolButton[popupMode="2"]::menu-indicator {{ image: none; }}
QFileDialog QToolButton {{ background: #c9ced6; padding: 3px; }}
QListWidget, QTreeWidget, QTextBrowser {{ border: none; background: transparent; outline: none; }}
QListWidget::item {{ padding: 5px; border-radius: 6px; }}
QTreeWidget::item {{ padding: 3px; }}
"""


def apply_theme(window: QWidget, dark: bool) -> None:
    """Give the window, and the icons of its buttons, the dark or the light colors."""
    colors = _DARK if dark else _LIGHT
    palette = QPalette(QColor(colors["panel"]))
    for role in (QPalette.ColorRole.WindowText, QPalette.ColorRole.Text, QPalette.ColorRole.ButtonText):
        palette.setColor(role, QColor(colors["text"]))
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#8b93a1"))
    palette.setColor(QPalette.ColorRole.PlaceholderText, QColor("#8b93a1"))
    palette.setColor(QPalette.ColorRole.Base, QColor(colors["hover"]))
    palette.setColor(QPalette.ColorRole.Highlight, ACCENT)
    QApplication.setPalette(palette)
    window.setStyleSheet(_STYLE.format(**colors))
    show_glyphs(window)


def show_glyphs(parent: QWidget) -> None:
    """Give all the buttons in a widget their icons, in the theme's color."""
    for each in parent.findChildren(QToolButton):
        if name := each.property("glyph"):
            set_glyph(each, name)


def set_glyph(button: QToolButton, name: str) -> None:
    """Show the Material Design icon of this name on a button, in the theme's color."""
    finest = max(screen.devicePixelRatio() for screen in QApplication.screens())
    button.setProperty("glyph", name)
    button.setIcon(icon(name, QApplication.palette().text().color().name(), button.iconSize().width(), finest))


class Panel(QFrame):
    """A frame of controls that floats over the canvas."""

    def __init__(self, upright: bool = False) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.box = QBoxLayout(QBoxLayout.Direction.TopToBottom if upright else QBoxLayout.Direction.LeftToRight, self)
        self.box.setContentsMargins(6, 6, 6, 6)
        self.box.setSpacing(3)


class Notice(Panel):
    """A passing message. The pen writes straight through it, so it holds no buttons."""

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.label = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True, margin=4)
        self.box.addWidget(self.label)
        self.hide()

    def say(self, text: str) -> None:
        """Show this text, or hide the notice if it is empty."""
        self.label.setText(text)
        self.label.setFixedWidth(min(self.label.fontMetrics().horizontalAdvance(text) + 16, 560))
        self.setVisible(bool(text))


def slider(tip: str, low: int, high: int, moved: Callable[[int], object]) -> QSlider:
    """Give a horizontal slider that calls `moved` with its new position when the user moves it."""
    control = QSlider(Qt.Orientation.Horizontal)
    control.setRange(low, high)
    control.setToolTip(tip)
    control.setAccessibleName(tip)
    control.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    control.setMinimumWidth(70)
    control.actionTriggered.connect(lambda _: moved(control.sliderPosition()))  # the user's doing, not `setValue`'s
    return control


def add_button(layout: QBoxLayout, glyph: str, tip: str, action: Callable[[], object] | None = None) -> QToolButton:
    """Append a button that calls `action`, and give it. `glyph` is a Material Design icon's name."""
    button = QToolButton()
    button.setProperty("glyph", glyph)
    button.setToolTip(tip)
    button.setAccessibleName(tip)
    button.setIconSize(QSize(20, 20))
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    if action:
        button.pressed.connect(_end_typing)
        button.clicked.connect(lambda: action())
    layout.addWidget(button)
    return button


def _end_typing() -> None:
    """Buttons take no focus, so a name being typed would never learn that it is finished."""
    if isinstance(typing := QApplication.focusWidget(), QLineEdit):
        typing.clearFocus()
