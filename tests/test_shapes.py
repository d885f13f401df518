"""Single calls, rects, copies of a shape, seamless fills and sprite sheets."""

import pickle
import threading
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import inkplane as ip
from fills import ring, supersampled
from reference import assert_close, drawn
from support import assert_no_garbage, items_of, too_big_for_a_tiny_gpu
from test_export import assert_like_the_png, pixels_of
from test_hostile_input import draw_and_check, finite, scales, views

pytestmark = pytest.mark.kernels
on_each_renderer = pytest.mark.usefixtures("renderer")

SIZE = 100, 70
SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
IMAGE = ip.Image(np.random.default_rng(0).random((8, 12, 4)))


def made(call, *arguments, **options):
    picture = ip.Picture()
    getattr(picture, call)(*arguments, **options)
    return picture


@on_each_renderer
@pytest.mark.parametrize("form", [tuple, list, np.array, np.float32, np.ma.array])
def test_single_calls_draw_as_the_plurals_do_and_in_their_turn(form):
    rng, singly, plural = np.random.default_rng(0), ip.Picture(), ip.Picture()
    nowhere = (np.nan, np.nan)  # makes each plural call one of two items
    for color in ["teal", (0.2, 0.4, 0.1), [1, 0, 0, 0.5], np.uint8([9, 99, 200]), tuple(np.uint8([1, 1, 1]))]:
        a, b, c = rng.integers(0, 70, (3, 2)).tolist()
        singly.disc(form(a), radius=9, color=color)
        plural.discs([a, nowhere], radius=9, color=color)
        singly.line(form(b), form(c), width=3, color=color)
        plural.lines([b, nowhere], [c, nowhere], width=3, color=color)
        with singly.layer(0.7), plural.layer(0.7):
            singly.rect(form(a + b), color=color)
            plural.rects([a + b, nowhere * 2], color=color)
        singly.sprite(IMAGE, form(c), angle=30, scale=(0.6, -2), opacity=0.8)
        plural.sprites(IMAGE, [c, nowhere], angle=30, scale=[(0.6, -2)], opacity=0.8)
        singly.polygon(form([a, b, c]), color=color)
        plural.polygons([[a, b, c], [nowhere] * 3], color=color)
        singly.stroke(form([c, a, b]), color="gold")
        plural.strokes([[c, a, b], [nowhere] * 3], color="gold")
    assert singly.bounds == pytest.approx(plural.bounds)
    for picture in (singly, pickle.loads(pickle.dumps(singly))):
        assert_close(drawn(picture, SIZE), drawn(plural, SIZE), 0)


@pytest.mark.parametrize(
    ("name", "call", "arguments", "options"),
    [
        ("center", "disc", [(1, np.inf)], {}),
        ("center", "disc", ["ab"], {}),
        ("center", "disc", [{1, 2}], {}),
        ("center", "disc", [(1, 2, 3)], {}),
        ("radius", "disc", [(1, 2)], {"radius": -1}),
        ("radius", "disc", [(1, 2)], {"radius": np.nan}),
        ("color", "disc", [(1, 2)], {"color": (2, 0, 0)}),
        ("color", "line", [(1, 2), (3, 4)], {"color": "nonesuch"}),
        ("end", "line", [(1, 2), None], {}),
        ("width", "line", [(1, 2), (3, 4)], {"width": "3"}),
        ("box", "rect", [(1, 2, 3)], {}),
        ("radius", "rect", [(1, 2, 3, 4)], {"radius": -1}),
        ("boxes", "rects", [[(1, 2, 3, np.inf)]], {}),
        ("seamless", "rects", [[(1, 2, 3, 4)]], {"seamless": [True, False]}),
        ("image", "sprite", ["cat.png", (1, 2)], {}),
        ("position", "sprite", [IMAGE, 3], {}),
        ("opacity", "sprite", [IMAGE, (1, 2)], {"opacity": 2}),
        ("scale", "sprite", [IMAGE, (1, 2)], {"scale": "2"}),
        ("source", "sprite", [IMAGE, (1, 2)], {"source": (0, 0, 13, 8)}),
        ("source", "sprites", [IMAGE, [(1, 2)] * 2], {"source": [(0, 0, 2, 2), (0, 0, 2.5, 2)]}),
        ("source", "sprites", [IMAGE, [(1, 2)] * 2], {"source": [(0, 0, 2, 2)] * 3}),
        ("outline", "shapes", [[(0, 0), (1, np.inf), (2, 2)], [(1, 2)]], {}),
        ("positions", "shapes", [SQUARE, [(1, np.inf)]], {}),
        ("scale", "shapes", [SQUARE, [(1, 2)]], {"scale": -1}),
        ("angle", "shapes", [SQUARE, [(1, 2)]], {"angle": np.nan}),
        ("edge", "shapes", [SQUARE, [(1, 2)]], {"edge": "nonesuch"}),
        ("edge_width", "shapes", [SQUARE, [(1, 2)]], {"edge": "red", "edge_width": -1}),
    ],
)
def test_an_error_comes_from_the_call_that_caused_it_and_changes_nothing(name, call, arguments, options):
    picture = made("disc", (5, 5))
    with pytest.raises((ValueError, TypeError), match=f"^{name}"):
        getattr(picture, call)(*arguments, **options)
    assert (len(items_of(picture).shapes), picture.bounds) == (1, (4, 4, 6, 6))


def test_single_calls_from_several_threads_are_all_kept():
    picture = ip.Picture()

    def add(row):
        for column in range(10_000):
            picture.disc((column, row))
            if column % 999 == 0:
                picture.discs([(-1, -1)] * 2)

    threads = [threading.Thread(target=add, args=(row,)) for row in range(3)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    points = items_of(picture).points
    assert [points[points[:, 1] == row, 0].tolist() for row in range(3)] == [list(range(10_000))] * 3
    picture.disc((0, 0))
    picture.clear()
    assert picture.bounds is None


@on_each_renderer
@pytest.mark.parametrize(("radius", "zoom"), [(0, 1), (12, 1), (99, 1), (12, 2**30)])
def test_a_round_corner_is_a_circle_at_any_zoom(radius, zoom):
    picture, half = made("rect", (90.25, 10, 9.75, 60), radius=radius), np.array([40.25, 25])
    assert picture.bounds == pytest.approx((9.75, 10, 90.25, 60), abs=1e-9)
    radius = min(radius, 25)
    view = ip.View((50, 35) if zoom == 1 else (50, 35) + half - radius + radius * np.array([0.6, 0.8]), zoom)
    beyond = (
        np.abs(view.to_canvas(np.dstack(np.meshgrid(*map(np.arange, SIZE))) + 0.5, SIZE) - (50, 35)) - half + radius
    )
    outside = (np.hypot(*beyond.clip(0).T).T + beyond.max(axis=-1).clip(max=0) - radius) * zoom
    assert_close(drawn(picture, SIZE, view)[..., 3], (0.5 - outside).clip(0, 1) * 255, 0.14 * 255)


def posed(outline, position, scale, angle):
    return ((outline @ (1, 1j)) * scale * np.exp(1j * np.radians(angle)) + position @ (1, 1j))[:, None].view(float)


@on_each_renderer
@pytest.mark.parametrize("edge", [None, (0, 0, 1, 0.5)])
@pytest.mark.parametrize("angles", [0, 90, np.arange(12) * 31])
@pytest.mark.parametrize("outline", [SQUARE, ring(3, 1, 1, (0.3, 0)), ring(5, 1, 2, (0, 0)), ring(300, 1, 1, (0, 0))])
@too_big_for_a_tiny_gpu
def test_copies_are_as_their_polygons_and_strokes(outline, angles, edge):
    rng, one_by_one = np.random.default_rng(1), ip.Picture()
    positions, sizes, colors = rng.random((12, 2)) * SIZE, np.geomspace(90, 0.5, 12), rng.random((12, 4))
    copies = made("shapes", outline, positions, scale=sizes, angle=angles, color=colors, edge=edge, edge_width=2)
    for position, size, angle, color in zip(positions, sizes, np.broadcast_to(angles, 12), colors, strict=True):
        one_by_one.polygon(corners := posed(outline, position, size, angle), color=color)
        if edge:
            one_by_one.stroke(np.r_[corners, corners[:1]], width=2, color=edge)
    assert copies.bounds == pytest.approx(one_by_one.bounds)
    for view in (None, ip.View((40, 30), 1.3, 20)):
        assert_close(drawn([made("disc", (-9, -9)), copies], SIZE, view), drawn(one_by_one, SIZE, view), 1)


def test_a_copy_stays_exact_far_in():
    wedge = np.array([(0, 0), (8, 2), (4, -3)])
    seen = drawn(made("shapes", wedge, [(3, 3)], scale=2), SIZE, ip.View((11, 5), 1e9))[..., 3]
    assert_close(seen, supersampled((wedge - (4, 1)) * 200 + (50, 35), "nonzero", SIZE, 64) * 255, 2.5)


@given(st.lists(st.tuples(finite, finite), min_size=2, max_size=6), st.floats(0, 1e99), views, scales)
def test_any_finite_numbers_are_drawn(points, size, view, scale):
    picture = made("shapes", np.clip(points, -1e99, 1e99), points, scale=size, edge="red", edge_width=size)
    picture.rect(points[0] + points[1], radius=size)
    draw_and_check(picture, view, scale)


def test_copies_take_no_memory_for_their_corners():
    def peak(call, *arguments, **options):
        tracemalloc.start()
        ip.Surface(500, 500).draw(made(call, *arguments, np.random.default_rng(0).random((50_000, 2)) * 500, **options))
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak("shapes", ring(60, 2, 1, (0, 0))) < 1.1 * peak("discs", radius=2)


def mesh(cell):
    corners = np.dstack(np.meshgrid(*[np.arange(-2 * cell, 40.0 + 3 * cell, cell)] * 2))
    corners += np.random.default_rng(0).uniform(-0.24, 0.24, corners.shape) * cell
    return np.stack([corners[:-1, :-1], corners[:-1, 1:], corners[1:, 1:], corners[1:, :-1]], axis=2).reshape(-1, 4, 2)


@on_each_renderer
@pytest.mark.parametrize("alpha", [1, 0.4])
@pytest.mark.parametrize("cell", [0.4, 1, 2.3, 13])
@pytest.mark.parametrize("setting", ["bare", "under ink", "faded"])
def test_a_seamless_mesh_is_its_flat_color(cell, alpha, setting, renderer):
    if renderer == "tiny_gpu" and cell < 13:
        pytest.skip("too many pages")
    picture, color = ip.Picture(), np.array([0.1, 0.5, 0.3])
    picture.rect((-9, -9, 99, 99), color="white")
    with picture.layer(0.6 if setting == "faded" else 1):
        picture.polygons(mesh(cell), color=(*color, alpha), seamless=True)
    wanted = 1 + (color - 1) * alpha * (0.6 if setting == "faded" else 1)
    if setting == "under ink":
        picture.disc((20, 20), radius=99, color=(1, 0, 0, 0.5))
        wanted = (wanted + (1, 0, 0)) / 2
    assert_close(drawn(picture, (40, 40))[..., :3], wanted * 255, 1)


@on_each_renderer
def test_two_seamless_calls_still_blend_with_each_other():
    picture = made("rects", [(0, 0, 10.5, 20), (10.5, 0, 20, 20)], color=(0, 0, 0, 0.5), seamless=True)
    assert_close(drawn([picture, picture], (20, 20))[..., 3], 0.75 * 255, 1)


def sheet():
    colors = np.uint8([(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0)])
    return ip.Image(colors.reshape(2, 2, 3).repeat(7, axis=0).repeat(9, axis=1)), colors


@on_each_renderer
@pytest.mark.parametrize("scale", [0.15, 0.5, 1, 2.7])
def test_a_sheets_cell_never_bleeds(scale):
    image, colors = sheet()
    boxes = [(0, 0, 9, 7), (9, 0, 18, 7), (0, 7, 9, 14), (9, 7, 18, 14)]
    picture = made("sprites", image, [(20.3 + 40 * k, 20.6) for k in range(4)], source=boxes, scale=scale, angle=20)
    cells = drawn(picture, (160, 40)).reshape(40, 4, 40, 4).sum(axis=(0, 2))
    assert_close(cells[:, :3] / cells[:, 3:] * 255, colors, 0)
    assert cells[:, 3] / 255 == pytest.approx(63 * scale**2, rel=0.15)


def test_a_cell_is_as_the_image_cut_out():
    pixels, cut, whole = np.random.default_rng(0).random((40, 50, 4)), ip.Picture(), ip.Picture()
    boxes = np.array([(x, y, x + 7, y + 3) for x in range(40) for y in range(35)])[::-1]
    places = np.random.default_rng(1).random((len(boxes), 2)) * SIZE
    whole.sprites(ip.Image(pixels), places, source=boxes, scale=0.8)
    for (left, top, right, bottom), place in zip(boxes, places, strict=True):
        cut.sprite(ip.Image(pixels[top:bottom, left:right]), place, scale=0.8)
    whole.sprite(IMAGE, (5, 5), source=(0, 0, 12, 8))
    cut.sprite(IMAGE, (5, 5))
    assert_close(drawn(whole, SIZE), drawn(cut, SIZE), 0)


def all_shapes(picture, count):
    places = np.random.default_rng(0).random((count, 2)) * (120, 90)
    boxes, (image, _) = np.c_[places, places + (24, 16)], sheet()
    cells = np.tile([(0, 0, 9, 7), (9, 7, 18, 14)], (count // 2, 1))

    def add():
        picture.rects(boxes, radius=6, color="teal")
        picture.shapes(SQUARE, places, scale=5, angle=places[:, 0], color="gold", edge="black", edge_width=2)
        picture.sprites(image, places[::-1], source=cells)

    return add


@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
def test_shapes_as_vectors(suffix, tmp_path):
    all_shapes(picture := ip.Picture(), 8)()
    assert_like_the_png(picture, suffix, tmp_path, (0, 0, 120, 90), 3)
    ip.export(made("polygons", mesh(2.3), seamless=True), tmp_path / f"mesh{suffix}", region=(0, 0, 30, 30))
    assert pixels_of(tmp_path / f"mesh{suffix}").max() < 30


def test_a_steady_frame_makes_no_garbage():
    picture, surface = ip.Picture(), ip.Surface(*SIZE)
    add = all_shapes(picture, 20_000)
    assert_no_garbage(lambda: (picture.clear(), add(), surface.draw(picture)), 96 * 1024)
