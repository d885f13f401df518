"""Surfaces, and the one-call `render` and `export`."""

import numpy as np
import pytest
from PIL import Image

import inkplane as ip
from oracle import Stroke
from reference import assert_close, build, drawn, expected, premultiplied
from support import too_big_for_a_tiny_gpu

pytestmark = pytest.mark.kernels

GLASS = [Stroke([(4, 4), (30, 19)], 9, (0.9, 0.5, 0.1, 0.6))]
SIZE = 37, 23


@pytest.mark.parametrize("size", [(1, 1), (3, 5), (32, 32), (33, 31), (16384, 1), (2, 16384)])
@too_big_for_a_tiny_gpu
def test_any_size_is_drawn_to_its_last_pixel(size, renderer):
    contents = [Stroke([(0, 0)], 3), Stroke([np.subtract(size, 0.7)], 3, (1, 0, 0, 1))]
    assert_close(drawn(build(contents), size), expected(contents, size), 1)


@too_big_for_a_tiny_gpu
def test_the_largest_surface(renderer):
    height = (
        16384 if renderer == "cpu" else 2100
    )  # more than one buffer holds, and all that a software GPU has time for
    surface = ip.Surface(16384, height)
    surface.draw(build([Stroke([(16384 - height, 0), (16384, height)], 3)]))
    pixels = surface.pixels()[:, -height:]
    assert (pixels.diagonal()[3] == 255).all()
    assert_close(pixels.diagonal(2)[3], (2 - 2**0.5) * 255, 1.5)
    assert not pixels.diagonal(3).any()


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((0, 5), {}, "width"),
        ((5, 2.5), {}, "height"),
        ((16385, 5), {}, "16384"),
        ((9000, 5), {"scale": 2}, "16384"),
        ((5, 5), {"scale": 1e308}, "16384"),
        ((5, 5), {"scale": (1, 0)}, "scale"),
        ((5, 5), {"threads": 0}, "threads"),
        ((5, 5), {"renderer": "fast"}, "renderer"),
    ],
)
def test_a_bad_surface_is_refused(arguments, options, message):
    with pytest.raises(ValueError, match=message):
        ip.Surface(*arguments, **options)


def test_the_environment_chooses_only_when_the_caller_does_not(monkeypatch):
    monkeypatch.setenv("INKPLANE_RENDERER", "abacus")
    assert ip.Surface(2, 3, renderer="auto").size == (2, 3)
    with pytest.raises(ValueError, match="INKPLANE_RENDERER"):
        ip.Surface(2, 3)


def test_clear_forgets_everything(renderer):
    surface = ip.Surface(*SIZE)
    assert not surface.pixels().any()
    surface.draw(build([Stroke([(0, 0)], 500), *GLASS]))
    surface.clear("#ff000080")
    assert (surface.pixels() == (255, 0, 0, 128)).all()
    surface.clear()
    surface.draw(build(GLASS))
    assert_close(premultiplied(surface), expected(GLASS, SIZE), 1)


def test_pixels_have_straight_alpha(renderer):
    surface = ip.Surface(*SIZE)
    surface.draw(build(GLASS))
    stored = premultiplied(surface)
    stored[..., :3] *= 255 / np.maximum(stored[..., 3:], 1)
    assert_close(surface.pixels(), stored, 0.501)


def test_pixels_fill_any_out_and_nothing_around_it(renderer):
    surface = ip.Surface(*SIZE)
    surface.draw(build(GLASS))
    room = np.full((30, 50, 4), 7, np.uint8)
    for out in (
        room[2:25, 5:42],
        np.empty((23, 37, 4), np.uint8),
        np.empty(23 * 37 * 4 + 1, np.uint8)[1:].reshape(23, 37, 4),
    ):
        assert surface.pixels(out) is out
        assert (out == surface.pixels()).all()
    room[2:25, 5:42] = 7
    assert (room == 7).all()


@pytest.mark.parametrize(
    "out", [np.empty((37, 23, 4), np.uint8), np.empty((23, 37, 4)), np.broadcast_to(np.uint8(0), (23, 37, 4)), []]
)
def test_a_bad_out_is_refused(out):
    with pytest.raises(ValueError, match="out"):
        ip.Surface(*SIZE).pixels(out)


def test_a_list_of_drawables_goes_bottom_first(renderer):
    class Middle:
        def add_to(self, picture, view, size):
            picture.discs([view.to_canvas(np.divide(size, 2), size)], radius=5)

    assert isinstance(Middle(), ip.Drawable)
    wanted = expected([Stroke([(18.5, 11.5)], 10), *GLASS], SIZE)
    assert_close(drawn([Middle(), build(GLASS)], SIZE), wanted, 1)


@pytest.mark.parametrize(("thing", "view"), [("picture", None), ([None], None), (ip.Picture(), (0, 0))])
def test_drawing_the_wrong_type(thing, view):
    with pytest.raises(TypeError):
        ip.Surface(4, 4).draw(thing, view)


@too_big_for_a_tiny_gpu
def test_render_never_erases_its_background(renderer):
    picture = build([Stroke([(0, 0)], 99), Stroke([(0, 0)], 99, erase=True)])
    assert (ip.render(picture, (4, 3)) == 255).all()
    assert (ip.render(picture, (4, 3), background="#00ff0080") == (0, 255, 0, 128)).all()
    assert ip.render(picture).shape == (600, 800, 4)


def test_save_writes_png_exactly_and_jpeg_on_white(tmp_path):
    surface = ip.Surface(*SIZE)
    surface.draw(build(GLASS))
    surface.save(tmp_path / "a.PNG")
    surface.save(str(tmp_path / "a.jpg"))
    with Image.open(tmp_path / "a.PNG") as png, Image.open(tmp_path / "a.jpg") as jpeg:
        assert (np.asarray(png) == surface.pixels()).all()
        assert np.abs(np.asarray(jpeg) - expected(GLASS, SIZE, (1, 1, 1, 1))[..., :3]).mean() < 3


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def disk_fills(_, file, *__):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    (tmp_path / "a.png").write_bytes(b"old")
    monkeypatch.setattr(Image.Image, "save", disk_fills)
    with pytest.raises(ip.InkplaneError, match=r"a\.png: No space"):
        ip.Surface(4, 4).save(tmp_path / "a.png")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_a_folder_is_not_a_file(tmp_path):
    (tmp_path / "a.gif").mkdir()
    with pytest.raises(ip.InkplaneError, match="directory"):
        next(ip.frames(9, 9, to=tmp_path / "a.gif", seconds=1))


def test_export_takes_all_the_ink_or_a_region(tmp_path):
    picture = build([Stroke([(100, 50), (120, 50)], 10)])
    ip.export(picture, tmp_path / "all.png", scale=2, background="transparent")
    ip.export(picture, tmp_path / "part.png", region=(110, 40, 130, 50))
    with Image.open(tmp_path / "all.png") as whole, Image.open(tmp_path / "part.png") as part:
        assert_close(whole, expected([Stroke([(10, 10), (50, 10)], 20)], (60, 20)), 1)
        assert_close(part, expected([Stroke([(-10, 10), (10, 10)], 10)], (20, 10), (1, 1, 1, 1)), 1)
