"""The real window, under Xvfb."""

import os
import signal
import sys

import numpy as np
import pytest

from desktop import Program, eventually
from oracle import Stroke
from reference import expected
from support import python, too_big_for_a_tiny_gpu

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="drives X11")

SCRIPT = """
import json, os, signal
import inkplane as ip

def read_backs(surface):
    return surface._renderer.context.device.counts["read-backs"] if surface.renderer == "gpu" else 0

signal.signal(signal.SIGINT, signal.default_int_handler)
picture = ip.Picture()
picture.stroke([(20, 110), (280, 180)], width=9, color=(1, 0, 0, 0.5))
pressed, released, typed, clicks, wheel, surfaces = [], [], "", [], 0, set()
for frame in ip.frames(300, 200, title="under test", **{options}):
    if frame.index == 0:
        frame.surface.draw(picture)
    pressed += frame.pressed
    released += frame.released
    typed += frame.typed
    clicks += frame.mouse.pressed
    wheel += frame.mouse.wheel
    surfaces.add(id(frame.surface))
    state = dict(
        keys=sorted(frame.keys), pressed=pressed, at=frame.mouse.position, buttons=sorted(frame.mouse.buttons),
        clicks=clicks, wheel=wheel, size=frame.surface.size, shape=frame.surface._shape,
        read_backs=read_backs(frame.surface), index=frame.index, time=frame.time, surfaces=len(surfaces),
        released=released, typed=typed,
    )
    with open("next.json", "w") as file:
        json.dump(state, file)
    os.replace("next.json", "state.json")
print("ended")
"""


@pytest.fixture
def start(screen, tmp_path):
    programs = []

    def start(options=None, **environment):
        programs.append(Program(SCRIPT.format(options=options or {}), tmp_path, screen | environment))
        return programs[-1]

    yield start
    for program in programs:
        program.process.kill()
        program.process.communicate()


def test_released_keys_typed_text_and_full_screen(start):
    program = start({"fullscreen": True})
    program.reaches(lambda state: state["size"] == [1280, 900])
    program.xdotool("key", "shift+a", "b", "space", "Return", "ctrl+c", "Left")
    state = program.reaches(lambda state: "left" in state["released"])
    assert (state["typed"], {"a", "shift", "enter"} <= set(state["released"])) == ("Ab ", True)


def shows_the_stroke(program, ratio=1, mean_error=None):
    stroke = Stroke(np.array([(20, 110), (280, 180)]) * ratio, 9 * ratio, (1, 0, 0, 0.5))
    wanted = expected([stroke], (int(300 * ratio), int(200 * ratio)), (1, 1, 1, 1))[..., :3]

    def look():
        error = np.abs(program.screenshot()[: wanted.shape[0], : wanted.shape[1]] - wanted)
        return error.mean() < mean_error if mean_error else error.max() <= 2

    return eventually(look)


@too_big_for_a_tiny_gpu
def test_keys_mouse_overlay_resize_and_close(start, renderer):
    program = start(INKPLANE_RENDERER=renderer)
    assert shows_the_stroke(program)

    program.xdotool("keydown", "a", "keydown", "Left", "key", "space", "key", "Tab")
    state = program.reaches(lambda state: len(state["pressed"]) == 4 and state["keys"] == ["a", "left"])
    assert sorted(state["pressed"]) == ["a", "left", "space", "tab"]
    program.xdotool("keyup", "a", "keyup", "Left", "keydown", "shift", "keydown", "1", "keyup", "shift", "keyup", "1")
    program.reaches(lambda state: "!" in state["pressed"] and not state["keys"])

    program.xdotool("mousemove", "--window", program.window, 70, 40, "click", 3, "click", 4, "click", 4, "mousedown", 1)
    state = program.reaches(lambda state: state["buttons"] == ["left"])
    assert (state["at"], sorted(state["clicks"]), state["wheel"]) == ([70, 40], ["left", "right"], 2)
    program.xdotool("mouseup", 1, "key", "F3")
    eventually(lambda: program.screenshot()[10, 10].max() < 80)
    program.xdotool("key", "F3", "windowsize", program.window, 500, 333)
    state = program.reaches(lambda state: state["size"] == [500, 333])
    assert (state["shape"], state["surfaces"], state["buttons"]) == ([333, 500, 4], 1, [])
    assert shows_the_stroke(program)
    assert state["read_backs"] == 0
    assert state["time"] > 0.9 * state["index"] / 60  # never faster than asked, however busy the machine

    program.xdotool("key", "alt+F4")
    assert program.ends_cleanly()


@pytest.mark.parametrize(("ratio", "render_scale", "mean_error"), [(1.5, 1, None), (1, 3, 0.05), (1, 0.5, 0.6)])
@too_big_for_a_tiny_gpu
def test_high_dpi_and_render_scale_and_ctrl_c(start, ratio, render_scale, mean_error, renderer):
    program = start({"render_scale": render_scale, "fps": None}, QT_SCALE_FACTOR=str(ratio), INKPLANE_RENDERER=renderer)
    state = program.reaches(lambda state: state["index"] > 1)
    assert (state["size"], state["shape"][:2]) == ([300, 200], [200 * ratio * render_scale, 300 * ratio * render_scale])
    assert shows_the_stroke(program, ratio, mean_error)
    program.process.send_signal(signal.SIGINT)
    assert program.ends_cleanly()


@pytest.mark.parametrize("trouble", ["no display", "no plugin", "no library"])
def test_without_a_window_the_error_names_to(trouble, tmp_path, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "PySide6.py").write_text("raise ImportError('libEGL.so.1: cannot open shared object file')")
    environment, cause = {
        "no display": ({}, "no display"),
        "no plugin": ({"QT_QPA_PLATFORM": "nonesuch"}, "nonesuch"),
        "no library": ({"QT_QPA_PLATFORM": "xcb", "PYTHONPATH": os.fspath(tmp_path)}, "libEGL"),
    }[trouble]
    result = python("-m", "inkplane", "demo", "galton", check=False, **environment)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert "to=" in line
    assert cause in line


@pytest.mark.gpu
def test_where_the_gpu_cannot_present_a_frame_is_read_back_once(gpu):
    program = """
import inkplane as ip
for frame in ip.frames(50, 40):
    frame.surface.clear("red")
    if frame.index == 5:
        from PySide6.QtWidgets import QApplication
        print(QApplication.topLevelWidgets()[0].grab().toImage().pixelColor(9, 9).name())
        print(frame.surface._renderer.context.device.counts["read-backs"])
        break
"""
    assert python("-c", program, QT_QPA_PLATFORM="offscreen").stdout.split() == ["#ff0000", "5"]


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("import threading; threading.Thread(target=ip.frames).start()", "main thread"),
        (
            "from PySide6.QtCore import QCoreApplication; app = QCoreApplication([]); ip.frames()",
            "needs a QApplication",
        ),
    ],
)
def test_what_would_make_qt_abort_is_an_error(program, cause):
    assert cause in python("-c", f"import inkplane as ip; {program}", check=False, QT_QPA_PLATFORM="offscreen").stderr
