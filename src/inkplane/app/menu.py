"""The commands as a menu, as the window's keys, and as a page of help."""

import html
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from inkplane.app.board import Board
from inkplane.app.library.session import Session
from inkplane.app.tools.toolbox import TOOLS

_MOST_RECENT = 12
_AFTER_A_LINE = "Name this drawing…", "Timeline", "Select all", "Plain", "Add a page", "Hide the interface"


class Command(NamedTuple):
    """With no `menu` it has only its keys, and with no `name` the help leaves it out too."""

    menu: str  # "Edit", "Paper", "Go" or "View"; or "top" or "end" of the main one
    name: str
    keys: str  # separated by spaces
    run: Callable[[Board], object]  # a string that it gives is shown to the user
    is_on: Callable[[Board], bool] | None = None  # for one that is ticked
    waits: bool = False  # it is for the next stroke, and lets this one go on
    can_run: Callable[[Board], bool] | None = None  # for one that may be greyed out


_OTHER_INPUT = {
    "Drawing": [
        ("Hold the pen still", "The stroke becomes a shape"),
        ("Shift + drag", "Square, circle, even angle"),
        ("The pen's other end", "Erase"),
        ("$x^2$", "Type a formula"),
        ("Ctrl+B, Ctrl+I", "Bold, italic, while typing"),
    ],
    "Brush": [("Shift + move sideways", "Size"), ("1 to 9, 0", "Opacity"), ("Ctrl+1 to Ctrl+7", "Colors")],
    "View": [
        ("Space + drag, right drag", "Pan"),
        ("Pinch, Ctrl + wheel or drag", "Zoom"),
        ("Alt + drag, Alt + wheel", "Turn"),
        ("Hold `", "Zoom out for a look"),
        ("Arrows", "Pan, or nudge the selection"),
    ],
}
_COLUMNS = ("Tools", "Drawing", "Brush"), ("Drawings", "Edit", "Paper"), ("Go", "View")


def help_page(topics: dict[str, list[Command]]) -> str:
    """Give the keys and gestures under their headings, as HTML."""
    rows = {"Tools": [(entry.key, entry.name) for entry in TOOLS.values()]}
    rows |= {
        name: [(each.keys.split()[0], each.name) for each in own if each.name and each.keys]
        for name, own in topics.items()
    }
    columns = []
    for names in _COLUMNS:
        lines = []
        for name in names:
            lines.append(f"<tr><td colspan=2><h3 style='margin-top: 8px'>{name}</h3></td></tr>")
            for keys, what in rows.get(name, []) + _OTHER_INPUT.get(name, []):
                lines.append(f"<tr><td><b>{html.escape(keys)}</b></td><td>{html.escape(what)}</td></tr>")
        columns.append(f"<td valign=top style='padding-right: 16px'><table cellpadding=2>{''.join(lines)}</table></td>")
    return f"<table><tr>{''.join(columns)}</tr></table>"


class MainMenu(QMenu):
    """The one menu, made from the list of commands."""

    def __init__(
        self, window: QWidget, commands: list[Command], session: Session, run: Callable[[Command], None]
    ) -> None:
        super().__init__(window)
        self._session, self._actions = session, list[tuple[Command, QAction]]()
        menus: dict[str, QMenu] = {"top": self, "end": self}
        for command in commands:
            action = QAction(command.name, window, checkable=command.is_on is not None)
            action.setShortcuts([QKeySequence(keys) for keys in command.keys.split()])
            action.triggered.connect(lambda _=False, command=command: run(command))
            window.addAction(action)
            self._actions.append((command, action))
            if command.menu and command.menu not in menus:
                if command.menu == "Edit":
                    self.addSeparator()
                menus[command.menu] = self.addMenu(command.menu)
            if command.name in _AFTER_A_LINE:
                menus[command.menu].addSeparator()
            if command.menu:
                menus[command.menu].addAction(action)
            if command.keys == "Ctrl+O":
                recent = self.addMenu("Recent")
                recent.aboutToShow.connect(partial(self._list_recent, recent))
        window.addAction(self.addAction("Quit", QKeySequence("Ctrl+Q"), window.close))
        self.aboutToShow.connect(self.tick)
        self.grey_out_in(self)

    def named(self, *names: str) -> list[QAction]:
        return [action for command, action in self._actions if command.name in names]

    def grey_out_in(self, menu: QMenu) -> None:
        """Grey out the commands that cannot run, while that menu shows. Their keys always work."""
        menu.aboutToShow.connect(partial(self._enable, False))
        menu.aboutToHide.connect(partial(self._enable, True))

    def _enable(self, all_of_them: bool) -> None:
        for command, action in self._actions:
            if command.can_run and self._session.board:
                action.setEnabled(all_of_them or command.can_run(self._session.board))

    def press(self, keys: QKeySequence) -> None:
        """Carry out the command that has this shortcut, if one has."""
        for action in [action for _, action in self._actions] + self.actions():
            if keys in action.shortcuts():
                action.trigger()
                return

    def tick(self) -> None:
        """Mark the commands that are on."""
        for command, action in self._actions:
            if command.is_on and self._session.board:
                action.setChecked(command.is_on(self._session.board))

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in self._session.library.recent[:_MOST_RECENT]:
            menu.addAction(path.stem.replace("&", "&&"), partial(self._session.open, path))
