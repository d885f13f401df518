"""The app's window: the board, with a few panels floating over it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import (
    QAction,
    QCloseEvent,
    QColor,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
)
from PySide6.QtWidgets import QColorDialog, QFileDialog, QGridLayout, QLabel, QMenu, QToolButton, QVBoxLayout, QWidget

from inkplane.app.board import Board
from inkplane.app.brush_panel import BrushPanel
from inkplane.app.commands import TOOLS, Command, help_page
from inkplane.app.exporting import ExportDialog, ExportPanel
from inkplane.app.layers_panel import LayersPanel
from inkplane.app.library import Library
from inkplane.app.look import Panel, add_button, apply_theme
from inkplane.app.session import Session
from inkplane.app.tools import Eraser, Freehand, Tool, lasso_or_move
from inkplane.app.view import BoardView
from inkplane.navigation.navigator import PAN_STEPS, TURN_STEP
from inkplane.picture.strokes import no_strokes
from inkplane.picture.view import View

_ALIGN = Qt.AlignmentFlag
_KEYS_FOR_THE_NEXT_STROKE = {*"[]1234567890", *(entry.key for entry in TOOLS)}
_EXPORTS = "PNG (*.png);;PDF (*.pdf);;SVG (*.svg);;JPEG (*.jpg)"


class Notice(Panel):
    def __init__(self) -> None:
        super().__init__()
        self.label = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=True, margin=4)
        self.box.addWidget(self.label)
        self.hide()

    def say(self, text: str) -> None:
        self.label.setText(text)
        self.label.setFixedWidth(min(self.label.fontMetrics().horizontalAdvance(text) + 16, 560))
        self.setVisible(bool(text))


class MainWindow(QWidget):
    def __init__(self, library: Library) -> None:
        super().__init__()
        self.session, self.view = Session(self, library), BoardView()
        self.brush_panel, self.layers, self.exports = BrushPanel(library.brush), LayersPanel(), ExportPanel()
        self.note, self.alarm, self.help = Notice(), Notice(), Panel()
        self._clipboard = no_strokes()
        self._peeked_from: View | None = None
        self._peek_held = False
        self._tool_buttons: dict[Tool, QToolButton] = {}
        self._note_timer = QTimer(self, singleShot=True)
        self._commands = self._make_commands()
        self._lay_out()
        self._connect()
        self.setWindowTitle("inkplane")
        self.setAcceptDrops(True)
        self.resize(QSize(1280, 800).boundedTo(self.screen().availableSize() - QSize(0, 40)))
        self.set_dark(
            QGuiApplication.styleHints().colorScheme() != Qt.ColorScheme.Light
            if library.dark is None
            else bool(library.dark)
        )
        self.choose_tool(Freehand)
        self.view.setFocus()

    def choose_tool(self, tool: Tool) -> None:
        self.view.tool, self.brush_panel.size_name = tool, "eraser_size" if tool is Eraser else "size"
        self._tool_buttons[tool].setChecked(True)
        if self.session.board and tool is not lasso_or_move:
            self.session.board.select([])
        self._edited()

    def set_dark(self, dark: bool) -> None:
        self.session.library.dark = dark
        apply_theme(self, dark)

    def say(self, text: str) -> None:
        self.note.say(text)
        self._note_timer.start(2500 + 110 * len(text))

    def export(self, board: Board) -> None:
        dialog = ExportDialog(self, board)
        if self.exports.busy or not dialog.exec():
            return
        stem = board.document.path.stem if board.document.path else "Drawing"
        chooser = QFileDialog(
            self, "Export", str(Path.home() / stem), _EXPORTS, acceptMode=QFileDialog.AcceptMode.AcceptSave
        )
        chooser.setDefaultSuffix("png")
        chooser.filterSelected.connect(lambda name: chooser.setDefaultSuffix(name[-4:-1]))
        if chooser.exec():
            path = Path(chooser.selectedFiles()[0])
            if f"*{path.suffix.lower()})" not in _EXPORTS:  # a dot in a drawing's name starts no suffix
                path = path.with_name(f"{path.name}.{chooser.defaultSuffix()}")
                if path.exists():  # the dialog asked about the other name
                    self.say(f"{path.name} exists. To replace it, choose it by its whole name.")
                    return
            self.exports.start(board.document, path, dialog.region, dialog.scale, dialog.transparent.isChecked())

    # Building.

    def _make_commands(self) -> list[Command]:
        def on(action: Callable[[Board], object]) -> Callable[[], object]:
            return lambda: self.session.board and action(self.session.board)

        def zoom(factor: float = 1, degrees: float = 0) -> Callable[[], object]:
            return on(lambda board: board.zoom_and_turn(np.divide(board.size, 2), factor, degrees))

        session, brush = self.session, self.brush_panel
        arrows = {key.title(): shift for key, shift in PAN_STEPS.items()}
        return [
            Command("file", "New", "Ctrl+N", on(lambda _: session.new())),
            Command("file", "Open…", "Ctrl+O", on(lambda _: session.open())),
            Command("file", "Name this drawing…", "Ctrl+S", session.name),
            Command("file", "Save as…", "Ctrl+Shift+S", partial(session.name, True)),
            Command("file", "Export…", "Ctrl+E", on(self.export)),
            Command("edit", "Undo", "Ctrl+Z", on(Board.undo)),
            Command("edit", "Redo", "Ctrl+Shift+Z Ctrl+Y", on(lambda board: board.undo(forward=True))),
            Command("edit", "Copy the selection", "Ctrl+C", on(self._copy)),
            Command("edit", "Paste at the pointer", "Ctrl+V", on(self._paste)),
            Command("edit", "Delete the selection", "Del Backspace", on(Board.delete_selection)),
            Command("edit", "Background color…", "", on(self._pick_background)),
            Command("view", "Show everything", "Home F", on(Board.show_everything)),
            Command("view", "Actual size, upright", "Ctrl+0", on(lambda board: board.look(board.view.center, 1, 0))),
            Command("", "Zoom in", "Ctrl+= Ctrl++", zoom(2)),
            Command("", "Zoom out", "Ctrl+-", zoom(0.5)),
            Command("", "Turn left", ",", zoom(degrees=-TURN_STEP)),
            Command("", "Turn right", ".", zoom(degrees=TURN_STEP)),
            Command("view", "Hide the interface", "Tab", self._toggle_interface),
            Command("view", "Light or dark", "", lambda: self.set_dark(not session.library.dark)),
            Command("view", "Keys", "F1", lambda: self.help.setVisible(self.help.isHidden())),
            Command("", "Menu", "M", lambda: self._menu_button.showMenu()),
            Command("", "Smaller brush", "[", partial(brush.resize_brush, 0.8)),
            Command("", "Larger brush", "]", partial(brush.resize_brush, 1.25)),
            Command("end", "Quit", "Ctrl+Q", self.close),
            Command("", "", "Esc", on(lambda board: (board.select([]), self.help.hide()))),  # type: ignore[func-returns-value]
            *[Command("", "", key, on(partial(Board.pan, shift=shift))) for key, shift in arrows.items()],
            *[Command("", "", str(tenth % 10), partial(brush.set, "opacity", tenth / 10)) for tenth in range(1, 11)],
            *[Command("", "", entry.key, partial(self.choose_tool, entry.tool)) for entry in TOOLS],
        ]

    def _run(self, command: Command) -> None:
        if command.keys not in _KEYS_FOR_THE_NEXT_STROKE:
            self.view.end_gesture()
        command.run()
        if self.isVisible():
            self._edited()

    def _add_command(self, panel: Panel, glyph: str, name: str) -> QToolButton:
        command = next(command for command in self._commands if command.name == name)
        return add_button(panel.box, glyph, f"{name} ({command.keys.split()[0]})", partial(self._run, command))

    def _make_menu(self) -> QMenu:
        menu, group = QMenu(self), "file"
        for command in self._commands:
            action = QAction(command.name, self)
            action.setShortcuts([QKeySequence(keys) for keys in command.keys.split()])
            action.triggered.connect(lambda _=False, command=command: self._run(command))
            self.addAction(action)
            if command.group:
                if command.group != group:
                    group, _ = command.group, menu.addSeparator()
                menu.addAction(action)
            if command.keys == "Ctrl+O":
                recent = menu.addMenu("Recent")
                recent.aboutToShow.connect(partial(self._list_recent, recent))
        return menu

    def _lay_out(self) -> None:
        corner, toolbox, self._zoom_panel = Panel(), Panel(upright=True), Panel()
        self._menu_button = add_button(corner.box, "menu", "Menu (M)")
        self._menu_button.setMenu(self._make_menu())
        self._menu_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._add_command(corner, "undo", "Undo")
        self._add_command(corner, "redo", "Redo")
        for name, key, glyph, tool in TOOLS:
            button = self._tool_buttons[tool] = add_button(
                toolbox.box, glyph, f"{name} ({key})", partial(self.choose_tool, tool)
            )
            button.setCheckable(True)
            button.setAutoExclusive(True)
        self._add_command(self._zoom_panel, "minus", "Zoom out")
        self.zoom_label = self._add_command(self._zoom_panel, "", "Actual size, upright")
        self.zoom_label.setMinimumWidth(64)
        self._add_command(self._zoom_panel, "plus", "Zoom in")
        self._add_command(self._zoom_panel, "fit-to-screen-outline", "Show everything")
        add_button(
            self._zoom_panel.box, "layers-outline", "Layers", lambda: self.layers.setVisible(self.layers.isHidden())
        )
        self.help.box.addWidget(QLabel(help_page(self._commands), margin=10))
        self.alarm.setProperty("alarm", True)
        self._add_command(self.alarm, "content-save-outline", "Save as…")

        messages, grid = QVBoxLayout(), QGridLayout(self)
        messages.setContentsMargins(0, 8, 0, 0)
        messages.setSpacing(8)
        for panel in (self.alarm, self.exports, self.note):
            messages.addWidget(panel, 0, _ALIGN.AlignHCenter)
        messages.addStretch()
        self.view.setParent(self)  # under the panels, and not in their layout: they must not pass it their clicks
        grid.setContentsMargins(12, 12, 12, 12)
        grid.addWidget(corner, 0, 0, _ALIGN.AlignLeft | _ALIGN.AlignTop)
        grid.addWidget(self.brush_panel, 0, 0, _ALIGN.AlignHCenter | _ALIGN.AlignTop)
        grid.addWidget(toolbox, 1, 0, _ALIGN.AlignLeft | _ALIGN.AlignVCenter)
        grid.addWidget(self.layers, 1, 0, _ALIGN.AlignRight | _ALIGN.AlignBottom)
        grid.addWidget(self._zoom_panel, 2, 0, _ALIGN.AlignRight | _ALIGN.AlignBottom)
        grid.addLayout(messages, 1, 0)
        grid.addWidget(self.help, 1, 0, _ALIGN.AlignCenter)
        grid.setRowStretch(1, 1)
        self._interface = [corner, self.brush_panel, toolbox, self._zoom_panel]
        self.help.hide()
        self.layers.hide()
        self.setMinimumSize(900, 560)

    def _connect(self) -> None:
        self._note_timer.timeout.connect(self.note.hide)
        self.session.opened.connect(self._opened)
        self.session.trouble.connect(self.alarm.say)
        for speaker in (self.session.said, self.view.refused, self.exports.ended):
            speaker.connect(self.say)
        for editor in (self.view.edited, self.layers.edited):
            editor.connect(self._edited)
        for mover in (self.view.changed, self.brush_panel.changed):
            mover.connect(self._changed)
        self.view.edited.connect(self._follow_peek)
        self.brush_panel.color_chosen.connect(self._color_chosen)

    # Following the board.

    def _opened(self) -> None:
        self.view.board = self.layers.board = self.session.board
        self.view.gesture = self._peeked_from = None
        self._edited()

    def _edited(self) -> None:
        self.layers.follow()
        self._changed()

    def _changed(self) -> None:
        if board := self.session.board:
            zoom, angle = board.view.zoom, round(board.view.angle) % 360
            size = f"{zoom:.0%}" if 0.1 <= zoom < 100 else f"{zoom:,.0f}:1" if zoom > 1 else f"1:{1 / zoom:,.0f}"
            self.zoom_label.setText(size + (f"  {angle}°" if angle else ""))
        self.brush_panel.follow()
        self.view.show_cursor()
        self.view.refresh()
        self.session.touch()

    def _color_chosen(self) -> None:
        if self.session.board and len(self.session.board.selection):
            self.session.board.recolor_selection()
        elif self.view.tool not in [entry.tool for entry in TOOLS if entry.key in "BLROG"]:
            self.choose_tool(Freehand)
        self._edited()

    def _copy(self, board: Board) -> None:
        if len(board.selection):
            self._clipboard = board.lifted

    def _paste(self, board: Board) -> None:
        self.choose_tool(lasso_or_move)
        board.paste(self._clipboard, self.view.pointer)

    def _pick_background(self, board: Board) -> None:
        color = QColorDialog.getColor(QColor.fromRgbF(*board.document.background), self, "Background")
        if color.isValid():
            board.document.background = color.name()

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in self.session.library.recent:
            menu.addAction(path.stem.replace("&", "&&"), partial(self.session.open, path))

    def _toggle_interface(self) -> None:
        shown = self._zoom_panel.isHidden()
        for panel in self._interface:
            panel.setVisible(shown)
        self.layers.hide()

    # Events.

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.view.resize(self.size())
        elif event.type() == QEvent.Type.WindowDeactivate:  # releases will go elsewhere
            self.view.end_gesture()
            self._hold(Qt.Key.Key_Space, False)
            self._hold(Qt.Key.Key_QuoteLeft, False)
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat():
            self._hold(event.key(), event.type() == QEvent.Type.KeyPress)

    keyReleaseEvent = keyPressEvent

    def _hold(self, key: int, held: bool) -> None:
        if key == Qt.Key.Key_Space:
            self.view.space_held = held
            self.view.show_cursor()
        elif key == Qt.Key.Key_QuoteLeft:
            self._peek_held = held
            self._follow_peek()

    def _follow_peek(self) -> None:
        board = self.session.board
        if board and self._peek_held != bool(self._peeked_from) and not self.view.gesture:
            if self._peeked_from:
                board.view, self._peeked_from = self._peeked_from, None
            else:
                self._peeked_from = board.view
                board.zoom_and_turn(np.divide(board.size, 2), 1 / 8)
            self._changed()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(self.session.board) and any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.session.open(Path(next(url for url in event.mimeData().urls() if url.isLocalFile()).toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.view.end_gesture()
        event.setAccepted(self.session.let_go())
        if event.isAccepted():
            self.exports.cancel_and_wait()
            self.session.end()
