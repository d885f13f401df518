"""Views, scales, and precision far from the origin."""

import dataclasses
from decimal import Decimal, localcontext

import numpy as np
import pytest

import inkplane as ip
from oracle import Stroke
from reference import assert_close, build, coverage, drawn, expected

pytestmark = pytest.mark.kernels

SIZE = 100, 70
Y, X = np.mgrid[: SIZE[1], : SIZE[0]] + 0.5


def test_a_view_turns_clockwise_about_the_middle():
    view = ip.View((10, 20), 2, 90)
    assert view.to_screen([(10, 20), (11, 20), (10, 21)], (100, 60)).tolist() == [[50, 30], [50, 32], [48, 30]]
    assert view.to_canvas((50, 32), (100, 60)).tolist() == [11, 20]


def test_a_view_is_an_immutable_value():
    view = ip.View(np.array([1, 2]), 3)
    assert view == ip.View(center=[1.0, 2.0], zoom=3.0, angle=0) != ip.View()
    assert hash(view) == hash(ip.View((1, 2), 3))
    assert dataclasses.replace(view, zoom=5) == ip.View((1, 2), 5)
    with pytest.raises(AttributeError):
        view.zoom = 2


@pytest.mark.parametrize(
    ("bounds", "view"),
    [((0, 0, 10, 40), ip.View((5, 20), 2)), ((0, 5, 50, 5), ip.View((25, 5), 4)), ((3, 3, 3, 3), ip.View((3, 3)))],
)
def test_fit(bounds, view):
    assert ip.View.fit(bounds, (200, 80)) == view


@pytest.mark.parametrize(
    ("name", "value"),
    [("zoom", 0), ("zoom", -1), ("zoom", np.inf), ("angle", np.nan), ("center", (1, 2, 3)), ("center", (np.nan, 0))],
)
def test_a_bad_view_names_its_argument(name, value):
    with pytest.raises(ValueError, match=name):
        ip.View(**{name: value})


def test_fit_refuses_upside_down_bounds():
    with pytest.raises(ValueError, match="bounds"):
        ip.View.fit((0, 10, 10, 0), (5, 5))


@pytest.mark.parametrize(
    "view", [ip.View((5, -3), 3, 30), ip.View((2**32, -(2**32)), 2**15, -100), ip.View(zoom=1e-200)]
)
def test_drawing_through_a_view(view, renderer):
    points = view.to_canvas([(10, 10), (80, 30), (30, 60)], SIZE)
    widths = np.array([3, 14, 6])
    wanted = expected([Stroke(view.to_screen(points, SIZE), widths)], SIZE)
    assert_close(drawn(build([Stroke(points, widths / view.zoom)]), SIZE, view), wanted, 1)


def exact_coverage(view, a, b, ra, rb):
    """The formula in 60 digits, at every third pixel. The view must not be turned."""
    with localcontext(prec=60):
        zoom, (cx, cy) = Decimal(view.zoom), map(Decimal, view.center)
        (ax, ay), (bx, by) = (((Decimal(x) - cx) * zoom + 50, (Decimal(y) - cy) * zoom + 35) for x, y in (a, b))
        dx, dy, ra, dr = bx - ax, by - ay, Decimal(ra) * zoom, (Decimal(rb) - Decimal(ra)) * zoom
        length2 = dx * dx + dy * dy

        def at(x, y):
            px, py, t = Decimal(x) - ax, Decimal(y) - ay, 0
            if length2:
                t = (px * dx + py * dy + abs(px * dy - py * dx) * dr / (length2 - dr * dr).sqrt()) / length2
                t = min(max(t, 0), 1)
            return float(ra + t * dr - ((px - t * dx) ** 2 + (py - t * dy) ** 2).sqrt()) + 0.5

        return np.vectorize(at)(X[::3, ::3], Y[::3, ::3]).clip(0, 1)


@pytest.mark.parametrize("radius", [3, 300, 2e4, 5e4, 1e5, 1e7, 1e9])
@pytest.mark.parametrize("shape", ["disc", "flank", "tapered flank", "cap"])
@pytest.mark.parametrize(("center", "zoom"), [((0, 0), 1), ((2**32, -(2**32)), 2**15)])
def test_an_edge_stays_in_place_at_any_radius(radius, shape, center, zoom, renderer):
    view, normal, along = ip.View(center, zoom), np.array([0.6, 0.8]), np.array([0.8, -0.6])
    foot, reach = normal * radius, 1e6 + radius
    flare = 0.5 * radius / reach
    tilted = along * np.sqrt(1 - flare**2) + normal * flare
    a, b, ra, rb = {
        "disc": (foot, foot, radius, radius),
        "flank": (foot - along * reach, foot + along * 2 * reach, radius, radius),
        "tapered flank": (foot - tilted * reach, foot + tilted * reach, radius * 0.5, radius * 1.5),
        "cap": (foot + normal * reach, foot, radius, radius),
    }[shape]
    a, b, ra, rb = a / zoom + center, b / zoom + center, ra / zoom, rb / zoom
    wanted = exact_coverage(view, a, b, ra, rb)
    assert 0 < wanted.mean() < 0.6
    assert_close(coverage(build([Stroke([a, b], [2 * ra, 2 * rb])]), SIZE, view)[::3, ::3], wanted, 0.02)


@pytest.mark.parametrize("far", [1e5, 1e12, 1e30, 1e307])
def test_a_line_of_any_length_crosses_where_it_should(far, renderer):
    level = coverage(build([Stroke([(-far, 20.25), (far, 20.25)], 5)]), SIZE)
    assert_close(level, (3 - abs(Y - 20.25)).clip(0, 1), 0.005)
    ray = drawn(build([Stroke([(far, far / 2), (10, 5)], 4)]), SIZE)
    assert_close(ray, expected([Stroke([(10, 5), (200, 100)], 4)], SIZE), 1)


@pytest.mark.parametrize("zoom", [1e6, 1e30, 1e308])
def test_inside_a_stroke_is_solid_at_any_zoom(zoom, renderer):
    picture = build([Stroke([(-5, 0), (5, 0)], 4)])
    assert coverage(picture, SIZE, ip.View((1, 1), zoom, 17)).min() == 1
    assert coverage(picture, SIZE, ip.View((1, 3), zoom, 17)).max() == 0


def test_scale_multiplies_pixels_and_not_coordinates(renderer):
    points = np.array([(5, 5), (40, 12), (20, 30)])
    wanted = expected([Stroke(points * 2.5, 7.5)], (125, 90))
    assert_close(drawn(build([Stroke(points, 3)]), (50, 36), scale=2.5), wanted, 1)


@pytest.mark.parametrize("scale", [(1, 3), (2, 0.5), (0.25, 1)])
def test_unequal_scales_stretch_the_picture(scale, renderer):
    contents = [Stroke([(8, 8), (90, 20), (70, 60)], [9, 16, 6]), Stroke([(30, 48)], 30)]
    fine = coverage(build(contents), (100, 72), scale=12, renderer="cpu")
    across, down = round(12 / scale[0]), round(12 / scale[1])
    wanted = fine.reshape(len(fine) // down, down, -1, across).mean((1, 3))
    stretched = coverage(build(contents), (100, 72), scale=scale)
    assert stretched.max() > 0.99
    assert np.abs(stretched - wanted).mean() < 0.004
    assert_close(stretched, wanted, 0.3)  # the worst is a cap of radius 3 in a pixel 4 wide
