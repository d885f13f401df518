"""The layers, top first."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QComboBox, QFormLayout, QHBoxLayout, QListWidget, QListWidgetItem

from inkplane.app.board import Board
from inkplane.app.panels.icons import icon
from inkplane.app.panels.look import Panel, add_button, slider
from inkplane.app.tools import stacking
from inkplane.document.document import history_of
from inkplane.document.model.layout import MAX_NAME
from inkplane.items.effects import BLENDS

_EYE, _MOST_BLUR = 16, 40  # pixels
_PRESSES = QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick


class LayersPanel(Panel):
    """The list of the document's layers, with the controls that change them."""

    will_edit, edited, refused = Signal(), Signal(), Signal(str)

    def __init__(self) -> None:
        super().__init__(upright=True)
        self.board: Board | None = None
        self.list = QListWidget()
        self.list.setToolTip("The eye shows or hides a layer. Double-click to rename")
        self.setFixedWidth(244)
        self.list.setMaximumHeight(170)
        self.list.viewport().installEventFilter(self)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.currentRowChanged.connect(self._choose)
        self.list.itemChanged.connect(self._item_changed)
        self._opacity = slider("The layer's opacity", 0, 100, lambda percent: self._drag("opacity", percent / 100))
        self._blur = slider("The layer's blur", 0, _MOST_BLUR, self._set_blur)
        self._blend = QComboBox()
        self._blend.addItems([name.replace("-", " ").capitalize() for name in BLENDS])
        self._blend.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._blend.activated.connect(lambda index: self._drag("blend", BLENDS[index] if index else None))
        form = QFormLayout()
        for name, control in (("Opacity", self._opacity), ("Blur", self._blur), ("Blend", self._blend)):
            form.addRow(name, control)
        for control in (self._opacity, self._blur):
            control.sliderPressed.connect(self._begin_drag)
        self._dragged_from: int | None = None
        buttons = QHBoxLayout()
        buttons.setSpacing(0)
        add_button(buttons, "plus", "Add a layer", self.add)
        add_button(buttons, "arrow-up", "Raise the layer", lambda: self.shift(1))
        add_button(buttons, "arrow-down", "Lower the layer", lambda: self.shift(-1))
        add_button(buttons, "trash-can-outline", "Delete the layer", self.remove)
        add_button(buttons, "content-copy", "Duplicate the layer", lambda: self._change(stacking.duplicate_layer))
        add_button(
            buttons, "arrow-collapse-down", "Merge it into the one below", lambda: self._change(stacking.merge_down)
        )
        self._lock = add_button(buttons, "lock-outline", "Lock the layer", lambda: self.flip("locked"))
        self._lock.setCheckable(True)
        self.box.addWidget(self.list)
        self.box.addLayout(form)
        self.box.addLayout(buttons)

    def follow(self) -> None:
        if not self.board:
            return
        ink, ratio = self.palette().text().color().name(), self.devicePixelRatioF()
        active, layers = self.board.layer, self.board.document.layers[::-1]
        self.list.blockSignals(True)
        while self.list.count() > len(layers):
            self.list.takeItem(0)
        for row, layer in enumerate(layers):
            item = self.list.item(row) or QListWidgetItem(self.list)
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            item.setText(layer.name)
            item.setIcon(
                icon(
                    "eye-off-outline" if not layer.visible else "eye-lock-outline" if layer.locked else "eye-outline",
                    ink,
                    _EYE,
                    ratio,
                )
            )
        if active is not None:
            self.list.setCurrentRow(layers.index(active))
            self._opacity.setValue(round(100 * active.opacity))
            self._blur.setValue(round(min(active.blur * self.board.view.zoom, _MOST_BLUR)))
            self._blend.setCurrentIndex(BLENDS.index(active.blend or "normal"))
            self._lock.setChecked(active.locked)
        self.list.blockSignals(False)

    def add(self) -> None:
        """Add a layer just above the one in use, and use it."""
        self._change(stacking.add_layer)

    def flip(self, field: str, row: int | None = None) -> None:
        """Turn "visible" or "locked" on or off, for the layer in a row of the list, or else for the one in use."""

        def flip(board: Board) -> None:
            layer = board.ensure_layer() if row is None else board.document.layers[-1 - row]
            setattr(layer, field, not getattr(layer, field))
            board.select([])

        self._change(flip)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not (isinstance(event, QMouseEvent) and event.type() in _PRESSES and event.position().x() < _EYE + 12):
            return False
        if (row := self.list.indexAt(event.position().toPoint()).row()) >= 0:
            self.flip("visible", row)
        return True

    def _change(self, action: Callable[[Board], object]) -> None:
        self.will_edit.emit()
        if self.board:
            if isinstance(reason := action(self.board), str) and reason:
                self.refused.emit(reason)
            self.edited.emit()

    def shift(self, by: int) -> None:
        if board := self.board:
            layer = board.ensure_layer()
            if 0 <= (index := board.document.layers.index(layer) + by) < len(board.document.layers):
                board.document.move_layer(layer, index)
                self.edited.emit()

    def remove(self) -> None:
        self.will_edit.emit()
        if board := self.board:
            with board.document.edit():
                board.select([])
                board.document.remove_layer(board.ensure_layer())
                board.ensure_layer()  # a new one, if that was the last
            self.edited.emit()

    def _choose(self, row: int) -> None:
        if self.board and row >= 0:
            self.board.layer = self.board.document.layers[-1 - row]
            self.edited.emit()

    def _item_changed(self, item: QListWidgetItem) -> None:
        if self.board:
            layer = self.board.document.layers[-1 - self.list.row(item)]
            if layer.name != item.text():
                layer.name = item.text()[:MAX_NAME]
            self.edited.emit()

    def _begin_drag(self) -> None:
        self._dragged_from = history_of(self.board.document).head if self.board else None

    def _set_blur(self, pixels: int) -> None:
        self._drag("blur", pixels * self.board.pixel if self.board else 0)

    def _drag(self, field: str, value: object) -> None:
        """One drag is one undo step: each move replaces the one before."""
        if board := self.board:
            is_dragged = self._opacity.isSliderDown() or self._blur.isSliderDown()
            if is_dragged and history_of(board.document).head - 1 == self._dragged_from:
                board.document.undo()
            setattr(board.ensure_layer(), field, value)
            self.edited.emit()
