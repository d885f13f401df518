"""The app's window: the board, with a few panels floating over it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QMimeData, QSize, Qt, QTimer
from PySide6.QtGui import (
    QCloseEvent,
    QColor,
    QCursor,
    QDragEnterEvent,
    QDropEvent,
    QFontDatabase,
    QGuiApplication,
    QKeyEvent,
)
from PySide6.QtWidgets import (
    QFileDialog,
    QGridLayout,
    QHBoxLayout,
    QInputDialog,
    QMenu,
    QSizePolicy,
    QSpacerItem,
    QTextBrowser,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from inkplane.app import clipboard, paging
from inkplane.app.board import Board
from inkplane.app.keyboard import latin_key, latin_shortcut
from inkplane.app.library.library import Library
from inkplane.app.library.session import PICTURES, Session
from inkplane.app.menu import Command, MainMenu, help_page
from inkplane.app.panels.brush_panel import BrushPanel
from inkplane.app.panels.color_wheel import pop_up_wheel
from inkplane.app.panels.exporting import ExportNotice
from inkplane.app.panels.layers_panel import LayersPanel
from inkplane.app.panels.look import Notice, Panel, add_button, apply_theme
from inkplane.app.panels.timeline import Timeline
from inkplane.app.reading import reader
from inkplane.app.reading.guide import Guide
from inkplane.app.tools import editing
from inkplane.app.tools.gestures import Eyedropper, Gesture, Tool
from inkplane.app.tools.lasso import lasso_or_move
from inkplane.app.tools.pens import Freehand
from inkplane.app.tools.toolbox import TOOLS, Toolbox
from inkplane.app.view import BoardView
from inkplane.document.document import history_of
from inkplane.errors import InkplaneError
from inkplane.formats.foreign.drawing import counted
from inkplane.inputs.arguments import Array
from inkplane.items.view import View

_ALIGN = Qt.AlignmentFlag
_DEFAULT_FONT = "Noto Sans (built in)"
_AT_HAND = (
    "Undo",
    "Cut",
    "Copy",
    "Paste at the pointer",
    "Duplicate",
    "Delete",
    "Highlight the selected words",
    "Find…",
    "Sidebar",
    "Back to where you were",
    "Insert a page after this one",
)
_SMALLEST = QSize(760, 420)  # fits 1080p at 200%, with its title bar and a task bar


class MainWindow(QWidget):
    """The paint app's window: the canvas, its panels and its menu."""

    def __init__(self, library: Library, commands_of: Callable[["MainWindow"], dict[str, list[Command]]]) -> None:
        super().__init__()
        self.session, self.view = Session(self, library), BoardView()
        self.brush_panel, self.layers, self.exports = BrushPanel(library.brush), LayersPanel(), ExportNotice()
        self.note, self.alarm, self.help = Notice(), Notice(), Panel()
        self.timeline = Timeline(self._export_video)
        self._writing_tool: Tool = Freehand  # the latest that puts color on the board
        self._peeked_from: View | None = None
        self._peek_held = False
        self._undone_seen = 0  # how many of the history's `undone` the user knows of
        self._note_timer = QTimer(self, singleShot=True)
        self._topics = commands_of(self)
        self.commands = [command for commands in self._topics.values() for command in commands]
        self.menu = MainMenu(self, self.commands, self.session, self.run)
        self._lay_out()
        self._connect()
        self.setWindowTitle("inkplane")
        self.setAcceptDrops(True)
        if not self.restoreGeometry(library.geometry):
            self.resize(QSize(1280, 800).boundedTo(self.screen().availableSize() - QSize(0, 40)))
        self.set_dark(
            QGuiApplication.styleHints().colorScheme() != Qt.ColorScheme.Light
            if library.dark is None
            else bool(library.dark)
        )
        self.choose_tool(Freehand)
        self.view.setFocus()

    def choose_tool(self, tool: Tool) -> None:
        self.view.editor.end()
        self.view.tool, self.brush_panel.size_name = tool, getattr(tool, "brush_size", None) or "size"
        self.toolbox.follow(tool)
        if self.brush_panel.size_name != "eraser_size" and getattr(tool, "needs_layer", False):
            self._writing_tool = tool
            self.session.library.brush.take(TOOLS[tool].pen)
        if self.session.board and tool is not lasso_or_move:
            self.session.board.select([])
        self._edited()

    def set_dark(self, dark: bool) -> None:
        self.session.library.dark = dark
        apply_theme(self, dark)

    def say(self, text: str) -> None:
        self.note.say(text)
        self._note_timer.start(2500 + 110 * len(text))

    # What the commands do.

    def escape(self, board: Board) -> None:
        board.select([])
        self.help.hide()
        self.guide.stop_finding()
        self.timeline.leave()

    def recover(self, board: Board) -> None:
        count = board.recover()
        self.say(
            f"Brought back {counted(count, 'item')}." if count else "Nothing that was undone is left to bring back."
        )
        self._undone_seen = len(history_of(board.document).undone)

    def select_all(self, board: Board) -> None:
        self.choose_tool(lasso_or_move)
        board.select(board.pick())

    def copy(self, board: Board, cuts: bool = False) -> None:
        if board.words:
            QGuiApplication.clipboard().setText(board.words)
        elif len(board.selection):
            clipboard.copy(board)
            if cuts:
                editing.delete(board)

    def paste(self, mime: QMimeData | None = None, point: Array | None = None) -> None:
        """Paste some data, by default the clipboard's, at the pointer. A drawing among its files is opened."""
        mime, point = mime or QGuiApplication.clipboard().mimeData(), self.view.pointer if point is None else point
        board = self.session.board
        if not (board and mime):
            return
        try:
            for number, path in enumerate(files := clipboard.files_in(mime)):
                self.insert(path, point + 24 * number)
            if not files and self._can_draw(board):
                clipboard.paste(board, mime, point)
                self.choose_tool(lasso_or_move if len(board.selection) else self.view.tool)
        except InkplaneError as error:
            self.say(str(error))

    def insert(self, path: Path, point: Array) -> None:
        """Insert a picture at a point, or a PDF's pages below all else.

        Any other file is opened. Raises InkplaneError.
        """
        board, suffix = self.session.board, path.suffix.lower()
        if board and suffix == ".pdf" and board.document.path:
            paging.add_pdf(board, path)
        elif not (board and suffix in PICTURES):
            self.session.open(path)
        elif self._can_draw(board):
            editing.paste_picture(board, path, point)
            self.choose_tool(lasso_or_move)

    def ask_to_insert(self) -> None:
        kinds = f"Pictures and PDFs (*.pdf *{' *'.join(PICTURES)})"
        if name := QFileDialog.getOpenFileName(self, "Insert", str(Path.home()), kinds)[0]:
            self.insert(Path(name), np.array([self.width(), self.height()]) / 2)

    def highlight(self, board: Board) -> None:
        if self._can_draw(board):
            reader.highlight(board)

    def start_typing(self, board: Board) -> None:
        if self._can_draw(board):
            self.timeline.leave()
            self.view.editor.click(board, self.view.pointer, self.view.pointer)

    def ask_for_a_font(self, board: Board) -> None:
        names = [_DEFAULT_FONT, *QFontDatabase.families()]
        at = names.index(board.brush.font) if board.brush.font in names else 0
        name, is_given = QInputDialog.getItem(self, "Font", "For new and selected text", names, at, False)
        if is_given:
            from inkplane.text.font import Font

            name = "" if name == _DEFAULT_FONT else name
            Font(name or None)  # one that cannot be used is an error here, and changes nothing
            editing.set_font(board, name)

    def toggle_help(self) -> None:
        if not self.help.findChild(QTextBrowser):
            self.help.box.addWidget(keys := QTextBrowser())
            keys.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            keys.setHtml(help_page(self._topics))
        self.help.setVisible(self.help.isHidden())

    def set_paper_color(self, color: str) -> None:
        if board := self.session.board:
            paging.set_color(board, color)
            self.session.library.paper = paging.Paper(color, board.document.ruling)
            self._edited()

    def set_ruling(self, ruling: str | None) -> None:
        if board := self.session.board:
            paging.set_ruling(board, ruling)
            self.session.library.paper = paging.Paper(QColor.fromRgbF(*board.document.background).name(), ruling)

    def pick_paper_color(self, board: Board) -> None:
        pop_up_wheel(self, QCursor.pos(), QColor.fromRgbF(*board.document.background).name(), self.set_paper_color)

    def toggle_interface(self) -> None:
        shown = self.toolbox.isHidden()
        for panel in self._interface:
            panel.setVisible(shown)
        self.layers.hide()

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def toggle_timeline(self, board: Board) -> None:
        if self.timeline.is_open:
            self.timeline.leave()
        else:
            self.timeline.open(board)

    def play(self, board: Board) -> None:
        if not self.timeline.is_open:
            self.timeline.open(board)
        self.timeline.play_or_pause()

    def show_gallery(self) -> None:
        from inkplane.app.panels.gallery import Gallery

        (gallery := Gallery(self, self.session)).exec()
        gallery.deleteLater()

    def export(self, board: Board, as_video: bool = False) -> None:
        from inkplane.app.panels.export_dialog import VIDEO, ExportDialog

        if self.exports.busy:
            self.say("One export is still running.")
            return
        dialog = ExportDialog(self, board, VIDEO if as_video else None, self.timeline.speed, self.timeline.start)
        folder = self.session.library.export_folder
        if dialog.exec() and (answer := dialog.ask_for_a_name(folder if folder.is_dir() else Path.home())):
            path, remark = answer
            self.session.library.export_folder = path.parent
            if not (remark and path.exists()) or self.session.confirm(f"{remark} Replace {path.name}?", "Replace"):
                self.exports.start(board.document, path, dialog.options(), remark)
        dialog.deleteLater()

    def _export_video(self) -> None:
        if self.session.board:
            self.export(self.session.board, as_video=True)

    def _can_draw(self, board: Board) -> bool:
        if board.obstacle:
            self.say(board.obstacle)
        return not board.obstacle

    def _carry_out(self, action: Callable[[Board], object]) -> None:
        self.run(Command("", "", "", action))

    def _show_menu_at_hand(self) -> None:
        (menu := QMenu(self)).addActions(self.menu.named(*_AT_HAND))
        self.menu.grey_out_in(menu)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(QCursor.pos())

    def run(self, command: Command) -> None:
        if not (board := self.session.board):
            return
        if not command.waits:
            self.view.end_gesture()
            self.view.editor.end()
        try:
            if isinstance(note := command.run(board), str) and note:
                self.say(note)
        except (InkplaneError, ValueError) as error:
            self.say(str(error))
        if command.is_on and command.keys:
            self.say(f"{command.name}: {'on' if command.is_on(board) else 'off'}.")
        if self.isVisible():
            self._edited()

    # Building.

    def _add_command(self, panel: Panel, glyph: str, name: str) -> QToolButton:
        command = next(command for command in self.commands if command.name == name)
        return add_button(panel.box, glyph, f"{name} ({command.keys.split()[0]})", partial(self.run, command))

    def _lay_out(self) -> None:
        corner, zoom_panel = Panel(), Panel()
        self.toolbox = Toolbox(self.brush_panel.eyedropper, self.menu.named("Dashed shapes", "Filled shapes"))
        self.menu_button = add_button(corner.box, "menu", "Menu (M)")
        self.menu_button.setMenu(self.menu)
        self.menu_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._undo_buttons = self._add_command(corner, "undo", "Undo"), self._add_command(corner, "redo", "Redo")
        self._page_buttons = [
            self._add_command(zoom_panel, "chevron-up", "Previous page"),
            self._add_command(zoom_panel, "", "Go to a page…"),
            self._add_command(zoom_panel, "chevron-down", "Next page"),
        ]
        self.zoom_label = self._add_command(zoom_panel, "", "Actual size, upright")
        self.zoom_label.setMinimumWidth(64)
        self._add_command(zoom_panel, "fit-to-screen-outline", "Show everything")
        self._add_command(zoom_panel, "history", "Timeline")
        self._add_command(zoom_panel, "view-grid-outline", "Sidebar")
        self._add_command(zoom_panel, "layers-outline", "Layers")
        self.help.setMaximumWidth(1150)
        self.alarm.setProperty("alarm", True)

        top, middle, bottom, messages, grid = (
            QHBoxLayout(),
            QHBoxLayout(),
            QHBoxLayout(),
            QVBoxLayout(),
            QGridLayout(),
        )
        side, searching = QHBoxLayout(self), QHBoxLayout()
        side.setContentsMargins(0, 0, 0, 0)
        side.setSpacing(0)
        side.addLayout(grid)
        self.guide = Guide(self.view, self.session, self._carry_out, (side, searching))
        searching.addStretch()
        searching.addStretch()
        messages.addLayout(searching)
        for panel in (self.alarm, self.exports, self.note):
            messages.addWidget(panel, 0, _ALIGN.AlignHCenter)
        messages.addStretch()
        self.view.setParent(self)  # under the panels, and not in their layout: they must not pass it their clicks
        top.addWidget(corner, 0, _ALIGN.AlignTop)
        top.addWidget(self.brush_panel, 1, _ALIGN.AlignHCenter | _ALIGN.AlignTop)
        top.addItem(QSpacerItem(corner.sizeHint().width(), 0, QSizePolicy.Policy.Maximum))  # centres it, given room
        middle.addSpacing(52)
        middle.addWidget(self.help)
        bottom.addSpacing(52)
        bottom.addWidget(self.timeline, 1000)
        bottom.addStretch(1)
        bottom.addWidget(zoom_panel)
        grid.setContentsMargins(12, 12, 12, 12)
        grid.addLayout(top, 0, 0)
        grid.addWidget(self.toolbox, 1, 0, 2, 1, _ALIGN.AlignLeft | _ALIGN.AlignVCenter)
        grid.addWidget(self.layers, 1, 0, _ALIGN.AlignRight | _ALIGN.AlignBottom)
        grid.addLayout(bottom, 2, 0)
        grid.addLayout(messages, 1, 0)
        grid.addLayout(middle, 1, 0)
        grid.setRowStretch(1, 1)
        self._interface = [corner, self.brush_panel, self.toolbox, zoom_panel]
        self.help.hide()
        self.layers.hide()
        self.setMinimumSize(_SMALLEST)

    def _connect(self) -> None:
        self._note_timer.timeout.connect(self.note.hide)
        self.session.opened.connect(self._opened)
        self.session.closing.connect(self._finish_work)
        self.session.trouble.connect(self.alarm.say)
        for speaker in (
            self.session.said,
            self.view.refused,
            self.view.editor.refused,
            self.exports.ended,
            self.layers.refused,
        ):
            speaker.connect(self.say)
        for editor in (self.view.editor.saved, self.layers.edited):
            editor.connect(self._edited)
        for mover in (self.view.changed, self.brush_panel.changed, self.timeline.moved):
            mover.connect(self._changed)
        self.view.resized.connect(lambda width: self.brush_panel.show_sliders(width >= _SMALLEST.width()))
        self.view.asked_for_menu.connect(self._show_menu_at_hand)
        self.view.tapped.connect(lambda point: self._carry_out(partial(self.guide.tap, point)))
        self.session.closing.connect(self.guide.stop_finding)
        self.view.will_edit.connect(self.timeline.leave)
        self.view.gesture_ended.connect(self._gesture_ended)
        self.layers.will_edit.connect(self._finish_work)
        self.toolbox.chosen.connect(self.choose_tool)
        self.brush_panel.color_chosen.connect(self._color_chosen)
        self.brush_panel.size_chosen.connect(self._size_chosen)

    # Following the board.

    def _opened(self) -> None:
        self.view.board = self.layers.board = self.session.board
        self.view.gesture = self._peeked_from = None
        self._undone_seen = len(history_of(self.session.board.document).undone) if self.session.board else 0
        self._edited()

    def _finish_work(self) -> None:
        self.view.end_gesture()
        self.view.editor.end()
        self.timeline.leave()

    def _gesture_ended(self, gesture: Gesture) -> None:
        if isinstance(gesture, Eyedropper):
            self.choose_tool(self._writing_tool)
        self._edited()
        self._follow_peek()

    def _edited(self) -> None:
        self.timeline.leave_if_edited()
        self.layers.follow()
        if board := self.session.board:
            library = self.session.library
            self.view.wheel_scrolls = library.wheel_scrolls_pages if board.document.pages else library.wheel_scrolls
            for button, forward in zip(self._undo_buttons, (False, True), strict=True):
                button.setEnabled(board.can_undo(forward))
        self.menu.tick()
        self._changed()
        self._offer_to_recover()

    def _offer_to_recover(self) -> None:
        """Undoing one stroke and writing it afresh is how people write, and goes unremarked."""
        undone = history_of(self.session.board.document).undone if self.session.board else []
        if len(undone) > self._undone_seen and (count := len(undone[-1].items.records)) > 1:
            self.say(f"{count:,} items that you undid can no longer be redone. Ctrl+Shift+R brings them back.")
        self._undone_seen = len(undone)

    def _changed(self) -> None:
        if board := self.session.board:
            zoom, angle, page = board.view.zoom, round(board.view.angle) % 360, paging.page_in_view(board)
            size = f"{zoom:.0%}" if 0.1 <= zoom < 100 else f"{zoom:,.0f}:1" if zoom > 1 else f"1:{1 / zoom:,.0f}"
            self.zoom_label.setText(
                size + (f"  {angle}°" if angle else "") + (", mirrored" if self.view.mirrored else "")
            )
            self._page_buttons[1].setText("" if page is None else f"{page + 1} / {len(board.document.pages)}")
            self.guide.follow(board)
        for button in self._page_buttons:
            button.setVisible(bool(self._page_buttons[1].text()))
        self.brush_panel.follow()
        self.view.show_cursor()
        self.view.refresh()
        self.session.touch()

    def _color_chosen(self) -> None:
        if board := self.session.board:
            board.keep_color()
        if board and len(board.selection):
            editing.recolor(board)
        elif board and self.view.editor.writing:
            self.view.editor.restyle(color=board.brush.rgba)
        elif self.view.tool is not self._writing_tool:
            self.choose_tool(self._writing_tool)
        self._edited()

    def _size_chosen(self) -> None:
        if (board := self.session.board) and self.view.editor.writing:
            self.view.editor.restyle(size=board.brush.text_size * board.pixel)
        elif board:
            editing.change_width(board)
        self._edited()

    # Events.

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.guide.share_out(self.size())
            self.session.touch()
        elif event.type() == QEvent.Type.WindowDeactivate:  # releases will go elsewhere
            self.view.end_gesture()
            self._hold(Qt.Key.Key_Space, False)
            self._hold(Qt.Key.Key_QuoteLeft, False)
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.type() == QEvent.Type.KeyPress and not self.view.editor.writing and (keys := latin_shortcut(event)):
            self.menu.press(keys)
        if not event.isAutoRepeat():
            self._hold(latin_key(event), event.type() == QEvent.Type.KeyPress)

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
                board.zoom_and_turn(board.middle, 1 / 8)
            self._changed()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        mime = event.mimeData()
        event.setAccepted(bool(self.session.board and (clipboard.files_in(mime) or clipboard.can_paste(mime))))

    def dropEvent(self, event: QDropEvent) -> None:
        self._finish_work()
        self.paste(event.mimeData(), self.view.on_board(event.position()))
        self._edited()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.session.let_go())
        if event.isAccepted():
            self.exports.cancel_and_wait()
            self.session.end()
