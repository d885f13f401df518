"""The paint app: end to end in its real window, and its tools without one."""

import signal
import sys

import numpy as np
import pytest
from PIL import Image

import inkplane as ip
from desktop import eventually
from foreign import milton
from inkplane.app import navigation, tools
from inkplane.app.board import Board, Brush
from inkplane.app.library import Library
from oracle import Stroke
from painter import Painter
from reference import assert_close, expected
from support import ROOT, python, too_big_for_a_tiny_gpu

BOARD, CHALK, RED, BLUE = (0x17, 0x1B, 0x22), (0xF4, 0xF1, 0xEA), (255, 0, 0), (0, 0, 255)
x11 = pytest.mark.skipif(sys.platform != "linux", reason="drives X11")


@pytest.fixture
def launch(screen, tmp_path):
    apps = []

    def launch(**environment):
        apps.append(Painter(tmp_path, screen | environment))
        return apps[-1]

    yield launch
    for app in apps:
        if not app.process.stdout.closed:
            app.kill()


@x11
def test_a_lesson_survives_a_kill(launch, tmp_path):
    app = launch()
    assert app.ask("len(document.layers[0])") > 1000  # the welcome drawing
    app.key("ctrl+n")
    app.until("document.bounds is None")
    assert app.ask("document.path") is None

    # Three layers: red by pen, chalk by mouse, blue by pen.
    app.run("board.brush.size, board.brush.color = 30, '#ff0000'")
    app.pen([(300, 300), (400, 300), (500, 300)])
    assert app.ask("document.path.parent.name") == "inkplane"
    app.run("window.layers.add(); board.brush.color = '#f4f1ea'")
    app.drag((400, 220), (400, 300), (400, 420))
    app.shows({(400, 300): CHALK, (320, 300): RED})
    app.run("window.layers.add(); board.brush.color = '#0000ff'")
    app.pen([(300, 380), (500, 380)], pressure=0.1)
    app.shows({(400, 380): BLUE, (320, 380): BLUE, (320, 388): BOARD})

    # The pen's other end erases the middle layer alone.
    app.run("window.layers.list.setCurrentRow(1)")
    app.pen([(400, 290), (400, 390)], eraser_end=True)
    erased = {(400, 300): RED, (400, 340): BOARD, (400, 380): BLUE, (400, 230): CHALK}
    app.shows(erased)

    app.run("window.layers.list.setCurrentRow(2)")
    app.key("s")
    app.drag((260, 260), (540, 260), (540, 340), (260, 340))
    app.until("len(board.selection) == 1")
    app.drag((400, 300), (450, 400), (600, 500))
    app.shows({(320, 300): BOARD, (520, 500): RED})
    app.key("ctrl+z")
    app.shows(erased | {(520, 500): BOARD})

    app.key("b", *["ctrl+minus"] * 5)
    app.until("board.view.zoom == 2 ** -5")
    app.pen([(800, 600), (900, 600)])
    app.shows({(850, 600): BLUE, (400, 300): BOARD})
    app.xdotool("mousemove", "--window", app.window, 900, 200, "click", "--repeat", 63, "--delay", 2, 4)
    app.until("board.view.zoom == 2 ** 15")
    app.pen([(600.5, 400), (700.5, 400)])
    deep = {(650, 400): BLUE, (650, 413): BLUE, (650, 417): BOARD}
    app.shows(deep)
    eventually(lambda: "32768" in (tmp_path / "inkplane" / "state.json").read_text())
    app.run("document.flush()")
    app.kill()

    app = launch()
    app.shows(deep)
    assert app.ask("[[len(layer) for layer in document.layers], board.brush.size]") == [[3, 2, 1], 30]
    app.key("ctrl+e")
    app.until("window.isActiveWindow() is False")
    app.key("Down", "Return")  # what is on screen
    app.until("any(each.inherits('QFileDialog') and each.isActiveWindow() for each in window.children())")
    app.xdotool("type", "lesson")
    app.key("Return")
    eventually((tmp_path / "lesson.png").exists)
    with Image.open(tmp_path / "lesson.png") as image:
        assert image.size == (2400, 1500)
        assert [image.getpixel((x * 15 // 8, y * 15 // 8))[:3] for x, y in deep] == list(deep.values())
    app.until("window.isActiveWindow()")
    app.key("ctrl+q")
    assert app.ends_cleanly()


@x11
@too_big_for_a_tiny_gpu
def test_imports_trouble_and_idling_on_a_dense_screen(launch, tmp_path, renderer):
    (tmp_path / "old.mlt").write_bytes(milton(9))
    app = launch(INKPLANE_RENDERER=renderer, QT_SCALE_FACTOR="1.25")
    app.run("import pathlib; window.resize(900, 560); window.session.open(pathlib.Path('old.mlt'))")
    assert app.ask("window.note.label.text()") == "This is a copy of old.mlt; left out 1 blur."
    app.shows({(600, 650): (64, 128, 191)})
    app.run("window.layers.list.setCurrentRow(0)")
    app.pen([(300, 500), (500, 500)])
    assert "hidden" in app.ask("window.note.label.text()")

    app.run("window.layers.add(); document.flush(); document.path.unlink()")
    app.pen([(300, 500), (500, 500)])
    assert "Not saved" in app.until("window.alarm.isVisible() and window.alarm.label.text()")
    app.run("import pathlib; window.session.save_as(pathlib.Path('rescued.inkplane'), False)")
    assert not app.ask("window.alarm.isVisible()")
    assert len(ip.load(tmp_path / "rescued.inkplane").layers[3]) == 1
    app.shows({(500, 625): CHALK})

    app.key("Tab")
    app.until("not window.brush_panel.isVisible()")
    app.until("not (window.view._frame.isActive() or window.session._soon.isActive())")  # nothing ticks at rest
    app.process.send_signal(signal.SIGINT)
    assert app.ends_cleanly()


def test_with_no_display_the_command_says_what_to_do(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert "inkplane render" in python("-m", "inkplane", check=False).stderr
    assert "no such file or command" in python("-m", "inkplane", "rendr", check=False).stderr


@pytest.fixture
def board():
    board = Board(ip.Document(), Brush(color="black", size=6, opacity=0.5), (160, 120), 1)
    board.look((1e6, -50), 4, 30)
    return board


def shown(board):
    board.viewport.update(board.view)
    return board.viewport.surface.pixels()


def drag(board, tool, *points):
    """Gives the pixels just before the release."""
    gesture = tool(board, np.array(points[0], float), 1)
    for point in points[1:]:
        gesture.move(np.array(point, float), 1)
        gesture.show()
        live = shown(board)
    gesture.finish()
    return live


@pytest.mark.parametrize("tool", [tools.Freehand, tools.Eraser, tools.Ellipse, tools.Grid])
def test_a_live_stroke_looks_as_the_finished_one(board, tool):
    drag(board, tools.Figure, (0, 0), (160, 120))
    under = board.layer
    board.layer = board.document.add_layer()
    drag(board, tools.Rectangle, (30, 30), (130, 90))
    board.layer, under.opacity, before = under, 0.7, shown(board)
    turns = np.linspace(0, 14, 90)
    live = drag(board, tool, *np.c_[80 + 60 * np.cos(turns * 1.3), 60 + 45 * np.sin(turns)])
    assert (live != before).any()
    assert_close(live, ip.render(board.document, board.size, view=board.view), 1)
    assert_close(shown(board), live, 1)


def test_figures_are_upright_on_a_turned_screen_and_blend_once(board):
    board.brush.grid_columns, board.brush.grid_rows = 2, 1
    drag(board, tools.Grid, (20, 20), (140, 100))
    lines = [(20, 20), (140, 20), (140, 100), (20, 100), (20, 20), (80, 20), (80, 100)]
    assert_close(shown(board), expected([Stroke(lines, 6, (0, 0, 0, 0.5))], board.size, (1, 1, 1, 1)), 1)
    drag(board, tools.Eyedropper, (0, 0), (80, 60))
    assert board.brush.color == "#808080"


def test_the_lasso_scales_recolors_copies_and_deletes(board):
    board.look((0, 0), 1, 0)
    drag(board, tools.Figure, (40, 40), (60, 60))
    drag(board, tools.lasso_or_move, (50, 50), (50, 50))
    live = drag(board, tools.lasso_or_move, (71, 71), (113, 113))  # from the corner at (29, 29), twice as far
    assert_close(live, expected([Stroke([(51, 51), (91, 91)], 12, (0, 0, 0, 0.5))], board.size, (1, 1, 1, 1)), 1)
    assert_close(shown(board), live, 1)
    board.brush.color = "red"
    board.recolor_selection()
    original = board.selection
    board.paste(board.document.get(original), (100, 30))
    copy = board.document.get(board.selection)
    assert (copy.colors.tolist(), board.on_screen(copy.points).tolist()) == ([[1, 0, 0, 0.5]], [[80, 10], [120, 50]])
    board.delete_selection()
    assert board.layer.ids.tolist() == original.tolist()


def test_navigation_keeps_what_is_under_the_pointer(board):
    held = board.on_canvas((30, 40))
    drag(board, navigation.Zoom, (30, 40), (120, 40))
    drag(board, navigation.Pan, (30, 40), (35.4, 38), (41, 50))
    assert (board.view.zoom, *board.on_screen(held)) == pytest.approx((8, 41, 50))
    drag(board, navigation.Turn, (150, 60), (80, 110))
    assert board.view.angle == pytest.approx(120)
    board.zoom_and_turn((0, 0), 1e-30)
    assert board.view.zoom == 2**-24


@pytest.mark.parametrize("memory", ["", "[]", '{"recent": {"a": [1]}}', '{"recent": {}, "brush": {"color": 5}}'])
def test_unnamed_drawings_are_found_whatever_became_of_the_apps_memory(memory, tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path)
    for _ in range(2):
        with ip.Document() as document:
            Library().give_a_file(document, "same")
    (tmp_path / "state.json").write_text(memory)
    assert (len(Library().recent), Library().brush) == (2, Brush())


def test_moved_ink_keeps_its_erasures_and_meets_no_others(board):
    board.look((80, 60), 1, 0)
    board.brush.eraser_size, board.brush.opacity = 20, 1
    for y in (20, 50):
        drag(board, tools.Figure, (40, y), (120, y))
    for path in ([(0, 50), (160, 50)], [(80, 0), (80, 30)], [(50, 100), (60, 100)]):
        drag(board, tools.Eraser, *path)
    drag(board, tools.Figure, (80, 90), (80, 110))
    drag(board, tools.lasso_or_move, (30, 5), (130, 5), (130, 65), (30, 65))
    assert len(board.selection) == 1
    drag(board, tools.lasso_or_move, (60, 20), (60, 100))
    inked = shown(board)[..., 0] < 128
    assert not inked[:85].any()
    assert inked[100, [45, 55, 65, 75, 80, 85, 95]].tolist() == [True, True, True, False, True, False, True]


def test_the_brush_shows_on_any_paper(board):
    for paper in ("white", "black", "white"):
        board.document.background = paper
        board.choose_visible_color()
        assert abs(board.brush.rgba[0] - board.document.background[0]) > 0.8


def test_what_is_drawn_while_the_app_gets_ready_is_kept(tmp_path):
    script = """if True:
        from inkplane.app import start
        from inkplane.app.welcome import blank
        from tablet import Pen
        events, window = start.application(), start.MainWindow(start.Library())
        window.show()
        pen = Pen(window.view)
        for y in (200, 300):
            pen.draw([(300, y), (400, y), (500, y)], 1)
        window.session.show(document := blank(), "")
        window.view.draw_frame()
        left, top, right, bottom = document.bounds
        assert (len(document.layers[0]), round(right - left - (bottom - top))) == (2, 100), document.bounds
        window.close()"""
    python("-c", script, QT_QPA_PLATFORM="offscreen", XDG_DATA_HOME=tmp_path, PYTHONPATH=ROOT / "benchmarks")
