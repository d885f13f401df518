"""Ink so faint or small that rounding would change its color or its amount."""

import numpy as np
import pytest

import inkplane as ip
from reference import assert_close, coverage
from support import too_big_for_a_tiny_gpu

pytestmark = [pytest.mark.kernels, pytest.mark.usefixtures("renderer")]

ORANGE = np.array([1, 0.45, 0.15])


# A side of 32 is a whole tile, which stays flat on the CPU.
@pytest.mark.parametrize(("ground", "alpha", "side"), [(1, 0.004, 8), (1, 0.004, 32), (0, 0.0015, 8), (0, 0.0015, 32)])
@too_big_for_a_tiny_gpu
def test_faint_ink_piles_up_over_many_draws_as_in_one(ground, alpha, side):
    surface, picture = ip.Surface(32, 32), ip.Picture()
    surface.clear((ground,) * 3)
    picture.rect((0, 0, side, side), color=(*ORANGE, alpha))
    for _ in range(2000):
        surface.draw(picture)
    assert_close(surface.pixels()[4, 4, :3], 255 * (ORANGE + (ground - ORANGE) * (1 - alpha) ** 2000), 3)


@pytest.mark.parametrize("amount", [0.001, 0.005, 0.02])
@too_big_for_a_tiny_gpu
def test_slow_fades_follow_the_formula_keep_their_hue_and_end(amount):
    surface, picture = ip.Surface(40, 8), ip.Picture()
    surface.clear(ORANGE)
    picture.rect((0, 0, 3, 3), color=ORANGE[::-1])
    surface.draw(picture)
    for count in range(1, 7000):
        surface.fade(amount)
        if count % 100 == 0:
            left, seen = 255 * (1 - amount) ** count, surface.pixels()[1, [1, 36]]
            assert_close(seen[:, 3], left, 3)
            if left > 10:
                assert_close(seen[:, :3], 255 * np.array([ORANGE[::-1], ORANGE]), 3)
            if not seen.any():
                return
    pytest.fail("it never went")


def test_a_budgeted_draw_keeps_the_faint_ink_under_it():
    surface, faint, corner = ip.Surface(8, 8), ip.Picture(), ip.Picture()
    surface.clear("black")
    faint.rect((0, 0, 8, 8), color=(1, 1, 1, 0.0015))
    for turn in range(100):
        surface.draw(faint)
        for _ in range(2):  # the second starts again from the pixels before the first
            corner.clear()
            corner.disc((7, 7), radius=0.5 + np.random.default_rng(turn).random() + _)
            surface.draw(corner, budget_ms=1000)
    assert_close(surface.pixels()[1, 1, :3], 255 * (1 - 0.9985**100), 1)


@pytest.mark.parametrize(("scale", "smooth"), [(1, False), (3, True), (0.3, True)])
@too_big_for_a_tiny_gpu
def test_a_faint_image_piles_up_to_its_own_color(scale, smooth):
    pixels, picture = np.full((16, 16, 4), (150, 75, 20, 1), np.uint8), ip.Picture()
    pixels[0, 0, 3] = 255  # so that no one factor for the whole image would do
    picture.sprites(ip.Image(pixels), [(8, 8)] * 1500, scale=scale, smooth=smooth)
    assert_close(ip.render(picture, (16, 16))[8, 8, :3], np.array([150, 75, 20]), 2)


@pytest.mark.parametrize("way", ["discs", "lines", "strokes"])
@too_big_for_a_tiny_gpu
def test_dots_of_any_size_hold_their_area_wherever_they_lie(way):
    radii = np.arange(0.25, 1.7, 0.025)
    places = np.r_[[(0, 0), (0.5, 0.5), (0, 0.5)], np.random.default_rng(0).random((5, 2))]
    cells = np.stack(np.meshgrid(np.arange(len(radii)), np.arange(len(places))), axis=-1)
    centers, each = (8 * cells + 4 + places[:, None]).reshape(-1, 2), np.tile(radii, len(places))
    picture = ip.Picture()
    if way == "discs":
        picture.discs(centers, radius=each)
    elif way == "lines":
        picture.lines(centers, centers, width=2 * each)
    else:
        picture.strokes(centers[:, None].repeat(3, axis=1), width=2 * each)
    ink = coverage(picture, (8 * len(radii), 8 * len(places))).reshape(len(places), 8, -1, 8).sum(axis=(1, 3))
    shares = ink / (np.pi * radii**2)
    assert_close(shares, 1, 0.1)

    assert np.abs(np.diff(shares)).max() < 0.06, "with no jump"
