"""The menu and the keys, which are Milton's where it has one."""

from collections.abc import Callable
from functools import partial

import numpy as np

from inkplane.app import paging
from inkplane.app.board import Board
from inkplane.app.menu import Command
from inkplane.app.tools import editing
from inkplane.app.tools.brush import SWATCHES
from inkplane.app.tools.toolbox import TOOLS
from inkplane.app.window import MainWindow
from inkplane.navigation.navigator import PAN_STEPS, TURN_STEP


def commands_of(window: MainWindow) -> list[Command]:
    """Everything that the window's menu and keys can do, in the menu's order."""
    return [*_files(window), *_edits(window), *_papers(window), *_views(window), *_tools(window)]


def _files(window: MainWindow) -> list[Command]:
    session = window.session
    return [
        Command("top", "New", "Ctrl+N", lambda _: session.new()),
        Command("top", "Drawings…", "Ctrl+G", lambda _: window.show_gallery()),
        Command("top", "Open…", "Ctrl+O", lambda _: session.open()),
        Command("top", "Insert a picture or a PDF…", "Ctrl+I", lambda _: window.ask_to_insert()),
        Command("top", "Name this drawing…", "Ctrl+S", lambda _: session.name()),
        Command("top", "Save as…", "Ctrl+Shift+S", lambda _: session.name(always=True)),
        Command("top", "Export…", "Ctrl+E", window.export),
        Command("", "", "Shift+Esc", lambda _: window.exports.cancel(), waits=True),
    ]


def _edits(window: MainWindow) -> list[Command]:
    return [
        Command("Edit", "Undo", "Ctrl+Z", Board.undo),
        Command("Edit", "Redo", "Ctrl+Shift+Z Ctrl+Y", partial(Board.undo, forward=True)),
        Command("Edit", "Bring back what was undone", "Ctrl+Shift+R", window.recover),
        Command("Edit", "Select all", "Ctrl+A", window.select_all),
        Command("Edit", "Cut", "Ctrl+X", lambda board: window.copy(board, cuts=True)),
        Command("Edit", "Copy", "Ctrl+C", window.copy),
        Command("Edit", "Paste at the pointer", "Ctrl+V", lambda _: window.paste()),
        Command("Edit", "Duplicate", "Ctrl+D", editing.duplicate),
        Command("Edit", "Delete", "Del Backspace", editing.delete),
        Command("", "", "Esc", window.escape),
    ]


def _papers(window: MainWindow) -> list[Command]:
    def color(name: str, own: str) -> Command:
        def is_on(board: Board) -> bool:
            return "#" + bytes(round(255 * each) for each in board.document.background[:3]).hex() == own

        return Command("Paper", name, "", lambda _: window.set_paper_color(own), is_on)

    def ruling(name: str, own: str | None) -> Command:
        return Command("Paper", name, "", lambda _: window.set_ruling(own), lambda board: board.document.ruling == own)

    return [
        color("Light", paging.WHITEBOARD),
        color("Dark", paging.BLACKBOARD),
        Command("Paper", "Another color…", "", window.pick_paper_color),
        *[ruling(name, own) for name, own in paging.RULINGS.items()],
        _switch("Paper", "Snap to the ruling", "Shift+G", window.session.library.brush, "snaps"),
        Command("Paper", "Add a page", "Ctrl+Enter Ctrl+Return", paging.add_page),
        Command("Paper", "Add an A4 page", "", partial(paging.add_page, paper="a4")),
        Command("Paper", "Add a Letter page", "", partial(paging.add_page, paper="letter")),
        Command("Paper", "Remove this page", "", paging.remove_page),
        Command("Paper", "Next page", "PgDown", lambda board: window.say(paging.turn_page(board, 1))),
        Command("Paper", "Previous page", "PgUp", lambda board: paging.turn_page(board, -1)),
    ]


def _views(window: MainWindow) -> list[Command]:
    library, view = window.session.library, window.view

    def turn(degrees: float, board: Board) -> None:
        degrees = -degrees if view.mirrored else degrees
        if len(board.selection):
            editing.rotate(board, degrees)
        else:
            board.zoom_and_turn(board.middle, degrees=degrees)

    def step(shift: tuple[int, int], pixels: int, board: Board) -> None:
        if len(board.selection):
            editing.nudge(board, -np.sign(view.unmirrored(shift)) * pixels)
        else:
            board.pan(view.unmirrored(shift))

    return [
        Command("View", "Show everything", "Home F", Board.show_everything),
        Command("View", "Fit this page", "Shift+Home", lambda board: paging.turn_page(board, 0)),
        Command("View", "Actual size, upright", "Ctrl+0", lambda board: board.look(board.view.center, 1, 0)),
        Command("", "Zoom in", "Ctrl+= Ctrl++", lambda board: board.zoom_and_turn(board.middle, 2)),
        Command("", "Zoom out", "Ctrl+-", lambda board: board.zoom_and_turn(board.middle, 0.5)),
        Command("", "Turn the view or selection left", ",", partial(turn, -TURN_STEP)),
        Command("", "Turn it right", ".", partial(turn, TURN_STEP)),
        _switch("View", "Mirror", "Shift+M", view, "mirrored"),
        Command("View", "Hide the interface", "Tab", lambda _: window.toggle_interface()),
        Command("View", "Full screen", "F11", lambda _: window.toggle_full_screen()),
        Command(
            "View", "Dark interface", "", lambda _: window.set_dark(not library.dark), lambda _: bool(library.dark)
        ),
        _switch("View", "The wheel scrolls", "", library, "wheel_scrolls"),
        Command("end", "Timeline", "Y", window.toggle_timeline),
        Command("", "Play or pause the timeline", "K", window.play),
        Command("end", "Keys", "F1", lambda _: window.help.setVisible(window.help.isHidden())),
        Command("", "Menu", "M", lambda _: window.menu_button.showMenu()),
        *[Command("", "", key.title(), partial(step, shift, 1)) for key, shift in PAN_STEPS.items()],
        *[Command("", "", f"Shift+{key.title()}", partial(step, shift, 10)) for key, shift in PAN_STEPS.items()],
    ]


def _tools(window: MainWindow) -> list[Command]:
    panel, brush = window.brush_panel, window.session.library.brush

    def resize(factor: float, board: Board) -> None:
        if len(board.selection):
            window.view.end_gesture()
            editing.change_width(board, factor)
        else:
            panel.resize_brush(factor)

    def key(keys: str, run: Callable[[], object]) -> Command:
        return Command("", "", keys, lambda _: run(), waits=True)

    return [
        _switch("", "Dashed shapes", "D", brush, "dashed"),
        _switch("", "Filled shapes", "Shift+F", brush, "filled"),
        Command("", "Thinner brush or selection", "[", partial(resize, 0.8), waits=True),
        Command("", "Thicker", "]", partial(resize, 1.25), waits=True),
        Command("", "Next color", "C", lambda _: panel.choose_next()),
        Command("", "Color wheel", "W", lambda _: panel.show_wheel()),
        *[key(f"Ctrl+{number}", partial(panel.choose, own)) for number, own in enumerate(SWATCHES.values(), 1)],
        *[key(str(tenth % 10), partial(panel.set, "opacity", tenth / 10)) for tenth in range(1, 11)],
        *[key(entry.key, partial(window.choose_tool, tool)) for tool, entry in TOOLS.items()],
    ]


def _switch(menu: str, name: str, keys: str, owner: object, field: str) -> Command:
    def flip(_: Board) -> None:
        setattr(owner, field, not getattr(owner, field))

    return Command(menu, name, keys, flip, lambda _: getattr(owner, field), waits=not menu)
