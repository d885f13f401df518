"""Curves, caps, joins, dashes, and thin strokes that cross themselves."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import inkplane as ip
from path_errors import STYLES, errors
from reference import assert_close, coverage, drawn
from support import too_big_for_a_tiny_gpu
from test_hostile_input import draw_and_check, finite, scales, sizes, views

pytestmark = [pytest.mark.kernels, pytest.mark.usefixtures("renderer")]

SIZE = 100, 70
Y, X = np.mgrid[: SIZE[1], : SIZE[0]] + 0.5
GAP = [(np.nan, np.nan)]


def made(call, *arguments, **options):
    picture = ip.Picture()
    getattr(picture, call)(*arguments, **options)
    return picture


def covered(call, *arguments, **options):
    return coverage(made(call, *arguments, **options), SIZE)


def box_share(left, top, right, bottom):
    across = (right - X + 0.5).clip(0, 1) - (left - X + 0.5).clip(0, 1)
    return across * ((bottom - Y + 0.5).clip(0, 1) - (top - Y + 0.5).clip(0, 1))


@pytest.mark.parametrize("style", STYLES, ids="-".join)
@too_big_for_a_tiny_gpu
def test_the_error_is_no_more_than_skias(style):
    ours, skias = errors(style, 8)
    assert ours <= skias


@pytest.mark.parametrize(("cap", "reach"), [("butt", 0), ("square", 3.5)])
def test_caps_and_dashes_cover_their_exact_area(cap, reach):
    seen = covered("line", (10.25, 20), (90, 20), width=7, cap=cap, dash=[12, 9], dash_offset=-2)
    dashes = [(12.25, 24.25), (33.25, 45.25), (54.25, 66.25), (75.25, 87.25)]
    assert_close(seen, sum(box_share(start - reach, 16.5, end + reach, 23.5) for start, end in dashes), 0.005)


def test_a_closed_stroke_has_a_join_at_its_start_and_is_blended_once():
    corners = [(20, 15), (80, 15), (80, 55), (20, 55)]
    wanted = box_share(15, 10, 85, 60) - box_share(25, 20, 75, 50)
    for shape, closed in ((corners, True), (ip.Path("M20 15H80V55H20z"), False)):
        assert_close(
            covered("stroke", shape, width=10, join="miter", closed=closed, color="#0008"), wanted * 0.533, 0.005
        )


def test_runs_between_gaps_are_capped_closed_and_dashed_each_alone():
    first, second = [(10, 10), (40, 12), (20, 50)], [(60, 10), (90, 30), (60, 60)]
    style = {"width": 4, "cap": "square", "join": "bevel", "closed": True, "dash": [17, 9]}
    assert_close(covered("stroke", first + GAP + second, **style), covered("strokes", [first, second], **style), 0.005)


@pytest.mark.parametrize("zoom", [1, 1000, 2**30])
@pytest.mark.parametrize("call", ["curves", "stroke", "polygon"])
def test_a_curve_is_within_a_tenth_of_a_pixel_at_any_zoom(call, zoom):
    """The parabola y = x * x / 64, seen around x = 20."""
    controls = [(-64, 64), (0, -64), (64, 64)]
    shape = [controls] if call == "curves" else ip.Path().move_to(controls[0]).quad_to(*controls[1:])
    picture = made(call, shape, **({} if call == "polygon" else {"width": 6 / zoom}))
    seen = coverage(picture, SIZE, ip.View((20, 6.25), zoom))
    along = np.linspace(-60, 60 if zoom > 1 else 44, 6000)
    curve = 50 + along + 1j * (35 + along * 40 / 64 + along * along / 64 / zoom)
    distance = np.abs((X + 1j * Y)[:, :60, None] - curve).min(axis=2)
    side = np.sign(Y[:, :60] - np.interp(X[:, :60], curve.real, curve.imag))
    wanted = 0.5 + side * distance if call == "polygon" else 3.5 - distance
    assert_close(seen[:, :60], wanted.clip(0, 1), 0.14 if call == "polygon" else 0.105)


@pytest.mark.parametrize("style", [{}, {"cap": "butt"}, {"join": "miter", "cap": "butt", "dash": [9, 1]}])
@pytest.mark.parametrize("side", [1, -1])
def test_the_edge_of_a_curve_a_billion_pixels_wide(side, style):
    ring = made("stroke", ip.Path().arc((0, 0), 5, -50, 70), width=2, **style)
    seen = coverage(ring, SIZE, ip.View((5 + side, 0), 2**30))
    assert_close(seen, (X < 50) == (side > 0), 0.1)


def test_arcs_run_clockwise_and_path_data_is_read_as_in_svg():
    distance, angle = np.hypot(X - 50, Y - 35), np.degrees(np.arctan2(Y - 35, X - 50))
    for path in (ip.Path().arc((50, 35), 25, 0, 90), ip.Path("m75,35a25 25 0 01-25 25")):
        seen = covered("stroke", path, width=6, cap="butt")
        assert_close(seen, (3.5 - abs(distance - 25)).clip(0, 1) * ((angle > 0) & (angle < 90)), 0.15)


@pytest.mark.parametrize("cap", ["round", "butt"])
def test_a_dashed_line_of_a_billion_pixels(cap):
    style = {"width": 3, "dash": [6, 4], "cap": cap}
    far, near = covered("line", (-5e8, 20), (5e8, 20), **style), covered("line", (-10, 20), (200, 20), **style)
    assert near.any()
    assert_close(far, near, 0.01)


@pytest.mark.parametrize("cap", ["butt", "round"])
def test_dashes_far_finer_than_a_pixel_are_their_average_tone(cap):
    seen = covered("line", (-1e6, 20), (1e6, 20), width=4, dash=[1e-6, 3e-6], cap=cap)
    assert_close(seen[19], 0.25 if cap == "butt" else 1, 0.01)  # round caps fill the gaps


@pytest.mark.parametrize(
    ("options", "words"),
    [
        *[({"dash": dash}, "dash") for dash in ([], [3, -1], [0, 0], [np.nan], [np.inf, 1], [[1, 2]])],
        ({"cap": "flat"}, "cap"),
        ({"join": "sharp"}, "join"),
        ({"miter_limit": 0.5}, "miter_limit"),
        ({"softness": 5}, "softness"),
        ({"softness": 1, "cap": "butt"}, "softness"),
        ({"width": [1, 2], "join": "miter"}, "width"),
        ({"erase": True, "blend": "add"}, "erase"),
        ({"units": "inches"}, "units"),
    ],
)
def test_a_bad_style_is_named_and_adds_nothing(options, words):
    picture = ip.Picture()
    with pytest.raises(ValueError, match=words):
        picture.stroke([(0, 0), (9, 9)], **options)
    assert picture.bounds is None


@pytest.mark.parametrize(
    ("data", "place"), [("M 0 0 L 5", 7), ("M 0 0 X 1 1", 7), ("L 1 1", 1), ("M0 0 L1 1 C 1 2 3 x", 11)]
)
def test_bad_path_data_names_the_place(data, place):
    with pytest.raises(ValueError, match=f"character {place},"):
        ip.Path(data)


def scribble(rng):
    return (rng.random((1500, 2)) * 640).tolist()


def hatching(rng):
    return [(640 * (row % 2), row * 6) for row in range(106)]


@pytest.mark.parametrize("shrink", [4, 16, 64])
@pytest.mark.parametrize("points", [scribble, hatching])
@too_big_for_a_tiny_gpu
def test_a_thin_stroke_keeps_its_ink(points, shrink):
    picture = made("stroke", points(np.random.default_rng(0)), width=3)
    full = coverage(picture, (768, 768), ip.View((320, 320))).sum()
    small = coverage(picture, (768 // shrink,) * 2, ip.View((320, 320), 1 / shrink)).sum() * shrink**2
    assert small == pytest.approx(full, rel=0.25)


@pytest.mark.parametrize("step", [0.1, 0.7, 3, 11])
@pytest.mark.parametrize("slope", [0, 0.4])
def test_a_thin_line_has_no_beads_at_its_joints(step, slope):
    along = np.arange(5, 95, step)
    points = np.c_[along, 10.3 + slope * along]
    assert_close(covered("stroke", points, width=0.4), covered("stroke", points[[0, -1]], width=0.4), 0.03)


def test_a_thin_strokes_alpha_applies_once():
    seen = drawn(made("stroke", np.random.default_rng(0).random((900, 2)) * 20, width=0.5, color="#0008"), SIZE)
    assert seen[..., 3].max() == seen[10, 10, 3] == 0x88


@given(
    st.lists(st.tuples(finite, finite), min_size=4, max_size=4),
    sizes,
    st.fixed_dictionaries(
        {
            "cap": st.sampled_from(["round", "square"]),
            "join": st.sampled_from(["round", "miter"]),
            "dash": st.sampled_from([None, (3, 2), (1e-30, 1), (0, 1e30)]),
            "closed": st.booleans(),
            "units": st.sampled_from(["canvas", "screen"]),
        }
    ),
    views,
    scales,
)
@too_big_for_a_tiny_gpu
def test_any_finite_curve_is_drawn_or_refused(controls, width, style, view, scale):
    path, picture = ip.Path().move_to(controls[0]).curve_to(*controls[1:]), ip.Picture()
    with picture.layer(clip=path):
        picture.polygon(path, color=ip.Gradient.radial(controls[0], 9, ["red", "#00f8"]), blend="multiply")
    picture.curves([controls], width=width, **style)
    picture.stroke(controls, width=width, **style)
    draw_and_check(picture, view, scale)


def test_lowering_on_several_threads_gives_the_same_pixels():
    rng, picture = np.random.default_rng(0), ip.Picture()
    for style in ({"dash": [3, 2]}, {"cap": "butt", "join": "miter"}, {}):
        with picture.layer(0.8):
            walks = rng.uniform(-200, 500, (3000, 1, 2)) + rng.normal(0, 3, (3000, 9, 2)).cumsum(1)
            picture.strokes(walks, width=2, color=rng.random((3000, 4)), **style)
    surfaces = [ip.Surface(300, 200, renderer="cpu", threads=threads) for threads in (1, 4)]
    for surface in surfaces:
        surface.draw(picture)
    assert surfaces[0].pixels()[..., 3].mean() > 50
    assert np.array_equal(surfaces[0].pixels(), surfaces[1].pixels())


def test_dashes_too_far_along_to_tell_apart_end():
    picture = made("stroke", [(0, 2.0**55), (0, 0)], dash=(3, 2))
    assert not drawn(picture, SIZE)[:, 2:, 3].any()
