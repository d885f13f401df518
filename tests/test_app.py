"""The paint app, end to end in its real window."""

import signal
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import inkplane as ip
from desktop import eventually, running
from foreign import milton
from painter import Painter
from support import ROOT, need_tool, python, sample, too_big_for_a_tiny_gpu
from test_handouts import texts_of, write_worksheet
from test_items import encoded
from test_smoothing import handwriting

BOARD, CHALK, RED, BLUE = (0x17, 0x1B, 0x22), (0xF4, 0xF1, 0xEA), (255, 0, 0), (0, 0, 255)
WHITE = 255, 255, 255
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
    app.key("p", "n", "Tab", "Down", "Return")  # a PNG of what is on screen
    answer_the_file_dialog(app, "lesson")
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
    assert app.ask("window.note.label.text()") == "This is a copy of old.mlt; left out 1 layer effect."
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


def answer_the_file_dialog(app, name):
    app.until("any(each.inherits('QFileDialog') and each.isActiveWindow() for each in window.children())")
    app.xdotool("type", name)
    app.key("Return")


def drop(app, name, point):
    app.run(f"""if True:
        import os
        from PySide6 import QtCore, QtGui
        (mime := QtCore.QMimeData()).setUrls([QtCore.QUrl.fromLocalFile(os.path.abspath({name!r}))])
        Qt = QtCore.Qt
        window.dropEvent(QtGui.QDropEvent(QtCore.QPointF{point}, Qt.CopyAction, mime, Qt.NoButton, Qt.NoModifier))""")


def click(app, x, y):
    app.xdotool("mousemove", "--window", app.window, x, y, "click", 1)


KINDS = "[document.item(id).kind for id in board.layer.items]"


@x11
def test_a_whole_lesson(launch, screen, tmp_path):
    need_tool("xclip", "xclip")
    write_worksheet(tmp_path / "sheet.pdf", 2)
    app = launch()
    drop(app, "sheet.pdf", (600, 400))
    app.shows({(300, 200): (0, 128, 128), (1000, 300): WHITE, (1250, 300): BOARD})
    assert app.ask("board.brush.color") == "#16181d"

    app.key("x")
    click(app, 640, 130)
    app.until("window.view.editor.hasFocus()")
    app.xdotool("type", "Fractons")  # every one of these letters is also a tool's key
    app.key("Escape")
    app.until("not window.view.editor.writing")
    click(app, 650, 130)
    app.until("window.view.editor.hasFocus()")
    app.key("End", "Left", "Left", "Left", "i", "Escape")
    app.until("not window.view.editor.writing and document.item(0).text == 'Fractions'")

    (tmp_path / "shot.png").write_bytes(encoded(np.full((80, 120, 3), BLUE, np.uint8)))
    with running("xclip", "-quiet", "-selection", "clipboard", "-t", "image/png", tmp_path / "shot.png", env=screen):
        app.until("__import__('PySide6').QtGui.QGuiApplication.clipboard().mimeData().hasImage()")
        app.xdotool("mousemove", "--window", app.window, 1000, 300)
        app.key("ctrl+v")
        app.shows({(950, 270): BLUE, (1050, 330): BLUE, (1075, 300): WHITE})

    app.key("b")
    app.until("not len(board.selection)")
    written = handwriting()
    for samples in written:
        app.run(f"Pen(window.view).draw({(samples - np.concatenate(written).min(0) + (200, 520)).tolist()}, 0.6)")
    app.key("n")
    app.until("board.brush.pen == 'highlighter'")
    app.pen([(300, 420), (500, 420), (720, 420)])
    app.key("a")
    app.drag((800, 420), (900, 350))
    app.key("x")
    click(app, 850, 600)
    app.until("window.view.editor.hasFocus()")
    app.xdotool("type", "Answer")
    app.key("Escape", "e")
    app.until("window.brush_panel.size_name == 'eraser_size'")
    app.run("board.brush.eraser_size = 70")
    app.pen([(830, 600), (900, 600), (980, 600)])
    app.key("p")
    app.drag((900, 700), (1000, 700))
    app.until("not window.view.laser")
    app.key("ctrl+Next")
    app.until("board.view.center[1] > 224")
    app.key("x")
    click(app, 640, 600)
    app.until("window.view.editor.hasFocus()")
    app.xdotool("type", "Homework")
    app.until("window.view.editor.writing.saved == 'Homework'")
    app.run("document.flush()")
    kinds = app.ask(KINDS)
    assert kinds == ["text", "image", *["stroke"] * (len(written) + 3), "text", "stroke", "text"]
    app.kill()

    app = launch()
    assert app.ask(KINDS) == kinds
    app.key("y")
    app.until("window.timeline.is_open")
    app.run("window.timeline.seek(0)")
    assert app.ask(f"[len(board.shown.layers[0].items), {KINDS}]") == [0, kinds]
    app.key("Escape", "ctrl+e")
    app.until("not window.isActiveWindow()")
    app.key("Return")
    answer_the_file_dialog(app, "handout.v2")
    assert "gained .pdf" in app.until("'Exported' in window.note.label.text() and window.note.label.text()")
    first, second = texts_of(tmp_path / "handout.v2.pdf")
    assert (sorted(first), sorted(second)) == (["Exercise0", "Fractions"], ["Exercise1", "Homework"])
    assert b"/Luminosity" not in (tmp_path / "handout.v2.pdf").read_bytes()


@x11
def test_no_notice_takes_ink_and_the_smallest_screen_holds_every_control(launch):
    app = launch(QT_SCALE_FACTOR="1.5")
    app.key("ctrl+n")
    app.until("document.bounds is None")
    app.run("window.resize(760, 420)")
    app.until("window.size().toTuple() == (760, 420)")
    for number, name in enumerate(("note", "exports"), 1):
        app.run(f"window.note.hide(); window.{name}.say('Words ' * 40)")
        x, y = app.until(f"window.{name}.isVisible() and (window.{name}.geometry().center() * 1.5).toTuple()")
        app.drag((x, y), (x + 30, y))
        app.until(f"len(board.layer) == {number}")
    app.key("F1", "y")
    app.run("window.layers.show()")
    app.until("window.help.isVisible() and window.timeline.isVisible()")
    panels = "[each for each in window.children() if each.objectName() == 'panel' and each.isVisible()]"
    fits = "window.rect().contains(own.geometry()) and own.height() >= own.minimumSizeHint().height()"
    assert app.ask(f"[{fits} for own in {panels}]") == [True] * 8
    app.key("F9")  # the sidebar leaves less room still
    app.until("window.view.width() < 760 and window.brush_panel.geometry().right() < window.view.width()")
    app.until("window.brush_panel.width() >= window.brush_panel.minimumSizeHint().width()")


@x11
def test_two_windows_share_the_clipboard_and_a_restart_is_as_it_was_left(launch, screen, tmp_path):
    app = launch()
    app.key("ctrl+n")
    app.until("document.bounds is None")
    app.run("window.layers.add(); window.layers.list.setCurrentRow(1); window.resize(1000, 640)")
    app.until("board.size == (1000, 640)")
    app.run("board.brush.size, board.brush.color = 20, '#ff0000'")
    app.pen([(300, 300), (400, 300)])
    app.key("shift+m")
    app.shows({(650, 300): RED, (350, 300): BOARD})
    app.pen([(300, 400), (400, 400)])
    app.shows({(350, 400): RED})
    app.key("shift+m", "ctrl+a", "ctrl+c")
    app.until("len(board.selection) == 2")
    pasting = """if True:
        from inkplane.app import start
        events, window = start.application(), start.MainWindow(library := start.Library(), start.commands_of)
        window.session.show(*start.first_drawing(library, None))
        window.paste()
        print(len(window.session.board.selection), events.clipboard().image().width(), len(library.recent))
        window.close()"""
    environment = screen | {"XDG_DATA_HOME": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", pasting], env=environment).split() == [b"2", b"872", b"2"]
    app.key("ctrl+q")
    assert app.ends_cleanly()
    app = launch()
    assert app.ask("[window.size().toTuple(), board.layer.name, len(document.layers)]") == [[1000, 640], "Layer 1", 2]


def run_unseen(script, folder):
    """With a window that has a blank board."""
    opening = """
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6 import QtGui, QtWidgets
from inkplane.app import start
from inkplane.app.library.welcome import blank
from tablet import Pen
events, window = start.application(), start.MainWindow(library := start.Library(), start.commands_of)
window.show()
window.session.show(document := blank())
view, board = window.view, window.session.board
"""
    environment = {"QT_QPA_PLATFORM": "offscreen", "XDG_DATA_HOME": folder, "PYTHONPATH": ROOT / "benchmarks"}
    assert (
        "Traceback" not in python("-c", f"{opening}if True:{script}\nwindow.close()", cwd=folder, **environment).stderr
    )


def test_a_pinch_on_macos_holds_its_centre_and_a_wheel_on_wayland_zooms(tmp_path):
    script = """
        class Pinch(QtWidgets.QPinchGesture):
            state = lambda _: Qt.GestureUpdated
        window.move(200, 100)
        held, pinch = board.on_canvas((300, 200)), Pinch()
        pinch.setCenterPoint(QPointF(300, 200)), pinch.setScaleFactor(2)
        view._pinch(board, pinch)
        assert (board.on_screen(held).tolist(), board.view.zoom) == ([300, 200], 2)

        Device = QtGui.QPointingDevice
        kinds = Device.DeviceType.TouchPad, Device.PointerType.Finger, Device.Capability.Position
        pad = Device("touchpad", 0, *kinds, 1, 0)
        def roll(pixels, phase):
            place, zoom, top = QPointF(300, 200), board.view.zoom, board.on_screen(held)[1]
            how = Qt.NoButton, Qt.NoModifier, phase, False, Qt.MouseEventNotSynthesized, pad
            events.sendEvent(view, QtGui.QWheelEvent(place, place, QPoint(0, pixels), QPoint(0, 120), *how))
            return board.view.zoom > zoom, round(board.on_screen(held)[1] - top)
        assert (roll(0, Qt.NoScrollPhase), roll(9, Qt.ScrollUpdate)) == ((True, 0), (False, 9))
        view.wheel_scrolls = True
        assert roll(0, Qt.NoScrollPhase) == (False, 90)"""
    run_unseen(script, tmp_path)


def test_an_input_method_composes_in_place_and_the_eyedropper_returns_to_the_pen(tmp_path):
    script = """
        from inkplane.app.tools import pens
        from inkplane.app.tools import gestures as tools
        window.choose_tool(tools.Type)
        Pen(view).draw([(300, 300)])
        events.sendEvent(view.editor, QtGui.QInputMethodEvent("nihon", []))
        view.draw_frame()
        assert board.viewport.surface.pixels()[290:310, 300:360, 0].max() > 200 and document.bounds is None
        (event := QtGui.QInputMethodEvent()).setCommitString("日本")
        events.sendEvent(view.editor, event)
        window.choose_tool(pens.SoftBrush)
        assert document.item(0).text == "日本"
        window.choose_tool(tools.Eyedropper)
        Pen(view).draw([(500, 500)])
        assert (view.tool, board.brush.color) == (pens.SoftBrush, "#171b22")"""
    run_unseen(script, tmp_path)


def test_a_stray_tap_after_undos_gets_a_notice_that_brings_them_back(tmp_path):
    script = """
        for y in range(300, 380, 10):
            Pen(view).draw([(300, y), (400, y)])
        for _ in range(7):
            board.undo()
        Pen(view).draw([(500, 300)])
        assert "7 items" in window.note.label.text() and "Ctrl+Shift+R" in window.note.label.text()
        window.run(next(command for command in window.commands if command.keys == "Ctrl+Shift+R"))
        assert (len(board.layer), window.note.label.text()) == (9, "Brought back 7 items.")"""
    run_unseen(script, tmp_path)


def test_the_gallery_and_every_export(tmp_path):
    script = """
        import pathlib
        from inkplane.app import paging
        from inkplane.app.panels.export_dialog import ExportDialog
        from inkplane.app.panels.gallery import Gallery
        Pen(view).draw([(300, 300), (400, 350)])
        paging.add_page(board)
        window.timeline.open(board)
        Pen(view).draw([(300, 400), (400, 450)])
        assert (window.timeline.is_open, len(board.layer)) == (False, 2)
        dialog = ExportDialog(window, board)
        for row in range(dialog.formats.count()):
            dialog.formats.setCurrentRow(row)
            window.exports.start(document, path := pathlib.Path(f"{row}{dialog.format.suffix}"), dialog.options())
            window.exports._thread.join()
            events.processEvents()
            assert window.note.label.text() == f"Exported {path}.", window.note.label.text()

        gallery = Gallery(window, window.session)
        gallery.rename("Monday")
        assert window.windowTitle() == "Monday - inkplane"
        gallery.delete()
        assert (library.recent, window.session.board.document.bounds) == ([], None)
        gallery.undo()
        gallery._open()
        assert len(window.session.board.layer) == 2"""
    run_unseen(script, tmp_path)
    assert len(list(tmp_path.glob("[0-9]*"))) == 11


@pytest.mark.parametrize("seed", range(2))
def test_any_order_of_drags_and_commands_leaves_screen_and_file_right(seed, tmp_path):
    environment = {"QT_QPA_PLATFORM": "offscreen", "XDG_DATA_HOME": tmp_path, "PYTHONPATH": ROOT / "benchmarks"}
    python(ROOT / "tests" / "monkey.py", seed, 250, **environment)


def test_with_no_display_the_command_says_what_to_do(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert "inkplane render" in python("-m", "inkplane", check=False).stderr
    assert "no such file or command" in python("-m", "inkplane", "rendr", check=False).stderr


def test_what_is_drawn_while_the_app_gets_ready_is_kept(tmp_path):
    script = """if True:
        from inkplane.app import start
        from inkplane.app.library.welcome import blank
        from tablet import Pen
        events, window = start.application(), start.MainWindow(start.Library(), start.commands_of)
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


@x11
def test_finding_ones_way_in_a_textbook(launch, tmp_path):
    app, page = launch(), "int(window._page_buttons[1].text().split()[0])"
    app.run(f"import pathlib; window.session.open(pathlib.Path({str(sample('pdf/GeoTopo-komprimiert.pdf'))!r}))")
    count = app.ask("len(document.pages)")

    def click_on(widget, place):
        click(app, *app.ask(f"{widget}.mapTo(window, {place}).toTuple()"))

    click_on("window._page_buttons[1]", "window._page_buttons[1].rect().center()")
    app.until("window.isActiveWindow() is False")
    app.key("4", "2", "Return")
    app.until(f"{page} == 42 and window.isActiveWindow()")

    app.key("F9")
    app.until("window.guide.sidebar and window.guide.sidebar.pages._drawn.get(41)")
    app.run("window.guide.sidebar.tabs.button(1).click()")
    outline = "window.guide.sidebar.outline"
    click_on(f"{outline}.viewport()", f"{outline}.visualItemRect({outline}.topLevelItem(0)).center()")
    app.until(f"{page} < 10")
    app.key("alt+Left")
    app.until(f"{page} == 42")

    app.key("ctrl+f")
    app.until("window.guide.finder and window.guide.finder.field.hasFocus()")
    app.xdotool("type", "HAUSDORFFSCH")
    app.until("window.guide.finder.count.text().strip()[-1:].isdigit()")
    (left, top), (right, bottom) = app.ask("board.on_screen(board.found_here.reshape(2, 2)).round().tolist()")
    noted = app.ask(page)
    app.key("Escape", "u")
    app.until("not len(board.found) and window.view.tool.__name__ == 'Read'")
    app.drag((left + 2, (top + bottom) // 2), (right - 2, (top + bottom) // 2))
    app.until("board.words.lower() == 'hausdorffsch'")
    app.key("ctrl+u")
    app.until("len(board.layer) == 1")

    app.xdotool("mousemove", "--window", app.window, 300, 330)
    app.key("ctrl+t")
    app.until("window.view.editor.hasFocus()")
    app.xdotool("type", "$a^2+b^2$")
    app.key("Escape", "b")
    app.until("not window.view.editor.writing and document.item(board.layer.items[-1]).formula")
    angles = np.linspace(0, 6.2, 30)
    ring = (np.c_[np.cos(angles), np.sin(angles)] * (80, 74) + (600, 400)).round()
    app.xdotool("mousemove", "--window", app.window, *ring[0], "mousedown", 1)
    app.until("window.view.gesture is not None")
    app.xdotool(*[word for point in ring[1:] for word in ("mousemove", "--window", app.window, *point)])
    app.until("window.view.gesture._shape is not None")
    app.xdotool("mouseup", 1)
    app.until("len(document.item(board.layer.items[-1]).points) == 361")

    app.run("window.guide.sidebar.tabs.button(0).click()")
    app.run(f"window.guide.sidebar.pages.dropped.emit({noted - 1}, 1)")
    app.key("ctrl+shift+Return")
    app.until(f"{page} == 3 and len(document.pages) == {count + 1}")
    app.key("ctrl+Next")
    app.until(f"{page} == 4")
    app.run("window.guide.sidebar._buttons[2].click(); document.flush()")
    app.kill()

    app = launch()
    app.key("F9")
    app.until("window.guide.sidebar is not None")
    app.run("window.guide.sidebar.tabs.button(2).click()")
    assert app.ask("[len(document.pages), [index for index, _ in window.guide.sidebar.pages._listed]]") == [count, [1]]
    app.key("ctrl+e")
    app.until("window.isActiveWindow() is False")
    app.key("Tab", "1", "minus", "3", "Return")
    answer_the_file_dialog(app, "handout")
    eventually((tmp_path / "handout.pdf").exists)
    texts = texts_of(tmp_path / "handout.pdf")
    assert len(texts) == 3 and "hausdorffsch" in "".join(texts[1]).lower() and not "".join(texts[2]).strip()


@x11
def test_keys_work_under_a_russian_layout(launch):
    app = launch()
    app.key("ctrl+n")
    app.until("document.bounds is None")
    app.pen([(300, 300), (400, 300)])
    press = """if True:
        from PySide6 import QtCore, QtGui
        keys = QtCore.Qt.KeyboardModifier({2})
        event = QtGui.QKeyEvent(QtCore.QEvent.KeyPress, ord({0!r}), keys, {1}, 0, 0)
        QtCore.QCoreApplication.sendEvent(window.view, event)"""
    app.run(press.format("\u042f", 52, 0x04000000))  # Ctrl and the key that is Z
    app.run(press.format("\u0423", 26, 0))  # the key that is E
    assert app.ask("[len(board.layer), window.view.tool.__name__, window._undo_buttons[0].isEnabled()]") == [
        0,
        "Eraser",
        False,
    ]
