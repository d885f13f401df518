"""The brush's color, size and opacity, and its finer settings."""

import math
from functools import partial
from itertools import zip_longest

from PySide6.QtCore import Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QFormLayout, QHBoxLayout, QLabel, QMenu, QSpinBox, QToolButton, QWidget, QWidgetAction

from inkplane.app.panels.color_wheel import pop_up_wheel
from inkplane.app.panels.look import Panel, add_button, slider
from inkplane.app.tools.brush import LARGEST_BRUSH, SWATCHES, Brush

_MOST_SAVED = 8  # colors
_SIZE_STEPS = 12  # of the slider, to double the size


class BrushPanel(Panel):
    """The controls for the brush: its color, size, opacity and finer settings."""

    changed = Signal()
    color_chosen = Signal()
    size_chosen = Signal()  # the slider has been let go

    def __init__(self, brush: Brush) -> None:
        super().__init__()
        self._brush, self.size_name = brush, "size"
        self._swatches = {
            color: add_button(self.box, "", f"{name} (Ctrl+{number})", partial(self.choose, color))
            for number, (name, color) in enumerate(SWATCHES.items(), 1)
        }
        self._custom = add_button(self.box, "palette-outline", "Any color (W)", self.show_wheel)
        self.eyedropper = add_button(self.box, "eyedropper", "Eyedropper (I)")
        largest = round(_SIZE_STEPS * math.log2(LARGEST_BRUSH))
        self._size = slider(
            "Size ([ and ])", 0, largest, lambda step: self.set(self.size_name, 2 ** (step / _SIZE_STEPS))
        )
        self._size.sliderReleased.connect(self.size_chosen)
        self._opacity = slider("Opacity (1 to 0)", 5, 100, lambda percent: self.set("opacity", percent / 100))
        self._labels = QLabel(), QLabel()
        for control, label in zip((self._size, self._opacity), self._labels, strict=True):
            label.setFixedWidth(label.fontMetrics().horizontalAdvance("300 px "))
            self.box.addSpacing(8)
            self.box.addWidget(control)
            self.box.addWidget(label)
        more = add_button(self.box, "tune-variant", "Smoothing, pressure, hardness, grid and saved colors")
        more.setMenu(self._settings_menu())
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._shown_color = ""

    def set(self, name: str, value: object) -> None:
        setattr(self._brush, name, value)
        self.changed.emit()

    def show_sliders(self, shown: bool) -> None:
        """Show or hide the sliders, which do not fit beside the sidebar of a small window."""
        for control in (self._size, self._opacity, *self._labels):
            control.setVisible(shown)

    def choose(self, color: str) -> None:
        self.set("color", color)
        self.color_chosen.emit()

    def resize_brush(self, factor: float) -> None:
        self.set(self.size_name, min(max(getattr(self._brush, self.size_name) * factor, 1), LARGEST_BRUSH))

    def follow(self) -> None:
        brush, size = self._brush, max(getattr(self._brush, self.size_name), 1)
        self._size.setValue(round(_SIZE_STEPS * math.log2(size)))
        self._opacity.setValue(round(100 * brush.opacity))
        self._labels[0].setText(f"{size:.0f} px")
        self._labels[1].setText(f"{brush.opacity:.0%}")
        if brush.color != self._shown_color:
            self._shown_color = brush.color
            for color, button in self._swatches.items():
                ring = "3px solid palette(text)" if color == brush.color else "1px solid #80888888"
                button.setFixedSize(26, 26)
                button.setStyleSheet(
                    f"QToolButton {{ background: {color}; border: {ring}; border-radius: 11px; margin: 2px; }}"
                )
            own = "transparent" if brush.color in self._swatches else QColor(brush.color).name()
            self._custom.setStyleSheet(f"QToolButton {{ border: 3px solid {own}; padding: 3px; }}")

    def choose_next(self) -> None:
        colors = list(self._swatches)
        self.choose(colors[(colors.index(self._brush.color) + 1) % len(colors) if self._brush.color in colors else 0])

    def show_wheel(self) -> None:
        pop_up_wheel(self, self._custom.mapToGlobal(self._custom.rect().bottomLeft()), self._brush.color, self.choose)

    def save_color(self) -> None:
        """Keep the brush's color at hand, in place of the oldest if there are too many."""
        colors = [each for each in self._brush.saved_colors.split() if each != self._brush.color]
        self.set("saved_colors", " ".join([*colors, self._brush.color][-_MOST_SAVED:]))
        self._show_saved()

    def _choose_saved(self, at: int) -> None:
        self.choose(self._brush.saved_colors.split()[at])

    def _show_saved(self) -> None:
        for button, color in zip_longest(self._saved, self._brush.saved_colors.split()[:_MOST_SAVED]):
            button.setVisible(bool(color))
            if color:
                button.setFixedSize(24, 24)
                button.setAccessibleName(color)
                button.setStyleSheet(f"QToolButton {{ background: {QColor(color).name()}; border-radius: 12px; }}")

    def _settings_menu(self) -> QMenu:
        brush, menu, sheet = self._brush, QMenu(self), QWidget()
        form = QFormLayout(sheet)
        smoothing = slider(
            "Pixels of travel to average over", 0, 100, lambda tenths: self.set("smoothing", tenths / 10)
        )
        smoothing.setValue(round(10 * brush.smoothing))
        firmness = slider("From soft to firm", -20, 20, lambda step: self.set("pressure_curve", 2 ** (step / 10)))
        firmness.setValue(round(10 * math.log2(max(brush.pressure_curve, 0.25))))
        form.addRow("Smoothing", smoothing)
        form.addRow("Pen firmness", firmness)
        hardness = slider("Of the soft brush's edge", 0, 100, lambda percent: self.set("hardness", percent / 100))
        hardness.setValue(round(100 * brush.hardness))
        form.addRow("Hardness", hardness)
        form.addRow("Saved colors", saved := QHBoxLayout())
        self._saved = [add_button(saved, "", "", partial(self._choose_saved, at)) for at in range(_MOST_SAVED)]
        add_button(saved, "plus", "Save the present color", self.save_color)
        saved.addStretch()
        self._show_saved()
        for name in ("grid_columns", "grid_rows"):
            count = QSpinBox(minimum=1, maximum=100, value=getattr(brush, name))
            count.valueChanged.connect(lambda value, name=name: self.set(name, value))
            form.addRow(name.replace("_", " ").capitalize(), count)
        holder = QWidgetAction(menu)
        holder.setDefaultWidget(sheet)
        menu.addAction(holder)
        return menu
