"""Strokes with far more points than pixels, and long ones with flat caps or miters."""

import numpy as np
import pytest

import inkplane as ip
from inkplane.items.view import Placement
from inkplane.lowering import keeping
from inkplane.lowering.layout import FOR_CPU
from inkplane.picture.picture import builder_of
from path_errors import Case, skias_alpha
from reference import assert_close, by_formula, coverage, drawn
from support import too_big_for_a_tiny_gpu
from test_paths import made

pytestmark = pytest.mark.kernels

SIZE = 100, 70
MIDDLE = ip.View((50, 35))


def series(kind, count=200_003):
    rng, x = np.random.default_rng(3), np.linspace(5, 95, count)
    y = {
        "noise": lambda: 35 + rng.normal(0, 5, count),
        "walk": lambda: 35 + rng.normal(0, 15 / count**0.5, count).cumsum(),
        "wave": lambda: 35 + 25 * np.sin(x / 6),
        "spikes": lambda: 60 - 50 * (rng.random(count) < 10 / count),
        "gaps": lambda: np.where(x % 20 < 3, np.nan, 35 + rng.normal(0, 5, count)),
    }[kind]()
    return np.c_[x, y]


def whole(monkeypatch, picture, view=None):
    """With every point, as short strokes are drawn."""
    with monkeypatch.context() as patch:
        patch.setattr(keeping, "has_long_strokes", lambda _: False)
        return drawn(picture, SIZE, view, renderer="cpu")


def points_drawn(picture, view):
    with builder_of(picture).reading() as contents:
        return len(keeping.Lowering(FOR_CPU, 1).prepare(contents, Placement(view, SIZE, (1, 1))).items.radii)


@pytest.mark.parametrize("kind", ["noise", "walk", "wave", "spikes", "gaps"])
@pytest.mark.parametrize(("width", "turned"), [(2, False), (1, True), (0.3, False)])
def test_a_dense_stroke_keeps_its_picture_and_loses_most_of_its_points(monkeypatch, kind, width, turned):
    points = series(kind)
    picture = made("stroke", points[:, ::-1] * (1.4, 0.7) if turned else points, width=width)
    wanted = whole(monkeypatch, picture)
    assert wanted.any()
    apart = np.abs(drawn(picture, SIZE) - wanted)
    assert apart.max() <= (17 if width >= 1 else 100)
    assert apart[..., 3].mean() < 0.75
    assert points_drawn(picture, MIDDLE) < len(points) / (4 if width >= 1 else 2)


@too_big_for_a_tiny_gpu
def test_no_peak_is_lost(renderer):
    points = series("spikes")
    peaks = points[points[:, 1] == 10]
    lines = [point for x, _ in peaks for point in ((x, 60), (x, 10), (x, 60))]
    wanted = by_formula(np.array([(5, 60), *lines, (95, 60)]), np.ones(len(lines) + 2), *SIZE)[1]
    assert len(peaks) > 5
    assert_close(coverage(made("stroke", points, width=2), SIZE), wanted, 1 / 16)


@pytest.mark.parametrize(
    "style",
    [
        {},
        {"cap": "square", "join": "miter"},
        {"closed": True},
        {"softness": 1},
        {"color": np.random.default_rng(1).random((200_003, 3))},
    ],
    ids=lambda style: "-".join(style),
)
@pytest.mark.parametrize("kind", ["walk", "gaps"])
def test_a_zoom_pays_only_for_what_is_near_the_view(monkeypatch, kind, style):
    points, picture = series(kind), made("disc", (0, 0))
    picture.stroke(points, width=3, units="screen", **style)
    view = ip.View(points[120_000], 1000, 30)
    picture.strokes([[view.center, points[0]]], width=0.004, color=[[(1, 0, 0), (0, 0, 1)]])
    assert_close(drawn(picture, SIZE, view), whole(monkeypatch, picture, view), 2)
    assert points_drawn(picture, view) < len(points) / (10 if kind == "walk" or "closed" not in style else 1.1)


def test_closed_subpaths_out_of_view_stay_apart(monkeypatch):
    path = ip.Path()
    for x in range(-5000, 5000, 8):
        path.move_to((x, 20)).line_to((x + 5, 20)).line_to((x, 50)).close()
    picture = made("stroke", path, join="miter")
    assert 0 < points_drawn(picture, MIDDLE) < 1000
    wanted = whole(monkeypatch, picture)
    assert wanted.any()
    assert_close(drawn(picture, SIZE), wanted, 1)


def test_a_picture_may_grow_and_be_cleared(monkeypatch):
    picture, surface = ip.Picture(), ip.Surface(*SIZE)
    for kind in ("wave", "spikes", None, "noise"):
        picture.stroke(series(kind, 50_001)) if kind else picture.clear()
        surface.clear()
        surface.draw(picture)
        assert_close(surface.pixels()[..., 3], whole(monkeypatch, picture)[..., 3], 17)


@pytest.mark.parametrize("width", [0.2, 1.5])
def test_threads_share_one_stroke_and_never_change_it(width):
    rng = np.random.default_rng(2)
    points = (50, 35) + rng.normal(0, 0.08, (3 * 16_384 + 1, 2)).cumsum(axis=0)
    points[[16_383, 16_385, 32_769]] = np.nan  # a dot, and a run's end, where pieces meet
    points[16_384] = 4, 4
    picture = made("stroke", points, width=width, color="#0008")
    one = drawn(picture, SIZE, threads=1)
    assert one[3:5, 3:5, 3].any()
    assert all(np.array_equal(one, drawn(picture, SIZE, threads=threads)) for threads in (2, 5))


def test_a_scribble_is_its_formula_and_full_blocks_cost_nothing():
    points = np.random.default_rng(4).uniform((-5, -5), (70, 75), (300, 2))
    picture = made("rect", (0, 0, 100, 70), color="red")
    picture.stroke(points, width=9, color=(0, 0, 1, 0.5))
    assert_close(drawn(picture, SIZE)[..., 2], 127.5 * by_formula(points, np.full(300, 4.5), *SIZE)[1], 1)
    work = []
    for repeats in (1, 10):
        surface = ip.Surface(64, 64, renderer="cpu")
        surface.draw(made("stroke", np.tile(points, (repeats, 1)), width=9))
        work.append(surface._renderer.blocks_shaded)
    assert work[1] < 1.5 * work[0]


@too_big_for_a_tiny_gpu
@pytest.mark.parametrize("cap", ["butt", "square"])
@pytest.mark.parametrize("join", ["round", "miter"])
@pytest.mark.parametrize("width", [0.4, 1, 2.2, 7])
def test_an_outlined_stroke_of_any_width_holds_its_ink(renderer, cap, join, width):
    turns = np.random.default_rng(5).uniform(-1.2, 1.2, 10)
    points = (10, 60) + 9 * np.c_[np.cos(turns), np.sin(turns)].cumsum(axis=0)
    picture = made("stroke", points, width=width, cap=cap, join=join)
    steps = [("line_to" if index else "move_to", [point]) for index, point in enumerate(points)]
    wanted = skias_alpha(Case(steps, np.eye(2, 3), width, {"cap": cap, "join": join, "miter_limit": 4}), 8) / 255
    seen = coverage(picture, wanted.shape)
    assert_close(seen, wanted, 0.27)
    assert seen.sum() == pytest.approx(wanted.sum(), rel=0.02)
