"""Blends, gradients, softness, colors along a stroke, clips, transforms and sizes on the screen."""

import warnings

import numpy as np
import pytest

import inkplane as ip
from reference import assert_close, coverage, drawn
from support import assert_no_garbage, too_big_for_a_tiny_gpu
from test_export import assert_like_the_png, pixels_of
from test_paths import SIZE, X, Y, box_share, covered, made

pytestmark = pytest.mark.kernels
on_each_renderer = pytest.mark.usefixtures("renderer")

ALL = (0, 0, *SIZE)
SOURCE, UNDER = np.array((0.9, 0.4, 0.2, 0.6)), np.array((0.2, 0.8, 0.6, 0.8))
IMAGE = ip.Image(0.3 + 0.4 * np.random.default_rng(0).random((6, 8, 3)))  # gentle, since poppler filters its own way


@pytest.fixture
def tiny_buffer_bytes():
    """Room for one tile's state, with layers and blends."""
    return 2**17


def times_alpha(color):
    color = np.asarray(color, float)
    return np.concatenate([color[..., :3] * color[..., 3:], color[..., 3:]], axis=-1)


def blended(blend, source, under):
    """Of premultiplied colors, in levels."""
    if blend == "add":
        return (source + under).clip(0, 1) * 255
    return (source * under + source * (1 - under[3]) + under * (1 - source[3])) * 255


CALLS = {
    "disc": lambda p, **style: p.disc((50, 35), radius=20, color=SOURCE, **style),
    "stroke": lambda p, **style: p.stroke([(0, 35), (99, 35), (0, 36)], width=9, color=SOURCE, **style),
    "mitered": lambda p, **style: p.stroke([(0, 35), (99, 35), (0, 36)], width=9, color=SOURCE, join="miter", **style),
    "rect": lambda p, **style: p.rect(ALL, color=SOURCE, **style),
    "seamless": lambda p, **style: p.rects([(0, 0, 40.5, 70), (40.5, 0, 99, 70)], color=SOURCE, seamless=True, **style),
    "shapes": lambda p, **style: p.shapes([(-9, -9), (9, -9), (0, 9)], [(50, 35)], color=SOURCE, **style),
    "sprite": lambda p, **style: p.sprite(ip.Image(np.tile(SOURCE, (9, 9, 1))), (50, 35), **style),
}


@on_each_renderer
@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("blend", ["add", "multiply"])
def test_blends_act_on_all_that_lies_behind(blend, call):
    plain, nested = ip.Picture(), ip.Picture()
    CALLS[call](plain, blend=blend)
    wanted = blended(blend, times_alpha(SOURCE), times_alpha(UNDER))
    assert_close(drawn(plain, SIZE, under=UNDER)[35, 50], wanted, 1.5)
    nested.rect(ALL, color=UNDER)
    with nested.layer(0.5), nested.layer(0.8, clip=(0, 0, 100, 35.5)):
        CALLS[call](nested, blend=blend)
        nested.disc((50, 35), radius=5, color=(0, 0, 0, 0))
        nested.stroke([(50, 35)], width=8, color=(0, 0, 0, 0.25), erase=True)
    wanted = blended(blend, times_alpha(SOURCE) * 0.5 * 0.8 * 0.5 * 0.75, times_alpha(UNDER))
    assert_close(drawn(nested, SIZE)[35, 50], wanted, 1.5)


@on_each_renderer
def test_blends_reach_the_background_of_render_which_erasers_do_not():
    picture = made("rect", ALL, color=(0.5, 1, 0), blend="multiply")
    picture.stroke([(20, 20)], width=9, erase=True)
    seen = ip.render(picture, SIZE, background=(0.8, 0.4, 1))
    assert_close(seen[[50, 20], 20], [(102, 102, 0, 255), (204, 102, 255, 255)], 1)


@on_each_renderer
@pytest.mark.parametrize("radial", [False, True])
@pytest.mark.parametrize("call", ["rect", "stroke", "square"])
def test_gradients(call, radial):
    colors, stops = np.array([(1, 0, 0, 1), (0, 1, 0.5, 0.5), (0.2, 0, 1, 1)]), [0.1, 0.3, 1]
    if radial:
        gradient, along = ip.Gradient.radial((40, 30), 45, colors, stops), np.hypot(X - 40, Y - 30) / 45
    else:
        gradient = ip.Gradient.linear((20, 10), (80, 40), colors, stops)
        along = ((X - 20) * 60 + (Y - 10) * 30) / 4500
    wide = {"width": 400, "cap": "square" if call == "square" else "round"}
    picture = (
        made("rect", ALL, color=gradient) if call == "rect" else made("line", (0, 0), (9, 9), color=gradient, **wide)
    )
    wanted = np.dstack([np.interp(along, stops, channel) for channel in colors.T])
    assert_close(drawn(picture, SIZE), times_alpha(wanted) * 255, 2)


@on_each_renderer
@pytest.mark.parametrize("softness", [0.5, 1, 4])
def test_softness(softness):
    seen = covered("stroke", [(30, 35), (50, 35), (70, 35)], width=50, softness=softness)
    share = np.hypot(X - X.clip(30, 70), Y - 35) / 25
    assert_close(seen[share < 0.95], (1 - share[share < 0.95]) ** softness, 0.01)
    assert not seen[share > 1.03].any()
    share = np.hypot(X - 50, Y - 35) / 30
    assert_close(
        covered("disc", (50, 35), radius=30, softness=softness)[share < 0.95],
        (1 - share[share < 0.95]) ** softness,
        0.01,
    )


@on_each_renderer
@pytest.mark.parametrize("style", [{}, {"dash": [500, 1]}, {"units": "screen"}])
@pytest.mark.parametrize("count", [3, 41])
def test_colors_change_linearly_along_a_stroke_with_no_beads(count, style):
    along = np.linspace(10, 90, count)
    ramp = np.array([(1, 0, 0, 0.6), (0, 1, 0, 0.6), (0, 0.5, 1, 0.6)])

    def colors_at(x):
        return np.stack([np.interp(x, (10, 50, 90), channel) for channel in ramp.T], axis=-1)

    picture = made("stroke", np.c_[along, along * 0 + 35], width=16, color=colors_at(along), **style)
    assert_close(drawn(picture, SIZE)[28:42, 8:92], times_alpha(colors_at(X))[28:42, 8:92] * 255, 1.5)


@on_each_renderer
def test_colors_that_fit_the_strokes_stay_one_for_each():
    seen = drawn(made("strokes", [[(10, 10)], [(30, 10)]], width=9, color=[(1, 0, 0), (0, 0, 1)]), SIZE)
    assert seen[10, [10, 30]].tolist() == [[255, 0, 0, 255], [0, 0, 255, 255]]


@on_each_renderer
def test_clips_nest_cut_the_bounds_and_outlast_clear():
    picture, triangle = ip.Picture(), [(5, 5), (95, 20), (30, 68)]
    with picture.layer(clip=(10.5, 8.25, 70, 64)), picture.layer(clip=triangle):
        picture.disc((9, 9))
        picture.clear()
        picture.disc((50, 35), radius=500)
    assert_close(coverage(picture, SIZE), box_share(10.5, 8.25, 70, 64) * covered("polygon", triangle), 0.008)
    assert picture.bounds == (10.5, 8.25, 70, 64)
    turned = ip.View((40, 30), 1.3, 30)
    with (boxed := ip.Picture()).layer(clip=(10, 10, 60, 40)):
        boxed.disc((50, 35), radius=500)
    assert_close(coverage(boxed, SIZE, turned), coverage(made("rect", (10, 10, 60, 40)), SIZE, turned), 0.005)


def everything(picture, units="canvas"):
    rng = np.random.default_rng(2)
    picture.rect((5, 5, 95, 65), radius=9, color=ip.Gradient.linear((0, 0), (90, 50), ["gold", "teal", "white"]))
    with picture.layer(0.9, clip=ip.Path().arc((50, 35), 32, 0, 360), name="<round> & (clipped)"):
        picture.polygon(ip.Path("M0 0C90 0 0 70 99 60Z"), color=ip.Gradient.radial((50, 30), 30, ["red", "#00f6"]))
        picture.curves(rng.random((3, 4, 2)) * SIZE, width=3, cap="butt", dash=[7, 3], color="navy", units=units)
    picture.discs(rng.random((9, 2)) * SIZE, radius=6, color="#4f4", blend="multiply", units=units)
    with picture.transform(offset=(20, 40), angle=20, scale=(1.5, 0.7)):
        picture.stroke([(0, 0), (20, 0), (5, 20)], width=4, join="miter", closed=True, units=units)
        picture.sprite(IMAGE, (30, -20), scale=2, angle=30, units=units)
        picture.shapes(ip.Path("M-4 0Q0-9 4 0Z"), [(40, 0)], color="white", edge="black", units=units)


@on_each_renderer
def test_a_transform_that_keeps_shapes_is_a_view():
    plain, moved = ip.Picture(), ip.Picture()
    everything(plain)
    with moved.transform(offset=(50, 35), angle=25, scale=2), moved.transform(offset=(-50, -35)):
        everything(moved)
    wanted = drawn(plain, SIZE, ip.View((50, 35), 2, 25))
    assert wanted.any()
    error = np.abs(drawn(moved, SIZE) - wanted)
    assert error.mean() < 0.5
    assert error.max() < 40


@on_each_renderer
def test_a_stretch_maps_fills_and_sprites_whole_and_leaves_pens_round():
    matrix, corners = np.array([(2, 1, 40), (0, 0.5, 30)]), np.array([(-8, -6), (8, -6), (8, 6), (-8, 6)])
    disc, sprite = ip.Picture(), ip.Picture()
    with disc.transform(matrix=matrix * (2, 2, 1)), sprite.transform(matrix=matrix):
        disc.disc((0, 0), radius=5)
        sprite.sprite(ip.Image(np.ones((12, 16, 3))), (0, 0))
    assert coverage(disc, SIZE)[30, 40] == 1
    assert_close(coverage(disc, SIZE), covered("disc", (40, 30), radius=10), 0.005)
    error = np.abs(coverage(sprite, SIZE) - covered("polygon", corners @ matrix[:, :2].T + matrix[:, 2]))
    assert error.sum() < 0.06 * 16 * 12


@on_each_renderer
@pytest.mark.parametrize("flat", [{"scale": 0}, {"scale": (1, 0), "angle": 20}, {"matrix": [(1, 2, 0), (2, 4, 0)]}])
def test_a_transform_that_flattens_draws_nothing(flat):
    with (picture := ip.Picture()).transform(**flat):
        everything(picture)
        picture.text("flat", (20, 20))
    assert not drawn(picture, SIZE).any()


@on_each_renderer
@pytest.mark.parametrize("view", [ip.View((0, 0), 1e-3), ip.View((1, 1), 7, 40), ip.View((0, 0), 2**20, 180)])
def test_sizes_on_the_screen_ignore_the_view(view):
    def marks(places, **units):
        picture = made("disc", places[0], radius=6, **units)
        picture.line(places[1], places[2], width=3, dash=[5, 3], cap="butt", **units)
        picture.shapes([(-5, 0), (5, 0), (0, -9)], places[3:4], edge="red", **units)
        picture.sprite(IMAGE, places[4], scale=2, **units)
        return picture

    places = np.array([(10, 10), (20, 30), (90, 40), (30, 60), (70, 15)])
    seen = drawn(marks(view.to_canvas(places, SIZE), units="screen"), SIZE, view)
    assert_close(seen, drawn(marks(places), SIZE), 3)


def test_an_exports_scale_magnifies_sizes_on_the_screen(tmp_path):
    picture = made("disc", (50, 35), radius=10, units="screen")
    assert picture.bounds == (40, 25, 60, 45)
    ip.export(picture, tmp_path / "a.png", region=ALL, scale=3)
    assert (1 - pixels_of(tmp_path / "a.png")[..., 0] / 255).sum() == pytest.approx(np.pi * 30**2, rel=0.01)


def the_rest(picture):
    rng = np.random.default_rng(3)
    picture.strokes(rng.random((4, 5, 2)) * SIZE, width=7, color=rng.random((4, 5, 4)), softness=1.5, blend="add")
    picture.stroke(rng.random((300, 2)) * 30, width=0.2)


@pytest.mark.gpu
@pytest.mark.parametrize("device", ["gpu", "tiny_gpu"])
@pytest.mark.parametrize("view", [None, ip.View((40, 30), 3.3, 70)])
def test_the_renderers_agree(device, view, request):
    request.getfixturevalue(device)
    everything(picture := ip.Picture())
    the_rest(picture)
    on_gpu, on_cpu = (drawn(picture, SIZE, view, renderer=name).astype(int) for name in ("gpu", "cpu"))
    assert (np.abs(on_gpu - on_cpu).max(axis=2) > 2).sum() <= 1  # the pixel in which an outline crosses itself
    assert_close(on_gpu, on_cpu, 6)


@pytest.mark.parametrize("units", ["canvas", "screen"])
@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
def test_png_svg_and_pdf_agree(suffix, units, tmp_path):
    everything(picture := ip.Picture(), units)
    assert_like_the_png(picture, suffix, tmp_path, ALL, 4)


def test_in_svg_curves_dashes_and_circles_stay_what_they_are(tmp_path):
    everything(picture := ip.Picture())
    ip.export(picture, tmp_path / "a.svg")
    text = (tmp_path / "a.svg").read_text()
    assert (text.count("<circle"), "stroke-dasharray" in text, "&lt;round&gt; &amp;" in text) == (9, True, True)
    assert len(text) < 7000  # what crosses the round clip is cut, as polylines


@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
def test_what_a_format_cannot_say_is_approximated(suffix, tmp_path):
    picture, along = made("disc", (25, 35), radius=22, softness=1, color="red"), np.linspace(0, 1, 30)
    points = np.c_[55 + 40 * along, 35 + 20 * np.sin(6 * along)]
    picture.stroke(points, width=8, color=np.c_[along, 0 * along, 1 - along])
    with warnings.catch_warnings(action="ignore", category=ip.InkplaneWarning):
        assert_like_the_png(picture, suffix, tmp_path, ALL, 4)


def test_pdf_warns_that_it_cannot_add(tmp_path):
    with pytest.warns(ip.InkplaneWarning, match="add"):
        ip.export(made("disc", (5, 5), blend="add"), tmp_path / "a.pdf")


def test_steady_frames_make_no_garbage():
    picture, surface, rng = ip.Picture(), ip.Surface(*SIZE), np.random.default_rng(0)
    controls, tints = rng.random((20_000, 4, 2)) * SIZE, rng.random((20_000, 4, 4))

    def frame():
        picture.clear()
        everything(picture)
        with picture.transform(angle=3), picture.layer(clip=ALL):
            picture.curves(controls[:2000], dash=(30, 9), cap="square")
            picture.strokes(controls, color=tints, softness=1, blend="add", units="screen")
        surface.draw(picture)

    assert_no_garbage(frame, 128 * 1024)


@on_each_renderer
@too_big_for_a_tiny_gpu
def test_a_budget_gives_the_same_picture_in_steps():
    everything(picture := ip.Picture())
    the_rest(picture)
    surface, view = ip.Surface(300, 210), ip.View((50, 35), 3)
    assert [surface.draw(picture, view, budget_ms=0) for _ in range(7)] == [False] * 6 + [True]
    assert surface.pixels().any()
    assert (surface.pixels() == ip.render(picture, (300, 210), view=view, background="transparent")).all()
