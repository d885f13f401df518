"""The layers, top first."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QListWidgetItem

from inkplane.app.board import Board
from inkplane.app.panels.look import Panel, add_button, slider
from inkplane.document.document import history_of
from inkplane.document.model.layout import MAX_NAME


class LayersPanel(Panel):
    """The list of the document's layers, with the controls that change them."""

    will_edit, edited = Signal(), Signal()

    def __init__(self) -> None:
        super().__init__(upright=True)
        self.board: Board | None = None
        self.list = QListWidget()
        self.list.setToolTip("The dot shows or hides a layer. Double-click to rename")
        self.list.setFixedSize(190, 170)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.currentRowChanged.connect(self._choose)
        self.list.itemChanged.connect(self._item_changed)
        self._opacity = slider("The layer's opacity", 0, 100, self._set_opacity)
        self._opacity.sliderPressed.connect(self._begin_drag)
        self._dragged_from: int | None = None
        buttons = QHBoxLayout()
        add_button(buttons, "plus", "Add a layer", self.add)
        add_button(buttons, "arrow-up", "Raise the layer", lambda: self.shift(1))
        add_button(buttons, "arrow-down", "Lower the layer", lambda: self.shift(-1))
        add_button(buttons, "trash-can-outline", "Delete the layer", self.remove)
        self.box.addWidget(self.list)
        self.box.addWidget(self._opacity)
        self.box.addLayout(buttons)

    def follow(self) -> None:
        if not self.board:
            return
        active, layers = self.board.layer, self.board.document.layers[::-1]
        self.list.blockSignals(True)
        while self.list.count() > len(layers):
            self.list.takeItem(0)
        for row, layer in enumerate(layers):
            item = self.list.item(row) or QListWidgetItem(self.list)
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            item.setText(layer.name)
            item.setCheckState(Qt.CheckState.Checked if layer.visible else Qt.CheckState.Unchecked)
        if active is not None:
            self.list.setCurrentRow(layers.index(active))
            self._opacity.setValue(round(100 * active.opacity))
        self.list.blockSignals(False)

    def add(self) -> None:
        """Add a layer just above the one in use, and use it."""
        if board := self.board:
            above = 0 if board.layer is None else board.document.layers.index(board.layer) + 1
            with board.document.edit():
                board.layer = new = board.document.add_layer()
                board.document.move_layer(new, above)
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
            layer, visible = (
                self.board.document.layers[-1 - self.list.row(item)],
                item.checkState() == Qt.CheckState.Checked,
            )
            if layer.visible != visible:
                self.will_edit.emit()
                layer.visible = visible
                self.board.select([])
            elif layer.name != item.text():
                layer.name = item.text()[:MAX_NAME]
            self.edited.emit()

    def _begin_drag(self) -> None:
        self._dragged_from = history_of(self.board.document).head if self.board else None

    def _set_opacity(self, percent: int) -> None:
        """One drag is one undo step: each move replaces the one before."""
        if board := self.board:
            if self._opacity.isSliderDown() and history_of(board.document).head - 1 == self._dragged_from:
                board.document.undo()
            board.ensure_layer().opacity = percent / 100
            self.edited.emit()
