"""Asking what to export, and doing it in the background."""

import copy
import threading
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QLabel,
    QProgressBar,
    QWidget,
)

from inkplane.app.board import Board
from inkplane.app.look import Panel, add_button
from inkplane.canvas.document import Document
from inkplane.formats.export import export
from inkplane.picture.arguments import Bounds
from inkplane.picture.view import box_under


class ExportDialog(QDialog):
    """The size is asked for as a width, which means the same at any zoom."""

    def __init__(self, parent: QWidget, board: Board) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        margin = 16 / board.view.zoom
        self._regions = {"What is on screen": box_under(board.view, (0, 0, *board.size), board.size)}
        if bounds := board.document.bounds:
            self._regions = {
                "Everything": _padded(bounds, 0.03 * (bounds[2] - bounds[0] + bounds[3] - bounds[1]) or 1)
            } | self._regions
        if board.selection_box:
            self._regions = {"Around the selection": _padded(board.selection_box, margin)} | self._regions
        self._which, self._height, self.transparent = QComboBox(), QLabel(), QCheckBox("Transparent background")
        self._which.addItems(list(self._regions))
        self._width = QDoubleSpinBox(decimals=0, minimum=1, maximum=2**20, value=2400, suffix=" px", singleStep=200)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        for label, control in (
            ("Region", self._which),
            ("Width", self._width),
            ("Height", self._height),
            ("", self.transparent),
        ):
            form.addRow(label, control)
        form.addRow(buttons)
        self._which.currentIndexChanged.connect(self._describe)
        self._width.valueChanged.connect(self._describe)
        self._describe()

    @property
    def region(self) -> Bounds:
        return self._regions[self._which.currentText()]

    @property
    def scale(self) -> float:
        return self._width.value() / (self.region[2] - self.region[0])

    def _describe(self) -> None:
        self._height.setText(f"{(self.region[3] - self.region[1]) * self.scale:,.0f} px, at scale {self.scale:.3g}")


def _padded(box: Bounds, margin: float) -> Bounds:
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin


class _Cancelled(Exception):
    pass


class ExportPanel(Panel):
    """Shown while an export runs. It works on a copy, so drawing goes on."""

    ended = Signal(str)
    _advanced = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._cancel = threading.Event()
        self._thread: threading.Thread | None = None
        bar = QProgressBar(format="Exporting: %p%")
        self.box.addWidget(bar)
        add_button(self.box, "close", "Cancel the export", self._cancel.set)
        self._advanced.connect(bar.setValue)
        self.ended.connect(self.hide)
        self.hide()

    @property
    def busy(self) -> bool:
        return bool(self._thread and self._thread.is_alive())

    def start(self, document: Document, path: Path, region: Bounds, scale: float, transparent: bool) -> None:
        self._cancel.clear()
        self._advanced.emit(0)
        self.show()
        self._thread = threading.Thread(target=self._run, args=(copy.copy(document), path, region, scale, transparent))
        self._thread.start()

    def cancel_and_wait(self) -> None:
        self._cancel.set()
        if self._thread:
            self._thread.join()

    def _run(self, document: Document, path: Path, region: Bounds, scale: float, transparent: bool) -> None:
        def progress(share: float) -> None:
            if self._cancel.is_set():
                raise _Cancelled
            self._advanced.emit(round(100 * share))

        try:
            export(
                document,
                path,
                region=region,
                scale=scale,
                background="transparent" if transparent else None,
                progress=progress,
            )
            self.ended.emit(f"Exported {path.name}.")
        except _Cancelled:
            self.ended.emit("The export was cancelled.")
        except Exception as error:  # nobody else would see it
            self.ended.emit(f"The export failed: {error}")
