"""`ip.show`: what input does to the view, and the real window."""

import io
import signal
import sys

import numpy as np
import pytest
from PIL import Image

import inkplane as ip
from desktop import Program, eventually
from inkplane import mode7
from inkplane.circles import Circles
from inkplane.pen import Stage
from inkplane.viewer import painters
from inkplane.viewer import show as showing
from inkplane.window.frame import move_mouse
from inkplane.wireframe import Camera, Mesh, Wireframe
from support import python, too_big_for_a_tiny_gpu

SIZE = 200, 100


@pytest.fixture
def show(monkeypatch):
    """`ip.show`, which gives its viewer in place of opening a window."""
    viewers = []
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    monkeypatch.setattr(showing, "checking_display", lambda _: io.StringIO())
    monkeypatch.setattr("inkplane.viewer.in_window.show_in_window", viewers.append)
    return lambda thing, size=SIZE, **options: ip.show(thing, size, **options) or viewers[-1]


def drag(viewer, start, end, button="left", keys=()):
    viewer.frame.keys = set(keys)
    for place, held in ((start, {button}), (end, {button}), (end, set())):
        move_mouse(viewer.frame.mouse, place, held)
        viewer.react()
    viewer.frame.keys = set()


def wheel(viewer, place, notches):
    viewer.frame.mouse.position, viewer.frame.mouse.wheel = place, notches
    viewer.react()


def press(viewer, *keys):
    for key in keys:
        viewer.frame.pressed.add(key)
        viewer.react()


def settled(viewer):
    eventually(lambda: viewer.draw() or not viewer.stale)
    return viewer.frame.surface.pixels()


def ink_box(pixels):
    rows, columns = np.nonzero(pixels[..., :3].min(axis=2) < 128)
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])


def block(box=(1000, 1000, 1040, 1010)):
    picture = ip.Picture()
    picture.rect(box, color="blue")
    return picture


def document():
    drawing = ip.Document()
    drawing.background = "#ffeecc"
    drawing.layers[0].strokes(np.random.default_rng(0).random((40, 3, 2)) * 500, width=9)
    return drawing


def test_the_mouse_and_keys_move_the_view(show):
    viewer = show(block())
    assert ink_box(settled(viewer)).tolist() == [8, 27, 192, 73]
    first, held = viewer.view, viewer.view.to_canvas((30, 40), SIZE)
    wheel(viewer, (30, 40), 3)
    drag(viewer, (30, 40), (120, 40), keys=["ctrl"])
    drag(viewer, (30, 40), (35, 42))
    drag(viewer, (35, 42), (41, 50), "right")
    assert (viewer.view.zoom / first.zoom, *viewer.view.to_screen(held, SIZE)) == pytest.approx((4, 41, 50))
    drag(viewer, (150, 50), (100, 90), keys=["shift"])
    press(viewer, ".", "-")
    assert (viewer.view.angle, viewer.view.zoom / first.zoom) == pytest.approx((105, 2))
    assert (settled(viewer) == ip.render(block(), SIZE, view=viewer.view)).all()
    before = viewer.view
    press(viewer, "left")
    assert viewer.view.to_screen(before.center, SIZE) == pytest.approx((220, 50))
    press(viewer, "f")
    assert viewer.view == first


def test_moving_the_mouse_draws_nothing_and_no_wheel_breaks_the_view(show):
    viewer = show(block())
    settled(viewer)
    wheel(viewer, (9, 9), 0)
    assert not viewer.stale
    for notches in [1e9] * 30 + [-1e9] * 60:
        wheel(viewer, (9, 9), notches)
        settled(viewer)
    press(viewer, "home")
    assert ink_box(settled(viewer)).tolist() == [8, 27, 192, 73]


@pytest.mark.parametrize("spread", [1e-9, 1, 1e12])
def test_markers_of_a_screen_size_are_fitted_whatever_the_data_spans(show, spread):
    picture = ip.Picture()
    picture.discs(np.array([(3, 0), (5, 0)]) * spread, radius=10, units="screen")
    assert ink_box(settled(show(picture))) == pytest.approx([8, 40, 192, 60], abs=1)


def test_it_stays_fitted_through_a_resize_until_it_is_moved(show):
    viewer = show(block())
    viewer.resize((100, 100), 2)
    assert ink_box(settled(viewer))[::2].tolist() == [8, 192]
    press(viewer, "+")
    moved = viewer.view
    viewer.resize((300, 100), 1)
    assert viewer.view == moved == show(block(), view=moved).view


class Unbounded:
    def add_to(self, picture, view, size):
        picture.rect((10, 20, 30, 40))


def test_everything_drawable_shows(show):
    surface, stage, marker = ip.Surface(40, 10, scale=3), Stage(40, 30), ip.Picture()
    surface.clear("blue")
    pen = stage.sprite()
    pen.set_size(9)
    pen.pen_down()
    marker.disc((0, 0), radius=10, units="screen")
    for thing in (surface, ip.Image(np.zeros((10, 40))), [block((0, 0, 9, 9)), surface]):
        assert ink_box(settled(show(thing))) == pytest.approx([8, 27, 192, 73], abs=1)
    assert ink_box(settled(show(Unbounded()))).tolist() == [10, 20, 30, 40]
    assert ink_box(settled(show(marker))).tolist() == [90, 40, 110, 60]
    assert settled(show(stage))[50, 100].tolist() == [0, 0, 255, 255]
    for empty in ([], ip.Picture(), ip.Document(), Circles()):
        assert (settled(show(empty)) == 255).all()


def test_a_document_ends_as_it_renders(show):
    drawing = document()
    viewer = show(drawing)
    settled(viewer)
    wheel(viewer, (90, 40), 4)
    drag(viewer, (0, 0), (13, 7))
    assert np.abs(settled(viewer).astype(int) - ip.render(drawing, SIZE, view=viewer.view)).max() <= 1


def test_a_slow_thing_is_stretched_while_it_moves_and_drawn_when_it_rests(show, monkeypatch):
    class Counted:
        bounds, draws = (0, 0, 40, 10), 0

        def add_to(self, picture, view, size):
            self.draws += 1
            picture.rect(self.bounds, color="blue")

    monkeypatch.setattr(painters, "_SLOW", -1)
    viewer = show(thing := Counted())
    settled(viewer)
    wheel(viewer, (100, 50), -3)
    press(viewer, *"......")
    viewer.draw()
    assert (thing.draws, viewer.stale) == (1, True)
    assert ink_box(viewer.frame.surface.pixels()) == pytest.approx([88.5, 4, 111.5, 96], abs=1)
    assert (settled(viewer) == ip.render(block(thing.bounds), SIZE, view=viewer.view)).all()
    assert thing.draws == 2


@pytest.mark.parametrize("lens", [{}, {"fov": 0, "span": 9}])
def test_a_wireframe_pans_zooms_and_orbits(show, lens):
    square = Mesh([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], [(0, 1, 2, 3)])
    wire = Wireframe(square, Camera((0, 0, 12), **lens), width=2)
    viewer = show(wire)
    first = ink_box(settled(viewer))
    drag(viewer, (0, 0), (20, 10), "right")
    assert ink_box(settled(viewer)) - first == pytest.approx([20, 10, 20, 10], abs=1)
    press(viewer, "f", "+")
    assert np.ptp(ink_box(settled(viewer))[::2]) == pytest.approx(2 * np.ptp(first[::2]) - 2, abs=2)
    drag(viewer, (0, 0), (225, 0))
    assert wire.camera.position == pytest.approx((-6, 0, 0))
    drag(viewer, (0, 0), (0, 9999))
    settled(viewer)
    press(viewer, "f")
    assert (ink_box(settled(viewer)) == first).all()


def test_the_ground_follows_the_pointer(show):
    camera = mode7.Camera((0, 0), yaw=30, pitch=50)
    viewer = show(mode7.Ground(ip.Image(np.eye(8)), camera))
    first, held = settled(viewer), camera.to_map((100, 50), SIZE)
    drag(viewer, (100, 50), (106, 54))
    assert camera.to_screen(held, SIZE) == pytest.approx((106, 54), abs=0.4)
    wheel(viewer, (0, 0), 3)
    drag(viewer, (0, 0), (50, 10), keys=["alt"])
    assert (camera.height, camera.yaw, camera.pitch) == pytest.approx((32, 0, 44))
    press(viewer, "f")
    assert (settled(viewer) == first).all()


def test_saving_overwrites_nothing_and_reports_a_fault(show, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "inkplane-1.png").write_text("mine")
    viewer = show(block(), background="transparent")
    press(viewer, ",", "s")
    assert viewer.caption == f"Saved {tmp_path / 'inkplane-2.png'}"
    with Image.open("inkplane-2.png") as saved:
        assert (np.asarray(saved) == ip.render(block(), SIZE, view=viewer.view, background="transparent")).all()
    assert (tmp_path / "inkplane-1.png").read_text() == "mine"
    assert settled(viewer)[0, 0].tolist() == [255] * 4

    (gone := tmp_path / "gone").mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    press(viewer, "s")
    assert viewer.caption.startswith("Not saved: inkplane-1.png: No such file")


@pytest.mark.parametrize(
    ("name", "value"),
    [("thing", "a.png"), ("size", (0, 9)), ("size", (9.5, 9)), ("size", 9), ("view", (0, 0)), ("background", "nope")],
)
def test_a_wrong_argument_is_named(show, name, value):
    with pytest.raises((TypeError, ValueError), match=f"^{name}"):
        show(**{"thing": block(), name: value})


def test_a_thing_with_a_camera_takes_no_view(show):
    with pytest.raises(ValueError, match=r"^view .* camera"):
        show(mode7.Ground(ip.Image(np.eye(2))), view=ip.View())


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_the_error_names_export():
    blank = dict.fromkeys(("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"), "")
    result = python("-c", "import inkplane as ip; ip.show(ip.Picture())", check=False, **blank)
    assert "no display" in result.stderr
    assert "ip.export" in result.stderr


SCRIPT = """
import pathlib, signal
import inkplane as ip

signal.signal(signal.SIGINT, signal.default_int_handler)
picture = ip.Picture()
picture.rect((-20, -10, 20, 10), color="blue")
pathlib.Path("state.json").write_text("[1]")
ip.show(picture, (300, 200), ip.View())
print("ended")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="drives X11")
@too_big_for_a_tiny_gpu
def test_the_window(screen, tmp_path, renderer):
    program = Program(SCRIPT, tmp_path, screen | {"INKPLANE_RENDERER": renderer}, "inkplane")

    def after(*commands, box):
        program.xdotool("mousemove", "--window", program.window, 150, 100, *commands)

        def look():
            rows, columns = np.nonzero((program.screenshot()[:200, :300] == (0, 0, 255)).all(axis=2))
            return len(rows) and (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1) == box

        eventually(look)

    try:
        after(box=(130, 90, 170, 110))
        after("click", "--repeat", 3, "--delay", 1, 4, box=(110, 80, 190, 120))
        after("mousedown", 1, "mousemove_relative", 30, 10, "mouseup", 1, box=(140, 90, 220, 130))
        after("keydown", "shift", "click", "--repeat", 6, "--delay", 1, 4, "keyup", "shift", box=(120, 90, 160, 170))
        after("key", "f", "key", "s", box=(12, 31, 288, 169))
        eventually((tmp_path / "inkplane-1.png").exists)
        if renderer == "cpu":
            program.process.send_signal(signal.SIGINT)
        else:
            program.xdotool("key", "Escape")
        assert program.ends_cleanly()
    finally:
        program.process.kill()
        program.process.communicate()


def point_at(viewer, place):
    move_mouse(viewer.frame.mouse, place, set())
    viewer.react()


def test_tooltips_clicks_and_an_overlay(show):
    picture, legend, calls = ip.Picture(), ip.Picture(), []
    picture.discs([(0, 0), (10, 0)], radius=2, color="blue")
    legend.rect((0, 0, 10, 10), color="red")

    def clicked(point, item):
        calls.append((point, item))
        picture.disc(point, radius=1, color="lime")

    tooltip = lambda _, item: None if item is None else f"<b>{item}</b>"  # noqa: E731
    viewer = show(picture, view=ip.View((5, 0), 10), tooltip=tooltip, on_click=clicked, overlay=legend)

    def pixels():
        while viewer.stale:
            viewer.draw()
        return viewer.frame.surface.pixels()[..., :3].astype(int)

    plain = pixels()
    assert (plain[5, 5].tolist(), plain[50, 50].tolist()) == ([255, 0, 0], [0, 0, 255])
    point_at(viewer, (50.0, 50.0))
    rows, columns = np.nonzero((pixels() != plain).any(axis=2))
    assert (rows.min(), columns.min()) == (64, 64)
    assert np.ptp(columns) == pytest.approx(ip.Font().measure("<b>0</b>", 13)[2] + 12, abs=4)  # the tags are shown
    point_at(viewer, (100.0, 20.0))
    assert np.array_equal(pixels(), plain)

    drag(viewer, (150.0, 50.0), (151.0, 50.0))
    drag(viewer, (20.0, 20.0), (20.0, 30.0))
    viewer.leave()
    assert pixels()[55, 150].tolist() == [0, 255, 0]
    assert calls == [((pytest.approx(10, abs=0.2), pytest.approx(0)), 1)]
    assert viewer.finished().pixels()[5, 5].tolist() == [255, 0, 0, 255]
