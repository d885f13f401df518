"""Polygons."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import inkplane as ip
from fills import RULES, errors, outlines, ring, supersampled
from reference import assert_close, drawn
from support import assert_no_garbage, too_big_for_a_tiny_gpu
from test_hostile_input import draw_and_check, finite, scales, views

pytestmark = [pytest.mark.kernels, pytest.mark.usefixtures("renderer")]

SIZE = 100, 70
GAP = [(np.nan, np.nan)]


def filled(points, **options):
    picture = ip.Picture()
    picture.polygon(points, **options)
    return picture


def alpha(*arguments, **options):
    return drawn(*arguments, **options)[..., 3]


def box(left, top, right, bottom):
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("name", outlines())
@too_big_for_a_tiny_gpu
def test_the_error_is_no_more_than_skias(name, rule):
    ours, skias = errors(outlines()[name], rule)
    assert ours <= skias


@pytest.mark.parametrize("edges", [(10.25, 5.5, 80.75, 64.125), (-50, -50, 32, 32), (32, 32, 500, 64), (3, 3, 3.2, 60)])
@pytest.mark.parametrize("way", [1, -1])
def test_a_rectangle_covers_its_exact_area(edges, way):
    x, y = np.arange(SIZE[0]), np.arange(SIZE[1])[:, None]
    across, down = ((edges[k + 2] - at).clip(0, 1) - (edges[k] - at).clip(0, 1) for k, at in enumerate((x, y)))
    assert_close(alpha(filled(box(*edges)[::way]), SIZE), across * down * 255, 0.51)


@pytest.mark.parametrize("rule", RULES)
def test_rings_make_holes_by_the_rule(rule):
    points = GAP + box(5, 5, 95, 65) + GAP * 2 + box(10, 10, 40, 60) + GAP + box(50, 10, 90, 60)[::-1] + GAP + [(1, 1)]
    seen = alpha(filled(points, rule=rule), SIZE)
    assert_close(seen, supersampled(points, rule, SIZE, 2) * 255, 0)
    assert (seen[30, 20], seen[30, 70]) == (255 * (rule == "nonzero"), 0)


@pytest.mark.parametrize("angle", [0, 127])
def test_long_outlines_with_islands_through_a_view(angle):
    wavy = ring(1500, 70 + 12 * np.sin(np.arange(1500) / 9), center=(0, 0))
    islands = [np.r_[GAP, ring(40, 4, center=center)] for center in ring(9, 35, center=(0, 0))]
    points, view = np.concatenate([wavy, *islands]), ip.View((25, -10), 1.1, angle)
    picture = ip.Picture()
    picture.stroke([(1e5, 0)] * 7)  # so that its chains do not start with it
    picture.polygon(points, rule="evenodd")
    wanted = supersampled(view.to_screen(points, SIZE), "evenodd", SIZE, 64) * 255
    assert_close(alpha(picture, SIZE, view), wanted, 2.5)


@pytest.mark.parametrize(("zoom", "angle"), [(1e3, 0), (1e8, 90), (1e12, 20)])
def test_an_edge_and_a_corner_stay_exact_at_any_zoom(zoom, angle):
    wedge = np.array([(0, 0), (8, 2), (4, -3)])
    for center in ((0, 0), (4, 1)):
        near = ip.View(np.multiply(center, 200), 1, angle).to_screen(wedge * 200, SIZE)
        seen = alpha(filled(wedge + 3), SIZE, ip.View(np.add(center, 3), zoom, angle))
        assert_close(seen, supersampled(near, "nonzero", SIZE, 64) * 255, 2.5)


def test_a_surface_with_two_scales():
    points = ring(7, 30, 1, (45, 33))
    wanted = supersampled(points * (2, 0.5), "nonzero", (200, 35), 64) * 255
    assert_close(alpha(filled(points), SIZE, scale=(2, 0.5)), wanted, 2.5)


def test_fills_keep_their_place_among_strokes_images_layers_and_erasers():
    picture = ip.Picture()
    picture.polygon(box(-9, -9, 200, 200), color="blue")
    picture.lines([(0, 10)], [(100, 10)], width=10, color="lime")
    with picture.layer(0.5):
        picture.polygon(box(-9, -9, 70, 200), color="red")
        picture.stroke([(0, 50), (100, 50)], width=10, erase=True)
    picture.sprites(ip.Image(np.ones((8, 8, 3))), [(90, 30)])
    picture.polygon(box(90, 0, 100, 70), color=(0, 0, 0, 0.5))
    seen = drawn(picture, SIZE)[[10, 30, 50, 10, 30, 30], [5, 5, 5, 80, 88, 92], :3]
    wanted = [(127.5, 127.5, 0), (127.5, 0, 127.5), (0, 0, 255), (0, 255, 0), (255,) * 3, (127.5,) * 3]
    assert_close(seen, np.array(wanted), 0.51)


def test_many_at_once_are_as_one_by_one():
    rng = np.random.default_rng(0)
    points, colors = rng.random((30, 5, 2)) * SIZE, rng.random((30, 4))
    singly, shaped, ragged = ip.Picture(), ip.Picture(), ip.Picture()
    for outline, color in zip(points, colors, strict=True):
        singly.polygon(outline, color=color)
    shaped.polygons(points, color=colors)
    ragged.polygons(points.reshape(-1, 2), np.r_[0, 0:151:5], color=np.r_[colors[:1], colors])
    assert shaped.bounds == ragged.bounds == (*points.min(axis=(0, 1)), *points.max(axis=(0, 1)))
    for picture in (shaped, ragged, [shaped]):
        assert_close(drawn(picture, SIZE), drawn(singly, SIZE), 0)


def test_nothing_to_fill_and_bad_arguments():
    picture = ip.Picture()
    for points in ([], GAP, [(5, 5)], [(5, 5), (60, 40)]):
        picture.polygon(points)
    picture.polygons([])
    for name, call in {
        "rule": lambda: picture.polygon(box(0, 0, 9, 9), rule="odd"),
        "points": lambda: picture.polygon(box(0, 0, 9, np.inf)),
        "color": lambda: picture.polygon(box(0, 0, 9, 9), color=(2, 0, 0)),
        "offsets": lambda: picture.polygons(box(0, 0, 9, 9), [0, 9]),
    }.items():
        with pytest.raises(ValueError, match=name):
            call()
    assert not alpha(picture, SIZE).any()


@given(st.lists(st.tuples(finite | st.just(np.nan), finite), max_size=20), views, scales)
def test_any_finite_numbers_are_filled(points, view, scale):
    draw_and_check(filled(points), view, scale)


@pytest.mark.parametrize("renderer", ["cpu"], indirect=True)
def test_a_steady_frame_makes_no_garbage():
    points, picture, surface = np.random.default_rng(0).random((20_000, 3, 2)) * 9, ip.Picture(), ip.Surface(*SIZE)

    def frame():
        picture.clear()
        picture.polygons(points)
        surface.draw(picture)

    assert_no_garbage(frame)
