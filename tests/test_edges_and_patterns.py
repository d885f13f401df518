"""Edges, sizes on the screen, patterns, tints and abutting sprites."""

import pickle

import numpy as np
import pytest

import inkplane as ip
from reference import assert_close, coverage, drawn
from support import too_big_for_a_tiny_gpu
from test_export import SVG, assert_like_the_png
from test_paths import made

pytestmark = pytest.mark.kernels

SIZE = 100, 70
TRIANGLE = [(10, 10), (80, 20), (30, 60)]
ROUNDED = "M20 10H70A10 10 0 0 1 80 20V50A10 10 0 0 1 70 60H20A10 10 0 0 1 10 50V20A10 10 0 0 1 20 10Z"
SHAPES = {
    "rect": ([(10, 10, 80, 60)], {"radius": 10}, ip.Path(ROUNDED)),
    "disc": ([(50, 35)], {"radius": 25}, ip.Path().arc((50, 35), 25, 0, 360)),
    "ellipse": ([(50, 35), (40, 20)], {}, ip.Path("M90 35A40 20 0 0 1 10 35A40 20 0 0 1 90 35")),
    "polygon": ([TRIANGLE], {}, ip.Path("M10 10L80 20L30 60Z")),
}
TEXELS = np.random.default_rng(0).integers(0, 256, (6, 8, 4), np.uint8)
IMAGE = ip.Image(TEXELS)


@pytest.mark.parametrize("bulk", [False, True])
@pytest.mark.parametrize("name", SHAPES)
def test_an_edge_is_a_stroke_around_each_fill(name, bulk):
    (first, *rest), options, outline = SHAPES[name]
    picture, wanted, count = ip.Picture(), ip.Picture(), 1 + bulk
    paint = ip.Gradient.linear((0, 0), (99, 0), ["gold", "#0f08"])
    with picture.transform(offset=(9, 0), scale=0.8), wanted.transform(offset=(9, 0), scale=0.8):
        add = getattr(picture, name + "s" * bulk)
        add([first] * 2 if bulk else first, *rest, color=paint, edge="#00f8", edge_width=5, **options)
        for _ in range(count):
            wanted.polygon(outline, color=paint)
            wanted.stroke(outline, color="#00f8", width=5)
    assert_close(drawn(picture, SIZE), drawn(wanted, SIZE), 2)


@pytest.mark.parametrize("name", ["rect", "disc", "ellipse", "rects", "discs", "ellipses"])
def test_a_size_on_the_screen_is_kept_about_the_middle(renderer, name):
    (first, *rest), options, outline = SHAPES[name.removesuffix("s")]
    arguments = [first] * 2 if name.endswith("s") else first, *rest
    middle = np.reshape(outline.bounds, (2, 2)).mean(axis=0)
    picture = made(name, *arguments, color="red", edge="blue", edge_width=3, units="screen", **options)
    plain = made(name, *arguments, color="red", edge="blue", edge_width=3, **options)
    assert np.abs(drawn(picture, SIZE, ip.View(middle, 77, 33)) - drawn(plain, SIZE, ip.View(middle))).mean() < 0.5


def test_seamless_fills_stay_so_under_their_edges():
    boxes = [(0, 0, 30.5, 70), (30.5, 0, 100, 70)]
    assert coverage(made("rects", boxes, seamless=True, edge=(0, 0, 0, 0.01)), SIZE).min() == 1


@pytest.mark.parametrize("call", ["rect", "rects"])
@pytest.mark.parametrize("options", [{"edge": "blurple"}, {"edge": "red", "edge_width": -1}])
def test_a_wrong_edge_is_named_and_changes_nothing(call, options):
    with pytest.raises(ValueError, match=list(options)[-1]):
        getattr(picture := ip.Picture(), call)((0, 0, 9, 9) if call == "rect" else [(0, 0, 9, 9)], **options)
    assert picture.bounds is None


def tiled(offset, angle, scale):
    """Bilinear, by the formula."""
    places = np.stack(np.indices(SIZE[::-1])[::-1], axis=-1) + 0.5 - offset
    own = (places[..., 0] + 1j * places[..., 1]) * np.exp(-1j * np.radians(angle)) / scale - (0.5 + 0.5j)
    texels, total = np.dstack([TEXELS[..., :3] * (TEXELS[..., 3:] / 255), TEXELS[..., 3]]), 0
    for corner in (0, 1, 1j, 1 + 1j):
        x, y = np.floor(own.real) + corner.real, np.floor(own.imag) + corner.imag
        weights = (1 - abs(x - own.real)) * (1 - abs(y - own.imag))
        total = total + weights[..., None] * texels[y.astype(int) % 6, x.astype(int) % 8]
    return total


@pytest.mark.parametrize("placing", [((0, 0), 0, 1), ((3.3, -1e7), 0, 1), ((5, 5), 30, 4.5)])
@pytest.mark.parametrize("call", ["rect", "rects", "stroke"])
def test_a_pattern_repeats_its_image(renderer, placing, call):
    paint = ip.Pattern(IMAGE, *placing)
    arguments = {"rect": (-9, -9, 200, 200), "rects": [(-9, -9, 200, 200), (0, 0, 0, 0)], "stroke": [(50, 35)]}[call]
    picture = made("sprite", ip.Image(np.zeros((1, 1, 4))), (0, 0))  # so that its image is not the first
    made(call, arguments, color=paint, **({"width": 300} if call == "stroke" else {})).add_to(picture, ip.View(), SIZE)
    assert_close(drawn(pickle.loads(pickle.dumps(picture)), SIZE), tiled(*placing), 1.5)


def test_a_shrunk_pattern_is_its_mean(renderer):
    stripes = ip.Image(np.indices((16, 16))[0] % 2)
    assert_close(drawn(made("rect", (0, 0, 99, 99), color=ip.Pattern(stripes, scale=0.07)), (9, 9))[..., 0], 128, 2)


@pytest.mark.parametrize("call", ["text", "texts"])
@pytest.mark.parametrize(
    "paint", [ip.Pattern(ip.Image(TEXELS[..., :3]), scale=3), ip.Gradient.linear((0, 0), (99, 0), ["red", "blue"])]
)
def test_gradients_and_patterns_color_text(renderer, paint, call):
    arguments = ("Hi", (5, 55)) if call == "text" else (["Hi"], [(5, 55)])
    with (wanted := ip.Picture()).layer(mask=made(call, *arguments, size=70)):
        wanted.rect((0, 0, *SIZE), color=paint)
    assert_close(drawn(made(call, *arguments, size=70, color=paint), SIZE), drawn(wanted, SIZE), 20)


@pytest.mark.parametrize("suffix", [".svg", ".pdf"])
def test_edges_patterns_and_painted_text_in_files(suffix, tmp_path):
    paint = ip.Pattern(ip.Image(TEXELS[..., :3].repeat(12, 0).repeat(12, 1) // 2), (3, 4), 20, 0.4)
    picture = made("ellipse", (50, 35), (40, 25), color=paint, edge="navy", edge_width=3)
    picture.text(
        "Hi", (5, 55), size=50, color=ip.Gradient.linear((0, 0), (50, 0), ["red", "blue"]), halo="white", halo_width=2
    )
    picture.rects([(70, 50, 90, 65)], edge="red", units="screen")
    assert_like_the_png(picture, suffix, tmp_path, (0, 0, *SIZE), 6)


def test_a_file_has_only_the_part_of_a_pattern_that_shows(tmp_path):
    import base64
    import io
    from xml.etree import ElementTree

    from PIL import Image

    ip.export(made("rect", (90, 10, 110, 20), color=ip.Pattern(ip.Image(np.ones((100, 100, 3))))), tmp_path / "a.svg")
    (address,) = [
        each.get("{http://www.w3.org/1999/xlink}href")
        for each in ElementTree.parse(tmp_path / "a.svg").iter(f"{SVG}image")
    ]
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))))
    assert pixels[10:20, :10].all() and pixels[10:20, 90:].all()
    assert not pixels[25:].any() and not pixels[:, 15:85].any()


def test_a_tint_multiplies(renderer):
    white, picture = ip.Image(np.full((8, 8, 3), 0.8)), ip.Picture()
    picture.sprite(white, (4, 4), tint=(1, 0.5, 0, 0.5), opacity=0.5)
    picture.sprites(white, [(12, 4), (20, 4)], tint=["red", "blue"])
    assert_close(drawn(picture, (24, 8))[4, 4::8], [(51, 25.5, 0, 64), (204, 0, 0, 255), (0, 0, 204, 255)], 1)


@pytest.mark.parametrize("view", [ip.View((50.5, 35.5)), ip.View((50, 35), 1.37), ip.View((60, 50), 2.1, 33)])
@too_big_for_a_tiny_gpu
def test_seamless_sprites_show_no_grid_even_if_mirrored(renderer, view):
    places = np.indices((12, 12)).reshape(2, -1).T * 16 - 24
    scales = np.random.default_rng(0).choice([-1, 1], places.shape)
    picture = made("sprites", ip.Image(np.zeros((16, 16, 3))), places, scale=scales, opacity=0.5, seamless=True)
    assert (abs(coverage(picture, SIZE, view) - 0.5) > 0.01).sum() <= 1
