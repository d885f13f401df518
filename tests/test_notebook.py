"""Stills, and the widgets in JupyterLab."""

import base64
import io

import numpy as np
import pytest
from jupyter_client.manager import start_new_kernel
from PIL import Image
from selenium.webdriver import Keys

import inkplane as ip
from desktop import eventually
from inkplane.pen import Stage
from inkplane.window.frame import Frame
from inkplane.window.widget import SurfaceWidget
from lab import open_lab
from support import python

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")


def decoded(png):
    return np.asarray(Image.open(io.BytesIO(png)))


def test_a_picture_shows_all_its_ink_at_a_sensible_size():
    for box, shape in (((-50, 9, 50, 40), (31, 100)), ((0, 0, 1, 0.5), (400, 800)), ((1e6, 0, 2e6, 1e6), (600, 600))):
        picture = ip.Picture()
        picture.rect(box, color="blue")
        wanted = np.full((shape[0] + 16, shape[1] + 16, 4), 255)
        wanted[8:-8, 8:-8, :2] = 0
        assert np.array_equal(decoded(picture._repr_png_()), wanted)
    assert (decoded(ip.Picture()._repr_png_()) == 255).all()


def test_an_image_shows_its_own_pixels_unless_it_is_huge():
    pixels = np.random.default_rng(0).integers(0, 256, (5, 7, 4), np.uint8)
    pixels[..., 3], pixels[0, 0] = 255, 0
    assert np.array_equal(decoded(ip.Image(pixels)._repr_png_()), pixels)
    assert decoded(ip.Image(np.ones((8, 8192)))._repr_png_()).shape == (2, 2048, 4)


def test_a_scaled_surface_shows_at_its_size_in_units():
    for thing in (ip.Surface(40, 30, scale=2), ip.Surface(40, 30, scale=(0.5, 2)), Stage(40, 30, scale=2)):
        data, metadata = thing._repr_mimebundle_(include=None, exclude=None)
        assert decoded(data["image/png"]).shape == (60, 80, 4)
        assert metadata == {"image/png": {"width": 40, "height": 30}}


def test_nothing_loads_qt_or_a_notebooks_libraries_before_it_needs_them():
    code = "import inkplane as ip, sys; ip.show, ip.frames; print(*{name.split('.')[0] for name in sys.modules})"
    assert not {"PySide6", "IPython", "jupyter_rfb", "zmq", "sqlite3"} & set(python("-c", code).stdout.split())


def test_no_key_or_button_is_left_held():
    widget = SurfaceWidget(frame := Frame(ip.Surface(9, 9)), "", shrinks=False)
    for kind, key in (("down", "W"), ("down", "1"), ("down", " "), ("up", "!")):
        widget.take({"type": f"key_{kind}", "key": key, "modifiers": ["Control"]})
    assert frame.keys == {"w", "space", "ctrl"}
    widget.take({"type": "key_down", "key": "Tab", "modifiers": []})
    for kind, buttons in (("down", [2]), ("up", []), ("move", [2])):  # the move was held back
        widget.take({"type": f"pointer_{kind}", "x": 1, "y": 2, "buttons": buttons})
    assert (frame.keys, frame.mouse.buttons, frame.mouse.pressed) == (set(), set(), {"right"})
    widget.close()


def test_without_the_extra_there_is_a_still_and_advice(monkeypatch, tmp_path):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    manager, client = start_new_kernel(startup_timeout=90)

    def shown(code):
        messages = []
        assert client.execute_interactive(code, output_hook=messages.append, timeout=200)["content"]["status"] == "ok"
        contents = [each["content"] for each in messages]
        stills = [decoded(base64.b64decode(each["data"]["image/png"])) for each in contents if "data" in each]
        advised = "pip install jupyter-rfb" in "".join(each.get("text", "") for each in contents)
        return [(*still.shape[:2], *still[15, 20, :3]) for still in stills], advised

    loop = "for frame in ip.frames(40, 30, {}): frame.surface.clear(ip.rgb(frame.index, 0, 0))"
    try:
        shown("import sys, inkplane as ip; sys.modules['jupyter_rfb'] = None")
        shown("picture = ip.Picture(); picture.rect((0, 0, 50, 40), color='blue')")
        assert shown("picture") == ([(56, 66, 0, 0, 255)], False)
        assert shown("ip.show(picture, (40, 30))") == ([(30, 40, 0, 0, 255)], True)
        assert shown(loop.format("")) == ([(30, 40, 0, 0, 0)], True)
        assert shown(loop.format("fps=10, seconds=9")) == ([(30, 40, 89, 0, 0)], True)
        assert shown("import os; os.environ['INKPLANE_NOTEBOOK'] = '0'\n" + loop.format("seconds=0.1")) == ([], False)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


SHOW = """
import inkplane as ip
picture = ip.Picture()
picture.rect((-20, -10, 20, 10), color="blue")
ip.show(picture, (300, 200), ip.View())
"""
PLAY = """
seen, spot = [], ip.Picture()
for frame in ip.frames(300, 200, title="<b>mine</b>", fps=20):
    mouse = frame.mouse
    seen += [*frame.pressed, *mouse.pressed] + [mouse.wheel] * bool(mouse.wheel)
    spot.clear()
    spot.disc(mouse.position, radius=30 if "left" in frame.keys else 10, color="blue")
    frame.surface.clear()
    frame.surface.draw(spot)
print("ended", sorted(map(str, seen)), frame.surface.size)
"""
COUNT = """
import ipywidgets
widgets = ipywidgets.widgets.widget._instances.values()
print("open:", [type(each).__name__ for each in widgets if hasattr(each, "get_frame")])
"""


def blue_box(*wanted):
    def test(pixels):
        rows, columns = np.nonzero(pixels[1:, 1:, 0] < 128)  # inside the border
        box = len(rows) and (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
        return box and np.abs(np.subtract(box, wanted)).max() <= 3

    return test


def test_the_widgets_in_jupyterlab(tmp_path):
    with open_lab(tmp_path, [SHOW, PLAY, COUNT]) as lab:
        lab.run(0)
        viewer = lab.find(0, "img.renderview-view")
        lab.shows(viewer, blue_box(130, 90, 170, 110))
        lab.hand().move_to_element(viewer).click_and_hold().move_by_offset(40, 20).release().perform()
        lab.shows(viewer, blue_box(170, 110, 210, 130))
        lab.wheel(viewer, 40, 20, 3)
        lab.shows(viewer, blue_box(150, 100, 230, 140))
        lab.hand().send_keys("fs").perform()
        lab.shows(viewer, blue_box(12, 31, 288, 169))
        eventually((tmp_path / "inkplane-1.png").exists)

        lab.run(0)  # which closes the first viewer
        lab.run(1)
        player = lab.find(1, "img.renderview-view")
        lab.says(1, "<b>mine</b>")
        lab.run(2)  # which must wait its turn
        lab.hand().move_to_element_with_offset(player, 50, 20).click().perform()
        lab.shows(player, blue_box(190, 110, 210, 130))
        lab.wheel(player, 50, 20, 2)
        lab.hand().key_down(Keys.LEFT).perform()
        lab.shows(player, blue_box(170, 90, 230, 150))
        lab.command("kernelmenu:interrupt")
        lab.says(1, "ended ['2.0', 'left', 'left'] (300, 200)")
        lab.shows(lab.find(1, ".jp-RenderedImage img"), blue_box(170, 90, 230, 150))
        lab.says(2, "open: ['ViewerWidget'")
        eventually(lambda: lab.run(2) or "['ViewerWidget']" in lab.says(2, "open"))
