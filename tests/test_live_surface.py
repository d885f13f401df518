"""Fading, budgets and steady frames."""

import gc
import io

import numpy as np
import PIL.Image
import pytest

import inkplane as ip
import scenes
from inkplane.pen import Stage
from oracle import Stroke
from reference import assert_close, build, premultiplied, random_contents
from support import assert_no_garbage, too_big_for_a_tiny_gpu

SIZE = 120, 250
BANDS = 8
UNDER = build([Stroke([(10, 0), (100, 250)], 40, (0, 0.5, 1, 0.7))])


def contents():
    picture = build(random_contents(np.random.default_rng(3), SIZE, 60))
    picture.text("budget", (5, 130), size=30)
    picture.stroke([(60, -9), (60, 260)], width=8, color=(1, 0, 0, 0.5))
    return picture


def started():
    surface = ip.Surface(*SIZE)
    surface.clear("#ffffff80")
    surface.draw(UNDER)
    return surface


def in_one_call(thing, view=None):
    surface = started()
    assert surface.draw(thing, view) is True
    return surface.pixels()


def bands_changed(surface, draw):
    before = surface.pixels()
    done = draw()
    return done, set(np.flatnonzero((surface.pixels() != before).any(axis=(1, 2))) // 32)


@pytest.mark.kernels
@pytest.mark.parametrize(("interlace", "order"), [(False, range(BANDS)), (True, [0, 2, 4, 6, 1, 3, 5, 7])])
def test_no_time_still_draws_a_band_and_the_end_equals_one_call(interlace, order, renderer):
    surface, picture = started(), contents()

    def draw():
        return surface.draw(picture, budget_ms=0, interlace=interlace)

    assert [bands_changed(surface, draw) for _ in order] == [(band == order[-1], {band}) for band in order]
    assert bands_changed(surface, draw) == (True, set())
    assert (surface.pixels() == in_one_call(picture)).all()


def test_a_moving_view_wraps_around_and_draws_over_the_first_pixels(renderer):
    surface, picture = started(), contents()
    for step in range(11):
        view = ip.View((60 + step, 125))
        assert bands_changed(surface, lambda v=view: surface.draw(picture, v, budget_ms=0)) == (False, {step % BANDS})
    assert [surface.draw(picture, view, budget_ms=0) for _ in range(BANDS - 1)] == [False] * (BANDS - 2) + [True]
    assert (surface.pixels() == in_one_call(picture, view)).all()


def test_a_changed_picture_starts_the_count_again_but_one_rebuilt_alike_does_not(renderer):
    surface, picture = started(), contents()
    assert surface.draw(picture, budget_ms=1e6)
    picture.discs([(50, 50)], radius=20)
    assert [surface.draw([picture], budget_ms=0) for _ in range(BANDS)] == [False] * (BANDS - 1) + [True]
    assert (surface.pixels() == in_one_call(picture)).all()


@pytest.mark.parametrize("end", [lambda s: s.clear("teal"), lambda s: s.draw(UNDER), lambda s: s.fade(0.5)])
def test_other_drawing_ends_the_run(end, renderer):
    surface, twin, picture = started(), started(), contents()
    for each in (surface, twin):
        each.draw(picture, budget_ms=0)
        end(each)
    assert surface.draw(picture, budget_ms=float("inf"))
    twin.draw(picture)
    assert (surface.pixels() == twin.pixels()).all()


@pytest.mark.parametrize("budget", [-1, np.nan, "soon"])
def test_a_bad_budget(budget):
    with pytest.raises(ValueError, match="budget_ms"):
        started().draw(UNDER, budget_ms=budget)


@pytest.mark.kernels
def test_fade_takes_its_share_and_gets_there(renderer):
    surface = started()
    before = premultiplied(surface)
    surface.fade(0)
    assert_close(premultiplied(surface), before, 0)
    surface.fade(0.25)
    assert_close(premultiplied(surface), before * 0.75, 1)
    for _ in range(255):
        surface.fade(0.03)
    assert not premultiplied(surface).any()
    with pytest.raises(ValueError, match="amount"):
        surface.fade(2)


@pytest.mark.parametrize("color", [(128, 128, 128), (255, 165, 0), (70, 130, 180), (20, 0, 5)])
@pytest.mark.parametrize("amount", [0.002, 0.02, 0.1])
@too_big_for_a_tiny_gpu
def test_a_fading_pixel_keeps_its_color(color, amount, renderer):
    surface = ip.Surface(1, 1)
    surface.clear(ip.rgb(*color))
    assert premultiplied(surface)[0, 0, 3] == 255
    while (pixel := premultiplied(surface)[0, 0])[3]:
        assert_close(pixel[:3], np.multiply(color, pixel[3] / 255), 5)
        for _ in range(round(0.02 / amount) or 1):  # a drift in hue builds up, so it cannot slip between two looks
            surface.fade(amount)


def test_notebooks_get_pictures():
    document, stage, surface = ip.Document(), Stage(40, 30), ip.Surface(5, 4)
    document.layers[0].stroke([(1e6, 0)], color="blue")
    pen = stage.sprite()
    pen.set_size(9)
    pen.pen_down()
    surface.clear("blue")
    for thing in (document, stage, surface):
        image = PIL.Image.open(io.BytesIO(thing._repr_png_()))
        assert image.getpixel((image.width // 2, image.height // 2)) == (0, 0, 255, 255)


SCENE = scenes.make("discs")
IMAGE = ip.Image(np.ones((2, 2, 4)))
STATE = np.c_[SCENE.points, SCENE.points].astype(float)
BYTES, OFFSETS = (SCENE.colors[:, :3] * 255).astype(np.uint8), np.arange(0, 100_001, 2)
BUILDS = {
    "discs": lambda picture: picture.discs(SCENE.points, radius=SCENE.radii, color=SCENE.colors),
    "strided discs": lambda picture: picture.discs(STATE[:, :2], radius=2, color=BYTES),
    "lines": lambda picture: picture.lines(STATE[:, :2], STATE[:, 2:], width=SCENE.radii),
    "strokes": lambda picture: picture.strokes(SCENE.points, OFFSETS, width=SCENE.radii[::2]),
    "sprites": lambda picture: picture.sprites(IMAGE, SCENE.points, angle=SCENE.radii, scale=SCENE.radii),
}


@pytest.mark.parametrize("name", BUILDS)
@pytest.mark.parametrize("listed", [False, True])
def test_steady_frames_make_no_garbage(name, listed):
    picture, surface = ip.Picture(), ip.Surface(400, 300)
    out = surface.pixels()

    def frame():
        picture.clear()
        BUILDS[name](picture)
        surface.fade(0.1)
        surface.draw([picture] if listed else picture)
        surface.pixels(out)

    assert_no_garbage(frame)


def test_a_thousand_frames_trigger_no_collection():
    picture, surface = ip.Picture(), ip.Surface(64, 64)

    def collections_in(count):
        before = sum(generation["collections"] for generation in gc.get_stats())
        for step in range(count):
            picture.clear()
            with picture.layer(0.5):
                picture.discs(SCENE.points[:99], color=(1, 0, 0))
                picture.sprites(IMAGE, SCENE.points[:9])
                picture.text("score", (0, 9))
            surface.clear("white")
            surface.draw([picture], ip.View(angle=step))
        return sum(generation["collections"] for generation in gc.get_stats()) - before

    collections_in(2)
    gc.collect()
    assert collections_in(1000) == 0
