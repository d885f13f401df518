"""The commands as a menu, and as the window's keys."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from inkplane.app.commands import Command
from inkplane.app.library.session import Session

_MOST_RECENT = 12
_AFTER_A_LINE = "Name this drawing…", "Timeline", "Select all", "Plain", "Add a page", "Hide the interface"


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
