"""Asking what to export: first the format, and then only what that needs."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QGridLayout,
    QLabel,
    QLineEdit,
    QListWidget,
    QWidget,
)

from inkplane.app.board import Board
from inkplane.document.document import history_of
from inkplane.document.erasure import showing_bounds
from inkplane.document.model.ruling import is_light
from inkplane.formats.handouts import fitting_scale
from inkplane.inputs.arguments import Bounds


class Format(NamedTuple):
    suffix: str
    asks: tuple[str, ...] = ()
    pages: str | None = None


_PICTURE = "region", "width", "height", "for_print"
VIDEO = "Video"
FORMATS = {
    "PDF, page by page": Format(".pdf", ("range", "for_print"), "all"),
    "PDF on A4": Format(".pdf", ("for_print",), "a4"),
    "PDF on Letter": Format(".pdf", ("for_print",), "letter"),
    "PDF as one sheet": Format(".pdf", ("region", "for_print")),
    "PNG": Format(".png", (*_PICTURE, "transparent")),
    "JPEG": Format(".jpg", _PICTURE),
    "SVG": Format(".svg", (*_PICTURE, "transparent")),
    "Xournal++": Format(".xopp", ("for_print",)),
    VIDEO: Format(".mp4", ("start", "speed", "history")),
    "Animated GIF": Format(".gif", ("start", "speed", "history")),
    "A copy of what shows": Format(".inkplane"),
}
_SHEET_WIDTH = 1123  # A4's longer side, for one sheet at any zoom


class ExportDialog(QDialog):
    """A picture's size is asked for as a width, which means the same at any zoom."""

    def __init__(
        self, parent: QWidget, board: Board, first: str | None = None, speed: float = 1, start: float = 0
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self._board, self._regions = board, _regions_of(board)
        names = [name for name, format in FORMATS.items() if format.pages != "all" or board.document.pages]
        self.formats, self._which, self._height = QListWidget(), QComboBox(), QLabel()
        self.formats.addItems(names)
        self.formats.setCurrentRow(names.index(first or ("PNG" if board.selection_box else names[0])))
        self._which.addItems(list(self._regions))
        self._width = QDoubleSpinBox(decimals=0, minimum=1, maximum=2**20, value=2400, suffix=" px", singleStep=200)
        self._speed = QDoubleSpinBox(decimals=1, minimum=0.1, maximum=1000, value=speed, suffix=" times as fast")
        self.transparent, self.for_print = QCheckBox("Transparent background"), QCheckBox("Dark on white, for print")
        self.history = QCheckBox("With what was erased, deleted or hidden")
        self._start = QDoubleSpinBox(decimals=1, maximum=1e6, value=start, suffix=" seconds in")
        self._start.setToolTip("What came before is there already. Pause the timeline to choose the moment")
        self.range, self.note = QLineEdit(placeholderText="All, or such as 3-5, 9"), QLabel(wordWrap=True)
        self._rows: dict[str, tuple[str, QWidget]] = {
            "range": ("Pages", self.range),
            "start": ("Start", self._start),
            "region": ("Region", self._which),
            "width": ("Width", self._width),
            "height": ("Height", self._height),
            "speed": ("Speed", self._speed),
            "transparent": ("", self.transparent),
            "for_print": ("", self.for_print),
            "history": ("", self.history),
        }
        self._form, grid = QFormLayout(), QGridLayout(self)
        for label, control in self._rows.values():
            self._form.addRow(label, control)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self._form.addRow(self.note)
        self._ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.formats.setFixedWidth(200)
        grid.addWidget(self.formats, 0, 0, 2, 1)
        grid.addLayout(self._form, 0, 1)
        grid.addWidget(buttons, 1, 1)
        self.resize(560, self.formats.sizeHintForRow(0) * len(names) + 40)
        self.formats.currentRowChanged.connect(self._ask)
        self._which.currentIndexChanged.connect(self._describe)
        for changed in (self._width.valueChanged, self.range.textChanged, self.history.toggled):
            changed.connect(self._describe)
        self._ask()

    @property
    def format(self) -> Format:
        return FORMATS[self.formats.currentItem().text()]

    def options(self) -> dict[str, Any]:
        """Give the keywords of `ip.export`."""
        (_, asks, pages), options = self.format, dict[str, Any]()
        if pages:
            scale = 1 if pages == "all" else fitting_scale(history_of(self._board.document), pages)
            options |= {"pages": (self._indices() if "range" in asks else None) or pages, "scale": scale}
        if "region" in asks:
            options |= {"region": self._region, "scale": self._scale}
        if "transparent" in asks and self.transparent.isChecked():
            options["background"] = "transparent"
        if "speed" in asks:
            options |= {"speed": self._speed.value(), "start": self._start.value()}
        if "history" in asks and self.history.isChecked():
            options["history"] = True
        return options | {"for_print": "for_print" in asks and self.for_print.isChecked()}

    def ask_for_a_name(self, folder: Path) -> tuple[Path, str] | None:
        """Give a path that ends as the format does, and a word for the user if that is not the name that they gave."""
        source, suffix = self._board.document.path, self.format.suffix
        has_pdf = suffix == ".pdf" and any(page.pdf for page in self._board.document.pages)
        ending = " copy" if suffix == ".inkplane" else " with notes" if has_pdf else ""
        start = folder / f"{source.stem if source else 'Drawing'}{ending}{suffix}"
        chooser = QFileDialog(self.parentWidget(), "Export", str(start), f"{suffix[1:].upper()} (*{suffix})")
        chooser.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        chooser.setDefaultSuffix(suffix)
        if not chooser.exec():
            return None
        path = Path(chooser.selectedFiles()[0])
        if path.suffix.lower().replace(".jpeg", ".jpg") == suffix:
            return path, ""
        return path.with_name(path.name + suffix), f"The name gained {suffix}, since {path.suffix} is not that format."

    @property
    def _region(self) -> Bounds:
        return self._regions[self._which.currentText()]

    @property
    def _scale(self) -> float:
        return (self._width.value() if "width" in self.format.asks else _SHEET_WIDTH) / (
            self._region[2] - self._region[0]
        )

    def _ask(self) -> None:
        for name, (_, control) in self._rows.items():
            self._form.setRowVisible(control, name in self.format.asks)
        self.for_print.setChecked(bool(self.format.pages) and not is_light(self._board.document.background))
        self._describe()

    def _describe(self) -> None:
        self._height.setText(f"{(self._region[3] - self._region[1]) * self._scale:,.0f} px, at scale {self._scale:.3g}")
        fault, shows_all = "", "history" in self.format.asks and self.history.isChecked()
        if self.format.suffix == ".mp4" and not find_spec("av"):
            fault = "Video needs one more package: pip install 'inkplane[video]'. An animated GIF works without it."
        elif "range" in self.format.asks and self._indices() is None:
            fault = f"Pages are numbers from 1 to {len(self._board.document.pages)}, such as 3-5, 9."
        self.note.setText(
            fault or f"What was erased, deleted or hidden {'WILL be seen' if shows_all else 'is left out'}."
        )
        self._ok.setEnabled(not fault)

    def _indices(self) -> list[int] | None:
        """Those that are typed, which may be none; or None if they are not understood."""
        indices, count = list[int](), len(self._board.document.pages)
        for part in filter(str.strip, self.range.text().split(",")):
            found = re.fullmatch(r"\s*(\d{1,9})\s*(?:[-\u2013]\s*(\d{1,9})\s*)?", part)
            if not (found and 1 <= int(found[1]) <= int(found[2] or found[1]) <= count):
                return None
            indices += range(int(found[1]) - 1, int(found[2] or found[1]))
        return indices


def _regions_of(board: Board) -> dict[str, Bounds]:
    regions = {"Around the selection": _padded(board.selection_box, 16 * board.pixel)} if board.selection_box else {}
    if box := showing_bounds(history_of(board.document)):
        regions["Everything"] = _padded(box, 0.03 * (box[2] - box[0] + box[3] - box[1]) or 1)
    return regions | {"What is on screen": board.box_in_view}


def _padded(box: Bounds, margin: float) -> Bounds:
    return box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin
