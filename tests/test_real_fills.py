"""Fills as real drawings have them: long, curved, mostly out of view, and with corners on the tiles' borders."""

import numpy as np
import pytest

import inkplane as ip
from fills import RULES, errors, outlines, ring, supersampled
from reference import assert_close, drawn
from support import too_big_for_a_tiny_gpu

pytestmark = pytest.mark.kernels

SIZE = 200, 140
GAP = [(np.nan, np.nan)]
# Of the release, with two digits: see docs/performance.md.
SIMPLE_ERRORS = {"triangle": 0.49, "circle": 0.34, "sliver": 0.29}


def filled(outline, **options):
    picture = ip.Picture()
    picture.polygon(outline, **options)
    return picture


def alpha(*arguments, **options):
    return drawn(*arguments, **options)[..., 3]


def star(rng, corners, grid):
    """A ring that does not cross itself, but for what rounding to the grid does. It reaches past the surface."""
    angles = (np.arange(corners) + rng.random(corners)) * 2 * np.pi / corners
    points = (96, 64) + rng.uniform(40, 150, (corners, 1)) * np.c_[np.cos(angles), np.sin(angles)]
    return np.round(points / grid) * grid


def coast(count, center=(0, 0), radius=60):
    turns = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return ring(count, radius * (1 + sum(np.sin(turns * 3**k) / 2.2**k / 4 for k in range(1, 6))), center=center)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("name", outlines())
def test_simple_outlines_are_exact_and_tangled_ones_have_under_half_of_skias_error(name, rule):
    ours, skias = errors(outlines()[name], rule)
    assert ours < (SIMPLE_ERRORS[name] + 0.01 if name in SIMPLE_ERRORS else skias / 2)


@pytest.mark.parametrize("grid", [2**-20, 0.5, 4, 32])
@pytest.mark.parametrize("rule", RULES)
@too_big_for_a_tiny_gpu
def test_corners_and_edges_on_the_borders_of_pixels_blocks_and_tiles(renderer, rule, grid):
    rng = np.random.default_rng(1)
    for corners in (3, 4, 5, 7, 9, 12) * 2:
        points = star(rng, corners, grid)[:: rng.choice([1, -1])]
        error = np.abs(alpha(filled(points, rule=rule), SIZE) - supersampled(points, rule, SIZE, 16) * 255)
        assert (error > 9).sum() <= 4, points  # 16 samples are off by up to 8; a crossing, by more


def test_edges_that_are_all_but_upright_or_level_leave_no_streak(renderer):
    rng = np.random.default_rng(2)
    for _ in range(40):
        corners = np.array([(32, 4), (160, 4), (160, 96), (32, 96)]) + rng.choice([0, 32, 1], 2)
        points = corners + rng.normal(size=(4, 2)) * 10.0 ** rng.uniform(-7, -3.5)
        assert_close(alpha(filled(points), SIZE), supersampled(corners, "nonzero", SIZE, 1) * 255, 1)


@pytest.mark.parametrize("zoom", [1, 7, 300])
@too_big_for_a_tiny_gpu
def test_a_long_coast_with_islands_is_the_same_however_it_is_drawn(renderer, zoom):
    mainland = coast(50_000)
    islands = [np.r_[GAP, coast(30, center, 3)] for center in ring(40, 95, center=(0, 0))]
    points = np.concatenate([mainland, *islands])
    picture, view = filled(points), ip.View(mainland[20_000], zoom, 25)
    first, again = alpha(picture, SIZE, view), ip.Surface(*SIZE)
    coarse = np.concatenate([mainland[:: 1 if zoom > 1 else 5], *islands])
    assert_close(first, supersampled(view.to_screen(coarse, SIZE), "nonzero", SIZE, 24) * 255, 7)
    for _ in range(2):  # the second time, it knows what lies out of view
        again.clear()
        again.draw(picture, view)
        assert_close(again.pixels()[..., 3], first, 0)


def blob(rng, center, radius):
    """A path of cubics, quadratics and lines that does not cross itself, and points densely along it."""
    knots = ring(9, radius * rng.uniform(0.7, 1, 9), center=center)
    path, dense, t = ip.Path().move_to(knots[0]), [], np.linspace(0, 1, 400)[:, None]
    for index, (a, d) in enumerate(zip(knots, np.roll(knots, -1, axis=0), strict=True)):
        bulge = ((a + d) / 2 - center) * rng.uniform(-0.2, 0.4, (2, 1))
        b, c = a + (d - a) / 3 + bulge[0], d + (a - d) / 3 + bulge[1]
        if index % 3 == 0:
            path.curve_to(b, c, d)
            dense.append((1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t**2 * c + t**3 * d)
        elif index % 3 == 1:
            path.quad_to(b, d)
            dense.append((1 - t) ** 2 * a + 2 * (1 - t) * t * b + t**2 * d)
        else:
            path.line_to(d)
            dense.append([d])
    return path.close(), np.concatenate(dense)


@pytest.mark.parametrize("zoom", [0.1, 1, 5, 60, 900])
@too_big_for_a_tiny_gpu
def test_curves_stay_within_a_tenth_of_a_pixel(renderer, zoom):
    path, dense = blob(np.random.default_rng(3), np.array([7.0, -3.0]), 60)
    view = ip.View(dense[130], zoom, 40)
    wanted = supersampled(view.to_screen(dense, SIZE), "nonzero", SIZE, 32) * 255
    assert 0 < wanted.mean() < 200
    assert_close(alpha(filled(path), SIZE, view), wanted, 0.1 * np.sqrt(2) * 255)


@pytest.mark.parametrize("zoom", [0.7, 3, 41, 5000])
def test_seamless_neighbours_show_no_crack(renderer, zoom):
    rng = np.random.default_rng(4)
    border = np.c_[rng.normal(0, 0.3, 700).cumsum() / 3, np.linspace(-200, 200, 700)][:: 1 if renderer == "cpu" else 9]
    picture, sides = ip.Picture(), [np.r_[border, [(x, 200), (x, -200)]] for x in (-400, 400)]
    picture.polygons([sides[0], sides[1][::-1]], seamless=True)
    assert alpha(picture, SIZE, ip.View(border[len(border) // 2], zoom, 10)).min() >= 254


def test_a_long_clip_and_opaque_fills_in_front_of_a_layer():
    outline, picture = coast(3000, (100, 70)), ip.Picture()
    with picture.layer(0.5), picture.layer(clip=outline):
        picture.rect((0, 0, *SIZE), color="red")
    picture.polygon(front := [(60.5, -9), (140, 20.25), (90, 150)], color="blue")
    behind, cover = (supersampled(each, "nonzero", SIZE, 24) * 255 for each in (outline, front))
    seen = drawn(picture, SIZE)
    assert_close(seen[..., 2], cover, 6)
    assert_close(seen[..., 0], behind / 2 * (1 - cover / 255), 6)


def test_the_bytes_are_the_same_for_any_number_of_threads_whatever_is_lowered():
    rng, picture, image = np.random.default_rng(5), ip.Picture(), ip.Image(np.ones((4, 4, 3)))
    for turn in range(12):
        with picture.layer(clip=ring(9, 90, center=rng.random(2) * SIZE)), picture.layer(0.8):
            picture.polygon(coast(20_000 if turn == 5 else 900, rng.random(2) * SIZE), color=rng.random(4))
            scribbles = rng.random((60, 1, 2)) * SIZE + rng.normal(0, 3, (60, 30, 2)).cumsum(axis=1)
            picture.strokes(scribbles, width=0.7, color=rng.random(4), cap="butt", join="miter")
            picture.shapes(blob(rng, np.zeros(2), 5)[0], rng.random((9, 2)) * SIZE, color=rng.random(4))
            picture.sprite(image, rng.random(2) * SIZE)
        if turn % 5 == 0:
            picture.text("label", rng.random(2) * SIZE, size=20)
            picture.stroke(scribbles[0], width=5, color=rng.random((30, 4)), cap="square")
    alone = drawn(picture, SIZE, threads=1)
    assert len(np.unique(alone.reshape(-1, 4), axis=0)) > 1000
    for threads in (2, 3, 7):
        assert_close(drawn(picture, SIZE, threads=threads), alone, 0)


def test_far_too_many_dashes_are_refused():
    picture = ip.Picture()
    picture.strokes(np.random.default_rng(6).random((200_000, 2, 2)) * 4000, dash=[0.5, 0.5], width=1)
    with pytest.raises(ValueError, match="dashes and copies come to over"):
        ip.render(picture, (4000, 4000))
