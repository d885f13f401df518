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

    menu: str  # "Edit", "Paper" or "View"; or "top" or "end" of the main one
    name: str
    keys: str  # separated by spaces
    run: Callable[[Board], object]
    is_on: Callable[[Board], bool] | None = None  # for one that is ticked
    waits: bool = False  # it is for the next stroke, and lets this one go on


_OTHER_INPUT = [
    ("Space + drag, right drag", "Pan"),
    ("Wheel, pinch, Ctrl + drag", "Zoom"),
    ("Alt + drag, Alt + wheel", "Turn"),
    ("Hold `", "Zoom out for a look"),
    ("Shift + move sideways", "Brush size"),
    ("Shift + drag", "Square, circle, even angle"),
    ("1 to 9, 0", "Opacity"),
    ("Ctrl+1 to Ctrl+7", "Colors"),
    ("Arrows", "Pan, or nudge the selection"),
    ("The pen's other end", "Erase"),
]


def help_page(commands: list[Command]) -> str:
    """The table of keys and gestures, as HTML."""
    rows = [(entry.key, entry.name) for entry in TOOLS.values()] + _OTHER_INPUT
    rows += [(command.keys.split()[0], command.name) for command in commands if command.name and command.keys]
    cells = [f"<td><b>{html.escape(keys)}</b></td><td>{html.escape(name)}</td>" for keys, name in rows]
    half = (len(cells) + 1) // 2
    lines = [
        f"<tr>{cells[row]}<td width=16></td>{''.join(cells[half + row : half + row + 1])}</tr>" for row in range(half)
    ]
    return f"<table cellpadding=2>{''.join(lines)}</table>"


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

    def named(self, *names: str) -> list[QAction]:
        return [action for command, action in self._actions if command.name in names]

    def tick(self) -> None:
        """Mark the commands that are on."""
        for command, action in self._actions:
            if command.is_on and self._session.board:
                action.setChecked(command.is_on(self._session.board))

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in self._session.library.recent[:_MOST_RECENT]:
            menu.addAction(path.stem.replace("&", "&&"), partial(self._session.open, path))
