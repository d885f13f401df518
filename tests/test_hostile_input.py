"""No numbers may crash or hang a kernel, or spoil the pixels that follow."""

import contextlib

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import inkplane as ip
from oracle import Stroke
from reference import assert_close, build, expected, premultiplied

pytestmark = [pytest.mark.kernels, pytest.mark.usefixtures("renderer")]

EXTREMES = [0, 5e-324, 1e-30, 0.5, 32768, 65536, 131072, 1e9, 2**31, 1e30, 3.5e38, 1e154, 1.7e308]
sizes = st.sampled_from(EXTREMES) | st.floats(0, 100) | st.floats(0, allow_infinity=False)
finite = sizes | sizes.map(lambda size: -size)
anything = finite | st.sampled_from([np.nan, np.inf, -np.inf])
views = st.none() | st.builds(ip.View, st.tuples(finite, finite), sizes.filter(bool), finite)
scales = st.sampled_from([1, 1, 0.3, (2, 0.5), (1e-9, 3), 1e-300])
PROBE = [Stroke([(3, 4), (60, 30)], 5, (0.2, 0.4, 0.6, 0.8))]
PROBE_PIXELS = expected(PROBE, (70, 40))


def draw_and_check(picture, view, scale=1, erases=True):
    """Ink over the picture must show, and so must ink under it, unless that is erased. Then the surface must work."""
    surface = ip.Surface(70, 40, scale=scale)
    surface.draw(picture, view)
    pixels = premultiplied(surface)
    assert (pixels[..., :3] <= pixels[..., 3:]).all()
    if scale == 1:
        surface.clear()
        surface.draw(build(PROBE))
        assert_close(premultiplied(surface), PROBE_PIXELS, 1)
    view, under, over = view or ip.View((35, 20)), ip.Picture(), ip.Picture()
    if 1e-100 < view.zoom < 1e100:
        under.disc(view.center, radius=12, color="blue", units="screen")
        over.disc(view.center, radius=3, color="lime", units="screen")
        pixels = ip.render([under, picture, over], (19, 19), view=view, background="transparent")
        assert pixels[9, 9].tolist() == [0, 255, 0, 255]
        assert erases or pixels[9, 1, 3] == 255


@given(st.lists(st.lists(st.tuples(finite | st.just(np.nan), finite, sizes), min_size=1, max_size=5)), views, scales)
def test_any_finite_numbers_are_drawn(strokes, view, scale):
    picture = ip.Picture()
    for index, rows in enumerate(map(np.array, strokes)):
        picture.stroke(rows[:, :2], width=rows[:, 2], color=(1, 0.5, 0, 0.5), erase=index % 4 == 3)
    draw_and_check(picture, view, scale)
    assert picture.bounds is None or np.isfinite(picture.bounds).all()


junk = arrays(float, array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=4), elements=anything)
paths = arrays(float, st.tuples(st.integers(0, 6), st.just(2)), elements=anything)
offsets = st.none() | junk | st.lists(st.integers(-2, 7) | st.sampled_from([2**31, 2**63, -(2**70)]))


@example(np.array([(30.0, 20), (40, 20)]), None, 9.0, "red", None)
@given(paths | junk, offsets, sizes | junk, st.just("red") | junk, views)
def test_anything_else_is_drawn_or_refused(points, offsets, width, color, view):
    picture, document = ip.Picture(), ip.Document()
    for call in (
        lambda: picture.strokes(points, offsets, width=width, color=color),
        lambda: picture.stroke(points, width=width, color=color),
        lambda: picture.lines(points, points[::-1] if points.ndim else points, width=width, color=color),
        lambda: picture.discs(points, radius=width, color=color),
        lambda: document.layers[0].strokes(points, offsets, width=width, color=color),
    ):
        with contextlib.suppress(ValueError):
            call()
    document.add_to(picture, view or ip.View((35, 20)), (70, 40))
    draw_and_check(picture, view, erases=False)
    if is_in_plain_sight(points, width, color, view):
        assert ip.render(picture, (70, 40))[int(points[0, 1]), int(points[0, 0])].tolist() == [255, 0, 0, 255]


def is_in_plain_sight(points, width, color, view):
    is_ordinary = points.shape[1:] == (2,) and len(points) and ((points >= 0) & (points < 40)).all()
    return is_ordinary and view is None and isinstance(color, str) and np.ndim(width) == 0 and 2 < width < 1e6
