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


def commands_of(window: MainWindow) -> dict[str, list[Command]]:
    """Give everything that the window's menu and keys can do, in the menu's order, under the headings of the help."""
    topics = {"Drawings": _files, "Edit": _edits, "Paper": _papers, "Go": _moves, "View": _views, "Brush": _tools}
    return {name: listed(window) for name, listed in topics.items()}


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
        Command("Edit", "Undo", "Ctrl+Z", Board.undo, can_run=Board.can_undo),
        Command(
            "Edit",
            "Redo",
            "Ctrl+Shift+Z Ctrl+Y",
            partial(Board.undo, forward=True),
            can_run=partial(Board.can_undo, forward=True),
        ),
        Command("Edit", "Bring back what was undone", "Ctrl+Shift+R", window.recover),
        Command("Edit", "Select all", "Ctrl+A", window.select_all),
        Command("Edit", "Cut", "Ctrl+X", lambda board: window.copy(board, cuts=True), can_run=_has_selection),
        Command("Edit", "Copy", "Ctrl+C", window.copy, can_run=lambda board: bool(board.words or len(board.selection))),
        Command("Edit", "Paste at the pointer", "Ctrl+V", lambda _: window.paste()),
        Command("Edit", "Duplicate", "Ctrl+D", editing.duplicate, can_run=_has_selection),
        Command("Edit", "Delete", "Del Backspace", editing.delete, can_run=_has_selection),
        Command(
            "Edit", "Highlight the selected words", "Ctrl+U", window.highlight, can_run=lambda board: bool(board.words)
        ),
        Command("Edit", "Type at the pointer", "Ctrl+T", window.start_typing),
        Command("Edit", "Font…", "", window.ask_for_a_font),
        Command("Edit", "Hide or show the layer", "Ctrl+H", lambda _: window.layers.flip("visible")),
        Command("", "Layers", "Ctrl+L", lambda _: window.layers.setVisible(window.layers.isHidden())),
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
        Command("Paper", "Insert a page after this one", "Ctrl+Shift+Return", paging.insert_page),
        Command("Paper", "Duplicate this page", "", paging.duplicate_page, can_run=_has_pages),
        Command("Paper", "Remove this page, with its ink", "", paging.remove_page, can_run=_has_pages),
    ]


def _has_selection(board: Board) -> bool:
    return bool(len(board.selection))


def _has_pages(board: Board) -> bool:
    return bool(board.document.pages)


def _moves(window: MainWindow) -> list[Command]:
    return [
        Command("Go", "Sidebar", "F9", lambda board: window.guide.toggle_sidebar(board)),
        Command("Go", "Find…", "Ctrl+F", lambda board: window.guide.find(board)),
        Command("Go", "Go to a page…", "Ctrl+J", lambda board: window.guide.ask_for_a_page(board)),
        Command("Go", "Back to where you were", "Alt+Left", Board.go_back),
        Command("Go", "Read on", "PgDown", partial(paging.read_on, by=1)),
        Command("Go", "Read back", "PgUp", partial(paging.read_on, by=-1)),
        Command("Go", "Next page", "Ctrl+PgDown", partial(paging.turn_page, by=1)),
        Command("Go", "Previous page", "Ctrl+PgUp", partial(paging.turn_page, by=-1)),
    ]


def _views(window: MainWindow) -> list[Command]:
    library, view = window.session.library, window.view

    def turn(degrees: float, board: Board) -> None:
        degrees = -degrees if view.mirrored else degrees
        if len(board.selection):
            editing.rotate(board, degrees)
        else:
            board.zoom_and_turn(board.middle, degrees=degrees)

    def zoom(steps: int, board: Board) -> None:
        board.zoom_and_turn(board.middle, 2 ** (steps / (4 if board.document.pages else 1)))

    def flip_wheel(board: Board) -> None:
        field = "wheel_scrolls_pages" if board.document.pages else "wheel_scrolls"
        setattr(library, field, not getattr(library, field))

    def step(shift: tuple[int, int], pixels: int, board: Board) -> None:
        if len(board.selection):
            editing.nudge(board, -np.sign(view.unmirrored(shift)) * pixels)
        else:
            board.pan(view.unmirrored(shift))

    return [
        Command("View", "Show everything", "Home F", Board.show_everything),
        Command("View", "Fit this page", "Shift+Home", lambda board: paging.turn_page(board, 0)),
        Command("View", "Actual size, upright", "Ctrl+0", lambda board: board.look(board.view.center, 1, 0)),
        Command("", "Zoom in", "Ctrl+= Ctrl++", partial(zoom, 1)),
        Command("", "Zoom out", "Ctrl+-", partial(zoom, -1)),
        Command("", "Turn the view or selection left", ",", partial(turn, -TURN_STEP)),
        Command("", "Turn it right", ".", partial(turn, TURN_STEP)),
        _switch("View", "Mirror", "Shift+M", view, "mirrored"),
        Command("View", "Hide the interface", "Tab", lambda _: window.toggle_interface()),
        Command("View", "Full screen", "F11", lambda _: window.toggle_full_screen()),
        Command(
            "View", "Dark interface", "", lambda _: window.set_dark(not library.dark), lambda _: bool(library.dark)
        ),
        Command("View", "The wheel scrolls", "", flip_wheel, lambda _: view.wheel_scrolls),
        Command("end", "Timeline", "Y", window.toggle_timeline),
        Command("", "Play or pause the timeline", "K", window.play),
        Command("end", "Keys", "F1", lambda _: window.toggle_help()),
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
