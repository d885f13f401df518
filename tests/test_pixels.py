"""What a pixel is: shapes, blending, layers and erasers, against the oracle and the formula."""

import functools

import numpy as np
import pytest

import inkplane as ip
import oracle
import peers
import scenes
from oracle import Layer, Stroke
from reference import assert_close, build, coverage, drawn, expected, premultiplied, random_contents
from support import load_quietly, missing, sample, too_big_for_a_tiny_gpu

pytestmark = [pytest.mark.kernels, pytest.mark.usefixtures("renderer")]

SIZE = 75, 70
GAP = np.nan, np.nan
RED, BLUE, GLASS = (1, 0, 0, 1), (0, 0.2, 1, 1), (0, 0.6, 0.2, 0.5)
ACROSS, DOWN, SLANTED = [(5, 33), (70, 37)], [(36, 4), (39, 66)], [(8, 8), (66, 60)]
LOOP = [(10, 10), (60, 60), (60, 10), (10, 60), (10, 10), (60, 58)]

CASES = {
    "tapering": [Stroke([(10, 20), (40, 30), (60, 55)], [1, 24, 5])],
    "steep taper": [Stroke([(20, 35), (40, 35)], [2, 39])],
    "one end holds the other": [Stroke([(30, 35), (34, 36), (31, 33)], [4, 40, 2])],
    "one point": [Stroke([(33.3, 31.7)], 21)],
    "repeated points": [Stroke([(9, 9), (9, 9), (50, 40), (50, 40), (50, 40)], [5, 5, 5, 17, 3], GLASS)],
    "all four edges": [Stroke([(-3, 20), (30, -2), (77, 30), (40, 72), (-3, 20)], 9)],
    "from just outside": [Stroke([point], 10) for point in [(-4, 30), (30, -4), (79, 30), (30, 74), (-2, -2)]],
    "crosses itself": [Stroke(LOOP, 12, GLASS)],
    "gaps": [Stroke([GAP, (5, 5), (30, 9), GAP, (50, 50), GAP, GAP, (9, 60), (20, 40), (np.nan, 3)], 6, GLASS)],
    "order": [Stroke(ACROSS, 20, RED), Stroke(DOWN, 20, GLASS), Stroke(SLANTED, 9, BLUE)],
    "eraser": [Stroke(ACROSS, 20, RED), Stroke(DOWN, 14, erase=True), Stroke(SLANTED, 5, BLUE)],
    "faint eraser crosses itself": [Stroke(ACROSS, 50, RED), Stroke(LOOP, 12, (1, 1, 1, 0.4), erase=True)],
    "layer fades as one": [Layer([Stroke(ACROSS, 20, RED), Stroke(DOWN, 20, BLUE)], 0.5)],
    "erasing in stacked translucent layers": [
        Stroke(SLANTED, 30, GLASS),
        Layer([Stroke(ACROSS, 200, RED), Stroke(DOWN, 20, erase=True)], 0.7),
        Layer([Stroke(DOWN, 30, BLUE), Layer([Stroke(LOOP, 6), Stroke(ACROSS, 30, erase=True)], 0.8)], 0.6),
        Layer([Layer([Stroke(ACROSS, 9, GLASS)]), Stroke(SLANTED, 12, erase=True)], 0.9),
    ],
    "opaque cover in a layer": [Stroke(ACROSS, 9, RED), Layer([Stroke(DOWN, 400, BLUE)])],
    "hole in an opaque cover": [Stroke(ACROSS, 9, RED), Layer([Stroke(DOWN, 400, BLUE), Stroke(LOOP, 7, erase=True)])],
}


@pytest.mark.parametrize("under", [(0, 0, 0, 0), (1, 1, 1, 1), (1, 0.8, 0.2, 0.6)])
@pytest.mark.parametrize("name", CASES)
def test_case_matches_formula_and_oracle(name, under):
    pixels = drawn(build(CASES[name]), SIZE, under=under)
    assert_close(pixels, expected(CASES[name], SIZE, under), 1)
    # The formula is not true area: where two edges meet in a pixel it may miss up to half of it.
    error = np.abs(pixels - expected(CASES[name], SIZE, under, oracle.sampled))
    assert error.mean() < 0.6
    assert error.max() < 128


@pytest.mark.parametrize("seed", range(12))
def test_random_pictures_match_the_formula(seed):
    rng = np.random.default_rng(seed)
    size = tuple(rng.integers(1, 110, 2))
    contents, under = random_contents(rng, size, rng.choice([4, 45])), (*rng.random(3), rng.choice([0, 0.5, 1]))
    assert_close(drawn(build(contents), size, under=under), expected(contents, size, under), 1.5)


def test_layers_eight_deep():
    contents = [Stroke(ACROSS, 12, RED)]
    for depth in range(8):
        eraser = Stroke([(8 * depth, 0), (8 * depth, 70)], 3, erase=True)
        contents = [Stroke([(0, 8 * depth), (75, 8 * depth)], 9, GLASS), Layer([*contents, eraser], 0.9)]
    assert_close(drawn(build(contents), SIZE), expected(contents, SIZE), 1)
    assert_close(ip.render(build(contents), SIZE), expected([*contents], SIZE, (1, 1, 1, 1)), 1)


@too_big_for_a_tiny_gpu
def test_a_long_stroke_is_blended_once():
    points = np.random.default_rng(0).uniform(0, 64, (5000, 2))
    assert_close(coverage(build([Stroke(points, 9, GLASS)]), (64, 64)), 0.5, 0.003)


@too_big_for_a_tiny_gpu
def test_more_than_a_million_strokes_each_land_once(renderer):
    side = 1025  # 1025 squared is past 2**20
    centers = np.stack(np.mgrid[:side, :side][::-1], axis=-1).reshape(-1, 2) + 0.5
    colors = np.random.default_rng(0).integers(0, 256, (len(centers), 4), dtype=np.uint8)
    picture = ip.Picture()
    picture.discs(centers, radius=0.5, color=colors)
    wanted = np.c_[colors[:, :3] / 255, np.ones(len(colors))] * colors[:, 3:] * np.pi / 4
    width = side if renderer == "cpu" else 40  # a software GPU is slow, and a strip still holds strokes of every page
    assert_close(drawn(picture, (width, side)), wanted.reshape(side, side, 4)[:, :width], 0.6)


@pytest.mark.parametrize("aside", [0, 1e-6, 1e-3, 0.05])
@pytest.mark.parametrize("length", [40, 40_000])
@pytest.mark.parametrize("upright", [False, True])
def test_with_unequal_scales_a_thin_line_has_its_ink_on_pixel_centers_too(aside, length, upright):
    order = np.s_[:: -1 if upright else 1]
    picture = ip.Picture()
    picture.stroke([(-length, 10.25 + aside)[order], (37, 10.25 + aside)[order]], width=0.3)
    for scale in [(0.5, 2), (6, 2)]:
        ink = coverage(picture, (20, 20), scale=scale[order]).sum(axis=int(upright))
        assert_close(ink, 0.3 * 2, 0.01)


def test_faint_strokes_add_up_before_rounding():
    picture = ip.Picture()
    picture.discs(np.full((2000, 2), 4), radius=20, color=(0, 0, 0, 0.0005))
    assert_close(coverage(picture, (8, 8)), 1 - 0.9995**2000, 0.003)


def test_a_second_draw_goes_over_and_erases_the_first():
    first, second = CASES["order"], [Stroke(LOOP, 8, erase=True), Stroke(ACROSS, 5, GLASS)]
    surface = ip.Surface(*SIZE)
    surface.draw(build(first))
    surface.draw(build(second))
    assert_close(premultiplied(surface), expected(first + second, SIZE), 1.5)


@pytest.mark.parametrize("width", [0.05, 0.2, 0.5, 0.9, 1])
@pytest.mark.parametrize("points", [2, 2000])
@too_big_for_a_tiny_gpu
def test_a_thin_line_holds_its_area(width, points):
    ink = coverage(build([Stroke(np.linspace((10.2, 7.3), (130.2, 57.3), points), width)]), (140, 64)).sum()
    assert ink == pytest.approx(130 * width + np.pi * width**2 / 4, rel=0.03)


@pytest.mark.parametrize("width", [0.3, 0.5, 0.8, 0.99])
def test_small_dots_fade_in_proportion_to_their_area(width):
    centers = np.stack(np.mgrid[4:100:5, 4:100:5], -1).reshape(-1, 2) + np.random.default_rng(0).random((400, 2))
    small, whole = ip.Picture(), ip.Picture()
    small.discs(centers, radius=width / 2)
    whole.discs(centers, radius=0.5)
    assert coverage(small, (104, 104)).sum() / coverage(whole, (104, 104)).sum() == pytest.approx(width**2, rel=0.02)


def test_a_taper_to_nothing_holds_its_area_all_along():
    ink = coverage(build([Stroke([(0, 10.3), (400, 10.3)], [0, 4])]), (400, 20)).sum(axis=0)
    assert_close(ink, (np.arange(400) + 0.5) / 100, 0.012)


def test_no_width_draws_nothing():
    assert not coverage(build([Stroke(LOOP, 0), Stroke([(3.5, 3.5)], 0)]), SIZE).any()


@pytest.mark.parametrize("shrink", [4, 16, 64])
@too_big_for_a_tiny_gpu
def test_handwriting_from_afar_keeps_its_ink(shrink):
    document = load_quietly(sample("ink/xopp/chore-probability.xopp"))
    size, center = np.array([1024, 4352]), (400, 2000)
    full = coverage(document, size, ip.View(center), renderer="cpu").sum()
    far = coverage(document, size // shrink, ip.View(center, 1 / shrink)).sum()
    assert far * shrink**2 == pytest.approx(full, rel=0.25)


@functools.cache
def right_and_skia(name):
    """The central crop of a scene."""
    try:
        import skia  # noqa: F401
    except ImportError:
        missing("skia-python needs the Debian packages libegl1, libgl1 and libfontconfig1")
    scene, side = scenes.make(name), {"long": 16, "sparse": 256}.get(name, 48)
    corner = (np.array([scenes.WIDTH, scenes.HEIGHT]) - side) // 2
    draw, read = peers.skia(scene)
    draw()
    by_skia = read()[corner[1] :, corner[0] :][:side, :side].copy()
    return oracle.render(scene.points.astype(float) - corner, *scene[1:], side, side), by_skia


@pytest.mark.parametrize("name", scenes.SCENES)
@too_big_for_a_tiny_gpu
def test_scene_is_no_further_from_the_oracle_than_skia(name):
    right, by_skia = right_and_skia(name)
    ours = ip.render(scenes.picture(scenes.make(name)), right.shape[:2], view=ip.View((960, 540)))
    assert np.abs(ours[..., :3] - right).mean() <= np.abs(by_skia - right).mean()
