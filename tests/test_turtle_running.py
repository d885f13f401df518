"""Whole turtle programs: from the command line, in a window, and in a notebook."""

import base64
import io
import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from jupyter_client.manager import start_new_kernel

from desktop import Program, eventually
from support import missing, python

DEMOS = Path(sysconfig.get_path("stdlib")) / "turtledemo"
SQUARE = "setup(400, 300)\ncolor('red')\nbegin_fill()\nfor _ in range(4): fd(100); lt(90)\nend_fill()\n"


def command(folder, script, *options, typed=""):
    (folder / "script.py").write_text(script)
    words = sys.executable, "-m", "inkplane", "turtle", "script.py", *options
    environment = os.environ | {"DISPLAY": ""}
    return subprocess.run(words, cwd=folder, env=environment, input=typed, capture_output=True, text=True, check=False)


def test_any_import_gives_ours_and_neither_tk_nor_qt_is_loaded(tmp_path):
    (tmp_path / "helper.py").write_text("import turtle as t")
    script = "from turtle import *\nimport helper, sys\nassert helper.t.fd is fd\n" + SQUARE + "exitonclick()\nbye()\n"
    script += "print(sys.argv[1:], {'tkinter', 'PySide6'} & set(sys.modules))"
    done = command(tmp_path, script, "-o", "a.png", "--scale", "2", "--", "-x")
    assert (done.returncode, done.stdout, done.stderr) == (0, "['-x'] set()\n", "")
    image = PIL.Image.open(tmp_path / "a.png")
    assert (image.size, image.getpixel((500, 200))) == ((800, 600), (255, 0, 0, 255))


@pytest.mark.parametrize(
    ("loop", "turns"),
    [
        ("tracer(0)\nwhile True: turn(); update()", 120),
        ("tracer(0)\nwhile True: turn(); update(); time.sleep(0.1)", 20),
        ("def tick(): turn(); ontimer(tick, 250)\ntick(); done()", 8),
        ("while True: turn(); left(1)", 20_000),
        ("fd(0); end = time.time() + 1.2\nwhile time.time() < end: turn(); time.sleep(0.25)", 5),
    ],
)
def test_a_game_ends_when_its_simulated_time_is_up(loop, turns, tmp_path):
    head = "from turtle import *\nimport time\ndef turn(): print()\n"
    done = command(tmp_path, head + loop, "--seconds", "2", "-o", "a.svg")
    assert (done.returncode, done.stderr) == (0, "")
    assert abs(len(done.stdout) - turns) <= 1


def test_an_error_shows_the_scripts_own_traceback_and_writes_nothing(tmp_path):
    done = command(tmp_path, "import turtle\ndef paint():\n    turtle.color('redd')\npaint()", "-o", "a.png")
    assert [line.split(",")[1] for line in done.stderr.splitlines() if "File" in line] == [" line 4", " line 3"]
    assert done.stderr.endswith("TurtleGraphicsError: bad color string: redd\n")
    assert (done.returncode, (tmp_path / "a.png").exists()) == (1, False)


def test_answers_come_from_standard_input_while_it_has_some(tmp_path):
    asked = (
        "textinput('a', 'name?'), numinput('b', 'n?', 1, 3, 9), input(), numinput('c', 'm?', 4), textinput('d', 'x?')"
    )
    done = command(
        tmp_path, f"from turtle import *\nprint([{asked}])", "-o", "a.png", typed="Zoe\r\n12\nfive\n5\nown\n"
    )
    assert (done.returncode, done.stdout) == (0, "['Zoe', 5.0, 'own', 4.0, None]\n")
    assert (done.stderr.count("from 3 up to 9"), done.stderr.count("with no window")) == (2, 2)


def test_harmless_calls_into_tk_are_answered(tmp_path):
    script = """if True:
        import turtle
        screen = turtle.Screen()
        root = turtle.getcanvas().winfo_toplevel()
        root.resizable(False, False), screen._root.attributes("-topmost", True), screen.cv._rootwindow.title("a")
        root.call("wm", "attributes", ".", "-fullscreen", "1"), root.protocol("WM_DELETE_WINDOW", print)
        screen.cv.bind("<Motion>", print), root.iconbitmap("none.ico"), root.geometry("300x200+5+5")
        print(screen.cv.winfo_rgb("orange"), root.winfo_screenwidth(), root.resizable(), turtle.window_width())
        screen.cv.create_line(0, 0, 1, 1)"""
    done = command(tmp_path, script, "-o", "a.png")
    assert done.stdout == "(65535, 42405, 0) 1920 (0, 0) 300\n"
    assert "getcanvas().create_line" in done.stderr.splitlines()[-1]


def test_a_gif_shows_the_drawing_being_made(tmp_path):
    assert command(tmp_path, "from turtle import *\n" + SQUARE, "-o", "a.gif").returncode == 0
    with PIL.Image.open(tmp_path / "a.gif") as gif:
        red = [
            (gif.seek(index), (np.asarray(gif.convert("RGB"))[..., 1] < 99).sum())[1] for index in range(gif.n_frames)
        ]
    assert len(red) > 12
    assert red[0] < 100 < red[len(red) // 2] < 500 < 10_000 < red[-1]


def test_every_demo_of_pythons_runs(tmp_path):
    if not DEMOS.is_dir():
        missing("needs turtledemo, which is part of a full Python")
    names = sorted({path.stem for path in DEMOS.glob("[!_]*.py")} - {"two_canvases", "rosette"})
    script = f"""from inkplane.cli.main import main
import inkplane.turtle as turtle
for name in {names}:
    turtle.TurtleScreen._current = None
    seconds = ["--seconds", "3"] * (name in ("clock", "round_dance"))
    assert main(["turtle", {str(DEMOS)!r} + f"/{{name}}.py", "-o", name + ".png", *seconds]) == 0, name"""
    python("-c", script, cwd=tmp_path)
    for name in names:
        assert len(PIL.Image.open(tmp_path / f"{name}.png").getcolors(2**24)) > 5, name


WINDOW = """
import json, os
from inkplane.turtle import *
state = {"events": []}
def note(*event):
    state["events"].append(event)
    with open("draft", "w") as file: json.dump(state, file)
    os.replace("draft", "state.json")
title("under test"); setup(400, 300, 50, 50); shape("square"); color("red"); speed(0); pensize(5)
for key in ("Up", "A", "plus", "space"): onkeypress(lambda key=key: note(key), key)
onkeypress(lambda: note("other")); onkey(lambda: 1 / 0, "z"); onkey(lambda: note(numinput("ask", "n?", 1, 0, 9)), "n")
onkey(bye, "Escape"); listen()
onscreenclick(lambda x, y: note("screen", x, y), 3)
onclick(lambda x, y: note("turtle", x, y)); ondrag(goto); onrelease(lambda x, y: note("at", *pos()))
ontimer(lambda: note("timer"), 50)
done()
print("ended")
"""


def test_a_window_takes_keys_clicks_drags_and_answers(screen, tmp_path):
    program = Program(WINDOW, tmp_path, screen)
    at = "mousemove", "--window", program.window
    program.xdotool("key", "Up", "shift+a", "plus", "z", "space")
    program.xdotool(*at, 100, 100, "click", 1, "click", 3, *at, 205, 145, "mousedown", 1, *at, 300, 150)
    program.xdotool("mouseup", 1)
    eventually(lambda: tuple(program.screenshot()[150, 250]) == (255, 0, 0))
    program.xdotool("key", "n")
    program.xdotool("search", "--sync", "--onlyvisible", "--name", "^ask$", "windowactivate", "--sync")
    program.xdotool("key", "7", "Return")
    events = program.reaches(lambda state: [7] in state["events"])["events"]
    keys = [["timer"], ["Up"], ["other"], ["A"], ["other"], ["plus"], ["other"], ["space"]]
    assert events == [*keys, ["screen", -100, 50], ["turtle", 5, 5], ["at", 100, 0], ["other"], [7]]
    program.xdotool("windowactivate", "--sync", program.window, "key", "Escape")
    out, err = program.process.communicate(timeout=60)
    assert (program.process.returncode, out, err.count("ZeroDivisionError")) == (0, "ended\n", 1)


def test_tk_bindings_the_close_protocol_and_a_programs_own_windows(screen, tmp_path):
    script = (
        WINDOW[: WINDOW.index("for key")]
        + """
import tkinter
canvas, panel = getcanvas(), tkinter.Tk()
panel.title("panel"); panel.geometry("100x60+700+100")
tkinter.Button(panel, command=lambda: (forward(30), note("stepped", xcor()))).pack(fill="both", expand=True)
canvas.bind("<Motion>", lambda event: note("moved", event.x, event.y))
canvas.winfo_toplevel().protocol("WM_DELETE_WINDOW", lambda: note("asked"))
onkey(bye, "Escape"); listen(); note("ready")
done()
print("ended")"""
    )
    program = Program(script, tmp_path, screen)
    program.xdotool("mousemove", "--window", program.window, 30, 40)
    program.reaches(lambda state: ["moved", 30, 40] in state["events"])
    program.xdotool("key", "alt+F4")
    program.reaches(lambda state: ["asked"] in state["events"])
    panel = program.xdotool("search", "--sync", "--onlyvisible", "--name", "^panel$").split()[0]
    program.xdotool("mousemove", "--window", panel, 50, 30, "click", 1)
    program.reaches(lambda state: ["stepped", 30] in state["events"])
    program.xdotool("windowactivate", "--sync", program.window, "key", "Escape")
    assert program.ends_cleanly()


def test_a_window_that_redraws_only_what_changed_shows_the_whole_picture(screen, tmp_path):
    script = (
        WINDOW[: WINDOW.index("for key")]
        + """
tracer(0); score = Turtle(visible=False); score.penup(); score.goto(-150, 90)
for step in range(3000):
    forward(0.3); left(0.17); pendown() if step % 900 < 300 else penup()
    if step % 100 == 0: score.clear(); score.write(3000 - step, font=("Arial", 20, "normal"))
    update()
save("whole.png"); note("saved")
done()"""
    )
    program = Program(script, tmp_path, screen)
    whole = np.asarray(PIL.Image.open(tmp_path / "whole.png"))[..., :3].astype(int)
    try:
        assert (whole[..., 1] < 99).sum() > 1000
        eventually(lambda: np.abs(program.screenshot()[:300, :400] - whole).max() <= 1)
    finally:
        program.process.kill()
        program.process.communicate()


def test_a_prompt_and_a_title_are_never_markup(screen):
    script = """if True:
        from inkplane.turtle import *
        from PySide6.QtCore import QTimer
        from PySide6.QtGui import QAccessible
        from PySide6.QtWidgets import QApplication, QLabel
        def look():
            dialog = QApplication.activeModalWidget()
            label = dialog.findChild(QLabel)
            shown = QAccessible.queryAccessibleInterface(label).text(QAccessible.Text.Name)
            print(dialog.windowHandle().title(), shown)
            dialog.reject()
        Screen(), QTimer.singleShot(200, look), textinput("a[*]", "<b> & c")"""
    assert python("-c", script, **screen).stdout == "a[*] <b> & c\n"


def test_turtles_on_other_threads_draw_in_the_window(screen):
    script = """if True:
        import threading
        from inkplane.turtle import *
        def walk(pen):
            for step in range(2000): pen.pencolor(step % 2, 0, 0), pen.forward(50), pen.left(91)
            ends.append(pen.undobufferentries())
            if len(ends) == 3: bye()
        ends = []
        delay(0)
        for pen in [Turtle() for _ in range(3)]: threading.Thread(target=walk, args=(pen,)).start()
        done()
        print(ends)"""
    assert python("-c", script, **screen).stdout == "[1000, 1000, 1000]\n"


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")
def test_a_notebook_shows_the_drawing_under_the_cell(monkeypatch, tmp_path):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    manager, client = start_new_kernel(startup_timeout=90)

    def shown(code):
        messages = []
        assert client.execute_interactive(code, output_hook=messages.append, timeout=200)["content"]["status"] == "ok"
        images = [each["content"].get("data", {}).get("image/png") for each in messages]
        return [PIL.Image.open(io.BytesIO(base64.b64decode(data))).getpixel((250, 100))[:3] for data in images if data]

    try:
        assert shown("from inkplane.turtle import *\n" + SQUARE) == [(255, 0, 0)]
        assert shown("pos()") == []
        assert shown("dot(500, 'blue')\nScreen()") == [(0, 0, 255)]
        assert shown("fd(1)\ndone()") == [(0, 0, 255)]
        assert shown("setup(400, 300)\nfd(1)") == [(255, 255, 255)]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
